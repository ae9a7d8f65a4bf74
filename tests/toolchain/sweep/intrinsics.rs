//! Every intrinsic that LLVM 22 describes for NVPTX or for all targets, by the instructions that it becomes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::descriptions::{Descriptions, Instance, Overloads};
use super::{Case, Goal, sample};
use crate::judge::{Bench, check_all, require};

const OVERLOADS: [Overloads; 4] = [
    Overloads::PLAINEST,
    Overloads { integer: "i64", float: "f64", vector: "v4f32", address_space: 1 },
    Overloads { integer: "i16", float: "f16", vector: "v8i16", address_space: 3 },
    Overloads { integer: "v4i32", float: "v4f32", vector: "v2f64", address_space: 0 },
];

/// A call of an intrinsic, as LLVM 22 spells it.
pub struct Call {
    /// With its types.
    pub callee: String,
    pub result: String,
    /// Each type, with its value if that has to be a constant.
    pub arguments: Vec<(String, Option<String>)>,
    pub declaration: String,
}

impl Call {
    /// Takes the highest or the lowest value for each constant.
    fn new(instance: &Instance, is_highest: bool) -> Self {
        static POINTER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+ (addrspace\(\d+\))\*").unwrap());
        let opaque = |of: &str| POINTER.replace_all(of, "ptr $1").replace(" addrspace(0)", "");
        let (callee, result) =
            (format!("llvm.{}{}", instance.name, instance.suffix), opaque(&instance.result));
        let argument = |(index, (of, values)): (usize, &(String, Option<std::ops::Range<i64>>))| {
            let constant = match (&of[..], values) {
                ("metadata", _) if index + 1 == instance.parameters.len() => {
                    Some("!\"fpexcept.ignore\"".to_owned())
                }
                ("metadata", _) => Some("!\"round.tonearest\"".to_owned()),
                ("double", Some(_)) => Some("0.5".to_owned()),
                (_, values) => values
                    .as_ref()
                    .map(|values| if is_highest { values.end - 1 } else { values.start }.to_string()),
            };
            (opaque(of), constant)
        };
        let mut arguments = Vec::from_iter(instance.parameters.iter().enumerate().map(argument));
        let types = Vec::from_iter(arguments.iter().map(|(of, _)| &of[..])).join(", ");
        let declaration = format!("declare {result} @{callee}({types})");
        arguments.retain(|(of, _)| of != "...");
        Self { callee, result, arguments, declaration }
    }

    /// Makes the call, with `%a0` and so on for the arguments that are not constant. The result is `%r`.
    pub fn instruction(&self) -> String {
        let argument = |(index, (of, constant)): (usize, &(String, Option<String>))| {
            format!("{of} {}", constant.clone().unwrap_or(format!("%a{index}")))
        };
        let arguments = Vec::from_iter(self.arguments.iter().enumerate().map(argument)).join(", ");
        let assignment = if self.result == "void" { "" } else { "%r = " };
        format!("{assignment}call {} @{}({arguments})", self.result, self.callee)
    }

    fn kernel(&self, index: usize) -> Case {
        let variable = self.arguments.iter().enumerate().filter(|(_, (_, constant))| constant.is_none());
        let loads = String::from_iter(variable.map(|(index, (of, _))| match &of[..] {
            // libNVVM takes a pointer that a kernel loads for a global one.
            "ptr" => format!("  %a{index} = call ptr asm \"mov.b64 $0, 0;\", \"=l\"()\n"),
            _ => format!("  %a{index} = load volatile {of}, ptr %io\n"),
        }));
        let store = if self.result == "void" {
            String::new()
        } else {
            format!("  store volatile {} %r, ptr %io\n", self.result)
        };
        let definition = format!(
            "define ptx_kernel void @k{index}(ptr %io) {{\n{loads}  {}\n{store}  ret void\n}}",
            self.instruction()
        );
        Case { name: format!("k{index}"), declarations: vec![self.declaration.clone()], definition }
    }
}

fn descriptions() -> &'static Descriptions {
    static ALL: LazyLock<Descriptions> = LazyLock::new(|| {
        Descriptions(serde_json::from_str(&Bench::new().run(&Descriptions::command(22)).unwrap()).unwrap())
    });
    &ALL
}

/// Each intrinsic of a target with several choices of its types and constants, of which not all are valid.
pub fn calls(target: &str) -> Vec<Call> {
    let instances = OVERLOADS.into_iter().flat_map(|overloads| descriptions().instances(target, overloads));
    let calls =
        instances.flat_map(|instance| [false, true].map(|is_highest| Call::new(&instance, is_highest)));
    BTreeMap::from_iter(calls.map(|call| (call.instruction(), call))).into_values().collect()
}

/// The opcodes that say what a function does, in one spelling. Arithmetic counts only for NVVM's intrinsics, each of
/// which is one instruction: the others may be computed in any way, and `values.rs` compares their results.
fn effects(opcodes: &[String], with_arithmetic: bool) -> BTreeSet<String> {
    static PLUMBING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(ret|bra|call|mov|cvta|selp|setp|prmt\.b32$|bfe|bfi|and|or|xor|not|shl|shr|(ldu?|st)(\.(volatile|param|local|global|shared|nc|v\d|[bsuf]\d+))*$|WARP_SZ|cvt\.[su]\d+\.[su]\d+$|add\.[su]64)").unwrap()
    });
    static EFFECT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(%|atom|red|bar|membar|fence|trap|brkpt|exit)").unwrap());
    static SPELLING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^((?:ld|st|atom).*)\.[bsuf](\d+)$").unwrap());
    // Nothing after a trap runs.
    let end = opcodes.iter().position(|opcode| opcode == "trap").map_or(opcodes.len(), |trap| trap + 1);
    let telling = opcodes[..end]
        .iter()
        .filter(|opcode| if with_arithmetic { !PLUMBING.is_match(opcode) } else { EFFECT.is_match(opcode) });
    telling.map(|opcode| SPELLING.replace(opcode, "$1.b$2").into_owned()).collect()
}

/// Compares each toolchain's instructions with llc 22's, on the oldest of some GPUs that has the intrinsic.
fn compare(target: &str, count: usize) {
    let calls = sample(calls(target), count, target, |call| &call.declaration);
    let mut left = Vec::from_iter(calls.iter().enumerate().map(|(index, call)| call.kernel(index)));
    let mut jobs = Vec::new();
    for gpu in ["sm_80", "sm_90a", "sm_100a"].into_iter().take(if target.is_empty() { 1 } else { 3 }) {
        let newest = Goal::newest(gpu);
        let cases = newest.accepted(&left, "");
        let compiled = cases.iter().zip(newest.opcodes(&cases, |module| Ok(module.to_owned())));
        let compiled =
            Vec::from_iter(compiled.filter_map(|(&case, opcodes)| Some((case.clone(), opcodes.ok()?))));
        left.retain(|case| compiled.iter().all(|(other, _)| other.name != case.name));
        // The newer dialect of libNVVM also gets what older GPUs have.
        let newer_libnvvm =
            (gpu != "sm_100a").then_some(Goal { backend: super::Backend::Libnvvm, gpu: "sm_100a" });
        jobs.extend(Goal::older(gpu).into_iter().chain(newer_libnvvm).map(|goal| (goal, compiled.clone())));
    }
    let compared = std::sync::atomic::AtomicUsize::new(0);
    check_all(&jobs, |(goal, compiled)| {
        let cases = goal.accepted(compiled.iter().map(|(case, _)| case), "");
        let (mut differences, mut unbuilt) = (Vec::new(), Vec::new());
        for (case, found) in cases.iter().zip(goal.opcodes(&cases, |module| goal.convert(module, ""))) {
            let (_, expected) = compiled.iter().find(|(other, _)| other.name == case.name).unwrap();
            let Ok(found) = found else {
                unbuilt.push(
                    case.declarations[0].split(['@', '(']).find(|part| part.starts_with("llvm.")).unwrap(),
                );
                continue;
            };
            let [expected, found] = [expected, &found].map(|opcodes| effects(opcodes, !target.is_empty()));
            differences.extend(
                (expected != found).then(|| format!("{}: {found:?}, not {expected:?}", case.declarations[0])),
            );
        }
        compared.fetch_add(cases.len() - unbuilt.len(), std::sync::atomic::Ordering::Relaxed);
        println!(
            "{goal:?}: of {}, {} are errors, and {} do not build: {unbuilt:?}",
            compiled.len(),
            compiled.len() - cases.len(),
            unbuilt.len()
        );
        require(differences.is_empty(), format!("{goal:?}:\n{}", differences.join("\n")))
    });
    assert!(compared.into_inner() > calls.len(), "too few are compared");
}

#[test]
fn each_nvvm_intrinsic_becomes_the_same_instruction() {
    compare("nvvm", 100);
}

#[test]
fn each_other_intrinsic_keeps_its_barriers_and_traps() {
    compare("", 60);
}

#[test]
fn the_table_has_each_intrinsic_under_its_whole_name() {
    let table = include_str!("../../../crates/ptxfix-ir/src/dialects.txt");
    let listed = BTreeSet::from_iter(
        table.lines().filter(|row| row.starts_with("intrinsic ")).flat_map(|row| row.split(' ')),
    );
    let names = descriptions().instances("", Overloads::PLAINEST).into_iter().map(|instance| instance.name);
    let missing = Vec::from_iter(
        names.filter(|name| !listed.contains(name.trim_end_matches(".i32").trim_end_matches(".i64"))),
    );
    assert_eq!(missing, [""; 0]);
}
