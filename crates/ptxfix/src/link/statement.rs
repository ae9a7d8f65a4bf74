//! Copies one statement, with the names and numbers that its parts have in the module.

use std::cmp::Reverse;

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Attribute, Part, PartKind, Statement, Type, lex};

use super::Linker;
use crate::fix::LibrarySymbol;
use crate::fix::builder::Dialect;

/// Replacements in one statement. Where one lies inside another, the outer one counts.
#[derive(Default)]
pub(super) struct Edits(Vec<(Span, String)>);

impl Edits {
    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.0.push((span, text.into()));
    }

    pub fn delete(&mut self, span: Span) {
        self.replace(span, "");
    }

    /// Deletes a word, with the space before it.
    pub fn delete_word(&mut self, text: &[u8], word: Span) {
        self.delete(Span::new(word.start() - usize::from(text[..word.start()].ends_with(b" ")), word.end()));
    }
}

/// A stretch of a statement that may be spelled otherwise in the copy.
enum Change<'s> {
    Given(String),
    Part(&'s Part),
    Group(u32),
}

/// The GPU is the module's to choose. llc would ignore a library's, but the commands are built from such attributes.
fn is_about_target(attribute: &Attribute) -> bool {
    matches!(attribute.name(), "\"target-cpu\"" | "\"target-features\"")
}

impl Linker<'_> {
    pub(super) fn copy_statement(&mut self, library: usize, statement: &Statement, edits: Edits) -> String {
        self.copy_span(library, statement, statement.span, edits)
    }

    /// A statement of a library's outline with all its parts, of which the outline keeps only some.
    pub(super) fn in_full(&self, library: usize, outlined: &Statement) -> Statement {
        self.libraries[library].statement(outlined.span).unwrap_or_default()
    }

    /// Copies a stretch of a statement. What an edit replaces is not looked at, so nothing is queued for it.
    pub(super) fn copy_span(
        &mut self,
        library: usize,
        statement: &Statement,
        within: Span,
        mut edits: Edits,
    ) -> String {
        let text = self.libraries[library].text;
        statement
            .attributes
            .iter()
            .filter(|own| is_about_target(own))
            .for_each(|own| edits.delete_word(text, own.span));
        let given = edits.0.into_iter().map(|(span, new)| (span, Change::Given(new)));
        let parts = statement.parts.iter().map(|part| (part.span, Change::Part(part)));
        let groups =
            statement.attributes.iter().filter_map(|own| Some((own.span, Change::Group(own.group()?))));
        let mut changes =
            Vec::from_iter(given.chain(parts).chain(groups).filter(|(span, _)| within.contains(*span)));
        // An insertion comes before what starts at its place, and an outer change before those inside it.
        changes.sort_by_cached_key(|(span, _)| (span.start(), !span.is_empty(), Reverse(span.end())));

        let (mut copy, mut reached) = (Vec::new(), within.start());
        for (span, change) in changes {
            let new = match change {
                _ if span.start() < reached => None,
                Change::Given(new) => Some(new),
                Change::Part(part) => self.respelled(library, part),
                Change::Group(number) => Some(self.group_name(library, number)),
            };
            if let Some(new) = new {
                copy.extend([&text[reached..span.start()], new.as_bytes()].concat());
                reached = span.end();
            }
        }
        copy.extend(&text[reached..within.end()]);
        lex::spelled(&copy)
    }

    /// What takes the place of a part, unless it stays.
    fn respelled(&mut self, library: usize, part: &Part) -> Option<String> {
        let source = &self.libraries[library];
        if let PartKind::Pointer { space, .. } = part.kind {
            self.check_pointer(library, space);
        }
        match part.kind {
            PartKind::Global | PartKind::BlockAddress => {
                Some(self.symbol_name(LibrarySymbol { library, symbol: source.named_by(part.span)? }))
            }
            PartKind::NamedType(ref name) => Some(self.type_name(library, name)),
            // LLVM 15 does not take both kinds of pointer in one module. The other way round is a conversion.
            PartKind::Pointer { space, is_typed: true } if self.module.has_opaque_pointers => {
                Some(Dialect::of(self.module).pointer(space, Type::BYTE).to_string())
            }
            PartKind::Attachment { name, node } => {
                // `!srcloc` has offsets into the library's source.
                let is_kept = source.spelling(name) != b"!srcloc"
                    && node.is_some_and(|node| self.node_number(library, node).is_some());
                (!is_kept).then(String::new)
            }
            PartKind::Node(node) => {
                Some(self.node_number(library, node).map_or("!{}".to_owned(), |new| format!("!{new}")))
            }
            _ => None,
        }
    }

    /// The `#N` of a library's attribute group in the module. It is empty if nothing is left of the group.
    fn group_name(&mut self, library: usize, number: u32) -> String {
        let source = &self.libraries[library];
        let new = self.group_numbers.entry((library, number)).or_insert_with(|| {
            let members = source.attribute_groups.get(&number)?.iter().filter(|own| !is_about_target(own));
            let members = Vec::from_iter(members.map(|own| lex::spelled(source.spelling(own.span))));
            let first_free = self.module.attribute_groups.keys().max().map_or(0, |&last| u64::from(last) + 1);
            let new = (!members.is_empty()).then_some(first_free + self.sections.groups.len() as u64)?;
            self.sections.groups.push(format!("attributes #{new} = {{ {} }}", members.join(" ")));
            Some(new)
        });
        new.map(|new| format!("#{new}")).unwrap_or_default()
    }
}
