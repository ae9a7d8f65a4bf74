//! Runs the calls that libdevice alone gets wrong, on libdevice's own code. The host stands in for
//! the few GPU instructions in it. The expected values are glibc's, and OpenCL's for its names.

use regex::{Captures, Regex};

use crate::judge::{Bench, RELEASES, Toolchain, check_all};
use crate::support::{TRIPLE, fix};

/// The body of a GPU instruction, from its name's parts, its result type and its parameters `%a0`, `%a1`, `%a2`.
fn on_host(name: &str, of: &str, from: &str) -> String {
    let call = |function: &str, arity: usize| {
        let arguments: Vec<String> = (0..arity).map(|index| format!("{from} %a{index}")).collect();
        format!("call {of} @llvm.{function}({})", arguments.join(", "))
    };
    let last = match name.split('.').collect::<Vec<_>>()[..] {
        ["d2i", half @ ("lo" | "hi")] => {
            let shift = if half == "hi" { 32 } else { 0 };
            return format!(
                "%b = bitcast double %a0 to i64\n%s = lshr i64 %b, {shift}\n%r = trunc i64 %s to i32"
            );
        }
        ["lohi", _] => {
            return "%l = insertelement <2 x i32> poison, i32 %a0, i32 0\n%h = insertelement <2 x i32> %l, i32 %a1, i32 1\n\
                    %r = bitcast <2 x i32> %h to double".to_owned();
        }
        ["d2i" | "f2i" | "f2ll" | "d2ll", "rn", ..] => call("lrint", 1),
        ["d2i" | "f2i" | "f2ll" | "d2ll", "rz", ..] => call("fptosi.sat", 1),
        ["rsqrt", ..] => return format!("%s = {}\n%r = fdiv {of} 1.0, %s", call("sqrt", 1)),
        ["rcp", ..] => format!("fdiv {of} 1.0, %a0"),
        [operation @ ("add" | "mul" | "div"), "rn" | "approx", ..] => format!("f{operation} {of} %a0, %a1"),
        ["fma", "rn", ..] => call("fma", 3),
        ["round", ..] => call("rint", 1),
        [operation @ ("fabs" | "sqrt" | "trunc" | "floor"), ..] => call(operation, 1),
        _ => return format!("call void @llvm.trap()\n%r = freeze {of} poison"),
    };
    format!("%r = {last}")
}

/// The linked module, for the host. What has no stand-in traps.
fn for_host(linked: &str) -> String {
    let replace = |text: &str, pattern: &str, with: &str| {
        Regex::new(pattern).unwrap().replace_all(text, with).into_owned()
    };
    let declaration = Regex::new(r"(?m)^declare [^@]*?(\w+) @llvm\.nvvm\.([\w.]+)\(([^)]*)\).*$").unwrap();
    let text = declaration.replace_all(linked, |found: &Captures<'_>| {
        let types: Vec<&str> = found[3].split(", ").collect();
        let list: Vec<String> =
            types.iter().enumerate().map(|(index, of)| format!("{of} %a{index}")).collect();
        let (of, name) = (&found[1], &found[2]);
        format!(
            "define {of} @host.{name}({}) {{\n{}\nret {of} %r\n}}",
            list.join(", "),
            on_host(name, of, types[0])
        )
    });
    let text = replace(&text, r"(?m)^target .*$", "").replace("@llvm.nvvm.", "@host.");
    let text = replace(&text, r"call i32 @__nvvm_reflect\(.*", "add i32 0, 0");
    let text = replace(&text, r#"call float asm "rcp\.[^(]*\(float ([^)]*)\).*"#, "fdiv float 1.0, $1");
    let text = replace(
        &text,
        r#"call double asm "rsqrt\.[^(]*\((double [^)]*)\).*"#,
        "call double @llvm.pow.f64($1, double -0.5)",
    );
    replace(&text, r#"asm (sideeffect )?"[^"]*", "[^"]*""#, "@llvm.trap").replace("@llvm.trap(", "@abort(")
        + "declare void @abort()\n"
}

/// Repairs the module, links libdevice in, and gives what each of its functions returns, in order.
fn results(module: &str) -> Vec<f64> {
    let fixed = fix(module, "");
    assert!(!fixed.report.has_errors(), "{:?}", fixed.problems());
    let bench = Bench::new();
    let link = "llvm-link-22 -S --suppress-warnings --only-needed in.ll $LIBDEVICE";
    let linked = bench.write("in.ll", &fixed.bytes).run(link).unwrap();
    let print = |(index, found): (usize, Captures<'_>)| {
        let (of, name) = (&found[1], &found[2]);
        let widen = match of {
            "double" => "bitcast",
            "i32" => "sitofp",
            _ => "fpext",
        };
        format!(
            "%v{index} = call {of} @{name}()\n%d{index} = {widen} {of} %v{index} to double\n\
             call i32 (ptr, ...) @printf(ptr @format, double %d{index})\n"
        )
    };
    let main: String = Regex::new(r"define (\w+) @(\w+)\(\)")
        .unwrap()
        .captures_iter(module)
        .enumerate()
        .map(print)
        .collect();
    let driver = format!(
        "@format = constant [7 x i8] c\"%.17g\\0A\\00\"\ndeclare i32 @printf(ptr, ...)\ndefine i32 @main() {{\n{main}ret i32 0\n}}\n"
    );
    let printed =
        bench.write("run.ll", for_host(&linked) + &driver).run("lli-22 -O0 --jit-kind=mcjit run.ll").unwrap();
    printed.lines().map(|line| line.parse().unwrap()).collect()
}

fn is_close(found: f64, expected: f64, tolerance: f64) -> bool {
    found.to_bits() == expected.to_bits()
        || found.is_nan() && expected.is_nan()
        || ((found - expected) / expected).abs() <= tolerance
}

#[test]
fn the_reported_faults_give_the_right_values() {
    let bessel = results(include_str!("../faults/repairs/jn-negative-order.ll"));
    assert!(is_close(bessel[0], -0.440_050_585_744_933_5, 1e-15), "{bessel:?}");
    let powers = results(include_str!("../faults/repairs/opencl-pown.ll"));
    assert!(powers[0] == 2f64.powi(-130) && is_close(powers[1], 22_052.015, 1e-7), "{powers:?}");
}

#[rustfmt::skip]
const CALLS: &[(&str, f64)] = &[
    ("double @jn(i32 -2, double 2.5)", 0.44605905843961724),
    ("double @jn(i32 -3, double 2.5)", -0.21660039103911355),
    ("double @jn(i32 3, double -2.5)", -0.21660039103911355),
    ("double @jn(i32 -3, double -2.5)", 0.21660039103911355),
    ("double @jn(i32 0, double 0.0)", 1.0),
    ("double @jn(i32 2, double 0.0)", 0.0),
    ("double @jn(i32 3, double -0.0)", -0.0),
    ("double @jn(i32 2, double 0x3370000000000000)", 4.840739893561648e-122),
    ("double @jn(i32 21, double 0x3E10000000000000)", 2.0947341411294647e-216),
    ("double @jn(i32 2000000000, double 0.0)", 0.0),
    ("double @jn(i32 2, double 0x7FF8000000000000)", f64::NAN),
    ("float @jnf(i32 -1, float 1.0)", -0.44005057),
    ("float @jnf(i32 2, float 0.0)", 0.0),
    ("float @jnf(i32 2, float 0x3C30000000000000)", 9.4039548e-38),
    ("float @jnf(i32 -5, float 0x3F20000000000000)", -7.0586083e-24),
    ("double @yn(i32 -1, double 2.0)", 0.10703243154093756),
    ("double @yn(i32 -2, double 2.0)", -0.6174081041906827),
    ("double @yn(i32 2, double -0.0)", f64::NEG_INFINITY),
    ("double @yn(i32 -3, double 0.0)", f64::INFINITY),
    ("double @yn(i32 2, double -1.0)", f64::NAN),
    ("float @ynf(i32 -3, float 1.0)", 5.8215175),
    ("float @_Z4pownfi(float -1.0, i32 16777217)", -1.0),
    ("float @_Z4pownfi(float -0.0, i32 -2147483647)", f64::NEG_INFINITY),
    ("float @_Z4pownfi(float 0x7FF8000000000000, i32 0)", 1.0),
    ("double @_ZSt3powdi(double 2.0, i32 -1074)", 5e-324),
    ("double @_Z4powndi(double 0x3FF0000000400000, i32 2147483647)", 7.389056085167461),
    ("i32 @_Z5ilogbf(float 0x7FF8000000000000)", 2147483647.0),
    ("i32 @_Z5ilogbd(double 0.0)", -2147483648.0),
    ("i32 @_Z5ilogbf(float 2.5)", 1.0),
];

fn module() -> String {
    let function = |(index, (call, _)): (usize, &(&str, f64))| {
        let of = call.split(' ').next().unwrap();
        format!("define {of} @f{index}() {{\n  %r = call {call}\n  ret {of} %r\n}}\n")
    };
    TRIPLE.to_owned() + &CALLS.iter().enumerate().map(function).collect::<String>()
}

#[test]
fn corrected_calls_give_the_right_values() {
    let found = results(&module());
    assert_eq!(found.len(), CALLS.len());
    for (found, (call, expected)) in found.into_iter().zip(CALLS) {
        let tolerance = if call.starts_with("float") { 2e-6 } else { 4e-15 };
        assert!(is_close(found, *expected, tolerance), "{call} is {found:e}, not {expected:e}");
    }
}

#[test]
fn corrected_calls_build_on_every_release() {
    let others = "define void @g(<2 x half> %h, <2 x i32> %n, bfloat* %p, i32 %i) {
  %a = call <2 x half> @_Z4pownDv2_DhDv2_i(<2 x half> %h, <2 x i32> %n)
  %b = call <2 x i32> @_Z5ilogbDv2_Dh(<2 x half> %a)
  %x = load bfloat, bfloat* %p
  %y = call bfloat @_Z4pownDF16bi(bfloat %x, i32 %i)
  ret void
}
";
    let fixed = fix(module() + others, "");
    check_all(&RELEASES, |&llvm| Toolchain::ir(llvm).assemble(&fixed.bytes).map(drop));
}
