//! The instructions that compute a math operation for one lane.

use ptxfix_syntax::ir::{Scalar, Type};

use crate::fix::builder::{Builder, Value};
use crate::toolchain::math::{Body, Target};

pub(super) fn compute(builder: &mut Builder, target: &Target, arguments: &[Value]) -> Value {
    match (target.body, arguments, &target.signature.result) {
        (Body::Comparison, [a, b], Type::Value(scalar, _)) => compare(builder, &target.name, a, b, *scalar),
        (Body::OddFma, [a, b, c], _) => fma_rounded_to_odd(builder, [a, b, c]),
        (.., result) => builder.call(&target.name, result, arguments),
    }
}

/// IEEE 754-2019's `minimum`, `maximum` and their `Number` forms, in which -0 is less than +0.
fn compare(builder: &mut Builder, operation: &str, a: &Value, b: &Value, scalar: Scalar) -> Value {
    let (order, merge) = if operation.starts_with("min") { ("fcmp olt", "or") } else { ("fcmp ogt", "and") };
    let is_first = builder.binary(order, a, &b.name);
    let unequal = builder.select(&is_first, a, b);
    let [a_bits, b_bits] = [a, b].map(|value| builder.cast("bitcast", value, Scalar::Int(scalar.bits())));
    let merged = builder.binary(merge, &a_bits, &b_bits.name);
    let equal = builder.cast("bitcast", &merged, scalar);
    let is_equal = builder.binary("fcmp oeq", a, &b.name);
    // So far, a NaN on either side gives `b`.
    let ordered = builder.select(&is_equal, &equal, &unequal);
    let tested = if operation.ends_with("num") { b } else { a };
    let is_nan = builder.binary("fcmp uno", tested, &tested.name);
    builder.select(&is_nan, a, &ordered)
}

/// `a * b + c` for floats that hold `bfloat` values, cut to a `float` whose last bit is set if anything was cut off.
/// Rounding that to `bfloat` gives what rounding the exact result would.
fn fma_rounded_to_odd(builder: &mut Builder, operands: [&Value; 3]) -> Value {
    let [a, b, c] = operands.map(|value| builder.cast("fpext", value, Scalar::Double));
    // The product is exact. Knuth's two-sum gives the sum's error, which is exact too.
    let product = builder.binary("fmul", &a, &b.name);
    let sum = builder.binary("fadd", &product, &c.name);
    let c_part = builder.binary("fsub", &sum, &product.name);
    let product_part = builder.binary("fsub", &sum, &c_part.name);
    let product_error = builder.binary("fsub", &product, &product_part.name);
    let c_error = builder.binary("fsub", &c, &c_part.name);
    let error = builder.binary("fadd", &product_error, &c_error.name);

    let nearest = builder.cast("fptrunc", &sum, Scalar::Float);
    let widened = builder.cast("fpext", &nearest, Scalar::Double);
    let lost = builder.binary("fsub", &sum, &widened.name);
    let residual = builder.binary("fadd", &lost, &error.name);
    let direction = builder.binary("fmul", &residual, &sum.name);
    let is_rounded_away = builder.binary("fcmp olt", &direction, "0.0");
    let is_inexact = builder.binary("fcmp one", &residual, "0.0");

    let bits = builder.cast("bitcast", &nearest, Scalar::Int(32));
    let [step, sticky] =
        [is_rounded_away, is_inexact].map(|flag| builder.cast("zext", &flag, Scalar::Int(32)));
    let truncated = builder.binary("sub", &bits, &step.name);
    let odd = builder.binary("or", &truncated, &sticky.name);
    builder.cast("bitcast", &odd, Scalar::Float)
}
