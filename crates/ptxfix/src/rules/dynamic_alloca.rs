use super::{Rule, RuleId};
use crate::findings::{Context, Findings};
use crate::ir::lex::{self, Token};
use crate::ir::{Module, types};
use crate::report::Severity;
use crate::span::Span;

pub(crate) const RULE: RuleId = "dynamic-alloca";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "A stack allocation of unknown size",
    repairs: false,
    rejection: "dynamic_stackalloc",
    explanation: "A variable-length array becomes an `alloca` whose size is known only at run time. llc 14 and 16 cannot \
        lower it. Later releases need `-mattr=+ptx73` or newer, and 19 an `align` of 16 or more too. 19 also cannot \
        free one with `llvm.stackrestore`. Use a fixed upper bound, `malloc`, or dynamic shared memory.",
    example: ir_example!(
        "define ptx_kernel void @scratch(i32 %size) {
  %bytes = alloca i8, i32 %size, align 8
  store volatile i8 0, ptr %bytes
  ret void
}
"
    ),
    options: "--llvm 16",
};

/// Each `alloca` of a run-time size, and whether it asks for more than the stack's alignment. Then a
/// call of `llvm.stackrestore`, which frees one.
pub(crate) fn places(module: &Module<'_>) -> impl Iterator<Item = (Span, bool)> {
    module
        .instructions(&["alloca"])
        .filter_map(|(found, mut lexer)| {
            types::after_flags(&mut lexer).filter(|_| lexer.eat(","))?;
            types::parse(&mut lexer).filter(|_| lexer.next().0 == Token::Local)?;
            Some((
                found.opcode,
                lexer.eat(",") && lexer.eat("align") && lex::number(lexer.upcoming()) > Some(8),
            ))
        })
        .chain(module.uses_of("llvm.stackrestore").take(1).map(|(_, at)| (at, true)))
}

pub(crate) fn check(cx: &Context<'_>, module: &Module<'_>, out: &mut Findings) {
    let (llc, has_version) = (module.readers(cx.llc), module.ptx_version() >= Some(73));
    for (at, is_aligned) in places(module).filter(|_| cx.runs(RULE)) {
        let is_alloca = at.of(module.text) == b"alloca";
        let (severity, need, help) = match () {
            () if llc.may_predate(22) && !is_alloca => (
                Severity::Error,
                "a newer llc than 19",
                "use a fixed upper bound, or llc 22 with `-mattr=+ptx73`",
            ),
            () if llc.may_predate(19) => (
                Severity::Error,
                "llc 19 or later",
                "use a fixed upper bound, or a newer llc with `-mattr=+ptx73`",
            ),
            () if llc.may_predate(22) && !is_aligned => (
                Severity::Error,
                "`align 16` under llc 19",
                "write that, and give llc `-mattr=+ptx73` or newer",
            ),
            () => (
                if has_version { Severity::Note } else { Severity::Warning },
                "PTX 7.3",
                "give llc `-mattr=+ptx73` or newer",
            ),
        };
        let cause = if is_alloca {
            "the size of this `alloca` is known only at run time"
        } else {
            "this frees an `alloca` at run time"
        };
        out.report(RULE, severity, at, format!("{cause}, which needs {need}")).advise(help);
    }
}
