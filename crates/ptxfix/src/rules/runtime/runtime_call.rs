use ptxfix_syntax::ir::lex::is_name_byte;

use super::printf_call;
use crate::analysis::ir::{self, Call, Kind, StandIn};
use crate::report::Rename;
use crate::rules::prelude::*;
use crate::toolchain::names::FILLER;
use crate::toolchain::supplied::{self, Family};

pub(crate) const RULE: Rule = Rule {
    id: "runtime-call",
    title: "A function that the compiler takes for granted",
    repairs: true,
    rejection: "Unresolved extern function 'puts'",
    explanation: "On a CPU, the C library and the compiler's own runtime are always there. A GPU has neither, so ptxfix \
        adds an internal function for each of these that the module uses and does not define:\n\n\
        `puts` and `putchar`; `assert`, `abort` and `exit`; `calloc`, C++'s `new` and `delete`, and Rust's allocator; \
        `memcmp`, `strlen` and most of `string.h`; complex multiplication and division, and `complex.h` but for the \
        inverse functions; the helpers for 128-bit integers. A variable of which only the address matters, such as the \
        vtable in a C++ type record, is defined as zeros, and the record of a standard type gets its name.\n\n\
        As on the host, `new[]` and the sized `delete` call an `operator new` or `operator delete` that the module \
        defines, and `new` and `strdup` call its `malloc`. A static function of such a name is unrelated, and is renamed.\n\n\
        Name and signature both have to match, and the finding says how the result can differ. With `--relocatable`, \
        an extern is the program's to define, and none is supplied.",
    example: ir_example!(
        r#"@greeting = private constant [6 x i8] c"hello\00"

define ptx_kernel void @greet() {
  %printed = call i32 @puts(ptr @greeting)
  ret void
}

declare i32 @puts(ptr)
"#
    ),
    options: "",
    messages: &[messages::UNRESOLVED, &["Unresolved extern variable '{name}'"]],
    checks: &[(Phase::Lowering, Check::Rewrite(rename_statics)), (Phase::Calls, Check::Ir(check))],
};

/// A static function that happens to be called `malloc` or `vprintf` would capture the calls that are meant for the
/// driver's, so it gets another name.
fn rename_statics(pass: &mut Rewrite) {
    let (cx, module) = (pass.cx, pass.module);
    let mut captors = Vec::new();
    for id in (0..module.symbols.len()).filter(|&id| module.symbols[id].uses().next().is_some()) {
        match module.stand_in_for(id).filter(|_| cx.may_supply(module, id)) {
            Some(stand_in @ StandIn::Supplied(_)) => captors.extend(stand_in.own_callees(module)),
            None if printf_call::format_index(&module.symbols[id]).is_some() => {
                captors.extend(module.definition_of("vprintf"))
            }
            _ => {}
        }
    }
    captors.sort_unstable();
    captors.dedup();
    for symbol in captors.into_iter().map(|id| &module.symbols[id]) {
        if !symbol.is_local() || symbol.is_kernel || !pass.is_whole() {
            continue;
        }
        let old = lossy(&symbol.shown());
        let (new, mut fix) = (module.namer().pick(&format!("{old}{FILLER}static"), None), Fix::default());
        fix.respell(module.text, symbol.tokens(), &format!("@{new}"), is_name_byte);
        let reason = "has the name of the driver's function, which a supplied function calls";
        let finding = RULE.error(symbol.span(), format!("the module's static {} {reason}", quoted(&old)));
        let (how, kind, uses) =
            (format!("renamed to {}", quoted(&new)), ir::described(symbol), symbol.references.len());
        let row = Rename::new([old.clone(), new], kind, uses, reason, symbol.span());
        pass.out.add(finding.about(old).repair(how, fix.list_rename(row)));
    }
}

fn check(pass: &mut IrPass) {
    functions(pass, RULE.id, supplied::EXACT, false);
    variables(pass, supplied::is_marker, |name, at| {
        let message = format!("{} belongs to the host's runtime, and only its address is used", quoted(name));
        RULE.error(at, message).advise("defined as zeros")
    });
    let finding = |name: &[u8], at| {
        RULE.error(at, format!("{} belongs to the host's C library", quoted(name)))
            .advise("defined as false, so that `std::shared_ptr` counts with atomics")
    };
    variables(pass, |name| name == b"__libc_single_threaded", finding);
    (0..pass.module.symbols.len()).for_each(|id| _ = type_record(pass, id));
}

/// `typeid` compares the names in two records, and the C++ library has those of its own types and of `int`.
fn type_record(pass: &mut IrPass, id: SymbolId) -> Option<()> {
    let (module, symbol) = (pass.module, &pass.module.symbols[id]);
    let own = lossy(symbol.text()?.strip_prefix(b"_ZTI")?);
    let global = symbol.declaration.as_ref()?.global()?;
    let name = format!("ptxfix_name_of_{own}");
    let is_word = own.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let is_plain = is_word && global.ty == Type::PTR && module.find(name.as_bytes()).is_none();
    symbol.uses().next().filter(|_| is_plain && pass.may_supply(id))?;

    let mut fix =
        Fix::replacing(Span::new(global.linkage?.span.start(), global.keyword.span.start()), "internal ");
    fix.replace(global.type_span, format!("{{ ptr, ptr }} {{ ptr null, ptr @{name} }}"));
    let message = format!("{} is a type record of the host's C++ library", quoted(symbol.shown()));
    let finding = RULE.finding(pass.cx.severity_of_doubt(), symbol.span(), message).about(symbol.shown());
    let definition = format!("@{name} = private constant [{} x i8] c\"{own}\\00\"", own.len() + 1);
    let fix = fix.define(&symbol.shown()).add_lines(vec![definition]);
    let finding = finding.explaining(symbol.shown());
    pass.out.add(finding.repair("defined, with the type's name", fix)).then_some(())
}

/// Sends the calls of each extern that a family has to its stand-in.
pub(super) fn functions(pass: &mut IrPass, rule: RuleId, families: &'static [Family], is_guess: bool) {
    let module = pass.module;
    for (id, symbol) in module.symbols.iter().enumerate() {
        if pass.may_supply(id)
            && pass.is_library_call(id)
            && let Some(name) = symbol.printed()
            && let Some((family, function)) = supplied::find(families, name)
            && let Some(header) = Call::header(symbol)
        {
            let places = header.fitting_uses(module, symbol);
            let Some(&first) = places.first() else { continue };
            let message = format!("{} is {}, which a GPU does not have", quoted(name), family.what);
            let finding =
                Finding::new(rule, Severity::Error, first, message).about(name).explaining(symbol.shown());
            let separator = if family.difference.is_empty() { "" } else { "; " };
            let in_sibling = supplied::defaults_to(name).find(|own| pass.cx.is_in_sibling(own.as_bytes()));
            let (route, how) = match (module.stand_in_for(id), in_sibling) {
                (Some(StandIn::Own(own)), _) => (
                    pass.redirects.forward(&header, own),
                    format!(
                        "now calls the module's own {}, as on the host",
                        quoted(module.symbols[own].shown())
                    ),
                ),
                (_, Some(own)) => {
                    (Err(format!("it has to call {}, which another module has", quoted(own))), String::new())
                }
                _ => (
                    pass.redirects.stand_in(name, &header, function),
                    format!("supplied as `{}`{separator}{}", function.name, family.difference),
                ),
            };
            let route = match route {
                Ok(route) => route,
                Err(why) => {
                    let help =
                        format!("define it, or give --relocatable; ptxfix cannot supply it, since {why}");
                    pass.out.add(finding.advise(help).remedied_by("relocatable", true));
                    continue;
                }
            };
            let mut fix = Fix::default();
            places.iter().for_each(|&place| fix.replace(place, format!("@{}", route.callee)));
            let fix = fix.take_route(route, Some(id), &places);
            pass.out.add(finding.covering(places).repair(how, fix).guess_if(is_guess));
        }
    }
}

/// Defines each extern variable that is wanted as zeros. The help of `finding` says so.
pub(super) fn variables(
    pass: &mut IrPass,
    is_wanted: fn(&[u8]) -> bool,
    finding: impl Fn(&[u8], Span) -> Finding,
) {
    let module = pass.module;
    for (id, symbol) in module.symbols.iter().enumerate() {
        if let Some(name) = symbol.text().filter(|name| is_wanted(name) && symbol.uses().next().is_some())
            && pass.may_supply(id)
            && let Some((fix, is_needed)) = definition(pass, id)
        {
            let severity = if is_needed { Severity::Error } else { pass.cx.severity_of_doubt() };
            let findings =
                vec![finding(name, symbol.span()).about(name).of_severity(severity).explaining(name)];
            pass.out.add_together(findings, fix.define(name));
        }
    }
}

/// The fix that defines an extern variable, and whether ptxas fails without it. Else ptxas makes a new variable.
fn definition(pass: &IrPass, id: SymbolId) -> Option<(Fix, bool)> {
    let module = pass.module;
    let declaration = module.symbols[id].declaration.as_ref().filter(|found| found.kind == Kind::Variable)?;
    let global = declaration.global().filter(|global| global.address_space == 0)?;
    let mut fix =
        Fix::replacing(Span::new(global.linkage?.span.start(), global.keyword.span.start()), "internal ");
    let is_unsized = matches!(global.ty, Type::Array(0, _));
    match &global.ty {
        // A type record points two entries into its vtable.
        Type::Array(0, element) if module.has_opaque_pointers => {
            fix.replace(global.type_span, format!("[3 x {element}]"))
        }
        Type::Array(0, _) => return None,
        ty if matches!(module.types.resolved(ty), Type::Named(_) | Type::Other(_)) => return None,
        _ => {}
    }
    fix.insert(global.type_span.end(), " zeroinitializer");
    Some((fix, is_unsized))
}
