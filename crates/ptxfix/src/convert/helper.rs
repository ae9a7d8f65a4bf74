//! Writes the functions and the instructions that a conversion adds, from the templates in `expansions.txt`.

use std::fmt::Display;

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Signature, Type, lex};

use super::Added;

pub(super) const PARAMETERS: [&str; 6] = ["%a", "%b", "%c", "%d", "%e", "%f"];

/// The lines of a template, with its own arguments filled in, for a name in a heading.
pub(super) fn template(name: &str) -> Option<String> {
    include_str!("expansions.txt").split("\n= ").skip(1).find_map(|entry| {
        let (heading, body) = entry.split_once('\n')?;
        let mut words =
            heading.split(' ').map(|own| own.split(':')).find(|words| words.clone().next() == Some(name))?;
        words.next();
        let lines = Vec::from_iter(body.lines().filter(|line| !line.is_empty() && !line.starts_with('#')));
        Some(
            words
                .enumerate()
                .fold(lines.join("\n"), |body, (index, word)| body.replace(&format!("${index}"), word)),
        )
    })
}

/// Puts each value in the place of its `$NAME`.
pub(super) fn filled(body: String, values: &[(&str, &dyn Display)]) -> String {
    values.iter().fold(body, |body, (name, value)| body.replace(name, &value.to_string()))
}

pub(super) fn declaration(name: &str, signature: &Signature) -> (String, String) {
    let parameters = Vec::from_iter(signature.parameters.iter().map(Type::to_string));
    (name.to_owned(), format!("declare {} @{name}({})", signature.result, parameters.join(", ")))
}

/// Adds a function, and the `declare` lines among its lines. Gives its name, which tells its types.
pub(super) fn define(added: &mut Added, stem: &str, signature: &Signature, body: &str) -> String {
    let wanted =
        format!("ptxfix {stem} {}", signature.to_string().replace('*', " p").replace("addrspace", ""));
    let name = Vec::from_iter(
        wanted.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()),
    )
    .join("_");
    let parameters =
        Vec::from_iter(signature.parameters.iter().zip(PARAMETERS).map(|(of, name)| format!("{of} {name}")));
    let mut text =
        format!("define internal {} @{name}({}) alwaysinline {{", signature.result, parameters.join(", "));
    for line in without_declarations(added, body) {
        text += &format!("\n{}{line}", if line.ends_with(':') { "" } else { "  " });
    }
    added.insert(name.clone(), text + "\n}");
    name
}

/// What does an intrinsic's work.
#[derive(Clone)]
pub(super) enum StandIn {
    Function(String),
    /// Lines with one `ret` at their end, for types that an older llc cannot pass.
    Inline(String),
}

impl StandIn {
    /// The lines that give `name` the result. Each argument is a type and a value.
    pub fn call(&self, name: &str, result: &Type, arguments: &[(Type, String)]) -> String {
        let body = match self {
            Self::Inline(body) => body.as_bytes(),
            Self::Function(callee) => return format!("{name} = {}\n", call(callee, result, arguments)),
        };
        let (mut lines, mut reached) = (String::new(), 0);
        for local in
            lex::tokens(body, Span::new(0, body.len())).filter(|token| token.kind == lex::Kind::Local)
        {
            let own = lex::spelled(local.span.of(body));
            let argument = PARAMETERS.iter().zip(arguments).find(|(parameter, _)| **parameter == own);
            lines += &lex::spelled(&body[reached..local.span.start()]);
            lines +=
                &argument.map_or_else(|| format!("{name}.{}", &own[1..]), |(_, (_, value))| value.clone());
            reached = local.span.end();
        }
        lines += &lex::spelled(&body[reached..]);
        let (before, value) = lines.rsplit_once("ret ").unwrap_or_default();
        format!("{before}{name} = {}\n", copy(value))
    }
}

/// Each argument is a type and a value.
pub(super) fn call(callee: &str, result: &Type, arguments: &[(Type, String)]) -> String {
    let arguments = Vec::from_iter(arguments.iter().map(|(of, value)| format!("{of} {value}")));
    format!("call {result} @{callee}({})", arguments.join(", "))
}

/// An instruction that gives a typed value as it is. Unlike a `bitcast`, it takes an aggregate too.
pub(super) fn copy(value: &str) -> String {
    format!("select i1 true, {value}, {value}")
}

/// Adds the `declare` lines of a body, and gives the others.
pub(super) fn without_declarations<'b>(added: &mut Added, body: &'b str) -> Vec<&'b str> {
    let (declarations, others): (Vec<&str>, _) = body.lines().partition(|line| line.starts_with("declare "));
    added.extend(
        declarations
            .into_iter()
            .filter_map(|line| Some((line.split(['@', '(']).nth(1)?.to_owned(), line.to_owned()))),
    );
    others
}
