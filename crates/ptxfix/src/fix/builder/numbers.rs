//! Converts a number from one scalar type to another.

use ptxfix_syntax::ir::{Scalar, Type};

use super::{Builder, Value};

impl Builder {
    /// One lane of a parameter of type `own`, as the target takes it.
    pub fn input(&mut self, mut value: Value, own: &Type, wanted: &Type) -> Value {
        let (Type::Value(own, _), Type::Value(wanted, _)) = (own, wanted) else {
            return self.cast_pointer(&value, wanted);
        };
        if !own.is_float() && own.bits() > wanted.bits() {
            for (comparison, bound) in [("icmp slt", i32::MAX), ("icmp sgt", i32::MIN)] {
                let is_inside = self.binary(comparison, &value, bound);
                value = self.select(&is_inside, &value, &Value::constant(&value.ty, bound));
            }
        }
        self.convert(value, *own, *wanted)
    }

    pub fn convert(&mut self, value: Value, from: Scalar, to: Scalar) -> Value {
        let word = Scalar::Int(32);
        match (from, to) {
            _ if from == to => value,
            (Scalar::BFloat, Scalar::Double) | (Scalar::Double, Scalar::BFloat) => {
                let value = self.convert(value, from, Scalar::Float);
                self.convert(value, Scalar::Float, to)
            }
            (Scalar::BFloat, _) if self.dialect.bfloat_as_bits => {
                let bits = self.cast("zext", &value, word);
                let bits = self.binary("shl", &bits, 16);
                self.cast("bitcast", &bits, to)
            }
            (_, Scalar::BFloat) if self.dialect.bfloat_as_bits => {
                // Round to nearest, ties to even. A NaN must not carry into the exponent.
                let bits = self.cast("bitcast", &value, word);
                let high = self.binary("lshr", &bits, 16);
                let odd = self.binary("and", &high, 1);
                let bias = self.binary("add", &odd, 0x7FFF);
                let sum = self.binary("add", &bits, &bias.name);
                let rounded = self.binary("lshr", &sum, 16);
                let quiet = self.binary("or", &high, 0x40);
                let is_nan = self.binary("fcmp uno", &value, &value.name);
                let chosen = self.select(&is_nan, &quiet, &rounded);
                self.cast("trunc", &chosen, Scalar::Int(16))
            }
            (Scalar::Int(_), _) if to.is_float() => self.cast("sitofp", &value, to),
            (Scalar::Int(_), Scalar::Int(1)) => self.binary("icmp ne", &value, 0),
            (Scalar::Int(_), _) => {
                self.cast(if from.bits() < to.bits() { "sext" } else { "trunc" }, &value, to)
            }
            _ => self.cast(if from.bits() < to.bits() { "fpext" } else { "fptrunc" }, &value, to),
        }
    }
}
