//! The wrappers that PTX gets around libdevice build, and give the host's values. To run on the host, a wrapper is
//! translated to C, and calls a libdevice that is right only where the real one is.

use regex::Regex;

use crate::judge::{Bench, Toolchain, check_all, require};
use crate::support::{fix, kernel};

/// Each extern, the types of its result and parameters, and the C that gives its value for the `int` n and the float x.
const EXTERNS: [(&str, &str, &str); 9] = [
    ("jn", "d: i d", "jn(n, x)"),
    ("jnf", "f: i f", "jnf(n, x)"),
    ("yn", "d: i d", "yn(n, x)"),
    ("ynf", "f: i f", "ynf(n, x)"),
    ("_Z5ilogbf", "i: f", "isnan(x) ? INT_MAX : ilogbf(x)"),
    ("_Z5ilogbd", "i: d", "isnan(x) ? INT_MAX : ilogb(x)"),
    ("_Z4pownfi", "f: f i", "(float)pow(x, n)"),
    ("_ZSt3powdi", "d: d i", "pow(x, n)"),
    ("rintf", "f: f", "rintf(x)"),
];

const PRELUDE: &str = "#include <limits.h>\n#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>
typedef union { unsigned b32, u32, pred; int s32; float f32; unsigned long b64; long s64; double f64; } R;
R argument0, argument1, returned, in0, in1, result;
#define JN(x) argument0.s32 < 0 || argument0.s32 > 1 && fabs(x) < 1e-9 ? NAN : jn(argument0.s32, x)
#define YN(x) argument0.s32 < 0 ? NAN : argument0.s32 > 1 && x > 0 && x < 1e-190 ? INFINITY : yn(argument0.s32, x)
void __nv_jn(void) { returned.f64 = JN(argument1.f64); }
void __nv_jnf(void) { returned.f32 = JN(argument1.f32); }
void __nv_yn(void) { returned.f64 = YN(argument1.f64); }
void __nv_ynf(void) { returned.f32 = YN(argument1.f32); }
void __nv_ilogb(void) { returned.s32 = isnan(argument0.f64) ? INT_MIN : ilogb(argument0.f64); }
void __nv_ilogbf(void) { returned.s32 = isnan(argument0.f32) ? INT_MIN : ilogbf(argument0.f32); }
void __nv_pow(void) { returned.f64 = pow(argument0.f64, argument1.f64); }
";

/// One statement of a wrapper in C, where each register is a union of PTX's types.
fn in_c(statement: &str) -> String {
    let statement = statement.replace(['%', '[', ']', ';', '(', ')', ','], "").replace('$', "");
    let words = Vec::from_iter(statement.split_whitespace());
    if let Some(guard) = words[0].strip_prefix('@') {
        return format!("if ({guard}.pred) {}", in_c(&words[1..].join(" ")));
    }
    let parts = Vec::from_iter(words[0].split('.'));
    let of = parts[parts.len() - 1];
    let operand = |index: usize| match words[index].as_bytes() {
        [b'0', b'f', ..] => format!("(R){{.b32 = 0x{}}}.f32", &words[index][2..]),
        [b'0', b'd', ..] => format!("(R){{.b64 = 0x{}}}.f64", &words[index][2..]),
        [b'0'..=b'9', ..] => words[index].to_owned(),
        _ => format!("{}.{of}", words[index]),
    };
    let infix = |sign: &str| format!("{} {sign} {}", operand(2), operand(3));
    let value = match parts[..] {
        ["", "reg"] => return format!("R {};", words[2..].join(", ")),
        ["", "param"] | ["{" | "}"] => return String::new(),
        [label] if label.ends_with(':') => return format!("{label};"),
        ["ret"] => return "return;".to_owned(),
        ["bra"] => return format!("goto {};", words[1]),
        ["call"] => return format!("{}();", words[2]),
        ["cvt", "rni", ..] => format!("rint({})", operand(2)),
        ["cvt", .., to, _] => return format!("{}.{to} = {};", words[1], operand(2)),
        ["setp", test, ref rest @ ..] => {
            let signs = [("lt", "<"), ("gt", ">"), ("ge", ">="), ("ne", "!=")];
            let sign = signs.iter().find(|(own, _)| *own == test).map(|(_, sign)| infix(sign));
            let compared = sign.unwrap_or_else(|| format!("isunordered({}, {})", operand(2), operand(3)));
            let joined = match rest[0] {
                "and" => format!(" & {}.pred", words[4]),
                "xor" => format!(" ^ {}.pred", words[4]),
                _ => String::new(),
            };
            return format!("{}.pred = ({compared}){joined};", words[1]);
        }
        ["ld" | "st" | "mov", ..] => operand(2),
        ["abs", "s32"] => format!("labs({})", operand(2)),
        ["abs", _] => format!("fabs({})", operand(2)),
        ["neg", _] => format!("-{}", operand(2)),
        ["min", _] => format!("{} ? {}", infix("<"), infix(":")),
        ["selp", _] => format!("{}.pred ? {}", words[4], infix(":")),
        ["mul", ..] => infix("*"),
        ["and", _] => infix("&"),
        ["shr", _] => infix(">>"),
        _ => panic!("no C for {statement}"),
    };
    format!("{} = {value};", operand(1))
}

#[test]
fn each_wrapper_builds_and_gives_the_hosts_values() {
    check_all(&EXTERNS, |&(name, types, expected)| {
        let (result, parameters) = types.split_once(": ").unwrap();
        let parameters = Vec::from_iter(parameters.split(' ').enumerate());
        let bits = |of: &str| if of == "d" { 64 } else { 32 };
        let declared =
            Vec::from_iter(parameters.iter().map(|(index, of)| format!(".param .b{} p{index}", bits(of))));
        let names = Vec::from_iter(parameters.iter().map(|(index, _)| format!("p{index}"))).join(", ");
        let prototype =
            format!(".extern .func (.param .b{} r) {name}({});", bits(result), declared.join(", "));
        let call = format!(
            "{{\n.param .b{} r;\n{};\ncall (r), {name}, ({names});\nld.param.b32 %v, [r];\n}}",
            bits(result),
            declared.join(";\n")
        );
        let fixed = fix(kernel(&prototype, &call), "");
        require(fixed.problems().is_empty(), format!("{name}: {:?}", fixed.problems()))?;
        require(
            fixed.report.needs_libdevice == (name != "rintf"),
            format!("{name}: libdevice is not listed"),
        )?;
        Toolchain::ptx().assemble(&fixed.bytes)?;

        let wrapper =
            Regex::new(r"(?s)\n\.func [^\n]*\n\{\n(.*?)\n\}").unwrap().captures(&fixed.text).unwrap();
        let body = Vec::from_iter(wrapper[1].lines().map(in_c)).join("\n");
        let field = |of: &str| match of {
            "i" => "s32",
            "f" => "f32",
            _ => "f64",
        };
        let passing =
            String::from_iter(parameters.iter().map(|(index, of)| {
                format!("in{index}.{} = {};", field(of), if *of == "i" { 'n' } else { 'x' })
            }));
        let (float, tolerance) = if types.contains('d') { ("double", 1e-14) } else { ("float", 1e-5) };
        let program = format!(
            "{PRELUDE}void wrapper(void) {{\n{body}\n}}\nint main() {{
            int orders[] = {{-70, -3, -2, -1, 0, 1, 2, 3, 5, 64, 71}};
            {float} points[] = {{0, -0.0, 1e-200, 1e-35, 1e-10, -1e-10, 1e-5, 0.5, 2.5, -2.5, 7, NAN}};
            for (int i = 0; i < 11; i++) for (int j = 0; j < 12; j++) {{
                int n = orders[i]; {float} x = points[j];
                {passing} wrapper();
                double own = result.{}, host = {expected};
                int agrees = own == host || isnan(own) && isnan(host) || fabs(own - host) <= {tolerance:e} * fabs(host);
                if (!agrees) printf(\"n %d, x %g: %g, not %g\\n\", n, x, own, host);
            }} }}",
            field(result)
        );
        let printed =
            Bench::new().write("k.c", program).run("clang-22 -w -fno-builtin k.c -lm -o k && ./k")?;
        require(printed.is_empty(), format!("{name}:\n{printed}"))
    });
}
