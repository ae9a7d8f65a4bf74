//! The edits of one statement. An outer one takes in those that were made inside it.
//!
//! A conversion may edit every line of a module, and its edits never compete, so it needs no `EditSet`.

use std::collections::BTreeMap;

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::lex;

use crate::fix::Splice;

pub(super) struct Draft<'a> {
    text: &'a [u8],
    edits: BTreeMap<Span, String>,
    /// The instructions to add on either side of the statement.
    pub before: Vec<String>,
    pub after: Vec<String>,
}

impl<'a> Draft<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, edits: BTreeMap::new(), before: Vec::new(), after: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.edits.is_empty() && self.before.is_empty() && self.after.is_empty()
    }

    /// Takes the edits inside a span out, and gives its text with them made.
    pub fn take(&mut self, span: Span) -> String {
        let (mut taken, mut reached) = (String::new(), span.start());
        let inside = Span::new(span.start(), (span.start() + 1).min(span.end()))..Span::at(span.end());
        for (edited, text) in self.edits.extract_if(inside, |_, _| true) {
            taken += &lex::spelled(&self.text[reached..edited.start()]);
            taken += &text;
            reached = edited.end();
        }
        taken + &lex::spelled(&self.text[reached.min(span.end())..span.end()])
    }

    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        if !self.edits.is_empty() {
            self.take(span);
        }
        self.edits.insert(span, text.into());
    }

    pub fn insert(&mut self, offset: usize, text: &str) {
        *self.edits.entry(Span::at(offset)).or_default() += text;
    }

    /// Replaces a span with what a function makes of its edited text.
    pub fn wrap(&mut self, span: Span, around: impl FnOnce(String) -> String) {
        let inner = self.take(span);
        self.edits.insert(span, around(inner));
    }

    /// Removes some words, with the blanks before them.
    pub fn remove(&mut self, words: Span) {
        let blanks =
            self.text[..words.start()].iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        self.replace(Span::new(words.start() - blanks, words.end()), "");
    }

    /// The same, with the comma before them if there is one.
    pub fn remove_item(&mut self, item: Span) {
        match self.text[..item.start()].trim_ascii_end() {
            [rest @ .., b','] => self.replace(Span::new(rest.len(), item.end()), ""),
            _ => self.remove(item),
        }
    }

    /// Removes the statement, with its line if it has that to itself.
    pub fn remove_statement(&mut self, statement: Span) {
        *self = Self::new(self.text);
        self.edits.insert(statement.with_line(self.text), String::new());
    }

    /// `line_break` goes between two instructions.
    pub fn finish(&mut self, statement: Span, line_break: &str, splices: &mut Vec<Splice>) {
        let mut push = |span: Span, text: String| splices.push(Splice { span, text: text.as_bytes().into() });
        if !self.before.is_empty() {
            push(Span::at(statement.start()), self.before.drain(..).map(|line| line + line_break).collect());
        }
        while let Some((span, text)) = self.edits.pop_first() {
            push(span, text);
        }
        if !self.after.is_empty() {
            push(
                Span::at(statement.end()),
                self.after.drain(..).map(|line| format!("{line_break}{line}")).collect(),
            );
        }
    }
}
