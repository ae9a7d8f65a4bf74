use ptxfix_ir::ErrorKind;

use crate::rules::{Check, IrPass, Phase, Rule, verifier_errors};

pub(crate) const RULE: Rule = Rule {
    id: "wrong-type",
    title: "An operand of the wrong type",
    repairs: false,
    rejection: "'%n' defined with type 'i32' but expected 'i64'",
    explanation: "IR converts nothing by itself. The type before an operand has to be that of its definition, and one that \
        the instruction takes. A variable in shared or constant memory is a pointer in that address space.\n\n\
        ptxfix checks each operand, each cast, each `ret`, the indexes into structs, the elements of constants, and \
        the calls of intrinsics against their declarations. It cannot tell which of two types was meant.",
    example: ir_example!(
        "define ptx_kernel void @widen(ptr %out, i32 %n) {
  store i64 %n, ptr %out
  ret void
}
"
    ),
    options: "",
    messages: &[&[
        "error: '{token}' defined with type",
        "error: instruction forward referenced with type",
        "error: invalid operand type for instruction",
        "error: invalid cast opcode for cast",
        "error: value doesn't match function result type",
        "error: constant expression type mismatch",
        "error: invalid getelementptr indices",
        "error: instructions returning void cannot have a name",
    ]],
    checks: &[(Phase::Syntax, Check::Ir(check))],
};

fn check(pass: &mut IrPass) {
    let found = verifier_errors::blamed(pass.cx, pass.module)
        .filter(|error| matches!(error.kind, ErrorKind::Type | ErrorKind::Disagreement));
    pass.out.add_all(found.map(|error| verifier_errors::error(&RULE, pass.module, error)));
}
