//! The table of NVVM intrinsics, and the PTX versions that IR needs, agree with each llc.

use std::collections::BTreeSet;

use crate::judge::{Bench, RELEASES, check_all, require};
use crate::support::{TRIPLE, fix};

const TABLE: &str = include_str!("../../crates/ptxfix/src/toolchain/nvvm.txt");

/// `cargo xtask nvvm` writes the table anew.
#[test]
fn every_name_in_a_releases_library_is_listed_for_it() {
    check_all(&RELEASES, |&release| {
        let column = (release - RELEASES[0]) as usize;
        let strings = format!(
            "grep -aoE 'llvm\\.nvvm\\.[A-Za-z0-9_.]+' $(ldd $(command -v llc-{release}) | grep -o '/[^ ]*libLLVM[^ ]*')"
        );
        let printed = Bench::new().run(&strings)?;
        let own = BTreeSet::from_iter(printed.lines().map(|name| &name["llvm.nvvm.".len()..]));
        let (mut listed, mut is_known) = (BTreeSet::new(), false);
        for line in TABLE.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            match line.strip_prefix("= ") {
                Some(cells) => is_known = cells.split(' ').nth(column) != Some("-"),
                None => listed
                    .extend((is_known || line.starts_with("compiler.")).then(|| line.trim_end_matches(".*"))),
            }
        }
        // The library also has the prefixes of names, such as `ptr.constant.to.gen.p` for a pointer's suffix.
        let is_prefix = |name: &str| name.ends_with('.') || name.ends_with(".p");
        let missing = Vec::from_iter(own.difference(&listed).filter(|name| !is_prefix(name)));
        require(
            own.len() > 1400 && missing.is_empty(),
            format!("llc {release}: {} names, and the table lacks {missing:?}", own.len()),
        )
    });
}

/// Exit 0 if and only if it builds, by the commands if there are any and else by plain llc.
#[test]
fn each_llc_agrees_on_what_needs_a_gpu_or_a_version() {
    let calling = |result: &str, name: &str, of: &str| {
        let argument = if of.is_empty() { String::new() } else { format!("{of} %n") };
        (
            format!("declare {result} @llvm.nvvm.{name}({of})"),
            format!("call {result} @llvm.nvvm.{name}({argument})"),
        )
    };
    let pair = |globals: &str, body: &str| (globals.to_owned(), body.to_owned());
    let samples = [
        calling("void", "bar.warp.sync", "i32"),
        calling("void", "nanosleep", "i32"),
        calling("i32", "activemask", ""),
        calling("void", "cp.async.commit.group", ""),
        calling("void", "barrier.cluster.wait", ""),
        calling("void", "fence.proxy.alias", ""),
        pair("define void @v(i32 %a, ...) noinline { ret void }", "call void (i32, ...) @v(i32 1, i32 2)"),
        pair("define void @f() noinline { ret void }\n@a = alias void (), void ()* @f", "call void @a()"),
        pair("@z = global i8 0\n@g = global <{ i8, i8* }> <{ i8 1, i8* @z }>", ""),
        pair("define i65 @f(i65 %x) noinline { ret i65 %x }", "call i65 @f(i65 1)"),
        pair("", "%a = alloca i8, i32 %n, align 16\nstore volatile i8 1, i8* %a"),
        pair("", "call void asm sideeffect \"fence.proxy.async;\", \"\"()"),
        pair("", "call void asm sideeffect \"nanosleep.u32 1;\", \"\"()"),
    ];
    let runs = samples.iter().flat_map(|sample| {
        RELEASES.map(|llvm| ["sm_60", "sm_80", "sm_90", "sm_100"].map(|gpu| (sample, llvm, gpu)))
    });
    check_all(&Vec::from_iter(runs.flatten()), |((globals, body), llvm, gpu)| {
        let module =
            format!("{TRIPLE}{globals}\ndefine ptx_kernel void @k(i32 %n) {{\n{body}\nret void\n}}\n");
        let fixed = fix(&module, &format!("--llvm {llvm} --arch {gpu} --cuda 12.9"));
        let plain = format!("llc -mcpu={gpu} fixed.ll -o k.ptx && ptxas -arch={gpu} k.ptx");
        let steps =
            Some(fixed.report.next_steps.join(" && ")).filter(|steps| !steps.is_empty()).unwrap_or(plain);
        let built = Bench::new()
            .write("fixed.ll", &fixed.text)
            .run(&steps.replace("llc ", &format!("llc-{llvm} ")).replace("ptxas ", "ptxas-12 "));
        require(
            built.is_err() == fixed.report.has_errors(),
            format!("llc {llvm}, {gpu}: {built:?}, but {:?} in\n{body}", fixed.problem_rules()),
        )
    });
}
