//! Spells metadata: strings, values, tuples and named metadata here, and debug info in the modules below.

mod debug_info;
mod dwarf;
mod expression;

use rustc_hash::FxHashMap;

use crate::bitstream::{Block, Record};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::scope::Scope;
use crate::spelling::{self, list, quoted, when};

const OLD_STRING: u64 = 1;
const VALUE: u64 = 2;
const TUPLE: u64 = 3;
const NAME: u64 = 4;
const DISTINCT_TUPLE: u64 = 5;
const KIND: u64 = 6;
const LOCATION: u64 = 7;
const NAMED: u64 = 10;
const EXPRESSION: u64 = 29;
const STRINGS: u64 = 35;
const GLOBAL_ATTACHMENTS: u64 = 36;
const INDEX_OFFSET: u64 = 38;
const INDEX: u64 = 39;
const ARGUMENT_LIST: u64 = 46;

/// The numbered nodes of the whole text. The ids in the bitcode do not serve: each function uses the same ones again.
#[derive(Default)]
pub(crate) struct Nodes {
    count: usize,
    pub definitions: String,
}

impl Nodes {
    fn next_name(&mut self) -> String {
        self.count += 1;
        format!("!{}", self.count - 1)
    }

    fn define(&mut self, name: &str, node: &str) {
        self.definitions.extend([name, " = ", node, "\n"]);
    }

    /// Makes a `DILocation` of the record that follows an instruction, and gives its name.
    pub fn add_location(&mut self, scope: &Scope, location: &[u64]) -> Result<String> {
        // The record of the node starts with a flag for `distinct`, and the id of its scope counts from 0.
        let mut operands = [&[0], location].concat();
        if let Some(scope) = operands.get_mut(3) {
            *scope = scope.wrapping_sub(1);
        }
        let name = self.next_name();
        self.define(&name, &debug_info::node(scope, &Record { code: LOCATION, operands, blob: &[] })?);
        Ok(name)
    }
}

/// Adds the metadata of a block to the scope, and defines its nodes.
pub(crate) fn add(scope: &mut Scope, nodes: &mut Nodes, records: &[Record]) -> Result<()> {
    // A node can name a later one, so all get their names first.
    let mut undefined = Vec::new();
    for record in records {
        let text = match record.code {
            NAME | KIND | NAMED | GLOBAL_ATTACHMENTS | INDEX_OFFSET | INDEX => continue,
            STRINGS => {
                scope.metadata.extend(strings(record, scope.module.budget)?);
                continue;
            }
            OLD_STRING => format!("!{}", quoted(&record.from(0).bytes())),
            VALUE => scope.value_as(record.get(0)?, record.get(1)?)?.to_string(),
            EXPRESSION => expression::spell(record)?,
            ARGUMENT_LIST => {
                format!("!DIArgList({})", list(record.operands.iter().map(|&id| scope.metadata(id)))?)
            }
            _ => {
                undefined.push((scope.metadata.len(), record));
                nodes.next_name()
            }
        };
        scope.metadata.push(text);
    }
    for (id, record) in undefined {
        let node = if matches!(record.code, TUPLE | DISTINCT_TUPLE) {
            let elements = list(record.operands.iter().map(|&id| scope.nullable_metadata(id)))?;
            format!("{}!{{{elements}}}", when(record.code == DISTINCT_TUPLE, "distinct "))
        } else {
            debug_info::node(scope, record)?
        };
        nodes.define(&scope.metadata[id], &node);
    }
    Ok(())
}

/// The strings of a block are one blob: their lengths as a bitstream, and then their bytes.
fn strings(record: &Record, budget: &Budget) -> Result<Vec<String>> {
    const TOO_SHORT: Error = Error::Damaged("its strings of metadata are cut short");
    let (lengths, mut bytes) = record.blob.split_at_checked(record.get(1)? as usize).ok_or(TOO_SHORT)?;
    let mut lengths = Block::top_level(lengths, budget);
    let string =
        |_| Ok(format!("!{}", quoted(bytes.split_off(..lengths.variable(6)? as usize).ok_or(TOO_SHORT)?)));
    (0..record.get(0)?).map(string).collect()
}

/// The pairs of a kind and a node that variables and declarations have, by the id of the global.
pub(crate) fn attachments_of_globals<'r>(records: &'r [Record]) -> FxHashMap<u64, &'r [u64]> {
    let records = records.iter().filter(|record| record.code == GLOBAL_ATTACHMENTS);
    records.map(|record| (record.optional(0), record.from(1).0)).collect()
}

/// The lines of named metadata. Each is two records, its name and its nodes.
pub(crate) fn named(scope: &Scope, records: &[Record]) -> Result<String> {
    let pairs = records.array_windows().filter(|[name, nodes]| (name.code, nodes.code) == (NAME, NAMED));
    let line = |[name, nodes]: &[Record; 2]| {
        let nodes = list(nodes.operands.iter().map(|&id| scope.metadata(id)))?;
        Ok(format!("{} = !{{{nodes}}}\n", spelling::metadata_name(&name.from(0).bytes())))
    };
    pairs.map(line).collect()
}
