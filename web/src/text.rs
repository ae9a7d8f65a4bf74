//! Small pieces of wording that the panels share.

use ptxfix::Class;
use yew::prelude::*;

/// A message from the core, with what stands between backticks as code.
pub fn prose(text: &str) -> Html {
    let part = |(index, part): (usize, &str)| {
        if index % 2 == 1 { html!(<code>{part}</code>) } else { html!({ part }) }
    };
    text.split('`').enumerate().map(part).collect()
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn css_class(class: Class) -> &'static str {
    match class {
        Class::Comment => "comment",
        Class::Keyword => "keyword",
        Class::Type => "type",
        Class::Symbol => "symbol",
        Class::Register => "register",
        Class::Literal => "literal",
        Class::Metadata => "metadata",
        _ => "",
    }
}
