//! The word at an offset of PTX.

use ptxfix_syntax::Span;
use ptxfix_syntax::ptx::lex;
use ptxfix_syntax::span::{line_end, line_start};
use ptxfix_syntax::text::lossy;

use super::{Meaning, instruction};
use crate::analysis::ptx::Module;
use crate::toolchain::ptx_features;

pub(super) fn word_at(text: &[u8], at: usize) -> Option<(Span, Meaning)> {
    let module = Module::read_watching(text, Span::new(line_start(text, at), line_end(text, at))).ok()?;
    let is_here = |span: &Span| span.range().contains(&at);

    let fitting = module.opcodes.values().flat_map(|opcode| opcode.places.iter().flatten().copied());
    let suspects = module.suspects.iter().map(|found| found.instruction.opcode);
    if let Some(opcode) = fitting.chain(suspects).find(is_here) {
        return Some((opcode, Meaning::Rows(instruction::rows(&lossy(opcode.of(text)))?)));
    }
    if let Some((name, word)) =
        module.features.iter().find_map(|(name, places)| Some((name, *places.iter().find(|at| is_here(at))?)))
    {
        let described = ptx_features::described(name).replace('`', "");
        return Some((word, Meaning::Rows(vec![(described, ptx_features::need(name)?.to_string())])));
    }
    // The use of a range's member has only the stem.
    let whole = |stem: Span| Span::new(stem.start(), lex::word(text, stem.end()));
    let near =
        module.uses.iter().filter(|found| found.span.start() <= at).max_by_key(|found| found.span.start())?;
    let word = Some(whole(near.span)).filter(is_here)?;
    Some((word, Meaning::Declared(module.symbols[near.symbol()].span)))
}
