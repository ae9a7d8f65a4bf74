//! The metadata of linked code. Tuples come along, such as those for aliasing and loops. Debug info does not: a compile
//! unit refers to most of its library.

use ptxfix_ir::NodeKind;
use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{MetadataKind, PartKind, Statement, StatementKind};
use rustc_hash::FxHashSet;

use super::Linker;
use super::statement::Edits;
use crate::analysis::ir::Module;
use crate::fix::LibrarySymbol;

fn is_tuple(library: &Module, node: u32) -> bool {
    library.node_kind(node) == Some(NodeKind::Tuple)
}

impl Linker<'_> {
    /// The number that a library's node has in the module, unless it is left out. A hint that names a global is, since
    /// the global would have to come along.
    pub(super) fn node_number(&mut self, library: usize, node: u32) -> Option<u64> {
        if !self.node_numbers.contains_key(&(library, node)) {
            let reached = self.new_tuples(library, node);
            if reached.is_empty() || reached.iter().any(|(_, tuple)| tuple.globals().next().is_some()) {
                self.node_numbers.insert((library, node), None);
            } else {
                self.copy_tuples(library, &reached);
            }
        }
        self.node_numbers[&(library, node)]
    }

    /// The tuples that a node reaches, itself first, and that have no number in the module yet.
    fn new_tuples(&self, library: usize, node: u32) -> Vec<(u32, Statement)> {
        let source = &self.libraries[library];
        let (mut reached, mut seen, mut open) = (Vec::new(), FxHashSet::default(), vec![node]);
        while let Some(next) = open.pop() {
            let is_new =
                !matches!(self.node_numbers.get(&(library, next)), Some(Some(_))) && seen.insert(next);
            if let Some(tuple) = source.node(next).filter(|_| is_new && is_tuple(source, next)) {
                let inner = tuple.parts.iter().filter_map(|part| match part.kind {
                    PartKind::Node(inner) => Some(inner),
                    _ => None,
                });
                open.extend(inner);
                reached.push((next, tuple));
            }
        }
        reached
    }

    /// Numbers all of the tuples first, since they can refer to each other in cycles.
    fn copy_tuples(&mut self, library: usize, tuples: &[(u32, Statement)]) {
        let first = self.module.next_node_number() + self.sections.nodes.len() as u64;
        let numbers = tuples.iter().zip(first..).map(|((old, _), new)| ((library, *old), Some(new)));
        self.node_numbers.extend(numbers);
        for ((_, tuple), number) in tuples.iter().zip(first..) {
            let StatementKind::Metadata(node) = &tuple.kind else { continue };
            let mut edits = Edits::default();
            edits.replace(node.name, format!("!{number}"));
            // A loop's node has the locations of its start and its end, after itself.
            for [before, operand] in node.operands.array_windows() {
                if matches!(operand.kind, MetadataKind::Node(inner) if !is_tuple(&self.libraries[library], inner))
                {
                    edits.delete(Span::new(before.span.end(), operand.span.end()));
                }
            }
            let copy = self.copy_statement(library, tuple, edits);
            self.sections.nodes.push(copy);
        }
    }

    /// Copies what `!nvvm.annotations` says about the copied definitions, such as that one is a texture.
    pub(super) fn copy_annotations(&mut self) {
        let mut numbers = Vec::new();
        for (library, source) in self.libraries.iter().enumerate() {
            for &node in source.named_metadata("nvvm.annotations").unwrap_or_default() {
                let tuples = self.new_tuples(library, node);
                let subject = tuples.first().and_then(|(_, tuple)| source.named_by(tuple.globals().next()?));
                if subject.is_some_and(|symbol| self.copied.contains(&LibrarySymbol { library, symbol })) {
                    self.copy_tuples(library, &tuples);
                    numbers.extend(self.node_number(library, node).map(|number| format!("!{number}")));
                }
            }
        }
        // LLVM joins the lists of one name.
        if !numbers.is_empty() {
            self.sections.nodes.push(format!("!nvvm.annotations = !{{{}}}", numbers.join(", ")));
        }
    }
}
