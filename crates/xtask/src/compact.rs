//! Puts a wasm module's functions in the order of their names, and drops the names.
//!
//! The copies of a generic function then stand side by side, where gzip finds what they share. wasm-bindgen
//! orders them by size, which makes the engine's download 3% larger.

use std::collections::HashMap;
use std::convert::Infallible;

use anyhow::Result;
use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{
    CodeSectionReader, CustomSectionReader, FunctionSectionReader, KnownCustom, Name, Parser, Payload,
};

type Step<T> = Result<T, Error<Infallible>>;

struct Reordering {
    /// The positions of the defined functions, in their new order.
    order: Vec<usize>,
    /// The new index of each of them, by its old one. Imported functions keep theirs.
    moved: HashMap<u32, u32>,
}

pub fn compact(wasm: &[u8]) -> Result<Vec<u8>> {
    let (mut imported, mut defined, mut names) = (0, 0, HashMap::new());
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    imported += usize::from(matches!(import?.ty, wasmparser::TypeRef::Func(_)));
                }
            }
            Payload::FunctionSection(functions) => defined = functions.count() as usize,
            Payload::CustomSection(section) => names.extend(function_names(&section)?),
            _ => {}
        }
    }
    let index = |position: usize| (imported + position) as u32;
    let mut order = Vec::from_iter(0..defined);
    order.sort_by_key(|&old| names.get(&index(old)));
    let moved = order.iter().enumerate().map(|(new, &old)| (index(old), index(new))).collect();

    let mut module = Module::new();
    Reordering { order, moved }.parse_core_module(&mut module, Parser::new(0), wasm)?;
    Ok(module.finish())
}

fn function_names<'a>(section: &CustomSectionReader<'a>) -> Result<Vec<(u32, &'a str)>> {
    let KnownCustom::Name(parts) = section.as_known() else { return Ok(Vec::new()) };
    for part in parts {
        if let Name::Function(names) = part? {
            return names
                .into_iter()
                .map(|naming| Ok(naming.map(|found| (found.index, found.name))?))
                .collect();
        }
    }
    Ok(Vec::new())
}

impl Reencode for Reordering {
    type Error = Infallible;

    fn function_index(&mut self, index: u32) -> Step<u32> {
        Ok(self.moved.get(&index).copied().unwrap_or(index))
    }

    fn parse_function_section(
        &mut self,
        new: &mut FunctionSection,
        old: FunctionSectionReader<'_>,
    ) -> Step<()> {
        let types = old.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.order.iter().for_each(|&position| _ = new.function(types[position]));
        Ok(())
    }

    fn parse_code_section(&mut self, new: &mut CodeSection, old: CodeSectionReader<'_>) -> Step<()> {
        let bodies = old.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.order
            .clone()
            .into_iter()
            .try_for_each(|position| self.parse_function_body(new, bodies[position].clone()))
    }

    fn parse_custom_section(&mut self, _: &mut Module, _: CustomSectionReader<'_>) -> Step<()> {
        Ok(())
    }
}
