//! The instructions that a PTX function runs.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

/// The statements in the body of each function.
pub struct Functions(HashMap<String, Vec<String>>);

impl Functions {
    pub fn read(ptx: &str) -> Self {
        static COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"//.*|(?m)^[\w$]+:").unwrap());
        static HEADER: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\.(?:entry|func)\s*(?:\([^)]*\))?\s*([\w$]+)[^{;]*\{").unwrap());
        let ptx = COMMENT.replace_all(ptx, "");
        let headers = Vec::from_iter(HEADER.captures_iter(&ptx));
        let ends = headers.iter().skip(1).map(|next| next.get(0).unwrap().start()).chain([ptx.len()]);
        let function = |(header, end): (&regex::Captures<'_>, usize)| {
            let statements = ptx[header.get(0).unwrap().end()..end].split(';');
            let statements = statements.map(|statement| {
                statement.trim_start_matches(|c: char| c.is_whitespace() || "{}".contains(c))
            });
            (
                header[1].to_owned(),
                statements
                    .filter(|own| !own.is_empty() && !own.starts_with('.'))
                    .map(str::to_owned)
                    .collect(),
            )
        };
        Self(headers.iter().zip(ends).map(function).collect())
    }

    /// The opcodes of a function, in order, with those of each function that it calls in the place of the call. A
    /// special register that an instruction reads counts as one too.
    pub fn opcodes(&self, name: &str) -> Vec<String> {
        static SPECIAL: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"^mov\S+\s+\S+, (%[a-z_]{3,}[\w.]*|WARP_SZ);?$").unwrap());
        let mut opcodes = Vec::new();
        for statement in &self.0[name] {
            let mut words = statement
                .split(|c: char| c.is_whitespace() || "(),{".contains(c))
                .filter(|word| !word.starts_with('@'));
            let opcode = words.next().unwrap_or_default();
            match words.find(|word| opcode.starts_with("call") && *word != name && self.0.contains_key(*word))
            {
                Some(callee) => opcodes.extend(self.opcodes(callee)),
                None => opcodes.push(
                    SPECIAL
                        .captures(statement)
                        .map_or(opcode, |found| found.get(1).unwrap().as_str())
                        .to_owned(),
                ),
            }
        }
        opcodes
    }
}
