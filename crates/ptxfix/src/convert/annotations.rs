//! Named metadata that a reader needs: what `!nvvm.annotations` says of kernels, and libNVVM's version.
//!
//! Since release 21, launch bounds are attributes. An older reader takes those for strings that mean nothing.

use std::borrow::Cow;

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::lex::{self, Kind};
use rustc_hash::FxHashSet;

use super::outline::Outline;
use super::tally::{Subject, Tally};
use super::{LIBNVVM, NEWER};
use crate::analysis::ir::{Module, nodes_of_tuple};
use crate::target::Reader;

/// Each attribute, the start of its annotations, and whether it has one for each axis.
const BOUNDS: [(&str, &str, bool); 6] = [
    ("\"nvvm.maxntid\"", "maxntid", true),
    ("\"nvvm.reqntid\"", "reqntid", true),
    ("\"nvvm.cluster_dim\"", "cluster_dim_", true),
    ("\"nvvm.minctasm\"", "minctasm", false),
    ("\"nvvm.maxnreg\"", "maxnreg", false),
    ("\"nvvm.maxclusterrank\"", "maxclusterrank", false),
];
const FIRST_WITH_ATTRIBUTES: u32 = 21;
const FIRST_WITH_CLUSTERS: u32 = 20;

pub(super) fn are_needed(reader: Reader, module: &Module<'_>) -> bool {
    reader.release < FIRST_WITH_ATTRIBUTES
        && BOUNDS.iter().any(|(name, ..)| module.attribute_values(name).next().is_some())
}

/// Whether an attribute becomes annotations.
pub(super) fn is_moved(outline: &Outline<'_>, name: &[u8]) -> bool {
    let reader = outline.goal.reader;
    let is_lost =
        name == BOUNDS[2].0.as_bytes() && !reader.is_libnvvm && reader.release < FIRST_WITH_CLUSTERS;
    name.starts_with(b"\"nvvm.")
        && reader.release < FIRST_WITH_ATTRIBUTES
        && !is_lost
        && outline.cx.runs(NEWER)
        && BOUNDS.iter().any(|(own, ..)| own.as_bytes() == name)
}

/// The lines to add.
pub(super) fn missing<'a>(outline: &Outline<'a>, tally: &mut Tally<'a>) -> Option<String> {
    let (text, is_for_libnvvm) = (outline.text, outline.goal.reader.is_libnvvm && outline.cx.runs(LIBNVVM));
    let (marked, mut annotations) = (marked_kernels(outline), Vec::new());
    for function in &outline.definitions {
        let mut pairs = Vec::new();
        if is_for_libnvvm && function.is_kernel && !marked.contains(&*lex::decode(text, function.name)) {
            let subject = Subject::Described("a kernel that `!nvvm.annotations` does not list");
            tally.add(LIBNVVM, subject, function.name, Ok("now listed there"));
            pairs.push("!\"kernel\", i32 1".to_owned());
        }
        let groups = function.attributes.iter().filter_map(|group| outline.groups.get(group.name.of(text)));
        for attribute in function
            .attributes
            .iter()
            .chain(groups.flatten())
            .filter(|_| outline.goal.reader.release < FIRST_WITH_ATTRIBUTES)
        {
            let name = attribute.name.of(text);
            let Some((_, start, has_axes)) = BOUNDS.iter().find(|(own, ..)| own.as_bytes() == name) else {
                continue;
            };
            let sizes = attribute
                .value
                .unwrap_or_default()
                .of(text)
                .split(|&byte| byte == b',')
                .filter_map(lex::number);
            if is_moved(outline, name) {
                tally.add(NEWER, Subject::Word(name), attribute.name, Ok("now in `!nvvm.annotations`"));
                let axes = if *has_axes { &["x", "y", "z"][..] } else { &[""] };
                pairs.extend(
                    axes.iter().zip(sizes).map(|(axis, size)| format!("!\"{start}{axis}\", i32 {size}")),
                );
            } else {
                tally.add(
                    NEWER,
                    Subject::Word(name),
                    attribute.name,
                    Err("it would be ignored; use a newer llc"),
                );
            }
        }
        if let Some(global) = outline.global(function.name) {
            let subject = format!(
                "{} {}",
                outline.goal.pointer(0, global.pointee.clone()),
                lex::spelled(function.name.of(text))
            );
            annotations.extend(pairs.iter().map(|pair| format!("!{{{subject}, {pair}}}")));
        }
    }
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

/// NVVM IR 2.0, with debug info 3.1.
pub(super) const VERSION: &str = "!{i32 2, i32 0, i32 3, i32 1}";

/// The names of the functions that the annotations call kernels.
fn marked_kernels<'a>(outline: &Outline<'a>) -> FxHashSet<Cow<'a, [u8]>> {
    let text = outline.text;
    let lists = outline.lists.iter().filter(|(name, _)| *name == b"nvvm.annotations");
    let nodes = lists
        .flat_map(|&(_, list)| nodes_of_tuple(text, list))
        .filter_map(|number| outline.nodes.get(&number));
    let marking = nodes.filter(|node| memchr::memmem::find(node.of(text), b"!\"kernel\"").is_some());
    let subjects =
        marking.filter_map(|&node| lex::tokens(text, node).find(|token| token.kind == Kind::Global));
    subjects.map(|token| lex::decode(text, token.span)).collect()
}
