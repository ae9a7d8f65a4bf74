//! The real tools show that a repaired, retargeted or converted program does what it did.

use regex::Regex;

use crate::dialects::{with_libnvvm, without_gpu};
use crate::judge::{Bench, RELEASES, Toolchain, Verdict, check_all, home, require};
use crate::support::{Fixed, TRIPLE, fix};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/faults");

fn sample(name: &str) -> String {
    std::fs::read_to_string(format!("{FOLDER}/{name}")).unwrap()
}

/// The host's IR for a source file, repaired for the GPU.
fn retargeted(name: &str, clang_flags: &str, flags: &str) -> Fixed {
    let module =
        Bench::new().run(&format!("clang-22 -w -S -emit-llvm {clang_flags} '{FOLDER}/{name}' -o -")).unwrap();
    fix(module, &format!("--retarget {flags}"))
}

/// What a kernel stores in three integers, when it runs on the host.
fn stored(fixed: &Fixed, kernel: &str) -> Verdict<String> {
    require(!fixed.report.has_errors(), format!("{:?}", fixed.problems()))?;
    Toolchain::ir(22).assemble(&fixed.bytes)?;
    let main = format!(
        "#include <stdio.h>\nvoid {kernel}(int *);\nint main() {{ int o[3] = {{0}}; {kernel}(o); printf(\"%d %d %d\", o[0], o[1], o[2]); }}"
    );
    // The program's `malloc` is to serve the program alone, and not the C library that prints.
    Bench::new().write("main.c", main).write("k.ll", without_gpu(&fixed.text)).run(&format!(
        "opt-22 -passes=internalize -internalize-public-api-list={kernel} k.ll -o k.bc && clang-22 -w main.c k.bc -o k && ./k"
    ))
}

#[test]
fn a_supplied_function_calls_what_the_program_replaces() {
    for level in ["-O0", "-O1 -fno-builtin"] {
        let fixed = retargeted(
            "meaning/replaced-delete-bypassed.cpp",
            &format!("{level} -fno-exceptions"),
            "--kernel work",
        );
        assert_eq!(stored(&fixed, "_Z4workPi").unwrap(), "1 1 0");
    }
    let fixed = retargeted("meaning/own-malloc-dropped.c", "-O0", "--kernel k");
    assert_eq!(stored(&fixed, "k").unwrap(), "4 0 0");
    // The host's `calloc` does not call `malloc`, and the driver's cannot be reached past the program's.
    assert_eq!(
        retargeted("meaning/own-malloc-dropped.c", "-O0", "--kernel zeroed").problem_rules(),
        ["runtime-call"]
    );
}

#[test]
fn a_static_function_captures_no_call_that_is_meant_for_the_driver() {
    let fixed = retargeted("meaning/static-malloc-captured.c", "-O0 -fno-builtin", "--kernel k");
    assert!(fixed.problems().is_empty() && fixed.renames().contains(&("malloc", "malloc_$_static")));
    let ptx = String::from_utf8(Toolchain::ir(22).assemble(&fixed.bytes).unwrap().read("in.ptx")).unwrap();
    assert!(Regex::new(r"\.extern \.func[^;{]* malloc\s*\(").unwrap().is_match(&ptx), "{ptx}");
}

#[test]
fn what_only_a_hosts_linker_and_loader_do_is_repaired_or_an_error() {
    assert_eq!(
        stored(&retargeted("meaning/weak-extern-not-null.c", "-O1", "--kernel k"), "k").unwrap(),
        "7 0 0"
    );
    for (name, rules) in [
        ("meaning/extern-variables-become-zero.c", &["unresolved-extern"; 3][..]),
        ("meaning/init-array-never-runs.c", &["global-constructor"]),
    ] {
        let fixed = retargeted(name, "-O1", "--kernel k --llvm 22");
        assert!(fixed.report.has_errors() && fixed.problem_rules() == rules, "{:?}", fixed.problems());
    }
}

#[test]
fn a_hosts_lock_has_barriers_on_the_right_sides() {
    let fixed = retargeted("meaning/host-spinlock-loses-ordering.c", "-O1", "--kernel k");
    let ptx = String::from_utf8(Toolchain::ir(22).assemble(&fixed.bytes).unwrap().read("in.ptx")).unwrap();
    let order = Regex::new(r"(?m)^\s*(atom|membar|st)\.").unwrap();
    let order = Vec::from_iter(order.captures_iter(&ptx).map(|found| found[1].to_owned()));
    assert_eq!(order, ["atom", "membar", "st", "membar", "atom"]);
}

#[test]
fn a_kernel_whose_parameters_the_abi_has_split_gets_a_warning_with_their_list() {
    let fixed = retargeted("meaning/kernel-has-host-abi-parameters.cpp", "-O1", "--kernel split");
    let [warning] = fixed.problems()[..] else { panic!("{:?}", fixed.problems()) };
    assert!(warning.help.as_ref().unwrap().contains("`(<2 x float>, float, i32, ptr, ptr)`"), "{warning:?}");
    assert!(
        retargeted("meaning/kernel-has-host-abi-parameters.cpp", "-O1", "--kernel big").report.has_errors()
    );
    assert_eq!(
        retargeted("meaning/host-spinlock-loses-ordering.c", "-O1", "--kernel k").problem_rules(),
        [""; 0]
    );
}

#[test]
fn a_right_splice_stays_one() {
    let module = sample("meaning/splice-right-becomes-left.ll");
    check_all(&[14, 16, 19, 21], |release| {
        let fixed = fix(&module, &format!("--llvm {release}"));
        let folded = Bench::new().write("in.ll", &fixed.text).run("opt-22 -O1 -S in.ll")?;
        require(folded.contains("<i32 3, i32 4, i32 5, i32 6>"), folded)
    });
}

/// The machine code of each kernel, from libNVVM with no option but the GPU.
fn through_libnvvm(module: &str, gpu: &str, flags: &str) -> Vec<String> {
    let toolkit = home().join("cuda12/nvidia/cuda_nvcc");
    let fixed = fix(module, &format!("--nvvm --arch {gpu} {flags}"));
    assert_eq!(fixed.problem_rules(), [""; 0]);
    let line = format!(
        "CUDA_HOME='{}' ptxfix build k.ll --nvvm --arch {gpu} -o k.cubin 2> log && nvdisasm -c k.cubin",
        toolkit.display()
    );
    let code = Bench::new().write("k.ll", &fixed.text).run(&line).unwrap();
    let mut kernels = Vec::from_iter(code.split("\n.text.").skip(1).map(str::to_owned));
    kernels.sort();
    kernels
}

#[test]
fn libnvvm_fuses_only_what_may_be_fused() {
    let computing = |of: &str, product: &str, sum: &str| {
        format!(
            "{TRIPLE}define ptx_kernel void @k(ptr %p, {of} %x, {of} %y) {{\n  %a = {product} {of} %x, %y\n  \
             %b = {sum} {of} %a, %x\n  store {of} %b, ptr %p\n  ret void\n}}\n"
        )
    };
    let native = sample("meaning/nvvm-fma-switched-off.ll");
    let mut cases = vec![(sample("meaning/nvvm-fuses-expanded-reduction.ll"), false), (native.clone(), true)];
    cases.push((computing("float", "fmul contract", "fadd fast"), true));
    for of in ["float", "double", "<2 x float>", "half"] {
        let pairs = [("fmul", "fadd"), ("fmul contract", "fsub"), ("fmul", "fadd contract")];
        cases.extend(pairs.map(|(product, sum)| (computing(of, product, sum), false)));
    }
    check_all(&cases, |(module, is_fused)| {
        ["sm_80", "sm_100"].into_iter().try_for_each(|gpu| {
            let code = through_libnvvm(module, gpu, "").concat();
            let has_fma = Regex::new(r"[FD]FMA|HFMA2\S* R\d+, R").unwrap().is_match(&code);
            require(has_fma == *is_fused, format!("{gpu}: {module}{code}"))
        })
    });
    assert_eq!(fix(&native, "--nvvm --minimal").text, native);
}

#[test]
fn libnvvm_flushes_subnormals_in_just_the_functions_that_ask() {
    let general_mode = Regex::new(r#""denormal-fp-math"="[^"]*""#).unwrap();
    for gpu in ["sm_80", "sm_100"] {
        let flushes = |module: &str| {
            Vec::from_iter(through_libnvvm(module, gpu, "").iter().map(|code| code.contains("FMUL.FTZ")))
        };
        assert_eq!(flushes(&sample("meaning/nvvm-ftz-flushes-other-kernel.ll")), [false, true]);
        let general = sample("meaning/nvvm-ftz-general-attribute-missed.ll");
        assert_eq!(flushes(&general), [true]);
        let oldest = general_mode.replace_all(&general, r#""nvptx-f32ftz"="true""#);
        assert_eq!(flushes(&oldest), [true]);
        assert_eq!(flushes(&general.replace("fmul", "fmul contract")), [true]);
        assert_eq!(
            flushes(
                &general.replace(
                    "\"denormal-fp-math\"",
                    "\"denormal-fp-math-f32\"=\"ieee\" \"denormal-fp-math\""
                )
            ),
            [false]
        );
        let comparing = general
            .replace("%p = fmul float %a, 0.5", "%c = fcmp oeq float %a, 0.0\n  %p = uitofp i1 %c to float");
        assert!(through_libnvvm(&comparing, gpu, "").concat().contains(".FTZ"));
    }
}

#[test]
fn libnvvm_draws_no_conclusion_about_a_frozen_value() {
    let module = sample("meaning/nvvm-freeze-is-no-copy.ll");
    let ptx = with_libnvvm("sm_80", fix(&module, "--nvvm").text).unwrap();
    assert!(Regex::new(r"setp\.[lg][te]\.s32").unwrap().is_match(&ptx), "{ptx}");
    for of in ["i1", "i64", "i128", "float", "ptr addrspace(1)", "<2 x i16>", "{ i32, ptr }"] {
        let body = format!("%a = load {of}, ptr %p\n  %b = freeze {of} %a\n  store volatile {of} %b, ptr %p");
        let fixed = fix(
            format!("{TRIPLE}define ptx_kernel void @k(ptr %p) {{\n  {body}\n  ret void\n}}\n"),
            "--nvvm",
        );
        assert_eq!(fixed.problem_rules(), [""; 0]);
        with_libnvvm("sm_80", &fixed.text).unwrap();
    }
}

/// The bits of the `bfloat` nearest to `a * b + c`, for normal results, by exact arithmetic on integers.
fn exact_fma(operands: [u16; 3]) -> u16 {
    let [(a, a_power), (b, b_power), (c, c_power)] = operands.map(|bits| {
        (
            i128::from(bits & 0x7F | 0x80) * if bits >> 15 == 1 { -1 } else { 1 },
            i32::from(bits >> 7 & 0xFF) - 127 - 7,
        )
    });
    let power = c_power.min(a_power + b_power);
    let sum = ((a * b) << (a_power + b_power - power)) + (c << (c_power - power));
    if sum == 0 {
        return 0;
    }
    // Eight spare bits keep the shift positive.
    let size = sum.unsigned_abs() << 8;
    let cut = size.ilog2() - 7;
    let (digits, rest, half) = (size >> cut, size & ((1 << cut) - 1), 1 << (cut - 1));
    let digits = digits + u128::from(rest > half || rest == half && digits & 1 == 1);
    let exponent = power - 8 + cut as i32 + 7 + 127;
    (u16::from(sum < 0) << 15) + ((exponent as u16) << 7) + digits as u16 - 0x80
}

#[test]
fn fma_on_bfloat_is_rounded_once() {
    // The host's own runtime may lack this conversion.
    const ROUNDING: &str = "__bf16 __truncsfbf2(float x) {\n unsigned bits = *(unsigned *)&x;\n \
        unsigned short nearest = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;\n return *(__bf16 *)&nearest;\n}\n";
    // Many of the products lie halfway between two values, and the addend is too small for even a double to keep.
    let factors = (0x3F80..0x4000).step_by(4).flat_map(|a| [0x3F88, 0x3FC0, 0xBFA0].map(|b| (a, b)));
    let cases = Vec::from_iter(
        factors.flat_map(|(a, b)| [0x2B80, 0xAB80, 0x1B80, 0x9B80, 0x3F81, 0xBF80].map(|c| [a, b, c])),
    );
    let function = "define i16 @fused(i16 %a, i16 %b, i16 %c) {\n  %x = bitcast i16 %a to bfloat\n  %y = bitcast i16 %b to bfloat\n  \
        %z = bitcast i16 %c to bfloat\n  %r = call bfloat @llvm.fma.bf16(bfloat %x, bfloat %y, bfloat %z)\n  \
        %bits = bitcast bfloat %r to i16\n  ret i16 %bits\n}\ndeclare bfloat @llvm.fma.bf16(bfloat, bfloat, bfloat)\n";
    let calls =
        String::from_iter(cases.iter().map(|[a, b, c]| format!("printf(\"%d \", fused({a}, {b}, {c}));\n")));
    let main = format!(
        "#include <stdio.h>\n{ROUNDING}unsigned short fused(short, short, short);\nint main() {{\n{calls}}}"
    );
    let expected = String::from_iter(cases.iter().map(|&case| format!("{} ", exact_fma(case))));
    check_all(&["", "--llvm 16", "--llvm 22 --arch sm_75"], |flags| {
        let fixed = fix(format!("{TRIPLE}{function}"), &format!("--relocatable {flags}"));
        let bench = Bench::new();
        bench.write("main.c", &main).write("k.ll", without_gpu(&fixed.text));
        let printed = bench.run("clang-22 -w main.c k.ll -o k && ./k")?;
        require(printed == expected, format!("{flags}: {printed}\nand not {expected}"))
    });
    let repaired = fix(format!("{TRIPLE}{function}"), "--relocatable");
    check_all(&RELEASES, |&release| Toolchain::ir(release).relocatable().assemble(&repaired.bytes).map(drop));
    fix(format!("{TRIPLE}{function}"), "--relocatable --llvm 19").assert_has(&["@llvm.fma.bf16(bfloat %x"]);
}

#[test]
fn a_constant_bfloat_reaches_each_added_function() {
    let computations = [
        "atomicrmw fadd ptr %p, bfloat 1.0 release",
        "atomicrmw fmax ptr %p, bfloat 1.0 monotonic",
        "call bfloat @llvm.minimumnum.bf16(bfloat %x, bfloat 1.0)",
        "call bfloat @llvm.pow.bf16(bfloat %x, bfloat 3.0)",
    ];
    check_all(&computations, |computation| {
        let module = format!(
            "{TRIPLE}declare bfloat @llvm.minimumnum.bf16(bfloat, bfloat)\ndeclare bfloat @llvm.pow.bf16(bfloat, bfloat)\n\
             define ptx_kernel void @k(ptr %p) {{\n  %x = load bfloat, ptr %p\n  %r = {computation}\n  store bfloat %r, ptr %p\n  ret void\n}}\n"
        );
        (17..=20).try_for_each(|release| {
            let flags = format!("--arch sm_80 --llvm {release} --llc llc-{release}");
            Bench::new().write("k.ll", &module).build_cubin(&flags, "k").map(drop)
        })
    });
}

#[test]
fn libnvvm_flushes_around_libdevice_where_the_module_asks() {
    let module = |flag: u32| {
        format!(
            "{TRIPLE}declare float @__nv_fmaxf(float, float)\ndefine ptx_kernel void @k(ptr %p, float %x, float %y) {{\n  \
             %r = call float @__nv_fmaxf(float %x, float %y)\n  store float %r, ptr %p\n  ret void\n}}\n\
             !llvm.module.flags = !{{!0}}\n!0 = !{{i32 4, !\"nvvm-reflect-ftz\", i32 {flag}}}\n"
        )
    };
    for gpu in ["sm_80", "sm_100"] {
        let flushes = [0, 1].map(|flag| through_libnvvm(&module(flag), gpu, "").concat().contains(".FTZ"));
        assert_eq!(flushes, [false, true], "{gpu}");
    }
}

#[test]
fn libnvvm_builds_the_functions_of_libdevice_that_its_verifier_refuses() {
    let module = format!(
        "{TRIPLE}declare float @__nv_j1f(float)\ndefine ptx_kernel void @k(ptr %p, float %x) {{\n  \
         %r = call float @__nv_j1f(float %x)\n  store float %r, ptr %p\n  ret void\n}}\n"
    );
    assert_eq!(through_libnvvm(&module, "sm_80", "").len(), 1);
}
