//! Every math intrinsic, at every type, on every LLVM that can parse it.

use crate::judge::{Bench, RELEASES, Toolchain, about, check_all, require};
use crate::linking::follow_steps;
use crate::support::{TRIPLE, fix};

const UNARY: &str = "sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log2 log10 round roundeven rint nearbyint sqrt fabs floor ceil trunc";
const BINARY: &str = "atan2 pow copysign minnum maxnum minimum maximum minimumnum maximumnum frem";
const OTHERS: &str = "fma fmuladd powi ldexp frexp modf sincos sincospi lround llround lrint llrint";
const WITH_AFN: &str = "sin cos tan tanh exp exp2 exp10 log log2 log10 sqrt pow frem";

pub const TYPES: [(&str, &str); 5] =
    [("half", "f16"), ("bfloat", "bf16"), ("float", "f32"), ("double", "f64"), ("<2 x float>", "v2f32")];

pub struct Row {
    pub operation: &'static str,
    pub of: &'static str,
    suffix: &'static str,
    flags: &'static str,
}

pub fn rows() -> Vec<Row> {
    let operations = |list: &'static str, flags| list.split(' ').map(move |operation| (operation, flags));
    let all = operations(UNARY, "")
        .chain(operations(BINARY, ""))
        .chain(operations(OTHERS, ""))
        .chain(operations(WITH_AFN, "afn"));
    all.flat_map(|(operation, flags)| TYPES.map(|(of, suffix)| Row { operation, of, suffix, flags }))
        .collect()
}

impl Row {
    pub fn name(&self) -> String {
        format!("{}_{}{}", self.operation, self.suffix, self.flags)
    }

    fn is_parsed_by(&self, llvm: u32) -> bool {
        !self.of.starts_with('<')
            || !(self.operation.ends_with("lround") && llvm < 22
                || self.operation.ends_with("lrint") && llvm < 19)
    }

    /// The types of the results.
    pub fn results(&self) -> Vec<String> {
        match self.operation {
            "frexp" => vec![self.of.to_owned(), self.integer(32).0],
            "modf" | "sincos" | "sincospi" => vec![self.of.to_owned(); 2],
            "lround" | "llround" | "lrint" | "llrint" => vec![self.integer(64).0],
            _ => vec![self.of.to_owned()],
        }
    }

    fn integer(&self, bits: u32) -> (String, String) {
        if self.of.starts_with('<') {
            (format!("<2 x i{bits}>"), format!("v2i{bits}"))
        } else {
            (format!("i{bits}"), format!("i{bits}"))
        }
    }

    /// The declaration, and a function that reads the operands from `%in` and `%n` and writes the results to `%out0` and `%out1`.
    pub fn code(&self, convention: &str) -> (String, String) {
        let Self { operation, of, suffix, flags } = self;
        let float = |index: usize| (of.to_string(), format!("%x{index}"));
        let (suffix, arguments) = match *operation {
            "powi" => (format!("{suffix}.i32"), vec![float(0), ("i32".to_owned(), "%n0".to_owned())]),
            "ldexp" => (
                format!("{suffix}.{}", self.integer(32).1),
                vec![float(0), (self.integer(32).0, "%n1".to_owned())],
            ),
            "frexp" => (format!("{suffix}.{}", self.integer(32).1), vec![float(0)]),
            "lround" | "llround" | "lrint" | "llrint" => {
                (format!("{}.{suffix}", self.integer(64).1), vec![float(0)])
            }
            "fma" | "fmuladd" => (suffix.to_string(), vec![float(0), float(1), float(2)]),
            _ => (
                suffix.to_string(),
                (0..1 + usize::from(BINARY.split(' ').any(|binary| binary == *operation)))
                    .map(float)
                    .collect(),
            ),
        };
        let results = self.results();
        let result =
            if results.len() > 1 { format!("{{ {} }}", results.join(", ")) } else { results[0].clone() };
        let (integer, last) = (self.integer(32).0, &results[results.len() - 1]);
        let mut body = format!(
            "define {convention} void @{}({of}* %in, {integer}* %n, {}* %out0, {last}* %out1) {{\n",
            self.name(),
            results[0]
        );
        for index in 0..3 {
            body += &format!(
                "  %p{index} = getelementptr {of}, {of}* %in, i32 {index}\n  %x{index} = load {of}, {of}* %p{index}\n"
            );
        }
        body += &format!(
            "  %np = bitcast {integer}* %n to i32*\n  %n0 = load i32, i32* %np\n  %n1 = load {integer}, {integer}* %n\n"
        );
        let list = |with_values: bool| {
            arguments
                .iter()
                .map(|(of, value)| if with_values { format!("{of} {value}") } else { of.clone() })
                .collect::<Vec<_>>()
                .join(", ")
        };
        body += &match *operation {
            "frem" => format!("  %r = frem {flags} {of} %x0, %x1\n"),
            _ => format!("  %r = call {flags} {result} @llvm.{operation}.{suffix}({})\n", list(true)),
        };
        for (index, of) in results.iter().enumerate() {
            body += &match results.len() {
                1 => format!("  store {of} %r, {of}* %out0\n"),
                _ => format!(
                    "  %r{index} = extractvalue {result} %r, {index}\n  store {of} %r{index}, {of}* %out{index}\n"
                ),
            };
        }
        let declaration = if *operation == "frem" {
            String::new()
        } else {
            format!("declare {result} @llvm.{operation}.{suffix}({})\n", list(false))
        };
        (declaration, body + "  ret void\n}\n")
    }
}

pub fn module<'a>(rows: impl Iterator<Item = &'a Row>, convention: &str) -> String {
    let (declarations, bodies): (std::collections::BTreeSet<String>, String) =
        rows.map(|row| row.code(convention)).unzip();
    bodies + &String::from_iter(declarations)
}

#[test]
fn every_row_builds_once_repaired() {
    let rows = rows();
    let trials: Vec<_> = RELEASES
        .iter()
        .flat_map(|&llvm| [(llvm, format!("--llvm {llvm} --minimal")), (llvm, String::new())])
        .collect();
    check_all(&trials, |(llvm, flags)| {
        let fixed = fix(
            TRIPLE.to_owned() + &module(rows.iter().filter(|row| row.is_parsed_by(*llvm)), "ptx_kernel"),
            flags,
        );
        about(format!("llc-{llvm} after `{flags}`"), || {
            require(!fixed.report.has_errors(), format!("{:?}", fixed.problems()))?;
            Toolchain::ir(*llvm).assemble(&fixed.bytes).map(drop)
        })
    });
}

#[test]
fn minimal_edits_only_the_rows_that_fail() {
    let rows = rows();
    let trials: Vec<(u32, &Row)> = RELEASES
        .iter()
        .flat_map(|&llvm| rows.iter().filter(move |row| row.is_parsed_by(llvm)).map(move |row| (llvm, row)))
        .collect();
    check_all(&trials, |&(llvm, row)| {
        let input = TRIPLE.to_owned() + &module([row].into_iter(), "ptx_kernel");
        let is_edited = fix(&input, &format!("--llvm {llvm} --minimal")).text != input;
        require(
            !is_edited || Toolchain::ir(llvm).assemble(input.as_bytes()).is_err(),
            format!("llc-{llvm} accepts {}", row.name()),
        )
    });
}

#[test]
fn a_wide_vector_builds_with_typed_and_opaque_pointers() {
    let is_wanted = |row: &&Row| {
        row.of.starts_with('<')
            && ["pow", "powi", "frem", "frexp", "ldexp", "sincos"].contains(&row.operation)
    };
    let rows = rows();
    check_all(&RELEASES, |&llvm| {
        let narrow = module(rows.iter().filter(is_wanted).filter(|row| row.is_parsed_by(llvm)), "ptx_kernel");
        let wide = narrow.replace("<2 x ", "<65 x ").replace("v2", "v65");
        let flags = format!("--in-place --llvm {llvm}");
        let bench = follow_steps("k.ll", (TRIPLE.to_owned() + &wide).as_bytes(), &flags, 12)?;
        bench.run("grep -q ^loop: k.ll").map(drop)
    });
}

/// `build` checks the repaired text once more when it links libdevice, so the repair's own casts have to pass.
#[test]
fn math_on_bfloat_reaches_a_cubin_through_an_llc_without_that_type() {
    let module = format!(
        "{TRIPLE}declare bfloat @llvm.sin.bf16(bfloat)
define ptx_kernel void @k(ptr %p) {{
  %x = load bfloat, ptr %p
  %y = call bfloat @llvm.sin.bf16(bfloat %x)
  store bfloat %y, ptr %p
  ret void
}}
"
    );
    let flags = "--llvm 14 --arch sm_80";
    let again = fix(fix(&module, flags).text, flags);
    assert!(!again.report.has_errors(), "{:?}", again.problems());
    Bench::new().write("k.ll", &module).build_cubin(flags, "k").unwrap();
}
