use ptxfix_ir::LocalKind;
use ptxfix_syntax::ir::Value;

use crate::analysis::ir::{InstructionRef, Kind, is_bfloat};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "older-backend",
    title: "IR that its toolchain parses, and cannot compile alike",
    repairs: true,
    rejection: "Unsupported expression in static initializer",
    explanation: "Most of these are errors only where `--llvm` or `--nvvm` names the toolchain.\n\n\
        llc 14 and 15 cannot initialize a pointer with an offset into a generic variable, or into one of another address space. They can an \
        array of one such pointer, so it becomes that.\n\n\
        Before 21, llc turns a variable index into a parameter of one or two lanes into an address that ptxas refuses. \
        That becomes a `select` of the lanes, whichever llc is meant.\n\n\
        Before 17, llc aborts on an `optnone` kernel that takes a pointer into shared or constant space, as OpenCL's do at \
        `-O0`. The attribute is dropped, whichever llc is meant.\n\n\
        The others have no repair. Before 17, llc cannot compute with `bfloat`, and 16 cannot store a constant one. Before 21, there is no `addrspace(7)`. \
        llc 14 and libNVVM have no `alloca` in `addrspace(5)`. Only 22 aligns an `i256` to 32 bytes, so a field of that type would move.",
    example: ir_example!(
        "@table = addrspace(1) global [4 x i32] zeroinitializer
@third = addrspace(1) global ptr getelementptr (i32, ptr addrspacecast (ptr addrspace(1) @table to ptr), i64 2)
"
    ),
    options: "--llvm 15",
    messages: &[&["Unsupported expression in static initializer", "Argument 1 of instruction 'add': must be register"]],
    checks: &[(Phase::Lowering, Check::Rewrite(offsets)), (Phase::Lowering, Check::Rewrite(indexed_parameters)), (Phase::Lowering, Check::Rewrite(unoptimized_kernels)), (Phase::Checks, Check::Ir(lacks))],
};

/// Whether an address has an `addrspacecast`, or gets one since llc moves a generic variable to global space.
fn has_cast(module: &ir::Module, value: &Value) -> bool {
    let declaration = module.symbol_of(value).and_then(|id| module.symbols[id].declaration.as_ref());
    let base = value.expression().and_then(|own| own.operands.first());
    value.has_space_cast()
        || declaration.is_some_and(|own| own.kind == Kind::Variable && own.address_space == 0)
        || base.is_some_and(|base| has_cast(module, &base.value))
}

fn offsets(pass: &mut Rewrite) {
    if pass.toolchain().supports(Feature::OffsetInitializers) {
        return;
    }
    let variables = pass.module.declarations().filter(|(_, own)| own.kind == Kind::Variable);
    for (symbol, global) in variables.filter_map(|(symbol, own)| Some((symbol, own.global()?))) {
        let (Type::Pointer { .. }, Some(value)) = (&global.ty, &global.value) else { continue };
        if value.expression().is_none_or(|offset| offset.opcode != Opcode::GetElementPtr)
            || !has_cast(pass.module, value)
        {
            continue;
        }
        let Some(toolchain) = pass.cx.toolchain.chosen() else {
            return pass.out.rule_out(|llc| !llc.supports(Feature::OffsetInitializers));
        };
        let name = quoted(pass.module.spelling(global.name));
        let message = format!("{toolchain} cannot initialize {name} with an offset from a cast address");
        let finding = RULE.error(value.span, message);
        pass.out.add(
            finding.repair("now an array of one pointer", Fix::as_array_of_one(pass.module, symbol, global)),
        );
    }
}

/// llc merges the load of such a parameter with its only use, and PTX has no arithmetic on a `.param`'s address.
fn indexed_parameters(pass: &mut Rewrite) {
    let module = pass.module;
    let is_short = |ty: &Type| ty.lanes().is_some_and(|lanes| lanes <= 2);
    let candidates = module.functions.iter().filter(|own| {
        !pass.toolchain().supports(Feature::IndexedParameters)
            && own.summary.has(Opcode::ExtractElement)
            && own.header.signature.parameters.iter().any(is_short)
    });
    let bodies = Vec::from_iter(candidates.map(|own| module.body_at(own.summary.span)));
    for own in bodies.into_iter().flat_map(|body| body.instructions()) {
        let (Opcode::ExtractElement, [vector, index]) = (own.opcode, &own.operands[..]) else { continue };
        let is_only_use =
            |id: usize| own.body.locals[id].kind == LocalKind::Parameter && own.body.uses(id).len() == 1;
        if !is_short(&vector.ty)
            || !index.value.is_local()
            || !own.body.local_of(&vector.value).is_some_and(is_only_use)
        {
            continue;
        }
        let (mut builder, operands) =
            Builder::new(Dialect::of(module), &[vector.ty.clone(), index.ty.clone()]);
        let last_index = vector.ty.lanes().map_or(0, |lanes| lanes - 1);
        let [first, last] = [0, last_index].map(|lane| builder.lane(&operands[0], lane));
        let is_first = builder.binary("icmp eq", &operands[1], 0);
        let chosen = builder.select(&is_first, &first, &last);
        let fix = pass.redirects.editor(own.span).replacing(own, &builder.finish(Some(chosen)));
        let finding =
            RULE.error(own.opcode_span, "llc before 21 cannot index a vector parameter with a variable");
        pass.out.add(finding.about("extractelement").repair("now a `select` of its lanes", fix));
    }
}

/// llc casts each pointer parameter of a kernel to global space and back, and only an optimization removes the casts.
fn unoptimized_kernels(pass: &mut Rewrite) {
    let module = pass.module;
    let is_nvcl = module.triple.is_some_and(|triple| triple.value.ends_with(b"-nvcl"));
    if is_nvcl || pass.toolchain().supports(Feature::UnoptimizedSpaceParameters) {
        return;
    }
    let mut dropped = FxHashSet::default();
    for function in &module.functions {
        let mut attributes = module.expanded(function.statement.attributes_of(Owner::Whole));
        let optnone = attributes.find(|own| own.name() == "optnone");
        let Some(optnone) = optnone.filter(|_| module.symbols[function.symbol].is_kernel) else { continue };
        let is_used = |index: usize| !module.body_at(function.body).uses(index).is_empty();
        let mut parameters = function.header.signature.parameters.iter().enumerate();
        let space = parameters
            .find_map(|(index, ty)| ty.address_space().filter(|&space| space > 1 && is_used(index)));
        // Kernels may share a group of attributes.
        if let Some(space) = space.filter(|_| dropped.insert(optnone.span)) {
            let message = format!(
                "llc before 17 cannot pass a pointer into the address space {space} to an `optnone` kernel"
            );
            let mut fix = Fix::default();
            fix.delete_word(module.text, optnone.span);
            pass.out.add(RULE.error(function.header.name, message).repair("`optnone` is dropped", fix));
        }
    }
}

fn lacks(pass: &mut IrPass) {
    let (module, toolchain) = (pass.module, pass.cx.backend(pass.module).toolchain);
    // A feature that no release in question lacks is not searched for.
    let in_question = pass.toolchain();
    let first = |feature: Feature, instructions: &mut dyn Iterator<Item = InstructionRef<'_>>| {
        (!in_question.supports(feature)).then(|| Some((feature, instructions.next()?.opcode_span)))?
    };
    let mut widenings =
        module.instructions_on(|opcode, ty| is_bfloat(ty) && (computes(opcode) || opcode == Opcode::Call));
    if let Some((feature, at)) = first(Feature::BFloatInAnyPtx, &mut widenings) {
        pass.out.rule_out(|llc| !llc.supports(Feature::ConstantBFloatArguments));
        if pass.needs_missing(feature) {
            pass.out.add_all(pass.needing_ptx(RULE.id, at, "computing with `bfloat`", 71));
        }
    }
    let mut report = |found: Option<(Feature, Span)>, problem: &str, help: &str| {
        if let Some((_, at)) = found.filter(|&(feature, _)| pass.needs_missing(feature)) {
            pass.out.add(RULE.error(at, format!("{toolchain} {problem}")).advise(help));
        }
    };
    let mut arithmetic = module.instructions_on(|opcode, ty| is_bfloat(ty) && computes(opcode));
    let found = first(Feature::BFloatArithmetic, &mut arithmetic);
    report(found, "cannot compute with `bfloat`", "use llc 17 or later, or compute in `float`");
    let stores = module.instructions_on(|opcode, ty| opcode == Opcode::Store && ty.holds(&is_bfloat));
    let is_constant = |store: &InstructionRef| {
        let stored = store.operands.first().map(|own| &own.value.kind);
        matches!(
            stored,
            Some(ValueKind::Number | ValueKind::Aggregate(_) | ValueKind::Keyword("zeroinitializer"))
        )
    };
    let found = first(Feature::ConstantBFloatStores, &mut stores.filter(is_constant));
    report(found, "cannot store a constant `bfloat`", "use llc 17 or later, or store its bits as an `i16`");
    let found = first(
        Feature::ClusterSharedSpace,
        &mut module.instructions_on(|_, ty| ty.address_space() == Some(7)),
    );
    report(found, "has no `addrspace(7)`, which is a cluster's shared memory", "use llc 21 or later");
    report(
        first(
            Feature::LocalAlloca,
            &mut module.unusual_allocas().filter(|alloca| {
                alloca.address_space == 5 || toolchain.is_libnvvm && alloca.address_space != 0
            }),
        ),
        "has no `alloca` in this address space",
        "allocate in the generic one, and add an `addrspacecast`",
    );
    let layout = module.data_layout.filter(|layout| layout.parts().any(|part| part.starts_with(b"i256:256")));
    let moving =
        layout.filter(|_| !in_question.supports(Feature::WideAlignment) && module.widest_laid_out() > 128);
    report(
        moving.map(|layout| (Feature::WideAlignment, layout.span)),
        "aligns an integer of more than 128 bits to 16 bytes, so offsets would move",
        "use llc 22, or arrays of `i128`",
    );
}

/// Whether an opcode computes with floats. `frem` has a rule of its own.
fn computes(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        FAdd | FSub
            | FMul
            | FDiv
            | FNeg
            | FCmp
            | FpExt
            | FpTrunc
            | FpToSi
            | FpToUi
            | SiToFp
            | UiToFp
            | AtomicRmw
    )
}
