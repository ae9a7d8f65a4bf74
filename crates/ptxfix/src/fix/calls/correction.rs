//! Calls a libdevice function only where it is right, and derives the other values from those.

use ptxfix_syntax::ir::{Scalar, Type};

use super::writer::{Value, Writer};
use crate::target::math::{Correction, Target};

pub(super) fn corrected(
    writer: &mut Writer,
    correction: Correction,
    target: &Target,
    arguments: &[Value],
) -> Value {
    match correction {
        Correction::BesselJ => bessel_j(writer, target, &arguments[0], &arguments[1]),
        Correction::BesselY => bessel_y(writer, target, &arguments[0], &arguments[1]),
        Correction::NanExponent => {
            let exponent = writer.call(&target.name, &target.signature.result, arguments);
            let is_nan = writer.binary("fcmp uno", &arguments[0], &arguments[0].name);
            writer.select(&is_nan, &Value::constant(&exponent.of, i32::MAX), &exponent)
        }
    }
}

/// J(-n, x) and J(n, -x) are J(n, x), negated for an odd n. Below a small t, J(n, x) is
/// J(n, t) * (x / t)^n to within rounding.
fn bessel_j(writer: &mut Writer, target: &Target, order: &Value, x: &Value) -> Value {
    /// Below t, an order of more bits than this gives zero.
    const ORDER_BITS: u32 = 6;
    let (scalar, log_t) =
        if x.of == Type::scalar(Scalar::Float) { (Scalar::Float, -12) } else { (Scalar::Double, -27) };
    let (t, one) = (float(&x.of, 2f64.powi(log_t)), float(&x.of, 1.0));

    let (n, is_negative_order) = magnitude(writer, order);
    let bits = writer.cast("bitcast", x, Scalar::Int(scalar.bits()));
    let is_negative = writer.binary("icmp slt", &bits, 0);
    let size = negate_if(writer, &is_negative, x);

    let is_small = writer.binary("fcmp olt", &size, &t.name);
    let is_scaled = from_second_order(writer, &is_small, &n);
    let capped = at_most(writer, &n, (1 << ORDER_BITS) - 1);
    let arguments = [writer.select(&is_scaled, &capped, &n), writer.select(&is_scaled, &t, &size)];
    let value = writer.call(&target.name, &x.of, &arguments);

    let (mut scaled, mut power) =
        (value.clone(), writer.binary("fmul", &size, float(&x.of, 2f64.powi(-log_t)).name));
    for bit in 0..ORDER_BITS {
        if bit > 0 {
            power = writer.binary("fmul", &power, &power.name);
        }
        let is_set = has_bit(writer, &capped, bit);
        let factor = writer.select(&is_set, &power, &one);
        scaled = writer.binary("fmul", &scaled, &factor.name);
    }
    let value = writer.select(&is_scaled, &scaled, &value);
    let is_reflected = writer.binary("xor", &is_negative_order, &is_negative.name);
    reflect(writer, &is_reflected, order, &value)
}

/// Y(-n, x) is Y(n, x), negated for an odd n. Next to zero, it overflows to minus infinity.
fn bessel_y(writer: &mut Writer, target: &Target, order: &Value, x: &Value) -> Value {
    let overflows_below = 2f64.powi(if x.of == Type::scalar(Scalar::Float) { -100 } else { -600 });
    let (n, is_negative_order) = magnitude(writer, order);
    let value = writer.call(&target.name, &x.of, &[n.clone(), x.clone()]);
    let is_in_domain = writer.binary("fcmp oge", x, "0.0");
    let is_small = writer.binary("fcmp olt", x, float(&x.of, overflows_below).name);
    let is_at_pole = writer.binary("and", &is_in_domain, &is_small.name);
    let overflows = from_second_order(writer, &is_at_pole, &n);
    let value = writer.select(&overflows, &float(&x.of, f64::NEG_INFINITY), &value);
    reflect(writer, &is_negative_order, order, &value)
}

/// The order without its sign, and whether it had one. `INT_MIN` gives the largest even order.
fn magnitude(writer: &mut Writer, order: &Value) -> (Value, Value) {
    let is_negative = writer.binary("icmp slt", order, 0);
    let negated = writer.binary("mul", order, -1);
    let size = writer.select(&is_negative, &negated, order);
    (at_most(writer, &size, i32::MAX - 1), is_negative)
}

fn at_most(writer: &mut Writer, unsigned: &Value, bound: i32) -> Value {
    let is_inside = writer.binary("icmp ult", unsigned, bound);
    writer.select(&is_inside, unsigned, &Value::constant(&unsigned.of, bound))
}

/// `condition`, but false for the orders 0 and 1, which libdevice has right near zero.
fn from_second_order(writer: &mut Writer, condition: &Value, n: &Value) -> Value {
    let is_higher = writer.binary("icmp ugt", n, 1);
    writer.binary("and", condition, &is_higher.name)
}

/// Negates `value` where `condition` holds and the order is odd.
fn reflect(writer: &mut Writer, condition: &Value, order: &Value, value: &Value) -> Value {
    let is_odd = has_bit(writer, order, 0);
    let both = writer.binary("and", condition, &is_odd.name);
    negate_if(writer, &both, value)
}

fn negate_if(writer: &mut Writer, condition: &Value, value: &Value) -> Value {
    let negated = writer.emit(value.of.clone(), format!("fneg {value}"));
    writer.select(condition, &negated, value)
}

fn has_bit(writer: &mut Writer, value: &Value, bit: u32) -> Value {
    let masked = writer.binary("and", value, 1 << bit);
    writer.binary("icmp ne", &masked, 0)
}

fn float(of: &Type, value: f64) -> Value {
    Value::constant(of, format!("0x{:016X}", value.to_bits()))
}
