//! What llvm-as would refuse in statements that parse, and which releases read them.
//!
//! This runs beside the parser, since a second reading would double the time of a repair.

mod blocks;
mod constant;
mod debug_info;
mod float;
mod instruction;
mod locals;
mod module;
mod operands;
mod readers;

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{
    Attribute, Details, Function, Global, Owner, Statement, StatementKind, Type, keywords, lex,
};

pub(crate) use self::debug_info::is_minimum_flag;
pub(crate) use self::float::is_newer_literal;
pub(crate) use self::locals::Numbering;
pub(crate) use self::module::{nodes_of_tuple, retains_entity};
pub(crate) use self::readers::Readers;
use super::types::Types;
use crate::target::dialects::{self, Form};
use crate::text::quoted;

/// One thing that llvm-as would refuse.
pub(crate) struct Defect {
    pub fault: Fault,
    pub at: Span,
    pub message: String,
    pub help: Option<String>,
    /// The name of the definition that it conflicts with.
    pub definition: Span,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Fault {
    UndefinedLocal,
    /// A global, a type, a comdat or a node, which a piece of a module lacks too.
    UndefinedGlobal,
    Redefined,
    /// A use disagrees with a definition.
    Disagreement,
    /// An instruction or a constant cannot have these types.
    Type,
    Unterminated(Option<Terminator>),
    Flow,
    /// With what to add at the end of the place, where there is one reading.
    Alignment(Option<String>),
    /// With the right spelling, where there is one reading.
    Literal(Option<String>),
    /// A flag, a field or the like that cannot stand where it does.
    Word,
}

/// What would let a block go on to whatever follows it.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Terminator {
    /// The block's last statement.
    pub after: Span,
    pub instruction: String,
    /// No other could be meant.
    pub is_certain: bool,
}

impl Defect {
    fn advise(&mut self, help: impl Into<String>) {
        self.help = Some(help.into());
    }

    fn suggest(&mut self, meant: Option<&[u8]>) {
        self.help = meant.map(|meant| format!("did you mean {}?", quoted(meant)));
    }
}

/// What the checker has found in a module.
#[derive(Default)]
pub(crate) struct Validity {
    pub defects: Vec<Defect>,
    /// The functions whose numbered values are out of order or have gaps.
    pub numberings: Vec<Numbering>,
    pub readers: Readers,
    /// It has metadata, attributes, types, variables or declarations, which a piece of a module seldom has.
    pub has_more_than_bodies: bool,
    /// Only a release that takes each pointer for `ptr` reads its pointers.
    pub has_loose_pointers: bool,
}

#[derive(Default)]
pub(super) struct Checker<'a> {
    text: &'a [u8],
    pub types: Types,
    found: Validity,
    /// The function whose body is being read.
    body: Option<locals::Body<'a>>,
    /// What has to wait for the end of the module.
    deferred: module::Deferred,
}

impl<'a> Checker<'a> {
    pub fn new(text: &'a [u8], types: Types) -> Self {
        Self { text, types, ..Self::default() }
    }

    #[cold]
    fn report(&mut self, fault: Fault, at: Span, message: String) -> &mut Defect {
        self.found.defects.push_mut(Defect { fault, at, message, help: None, definition: Span::default() })
    }

    /// Notes a word of the table, and tells whether that has it.
    fn word(&mut self, place: &[u8], word: &[u8], at: Span) -> bool {
        dialects::releases(place, word)
            .map(|releases| self.found.readers.narrow(releases, at, None))
            .is_some()
    }

    /// The same where no other word may stand. `what` completes "is no".
    fn known_word(&mut self, place: &[u8], at: Span, what: impl FnOnce() -> String) -> bool {
        let word = at.of(self.text);
        let is_known = self.word(place, word, at);
        if !is_known {
            let message = format!("{} is no {}", quoted(word), what());
            self.report(Fault::Word, at, message).suggest(dialects::nearest(place, word));
        }
        is_known
    }

    fn form(&mut self, form: Form, at: Span) {
        self.found.readers.narrow(form.releases(), at, Some(form));
    }

    pub fn statement(&mut self, statement: &Statement, details: &Details) {
        if let StatementKind::Unread = statement.kind {
            self.unread(statement.span);
            return;
        }
        self.defer(statement, details);
        statement.attributes.iter().for_each(|attribute| self.attribute(statement, attribute));
        details.alignments.iter().for_each(|&number| self.alignment(number));
        if !details.nodes.is_empty() {
            self.debug_info(details);
        }
        match &statement.kind {
            StatementKind::Instruction(instruction) => {
                return self.instruction(statement.span, instruction, details);
            }
            StatementKind::Label => self.label(statement.span),
            StatementKind::FunctionEnd => self.end_function(statement.span),
            StatementKind::DebugRecord(_) => {
                let word = self.first_token(statement.span);
                self.form(Form::DEBUG_RECORD, word);
                self.known_word(b"record", word, || "debug record".to_owned());
            }
            StatementKind::Function(header) => self.header(statement.span, header),
            StatementKind::Global(global) => self.variable(statement.span, global),
            StatementKind::Metadata(parts) => self.tuple(statement.span, parts),
            StatementKind::AttributeGroup(name) if statement.attributes.is_empty() => {
                self.report(Fault::Word, *name, "this group has no attributes".to_owned())
                    .advise("remove it");
            }
            _ => {}
        }
        details.operands.iter().for_each(|operand| self.operand(operand));
    }

    fn first_token(&self, within: Span) -> Span {
        lex::token(self.text, within.start()).span
    }

    fn attribute(&mut self, statement: &Statement, attribute: &Attribute) {
        let (text, name) = (self.text, attribute.name.of(self.text));
        if !name[0].is_ascii_lowercase() || !self.word(b"attribute", name, attribute.name) {
            return;
        }
        let arguments = Span::new(attribute.name.end(), attribute.span.end());
        match name {
            b"uwtable" if !arguments.is_empty() => self.form(Form::UWTABLE_KIND, attribute.span),
            b"nofpclass" if statement.type_of(attribute.owner).is_some_and(|of| self.types.is_struct(of)) => {
                self.form(Form::STRUCT_FLOAT_CLASS, attribute.name)
            }
            b"alignstack" if attribute.owner == Owner::Result => {
                self.form(Form::RESULT_ALIGNMENT, attribute.name)
            }
            b"memory" | b"captures" => {
                for token in
                    lex::tokens(text, arguments).filter(|token| !matches!(token.kind, lex::Kind::Mark(_)))
                {
                    let word = Span::new(
                        token.span.start(),
                        token.span.end() - usize::from(token.kind == lex::Kind::Label),
                    );
                    self.known_word(name, word, || format!("part of {}", quoted(name)));
                }
            }
            _ if arguments.is_empty() && keywords::is_attribute_of_pointee(name) => {
                self.form(Form::UNTYPED_ATTRIBUTE, attribute.name)
            }
            _ => {}
        }
    }

    fn alignment(&mut self, number: Span) {
        let digits = number.of(self.text);
        if !lex::integer(digits).is_some_and(|bytes| bytes.is_power_of_two() && bytes <= 1 << 32) {
            let message = format!("the alignment {} is no power of two up to 2^32", quoted(digits));
            self.report(Fault::Alignment(None), number, message)
                .advise("give the bytes that the address is a multiple of, or leave `align` out");
        }
    }

    fn header(&mut self, statement: Span, header: &Function) {
        for (of, parameter) in header.signature.parameters.iter().zip(&header.parameters) {
            if *of == Type::Void {
                self.report(Fault::Type, parameter.type_span, "a parameter cannot be `void`".to_owned())
                    .advise("a function without parameters has `()`");
            }
        }
        self.body = None;
        if header.has_body {
            self.start_function(statement, header);
        }
    }

    fn variable(&mut self, statement: Span, global: &Global) {
        self.body = None;
        let text = self.text;
        if let (Some(value), b"global" | b"constant") = (&global.value, global.keyword.of(text)) {
            self.value(&global.of, value);
        }
        let last = global.value.as_ref().map_or(global.type_span, |value| value.span);
        for token in lex::tokens(text, Span::new(last.end(), statement.end())) {
            self.word(b"property", token.span.of(text), token.span);
        }
    }
}
