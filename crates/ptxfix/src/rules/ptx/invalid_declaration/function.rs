//! The header of a function or a kernel.

use ptxfix_isa::{Class, Version};
use ptxfix_syntax::ptx::Tuning;

use super::RULE;
use crate::analysis::ptx::{Kind, Linkage, Passing, Prototype, Space, Symbol};
use crate::rules::prelude::*;

/// The directives that only a function can have. All others are a kernel's.
const OF_FUNCTIONS: [&str; 4] = [".noreturn", ".abi_preserve", ".abi_preserve_control", ".local_maxnreg"];
/// The directives that take a number for each dimension.
const OF_THREE: [&str; 3] = [".maxntid", ".reqntid", ".reqnctapercluster"];
const RIVALS: [(&str, &str); 2] = [(".maxntid", ".reqntid"), (".reqnctapercluster", ".maxclusterrank")];

pub(super) fn check(pass: &mut PtxPass) {
    let (module, text) = (pass.module, pass.module.text);
    if !pass.has_table() {
        return;
    }
    for header in &module.prototypes {
        let symbols = header.results.clone().chain(header.parameters.clone());
        let last = header.parameters.clone().last();
        let parameters = symbols.filter_map(|id| {
            Some((module.symbols[id].span, parameter(header, &module.symbols[id], last == Some(id))?))
        });
        let directives =
            header.directives.iter().filter_map(|found| Some((found.name, directive(pass, header, found)?)));
        let faults: Vec<(Span, &str)> = parameters.chain(directives).chain(whole(pass, header)).collect();
        for (at, fault) in faults {
            pass.out.add(RULE.error(at, format!("{} {fault}", quoted(at.of(text)))).about(at.of(text)));
        }
    }
}

fn whole(pass: &PtxPass, header: &Prototype) -> Option<(Span, &'static str)> {
    let results = &pass.module.symbols[header.results.clone()];
    match header.linkage {
        Some((Linkage::Extern, at)) if header.has_body => {
            Some((at, "promises a definition elsewhere, and this function has a body"))
        }
        Some((Linkage::Common, at)) => Some((at, "is only for variables")),
        _ if results.len() > 1
            && (pass.cx.options.relocatable || results.iter().any(|found| !found.is_register())) =>
        {
            Some((results[1].span, "is a second result; return both in one array of `.b8`"))
        }
        _ => None,
    }
}

fn parameter(header: &Prototype, symbol: &Symbol, is_last: bool) -> Option<&'static str> {
    let (layout, is_kernel) = (symbol.layout, header.kind == Kind::Kernel);
    let is_param = symbol.kind == Kind::Variable(Space::Param);
    let is_small = layout.length.is_none() && layout.lanes == 1 && layout.of_type.bits() < 32;
    Some(match layout.of_type.class() {
        _ if is_kernel && !is_param => "is a kernel's parameter, which has to be `.param`",
        _ if !is_param && !symbol.is_register() => {
            "is a function's parameter, which has to be `.param` or `.reg`"
        }
        _ if symbol.range.is_some() => "is a range, which a parameter cannot be",
        _ if layout.length == Some(0) && (is_kernel || !is_last || symbol.passing == Passing::Result) => {
            "is an array without a size, which only a function's last parameter can be"
        }
        _ if symbol.is_pointer && !is_kernel => "has `.ptr`, which only a kernel's parameter can have",
        Class::Integer | Class::Predicate
            if is_small
                && !is_kernel
                && header.has_body
                && (symbol.is_register() || layout.of_type.bits() > 1) =>
        {
            "has fewer than 32 bits, and a function passes such a value as `.b32`"
        }
        _ => return None,
    })
}

fn directive(pass: &PtxPass, header: &Prototype, found: &Tuning) -> Option<&'static str> {
    let text = pass.module.text;
    let name = str::from_utf8(found.name.of(text)).ok().filter(|name| name.starts_with('.'))?;
    let (is_kernel, is_for_function) = (header.kind == Kind::Kernel, OF_FUNCTIONS.contains(&name));
    let rival =
        RIVALS.iter().find(|(_, later)| *later == name).and_then(|(first, _)| header.directive(text, first));
    Some(match name {
        ".local_maxnreg" | ".language" => return None,
        _ if is_kernel && is_for_function => "is for functions, and this is a kernel",
        _ if !is_kernel && !is_for_function => "is for kernels, and this is a function",
        ".noreturn" if !header.results.is_empty() => "does not go with a result",
        ".maxnctapersm" if pass.version >= Some(Version(2, 1)) => "is called `.minnctapersm` from PTX 2.1 on",
        _ if found.values.len() > 3 && OF_THREE.contains(&name) => "takes at most three numbers",
        _ if found.values.len() > 1 && !OF_THREE.contains(&name) => "takes one number",
        _ if is_kernel && found.values.contains(&0) => "needs a number above 0",
        ".reqntid" if rival.is_some() => "does not go with `.maxntid`",
        ".maxclusterrank" if rival.is_some() => "does not go with `.reqnctapercluster`",
        _ => return None,
    })
}
