//! What the checks of instructions say, and the guesses that wait for `--allow`.

use crate::support::{TRIPLE, fix, kernel};

const REGISTERS: &str = ".reg .f32 %f; .reg .b16 %h; .reg .u32 %u;\n";

/// The message and the help of a module's one problem.
#[track_caller]
fn only_problem(module: &str, flags: &str) -> String {
    let fixed = fix(module, flags);
    let [only] = fixed.problems()[..] else { panic!("{:#?}", fixed.problems()) };
    format!("{} / {}", only.message, only.help.as_deref().unwrap_or_default())
}

#[test]
fn one_slip_gets_one_error_that_names_it() {
    let slips = [
        (
            "add.s64 %a, %a, %v;",
            "operand 3, `%v`, has 32 bits, and `add.s64` needs 64; it is declared on line 8",
        ),
        (
            "add.f32 %f, %f, %u;",
            "operand 3, `%u`, is a `.u32` register, and `add.f32` needs `.f32` or `.b32`",
        ),
        ("add.f32 %f, %f, 1;", "is an integer, and `add.f32` needs a float, such as `1.0`"),
        ("add.u32 1, %v, %v;", "needs a register to write to"),
        ("add.u32 %v, %v;", "`add.u32` takes 3 operands, and has 2 / write `add.u32 d, a, b`"),
        ("add.u32 %v, %tid.x, 1;", "read it into a register with `mov` first"),
        ("ld.global.u32 %v, %a;", "needs an address in brackets"),
        ("ld.global.v4.u32 {%v, %v}, [%a];", "has 2 elements, and `ld.global.v4.u32` needs a vector of 4"),
        ("ld.global.v2.u32 {%h, %h}, [%a];", "`%h`, in operand 1, has 16 bits"),
        ("bar.sync 16;", "is out of range"),
        ("div.f32 %f, %f, %f;", "`div.f32` needs a rounding mode"),
        ("mul.u32 %v, %v, %v;", "`.lo`"),
        ("add.rn.rn.f32 %f, %f, %f;", "has `.rn` once too often"),
        ("add.rn.rz.f32 %f, %f, %f;", "`.rz` does not go with `.rn`"),
        ("add.global.f32 %f, %f, %f;", "`add` takes no `.global`"),
        ("and.u32 %v, %v, %v;", "has `.u32` where it needs a type"),
        ("atom.global.add.s64 %a, [%a], 1;", "has `.s64` where it needs a type"),
        ("setp.lt.b32 %p, %v, %v;", "has `.b32` where it needs a type"),
        ("cvt.rn.s32.f32 %v, %f;", "has `.rn` where it needs a rounding mode: `.rni`"),
        ("mul.s32 %a, %v, %v;", "`mul.wide.s32`"),
        ("shfl.down.b32 %v, %v, 1, 31, -1;", "the operands fit `shfl.sync.down.b32`"),
        ("ld.global.u32 %v, [%a+%a];", "an offset has to be a constant"),
        ("mov.f32 %f, 1.0f;", "no `f` at its end"),
        ("mull.lo.u32 %v, %v, %v;", "`mull` is no instruction"),
        ("ld.globl.u32 %v, [%a];", "`ld.global.u32`"),
        ("redux.sync.add.u32 %v, %v, -1;", "needs sm_80, and the module has `.target sm_75`"),
    ];
    for (line, says) in slips {
        let said = only_problem(&kernel("", &format!("{REGISTERS}{line}")), "");
        assert!(said.contains(says), "{line}: {said}");
    }
}

#[test]
fn all_faults_are_reported_at_once() {
    let fixed = fix(kernel("", "mull.lo.u32 %v, %v, %v;\ndiv.f32 %v, %v, %v;\nadd.s64 %a, %a, %v;"), "");
    assert_eq!(fixed.problem_rules(), ["unknown-opcode", "wrong-modifier", "operand-mismatch"]);
}

#[test]
fn a_declaration_that_most_uses_contradict_is_the_one_error() {
    let body = ".reg .b16 %r<3>;\nmov.u32 %r1, 1;\nadd.u32 %r2, %r1, %r1;\nmov.u32 %v, %r2;";
    assert!(only_problem(&kernel("", body), "").starts_with("`%r<3>` is declared `.b16`"));
}

#[test]
fn a_guess_waits_for_allow() {
    let guesses = [
        ("unknown-opcode", "mull.lo.u32 %v, %v, %v;", "mul.lo.u32 %v, %v, %v;"),
        ("wrong-modifier", "div.f32 %v, %v, %v;", "div.rn.f32 %v, %v, %v;"),
        ("unsynced-warp", "shfl.up.b32 %v, %v, 1, 0;", "shfl.sync.up.b32 %v, %v, 1, 0, 0xffffffff;"),
    ];
    for (rule, wrong, right) in guesses {
        let module = kernel("", wrong);
        assert_eq!(fix(&module, "--allow ptx-target").text, module);
        assert!(only_problem(&module, "").contains(&format!("--allow {rule}")));
        for allowed in [rule, "all"] {
            let fixed = fix(&module, &format!("--allow {allowed}"));
            assert_eq!((&fixed.text, fixed.problem_rules()), (&kernel("", right), vec![]));
        }
    }
}

#[test]
fn a_respelling_that_the_operands_do_not_fit_is_not_made() {
    let module = kernel("", "mull.lo.u32 %v, %v;");
    assert_eq!(fix(&module, "--allow all").text, module);
}

#[test]
fn an_operation_that_ptx_lacks_is_not_taken_for_its_neighbour() {
    let unary = ["ctz.b32", "exp.approx.f32", "tan.approx.f32", "asin.approx.f32", "cosh.approx.f32"];
    let binary = ["nand.b32 %v", "andn.b32 %v", "xnor.b32 %v", "setp.nlt.f32 %p"];
    let lines = unary
        .map(|opcode| format!("{opcode} %v, %v;"))
        .into_iter()
        .chain(binary.map(|start| format!("{start}, %v, %v;")));
    for line in lines {
        let fixed = fix(kernel("", &line), "--allow all");
        assert_eq!((&fixed.text, fixed.problem_rules()), (&kernel("", &line), vec!["unknown-opcode"]));
    }
}

fn in_asm(text: &str, constraints: &str) -> String {
    format!(
        "{TRIPLE}define void @f(i32 %n) {{\n  %v = call i32 asm \"{text}\", \"{constraints}\"(i32 %n)\n  ret void\n}}\n"
    )
}

#[test]
fn inline_asm_is_held_against_its_constraints() {
    let said = only_problem(&in_asm("ld.global.u32 $0, [$1];", "=r,r"), "");
    assert!(
        said.contains("`$1` with the constraint `r`") && said.contains("use the constraint `l`"),
        "{said}"
    );
    assert!(only_problem(&in_asm("@$1 mov.u32 $0, 1;", "=r,r"), "").starts_with("the guard, `$1`"));
    assert!(only_problem(&in_asm("mov.u32 %0, %1;", "=r,r"), "").contains("in IR, write `$0`"));
    assert!(
        only_problem(&in_asm("mov.u32 $0, %lane_id;", "=r,r"), "").contains("`%lane_id` is not declared")
    );
    assert!(only_problem(&in_asm("ld.shared.u32 $0, [$1+$1];", "=r,r"), "").contains("has to be a constant"));
    assert!(only_problem(&in_asm("cp.async.wait_group $1;", "=r,r"), "").contains("the constraint `n`"));
    let barrier =
        |number: &str| in_asm("bar.sync $1;", "=r,n").replace("\"(i32 %n)", &format!("\"(i32 {number})"));
    assert!(
        only_problem(&barrier("16"), "").contains("out of range")
            && fix(barrier("15"), "").problems().is_empty()
    );
    for (text, constraints) in [("ld.shared.u32 $0, [$1+4];", "=r,r"), ("@!$1 mov.u32 $0, 1;", "=r,b")] {
        assert_eq!(fix(in_asm(text, constraints), "").problem_rules(), [""; 0]);
    }
    let fixed = fix(in_asm("rcp.f32 $0, $1;", "=f,f"), "--allow all");
    fixed.assert_has(&["\"rcp.rn.f32 $0, $1;\""]);
}

#[test]
fn what_a_newer_version_may_have_is_a_note() {
    let module = kernel("", "future.u32 %v;\nadd.future.u32 %v, %v, 1;").replace("7.8", "9.9");
    let fixed = fix(&module, "--allow all");
    assert_eq!((&fixed.text, fixed.problem_rules()), (&module, vec![]));
}

#[test]
fn a_comment_may_stand_inside_an_opcode() {
    let module = kernel("", "add /* a.b */ .sat // c.d\n.s32 %v, %v, 1;");
    assert_eq!(fix(module, "").problem_rules(), [""; 0]);
}
