//! Attributes: the older spelling where there is one, and else nothing, unless they carry meaning.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::lex::{self, Kind};
use ptxfix_syntax::ir::{Attribute, Owner, Statement, StatementKind, Type, keywords};

use super::LIBNVVM;
use super::statements::{Converter, DROPPED};
use super::tally::Subject;
use crate::target::dialects::Form;
use crate::target::hints;

const RESPELLED: &str = "now in the older spelling, or dropped where that has none";

impl Converter<'_> {
    #[inline]
    pub(super) fn attributes(&mut self, statement: &Statement) {
        let mut kept = statement.attributes.len();
        for attribute in &statement.attributes {
            match self.attribute(statement, attribute) {
                Some(spelled) if spelled.is_empty() => {
                    kept -= 1;
                    self.draft.remove(attribute.span);
                }
                Some(spelled) => self.draft.replace(attribute.span, spelled),
                None => {}
            }
        }
        // LLVM refuses an empty group, and ignores a string that it does not know.
        if let (StatementKind::AttributeGroup(_), 0, Some(last)) =
            (&statement.kind, kept, statement.attributes.last())
        {
            self.draft.insert(last.span.end(), " \"no-attributes\"");
        }
    }

    /// What an attribute becomes, if it changes.
    fn attribute(&mut self, statement: &Statement, attribute: &Attribute) -> Option<String> {
        let (text, at) = (self.text, attribute.name);
        let (name, arguments) = (at.of(text), Span::new(at.end(), attribute.span.end()));
        if !name[0].is_ascii_lowercase() {
            return (self.is_annotated(name) || self.lowers_flushing(attribute)).then(String::new);
        }
        // `alignment.rs` converts the `alignstack` of a parameter or a result.
        if name == b"alignstack" && attribute.owner != Owner::Whole {
            return None;
        }
        let words = || lex::tokens(text, arguments).filter(|token| !matches!(token.kind, Kind::Mark(_)));
        let in_arguments = || words().find_map(|word| self.lacks(name, without_colon(word.span.of(text))));
        let lacked = self.lacks(b"attribute", name).or_else(|| (name == b"memory").then(in_arguments)?);
        let refused = (self.is_for_libnvvm() && self.reader.refuses_attribute(name)).then_some(LIBNVVM);
        if let Some(rule) = lacked.or(refused) {
            let older = match name {
                b"memory" => Some(self.memory(arguments)),
                b"captures" => Some(
                    if words().all(|word| word.span.of(text) == b"none") { "nocapture" } else { "" }
                        .to_owned(),
                ),
                b"null_pointer_is_valid" => Some("\"null-pointer-is-valid\"=\"true\"".to_owned()),
                _ if hints::has_attribute(name) => None,
                _ => {
                    self.part.tally.add(
                        rule,
                        Subject::Word(name),
                        at,
                        Err("it carries meaning, so it is not dropped"),
                    );
                    return None;
                }
            };
            self.changed(rule, at, if older.is_some() { RESPELLED } else { DROPPED });
            return Some(older.unwrap_or_default());
        }
        if name == b"nofpclass"
            && statement.type_of(attribute.owner).is_some_and(|of| self.outline.types.is_struct(of))
        {
            return self.converts(Form::STRUCT_FLOAT_CLASS, at, DROPPED).then(String::new);
        }
        let is_typed = keywords::is_attribute_of_pointee(name);
        match arguments.is_empty() {
            false if name == b"uwtable" && self.converts(Form::UWTABLE_KIND, at, "now plain") => {
                Some("uwtable".to_owned())
            }
            false
                if is_typed && self.converts(Form::TYPED_ATTRIBUTE, at, "the pointer's own type says it") =>
            {
                Some(lex::spelled(name))
            }
            true if is_typed => self.with_pointee(statement, attribute),
            _ => None,
        }
    }

    /// Gives release 7's `byval` the type that its pointer points to.
    fn with_pointee(&mut self, statement: &Statement, attribute: &Attribute) -> Option<String> {
        let Some(Type::Pointer { pointee: Some(pointee), .. }) = statement.type_of(attribute.owner) else {
            self.refuses(
                Form::UNTYPED_ATTRIBUTE,
                attribute.name,
                "write the type that it points to, as in `byval(i32)`",
            );
            return None;
        };
        let named =
            format!("{}({})", lex::spelled(attribute.name.of(self.text)), self.outline.goal.spelled(pointee));
        self.converts(Form::UNTYPED_ATTRIBUTE, attribute.name, "now names what its pointer points to")
            .then_some(named)
    }

    /// The attributes of release 15 that allow all that a `memory(...)` allows.
    fn memory(&self, arguments: Span) -> String {
        let (mut reads, mut writes, mut location) = (false, false, None);
        // Whether it touches its arguments' memory, what no IR can reach, and any other.
        let [mut arguments_too, mut hidden, mut other] = [false; 3];
        for token in lex::tokens(self.text, arguments).filter(|token| !matches!(token.kind, Kind::Mark(_))) {
            let word = token.span.of(self.text);
            if token.kind == Kind::Label {
                location = Some(word);
                continue;
            }
            (reads, writes) = (reads || word.starts_with(b"read"), writes || word.ends_with(b"write"));
            *match location.take() {
                Some(b"argmem:") => &mut arguments_too,
                Some(b"inaccessiblemem:") => &mut hidden,
                _ => &mut other,
            } |= word != b"none";
        }
        let access = match (reads, writes) {
            (false, false) => "readnone",
            (true, false) => "readonly",
            (false, true) => "writeonly",
            (true, true) => "",
        };
        let locations = match (arguments_too, hidden, other) {
            (true, false, false) => "argmemonly",
            (false, true, false) => "inaccessiblememonly",
            (true, true, false) => "inaccessiblemem_or_argmemonly",
            _ => "",
        };
        let kept = [locations, access]
            .into_iter()
            .filter(|word| !word.is_empty() && !self.reader.refuses_attribute(word.as_bytes()));
        Vec::from_iter(kept).join(" ")
    }
}

fn without_colon(word: &[u8]) -> &[u8] {
    word.strip_suffix(b":").unwrap_or(word)
}
