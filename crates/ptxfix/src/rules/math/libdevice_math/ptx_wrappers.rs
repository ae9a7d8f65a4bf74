//! The PTX functions that fit a math extern to libdevice, or do its work. `ptx_wrappers.txt` has their bodies.

use ptxfix_syntax::ir::{Scalar, Signature, Type};

use crate::toolchain::math::{Body, Correction, Operation, Target};

/// A function that takes the place of an extern's prototype.
pub(super) struct Wrapper {
    pub name: String,
    /// The libdevice function that it calls.
    pub callee: Option<Target>,
    /// The heading of its body.
    template: &'static str,
    pub signature: Signature,
}

impl Wrapper {
    /// Nothing where calls can go straight to the target. `precision` is that of the extern.
    pub fn new(operation: &Operation, target: &Target, precision: Scalar) -> Option<Self> {
        let mut signature = target.signature.clone();
        let template = match (operation.correction(), target.body) {
            (Some(Correction::BesselJ), _) => "jn",
            (Some(Correction::BesselY), _) => "yn",
            (Some(Correction::NanExponent), _) => "ilogb",
            (None, Body::Intrinsic) => "rint",
            (None, _) if operation.stem == "pown" => {
                let float = Type::scalar(precision);
                signature = Signature { result: float.clone(), parameters: vec![float, Type::int(32)] };
                "pown"
            }
            (None, _) => return None,
        };
        let callee = (target.body == Body::Libdevice).then(|| target.clone());
        Some(Self { name: format!("ptxfix_{template}_{}", precision.suffix()), callee, template, signature })
    }

    /// Its definition, below a prototype of the function that it calls.
    pub fn definition(&self, newline: &str) -> String {
        let mut bodies =
            include_str!("ptx_wrappers.txt").split("\n= ").filter_map(|entry| entry.split_once('\n'));
        let body = bodies.find(|(heading, _)| *heading == self.template).map_or("", |(_, body)| body);
        let is_float = self.signature.precision() == Some(Scalar::Float);
        let mut lines = Vec::from_iter(
            self.callee.iter().map(|callee| format!(".extern {};", header(&callee.name, &callee.signature))),
        );
        lines.extend([header(&self.name, &self.signature), "{".to_owned()]);
        for line in body.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            lines.push(format!("\t{}", for_precision(line, is_float)));
        }
        lines.push("}".to_owned());
        let callee = self.callee.as_ref().map_or("", |callee| &callee.name);
        lines.join(newline).replace("$CALLEE", callee)
    }
}

/// Chooses in each `<float|double>` of a line.
fn for_precision(line: &str, is_float: bool) -> String {
    let chosen = line.split(['<', '>']).enumerate().map(|(index, part)| match part.split_once('|') {
        Some((float, double)) if index % 2 == 1 => {
            if is_float {
                float
            } else {
                double
            }
        }
        _ => part,
    });
    chosen.collect()
}

/// Such as `.func (.param .b32 %result) name(.param .b32 %in0)`.
fn header(name: &str, signature: &Signature) -> String {
    let bits = |ty: &Type| if let Type::Value(scalar, _) = ty { scalar.bits() } else { 64 };
    let numbered = signature.parameters.iter().enumerate();
    let parameters = numbered.map(|(index, ty)| format!(".param .b{} %in{index}", bits(ty)));
    let parameters = Vec::from_iter(parameters).join(", ");
    format!(".func (.param .b{} %result) {name}({parameters})", bits(&signature.result))
}
