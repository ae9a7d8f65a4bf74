//! The attributes whose arguments are packed into one number.

use crate::container::Release;
use crate::error::{Error, Result};
use crate::spelling::words_of_mask;

pub(super) fn with_number(name: &str, number: u64, is_in_group: bool, release: Release) -> Result<String> {
    let (high, low) = (number >> 32, number as u32);
    let arguments = match name {
        "align" | "alignstack" if is_in_group => return Ok(format!("{name}={number}")),
        "align" => return Ok(format!("align {number}")),
        "uwtable" if number != 1 => return Ok(name.to_owned()),
        "uwtable" => "sync".to_owned(),
        "allocsize" if low == u32::MAX => high.to_string(),
        "allocsize" | "vscale_range" => format!("{high},{low}"),
        "allockind" => format!("\"{}\"", words(number, ALLOCATION_KINDS)?.join(",")),
        "nofpclass" => words(number, FLOAT_CLASSES)?.join(" "),
        "memory" => memory_effects(number, release)?,
        "captures" => captures(number)?,
        _ => number.to_string(),
    };
    Ok(format!("{name}({arguments})"))
}

const ALLOCATION_KINDS: &[(u64, &str)] =
    &[(1, "alloc"), (2, "realloc"), (4, "free"), (8, "uninitialized"), (16, "zeroed"), (32, "aligned")];

const FLOAT_CLASSES: &[(u64, &str)] = &[
    (0x3FF, "all"),
    (0x003, "nan"),
    (0x001, "snan"),
    (0x002, "qnan"),
    (0x204, "inf"),
    (0x004, "ninf"),
    (0x200, "pinf"),
    (0x060, "zero"),
    (0x020, "nzero"),
    (0x040, "pzero"),
    (0x090, "sub"),
    (0x010, "nsub"),
    (0x080, "psub"),
    (0x108, "norm"),
    (0x008, "nnorm"),
    (0x100, "pnorm"),
];

fn words(mask: u64, words: &[(u64, &'static str)]) -> Result<Vec<&'static str>> {
    match words_of_mask(mask, words.iter().copied()) {
        (words, 0) => Ok(words),
        (_, unknown) => Err(Error::Unknown("argument of an attribute", unknown)),
    }
}

/// Each location has two bits. The top byte is the version, which says what the locations are.
fn memory_effects(number: u64, release: Release) -> Result<String> {
    const OTHER: &str = "";
    let locations: &[&str] = match number >> 56 {
        0 => &["argmem", "inaccessiblemem", OTHER],
        1 if release.is_before(22) => &["argmem", "inaccessiblemem", "errnomem", OTHER],
        1 => &["argmem", "inaccessiblemem", "errnomem", OTHER, "target_mem0", "target_mem1"],
        version => return Err(Error::Unknown("version of `memory`", version)),
    };
    let access = |index: usize| ["none", "read", "write", "readwrite"][(number >> (2 * index) & 3) as usize];
    let default = locations.iter().position(|&location| location == OTHER).map_or("none", access);
    let differing = locations.iter().enumerate().filter(|&(index, _)| access(index) != default);
    let mut effects =
        Vec::from_iter(differing.map(|(index, location)| format!("{location}: {}", access(index))));
    if default != "none" || effects.is_empty() {
        effects.insert(0, default.to_owned());
    }
    Ok(effects.join(", "))
}

/// The low four bits say what the result captures, and the next four what anything else does.
fn captures(number: u64) -> Result<String> {
    const COMPONENTS: &[(u64, &str)] =
        &[(3, "address"), (1, "address_is_null"), (12, "provenance"), (4, "read_provenance")];
    let components =
        |mask| if mask == 0 { Ok("none".to_owned()) } else { Ok(words(mask, COMPONENTS)?.join(", ")) };
    Ok(match (number >> 4, number & 15) {
        (other, result) if other == result => components(other)?,
        (0, result) => format!("ret: {}", components(result)?),
        (other, result) => format!("{}, ret: {}", components(other)?, components(result)?),
    })
}
