//! The blocks of one function: their terminators, and what their phis say of their predecessors.

use std::ops::Range;

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Details, Instruction, Type, lex};

use super::locals::{Body, LABEL};
use super::{Checker, Fault, Terminator};
use crate::text::quoted;

/// Blocks are indexes into the function's definitions.
#[derive(Default)]
pub(super) struct Flow {
    pub entry: Option<usize>,
    /// The block that has not had its terminator yet, and its last statement.
    open: Option<(usize, Span)>,
    /// That block has more than phis.
    is_past_phis: bool,
    /// Its last statement did not parse, and may be a terminator.
    pub is_in_doubt: bool,
    /// Each `%label` that a terminator names, with the terminator's block.
    edges: Vec<(Span, usize)>,
    /// The opcode and the block of each phi, and which of `incoming` it names.
    phis: Vec<(Span, usize, Range<usize>)>,
    incoming: Vec<Span>,
}

fn is_terminator(opcode: &[u8]) -> bool {
    matches!(
        opcode,
        b"ret"
            | b"br"
            | b"switch"
            | b"unreachable"
            | b"invoke"
            | b"resume"
            | b"indirectbr"
            | b"callbr"
            | b"cleanupret"
            | b"catchret"
            | b"catchswitch"
    )
}

impl<'a> Checker<'a> {
    pub(super) fn label(&mut self, label: Span) {
        self.end_block(Some(label), label);
        self.start_block(Some(label), label);
    }

    fn start_block(&mut self, label: Option<Span>, at: Span) {
        let Some(body) = &mut self.body else { return };
        let index = body.definitions.len();
        body.flow.entry.get_or_insert(index);
        (body.flow.open, body.flow.is_past_phis) = (Some((index, at)), false);
        self.define(label, Span::at(at.start()), Some(LABEL));
    }

    /// At the next label, or else at the function's brace.
    pub(super) fn end_block(&mut self, next: Option<Span>, at: Span) {
        let Some(body) = &mut self.body else { return };
        let (open, is_in_doubt) = (body.flow.open.take(), std::mem::take(&mut body.flow.is_in_doubt));
        let (block, last) = match open {
            _ if is_in_doubt => return,
            Some(open) => open,
            None if body.flow.entry.is_some() || next.is_some() => return,
            None => {
                self.report(Fault::Flow, at, "this function has no block".to_owned());
                return;
            }
        };
        let terminator = match next.map(|label| label.of(self.text)) {
            Some(label) => Some((format!("br label %{}", lex::spelled(&label[..label.len() - 1])), false)),
            // Nothing may branch to the only block.
            None => (body.result == Some(Type::Void))
                .then(|| ("ret void".to_owned(), body.flow.entry == Some(block))),
        };
        let terminator =
            terminator.map(|(instruction, is_certain)| Terminator { after: last, instruction, is_certain });
        let message = "the block that ends here has no terminator, such as `br` or `ret`".to_owned();
        self.report(Fault::Unterminated(terminator), at, message)
            .advise("a block never falls through to the next one");
    }

    /// Puts an instruction in its block, before its value is defined.
    #[inline]
    pub(super) fn place(&mut self, statement: Span, instruction: &Instruction, details: &Details) {
        if self.body.as_ref().is_some_and(|body| body.flow.open.is_none()) {
            self.start_block(None, statement);
        }
        let Some(Body { flow: flow @ Flow { open: Some(_), .. }, .. }) = &mut self.body else { return };
        let (opcode, block) = (instruction.opcode.of(self.text), flow.open.map_or(0, |(block, _)| block));
        let labels =
            instruction.operands.iter().chain(&details.operands).filter(|operand| operand.of == LABEL);
        let labels = labels.map(|operand| operand.value.span);
        (flow.open, flow.is_in_doubt) = (Some((block, statement)), false);
        if opcode == b"phi" {
            let first = flow.incoming.len();
            flow.incoming.extend(labels);
            flow.phis.push((instruction.opcode, block, first..flow.incoming.len()));
            if flow.is_past_phis {
                self.report(
                    Fault::Flow,
                    instruction.opcode,
                    "a `phi` has to stand at the top of its block".to_owned(),
                );
            }
            return;
        }
        flow.is_past_phis = true;
        if is_terminator(opcode) {
            flow.edges.extend(labels.map(|label| (label, block)));
            flow.open = None;
        }
    }

    /// Each phi has to name each edge into its block once, and the entry has none.
    pub(super) fn predecessors(&mut self, body: &Body<'a>) {
        let text = self.text;
        let mut edges = Vec::with_capacity(body.flow.edges.len());
        for &(label, from) in &body.flow.edges {
            let to = body.block(text, label);
            if to == body.flow.entry {
                self.report(Fault::Flow, label, "nothing may branch to a function's first block".to_owned())
                    .advise("put a block in front of it that only branches there");
            }
            edges.push((to, from));
        }
        edges.sort_unstable();
        for (at, block, incoming) in &body.flow.phis {
            let into = &edges[edges.partition_point(|edge| edge.0 < Some(*block))..];
            let into = &into[..into.partition_point(|edge| edge.0 == Some(*block))];
            let named =
                body.flow.incoming[incoming.clone()].iter().map(|&label| (body.block(text, label), label));
            let mut named = Vec::from_iter(named);
            named.sort_unstable();
            let matching = named.iter().zip(into).take_while(|(named, edge)| named.0 == Some(edge.1)).count();
            match (named.get(matching), into.get(matching)) {
                (Some(&(block, label)), edge) if edge.is_none_or(|edge| block < Some(edge.1)) => {
                    let message = format!(
                        "this `phi` names {} more often than that block branches here",
                        quoted(label.of(text))
                    );
                    self.report(Fault::Flow, label, message);
                }
                (_, Some(&(_, from))) => {
                    let name = quoted(body.definitions[from].shown(text));
                    self.report(
                        Fault::Flow,
                        *at,
                        format!("this `phi` has no value for a branch from {name}"),
                    );
                }
                _ => {}
            }
        }
    }
}
