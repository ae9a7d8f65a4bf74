//! Fits an extern's signature to the supplied function's. ABIs differ most in how they pass a complex number.

use ptxfix_syntax::ir::{Scalar, Signature, Type};

use super::writer::{Dialect, Value, Wrapper, Writer};
use crate::analysis::ir::{Call, Module, Passed};

/// The type of both parts of a pair of floats, which may be a struct, an array or a vector.
fn part_of_pair(of: &Type) -> Option<Scalar> {
    let part = match of {
        Type::Value(scalar, Some(2)) => return Some(*scalar).filter(|scalar| scalar.is_float()),
        Type::Struct(members) if members.len() == 2 && members[0] == members[1] => &members[0],
        Type::Array(2, element) => element,
        _ => return None,
    };
    if let Type::Value(scalar @ (Scalar::Float | Scalar::Double), None) = part { Some(*scalar) } else { None }
}

/// A function with the extern's signature that calls `name`. With `may_ignore`, it may have more parameters.
pub(super) fn adapter(
    module: &Module<'_>,
    declared: &Call,
    (name, wanted): (&str, &Signature),
    may_ignore: bool,
) -> Option<Wrapper> {
    let dialect = Dialect { opaque_pointers: module.has_opaque_pointers, bfloat_as_bits: false };
    let (mut writer, parameters) = Writer::passing(dialect, &declared.passed);
    let mut given = Vec::new();
    for (parameter, passed) in parameters.into_iter().zip(&declared.passed) {
        given.extend(parts(&mut writer, module, parameter, passed)?);
    }
    if given.len() < wanted.parameters.len() || given.len() > wanted.parameters.len() && !may_ignore {
        return None;
    }
    let arguments =
        given.into_iter().zip(&wanted.parameters).map(|(value, to)| converted(&mut writer, value, to));
    let arguments: Vec<Value> = arguments.collect::<Option<_>>()?;
    let result = writer.call(name, &wanted.result.spelled(dialect.opaque_pointers), &arguments);

    let returned = match &declared.signature.result {
        Type::Void => None,
        own => Some(match part_of_pair(module.types.resolved(own)) {
            Some(part) if part_of_pair(&result.of).is_some() => repacked(&mut writer, &result, own, part),
            _ => converted(&mut writer, result, own)?,
        }),
    };
    Some(writer.finish(returned))
}

/// A parameter itself, or the two parts of a pair.
fn parts(writer: &mut Writer, module: &Module<'_>, parameter: Value, passed: &Passed) -> Option<Vec<Value>> {
    let whole = match &passed.copied {
        _ if passed.of == Type::VARIADIC => return None,
        Some(of) => writer.emit(of.clone(), format!("load {of}, {parameter}")),
        None => parameter,
    };
    let Some(part) = part_of_pair(module.types.resolved(&whole.of)) else {
        return passed.copied.is_none().then(|| vec![whole]);
    };
    let extract = |index: u32| match whole.of {
        Type::Value(..) => format!("extractelement {whole}, i32 {index}"),
        _ => format!("extractvalue {whole}, {index}"),
    };
    Some(Vec::from([0, 1].map(|index| writer.emit(Type::scalar(part), extract(index)))))
}

fn repacked(writer: &mut Writer, pair: &Value, to: &Type, part: Scalar) -> Value {
    [0, 1].into_iter().fold(Value::constant(to, "undef"), |whole, index| {
        let wide = writer.emit(Type::scalar(Scalar::Double), format!("extractvalue {pair}, {index}"));
        let own = writer.convert(wide, Scalar::Double, part);
        let insertion = match to {
            Type::Value(..) => format!("insertelement {whole}, {own}, i32 {index}"),
            _ => format!("insertvalue {whole}, {own}, {index}"),
        };
        writer.emit(to.clone(), insertion)
    })
}

fn converted(writer: &mut Writer, value: Value, to: &Type) -> Option<Value> {
    match (&value.of, to) {
        (Type::Pointer { .. }, Type::Pointer { .. }) => Some(writer.cast_pointer(&value, to)),
        (
            &Type::Value(from @ (Scalar::Float | Scalar::Double), None),
            &Type::Value(to @ (Scalar::Float | Scalar::Double), None),
        ) => Some(writer.convert(value, from, to)),
        (from, to) => (from == to).then_some(value),
    }
}
