//! Bitcode as input, sound and damaged. `tests/toolchain/bitcode.rs` has each llvm-dis judge the text.

use ptxfix::Options;
use ptxfix_bitcode::{Error, to_text};

const SAMPLE: &[u8] = include_bytes!("sample.bc");

#[test]
fn the_text_has_every_statement_of_the_source() {
    let text = to_text(SAMPLE).unwrap();
    // The reader numbers nodes and groups of attributes in the order of the bitcode.
    let is_numbered = |line: &&str| line.contains('!') || line.contains('#');
    let statements = include_str!("sample.ll").lines().skip(1).filter(|line| !is_numbered(line));
    for statement in statements {
        assert!(text.contains(statement), "no {statement} in\n{text}");
    }
}

#[test]
fn bitcode_is_repaired_as_its_text_and_findings_point_at_the_source() {
    let outcome = ptxfix::fix(SAMPLE, &Options::default()).unwrap();
    let text = to_text(SAMPLE).unwrap();
    assert!(outcome.was_bitcode());
    assert_eq!(outcome.source(), text.as_bytes());
    assert_eq!(outcome.text(), crate::support::fix(&text, "").bytes);
    let math = outcome.report().diagnostics.iter().find(|found| found.rule == "libdevice-math").unwrap();
    assert_eq!(math.source.as_ref().unwrap().to_string(), "/src/sample.cu:4:11");
    assert!(text.lines().nth(math.line - 1).unwrap().contains("@llvm.exp.f32"));
}

#[test]
fn a_wrapper_and_padding_change_nothing() {
    let header = [0x0B17_C0DE, 0, 20, SAMPLE.len() as u32, 0].map(u32::to_le_bytes).concat();
    for file in
        [[&header, SAMPLE, &[0; 12]].concat(), [SAMPLE, b"\r\n"].concat(), [SAMPLE, &[0; 64]].concat()]
    {
        assert_eq!(to_text(&file), to_text(SAMPLE));
    }
}

#[test]
fn a_file_that_is_cut_short_never_gives_other_text() {
    let whole = to_text(SAMPLE);
    for length in 4..SAMPLE.len() {
        let cut = to_text(&SAMPLE[..length]);
        assert!(
            cut == whole || cut.as_ref().is_err_and(|error| error.to_string().contains("damaged")),
            "{length}: {cut:?}"
        );
    }
}

#[test]
fn no_flipped_bit_makes_the_reader_panic() {
    let mut errors = Vec::new();
    for bit in 32..SAMPLE.len() * 8 {
        let mut damaged = SAMPLE.to_vec();
        damaged[bit / 8] ^= 1 << (bit % 8);
        errors.extend(to_text(&damaged).err());
    }
    assert!(errors.iter().all(|error| error.to_string().contains("llvm-dis")));
    // One of the bits turns the producer `LLVM22.1` into `LLVM23.1`.
    let newer = errors.iter().find(|error| **error == Error::Newer(23)).unwrap();
    assert!(newer.to_string().contains("from LLVM 23, which is newer"), "{newer}");
}

/// Writes a bitstream in which no record has an abbreviation.
#[derive(Default)]
struct Bits(Vec<bool>);

impl Bits {
    fn fixed(&mut self, value: u64, width: u32) {
        self.0.extend((0..width).map(|bit| value >> bit & 1 == 1));
    }

    fn variable(&mut self, value: u64, width: u32) {
        let (rest, more) = (value >> (width - 1), 1 << (width - 1));
        self.fixed(value % more + if rest > 0 { more } else { 0 }, width);
        if rest > 0 {
            self.variable(rest, width);
        }
    }

    fn record(&mut self, code: u64, operands: &[u64]) {
        self.fixed(3, 2);
        [code, operands.len() as u64].iter().chain(operands).for_each(|&number| self.variable(number, 6));
    }

    fn block(&mut self, id: u64, fill: impl FnOnce(&mut Self)) {
        let mut inner = Self::default();
        fill(&mut inner);
        inner.0.resize((inner.0.len() + 2).next_multiple_of(32), false);
        self.fixed(1, 2);
        self.variable(id, 8);
        self.variable(2, 4);
        self.0.resize(self.0.len().next_multiple_of(32), false);
        self.fixed(inner.0.len() as u64 / 32, 32);
        self.0.extend(inner.0);
    }

    /// A file of LLVM 4, which needs no table of strings.
    fn file(fill_module: impl FnOnce(&mut Self)) -> Vec<u8> {
        let mut bits = Self::default();
        bits.fixed(0xDEC0_4342, 32);
        bits.block(13, |identification| identification.record(1, &b"LLVM4.0".map(u64::from)));
        bits.block(8, fill_module);
        bits.0.chunks(8).map(|byte| byte.iter().rev().fold(0, |all, &bit| all << 1 | u8::from(bit))).collect()
    }
}

#[test]
fn a_small_file_cannot_take_much_time_or_memory() {
    const TYPES: u64 = 17;
    const STRUCT: u64 = 18;
    let doubling_types = Bits::file(|module| {
        module.block(TYPES, |types| {
            types.record(7, &[32]);
            (0..80).for_each(|last| types.record(STRUCT, &[0, last, last]));
        });
    });
    assert_eq!(to_text(&doubling_types), Err(Error::TooLarge));

    let endless_abbreviation = Bits::file(|module| {
        module.fixed(2, 2);
        module.variable(u64::MAX, 5);
    });
    assert!(matches!(to_text(&endless_abbreviation), Err(Error::Damaged(_))));

    let cyclic_constant = Bits::file(|module| {
        module.block(TYPES, |types| {
            types.record(7, &[32]);
            types.record(STRUCT, &[0, 0]);
        });
        module.block(11, |constants| {
            constants.record(1, &[1]);
            constants.record(7, &[0]);
        });
    });
    assert!(to_text(&cyclic_constant).unwrap_err().to_string().contains("contains itself"));
}
