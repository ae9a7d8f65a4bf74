use ptxfix_syntax::ir::keywords;

use crate::analysis::ir::{Atomic, Module};
use crate::fix::builder::{Value, list};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "stack-atomic",
    title: "An atomic on a stack variable",
    repairs: true,
    rejection: "State space incorrect for instruction 'atom'",
    explanation: "A GPU keeps the stack in local memory, which has no atomics. ptxas rejects one where llc has found \
        out that the address is local, and otherwise it faults when it runs.\n\n\
        No other thread can reach that memory, so a plain load and store give the same result, and take its place. \
        ptxfix follows each stack address through the whole module: through parameters, results, `select`, `phi` and \
        memory. Where an atomic's address can also be global or shared, it goes to a function that tests the address at \
        run time. The intrinsics behind `atomicInc` and `atomicAdd_block` are repaired alike.",
    example: ir_example!(
        "define ptx_kernel void @swap(ptr %out, i32 %expected) {
  %own = alloca i32
  store i32 1, ptr %own
  %result = cmpxchg ptr %own, i32 %expected, i32 2 monotonic monotonic
  store { i32, i1 } %result, ptr %out
  ret void
}
"
    ),
    options: "",
    messages: &[&["State space incorrect for instruction 'atom'"]],
    checks: &[(Phase::Lowering, Check::Rewrite(check))],
};

fn check(pass: &mut Rewrite) {
    let (cx, module) = (pass.cx, pass.module);
    // A statement that is missing or wrong may be the one that passes another address.
    let is_in_doubt = cx.is_excerpt || !module.is_read_whole() || !module.verification.errors.is_empty();
    // A GPU's own modules do not pass a stack address for an atomic, but a host's may.
    for (update, may_be_elsewhere) in module.updates_on_stack(cx.is_retargeted && cx.keeps_exports()) {
        let (opcode, at, may_be_elsewhere) =
            (update.opcode, update.opcode_span, may_be_elsewhere || is_in_doubt);
        // llc itself lowers an `atomicrmw` that it knows to be local, and knows nothing without optimization.
        let fails = opcode != Opcode::AtomicRmw
            && !may_be_elsewhere
            && module.attribute(&update.body.statements[0], "optnone").is_none();
        let severity = if fails { Severity::Error } else { cx.severity_of_doubt() };
        let verb = if may_be_elsewhere { "may be" } else { "is" };
        let subject = module.callee(&update).map_or(opcode.name().into(), |callee| lossy(&callee.shown()));
        let message = format!("this `{subject}` {verb} on the stack, where a GPU has no atomics");
        let finding = RULE.finding(severity, at, message).about(subject);
        let Some((operation, code)) = replacement(module, &update, may_be_elsewhere) else {
            pass.out.add(finding.advise("use a load and a store"));
            continue;
        };
        if !may_be_elsewhere {
            let fix = pass.redirects.editor(at).inlining(&update, &code);
            let fix = fix.take_route(Route::declaring(code.needs), None, &[at]);
            pass.out.add(finding.repair("now a load and a store", fix));
            continue;
        }
        let route = pass.redirects.through(&format!("ptxfix_anywhere_{operation}"), None, code);
        let (mut builder, operands) = open(module, &update);
        let result = builder.call_defined(&route.callee, &result_type(&update), &operands);
        let fix = pass.redirects.editor(at).inlining(&update, &builder.finish(Some(result)));
        let how =
            format!("now calls `{}`, which uses a load and a store if the address is local", route.callee);
        pass.out.add(finding.repair(how, fix.take_route(route, None, &[at])));
    }
}

/// Opens a function that takes the operands of an update.
fn open(module: &Module, update: &Instruction) -> (Builder, Vec<Value>) {
    Builder::new(
        Dialect::of(module),
        &Vec::from_iter(update.operands.iter().map(|operand| operand.ty.clone())),
    )
}

fn result_type(update: &Instruction) -> Type {
    let value = update.operands[1].ty.clone();
    if update.opcode == Opcode::CmpXchg { Type::Struct([value, Type::BOOL].into()) } else { value }
}

/// An `atomicrmw` or a `cmpxchg` with other operands, up to its alignment.
fn spelled(update: &Instruction, operands: &[Value]) -> String {
    let words = Vec::from_iter(update.modifiers.iter().map(|word| word.text));
    let (flags, orderings) =
        words.split_at(words.len() - if update.opcode == Opcode::CmpXchg { 2 } else { 1 });
    let scope =
        update.scope.as_ref().map_or(String::new(), |scope| format!(" syncscope(\"{}\")", scope.name));
    let list = list(operands);
    format!("{} {list}{scope} {}", [&[update.opcode.name()], flags].concat().join(" "), orderings.join(" "))
}

/// What an instruction calls the operation of an `llvm.nvvm.atomic.*`.
fn operation_of(intrinsic: &str, ty: &Type) -> Option<&'static str> {
    let word = intrinsic.split('.').skip(3).find(|word| *word != "load")?;
    match word {
        "add" if matches!(ty, Type::Value(scalar, _) if scalar.is_float()) => Some("fadd"),
        "cas" => Some("cmpxchg"),
        "exch" => Some("xchg"),
        "inc" => Some("uinc_wrap"),
        "dec" => Some("udec_wrap"),
        _ => keywords::atomic_operation(word.as_bytes()),
    }
}

/// The operation of an update, and a function that does it on the stack. With `may_be_elsewhere`, that function keeps
/// the update for other addresses.
fn replacement(
    module: &Module,
    update: &Instruction,
    may_be_elsewhere: bool,
) -> Option<(&'static str, Code)> {
    let intrinsic = module.callee(update).map(|callee| lossy(&callee.shown()));
    let operation = match &intrinsic {
        Some(name) => operation_of(name, &update.operands[1].ty)?,
        None => Atomic::read(update)?.operation.text,
    };
    let (mut builder, operands) = open(module, update);
    let alignment = update.alignment.map_or(String::new(), |(bytes, _)| format!(", align {bytes}"));
    if may_be_elsewhere {
        let address = builder.cast_pointer(&operands[0], &builder.pointer_to(&Type::BYTE));
        let is_local = builder.call("llvm.nvvm.isspacep.local", &Type::BOOL, &[address]);
        builder.statement(format!("br {is_local}, label %stack, label %elsewhere"));
        builder.statement("elsewhere:".to_owned());
        let result = match &intrinsic {
            Some(name) => builder.call_defined(name, &result_type(update), &operands),
            None => builder.emit(result_type(update), spelled(update, &operands) + &alignment),
        };
        builder.ret(Some(&result));
        builder.statement("stack:".to_owned());
    }
    let (pointer, ty) = (&operands[0], &operands[1].ty);
    let [old, new] = ["%old", "%new"].map(|name| Value::constant(ty, name));
    builder.define(&old, format!("load {ty}, {pointer}{alignment}"));
    let stored = match (operation, ty) {
        ("xchg", _) => operands[1].clone(),
        ("fmax" | "fmin" | "fmaximum" | "fminimum", Type::Value(scalar, lanes)) => {
            let lanes = lanes.map_or(String::new(), |lanes| format!("v{lanes}"));
            let stem = if operation.len() == 4 { "num" } else { "" };
            let callee = format!("llvm.{}{stem}.{lanes}{}", &operation[1..], scalar.suffix());
            builder.call(&callee, ty, &[old.clone(), operands[1].clone()])
        }
        _ => builder.template(&format!("update-{operation}"), &[("$TYPE", ty)]).map(|()| new)?,
    };
    builder.statement(format!("store {stored}, {pointer}{alignment}"));
    // The template for a `cmpxchg` defines `%equal`.
    let result = result_type(update);
    let members = [old, Value::constant(&Type::BOOL, "%equal")].into_iter().take(result.members().len());
    let result = builder.join(&result, members.collect());
    Some((operation, builder.finish(Some(result))))
}
