//! Instructions that become other instructions give the same bits.

use super::expansions::any_nan;
use super::{Bytes, Random, Subject, Suite, bytes, exact, pairs};

fn integer_pairs() -> Vec<Vec<Bytes>> {
    let mut random = Random(6);
    let values = Vec::from_iter([0, 1, 2, 3, u128::MAX].into_iter().chain((0..12).map(|_| random.integer())));
    pairs(&values).map(|(a, b)| [a, b].map(|x| bytes(&[&x.to_le_bytes()])).into()).collect()
}

pub fn odd_widths() -> Suite {
    let (mut around, mut subjects) = (String::new(), Vec::new());
    let narrowed = |of: &str| format!("%x = trunc i128 %a to {of}\n  %y = trunc i128 %b to {of}");
    for (of, extension) in
        [("i17", "signext"), ("i24", "zeroext"), ("i40", ""), ("i65", ""), ("i127", "signext")]
    {
        around += &format!(
            "define {extension} {of} @mix_{of}({of} {extension} %0, i8 %step, {of} %1) noinline {{
  %3 = icmp slt {of} %0, %1
  br i1 %3, label %4, label %6
4:
  %5 = call {extension} {of} @mix_{of}({of} {extension} %1, i8 %step, {of} %0)
  ret {of} %5
6:
  %7 = ashr {of} %0, 3
  %8 = sub {of} %7, %1
  ret {of} %8
}}
"
        );
        let call = format!("%z = call {extension} {of} @mix_{of}({of} {extension} %x, i8 1, {of} %y)");
        subjects.push(Subject::new(
            &["i128"; 2],
            "i128",
            format!("{}\n  {call}\n  %r = sext {of} %z to i128", narrowed(of)),
            integer_pairs(),
        ));
    }
    for of in ["i2", "i24", "i33"] {
        around += &format!("@last_{of} = global {of} -2\n");
        let swap = format!("%old = load {of}, {of}* @last_{of}\n  store {of} %x, {of}* @last_{of}");
        subjects.push(Subject::new(
            &["i128"; 2],
            "i128",
            format!("{}\n  {swap}\n  %r = sext {of} %old to i128", narrowed(of)),
            integer_pairs(),
        ));
    }
    for operation in "ult ule ugt uge slt sle sgt sge"
        .split(' ')
        .map(|predicate| format!("icmp {predicate}"))
        .chain(["mul".to_owned()])
    {
        let code = format!("{}\n  %z = {operation} i1 %x, %y\n  %r = zext i1 %z to i8", narrowed("i1"));
        subjects.push(Subject::new(&["i128"; 2], "i8", code, integer_pairs()));
    }
    Suite { around, subjects, tolerance: exact }
}

pub fn constrained() -> Suite {
    let (mut random, mut around, mut subjects) = (Random(7), String::new(), Vec::new());
    let edges = [0.0, -0.0, 0.5, -2.5, 3.0, 1e-310, 1e300, f64::INFINITY, f64::NAN];
    let values = Vec::from_iter(edges.into_iter().chain((0..12).map(|_| random.float(8))));
    let (rounding, strict) = ("metadata !\"round.dynamic\", ", "metadata !\"fpexcept.strict\"");
    for (name, result, count, settings) in [
        ("fcmp.f64", "i1", 2, "metadata !\"ule\", "),
        ("fcmps.f64", "i1", 2, "metadata !\"ogt\", "),
        ("pow.f64", "double", 2, rounding),
        ("sin.f64", "double", 1, rounding),
        ("log.f64", "double", 1, "metadata !\"round.tonearest\", "),
        ("round.f64", "double", 1, ""),
        ("lround.i64.f64", "i64", 1, ""),
        ("fptosi.i128.f64", "i128", 1, ""),
        ("fptrunc.f32.f64", "float", 1, rounding),
        ("frem.f64", "double", 2, rounding),
    ] {
        let (name, types) = (format!("@llvm.experimental.constrained.{name}"), "double, ".repeat(count));
        around += &format!(
            "declare {result} {name}({types}{}metadata)\n",
            if settings.is_empty() { "" } else { "metadata, " }
        );
        let code = format!(
            "%r = call {result} {name}({}{settings}{strict}) strictfp",
            &"double %a, double %b, "[..11 * count]
        );
        let cases = pairs(&values).filter(|(a, _)| !result.starts_with('i') || count == 2 || a.abs() < 1e9);
        let cases = cases.map(|(a, b)| [a, b].map(|x| bytes(&[&x.to_le_bytes()])).into()).collect();
        subjects.push(Subject::new(&["double"; 2], result, code, cases));
    }
    Suite { around, subjects, tolerance: any_nan }
}

pub fn mistyped_calls() -> Suite {
    let around = "@total = global i64 0
define i64 @add(i64 %x) noinline {
  %old = load i64, i64* @total
  %new = add i64 %old, %x
  store i64 %new, i64* @total
  ret i64 %new
}";
    let cast = |to: &str| format!("{to} bitcast (i64 (i64)* @add to {to}*)");
    let codes = [
        format!("%r = call {}(i64 %a, i64 %b)", cast("i64 (i64, i64)")),
        format!("%r = call {}(i64 %b)", cast("i64 (...)")),
        format!("call {}(i64 %a)\n  %1 = load i64, i64* @total\n  %r = add i64 %1, 0", cast("void (i64)")),
    ];
    let subjects = codes.map(|code| Subject::new(&["i64"; 2], "i64", code, integer_pairs())).into();
    Suite { around: around.to_owned(), subjects, tolerance: exact }
}

pub fn stack_atomics() -> Suite {
    let on_stack = |of: &str, code: String| {
        let code = format!(
            "%x = trunc i128 %a to {of}\n  %y = trunc i128 %b to {of}\n  %pair = alloca [2 x {of}]\n  \
             %at = getelementptr [2 x {of}], [2 x {of}]* %pair, i64 0, i64 1\n  store {of} %x, {of}* %at\n  {code}\n  \
             %new = load {of}, {of}* %at\n  %half = insertelement <2 x {of}> undef, {of} %old, i32 0\n  \
             %r = insertelement <2 x {of}> %half, {of} %new, i32 1"
        );
        Subject::new(&["i128"; 2], &format!("<2 x {of}>"), code, integer_pairs())
    };
    let update =
        |operation| on_stack("i32", format!("%old = atomicrmw {operation} i32* %at, i32 %y seq_cst"));
    let mut subjects =
        Vec::from_iter("xchg add sub and nand or xor max min umax umin".split(' ').map(update));
    let exchange = "%both = cmpxchg i64* %at, i64 %y, i64 9 seq_cst seq_cst";
    for old in ["extractvalue { i64, i1 } %both, 0", "select i1 %is_done, i64 1, i64 2"] {
        let code = format!("{exchange}\n  %is_done = extractvalue {{ i64, i1 }} %both, 1\n  %old = {old}");
        subjects.push(on_stack("i64", code));
    }
    Suite { around: String::new(), subjects, tolerance: exact }
}

#[test]
fn odd_widths_and_booleans() {
    odd_widths().check();
}

#[test]
fn constrained_math() {
    constrained().check();
}

#[test]
fn calls_of_another_type() {
    mistyped_calls().check();
}

#[test]
fn atomics_on_the_stack() {
    stack_atomics().check();
}
