//! The scanner's outer loop: statements, blocks and the comments that carry meaning.
//!
//! Broken text is the normal input. What is not understood is passed over, never refused.

use rustc_hash::FxHashSet;

use super::lex;
use super::module::{AsmCopy, Module, Producer, Role, Slip, Symbol, Undeclared};
use super::plain::SeenOpcodes;
use super::resolve::PendingBranch;
use super::scope::{Match, Scopes};
use crate::error::Error;
use crate::span::{Span, line_end};

/// How deep blocks may nest.
const MAX_DEPTH: usize = 1000;

#[derive(Default)]
pub(super) struct Scanner<'a> {
    pub module: Module<'a>,
    pub at: usize,
    pub scopes: Scopes<'a>,
    /// Scratch space for lookups.
    pub matches: Vec<Match>,
    pub branches: Vec<PendingBranch>,
    /// Where each open block's part of `branches` starts.
    first_branches: Vec<usize>,
    /// The function being read, and the depth of its body.
    pub function: Option<(u32, usize)>,
    /// The inline asm being read.
    pub asm: Option<u32>,
    /// The depth at which it began, until it closes a block that it did not open.
    asm_depth: Option<usize>,
    /// The length of the longest declared name that ptxas would not read whole.
    pub longest_illegal: usize,
    /// Some declaration has the name of a built-in.
    pub has_builtin_name: bool,
    /// Some declared name looks like a built-in, a number or a sum.
    pub has_lookalike: bool,
    seen: SeenOpcodes,
    pub file_indexes: FxHashSet<u32>,
}

pub(crate) fn scan(text: &[u8]) -> Result<Module<'_>, Error> {
    scan_asm(text, [])
}

/// Scans inline asm, which sees the symbols of the IR around it. They get the first ids.
pub(crate) fn scan_asm<'a>(
    text: &'a [u8],
    around: impl IntoIterator<Item = Symbol<'a>>,
) -> Result<Module<'a>, Error> {
    let mut scanner = Scanner { module: Module { text, ..Module::default() }, ..Scanner::default() };
    for symbol in around {
        scanner.add(symbol, false);
    }
    scanner.statements()?;
    scanner.close_blocks();
    scanner.bind_branches(0);
    scanner.abandon_branches();
    scanner.bind_late_names();
    Ok(scanner.module)
}

impl Scanner<'_> {
    fn statements(&mut self) -> Result<(), Error> {
        let text = self.module.text;
        // Whether the last statement surely needs no `;`.
        let mut is_complete = false;
        loop {
            let start = lex::blanks(text, self.at);
            self.at = start;
            let Some(&first) = text.get(start) else { return Ok(()) };
            if let Some(end) = lex::comment(text, start) {
                self.at = end;
                self.comment(Span::new(start, end));
                continue;
            }
            let mut needs_no_end = true;
            match first {
                b'{' if self.scopes.depth() >= MAX_DEPTH => {
                    return Err(Error(format!(
                        "Blocks nest more than {MAX_DEPTH} deep, which is the limit. Closing braces are probably missing."
                    )));
                }
                b'{' => {
                    self.at += 1;
                    self.open_block();
                }
                b'}' => {
                    self.at += 1;
                    self.close_block();
                }
                b';' => self
                    .module
                    .slips
                    .extend(is_complete.then(|| Slip::Semicolon(Span::new(start, start + 1)))),
                b'#' => self.at = line_end(text, start),
                b'@' if text[start..].starts_with(b"@@DWARF") => self.at = line_end(text, start),
                _ => match lex::opcode(text, start) {
                    word_end if self.usual_instruction(word_end) => needs_no_end = false,
                    word_end if self.label(word_end) => {}
                    _ if first == b'.' => needs_no_end = self.directive(),
                    word_end => {
                        self.instruction(word_end);
                        needs_no_end = false;
                    }
                },
            }
            self.at = self.at.max(start + 1);
            is_complete = needs_no_end || matches!(text[self.at - 1], b';' | b'{');
            if let Some(copy) = self.asm {
                let span = &mut self.module.asm_copies[copy as usize].span;
                *span = Span::new(if span.is_empty() { start } else { span.start() }, self.at);
            }
        }
    }

    /// The offset of the next token, and its first byte. The cursor stays, since a comment on the
    /// way may belong to the next statement.
    #[inline]
    pub fn peek(&self) -> (usize, u8) {
        let at = lex::trivia(self.module.text, self.at);
        (at, self.module.text.get(at).copied().unwrap_or(0))
    }

    pub fn eat(&mut self, byte: u8) -> bool {
        let (at, next) = self.peek();
        if next == byte {
            self.at = at + 1;
        }
        next == byte
    }

    #[inline(always)]
    pub fn feature(&mut self, span: Span) {
        if !self.seen.repeats(&self.module.text[..span.end()], span.len()) {
            self.new_feature(span);
        }
    }

    #[cold]
    fn new_feature(&mut self, span: Span) {
        self.module.features.entry(span.of(self.module.text)).or_insert(span);
    }

    /// Notes a feature that has no word of its own.
    pub fn syntax(&mut self, name: &'static str, span: Span) {
        self.module.features.entry(name.as_bytes()).or_insert(span);
    }

    pub fn open_block(&mut self) {
        self.scopes.open();
        self.first_branches.push(self.branches.len());
    }

    pub fn close_block(&mut self) {
        self.asm_depth.take_if(|depth| *depth >= self.scopes.depth());
        let Some(first) = self.first_branches.pop() else { return };
        self.bind_branches(first);
        if self.function.take_if(|(_, depth)| *depth == self.scopes.depth()).is_some() {
            self.abandon_branches();
        }
        self.scopes.close(&self.module.symbols);
    }

    pub fn close_blocks(&mut self) {
        while self.scopes.depth() > 0 {
            self.close_block();
        }
    }

    fn comment(&mut self, span: Span) {
        let text = self.module.text;
        let Some(body) = span.of(text).strip_prefix(b"//").map(<[u8]>::trim_ascii) else { return };
        match body {
            b"end inline asm" | b"#NO_APP" => self.end_asm(),
            // Older NVCC writes the same comment on both sides.
            b"inline asm" if self.asm.is_some() => self.end_asm(),
            b"begin inline asm" | b"#APP" | b"inline asm" => {
                self.asm = Some(self.module.asm_copies.len() as u32);
                self.asm_depth = Some(self.scopes.depth());
                self.module.asm_copies.push(AsmCopy {
                    span: Span::at(span.end()),
                    scope: self.scopes.current(),
                    is_balanced: false,
                });
            }
            b"Generated by LLVM NVPTX Back-End" => self.module.producer = Some(Producer::Llc),
            b"BEGIN PREAMBLE" => self.module.producer = Some(Producer::Gcc),
            [b'B' | b':', ..] => {
                if let Some(name) = marked_name(body) {
                    let start =
                        span.start() + span.of(text).trim_ascii_end().len() - body.len() + name.start();
                    self.module.producer.get_or_insert(Producer::Gcc);
                    self.module.undeclared.push(Undeclared {
                        span: Span::new(start, start + name.len()),
                        role: Role::Marker,
                        asm: None,
                    });
                }
            }
            _ => {}
        }
    }

    fn end_asm(&mut self) {
        if let Some(copy) = self.asm.take() {
            self.module.asm_copies[copy as usize].is_balanced = self.asm_depth == Some(self.scopes.depth());
        }
    }
}

/// The name in `BEGIN GLOBAL VAR DEF: name` or `:FUNC_MAP "name"`. GCC's linker resolves symbols
/// from these comments, not from the code.
fn marked_name(comment: &[u8]) -> Option<Span> {
    let (start, end) = if let Some(rest) = comment.strip_prefix(b"BEGIN ") {
        let rest = rest.strip_prefix(b"GLOBAL ").unwrap_or(rest);
        let rest = rest.strip_prefix(b"FUNCTION ").or(rest.strip_prefix(b"VAR "))?;
        let name = rest.strip_prefix(b"DECL: ").or(rest.strip_prefix(b"DEF: "))?;
        (comment.len() - name.len(), comment.len())
    } else {
        let quote = memchr::memchr(b'"', comment).filter(|&quote| comment[..quote].ends_with(b"_MAP "))?;
        (quote + 1, quote + 1 + memchr::memchr(b'"', &comment[quote + 1..])?)
    };
    // A star marks a name that came from an asm label.
    Some(Span::new(start + usize::from(comment[start..end].starts_with(b"*")), end))
}
