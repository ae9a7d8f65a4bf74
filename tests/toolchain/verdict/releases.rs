//! With no release chosen, each llc that the build plan names compiles the output.

use ptxfix::{Job, Language, RULES};

use super::constructs;
use crate::judge::{Verdict, check_all, require};
use crate::support::{cases, options};
use crate::sweep::{Backend, Goal};

/// Gives the releases that the plan names, if the module has a build.
fn check(name: &str, module: &[u8], flags: &str) -> Verdict<Option<(u32, u32)>> {
    let mut job = Job::new(options(flags));
    job.setup.finds_releases = true;
    let Ok(outcome) = job.fix(module) else { return Ok(None) };
    let (report, text) = (outcome.report(), String::from_utf8_lossy(&outcome.text()).into_owned());
    let is_sure = !outcome.is_piece() && !report.diagnostics.iter().any(|found| found.is_unchecked());
    let has_build = report.language == Language::LlvmIr && !report.has_errors() && is_sure;
    let plan =
        outcome.build_plan().filter(|plan| has_build && plan.gpu == "sm_80" && !job.options.relocatable);
    let Some((plan, (first, last))) = plan.and_then(|plan| Some((plan, plan.llvm?))) else { return Ok(None) };
    let llc = plan.commands.iter().find(|command| command.program == "llc").unwrap().to_string();
    let llc_flags =
        Vec::from_iter(llc.split(' ').filter(|word| word.starts_with('-') && word.len() > 2)).join(" ");
    for release in first..=last {
        let built = Goal { backend: Backend::Llc(release), gpu: "sm_80" }.build(&text, &llc_flags);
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
    modules.extend(cases().iter().map(|case| (case.path.display().to_string(), case.input())));
    check_all(&modules, |(name, module)| check(name, module, "").map(drop));
}

#[test]
fn the_range_ends_where_a_release_lacks_something() {
    let kernel = |outside: &str, body: &str| {
        format!(
            "{}{outside}\ndefine ptx_kernel void @k(i32* %p, i32 %n) {{\n{body}\nret void\n}}\n",
            crate::support::TRIPLE
        )
    };
    let modules = [
        (kernel("", "store i32 %n, i32* %p"), 14),
        (
            kernel(
                "declare i32 @llvm.scmp.i32.i32(i32, i32)",
                "%s = call i32 @llvm.scmp.i32.i32(i32 %n, i32 1)\nstore i32 %s, i32* %p",
            ),
            19,
        ),
        (kernel("", "call void asm sideeffect \"st.u32 $0, 1;\", \"=*m\"(i32* elementtype(i32) %p)"), 21),
        (include_str!("../../../web/tour.ll").to_owned(), 15),
    ];
    check_all(&modules, |(module, first)| {
        let named = check("it", module.as_bytes(), "")?;
        require(named == Some((*first, 22)), format!("{named:?} for {module}"))
    });
}
