use super::{Rule, RuleId};
use crate::findings::{Context, Findings, quoted};
use crate::ir::call::Call;
use crate::ir::redirect::Redirects;
use crate::ir::{Kind, Module, Role};
use crate::math::Type;

pub(crate) const RULE: RuleId = "unsupported-construct";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "IR that has no PTX form",
    repairs: false,
    rejection: "Parsing error near ';': syntax error",
    explanation: "llc passes these through, and ptxas then fails on what it wrote. A `blockaddress` cannot be an \
        initializer: use a `switch` for a computed goto. An `ifunc` needs a dynamic loader: call the function that \
        it would pick. llc 14 cannot pass the extra arguments of a variadic call.",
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
};

pub(crate) fn check(
    cx: &Context<'_>,
    module: &Module<'_>,
    redirects: &Redirects<'_, '_>,
    out: &mut Findings,
) {
    let (text, may_be_14) = (module.text, module.readers(cx.llc).may_predate(16));
    for (id, symbol) in module.symbols.iter().enumerate().filter(|_| cx.runs(RULE)) {
        let Some(declaration) = &symbol.declaration else { continue };
        let name = || quoted(symbol.shown());
        if declaration.keyword.of(text) == b"ifunc" && symbol.uses().next().is_some() {
            out.error(
                RULE,
                declaration.name,
                format!("{} is an `ifunc`, and a GPU has no loader to resolve it", name()),
            )
            .advise("call the function that the resolver would pick");
        }
        if declaration.kind != Kind::Function {
            continue;
        }
        let mut in_initializers = symbol.references.iter().filter(|found| found.role == Role::Initializer);
        if let Some(found) = in_initializers
            .find(|found| text[..found.span.start()].trim_ascii_end().ends_with(b"blockaddress("))
        {
            out.error(
                RULE,
                found.span,
                format!("a `blockaddress` in {} cannot be an initializer in PTX", name()),
            )
            .advise("use a `switch` in place of the computed goto");
        }
        if may_be_14
            && !redirects.moved.contains_key(&id)
            && !symbol.shown().starts_with(b"llvm.")
            && let Some(header) = Call::read(text, declaration.span.start(), declaration.name)
            && let [fixed @ .., Type::Other(dots)] = &header.signature.parameters[..]
            && dots == "..."
            && let Some(found) = symbol.uses().find(|found| {
                Call::to(text, found.span).is_some_and(|call| call.arguments.len() > fixed.len())
            })
        {
            out.error(RULE, found.span, format!("llc 14 cannot pass the variadic arguments of {}", name()))
                .advise("use llc 16 or later, or pass them in a struct");
        }
    }
}
