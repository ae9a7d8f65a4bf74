//! The definitions in `runtime/`, ready to be copied into a module.

use std::sync::LazyLock;

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::lex::{self, Kind};
use ptxfix_syntax::ir::{Parser, Signature, StatementKind};
use ptxfix_syntax::span::line_start;
use rustc_hash::FxHashMap;

const FILES: [&str; 8] = [
    include_str!("../../runtime/complex.ll"),
    include_str!("../../runtime/ending.ll"),
    include_str!("../../runtime/heap.ll"),
    include_str!("../../runtime/int128.ll"),
    include_str!("../../runtime/long_double.ll"),
    include_str!("../../runtime/output.ll"),
    include_str!("../../runtime/statics.ll"),
    include_str!("../../runtime/strings.ll"),
];

/// A function or a constant.
pub(crate) struct Item {
    pub name: &'static str,
    /// Nothing for a constant.
    pub signature: Option<Signature>,
    /// With the comment above it. Nothing for what is only declared.
    definition: Option<&'static str>,
    uses: Vec<&'static str>,
}

static ITEMS: LazyLock<FxHashMap<&str, Item>> =
    LazyLock::new(|| FILES.into_iter().flat_map(read).map(|item| (item.name, item)).collect());

fn read(file: &'static str) -> Vec<Item> {
    let (mut items, mut start) = (Vec::<Item>::new(), 0);
    let name = |token: Span| &file[token.start() + 1..token.end()];
    for statement in Parser::new(file.as_bytes()) {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Function(header) => {
                start = with_comment(file.as_bytes(), span.start());
                let signature = Some(Signature::clone(&header.signature));
                items.push(Item { name: name(header.name), signature, definition: None, uses: Vec::new() });
            }
            StatementKind::Global(global) => {
                let definition = Some(&file[span.range()]);
                items.push(Item { name: name(global.name), signature: None, definition, uses: Vec::new() });
            }
            kind => {
                let function = items.last_mut().expect("only a function has other statements");
                function.uses.extend(statement.globals().map(name));
                function.definition =
                    matches!(kind, StatementKind::FunctionEnd).then(|| &file[start..span.end()]);
            }
        }
    }
    items
}

/// Where the lines of comment start that stand right above a line.
pub(crate) fn with_comment(text: &[u8], line: usize) -> usize {
    let above = |&start: &usize| {
        let previous = line_start(text, start.checked_sub(1)?);
        (text[start - 1] == b'\n' && text[previous] == b';').then_some(previous)
    };
    std::iter::successors(Some(line), above).last().unwrap_or(line)
}

/// The function that `ptxfix_` and a stem name.
pub(crate) fn function(stem: &str) -> &'static Item {
    &ITEMS[&format!("ptxfix_{stem}")[..]]
}

impl Item {
    pub fn is_defined(&self) -> bool {
        self.definition.is_some()
    }

    /// Itself, and all that it uses, near or far.
    pub fn closure(&'static self) -> Vec<&'static Self> {
        let (mut found, mut next) = (vec![self], 0);
        while let Some(&item) = found.get(next) {
            for name in &item.uses {
                if found.iter().all(|known| known.name != *name) {
                    found.push(&ITEMS[name]);
                }
            }
            next += 1;
        }
        found
    }

    /// Its definition, for a module with or without opaque pointers.
    pub fn lines(&self, opaque_pointers: bool) -> Vec<String> {
        let text = self.definition.unwrap_or_default();
        let spelled = if opaque_pointers { with_opaque_pointers(text) } else { text.to_owned() };
        spelled.lines().map(str::to_owned).collect()
    }
}

/// The files point only to integers, to arrays of them, and to such pointers.
fn with_opaque_pointers(text: &str) -> String {
    let (mut spelled, mut copied) = (String::new(), 0);
    // Where the last type and the last array start in `spelled`.
    let (mut type_start, mut array_start) = (0, 0);
    for token in lex::tokens(text.as_bytes(), Span::new(0, text.len())) {
        spelled += &text[copied..token.span.start()];
        copied = token.span.end();
        match token.kind {
            Kind::Mark(b'*') => {
                spelled.replace_range(type_start.., "ptr");
                continue;
            }
            Kind::Mark(b'[') => array_start = spelled.len(),
            Kind::Mark(b']') => type_start = array_start,
            _ => type_start = spelled.len(),
        }
        spelled += &text[token.span.range()];
    }
    spelled
}
