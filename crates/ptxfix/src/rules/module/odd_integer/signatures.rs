//! Parameters and results of an odd width. A width is widened in every header and every call, so that calls through
//! a pointer still agree with their callees.

use super::RULE;
use crate::analysis::ir::{InstructionRef, Module, Role, Symbol, is_odd_integer};
use crate::fix::builder::{Editor, Value};
use crate::rules::prelude::*;

/// What llc 22 needs to pass 65 to 127 bits.
const WIDE_PTX: u32 = 83;

fn cannot_pass(bits: u32, llc: Toolchain, is_kernel: bool) -> bool {
    match bits {
        1 | 8 | 16 | 32 | 64 | 128 => false,
        ..128 if is_kernel => true,
        ..16 => false,
        17..64 => !llc.supports(Feature::OddParameters),
        _ => !llc.supports(Feature::WideParameters),
    }
}

/// The type to pass in place of one that llc cannot.
fn widened(ty: &Type, llc: Toolchain, is_kernel: bool) -> Option<Type> {
    match *ty {
        Type::Value(Scalar::Int(bits @ ..128), None) if cannot_pass(bits, llc, is_kernel) => {
            Some(Type::int(bits.next_power_of_two().max(8)))
        }
        _ => None,
    }
}

/// The calls that pass an integer of an odd width to a function, and not to an intrinsic or to asm.
fn calls<'m>(module: &'m Module) -> impl Iterator<Item = InstructionRef<'m>> {
    let calls = module
        .instructions_on(|opcode, ty| matches!(opcode, Opcode::Call | Opcode::Invoke) && is_odd_integer(ty));
    calls.filter(|call| !call.is_asm() && !module.callee(call).is_some_and(Symbol::is_intrinsic))
}

fn finding(at: Span, name: &[u8], ty: &Type) -> Finding {
    RULE.error(at, format!("{} takes or gives `{ty}`, which llc cannot pass", quoted(name))).about(name)
}

struct Widener<'w, 'p, 'o> {
    pass: &'w mut Rewrite<'p, 'o>,
    llc: Toolchain,
    /// A place in each body that has edits.
    edited: Vec<Span>,
    findings: Vec<Finding>,
}

pub(super) fn widen(pass: &mut Rewrite) {
    let module = pass.module;
    if !pass.is_whole() {
        return;
    }
    let defined =
        module.functions.iter().filter(|function| function.header.signature.types().any(is_odd_integer));
    let called = calls(module).filter_map(|call| module.symbol_of(&call.call.as_ref()?.callee));
    let mut functions = Vec::from_iter(defined.map(|function| function.symbol).chain(called));
    functions.sort_unstable();
    functions.dedup();
    let mut widener = Widener { llc: pass.toolchain(), pass, edited: Vec::new(), findings: Vec::new() };
    let has_headers = functions.into_iter().all(|id| widener.header(&module.symbols[id]).is_some());
    if has_headers && calls(module).all(|call| widener.call(call).is_some()) {
        let (Widener { pass, edited, findings, .. }, mut fix) = (widener, Fix::default());
        edited.into_iter().for_each(|place| fix.append(pass.redirects.editor(place).take_fix()));
        pass.out.add_together(findings, fix);
    }
}

/// Changes a type, and drops the attributes that spell the old one. Gives the cast that widens a value of it.
fn retype(editor: &mut Editor, statement: &Statement, owner: Owner, at: Span, to: &Type) -> &'static str {
    editor.replace(at, to.to_string());
    let attributes = statement.attributes_of(owner).iter();
    let stale = attributes.filter(|attribute| matches!(attribute.name(), "range" | "returned"));
    stale.for_each(|attribute| editor.replace(attribute.span, ""));
    if statement.attribute(owner, "signext").is_some() { "sext" } else { "zext" }
}

/// Widens an operand in front of its instruction.
fn extend(editor: &mut Editor, operand: &Operand, cast: &str, to: &Type) {
    let narrow = editor.take_value(operand, &operand.ty);
    let wide = editor.build(Place::Before, |builder| builder.cast_to(cast, &narrow, to));
    editor.replace(operand.value.span, wide.name);
}

impl Widener<'_, '_, '_> {
    /// Gives nothing where the function's type is spelled elsewhere too.
    fn header(&mut self, symbol: &Symbol) -> Option<()> {
        let (module, llc) = (self.pass.module, self.llc);
        let widened = |ty: &Type| widened(ty, llc, symbol.is_kernel);
        let (Some(declaration), Some(header)) = (&symbol.declaration, symbol.header()) else {
            return Some(());
        };
        let Some(first) = header.signature.types().find(|ty| widened(ty).is_some()) else { return Some(()) };
        let is_spelled = !module.has_opaque_pointers
            && symbol.references.iter().any(|mention| mention.role != Role::Callee);
        if is_spelled || symbol.is_kernel && symbol.has(Role::Callee) {
            return None;
        }
        self.findings
            .push(finding(header.name, &symbol.shown(), first).advise("widened, here and in each call"));
        self.edited.push(header.name);

        let (body, editor) = (module.body_at(header.name), self.pass.redirects.editor(header.name));
        for (index, (parameter, ty)) in header.parameters.iter().zip(&header.signature.parameters).enumerate()
        {
            let Some(to) = widened(ty) else { continue };
            retype(editor, declaration.statement, Owner::Parameter(index as u32), parameter.type_span, &to);
            let Some(local) = body.locals.get(index) else { continue };
            let wide = Value { ty: to, name: local.spelled(module.text) };
            let narrow = editor.build(Place::Entry, |builder| builder.cast_to("trunc", &wide, ty));
            body.uses(index).iter().for_each(|found| editor.replace(found.span, &narrow.name));
        }
        if let Some(to) = widened(&header.signature.result) {
            let cast = retype(editor, declaration.statement, Owner::Result, header.type_span, &to);
            for ret in body.instructions().filter(|last| last.opcode == Opcode::Ret) {
                let returned = ret.operands.first()?;
                editor.replace(returned.type_span, to.to_string());
                extend(editor, returned, cast, &to);
                editor.finish_statement(ret.statement.span);
            }
        }
        Some(())
    }

    /// Gives nothing where the call cannot be widened.
    fn call(&mut self, call: InstructionRef<'_>) -> Option<()> {
        let (module, details, result, llc) =
            (self.pass.module, call.call.as_ref()?, call.ty.as_ref()?, self.llc);
        let Some(first) = call.types().find(|ty| widened(ty, llc, false).is_some()) else { return Some(()) };
        let is_direct = matches!(details.callee.kind, ValueKind::Global);
        if details.spelled_type.is_some() || !is_direct && !module.has_opaque_pointers {
            return None;
        }
        if !is_direct {
            let name = module.spelling(details.callee.span);
            self.findings.push(finding(call.opcode_span, name, first).advise("widened"));
        }
        self.edited.push(call.span);

        let editor = self.pass.redirects.editor(call.span);
        for (operand, index) in call.operands.iter().zip(0..) {
            if let Some(to) = widened(&operand.ty, llc, false) {
                let cast = retype(editor, call.statement, Owner::Parameter(index), operand.type_span, &to);
                extend(editor, operand, cast, &to);
            }
        }
        if let Some(to) = widened(result, llc, false) {
            // Nothing can follow an `invoke` in its block, and a `!range` has the old type.
            if call.opcode != Opcode::Call
                || call.statement.attachments().any(|(name, _)| module.spelling(name) == b"!range")
            {
                return None;
            }
            retype(editor, call.statement, Owner::Result, call.type_span, &to);
            editor.convert_result(&call, &to, |builder, wide| builder.cast_to("trunc", wide, result));
        }
        editor.finish_statement(call.statement.span);
        Some(())
    }
}

/// Reports what could not be widened, and asks for the PTX that llc 22 needs.
pub(super) fn explain(pass: &mut IrPass) {
    let (module, llc) = (pass.module, pass.toolchain());
    for function in &module.functions {
        let (symbol, header) = (&module.symbols[function.symbol], function.header);
        let fails = |ty: &&Type| match **ty {
            Type::Value(Scalar::Int(bits), None) => cannot_pass(bits, llc, symbol.is_kernel),
            _ => {
                !llc.supports(Feature::WideParameters)
                    && ty.holds(&|part| {
                        is_odd_integer(part) && matches!(part, Type::Value(Scalar::Int(65..), _))
                    })
            }
        };
        if let Some(ty) = header.signature.types().find(fails) {
            let finding = finding(symbol.span(), &symbol.shown(), ty);
            pass.out.add(finding.advise("pass a width of 8, 16, 32, 64 or 128 bits, or a pointer"));
        } else if let Some(ty) =
            header.signature.types().find(|ty| matches!(ty, Type::Value(Scalar::Int(65..128), None)))
        {
            let cause = format!("passing an `{ty}`");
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
