//! Samples around the edge of the checks of PTX's declarations, calls and limits. They are used like those of
//! [`super::rejections`].

use super::rejections::Sample;
use super::{HEADER, kernel};

const INVALID: &str = "!invalid-declaration";
const MISMATCH: &str = "!call-mismatch";
const LIMIT: &str = "!space-limit";

pub fn ptx() -> Vec<Sample> {
    let modules = AT_MODULE_LEVEL.iter().map(|&(text, rules)| (format!("{HEADER}{text}\n"), rules));
    let bodies = IN_A_KERNEL.iter().map(|&(body, rules)| (kernel(CALLEES, body), rules));
    modules.chain(bodies).collect()
}

const AT_MODULE_LEVEL: &[(&str, &str)] = &[
    (".global .pred p;", INVALID),
    (".global .v4 .f64 wide;", INVALID),
    (".global .v2 .f64 pair = {1.0, 2.0};", ""),
    (".global .v4 .u32 short = {1, 2};", INVALID),
    (".global .align 3 .b8 odd[6];", INVALID),
    (".global .u32 open[];", INVALID),
    (".global .u32 sized[] = {1, 2, 3};", ""),
    (".global .u32 full[2] = {1, 2, 3};", INVALID),
    (".global .u32 grid[2][2] = {{1, 2}, {3}};", ""),
    (".global .u32 flat[2][2] = {1, 2, 3, 4};", INVALID),
    (".global .u32 bare[2] = 1;", INVALID),
    (".global .f32 whole = 1;", INVALID),
    (".global .u32 half = 0.5;", INVALID),
    (".global .b32 bits = 0f3F800000;", ""),
    (".global .f16 h = 1.0;", INVALID),
    (".global .u8 large = 300;", ""),
    (".global .u32 g;\n.global .u64 p = generic(g) + 4;", ""),
    (".global .u32 g;\n.global .u16 p = g;", INVALID),
    (".extern .global .u32 e = 1;", INVALID),
    (".extern .shared .align 16 .b8 dynamic[];", ""),
    (".global .bf16 b;", "invalid-declaration"),
    (".reg .b32 %outside;", INVALID),
    (".param .b32 outside;", INVALID),
    (".const .texref t;", INVALID),
    (".global .samplerref s;", INVALID),
    (".shared .u32 lanes[WARP_SZ];\n.entry k() .maxntid WARP_SZ { .reg .b32 %r<WARP_SZ>; }", ""),
    (".global .f32 sum = 1.0 + 1;", "!broken-declaration"),
    (
        ".global .surfref s;\n.entry k() { .reg .b32 %v; tex.1d.v4.u32.s32 {%v, %v, %v, %v}, [s, {%v}]; }",
        "!operand-mismatch",
    ),
    (".global .texref t;\n.global .surfref s;", ""),
    (".extern .global .u32 g[2];\n.visible .global .u32 g[3];", INVALID),
    (".entry k(.reg .u32 a) { ret; }", INVALID),
    (".entry k(.param .pred a) { ret; }", INVALID),
    (".entry k(.param .b8 a[]) { ret; }", INVALID),
    (".entry k(.param .u64 .ptr .global .align 16 a, .param .u8 b) { ret; }", ""),
    (".func f(.param .u64 .ptr .global a) { ret; }", INVALID),
    (".func f(.param .b32 a, .param .align 8 .b8 rest[]) { ret; }", ""),
    (".entry k() .maxntid 32, 2 .minnctapersm 2 .maxnreg 32 { ret; }", ""),
    (".entry k() .maxntid 32 .reqntid 32 { ret; }", INVALID),
    (".entry k() .maxntid 1, 1, 1, 1 { ret; }", INVALID),
    (".entry k() .maxntid 0 { ret; }", INVALID),
    (".entry k() .noreturn { ret; }", INVALID),
    (".func f() .maxnreg 16 { ret; }", INVALID),
    (".func (.param .b32 r) f() .noreturn { trap; }", INVALID),
    (".extern .func f() { ret; }", INVALID),
    (".entry k() .explicitcluster { ret; }", "!ptx-target"),
    (".entry k() .language \"cuda c++\", 4 { ret; }", "!ptx-version"),
    (".entry k() { ret; }\n.addrsig\n.addrsig_sym k", "foreign-directive foreign-directive"),
    (".const .b8 a[65536];", ""),
    (".const .b8 a[65536];\n.const .b8 b;", LIMIT),
    (".entry k(.param .b8 a[4352]) { ret; }", ""),
    (".entry k(.param .b8 a[4353]) { ret; }", "ptx-version"),
    (".entry k(.param .b8 a[32765]) { ret; }", LIMIT),
    (".shared .b8 a[49152];\n.entry k() { st.volatile.shared.u8 [a], 1; ret; }", ""),
    (".shared .b8 a[49153];\n.entry k() { ret; }", ""),
    (
        ".shared .b8 a[40000];\n.func f() { st.volatile.shared.u8 [a], 1; ret; }\n\
         .entry k() { .shared .b8 b[10000]; st.volatile.shared.u8 [b], 1; call f; ret; }",
        LIMIT,
    ),
    (".func f(.param .b32 a) { st.param.b32 [a], 1; ret; }", "!operand-mismatch"),
];

const CALLEES: &str = ".func none() { ret; }
.func (.param .b32 r) one(.param .b32 a) { st.param.b32 [r], 1; ret; }
.func block(.param .align 8 .b8 a[16]) { ret; }
.func (.reg .f32 r) real(.reg .f32 a) { mov.f32 r, a; ret; }
.const .u32 c;";

const IN_A_KERNEL: &[(&str, &str)] = &[
    ("call none;\ncall.uni none, ();\ncall (%v), one, (%v);\ncall (%v), one, (7);", ""),
    ("call none, (%v);", MISMATCH),
    ("call (%v), none;", MISMATCH),
    ("call (%v), one;", MISMATCH),
    ("call one, (%v);", MISMATCH),
    ("call (%v), one, (%a);", MISMATCH),
    ("call (%a), one, (%v);", MISMATCH),
    ("call (%v), one, (out);", MISMATCH),
    ("call (%v), real, (1.0);", ""),
    ("call (%v), real, (1);", MISMATCH),
    (".reg .u32 %u;\ncall (%v), real, (%u);", MISMATCH),
    (".param .align 8 .b8 a[16];\ncall block, (a);", ""),
    (".param .align 8 .b8 a[8];\ncall block, (a);", MISMATCH),
    (".param .align 4 .b8 a[16];\ncall block, (a);", MISMATCH),
    ("call c;", MISMATCH),
    ("call;", MISMATCH),
    ("call (%v), 1, (%v);", MISMATCH),
    ("call %a, (%v);", MISMATCH),
    ("sort: .callprototype _ (.param .b32 _);\ncall %a, (%v), sort;", ""),
    ("sort: .callprototype _ (.param .b64 _);\ncall %a, (%v), sort;", MISMATCH),
    ("some: .calltargets one;\ncall (%v), %a, (%v), some;", ""),
    ("some: .calltargets none;\ncall (%v), %a, (%v), some;", MISMATCH),
    (".reg .b32 %row[4];", INVALID),
    (".reg .v2 .pred %both;", INVALID),
    (".reg .b32 %set = 1;", INVALID),
    (".local .u32 set = 1;", "!shared-initializer"),
    (".reg .v4 .f32 %q;\nld.global.v4.f32 %q, [%a];\nmov.b32 %v, %q.w;", ""),
    ("ld.const.u32 %v, [c];", ""),
    ("ld.global.u32 %v, [c];", "!operand-mismatch"),
    ("ld.global.u32 %v, [%v];", "!operand-mismatch"),
    ("ld.u32 %v, [%v];", "!operand-mismatch"),
    ("ld.shared.u32 %v, [%v];", ""),
    ("atom.global.add.u32 %v, [%v], 1;", "!operand-mismatch"),
    ("cvta.shared.u32 %v, %v;", "!address-size"),
    ("@%v ret;", "!operand-mismatch"),
    ("bra %v;", "!undeclared-name"),
    ("bra none;", "!operand-mismatch"),
    ("brra later;\nlater:", "!unknown-opcode"),
    ("all: .branchtargets later;\nbrx.idx %v, all;\nlater:", ""),
    ("all: .branchtargets later;\nbra all;\nlater:", "!operand-mismatch"),
    ("here: brx.idx %v, here;", "!operand-mismatch"),
    ("here: mov.u32 %v, 1;\nsome: .calltargets here;", "!operand-mismatch"),
    ("call %a, (%v), 1;", MISMATCH),
    (".global .texref t;", INVALID),
    ("mov.f32 %v, -0f3F800000;", "!syntax-error"),
    ("mov.f32 %v, -0d3FF0000000000000;", ""),
    ("mov.u32 %v, 1 + 1.0;", "!operand-mismatch"),
];
