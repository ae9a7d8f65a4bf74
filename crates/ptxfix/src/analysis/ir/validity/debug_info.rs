//! Metadata: the fields of debug info, and the few tuples that releases differ on.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::lex;
use ptxfix_syntax::ir::{Details, Field, Node};

use super::{Checker, Fault};
use crate::target::dialects::{self, Form};
use crate::text::quoted;

/// Whether a tuple is a module flag with the behaviour 8.
pub(crate) fn is_minimum_flag(text: &[u8], parts: &[Span]) -> bool {
    matches!(parts, [behaviour, name, _] if behaviour.of(text) == b"i32 8" && name.of(text).starts_with(b"!\""))
}

/// What a field takes, where all nodes that have it agree, and whether a value is that.
fn takes(field: &[u8], value: &[u8]) -> Option<(&'static str, bool)> {
    Some(match field {
        b"name" | b"linkageName" | b"filename" | b"directory" | b"producer" | b"identifier" | b"checksum" => {
            ("a string", value[0] == b'"')
        }
        b"line" | b"column" | b"scopeLine" | b"arg" | b"align" | b"runtimeVersion" | b"virtualIndex" => {
            ("a number", lex::integer(value).is_some())
        }
        b"isLocal" | b"isDefinition" | b"isOptimized" | b"isUnsigned" | b"splitDebugInlining" => {
            ("`true` or `false`", matches!(value, b"true" | b"false"))
        }
        b"scope" | b"file" | b"unit" | b"baseType" | b"elements" | b"types" | b"retainedNodes" | b"var"
        | b"expr" | b"inlinedAt" | b"entity" | b"templateParams" | b"declaration" => {
            ("a node such as `!5`", !matches!(value[0], b'"' | b'0'..=b'9' | b'-' | b'D'))
        }
        _ => return None,
    })
}

impl Checker<'_> {
    pub(super) fn tuple(&mut self, statement: Span, parts: &[Span]) {
        self.body = None;
        self.defer_node(statement);
        if is_minimum_flag(self.text, parts) {
            self.form(Form::MINIMUM_FLAG, parts[0]);
        } else if let Some(&word) = parts.get(1).filter(|word| word.of(self.text) == b"!\"expected\"") {
            self.form(Form::EXPECTED_WEIGHTS, word);
        }
    }

    pub(super) fn debug_info(&mut self, details: &Details) {
        for &node in &details.nodes {
            if self.known_word(b"node", node.name, || "kind of metadata".to_owned()) {
                self.node(node, details);
            }
        }
    }

    fn node(&mut self, node: Node, details: &Details) {
        let (text, kind) = (self.text, node.name.of(self.text));
        if matches!(kind, b"DIExpression" | b"DIArgList") {
            return details.fields_of(node).for_each(|operand| self.debug_words(operand));
        }
        for field in details.fields_of(node) {
            let (name, value) = (field.name.of(text), field.value.of(text));
            if name.is_empty() {
                self.report(
                    Fault::Word,
                    field.value,
                    format!("{} needs the name of its field before it", quoted(value)),
                );
            } else if !self.known_word(kind, field.name, || format!("field of {}", quoted(kind))) {
                // Its value has no known kind, and the fields may be too many to compare.
                return;
            } else if details
                .fields_of(node)
                .take_while(|other| other.name < field.name)
                .any(|other| other.name.of(text) == name)
            {
                self.report(Fault::Word, field.name, format!("this node has {} twice", quoted(name)));
                return;
            } else if let Some((wanted, false)) = takes(name, value) {
                self.report(Fault::Word, field.value, format!("{} takes {wanted}", quoted(name)));
            }
            match (name, value) {
                (b"size" | b"offset", [b'!', ..]) => self.form(Form::COMPUTED_SIZE, field.value),
                (b"tag", b"DW_TAG_variable") if kind == b"DIDerivedType" => {
                    self.form(Form::STATIC_MEMBER, field.value)
                }
                (b"retainedNodes", _) => self.defer_retained(field.value),
                (b"emissionKind", [b'A'..=b'Z', ..]) => {
                    _ = self.known_word(name, field.value, || "kind of emission".to_owned())
                }
                _ => self.debug_words(field),
            }
        }
        if kind == b"DIGlobalVariable" && details.fields_of(node).all(|field| field.name.of(text) != b"name")
        {
            self.form(Form::UNNAMED_VARIABLE, node.name);
        }
    }

    /// Such as `DW_TAG_member`, or `DIFlagPublic | DIFlagVirtual`.
    fn debug_words(&mut self, field: Field) {
        let text = self.text;
        if text[field.value.start()] != b'D' {
            return;
        }
        for word in lex::tokens(text, field.value).map(|token| token.span) {
            let Some((start, rest)) = dialects::in_debug_info(word.of(text)) else { continue };
            // The table has no vendor's own words, which start in capitals.
            let is_open = matches!(start, b"DW_OP_" | b"DW_CC_")
                || matches!(start, b"DW_TAG_" | b"DW_ATE_")
                    && rest.first().is_some_and(u8::is_ascii_uppercase);
            if !self.word(start, rest, word) && !is_open {
                let meant = dialects::nearest(start, rest).map(|meant| [start, meant].concat());
                self.report(Fault::Word, word, format!("{} is no word of debug info", quoted(word.of(text))))
                    .suggest(meant.as_deref());
            }
        }
    }
}
