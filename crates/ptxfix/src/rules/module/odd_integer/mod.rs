mod signatures;

use ptxfix_syntax::ir::{Instruction, Scalar, Type, ValueKind};

use crate::analysis::ir::{Kind, Module, Site, is_odd_integer};
use crate::fix::{Fix, Piece};
use crate::report::Severity;
use crate::rules::{Check, IrPass, Phase, Rewrite, Rule};
use crate::text::{lossy, quoted};

pub(crate) const RULE: Rule = Rule {
    id: "odd-integer",
    title: "An integer of a width that PTX lacks",
    repairs: true,
    rejection: "Parsing error near '.u2': syntax error",
    explanation: "Zig's `u2` and C's `_BitInt(24)` become integers of just that many bits. llc widens them inside a \
        function, but writes the odd width into a variable's or a kernel's declaration, and older releases cannot pass \
        some of them.\n\n\
        A variable becomes an array of one element, which has the same bytes. A parameter or a result is widened to the \
        next width that PTX has, which is also what the host passes. Beyond 128 bits, or inside a struct, there is no \
        repair before llc 22.\n\n\
        Before 22, llc also fails on some ordered comparisons of two `i1`, and before 19 on their product. Those become \
        plain logic.",
    example: ir_example!("@mode = addrspace(1) constant i2 1\n"),
    options: "",
    messages: &[&[
        "Parsing error near '.u",
        "Cannot select: {} i1 = setcc",
        "Cannot select: {} i1 = mul",
        "Cannot select: {} = NVPTXISD::Store",
        "Feature 'Type .b128' requires PTX ISA",
    ]],
    checks: &[
        (Phase::Lowering, Check::Rewrite(variables)),
        (Phase::Lowering, Check::Rewrite(signatures::widen)),
        (Phase::Checks, Check::Ir(signatures::explain)),
        (Phase::Checks, Check::Ir(booleans)),
    ],
};

fn variables(pass: &mut Rewrite<'_, '_>) {
    let (module, may_be_old) = (pass.module, pass.module.readers(pass.cx.llc).may_predate(22));
    for (symbol, declaration) in
        module.declarations().filter(|(_, found)| found.kind == Kind::Variable && found.has_odd_type)
    {
        let Some(global) = module.global(declaration) else { continue };
        let Type::Value(Scalar::Int(bits), None) = global.of else { continue };
        if !is_odd_integer(&global.of) || bits > 64 && (bits < 128 || bits % 8 == 0 || !may_be_old) {
            continue;
        }
        let array = Type::Array(1, global.of.clone().into());
        let mut fix = Fix::replacing(global.type_span, array.to_string());
        if let Some(value) = global.value.as_ref().filter(|value| !matches!(value.kind, ValueKind::Keyword)) {
            fix.rewrite(
                value.span,
                [Piece::literal(format!("[i{bits} ")), Piece::Source(value.span), Piece::literal("]")],
            );
        }
        for found in symbol.references.iter().filter(|_| !module.has_opaque_pointers) {
            let pointer =
                |to: &Type| Type::Pointer { space: global.address_space, pointee: Some(to.clone().into()) };
            let name = lossy(found.span.of(module.text));
            fix.replace(
                found.span,
                format!("bitcast ({} {name} to {})", pointer(&array), pointer(&global.of)),
            );
        }
        let message =
            format!("{} is an `i{bits}`, and PTX has no variable of that width", quoted(symbol.shown()));
        pass.out.add(
            RULE.error(global.type_span, message)
                .about(symbol.shown())
                .repair(format!("now a `{array}`"), fix),
        );
    }
}

fn booleans(pass: &mut IrPass<'_, '_>) {
    let (module, llc) = (pass.module, pass.readers());
    let opcodes: &[&str] = match () {
        () if llc.may_predate(19) => &["icmp", "mul"],
        () if llc.may_predate(22) => &["icmp"],
        () => return,
    };
    for (site, instruction) in module.instructions(module.sites_of(opcodes).filter(|site| site.is_odd)) {
        let [a, b] = &instruction.operands[..] else { continue };
        let is_local = |kind: &ValueKind| matches!(kind, ValueKind::Local);
        if a.of != Type::scalar(Scalar::Int(1)) || !is_local(&a.value.kind) || !is_local(&b.value.kind) {
            continue;
        }
        let [a, b] = [a, b].map(|operand| lossy(operand.value.span.of(module.text)));
        // As a signed number, true is -1.
        let (opcode, negated, other) = match instruction.modifiers.last().map(|word| word.of(module.text)) {
            _ if site.opcode.of(module.text) == b"mul" => {
                let finding = RULE.error(site.opcode, "llc before 19 cannot multiply two `i1`").about("mul");
                pass.out.add(
                    finding
                        .repair("now an `and`", Fix::replacing(instruction.body, format!("and i1 {a}, {b}"))),
                );
                continue;
            }
            Some(b"ult" | b"sgt") => ("and", a, b),
            Some(b"ugt" | b"slt") => ("and", b, a),
            Some(b"ule" | b"sge") => ("or", a, b),
            Some(b"uge" | b"sle") => ("or", b, a),
            _ => continue,
        };
        let (start, not) = (instruction.result.unwrap_or(instruction.body), pass.redirects.temporary());
        let mut fix = Fix::replacing(instruction.body, format!("{opcode} i1 {not}, {other}"));
        fix.insert(
            start.start(),
            format!("{not} = xor i1 {negated}, true{}", pass.redirects.line_break(start)),
        );
        let severity = Severity::of_edit(decides_branch(module, site, &instruction));
        let finding = RULE.finding(
            severity,
            site.opcode,
            "llc before 22 can fail on an ordered comparison of two `i1`",
        );
        pass.out.add(finding.about("icmp").repair("now plain logic", fix));
    }
}

/// Elsewhere, llc turns the comparison into logic itself.
fn decides_branch(module: &Module<'_>, site: &Site, comparison: &Instruction) -> bool {
    let later = &module.sites[module.sites.partition_point(|other| other.statement <= site.statement)..];
    let mut own = later.iter().take_while(|other| other.function == site.function);
    let branch = own
        .find(|other| other.opcode.of(module.text) == b"br")
        .and_then(|br| module.instruction_at(br.statement));
    branch.is_some_and(|branch| {
        comparison
            .result
            .is_some_and(|result| branch.operands[0].value.span.of(module.text) == result.of(module.text))
    })
}
