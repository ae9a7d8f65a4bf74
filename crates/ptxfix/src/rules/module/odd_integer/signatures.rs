//! Parameters and results of an odd width. A width is widened in every header and every call, so that calls through
//! a pointer still agree with their callees.

use std::collections::BTreeMap;

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::lex::{self, Kind};
use ptxfix_syntax::ir::{Attribute, Instruction, Operand, Owner, Scalar, Type, ValueKind};

use super::RULE;
use crate::analysis::SymbolId;
use crate::analysis::ir::{Module, Role, Site, is_odd_integer};
use crate::fix::{Finding, Fix};
use crate::rules::{IrPass, Rewrite};
use crate::target::Llc;
use crate::text::{lossy, quoted};

/// What llc 22 needs to pass 65 to 127 bits.
const WIDE_PTX: u32 = 83;

fn cannot_pass(bits: u32, llc: Llc, is_kernel: bool) -> bool {
    match bits {
        1 | 8 | 16 | 32 | 64 | 128 => false,
        ..128 if is_kernel => true,
        ..16 => false,
        17..64 => llc.may_predate(16),
        _ => llc.may_predate(22),
    }
}

/// The type to pass in place of one that llc cannot.
fn widened(of: &Type, llc: Llc, is_kernel: bool) -> Option<Scalar> {
    match *of {
        Type::Value(Scalar::Int(bits @ ..128), None) if cannot_pass(bits, llc, is_kernel) => {
            Some(Scalar::Int(bits.next_power_of_two().max(8)))
        }
        _ => None,
    }
}

fn calls<'m>(module: &'m Module<'_>) -> impl Iterator<Item = (&'m Site, Instruction)> {
    let is_plain = |call: &Instruction| {
        let callee = call.call.as_ref().map(|call| &call.callee);
        callee.is_some_and(|callee| {
            !matches!(callee.kind, ValueKind::Asm { .. })
                && !callee.span.of(module.text).starts_with(b"@llvm.")
        })
    };
    module
        .instructions(module.sites_of(&["call", "invoke"]).filter(|site| site.is_odd))
        .filter(move |(_, call)| is_plain(call))
}

fn finding(at: Span, name: &[u8], of: &Type) -> Finding {
    RULE.error(at, format!("{} takes or gives `{of}`, which llc cannot pass", quoted(name))).about(name)
}

struct Widener<'w, 'p, 'o> {
    pass: &'w mut Rewrite<'p, 'o>,
    llc: Llc,
    /// The new text of some tokens. An added cast reads a value by the name that it has here.
    tokens: BTreeMap<Span, String>,
    fix: Fix,
    findings: Vec<Finding>,
}

pub(super) fn widen(pass: &mut Rewrite<'_, '_>) {
    let module = pass.module;
    if !pass.is_whole() {
        return;
    }
    let defined =
        module.functions.iter().filter(|function| function.has_odd_signature).map(|function| function.symbol);
    let called = calls(module).filter_map(|(_, call)| module.named_by(call.call?.callee.span));
    let mut functions = Vec::from_iter(defined.chain(called));
    functions.sort_unstable();
    functions.dedup();
    let llc = module.readers(pass.cx.llc);
    let mut widener =
        Widener { pass, llc, tokens: BTreeMap::new(), fix: Fix::default(), findings: Vec::new() };
    if functions.into_iter().all(|id| widener.header(id).is_some())
        && calls(module).all(|(site, call)| widener.call(site, &call).is_some())
    {
        let Widener { pass, tokens, mut fix, findings, .. } = widener;
        tokens.into_iter().for_each(|(span, text)| fix.replace(span, text));
        pass.out.add_together(findings, fix);
    }
}

impl Widener<'_, '_, '_> {
    /// Changes a type, and drops the attributes that spell the old one. Gives the cast that widens a value of it.
    fn retype(&mut self, at: Span, to: Scalar, attributes: &[Attribute], owner: Owner) -> &'static str {
        let text = self.pass.module.text;
        let own = || attributes.iter().filter(|found| found.owner == owner);
        self.tokens.insert(at, to.to_string());
        own()
            .filter(|found| matches!(found.name.of(text), b"range" | b"returned"))
            .for_each(|found| self.fix.delete(found.span));
        if own().any(|found| found.name.of(text) == b"signext") { "sext" } else { "zext" }
    }

    /// Widens an operand in front of its instruction.
    fn extend(&mut self, statement: Span, operand: &Operand, cast: &str, to: Scalar) {
        let (wide, span) = (self.pass.redirects.temporary(), operand.value.span);
        let value =
            self.tokens.insert(span, wide.clone()).unwrap_or_else(|| lossy(span.of(self.pass.module.text)));
        let line_break = self.pass.redirects.line_break(statement);
        self.fix
            .insert(statement.start(), format!("{wide} = {cast} {} {value} to {to}{line_break}", operand.of));
    }

    /// Gives nothing where the function's type is spelled elsewhere too.
    fn header(&mut self, id: SymbolId) -> Option<()> {
        let (module, text, symbol) = (self.pass.module, self.pass.module.text, &self.pass.module.symbols[id]);
        let Some((declaration, (header, attributes))) =
            symbol.declaration.as_ref().and_then(|found| Some((found, module.header(found)?)))
        else {
            return Some(());
        };
        let (signature, llc) = (&header.signature, self.llc);
        let widened = |of: &Type| widened(of, llc, symbol.is_kernel);
        let Some(first) = signature.types().find(|of| widened(of).is_some()) else {
            return Some(());
        };
        let is_spelled =
            !module.has_opaque_pointers && symbol.references.iter().any(|found| found.role != Role::Callee);
        if is_spelled || symbol.is_kernel && symbol.has(Role::Callee) {
            return None;
        }
        self.findings
            .push(finding(declaration.name, &symbol.shown(), first).advise("widened, here and in each call"));

        let body = declaration.body.map_or(Span::default(), |index| module.functions[index].body);
        let entry = lex::tokens(text, body)
            .next()
            .filter(|token| token.kind == Kind::Label)
            .map_or(body.start(), |label| label.span.end());
        let mut numbers = 0..;
        for (index, (parameter, of)) in header.parameters.iter().zip(&signature.parameters).enumerate() {
            let given = parameter.name.map(|name| lossy(name.of(text)));
            let is_numbered = given.as_ref().is_none_or(|name| lex::number(&name.as_bytes()[1..]).is_some());
            let number = if is_numbered { numbers.next() } else { None };
            let Some(to) = widened(of) else { continue };
            self.retype(parameter.type_span, to, &attributes, Owner::Parameter(index as u32));
            let name = given.or(number.map(|number| format!("%{number}")))?;
            if module.types.has(&name) {
                return None;
            } else if !body.is_empty() {
                let narrow = self.pass.redirects.temporary();
                self.fix
                    .insert(entry, format!("{}  {narrow} = trunc {to} {name} to {of}", self.pass.cx.newline));
                let uses = lex::tokens(text, body).filter(|token| token.span.of(text) == name.as_bytes());
                self.tokens.extend(uses.map(|token| (token.span, narrow.clone())));
            }
        }
        if let Some(to) = widened(&signature.result) {
            let cast = self.retype(header.type_span, to, &attributes, Owner::Result);
            let own = &module.sites
                [module.sites.partition_point(|site| (site.statement as usize) < body.start())..];
            for site in own
                .iter()
                .take_while(|site| body.contains(site.opcode))
                .filter(|site| site.opcode.of(text) == b"ret")
            {
                let returned = module.instruction_at(site.statement)?.operands.pop()?;
                self.tokens.insert(returned.type_span, to.to_string());
                self.extend(site.opcode, &returned, cast, to);
            }
        }
        Some(())
    }

    fn call(&mut self, site: &Site, call: &Instruction) -> Option<()> {
        let (module, details, result) = (self.pass.module, call.call.as_ref()?, call.of.as_ref()?);
        let llc = self.llc;
        let Some(first) = call.types().find(|of| widened(of, llc, false).is_some()) else {
            return Some(());
        };
        let is_direct = matches!(details.callee.kind, ValueKind::Global);
        if !details.function_type.is_empty() || !is_direct && !module.has_opaque_pointers {
            return None;
        }
        if !is_direct {
            self.findings
                .push(finding(site.opcode, details.callee.span.of(module.text), first).advise("widened"));
        }
        let statement = module.statement_at(site.statement)?;
        for (operand, index) in call.operands.iter().zip(0..) {
            if let Some(to) = widened(&operand.of, llc, false) {
                let cast = self.retype(operand.type_span, to, &statement.attributes, Owner::Parameter(index));
                self.extend(statement.span, operand, cast, to);
            }
        }
        if let Some(to) = widened(result, llc, false) {
            // Nothing can follow an `invoke` in its block, and a `!range` has the old type.
            let attached = Span::new(call.body.end(), statement.span.end()).of(module.text);
            if site.opcode.of(module.text) != b"call" || memchr::memmem::find(attached, b"!range").is_some() {
                return None;
            }
            self.retype(call.type_span, to, &statement.attributes, Owner::Result);
            if let Some(name) = call.result {
                let (wide, line_break) =
                    (self.pass.redirects.temporary(), self.pass.redirects.line_break(statement.span));
                let narrow =
                    format!("{line_break}{} = trunc {to} {wide} to {result}", lossy(name.of(module.text)));
                self.fix.insert(statement.span.end(), narrow);
                self.tokens.insert(name, wide);
            }
        }
        Some(())
    }
}

/// Reports what could not be widened, and asks for the PTX that llc 22 needs.
pub(super) fn explain(pass: &mut IrPass<'_, '_>) {
    let (module, llc) = (pass.module, pass.readers());
    for function in module.functions.iter().filter(|function| function.has_odd_signature) {
        let symbol = &module.symbols[function.symbol];
        let Some((header, _)) = symbol.declaration.as_ref().and_then(|found| module.header(found)) else {
            continue;
        };
        let fails = |of: &&Type| match **of {
            Type::Value(Scalar::Int(bits), None) => cannot_pass(bits, llc, symbol.is_kernel),
            _ => {
                llc.may_predate(22)
                    && of.holds(&|part| {
                        is_odd_integer(part) && matches!(part, Type::Value(Scalar::Int(65..), _))
                    })
            }
        };
        if let Some(of) = header.signature.types().find(fails) {
            pass.out.add(
                finding(symbol.span(), &symbol.shown(), of)
                    .advise("pass a width of 8, 16, 32, 64 or 128 bits, or a pointer"),
            );
        } else if let Some(of) =
            header.signature.types().find(|of| matches!(of, Type::Value(Scalar::Int(65..128), None)))
        {
            let cause = format!("passing an `{of}`");
            let finding = match pass.capability() {
                70.. => pass.needing_ptx(RULE.id, symbol.span(), &cause, WIDE_PTX),
                _ => {
                    Some(RULE.error(symbol.span(), cause + " needs sm_70 or later").advise("pass an `i128`"))
                }
            };
            pass.out.add_all(finding);
        }
    }
}
