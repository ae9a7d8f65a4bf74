use crate::judge::{RELEASES, Toolchain, Verdict, check_all, require};
use crate::support::{HEADER, TRIPLE, declarations, fix, rejections};

/// An error is reported exactly where the tools fail, both before and after the repair.
fn agrees(module: &str, tools: &Toolchain) -> Verdict<()> {
    let llvm = tools.llvm.map_or(String::new(), |release| format!("--llvm {release}"));
    let flags = format!("--minimal --cuda {} {llvm}", if tools.ptxas == 12 { "12.9" } else { "13.5" });
    let fixed = fix(module, &flags);
    let after = tools.assemble(&fixed.bytes).map(drop);
    require(
        after.is_err() == fixed.report.has_errors(),
        format!("{flags}: {after:?}, but {:?} in\n{}", fixed.problem_rules(), fixed.text),
    )?;
    require(
        fixed.text == module || tools.assemble(module.as_bytes()).is_err(),
        format!("{flags}: valid, and edited:\n{module}"),
    )
}

#[test]
fn ptxas_agrees_on_every_sample() {
    let samples = rejections::ptx().into_iter().chain(declarations::ptx());
    let samples = Vec::from_iter(samples.flat_map(|(module, _)| [(module.clone(), 12), (module, 13)]));
    check_all(&samples, |(module, ptxas)| agrees(module, &Toolchain { ptxas: *ptxas, ..Toolchain::ptx() }));
}

#[test]
fn each_llc_agrees_on_every_sample() {
    let samples: Vec<_> = rejections::ir()
        .into_iter()
        .flat_map(|(module, _)| RELEASES.map(|release| (module.clone(), release)))
        .collect();
    check_all(&samples, |(module, release)| agrees(module, &Toolchain::ir(*release)));
}

#[test]
fn a_local_name_is_changed_exactly_where_it_crashes_relocatable_assembly() {
    let call = ".visible .entry u() { call x; ret; }";
    let surroundings = [
        ".visible .func x() { ret; } @",
        "@ .visible .func x() { ret; }",
        ".func x() { ret; } @",
        ".visible .func x(); @ .visible .func x() { ret; }",
        "@ .extern .func x();",
        ".extern .func x(); CALL @",
        ".extern .func x(); @ CALL",
    ];
    let users = [
        ".visible .entry k(.param .u64 x) { .reg .b64 %a; ld.param.u64 %a, [x]; st.global.u32 [%a], 1; ret; }",
        ".visible .entry k(.param .u64 x) { ret; }",
        ".visible .func (.param .u32 x) k() { st.param.u32 [x], 1; ret; }",
        ".visible .func k(.reg .u64 x) { st.global.u32 [x], 1; ret; }",
        ".visible .func k(.reg .u64 %a, .reg .u32 x) { st.global.u32 [%a], x; ret; }",
        ".extern .func g(.param .u32 a); .visible .entry k() { .param .u32 x; st.param.u32 [x], 1; call g, (x); ret; }",
    ];
    let modules: Vec<String> = surroundings
        .iter()
        .flat_map(|around| {
            users.map(|user| format!("{HEADER}{}\n", around.replace("CALL", call).replace('@', user)))
        })
        .collect();
    let tools = Toolchain::ptx().relocatable();
    check_all(&modules, |module| {
        let fixed = fix(module, "--minimal --relocatable");
        let is_valid = tools.assemble(module.as_bytes()).is_ok();
        require(is_valid == (&fixed.text == module), format!("valid: {is_valid}, but\n{}", fixed.text))?;
        tools.assemble(&fixed.bytes).map(drop)
    });
}

#[test]
fn a_function_named_like_a_generated_parameter_assembles_relocatably() {
    check_all(&["func_retval0", "retval0", "param0", "g_param_0"], |name| {
        let module = format!(
            "{TRIPLE}define i32 @g(i32 %a) noinline {{ ret i32 %a }}
define ptx_kernel void @k(ptr %p) {{\n%v = call i32 @g(i32 1)\nstore i32 %v, ptr %p\nret void\n}}
define void @{name}() {{ ret void }}\n"
        );
        let tools = Toolchain::ir(22).relocatable();
        require(tools.assemble(module.as_bytes()).is_err(), format!("{name} is harmless"))?;
        tools.assemble(&fix(module, "--minimal --relocatable --llvm 22").bytes).map(drop)
    });
}
