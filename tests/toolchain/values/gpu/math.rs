//! LLVM's math intrinsics and the C library's functions, which become libdevice's. The host's libm gives the
//! answers, so a tolerance is the error that `docs/limits.md` allows libdevice plus that library's own.

use ptxfix_gpu::{Floats, Format, Tolerance};

use super::super::{Bytes, Random, Subject, Suite, bytes, pairs};
use super::suites::MANY_THREADS;
use super::{ALL, ALL_AND_LINKING, LLCS, Recipe};
use crate::math_matrix::{Row, module, rows};

/// In ulps: "a few" for libdevice, taken as 4, and 2 for the host.
pub const LAST_BITS: f64 = 6.0;
/// In ulps: "about 10" for libdevice, and 6 for the host, which is also less accurate on such functions.
const MANY_BITS: f64 = 16.0;

const EXACT: &str = "sqrt fma fabs copysign floor ceil trunc round roundeven rint nearbyint fmod frem remainder fdim \
    ldexp scalbn modf logb nextafter fmin fmax minnum maxnum minimum maximum minimumnum maximumnum";
/// They give an integer, which the platform chooses for a NaN, an infinity or a value out of range.
const TO_INTEGER: &str = "frexp ilogb lround llround lrint llrint";
/// Between two zeros, they may choose either.
const EITHER_ZERO: &str = "fmin fmax minnum maxnum";
const BESSEL: &str = "j0 j1 jn y0 y1 yn";

/// The C library's functions, by the types of the result and the parameters. `T` is `float` or `double`.
const LIBM: [(&str, &str); 7] = [
    (
        "T T",
        "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 exp10 expm1 log log2 log10 log1p sqrt \
         cbrt erf erfc tgamma lgamma j0 j1 y0 y1 fabs floor ceil trunc round rint nearbyint logb",
    ),
    ("T T T", "atan2 pow hypot fmod remainder fdim fmin fmax copysign nextafter"),
    ("T T T T", "fma"),
    ("T T i32", "ldexp scalbn"),
    ("T i32 T", "jn yn"),
    ("i32 T", "ilogb"),
    ("i64 T", "lround llround lrint llrint"),
];

pub fn recipes() -> Vec<Recipe> {
    let types = [
        ("half", "half"),
        ("bfloat", "bfloat"),
        ("float", "float"),
        ("double", "double"),
        ("vector", "<2 x float>"),
    ];
    let of_intrinsics = types.map(|(name, ty)| {
        // libNVVM has no `bfloat`.
        let compilers = if ty == "bfloat" { LLCS } else { ALL };
        Recipe::new(format!("math-intrinsics-{name}"), compilers, move || {
            intrinsics(ty).program(MANY_THREADS)
        })
    });
    let of_libm = ["float", "double"].map(|ty| {
        Recipe::new(format!("math-libm-{ty}"), ALL_AND_LINKING, move || libm(ty).program(MANY_THREADS))
    });
    of_intrinsics.into_iter().chain(of_libm).collect()
}

fn is_in(list: &str, operation: &str) -> bool {
    list.split(' ').any(|word| word == operation)
}

fn format(ty: &str) -> Format {
    match ty {
        "half" => Format::Half,
        "bfloat" => Format::Bfloat,
        "double" => Format::Double,
        _ => Format::Float,
    }
}

/// Each subject's code starts with the comment `; OPERATION TYPE`.
fn tolerance(subject: &Subject, case: &[Bytes]) -> Tolerance {
    let (operation, ty) = subject.code.lines().next().unwrap()["; ".len()..].split_once(' ').unwrap();
    let exact = Floats { ignores_sign_of_zero: is_in(EITHER_ZERO, operation), ..Floats::exact(format(ty)) };
    let absolute = if ty == "double" { 5e-12 } else { 2.2e-6 };
    let first = exact.format.lanes(&case[0]).next().unwrap();
    Tolerance::Floats(match operation {
        _ if is_in(TO_INTEGER, operation) => return Tolerance::Exact,
        _ if is_in(EXACT, operation) => exact,
        // Both sides compute in `float`, and then round.
        _ if exact.format.bytes() == 2 => Floats { ulps: 1.0, ..exact },
        _ if is_in(BESSEL, operation) => {
            Floats { ulps: MANY_BITS, absolute, ignores_sign_of_zero: true, ..exact }
        }
        "tgamma" => Floats { ulps: MANY_BITS, ..exact },
        // libdevice states no bound near these roots, so they get that of the Bessel functions.
        "lgamma" if (-23.0..-2.26).contains(&first) => Floats { ulps: LAST_BITS, absolute, ..exact },
        _ => Floats { ulps: LAST_BITS, ..exact },
    })
}

/// Three operands for each case: the special values in pairs, and random ones of several magnitudes.
fn operands(operation: &str, format: Format, random: &mut Random) -> Vec<[f64; 3]> {
    let (least, largest) = (format.ulp(0.0), 2f64.powi(format.bias()));
    let special = [
        0.0,
        -0.0,
        0.5,
        1.0,
        -1.0,
        2.5,
        -3.5,
        3.0,
        least,
        largest,
        f64::INFINITY,
        f64::NEG_INFINITY,
        f64::NAN,
    ];
    let mut all = Vec::from_iter(pairs(&special).map(|(x, y)| [x, y, 0.25]));
    for most in [0, 2, 6, format.bias() as u64 - 1] {
        all.extend((0..100).map(|_| [(); 3].map(|()| random.float(most))));
    }
    all.retain(|operands| match operation {
        _ if is_in(TO_INTEGER, operation) => operands[0].abs() < 1e18,
        // The host rounds a narrow `fma` twice, which is harmless for these: their result is exact in `float`.
        "fma" if format.bytes() == 2 => operands.iter().all(|x| (1.0..2.0).contains(&x.abs())),
        _ => true,
    });
    all
}

/// A value in a format, rounded toward zero. It has to be in the format's range.
fn encoded(value: f64, format: Format) -> Vec<u8> {
    let (exponent_bits, fraction_bits) = format.fields();
    let infinity = ((1 << exponent_bits) - 1) << fraction_bits;
    let magnitude = match value.abs() {
        x if x.is_nan() => infinity | 1 << (fraction_bits - 1),
        f64::INFINITY => infinity,
        x => {
            // The digits of a normal value start with a 1, which lands in the exponent's field.
            let exponent = (format.ulp(x).log2() - format.ulp(0.0).log2()).round() as u64;
            (exponent << fraction_bits) + (x / format.ulp(x)) as u64
        }
    };
    let sign = u64::from(value.is_sign_negative()) << (exponent_bits + fraction_bits);
    (sign | magnitude).to_le_bytes()[..format.bytes()].to_vec()
}

/// An exponent or an order, from -5 to 5.
fn small_integer(random: &mut Random) -> [u8; 4] {
    ((random.word() >> 40) as i32 % 11 - 5).to_le_bytes()
}

/// The rows of `math_matrix` for one type.
fn intrinsics(ty: &str) -> Suite {
    let mut rows = rows();
    rows.retain(|row| {
        // These have no one right answer.
        let is_open = row.name().ends_with("afn") || row.operation == "fmuladd";
        let host_lacks = row.operation == "sincospi" || row.operation == "modf" && format(ty).bytes() == 2;
        // Older releases have no such intrinsic.
        let is_new = ty.starts_with('<') && row.results() == ["<2 x i64>"];
        row.of == ty && !is_open && !host_lacks && !is_new
    });
    let mut random = Random(21);
    let subjects = rows.iter().map(|row| calling(row, &mut random)).collect();
    Suite { around: module(rows.iter(), ""), subjects, tolerance }
}

/// A row's function reads three values from the first operand, and its integers from the second.
fn calling(row: &Row, random: &mut Random) -> Subject {
    let (operation, ty, results) = (row.operation, row.of, row.results());
    let (lanes, integer) = if ty.starts_with('<') { (2, "<2 x i32>") } else { (1, "i32") };
    let pointers = [
        ("in", 0, ty),
        ("in", 32, integer),
        ("out", 0, &results[0]),
        ("out", 8, &results[results.len() - 1]),
    ];
    let (mut code, mut arguments) = (format!("; {operation} {ty}\n"), Vec::new());
    for (index, (base, offset, pointee)) in pointers.into_iter().enumerate() {
        code += &format!("  %at{index} = getelementptr i8, i8* %{base}, i64 {offset}\n");
        code += &format!("  %p{index} = bitcast i8* %at{index} to {pointee}*\n");
        arguments.push(format!("{pointee}* %p{index}"));
    }
    code += &format!("  call void @{}({})\n", row.name(), arguments.join(", "));
    code += "  %both = bitcast i8* %out to <2 x i64>*\n  %r = load <2 x i64>, <2 x i64>* %both, align 16";

    let all = operands(operation, format(ty), random);
    let case = |lanes: &[[f64; 3]]| {
        let values =
            (0..3).flat_map(|index| lanes.iter().flat_map(move |lane| encoded(lane[index], format(ty))));
        vec![bytes(&[&Vec::from_iter(values)]), bytes(&[&small_integer(random), &small_integer(random)])]
    };
    Subject::new(&[], "<2 x i64>", code, all.windows(lanes).map(case).collect())
}

fn libm(ty: &str) -> Suite {
    let (mut random, mut around, mut subjects) = (Random(22), String::new(), Vec::new());
    for (signature, operations) in LIBM {
        let types = Vec::from_iter(signature.split(' ').map(|word| if word == "T" { ty } else { word }));
        let (result, parameters) = (types[0], &types[1..]);
        let arguments =
            Vec::from_iter(parameters.iter().zip('a'..).map(|(ty, name)| format!("{ty} %{name}")));
        for operation in operations.split(' ') {
            let name = format!("@{operation}{}", if ty == "float" { "f" } else { "" });
            around += &format!("declare {result} {name}({})\n", parameters.join(", "));
            let code = format!("; {operation} {ty}\n  %r = call {result} {name}({})", arguments.join(", "));
            let mut cases = Vec::new();
            for values in operands(operation, format(ty), &mut random) {
                let mut values = values.into_iter();
                cases.push(Vec::from_iter(parameters.iter().map(|&parameter| match parameter {
                    "i32" => bytes(&[&small_integer(&mut random)]),
                    _ => bytes(&[&encoded(values.next().unwrap(), format(ty))]),
                })));
            }
            subjects.push(Subject::new(parameters, result, code, cases));
        }
    }
    Suite { around, subjects, tolerance }
}

#[test]
fn an_operand_is_encoded_as_its_value() {
    for format in [Format::Half, Format::Bfloat, Format::Float, Format::Double] {
        for value in operands("sin", format, &mut Random(1)).into_iter().flatten() {
            let decoded = format.lanes(&encoded(value, format)).next().unwrap();
            let is_same = decoded.to_bits() == value.to_bits() || decoded.is_nan() && value.is_nan();
            assert!(is_same || (decoded - value).abs() < format.ulp(value), "{value:e} in {format:?}");
        }
    }
}
