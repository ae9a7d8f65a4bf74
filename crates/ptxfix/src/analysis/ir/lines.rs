//! The lines that a declaration takes up, for a fix that removes it.

use ptxfix_syntax::Span;
use ptxfix_syntax::span::line_start;

use super::{Kind, Module};
use crate::analysis::SymbolId;
use crate::toolchain::library::with_comment;

impl Module<'_> {
    /// A declaration or a definition, with the comment above a function.
    pub fn lines_of(&self, id: SymbolId) -> Option<Span> {
        let (text, declaration) = (self.text, self.symbols[id].declaration.as_ref()?);
        let header = declaration.statement.span;
        let whole = declaration.body.map_or(header, |index| header.to(self.functions[index].body));
        let lines = whole.with_line(text);
        let has_comment = declaration.kind == Kind::Function && lines != whole;
        // A comment that follows no blank line may be about the module.
        let start = Some(with_comment(text, lines.start()))
            .filter(|&start| has_comment && follows_blank(text, start));
        Some(self.with_gap(Span::new(start.unwrap_or(lines.start()), lines.end())))
    }

    /// Where blank lines stand on both sides of some lines, one of them goes too.
    pub fn with_gap(&self, lines: Span) -> Span {
        let text = self.text;
        let gap = [&b"\n"[..], b"\r\n"].into_iter().find(|end| text[lines.end()..].starts_with(end));
        let gap = gap.filter(|_| follows_blank(text, lines.start()) && lines.of(text).ends_with(b"\n"));
        Span::new(lines.start(), lines.end() + gap.map_or(0, <[u8]>::len))
    }
}

fn follows_blank(text: &[u8], line: usize) -> bool {
    line > 0 && text[line - 1] == b'\n' && text[line_start(text, line - 1)..line].trim_ascii().is_empty()
}
