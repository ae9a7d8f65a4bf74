//! Which finding explains an error, and what a log shows of the toolchain.

use std::fs;

use crate::support::{HEADER, TRIPLE, fix, kernel, options};

/// For each error, the rule and the line of its cause.
fn causes(module: &str, printed: &str) -> Vec<Option<(&'static str, usize)>> {
    let outcome = ptxfix::fix(module.as_bytes(), &options("")).unwrap();
    Vec::from_iter(
        outcome.explain(printed).errors.iter().map(|error| error.cause.map(|found| (found.rule, found.line))),
    )
}

fn toolchain(printed: &str) -> String {
    let outcome = ptxfix::fix(HEADER.as_bytes(), &options("")).unwrap();
    let flags = outcome
        .explain(printed)
        .toolchain
        .into_iter()
        .map(|found| format!("--{} {}", found.option, found.value));
    Vec::from_iter(flags).join(" ")
}

fn sample(name: &str) -> (String, String) {
    let read = |name: String| fs::read_to_string(format!("tests/faults/logs/{name}")).unwrap();
    (read(name.to_owned()), read(format!("{name}.err")))
}

#[test]
fn a_finding_on_the_same_line_does_not_explain_another_fault() {
    for name in ["cannot-select.ll", "too-new.ptx"] {
        let (module, printed) = sample(name);
        assert_eq!(causes(&module, &printed), [None], "{name}");
        assert_eq!(causes(&format!("{printed}{module}"), ""), [None], "{name}");
    }
}

#[test]
fn of_two_findings_on_a_line_the_one_that_the_message_fits_explains_it() {
    for (name, cause) in [
        ("opaque-on-14.ll", ("newer-syntax", 9)),
        ("constant.ll", ("bad-constant", 6)),
        ("undefined-value.ll", ("undefined-value", 16)),
    ] {
        let (module, printed) = sample(name);
        assert_eq!(causes(&module, &printed), [Some(cause)], "{name}");
    }
}

#[test]
fn the_message_and_the_subject_both_have_to_match() {
    let module = format!("{HEADER}.global .u32 a.b;\n.global .u32 secret.x;\n");
    let near = |line: u32, token: &str| {
        causes(
            &module,
            &format!("ptxas k.ptx, line {line}; fatal   : Parsing error near '{token}': syntax error"),
        )[0]
    };
    assert_eq!(near(5, ".x"), Some(("illegal-name", 5)));
    assert_eq!([near(5, ";"), near(5, "ret"), near(4, ".bc")], [None; 3]);
    assert_eq!(causes(&module, "Parsing error near '.'"), [Some(("illegal-name", 4))]);
    assert_eq!(causes(&module, "ptxas k.ptx, line 4; error   : Something about 'a.b'"), [None]);

    let module = format!(
        "{TRIPLE}define float @f(float %x) {{\n%y = call float @llvm.exp.f32(float %x)\nret float %y\n}}\ndeclare float @llvm.exp.f32(float)\n"
    );
    assert_eq!(causes(&module, "error: no libcall available for fexp"), [Some(("libdevice-math", 3))]);
    assert_eq!(causes(&module, "error: no libcall available for flog"), [None]);
    assert_eq!(causes(&module, "ptxas fatal   : Unresolved extern function 'puts'"), [None]);
}

#[test]
fn one_wrong_instruction_does_not_explain_another_of_its_kind() {
    let module = kernel("", "add.u32 %v, %v, %a;\nadd.u32 %v, %v, 1;");
    let line = 1 + module.lines().position(|line| line.contains("%v, %a")).unwrap();
    let on = |line| {
        causes(
            &module,
            &format!("ptxas k.ptx, line {line}; error   : Arguments mismatch for instruction 'add'"),
        )
    };
    assert_eq!([on(line), on(line + 1)], [[Some(("operand-mismatch", line))], [None]]);
}

#[test]
fn what_the_toolchain_accepts_explains_nothing() {
    let asm = "define void @f() {\n%v = call i32 asm \"add.s32 $0, 1, .;\", \"=r\"()\nret void\n}\n";
    let printed = "ptxas o.ptx, line 21; fatal   : Parsing error near '.': syntax error";
    let local = format!("{TRIPLE}@a.b = private global i32 0\n");
    assert_eq!(causes(&local, printed), [None]);
    assert_eq!(
        causes(&format!("{TRIPLE}@a.b = global i32 0\n{asm}"), printed),
        [Some(("undeclared-name", 4))]
    );
}

#[test]
fn a_node_of_llc_leads_to_its_own_instruction() {
    let module = format!(
        "{TRIPLE}define void @f(ptr %p) {{\nfence seq_cst\nload atomic i32, ptr %p acquire, align 4\nret void\n}}\n"
    );
    let line = |node: &str| {
        causes(&module, &format!("LLVM ERROR: Cannot select: t7: ch = {node} t0"))[0].map(|cause| cause.1)
    };
    assert_eq!(
        ["AtomicFence", "AtomicLoad<(load acquire", "AtomicStore<(store"].map(line),
        [Some(3), Some(4), None]
    );
}

#[test]
fn only_errors_count_as_errors() {
    assert_eq!(causes(HEADER, "$ ptxas -v k.ptx\nptxas info    : Used 8 registers"), []);
    assert_eq!(causes(HEADER, "PLEASE submit a bug report\nStack dump:\n0.\tProgram arguments: llc"), [None]);
}

#[test]
fn a_log_shows_the_toolchain() {
    assert_eq!(toolchain(&sample("too-new.ptx").1), "--cuda 12.9");
    assert_eq!(toolchain(&sample("opaque-on-14.ll").1), "--llvm 14");
    assert_eq!(toolchain(&sample("constant.ll").1), "--llvm 19");
    assert_eq!(
        toolchain("0.\tProgram arguments: /usr/lib/llvm-16/bin/llc -mcpu=sm_86 k.ll"),
        "--llvm 16 --arch sm_86"
    );
    assert_eq!(toolchain("$ /usr/local/cuda-12.4/bin/ptxas -arch=sm_90a k.ptx"), "--cuda 12.4 --arch sm_90a");
    assert_eq!(toolchain("llc-99: error: current version is 'x'"), "");

    let (module, printed) = sample("too-new.ptx");
    let outcome = ptxfix::fix(module.as_bytes(), &options("--cuda 12.9")).unwrap();
    assert!(outcome.explain(&printed).errors[0].cause.is_some_and(|found| found.fixed));
}

#[test]
fn a_log_and_its_prompts_are_left_out_of_the_output() {
    let verifier = "Instruction does not dominate all uses!\n  %a = add i32 %b, 1\n  %c = add i32 %a, 1\nllc: error: 'k.ll': input module cannot be verified\n";
    for name in ["constant.ll", "opaque-on-14.ll", "undefined-value.ll", "too-new.ptx"] {
        let (module, printed) = sample(name);
        let clean = fix(&module, "").text;
        let without_caret =
            Vec::from_iter(printed.lines().filter(|line| line.trim() != "^")).join("\n") + "\n";
        for printed in
            [&printed[..], &without_caret].into_iter().chain(name.ends_with(".ll").then_some(verifier))
        {
            for prompt in ["$ ", "% ", "# ", "me@box:~/k (main)$ ", "PS C:\\k> "] {
                let log = format!("{prompt}llc -mcpu=sm_80 {name}\n{printed}");
                for paste in
                    [format!("{log}{prompt}cat {name}\n{module}{prompt}\n"), format!("{module}{log}")]
                {
                    assert_eq!(fix(&paste, "").text, clean, "{paste}");
                }
            }
        }
    }
}

#[test]
fn code_of_the_other_language_is_never_passed_over_in_silence() {
    let (ir, ptx) = (sample("constant.ll").0, sample("too-new.ptx").0);
    for below in [&ptx[..], "{\n.reg .b32 act;\n}\n"] {
        let report = fix(format!("{ir}{below}"), "").report;
        assert!(
            report.has_errors() || report.diagnostics.iter().any(|found| found.is_unchecked()),
            "{below}"
        );
    }
    for (text, flag) in [(&ptx, "--language ir"), (&ir, "--language ptx")] {
        let refusal = ptxfix::fix(text.as_bytes(), &options(flag)).unwrap_err().to_string();
        assert!(refusal.contains("but the language is set to"), "{refusal}");
    }
}

#[test]
fn a_remedy_removes_its_finding() {
    let modules = ptxfix::RULES.iter().map(|rule| rule.example);
    let mut offered = Vec::new();
    for (module, flags) in
        modules.flat_map(|module| ["", "--libdevice never", "--minimal"].map(|flags| (module, flags)))
    {
        for found in &fix(module, flags).report.diagnostics {
            let Some(remedy) = found.remedy() else { continue };
            let with = match &remedy.value[..] {
                "false" | "auto" => String::new(),
                "true" => format!("--{}", remedy.option),
                value => format!("--{} {value}", remedy.option),
            };
            let after = fix(module, &with).report.diagnostics;
            let remains = after.iter().any(|other| {
                other.message == found.message && !other.fixed && other.severity == found.severity
            });
            assert!(!found.fixed && !remains, "{remedy:?}: {found:?}");
            offered.push(remedy.option.clone());
        }
    }
    for option in ["allow", "arch", "libdevice", "llvm", "minimal", "relocatable", "retarget"] {
        assert!(offered.iter().any(|found| found == option), "{option}");
    }
}
