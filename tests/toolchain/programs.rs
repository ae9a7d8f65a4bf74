//! The programs in `programs/`, as clang and rustc compile them, go all the way to a cubin.

use crate::judge::{Bench, about, check_all, require};

const TOOLS: &str = "--ptxas ptxas-12 --libdevice-path $LIBDEVICE";

/// The host's headers serve for the GPU too.
const FOR_THE_GPU: &str = "--target=nvptx64-nvidia-cuda -march=sm_80 -Xclang -target-feature -Xclang +ptx75 -nogpuinc \
    -D_GNU_SOURCE -D__x86_64__ $(clang-22 -E -v -x LANGUAGE /dev/null 2>&1 | sed -n 's|^ /|-isystem /|p' | grep -v clang)";

fn source(name: &str) -> String {
    format!("{}/tests/toolchain/programs/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn each_program_builds_at_each_level() {
    let in_c = ["checks.c", "strings.c", "complex.c", "numbers.c", "atomics.c", "objects.cpp", "library.cpp"];
    let mut builds = Vec::new();
    for level in ["-O0 -g", "-O2"] {
        for name in in_c {
            let clang = |compiler: &str| {
                let standard = if name.ends_with(".cpp") { "-std=c++17" } else { "" };
                format!("{compiler} {level} {standard} -w -S -emit-llvm '{}' -o k.ll", source(name))
            };
            let for_the_gpu =
                FOR_THE_GPU.replace("LANGUAGE", if name.ends_with(".cpp") { "c++" } else { "c" });
            builds.extend([
                (clang("clang-22"), 22),
                (clang("clang-16"), 16),
                (clang(&format!("clang-22 {for_the_gpu}")), 22),
            ]);
        }
        let flags = if level == "-O2" { "-C opt-level=2" } else { "-g" };
        // Without optimization, a `Vec` is code in Rust's own libraries.
        for name in ["slices.rs"].into_iter().chain((level == "-O2").then_some("vectors.rs")) {
            builds.push((
                format!(
                    "rustc --edition 2021 --crate-type lib --emit=llvm-ir {flags} '{}' -o k.ll",
                    source(name)
                ),
                22,
            ));
        }
    }
    check_all(&builds, |(compile, llvm)| {
        about(compile, || {
            let bench = Bench::new();
            bench.run(compile)?;
            bench.build_cubin(&format!("--kernel run --retarget --allow all --llvm {llvm}"), "run")?;
            let listing = bench.run("nvdisasm -c k.cubin")?;
            require(
                listing.lines().any(|line| line.starts_with(".text.") && line.contains("run")),
                "the kernel is missing",
            )
        })
    });
}

#[test]
fn build_refuses_a_cubin_with_no_code_and_keeps_the_old_file() {
    let bench = Bench::new();
    bench
        .write("k.cubin", "old")
        .run(&format!("clang-22 -O2 -S -emit-llvm '{}' -o k.ll", source("strings.c")))
        .unwrap();
    let build = |flags: &str| {
        bench
            .run(&format!("ptxfix build k.ll -o k.cubin {flags} {TOOLS} 2> log; echo $?; tail -n 8 log"))
            .unwrap()
    };
    for (flags, why) in [
        ("", "an error remains"),
        ("--retarget", "the cubin has no code"),
        ("--retarget --kernel walk", "an error remains"),
    ] {
        let printed = build(flags);
        assert!(printed.starts_with("1\n") && printed.contains(why), "{flags}: {printed}");
        assert_eq!(bench.read("k.cubin"), b"old");
    }
    let printed = build("--retarget --kernel run");
    assert!(
        printed.starts_with("0\n")
            && printed.contains("running    llc ")
            && printed.contains("running    ptxas -arch=sm_80"),
        "{printed}"
    );
    assert!(bench.read("k.cubin").starts_with(b"\x7FELF"));
}

#[test]
fn the_printed_commands_name_tools_that_read_the_module() {
    let bench = Bench::new();
    bench
        .run("mkdir bin && for tool in llc opt llvm-link; do ln -s $(command -v $tool-14) bin/$tool; done")
        .unwrap();
    let steps = |compiler: &str| {
        let compile = format!("{compiler} -O2 -S -emit-llvm '{}' -o k.ll", source("complex.c"));
        bench
            .run(&format!("{compile} && ptxfix k.ll --in-place --retarget --kernel run 2>&1 | tail -n 5"))
            .unwrap()
    };
    let printed = steps("clang-22");
    assert!(printed.contains("  llvm-link-22 ") && printed.contains("  llc-22 "), "{printed}");
    assert!(
        bench.run(&format!("ptxfix build k.ll -o k.cubin {TOOLS} 2>&1")).unwrap().contains("llc        22.")
    );
    let printed = steps("clang-16 -Xclang -no-opaque-pointers -fno-pic");
    assert!(printed.contains("  llvm-link ") && printed.contains("  llc "), "{printed}");
}

/// The manual's commands are run as they stand.
#[test]
fn the_worked_example_gives_a_cubin() {
    let manual = include_str!("../../docs/host-to-cubin.md");
    let blocks = |language: &str| {
        let opening = format!("```{language}\n");
        Vec::from_iter(
            manual.split(&opening).skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()),
        )
    };
    let bench = Bench::new();
    bench
        .write("damp.c", &blocks("c")[0])
        .run("mkdir bin && ln -s $(command -v clang-22) bin/clang")
        .unwrap();
    let toolkit = crate::judge::home().join("cuda12/nvidia/cuda_nvcc");
    let script =
        format!("set -e; export CUDA_HOME='{}'\nexec 2>&1\n{}", toolkit.display(), blocks("sh").concat());
    let printed = bench.run(&script).unwrap();
    for line in blocks("text").concat().lines().filter(|line| !line.contains('…')) {
        assert!(printed.contains(line), "no {line:?} in\n{printed}");
    }
    assert!(bench.run("nvdisasm -c damp.cubin").unwrap().contains(".text.damp"));
}
