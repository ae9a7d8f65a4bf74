//! An atomic whose address may be on the stack, by whatever path, leaves no `atom` that local memory could reach.

use crate::dialects::{flags_for, with_libnvvm, without_gpu};
use crate::judge::{Bench, RELEASES, Toolchain, Verdict, about, check_all, require};
use crate::support::{TRIPLE, fix};

const UPDATE: &str =
    "%r = cmpxchg ptr %p, i32 1, i32 5 monotonic monotonic\n%old = extractvalue { i32, i1 } %r, 0";

/// A name, other definitions, what gives `%p`, and whether that may also be elsewhere. `%own` and `%other` are on the stack.
const PATHS: [(&str, &str, &str, bool); 12] = [
    ("quoted", "", "%p = getelementptr i8, ptr %\"own\", i32 0", false),
    ("select", "", "%p = select i1 %c, ptr %own, ptr %other", false),
    ("integer", "", "%bits = ptrtoint ptr %own to i64\n%p = inttoptr i64 %bits to ptr", false),
    ("variable", "", "%slot = alloca ptr\nstore ptr %own, ptr %slot\n%p = load ptr, ptr %slot", false),
    (
        "result",
        "define internal ptr @same(ptr %a) noinline {\nret ptr %a\n}",
        "%p = call ptr @same(ptr %own)",
        false,
    ),
    ("select of global", "", "%p = select i1 %c, ptr %own, ptr %out", true),
    (
        "phi of shared",
        "@tile = internal addrspace(3) global i32 undef",
        "%tile = addrspacecast ptr addrspace(3) @tile to ptr\nbr i1 %c, label %join, label %else\nelse:\nbr label %join\n\
         join:\n%p = phi ptr [ %own, %entry ], [ %tile, %else ]",
        true,
    ),
    (
        "global memory",
        "@kept = global ptr null",
        "store volatile ptr %own, ptr @kept\n%p = load volatile ptr, ptr @kept",
        true,
    ),
    (
        "through another function's load",
        "define internal ptr @get(ptr %a) noinline {\n%b = load ptr, ptr %a\nret ptr %b\n}",
        "%slot = alloca ptr\nstore ptr %own, ptr %slot\n%p = call ptr @get(ptr %slot)",
        true,
    ),
    (
        "distance from a global",
        "",
        "%to = ptrtoint ptr %own to i64\n%from = ptrtoint ptr %out to i64\n%distance = sub i64 %to, %from\n\
         %bits = add i64 %from, %distance\n%p = inttoptr i64 %bits to ptr",
        true,
    ),
    (
        "call through a pointer",
        "define internal ptr @same(ptr %a) noinline {\nret ptr %a\n}\n@pointer = global ptr @same",
        "%callee = load volatile ptr, ptr @pointer\n%p = call ptr %callee(ptr %own)",
        true,
    ),
    (
        "a caller without a stack",
        "define ptr @pass(ptr %a) noinline {\nret ptr %a\n}\ndefine ptr @plain(ptr %a) {\n%b = call ptr @pass(ptr %a)\nret ptr %b\n}",
        "%p = call ptr @pass(ptr %own)",
        true,
    ),
];

/// A kernel that stores 10 times the old value plus the new one, in which the update stands in a callee or in place.
fn module(definitions: &str, path: &str, is_in_callee: bool) -> String {
    let (callee, update) = match is_in_callee {
        true => (
            format!("define internal i32 @swap(ptr %p) noinline {{\n{UPDATE}\nret i32 %old\n}}"),
            "%old = call i32 @swap(ptr %p)",
        ),
        false => (String::new(), UPDATE),
    };
    format!(
        "{TRIPLE}{definitions}\n{callee}\ndefine ptx_kernel void @k(ptr %out, i1 %c) {{\nentry:\n%own = alloca i32\n%other = alloca i32\n\
         store i32 1, ptr %own\n{path}\n{update}\n%new = load i32, ptr %own\n%tens = mul i32 %old, 10\n\
         %sum = add i32 %tens, %new\nstore i32 %sum, ptr %out\nret void\n}}\n"
    )
}

/// What the kernel stores on the host, where the test of the address space has a given answer.
fn stored(repaired: &str, is_local: bool) -> Verdict<String> {
    let test = format!("define i1 @is_local(ptr) {{\nret i1 {is_local}\n}}");
    let module = without_gpu(repaired).replace("declare i1 @llvm.nvvm.isspacep.local(ptr)", &test);
    let main = "define i32 @main() {\n%out = alloca i32\ncall void @k(ptr %out, i1 true)\n%sum = load i32, ptr %out\nret i32 %sum\n}";
    Bench::new()
        .write("k.ll", module.replace("llvm.nvvm.isspacep.local", "is_local") + main)
        .run("lli-22 k.ll; echo $?")
}

#[test]
fn each_path_from_the_stack_is_followed() {
    let trials = Vec::from_iter(PATHS.iter().flat_map(|path| [(path, false), (path, true)]));
    check_all(&trials, |&(&(name, definitions, path, may_be_elsewhere), is_in_callee)| {
        about(format!("{name}, {is_in_callee}"), || {
            let module = module(definitions, path, is_in_callee);
            for release in RELEASES.into_iter().chain([7]) {
                let fixed = fix(&module, &flags_for(release));
                require(fixed.problems().is_empty(), format!("{:?}", fixed.problems()))?;
                let is_tested = fixed.text.contains("@llvm.nvvm.isspacep.local");
                require(is_tested == may_be_elsewhere, &fixed.text)?;
                let ptx = match release {
                    7 => with_libnvvm("sm_80", &fixed.bytes)?,
                    _ => Toolchain::ir(release).assemble(&fixed.bytes)?.run("cat in.ptx")?,
                };
                require(!ptx.contains("atom.") || is_tested && ptx.contains("isspacep.local"), ptx)?;
            }
            let repaired = fix(&module, "").text;
            [false, true]
                .into_iter()
                .try_for_each(|is_local| require(stored(&repaired, is_local)? == "15\n", &repaired))
        })
    });
}

#[test]
fn an_atomic_beside_a_stack_that_it_cannot_reach_stays() {
    for path in ["%p = getelementptr i32, ptr %out, i32 1", "%p = load ptr, ptr %out"] {
        for is_in_callee in [false, true] {
            let module = module("", path, is_in_callee);
            assert_eq!(fix(&module, "").text, module);
        }
    }
}

#[test]
fn a_variadic_argument_of_a_call_through_a_pointer_is_followed() {
    let callee = "define internal ptr @first(i32 %n, ...) {\n%list = alloca ptr\ncall void @llvm.va_start.p0(ptr %list)\n\
                  %a = va_arg ptr %list, ptr\nret ptr %a\n}\n@pointer = global ptr @first\ndeclare void @llvm.va_start.p0(ptr)";
    let callee = callee.replace("ret ptr %a", "%old = atomicrmw add ptr %a, i32 1 monotonic\nret ptr null");
    let path = "%callee = load ptr, ptr @pointer\ncall ptr (i32, ...) %callee(i32 1, ptr %own)\n%p = load ptr, ptr %out";
    assert!(fix(module(&callee, path, false), "--llvm 22").text.contains("@ptxfix_anywhere_add"));
}

#[test]
fn an_atomic_stays_atomic_where_a_broken_statement_may_pass_another_address() {
    for broken in ["call i32 @swap(ptr %out", "call i32 @swop(ptr %out)", "cal i32 @swap(ptr %out)"] {
        let fixed =
            fix(module("", &format!("%shared = {broken}\n%p = getelementptr i8, ptr %own, i32 0"), true), "");
        assert!(fixed.text.contains("cmpxchg") && fixed.text.contains("isspacep.local"), "{}", fixed.text);
    }
}

/// Each name, with its arguments after the address and what it leaves of a 1.
const INTRINSICS: [(&str, &str, u32); 9] = [
    ("load.inc.32", "i32 5", 2),
    ("load.dec.32", "i32 5", 0),
    ("add.gen.i.cta.i32", "i32 5", 6),
    ("and.gen.i.sys.i32", "i32 6", 0),
    ("exch.gen.i.cta.i32", "i32 7", 7),
    ("inc.gen.i.sys.i32", "i32 1", 0),
    ("max.gen.i.cta.i32", "i32 -3", 1),
    ("cas.gen.i.cta.i32", "i32 1, i32 4", 4),
    ("cas.gen.i.sys.i32", "i32 2, i32 4", 1),
];

#[test]
fn an_atomic_intrinsic_is_repaired_like_an_instruction() {
    check_all(&INTRINSICS, |&(name, arguments, left)| {
        about(name, || {
            let (callee, types) =
                (format!("@llvm.nvvm.atomic.{name}.p0"), ", i32".repeat(arguments.split(',').count()));
            let with_path = |path| {
                module(&format!("declare i32 {callee}(ptr{types})"), path, false)
                    .replace(UPDATE, &format!("%old = call i32 {callee}(ptr %p, {arguments})"))
            };
            let on_stack = with_path("%p = getelementptr i8, ptr %own, i32 0");
            let value = stored(&fix(&on_stack, "--llvm 19").text, true)?;
            require(value == format!("{}\n", 10 + left), value)?;
            for (module, is_tested) in
                [(on_stack, false), (with_path("%p = select i1 %c, ptr %own, ptr %out"), true)]
            {
                for release in RELEASES {
                    let fixed = fix(&module, &flags_for(release));
                    require(fixed.problems().is_empty(), format!("{:?}", fixed.problems()))?;
                    let ptx = Toolchain::ir(release).assemble(&fixed.bytes)?.run("cat in.ptx")?;
                    require(
                        ptx.contains("atom.") == is_tested && ptx.contains("isspacep.local") == is_tested,
                        ptx,
                    )?;
                }
            }
            Ok(())
        })
    });
}
