//! The modules of `constructs.txt`, which the matrix has no row for.

use super::Agreement;
use crate::judge::{check_all, require};
use crate::support::TRIPLE;
use crate::sweep::{Backend, Goal};

/// Each with its name.
pub fn modules() -> impl Iterator<Item = (&'static str, String)> {
    include_str!("constructs.txt").split("\n= ").skip(1).map(|entry| {
        let (name, lines) = entry.split_once('\n').unwrap();
        let is_outside =
            lines.starts_with(['@', '!', 'd']) || lines.lines().next().unwrap().contains(" = type ");
        let (outside, body) =
            lines.split_once("--\n").unwrap_or(if is_outside { (lines, "") } else { ("", lines) });
        let module = format!(
            "{TRIPLE}{outside}\ndefine ptx_kernel void @k(ptr %p, i32 %n) {{\n{body}\nret void\n}}\n"
        );
        (name, module)
    })
}

#[test]
fn the_exit_status_agrees_with_the_tools_on_unusual_constructs() {
    let agreement = Agreement::default();
    check_all(&Vec::from_iter(modules()), |(name, module)| {
        let mut goals = (14..=22)
            .map(Backend::Llc)
            .chain([Backend::Libnvvm])
            .map(|backend| Goal { backend, gpu: "sm_80" });
        goals.try_for_each(|goal| match name.strip_suffix(", always an error") {
            Some(name) => {
                require(goal.repair(module, "").error.is_some(), format!("{goal:?}: {name} has none"))
            }
            None => Ok(_ = agreement.judge(goal, name, module, "")),
        })
    });
    agreement.check(1000);
}
