use super::{Rule, RuleId};
use crate::findings::{Context, Findings};
use crate::ptx::Module;

pub(crate) const RULE: RuleId = "debug-target";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "A debug target with no debug sections",
    repairs: true,
    rejection: "Debug information not found in presence of .target debug",
    explanation: "`.target sm_80, debug` promises DWARF sections, and ptxas refuses a module that has none. The option \
        is dropped. ptxas then optimizes the code, which it does not do for a debug target; `.loc` lines keep working.",
    example: ".version 7.8\n.target sm_80, debug\n.address_size 64\n\n.visible .entry nothing()\n{\n\tret;\n}\n",
    options: "",
};

pub(crate) fn check(cx: &Context<'_>, module: &Module<'_>, out: &mut Findings) {
    if let Some(option) = module.header.debug
        && !module.header.has_debug_section
        && cx.runs(RULE)
        && cx.is_whole(module)
    {
        out.delete(option);
        out.error(RULE, option, "the target says `debug`, but the module has no debug sections")
            .repaired("removed, so ptxas now optimizes the code");
    }
}
