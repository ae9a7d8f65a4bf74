//! A lowered atomic orders at least as much as llc 22's own PTX for the original does.

use regex::Regex;

use crate::judge::{Bench, Verdict, check_all, require};
use crate::support::{TRIPLE, fix};

/// How far the ordering reaches on each side of the access: nowhere, the block, the cluster, the GPU or the system.
#[derive(Debug, Default)]
struct Ordering {
    before: usize,
    after: usize,
    is_atomic: bool,
}

fn ordering(function: &str) -> Ordering {
    let opcode = Regex::new(r"(?m)^\s*((?:fence|membar|atom|ld|st)\.[\w.]+)").unwrap();
    let (mut found, mut has_accessed) = (Ordering::default(), false);
    for (_, [opcode]) in opcode.captures_iter(function).map(|found| found.extract()) {
        let has = |word: &str| opcode.split('.').any(|own| own == word);
        let scopes = [has("cta"), has("cluster"), has("gpu") || has("gl"), has("sys")];
        // An `atom` that names no scope has the GPU's.
        let scope = scopes.iter().position(|&has| has).map_or(3, |index| index + 1);
        if has("fence") || has("membar") {
            let side = if has_accessed { &mut found.after } else { &mut found.before };
            *side = scope.max(*side);
        } else if has("atom") || has("volatile") || has("relaxed") || has("acquire") || has("release") {
            (has_accessed, found.is_atomic) = (true, true);
            found.before = found.before.max(if has("release") || has("acq_rel") { scope } else { 0 });
            found.after = found.after.max(if has("acquire") || has("acq_rel") { scope } else { 0 });
        }
    }
    found
}

fn instructions() -> Vec<String> {
    let mut all = Vec::new();
    for scope in ["", "block", "cluster", "device"].map(|name| format!("syncscope(\"{name}\")")) {
        for order in ["acquire", "release", "acq_rel", "seq_cst"] {
            all.push(format!("fence {scope} {order}"));
            all.push(format!("%r = cmpxchg i32* %p, i32 1, i32 %x {scope} {order} monotonic"));
            all.push(format!("%r = atomicrmw nand i32* %p, i32 %x {scope} {order}"));
        }
        all.push(format!("%r = cmpxchg i32* %p, i32 1, i32 %x {scope} release acquire"));
        all.extend(
            ["acquire", "seq_cst"]
                .map(|order| format!("%r = load atomic i32, i32* %p {scope} {order}, align 4")),
        );
        all.extend(
            ["release", "seq_cst"]
                .map(|order| format!("store atomic i32 %x, i32* %p {scope} {order}, align 4")),
        );
    }
    all
}

fn module(instructions: &[&String]) -> String {
    let function = |(index, body)| {
        format!("define ptx_kernel void @k{index}(i32* %p, i32 %x) {{\n  {body}\n  ret void\n}}\n")
    };
    TRIPLE.to_owned() + &instructions.iter().enumerate().map(function).collect::<String>()
}

fn compile(module: &str, release: u32, gpu: &str) -> Verdict<Vec<Ordering>> {
    let line = format!(
        "llc-{release} -mcpu={gpu} in.ll -o in.ptx && ptxas-12 -arch={gpu} in.ptx -o out && cat in.ptx"
    );
    Ok(Bench::new().write("in.ll", module).run(&line)?.split(".entry").skip(1).map(ordering).collect())
}

#[test]
fn no_ordering_is_weaker_than_llc_22s() {
    let all = instructions();
    check_all(
        &[(14, "sm_80"), (16, "sm_60"), (19, "sm_80"), (22, "sm_60"), (22, "sm_80")],
        |&(release, gpu)| {
            let instructions = Vec::from_iter(
                all.iter().filter(|instruction| release > 14 || !instruction.contains("nand")),
            );
            let original = module(&instructions);
            let fixed = fix(&original, &format!("--llvm {release} --arch {gpu}"));
            require(fixed.problems().is_empty(), format!("{:?}", fixed.problems()))?;
            let (expected, found) = (compile(&original, 22, "sm_90")?, compile(&fixed.text, release, gpu)?);
            require(found.len() == instructions.len(), "a kernel is missing")?;
            instructions.iter().zip(expected.iter().zip(found)).try_for_each(
                |(instruction, (expected, found))| {
                    let is_ordered = expected.before + expected.after > 0;
                    let is_as_strong = found.before >= expected.before
                        && found.after >= expected.after
                        && found.is_atomic == expected.is_atomic;
                    require(
                        is_ordered && is_as_strong,
                        format!("llc {release}, {gpu}: {instruction}: {found:?}, not {expected:?}"),
                    )
                },
            )
        },
    );
}

#[test]
fn a_native_update_gets_barriers_only_when_asked() {
    let original = module(&[&"%r = atomicrmw add i32* %p, i32 %x seq_cst".to_owned()]);
    assert_eq!(fix(&original, "").text, original);
    let sides = |module: &str| {
        compile(module, 22, "sm_80").unwrap().iter().map(|found| (found.before, found.after)).next()
    };
    assert_eq!(sides(&original), Some((0, 0)));
    assert_eq!(sides(&fix(&original, "--allow atomic-ordering").text), Some((4, 4)));
}
