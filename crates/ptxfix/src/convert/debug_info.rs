//! Debug records, and the metadata that a reader lacks. Lines and scopes stay, and a variable's place may go.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::lex::{self, Kind};
use ptxfix_syntax::ir::{Details, Field, Node};

use super::constants::Place;
use super::statements::{Converter, DROPPED};
use super::tally::Subject;
use crate::analysis::ir::{is_minimum_flag, retains_entity};
use crate::fix::RuleId;
use crate::target::dialects::{self, Form};

impl Converter<'_> {
    /// Converts what metadata wraps, and its nodes. Tells whether they still say where a variable is.
    pub(super) fn wrapped_values(&mut self, details: &Details) -> bool {
        for operand in &details.operands {
            self.operand(operand, Place::Global);
            self.keep_exact(operand);
        }
        self.nodes(details)
    }

    pub(super) fn debug_record(&mut self, statement: Span, operands: &[Span], details: &Details) {
        let word = lex::token(self.text, statement.start()).span;
        if let Some(rule) =
            self.lacks(b"record", word.of(self.text)).filter(|_| word.of(self.text) == b"#dbg_declare_value")
        {
            self.changed(rule, word, DROPPED);
            return self.draft.remove_statement(statement);
        } else if !self.wrapped_values(details) || self.drops_variable(word) {
            return self.draft.remove_statement(statement);
        }
        let Some((location, others)) = operands.split_last() else { return };
        if !self.converts(Form::DEBUG_RECORD, word, "now a call of `llvm.dbg.*`") {
            return;
        }
        let (kind, count) = match word.of(self.text) {
            b"#dbg_declare" => ("declare", 3),
            b"#dbg_label" => ("label", 1),
            b"#dbg_assign" if self.lacks(b"node", b"DIAssignID").is_none() => ("assign", 6),
            _ => ("value", 3),
        };
        let arguments = Vec::from_iter(
            others.iter().take(count).map(|&operand| format!("metadata {}", self.draft.take(operand))),
        );
        let location = self.draft.take(*location);
        self.draft.replace(
            statement,
            format!("call void @llvm.dbg.{kind}({}), !dbg {location}", arguments.join(", ")),
        );
        let declaration = || format!("declare void @llvm.dbg.{kind}({})", vec!["metadata"; count].join(", "));
        self.part.added.entry(format!("llvm.dbg.{kind}")).or_insert_with(declaration);
    }

    pub(super) fn metadata(&mut self, parts: &[Span], details: &Details) {
        self.wrapped_values(details);
        match parts {
            [behaviour, ..]
                if is_minimum_flag(self.text, parts)
                    && self.converts(
                        Form::MINIMUM_FLAG,
                        *behaviour,
                        "now merges to the maximum, as it did",
                    ) =>
            {
                self.draft.replace(*behaviour, "i32 7")
            }
            [_, word, ..]
                if word.of(self.text) == b"!\"expected\""
                    && self.converts(Form::EXPECTED_WEIGHTS, *word, DROPPED) =>
            {
                self.draft.remove_item(*word)
            }
            _ => {}
        }
    }

    /// Tells whether no expression and no list of values was lost.
    #[inline]
    pub(super) fn nodes(&mut self, details: &Details) -> bool {
        details.nodes.iter().filter(|&&node| !self.node(node, details)).count() == 0
    }

    fn node(&mut self, node: Node, details: &Details) -> bool {
        let (text, kind) = (self.text, node.name.of(self.text));
        if let Some(rule) = self.lacks(b"node", kind) {
            self.changed(rule, node.name, "now a plainer node");
            self.draft.replace(
                node.span,
                match kind {
                    b"DIArgList" | b"DIAssignID" => "!{}",
                    b"DICommonBlock" => "!DINamespace(scope: null)",
                    b"DIGenericSubrange" => "!DISubrange(count: -1)",
                    _ => "!DIBasicType(tag: DW_TAG_unspecified_type, name: \"unknown\")",
                },
            );
            return kind != b"DIArgList";
        }
        if kind == b"DIExpression" {
            let lacked = details
                .fields_of(node)
                .find_map(|operand| Some((self.lacks_word(operand.value)?, operand.value)));
            if let Some((rule, operator)) = lacked {
                self.changed(rule, operator, "the debugger loses this variable's place");
                self.draft.replace(node.span, "!DIExpression()");
            }
            return lacked.is_none();
        }
        let fields = || details.fields_of(node).filter(|field| !field.name.is_empty());
        let changes = Vec::from_iter(fields().map(|field| self.field(kind, field)));
        let has = |name: &[u8]| fields().any(|field| field.name.of(text) == name);
        let is_class = || {
            fields().any(|field| matches!(field.value.of(text), b"DW_TAG_class_type" | b"DW_TAG_union_type"))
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
            let kept = fields()
                .zip(changes)
                .map(|(field, change)| change.unwrap_or_else(|| self.draft.take(field.name.to(field.value))));
            let kept =
                Vec::from_iter(kept.chain(missing.map(str::to_owned)).filter(|field| !field.is_empty()));
            self.draft.replace(Span::new(node.name.end(), node.span.end()), format!("({})", kept.join(", ")));
        }
        true
    }

    fn lacks_word(&self, word: Span) -> Option<RuleId> {
        dialects::in_debug_info(word.of(self.text)).and_then(|(start, rest)| self.lacks(start, rest))
    }

    /// What a field becomes, with its name, if it changes.
    fn field(&mut self, kind: &[u8], field: Field) -> Option<String> {
        let (text, at) = (self.text, field.value);
        let (name, value) = (field.name.of(text), at.of(text));
        if let Some(rule) = self.lacks(kind, name) {
            let older = match name {
                b"spFlags" => subprogram_flags(text, at),
                b"sourceLanguageName" => format!("language: {}", older_language(value)),
                _ => String::new(),
            };
            self.changed(
                rule,
                field.name,
                if older.is_empty() { DROPPED } else { "now in the older spelling" },
            );
            return Some(older);
        }
        let older = match (name, value) {
            (b"size" | b"offset", [b'!', ..]) if self.converts(Form::COMPUTED_SIZE, at, DROPPED) => {
                return Some(String::new());
            }
            (b"retainedNodes", _) => {
                let is_lacked = !Form::RETAINED_ENTITY.releases().has(self.reader.release)
                    && retains_entity(text, at, |number| self.outline.nodes.get(&number).copied());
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
            (_, [b'D', ..]) => self.words(at)?,
            _ => return None,
        };
        Some(format!("{}: {older}", lex::spelled(name)))
    }

    /// A language, a tag or a list of flags without what the reader lacks, if it lacks any.
    fn words(&mut self, value: Span) -> Option<String> {
        let text = self.text;
        let words = || {
            lex::tokens(text, value).filter(|token| token.kind != Kind::Mark(b'|')).map(|token| token.span)
        };
        let (rule, first) = words().find_map(|word| Some((self.lacks_word(word)?, word)))?;
        let kept = Vec::from_iter(
            words().filter(|&word| self.lacks_word(word).is_none()).map(|word| lex::spelled(word.of(text))),
        );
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
fn subprogram_flags(text: &[u8], flags: Span) -> String {
    let has = |flag: &str| {
        lex::tokens(text, flags)
            .any(|token| token.span.of(text).strip_prefix(b"DISPFlag") == Some(flag.as_bytes()))
    };
    let virtuality = match () {
        () if has("Virtual") => ", virtuality: DW_VIRTUALITY_virtual",
        () if has("PureVirtual") => ", virtuality: DW_VIRTUALITY_pure_virtual",
        () => "",
    };
    format!(
        "isLocal: {}, isDefinition: {}, isOptimized: {}{virtuality}",
        has("LocalToUnit"),
        has("Definition"),
        has("Optimized")
    )
}
