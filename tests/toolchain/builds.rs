//! ptxfix inside a real build.

use crate::judge::{Bench, RELEASES, check_all, home, require};
use crate::support::{TRIPLE, kernel};

#[test]
fn modules_that_are_repaired_apart_link() {
    // The library's own `vec_$_scale` keeps its exported function from the name that the caller would pick.
    let library = "define internal i32 @vec_$_scale(i32 %x) noinline {\n  ret i32 %x\n}\n\
        define i32 @vec.scale(i32 %x) {\n  %y = call i32 @vec_$_scale(i32 %x)\n  ret i32 %y\n}\n";
    let caller = "declare i32 @vec.scale(i32)\n\
        define ptx_kernel void @main.kernel(ptr %out) {\n  %y = call i32 @vec.scale(i32 2)\n  store i32 %y, ptr %out\n  ret void\n}\n";
    let link = |library: &str, flags: &str| {
        let bench = Bench::new();
        bench.write("a.ll", format!("{TRIPLE}{library}")).write("b.ll", format!("{TRIPLE}{caller}")).run(&format!(
            "for m in a b; do ptxfix --relocatable {flags} $m.ll 2> /dev/null | llc-22 -mcpu=sm_80 -o $m.ptx && ptxas-13 -c -arch=sm_80 $m.ptx -o $m.o || exit; done \
             && nvlink -arch=sm_80 a.o b.o -o out && nvdisasm -c out"
        ))
    };
    assert!(link(&library.replace("vec_$_scale", "helper"), "").unwrap().contains("main_$_kernel"));
    assert!(link(library, "").unwrap_err().contains("Undefined reference"));
    assert!(link(library, "--rename-map map.json").unwrap().contains("vec_$_scale1"));
}

#[test]
fn verify_shows_the_verdict_before_and_after() {
    let module = format!(
        "{TRIPLE}declare float @llvm.exp.f32(float)\ndefine ptx_kernel void @k(float* %p, float %x) {{\n  \
         %y = call float @llvm.exp.f32(float %x)\n  store float %y, float* %p\n  ret void\n}}\n"
    );
    check_all(&RELEASES, |llvm| {
        let printed = Bench::new().write("k.ll", &module).run(&format!(
            "ptxfix verify k.ll --llc llc-{llvm} --ptxas ptxas-13 --libdevice-path $LIBDEVICE"
        ))?;
        let parts = [
            &format!("llc        {llvm}.")[..],
            "ptxas      13.5",
            "before     rejected by llc",
            "after      accepted\n",
        ];
        require(parts.iter().all(|part| printed.contains(part)), printed)
    });
}

#[test]
fn verify_finds_the_toolkit_and_repairs_for_its_version() {
    let bench = Bench::new();
    bench.write("new.ptx", kernel("", "").replace("7.8", "9.0")).write("odd.ptx", kernel("", "add.u32 %v;"));
    let verify = |file: &str| {
        bench.run(&format!(
            "CUDA_HOME='{}' ptxfix verify {file}",
            home().join("cuda12/nvidia/cuda_nvcc").display()
        ))
    };
    let printed = verify("new.ptx").unwrap();
    assert!(
        printed.contains("Unsupported .version 9.0") && printed.ends_with("after      accepted\n"),
        "{printed}"
    );
    let complaint = verify("odd.ptx").unwrap_err();
    assert!(complaint.contains("exit status: 1") && complaint.contains("no repair"), "{complaint}");
}
