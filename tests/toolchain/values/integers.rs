//! 128-bit integers agree bit for bit.

use super::{Bytes, Random, Subject, Suite, bytes, exact, pairs};

fn integers() -> Vec<u128> {
    let mut random = Random(1);
    // Around each word's end, and where a float or a double has a tie to break.
    let powers = [0, 1, 24, 25, 53, 54, 63, 64, 65, 100, 126, 127].map(|power| 1_u128 << power);
    let ties = [24, 53]
        .into_iter()
        .flat_map(|digits| [1 << 120 | 1 << (120 - digits), 3 << (120 - digits) | 1 << 120]);
    let edges =
        powers.into_iter().chain(ties).flat_map(|x| [x - 1, x, x + 1]).flat_map(|x| [x, x.wrapping_neg()]);
    edges.chain((0..40).map(|_| random.integer())).collect()
}

fn wide(value: u128) -> Bytes {
    bytes(&[&value.to_le_bytes()])
}

pub fn suite() -> Suite {
    let (values, mut random, mut subjects) = (integers(), Random(2), Vec::new());
    let both = |is_valid: &dyn Fn(u128, u128) -> bool| {
        Vec::from_iter(pairs(&values).filter(|&(a, b)| is_valid(a, b)).map(|(a, b)| vec![wide(a), wide(b)]))
    };
    // Dividing by zero, or the least number by -1, is undefined.
    let is_divisor = |b: u128, bits: u32| !matches!((b as i128) << (128 - bits) >> (128 - bits), 0 | -1);
    for opcode in ["udiv", "urem", "sdiv", "srem"] {
        let is_valid = |a, b| is_divisor(b, 128) || b != 0 && a != 1 << 127;
        subjects.push(Subject::new(
            &["i128"; 2],
            "i128",
            format!("%r = {opcode} i128 %a, %b"),
            both(&is_valid),
        ));
        let code = format!(
            "%x = trunc i128 %a to i100\n  %y = trunc i128 %b to i100\n  %z = {opcode} i100 %x, %y\n  %r = zext i100 %z to i128"
        );
        subjects.push(Subject::new(
            &["i128"; 2],
            "i128",
            code,
            both(&|a, b| a % 3 == 0 && is_divisor(b, 100)),
        ));
        let lanes = |random: &mut Random| {
            bytes(&[&(random.integer() | 2).to_le_bytes(), &(random.integer() >> 1 | 1).to_le_bytes()])
        };
        let cases = Vec::from_iter((0..50).map(|_| vec![lanes(&mut random), lanes(&mut random)]));
        subjects.push(Subject::new(
            &["<2 x i128>"; 2],
            "<2 x i128>",
            format!("%r = {opcode} <2 x i128> %a, %b"),
            cases,
        ));
    }
    let product = "%both = call { i128, i1 } @llvm.smul.with.overflow.i128(i128 %a, i128 %b)";
    for (index, of) in ["i128", "i1"].into_iter().enumerate() {
        let code = format!("{product}\n  %r = extractvalue {{ i128, i1 }} %both, {index}");
        subjects.push(Subject::new(&["i128"; 2], of, code, both(&|_, _| true)));
    }

    let singles = Vec::from_iter(
        values.iter().copied().chain((0..3000).map(|_| random.integer())).map(|x| vec![wide(x)]),
    );
    for (opcode, to) in
        ["uitofp", "sitofp"].into_iter().flat_map(|opcode| ["half", "float", "double"].map(|to| (opcode, to)))
    {
        subjects.push(Subject::new(&["i128"], to, format!("%r = {opcode} i128 %a to {to}"), singles.clone()));
        subjects.push(Subject::new(
            &["i128"],
            to,
            format!("%x = trunc i128 %a to i72\n  %r = {opcode} i72 %x to {to}"),
            singles.clone(),
        ));
    }

    let specials = [0.0, 0.5, 0.999, 1.5, 1e-310, f64::MAX, f64::INFINITY, f64::NAN, 2f64.powi(128)];
    let floats = values.iter().map(|&x| x as f64).chain(specials).chain((0..3000).map(|_| random.float(130)));
    let floats = Vec::from_iter(floats.flat_map(|x| [x, -x]));
    let mut around = "declare { i128, i1 } @llvm.smul.with.overflow.i128(i128, i128)\n".to_owned();
    for (opcode, range) in [("fptoui", -0.999..2f64.powi(128)), ("fptosi", -(2f64.powi(127))..2f64.powi(127))]
    {
        for (of, suffix) in [("double", "f64"), ("float", "f32")] {
            let own = |x: f64| if of == "float" { f64::from(x as f32) } else { x };
            let case = |&x: &f64| {
                vec![if of == "float" {
                    bytes(&[&(x as f32).to_le_bytes()])
                } else {
                    bytes(&[&x.to_le_bytes()])
                }]
            };
            let inside = floats.iter().filter(|&&x| range.contains(&own(x))).map(case).collect();
            subjects.push(Subject::new(&[of], "i128", format!("%r = {opcode} {of} %a to i128"), inside));
            let name = format!("@llvm.{opcode}.sat.i128.{suffix}");
            around += &format!("declare i128 {name}({of})\n");
            subjects.push(Subject::new(
                &[of],
                "i128",
                format!("%r = call i128 {name}({of} %a)"),
                floats.iter().map(case).collect(),
            ));
        }
    }
    around += "declare i128 @__modti3(i128, i128)\ndeclare i128 @__fixsfti(float)\n";
    subjects.push(Subject::new(
        &["i128"; 2],
        "i128",
        "%r = call i128 @__modti3(i128 %a, i128 %b)",
        both(&|_, b| is_divisor(b, 128)),
    ));
    subjects.push(Subject::new(
        &["float"],
        "i128",
        "%r = call i128 @__fixsfti(float %a)",
        vec![vec![bytes(&[&(-3e30_f32).to_le_bytes()])]],
    ));
    Suite { around, subjects, tolerance: exact }
}

#[test]
fn division_and_conversion_are_exact() {
    suite().check();
}
