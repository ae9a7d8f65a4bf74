//! Runs the wrappers under lli, with `__nv_*` bound to the host's libm. The input, which the host's
//! own backend lowers, gives the expected values.

use std::collections::BTreeMap;

use regex::Regex;

use crate::judge::{Bench, check_all, require};
use crate::math_matrix::{TYPES, module, rows};
use crate::support::fix;

/// Each is exact in every type. Together they have ties, both zeros, a large quotient and the specials.
const OPERANDS: [[f64; 3]; 10] = [
    [2.5, 1.5, 0.25],
    [0.75, -3.0, 8.0],
    [-3.5, 2.0, 1.0],
    [0.0, -0.0, 1.0],
    [-0.0, 0.0, -1.0],
    [49152.0, 0.4375, 3.0],
    [0.046875, 7.0, -0.5],
    [f64::NAN, 1.0, 2.0],
    [1.0, f64::NAN, 2.0],
    [f64::INFINITY, -2.0, 0.0],
];

/// What the host lacks, in terms of what it has.
const HOST: &str = r#"
declare i32 @printf(ptr, ...)
@format = constant [10 x i8] c"%s %.17g\0A\00"
define bfloat @__truncsfbf2(float %x) {
  %bits = bitcast float %x to i32
  %high = lshr i32 %bits, 16
  %rest = and i32 %bits, 65535
  %odd = and i32 %high, 1
  %tilted = or i32 %rest, %odd
  %up = icmp ugt i32 %tilted, 32768
  %number = fcmp ord float %x, %x
  %carries = and i1 %up, %number
  %carry = zext i1 %carries to i32
  %sum = add i32 %high, %carry
  %short = trunc i32 %sum to i16
  %r = bitcast i16 %short to bfloat
  ret bfloat %r
}
"#;

/// Defines each declared `__nv_x` as the host's `x`.
fn bind_to_host(text: &str) -> String {
    let declaration = Regex::new(r"(?m)^declare (\S+) @__nv_(\w+)\((.*)\).*$").unwrap();
    let bound = declaration.replace_all(text, |found: &regex::Captures<'_>| {
        let (result, name) = (&found[1], &found[2]);
        let list = found[3].split(", ").enumerate().map(|(index, of)| format!("{of} %a{index}")).collect::<Vec<_>>().join(", ");
        let host = match name {
            "powif" => "__powisf2",
            "powi" => "__powidf2",
            "isnand" => "isnan",
            name => name,
        };
        let (assign, value) = if result == "void" { ("", "") } else { ("%r =", "%r") };
        format!("declare {result} @{host}({})\ndefine {result} @__nv_{name}({list}) {{\n{assign} call {result} @{host}({list})\nret {result} {value}\n}}", &found[3])
    });
    // glibc 2.36 has no `sincospi`. This one is the same on both sides.
    let sincospi = |name: &str, of: &str, host: &str| {
        format!(
            "define void @{name}({of} %x, ptr %s, ptr %c) {{\n%y = fmul {of} %x, 3.140625\ncall void @{host}({of} %y, ptr %s, ptr %c)\nret void\n}}\n"
        )
    };
    let own = Regex::new(r"(?m)^declare void @(sincos|sincospi)f?\(.*$").unwrap();
    own.replace_all(&bound, "").into_owned()
        + &sincospi("sincospif", "float", "sincosf")
        + &sincospi("sincospi", "double", "sincos")
        + "declare void @sincosf(float, ptr, ptr)\ndeclare void @sincos(double, ptr, ptr)\n"
        + HOST
}

/// A function to run: its name, its float type and its result types.
type Subject = (String, String, Vec<String>);

fn element(of: &str) -> (&str, usize) {
    of.strip_prefix("<2 x ").map_or((of, 1), |rest| (rest.trim_end_matches('>'), 2))
}

/// Calls each subject with each set of operands, and prints every result.
fn driver(subjects: &[Subject]) -> String {
    let (mut data, mut main, mut count) =
        ("@n = global <2 x i32> <i32 3, i32 -2>\n".to_owned(), String::new(), 0);
    for (name, of, results) in subjects {
        let (scalar, lanes) = element(of);
        // What these give for a NaN or an infinity is up to the platform.
        let is_undefined = |x: f64| {
            !x.is_finite()
                && ["lround", "lrint", "frexp", "ilogb", "remquo"].iter().any(|part| name.contains(part))
        };
        // So is the sign that `minnum` gives for two zeros.
        let is_open = |index: usize| {
            (name.starts_with("minnum") || name.starts_with("maxnum")) && [3, 4].contains(&index)
        };
        for index in (0..OPERANDS.len()).filter(|&index| !is_undefined(OPERANDS[index][0]) && !is_open(index))
        {
            let value = |at: usize| {
                format!(
                    "{scalar} 0x{:016X}",
                    OPERANDS[if at.is_multiple_of(lanes) { index } else { 0 }][at / lanes].to_bits()
                )
            };
            let (operands, label) =
                ((0..3 * lanes).map(value).collect::<Vec<_>>().join(", "), format!("{name}:{index}"));
            data += &format!("@\"in {label}\" = global [{} x {scalar}] [{operands}], align 16\n", 3 * lanes);
            data += &format!("@\"{label}\" = constant [{} x i8] c\"{label}\\00\"\n", label.len() + 1);
            main += &format!("call void @{name}(ptr @\"in {label}\", ptr @n, ptr %out0, ptr %out1)\n");
            for (slot, (scalar, lanes)) in results.iter().map(|of| element(of)).enumerate() {
                for lane in 0..lanes {
                    count += 1;
                    let widen = match scalar {
                        "double" => "bitcast",
                        _ if scalar.starts_with('i') => "sitofp",
                        _ => "fpext",
                    };
                    main += &format!(
                        "%p{count} = getelementptr {scalar}, ptr %out{slot}, i32 {lane}\n%v{count} = load {scalar}, ptr %p{count}\n\
                         %d{count} = {widen} {scalar} %v{count} to double\ncall i32 (ptr, ...) @printf(ptr @format, ptr @\"{label}\", double %d{count})\n"
                    );
                }
            }
        }
    }
    format!(
        "{data}define i32 @main() optnone noinline {{\n%out0 = alloca <2 x double>\n%out1 = alloca <2 x double>\n{main}ret i32 0\n}}\n"
    )
}

fn values(code: &str, subjects: &[Subject]) -> BTreeMap<String, Vec<String>> {
    let printed = Bench::new()
        .write("run.ll", bind_to_host(code) + &driver(subjects))
        .run("lli-22 -O0 --jit-kind=mcjit run.ll")
        .unwrap();
    let mut values: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (label, value) in printed.lines().filter_map(|line| line.split_once(' ')) {
        values.entry(label.to_owned()).or_default().push(value.replace("-nan", "nan"));
    }
    assert!(values.len() >= subjects.len() * 6);
    values
}

fn assert_same_values(input: &str, reference: &str, subjects: &[Subject], runs: &[&str]) {
    let expected = values(reference, subjects);
    check_all(runs, |flags| {
        let fixed = fix(input, flags);
        require(
            !fixed.report.has_errors() && fixed.text.contains("@ptxfix_"),
            format!("{:?}", fixed.problems()),
        )?;
        let found = values(&fixed.text, subjects);
        let wrong = expected.iter().filter(|&(label, value)| found[label] != *value);
        let wrong: String = wrong
            .map(|(label, value)| format!("{flags}: {label} is {:?}, not {value:?}\n", found[label]))
            .collect();
        require(wrong.is_empty(), wrong)
    });
}

#[test]
fn wrapped_intrinsics_give_the_hosts_values() {
    let mut rows = rows();
    // The host cannot lower these, so `overloads_give_the_hosts_values` has them.
    rows.retain(|row| {
        !row.name().ends_with("afn")
            && row.operation != "sincospi"
            && !["modf_f16", "modf_bf16"].contains(&&row.name()[..])
    });
    let subjects: Vec<Subject> =
        rows.iter().map(|row| (row.name(), row.of.to_owned(), row.results())).collect();
    let input = module(rows.iter(), "");
    assert_same_values(&input, &input, &subjects, &["--llvm 14", "--llvm 22"]);
}

#[test]
fn overloads_give_the_hosts_values() {
    // A name, the float type, the result types, the call under test, and a call that means the same.
    // `%x`, `%y` and `%i` are the operands, `%r` is the first result, and `%far` is the second's place in shared memory.
    let pair = |of: &str, second: &str, call: &str| {
        format!(
            "%both = call {{ {of}, {second} }} @llvm.{call}({of} %x)\n%r = extractvalue {{ {of}, {second} }} %both, 0\n%s = extractvalue {{ {of}, {second} }} %both, 1\nstore {second} %s, ptr %out1"
        )
    };
    let vector = "<2 x float>";
    let table = [
        ("modf", "float", vec!["float"; 2], "%r = call float @_Z4modffPU3AS3f(float %x, ptr addrspace(3) %far)", pair("float", "float", "modf.f32")),
        ("sincos", "double", vec!["double"; 2], "%r = call double @_Z6sincosdPd(double %x, ptr %out1)", pair("double", "double", "sincos.f64")),
        ("sincos_half", "half", vec!["half"; 2], "%r = call half @_Z6sincosDhPU3AS3Dh(half %x, ptr addrspace(3) %far)", pair("half", "half", "sincos.f16")),
        ("sincos_vector", vector, vec![vector; 2], "%r = call <2 x float> @_Z6sincosDv2_fPU3AS3S_(<2 x float> %x, ptr addrspace(3) %far)", pair(vector, vector, "sincos.v2f32")),
        ("frexp_vector", vector, vec![vector, "<2 x i32>"], "%r = call <2 x float> @_Z5frexpDv2_fPDv2_i(<2 x float> %x, ptr %out1)", pair(vector, "<2 x i32>", "frexp.v2f32.v2i32")),
        ("frexp_shared", "float", vec!["float", "i32"], "%r = call float @frexpf(float %x, ptr addrspace(3) %far)", pair("float", "i32", "frexp.f32.i32")),
        ("ldexp_splat", vector, vec![vector], "%r = call <2 x float> @_Z5ldexpDv2_fi(<2 x float> %x, i32 %i)", "%r = fmul <2 x float> %x, splat (float 8.0)".to_owned()),
        ("ldexp_wide", "float", vec!["float"], "%r = call float @llvm.ldexp.f32.i64(float %x, i64 4294967297)", "%r = call float @llvm.ldexp.f32.i32(float %x, i32 1000)".to_owned()),
        ("powi_short", "float", vec!["float"], "%h = trunc i32 %i to i16\n%m = sub i16 0, %h\n%r = call float @llvm.powi.f32.i16(float %x, i16 %m)", "%m = sub i32 0, %i\n%r = call float @llvm.powi.f32.i32(float %x, i32 %m)".to_owned()),
        ("lround_short", "double", vec!["i32"], "%r = call i32 @lround(double %x)", "%w = call double @llvm.round.f64(double %x)\n%r = fptosi double %w to i32".to_owned()),
        ("isnan", "double", vec!["i32"], "%b = call i1 @_ZSt5isnand(double %x)\n%r = zext i1 %b to i32", "%b = fcmp uno double %x, %x\n%r = zext i1 %b to i32".to_owned()),
        ("modf_bfloat", "bfloat", vec!["bfloat"; 2], &pair("bfloat", "bfloat", "modf.bf16")[..],
 "%w = fpext bfloat %x to float\n%f = call { float, float } @llvm.modf.f32(float %w)\n%a = extractvalue { float, float } %f, 0\n%b = extractvalue { float, float } %f, 1\n\
             %r = fptrunc float %a to bfloat\n%s = fptrunc float %b to bfloat\nstore bfloat %s, ptr %out1".to_owned()),
("sincospi", "float",
            vec!["float"; 2],
            &pair("float", "float", "sincospi.f32")[..],
            "call void @sincospif(float %x, ptr %out0, ptr %out1)\n%r = load float, ptr %out0".to_owned(),
        ),
    ]
    .map(|(name, of, results, call, same)| (format!("try_{name}"), of, results, call.to_owned(), same));
    let function = |name: &str, of: &str, result: &str, call: &str| {
        format!(
            "define void @{name}(ptr %in, ptr %n, ptr %out0, ptr %out1) {{\n%x = load {of}, ptr %in\n%i = load i32, ptr %n\n\
             %far = addrspacecast ptr %out1 to ptr addrspace(3)\n{call}\nstore {result} %r, ptr %out0\nret void\n}}\n"
        )
    };
    let input: String =
        table.iter().map(|(name, of, results, call, _)| function(name, of, results[0], call)).collect();
    let reference: String =
        table.iter().map(|(name, of, results, _, same)| function(name, of, results[0], same)).collect();
    let subjects = table.map(|(name, of, results, ..)| {
        (name, of.to_owned(), results.into_iter().map(str::to_owned).collect())
    });
    assert_same_values(&input, &reference, &subjects, &[""]);
}

/// So many lanes get a loop. Each has to come out as the scalar call does.
#[test]
fn a_wide_vector_has_each_lanes_value() {
    for (scalar, suffix) in &TYPES[..4] {
        let (of, input) =
            (format!("<70 x {scalar}>"), (0..70).map(|lane| format!("{scalar} {}.5", lane - 30)));
        let program = format!(
            "@given = global {of} <{}>
define i32 @main() optnone noinline {{
entry:
  %x = load {of}, ptr @given
  %both = call {{ {of}, {of} }} @llvm.sincos.v70{suffix}({of} %x)
  %sines = extractvalue {{ {of}, {of} }} %both, 0
  %cosines = extractvalue {{ {of}, {of} }} %both, 1
  %angles = call {of} @llvm.atan2.v70{suffix}({of} %sines, {of} %cosines)
  %powers = call {of} @llvm.ldexp.v70{suffix}.v70i32({of} %angles, <70 x i32> splat (i32 3))
  br label %lane
lane:
  %i = phi i32 [ 0, %entry ], [ %next, %lane ]
  %one = extractelement {of} %x, i32 %i
  %sine = call {scalar} @llvm.sin.{suffix}({scalar} %one)
  %cosine = call {scalar} @llvm.cos.{suffix}({scalar} %one)
  %angle = call {scalar} @llvm.atan2.{suffix}({scalar} %sine, {scalar} %cosine)
  %power = call {scalar} @llvm.ldexp.{suffix}.i32({scalar} %angle, i32 3)
  %found = extractelement {of} %powers, i32 %i
  %agrees = fcmp oeq {scalar} %found, %power
  %next = add i32 %i, 1
  %has_more = icmp ult i32 %next, 70
  %goes_on = and i1 %agrees, %has_more
  br i1 %goes_on, label %lane, label %end
end:
  %differs = xor i1 %agrees, true
  %status = zext i1 %differs to i32
  ret i32 %status
}}
",
            Vec::from_iter(input).join(", ")
        );
        let fixed = fix(&program, "");
        assert_eq!(fixed.text.matches("\nloop:").count(), 3, "{}", fixed.text);
        Bench::new()
            .write("run.ll", bind_to_host(&fixed.text))
            .run("lli-22 -O0 --jit-kind=mcjit run.ll")
            .unwrap();
    }
}
