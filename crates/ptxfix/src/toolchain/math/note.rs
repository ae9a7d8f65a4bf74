//! Says how a substitution can change a result.

use ptxfix_syntax::ir::Scalar;

use super::catalog::{self, Error, Home};
use super::operation::{Body, Operation, Source, Style, Target};

impl Operation {
    /// How the results of `target` can differ from what the caller had elsewhere.
    pub fn accuracy_note(&self, target: &Target, precision: Option<Scalar>) -> Option<String> {
        let (_, row) = catalog::find(self.stem).filter(|_| !self.is_single)?;
        let is_exact = row.error == Error::None;
        let is_through_float =
            precision.is_some_and(Scalar::is_narrow) && target.signature.precision() == Some(Scalar::Float);
        let notes = [
            match row.error {
                Error::None => None,
                Error::LastBits => Some("The last bits can differ from another math library's."),
                Error::Large(how) => Some(how),
            },
            (is_through_float && !is_exact).then_some("It is computed in float and then rounded."),
            (self.stem == "pown" && precision != Some(Scalar::Double))
                .then_some("It is computed in double, which holds every exponent and is slower."),
            // A correction that the row lacks is there to remove the remark's difference.
            row.remark.filter(|_| target.body == Body::Libdevice && self.correction() == row.correction),
            (self.style == Style::C && !is_exact).then_some("It does not set errno."),
            (self.source == Source::CudaApproximation)
                .then_some("In CUDA this name is a fast approximation, and this is the accurate function."),
            (self.source == Source::Plain && self.style == Style::C && row.home == Home::Cuda).then_some(
                "No C library has this name, so it is taken for CUDA's. If it is yours, define it.",
            ),
        ];
        let notes: Vec<&str> = notes.into_iter().flatten().collect();
        (!notes.is_empty()).then(|| notes.join(" "))
    }
}
