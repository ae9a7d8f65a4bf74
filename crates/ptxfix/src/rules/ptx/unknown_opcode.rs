use ptxfix_isa::Mismatch;

use crate::rules::opcodes::{self, Wrong};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "unknown-opcode",
    title: "An instruction or a modifier that PTX does not have",
    repairs: true,
    rejection: "Not a name of any known instruction: 'mull'",
    explanation: "ptxas often blames another word than the misspelled one: for `mull.wide.s32` it starts with \"Unknown \
        modifier '.wide'\". ptxfix names the word, and the nearest spelling that makes a valid instruction.\n\n\
        That is a guess. `--allow unknown-opcode` makes the change, where one spelling is nearest and the operands fit it.",
    example: ptx_example!(
        ".visible .entry scale(.param .u64 out, .param .u32 n)
{
	.reg .b64 %a, %w;
	.reg .b32 %n;
	ld.param.u64 %a, [out];
	ld.param.u32 %n, [n];
	mull.wide.s32 %w, %n, 4;
	st.global.u64 [%a], %w;
	ret;
}
"
    ),
    options: "--allow unknown-opcode",
    messages: &[
        &["Not a name of any known instruction: '{opcode}'"],
        messages::BAD_MODIFIER,
        messages::SYNTAX,
    ],
    checks: &[(Phase::Instructions, Check::PtxAndAsm(check))],
};

fn check(pass: &mut PtxPass) {
    for wrong in opcodes::in_no_version(pass) {
        let Wrong { opcode, mismatch, .. } = &wrong;
        let mnemonic = ptxfix_isa::words(opcode)[0];
        let (message, subject) = match mismatch {
            Mismatch::UnknownMnemonic => {
                (format!("{} is no instruction", quoted(mnemonic)), mnemonic.to_owned())
            }
            Mismatch::Unknown(word) => {
                let word = format!(".{word}");
                (format!("{} has no modifier {}", quoted(mnemonic), quoted(&word)), word)
            }
            _ => continue,
        };
        opcodes::report(&RULE, pass, &wrong, &message, &subject);
    }
}
