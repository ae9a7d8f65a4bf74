//! The names of a function's parameters, results and blocks. Those without one are numbered in the order of the text.

use rustc_hash::FxHashMap;

use super::body::Body;
use super::codes::ends_block;
use crate::bitstream::Record;
use crate::error::Result;
use crate::module::Module;
use crate::spelling;

/// Each name has its `%`.
#[derive(Default)]
pub(crate) struct Names {
    pub parameters: Vec<String>,
    pub results: Vec<String>,
    pub blocks: Vec<String>,
}

impl Names {
    pub(super) fn new(
        module: &Module,
        body: &Body,
        parameter_count: usize,
        symbols: &[Record],
    ) -> Result<Self> {
        const VALUE: u64 = 1;
        const BLOCK: u64 = 2;
        module.budget.spend(parameter_count * size_of::<String>())?;
        let given: FxHashMap<_, _> =
            symbols.iter().map(|record| ((record.code, record.optional(0)), record)).collect();
        let mut numbers = 0u64..;
        let mut name = |kind: u64, id: usize| match given.get(&(kind, id as u64)).map(|record| record.from(1))
        {
            Some(name) if !name.is_empty() => spelling::name('%', &name.bytes()),
            _ => format!("%{}", numbers.next().unwrap_or(0)),
        };
        // The ids of values go to the module's, then to the parameters, the constants and the results.
        let first_parameter = module.globals.len() + module.constants.len();
        let first_result = first_parameter + parameter_count + body.constants.len();
        let parameters = (0..parameter_count).map(|index| name(VALUE, first_parameter + index)).collect();
        let mut names = Self { parameters, ..Self::default() };
        for block in body.instructions.split_inclusive(|instruction| ends_block(instruction.record.code)) {
            names.blocks.push(name(BLOCK, names.blocks.len()));
            for _ in block.iter().filter(|instruction| instruction.has_result) {
                names.results.push(name(VALUE, first_result + names.results.len()));
            }
        }
        Ok(names)
    }
}

pub(super) fn is_number(name: &str) -> bool {
    name[1..].starts_with(|first: char| first.is_ascii_digit())
}
