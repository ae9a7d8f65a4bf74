use ptxfix::{Job, RenameMap, fix_together};

use crate::support::{Fixed, TRIPLE, fix, kernel, options};

fn defining(names: &[&str]) -> String {
    let define = |name: &&str| format!("define void @\"{name}\"(ptr %p) {{\n  ret void\n}}\n");
    TRIPLE.to_owned() + &names.iter().map(define).collect::<String>()
}

fn defined(fixed: &Fixed) -> Vec<&str> {
    let names = fixed
        .text
        .lines()
        .filter_map(|line| line.strip_prefix("define").or(line.contains(" = ").then_some(line)));
    names
        .filter(|line| !line.starts_with([' ', '!']) || line.ends_with('{'))
        .filter_map(|line| line.split_once('@')?.1.split(['(', ' ']).next())
        .collect()
}

#[test]
fn a_kernel_is_found_by_the_name_that_its_author_gave_it() {
    let names = [
        "fill",
        "_ZN4demo4fillEPf",
        "_ZN4demo5scaleIfEEvPT_",
        "_Z3sumPi",
        "_Z3sumPf",
        "main.blur",
        "_ZN5crate4step17h0123456789abcdefE",
        "_RNvCs123_5crate4walk",
        "_ZN8__main__2bsB2v1Edd",
        "_ZN7cpython8__main__2bsB2v1Edd",
        "cfunc._ZN8__main__2bsB2v1Edd",
    ];
    let wanted = [
        ("fill", 0),
        ("demo::fill", 1),
        ("demo::fill(float*)", 1),
        ("scale", 2),
        ("demo::scale<float>", 2),
        ("sum(int*)", 3),
        ("_Z3sumPf", 4),
        ("main.blur", 5),
        ("blur", 5),
        ("crate::step", 6),
        ("walk", 7),
        ("bs", 8),
    ];
    for (name, index) in wanted {
        let fixed = fix(defining(&names), &format!("--kernel {name}"));
        let kernel = format!(
            "define ptx_kernel void @{}(",
            if index == 5 { "main_$_blur".to_owned() } else { format!("\"{}\"", names[index]) }
        );
        assert!(
            fixed.text.contains(&kernel) && fixed.text.matches("define").count() == 1,
            "{name}: {}",
            fixed.text
        );
    }
}

#[test]
fn a_name_that_fits_none_or_several_drops_nothing() {
    let module = defining(&["_Z3sumPi", "_Z3sumPf", "fill"]);
    for (name, says) in
        [("sum", "`sum(int*)` or `sum(float*)`"), ("um", "`sum(int*)`, `sum(float*)` or `fill`")]
    {
        let fixed = fix(&module, &format!("--kernel {name}"));
        assert_eq!((fixed.problem_rules(), &fixed.text), (vec!["chosen-kernel"], &module));
        assert!(fixed.problems()[0].help.as_ref().unwrap().ends_with(says), "{:?}", fixed.problems());
    }
    assert_eq!(fix(&module, "--kernel fill --kernel um").text.matches("define").count(), 3);
    assert_eq!(
        fix(kernel("", "").replace(".entry", ".func"), "--kernel k").problem_rules(),
        ["chosen-kernel"]
    );
}

#[test]
fn a_module_with_no_kernel_lists_its_candidates() {
    let module = defining(&["_Z3sumPi", "_Z3sumPf", "_ZN4demo4fillEPf"])
        + "define i32 @main() {\n  ret i32 0\n}\ndefine internal void @helper() {\n  ret void\n}\n";
    let warnings = |flags: &str| {
        fix(&module, flags).report.diagnostics.iter().filter(|found| found.rule == "no-kernel").count()
    };
    assert_eq!([warnings(""), warnings("--relocatable"), warnings("--kernel fill")], [1, 0, 0]);
    let outcome = ptxfix::fix(module.as_bytes(), &options("")).unwrap();
    assert_eq!(outcome.kernel_candidates(), ["sum(int*)", "sum(float*)", "demo::fill", "main"]);
    for name in outcome.kernel_candidates() {
        assert!(!fix(&module, &format!("--allow all --kernel {name}")).report.has_errors(), "{name}");
    }
}

const PROGRAM: &str = r#"$inline = comdat any
$dead = comdat any

@0 = private constant i8 0
@1 = private constant i8 1
@table = internal global ptr @pointed
@listed = addrspace(1) global i32 0
@in_asm = internal addrspace(1) global i32 0
@exported = global i32 0
@stream = internal global i8 0
@llvm.used = appending global [1 x ptr addrspace(1)] [ptr addrspace(1) @listed], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @setup, ptr null }]

define void @run(ptr %p) {
  store ptr @table, ptr %p
  call void @inline(ptr @1)
  call void asm sideeffect "st.global.u32 [in_asm], 1;", ""()
  ret void
}

; Function Attrs: nounwind
define linkonce_odr void @dead() comdat {
  call void @run(ptr null)
  call void @host(ptr @0)
  ret void
}

define linkonce_odr void @inline(ptr %p) comdat {
  ret void
}

define internal void @pointed() {
  ret void
}

define internal void @setup() {
  call void @host(ptr @stream)
  ret void
}

define ptx_kernel void @other() {
  ret void
}

declare void @host(ptr)

!notes = !{!0}
!0 = !{ptr @dead}
"#;

#[test]
fn what_no_kernel_reaches_is_dropped() {
    let fixed = fix(format!("{TRIPLE}{PROGRAM}"), "--kernel run --minimal");
    assert_eq!(
        defined(&fixed),
        ["0", "table", "listed", "in_asm", "llvm.used", "run", "inline", "pointed", "other"]
    );
    fixed.assert_has(&[
        "@0 = private constant i8 1",
        "@inline(ptr @0)",
        "!0 = !{ptr null}",
        "$inline = comdat any\n\n",
        "}\n\ndefine linkonce_odr void @inline",
    ]);
    assert!(
        fixed.problems().is_empty() && !fixed.text.contains("dead") && !fixed.text.contains("@host"),
        "{}",
        fixed.text
    );
    assert!(defined(&fix(format!("{TRIPLE}{PROGRAM}"), "--kernel run --relocatable")).contains(&"exported"));
}

#[test]
fn a_constructor_stays_where_a_kernel_reads_what_it_sets() {
    let module = format!("{TRIPLE}{}", PROGRAM.replace("store ptr @table", "store ptr @stream"));
    assert_eq!(
        fix(module, "--kernel run --llvm 19").problem_rules(),
        ["global-constructor", "unresolved-extern"]
    );
}

#[test]
fn findings_after_a_rewrite_keep_the_lines_of_the_input() {
    let module = "target triple = \"x86_64-linux\"\ndefine void @dead() {\n  ret void\n}\n\
        define void @run() {\n  call void @a.b()\n  ret void\n}\ndeclare void @a.b()\n"
        .to_owned();
    for text in [
        module.clone(),
        module.replace('\n', "\r\n"),
        module.lines().map(|line| format!("> {line}\n")).collect(),
    ] {
        let report = fix(&text, "--kernel run --retarget --in-place").report;
        let open = report.diagnostics.iter().find(|found| found.rule == "unresolved-extern").unwrap();
        assert_eq!((open.line, report.external_calls[0].line, report.renames[0].line), (6, 6, 9));
        assert_eq!(&text[open.span()], "@a.b");
    }
    assert_eq!(fix(&module, "--kernel run").text, module);
}

#[test]
fn a_function_that_is_called_or_returns_a_value_gets_a_new_kernel() {
    let recursive = format!(
        "{TRIPLE}$f = comdat any\ndefine linkonce_odr hidden fastcc void @f(i8 signext %x) comdat {{\n  call fastcc void @f(i8 signext %x)\n  ret void\n}}\n"
    );
    fix(&recursive, "--kernel f").assert_has(&[
        "define internal fastcc void @ptxfix_body_f(i8 signext %x)",
        "define ptx_kernel void @f(i8 signext %a0) {\n  call fastcc void @ptxfix_body_f(i8 signext %a0)",
    ]);
    let alias = format!("{TRIPLE}@f = alias void (), ptr @g\ndefine private void @g() {{\n  ret void\n}}\n");
    fix(alias, "--kernel f").assert_has(&["define ptx_kernel void @f() {\n  call void @g()"]);

    let valued = format!("{TRIPLE}define float @f(float %x) {{\n  ret float %x\n}}\n");
    let refused = fix(&valued, "--kernel f");
    assert_eq!(
        (refused.problems()[0].remedy().unwrap().value.as_str(), &refused.text),
        ("chosen-kernel", &valued)
    );
    fix(&valued, "--kernel f --allow chosen-kernel")
        .assert_has(&["@f(float %a0, float* %result)", "store float %v0, float* %result"]);
    let variadic = format!("{TRIPLE}define void @f(...) {{\n  ret void\n}}\n");
    assert_eq!(fix(variadic, "--kernel f --allow all").problem_rules(), ["chosen-kernel"]);
}

#[test]
fn of_several_modules_one_has_the_kernel() {
    let (job, modules) = (Job::new(options("--kernel run")), [defining(&["run"]), defining(&["helper"])]);
    let outcomes =
        fix_together(&modules.each_ref().map(|text| (text.as_bytes(), &job)), &mut RenameMap::default());
    let [first, second] = [0, 1].map(|index| outcomes[index].as_ref().unwrap());
    assert!(first.is_changed() && !second.is_changed() && !second.report().has_errors());
}

#[test]
fn a_hosts_variadic_helper_is_in_the_way_only_of_a_kernel_that_reaches_it() {
    let module = include_str!("variadic_host.ll");
    let run = |flags: &str| ptxfix::fix(module.as_bytes(), &options(flags)).unwrap();
    assert_eq!(run("").report().diagnostics[0].remedy().unwrap().option, "retarget");
    let unnamed = run("--retarget");
    assert!(
        unnamed.report().diagnostics[0]
            .help
            .as_ref()
            .unwrap()
            .contains("give --kernel with `scale` or `clear`,")
    );
    let (named, reaching) = (run("--retarget --kernel scale"), run("--retarget --kernel main --allow all"));
    assert!(!named.report().has_errors());
    let refusal = reaching.report().diagnostics.iter().find(|found| found.rule == "host-triple").unwrap();
    assert!(refusal.help.as_ref().unwrap().contains("since `report` reads the host's `va_list`"));
    for outcome in [unnamed, named, reaching] {
        assert_eq!(outcome.kernel_candidates(), ["scale", "clear"]);
    }
}
