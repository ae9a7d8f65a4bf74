use ptxfix_ir::{ErrorKind, Terminator};
use ptxfix_syntax::span::line_end;

use crate::rules::prelude::*;
use crate::rules::verifier_errors;

pub(crate) const RULE: Rule = Rule {
    id: "broken-block",
    title: "A block with no terminator, or a wrong `phi`",
    repairs: true,
    rejection: "expected instruction opcode",
    explanation: "A block never falls through: it ends in `br`, `ret` or their kind. A `void` function of one block gets its \
        `ret void`. Elsewhere a lost branch could have gone anywhere, so a `br` to the next block, or a last \
        `ret void`, waits for `--allow broken-block`.\n\n\
        A `phi` stands at the top of its block, and has one value for each branch that leads there. No branch may lead to \
        a function's first block.",
    example: ir_example!(
        "define ptx_kernel void @clear(ptr %out) {
  store i32 0, ptr %out
}
"
    ),
    options: "",
    messages: &[&[
        "error: expected instruction opcode",
        "error: function body requires at least one basic block",
        "PHINode should have one entry for each predecessor",
        "PHI node entries do not match predecessors",
        "PHI nodes not grouped at top of basic block",
        "Entry block to function must not have predecessors",
    ]],
    checks: &[(Phase::Structure, Check::Rewrite(check))],
};

fn check(pass: &mut Rewrite) {
    let (module, text) = (pass.module, pass.module.text);
    for error in verifier_errors::blamed(pass.cx, module) {
        let finding = || verifier_errors::error(&RULE, module, error);
        let finding = match &error.kind {
            ErrorKind::Flow | ErrorKind::Unterminated(None) => finding(),
            ErrorKind::Unterminated(Some(Terminator { after, instruction, is_certain })) => {
                // Behind a comment that ends the line.
                let end = line_end(text, after.end());
                let is_last = end < error.at.start() && !text[after.end()..end].contains(&b'/');
                let at = if is_last { text[..end].trim_ascii_end().len() } else { after.end() };
                let line_break = if is_last { format!("{}  ", pass.cx.newline) } else { " ".to_owned() };
                let fix = Fix::replacing(Span::at(at), line_break + instruction);
                finding().repair(format!("ended with {}", quoted(instruction)), fix).guess_if(!is_certain)
            }
            _ => continue,
        };
        pass.out.add(finding);
    }
}
