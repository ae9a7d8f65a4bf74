//! Fits an extern's signature to the supplied function's. ABIs differ most in how they pass a complex number.

use ptxfix_syntax::ir::{Scalar, Signature, Type};

use crate::analysis::ir::{Call, Module, Passed};
use crate::fix::builder::{Builder, Code, Dialect, Value};

/// The type of both parts of a pair of floats, which may be a struct, an array or a vector.
fn part_of_pair(ty: &Type) -> Option<Scalar> {
    let part = match ty {
        Type::Value(scalar, Some(2)) => return Some(*scalar).filter(|scalar| scalar.is_float()),
        Type::Struct(members) if members.len() == 2 && members[0] == members[1] => &members[0],
        Type::Array(2, element) => element,
        _ => return None,
    };
    if let Type::Value(scalar @ (Scalar::Float | Scalar::Double), None) = part { Some(*scalar) } else { None }
}

/// A function with the extern's signature that calls `name`. With `may_ignore`, it may have more parameters.
pub(super) fn adapter(
    module: &Module,
    declared: &Call,
    (name, wanted): (&str, &Signature),
    may_ignore: bool,
) -> Option<Code> {
    let dialect = Dialect::of(module);
    let (mut builder, parameters) = Builder::passing(dialect, &declared.passed);
    let mut given = Vec::new();
    for (parameter, passed) in parameters.into_iter().zip(&declared.passed) {
        given.extend(parts(&mut builder, module, parameter, passed)?);
    }
    if given.len() < wanted.parameters.len() || given.len() > wanted.parameters.len() && !may_ignore {
        return None;
    }
    let arguments =
        given.into_iter().zip(&wanted.parameters).map(|(value, to)| converted(&mut builder, value, to));
    let arguments: Vec<Value> = arguments.collect::<Option<_>>()?;
    let result = builder.call(name, &wanted.result.spelled(dialect.opaque_pointers), &arguments);

    let returned = match &declared.signature.result {
        Type::Void => None,
        own => Some(match part_of_pair(module.types.resolved(own)) {
            Some(part) if part_of_pair(&result.ty).is_some() => repacked(&mut builder, &result, own, part),
            _ => converted(&mut builder, result, own)?,
        }),
    };
    Some(builder.finish(returned))
}

/// A parameter itself, or the two parts of a pair.
fn parts(builder: &mut Builder, module: &Module, parameter: Value, passed: &Passed) -> Option<Vec<Value>> {
    let whole = match &passed.copied {
        _ if passed.ty == Type::Variadic => return None,
        Some(ty) => builder.emit(ty.clone(), format!("load {ty}, {parameter}")),
        None => parameter,
    };
    let Some(part) = part_of_pair(module.types.resolved(&whole.ty)) else {
        return passed.copied.is_none().then(|| vec![whole]);
    };
    let extract = |index: u32| match whole.ty {
        Type::Value(..) => format!("extractelement {whole}, i32 {index}"),
        _ => format!("extractvalue {whole}, {index}"),
    };
    Some(Vec::from([0, 1].map(|index| builder.emit(Type::scalar(part), extract(index)))))
}

fn repacked(builder: &mut Builder, pair: &Value, to: &Type, part: Scalar) -> Value {
    [0, 1].into_iter().fold(Value::constant(to, "undef"), |whole, index| {
        let wide = builder.emit(Type::scalar(Scalar::Double), format!("extractvalue {pair}, {index}"));
        let own = builder.convert(wide, Scalar::Double, part);
        let insertion = match to {
            Type::Value(..) => format!("insertelement {whole}, {own}, i32 {index}"),
            _ => format!("insertvalue {whole}, {own}, {index}"),
        };
        builder.emit(to.clone(), insertion)
    })
}

fn converted(builder: &mut Builder, value: Value, to: &Type) -> Option<Value> {
    match (&value.ty, to) {
        (Type::Pointer { .. }, Type::Pointer { .. }) => Some(builder.cast_pointer(&value, to)),
        (
            &Type::Value(from @ (Scalar::Float | Scalar::Double), None),
            &Type::Value(to @ (Scalar::Float | Scalar::Double), None),
        ) => Some(builder.convert(value, from, to)),
        (from, to) => (from == to).then_some(value),
    }
}
