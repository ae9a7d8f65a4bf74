use crate::analysis::ir::Role;
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "unsupported-construct",
    title: "IR that has no PTX form",
    repairs: false,
    rejection: "Parsing error near ';': syntax error",
    explanation: "llc passes these through, and ptxas then fails on what it wrote. A `blockaddress` cannot be an \
        initializer: use a `switch` for a computed goto. An `ifunc` needs a dynamic loader: call the function that \
        it would pick. llc 14 cannot pass the extra arguments of a variadic call.\n\n\
        llc itself fails on `indirectbr`, on a parameter or a result of an empty struct, and on the few intrinsics that \
        need a CPU, such as `llvm.set.rounding`. ptxfix refuses a vector of more than 32,768 lanes.",
    example: ir_example!(
        "@targets = addrspace(1) global ptr blockaddress(@dispatch, %done)

define void @dispatch() {
  br label %done
done:
  ret void
}
"
    ),
    options: "",
    messages: &[&[
        "Parsing error near ';'",
        "Call has wrong number of parameters",
        "Call to '{name}' requires call prototype",
        "Empty parameter types are not supported",
        "Only the last input parameter can be an incomplete array",
        "Cannot select: {} = brind",
        "Cannot select: {} = set_rounding",
    ]],
    checks: &[
        (Phase::Structure, Check::Rewrite(huge_vectors)),
        (Phase::Checks, Check::Ir(check)),
        (Phase::Checks, Check::Ir(variadic_calls)),
        (Phase::Checks, Check::Ir(never_lowered)),
    ],
};

/// llc gives each lane a register, and so would a repair or a conversion give each its text.
fn huge_vectors(pass: &mut Rewrite) {
    for at in pass.module.items.iter().filter_map(|item| item.huge_vector) {
        let finding = RULE
            .error(at, format!("this vector has more than {} lanes, which is the limit", Type::MOST_LANES));
        pass.out.add(finding.advise("use an array and a loop"));
    }
}

fn check(pass: &mut IrPass) {
    let module = pass.module;
    for (symbol, declaration) in module.declarations() {
        let name = symbol.shown();
        if declaration.has_keyword("ifunc") && symbol.uses().next().is_some() {
            let message = format!("{} is an `ifunc`, and a GPU has no loader to resolve it", quoted(&name));
            let finding = RULE.error(declaration.name, message).about(&name);
            pass.out.add(finding.advise("call the function that the resolver would pick"));
        }
        for found in symbol.references.iter().filter(|found| found.role == Role::Initializer) {
            if found.is_block_address {
                let message =
                    format!("a `blockaddress` in {} cannot be an initializer in PTX", quoted(&name));
                let finding = RULE.error(found.span, message).about(&name);
                pass.out.add(finding.advise("use a `switch` in place of the computed goto"));
            }
        }
    }
}

fn variadic_calls(pass: &mut IrPass) {
    let module = pass.module;
    if pass.toolchain().supports(Feature::VariadicCalls) {
        return;
    }
    for (id, symbol) in module.symbols.iter().enumerate() {
        let variadic_header = symbol.header().filter(|header| header.signature.is_variadic());
        if let Some(header) = variadic_header
            && pass.redirects.moved(id).is_none()
            && !symbol.is_intrinsic()
        {
            let has_more = |call: &Signature| {
                call.parameters.len() - usize::from(call.is_variadic()) >= header.signature.parameters.len()
            };
            let calls = symbol.uses().filter(|mention| mention.called_as.is_some_and(has_more));
            let message = format!("llc 14 cannot pass the variadic arguments of {}", quoted(symbol.shown()));
            let finding = RULE.error(symbol.span(), message);
            let finding = finding.at_each(calls.map(|found| found.span)).about(symbol.shown());
            pass.out
                .add(finding.advise("use llc 16 or later, or pass them in a struct").remedied_by("llvm", 22));
        }
    }
}

/// Intrinsics that a GPU has no use for.
const FOR_A_CPU: [&str; 3] = ["llvm.set.rounding", "llvm.thread.pointer", "llvm.clear_cache"];

fn never_lowered(pass: &mut IrPass) {
    let (module, llc) = (pass.module, pass.toolchain());
    for jump in module.instructions(&[Opcode::IndirectBr]) {
        let finding =
            RULE.error(jump.opcode_span, "llc cannot lower a jump to a computed address").about("indirectbr");
        pass.out.add(finding.advise("use a `switch` in place of the computed goto"));
    }
    let cannot_lower = |(name, at): (&[u8], _)| {
        RULE.error(at, format!("{} cannot lower {} for a GPU", pass.cx.toolchain, quoted(name))).about(name)
    };
    // libNVVM lacks them all, which `unknown-intrinsic` says.
    if !llc.is_libnvvm {
        let useless = FOR_A_CPU.into_iter().flat_map(|prefix| module.uses_of(prefix)).map(cannot_lower);
        pass.out.add_all(useless.map(|finding| finding.advise("a GPU has no such state; remove the call")));
        let calls = module.uses_of("llvm.canonicalize");
        let newer = calls.filter(|_| !llc.supports(Feature::Canonicalize)).map(cannot_lower);
        pass.out.add_all(newer.map(|finding| finding.advise("llc 22 can").remedied_by("llvm", 22)));
    }
    for function in &module.functions {
        let symbol = &module.symbols[function.symbol];
        let mut types = function.header.signature.types();
        if types.any(|ty| matches!(ty, Type::Struct(members) if members.is_empty())) {
            let shown = quoted(symbol.shown());
            let message =
                format!("{shown} takes or gives an empty struct, and PTX has no parameter of no size");
            let finding = RULE.error(symbol.span(), message).about(symbol.shown());
            pass.out.add(finding.advise("leave it out of the signature"));
        }
    }
}
