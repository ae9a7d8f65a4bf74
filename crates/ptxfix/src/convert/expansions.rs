//! Functions that do what an intrinsic does, in syntax that every release reads.

use ptxfix_syntax::ir::{Scalar, Signature, Type};

use super::helper::{PARAMETERS, StandIn, declaration, define, filled, template, without_declarations};
use super::intrinsics::mangled;
use super::pointers::BYTE;
use super::{Added, Goal};
use crate::analysis::ir::is_odd_integer;
use crate::target::Reader;
use crate::target::dialects::{first_with_intrinsic, intrinsic_stem};
use crate::target::math::libdevice;

/// libdevice's name for the `double` form of an intrinsic.
fn in_libdevice(stem: &str) -> Option<String> {
    let name = format!("__nv_{}", if stem == "roundeven" { "rint" } else { stem });
    libdevice::has(name.as_bytes()).then_some(name)
}

const MASKED: [&str; 4] = ["masked.load", "masked.store", "masked.gather", "masked.scatter"];
const SPLICES: [&str; 3] = ["vector.splice", "vector.splice.left", "vector.splice.right"];

/// Whether there is an expansion for an intrinsic. The name is without `llvm.`.
pub(super) fn has(reader: Reader, name: &str) -> bool {
    let stem = intrinsic_stem(name);
    first_with_intrinsic(name.as_bytes()).is_some()
        && (template(stem).is_some()
            || stem.strip_prefix("vector.reduce.").is_some_and(|operation| reduction(operation).is_some())
            || MASKED.contains(&stem)
            || SPLICES.contains(&stem)
            || stem == "vector.reverse"
            || reader.is_libnvvm && in_libdevice(stem).is_some())
}

/// Whether the reader has an intrinsic, but only for pointers to another type than `i8`.
pub(super) fn is_retyped(goal: Goal, name: &str, signature: &Signature) -> bool {
    let stem = intrinsic_stem(name);
    let has_pointee = MASKED.contains(&stem)
        || matches!(stem, "invariant.start" | "annotation" | "ptr.annotation")
        || matches!(stem.rsplit_once('.'), Some(("nvvm.ldg.global" | "nvvm.ldu.global", _)));
    goal.has_byte_pointers() && (has_pointee || pointee_of(name, signature).is_some())
}

/// What the first parameter of an NVVM intrinsic points to where pointers are typed, unless that is `i8`.
fn pointee_of(name: &str, signature: &Signature) -> Option<Type> {
    match signature.parameters.first()? {
        Type::Pointer { .. } if name.starts_with("nvvm.atomic.") => Some(signature.result.clone()),
        Type::Pointer { .. } if name.starts_with("nvvm.") && name.contains("mbarrier") => {
            Some(Type::scalar(Scalar::Int(64)))
        }
        _ => None,
    }
}

/// The function to call in place of an intrinsic, and what the module needs for it.
pub(super) fn expand(goal: Goal, name: &str, signature: &Signature) -> Option<(StandIn, Added)> {
    let mut expander = Expander { goal, added: Added::new() };
    let callee = match pointee_of(name, signature).filter(|_| goal.has_byte_pointers()) {
        Some(pointee) => expander.with_pointee(name, signature, pointee).map(StandIn::Function),
        None => expander.function(intrinsic_stem(name), signature),
    };
    Some((callee?, expander.added))
}

/// The instruction or the intrinsic that joins two lanes of a reduction.
fn reduction(operation: &str) -> Option<Result<&str, &str>> {
    Some(match operation {
        "add" | "mul" | "and" | "or" | "xor" | "fadd" | "fmul" => Ok(operation),
        "smax" | "smin" | "umax" | "umin" => Err(operation),
        "fmax" => Err("maxnum"),
        "fmin" => Err("minnum"),
        "fmaximum" | "fminimum" => Err(&operation[1..]),
        _ => return None,
    })
}

/// Takes as many lanes as `%a` has from `%a` and `%b` in a row. A left splice starts `%c` lanes in, and a right one `%c`
/// lanes before `%b`. The plain one is a right one if `%c` is negative.
fn spliced(stem: &str, vector: &Type, lanes: u32) -> String {
    let mask = Vec::from_iter((0..2 * lanes).map(|lane| format!("i32 {lane}"))).join(", ");
    let mut body =
        format!("%both = shufflevector {vector} %a, {vector} %b, <{} x i32> <{mask}>\n", 2 * lanes);
    body += &match stem {
        "vector.splice.left" => "%start = add i32 %c, 0\n".to_owned(),
        "vector.splice.right" => format!("%start = sub i32 {lanes}, %c\n"),
        _ => format!("%around = add i32 %c, {lanes}\n%start = urem i32 %around, {lanes}\n"),
    };
    let (both, lane_type, mut so_far) =
        (vector.with_lanes(Some(2 * lanes)), vector.lane(), "undef".to_owned());
    for lane in 0..lanes {
        body += &format!(
            "%i{lane} = add i32 %start, {lane}\n%l{lane} = extractelement {both} %both, i32 %i{lane}\n\
             %v{lane} = insertelement {vector} {so_far}, {lane_type} %l{lane}, i32 {lane}\n"
        );
        so_far = format!("%v{lane}");
    }
    body + &format!("ret {vector} {so_far}")
}

struct Expander {
    goal: Goal,
    added: Added,
}

impl Expander {
    fn function(&mut self, stem: &str, signature: &Signature) -> Option<StandIn> {
        let first = signature.parameters.first().unwrap_or(&signature.result);
        let body = match (stem.split_once('.'), first.lanes()) {
            _ if signature.parameters.len() > PARAMETERS.len() => return None,
            (Some(("masked", access)), _) => self.masked(access, signature)?,
            (Some(("vector", "reverse")), Some(lanes)) => {
                let mask = Vec::from_iter((0..lanes).rev().map(|lane| format!("i32 {lane}"))).join(", ");
                format!(
                    "%r = shufflevector {first} %a, {first} undef, <{lanes} x i32> <{mask}>\nret {first} %r"
                )
            }
            (_, Some(lanes)) if SPLICES.contains(&stem) => spliced(stem, first, lanes),
            (Some(("vector", rest)), _) => self.reduced(rest.strip_prefix("reduce.")?, signature)?,
            (Some(("nvvm" | "is" | "ssa", _)), Some(_)) if stem != "is.fpclass" => {
                self.scalar(stem, signature)?
            }
            (_, Some(lanes)) => self.lane_by_lane(stem, signature, lanes)?,
            _ if stem.ends_with("-rn") && signature.precision()?.is_narrow() => {
                self.through_float(stem, signature)?
            }
            _ if self.compares_bfloat_badly(stem, first) => self.through_float(stem, signature)?,
            _ if template(stem).is_some() => self.scalar(stem, signature)?,
            _ => return self.through_libdevice(stem, signature).map(StandIn::Function),
        };
        // A function with a barrier would have to be convergent, and so would its callers. A splice's offset is a
        // constant only in the caller.
        let is_inlined = stem.starts_with("nvvm.barrier")
            || SPLICES.contains(&stem)
            || !stem.starts_with("masked") && signature.types().any(|of| of.holds(&is_odd_integer));
        Some(match is_inlined {
            true => StandIn::Inline(without_declarations(&mut self.added, &body).join("\n")),
            false => StandIn::Function(define(&mut self.added, stem, signature, &body)),
        })
    }

    /// Whether the expansion of a minimum or a maximum would compare `bfloat`, which llc 17 does with an instruction
    /// that only sm_90 has.
    fn compares_bfloat_badly(&self, stem: &str, operand: &Type) -> bool {
        self.goal.reader.release == 17
            && *operand == Type::scalar(Scalar::BFloat)
            && matches!(stem, "minnum" | "maxnum" | "minimum" | "maximum" | "minimumnum" | "maximumnum")
    }

    fn scalar(&self, stem: &str, signature: &Signature) -> Option<String> {
        let (result, first) = (&signature.result, signature.parameters.first().unwrap_or(&signature.result));
        let (bits, space) = match *first {
            Type::Value(scalar, _) => (scalar.bits(), 0),
            Type::Pointer { space, .. } => (64, space),
            _ => (64, 0),
        };
        let body = template(&format!("{stem}.i{bits}")).or_else(|| template(stem));
        let body = body.filter(|body| bits <= 128 || !body.contains("i256"))?;
        let second = signature.parameters.get(1).unwrap_or(first);
        Some(filled(
            body,
            &[
                ("$RESULT_POINTER", &self.goal.pointer(space, result.clone())),
                ("$RESULT_LAST", &if let Type::Value(scalar, _) = result { scalar.bits() - 1 } else { 0 }),
                ("$RESULT", result),
                ("$TYPE", first),
                ("$SECOND", second),
                ("$BYTES", &self.goal.pointer(space, BYTE)),
                ("$BITS", &bits),
                ("$LAST", &(bits - 1)),
                ("$LETTER", &if bits == 64 { 'd' } else { 'f' }),
                ("$TWICE", &(2 * bits)),
            ],
        ))
    }

    fn through_libdevice(&mut self, stem: &str, signature: &Signature) -> Option<String> {
        let name = in_libdevice(stem).filter(|_| self.goal.reader.is_libnvvm)?;
        let precision = signature.precision()?;
        if matches!(precision, Scalar::Float | Scalar::Double) {
            let name = if precision == Scalar::Float { name + "f" } else { name };
            self.added.extend([declaration(&name, signature)]);
            return Some(name);
        }
        let body = (precision.is_narrow() && signature.parameters.len() == 1)
            .then(|| self.through_float(stem, signature))??;
        Some(define(&mut self.added, stem, signature, &body))
    }

    /// Computes in `float` what takes and gives only `half` or only `bfloat`. For a sum or a product, the second
    /// rounding changes nothing.
    fn through_float(&mut self, stem: &str, signature: &Signature) -> Option<String> {
        let (of, float) = (&signature.parameters[0], Type::scalar(Scalar::Float));
        let names = &PARAMETERS[..signature.parameters.len()];
        let callee = self.function(
            stem,
            &Signature { result: float.clone(), parameters: vec![float.clone(); names.len()] },
        )?;
        let widening =
            String::from_iter(names.iter().map(|name| format!("{name}.wide = fpext {of} {name} to float\n")));
        let arguments = Vec::from_iter(names.iter().map(|name| (float.clone(), format!("{name}.wide"))));
        let call = callee.call("%wide", &float, &arguments);
        Some(format!("{widening}{call}%r = fptrunc float %wide to {of}\nret {of} %r"))
    }

    /// The result is a vector, or a struct of them.
    fn lane_by_lane(&mut self, stem: &str, signature: &Signature, lanes: u32) -> Option<String> {
        let result = &signature.result;
        let (members, one) = match result {
            Type::Struct(members) => (&members[..], result.map_parts(&Type::lane)),
            _ => (std::slice::from_ref(result), result.lane()),
        };
        let callee = self.function(
            stem,
            &Signature {
                result: one.clone(),
                parameters: signature.parameters.iter().map(Type::lane).collect(),
            },
        )?;
        let (mut body, mut so_far) = (String::new(), vec!["undef".to_owned(); members.len()]);
        for lane in 0..lanes {
            let mut arguments = Vec::new();
            for (of, name) in signature.parameters.iter().zip(PARAMETERS) {
                if of.lanes().is_some() {
                    body += &format!("{name}{lane} = extractelement {of} {name}, i32 {lane}\n");
                }
                arguments.push((
                    of.lane(),
                    if of.lanes().is_some() { format!("{name}{lane}") } else { name.to_owned() },
                ));
            }
            body += &callee.call(&format!("%r{lane}"), &one, &arguments);
            for (index, (of, vector)) in members.iter().zip(&mut so_far).enumerate() {
                let mut value = format!("%r{lane}");
                if members.len() > 1 {
                    body += &format!("{value}_{index} = extractvalue {one} {value}, {index}\n");
                    value = format!("{value}_{index}");
                }
                body += &format!(
                    "%v{lane}.{index} = insertelement {of} {vector}, {} {value}, i32 {lane}\n",
                    of.lane()
                );
                *vector = format!("%v{lane}.{index}");
            }
        }
        Some(match (members, &so_far[..]) {
            ([first, second], [one, other]) => format!(
                "{body}%first = insertvalue {result} undef, {first} {one}, 0\n%both = insertvalue {result} %first, {second} {other}, 1\nret {result} %both"
            ),
            _ => format!("{body}ret {result} {}", so_far.first()?),
        })
    }

    /// In the order of the lanes. That of floats has a start for its first parameter.
    fn reduced(&mut self, operation: &str, signature: &Signature) -> Option<String> {
        let (of, vector) = (&signature.result, signature.parameters.last()?);
        let (name, has_start) = (PARAMETERS[signature.parameters.len() - 1], signature.parameters.len() > 1);
        let pair = Signature { result: of.clone(), parameters: vec![of.clone(); 2] };
        let joining = match reduction(operation)? {
            Ok(opcode @ ("fadd" | "fmul")) if self.goal.pins_rounding => {
                Err(self.function(&format!("{opcode}-rn"), &pair)?)
            }
            Ok(opcode) => Ok(opcode),
            Err(stem) => Err(self.function(stem, &pair)?),
        };
        let (mut body, mut so_far) = (String::new(), has_start.then(|| "%a".to_owned()));
        for lane in 0..vector.lanes()? {
            let value = format!("%l{lane}");
            body += &format!("{value} = extractelement {vector} {name}, i32 {lane}\n");
            so_far = Some(so_far.map_or(value.clone(), |left| {
                body += &match &joining {
                    Ok(opcode) => format!("%r{lane} = {opcode} {of} {left}, {value}\n"),
                    Err(callee) => callee.call(
                        &format!("%r{lane}"),
                        of,
                        &[(of.clone(), left), (of.clone(), value.clone())],
                    ),
                };
                format!("%r{lane}")
            }));
        }
        Some(format!("{body}ret {of} {}", so_far?))
    }

    /// Each lane has a branch. A call's alignment is no constant here, so none is assumed.
    fn masked(&self, access: &str, signature: &Signature) -> Option<String> {
        let (parameters, is_load) = (&signature.parameters, matches!(access, "load" | "gather"));
        if !is_load && !matches!(access, "store" | "scatter") || parameters.len() < 3 {
            return None;
        }
        let last = parameters.len() - 1;
        let [pointer, data, mask] = if is_load { [0, last, last - 1] } else { [1, 0, last] }
            .map(|index| (&parameters[index], PARAMETERS[index]));
        let Type::Pointer { space, .. } = pointer.0.lane() else { return None };
        let (vector, lane, mut value) = (data.0, data.0.lane(), data.1.to_owned());
        let (exact, mut body) = (self.goal.pointer(space, lane.clone()), "br label %test0\n".to_owned());
        let lanes = vector.lanes()?;
        for index in 0..=lanes {
            body += &format!("test{index}:\n");
            if let Some(before) = index.checked_sub(1).filter(|_| is_load) {
                body += &format!(
                    "%v{index} = phi {vector} [ {value}, %test{before} ], [ %w{before}, %lane{before} ]\n"
                );
                value = format!("%v{index}");
            }
            if index == lanes {
                break;
            }
            let (base, offset) = match pointer.0.lanes() {
                Some(_) => (format!("extractelement {} {}, i32 {index}", pointer.0, pointer.1), 0),
                None => (format!("bitcast {0} {1} to {0}", pointer.0, pointer.1), index),
            };
            body += &filled(
                template(if is_load { "lane-load" } else { "lane-store" })?,
                &[
                    ("$MASK", &format!("{} {}", mask.0, mask.1)),
                    ("$BASE_TYPE", &pointer.0.lane()),
                    ("$BASE", &base),
                    ("$OFFSET", &offset),
                    ("$POINTER", &exact),
                    ("$LANE", &lane),
                    ("$VECTOR", &format!("{vector} {value}")),
                    ("$NEXT", &(index + 1)),
                    ("$N", &index),
                ],
            );
            body.push('\n');
        }
        Some(body + &if is_load { format!("ret {vector} {value}") } else { "ret void".to_owned() })
    }

    /// Calls the intrinsic itself, with its first argument cast.
    fn with_pointee(&mut self, name: &str, signature: &Signature, pointee: Type) -> Option<String> {
        let &Type::Pointer { space, .. } = signature.parameters.first()? else { return None };
        let &Type::Value(scalar, None) = &pointee else { return None };
        let mut typed = signature.clone();
        typed.parameters[0] = self.goal.pointer(space, pointee);
        let callee = mangled(self.goal, name)
            .replace(&format!(".p{space}i8"), &format!(".p{space}{}", scalar.suffix()));
        let arguments = typed.parameters.iter().zip(["%exact"].iter().chain(&PARAMETERS[1..]));
        let arguments = Vec::from_iter(arguments.map(|(of, name)| format!("{of} {name}"))).join(", ");
        let (result, (assignment, value)) =
            (&signature.result, if signature.result == Type::Void { ("", "") } else { ("%r = ", " %r") });
        let body = format!(
            "{}\n%exact = bitcast {} %a to {}\n{assignment}call {result} @llvm.{callee}({arguments})\nret {result}{value}",
            declaration(&format!("llvm.{callee}"), &typed).1,
            signature.parameters[0],
            typed.parameters[0]
        );
        Some(define(&mut self.added, name, signature, &body))
    }
}
