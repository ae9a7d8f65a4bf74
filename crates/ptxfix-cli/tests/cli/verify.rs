//! `verify` against a mock ptxas. The toolchain tests use the real one.

use crate::shell::{HEADER, PTXAS, Shell};

#[test]
fn verify_names_a_missing_tool() {
    let needs_libdevice = format!(
        "{HEADER}.extern .func (.param .b32 r) sinf(.param .b32 x);\n.entry k() {{ call (r), sinf, (x); }}\n"
    );
    let shell =
        Shell::with(&[("tools/ptxas", PTXAS), ("k.ptx", &needs_libdevice), ("k.ll", "@a = global i8 0\n")]);
    let verify = |flags: &str, says: &str| {
        shell.expect(&format!("PATH=tools \"$(command -v ptxfix)\" verify {flags}"), 2, says)
    };
    verify("k.ll", "cannot find llc");
    verify("k.ptx --ptxas nowhere/ptxas", "cannot find nowhere/ptxas");
    verify("k.ptx --libdevice-path nowhere.bc", "cannot find libdevice");
}
