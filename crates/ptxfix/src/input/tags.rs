//! Finds code between the tags of a wiki, a forum or a tracker, such as `<pre>` or `[code]`.

use memchr::memmem;
use ptxfix_syntax::Span;

use super::block::{self, Block};
use super::reading::Litter;

/// How an opening tag starts, what ends it after any attributes, and the closing tag. Their case does not matter.
type Tag = (&'static str, &'static str, &'static str);

const TAGS: [Tag; 14] = [
    ("<pre", ">", "</pre>"),
    ("<code", ">", "</code>"),
    ("<nowiki", ">", "</nowiki>"),
    ("<syntaxhighlight", ">", "</syntaxhighlight>"),
    ("<source", ">", "</source>"),
    ("[code", "]", "[/code]"),
    ("[pre", "]", "[/pre]"),
    ("{code", "}", "{code}"),
    ("{noformat", "}", "{noformat}"),
    ("{{{", "", "}}}"),
    ("#+begin_src", "\n", "#+end_src"),
    ("#+begin_example", "\n", "#+end_example"),
    ("\\begin{verbatim}", "", "\\end{verbatim}"),
    ("\\begin{lstlisting}", "\n", "\\end{lstlisting}"),
];

/// The tags of HTML, inside which an entity stands for a character.
const HTML: [&str; 3] = ["<pre", "<code", "<nowiki"];
const ENTITIES: [(&str, &str); 7] = [
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&amp;", "&"),
    ("&quot;", "\""),
    ("&#34;", "\""),
    ("&#39;", "'"),
    ("&#x27;", "'"),
];

/// A text with tags has its first one this near to its start, so a large module is not searched to its end.
const LONGEST_PROSE: usize = 1 << 16;
const LONGEST_ATTRIBUTES: usize = 200;

pub(super) fn find(text: &[u8]) -> Option<Block> {
    let (first, _) = next_opening(&text[..text.len().min(LONGEST_PROSE)], 0)?;
    if block::is_in_code(&text[..first.start()]) {
        return None;
    }
    // Each stretch of the text, with its tag if it stands between tags.
    let (mut stretches, mut from) = (Vec::new(), 0);
    while let Some((mut open, mut tag)) = next_opening(text, from) {
        stretches.push((Span::new(from, open.start()), None));
        // Of nested tags such as `<pre><code>`, the innermost counts.
        while let Some(inner) = opening_at(text, text.len() - text[open.end()..].trim_ascii_start().len()) {
            (open, tag) = inner;
        }
        let (opener, _, closer) = tag;
        let end = closing(text, open.end(), closer);
        stretches.push((block::without_edge_lines(text, Span::new(open.end(), end)), Some(opener)));
        from = (end + closer.len()).min(text.len());
    }
    stretches.push((Span::new(from, text.len()), None));
    stretches.retain(|(span, _)| block::is_code(span.of(text)));
    // Where the longest code is outside the tags, they only quote a line of it.
    let &(code, Some(opener)) = stretches.iter().rev().max_by_key(|(span, _)| span.len())? else {
        return None;
    };
    let others = stretches.iter().filter(|(span, _)| *span != code).map(|(span, _)| span.start()).collect();
    let cuts = if HTML.contains(&opener) { entities(text, code) } else { Vec::new() };
    Some(Block { code, surroundings: "the tags of a wiki or a forum", others, cuts, escape: None })
}

fn has_at(text: &[u8], at: usize, word: &str) -> bool {
    text.get(at..at + word.len()).is_some_and(|found| found.eq_ignore_ascii_case(word.as_bytes()))
}

fn next_opening(text: &[u8], from: usize) -> Option<(Span, Tag)> {
    (from..text.len()).filter(|&at| b"<[{#\\".contains(&text[at])).find_map(|at| opening_at(text, at))
}

/// The opening tag that starts at an offset, with its attributes.
fn opening_at(text: &[u8], start: usize) -> Option<(Span, Tag)> {
    let tag @ (opener, ending, _) = TAGS.into_iter().find(|(opener, ..)| has_at(text, start, opener))?;
    let after = start + opener.len();
    let near = &text[after..text.len().min(after + LONGEST_ATTRIBUTES)];
    let attributes = &near[..memmem::find(near, ending.as_bytes())?];
    let is_whole_word = matches!(attributes.first(), None | Some(b' ' | b'=' | b':' | b'[' | b'\r'));
    (is_whole_word && !attributes.contains(&b'\n'))
        .then(|| (Span::new(start, after + attributes.len() + ending.len()), tag))
}

/// Where the closing tag starts, or else the text ends. An initializer may have three braces too, and those are
/// followed by a `;`, a `,` or a fourth.
fn closing(text: &[u8], from: usize, closer: &str) -> usize {
    let ends_line = |at: usize| matches!(text.get(at + closer.len()), None | Some(b'\r' | b'\n'));
    let mut starts = memchr::memchr_iter(closer.as_bytes()[0], &text[from..]).map(|at| from + at);
    starts.find(|&at| has_at(text, at, closer) && (closer != "}}}" || ends_line(at))).unwrap_or(text.len())
}

fn entities(text: &[u8], code: Span) -> Vec<(Span, Litter)> {
    let entity = |at: usize| {
        let (name, character) =
            ENTITIES.into_iter().find(|(name, _)| text[at..code.end()].starts_with(name.as_bytes()))?;
        Some((Span::new(at, at + name.len()), Litter::Entity(character)))
    };
    memchr::memchr_iter(b'&', code.of(text)).filter_map(|at| entity(code.start() + at)).collect()
}
