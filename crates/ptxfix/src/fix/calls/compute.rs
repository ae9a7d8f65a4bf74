//! The instructions that compute a math operation for one lane.

use ptxfix_syntax::ir::{Scalar, Type};

use super::writer::{Value, Writer};
use crate::target::math::{Body, Target};

pub(super) fn compute(writer: &mut Writer, target: &Target, arguments: &[Value]) -> Value {
    match (target.body, arguments, &target.signature.result) {
        (Body::Comparison, [a, b], Type::Value(scalar, _)) => compare(writer, &target.name, a, b, *scalar),
        (.., result) => writer.call(&target.name, result, arguments),
    }
}

/// IEEE 754-2019's `minimum`, `maximum` and their `Number` forms, in which -0 is less than +0.
fn compare(writer: &mut Writer, operation: &str, a: &Value, b: &Value, scalar: Scalar) -> Value {
    let (order, merge) = if operation.starts_with("min") { ("fcmp olt", "or") } else { ("fcmp ogt", "and") };
    let is_first = writer.binary(order, a, &b.name);
    let unequal = writer.select(&is_first, a, b);
    let [a_bits, b_bits] = [a, b].map(|value| writer.cast("bitcast", value, Scalar::Int(scalar.bits())));
    let merged = writer.binary(merge, &a_bits, &b_bits.name);
    let equal = writer.cast("bitcast", &merged, scalar);
    let is_equal = writer.binary("fcmp oeq", a, &b.name);
    // So far, a NaN on either side gives `b`.
    let ordered = writer.select(&is_equal, &equal, &unequal);
    let tested = if operation.ends_with("num") { b } else { a };
    let is_nan = writer.binary("fcmp uno", tested, &tested.name);
    writer.select(&is_nan, a, &ordered)
}
