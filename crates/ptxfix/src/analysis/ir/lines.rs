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

    /// The lines of several declarations, with those that touch as one. No run leaves two blank lines together, or one at
    /// the end of the text.
    pub fn runs_of_lines(&self, ids: &[SymbolId]) -> Vec<Span> {
        let mut all = Vec::from_iter(ids.iter().filter_map(|&id| self.lines_of(id)));
        all.sort_by_cached_key(|&lines| lines);
        let runs = all
            .chunk_by(|above, below| above.end() == below.start())
            .map(|run| run[0].to(run[run.len() - 1]));
        let with_blank =
            |run: Span| match run.end() == self.text.len() && follows_blank(self.text, run.start()) {
                true => Span::new(line_start(self.text, run.start() - 1), run.end()),
                false => self.with_gap(run),
            };
        runs.map(with_blank).collect()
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
