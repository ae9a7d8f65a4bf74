use ptxfix_ir::ErrorKind;

use crate::rules::prelude::*;
use crate::rules::verifier_errors;

pub(crate) const RULE: Rule = Rule {
    id: "asm-constraint",
    title: "Constraints that do not fit their inline asm",
    repairs: false,
    rejection: "number of input constraints does not match number of parameters",
    explanation: "The outputs come first, one for the call's result or for each member of it. Then there is one input for each \
        argument, and then the clobbers.\n\n\
        NVPTX has the letters `b` for a predicate, `h` and `c` for 16 bits, `r` and `f` for 32, `l` and `d` for 64, \
        and `q` for 128. `n` and `i` take a constant. Any other letter is a CPU's, and so is a register between \
        braces.\n\n\
        llc writes `.intel_syntax` before asm that is marked `inteldialect`. That word is removed.",
    example: ir_example!(
        r#"define ptx_kernel void @wait(i32 %time) {
  call void asm sideeffect "nanosleep.u32 $0;", "r,r"(i32 %time)
  ret void
}
"#
    ),
    options: "",
    messages: &[&[
        "error: invalid type for inline asm constraint string",
        "constraints does not match number of",
        "error: inline asm {} must return",
        "error: inline asm with one output cannot return struct",
        "constraint occurs after",
        "error: failed to parse constraints",
        "unknown asm constraint",
        "couldn't allocate {} for constraint",
        "could not allocate {} for constraint",
        "invalid operand for inline asm constraint",
        "expects an integer constant expression",
        "Could not match memory address",
        "Parsing error near '.intel_syntax'",
    ]],
    checks: &[
        (Phase::Syntax, Check::Ir(check)),
        (Phase::Checks, Check::Ir(letters)),
        (Phase::Checks, Check::Ir(intel_dialect)),
    ],
};

fn check(pass: &mut IrPass) {
    verifier_errors::report(&RULE, pass, &[ErrorKind::Constraint]);
}

/// Reports each constraint of which NVPTX has no letter for its operand.
fn letters(pass: &mut IrPass) {
    let module = pass.module;
    module.asm_operands(&mut |constraint, _, value| {
        let (codes, is_variable) =
            (module.spelling(constraint.codes), value.is_none_or(|value| value.is_local()));
        let suits = |letter: &u8| match letter {
            b'n' | b'i' => !is_variable,
            _ => b"bchrlNqfdX0123456789".contains(letter),
        };
        if codes.is_empty() || !codes.starts_with(b"{") && codes.iter().any(suits) {
            return;
        }
        if !codes.starts_with(b"{")
            && codes.contains(&b'm')
            && !pass.needs_missing(Feature::MemoryConstraints)
        {
            return;
        }
        let (problem, help) = match codes {
            b"n" | b"i" => ("needs a constant", "pass a literal, or use `r` for a register"),
            b"m" => (
                "is an operand in memory, which only a newer llc has",
                "pass the address with `l`, and write `[$0]`",
            ),
            _ => (
                "is a constraint of a CPU",
                "NVPTX has `b`, `h`, `r`, `l`, `q`, `f`, `d` and `n`; this asm may be the host's",
            ),
        };
        pass.out.add(
            RULE.error(constraint.span, format!("{} {problem}", quoted(codes))).about(codes).advise(help),
        );
    });
}

fn intel_dialect(pass: &mut IrPass) {
    for (asm, _) in &pass.module.inline_asm {
        let Some(word) = asm.intel_dialect else { continue };
        let finding = RULE
            .error(word, "llc starts this asm with `.intel_syntax`, which is no PTX")
            .about(".intel_syntax");
        let mut fix = Fix::default();
        fix.delete_word(pass.module.text, word);
        // Of the alternatives in `$(a$|b$)`, the dialect picks one.
        let has_alternatives = pass.module.spelling(asm.text).windows(2).any(|pair| pair == b"$|");
        pass.out.add(if has_alternatives {
            finding.advise("remove `inteldialect`, and keep the alternative that is PTX")
        } else {
            finding.repair("`inteldialect` is removed", fix)
        });
    }
}
