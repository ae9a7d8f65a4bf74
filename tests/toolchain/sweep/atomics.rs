//! Every atomic by operation, type, ordering, scope and address space.

use super::{Backend, Case, Goal, module, sample};
use crate::judge::{Verdict, check_all, require};
use crate::support::fix;

/// How far an atomic reaches: 0 is nowhere, and then come the block, the cluster, the GPU and the system.
#[derive(Debug, Default, PartialEq)]
struct Reach {
    /// That of the ordering on each side of the access.
    before: usize,
    after: usize,
    /// That of the access itself.
    access: usize,
}

const BLOCK: usize = 1;
const GPU: usize = 3;
const SYSTEM: usize = 4;

impl Reach {
    fn of(opcodes: &[String]) -> Self {
        let mut reach = Self::default();
        let is_update =
            opcodes.iter().any(|opcode| opcode.starts_with("atom.") || opcode.starts_with("red."));
        for opcode in opcodes {
            let has = |word: &str| opcode.split('.').any(|own| own == word);
            // A volatile access is a relaxed one at the system's scope, and an `atom` that names none has the GPU's.
            let scopes = [has("cta"), has("cluster"), has("gpu") || has("gl"), has("sys") || has("volatile")];
            let scope = scopes.iter().position(|&has| has).map_or(GPU, |index| index + 1);
            let is_access = match is_update {
                true => has("atom") || has("red"),
                false => has("volatile") || has("relaxed") || has("acquire") || has("release"),
            };
            if has("fence") || has("membar") {
                let side = if reach.access > 0 { &mut reach.after } else { &mut reach.before };
                *side = scope.max(*side);
            } else if is_access {
                reach.access = if has("shared") { BLOCK } else { scope };
                reach.before = reach.before.max(if has("release") || has("acq_rel") { scope } else { 0 });
                reach.after = reach.after.max(if has("acquire") || has("acq_rel") { scope } else { 0 });
            }
        }
        reach
    }

    fn covers(&self, other: &Self) -> bool {
        self.before >= other.before && self.after >= other.after && self.access >= other.access
    }
}

fn case(index: usize, of: &str, space: u32, instruction: &str) -> Case {
    let definition = format!(
        "define ptx_kernel void @k{index}(ptr addrspace({space}) %p, {of} %x, {of} %y) {{\n  {instruction}\n  ret void\n}}"
    );
    Case { name: format!("k{index}"), declarations: Vec::new(), definition }
}

fn cases(gpu: &str) -> Vec<Case> {
    const INTEGERS: [&str; 4] = ["i8", "i16", "i32", "i64"];
    const FLOATS: [&str; 6] = ["half", "bfloat", "float", "double", "<2 x half>", "<2 x float>"];
    let on_integers = "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat";
    let mut updates =
        Vec::from_iter(on_integers.split(' ').flat_map(|operation| INTEGERS.map(|of| (operation, of))));
    updates.extend(
        "fadd fsub fmax fmin fmaximum fminimum"
            .split(' ')
            .flat_map(|operation| FLOATS.map(|of| (operation, of))),
    );
    updates.extend(["half", "float", "double", "ptr"].map(|of| ("xchg", of)));

    let mut all = Vec::new();
    let scopes =
        ["", "block", "device", "cluster"].into_iter().filter(|&scope| scope != "cluster" || gpu >= "sm_90");
    for (scope, space) in
        scopes.flat_map(|scope| [0, 1, 3].map(|space| (format!("syncscope(\"{scope}\")"), space)))
    {
        let pointer = format!("ptr addrspace({space}) %p");
        let mut add = |of: &str, instruction: String| all.push(case(all.len(), of, space, &instruction));
        for order in ["monotonic", "acquire", "release", "acq_rel", "seq_cst"] {
            for (operation, of) in &updates {
                add(of, format!("%r = atomicrmw {operation} {pointer}, {of} %x {scope} {order}"));
            }
            for (of, failure) in
                INTEGERS.into_iter().chain(["ptr"]).flat_map(|of| [(of, "monotonic"), (of, "acquire")])
            {
                add(of, format!("%r = cmpxchg {pointer}, {of} %x, {of} %y {scope} {order} {failure}"));
            }
            for of in
                ["i8", "i32", "double", "ptr"].into_iter().filter(|_| gpu >= "sm_70" || order == "monotonic")
            {
                if !order.contains("rel") {
                    add(of, format!("%r = load atomic {of}, {pointer} {scope} {order}, align 8"));
                }
                if !order.contains("acq") {
                    add(of, format!("store atomic {of} %x, {pointer} {scope} {order}, align 8"));
                }
            }
            if order != "monotonic" && space == 0 {
                add("i32", format!("fence {scope} {order}"));
            }
        }
    }
    all
}

/// Holds the converted cases against llc 22's PTX for the originals.
fn compare(goal: Goal, flags: &str, cases: &[Case]) -> Verdict<()> {
    let accepted = goal.accepted(cases, flags);
    // Only a toolchain that cannot compute with `bfloat` may refuse any.
    let lacks_bfloat = matches!(goal.backend, Backend::Llc(..17))
        || goal.backend == Backend::Libnvvm && goal.gpu != "sm_100";
    let has_to_convert = cases.iter().filter(|case| !lacks_bfloat || !case.definition.contains("bfloat"));
    let refused = has_to_convert.filter(|case| accepted.iter().all(|other| other.name != case.name));
    let mut complaints = Vec::from_iter(
        refused.map(|case| format!("{}: {:?}", case.definition, goal.convert(&module(&[case]), flags))),
    );

    let expected = Goal::newest(goal.gpu).opcodes(&accepted, |module| Ok(module.to_owned()));
    let found = goal.opcodes(&accepted, |module| goal.convert(module, flags));
    for (case, (expected, found)) in accepted.iter().zip(expected.into_iter().zip(found)) {
        let [expected, found] = [expected, found].map(|opcodes| opcodes.map(|opcodes| Reach::of(&opcodes)));
        let is_right = matches!((&expected, &found), (Ok(expected), Ok(found)) if *expected != Reach::default() && found.covers(expected));
        complaints.extend((!is_right).then(|| format!("{}: {found:?}, not {expected:?}", case.definition)));
    }
    let some = Vec::from_iter(complaints.iter().step_by(complaints.len() / 8 + 1).cloned());
    require(
        complaints.is_empty(),
        format!("{goal:?} {flags}: {} of {} differ:\n{}", complaints.len(), cases.len(), some.join("\n")),
    )
}

#[test]
fn no_ordering_and_no_scope_is_weaker_than_llc_22s() {
    let mut goals = [Goal::older("sm_80"), Goal::older("sm_90")].concat();
    goals.extend([
        Goal::older("sm_60")[2],
        Goal::newest("sm_60"),
        Goal { backend: Backend::Libnvvm, gpu: "sm_100" },
    ]);
    check_all(&goals, |&goal| {
        compare(goal, "", &sample(cases(goal.gpu), 120, goal, |case| &case.definition))
    });
}

/// llc 14 and libNVVM's older dialect read no `ptr`, so `--minimal` has to convert each case for them.
#[test]
fn a_minimal_conversion_keeps_them_too() {
    let goals = [Backend::Llc(14), Backend::Libnvvm].map(|backend| Goal { backend, gpu: "sm_80" });
    check_all(&goals, |&goal| {
        compare(goal, "--minimal", &sample(cases(goal.gpu), 120, goal, |case| &case.definition))
    });
}

#[test]
fn a_native_update_gets_barriers_when_asked_or_when_it_is_a_hosts() {
    let update = case(0, "i32", 0, "%r = atomicrmw add ptr %p, i32 %x seq_cst");
    let (on_gpu, goal) = (module(&[&update]), Goal::newest("sm_80"));
    let on_host = on_gpu.replace("nvptx64-nvidia-cuda", "x86_64-unknown-linux-gnu");
    let sides = |module: &str, flags: &str| {
        let reach = Reach::of(goal.opcodes(&[&update], |_| Ok(fix(module, flags).text))[0].as_ref().unwrap());
        (reach.before, reach.after)
    };
    assert_eq!([sides(&on_gpu, ""), sides(&on_gpu, "--retarget")], [(0, 0); 2]);
    for (module, flags) in
        [(&on_gpu, "--allow atomic-ordering"), (&on_host, "--retarget"), (&on_host, "--retarget --minimal")]
    {
        assert_eq!(sides(module, flags), (SYSTEM, SYSTEM), "{flags}");
    }
}
