//! Finds a function by the name that its author would give.

use ptxfix_syntax::mangling;
use ptxfix_syntax::text::lossy;

use super::Module;
use super::{Kind, Linkage};
use crate::analysis::SymbolId;
use crate::toolchain::names::{FILLER, legalize};

/// How a name fits a symbol, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    /// A kernel whose repaired name has got a number, since another symbol had that name.
    Numbered,
    /// The symbol has had its illegal name repaired.
    Repaired,
    /// Its demangled name, with or without the types.
    Demangled,
    /// The source's name, less some namespaces or the template's arguments.
    Partial,
    /// The source's name of a wrapper that a compiler has made for the function, as Numba does for C and CPython.
    Wrapper,
}

fn fit(symbol: &[u8], is_kernel: bool, wanted: &str) -> Option<Fit> {
    if symbol == wanted.as_bytes() {
        return Some(Fit::Exact);
    }
    let symbol = lossy(symbol);
    let (repaired, is_number) = (legalize(wanted.as_bytes()), |name: &str| name.parse::<u32>().is_ok());
    match symbol.strip_prefix(&repaired).filter(|_| symbol.contains(FILLER)) {
        // An unnamed function cannot be chosen, even once a repair has named it after its number.
        _ if is_number(wanted) && !is_kernel => return None,
        Some("") => return Some(Fit::Repaired),
        Some(rest) if is_kernel && repaired != wanted && is_number(rest) => return Some(Fit::Numbered),
        _ => {}
    }
    let (symbol, wanted) = (symbol.replace(FILLER, "."), comparable(wanted));
    let [whole, path] = [mangling::demangled, mangling::path]
        .map(|read| comparable(&read(&symbol).unwrap_or(symbol.clone())));
    let ends_in_it = |name: &str| {
        name.strip_suffix(&wanted).is_some_and(|rest| rest.is_empty() || rest.ends_with([':', '.']))
    };
    // A template's result type stands in front of its name.
    let with_parameters = whole.find(&path).map_or(&whole[..], |at| &whole[at..]);
    let generic = path.rfind("::").map_or(0, |at| at + 2);
    let untemplated = path[generic..].find('<').map_or(&path[..], |at| &path[..generic + at]);
    let fit = match () {
        () if [&whole[..], with_parameters, &path].contains(&&wanted[..]) => Fit::Demangled,
        () if [with_parameters, &path, untemplated].into_iter().any(ends_in_it) => Fit::Partial,
        () => return None,
    };
    Some(if symbol.starts_with("cfunc.") || path.starts_with("cpython::") { Fit::Wrapper } else { fit })
}

/// A name without its spaces and its `[abi:...]` tags.
fn comparable(name: &str) -> String {
    let mut parts = name.split("[abi:");
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.split_once(']').map_or(part, |(_, rest)| rest));
    [first].into_iter().chain(rest).collect::<String>().replace(' ', "")
}

impl Module<'_> {
    /// The function that a symbol defines, or that it is a plain alias of.
    pub fn function_behind(&self, id: SymbolId) -> Option<SymbolId> {
        let declaration = self.symbols[id].declaration.as_ref()?;
        let target = if declaration.kind == Kind::Alias { self.symbol_of(declaration.value()?)? } else { id };
        self.symbols[target].declaration.as_ref()?.body.map(|_| target)
    }

    /// The defined functions that a name fits best. Of equals, those that are exported come before the others.
    pub fn functions_called(&self, wanted: &str) -> Vec<SymbolId> {
        let rank = |id: SymbolId| {
            let symbol = &self.symbols[id];
            self.function_behind(id)?;
            Some(((fit(symbol.printed()?, symbol.is_kernel, wanted)?, symbol.is_local()), id))
        };
        let ranked = Vec::from_iter((0..self.symbols.len()).filter_map(rank));
        let best = ranked.iter().map(|&(rank, _)| rank).min();
        ranked.into_iter().filter(|&(rank, _)| Some(rank) == best).map(|(_, id)| id).collect()
    }

    /// The functions that could be kernels, the likeliest first.
    pub fn kernel_candidates(&self) -> Vec<SymbolId> {
        let rank = |id: SymbolId| {
            let (symbol, target) = (&self.symbols[id], &self.symbols[self.function_behind(id)?]);
            let linkage = symbol.declaration.as_ref().filter(|_| symbol.text().is_some())?.linkage;
            let returns_value = self.functions[target.declaration.as_ref()?.body?].returns_value();
            let is_helper = !matches!(linkage, Linkage::External | Linkage::Weak);
            Some((is_helper, returns_value, symbol.uses().next().is_some(), symbol.span(), id))
        };
        let mut ranked = Vec::from_iter((0..self.symbols.len()).filter_map(rank));
        ranked.sort_by_cached_key(|&rank| rank);
        let only_helpers = ranked.first().is_some_and(|first| first.0);
        ranked.into_iter().filter(|rank| only_helpers || !rank.0).map(|rank| rank.4).collect()
    }

    /// For each function, the shortest name that tells it from the others.
    pub fn telling_names(&self, ids: &[SymbolId]) -> Vec<String> {
        let spellings = Vec::from_iter(ids.iter().map(|&id| {
            let own = lossy(self.symbols[id].printed().unwrap_or_default());
            let [path, whole] =
                [mangling::path, mangling::demangled].map(|read| read(&own).unwrap_or(own.clone()));
            [if path.contains("[abi:") { comparable(&path) } else { path }, whole, own]
        }));
        let is_telling = |own: &[String; 3], level: usize| {
            level == 2 || spellings.iter().filter(|other| other[level] == own[level]).count() == 1
        };
        spellings
            .iter()
            .filter_map(|own| (0..3).find(|&level| is_telling(own, level)).map(|level| own[level].clone()))
            .collect()
    }
}
