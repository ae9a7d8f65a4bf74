//! A fix: edits that are made together or not at all.

use std::rc::Rc;
use std::sync::Arc;

use ptxfix_syntax::Span;

use super::calls::Route;
use crate::analysis::SymbolId;
use crate::report::{Rename, Substitution};

/// A part of an edit's new text.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Piece {
    Literal(Arc<[u8]>),
    /// Some of the input, with whatever other fixes make of it.
    Source(Span),
}

impl Piece {
    pub fn literal(text: impl AsRef<[u8]>) -> Self {
        Self::Literal(text.as_ref().into())
    }
}

#[derive(Clone)]
pub(super) struct Edit {
    pub span: Span,
    /// All the mentions of a renamed symbol share one.
    pub text: Rc<[Piece]>,
}

impl Edit {
    pub fn is_removal(&self) -> bool {
        self.text.is_empty()
    }

    /// Whether an edit of `inner`, which lies inside this one, still has its effect or needs none.
    pub fn lets_through(&self, inner: Span) -> bool {
        let holds = |piece: &Piece| matches!(piece, Piece::Source(source) if encloses(*source, inner));
        self.is_removal() || self.text.iter().any(holds)
    }
}

/// Whether `inner` belongs to `outer`. An insertion at either end stands beside it.
pub(super) fn encloses(outer: Span, inner: Span) -> bool {
    outer.contains(inner) && (!inner.is_empty() || outer.start() < inner.start() && inner.end() < outer.end())
}

/// What a module of IR gains at its end if a fix is accepted.
pub(crate) enum Addition {
    /// Some places go down a route. They were mentions of `from`, if that is given.
    Route {
        route: Route,
        from: Option<SymbolId>,
        places: Vec<Span>,
    },
    Lines(Vec<String>),
}

#[derive(Default)]
pub(crate) struct Fix {
    pub(super) edits: Vec<Edit>,
    pub(super) additions: Vec<Addition>,
    /// Its rows for the tables of the report.
    pub(super) renames: Vec<Rename>,
    pub(super) substitutions: Vec<Substitution>,
    /// The name of an extern that it turns into a definition.
    pub(super) defines: Option<Vec<u8>>,
}

impl Fix {
    pub fn replacing(span: Span, text: impl AsRef<[u8]>) -> Self {
        let mut fix = Self::default();
        fix.replace(span, text);
        fix
    }

    pub fn deleting(spans: impl IntoIterator<Item = Span>) -> Self {
        let mut fix = Self::default();
        spans.into_iter().for_each(|span| fix.delete(span));
        fix
    }

    pub fn rewriting(span: Span, pieces: impl IntoIterator<Item = Piece>) -> Self {
        let mut fix = Self::default();
        fix.rewrite(span, pieces);
        fix
    }

    pub fn rewrite(&mut self, span: Span, pieces: impl IntoIterator<Item = Piece>) {
        self.edits.push(Edit { span, text: pieces.into_iter().collect() });
    }

    pub fn replace(&mut self, span: Span, text: impl AsRef<[u8]>) {
        self.rewrite(span, (!text.as_ref().is_empty()).then(|| Piece::literal(text)));
    }

    pub fn insert(&mut self, offset: usize, text: impl AsRef<[u8]>) {
        self.replace(Span::at(offset), text);
    }

    pub fn delete(&mut self, span: Span) {
        self.rewrite(span, []);
    }

    /// Deletes a word, with the space after it.
    pub fn delete_word(&mut self, source: &[u8], word: Span) {
        let blanks = usize::from(source[word.end()..].starts_with(b" "));
        self.delete(Span::new(word.start(), word.end() + blanks));
    }

    /// Takes over the edits and the additions of another fix.
    pub fn append(&mut self, mut other: Self) {
        self.additions.append(&mut other.additions);
        self.edits.append(&mut other.edits);
    }

    /// Gives the module what a route needs, for some places that the edits send down it. They were mentions of `from`.
    pub fn take_route(mut self, route: Route, from: Option<SymbolId>, places: &[Span]) -> Self {
        self.additions.push(Addition::Route { route, from, places: places.to_vec() });
        self
    }

    /// Adds a definition at the end of the module.
    pub fn add_lines(mut self, lines: Vec<String>) -> Self {
        self.additions.push(Addition::Lines(lines));
        self
    }

    /// Names an extern that the edits turn into a definition.
    pub fn define(self, name: &[u8]) -> Self {
        Self { defines: Some(name.to_vec()), ..self }
    }

    pub fn list_rename(mut self, row: Rename) -> Self {
        self.renames.push(row);
        self
    }

    pub fn list_substitution(mut self, row: Substitution) -> Self {
        self.substitutions.push(row);
        self
    }

    /// Replaces each mention of a name. Where only its own punctuation kept one from a neighbour, as in
    /// `.u32.x`, a space now does. `joins` tells the bytes that a word goes on with.
    pub fn respell(
        &mut self,
        source: &[u8],
        names: impl IntoIterator<Item = Span>,
        text: &str,
        joins: fn(u8) -> bool,
    ) {
        let plain: Rc<[Piece]> = Rc::new([Piece::literal(text)]);
        let is_joining = |byte: Option<&u8>| byte.is_some_and(|&byte| joins(byte));
        for name in names {
            let before = is_joining(source[..name.start()].last())
                && is_joining(text.as_bytes().first())
                && !is_joining(name.of(source).first());
            let after = name.of(source).ends_with(b"\"") && is_joining(source.get(name.end()));
            if before || after {
                let space = |is_needed| if is_needed { " " } else { "" };
                self.replace(name, [space(before), text, space(after)].concat());
            } else {
                self.edits.push(Edit { span: name, text: plain.clone() });
            }
        }
    }
}
