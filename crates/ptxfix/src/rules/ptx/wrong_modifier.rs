use ptxfix_isa::{Mismatch, Type, Version};

use crate::rules::opcodes::{self, Wrong};
use crate::rules::prelude::*;

pub(crate) const RULE: Rule = Rule {
    id: "wrong-modifier",
    title: "A modifier that is missing, repeated or out of place",
    repairs: true,
    rejection: "Rounding modifier or '.approx' modifier required for instruction 'div'",
    explanation: "Each instruction takes certain types and modifiers, needs some of them, and refuses some together. \
        ptxfix names the word at fault, and gives the forms that are valid.\n\n\
        `--allow wrong-modifier` adds what is missing where one choice is the usual one: `.rn`, which is how C and LLVM \
        round, `.lo` for a product, or the only word that can stand there. It also drops a repeated modifier, and moves \
        one such as the `.wide` of `mul.wide` to the front.",
    example: ptx_example!(
        ".visible .entry third(.param .u64 out)
{
	.reg .b64 %a;
	.reg .f32 %x;
	ld.param.u64 %a, [out];
	ld.global.f32 %x, [%a];
	div.f32 %x, %x, 3.0;
	st.global.f32 [%a], %x;
	ret;
}
"
    ),
    options: "--allow wrong-modifier",
    messages: &[
        messages::BAD_MODIFIER,
        &[
            "modifier required for instruction '{opcode}'",
            "is required for instruction '{opcode}'",
            "Illegal {} for instruction '{opcode}'",
            "Incorrect {} instruction '{opcode}'",
            "Unsupported modifier {} instruction '{opcode}'",
            "qualifier is not allowed for instruction '{opcode}'",
            "State space incorrect for instruction '{opcode}'",
            "Operation {} requires {} type for instruction '{opcode}'",
            "No state space qualifier expected for instruction '{opcode}'",
            "Unexpected number of state spaces specified in instruction '{opcode}'",
            "Instruction '{opcode}' applies only to",
            "Arguments mismatch for instruction '{opcode}'",
            "State space mismatch between instruction and address in instruction '{opcode}'",
            "Multiple {} modifiers specified",
            "Duplicate {} modifier",
            "Modifier '{opcode}'",
        ],
    ],
    checks: &[
        (Phase::Instructions, Check::PtxAndAsm(anywhere)),
        (Phase::Checks, Check::PtxAndAsm(in_this_version)),
    ],
};

fn anywhere(pass: &mut PtxPass) {
    opcodes::in_no_version(pass).iter().for_each(|wrong| report(pass, wrong));
}

/// This waits for the `.version` that the output states.
fn in_this_version(pass: &mut PtxPass) {
    opcodes::in_other_versions(pass).iter().for_each(|wrong| report(pass, wrong));
}

fn dotted<'w>(words: impl IntoIterator<Item = &'w (impl AsRef<str> + 'w)>) -> Vec<String> {
    words.into_iter().map(|word| quoted(format!(".{}", word.as_ref()))).collect()
}

/// `a rounding mode: .rn, .rz, .rm or .rp`
fn one_of(choices: &[&str]) -> String {
    let kind = match choices {
        [_] => "",
        _ if choices.iter().all(|word| Type::named(word.as_bytes()).is_some()) => "a type: ",
        _ if choices.iter().any(|word| matches!(*word, "rn" | "rz" | "rni")) => "a rounding mode: ",
        _ => "one of ",
    };
    format!("{kind}{}", listed(&dotted(choices), "or"))
}

fn report(pass: &mut PtxPass, wrong: &Wrong) {
    let mnemonic = ptxfix_isa::words(&wrong.opcode)[0];
    let (opcode, name) = (quoted(&wrong.opcode), quoted(mnemonic));
    let dot = |word: &String| quoted(format!(".{word}"));
    let from =
        |since: &Option<Version>| since.map_or(String::new(), |version| format!(", from PTX {version} on"));
    let message = match &wrong.mismatch {
        Mismatch::UnknownMnemonic | Mismatch::Unknown(_) => return,
        Mismatch::Foreign(word) => format!("{name} takes no {}", dot(word)),
        Mismatch::Repeated(word) => format!("{opcode} has {} once too often", dot(word)),
        Mismatch::Wrong { word, choices } => {
            format!("{opcode} has {} where it needs {}", dot(word), one_of(choices))
        }
        Mismatch::Conflict { word, others, since } if others.is_empty() => {
            format!("{opcode} cannot have {}{}", dot(word), from(since))
        }
        Mismatch::Conflict { word, others, since } => {
            format!(
                "in {name}, {} does not go with {}{}",
                dot(word),
                listed(&dotted(others), "and"),
                from(since)
            )
        }
        Mismatch::Missing { choices, because, since } if because.is_empty() => {
            format!("{opcode} needs {}{}", one_of(choices), from(since))
        }
        Mismatch::Missing { choices, because, since } => {
            format!(
                "with {}, {name} needs {}{}",
                listed(&dotted(because), "and"),
                one_of(choices),
                from(since)
            )
        }
        Mismatch::Misplaced(start) => format!("{opcode} has to start with {}", quoted(start)),
    };
    opcodes::report(&RULE, pass, wrong, &message, mnemonic);
}
