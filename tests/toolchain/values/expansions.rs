//! What stands in for an intrinsic or an atomic gives the same bits as LLVM's own.

use ptxfix_gpu::{Floats, Format, Tolerance};
use regex::Regex;

use super::{Bytes, Random, Subject, Suite, bytes};
use crate::dialects::with_libnvvm;
use crate::support::fix;

/// Each with the types of its result and its parameters. A constant stands as it is.
const INTRINSICS: &str = "smax.i32 i32 i32 i32; umin.v2i8 <2_x_i8> <2_x_i8> <2_x_i8>; abs.i16 i16 i16 i1_false; \
    scmp.i8.i32 i8 i32 i32; ucmp.i32.i8 i32 i8 i8; uadd.sat.i8 i8 i8 i8; usub.sat.i64 i64 i64 i64; sadd.sat.i8 i8 i8 i8; \
    ssub.sat.i8 i8 i8 i8; ssub.sat.i64 i64 i64 i64; ushl.sat.i8 i8 i8 i8_3; sshl.sat.i8 i8 i8 i8_2; \
    smul.with.overflow.i8 {i8,i1} i8 i8; uadd.with.overflow.i8 {i8,i1} i8 i8; usub.with.overflow.i128 {i128,i1} i128 i128; \
    umul.with.overflow.i128 {i128,i1} i128 i128; smul.with.overflow.i128 {i128,i1} i128 i128; \
    sadd.with.overflow.v8i8 {<8_x_i8>,<8_x_i1>} <8_x_i8> <8_x_i8>; \
    fshl.i128 i128 i128 i128 i128; fshr.i24 i24 i24 i24 i24; ctpop.i128 i128 i128; ctlz.i128 i128 i128 i1_false; \
    ctlz.i24 i24 i24 i1_false; cttz.i128 i128 i128 i1_false; cttz.i24 i24 i24 i1_false; bswap.i128 i128 i128; \
    bswap.i48 i48 i48; bitreverse.i24 i24 i24; fptosi.sat.i32.f32 i32 float; fptosi.sat.i8.f64 i8 double; \
    fptoui.sat.i64.f64 i64 double; fptoui.sat.i8.f32 i8 float; fabs.f32 float float; copysign.f64 double double double; \
    is.fpclass.f32 i1 float i32_1; is.fpclass.f32 i1 float i32_38; is.fpclass.f64 i1 double i32_408; \
    is.fpclass.f64 i1 double i32_578; is.fpclass.v8f32 <8_x_i1> <8_x_float> i32_264; trunc.v2f32 <2_x_float> <2_x_float>; \
    minimum.f32 float float float; maximum.f64 double double double; minimumnum.f64 double double double; \
    maximumnum.f32 float float float; vector.reduce.add.v4i32 i32 <4_x_i32>; vector.reduce.smin.v4i8 i8 <4_x_i8>; \
    vector.reduce.fadd.v2f32 float float <2_x_float>; vector.reduce.fmaximum.v2f32 float <2_x_float>; \
    vector.reverse.v4i8 <4_x_i8> <4_x_i8>; expect.with.probability.i32 i32 i32 i32_1 double_0.5";

const UPDATES: &str = "add i8; sub i16; and i8; or i8; xor i16; nand i32; xchg i8; xchg float; max i8; min i16; umax i8; \
    umin i8; fsub double; fmaximum float; fminimum double; uinc_wrap i8; udec_wrap i8; udec_wrap i64; usub_cond i32; usub_sat i8";

fn cases(types: &[String], random: &mut Random) -> Vec<Vec<Bytes>> {
    const FLOATS: [f64; 14] = [
        0.0,
        1.0,
        0.5,
        127.5,
        128.0,
        255.9,
        256.0,
        2147483648.0,
        1e19,
        2e19,
        1e-40,
        1e-310,
        f64::INFINITY,
        f64::NAN,
    ];
    let mut value = |of: &String| {
        let mut float = || FLOATS[random.word() as usize % FLOATS.len()].copysign(random.float(1));
        match of {
            _ if of.contains("float") => bytes(&[&[(); 8].map(|()| (float() as f32).to_le_bytes()).concat()]),
            _ if of.contains("double") => bytes(&[&float().to_le_bytes()]),
            _ => bytes(&[&(random.integer() << (random.word() % 3 * (random.word() % 64))).to_le_bytes()]),
        }
    };
    (0..300).map(|_| types.iter().map(&mut value).collect()).collect()
}

pub fn suite() -> Suite {
    let (mut random, mut subjects) = (Random(12), Vec::new());
    let mut add = |types: Vec<String>, result: &str, code: String| {
        let cases = cases(&types, &mut random);
        subjects.push(Subject::new(&Vec::from_iter(types.iter().map(String::as_str)), result, code, cases));
    };
    for entry in INTRINSICS.split("; ") {
        let words = Vec::from_iter(entry.split(' ').map(|word| word.replace('_', " ")));
        let is_constant = |word: &String| word.contains(' ') && !word.ends_with('>');
        let types = Vec::from_iter(words[2..].iter().filter(|word| !is_constant(word)).cloned());
        let arguments = words[2..]
            .iter()
            .zip('a'..)
            .map(|(word, name)| if is_constant(word) { word.clone() } else { format!("{word} %{name}") });
        add(
            types,
            &words[1],
            format!("%r = call {} @llvm.{}({})", words[1], words[0], Vec::from_iter(arguments).join(", ")),
        );
    }
    // The operand lies beside others in a word, and they have to stay.
    let around = |of: &str, update: String| {
        let index = if matches!(of, "i8" | "i16") { 1 } else { 0 };
        format!(
            "%all = bitcast i8* %out to {of}*\n  store {of} %c, {of}* %all\n  %at = getelementptr {of}, {of}* %all, i32 {index}\n  \
             store {of} %a, {of}* %at\n  {update}\n  %word = bitcast i8* %out to i64*\n  %now = load i64, i64* %word\n  \
             %first = insertvalue {{i64, {of}}} undef, i64 %now, 0\n  %r = insertvalue {{i64, {of}}} %first, {of} %old, 1"
        )
    };
    for (operation, of) in UPDATES.split("; ").map(|entry| entry.split_once(' ').unwrap()) {
        add(
            vec![of.to_owned(); 3],
            &format!("{{i64, {of}}}"),
            around(of, format!("%old = atomicrmw {operation} {of}* %at, {of} %b monotonic")),
        );
    }
    let exchange = "%pair = cmpxchg i8* %at, i8 %b, i8 7 monotonic monotonic\n  %value = extractvalue {i8, i1} %pair, 0\n  \
        %stored = extractvalue {i8, i1} %pair, 1\n  %old = select i1 %stored, i8 99, i8 %value";
    add(vec!["i8".to_owned(); 3], "{i64, i8}", around("i8", exchange.to_owned()));
    let masked = "%from = bitcast i8* %in to <4 x i16>*\n  %mask = trunc <4 x i8> %b to <4 x i1>\n  \
        %some = call <4 x i16> @llvm.masked.load.v4i16.p0v4i16(<4 x i16>* %from, i32 2, <4 x i1> %mask, <4 x i16> <i16 1, i16 2, i16 3, i16 4>)\n  \
        %to = bitcast i8* %out to <4 x i16>*\n  store <4 x i16> %a, <4 x i16>* %to\n  %other = trunc <4 x i16> %a to <4 x i1>\n  \
        call void @llvm.masked.store.v4i16.p0v4i16(<4 x i16> %some, <4 x i16>* %to, i32 2, <4 x i1> %other)\n  %r = load <4 x i16>, <4 x i16>* %to";
    add(vec!["<4 x i16>".to_owned(), "<4 x i8>".to_owned()], "<4 x i16>", masked.to_owned());
    let around = "declare <4 x i16> @llvm.masked.load.v4i16.p0v4i16(<4 x i16>*, i32, <4 x i1>, <4 x i16>)\n\
        declare void @llvm.masked.store.v4i16.p0v4i16(<4 x i16>, <4 x i16>*, i32, <4 x i1>)";
    Suite { around: around.to_owned(), subjects, tolerance }
}

/// An operation on a sign keeps the other bits of a NaN.
fn tolerance(subject: &Subject, case: &[Bytes]) -> Tolerance {
    let is_on_sign = subject.code.contains("fabs") || subject.code.contains("copysign");
    if is_on_sign { Tolerance::Exact } else { any_nan(subject, case) }
}

/// Which NaN an operation gives is open.
pub fn any_nan(subject: &Subject, _: &[Bytes]) -> Tolerance {
    match &subject.result {
        ty if ty.contains("float") => Tolerance::Floats(Floats::exact(Format::Float)),
        ty if ty.contains("double") => Tolerance::Floats(Floats::exact(Format::Double)),
        _ => Tolerance::Exact,
    }
}

#[test]
fn each_stand_in_gives_the_same_answers_and_libnvvm_compiles_it() {
    const FLAGS: &str = "--nvvm --skip libdevice-math --skip wide-arithmetic --skip odd-integer";
    let suite = suite();
    let fixed = fix(suite.module(), FLAGS);
    assert!(fixed.problems().is_empty(), "{:?}", fixed.problems());
    let left =
        Regex::new(r"(?s)define void @subject[^}]*?\n  [^\n]*(%r = call [^@]*@llvm\.|atomicrmw|cmpxchg i8)")
            .unwrap();
    assert_eq!(left.find(&fixed.text).map(|found| found.as_str()), None);

    let expected = suite.answers(&suite.module()).unwrap();
    suite.compare(&expected, &fixed.text).unwrap_or_else(|wrong| panic!("{wrong}"));

    let kernels = suite.module().replace("define void @subject", "define ptx_kernel void @subject");
    for gpu in ["sm_80", "sm_100"] {
        with_libnvvm(gpu, fix(&kernels, &format!("--nvvm --arch {gpu}")).text).unwrap();
    }
}
