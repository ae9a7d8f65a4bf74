//! Math externs in PTX. A prototype has only widths to check, and no wrapper can be added around it.

use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Scalar, Signature, Type};
use ptxfix_syntax::ptx::lex;
use rustc_hash::FxHashMap;

use super::super::unsupported_math;
use super::{NEVER_HELP, NO_LIBM, RULE};
use crate::analysis::SymbolId;
use crate::analysis::ptx::{Kind, Module, Producer, Prototype, Space, Symbol};
use crate::fix::names::{PtxSymbols, Symbols};
use crate::fix::{Finding, Fix};
use crate::options::Libdevice;
use crate::report::Severity;
use crate::report::Substitution;
use crate::rules::PtxPass;
use crate::target::math::{Body, Operation, Style, Target, libdevice};
use crate::text::{lossy, quoted};

struct Extern<'m> {
    id: SymbolId,
    name: &'m [u8],
    operation: &'m Operation,
    prototypes: Vec<&'m Prototype>,
    calls: &'m [Span],
}

/// What the substitutions of one module share.
struct Targets<'m> {
    symbols: PtxSymbols<'m>,
    /// The module's symbols that could have a target's name.
    own: FxHashMap<&'m [u8], &'m Symbol<'m>>,
    /// Where the output first declares each target.
    declared: FxHashMap<String, usize>,
}

pub(super) fn check(pass: &mut PtxPass<'_, '_>) {
    let (cx, module) = (pass.cx, pass.module);
    let operation = |prototype: &Prototype| {
        let (id, symbol) = (prototype.symbol, &module.symbols[prototype.symbol]);
        let is_library_call =
            !symbol.is_defined && !pass.plan.uncertain.contains(&id) && !cx.is_in_sibling(symbol.name);
        is_library_call.then(|| Operation::named(symbol.name))?
    };
    let mut externs: Vec<_> =
        module.prototypes.iter().filter_map(|found| Some((found, operation(found)?))).collect();
    if externs.is_empty() {
        return;
    }
    externs.sort_by_cached_key(|(prototype, _)| prototype.symbol);
    let calls = module.uses_of_externs();
    let own = module
        .symbols
        .iter()
        .rev()
        .filter(|symbol| symbol.starts_with(libdevice::PREFIX) || symbol.starts_with("ptxfix_"));
    let own = own.map(|symbol| (symbol.name, symbol)).collect();
    let mut targets = Targets { symbols: PtxSymbols::new(module), own, declared: FxHashMap::default() };

    for group in externs.chunk_by(|(one, _), (other, _)| one.symbol == other.symbol) {
        let (id, operation) = (group[0].0.symbol, &group[0].1);
        let (prototypes, calls) = (
            group.iter().map(|&(prototype, _)| prototype).collect(),
            calls.get(&id).map_or(&[][..], Vec::as_slice),
        );
        // An intrinsic's name is illegal, so even an unused one is a fault.
        if !calls.is_empty() || operation.style == Style::Intrinsic {
            judge(
                pass,
                &Extern { id, name: module.symbols[id].name, operation, prototypes, calls },
                &mut targets,
            );
        }
    }
}

fn judge(pass: &mut PtxPass<'_, '_>, found: &Extern<'_>, targets: &mut Targets<'_>) {
    let (cx, module, &Extern { id, name, operation, .. }) = (pass.cx, pass.module, found);
    let (is_intrinsic, is_libdevice) = (operation.style == Style::Intrinsic, libdevice::has(name));
    let places = if found.calls.is_empty() { &[module.symbols[id].span] } else { found.calls };
    let is_gcc = module.producer == Some(Producer::Gcc) && !is_intrinsic && !is_libdevice;
    let severity = match () {
        () if is_intrinsic || is_libdevice => Severity::Error,
        () if is_gcc && cx.options.libdevice == Libdevice::Auto => {
            cx.severity_of_extern().max(Severity::Warning)
        }
        () => cx.severity_of_extern(),
    };
    let finding = |problem: &str| {
        RULE.finding(severity, places[0], format!("{} {problem}", quoted(name)))
            .at_each(places.iter().copied())
            .about(name)
    };
    let problem =
        if is_intrinsic { "is an intrinsic that llc did not know, and left as an extern" } else { NO_LIBM };

    let refusal = match target(module, found.prototypes[0], name, operation, is_libdevice) {
        Some(_) if is_libdevice => return retype_for_linking(pass, found),
        Some(_) if is_gcc && cx.options.libdevice == Libdevice::Auto => {
            finding("is a math library function, which ptxas alone cannot resolve")
                .advise("GCC's own libm has it; to use libdevice in its place, give --libdevice always")
                .remedied_by("libdevice", "always")
        }
        None => unsupported_math::mismatch_in_ptx(
            if is_gcc { cx.severity_of_extern() } else { severity },
            places,
            name,
            operation,
        ),
        Some(target) if targets.is_in_the_way(&target, found.prototypes[0]) => {
            finding(problem).advise(format!("the module has its own {}", quoted(&target.name)))
        }
        Some(target) if cx.options.libdevice == Libdevice::Never && target.body == Body::Libdevice => {
            finding(problem).advise(NEVER_HELP).remedied_by("libdevice", "auto")
        }
        Some(target) => return substitute(pass, found, finding(problem), &target, targets),
    };
    pass.out.add(refusal);
    pass.explained.insert(id);
}

impl Targets<'_> {
    fn is_in_the_way(&self, target: &Target, prototype: &Prototype) -> bool {
        let own = self.own.get(target.name.as_bytes()).filter(|_| target.body == Body::Libdevice);
        own.is_some_and(|own| {
            !own.is_function() || own.is_defined && own.span.start() > prototype.span.start()
        })
    }
}

fn substitute(
    pass: &mut PtxPass<'_, '_>,
    found: &Extern<'_>,
    finding: Finding,
    target: &Target,
    targets: &mut Targets<'_>,
) {
    let (module, is_libdevice) = (pass.module, target.body == Body::Libdevice);
    let to = if is_libdevice {
        target.name.clone()
    } else {
        format!("ptxfix_{}", target.name["llvm.".len()..].replace('.', "_"))
    };
    let own = targets.own.get(to.as_bytes());
    let mut earliest =
        targets.declared.get(&to).copied().or(own.map(|own| own.span.start())).unwrap_or(usize::MAX);
    let mut renaming = targets.symbols.renaming(found.id, &to, &mut pass.plan);
    for prototype in &found.prototypes {
        if earliest < prototype.span.start() {
            renaming.fix.delete(prototype.span.with_line(module.text));
        } else if is_libdevice {
            renaming.fix.append(with_bit_types(float_types(module, prototype)));
        } else {
            renaming.fix.replace(prototype.span, rounding_function(&to, target, pass.cx.newline));
        }
        earliest = earliest.min(prototype.span.start());
    }
    if !pass.out.add(finding.repair(format!("now calls {}", quoted(&to)), renaming.fix)) {
        pass.explained.insert(found.id);
        return;
    }
    pass.plan.names.extend(renaming.names);
    if !is_libdevice || own.is_some_and(|own| own.is_defined) {
        pass.supplied.insert(found.id);
    }
    targets.declared.insert(to.clone(), earliest);
    let mut notes = Vec::from_iter(found.operation.accuracy_note(target, None));
    if let Some(correction) = found.operation.correction() {
        pass.out.add(unsupported_math::uncorrected(found.calls, found.name, &to, correction.difference()));
        notes.insert(0, format!("It {}.", correction.difference()));
    }
    pass.out.list_substitution(Substitution {
        from: lossy(found.name),
        to,
        line: 0,
        calls: found.calls.len(),
        signature: target.signature.to_string(),
        wrapper: None,
        note: (!notes.is_empty()).then(|| notes.join(" ")),
        span: found.calls.first().copied().unwrap_or(module.symbols[found.id].span),
    });
}

/// What takes exactly this prototype's values. It is libdevice's, or else `llvm.rint`.
fn target(
    module: &Module<'_>,
    prototype: &Prototype,
    name: &[u8],
    operation: &Operation,
    is_libdevice: bool,
) -> Option<Target> {
    // An `i16` arrives in 32 bits without its sign, so only the intrinsic's name shows it.
    let is_odd_integer =
        |part: &[u8]| matches!(part, [b'i', b'0'..=b'9', ..]) && part != b"i32" && part != b"i64";
    if name.split(|&byte| byte == b'.').any(is_odd_integer) {
        return None;
    }
    let parameters = match &operation.style {
        Style::Mangled(parameters) => parameters.clone(),
        Style::Intrinsic => match name
            .split(|&byte| byte == b'.')
            .find(|part| matches!(part, [b'f' | b'v' | b'b', .., b'0'..=b'9']))?
        {
            b"f32" => vec![Type::scalar(Scalar::Float)],
            b"f64" => vec![Type::scalar(Scalar::Double)],
            _ => return None,
        },
        Style::C => Vec::from_iter(operation.precision.map(Type::scalar)),
    };
    let asked = Signature { result: Type::Void, parameters };
    let target = operation.target(&asked)?;
    let target = match target.body {
        Body::Libdevice => target,
        Body::Intrinsic if target.name == "llvm.sqrt.f32" => Target::libdevice("fsqrt_rn")?,
        Body::Intrinsic if matches!(operation.stem, "rint" | "nearbyint") => {
            Target { name: target.name.replace("nearbyint", "rint"), ..target }
        }
        _ => return None,
    };
    let wanted = &target.signature;
    let takes = |declared: std::ops::Range<SymbolId>, wanted: &[Type]| {
        declared.len() == wanted.len()
            && module.symbols[declared]
                .iter()
                .zip(wanted)
                .all(|(symbol, wanted)| holds(module, symbol, wanted, is_libdevice))
    };
    let results = if wanted.result == Type::Void { &[] } else { std::slice::from_ref(&wanted.result) };
    let is_as_mangled = !matches!(operation.style, Style::Mangled(_))
        || Signature { result: wanted.result.clone(), ..asked }.agrees_with(wanted);
    (is_as_mangled
        && takes(prototype.results.clone(), results)
        && takes(prototype.parameters.clone(), &wanted.parameters))
    .then_some(target)
}

/// Whether a parameter can carry a value. llc declares every one as bits, and GCC says what it is.
fn holds(module: &Module<'_>, parameter: &Symbol<'_>, value: &Type, is_libdevice: bool) -> bool {
    let spelling = parameter.type_span.of(module.text).get(1..).unwrap_or_default();
    let (bits, is_float) = match value {
        Type::Value(scalar, _) => (scalar.bits().max(32), scalar.is_float()),
        _ => (if module.has_narrow_addresses() { 32 } else { 64 }, false),
    };
    let agrees = |(declared, as_float): (u8, bool)| {
        u32::from(declared) == bits && (is_libdevice || spelling.starts_with(b"b") || as_float == is_float)
    };
    parameter.kind == Kind::Variable(Space::Param)
        && parameter.layout.length.is_none()
        && lex::data_type(spelling).is_some_and(agrees)
}

/// The `.f32` and `.f64` of a prototype. nvlink wants `.b32` and `.b64`, which llc compiles libdevice with.
fn float_types(module: &Module<'_>, prototype: &Prototype) -> Vec<Span> {
    let types = module.symbols[prototype.results.start..prototype.parameters.end]
        .iter()
        .map(|symbol| symbol.type_span);
    types.filter(|span| span.of(module.text).starts_with(b".f")).collect()
}

fn with_bit_types(types: Vec<Span>) -> Fix {
    let mut fix = Fix::default();
    types.into_iter().for_each(|span| fix.replace(Span::new(span.start() + 1, span.start() + 2), "b"));
    fix
}

fn retype_for_linking(pass: &mut PtxPass<'_, '_>, found: &Extern<'_>) {
    let types: Vec<Span> =
        found.prototypes.iter().flat_map(|prototype| float_types(pass.module, prototype)).collect();
    if let Some(&first) = types.first() {
        let message = format!(
            "the prototype of {} has float types, which nvlink does not match with libdevice's",
            quoted(found.name)
        );
        let finding = RULE.finding(pass.cx.severity_of_extern(), first, message).about(found.name);
        pass.out.add(finding.repair("changed to bit types of the same width", with_bit_types(types)));
    }
}

/// `rint` as one instruction. libdevice's is right only if no older opt has touched it.
fn rounding_function(name: &str, target: &Target, newline: &str) -> String {
    let bits = target.signature.precision().map_or(32, Scalar::bits);
    let lines = [
        format!(".func (.param .b{bits} %result) {name}(.param .b{bits} %value)"),
        "{".to_owned(),
        format!("\t.reg .f{bits} %x;"),
        format!("\tld.param.f{bits} %x, [%value];"),
        format!("\tcvt.rni.f{bits}.f{bits} %x, %x;"),
        format!("\tst.param.f{bits} [%result], %x;"),
        "\tret;".to_owned(),
        "}".to_owned(),
    ];
    lines.join(newline)
}
