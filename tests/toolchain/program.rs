//! What two modules must share to be the same program, whatever their symbols are called.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use regex::{Captures, Regex};

#[derive(Debug, PartialEq, Eq)]
pub struct Program {
    /// Each function's disassembly, sorted. The raw bytes would hide a wrong symbol, since that is a relocation.
    pub code: Vec<String>,
    pub exported: BTreeSet<String>,
    pub kernels: usize,
}

static INSTRUCTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^\s+/\*[0-9a-f]{4,}\*/\s+(.*)").unwrap());
static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"@?[A-Za-z0-9_$%.]+").unwrap());

fn is_uninitialized(section: &str) -> bool {
    section == ".nv.global" || section.starts_with(".nv.shared") || section.starts_with(".nv.local")
}

impl Program {
    pub fn read(elf: &[u8], listing: &str, ptx: &[u8]) -> Self {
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
        let denotations: HashMap<&str, String> =
            file.symbols().map(|symbol| (symbol.name().unwrap(), denotation(&symbol))).collect();

        let function = |body: &str| {
            let mut order: HashMap<String, usize> = HashMap::new();
            let mut anonymous = |name: &Captures<'_>| {
                if name[0].starts_with(|first: char| first == '@' || first.is_ascii_digit()) {
                    return name[0].to_owned();
                }
                let next = order.len();
                format!(
                    "<{} {:?}>",
                    order.entry(name[0].to_owned()).or_insert(next),
                    denotations.get(&name[0])
                )
            };
            let line = |found: Captures<'_>| {
                let instruction = found[1].split_whitespace().collect::<Vec<_>>().join(" ");
                let (head, symbolic) =
                    instruction.split_at(instruction.find('(').unwrap_or(instruction.len()));
                format!("{head}{}\n", NAME.replace_all(symbolic, &mut anonymous))
            };
            INSTRUCTION.captures_iter(body).map(line).collect::<String>()
        };
        let mut code: Vec<String> = listing.split("\n.text.").skip(1).map(function).collect();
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
