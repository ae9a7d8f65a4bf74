//! Puts the text of a module together, in the order of llvm-dis.

use crate::constants::{self, Labels};
use crate::error::Result;
use crate::metadata::{self, Nodes};
use crate::module::{GlobalKind, Module};
use crate::scope::{Scope, Value};
use crate::spelling::quoted;
use crate::{function, globals};

pub(crate) fn print<'m>(module: &'m Module<'m>) -> Result<String> {
    let (mut labels, mut nodes) = (Labels::default(), Nodes::default());
    let mut scope = Scope { module, values: Vec::new(), metadata: Vec::new() };
    for global in &module.globals {
        scope.values.push(Value { ty: globals::type_of(module, global)?, text: global.name.clone() });
    }
    constants::add(&mut scope, &mut labels, &module.constants)?;
    metadata::add(&mut scope, &mut nodes, &module.metadata)?;
    let attachments = metadata::attachments_of_globals(&module.metadata);
    let of_kind = |kind: GlobalKind| {
        let all = (0..).zip(&module.globals).filter(move |(_, global)| global.kind == kind);
        all.map(|(id, global)| (global, attachments.get(&id).copied().unwrap_or_default()))
    };

    let mut text = header(module);
    paragraph(&mut text, &module.types.definitions()?);
    let comdats =
        module.comdats.iter().map(|comdat| format!("{} = comdat {}\n", comdat.name, comdat.selection));
    paragraph(&mut text, &String::from_iter(comdats));
    let variables =
        of_kind(GlobalKind::Variable).map(|(global, attached)| globals::variable(&scope, global, attached));
    paragraph(&mut text, &variables.collect::<Result<String>>()?);
    let aliases = of_kind(GlobalKind::Alias).chain(of_kind(GlobalKind::Ifunc));
    let aliases = aliases.map(|(global, attached)| globals::alias(&scope, global, attached));
    paragraph(&mut text, &aliases.collect::<Result<String>>()?);
    for (global, attached) in of_kind(GlobalKind::Function) {
        let function = if global.body.is_some() {
            function::definition(&mut scope, &mut labels, &mut nodes, global)?
        } else {
            format!(
                "declare{}{}\n",
                scope.attachments(" ", attached)?,
                globals::function_header(&scope, global, &[])?
            )
        };
        paragraph(&mut text, &function);
    }
    paragraph(&mut text, &module.attributes.definitions);
    paragraph(&mut text, &metadata::named(&scope, &module.metadata)?);
    paragraph(&mut text, &nodes.definitions);
    Ok(text)
}

/// Adds some lines, if there are any, after an empty one.
fn paragraph(text: &mut String, lines: &str) {
    if !lines.is_empty() && !text.is_empty() {
        text.push('\n');
    }
    text.push_str(lines);
}

fn header(module: &Module) -> String {
    let header = &module.header;
    let properties = [
        ("source_filename", &header.source_filename),
        ("target datalayout", &header.data_layout),
        ("target triple", &header.triple),
    ];
    let stated = properties.into_iter().filter(|(_, value)| !value.is_empty());
    let mut text = String::from_iter(stated.map(|(name, value)| format!("{name} = {}\n", quoted(value))));
    let lines = header
        .asm
        .split_inclusive(|&byte| byte == b'\n')
        .map(|line| line.strip_suffix(b"\n").unwrap_or(line));
    paragraph(&mut text, &String::from_iter(lines.map(|line| format!("module asm {}\n", quoted(line)))));
    text
}
