use super::{Rule, RuleId};
use crate::findings::{Context, Findings, quoted};
use crate::ir::lex::Lexer;
use crate::ptx::Space;
use crate::span::Span;
use crate::{ir, ptx};

pub(crate) const RULE: RuleId = "shared-initializer";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "Shared or local memory that is set up ahead",
    repairs: false,
    rejection: "initial value of 'tile' is not allowed in addrspace(3)",
    explanation: "Shared memory exists only while a block runs, and starts with whatever was there. A shared variable \
        cannot have an initial value, and its address cannot be one. llc silently drops a zero, an array or a \
        struct, so the variable starts undefined. Store the value at the start of the kernel, before a barrier.\n\n\
        Local memory belongs to a call, so ptxas rejects a `.local` variable, or an `addrspace(5)` global, outside a function.",
    example: ir_example!("@tile = addrspace(3) global i32 7\n"),
    options: "",
};

const STORE_IT: &str = "store the value at the start of the kernel, before a barrier";

fn has_value(name: &[u8], at: Span, out: &mut Findings) {
    out.error(
        RULE,
        at,
        format!("{} is in shared or local memory, which cannot have an initializer", quoted(name)),
    )
    .advise(STORE_IT);
}

fn is_value(name: &[u8], at: Span, out: &mut Findings) {
    out.error(
        RULE,
        at,
        format!("{} is in shared memory, so its address cannot be an initializer", quoted(name)),
    )
    .advise("take the address in the kernel");
}

fn is_local(name: &[u8], at: Span, out: &mut Findings) {
    out.error(RULE, at, format!("{} is in local memory, which exists only inside a function", quoted(name)))
        .advise("declare it in the function that uses it, or move it to global memory");
}

pub(crate) fn in_ir(cx: &Context<'_>, module: &ir::Module<'_>, out: &mut Findings) {
    for (symbol, declaration) in
        module.declarations().filter(|(_, found)| found.kind == ir::Kind::Variable && cx.runs(RULE))
    {
        let name = symbol.shown();
        if declaration.address_space == 5 && declaration.is_definition {
            is_local(&name, declaration.name, out);
        }
        if declaration.address_space != 3 {
            continue;
        }
        if let Some(found) = symbol.references.iter().find(|found| found.role == ir::Role::Initializer) {
            is_value(&name, found.span, out);
        }
        let mut lexer = Lexer::new(&module.text[..declaration.span.end()], declaration.keyword.end());
        if !declaration.is_definition || ir::types::parse(&mut lexer).is_none() {
            continue;
        }
        let value = lexer.peek().1;
        match value.of(module.text) {
            b"undef" | b"poison" | b"" => {}
            b"zeroinitializer" | b"null" | b"false" | b"0" | b"0.0" | b"0.000000e+00" | b"0xH0000"
            | b"0xR0000" | b"[" | b"{" | b"<" | b"c" => out
                .warning(
                    RULE,
                    value,
                    format!("{} is in shared memory, so llc silently drops its initializer", quoted(&name)),
                )
                .advise(STORE_IT),
            _ => has_value(&name, declaration.name, out),
        }
    }
}

pub(crate) fn in_ptx(cx: &Context<'_>, module: &ptx::Module<'_>, out: &mut Findings) {
    if !cx.runs(RULE) {
        return;
    }
    for statement in &module.variables {
        let (at, symbol) = (statement.first.0, &module.symbols[statement.first.1]);
        match symbol.kind {
            ptx::Kind::Variable(Space::Shared | Space::Local) if statement.has_initializer => {
                has_value(symbol.name, at, out)
            }
            ptx::Kind::Variable(Space::Local) if cx.is_whole(module) => is_local(symbol.name, at, out),
            _ => {}
        }
    }
    for found in module.uses.iter().filter(|found| found.role == ptx::Role::Initializer) {
        if module.symbols[found.symbol()].kind == ptx::Kind::Variable(Space::Shared) {
            is_value(found.span.of(module.text), found.span, out);
        }
    }
}
