//! How far an answer may be from the host's.

use serde::{Deserialize, Serialize};

use crate::Answer;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Tolerance {
    /// Every bit is the host's.
    Exact,
    Floats(Floats),
}

/// Reads an answer as lanes of one format. Any NaN stands for any other.
/// A finite lane may be off by the sum of `ulps`, `epsilons_of_largest` and `absolute`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Floats {
    pub format: Format,
    /// Units in the last place of the host's value for that lane.
    pub ulps: f64,
    /// Multiples of the format's epsilon times the host's largest finite lane, as for a complex number.
    pub epsilons_of_largest: f64,
    pub absolute: f64,
    /// An infinity is right where that error reaches past the largest finite value.
    pub may_overflow: bool,
    pub ignores_sign_of_zero: bool,
    pub ignores_sign_of_infinity: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Format {
    Half,
    Bfloat,
    Float,
    Double,
}

impl Tolerance {
    pub fn admits(&self, host: &Answer, found: &Answer) -> bool {
        match self {
            Self::Exact => host == found,
            Self::Floats(floats) => floats.admits(host, found),
        }
    }
}

impl Floats {
    /// Only the bits of a NaN may differ.
    pub fn exact(format: Format) -> Self {
        Self {
            format,
            ulps: 0.0,
            epsilons_of_largest: 0.0,
            absolute: 0.0,
            may_overflow: false,
            ignores_sign_of_zero: false,
            ignores_sign_of_infinity: false,
        }
    }

    fn admits(&self, host: &Answer, found: &Answer) -> bool {
        let format = self.format;
        let largest = format.lanes(host).filter(|x| x.is_finite()).map(f64::abs).fold(0.0, f64::max);
        let shared_error = self.epsilons_of_largest * (largest * format.ulp(1.0)) + self.absolute;
        let error = |host| self.ulps * format.ulp(host) + shared_error;
        format.lanes(host).zip(format.lanes(found)).all(|(host, found)| match host {
            _ if host.is_nan() => found.is_nan(),
            _ if host == found => host.to_bits() == found.to_bits() || self.ignores_sign_of_zero,
            _ if host.is_infinite() => host == -found && self.ignores_sign_of_infinity,
            _ if found == f64::INFINITY.copysign(host) => {
                self.may_overflow && format.largest() - host.abs() < error(host)
            }
            _ => (host - found).abs() <= error(host),
        })
    }
}

impl Format {
    /// The numbers of bits in the exponent and in the fraction.
    pub fn fields(self) -> (u32, u32) {
        match self {
            Self::Half => (5, 10),
            Self::Bfloat => (8, 7),
            Self::Float => (8, 23),
            Self::Double => (11, 52),
        }
    }

    pub fn bytes(self) -> usize {
        let (exponent, fraction) = self.fields();
        (1 + exponent + fraction) as usize / 8
    }

    /// What the exponent's field holds for 1.0.
    pub fn bias(self) -> i32 {
        (1 << (self.fields().0 - 1)) - 1
    }

    fn largest(self) -> f64 {
        (2.0 - self.ulp(1.0)) * 2f64.powi(self.bias())
    }

    /// The distance from a finite value to the next larger in magnitude.
    pub fn ulp(self, value: f64) -> f64 {
        let exponent = (value.abs().to_bits() >> 52) as i32 - 1023;
        // In two factors, since `powi` gives zero for a subnormal result.
        2f64.powi(exponent.max(1 - self.bias())) * 2f64.powi(-(self.fields().1 as i32))
    }

    /// The values in little-endian bytes.
    pub fn lanes(self, bytes: &[u8]) -> impl Iterator<Item = f64> {
        let bits = |lane: &[u8]| lane.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        bytes.chunks_exact(self.bytes()).map(move |lane| self.value(bits(lane)))
    }

    fn value(self, bits: u64) -> f64 {
        let (exponent_bits, fraction_bits) = self.fields();
        let all_ones = (1 << exponent_bits) - 1;
        let (field, fraction) = (bits >> fraction_bits & all_ones, bits & ((1 << fraction_bits) - 1));
        let magnitude = match field {
            0 => fraction as f64 * self.ulp(0.0),
            _ if field == all_ones && fraction == 0 => f64::INFINITY,
            _ if field == all_ones => f64::NAN,
            _ => (1.0 + fraction as f64 * self.ulp(1.0)) * 2f64.powi(field as i32 - self.bias()),
        };
        if bits >> (exponent_bits + fraction_bits) == 1 { -magnitude } else { magnitude }
    }
}
