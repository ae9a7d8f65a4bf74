use crate::analysis::ptx::{Conflict, Meaning};
use crate::rules::prelude::*;
use crate::toolchain::names::split_index;

pub(crate) const RULE: Rule = Rule {
    id: "silent-capture",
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
    messages: &[messages::DUPLICATE],
    checks: &[(Phase::Names, Check::Asm(in_asm)), (Phase::Checks, Check::PtxAndAsm(in_uses))],
};

fn in_uses(pass: &mut PtxPass) {
    let module = pass.module;
    for conflict in &module.conflicts {
        let Conflict::Captured { at, hider, hidden } = *conflict else { continue };
        let (name, kind) = (quoted(at.of(module.text)), module.symbols[hider].described());
        let (message, help) = match hidden {
            Meaning::Symbol(outer) if module.symbols[outer].is_register() => (
                format!(
                    "this inline asm declares its own {name}, which captures any operand that the compiler also calls {name}"
                ),
                "rename the register in the asm's source, or repair the IR, where operands can be told apart"
                    .to_owned(),
            ),
            Meaning::Builtin => (
                format!("{name} is declared as a {kind}, and is built in too"),
                format!(
                    "ptxas reads the {kind} only if the function writes it; rename it in the source, or drop its declaration"
                ),
            ),
            Meaning::Symbol(_) => (
                format!("{name} means the {kind} here, but it could also mean {}", module.describe(hidden)),
                format!(
                    "this is how ptxas reads it; if you meant the other, rename the {kind} in the source"
                ),
            ),
        };
        pass.out.add(RULE.warning(at, message).about(at.of(module.text)).advise(help));
    }
}

/// Finds the registers in asm strings that are named like llc's own.
fn in_asm(pass: &mut PtxPass, asm: &Asm) {
    for (id, symbol) in asm.module.symbols.iter().enumerate().filter(|(_, symbol)| symbol.is_register()) {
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
        let Some((string, _)) = asm.string_of(symbol) else { continue };
        let request = |severity, consequence| {
            Request::new(RULE.id, severity, "is named like one of llc's own", consequence)
        };
        if !asm.module.is_enclosed(symbol) {
            pass.plan.request(id, request(Severity::Error, ", and has no braces to keep it apart"));
        } else if highest > Some(0) && asm.has_constraint(string, letters) {
            pass.plan.request(id, request(Severity::Warning, ", so it can capture an operand"));
        }
    }
}
