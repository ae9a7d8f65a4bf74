//! The instructions that compute a math operation for one lane.

use ptxfix_syntax::ir::{Scalar, Type};

use super::writer::{Value, Writer};
use crate::target::math::{Body, Target};

pub(super) fn compute(writer: &mut Writer, target: &Target, arguments: &[Value]) -> Value {
    match (target.body, arguments, &target.signature.result) {
        (Body::Comparison, [a, b], Type::Value(scalar, _)) => compare(writer, &target.name, a, b, *scalar),
        (Body::OddFma, [a, b, c], _) => fma_rounded_to_odd(writer, [a, b, c]),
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

/// `a * b + c` for floats that hold `bfloat` values, cut to a `float` whose last bit is set if anything was cut off.
/// Rounding that to `bfloat` gives what rounding the exact result would.
fn fma_rounded_to_odd(writer: &mut Writer, operands: [&Value; 3]) -> Value {
    let [a, b, c] = operands.map(|value| writer.cast("fpext", value, Scalar::Double));
    // The product is exact. Knuth's two-sum gives the sum's error, which is exact too.
    let product = writer.binary("fmul", &a, &b.name);
    let sum = writer.binary("fadd", &product, &c.name);
    let c_part = writer.binary("fsub", &sum, &product.name);
    let product_part = writer.binary("fsub", &sum, &c_part.name);
    let product_error = writer.binary("fsub", &product, &product_part.name);
    let c_error = writer.binary("fsub", &c, &c_part.name);
    let error = writer.binary("fadd", &product_error, &c_error.name);

    let nearest = writer.cast("fptrunc", &sum, Scalar::Float);
    let widened = writer.cast("fpext", &nearest, Scalar::Double);
    let lost = writer.binary("fsub", &sum, &widened.name);
    let residual = writer.binary("fadd", &lost, &error.name);
    let direction = writer.binary("fmul", &residual, &sum.name);
    let is_rounded_away = writer.binary("fcmp olt", &direction, "0.0");
    let is_inexact = writer.binary("fcmp one", &residual, "0.0");

    let bits = writer.cast("bitcast", &nearest, Scalar::Int(32));
    let [step, sticky] =
        [is_rounded_away, is_inexact].map(|flag| writer.cast("zext", &flag, Scalar::Int(32)));
    let truncated = writer.binary("sub", &bits, &step.name);
    let odd = writer.binary("or", &truncated, &sticky.name);
    writer.cast("bitcast", &odd, Scalar::Float)
}
