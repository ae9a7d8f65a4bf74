mod wording;

use crate::analysis::ptx::{Bound, Kind, Mismatch, Reason, Role};
use crate::rules::prelude::*;
use wording::Wording;

pub(crate) const RULE: Rule = Rule {
    id: "operand-mismatch",
    title: "An operand that its instruction does not take",
    repairs: false,
    rejection: "Arguments mismatch for instruction 'add'",
    explanation: "ptxas says \"Arguments mismatch\", and not which operand it means. ptxfix names the operand, what it is, \
        what the instruction needs, and where it is declared.\n\n\
        A register needs the instruction's width. A `.b` register serves any type of that width, and a `.b` type takes \
        any register, but integers and floats do not mix. Only `ld`, `st` and `cvt` take a wider register. An integer \
        constant does not serve a float, and half precision has no constants. A generic or global address needs 64 bits.\n\n\
        In the IR's inline asm, an operand has the register that its constraint asks for: `h` has 16 bits, `r` and `f` \
        32, and `l` and `d` 64.",
    example: ptx_example!(
        ".visible .entry offset(.param .u64 out)
{
	.reg .b64 %a;
	.reg .b32 %i;
	ld.param.u64 %a, [out];
	mov.u32 %i, %tid.x;
	add.s64 %a, %a, %i;
	st.global.u8 [%a], 1;
	ret;
}
"
    ),
    options: "",
    messages: &[
        messages::WRONG_BINDING,
        messages::SYNTAX,
        &[
            "Argument {} of instruction '{opcode}'",
            "Too many operands for instruction '{opcode}'",
            "Result register required for instruction '{opcode}'",
            "Address expected for argument {} of instruction '{opcode}'",
            "Special register argument not allowed for instruction '{opcode}'",
            "Operand negation not allowed for instruction '{opcode}'",
            "Vector {} instruction '{opcode}'",
            "vector size mismatch for instruction '{opcode}'",
            "Vector expected for argument",
            "Boolean operation is required for instruction '{opcode}'",
            "Vector with elements of different types",
            "Illegal argument to predicate negation",
            "Array indexing on non-array",
            "Barrier number '{token}' out of range",
            "Type of argument does not match formal parameter",
            "Incompatible elements of vector expression",
            "Predicate expression expected",
            "Illegal to write to",
            "Illegal to read from",
            "Illegal call target, device function expected",
            "Immediate addresses allowed only for",
            "Constant expression type mismatch",
            "Read-only special register cannot be destination argument",
        ],
    ],
    checks: &[(Phase::Checks, Check::PtxAndAsm(check)), (Phase::Checks, Check::PtxAndAsm(destinations))],
};

/// A declaration is blamed only for this many instructions or more.
const FEWEST_VICTIMS: usize = 2;

type Found<'p> = (&'p Bound, Mismatch<'p>);

fn check(pass: &mut PtxPass) {
    let module = pass.module;
    // Where a brace is lost, a name may be bound to another declaration than the one that was meant.
    if !pass.has_table() || pass.syntax_errors().any(|broken| broken.error.kind.is_about_nesting()) {
        return;
    }
    let mut by_declaration: FxHashMap<Option<Span>, Vec<Found<'_>>> = FxHashMap::default();
    for suspect in &module.suspects {
        let signatures = &module.opcodes[suspect.instruction.opcode.of(module.text)].signatures;
        let Err(mismatch) = suspect.find(module, signatures) else { continue };
        let is_in_doubt =
            mismatch.named.declared().is_some() && module.doubt.may_declare(mismatch.at.of(module.text));
        if !signatures.is_empty() && !is_in_doubt {
            let register = mismatch.named.declared().filter(|found| {
                found.kind == Kind::Register && !found.at.is_empty() && !mismatch.is_tolerated
            });
            by_declaration.entry(register.map(|found| found.at)).or_default().push((suspect, mismatch));
        }
    }
    for (declaration, found) in by_declaration {
        if !declaration.is_some_and(|declaration| blame_declaration(pass, declaration, &found)) {
            found.iter().for_each(|found| blame_operand(pass, found));
        }
    }
}

fn blame_operand(pass: &mut PtxPass, (suspect, mismatch): &Found) {
    let wording = Wording::new(pass.module, suspect, mismatch);
    // A newer release may have a new list of operands, but hardly new rules for types.
    let may_be_new = pass.may_be_newer()
        && matches!(mismatch.reason, Reason::Count | Reason::Shape | Reason::Length(_) | Reason::Range);
    let (severity, help) = match () {
        () if may_be_new => (Severity::Note, Some("a newer release may take it".to_owned())),
        () if mismatch.is_tolerated => (
            Severity::Warning,
            Some("ptxas rejects some such operands, and makes undefined code of others".to_owned()),
        ),
        () => (Severity::Error, wording.help()),
    };
    let finding = RULE.finding(severity, mismatch.at, wording.message());
    let finding = finding.about(suspect.instruction.mnemonic.of(pass.module.text));
    let finding = if severity == Severity::Error { finding } else { finding.unchecked() };
    let finding =
        mismatch.named.declared().into_iter().fold(finding, |finding, found| finding.declared_at(found.at));
    pass.out.add(help.into_iter().fold(finding, |finding, help| finding.advise(help)));
}

/// Where most uses of a register want another type, the slip is in its declaration. Tells whether it is.
fn blame_declaration(pass: &mut PtxPass, declaration: Span, found: &[Found<'_>]) -> bool {
    let module = pass.module;
    let Some(symbol) = module.declared_at(declaration) else { return false };
    // Only an instruction's first mismatch is known, so all its uses of the register count.
    let is_about_type =
        |mismatch: &Mismatch| matches!(mismatch.reason, Reason::Type | Reason::Guard | Reason::NarrowAddress);
    let victims = Vec::from_iter(found.iter().filter(|(_, mismatch)| is_about_type(mismatch)));
    let uses: usize = victims.iter().map(|(suspect, _)| suspect.uses_of(declaration)).sum();
    let is_outvoted = victims.len() >= FEWEST_VICTIMS && uses * 2 > symbol.mentions as usize;
    if !is_outvoted && !symbol.has_format(module.text) {
        return false;
    }
    let (suspect, mismatch) = &found[0];
    let name = match symbol.range {
        Some(size) => quoted([symbol.name, format!("<{size}>").as_bytes()].concat()),
        None => quoted(symbol.name),
    };
    let message = format!(
        "{name} is declared {}, which does not fit {}",
        quoted(symbol.type_span.of(module.text)),
        counted(found.len(), "instruction")
    );
    let finding = RULE.error(symbol.type_span, message).about(symbol.name);
    let finding = finding.covering(found.iter().map(|(_, mismatch)| mismatch.at));
    pass.out
        .add(finding.advise(format!("in the first, {}", Wording::new(module, suspect, mismatch).message())));
    true
}

/// A label may follow its use, so these are judged once all names are bound.
fn destinations(pass: &mut PtxPass) {
    let module = pass.module;
    if module.is_broken() {
        return;
    }
    let in_calls = FxHashSet::from_iter(module.calls.iter().filter_map(|call| Some(call.table?.name)));
    for found in
        module.uses.iter().filter(|found| matches!(found.role, Role::Branch | Role::Table | Role::Function))
    {
        let symbol = &module.symbols[found.symbol()];
        let fault = match (found.role, symbol.kind) {
            (Role::Branch, Kind::Label) if module.tables.contains_key(&symbol.span) => {
                "names a list, and no place to branch to"
            }
            (Role::Branch, kind) if kind != Kind::Label => "is no label",
            (Role::Table, Kind::Label)
                if !module.tables.contains_key(&symbol.span) && !in_calls.contains(&found.span) =>
            {
                "names no `.branchtargets`"
            }
            (Role::Function, Kind::Label) => "is a label, and no function",
            _ => continue,
        };
        let finding = RULE.error(found.span, format!("{} {fault}", quoted(symbol.name)));
        pass.out.add(finding.about(symbol.name).declared_at(symbol.span));
    }
}
