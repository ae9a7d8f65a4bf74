//! Real libraries are linked by `--link` and by `build`, and the result builds.

use std::fs;
use std::sync::{Arc, LazyLock};

use ptxfix::Library;
use regex::Regex;

use crate::judge::{Bench, LIBCLC, OPENMP, RELEASES, Verdict, about, check_all, home, libdevice, require};
use crate::parsers::compile;
use crate::support::{TRIPLE, fix_with, library};

static LIBDEVICE: LazyLock<Arc<Library>> =
    LazyLock::new(|| library("libdevice.bc", fs::read(libdevice()).unwrap()));

/// A kernel that calls one function with its own parameters, and stores the result.
fn kernel_calling(name: &str, result: &str, parameters: &[&str]) -> String {
    let arguments =
        Vec::from_iter(parameters.iter().enumerate().map(|(index, ty)| format!("{ty} %a{index}")));
    let (call, types) = (format!("call {result} @{name}({})", arguments.join(", ")), parameters.join(", "));
    let code = if result == "void" { call } else { format!("%r = {call}\n  store {result} %r, ptr %out") };
    let parameters = [&["ptr %out".to_owned()], &arguments[..]].concat().join(", ");
    format!(
        "declare {result} @{name}({types})\ndefine ptx_kernel void @k{name}({parameters}) {{\n  {code}\n  ret void\n}}\n"
    )
}

/// The text of libdevice, and a module with a kernel for each of its functions.
fn calling_all_of(bitcode: &[u8]) -> (String, String) {
    let text = ptxfix_bitcode::to_text(bitcode).unwrap();
    let header = Regex::new(r"(?m)^define (\S+) @(__nv_\w+)\((.*)\) #").unwrap();
    let kernels = header.captures_iter(&text).map(|found| {
        let types =
            found.get(3).unwrap().as_str().split(", ").filter_map(|parameter| parameter.split(' ').next());
        let types = Vec::from_iter(types.map(|ty| if ty.ends_with('*') { "ptr" } else { ty }));
        kernel_calling(&found[2], &found[1], &types)
    });
    let module = TRIPLE.to_owned() + &String::from_iter(kernels);
    (text, module)
}

#[test]
fn every_function_of_libdevice_links_and_builds_with_plain_llc() {
    let newer = home().join("cuda13/nvidia/cu13/nvvm/libdevice/libdevice.10.bc");
    let trials =
        Vec::from_iter(RELEASES.map(|release| (libdevice(), release)).into_iter().chain([(newer, 22)]));
    check_all(&trials, |(path, release)| {
        let bitcode = fs::read(path).unwrap();
        let (_, module) = calling_all_of(&bitcode);
        let fixed =
            fix_with(&module, &format!("--llvm {release} --arch sm_80"), &[library("libdevice.bc", bitcode)]);
        require(fixed.problems().is_empty(), format!("llc {release}: {:?}", fixed.problems()))?;
        require(fixed.report.next_steps.is_empty() && !fixed.report.needs_libdevice, "commands are left")?;
        let build = format!(
            "llc-{release} -mcpu=sm_80 k.ll -o k.ptx && ptxas-12 -arch=sm_80 k.ptx -o k.cubin && cat k.ptx"
        );
        let ptx = Bench::new().write("k.ll", &fixed.text).run(&build)?;
        require(
            ptx.matches(".entry").count() >= 348 && !ptx.contains(".extern"),
            "a kernel or a function is missing",
        )?;
        require(!ptx.contains(".visible .func"), "a function of libdevice is exported")
    });
}

#[test]
fn the_table_has_each_function_of_libdevice_that_asks_for_the_precise_square_root() {
    let (text, _) = calling_all_of(&fs::read(libdevice()).unwrap());
    let question = &Regex::new(r"(@\S+) = .*__CUDA_PREC_SQRT").unwrap().captures(&text).unwrap()[1];
    let asking =
        text.split("\ndefine ").skip(1).filter(|function| function.contains(&format!("{question},")));
    let header = Regex::new(r"^(\S+) @(\w+)\((.*)\) #").unwrap();
    let mut count = 0;
    for found in asking.map(|function| header.captures(function).unwrap()) {
        let types = Vec::from_iter(
            found.get(3).unwrap().as_str().split(", ").map(|own| own.split(' ').next().unwrap()),
        );
        let module = TRIPLE.to_owned() + &kernel_calling(&found[2], &found[1], &types);
        let steps = fix_with(module, "", &[]).report.next_steps;
        assert!(steps[0].contains("--link"), "{}: {steps:?}", &found[2]);
        count += 1;
    }
    assert!(count >= 8);
}

#[test]
fn libnvvm_takes_linked_libdevice_too() {
    let module = TRIPLE.to_owned()
        + &["__nv_sin", "__nv_log"].map(|name| kernel_calling(name, "double", &["double"])).concat();
    check_all(&["sm_80", "sm_100"], |gpu| {
        let fixed = fix_with(&module, &format!("--nvvm --arch {gpu}"), std::slice::from_ref(&LIBDEVICE));
        require(
            fixed.problems().is_empty() && !fixed.report.needs_libdevice,
            format!("{:?}", fixed.problems()),
        )?;
        crate::dialects::with_libnvvm(gpu, &fixed.text).map(drop)
    });
}

/// The number of instructions in a cubin, and how many of them are calls.
fn measure(module: &str, flags: &str) -> Verdict<(usize, usize)> {
    let bench = Bench::new();
    bench.write("k.ll", module).build_cubin(flags, "k")?;
    let listing = bench.run("nvdisasm -c k.cubin")?;
    let instruction = Regex::new(r"^\s+/\*[0-9a-f]{4}\*/").unwrap();
    let code =
        Vec::from_iter(listing.lines().filter(|line| instruction.is_match(line) && !line.contains("NOP")));
    Ok((code.len(), code.iter().filter(|line| line.contains("CALL")).count()))
}

/// The GPU tests run each of these functions, in `math-libm-float` and `math-libm-double`.
#[test]
fn built_math_has_no_more_calls_than_libnvvms_and_is_at_most_a_tenth_longer() {
    const UNARY: &str = "expf logf sinf tanhf erff acoshf tgammaf exp log sin erf asin";
    const BINARY: &str = "powf atan2f hypotf pow fmod";
    let all = UNARY.split(' ').map(|name| (name, 1)).chain(BINARY.split(' ').map(|name| (name, 2)));
    check_all(&Vec::from_iter(all), |&(name, count)| {
        let ty = if name.ends_with('f') && name != "erf" { "float" } else { "double" };
        let module = TRIPLE.to_owned() + &kernel_calling(name, ty, &vec![ty; count]);
        let (length, calls) = measure(&module, "--nvvm")?;
        ["--llc llc-16", "--llc llc-22", "--llc llc-19 --link $LIBDEVICE"].iter().try_for_each(|flags| {
            let ours = measure(&module, flags)?;
            require(
                ours.0 * 10 <= length * 11 && ours.1 <= calls,
                format!("{name} {flags}: {ours:?} against {:?}", (length, calls)),
            )
        })
    });
}

#[test]
fn an_opencl_kernel_reaches_a_cubin_with_libclc() {
    check_all(&[(16, "-O0"), (22, "-O2")], |(release, level)| {
        let module = compile(
            &format!("clang-{release} {level} --target=nvptx64--nvidiacl -nogpulib -S -emit-llvm"),
            "math.cl",
        )?;
        let bench = Bench::new();
        bench.write("k.ll", module).build_cubin(&format!("--llc llc-{release} --link {LIBCLC}"), "mix")?;
        // With no release chosen, the llc that reads the input also reads what libclc 22 has added.
        let link = format!("ptxfix k.ll --link {LIBCLC} --link $LIBDEVICE -o linked.ll 2>&1");
        bench
            .run(&format!("{link} && llc-{release} -mcpu=sm_80 linked.ll && ptxas-12 -arch=sm_80 linked.s"))
            .map(drop)
    });
}

#[test]
fn an_openmp_kernel_reaches_a_cubin_with_its_runtime() {
    const OFFLOAD: &str =
        "-fopenmp -fopenmp-targets=nvptx64-nvidia-cuda -Xopenmp-target -march=sm_80 --offload-device-only";
    check_all(&[("-O0", 16), ("-O2", 22)], |(level, release)| {
        let module =
            compile(&format!("clang-16 {level} {OFFLOAD} -nogpulib -nogpuinc -S -emit-llvm"), "offload.c")?;
        let flags = format!("--llc llc-{release} --link {OPENMP}");
        Bench::new().write("k.ll", module).build_cubin(&flags, "__omp_offloading").map(drop)
    });
}

#[test]
fn build_writes_ptx_with_nothing_left_to_link() {
    let calls = [("sin", "double"), ("acoshf", "float"), ("__nv_fast_tanhf", "float")];
    let ir = TRIPLE.to_owned() + &calls.map(|(name, ty)| kernel_calling(name, ty, &[ty])).concat();
    let bench = Bench::new();
    let ptx = bench.write("k.ll", &ir).run("ptxfix k.ll 2> /dev/null | llc-16 -mcpu=sm_52").unwrap();
    // Code from nvcc has tables of this name too.
    let ptx = ptx + ".global .align 8 .b8 __cudart_i2opi_d[144];\n";
    let trials = [
        ("k.ll", &ir, "--llc llc-14 --libdevice-path $LIBDEVICE"),
        ("k.ll", &ir, "--llc llc-22 --link $LIBDEVICE"),
        ("k.ptx", &ptx, "--llc llc-14 --libdevice-path $LIBDEVICE"),
        ("k.ptx", &ptx, "--llc llc-22 --link $LIBDEVICE"),
    ];
    check_all(&trials, |&(file, text, flags)| {
        about(format!("{file} {flags}"), || {
            let build = format!("ptxfix build {file} -o out.ptx --ptxas ptxas-12 {flags}");
            let built = Bench::new()
                .write(file, text)
                .run(&format!("{build} && ptxas-12 -arch=sm_80 out.ptx && cat out.ptx"))?;
            require(built.matches(".entry").count() == 3 && !built.contains(".extern"), "it is not whole")?;
            require(
                built.contains("sqrt.rn.f32") && !built.contains(".visible .func"),
                "libdevice is approximate or exported",
            )
        })
    });
}

#[test]
fn build_writes_ptx_without_ptxas_and_says_that_it_is_unchecked() {
    let module = TRIPLE.to_owned() + &kernel_calling("expf", "float", &["float"]);
    let build = "CUDA_HOME= ptxfix build k.ll --llc llc-22 --link $LIBDEVICE";
    let printed = Bench::new()
        .write("k.ll", module)
        .run(&format!("{build} -o k.ptx 2>&1 && cat k.ptx && ! {build} -o k.cubin 2>&1"))
        .unwrap();
    assert!(
        ["unchecked", "ex2.approx", "cannot find ptxas"].iter().all(|part| printed.contains(part)),
        "{printed}"
    );
}
