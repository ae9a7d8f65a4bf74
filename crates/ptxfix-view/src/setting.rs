//! One option as text: an attribute of a demo, a key of a plain link, or the remedy of a finding.

use std::str::FromStr;

use ptxfix::{Language, Libdevice, Options, RULE_TITLES};

/// Sets an option, or says what is wrong with it. `skip`, `allow` and `kernel` gain what it lists.
/// Of `llvm` and `nvvm`, the later one counts.
pub fn apply(options: &mut Options, option: &str, value: &str) -> Result<(), String> {
    let bad = |why: &str| format!("`{option}` cannot be `{}`: {why}.", value.replace('`', "'"));
    match (option, value) {
        ("language", "ir" | "llvm-ir") => options.language = Some(Language::LlvmIr),
        ("language", "ptx") => options.language = Some(Language::Ptx),
        ("language", _) => return Err(bad("expected `ir` or `ptx`")),
        ("libdevice", "auto") => options.libdevice = Libdevice::Auto,
        ("libdevice", "always") => options.libdevice = Libdevice::Always,
        ("libdevice", "never") => options.libdevice = Libdevice::Never,
        ("libdevice", _) => return Err(bad("expected `auto`, `always` or `never`")),
        ("llvm", _) => (options.llvm, options.nvvm) = (Some(parsed(value, bad)?), false),
        ("cuda", _) => options.cuda = Some(parsed(value, bad)?),
        ("arch", _) => options.arch = Some(parsed(value, bad)?),
        ("skip", _) => add_rules(&mut options.skip, option, value)?,
        ("allow", _) => add_rules(&mut options.allow, option, value)?,
        ("kernel", _) => options.kernel.extend(kernels(value)),
        ("minimal", _) => options.minimal = value != "false",
        ("nvvm", "false") => options.nvvm = false,
        ("nvvm", _) => (options.llvm, options.nvvm) = (None, true),
        ("relocatable", _) => options.relocatable = value != "false",
        ("retarget", _) => options.retarget = value != "false",
        _ => return Err(format!("There is no option `{}`.", option.replace('`', "'"))),
    }
    Ok(())
}

/// Adds the ids that a value lists. One that no rule has is an error, and the others are still added.
fn add_rules(ids: &mut Vec<String>, option: &str, value: &str) -> Result<(), String> {
    let is_known =
        |id: &&str| RULE_TITLES.iter().any(|(known, _)| known == id) || (option, *id) == ("allow", "all");
    let (known, unknown): (Vec<_>, Vec<_>) =
        value.split([',', ' ']).filter(|id| !id.is_empty()).partition(is_known);
    ids.extend(known.into_iter().map(str::to_owned));
    unknown
        .first()
        .map_or(Ok(()), |id| Err(format!("There is no rule `{}` to {option}.", id.replace('`', "'"))))
}

/// A demangled name can have commas and spaces, so `;` stands between names.
pub fn kernels(list: &str) -> impl Iterator<Item = String> {
    list.split(';').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned)
}

fn parsed<T: FromStr<Err = String>>(value: &str, bad: impl Fn(&str) -> String) -> Result<T, String> {
    value.parse().map_err(|why: String| bad(&why))
}
