//! Debug records, and the metadata that a toolchain lacks. Lines and scopes stay, and a variable's place may go.

use ptxfix_ir::dialects::{self};
use ptxfix_syntax::ir::{Field, MetadataKind, MetadataOperand, Node, lex};

use super::constants::Position;
use super::statements::{Converter, DROPPED};
use super::tally::Subject;
use crate::fix::builder::Value;
use crate::rules::prelude::*;

impl Converter<'_, '_> {
    /// Converts what metadata wraps, and its nodes. Tells whether they still say where a variable is.
    pub(super) fn wrapped_values(&mut self, statement: &Statement) -> bool {
        for operand in &statement.other_operands {
            self.operand(operand, Position::Global);
            self.keep_exact(operand);
        }
        self.nodes(statement)
    }

    pub(super) fn debug_record(&mut self, statement: &Statement, word: Span, operands: &[Span]) {
        let lacking = self.lacks(b"record", word.of(self.module.text));
        if let Some(rule) = lacking.filter(|_| word.of(self.module.text) == b"#dbg_declare_value") {
            self.changed(rule, word, DROPPED);
            return self.editor.remove_statement(statement.span);
        } else if !self.wrapped_values(statement) || self.drops_variable(word, true) {
            return self.editor.remove_statement(statement.span);
        }
        let Some((location, others)) = operands.split_last() else { return };
        if !self.converts(Form::DEBUG_RECORD, word, "now a call of `llvm.dbg.*`") {
            return;
        }
        let (kind, count) = match word.of(self.module.text) {
            b"#dbg_declare" => ("declare", 3),
            b"#dbg_label" => ("label", 1),
            b"#dbg_assign" if self.lacks(b"node", b"DIAssignID").is_none() => ("assign", 6),
            _ => ("value", 3),
        };
        let operands = others.iter().take(count);
        let arguments = Vec::from_iter(
            operands.map(|&operand| Value::constant(&Type::Metadata, self.editor.take(operand))),
        );
        let location = self.editor.take(*location);
        let call = self.editor.build(Place::Before, |builder| {
            let nothing = builder.call(&format!("llvm.dbg.{kind}"), &Type::Void, &arguments);
            builder.take_definition(&nothing)
        });
        self.editor.replace(statement.span, format!("{call}, !dbg {location}"));
    }

    pub(super) fn metadata(&mut self, statement: &Statement, operands: &[MetadataOperand]) {
        self.wrapped_values(statement);
        match (operands, operands.get(1).and_then(|key| self.module.string(key.kind)).as_deref()) {
            ([behaviour, _, _], Some(_))
                if behaviour.kind == MetadataKind::Integer(8)
                    && self.converts(
                        Form::MINIMUM_FLAG,
                        behaviour.span,
                        "now merges to the maximum, as it did",
                    ) =>
            {
                self.editor.replace(behaviour.span, "i32 7")
            }
            ([first, word, ..], Some(b"expected"))
                if self.converts(Form::EXPECTED_WEIGHTS, word.span, DROPPED) =>
            {
                self.editor.replace(Span::new(first.span.end(), word.span.end()), "")
            }
            _ => {}
        }
    }

    /// Tells whether no expression and no list of values was lost.
    #[inline]
    pub(super) fn nodes(&mut self, statement: &Statement) -> bool {
        statement.nodes.iter().filter(|node| !self.node(node)).count() == 0
    }

    fn node(&mut self, node: &Node) -> bool {
        let (text, kind) = (self.module.text, node.name.of(self.module.text));
        if let Some(rule) = self.lacks(b"node", kind) {
            self.changed(rule, node.name, "now a plainer node");
            let plainer = match kind {
                b"DIArgList" | b"DIAssignID" => "!{}",
                b"DICommonBlock" => "!DINamespace(scope: null)",
                b"DIGenericSubrange" => "!DISubrange(count: -1)",
                _ => "!DIBasicType(tag: DW_TAG_unspecified_type, name: \"unknown\")",
            };
            self.editor.replace(node.span, plainer);
            return kind != b"DIArgList";
        }
        if kind == b"DIExpression" {
            let mut operands = node.fields.iter().map(|operand| operand.value.span);
            let lacked = operands.find_map(|word| Some((self.lacks_word(word)?, word)));
            if let Some((rule, operator)) = lacked {
                self.changed(rule, operator, "the debugger loses this variable's place");
                self.editor.replace(node.span, "!DIExpression()");
            }
            return lacked.is_none();
        }
        let fields = || node.fields.iter().filter(|field| !field.name.is_empty());
        let changes = Vec::from_iter(fields().map(|field| self.field(kind, field)));
        let has = |name: &[u8]| fields().any(|field| field.name.of(text) == name);
        let is_class = || {
            fields()
                .any(|field| matches!(field.value.span.of(text), b"DW_TAG_class_type" | b"DW_TAG_union_type"))
        };
        let missing = match kind {
            b"DIGlobalVariable"
                if !has(b"name") && self.converts(Form::UNNAMED_VARIABLE, node.name, "now has one") =>
            {
                Some("name: \"unnamed\"")
            }
            b"DICompositeType"
                if is_class()
                    && !has(b"file")
                    && self.converts(Form::CLASS_WITHOUT_FILE, node.name, "now has one") =>
            {
                Some("file: !DIFile(filename: \"unknown\", directory: \"\")")
            }
            b"DISubrange" if !has(b"count") && self.lacks(kind, b"upperBound").is_some() => Some("count: -1"),
            _ => None,
        };
        if missing.is_some() || changes.iter().any(Option::is_some) {
            let kept = fields().zip(changes).map(|(field, change)| {
                change.unwrap_or_else(|| self.editor.take(field.name.to(field.value.span)))
            });
            let kept =
                Vec::from_iter(kept.chain(missing.map(str::to_owned)).filter(|field| !field.is_empty()));
            self.editor
                .replace(Span::new(node.name.end(), node.span.end()), format!("({})", kept.join(", ")));
        }
        true
    }

    fn lacks_word(&self, word: Span) -> Option<RuleId> {
        dialects::in_debug_info(word.of(self.module.text)).and_then(|(start, rest)| self.lacks(start, rest))
    }

    /// What a field becomes, with its name, if it changes.
    fn field(&mut self, kind: &[u8], field: &Field) -> Option<String> {
        let (text, at) = (self.module.text, field.value.span);
        let (name, value) = (field.name.of(text), at.of(text));
        if let Some(rule) = self.lacks(kind, name) {
            let older = match name {
                b"spFlags" => subprogram_flags(text, &field.words),
                b"sourceLanguageName" => format!("language: {}", older_language(value)),
                _ => String::new(),
            };
            let how = if older.is_empty() { DROPPED } else { "now in the older spelling" };
            self.changed(rule, field.name, how);
            return Some(older);
        }
        let older = match (name, value) {
            (b"size" | b"offset", [b'!', ..]) if self.converts(Form::COMPUTED_SIZE, at, DROPPED) => {
                return Some(String::new());
            }
            (b"retainedNodes", _) => {
                let is_lacked = !self.toolchain.reads(Form::RETAINED_ENTITY)
                    && matches!(field.value.kind, MetadataKind::Node(tuple) if self.module.retains_entity(tuple));
                return (is_lacked && self.converts(Form::RETAINED_ENTITY, at, "the list is dropped"))
                    .then(String::new);
            }
            (b"tag", b"DW_TAG_variable")
                if kind == b"DIDerivedType"
                    && self.converts(Form::STATIC_MEMBER, at, "now `DW_TAG_member`") =>
            {
                "DW_TAG_member".to_owned()
            }
            (b"emissionKind", _) => {
                self.changed(self.lacks(name, value)?, at, "now `LineTablesOnly`");
                "LineTablesOnly".to_owned()
            }
            (_, [b'D', ..]) => self.words(&field.words)?,
            _ => return None,
        };
        Some(format!("{}: {older}", lex::spelled(name)))
    }

    /// A language, a tag or a list of flags without what the toolchain lacks, if it lacks any.
    fn words(&mut self, words: &[Span]) -> Option<String> {
        let text = self.module.text;
        let words = || words.iter().copied();
        let (rule, first) = words().find_map(|word| Some((self.lacks_word(word)?, word)))?;
        let known = words().filter(|&word| self.lacks_word(word).is_none());
        let kept = Vec::from_iter(known.map(|word| lex::spelled(word.of(text))));
        let (older, how) = match first.of(text) {
            language if language.starts_with(b"DW_LANG_") => {
                (older_language(language).to_owned(), "now the nearest language that it knows")
            }
            [b'D', b'I', ..] | [b'D', b'W', b'_', b'C', ..] => {
                (if kept.is_empty() { "0".to_owned() } else { kept.join(" | ") }, DROPPED)
            }
            word => {
                self.part.tally.add(rule, Subject::Word(word), first, Err("compile without debug info"));
                return None;
            }
        };
        self.changed(rule, first, how);
        Some(older)
    }
}

fn older_language(word: &[u8]) -> &'static str {
    let has = |part: &str| memchr::memmem::find(word, part.as_bytes()).is_some();
    match () {
        () if ["plus_plus", "CPP", "HIP", "SYCL"].into_iter().any(has) => "DW_LANG_C_plus_plus_14",
        () if has("Fortran") => "DW_LANG_Fortran08",
        () if has("Rust") => "DW_LANG_Rust",
        () => "DW_LANG_C99",
    }
}

/// The fields that `spFlags` has replaced.
fn subprogram_flags(text: &[u8], flags: &[Span]) -> String {
    let has = |flag: &str| {
        flags.iter().any(|word| word.of(text).strip_prefix(b"DISPFlag") == Some(flag.as_bytes()))
    };
    let virtuality = match () {
        () if has("Virtual") => ", virtuality: DW_VIRTUALITY_virtual",
        () if has("PureVirtual") => ", virtuality: DW_VIRTUALITY_pure_virtual",
        () => "",
    };
    let [local, definition, optimized] = ["LocalToUnit", "Definition", "Optimized"].map(has);
    format!("isLocal: {local}, isDefinition: {definition}, isOptimized: {optimized}{virtuality}")
}
