use rustc_hash::FxHashSet;

use super::{Rule, RuleId};
use crate::findings::{Context, Findings, quoted};
use crate::ir::asm::{AsmText, is_enclosed};
use crate::naming::split_index;
use crate::ptx::rename::{Plan, subject};
use crate::ptx::{Conflict, Meaning, Module};
use crate::renaming::Request;
use crate::report::Severity;

pub(crate) const RULE: RuleId = "silent-capture";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "A local name that may have captured a use",
    repairs: false,
    rejection: "",
    explanation: "A 64-bit register `act` and a global `act` are both valid in `[act]`. ptxas takes the register and \
        says nothing. The text cannot tell which was meant, so ptxfix keeps that reading and warns.\n\n\
        The same happens when inline asm declares `%r1` and llc prints one of its operands as `%r1`. In IR the operand \
        is still `$0`, so there the asm's register is renamed and the fault is gone.",
    example: ptx_example!(
        ".global .u32 act = 7;

.visible .entry read(.param .u64 out)
{
	.reg .b64 %a;
	.reg .b32 %v;
	ld.param.u64 %a, [out];
	{
		.reg .b64 act;
		mov.u64 act, 8;
		ld.global.u32 %v, [act];
	}
	st.global.u32 [%a], %v;
	ret;
}
"
    ),
    options: "",
};

pub(crate) fn in_ptx(cx: &Context<'_>, module: &Module<'_>, out: &mut Findings) {
    let mut reported = FxHashSet::default();
    for conflict in module.conflicts.iter().filter(|_| cx.runs(RULE)) {
        if let Conflict::Captured { at, hider, hidden } = *conflict
            && reported.insert(hider)
        {
            let (name, kind) = (quoted(at.of(module.text)), module.symbols[hider].described());
            if matches!(hidden, Meaning::Symbol(outer) if module.symbols[outer].is_register()) {
                out.warning(RULE, at, format!("this inline asm declares its own {name}, which captures any operand that the compiler also calls {name}"))
                    .advise("rename the register in the asm's source, or repair the IR, where operands can be told apart");
            } else {
                out.warning(
                    RULE,
                    at,
                    format!(
                        "{name} means the {kind} here, but it could also mean {}",
                        module.describe(hidden)
                    ),
                )
                .advise(format!(
                    "this is how ptxas reads it; if you meant the other, rename the {kind} in the source"
                ));
            }
        }
    }
}

/// Finds the registers in asm strings that are named like llc's own.
pub(crate) fn in_asm(cx: &Context<'_>, asm: &AsmText<'_, '_>, plan: &mut Plan<'_, '_>, out: &mut Findings) {
    let module = plan.module;
    for (id, symbol) in
        module.symbols.iter().enumerate().filter(|(_, symbol)| symbol.is_register() && cx.runs(RULE))
    {
        let (stem, highest) = match symbol.range {
            Some(size) => (symbol.name, Some(size.saturating_sub(1))),
            None => split_index(symbol.name).map_or((symbol.name, None), |(stem, index)| (stem, Some(index))),
        };
        // The constraints whose operands llc prints with this stem.
        let letters: &[u8] = match (stem, highest) {
            (b"%p", Some(_)) => b"b",
            (b"%rs" | b"%h", Some(_)) => b"hc",
            (b"%r" | b"%hh", Some(_)) => b"rf",
            (b"%f", Some(_)) => b"f",
            (b"%rd", Some(_)) => b"ldN",
            (b"%fd", Some(_)) => b"d",
            (b"%rq", Some(_)) => b"q",
            (b"%SP" | b"%SPL", None) => b"",
            _ => continue,
        };
        let Some(string) = asm.string_at(symbol.span.start()) else { continue };
        let request = |severity, consequence| {
            Request::new(RULE, severity, "is named like one of llc's own", consequence)
        };
        if !is_enclosed(module, symbol) {
            plan.request(id, request(Severity::Error, ", and has no braces to keep it apart"));
        } else if highest > Some(0) && asm.constraints(string).iter().any(|letter| letters.contains(letter)) {
            let request = request(Severity::Warning, ", so it can capture an operand");
            if cx.options.minimal {
                out.warning(RULE, symbol.span, request.message(&subject(symbol)))
                    .advise("without --minimal, it is renamed");
            } else {
                plan.request(id, request);
            }
        }
    }
}
