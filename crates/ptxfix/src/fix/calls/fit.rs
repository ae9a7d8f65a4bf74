//! Fits a call to the scalar function that serves it, and writes the wrapper where they differ.
//!
//! Both sides are seen as inputs and outputs. The outputs are the result, or its members, and then
//! the pointers that are written through. In that order they agree between libm, the intrinsics,
//! OpenCL and libdevice.

use ptxfix_syntax::ir::{Scalar, Signature, Type};

use super::compute::compute;
use super::correction::corrected;
use super::lanes::{Held, Lanes};
use super::writer::{Dialect, Value, Wrapper, Writer};
use crate::target::math::{Operation, Style, Target};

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

fn results(of: &Type) -> &[Type] {
    match of {
        Type::Void => &[],
        Type::Struct(members) => members,
        single => std::slice::from_ref(single),
    }
}

fn scalar_of(of: &Type) -> Option<Scalar> {
    match of {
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
        let lanes = given_inputs
            .iter()
            .find_map(|input| if let Type::Value(_, lanes) = input { *lanes } else { None });
        let returned = results(&call.result);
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
            Type::Pointer { pointee, .. } => pointee
                .as_deref()
                .is_none_or(|pointee| *pointee == value || *pointee == Type::scalar(Scalar::Int(8))),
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

        let produced: Vec<Scalar> = results(&wanted.result)
            .iter()
            .chain(&wanted.parameters[inputs..])
            .filter_map(scalar_of)
            .collect();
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
        let outputs = returned
            .iter()
            .chain(pointers)
            .zip(&produced)
            .enumerate()
            .map(output)
            .collect::<Option<Vec<_>>>()?;
        let is_integer = |of: &Type| matches!(of, Type::Value(Scalar::Int(_), _));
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
        self.target.body.is_function()
            && self.operation.correction().is_none()
            && self.call.agrees_with(&self.target.signature)
    }

    /// A name that says what the wrapper computes, such as `ptxfix_sin_v2f32`.
    pub fn name(&self) -> String {
        let lanes = self.lanes.map_or(String::new(), |lanes| format!("v{lanes}"));
        let scalar = self.call.precision().or(self.outputs.first().map(|&(scalar, _)| scalar));
        let spaces = self.call.parameters.iter().map(|parameter| match parameter {
            Type::Pointer { space: space @ 1.., .. } => format!("_p{space}"),
            _ => String::new(),
        });
        format!(
            "ptxfix_{}_{lanes}{}{}",
            self.operation.stem,
            scalar.map(Scalar::suffix).unwrap_or_default(),
            spaces.collect::<String>()
        )
    }

    /// A function with the call's signature that uses the target.
    pub fn wrapper(&self, dialect: Dialect) -> Wrapper {
        let (mut writer, parameters) = Writer::new(dialect, &self.call.parameters);

        // Each pointer of the target is the caller's own where that will do, and else a stack slot.
        let wanted = &self.target.signature.parameters;
        let first_pointer = self.outputs.len() - (wanted.len() - self.inputs);
        let callers_pointer =
            |output: usize| parameters.get(self.inputs + output.checked_sub(self.returned)?);
        let is_passed_on = |output: usize| {
            output >= first_pointer.max(self.returned)
                && self.lanes.is_none()
                && self.outputs[output].0 == self.outputs[output].1
        };
        let slots: Vec<Value> = (first_pointer..self.outputs.len())
            .map(|output| {
                let scalar = self.outputs[output].1;
                let pointer = writer.pointer_to(&Type::scalar(scalar));
                match callers_pointer(output).filter(|_| is_passed_on(output)) {
                    Some(given) => writer.cast_pointer(given, &pointer),
                    None => writer.emit(pointer, format!("alloca {scalar}")),
                }
            })
            .collect();

        let scalars = self.call.parameters.iter().filter_map(scalar_of);
        let lanes = Lanes::new(self.lanes, scalars.chain(self.outputs.iter().map(|&(own, _)| own)));
        let blanks = self
            .outputs
            .iter()
            .map(|&(own, _)| Value::constant(&dialect.carrier(&Type::Value(own, self.lanes)), "undef"));
        let inputs: Vec<Held> =
            parameters[..self.inputs].iter().map(|given| lanes.hold(&mut writer, given.clone())).collect();
        let mut outputs: Vec<Held> = blanks.map(|blank| lanes.hold(&mut writer, blank)).collect();
        lanes.each(&mut writer, |writer, lane| {
            let argument = |(index, input): (usize, &Held)| {
                let value = input.get(writer, lane);
                writer.input(value, &self.call.parameters[index], &wanted[index])
            };
            let mut arguments: Vec<Value> = inputs.iter().enumerate().map(argument).collect();
            arguments.extend(slots.iter().cloned());
            let result = match self.operation.correction() {
                Some(correction) => corrected(writer, correction, self.target, &arguments),
                None => compute(writer, self.target, &arguments),
            };
            for (index, output) in outputs.iter_mut().enumerate().filter(|(index, _)| !is_passed_on(*index)) {
                let (own, produced) = self.outputs[index];
                let value = match index.checked_sub(first_pointer) {
                    Some(slot) => {
                        writer.emit(Type::scalar(produced), format!("load {produced}, {}", slots[slot]))
                    }
                    None => result.clone(),
                };
                let value = writer.convert(value, produced, own);
                output.set(writer, lane, value);
            }
        });

        let outputs: Vec<Value> = outputs.into_iter().map(|output| output.release(&mut writer)).collect();
        for (index, output) in outputs.iter().enumerate().filter(|(index, _)| !is_passed_on(*index)) {
            if let Some(pointer) = callers_pointer(index) {
                writer.store(output, pointer, self.outputs[index].0.bits() as usize / 8);
            }
        }
        let returned = match &outputs[..self.returned] {
            [] => None,
            [only] => Some(only.clone()),
            members => {
                let result = dialect.carrier(&self.call.result);
                let insert = |whole: Value, (index, member)| {
                    writer.emit(result.clone(), format!("insertvalue {whole}, {member}, {index}"))
                };
                Some(members.iter().enumerate().fold(Value::constant(&result, "undef"), insert))
            }
        };
        writer.finish(returned)
    }
}
