//! Copies instructions from `templates.txt`, which explains its own notation.

use std::fmt::Display;

use ptxfix_syntax::ir::{Parser, Signature, StatementKind};

use super::Builder;

/// The text of the template that has a name in its heading, and the arguments that the heading gives that name.
fn find(name: &str) -> Option<(&'static str, impl Iterator<Item = &'static str>)> {
    include_str!("templates.txt").split("\n= ").skip(1).find_map(|entry| {
        let (heading, body) = entry.split_once('\n')?;
        let words =
            heading.split(' ').map(|own| own.split(':')).find(|words| words.clone().next() == Some(name))?;
        Some((body, words.skip(1)))
    })
}

pub(crate) fn has_template(name: &str) -> bool {
    find(name).is_some()
}

/// Whether there is a template of some name, and it has a word.
pub(crate) fn template_has(name: &str, word: &str) -> bool {
    find(name).is_some_and(|(body, _)| body.contains(word))
}

impl Builder {
    /// Adds the lines of a template, with each value in the place of its `$NAME`. Gives nothing if there is none.
    pub fn template(&mut self, name: &str, values: &[(&str, &dyn Display)]) -> Option<()> {
        let (body, arguments) = find(name)?;
        let body = arguments
            .enumerate()
            .fold(body.to_owned(), |body, (index, word)| body.replace(&format!("${index}"), word));
        let body = values.iter().fold(body, |body, (name, value)| body.replace(name, &value.to_string()));
        for line in body.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let parsed = line.starts_with("declare ").then(|| Parser::new(line.as_bytes()).next());
            match parsed.flatten().map(|declaration| declaration.kind) {
                Some(StatementKind::Function(header)) => {
                    self.need(&line[header.name.range()][1..], Signature::clone(&header.signature))
                }
                _ => self.statement(line.to_owned()),
            }
        }
        Some(())
    }
}
