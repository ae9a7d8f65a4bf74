mod bfloat;
mod expansion;

use ptxfix_ir::dialects::{NEWEST, OLDEST};

use super::address_space::ADDRESS_SPACES;
use crate::analysis::ir::{InstructionRef, Module, Operation};
use crate::rules::prelude::*;
use crate::toolchain::operations::{Backend, Support};

pub(crate) const RULE: Rule = Rule {
    id: "unlowered-operation",
    title: "An operation that the back end cannot compile",
    repairs: true,
    rejection: "Cannot select",
    explanation: "LLVM's IR has many more operations and types than NVPTX lowers, and llc says only `Cannot select`, or \
        crashes. ptxfix has a table of them, made by putting each instruction and each generic intrinsic, by type \
        and address space, to llc 14 to 22 and to libNVVM.\n\n\
        Where a short and exact expansion exists, it takes the operation's place: one operation for each lane, plain \
        arithmetic for an intrinsic, or nothing for a hint. The rest are errors, which name a release or a GPU that \
        has the operation, if any does.\n\n\
        Without `--llvm` or `--nvvm`, the newest llc that reads the module decides, and a note names the older ones \
        that fail.",
    example: ir_example!(
        "define ptx_kernel void @ratio(ptr %out, i32 %a, i32 %b) {
  %quotient = call i32 @llvm.sdiv.fix.i32(i32 %a, i32 %b, i32 16)
  store i32 %quotient, ptr %out
  ret void
}

declare i32 @llvm.sdiv.fix.i32(i32, i32, i32)
"
    ),
    options: "",
    messages: &[&[
        "Cannot select: {} = ",
        "Cannot select: intrinsic %{name}",
        "Do not know how to {} this operator",
        "Bad address space in addrspacecast",
        "Cannot cast between two non-generic address spaces",
        "State space incorrect for instruction '{opcode}'",
        "Error: unsupported operation",
    ]],
    checks: &[(Phase::Lowering, Check::Rewrite(expansion::check)), (Phase::Checks, Check::Ir(check))],
};

/// Each instruction and each call of an intrinsic that one of some back ends does not simply compile.
fn suspects<'m>(module: &'m Module, backends: &[Backend]) -> Vec<(Operation, InstructionRef<'m>)> {
    let is_suspect =
        |operation: &Operation| backends.iter().any(|&backend| operation.support(backend) != Support::Builds);
    let mut kinds = FxHashSet::from_iter(module.operations());
    kinds.retain(|(opcode, ty)| backends.iter().any(|backend| backend.may_fail(opcode.name(), ty)));
    let kinds = &kinds;
    let instructions =
        module.instructions_on(move |opcode, ty| kinds.iter().any(|own| (own.0, &own.1) == (opcode, ty)));
    let mut found =
        Vec::from_iter(instructions.filter_map(|own| Some((Operation::of_instruction(module, &own)?, own))));
    found.retain(|(operation, own)| {
        is_suspect(operation)
            && !own.is_trivial()
            && !bfloat::is_folded(operation, *own)
            && !widens_registers(operation, *own)
    });
    for symbol in module.symbols.iter().filter(|symbol| symbol.is_intrinsic()) {
        let called = symbol.call_types().next();
        let operation = called.and_then(|called| Operation::of_intrinsic(module, &symbol.shown(), called));
        if let Some(operation) = operation.filter(is_suspect) {
            found
                .extend(symbol.uses().filter_map(|mention| Some((operation.clone(), module.user(mention)?))));
        }
    }
    found.retain(|(_, own)| !module.is_borrowed(own.body.function));
    found
}

/// Whether a vector of `float` that is widened comes from no load. llc fails only where it merges the two.
fn widens_registers(operation: &Operation, own: InstructionRef<'_>) -> bool {
    own.opcode == Opcode::FpExt
        && matches!(operation.types[0], Type::Value(Scalar::Float, Some(_)))
        && own.body.definition_of(&own.operands[0].value).is_none_or(|source| source.opcode != Opcode::Load)
}

/// The parameters, the variables and the operands of inline asm, each type at its first place.
fn places(module: &Module) -> Vec<(Operation, Span)> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let mut add = |name: &str, ty: &Type, at: Span| {
        if matches!(ty, Type::Value(..) | Type::Pointer { .. } | Type::Pointers(..))
            && seen.insert((name.to_owned(), ty.clone()))
        {
            found.push((Operation { name: name.to_owned(), types: vec![ty.clone()] }, at));
        }
    };
    let mut signatures = FxHashSet::default();
    for (symbol, declaration) in module.declarations().filter(|(symbol, _)| !symbol.is_intrinsic()) {
        match (declaration.header(), declaration.global()) {
            (Some(header), _) => {
                let defined =
                    if symbol.is_kernel { ["kernel-parameter", "result"] } else { ["parameter", "result"] };
                let is_called = symbol.call_types().next().is_some();
                let roles = header
                    .has_body
                    .then_some(defined)
                    .into_iter()
                    .chain(is_called.then_some(["call-parameter", "call-result"]));
                for [parameter, result] in
                    roles.filter(|&[role, _]| signatures.insert((role, &header.signature)))
                {
                    header.signature.parameters.iter().for_each(|ty| add(parameter, ty, header.name));
                    add(result, &header.signature.result, header.name);
                }
            }
            (_, Some(global)) if declaration.kind == ir::Kind::Variable => {
                add("variable", &global.ty, global.type_span)
            }
            _ => {}
        }
    }
    module.asm_operands(&mut |constraint, ty, _| {
        if let &[letter] = module.spelling(constraint.codes) {
            add(&format!("asm.{}", char::from(letter)), ty, constraint.span);
        }
    });
    found
}

fn check(pass: &mut IrPass) {
    let (module, backend) = (pass.module, pass.cx.backend(pass.module));
    let backend = Backend { capability: pass.capability().max(backend.capability), ..backend };
    // Without a chosen toolchain, the user may have any llc that reads the module.
    let releases = module.verification.limits.releases();
    let older = (releases.first.max(OLDEST)..releases.last).filter(|_| pass.cx.toolchain.chosen().is_none());
    let older =
        Vec::from_iter(older.map(|release| Backend { toolchain: Toolchain::llc(release), ..backend }));

    let instructions = suspects(module, &[&older[..], &[backend]].concat()).into_iter();
    // Another rule may have sent a call elsewhere, or have an error for it.
    let instructions = instructions.filter(|(_, own)| {
        let Some((id, call)) =
            own.call.as_ref().and_then(|call| Some((module.symbol_of(&call.callee)?, call)))
        else {
            return true;
        };
        !pass.out.has_explained(&module.symbols[id])
            && !pass.redirects.moved(id).is_some_and(|moved| moved.contains(&call.callee.span))
    });
    let instructions = instructions.map(|(operation, own)| {
        (operation, own.call.as_ref().map_or(own.opcode_span, |call| call.callee.span))
    });
    let mut all: FxHashMap<Operation, Vec<Span>> = FxHashMap::default();
    let found = instructions.chain(bfloat::across_blocks(module)).chain(places(module));
    found.for_each(|(operation, at)| all.entry(operation).or_default().push(at));
    for (operation, places) in all {
        pass.out.rule_out(|toolchain| operation.support(Backend { toolchain, ..backend }) == Support::Fails);
        let finding = match operation.support(backend) {
            Support::Fails => Some(failure(pass.cx, backend, &operation, places[0]).at_each(places)),
            Support::NeedsPtx(version) => {
                pass.needing_ptx(RULE.id, places[0], &operation.described(), version)
            }
            Support::Builds => {
                older.iter().rfind(|&&own| operation.support(own) == Support::Fails).map(|own| {
                    let finding = RULE.note(
                        places[0],
                        format!("{} cannot compile {}", own.toolchain, operation.described()),
                    );
                    finding.advise("a later one can; name your release with `--llvm`")
                })
            }
        };
        pass.out.add_all(finding.map(|finding| finding.about(&operation.name)));
    }
}

fn failure(cx: &Context, backend: Backend, operation: &Operation, at: Span) -> Finding {
    let finding = RULE.error(at, format!("{} cannot compile {}", cx.toolchain, operation.described()));
    let builds = |other: &Backend| operation.support(*other) != Support::Fails;
    let mut gpus = [75, 80, 90].into_iter().filter(|&capability| capability > backend.capability);
    let newest = Backend { toolchain: Toolchain::llc(NEWEST), ..backend };
    let space = operation.types.last().and_then(Type::address_space);
    if let Some(gpu) = gpus.find(|&capability| builds(&Backend { capability, ..backend })) {
        finding.advise(format!("it can for sm_{gpu} and later")).remedied_by("arch", format!("sm_{gpu}"))
    } else if space == Some(4) && !operation.name.starts_with("load") && operation.name != "addrspacecast" {
        finding.advise("only the host can write to constant space; keep the data in global memory")
    } else if operation.types.iter().any(|ty| matches!(ty.address_space(), Some(2 | 6 | 8..=100 | 102..))) {
        finding.advise(ADDRESS_SPACES)
    } else if builds(&newest) && !backend.toolchain.is_libnvvm {
        finding.advise(format!("llc {NEWEST} can")).remedied_by("llvm", NEWEST)
    } else if operation.name.starts_with("llvm.") {
        finding.advise("replace the call with plain instructions, or remove it")
    } else {
        finding.advise("use other types, such as integers of the same size")
    }
}
