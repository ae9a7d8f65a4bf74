mod function;
mod initializer;
mod variable;

use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "invalid-declaration",
    title: "A declaration that PTX does not allow",
    repairs: true,
    rejection: "Parsing error near '.bf16': syntax error",
    explanation: "ptxfix checks each declaration's type, state space, size and alignment, each initializer against its \
        variable, and each function's parameters and directives.\n\n\
        One fault has a single reading. `.bf16`, `.tf32` and the like are types of instructions only, and their values \
        live in a `.b` register or variable of the same width. The declaration gets that type.",
    example: ptx_example!(
        ".visible .entry narrow(.param .u64 out)
{
	.reg .b64 %a;
	.reg .bf16 %h;
	ld.param.u64 %a, [out];
	cvt.rn.bf16.f32 %h, 1.5;
	st.global.b16 [%a], %h;
	ret;
}
"
    ),
    options: "",
    messages: &[
        &[
            "No initial value is allowed for",
            "Initial value type mismatch",
            "number of elements in {} initializer",
            "variable '{name}' has incomplete type",
            "Predicate variable '{name}' must be in register state space",
            "Predicate type can only be used to define scalar register variables",
            "Variable '{name}' cannot be allocated into a register",
            "Vector type too large",
            "Alignment must be a power of two",
            "Module-scoped variables in {} state space are not allowed",
            "Parameter variables may not be declared at module scope",
            "Texture and surface variables must be declared in .global space",
            "Texture/surface variable must be at module or entry parameter scope",
            "Instruction or declaration violates .target",
            "Inconsistent redefinition of variable '{name}'",
            "Entry parameter '{name}' must have .param state space",
            "Parameter to entry function cannot be an incomplete array",
            "Illegal placement of kernel parameter attribute",
            "Conflicting directives:",
            "Positive non-zero value expected for",
            "Invalid directive '{name}' for function",
            "Function definition conflicts with '.extern' declaration",
        ],
        messages::SYNTAX,
    ],
    checks: &[
        (Phase::Checks, Check::PtxAndAsm(formats)),
        (Phase::Checks, Check::PtxAndAsm(variable::check)),
        (Phase::Checks, Check::PtxAndAsm(variable::check_redeclarations)),
        (Phase::Checks, Check::PtxAndAsm(initializer::check)),
        (Phase::Checks, Check::PtxAndAsm(function::check)),
    ],
};

fn formats(pass: &mut PtxPass) {
    let text = pass.module.text;
    let wrong = pass.module.symbols.iter().filter(|symbol| symbol.has_format(text));
    let mut respelled = Vec::from_iter(wrong.map(|symbol| (symbol.type_span, symbol.layout.of_type)));
    respelled.dedup();
    for (at, bits) in respelled {
        let finding =
            RULE.error(at, format!("only an instruction can have the type {}", quoted(at.of(text))));
        let fix = Fix::replacing(at, bits.to_string());
        pass.out.add(finding.about(at.of(text)).repair(format!("changed to `{bits}`"), fix));
    }
}
