//! Names that ptxas accepts though they clash: with the right code, and with the wrong.

use crate::judge::{RELEASES, Toolchain, check_all, require};
use crate::support::{TRIPLE, fix, kernel};

/// `text` has `NAME` for a variable. Under the clashing name, ptxas writes other code than under a harmless one.
fn is_repaired(text: &str, name: &str, tools: &Toolchain, flags: &str) -> Result<(), String> {
    let (clashing, harmless) = (text.replace("NAME", name), text.replace("NAME", "harmless"));
    let right = tools.build(harmless.as_bytes())?.code;
    require(tools.build(clashing.as_bytes())?.code != right, format!("ptxas gets {name} right"))?;
    require(
        tools.build(&fix(&clashing, flags).bytes)?.code == right,
        format!("the repair of {name} is wrong"),
    )?;
    let minimal = fix(&clashing, &format!("{flags} --minimal"));
    require(minimal.text == clashing && minimal.problems().len() == 1, format!("{:?}", minimal.problems()))
}

#[test]
fn a_parameter_is_told_from_a_variable_that_another_kernel_uses() {
    let text =
        kernel(".global .u32 NAME;", "mov.u32 %v, 1;") + ".visible .entry z() { st.global.u32 [NAME], 1; }\n";
    is_repaired(&text, "out", &Toolchain::ptx(), "").unwrap();
}

#[test]
fn a_variable_is_told_from_a_parameter_that_llc_generates() {
    let text = format!(
        "{TRIPLE}@NAME = addrspace(1) global i32 2
declare i32 @f(i32*)
define ptx_kernel void @k(i32* %p) {{
  %r = call i32 @f(i32* %p)
  store i32 %r, i32* %p
  ret void
}}
define ptx_kernel void @z() {{
  store i32 9, i32 addrspace(1)* @NAME
  ret void
}}
"
    );
    let trials =
        [RELEASES[1], RELEASES[3]].map(|llvm| ["param0", "retval0", "k_param_0"].map(|name| (llvm, name)));
    check_all(trials.as_flattened(), |&(llvm, name)| {
        is_repaired(&text, name, &Toolchain::ir(llvm).relocatable(), &format!("--llvm {llvm} --relocatable"))
    });
}

#[test]
fn minimal_renames_a_label_exactly_where_ptxas_rejects_it() {
    let bodies = [
        "%tid: ret;",
        "%clock: @%p bra %clock;",
        "A7: @%p bra A7;",
        "mov.u32 %v, %clock; %clock:",
        ".reg .b32 %r<3>; %r1: mov.u32 %r1, 1;",
        "bra %tid; %tid:",
        "bra A7; A7:",
        "%tid: mov.u32 %v, %tid.x;",
        "%clock: mov.u32 %v, %clock;",
        ".reg .b32 %r<3>; %r1: @%p bra %r1;",
        "%a:",
    ];
    check_all(&bodies, |body| {
        let (text, tools) = (kernel("", body), Toolchain::ptx());
        let minimal = fix(&text, "--minimal");
        tools.assemble(&minimal.bytes)?;
        require(
            (minimal.text == text) == tools.assemble(text.as_bytes()).is_ok(),
            format!("{body} is edited"),
        )
    });
}
