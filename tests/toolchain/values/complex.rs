//! Complex functions agree with glibc and libgcc to within a few units in the last place of the larger part, and
//! exactly in which parts are infinite or NaN.

use ptxfix_gpu::{Floats, Format, Tolerance};

use super::{Bytes, Random, Subject, Suite, bytes, pairs};

const PAIR: &str = "{ double, double }";
const SPECIAL: [f64; 7] = [0.0, -0.0, 1.5, -2.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
const EXTREME: [f64; 9] = [1.0, 0.6, 0.8, 1e-310, 1e-160, 25.0, 710.0, 1e160, f64::MAX];

fn case(parts: &[f64], is_single: bool) -> Vec<Bytes> {
    parts
        .iter()
        .map(|&x| if is_single { bytes(&[&(x as f32).to_le_bytes()]) } else { bytes(&[&x.to_le_bytes()]) })
        .collect()
}

pub fn suite() -> Suite {
    let (mut random, mut around, mut subjects) = (Random(3), String::new(), Vec::new());
    let edges = Vec::from_iter(SPECIAL.into_iter().chain(EXTREME.into_iter().flat_map(|x| [x, -x])));
    let mut singles = Vec::from_iter(pairs(&edges).map(|(x, y)| vec![x, y]));
    singles.extend(
        (0..900).map(|index| [1, 6, 40][index % 3]).map(|most| vec![random.float(most), random.float(most)]),
    );
    let specials = Vec::from_iter(pairs(&SPECIAL));
    let mut doubles = Vec::from_iter(pairs(&specials).map(|((a, b), (c, d))| vec![a, b, c, d]));
    let moderate = Vec::from_iter((0..600).map(|_| Vec::from_iter((0..4).map(|_| random.float(1)))));
    let mut powers = moderate.clone();
    powers.extend(
        [[0.0, 0.0, 2.0, 0.0], [2.0, 1.0, 0.0, 0.0], [-8.0, 0.0, 0.5, 0.0], [1.0, 0.0, f64::NAN, 0.0]]
            .map(Vec::from),
    );
    doubles.extend(moderate);
    doubles
        .extend((0..900).map(|index| Vec::from_iter((0..4).map(|_| random.float([20, 60, 500][index % 3])))));
    let mut quotients = doubles.clone();
    quotients.extend(
        [[1e308, 1e308, 1e308, -1e308], [1e-310, 2e-310, 3e-310, 1e-310], [1.0, 1.0, 1e300, 1e300]]
            .map(Vec::from),
    );

    let mut add = |name: &str, result: &str, cases: &[Vec<f64>], is_single: bool| {
        let (count, part) = (cases[0].len(), if is_single { "float" } else { "double" });
        // x86-64 passes two floats in one register, except to the compiler's own helpers.
        let is_packed = is_single && !name.starts_with("__");
        let result = match (result == PAIR, is_single) {
            (true, true) => "<2 x float>",
            (true, false) => PAIR,
            (false, _) => part,
        };
        let (mut code, mut arguments) = (String::new(), Vec::new());
        for [x, y] in [["%a", "%b"], ["%c", "%d"]].into_iter().take(count / 2) {
            if is_packed {
                code += &format!("{x}.half = insertelement <2 x float> undef, float {x}, i32 0\n  ");
                code += &format!("{x}.both = insertelement <2 x float> {x}.half, float {y}, i32 1\n  ");
                arguments.push(("<2 x float>", format!("{x}.both")));
            } else {
                arguments.extend([(part, x.to_owned()), (part, y.to_owned())]);
            }
        }
        around += &format!(
            "declare {result} @{name}({})\n",
            Vec::from_iter(arguments.iter().map(|(of, _)| *of)).join(", ")
        );
        let list = Vec::from_iter(arguments.iter().map(|(of, name)| format!("{of} {name}"))).join(", ");
        let code = format!("; {name}\n  {code}%r = call {result} @{name}({list})");
        // In `float`, the host's products overflow on the way.
        let fits = |parts: &&Vec<f64>| {
            !is_single || count == 2 || parts.iter().all(|x| !x.is_normal() || x.abs().log2().abs() < 62.0)
        };
        subjects.push(Subject::new(
            &vec![part; count],
            result,
            code,
            cases.iter().filter(fits).map(|parts| case(parts, is_single)).collect(),
        ));
    };
    for (suffix, letter, is_single) in [("", "d", false), ("f", "s", true)] {
        for name in ["cabs", "carg", "creal", "cimag"] {
            add(&format!("{name}{suffix}"), "", &singles, is_single);
        }
        for name in "conj cproj csqrt clog cexp csin ccos ctan csinh ccosh ctanh".split(' ') {
            add(&format!("{name}{suffix}"), PAIR, &singles, is_single);
        }
        add(&format!("cpow{suffix}"), PAIR, &powers, is_single);
        add(&format!("__mul{letter}c3"), PAIR, &doubles, is_single);
        add(&format!("__div{letter}c3"), PAIR, if is_single { &doubles } else { &quotients }, is_single);
    }
    Suite { around, subjects, tolerance: |subject, case| Tolerance::Floats(bounds(subject, case)) }
}

pub fn bounds(subject: &Subject, case: &[Bytes]) -> Floats {
    let format = if subject.operands[0] == "float" { Format::Float } else { Format::Double };
    // A power magnifies the rounding of its logarithm.
    let units = if subject.code.contains("cpow") { 64.0 } else { 6.0 };
    // C leaves a sign open where an operand is a NaN, or an infinite angle.
    let is_signed = format.lanes(case.as_flattened()).all(f64::is_finite);
    Floats {
        epsilons_of_largest: units,
        absolute: units * format.ulp(0.0),
        // The sign of a zero in a quotient or a power depends on the method.
        ignores_sign_of_zero: !is_signed || subject.code.contains("__div") || subject.code.contains("cpow"),
        ignores_sign_of_infinity: !is_signed,
        ..Floats::exact(format)
    }
}

#[test]
fn complex_functions_agree_with_the_hosts() {
    suite().check();
}
