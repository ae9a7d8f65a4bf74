//! Instructions made from the table's rows, and what one slip makes of them.

use std::collections::{BTreeMap, BTreeSet};

use ptxfix_isa::{
    Class, Constant, Form, Limit, Need, Operand, Pair, Shape, Signature, Toolchain, Type, Value, Version,
};

use super::batch::REGISTERS;
use crate::mutations::Random;

/// What people put where it does not belong, besides the instruction's own modifiers.
const STRAYS: &str = "rn rz rni ftz sat approx lo hi wide sync aligned uni v2 v4 global shared const local param volatile \
    relaxed cta b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f16 f16x2 f32 f64";
/// What they put in an operand's place, besides a register.
const OPERANDS: &str = "1 300 1.5 0f3F800000 in_shared %tid.x !%pred [%b64] [%f32] [in_const] {%b32,%b32}";
/// ptxas takes these in places where nobody means them, so only a false alarm counts.
const ODD_OPERANDS: &str = "callee in_global+4 %b32+1 %v2 %v2.x %clock64 in_global[1] [%b16] [%b32] [in_global] [in_shared] \
    [in_local] [in_param] [0] %f16x2 %b128 %b8 WARP_SZ -1";
/// ptxas drops these from the types of many instructions, which the table does not follow.
const HALF_TYPES: [&str; 10] = ["b1", "b2", "b4", "s2", "s4", "u2", "u4", "bf16", "bf16x2", "tf32"];

pub struct Sample {
    pub line: String,
    /// It is as the table has it, and no near miss.
    pub is_a_row: bool,
    pub is_odd: bool,
}

pub fn is_wanted(mnemonic: &str) -> bool {
    std::env::var("PTXFIX_MNEMONICS")
        .map_or(true, |wanted| wanted.split(',').any(|wanted| wanted == mnemonic))
}

pub fn is_in(version: Version, need: Need) -> bool {
    need.version <= version && need.gpus.iter().any(|gpu| gpu.version() <= version)
}

fn rounds() -> usize {
    std::env::var("PTXFIX_FORMS").map_or(1, |rounds| rounds.parse().unwrap())
}

fn signatures(opcode: &str) -> Vec<Signature> {
    ptxfix_isa::signatures(opcode, Toolchain::default()).unwrap_or_default()
}

/// Opcodes of a form, such that each of its words is in one.
fn opcodes(form: &'static Form, random: &mut Random) -> BTreeSet<String> {
    let mut fill = |forced: Option<(usize, &str)>| {
        let odds = 2 + random.below(8);
        let slots = form.slots.iter().enumerate().filter_map(|(index, slot)| match forced {
            Some((at, word)) if at == index => Some(word),
            _ => (!slot.is_optional || random.below(odds) == 0)
                .then(|| slot.words[random.below(slot.words.len())]),
        });
        let opcode = slots.fold(form.name.to_owned(), |opcode, word| opcode + "." + word);
        signatures(&opcode)
            .iter()
            .any(|found| std::ptr::eq(found.form, form) && !opcode.contains("::func"))
            .then_some(opcode)
    };
    let words = form
        .slots
        .iter()
        .enumerate()
        .flat_map(|(index, slot)| slot.words.iter().map(move |&word| Some((index, word))));
    let wanted: Vec<_> =
        words.filter(|forced| forced.is_none_or(|(_, word)| word != "param::func")).chain([None]).collect();
    let found: BTreeSet<String> = wanted
        .repeat(rounds())
        .into_iter()
        .filter_map(|forced| (0..300).find_map(|_| fill(forced)))
        .collect();
    assert!(!found.is_empty(), "no opcode has the form {form}");
    found
}

fn scalar(value: &Value) -> String {
    let register = Type::of(Class::Bits, value.of_type.bits()).unwrap_or(Type::PRED);
    match (value.constant, value.limit) {
        (Constant::Required, Some(Limit::OneOf(values))) => values.split('|').next().unwrap().to_owned(),
        (Constant::Required, Some(Limit::Range { first, .. })) => first.to_string(),
        (Constant::Required, None) => "1".to_owned(),
        _ => format!("%{}", register.name()),
    }
}

fn spelled(operand: &Operand) -> String {
    let paired =
        |first: String, value: &Value| if value.pair == Pair::Required { first + "|%pred" } else { first };
    match &operand.shape {
        Shape::Scalar(value) => paired(scalar(value), value),
        Shape::Vector(value, count) => {
            paired(format!("{{{}}}", vec![scalar(value); *count].join(",")), value)
        }
        Shape::Address(address) => if address.is_tensor_memory { "[%b32]" } else { "[%b64]" }.to_owned(),
        Shape::Group(parts) => format!("[{}]", Vec::from_iter(parts.iter().map(spelled)).join(",")),
        Shape::Handle => "%b64".to_owned(),
        Shape::Sink => "_".to_owned(),
        Shape::Label => if operand.name == "targets" { "targets" } else { "label" }.to_owned(),
    }
}

/// A sampler needs another texture mode.
fn is_plain(signature: &Signature) -> bool {
    let has_sampler = |operand: &Operand| matches!(&operand.shape, Shape::Group(parts) if parts.iter().any(|part| part.name == "sampler"));
    !signature.operands.iter().any(has_sampler)
}

/// Each opcode with each of its signatures, by form.
fn instructions(random: &mut Random) -> Vec<Vec<(String, Signature)>> {
    let forms =
        ptxfix_isa::forms().into_iter().filter(|form| is_wanted(form.mnemonic()) && form.name != "call");
    let of_form = |form: &'static Form| {
        let with_signatures =
            |opcode: String| signatures(&opcode).into_iter().map(move |found| (opcode.clone(), found));
        opcodes(form, random)
            .into_iter()
            .flat_map(with_signatures)
            .filter(|(_, found)| std::ptr::eq(found.form, form) && is_plain(found))
            .collect()
    };
    forms.map(of_form).collect()
}

fn line(opcode: &str, operands: &[String]) -> String {
    format!("{opcode} {}", operands.join(", "))
}

fn operands(signature: &Signature) -> Vec<String> {
    signature.operands.iter().map(spelled).collect()
}

/// Each valid instruction, with the need of the first signature that it fits.
pub fn valid() -> Vec<(String, Need)> {
    let need = |opcode: &str, own: &[String]| {
        signatures(opcode).iter().find(|found| operands(found) == own).unwrap().need
    };
    let all = instructions(&mut Random(1)).into_iter().flatten();
    let sample = |(opcode, signature): (String, Signature)| {
        let own = operands(&signature);
        (line(&opcode, &own), need(&opcode, &own))
    };
    all.map(sample).collect()
}

/// An instruction that reads a special register.
pub fn reading(name: &str) -> String {
    match name {
        "%is_explicit_cluster" => format!("mov.pred %pred, {name}"),
        "%envreg" => format!("mov.b32 %b32, {name}7"),
        "%current_graph_exec" | "%globaltimer" | "%perctamemoryoffset" => format!("mov.b64 %b64, {name}"),
        _ if name.ends_with("64") => format!("mov.b64 %b64, {name}"),
        _ if name.ends_with("tid") || name.ends_with("taid") || name.ends_with("clusterid") => {
            format!("mov.b32 %b32, {name}.x")
        }
        _ => format!("mov.b32 %b32, {name}"),
    }
}

/// Keeps to what a version has: ptxas stops at a word that it does not know.
pub fn with_near_misses(version: Version) -> Vec<Sample> {
    let (mut random, mut rows, mut lines) = (Random(2), BTreeSet::new(), BTreeMap::new());
    let mut all = instructions(&mut random);
    all.iter_mut().for_each(|of_form| of_form.retain(|(_, signature)| is_in(version, signature.need)));
    all.retain(|of_form| !of_form.is_empty());
    let known = BTreeSet::from_iter(all.iter().flatten().flat_map(|(opcode, _)| ptxfix_isa::words(opcode)));
    for of_form in &all {
        let own = ptxfix_isa::forms_of(of_form[0].1.form.mnemonic()).iter().flat_map(Form::words);
        let vocabulary = BTreeSet::from_iter(own.filter(|word| known.contains(word)));
        // Only a few of the many shapes of wgmma.
        let vocabulary = vocabulary.into_iter().filter(|word| {
            (!word.starts_with("m64n") || word.starts_with("m64n40")) && *word != "param::func"
        });
        // `.cc` crashes ptxas in an instruction that has no type.
        let carry = of_form[0]
            .1
            .operands
            .iter()
            .any(|found| matches!(found.shape, Shape::Scalar(value) if value.is_spelled));
        let vocabulary: Vec<&str> =
            vocabulary.chain(STRAYS.split(' ')).chain(carry.then_some("cc")).collect();
        for (opcode, signature) in of_form {
            lines.insert(line(opcode, &operands(signature)), false);
            rows.insert(line(opcode, &operands(signature)));
        }
        for _ in 0..rounds() * (1 + of_form[0].1.form.slots.len().pow(2) / 40) {
            let (opcode, signature) = &of_form[random.below(of_form.len())];
            let own = operands(signature);
            for other in other_opcodes(opcode, &vocabulary, &mut random) {
                lines.entry(line(&other, &own)).or_insert(false);
            }
            for (other, is_odd) in other_operands(signature, &mut random) {
                lines.entry(line(opcode, &other)).or_insert(is_odd);
            }
        }
    }
    lines.into_iter().map(|(line, is_odd)| Sample { is_a_row: rows.contains(&line), line, is_odd }).collect()
}

/// With a modifier dropped, added or replaced.
fn other_opcodes(opcode: &str, vocabulary: &[&str], random: &mut Random) -> Vec<String> {
    let words = ptxfix_isa::words(opcode);
    let spliced =
        |from: usize, to: usize, new: &[&str]| [&words[..from], new, &words[to..]].concat().join(".");
    let mut others: Vec<String> = (1..words.len()).map(|at| spliced(at, at + 1, &[])).collect();
    for word in vocabulary {
        let at = 1 + random.below(words.len());
        others.extend((!HALF_TYPES.contains(word)).then(|| spliced(at, at, &[word])));
        // A type stands in for a type, and another word for another word.
        let is_type = |word: &str| Type::named(word.as_bytes()).is_some();
        let alike: Vec<usize> = (1..words.len()).filter(|&at| is_type(words[at]) == is_type(word)).collect();
        others.extend(alike.get(random.below(alike.len().max(1))).map(|&at| spliced(at, at + 1, &[word])));
    }
    others
}

fn is_unchecked(operand: &Operand) -> bool {
    operand.is_unchecked || matches!(&operand.shape, Shape::Group(parts) if parts.iter().any(is_unchecked))
}

/// With an operand dropped, doubled or replaced, or with other registers in a vector or an address.
fn other_operands(signature: &Signature, random: &mut Random) -> Vec<(Vec<String>, bool)> {
    let own = &operands(signature)[..];
    let registers = REGISTERS.map(|name| format!("%{name}"));
    let is_odd = |operand: &str| ODD_OPERANDS.split(' ').any(|odd| odd == operand);
    let all = Vec::from_iter(
        registers.iter().map(String::as_str).chain(OPERANDS.split(' ')).chain(ODD_OPERANDS.split(' ')),
    );
    let mut others = vec![([own, &["%b32".to_owned()]].concat(), false)];
    for (at, operand) in own.iter().enumerate() {
        let with = |new: &[String]| [&own[..at], new, &own[at + 1..]].concat();
        others.push((with(&[]), false));
        let is_odd = |new: &str| is_odd(new) || is_unchecked(&signature.operands[at]);
        // Elsewhere, these two end ptxas's run with a syntax error or a crash.
        let results = match signature.operands[at].shape {
            Shape::Scalar(value) if value.is_result && at == 0 => {
                &["%b32|%pred", "_"][..1 + usize::from(value.may_be_sink)]
            }
            _ => &[],
        };
        others.extend(all.iter().chain(results).map(|&new| (with(&[new.to_owned()]), is_odd(new))));
        let inner: Vec<(usize, &str)> =
            ["%b8", "%b16", "%b32", "%b64"].iter().flat_map(|name| operand.match_indices(name)).collect();
        if operand.starts_with(['[', '{']) && !inner.is_empty() {
            for new in registers
                .iter()
                .map(String::as_str)
                .chain(["1", "0f3F800000"].into_iter().filter(|_| operand.starts_with('{')))
            {
                let (start, old) = inner[random.below(inner.len())];
                others.push((
                    with(&[format!("{}{new}{}", &operand[..start], &operand[start + old.len()..])]),
                    true,
                ));
                others.push((with(&[operand.replace(old, new)]), is_odd(new) || !new.starts_with('%')));
            }
        }
    }
    others
}
