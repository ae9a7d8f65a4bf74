//! Goes through the statements of a stretch, and holds what their conversions share.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::lex::{self, Kind};
use ptxfix_syntax::ir::{Details, Function, Global, Parser, Statement, StatementKind, Type};
use rustc_hash::FxHashMap;

use super::constants::Place;
use super::draft::Draft;
use super::helper::StandIn;
use super::outline::Outline;
use super::pointers::Locals;
use super::tally::{Subject, Tally};
use super::{Added, INTRINSIC, LIBNVVM, NEWER, REMOVED};
use crate::fix::calls::{line_break, temporary};
use crate::fix::{RuleId, Splice};
use crate::target::Reader;
use crate::target::dialects::{self, Form, Releases};

/// What a stretch has become.
#[derive(Default)]
pub(super) struct Part<'a> {
    pub splices: Vec<Splice>,
    pub tally: Tally<'a>,
    pub added: Added,
    /// The expansions of instructions that `added` already has, by their name and type.
    pub stand_ins: FxHashMap<String, StandIn>,
    /// The nodes to add to `!nvvm.annotations`.
    pub annotations: Vec<String>,
}

pub(super) struct Converter<'a> {
    pub outline: &'a Outline<'a>,
    pub text: &'a [u8],
    pub reader: Reader,
    pub draft: Draft<'a>,
    pub part: Part<'a>,
    pub body: Body<'a>,
}

/// The function being converted.
#[derive(Default)]
pub(super) struct Body<'a> {
    temporaries: usize,
    /// The instructions to add at its top.
    pub prologue: Vec<String>,
    /// Its first statement that is no label, and how many splices lie before that.
    top: Option<(Span, usize)>,
    pub locals: Locals<'a>,
    /// It takes subnormal floats for zeros.
    pub flushes: bool,
}

pub(super) const DROPPED: &str = "dropped, since it is only a hint";

impl<'a> Converter<'a> {
    pub fn new(outline: &'a Outline<'a>) -> Self {
        let (text, reader) = (outline.text, outline.goal.reader);
        Self { outline, text, reader, draft: Draft::new(text), part: Part::default(), body: Body::default() }
    }

    pub fn run(mut self, stretch: Span) -> Part<'a> {
        let text = self.text;
        let mut parser = Parser::starting_at(&text[..stretch.end()], stretch.start());
        while let Some(statement) = parser.next() {
            self.statement(&statement, parser.details());
            if !self.draft.is_empty() {
                let adds_lines = !self.draft.before.is_empty() || !self.draft.after.is_empty();
                let line_break = if adds_lines {
                    line_break(text, self.outline.cx.newline, statement.span)
                } else {
                    String::new()
                };
                self.draft.finish(statement.span, &line_break, &mut self.part.splices);
            }
        }
        self.block_comments(stretch);
        self.part
    }

    fn lacking(&self, releases: Releases) -> Option<RuleId> {
        let rule = if self.reader.release < releases.first { NEWER } else { REMOVED };
        (!releases.has(self.reader.release) && self.outline.cx.runs(rule)).then_some(rule)
    }

    /// The rule that is to convert a word of the table, if the reader lacks it.
    #[inline]
    pub fn lacks(&self, place: &[u8], word: &[u8]) -> Option<RuleId> {
        self.lacking(dialects::releases(place, word)?)
    }

    /// Tells whether a form is to be converted, and if so counts it.
    pub fn converts(&mut self, form: Form, at: Span, how: &'static str) -> bool {
        let rule = self.lacking(form.releases());
        rule.map(|rule| self.part.tally.add(rule, Subject::Described(form.described), at, Ok(how))).is_some()
    }

    /// Reports a form that has no conversion, if the reader lacks it.
    pub fn refuses(&mut self, form: Form, at: Span, advice: &'static str) {
        if let Some(rule) = self.lacking(form.releases()) {
            self.part.tally.add(rule, Subject::Described(form.described), at, Err(advice));
        }
    }

    /// Counts a change of the word at a place.
    pub fn changed(&mut self, rule: RuleId, word: Span, how: &'static str) {
        self.part.tally.add(rule, Subject::Word(word.of(self.text)), word, Ok(how));
    }

    pub fn is_for_libnvvm(&self) -> bool {
        self.reader.is_libnvvm && self.outline.cx.runs(LIBNVVM)
    }

    pub fn temporary(&mut self) -> String {
        self.body.temporaries += 1;
        temporary(self.outline.last_temporary + self.body.temporaries)
    }

    /// Adds an instruction where a place needs it, and gives the name of its value.
    pub fn emit(&mut self, place: Place, instruction: String) -> String {
        let name = self.temporary();
        let lines =
            if place == Place::Instruction { &mut self.draft.before } else { &mut self.body.prologue };
        lines.push(format!("{name} = {instruction}"));
        name
    }

    fn statement(&mut self, statement: &Statement, details: &Details) {
        let span = statement.span;
        self.pointer_types(details);
        self.attributes(statement);
        self.parameter_alignments(statement);
        if self.is_for_libnvvm() {
            self.for_libnvvm(statement);
        }
        if matches!(statement.kind, StatementKind::Instruction(_) | StatementKind::DebugRecord(_)) {
            self.body.top.get_or_insert((span, self.part.splices.len()));
        }
        match &statement.kind {
            StatementKind::Instruction(instruction) => self.instruction(statement, instruction, details),
            StatementKind::DebugRecord(operands) => self.debug_record(span, operands, details),
            StatementKind::Label => self.label(span),
            StatementKind::Function(header) => self.header(statement, header, details),
            StatementKind::FunctionEnd => self.end_function(),
            StatementKind::Global(global) => self.variable(span, global, details),
            StatementKind::Metadata(parts) => {
                self.metadata(parts, details);
                self.annotation(span, parts);
                self.clear_flush_flag(parts);
            }
            // It lists the uses of a value, and these may have changed.
            StatementKind::UseListOrder => self.draft.remove_statement(span),
            _ => {}
        }
    }

    fn label(&mut self, label: Span) {
        let name = &label.of(self.text)[..label.len() - 1];
        if lex::number(name).is_some()
            && self.converts(Form::NUMBERED_LABEL, label, "now implied by the order of the blocks")
        {
            let ends_line = lex::token(self.text, label.end()).starts_line;
            self.draft.wrap(label, |label| if ends_line { format!("; {label}") } else { String::new() });
        }
    }

    fn header(&mut self, statement: &Statement, header: &Function, details: &Details) {
        self.body = Body { flushes: self.function_flushes(statement), ..Body::default() };
        let Some(function) = self.outline.global(header.name) else { return };
        if let Some(replacement) = &function.replacement {
            self.part.tally.add(
                INTRINSIC,
                Subject::Word(&header.name.of(self.text)[1..]),
                header.name,
                Ok(replacement.how),
            );
            return self.draft.remove_statement(statement.span);
        }
        details.operands.iter().for_each(|operand| self.operand(operand, Place::Global));
        self.parameters(header, &function.pointee);
        self.annotate(statement, header);
        for &(name, whole) in details.attachments.iter().filter(|_| !header.has_body) {
            if name.of(self.text) == b"!dbg" && self.converts(Form::DESCRIBED_DECLARATION, name, DROPPED) {
                self.draft.remove(whole);
            }
        }
        for name in header.parameters.iter().filter_map(|parameter| parameter.name) {
            if lex::number(&name.of(self.text)[1..]).is_some()
                && self.converts(Form::NUMBERED_PARAMETER, name, "now implied by their order")
            {
                self.draft.remove(name);
            }
        }
        if self.is_for_libnvvm() {
            self.header_for_libnvvm(statement, header, details);
        }
    }

    fn end_function(&mut self) {
        let Body { prologue, top: Some((first, index)), .. } = std::mem::take(&mut self.body) else { return };
        if !prologue.is_empty() {
            let line_break = line_break(self.text, self.outline.cx.newline, first);
            let mut lines = String::from_iter(prologue.into_iter().map(|line| line + &line_break));
            // The first statement may be gone, with its whole line.
            let start = self
                .part
                .splices
                .get(index)
                .map_or(first.start(), |splice| splice.span.start().min(first.start()));
            if start < first.start() {
                let indent = lex::spelled(&self.text[start..first.start()]);
                lines = format!("{indent}{}", &lines[..lines.len() - indent.len()]);
            }
            self.part.splices.insert(index, Splice { span: Span::at(start), text: lines.as_bytes().into() });
        }
    }

    fn variable(&mut self, statement: Span, global: &Global, details: &Details) {
        let text = self.text;
        let is_list = matches!(global.name.of(text), b"@llvm.global_ctors" | b"@llvm.global_dtors");
        if is_list && self.is_for_libnvvm() && matches!(global.of, Type::Array(0, _)) {
            self.changed(LIBNVVM, global.name, "dropped, since it is empty");
            return self.draft.remove_statement(statement);
        }
        match (&global.value, global.keyword.of(text)) {
            (Some(value), _) if is_list && self.outline.goal.has_byte_pointers() => {
                self.constructors(global, value)
            }
            (Some(value), b"global" | b"constant") => _ = self.value(&global.of, value, Place::Global),
            (Some(value), _) => self.aliasee(global, value),
            (None, _) => {}
        }
        self.nodes(details);
        let last = global.value.as_ref().map_or(global.type_span, |value| value.span);
        for word in lex::tokens(text, Span::new(last.end(), statement.end())).map(|token| token.span) {
            if let Some(rule) = self.lacks(b"property", word.of(text)) {
                let next = lex::token(text, word.end());
                self.changed(rule, word, DROPPED);
                self.draft.remove_item(if next.kind == Kind::String { word.to(next.span) } else { word });
            }
        }
    }

    /// Each becomes a blank. One inside a statement may lie in text that another edit has copied, and is refused.
    fn block_comments(&mut self, stretch: Span) {
        let in_stretch = lex::block_comments(stretch.of(self.text));
        let comments = Vec::from_iter(
            in_stretch.map(|found| Span::new(stretch.start() + found.start(), stretch.start() + found.end())),
        );
        let edits = self.part.splices.len();
        for comment in comments {
            let next =
                self.part.splices[..edits].partition_point(|splice| splice.span.end() <= comment.start());
            if self.part.splices[..edits].get(next).is_some_and(|splice| splice.span.start() < comment.end())
            {
                self.refuses(Form::BLOCK_COMMENT, comment, "remove it");
            } else if self.converts(Form::BLOCK_COMMENT, comment, "removed") {
                self.part.splices.push(Splice { span: comment, text: b" "[..].into() });
            }
        }
        if self.part.splices.len() > edits {
            self.part.splices.sort_by_cached_key(|splice| splice.span.start());
        }
    }
}
