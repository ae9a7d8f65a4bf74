//! Fits a call to the scalar function that serves it, and writes the wrapper where they differ.
//!
//! Both sides are seen as inputs and outputs. The outputs are the result, or its members, and then
//! the pointers that are written through. In that order they agree between libm, the intrinsics,
//! OpenCL and libdevice.

use ptxfix_syntax::ir::{Scalar, Signature, Type};

use super::compute::compute;
use super::correction::corrected;
use crate::fix::builder::{Builder, Code, Dialect, Value};
use crate::toolchain::math::{Operation, Style, Target};

const MOST_LANES: u32 = 1024;

/// A call that `target` can serve.
pub(crate) struct Fit<'a> {
    pub operation: &'a Operation,
    pub call: &'a Signature,
    pub target: &'a Target,
    lanes: Option<u32>,
    /// How many parameters are inputs, on either side.
    inputs: usize,
    /// The call's type of each output, for one lane, with the target's.
    outputs: Vec<(Scalar, Scalar)>,
    /// How many of them the call returns.
    returned: usize,
}

fn scalar_of(ty: &Type) -> Option<Scalar> {
    match ty {
        Type::Value(scalar, _) => Some(*scalar),
        Type::Pointer { pointee, .. } => scalar_of(pointee.as_deref()?),
        _ => None,
    }
}

impl<'a> Fit<'a> {
    pub fn new(operation: &'a Operation, call: &'a Signature, target: &'a Target) -> Option<Self> {
        let wanted = &target.signature;
        let is_input =
            |parameter: &&Type| operation.reads_pointer() || !matches!(parameter, Type::Pointer { .. });
        let inputs = wanted.parameters.iter().take_while(is_input).count();
        let (given_inputs, pointers) = call.parameters.split_at_checked(inputs)?;
        let mut types = given_inputs.iter();
        let lanes = types.find_map(|input| if let Type::Value(_, lanes) = input { *lanes } else { None });
        let returned = call.result.members();
        let is_c = operation.style == Style::C;
        let has_shape = match &operation.style {
            Style::C => lanes.is_none() && call.parameters.len() == wanted.parameters.len(),
            Style::Intrinsic => pointers.is_empty(),
            // OpenCL's predicates answer -1 in a vector.
            Style::Mangled(mangled) => {
                let agrees = |(spelled, given): (&Type, &Type)| {
                    matches!((spelled, given), (Type::Pointer { .. }, Type::Pointer { .. }))
                        || spelled == given
                };
                returned.len() <= 1
                    && mangled.len() == call.parameters.len()
                    && mangled.iter().zip(&call.parameters).all(agrees)
                    && !(operation.is_predicate() && lanes.is_some())
            }
        };

        // The call's type for one of the target's.
        let own = |scalar: Scalar| if scalar.is_float() && !is_c { call.precision() } else { Some(scalar) };
        let points_to = |pointer: &Type, value: Type| match pointer {
            Type::Pointer { pointee, .. } => {
                pointee.as_deref().is_none_or(|pointee| *pointee == value || *pointee == Type::BYTE)
            }
            _ => false,
        };
        let input_fits = |(given, wanted): (&Type, &Type)| match (given, wanted) {
            (Type::Value(_, Some(_)), _) if !matches!(given, Type::Value(_, count) if *count == lanes) => {
                false
            }
            // A wide exponent saturates in `ldexp`. In `powi`, its parity would be lost.
            (Type::Value(Scalar::Int(bits), _), Type::Value(Scalar::Int(32), _))
                if operation.style == Style::Intrinsic =>
            {
                *bits <= 32 || operation.stem == "ldexp"
            }
            (Type::Value(Scalar::Int(32), _), _) if operation.stem == "pown" => true,
            (Type::Value(given, _), Type::Value(wanted, _)) => Some(*given) == own(*wanted),
            (_, Type::Pointer { pointee: Some(pointee), .. }) => points_to(given, (**pointee).clone()),
            _ => false,
        };

        let given_back = wanted.result.members().iter().chain(&wanted.parameters[inputs..]);
        let produced: Vec<Scalar> = given_back.filter_map(scalar_of).collect();
        let output = |(index, (given, &produced)): (usize, (&Type, &Scalar))| {
            let scalar = match given {
                Type::Value(scalar, count) if index < returned.len() && *count == lanes => *scalar,
                _ => own(produced).filter(|&scalar| {
                    index >= returned.len() && points_to(given, Type::Value(scalar, lanes))
                })?,
            };
            let is_resized = !scalar.is_float()
                && !produced.is_float()
                && (!is_c || operation.returns_long && scalar.bits() == 32);
            (Some(scalar) == own(produced) || is_resized).then_some((scalar, produced))
        };
        let outputs = returned.iter().chain(pointers).zip(&produced).enumerate();
        let outputs = outputs.map(output).collect::<Option<Vec<_>>>()?;
        let is_integer = |ty: &Type| matches!(ty, Type::Value(Scalar::Int(_), _));
        let fits = has_shape
            && (operation.stem != "pown" || given_inputs.last().is_some_and(is_integer))
            && lanes.is_none_or(|lanes| (1..=MOST_LANES).contains(&lanes))
            && returned.len() + pointers.len() == produced.len()
            && matches!(call.result, Type::Struct(_)) == (returned.len() > 1)
            && given_inputs.iter().zip(&wanted.parameters).all(input_fits);
        fits.then_some(Self { operation, call, target, lanes, inputs, outputs, returned: returned.len() })
    }

    /// Whether changing the callee's name is enough.
    pub fn is_direct(&self) -> bool {
        let is_function = self.target.body.is_function();
        is_function && self.operation.correction().is_none() && self.call.agrees_with(&self.target.signature)
    }

    /// A name that says what the wrapper computes, such as `ptxfix_sin_v2f32`.
    pub fn name(&self) -> String {
        let lanes = self.lanes.map_or(String::new(), |lanes| format!("v{lanes}"));
        let scalar = self.call.precision().or(self.outputs.first().map(|&(scalar, _)| scalar));
        let spaces = self.call.parameters.iter().map(|parameter| match parameter {
            Type::Pointer { space: space @ 1.., .. } => format!("_p{space}"),
            _ => String::new(),
        });
        let suffix = scalar.map(Scalar::suffix).unwrap_or_default();
        format!("ptxfix_{}_{lanes}{suffix}{}", self.operation.stem, String::from_iter(spaces))
    }

    /// A function with the call's signature that uses the target.
    pub fn wrapper(&self, dialect: Dialect) -> Code {
        let (mut builder, parameters) = Builder::new(dialect, &self.call.parameters);

        // Each pointer of the target is the caller's own where that will do, and else a stack slot.
        let wanted = &self.target.signature.parameters;
        let first_pointer = self.outputs.len() - (wanted.len() - self.inputs);
        let callers_pointer =
            |output: usize| parameters.get(self.inputs + output.checked_sub(self.returned)?);
        let is_passed_on = |output: usize| {
            let first_stored = first_pointer.max(self.returned);
            output >= first_stored && self.lanes.is_none() && self.outputs[output].0 == self.outputs[output].1
        };
        let slots: Vec<Value> = (first_pointer..self.outputs.len())
            .map(|output| {
                let scalar = self.outputs[output].1;
                let pointer = builder.pointer_to(&Type::scalar(scalar));
                match callers_pointer(output).filter(|_| is_passed_on(output)) {
                    Some(given) => builder.cast_pointer(given, &pointer),
                    None => builder.emit(pointer, format!("alloca {scalar}")),
                }
            })
            .collect();

        let computed = Vec::from_iter((0..self.outputs.len()).filter(|&output| !is_passed_on(output)));
        let types = Vec::from_iter(
            computed.iter().map(|&output| dialect.carrier(&Type::Value(self.outputs[output].0, self.lanes))),
        );
        let mut values = builder.map_lanes(&parameters[..self.inputs], &types, &mut |builder, lanes| {
            let argument = |(index, lane)| builder.input(lane, &self.call.parameters[index], &wanted[index]);
            let arguments =
                Vec::from_iter(lanes.into_iter().enumerate().map(argument).chain(slots.iter().cloned()));
            let result = match self.operation.correction() {
                Some(correction) => corrected(builder, correction, self.target, &arguments),
                None => compute(builder, self.target, &arguments),
            };
            let output = |&index: &usize| {
                let (own, produced) = self.outputs[index];
                let value = match index.checked_sub(first_pointer) {
                    Some(slot) => {
                        builder.emit(Type::scalar(produced), format!("load {produced}, {}", slots[slot]))
                    }
                    None => result.clone(),
                };
                builder.convert(value, produced, own)
            };
            computed.iter().map(output).collect()
        });

        for (value, &index) in values.split_off(self.returned).iter().zip(&computed[self.returned..]) {
            let pointer = &parameters[self.inputs + index - self.returned];
            builder.store(value, pointer, self.outputs[index].0.bits() as usize / 8);
        }
        let returned = builder.join(&dialect.carrier(&self.call.result), values);
        builder.finish(Some(returned))
    }
}
