//! What ptxas's arguments say.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;

use ptxfix::{Arch, Rename};

use crate::files;

const ARCH: [&str; 2] = ["-arch", "--gpu-name"];
const ENTRY: [&str; 2] = ["-e", "--entry"];
const OTHER_FILE: [&str; 4] = ["-o", "--output-file", "-optf", "--options-file"];

fn follows(arguments: &[OsString], index: usize, flags: &[&str]) -> bool {
    arguments[..index].last().is_some_and(|before| flags.iter().any(|flag| before == flag))
}

/// The value in the argument at an index, if that is the one after a flag, or is `flag=value`.
fn value<'a>(arguments: &'a [OsString], index: usize, flags: &[&str]) -> Option<&'a str> {
    let word = arguments[index].to_str()?;
    let joined = word.split_once('=').filter(|(flag, _)| flags.contains(flag)).map(|(_, value)| value);
    joined.or(follows(arguments, index, flags).then_some(word))
}

/// The indexes of the files and the pipes to assemble.
pub fn inputs(arguments: &[OsString]) -> impl Iterator<Item = usize> {
    (0..arguments.len()).filter(|&index| {
        let word = &arguments[index];
        (word == files::STANDARD || fs::metadata(word).is_ok_and(|found| !found.is_dir()))
            && !follows(arguments, index, &[&ARCH[..], &ENTRY, &OTHER_FILE].concat())
    })
}

/// As for ptxas, the last one counts.
pub fn arch(arguments: &[OsString]) -> Option<Arch> {
    let value = (0..arguments.len()).rev().find_map(|index| value(arguments, index, &ARCH))?;
    value.trim_start_matches("lto_").parse().ok()
}

/// The arguments, with the new names of the kernels that they choose.
pub fn with_entries<'a>(arguments: &[OsString], kernels: impl Iterator<Item = &'a Rename>) -> Vec<OsString> {
    let names: HashMap<&str, &str> = kernels.map(|row| (&row.from[..], &row.to[..])).collect();
    let renamed = |(index, word): (usize, &OsString)| {
        let Some(list) = value(arguments, index, &ENTRY) else { return word.clone() };
        let flag = word.to_str().and_then(|word| word.strip_suffix(list)).unwrap_or_default();
        let list = Vec::from_iter(list.split(',').map(|name| names.get(name).copied().unwrap_or(name)));
        format!("{flag}{}", list.join(",")).into()
    };
    arguments.iter().enumerate().map(renamed).collect()
}
