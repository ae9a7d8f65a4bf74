//! The container format: nested blocks of records, each a code and some numbers.
//!
//! The `llvm-bitcode` crate does this job too. It does not serve here: it reserves memory by lengths that it has not
//! checked, recurses as deep as blocks nest, and rejects operands of width 0.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::numbers;

const BLOCK_INFO: u64 = 0;

#[derive(Clone, Copy)]
enum Encoding {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    /// A count, and then so many operands of the next encoding.
    Array,
    Char6,
    Blob,
}

/// How the code and the operands of a record are stored.
type Abbreviation = Rc<[Encoding]>;

/// The abbreviations that each kind of block starts with, by its id.
type BlockInfo = FxHashMap<u64, Vec<Abbreviation>>;

pub(crate) struct Record<'a> {
    pub code: u64,
    pub operands: Vec<u64>,
    pub blob: &'a [u8],
}

impl Record<'_> {
    /// An operand that the record must have.
    pub fn get(&self, index: usize) -> Result<u64> {
        self.from(index).next()
    }

    /// An operand that older releases do not write. It is 0 then.
    pub fn optional(&self, index: usize) -> u64 {
        self.from(index).optional()
    }

    /// The operands from an index on.
    pub fn from(&self, index: usize) -> Operands<'_> {
        Operands(self.operands.get(index..).unwrap_or_default())
    }
}

/// The operands of a record that are still to be read.
#[derive(Clone, Copy)]
pub(crate) struct Operands<'r>(pub &'r [u64]);

impl<'r> Operands<'r> {
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub fn next(&mut self) -> Result<u64> {
        Ok(self.take(1)?.0[0])
    }

    /// The next operand, or 0 after the last.
    pub fn optional(&mut self) -> u64 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub fn take(&mut self, count: u64) -> Result<Self> {
        let taken = usize::try_from(count).ok().and_then(|count| self.0.split_off(..count));
        taken.map(Self).ok_or(Error::Damaged("a record has too few operands"))
    }

    /// The operands as the bytes of a string.
    pub fn bytes(self) -> Vec<u8> {
        self.0.iter().map(|&byte| byte as u8).collect()
    }

    /// Reads a range of integers of some width, and gives its two bounds with a comma between them.
    pub fn range(&mut self, width: u64) -> Result<String> {
        let counts = if width > 64 { self.next()? } else { 1 << 32 | 1 };
        let lower = numbers::integer(self.take(counts & 0xFFFF_FFFF)?.0, width, true)?;
        Ok(format!("{lower}, {}", numbers::integer(self.take(counts >> 32)?.0, width, true)?))
    }
}

pub(crate) enum Entry<'a> {
    Block(Block<'a>),
    Record(Record<'a>),
}

/// A position in a block. A block inside it is passed over, and given as a `Block` of its own.
#[derive(Clone)]
pub(crate) struct Block<'a> {
    pub id: u64,
    bytes: &'a [u8],
    /// In bits.
    position: u64,
    /// The width of the number that starts each entry.
    width: u32,
    abbreviations: Vec<Abbreviation>,
    info: Rc<BlockInfo>,
    budget: &'a Budget,
}

impl<'a> Block<'a> {
    /// The top level of a file, after its magic number.
    pub fn top_level(bytes: &'a [u8], budget: &'a Budget) -> Self {
        Self {
            id: u64::MAX,
            bytes,
            position: 0,
            width: 2,
            abbreviations: Vec::new(),
            info: Rc::default(),
            budget,
        }
    }

    pub fn bytes_left(&self) -> usize {
        self.bytes.len().saturating_sub((self.position / 8) as usize)
    }

    /// Reads a number of at most 32 bits.
    fn fixed(&mut self, width: u32) -> Result<u64> {
        if self.position + u64::from(width) > self.bytes.len() as u64 * 8 {
            return Err(Error::Damaged("a record goes past the end of its block"));
        }
        let rest = &self.bytes[(self.position / 8) as usize..];
        let word = match rest.first_chunk() {
            Some(&chunk) => u64::from_le_bytes(chunk),
            None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        let value = word >> (self.position % 8) & ((1 << width) - 1);
        self.position += u64::from(width);
        Ok(value)
    }

    /// Reads a number in chunks. The top bit of a chunk says that another follows.
    pub fn variable(&mut self, width: u32) -> Result<u64> {
        let (more, mut value) = (1 << (width - 1), 0);
        for shift in (0..64).step_by(width as usize - 1) {
            let chunk = self.fixed(width)?;
            value |= (chunk & !more) << shift;
            if chunk & more == 0 {
                return Ok(value);
            }
        }
        Err(Error::Damaged("a number has more than 64 bits"))
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    /// Takes some bytes that start at the next 32-bit boundary.
    fn aligned_bytes(&mut self, count: u64) -> Result<&'a [u8]> {
        self.align();
        let rest = self.bytes.get((self.position / 8) as usize..).unwrap_or_default();
        let bytes =
            usize::try_from(count).ok().and_then(|count| rest.get(..count)).ok_or(Error::Truncated)?;
        self.position += count * 8;
        self.align();
        Ok(bytes)
    }

    /// The next entry, or `None` at the end of the block.
    pub fn next(&mut self) -> Result<Option<Entry<'a>>> {
        loop {
            match self.fixed(self.width)? {
                0 => return Ok(None),
                1 => match self.inner_block()? {
                    info if info.id == BLOCK_INFO => self.info = Rc::new(info.block_info()?),
                    block => return Ok(Some(Entry::Block(block))),
                },
                2 => {
                    let abbreviation = self.abbreviation()?;
                    self.abbreviations.push(abbreviation);
                }
                id => return Ok(Some(Entry::Record(self.record(id)?))),
            }
        }
    }

    /// The records of a block that has no blocks inside.
    pub fn records(mut self) -> Result<Vec<Record<'a>>> {
        let mut records = Vec::new();
        while let Some(entry) = self.next()? {
            if let Entry::Record(record) = entry {
                records.push(record);
            }
        }
        Ok(records)
    }

    fn inner_block(&mut self) -> Result<Self> {
        let (id, width) = (self.variable(8)?, self.variable(4)?);
        if !(2..=32).contains(&width) {
            return Err(Error::Damaged("a block has a wrong header"));
        }
        self.align();
        let words = self.fixed(32)?;
        let bytes = self.aligned_bytes(words * 4)?;
        let abbreviations = self.info.get(&id).cloned().unwrap_or_default();
        self.budget.spend(size_of::<Self>() + size_of_val(&abbreviations[..]))?;
        let info = Rc::clone(&self.info);
        Ok(Self { id, bytes, position: 0, width: width as u32, abbreviations, info, budget: self.budget })
    }

    /// Reads this block as the one that defines abbreviations for the others.
    fn block_info(mut self) -> Result<BlockInfo> {
        const SET_BLOCK_ID: u64 = 1;
        let (mut info, mut id) = (BlockInfo::default(), BLOCK_INFO);
        loop {
            match self.fixed(self.width)? {
                0 => return Ok(info),
                2 => info.entry(id).or_default().push(self.abbreviation()?),
                other => {
                    let record = self.record(other)?;
                    if record.code == SET_BLOCK_ID {
                        id = record.get(0)?;
                    }
                }
            }
        }
    }

    fn abbreviation(&mut self) -> Result<Abbreviation> {
        (0..self.variable(5)?).map(|_| self.encoding()).collect()
    }

    fn encoding(&mut self) -> Result<Encoding> {
        if self.fixed(1)? == 1 {
            return Ok(Encoding::Literal(self.variable(8)?));
        }
        let kind = self.fixed(3)?;
        let width = if matches!(kind, 1 | 2) { self.variable(5)? } else { 0 };
        Ok(match (kind, width) {
            (1 | 2, 0) => Encoding::Literal(0),
            (1, 1..=32) => Encoding::Fixed(width as u32),
            (2, 2..=32) => Encoding::Variable(width as u32),
            (3, _) => Encoding::Array,
            (4, _) => Encoding::Char6,
            (5, _) => Encoding::Blob,
            _ => return Err(Error::Damaged("an abbreviation has a wrong encoding")),
        })
    }

    fn scalar(&mut self, encoding: Option<&Encoding>) -> Result<u64> {
        const CHAR6: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
        self.budget.spend(size_of::<u64>())?;
        match encoding {
            Some(&Encoding::Literal(value)) => Ok(value),
            Some(&Encoding::Fixed(width)) => self.fixed(width),
            Some(&Encoding::Variable(width)) => self.variable(width),
            Some(Encoding::Char6) => Ok(CHAR6[self.fixed(6)? as usize].into()),
            _ => Err(Error::Damaged("an abbreviation has an array or a blob in a wrong place")),
        }
    }

    /// Reads a record. Its id is 3 if it has no abbreviation, and those count from 4.
    fn record(&mut self, id: u64) -> Result<Record<'a>> {
        const UNABBREVIATED: &[Encoding] = &[Encoding::Variable(6), Encoding::Array, Encoding::Variable(6)];
        let abbreviation =
            id.checked_sub(4).and_then(|index| self.abbreviations.get(index as usize)).cloned();
        let mut encodings = match &abbreviation {
            Some(abbreviation) => abbreviation.iter(),
            None if id == 3 => UNABBREVIATED.iter(),
            None => return Err(Error::Damaged("a record has an abbreviation that is not defined")),
        };
        self.budget.spend(size_of::<Record>())?;
        let mut record = Record { code: self.scalar(encodings.next())?, operands: Vec::new(), blob: &[] };
        while let Some(encoding) = encodings.next() {
            match encoding {
                Encoding::Array => {
                    let element = encodings.next();
                    for _ in 0..self.variable(6)? {
                        record.operands.push(self.scalar(element)?);
                    }
                }
                Encoding::Blob => {
                    let length = self.variable(6)?;
                    record.blob = self.aligned_bytes(length)?;
                }
                scalar => record.operands.push(self.scalar(Some(scalar))?),
            }
        }
        Ok(record)
    }
}
