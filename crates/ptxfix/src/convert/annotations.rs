//! Gives the properties of kernels the spelling that the toolchain reads, and adds the named metadata that it needs.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Attribute, Function, Owner, Statement, StatementKind, lex};

use super::outline::Outline;
use super::statements::Converter;
use super::tally::{Subject, Tally};
use super::{LIBNVVM, NEWER, alignment};
use crate::analysis::ir::{Kind, Module, Reference, Role};
use crate::target::Reader;
use crate::target::properties::{GRID_CONSTANT, Property, Spelling};

/// NVVM IR 2.0, with debug info 3.1.
pub(super) const VERSION: &str = "!{i32 2, i32 0, i32 3, i32 1}";
const IGNORED: &str = "it would be ignored; use a newer llc";

/// The name of a module's first attribute or annotation that the reader would ignore.
pub(crate) fn first_misread(reader: Reader, module: &Module<'_>) -> Option<Span> {
    let text = module.text;
    let is_misread = |attribute: &&Attribute| {
        Property::of_attribute(attribute.name.of(text))
            .is_some_and(|found| found.spelling(reader) != Spelling::Attribute)
            || alignment::is_misread(reader, text, attribute)
    };
    let mut functions = module.declarations().filter(|(_, found)| found.kind == Kind::Function);
    functions.find_map(|(symbol, declaration)| {
        let attributes = module.header(declaration).map(|(_, attributes)| attributes).unwrap_or_default();
        let mut mentions = symbol.references.iter().filter(|found| found.role == Role::Metadata);
        let in_annotation = |mention: &Reference| match &module.statement_at(mention.statement)?.kind {
            StatementKind::Metadata(parts) => Some(misread_keys(reader, text, parts).next()?.0),
            _ => None,
        };
        let in_header = module.expanded(&attributes).find(is_misread).map(|attribute| attribute.name);
        in_header.or_else(|| mentions.find_map(in_annotation))
    })
}

/// Each key in an annotation such as `!{ptr @k, !"maxnreg", i32 40}` that the reader would ignore, with the key that
/// it knows for the same, if any.
fn misread_keys(
    reader: Reader,
    text: &[u8],
    parts: &[Span],
) -> impl Iterator<Item = (Span, Option<&'static str>)> {
    let pairs = parts.get(1..).unwrap_or_default().as_chunks().0;
    pairs.iter().filter_map(move |&[at, value]| {
        let key = at.of(text).strip_prefix(b"!\"")?.strip_suffix(b"\"")?;
        if key == b"align" {
            return alignment::is_annotation_misread(reader, value.of(text)).then_some((at, None));
        }
        let (property, axis) = Property::of_annotation(key)?;
        match property.spelling(reader) {
            Spelling::Attribute => None,
            Spelling::Annotations(keys) => (keys[axis].as_bytes() != key).then_some((at, Some(keys[axis]))),
            Spelling::Lacking => Some((at, None)),
        }
    })
}

/// The numbers in a value such as `32, 2`. LLVM also reads them in hexadecimal.
fn numbers(value: &[u8]) -> Option<Vec<u32>> {
    let number = |spelled: &str| match spelled.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => spelled.parse().ok().filter(|_| spelled == "0" || !spelled.starts_with('0')),
    };
    str::from_utf8(value).ok()?.split(',').map(|spelled| number(spelled.trim())).collect()
}

impl Converter<'_> {
    /// Whether a string attribute becomes annotations, so that it goes.
    pub(super) fn is_annotated(&self, name: &[u8]) -> bool {
        let spelling = Property::of_attribute(name).map(|property| property.spelling(self.reader));
        matches!(spelling, Some(Spelling::Annotations(_))) && self.outline.cx.runs(NEWER)
    }

    /// Writes the annotations that stand for the attributes in a function's header.
    pub(super) fn annotate(&mut self, statement: &Statement, header: &Function) {
        let (outline, text) = (self.outline, self.text);
        let mut pairs = self.alignment_annotations(statement);
        if self.is_for_libnvvm()
            && header.has_body
            && outline.is_kernel(header)
            && !outline.is_listed_kernel(header)
        {
            let subject = Subject::Described("a kernel that `!nvvm.annotations` does not list");
            self.part.tally.add(LIBNVVM, subject, header.name, Ok("now listed there"));
            pairs.push("!\"kernel\", i32 1".to_owned());
        }
        let mut grid_constants = Vec::new();
        for attribute in
            outline.expanded(&statement.attributes).filter(|_| header.has_body && outline.cx.runs(NEWER))
        {
            let name = attribute.name.of(text);
            let Some(property) = Property::of_attribute(name) else { continue };
            let values = numbers(attribute.value.unwrap_or_default().of(text));
            let outcome = match (property.spelling(self.reader), attribute.owner, values) {
                (Spelling::Attribute, ..) => continue,
                (Spelling::Lacking, ..) => Err(IGNORED),
                (Spelling::Annotations(GRID_CONSTANT), Owner::Parameter(index), _) => {
                    grid_constants.push(format!("i32 {}", index + 1));
                    Ok(())
                }
                (Spelling::Annotations(keys), _, Some(values)) => {
                    pairs.extend(
                        keys.iter().zip(values).map(|(key, value)| format!("!\"{key}\", i32 {value}")),
                    );
                    Ok(())
                }
                (Spelling::Annotations(_), _, None) => {
                    Err("give it decimal numbers, with commas between them")
                }
            };
            let help = outcome.map(|()| "now in `!nvvm.annotations`");
            self.part.tally.add(NEWER, Subject::Word(name), attribute.name, help);
        }
        if !grid_constants.is_empty() {
            pairs.push(format!("!\"grid_constant\", !{{{}}}", grid_constants.join(", ")));
        }
        if let Some(function) = outline.global(header.name).filter(|_| !pairs.is_empty()) {
            let (of, name) =
                (outline.goal.pointer(0, function.pointee.clone()), lex::spelled(header.name.of(text)));
            self.part.annotations.extend(pairs.iter().map(|pair| format!("!{{{of} {name}, {pair}}}")));
        }
    }

    /// Respells the keys of a node that `!nvvm.annotations` lists.
    pub(super) fn annotation(&mut self, statement: Span, parts: &[Span]) {
        let text = self.text;
        if !self.outline.is_annotation(statement) || !self.outline.cx.runs(NEWER) {
            return;
        }
        for (at, known) in misread_keys(self.reader, text, parts) {
            let help = known.map(|_| "now has the key that it knows").ok_or(IGNORED);
            self.part.tally.add(NEWER, Subject::Word(at.of(text)), at, help);
            known.into_iter().for_each(|key| self.draft.replace(at, format!("!\"{key}\"")));
        }
    }
}

/// The lines of named metadata to add: those that list `annotations`, and libNVVM's version.
pub(super) fn named_metadata<'a>(
    outline: &Outline<'a>,
    annotations: Vec<String>,
    tally: &mut Tally<'a>,
) -> Option<String> {
    let is_for_libnvvm = outline.goal.reader.is_libnvvm && outline.cx.runs(LIBNVVM);
    let mut lists = vec![("nvvm.annotations", annotations)];
    if is_for_libnvvm && outline.lists.iter().all(|(name, _)| *name != b"nvvmir.version") {
        let subject = Subject::Described("a module without `!nvvmir.version`");
        tally.add(
            LIBNVVM,
            subject,
            outline.triple.unwrap_or(Span::at(outline.first_statement)),
            Ok("now 2.0"),
        );
        lists.push(("nvvmir.version", vec![VERSION.to_owned()]));
    }
    let mut numbers = outline.nodes.keys().max().map_or(0, |&last| u64::from(last) + 1)..;
    let mut lines = Vec::new();
    // A second statement of a list adds to the first.
    for (name, nodes) in lists.into_iter().filter(|(_, nodes)| !nodes.is_empty()) {
        let names = Vec::from_iter(numbers.by_ref().take(nodes.len()).map(|number| format!("!{number}")));
        lines.push(format!("!{name} = !{{{}}}", names.join(", ")));
        lines.extend(names.iter().zip(nodes).map(|(name, node)| format!("{name} = {node}")));
    }
    (!lines.is_empty()).then(|| lines.join("\n"))
}
