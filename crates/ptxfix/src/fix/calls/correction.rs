//! Calls a libdevice function only where it is right, and derives the other values from those.

use ptxfix_syntax::ir::{Scalar, Type};

use crate::fix::builder::{Builder, Value};
use crate::toolchain::math::{Correction, Target};

pub(super) fn corrected(
    builder: &mut Builder,
    correction: Correction,
    target: &Target,
    arguments: &[Value],
) -> Value {
    match correction {
        Correction::BesselJ => bessel_j(builder, target, &arguments[0], &arguments[1]),
        Correction::BesselY => bessel_y(builder, target, &arguments[0], &arguments[1]),
        Correction::NanExponent => {
            let exponent = builder.call(&target.name, &target.signature.result, arguments);
            let is_nan = builder.binary("fcmp uno", &arguments[0], &arguments[0].name);
            builder.select(&is_nan, &Value::constant(&exponent.ty, i32::MAX), &exponent)
        }
    }
}

/// J(-n, x) and J(n, -x) are J(n, x), negated for an odd n. Below a small t, J(n, x) is
/// J(n, t) * (x / t)^n to within rounding.
fn bessel_j(builder: &mut Builder, target: &Target, order: &Value, x: &Value) -> Value {
    /// Below t, an order of more bits than this gives zero.
    const ORDER_BITS: u32 = 6;
    let (scalar, log_t) =
        if x.ty == Type::scalar(Scalar::Float) { (Scalar::Float, -12) } else { (Scalar::Double, -27) };
    let (t, one) = (float(&x.ty, 2f64.powi(log_t)), float(&x.ty, 1.0));

    let (n, is_negative_order) = magnitude(builder, order);
    let bits = builder.cast("bitcast", x, Scalar::Int(scalar.bits()));
    let is_negative = builder.binary("icmp slt", &bits, 0);
    let size = negate_if(builder, &is_negative, x);

    let is_small = builder.binary("fcmp olt", &size, &t.name);
    let is_scaled = from_second_order(builder, &is_small, &n);
    let capped = at_most(builder, &n, (1 << ORDER_BITS) - 1);
    let arguments = [builder.select(&is_scaled, &capped, &n), builder.select(&is_scaled, &t, &size)];
    let value = builder.call(&target.name, &x.ty, &arguments);

    let (mut scaled, mut power) =
        (value.clone(), builder.binary("fmul", &size, float(&x.ty, 2f64.powi(-log_t)).name));
    for bit in 0..ORDER_BITS {
        if bit > 0 {
            power = builder.binary("fmul", &power, &power.name);
        }
        let is_set = has_bit(builder, &capped, bit);
        let factor = builder.select(&is_set, &power, &one);
        scaled = builder.binary("fmul", &scaled, &factor.name);
    }
    let value = builder.select(&is_scaled, &scaled, &value);
    let is_reflected = builder.binary("xor", &is_negative_order, &is_negative.name);
    reflect(builder, &is_reflected, order, &value)
}

/// Y(-n, x) is Y(n, x), negated for an odd n. Next to zero, it overflows to minus infinity.
fn bessel_y(builder: &mut Builder, target: &Target, order: &Value, x: &Value) -> Value {
    let overflows_below = 2f64.powi(if x.ty == Type::scalar(Scalar::Float) { -100 } else { -600 });
    let (n, is_negative_order) = magnitude(builder, order);
    let value = builder.call(&target.name, &x.ty, &[n.clone(), x.clone()]);
    let is_in_domain = builder.binary("fcmp oge", x, "0.0");
    let is_small = builder.binary("fcmp olt", x, float(&x.ty, overflows_below).name);
    let is_at_pole = builder.binary("and", &is_in_domain, &is_small.name);
    let overflows = from_second_order(builder, &is_at_pole, &n);
    let value = builder.select(&overflows, &float(&x.ty, f64::NEG_INFINITY), &value);
    reflect(builder, &is_negative_order, order, &value)
}

/// The order without its sign, and whether it had one. `INT_MIN` gives the largest even order.
fn magnitude(builder: &mut Builder, order: &Value) -> (Value, Value) {
    let is_negative = builder.binary("icmp slt", order, 0);
    let negated = builder.binary("mul", order, -1);
    let size = builder.select(&is_negative, &negated, order);
    (at_most(builder, &size, i32::MAX - 1), is_negative)
}

fn at_most(builder: &mut Builder, unsigned: &Value, bound: i32) -> Value {
    let is_inside = builder.binary("icmp ult", unsigned, bound);
    builder.select(&is_inside, unsigned, &Value::constant(&unsigned.ty, bound))
}

/// `condition`, but false for the orders 0 and 1, which libdevice has right near zero.
fn from_second_order(builder: &mut Builder, condition: &Value, n: &Value) -> Value {
    let is_higher = builder.binary("icmp ugt", n, 1);
    builder.binary("and", condition, &is_higher.name)
}

/// Negates `value` where `condition` holds and the order is odd.
fn reflect(builder: &mut Builder, condition: &Value, order: &Value, value: &Value) -> Value {
    let is_odd = has_bit(builder, order, 0);
    let both = builder.binary("and", condition, &is_odd.name);
    negate_if(builder, &both, value)
}

fn negate_if(builder: &mut Builder, condition: &Value, value: &Value) -> Value {
    let negated = builder.emit(value.ty.clone(), format!("fneg {value}"));
    builder.select(condition, &negated, value)
}

fn has_bit(builder: &mut Builder, value: &Value, bit: u32) -> Value {
    let masked = builder.binary("and", value, 1 << bit);
    builder.binary("icmp ne", &masked, 0)
}

fn float(ty: &Type, value: f64) -> Value {
    Value::constant(ty, format!("0x{:016X}", value.to_bits()))
}
