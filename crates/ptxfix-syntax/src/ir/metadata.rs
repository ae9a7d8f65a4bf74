//! Metadata: nodes, what is attached to instructions and globals, and debug records.

use super::lex::Kind;
use super::parser::Parser;
use super::syntax::{Field, Node, StatementKind};
use crate::Span;
use crate::error::Parsed;

impl Parser<'_> {
    /// Reads any metadata. Gives the operands of a node, or the values of its fields.
    pub(super) fn metadata(&mut self) -> Parsed<Vec<Span>> {
        self.eat_word("distinct");
        let mut parts = Vec::new();
        if self.token.kind != Kind::Metadata || self.is_at_definition() {
            return if self.eat_word("null") {
                Ok(parts)
            } else {
                self.nested(Self::other_operand).map(|()| parts)
            };
        }
        let first = self.advance();
        let name = Span::new(first.start() + 1, first.end());
        let close = match first.of(self.text) {
            b"!" if self.token.kind == Kind::String => return self.string().map(|_| parts),
            b"!" => self.expect("`{`").map(|_| b'}')?,
            [_, b'0'..=b'9' | b' ', ..] => {
                self.details.node_numbers.push(first);
                return Ok(parts);
            }
            _ => self.expect("`(`").map(|_| b')')?,
        };
        self.nested(|parser| {
            parser.list(close, |parser| {
                let label = (parser.token.kind == Kind::Label && close == b')').then(|| parser.advance());
                let start = parser.token.span.start();
                if close == b')' {
                    parser.field()?
                } else {
                    drop(parser.metadata()?)
                }
                let value = *parts.push_mut(Span::new(start, parser.last.end()));
                if close == b')' {
                    let own =
                        label.map_or(Span::at(start), |label| Span::new(label.start(), label.end() - 1));
                    parser.details.fields.push(Field { node: name, name: own, value });
                }
                Ok(())
            })
        })?;
        if close == b')' {
            self.details.nodes.push(Node { name, span: first.to(self.last) });
        }
        Ok(parts)
    }

    /// The value of a field of debug metadata: a literal, flags such as `A | B`, or more metadata.
    fn field(&mut self) -> Parsed<()> {
        if self.eat(b'{') {
            return self.list(b'}', |parser| parser.metadata().map(drop));
        }
        if self.is_at_type() || self.token.kind == Kind::Metadata || self.word() == b"distinct" {
            return self.metadata().map(drop);
        }
        loop {
            if !matches!(self.token.kind, Kind::Word | Kind::Number | Kind::String) {
                return Err(self.expected("a value"));
            }
            self.advance();
            if !self.eat(b'|') {
                return Ok(());
            }
        }
    }

    /// Reads `!dbg !5`, and gives the first of the two.
    pub(super) fn attachment(&mut self) -> Parsed<Span> {
        const WANTED: &str = "metadata such as `!dbg !5`";
        if matches!(self.token.span.of(self.text), [b'!'] | [b'!', b'0'..=b'9', ..]) {
            return Err(self.expected(WANTED));
        }
        let name = self.expect_kind(Kind::Metadata, WANTED)?;
        if self.token.kind != Kind::Metadata || self.is_at_definition() {
            return Err(self.expected("a node such as `!5`"));
        }
        self.metadata()?;
        self.details.attachments.push((name, name.to(self.last)));
        Ok(name)
    }

    /// `#dbg_value(i32 %x, !1, !DIExpression(), !2)`
    pub(super) fn debug_record(&mut self) -> Parsed<StatementKind> {
        if !self.token.span.of(self.text).starts_with(b"#dbg_") {
            return Err(self.expected("a statement"));
        }
        self.advance();
        self.expect("`(`")?;
        let mut operands = Vec::new();
        self.list(b')', |parser| {
            let start = parser.token.span.start();
            parser.metadata().map(|_| operands.push(Span::new(start, parser.last.end())))
        })?;
        Ok(StatementKind::DebugRecord(operands))
    }
}
