use ptxfix_ir::ErrorKind;

use crate::rules::prelude::*;
use crate::rules::verifier_errors;

pub(crate) const RULE: Rule = Rule {
    id: "undefined-value",
    title: "A name in IR that nothing defines",
    repairs: false,
    rejection: "use of undefined value '%total'",
    explanation: "Each value and label has to be defined in its function, and each global, type, comdat and node of \
        metadata in the module. ptxfix reports the first use of each name that is not, and suggests one that is near.\n\n\
        Functions that come with no header and no declaration at all are taken for a piece of a module. What they lack \
        from the rest of it gets only a note.",
    example: ir_example!(
        "define ptx_kernel void @double(ptr %out, i32 %n) {
  %totals = add i32 %n, %n
  store i32 %total, ptr %out
  ret void
}
"
    ),
    options: "",
    messages: &[&[
        "error: use of undefined value '{token}'",
        "error: use of undefined metadata '{token}'",
        "error: use of undefined type",
        "error: use of undefined comdat",
    ]],
    checks: &[(Phase::Checks, Check::Ir(check))],
};

fn check(pass: &mut IrPass) {
    let module = pass.module;
    let has_header = module.triple.is_some() || module.data_layout.is_some();
    let is_piece = module.is_fragment || !has_header && !module.has_more_than_bodies;
    let mut lacks = Vec::new();
    // A repair may have sent each call of an undeclared function to another.
    let is_gone = |name: Span| {
        let moved = |id| Some(pass.redirects.moved(id)?.len() == module.symbols[id].references.len());
        module.named_by(name).filter(|_| module.spelling(name).starts_with(b"@")).and_then(moved)
            == Some(true)
    };
    for error in verifier_errors::blamed(pass.cx, module) {
        match error.kind {
            ErrorKind::UndefinedGlobal if is_gone(error.at) => {}
            ErrorKind::UndefinedGlobal if is_piece => lacks.push(error),
            ErrorKind::UndefinedGlobal | ErrorKind::UndefinedLocal => {
                _ = pass.out.add(verifier_errors::error(&RULE, module, error))
            }
            _ => {}
        }
    }
    if let Some(first) = lacks.iter().min_by_key(|error| error.at).filter(|_| !module.is_fragment) {
        let finding = verifier_errors::error(&RULE, module, first).of_severity(Severity::Note);
        let finding = finding.covering(lacks.iter().map(|error| error.at));
        let finding = finding.advise("this looks like a piece of a module, which does not build alone");
        pass.out.add(finding.unchecked());
    }
}
