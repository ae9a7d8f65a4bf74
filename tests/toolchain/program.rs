//! What two modules must share to be the same program, whatever their symbols are called.

use std::collections::{BTreeSet, HashMap};

use object::{Object, ObjectSection, ObjectSymbol, Relocation, RelocationTarget, Section, SymbolKind};

#[derive(Debug, PartialEq, Eq)]
pub struct Program {
    /// Each function's machine code with its relocations, sorted. The bytes alone would hide a wrong symbol.
    pub code: Vec<String>,
    pub exported: BTreeSet<String>,
    pub kernels: usize,
}

fn is_uninitialized(section: &str) -> bool {
    section == ".nv.global" || section.starts_with(".nv.shared") || section.starts_with(".nv.local")
}

impl Program {
    pub fn read(elf: &[u8], ptx: &[u8]) -> Self {
        let file = object::File::parse(elf).unwrap();
        let denotation = |symbol: &object::Symbol<'_, '_>| match symbol
            .section_index()
            .map(|index| file.section_by_index(index).unwrap())
        {
            None if symbol.name().unwrap().starts_with("__nv_") => symbol.name().unwrap().to_owned(),
            None => "extern".to_owned(),
            Some(_) if symbol.kind() == SymbolKind::Text => format!("code of {}", symbol.size()),
            // These have a size and no bytes in the file, though their section type does not say so.
            Some(section) if is_uninitialized(section.name().unwrap()) => format!("{} bytes", symbol.size()),
            Some(section) => format!(
                "{} bytes {:x?}",
                symbol.size(),
                section
                    .data_range(section.address() + symbol.address(), symbol.size().min(32))
                    .ok()
                    .flatten()
            ),
        };
        let function = |section: Section<'_, '_>| {
            let mut relocations = Vec::from_iter(section.relocations());
            relocations.sort_by_key(|(offset, _)| *offset);
            let mut order = HashMap::new();
            let line = |(offset, relocation): &(u64, Relocation)| {
                let symbol = match relocation.target() {
                    RelocationTarget::Symbol(index) => {
                        let next = order.len();
                        Some((
                            *order.entry(index).or_insert(next),
                            denotation(&file.symbol_by_index(index).unwrap()),
                        ))
                    }
                    _ => None,
                };
                format!("\n{offset:x} {:?} {symbol:?} + {}", relocation.flags(), relocation.addend())
            };
            format!("{:x?}{}", section.data().unwrap(), String::from_iter(relocations.iter().map(line)))
        };
        let bodies = file.sections().filter(|section| section.name().unwrap().starts_with(".text."));
        let mut code = Vec::from_iter(bodies.map(function));
        code.sort();
        Self {
            code,
            exported: file
                .symbols()
                .filter(|symbol| symbol.is_global())
                .map(|symbol| symbol.name().unwrap().to_owned())
                .collect(),
            kernels: String::from_utf8_lossy(ptx).matches(".entry").count(),
        }
    }
}
