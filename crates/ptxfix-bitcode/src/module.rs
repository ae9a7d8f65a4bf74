//! The tables of a module. The bodies of its functions are only located here, and are read one at a time later.

use rustc_hash::FxHashMap;

use crate::attributes::Attributes;
use crate::bitstream::{Block, Entry, Operands, Record};
use crate::budget::Budget;
use crate::container::{Container, Release};
use crate::error::{Error, Result, entry, word};
use crate::spelling::{self, quoted};
use crate::types::{Type, TypeId, Types};

/// The ids of the blocks inside a module or a function.
pub(crate) mod block {
    pub const ATTRIBUTE_LISTS: u64 = 9;
    pub const ATTRIBUTE_GROUPS: u64 = 10;
    pub const CONSTANTS: u64 = 11;
    pub const FUNCTION: u64 = 12;
    pub const VALUE_NAMES: u64 = 14;
    pub const METADATA: u64 = 15;
    pub const ATTACHMENTS: u64 = 16;
    pub const TYPES: u64 = 17;
    pub const SUMMARY: u64 = 20;
    pub const BUNDLE_TAGS: u64 = 21;
    pub const METADATA_KINDS: u64 = 22;
    pub const SYNC_SCOPES: u64 = 26;
}

/// The order is that of the text, in which unnamed globals have to be numbered.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum GlobalKind {
    Variable,
    Alias,
    Ifunc,
    Function,
}

pub(crate) struct Global<'a> {
    pub kind: GlobalKind,
    /// With its `@`.
    pub name: String,
    /// The operands after those for the name. The first is the type of the value.
    pub record: Record<'a>,
    pub body: Option<Block<'a>>,
}

/// A constant that has not been spelled yet.
pub(crate) struct Constant<'a> {
    pub ty: TypeId,
    pub record: Record<'a>,
}

pub(crate) struct Comdat {
    /// With its `$`.
    pub name: String,
    pub selection: &'static str,
}

pub(crate) struct Module<'a> {
    pub release: Release,
    pub budget: &'a Budget,
    pub types: Types<'a>,
    pub attributes: Attributes<'a>,
    pub header: Header,
    /// The first values. The constants follow them.
    pub globals: Vec<Global<'a>>,
    pub constants: Vec<Constant<'a>>,
    pub comdats: Vec<Comdat>,
    pub metadata: Vec<Record<'a>>,
    /// The name of each kind of attachment, with its `!`.
    pub metadata_kinds: FxHashMap<u64, String>,
    // The strings of these four have their quotes.
    pub sections: Vec<String>,
    pub collectors: Vec<String>,
    pub bundle_tags: Vec<String>,
    pub sync_scopes: Vec<String>,
    string_table: &'a [u8],
}

#[derive(Default)]
pub(crate) struct Header {
    pub source_filename: Vec<u8>,
    pub data_layout: Vec<u8>,
    pub triple: Vec<u8>,
    pub asm: Vec<u8>,
    /// The address spaces that the data layout gives to functions and to `alloca`.
    pub program_space: u64,
    pub stack_space: u64,
}

impl<'a> Module<'a> {
    pub fn read(container: Container<'a>, budget: &'a Budget) -> Result<Self> {
        let Container { release, module: mut outer, string_table } = container;
        let (mut records, mut bodies, mut tables) =
            (Vec::new(), Vec::new(), FxHashMap::<u64, Vec<Record>>::default());
        while let Some(entry) = outer.next()? {
            match entry {
                Entry::Record(record) => records.push(record),
                Entry::Block(body) if body.id == block::FUNCTION => bodies.push(body),
                Entry::Block(inner) => tables.entry(inner.id).or_default().extend(inner.records()?),
            }
        }
        if tables.contains_key(&block::SUMMARY) && !tables.contains_key(&block::TYPES) {
            return Err(Error::Unsupported("only a summary for ThinLTO and no code"));
        }
        let mut table = |id| tables.remove(&id).unwrap_or_default();
        let strings =
            |records: Vec<Record>| records.iter().map(|record| quoted(&record.from(0).bytes())).collect();
        let types = Types::read(&table(block::TYPES), budget)?;
        let (groups, lists) = (table(block::ATTRIBUTE_GROUPS), table(block::ATTRIBUTE_LISTS));
        let metadata = table(block::METADATA);
        let mut module = Self {
            release,
            budget,
            attributes: Attributes::read(&groups, &lists, &types, release, budget)?,
            constants: constants(table(block::CONSTANTS), &types)?,
            types,
            header: Header::default(),
            globals: Vec::new(),
            comdats: Vec::new(),
            metadata_kinds: metadata_kinds(table(block::METADATA_KINDS).iter().chain(&metadata)),
            metadata,
            sections: Vec::new(),
            collectors: Vec::new(),
            bundle_tags: strings(table(block::BUNDLE_TAGS)),
            sync_scopes: strings(table(block::SYNC_SCOPES)),
            string_table,
        };
        module.read_records(records)?;
        module.name_globals(&table(block::VALUE_NAMES));
        module.assign_bodies(bodies)?;
        Ok(module)
    }

    /// A string of the file's table, which two operands locate.
    pub fn string(&self, mut operands: Operands) -> Result<&'a [u8]> {
        let (offset, size) = (usize::try_from(operands.optional()), usize::try_from(operands.optional()));
        let string = offset
            .ok()
            .zip(size.ok())
            .and_then(|(offset, size)| self.string_table.get(offset..)?.get(..size));
        let string = string.ok_or(Error::Damaged("a name is outside the table of strings"))?;
        self.budget.spend(string.len()).map(|()| string)
    }

    /// A string of one of the tables above, by an index that counts from 1.
    pub fn optional_string<'m>(&self, table: &'m [String], index: u64) -> Result<Option<&'m str>> {
        index.checked_sub(1).map(|index| self.budget.copy(entry(table, index)?)).transpose()
    }

    fn read_records(&mut self, records: Vec<Record<'a>>) -> Result<()> {
        // From version 2 on, the record of a global or a comdat starts with the place of its name.
        let mut has_string_table = false;
        for mut record in records {
            let bytes = || record.from(0).bytes();
            let kind = match record.code {
                7 => GlobalKind::Variable,
                8 => GlobalKind::Function,
                14 => GlobalKind::Alias,
                18 => GlobalKind::Ifunc,
                code => {
                    match code {
                        1 => has_string_table = has_table_of_strings(record.get(0)?)?,
                        2 => self.header.triple = bytes(),
                        3 => self.header.set_data_layout(bytes()),
                        4 => self.header.asm = bytes(),
                        5 => self.sections.push(quoted(&bytes())),
                        11 => self.collectors.push(quoted(&bytes())),
                        12 => self.comdats.push(self.comdat(&record, has_string_table)?),
                        16 => self.header.source_filename = bytes(),
                        // Dependent libraries, which LLVM drops, the offset of a table, a count of metadata, and a hash.
                        6 | 13 | 15 | 17 => {}
                        _ => return Err(Error::Unknown("record of a module", code)),
                    }
                    continue;
                }
            };
            let mut name = String::new();
            if has_string_table {
                let bytes = self.string(record.from(0))?;
                name.extend((!bytes.is_empty()).then(|| spelling::name('@', bytes)));
                record.operands = record.from(2).0.to_vec();
            }
            self.globals.push(Global { kind, name, record, body: None });
        }
        Ok(())
    }

    fn comdat(&self, record: &Record, has_string_table: bool) -> Result<Comdat> {
        let (name, selection) = match has_string_table {
            true => (self.string(record.from(0))?.to_vec(), record.get(2)?),
            false => (record.from(2).bytes(), record.get(0)?),
        };
        let unique = if self.release.is_before(8) { "noduplicates" } else { "nodeduplicate" };
        let selection =
            word(&["any", "any", "exactmatch", "largest", unique, "samesize"], "kind of comdat", selection)?;
        Ok(Comdat { name: spelling::name('$', &name), selection })
    }

    /// Takes the names of a file that has no table of strings from its symbol table, and numbers the unnamed globals.
    fn name_globals(&mut self, symbol_table: &[Record]) {
        const FUNCTION_WITH_OFFSET: u64 = 3;
        for record in symbol_table {
            let name = record.from(if record.code == FUNCTION_WITH_OFFSET { 2 } else { 1 }).bytes();
            if let Some(global) =
                self.globals.get_mut(record.optional(0) as usize).filter(|_| !name.is_empty())
            {
                global.name = spelling::name('@', &name);
            }
        }
        let mut unnamed = Vec::from_iter(self.globals.iter_mut().filter(|global| global.name.is_empty()));
        unnamed.sort_by_key(|global| global.kind);
        for (number, global) in unnamed.into_iter().enumerate() {
            global.name = format!("@{number}");
        }
    }

    /// The bodies are in the order of the functions that have one.
    fn assign_bodies(&mut self, bodies: Vec<Block<'a>>) -> Result<()> {
        const IS_DECLARATION: usize = 2;
        let is_defined = |global: &&mut Global| {
            global.kind == GlobalKind::Function && global.record.optional(IS_DECLARATION) == 0
        };
        let defined = Vec::from_iter(self.globals.iter_mut().filter(is_defined));
        if defined.len() != bodies.len() {
            return Err(Error::Damaged("its functions and their bodies differ in number"));
        }
        for (function, body) in defined.into_iter().zip(bodies) {
            function.body = Some(body);
        }
        Ok(())
    }
}

impl Header {
    fn set_data_layout(&mut self, layout: Vec<u8>) {
        let text = String::from_utf8_lossy(&layout);
        let space =
            |letter| text.split('-').find_map(|part| part.strip_prefix(letter)?.parse().ok()).unwrap_or(0);
        (self.program_space, self.stack_space) = (space('P'), space('A'));
        self.data_layout = layout;
    }
}

fn has_table_of_strings(version: u64) -> Result<bool> {
    match version {
        1 | 2 => Ok(version == 2),
        _ => Err(Error::Unknown("version of the format", version)),
    }
}

/// The constants of a block. A record of its own sets the type for those after it, which starts as `i32`.
pub(crate) fn constants<'a>(records: Vec<Record<'a>>, types: &Types) -> Result<Vec<Constant<'a>>> {
    const SET_TYPE: u64 = 1;
    let (mut constants, mut ty) = (Vec::new(), None);
    for record in records {
        if record.code == SET_TYPE {
            ty = Some(record.get(0)?);
        } else {
            constants.push(Constant { ty: ty.map_or_else(|| types.find(&Type::Integer(32)), Ok)?, record });
        }
    }
    Ok(constants)
}

fn metadata_kinds<'r>(records: impl Iterator<Item = &'r Record<'r>>) -> FxHashMap<u64, String> {
    const KIND: u64 = 6;
    let kinds = records.filter(|record| record.code == KIND);
    kinds.map(|record| (record.optional(0), spelling::metadata_name(&record.from(1).bytes()))).collect()
}
