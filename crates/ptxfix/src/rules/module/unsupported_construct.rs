use ptxfix_syntax::ir::Type;

use crate::analysis::ir::{Call, Kind, Role};
use crate::rules::{Check, IrPass, Phase, Rule};
use crate::text::quoted;

pub(crate) const RULE: Rule = Rule {
    id: "unsupported-construct",
    title: "IR that has no PTX form",
    repairs: false,
    rejection: "Parsing error near ';': syntax error",
    explanation: "llc passes these through, and ptxas then fails on what it wrote. A `blockaddress` cannot be an \
        initializer: use a `switch` for a computed goto. An `ifunc` needs a dynamic loader: call the function that \
        it would pick. llc 14 cannot pass the extra arguments of a variadic call.\n\n\
        llc itself fails on `indirectbr`, on a parameter or a result of an empty struct, and on the few intrinsics that \
        need a CPU, such as `llvm.set.rounding`.",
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
        (Phase::Checks, Check::Ir(check)),
        (Phase::Checks, Check::Ir(variadic_calls)),
        (Phase::Checks, Check::Ir(never_lowered)),
    ],
};

fn check(pass: &mut IrPass<'_, '_>) {
    let (module, text) = (pass.module, pass.module.text);
    for (symbol, declaration) in module.declarations() {
        let name = symbol.shown();
        if declaration.keyword.of(text) == b"ifunc" && symbol.uses().next().is_some() {
            let message = format!("{} is an `ifunc`, and a GPU has no loader to resolve it", quoted(&name));
            pass.out.add(
                RULE.error(declaration.name, message)
                    .about(&name)
                    .advise("call the function that the resolver would pick"),
            );
        }
        for found in symbol.references.iter().filter(|found| found.role == Role::Initializer) {
            let before = text[..found.span.start()].trim_ascii_end().strip_suffix(b"(");
            if before.is_some_and(|before| before.trim_ascii_end().ends_with(b"blockaddress")) {
                let message =
                    format!("a `blockaddress` in {} cannot be an initializer in PTX", quoted(&name));
                pass.out.add(
                    RULE.error(found.span, message)
                        .about(&name)
                        .advise("use a `switch` in place of the computed goto"),
                );
            }
        }
    }
}

fn variadic_calls(pass: &mut IrPass<'_, '_>) {
    let module = pass.module;
    if !pass.readers().may_predate(16) || pass.cx.options.nvvm {
        return;
    }
    for (id, symbol) in module.symbols.iter().enumerate() {
        if symbol.kind() == Kind::Function
            && symbol.has(Role::Callee)
            && !pass.redirects.moved.contains_key(&id)
            && !symbol.shown().starts_with(b"llvm.")
            && let Some(header) = Call::header(module, symbol)
            && let [fixed @ .., last] = &header.signature.parameters[..]
            && *last == Type::VARIADIC
        {
            let calls = symbol.uses().filter(|found| {
                Call::to(module, found).is_some_and(|call| call.arguments.len() > fixed.len())
            });
            let finding = RULE.error(
                symbol.span(),
                format!("llc 14 cannot pass the variadic arguments of {}", quoted(symbol.shown())),
            );
            let finding = finding.at_each(calls.map(|found| found.span)).about(symbol.shown());
            pass.out
                .add(finding.advise("use llc 16 or later, or pass them in a struct").remedied_by("llvm", 22));
        }
    }
}

/// Intrinsics that a GPU has no use for, with the first release that lowers each, if one does.
const FOR_A_CPU: [(&str, Option<u32>); 4] = [
    ("llvm.set.rounding", None),
    ("llvm.thread.pointer", None),
    ("llvm.clear_cache", None),
    ("llvm.canonicalize", Some(22)),
];

fn never_lowered(pass: &mut IrPass<'_, '_>) {
    let (module, llc) = (pass.module, pass.readers());
    for site in module.sites_of(&["indirectbr"]) {
        let finding =
            RULE.error(site.opcode, "llc cannot lower a jump to a computed address").about("indirectbr");
        pass.out.add(finding.advise("use a `switch` in place of the computed goto"));
    }
    // libNVVM lacks them all, which `unknown-intrinsic` says.
    let is_for_llc = !pass.cx.options.nvvm;
    for (prefix, since) in FOR_A_CPU
        .into_iter()
        .filter(|(_, since)| is_for_llc && since.is_none_or(|since| llc.may_predate(since)))
    {
        for (name, at) in module.uses_of(prefix) {
            let finding = RULE
                .error(at, format!("{} cannot lower {} for a GPU", pass.cx.llc_name(), quoted(name)))
                .about(name);
            pass.out.add(match since {
                Some(release) => finding.advise(format!("llc {release} can")).remedied_by("llvm", release),
                None => finding.advise("a GPU has no such state; remove the call"),
            });
        }
    }
    for function in module.functions.iter().filter(|function| function.has_odd_signature) {
        let symbol = &module.symbols[function.symbol];
        let Some(Call { signature, .. }) = Call::header(module, symbol) else { continue };
        if signature.types().any(|of| *of == Type::Struct(Vec::new())) {
            let message = format!(
                "{} takes or gives an empty struct, and PTX has no parameter of no size",
                quoted(symbol.shown())
            );
            pass.out.add(
                RULE.error(symbol.span(), message)
                    .about(symbol.shown())
                    .advise("leave it out of the signature"),
            );
        }
    }
}
