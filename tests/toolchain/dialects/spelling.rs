//! Quotes around names, comments and spacing mean nothing in IR, so they change no finding and no machine code.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use ptxfix::{Language, RULES};
use regex::{Captures, Regex};

use super::{libnvvm, slips};
use crate::judge::{Bench, Verdict, check_all, require};
use crate::mutations::Random;
use crate::support::{Fixed, fix, options};

const COMMENTS: [&str; 8] = [
    "no blockaddress here",
    "%p = alloca i32, align 4 } {",
    "define void @llvm.trap() { unreachable }",
    "call void asm sideeffect \"bra L;\", \"\"() \"",
    "fp128 x86_fp80 bfloat i24 <8 x half> addrspace(7) ptr i8*",
    "atomicrmw fadd cmpxchg fence seq_cst syncscope(\"block\")",
    "!dbg !0 #0 @printf $any /* target triple = uselistorder",
    "thread_local alias ifunc noreturn ssp byval(i32) splat ...",
];

/// The same module, in which some names have quotes, some blanks differ, and some lines have comments.
fn respelled(module: &str, random: &mut Random) -> String {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let kept = r#";.*|"[^"]*""#;
        let name = r"(?<sigil>[%@$])(?<name>[-A-Za-z$._][-\w$.]*)|^(?<label>[A-Za-z$._][-\w$.]*):";
        Regex::new(&format!(
            r"(?m){kept}|{name}|[\w.$]+|(?<comma>, )|(?<blank> +)|(?<mark>[(\[\])])|(?<end>\n)"
        ))
        .unwrap()
    });
    let respell = |token: &Captures| {
        let (has, whole) = (|group| token.name(group).is_some(), &token[0]);
        match () {
            () if random.below(3) > 0 => whole.to_owned(),
            () if has("name") => format!("{}\"{}\"", &token["sigil"], &token["name"]),
            () if has("label") => format!("\"{}\":", &token["label"]),
            () if has("comma") => random.pick(&[",", " , ", ",\n    "]).unwrap().to_owned(),
            () if has("blank") => random.pick(&["  ", "\t"]).unwrap().to_owned(),
            () if has("mark") => format!(" {whole} "),
            () if has("end") => {
                format!("{}; {}\n", random.pick(&[" ", "\n"]).unwrap(), random.pick(&COMMENTS).unwrap())
            }
            () => whole.to_owned(),
        }
    };
    TOKEN.replace_all(module, respell).into_owned()
}

fn findings(fixed: &Fixed) -> Vec<String> {
    let diagnostics = fixed.report.diagnostics.iter();
    let mut all = Vec::from_iter(
        diagnostics.map(|found| format!("{} {:?} {}", found.rule, found.severity, found.fixed)),
    );
    all.extend(fixed.renames().into_iter().chain(fixed.substitutions()).map(|row| format!("{row:?}")));
    all.sort();
    all
}

/// Equal PTX gives equal machine code.
fn ptx(fixed: &Fixed, flags: &str) -> Verdict<String> {
    match options(flags).llvm {
        _ if options(flags).nvvm => libnvvm("sm_80", &fixed.bytes)?.run("cat in.ptx"),
        release => {
            let release = release.map_or("22".to_owned(), |release| release.to_string());
            Bench::new()
                .write("in.ll", &fixed.bytes)
                .run(&format!("llc-{release} -mcpu=sm_80 -mattr=+ptx75 in.ll -o -"))
        }
    }
}

#[test]
fn quotes_comments_and_spacing_change_no_finding_and_no_machine_code() {
    let mut trials = Vec::new();
    for module in slips::modules() {
        let toolchains = ["--llvm 22", "--llvm 14", "--nvvm --arch sm_80"];
        trials.extend(toolchains.map(|flags| (module.clone(), format!("{flags} --relocatable --allow all"))));
    }
    for rule in RULES {
        let fixed = fix(rule.example, rule.options);
        if fixed.report.language == Language::LlvmIr && !matches!(rule.id, "pasted-text" | "syntax-error") {
            trials.push((rule.example.to_owned(), rule.options.to_owned()));
        }
    }
    let built = AtomicUsize::new(0);
    check_all(&Vec::from_iter(trials.iter().zip(1..)), |&((module, flags), number)| {
        let plain = fix(module, flags);
        let code = ptx(&plain, flags).ok();
        built.fetch_add(usize::from(code.is_some()), Ordering::Relaxed);
        (0..3).try_for_each(|round| {
            let other = respelled(module, &mut Random(10 * number + round));
            let fixed = fix(&other, flags);
            let (before, after) = (findings(&plain), findings(&fixed));
            require(before == after, format!("with {flags}, {before:?} became {after:?} in\n{other:.1500}"))?;
            let new = ptx(&fixed, flags);
            require(
                new.as_ref().ok() == code.as_ref(),
                format!("with {flags}, other code ({:?}) for\n{other:.1500}", new.err()),
            )
        })
    });
    assert!(built.into_inner() * 3 > trials.len() * 2);
}
