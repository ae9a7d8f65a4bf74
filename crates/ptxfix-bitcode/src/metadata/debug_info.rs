//! Spells the nodes of debug info, by the table `nodes.txt`.

use std::sync::LazyLock;

use super::dwarf;
use crate::bitstream::Record;
use crate::container::Release;
use crate::error::{Error, Result};
use crate::numbers;
use crate::scope::Scope;
use crate::spelling::when;

const GENERIC_NODE: u64 = 12;
const COMPOSITE_TYPE: u64 = 18;
const FIXED_POINT_TYPE: u64 = 49;

struct Row {
    code: u64,
    condition: &'static str,
    kind: &'static str,
    fields: Vec<Field>,
}

struct Field {
    name: &'static str,
    form: &'static str,
    index: usize,
    is_kept_if_zero: bool,
}

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let mut rows = Vec::<Row>::new();
    for line in include_str!("nodes.txt").lines().filter(|line| !line.starts_with('#')) {
        let mut words = line.split(' ');
        if let Some(Ok(code)) = words.next().map(str::parse) {
            let (condition, kind) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
            rows.push(Row { code, condition, kind, fields: Vec::new() });
        }
        if let Some(row) = rows.last_mut() {
            row.fields.extend(words.filter_map(Field::parse));
        }
    }
    rows
});

impl Row {
    fn is_for(&self, record: &Record, release: Release) -> bool {
        let number =
            |word: &str| self.condition.strip_prefix(word).and_then(|digits| digits.parse::<u32>().ok());
        self.code == record.code
            && number("bit").is_none_or(|bit| record.optional(0) >> bit & 1 == 1)
            && number("long").is_none_or(|length| record.operands.len() >= length as usize)
            && number("before").is_none_or(|other| release.is_before(other))
            && (self.condition != "high" || record.optional(1) >> 63 == 1)
    }
}

impl Field {
    fn parse(word: &'static str) -> Option<Self> {
        let mut parts = word.trim_end_matches('!').split(':');
        let (name, form, index) = (parts.next()?, parts.next()?, parts.next()?.parse().ok()?);
        Some(Self { name, form, index, is_kept_if_zero: word.ends_with('!') })
    }

    /// The field's value, or `None` if it is left out.
    fn value(&self, scope: &Scope, record: &Record) -> Result<Option<String>> {
        let operand =
            record.operands.get(self.index).filter(|&&operand| operand != 0 || self.is_kept_if_zero);
        let Some(&operand) = operand else { return Ok(None) };
        let has_bit = |bit: u32| record.optional(0) >> bit & 1 == 1;
        let node = || scope.nullable_metadata(operand);
        let zigzag = (operand >> 1).cast_signed() ^ -(operand & 1).cast_signed();
        Ok(Some(match self.form {
            "number" => operand.to_string(),
            "bool" => (operand != 0).to_string(),
            "node" => node()?.to_owned(),
            "string" if operand == 0 => "\"\"".to_owned(),
            "string" => node()?.trim_start_matches('!').to_owned(),
            // A node whose id counts from 0, since it cannot be null.
            "first" => scope.metadata(operand)?.to_owned(),
            // A node, or an integer constant, which is spelled without its type.
            "bound" => without_type(node()?),
            // A number until LLVM 20. After that a flag says that it is stored as a bound is.
            "size" if has_bit(if record.code == COMPOSITE_TYPE { 2 } else { 1 }) => {
                match without_type(node()?) {
                    size if size == "0" => return Ok(None),
                    size => size.parse::<i64>().map_or(size, |size| size.cast_unsigned().to_string()),
                }
            }
            "size" => operand.to_string(),
            // A signed number: with its sign in the lowest bit and its other bits inverted, or in two's complement.
            "zigzag" => zigzag.to_string(),
            "wrapping" => operand.cast_signed().to_string(),
            // The value of an enumerator: of the width that the second operand gives, or of 64 bits.
            "wide" => numbers::integer(record.from(self.index).0, record.get(1)?, !has_bit(1))?,
            "narrow" if has_bit(1) => zigzag.cast_unsigned().to_string(),
            "narrow" => zigzag.to_string(),
            // A flag in the first operand.
            "bit1" => return Ok(has_bit(1).then(|| "true".to_owned())),
            // A number that may be absent: it is stored plus one, or its absence as all ones.
            "successor" => (operand - 1).to_string(),
            "optional" => return Ok((operand < u32::MAX.into()).then(|| operand.to_string())),
            "low" => (operand as u16).to_string(),
            "refused" => return Err(Error::Unsupported("debug info for authenticated pointers")),
            "DIFlag" | "DISPFlag" => dwarf::flags(self.form, operand, scope.module.release),
            table => dwarf::word_or_number(table, operand),
        }))
    }
}

fn without_type(bound: &str) -> String {
    bound
        .strip_prefix('i')
        .and_then(|integer| integer.split_once(' '))
        .map_or(bound, |(_, value)| value)
        .to_owned()
}

pub(super) fn node(scope: &Scope, record: &Record) -> Result<String> {
    let release = scope.module.release;
    let row = match ROWS.iter().find(|row| row.is_for(record, release)) {
        Some(_) if release.is_before(5) => {
            return Err(Error::Unsupported("the debug info of a release before 5"));
        }
        Some(row) => row,
        None if record.code == GENERIC_NODE => return Err(Error::Unsupported("a `GenericDINode`")),
        None if record.code == FIXED_POINT_TYPE => return Err(Error::Unsupported("a `DIFixedPointType`")),
        None => return Err(Error::Unknown("record of metadata", record.code)),
    };
    let mut fields = Vec::new();
    for field in &row.fields {
        fields.extend(field.value(scope, record)?.map(|value| format!("{}: {value}", field.name)));
    }
    Ok(format!("{}!{}({})", when(record.get(0)? & 1 == 1, "distinct "), row.kind, fields.join(", ")))
}
