//! What the printed commands build is right.

use crate::judge::{Bench, RELEASES, Verdict, check_all, require};
use crate::linking::follow_steps;
use crate::support::TRIPLE;

macro_rules! fault {
    ($name:literal) => {
        include_str!(concat!("../faults/commands/", $name))
    };
}

/// The releases that read `ptr`.
const OPAQUE: [u32; 3] = [16, 19, 22];
const CALLS_SINF: &str = "declare float @sinf(float)
define float @f(float %x) {
  %y = call float @sinf(float %x)
  ret float %y
}
";

fn build(file: &str, text: &str, llvm: u32, flags: &str) -> Verdict<Bench> {
    follow_steps(file, text.as_bytes(), &format!("--in-place --llvm {llvm} {flags}"), 12)
}

fn read(bench: &Bench, file: &str) -> String {
    String::from_utf8_lossy(&bench.read(file)).into_owned()
}

/// The PTX that the commands make of some IR.
fn compile(text: &str, llvm: u32) -> Verdict<String> {
    Ok(read(&build("k.ll", text, llvm, "")?, "k.linked.ptx"))
}

fn has_all(text: &str, parts: &[&str]) -> Verdict<()> {
    parts.iter().try_for_each(|part| require(text.contains(part), format!("no `{part}` in {text:.2000}")))
}

#[test]
fn a_variable_that_only_asm_or_the_host_uses_is_kept() {
    check_all(&OPAQUE, |&llvm| {
        has_all(&compile(fault!("asm-only-symbol.ll"), llvm)?, &[".u32 counter = 7;"])?;
        has_all(&compile(fault!("dropped-variable.ll"), llvm)?, &[".u32 table = 7;", ".u32 state = 7;"])
    });
}

#[test]
fn every_declaration_that_plain_llc_writes_is_kept() {
    let text = format!(
        r#"{TRIPLE}{CALLS_SINF}
@.str = private addrspace(1) global i32 1
@once = linkonce addrspace(4) global i32 2
@elsewhere = available_externally addrspace(1) global i32 3
@dynamic.tile = external addrspace(3) global [0 x i8], align 128
define internal void @unused() {{ ret void }}
define linkonce_odr void @unused_once() {{ ret void }}
define internal ptx_kernel void @hidden() {{
  call void asm sideeffect "st.shared.u32 [dynamic.tile], 1;", ""()
  ret void
}}
"#
    );
    check_all(&RELEASES, |&llvm| {
        let bench = build("k.ll", &text, llvm, "--relocatable")?;
        let plain = bench.run(&format!("llc-{llvm} -mcpu=sm_80 k.ll -o -"))?;
        let declarations: Vec<&str> =
            plain.lines().filter(|line| line.starts_with('.') && !line.contains("__nv_")).collect();
        has_all(&plain, &[".align 128 .b8 dynamic_$_tile[];", "unused_once", "elsewhere"])?;
        let linked = read(&bench, "k.linked.ptx");
        has_all(&linked, &declarations)?;
        require(!linked.contains("keep"), "what keeps a declaration is in the PTX")
    });
}

#[test]
fn libdevice_gets_the_precise_square_root() {
    let is_precise = |ptx: &str| {
        has_all(ptx, &["sqrt.rn.f32"])?;
        require(!ptx.contains("\tsqrt.approx") && !ptx.contains("div.full"), "an operation is approximate")
    };
    let ptx = fault!("two-modules-link.ptx").replace("expf", "__nv_sqrtf");
    check_all(&RELEASES, |&llvm| {
        is_precise(&compile(&fault!("hypot-approx-sqrt.ll").replace("ptr %", "float* %"), llvm)?)?;
        is_precise(&read(&build("k.ptx", &ptx, llvm, "")?, "k.libdevice.ptx"))
    });
}

#[test]
fn libdevice_still_follows_the_modules_flush_to_zero() {
    let text = fault!("hypot-approx-sqrt.ll").replace("ptr %", "float* %")
        + "!llvm.module.flags = !{!0}\n!0 = !{i32 4, !\"nvvm-reflect-ftz\", i32 1}\n";
    check_all(&RELEASES, |&llvm| has_all(&compile(&text, llvm)?, &["sqrt.rn.ftz.f32"]));
}

#[test]
fn libdevice_fits_in_a_kernels_registers() {
    let trials = [
        (14, ".maxntid 1024\n.minnctapersm 2", 32),
        (16, ".reqntid 32, 8, 2 // .maxnreg 200\n.minnctapersm 3", 40),
        (19, ".maxnreg 0x1A", 26),
        (22, ".maxnreg 16", 24),
        (22, ".maxntid 160\n.minnctapersm 10", 32),
    ];
    check_all(&trials, |&(llvm, bounds, most)| {
        let text = fault!("launch-bounds-link.ptx").replace(".maxntid 1024\n.minnctapersm 2", bounds);
        let listing = build("k.ptx", &text, llvm, "")?.run("nvdisasm -c k.cubin")?;
        let counts = listing.split("SHI_REGISTERS=").skip(1);
        let used = counts.map(|rest| rest.split('"').next().unwrap().parse::<u32>().unwrap()).max();
        require(used.is_some_and(|used| used <= most), format!("{bounds} gives {used:?} registers"))
    });
}

#[test]
fn short_pointers_stay_short_with_and_without_libdevice() {
    let text = fault!("short-pointers.ll");
    let trials = OPAQUE.map(|llvm| [(llvm, text.to_owned()), (llvm, text.replace("llvm.exp", "llvm.fabs"))]);
    check_all(trials.as_flattened(), |(llvm, text)| {
        let ptx = compile(text, *llvm)?;
        let stores: Vec<&str> =
            ptx.split_whitespace().filter(|word| word.starts_with("st.volatile")).collect();
        require(stores.len() == 2 && stores.iter().all(|store| store.ends_with("32")), format!("{stores:?}"))
    });
}

#[test]
fn the_modules_ptx_version_is_kept_as_far_as_the_tools_have_it() {
    let text = fault!("sm70-ptx-dropped.ll");
    check_all(&OPAQUE, |&llvm| has_all(&compile(text, llvm)?, &[".version 7.8", ".target sm_75"]));
    has_all(&compile(&text.replace("ptr %", "float* %"), 14).unwrap(), &[".version 7.5"]).unwrap();
    let bench = build("k.ll", &text.replace("+ptx78", "+ptx90"), 22, "--cuda 12.9").unwrap();
    has_all(&read(&bench, "k.linked.ptx"), &[".version 8.8", ".target sm_70"]).unwrap();
}

#[test]
fn a_32_bit_module_is_an_error() {
    let trials = [
        ("k.ll", fault!("hypot-approx-sqrt.ll").replace("nvptx64", "nvptx")),
        ("k.ptx", fault!("two-modules-link.ptx").replace(".address_size 64", ".address_size 32")),
    ];
    check_all(&trials, |(file, text)| {
        let printed = Bench::new().write(file, text).run(&format!("ptxfix {file} 2>&1; test $? = 1"))?;
        has_all(&printed, &["32-bit addresses"])
    });
}

/// Builds two modules on their own, links the results in both orders, and looks for both kernels.
fn link_two(file: &str, texts: [&str; 2], llvm: u32, object: &str) -> Verdict<()> {
    let bench = build(file, texts[0], llvm, "--relocatable")?;
    bench.write("other.o", build(file, texts[1], llvm, "--relocatable")?.read(object));
    [format!("{object} other.o"), format!("other.o {object}")].iter().try_for_each(|objects| {
        let listing = bench.run(&format!("nvlink -arch=sm_80 {objects} -o out && nvdisasm -c out"))?;
        has_all(&listing, &[".text.k_a:", ".text.k_b:"])
    })
}

#[test]
fn two_relocatable_modules_link_with_each_other() {
    let ptx = fault!("two-modules-link.ptx");
    let ir = fault!("hypot-approx-sqrt.ll").replace("ptr %", "float* %");
    check_all(&RELEASES, |&llvm| {
        link_two("k.ptx", [ptx, &ptx.replace("k_a", "k_b")], llvm, "k.linked.o")?;
        link_two("k.ll", [&ir.replace("@k(", "@k_a("), &ir.replace("@k(", "@k_b(")], llvm, "k.o")
    });
}

#[test]
fn two_relocatable_modules_may_differ_in_their_launch_bounds() {
    let bounded = fault!("launch-bounds-link.ptx").replace(".entry k(", ".entry k_a(");
    let free = bounded.replace("k_a(", "k_b(").replace(".maxntid 1024\n.minnctapersm 2", "");
    link_two("k.ptx", [&bounded, &free], 22, "k.linked.o").unwrap();
}

#[test]
fn verify_runs_the_same_commands() {
    let trials = [
        ("k.ll", fault!("asm-only-symbol.ll"), ""),
        ("k.ptx", fault!("launch-bounds-link.ptx"), ""),
        ("k.ptx", fault!("two-modules-link.ptx"), "--relocatable"),
    ];
    check_all(&trials, |(file, text, flags)| {
        let tools = "--llc llc-22 --ptxas ptxas-12 --libdevice-path $LIBDEVICE";
        let printed = Bench::new().write(file, text).run(&format!("ptxfix verify {file} {tools} {flags}"))?;
        has_all(&printed, &["after      accepted"])
    });
}

#[test]
fn libdevice_is_inlined_and_the_modules_own_functions_are_not() {
    let text = format!(
        "{TRIPLE}declare float @expf(float)
define internal float @own.helper(float %x) alwaysinline {{
  %y = call float @expf(float %x)
  ret float %y
}}
define ptx_kernel void @k(float* %p, float %x) {{
  %y = call float @own.helper(float %x)
  store float %y, float* %p
  ret void
}}
"
    );
    check_all(&RELEASES, |&llvm| {
        let ptx = compile(&text, llvm)?;
        has_all(&ptx, &["own_$_helper(", "call.uni", "ex2.approx"])?;
        require(!ptx.contains("__nv_expf("), "libdevice is not inlined")
    });
}

#[test]
fn a_function_keeps_its_unsafe_math_beside_libdevice() {
    let text = format!(
        r#"{TRIPLE}declare float @tanhf(float)
define ptx_kernel void @k(float* %p, float %x) "unsafe-fp-math"="true" {{
  %y = call float @tanhf(float %x)
  %z = fdiv float %y, %x
  store float %z, float* %p
  ret void
}}
"#
    );
    check_all(&[14, 16, 19], |&llvm| has_all(&compile(&text, llvm)?, &["div.approx.f32"]));
}
