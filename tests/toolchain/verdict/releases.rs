//! With no release chosen, each llc that the build plan names compiles the output.

use ptxfix::{Job, Language, RULES};

use super::constructs;
use crate::judge::{Verdict, check_all, require};
use crate::support::{TRIPLE, cases};
use crate::sweep::{Backend, Goal, sample};

/// Gives the releases that the plan names, if the module has a build.
fn check(name: &str, module: &[u8]) -> Verdict<Option<(u32, u32)>> {
    let mut job = Job::default();
    job.setup.finds_releases = true;
    let Ok(outcome) = job.fix(module) else { return Ok(None) };
    let (report, text) = (outcome.report(), String::from_utf8_lossy(&outcome.text()).into_owned());
    let is_sure = !outcome.is_piece() && !report.diagnostics.iter().any(|found| found.is_unchecked());
    let has_build = report.language == Language::LlvmIr && !report.has_errors() && is_sure;
    let plan = outcome.build_plan().filter(|_| has_build);
    let Some((plan, (first, last))) = plan.and_then(|plan| Some((plan, plan.llvm?))) else { return Ok(None) };
    let llc = plan.commands.iter().find(|command| command.program == "llc").unwrap().to_string();
    let llc_flags =
        Vec::from_iter(llc.split(' ').filter(|word| word.starts_with('-') && word.len() > 2)).join(" ");
    let gpu = plan.gpu.clone().leak();
    for release in first..=last {
        let built = Goal { backend: Backend::Llc(release), gpu }.build(&text, &llc_flags);
        built
            .map_err(|complaint| format!("{name}, said to build with {first} to {last}: {complaint:.300}"))?;
    }
    Ok(Some((first, last)))
}

#[test]
fn each_named_release_builds_the_cases_the_examples_and_the_unusual_constructs() {
    let mut modules =
        Vec::from_iter(constructs::modules().map(|(name, text)| (name.to_owned(), text.into_bytes())));
    modules.extend(RULES.iter().map(|rule| (rule.id.to_owned(), rule.example.into())));
    modules.extend(
        cases().iter().map(|case| (case.path.file_name().unwrap().display().to_string(), case.input())),
    );
    check_all(&sample(modules, 120, "releases", |(name, _)| name), |(name, module)| {
        check(name, module).map(drop)
    });
}

#[test]
fn the_range_ends_where_a_release_lacks_something() {
    // The declaration, the body of a kernel, and the releases that compile it.
    let rows = [
        ("", "store i32 %n, i32* %p", 14..=22),
        (
            "i32 @llvm.scmp.i32.i32(i32, i32)",
            "%r = call i32 @llvm.scmp.i32.i32(i32 %n, i32 1)\nstore i32 %r, i32* %p",
            19..=22,
        ),
        ("", "call void asm sideeffect \"st.u32 $0, 1;\", \"=*m\"(i32* elementtype(i32) %p)", 21..=22),
        (
            "i32 @llvm.nvvm.ff2bf16x2.rn(float, float)",
            "%r = call i32 @llvm.nvvm.ff2bf16x2.rn(float %x, float %x)\nstore i32 %r, i32* %p",
            14..=16,
        ),
        (
            "i16 @llvm.nvvm.ff.to.e4m3x2.rn(float, float)",
            "%r = call i16 @llvm.nvvm.ff.to.e4m3x2.rn(float %x, float %x)\nstore i16 %r, i16* %h",
            20..=22,
        ),
        (
            "",
            "call i16 asm sideeffect \"cvt.rn.satfinite.e4m3x2.f32 $0, $1, $1;\", \"=h,f\"(float %x)",
            17..=22,
        ),
        ("", "store bfloat 0xR3F80, bfloat* %b", 17..=22),
        ("", "%v = load bfloat, bfloat* %b\n%i = bitcast bfloat %v to i16\nstore i16 %i, i16* %h", 15..=22),
        (
            "",
            "%v = load bfloat, bfloat* %b\n%c = icmp eq i32 %n, 0\nbr i1 %c, label %t, label %e
             t: %i = bitcast bfloat %v to i16\nstore i16 %i, i16* %h\nbr label %e\ne:",
            15..=22,
        ),
        (
            "",
            "%v = load bfloat, bfloat* %b\nbr label %a\na:\n%i = bitcast bfloat %v to i16\nstore i16 %i, i16* %h",
            16..=22,
        ),
        (
            "",
            "%i = load i16, i16* %h\n%v = bitcast i16 %i to bfloat\nbr label %a\na:\nstore bfloat %v, bfloat* %b",
            16..=22,
        ),
        (
            "",
            "%a = bitcast bfloat* %b to [2 x bfloat]*\nstore [2 x bfloat] zeroinitializer, [2 x bfloat]* %a",
            17..=22,
        ),
        (
            "void @llvm.memcpy.inline.p0i32.p0i16.i32(i32*, i16*, i32, i1)",
            "call void @llvm.memcpy.inline.p0i32.p0i16.i32(i32* %p, i16* %h, i32 %n, i1 0)",
            19..=22,
        ),
    ];
    check_all(&rows, |(declared, body, releases)| {
        let declaration = if declared.is_empty() { String::new() } else { format!("declare {declared}\n") };
        let module = format!(
            "{TRIPLE}{declaration}define ptx_kernel void @k(i32* %p, i16* %h, bfloat* %b, i32 %n, float %x) {{\n{body}\nret void\n}}\n"
        );
        let named = check(body, module.as_bytes())?;
        require(named == Some((*releases.start(), *releases.end())), format!("{named:?} for {body}"))
    });
    assert_eq!(check("the tour", include_bytes!("../../../web/tour.ll")), Ok(Some((15, 22))));
}
