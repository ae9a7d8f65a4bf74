//! Attributes: the older spelling where there is one, and else nothing, unless they carry meaning.

use ptxfix_syntax::ir::{Attribute, Effect, keywords};

use super::LIBNVVM;
use super::statements::{Converter, DROPPED};
use super::tally::Subject;
use crate::rules::prelude::*;
use crate::toolchain::hints;

const RESPELLED: &str = "now in the older spelling, or dropped where that has none";

impl Converter<'_, '_> {
    #[inline]
    pub(super) fn attributes(&mut self, statement: &Statement) {
        let mut kept = statement.attributes.len();
        for attribute in &statement.attributes {
            match self.attribute(statement, attribute) {
                Some(spelled) if spelled.is_empty() => {
                    kept -= 1;
                    self.editor.remove(attribute.span);
                }
                Some(spelled) => self.editor.replace(attribute.span, spelled),
                None => {}
            }
        }
        // LLVM refuses an empty group, and ignores a string that it does not know.
        let last = statement.attributes.last();
        if let (StatementKind::AttributeGroup(..), 0, Some(last)) = (&statement.kind, kept, last) {
            self.editor.insert(last.span.end(), " \"no-attributes\"");
        }
    }

    /// What an attribute becomes, if it changes.
    fn attribute(&mut self, statement: &Statement, attribute: &Attribute) -> Option<String> {
        let (module, name, at) = (self.module, attribute.word.text, attribute.word.span);
        if name.is_empty() {
            return (self.is_annotated(attribute.name()) || self.lowers_flushing(attribute))
                .then(String::new);
        }
        // `alignment.rs` converts the `alignstack` of a parameter or a result.
        if name == "alignstack" && attribute.owner != Owner::Whole {
            return None;
        }
        // libNVVM would delete a call whose result is unused, whatever side effect a loop in the function has.
        if matches!(name, "memory" | "readnone" | "readonly" | "argmemonly")
            && self.conversion.of_endless_functions.contains(&attribute.span)
        {
            let subject = Subject::Misread("delete a call that may never return");
            self.part.tally.add(
                LIBNVVM,
                subject,
                at,
                Ok("the function no longer claims to be free of side effects"),
            );
            return Some(String::new());
        }
        let words = || {
            attribute
                .effects()
                .iter()
                .flat_map(|effect| effect.location.into_iter().chain([effect.access]))
                .map(|word| module.spelling(word))
        };
        let in_arguments =
            || words().find_map(|word| self.lacks(b"memory", word)).filter(|_| name == "memory");
        let lacked = self.lacks(b"attribute", name.as_bytes()).or_else(in_arguments);
        let refused = (self.is_for_libnvvm() && self.toolchain.refuses_attribute(name)).then_some(LIBNVVM);
        if let Some(rule) = lacked.or(refused) {
            let older = match name {
                "memory" => Some(self.memory(attribute.effects())),
                "captures" => {
                    Some(if words().all(|word| word == b"none") { "nocapture" } else { "" }.to_owned())
                }
                "null_pointer_is_valid" => Some("\"null-pointer-is-valid\"=\"true\"".to_owned()),
                _ if hints::has_attribute(name.as_bytes()) => None,
                _ => {
                    let help = Err("it carries meaning, so it is not dropped");
                    self.part.tally.add(rule, Subject::Word(name.as_bytes()), at, help);
                    return None;
                }
            };
            self.changed(rule, at, if older.is_some() { RESPELLED } else { DROPPED });
            return Some(older.unwrap_or_default());
        }
        if name == "nofpclass"
            && statement.type_of(attribute.owner).is_some_and(|ty| self.module.types.is_struct(ty))
        {
            return self.converts(Form::STRUCT_FLOAT_CLASS, at, DROPPED).then(String::new);
        }
        let is_typed = keywords::is_attribute_of_pointee(name);
        match !attribute.has_arguments() {
            false if name == "uwtable" && self.converts(Form::UWTABLE_KIND, at, "now plain") => {
                Some("uwtable".to_owned())
            }
            false
                if is_typed && self.converts(Form::TYPED_ATTRIBUTE, at, "the pointer's own type says it") =>
            {
                Some(name.to_owned())
            }
            true if is_typed => self.with_pointee(statement, attribute),
            _ => None,
        }
    }

    /// Gives release 7's `byval` the type that its pointer points to.
    fn with_pointee(&mut self, statement: &Statement, attribute: &Attribute) -> Option<String> {
        let Some(Type::Pointer { pointee: Some(pointee), .. }) = statement.type_of(attribute.owner) else {
            let advice = "write the type that it points to, as in `byval(i32)`";
            self.refuses(Form::UNTYPED_ATTRIBUTE, attribute.word.span, advice);
            return None;
        };
        let named = format!("{}({})", attribute.name(), self.goal.spelled(pointee));
        self.converts(Form::UNTYPED_ATTRIBUTE, attribute.word.span, "now names what its pointer points to")
            .then_some(named)
    }

    /// The attributes of release 15 that allow all that a `memory(...)` allows.
    fn memory(&self, effects: &[Effect]) -> String {
        let (mut reads, mut writes) = (false, false);
        // Whether it touches its arguments' memory, what no IR can reach, and any other.
        let [mut arguments_too, mut hidden, mut other] = [false; 3];
        for effect in effects {
            let word = self.module.spelling(effect.access);
            (reads, writes) = (reads || word.starts_with(b"read"), writes || word.ends_with(b"write"));
            *match effect.location.map(|location| self.module.spelling(location)) {
                Some(b"argmem") => &mut arguments_too,
                Some(b"inaccessiblemem") => &mut hidden,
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
        let words = [locations, access].into_iter();
        let kept = words.filter(|word| !word.is_empty() && !self.toolchain.refuses_attribute(word));
        Vec::from_iter(kept).join(" ")
    }
}
