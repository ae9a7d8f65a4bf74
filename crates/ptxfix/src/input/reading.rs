//! The code that the parsers read, and where each part of it stands in the given text.

use std::borrow::Cow;

use ptxfix_syntax::Span;
use ptxfix_syntax::span::line_end;

use super::Given;

const BOM: &[u8] = b"\xEF\xBB\xBF";

/// Something inside the code that is no part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Litter {
    /// It looks like a space, and neither tool reads it as one.
    FalseSpace,
    /// It looks like nothing.
    Invisible,
    /// A carriage return that alone ends a line.
    LoneReturn,
    /// What stands in front of each line.
    Prefix,
    /// A line that a diff removes, or whatever else interrupts the code.
    Interruption,
    /// The `@@` line of a diff, where lines are left out.
    Hunk,
    /// A line such as `[...]`.
    Gap,
    /// An entity of HTML, such as `&lt;`, with the character that it stands for.
    Entity(&'static str),
}

impl Litter {
    /// What the parsers see in its place.
    pub fn read_as(self) -> &'static str {
        match self {
            Self::FalseSpace => " ",
            Self::LoneReturn => "\n",
            Self::Entity(character) => character,
            _ => "",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cut {
    /// In the given text.
    pub span: Span,
    pub litter: Litter,
    /// Where it was in the code.
    at: usize,
}

impl Cut {
    fn code_end(&self) -> usize {
        self.at + self.litter.read_as().len()
    }
}

/// Where the code stands in the given text. It borrows nothing, and gives the code back without a search.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub stretch: Span,
    cuts: Vec<Cut>,
}

/// One way to read the given text: a stretch of it, less some cuts.
pub(crate) struct Reading<'a> {
    pub given: &'a [u8],
    pub was_utf16: bool,
    pub was_bitcode: bool,
    pub is_plain: bool,
    pub code: Cow<'a, [u8]>,
    pub bom: Option<Span>,
    /// The part of the given text that holds the code.
    pub stretch: Span,
    /// In order, and inside the stretch.
    pub cuts: Vec<Cut>,
    /// What stands around the stretch, such as "a Markdown fence".
    pub surroundings: Option<&'static str>,
    /// What stands in front of each line, such as "line numbers".
    pub prefix: Option<&'static str>,
    /// Where each further block of code starts in the given text. They are not read.
    pub other_blocks: Vec<usize>,
    /// Where the given text has a backslash that the string around the code gives a meaning.
    pub escape: Option<usize>,
}

impl<'a> Reading<'a> {
    pub(super) fn new(given: &'a Given) -> Self {
        let bom = given.text.starts_with(BOM).then(|| Span::new(0, BOM.len()));
        let stretch = Span::new(bom.map_or(0, Span::end), given.text.len());
        let code = Cow::Borrowed(stretch.of(&given.text));
        Self {
            given: &given.text,
            was_utf16: given.was_utf16,
            was_bitcode: given.was_bitcode,
            is_plain: given.is_plain,
            code,
            bom,
            stretch,
            cuts: Vec::new(),
            surroundings: None,
            prefix: None,
            other_blocks: Vec::new(),
            escape: None,
        }
    }

    pub fn layout(&self) -> Layout {
        Layout { stretch: self.stretch, cuts: self.cuts.clone() }
    }

    /// Reads a text as an earlier reading of it has.
    pub fn restored(given: &'a Given, layout: &Layout) -> Self {
        let mut reading = Self { stretch: layout.stretch, cuts: layout.cuts.clone(), ..Self::new(given) };
        reading.rebuild();
        reading
    }

    /// What ends a line of the code.
    pub fn newline(&self) -> &'static str {
        if self.code[..line_end(&self.code, 0)].ends_with(b"\r") { "\r\n" } else { "\n" }
    }

    /// Whether it has the line that `-print-after-all` puts above each copy of the IR.
    pub fn has_dump_banner(&self) -> bool {
        memchr::memmem::find(&self.code, b"*** IR Dump ").is_some()
    }

    pub fn is_patch(&self) -> bool {
        self.prefix == Some(super::prefix::PATCH)
    }

    pub fn cuts_of(&self, kinds: &[Litter]) -> impl Iterator<Item = &Cut> {
        self.cuts.iter().filter(|cut| kinds.contains(&cut.litter))
    }

    /// The offsets in the code at which lines are left out.
    pub fn gaps(&self) -> Vec<usize> {
        self.cuts_of(&[Litter::Gap, Litter::Hunk]).map(|cut| cut.at).collect()
    }

    /// What stands before and after the stretch.
    pub fn outside(&self) -> impl Iterator<Item = Span> + use<> {
        let before = Span::new(self.bom.map_or(0, Span::end), self.stretch.start());
        [before, Span::new(self.stretch.end(), self.given.len())].into_iter().filter(|span| !span.is_empty())
    }

    fn given_offset(&self, offset: usize, cuts_before: usize) -> usize {
        match self.cuts[..cuts_before].last() {
            Some(cut) => cut.span.end() + offset - cut.code_end(),
            None => self.stretch.start() + offset,
        }
    }

    /// An offset of the code in the given text, in front of whatever was cut there.
    pub fn before_litter(&self, offset: usize) -> usize {
        self.given_offset(offset, self.cuts.partition_point(|cut| cut.at < offset))
    }

    /// An offset of the code in the given text, behind whatever was cut there.
    pub fn after_litter(&self, offset: usize) -> usize {
        self.given_offset(offset, self.cuts.partition_point(|cut| cut.code_end() <= offset))
    }

    /// A span of the code in the given text.
    pub fn locate(&self, span: Span) -> Span {
        let start = self.after_litter(span.start());
        Span::new(start, self.before_litter(span.end()).max(start))
    }

    /// Where a byte of the given text stands in the code, if it is part of that.
    pub fn in_code(&self, offset: usize) -> Option<usize> {
        let last = self.cuts[..self.cuts.partition_point(|cut| cut.span.start() <= offset)].last();
        let (given, code) = last.map_or((self.stretch.start(), 0), |cut| (cut.span.end(), cut.code_end()));
        Some(code + offset.checked_sub(given)?).filter(|&at| at < self.code.len())
    }

    /// The prefix of the last line that has one, up to an offset of the code.
    pub fn prefix_at(&self, offset: usize) -> &'a [u8] {
        let passed = &self.cuts[..self.cuts.partition_point(|cut| cut.at <= offset)];
        let last = passed.iter().rfind(|cut| cut.litter == Litter::Prefix);
        last.map_or(&[], |cut| cut.span.of(self.given))
    }

    /// Notes the offsets of the code at which blocks start that will not be read.
    pub(super) fn pass_over(&mut self, starts: Vec<usize>) {
        for start in starts {
            self.other_blocks.push(self.after_litter(start));
        }
    }

    /// Leaves only these whole lines of the code. Tells whether anything went.
    pub(super) fn narrow(&mut self, lines: Span, surroundings: &'static str) -> bool {
        if lines.len() == self.code.len() {
            return false;
        }
        let is_to_end = lines.end() == self.code.len();
        let end = if is_to_end { self.stretch.end() } else { self.before_litter(lines.end()) };
        let stretch = Span::new(self.before_litter(lines.start()), end);
        self.cuts.retain(|cut| stretch.contains(cut.span));
        self.stretch = stretch;
        self.surroundings.get_or_insert(surroundings);
        self.rebuild();
        true
    }

    /// Takes some spans out of the code. Tells whether there were any.
    pub(super) fn cut(&mut self, found: Vec<(Span, Litter)>) -> bool {
        if found.is_empty() {
            return false;
        }
        let new = found.iter().map(|&(span, litter)| Cut { span: self.locate(span), litter, at: 0 });
        let mut all: Vec<Cut> = new.chain(self.cuts.iter().copied()).collect();
        all.sort_by_cached_key(|cut| cut.span.start());
        self.cuts.clear();
        for cut in all {
            match self.cuts.last_mut() {
                Some(last) if last.span.contains(cut.span) => {}
                // One line can have several prefixes.
                Some(last)
                    if last.span.end() == cut.span.start()
                        && (last.litter, cut.litter) == (Litter::Prefix, Litter::Prefix) =>
                {
                    last.span = last.span.to(cut.span)
                }
                _ => self.cuts.push(cut),
            }
        }
        self.rebuild();
        true
    }

    fn rebuild(&mut self) {
        if self.cuts.is_empty() {
            self.code = Cow::Borrowed(self.stretch.of(self.given));
            return;
        }
        let (mut code, mut copied) = (Vec::with_capacity(self.stretch.len()), self.stretch.start());
        for cut in &mut self.cuts {
            code.extend_from_slice(&self.given[copied..cut.span.start()]);
            cut.at = code.len();
            code.extend_from_slice(cut.litter.read_as().as_bytes());
            copied = cut.span.end();
        }
        code.extend_from_slice(&self.given[copied..self.stretch.end()]);
        self.code = Cow::Owned(code);
    }
}
