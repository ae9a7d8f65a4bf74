//! Puts the PTX that llc has made of libdevice's functions into the PTX module that calls them.

use ptxfix_syntax::Span;
use ptxfix_syntax::ptx::lex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::ptx::{Module, Symbol};
use crate::error::Error;
use crate::fix::{self, Splice};

/// One module with the header and the code of `module`, and private copies of all the functions and variables of
/// `library`. Each `.extern` function that the library defines is resolved so.
///
/// The result keeps the `.version` of `module`. Repair it, since the library's instructions may need a later one.
///
/// # Errors
///
/// Fails when either text is past a limit.
pub fn join_ptx(module: &[u8], library: &[u8]) -> Result<Vec<u8>, Error> {
    let (module, library) = (Module::read(module)?, Module::read(library)?);
    let exported = library.prototypes.iter().filter(|own| own.has_body && own.linkage.is_some());
    let exported = FxHashSet::from_iter(exported.map(|own| library.symbols[own.symbol].name));
    let is_resolved = |symbol: &Symbol| !symbol.is_defined && exported.contains(symbol.name);

    let taken =
        FxHashSet::from_iter(module.symbols.iter().filter(|own| !is_resolved(own)).map(|own| own.name));
    let clashing =
        library.symbols.iter().filter(|own| own.scope == 0 && own.is_defined && taken.contains(own.name));
    let free_name = |name: &[u8]| {
        let mut candidates = (1..).map(|suffix| [name, format!("_$_{suffix}").as_bytes()].concat());
        candidates.find(|candidate| !taken.contains(&candidate[..])).unwrap_or_default()
    };
    let renames = FxHashMap::from_iter(clashing.map(|own| (own.name, free_name(own.name))));

    let mut splices =
        vec![Splice { span: Span::at(module.header.end), text: private_code(&library, &renames).into() }];
    let prototypes = module.prototypes.iter().filter(|own| is_resolved(&module.symbols[own.symbol]));
    splices.extend(prototypes.map(|own| Splice { span: own.span, text: [].into() }));
    Ok(fix::apply(module.text, &splices))
}

/// What follows a library's header, without `.visible` and with new names.
fn private_code(library: &Module, renames: &FxHashMap<&[u8], Vec<u8>>) -> Vec<u8> {
    let (mut code, mut rest) = (Vec::new(), &library.text[library.header.end..]);
    while !rest.is_empty() {
        rest = rest.strip_prefix(b".visible ").unwrap_or(rest);
        let word = rest.split_off(..lex::identifier(rest, 0).max(1)).unwrap_or_default();
        code.extend(renames.get(word).map_or(word, Vec::as_slice));
    }
    code
}
