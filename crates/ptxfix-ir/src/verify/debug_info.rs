//! Metadata: the fields of debug info, and the few tuples that releases differ on.

use ptxfix_syntax::ir::{Field, MetadataKind, MetadataOperand, Node, lex};
use ptxfix_syntax::text::quoted;

use super::{ErrorKind, Verifier};
use crate::dialects::{self, Form};
use crate::metadata;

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

impl Verifier<'_> {
    pub(super) fn tuple(&mut self, operands: &[MetadataOperand]) {
        let key = operands.get(1).and_then(|key| metadata::string(self.text, key.kind));
        match (operands, key.as_deref()) {
            ([behaviour, _, _], Some(_)) if behaviour.kind == MetadataKind::Integer(8) => {
                self.form(Form::MINIMUM_FLAG, behaviour.span)
            }
            ([_, key, ..], Some(b"expected")) => self.form(Form::EXPECTED_WEIGHTS, key.span),
            _ => {}
        }
    }

    pub(super) fn node(&mut self, node: &Node) {
        let (text, kind) = (self.text, node.name.of(self.text));
        if !self.known_word(b"node", node.name, || "kind of metadata".to_owned()) {
            return;
        } else if matches!(kind, b"DIExpression" | b"DIArgList") {
            return node.fields.iter().for_each(|operand| self.debug_words(operand));
        }
        for (index, field) in node.fields.iter().enumerate() {
            let (name, value) = (field.name.of(text), field.value.span.of(text));
            if name.is_empty() {
                let message = format!("{} needs the name of its field before it", quoted(value));
                self.report(ErrorKind::Word, field.value.span, message);
            } else if !self.known_word(kind, field.name, || format!("field of {}", quoted(kind))) {
                // Its value has no known kind, and the fields may be too many to compare.
                return;
            } else if node.fields[..index].iter().any(|other| other.name.of(text) == name) {
                self.report(ErrorKind::Word, field.name, format!("this node has {} twice", quoted(name)));
                return;
            } else if let Some((wanted, false)) = takes(name, value) {
                self.report(ErrorKind::Word, field.value.span, format!("{} takes {wanted}", quoted(name)));
            }
            match (name, value) {
                (b"size" | b"offset", [b'!', ..]) => self.form(Form::COMPUTED_SIZE, field.value.span),
                (b"tag", b"DW_TAG_variable") if kind == b"DIDerivedType" => {
                    self.form(Form::STATIC_MEMBER, field.value.span)
                }
                (b"retainedNodes", _) if let MetadataKind::Node(tuple) = field.value.kind => {
                    self.deferred.retained.push((field.value.span, tuple))
                }
                (b"emissionKind", [b'A'..=b'Z', ..]) => {
                    _ = self.known_word(name, field.value.span, || "kind of emission".to_owned())
                }
                _ => self.debug_words(field),
            }
        }
        if kind == b"DIGlobalVariable" && node.fields.iter().all(|field| field.name.of(text) != b"name") {
            self.form(Form::UNNAMED_VARIABLE, node.name);
        }
    }

    /// Such as `DW_TAG_member`, or `DIFlagPublic | DIFlagVirtual`.
    fn debug_words(&mut self, field: &Field) {
        let text = self.text;
        for &word in &field.words {
            let Some((start, rest)) = dialects::in_debug_info(word.of(text)) else { continue };
            // The table has no vendor's own words, which start in capitals.
            let is_open = matches!(start, b"DW_OP_" | b"DW_CC_")
                || matches!(start, b"DW_TAG_" | b"DW_ATE_")
                    && rest.first().is_some_and(u8::is_ascii_uppercase);
            if !self.word(start, rest, word) && !is_open {
                let meant = dialects::nearest(start, rest).map(|meant| [start, meant].concat());
                let message = format!("{} is no word of debug info", quoted(word.of(text)));
                self.report(ErrorKind::Word, word, message).suggest(meant.as_deref());
            }
        }
    }
}
