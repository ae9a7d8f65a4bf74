//! Whole programs print the same.

use super::{interpret, repaired};
use crate::judge::{Bench, check_all, require};
use crate::support::fix;

pub fn compiled(compiler: &str, name: &str, source: &str) -> String {
    Bench::new().write(name, source).run(&format!("{compiler} -w -S -emit-llvm {name} -o -")).unwrap()
}

fn library(flags: &str) -> String {
    compiled(&format!("clang-16 -fno-builtin {flags}"), "library.c", include_str!("library.c"))
}

/// A statement that ends the program, and what the GPU's stand-in then prints.
pub const ENDINGS: [(&str, &str); 7] = [
    ("abort()", "trap\n"),
    ("exit(3)", "trap\n"),
    ("exit(0)", "thread ends\n"),
    (r#"__assert_fail("x > 0", "a.c", 7, "f")"#, FAILED),
    (r#"__assert_func("a.c", 7, "f", "x > 0")"#, FAILED),
    (r#"__assert_rtn("f", "a.c", 7, "x > 0")"#, FAILED),
    ("_Znwm(-1ul / 2)", "trap\n"),
];
pub const FAILED: &str = "a.c:7: f: Assertion `x > 0' failed.\ntrap\n";

pub fn ending(statement: &str) -> String {
    let declarations = "int puts(const char *); void abort(void), exit(int), *_Znwm(unsigned long), __assert_fail(char *, char *, int, char *), \
        __assert_func(char *, int, char *, char *), __assert_rtn(char *, char *, int, char *);";
    compiled(
        "clang-22 -fno-builtin",
        "end.c",
        &format!("{declarations}\nint main(void) {{ {statement}; }}\n"),
    )
}

pub fn modules() -> impl Iterator<Item = String> {
    ENDINGS.into_iter().map(|(statement, _)| ending(statement)).chain([library("")])
}

#[test]
fn strings_the_heap_guards_and_output_do_as_the_hosts_libraries() {
    check_all(&["", "-O2 -Xclang -no-opaque-pointers"], |flags| {
        let module = library(flags);
        let fixed = fix(&module, "--allow all --retarget");
        // Only the threads are left to the host.
        let left = Vec::from_iter(fixed.problems().into_iter().filter_map(|found| found.subject.as_deref()));
        require(left == ["on_threads"], format!("{left:?} remain"))?;
        let (host, own) = (interpret(&module, &[])?, interpret(&fixed.text, &[])?);
        let first = host.lines().zip(own.lines()).find(|(host, own)| host != own);
        require(host == own && host.lines().count() > 4000, format!("{first:?}"))
    });
}

#[test]
fn each_way_to_stop_stops() {
    check_all(&ENDINGS, |(statement, expected)| {
        let printed = interpret(&repaired(&ending(statement), ""), &[])?;
        require(printed == *expected, format!("{statement}: {printed}"))
    });
    let host = interpret(&ending(ENDINGS[3].0), &[]).unwrap_err();
    assert!(host.contains(FAILED.trim_end_matches("trap\n")), "{host}");
}

#[test]
fn a_throw_traps_and_all_before_it_runs() {
    let source = r#"#include <cstdio>
#include <vector>
static const char *name(int kind) {
    switch (kind) { case 0: return "zero"; case 1: return "one"; case 2: return "two"; case 3: return "three"; }
    return "many";
}
int main(int count, char **) {
    std::vector<int> kinds;
    for (int i = 0; i < 5 * count; i++) kinds.push_back(4 - i);
    for (int i = 0; i < 5 * count + EXCESS; i++) std::puts(name(kinds.at(i)));
}"#;
    let module =
        |excess: u32| compiled(&format!("clang-22 -O2 -fPIE -DEXCESS={excess}"), "names.cpp", source);
    let fixed = fix(module(1), "--allow all --retarget");
    for rule in ["relative-table", "variadic-invoke", "never-returns"] {
        assert!(fixed.report.diagnostics.iter().any(|found| found.rule == rule && found.fixed), "{rule}");
    }
    assert_eq!(interpret(&fixed.text, &[]).unwrap(), interpret(&module(0), &[]).unwrap() + "trap\n");
}

#[test]
fn a_new_kernel_passes_its_arguments_and_stores_the_result() {
    let source = "struct big { long x[4]; };
        short sum(struct big b, signed char depth) { return depth < 0 ? b.x[3]++ + sum(b, depth + 1) : depth; }";
    let main = r#"@big = global [4 x i64] [i64 0, i64 0, i64 0, i64 -100]
@format = constant [4 x i8] c"%hd\00"
declare i32 @printf(ptr, ...)
define i32 @main() {
  %slot = alloca i16
  CALL
  call i32 (ptr, ...) @printf(ptr @format, i16 %sum)
  ret i32 0
}
"#;
    let (module, arguments) =
        (compiled("clang-22", "sum.c", source), "ptr byval([4 x i64]) align 8 @big, i8 signext -3");
    let host = module.clone() + &main.replace("CALL", &format!("%sum = call i16 @sum({arguments})"));
    let launch = format!("call void @sum({arguments}, ptr %slot)\n  %sum = load i16, ptr %slot");
    let own = repaired(&module, "--kernel sum") + &main.replace("CALL", &launch);
    assert_eq!([interpret(&host, &[]).unwrap(), interpret(&own, &[]).unwrap()], ["-297"; 2]);
}

#[test]
fn type_records_and_the_limits_of_long_double_compare_as_on_the_host() {
    let source = r#"#include <cfloat>
#include <cstdio>
#include <exception>
#include <typeinfo>
struct Own : std::exception { int value = 43; };
int main(int count, char **) {
    const std::type_info &chosen = count > 5 ? typeid(int) : typeid(float);
    volatile long double zero = count - 1, large = 1e300 * count;
    std::printf("%d %d %s %d", chosen == typeid(int), chosen == typeid(float), chosen.name(), Own().value);
    std::printf(" %d %d %d", zero < LDBL_MIN, zero < LDBL_TRUE_MIN, large * large * large * (1 / zero) > LDBL_MAX);
}"#;
    let module = compiled("clang-22", "limits.cpp", source);
    let own = fix(&module, "--allow all --retarget").text;
    assert_eq!([interpret(&module, &[]).unwrap(), interpret(&own, &[]).unwrap()], ["0 1 f 43 1 1 1"; 2]);
}
