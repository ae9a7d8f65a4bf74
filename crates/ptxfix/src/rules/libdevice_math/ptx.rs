//! Math externs in PTX. A prototype has only widths to check, and no wrapper can be added around it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{NEVER_HELP, NO_LIBM, RULE, severity_of_extern};
use crate::findings::{Context, Findings, lossy, quoted};
use crate::math::{Body, Operation, Scalar, Signature, Style, Target, Type, libdevice};
use crate::options::Libdevice;
use crate::ptx::rename::Plan;
use crate::ptx::{Kind, Module, Producer, Prototype, Space, Symbol, SymbolId, lex};
use crate::report::{Provider, Severity, Substitution};
use crate::rules::unsupported_math;
use crate::sort;
use crate::span::Span;

/// Returns the externs that are now accounted for.
pub(crate) fn check(cx: &Context<'_>, plan: &mut Plan<'_, '_>, out: &mut Findings) -> FxHashSet<SymbolId> {
    let module = plan.module;
    let mut handled = FxHashSet::default();
    let externs = module.prototypes.iter().filter(|prototype| {
        !module.symbols[prototype.symbol].is_defined && !plan.is_pinned(prototype.symbol) && cx.runs(RULE)
    });
    let mut externs: Vec<(&Prototype, Operation)> = externs
        .filter_map(|found| Some((found, Operation::named(module.symbols[found.symbol].name)?)))
        .collect();
    if externs.is_empty() {
        return handled;
    }
    sort::by(&mut externs, |(prototype, _)| prototype.symbol);
    let calls = module.calls_of_externs();
    let by_name: FxHashMap<&[u8], &Symbol<'_>> = module
        .symbols
        .iter()
        .rev()
        .filter(|symbol| symbol.starts_with(libdevice::PREFIX) || symbol.starts_with("ptxfix_"))
        .map(|symbol| (symbol.name, symbol))
        .collect();
    // Where the output first declares each target.
    let mut declared: FxHashMap<String, usize> = FxHashMap::default();

    for group in externs.chunk_by(|(a, _), (b, _)| a.symbol == b.symbol) {
        let (prototype, operation) = &group[0];
        let (id, name) = (prototype.symbol, module.symbols[prototype.symbol].name);
        let (is_intrinsic, is_libdevice) = (operation.style == Style::Intrinsic, libdevice::has(name));
        let Some(&(first, count)) = calls.get(&id).or(is_intrinsic.then_some(&(module.symbols[id].span, 0)))
        else {
            continue;
        };
        let mut severity = if is_intrinsic { Severity::Error } else { severity_of_extern(cx) };
        let Some(target) = target(module, prototype, name, operation, is_libdevice) else {
            unsupported_math::mismatch_in_ptx(
                cx,
                out,
                if is_libdevice { Severity::Error } else { severity },
                first,
                name,
                operation,
            );
            handled.insert(id);
            out.external_call(&lossy(name), Provider::Unresolved, first, count);
            continue;
        };
        let prototypes = || group.iter().map(|&(prototype, _)| prototype);
        if is_libdevice {
            retype_for_linking(cx, module, prototypes(), name, out);
            continue;
        }

        handled.insert(id);
        let own = by_name.get(target.name.as_bytes()).filter(|_| target.body == Body::Libdevice);
        let is_gcc = module.producer == Some(Producer::Gcc) && cx.options.libdevice == Libdevice::Auto;
        let refusal = if own.is_some_and(|own| {
            !own.is_function() || own.is_defined && own.span.start() > prototype.span.start()
        }) {
            Some(format!("the module has its own {}", quoted(&target.name)))
        } else if is_gcc {
            severity = severity.max(Severity::Warning);
            Some("GCC's own libm has it; to use libdevice in its place, give --libdevice always".to_owned())
        } else if cx.options.libdevice == Libdevice::Never && target.body == Body::Libdevice {
            Some(NEVER_HELP.to_owned())
        } else {
            (!cx.wants(severity == Severity::Error))
                .then(|| "without --minimal, it goes to libdevice".to_owned())
        };
        let problem = match () {
            () if is_intrinsic => "is an intrinsic that llc did not know, and left as an extern",
            () if is_gcc => "is a math library function, which ptxas alone cannot resolve",
            () => NO_LIBM,
        };
        let found = out.report(RULE, severity, first, format!("{} {problem}", quoted(name)));
        if let Some(help) = refusal {
            found.advise(help);
            out.external_call(&lossy(name), Provider::Unresolved, first, count);
            continue;
        }

        let to = if target.body == Body::Libdevice {
            target.name.clone()
        } else {
            format!("ptxfix_{}", target.name["llvm.".len()..].replace('.', "_"))
        };
        found.repaired(format!("now calls {}", quoted(&to)));
        plan.impose(id, to.clone());
        let earliest = by_name.get(to.as_bytes()).map_or(usize::MAX, |own| own.span.start());
        let earliest = declared.entry(to.clone()).or_insert(earliest);
        for prototype in prototypes() {
            if *earliest < prototype.span.start() {
                out.delete(prototype.span.with_line(module.text));
            } else if target.body == Body::Libdevice {
                float_types(module, prototype)
                    .for_each(|span| out.replace(Span::new(span.start() + 1, span.start() + 2), "b"));
            } else {
                out.replace(prototype.span, rounding_function(&to, &target, cx.newline));
            }
            *earliest = prototype.span.start().min(*earliest);
        }
        if target.body == Body::Libdevice && !own.is_some_and(|own| own.is_defined) {
            out.external_call(&to, Provider::Libdevice, first, count);
        }
        let (signature, note) = (target.signature.to_string(), operation.accuracy_note(&target, None));
        out.substitutions.push(Substitution {
            from: lossy(name),
            to,
            line: 0,
            calls: count,
            signature,
            wrapper: None,
            note,
            span: first,
        });
    }
    handled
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
    if operation.correction().is_some() || name.split(|&byte| byte == b'.').any(is_odd_integer) {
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
        && !parameter.is_array
        && lex::data_type(spelling).is_some_and(agrees)
}

/// The `.f32` and `.f64` of a prototype. nvlink wants `.b32` and `.b64`, which llc compiles libdevice with.
fn float_types<'m>(module: &'m Module<'_>, prototype: &Prototype) -> impl Iterator<Item = Span> + use<'m> {
    let text = module.text;
    let spans: Vec<Span> = module.symbols[prototype.results.start..prototype.parameters.end]
        .iter()
        .map(|symbol| symbol.type_span)
        .collect();
    spans.into_iter().filter(move |span| span.of(text).starts_with(b".f"))
}

fn retype_for_linking<'p>(
    cx: &Context<'_>,
    module: &Module<'_>,
    prototypes: impl Iterator<Item = &'p Prototype>,
    name: &[u8],
    out: &mut Findings,
) {
    let spans: Vec<Span> = prototypes.flat_map(|prototype| float_types(module, prototype)).collect();
    if let Some(&first) = spans.first().filter(|_| cx.wants(!cx.options.relocatable)) {
        spans.iter().for_each(|span| out.replace(Span::new(span.start() + 1, span.start() + 2), "b"));
        let message = format!(
            "the prototype of {} has float types, which nvlink does not match with libdevice's",
            quoted(name)
        );
        out.error(RULE, first, message).repaired("changed to bit types of the same width");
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
