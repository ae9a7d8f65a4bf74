//! Programs in C, C++ and Rust that are compiled for the host, and print what they compute.

use ptxfix_gpu::{Ending, Launch, Plan, Trial};

use super::super::programs::{ENDINGS, FAILED, compiled, ending};
use super::rehearsal::with_grid;
use super::{ALL, Program, Recipe, launch};
use crate::judge::{Bench, Verdict};

/// Enough blocks to spread over the multiprocessors of a large GPU.
const CONTENDING: (u32, u32) = (128, 32);

pub fn recipes() -> Vec<Recipe> {
    let mut recipes = Vec::new();
    for level in ["-O0", "-O2"] {
        let mut add =
            |name: &str, file: &'static str, source: fn() -> String, make: fn(String) -> Verdict<Program>| {
                // Without `-fno-builtin`, clang would compute some of the library's results itself.
                let builtins = if file == "library.c" { "-fno-builtin" } else { "" };
                let compiler = format!("clang-22 {level} {builtins} -fno-exceptions -fno-rtti");
                recipes.push(Recipe::new(format!("{name}{level}"), ALL, move || {
                    make(compiled(&compiler, file, &source()))
                }));
            };
        add("runtime-library", "library.c", library, with_one_thread);
        add("printf", "printf.c", || include_str!("printf.c").to_owned(), with_one_thread);
        add("conversion-c", "meaning.c", meaning_in_c, with_one_thread);
        add("conversion-cpp", "meaning.cpp", meaning_in_cpp, with_one_thread);
        add("atomics-updates", "updates.c", || include_str!("updates.c").to_owned(), contending);
        add("atomics-locks", "locks.cpp", || include_str!("locks.cpp").to_owned(), contending);
    }
    recipes.push(Recipe::new("conversion-rust", ALL, || with_one_thread(meaning_in_rust()?)));
    for (index, (statement, printed)) in ENDINGS.into_iter().enumerate() {
        let function = statement.split('(').next().unwrap().trim_start_matches('_');
        recipes.push(Recipe::new(format!("ending-{index}-{function}"), ALL, move || {
            Ok(stopping(statement, printed))
        }));
    }
    recipes
}

/// `locks.cpp` has the race for a guard that one thread cannot show.
fn library() -> String {
    replaced(include_str!("../library.c"), "on_threads(race)", "race(NULL)")
}

#[track_caller]
fn replaced(source: &str, old: &str, new: &str) -> String {
    assert!(source.contains(old), "no {old:?} in the source");
    source.replace(old, new)
}

/// Without what ptxfix reports: the host's `va_list`, an initializer that points at itself, and a dynamic `alloca`.
/// Also without an initializer that points into a variable, which llc 14 cannot lower.
fn meaning_in_c() -> String {
    let source = include_str!("../../dialects/meaning.c");
    let source = replaced(source, "__attribute__((noinline)) long summed", "static inline long summed");
    let source = replaced(&source, "summed(2, first, last)", "first.a[1] + last.a[0]");
    let source = replaced(&source, r#"&last, "last"}"#, r#"NULL, "last"}"#);
    let source = replaced(&source, "*inner, other", "first.a[3], other");
    let source = replaced(&source, "other.next->next->name", "other.next->name");
    replaced(&source, "varying[seed & 7 | 1]", "varying[7]")
}

/// Without the global constructor, which nothing on a GPU would run.
fn meaning_in_cpp() -> String {
    replaced(include_str!("../../dialects/meaning.cpp"), "seed * 6", "7 * 6")
}

fn meaning_in_rust() -> Verdict<String> {
    Bench::new().write("meaning.rs", include_str!("../../dialects/meaning.rs")).run(
        "rustc --edition 2021 --crate-type lib -C panic=abort -C opt-level=3 --emit=llvm-ir meaning.rs -o -",
    )
}

/// Adds `@run`, which calls the module's `main` and then runs `after`. The name `main` is left to the host.
fn with_entry(module: &str, after: &str) -> String {
    replaced(module, "@main(", "@program(")
        + &format!("define void @run() {{\n  %status = call i32 @program()\n  {after}\n  ret void\n}}\n")
}

fn with_one_thread(module: String) -> Verdict<Program> {
    printing(with_entry(&module, ""), vec![launch("run", 1, 1)])
}

fn contending(module: String) -> Verdict<Program> {
    let launches = vec![launch("contend", CONTENDING.0, CONTENDING.1), launch("report", 1, 1)];
    // A host's atomics have to keep their ordering without `--allow atomic-ordering`.
    Ok(Program { allowed: "static-guard", ..printing(module, launches)? })
}

/// The host runs the same launches, and the GPU has to print what it prints.
fn printing(module: String, launches: Vec<Launch>) -> Verdict<Program> {
    let calls = String::from_iter(launches.iter().map(|Launch { kernel, blocks, threads }| {
        format!("  call i32 @gpu_launch(ptr @{kernel}, ptr null, ptr null, i32 {blocks}, i32 {threads})\n")
    }));
    let main = format!(
        "declare i32 @gpu_launch(ptr, ptr, ptr, i32, i32)\ndefine i32 @main() {{\n{calls}  ret i32 0\n}}\n"
    );
    let printed = with_grid(&(module.clone() + &main))?.run("lli-22 -O0 grid.bc")?;
    Ok(Program {
        module,
        allowed: "all",
        trial: Trial { plan: Plan { launches, ..Plan::default() }, printed, ..Trial::default() },
    })
}

/// A row of [`ENDINGS`]. On the host it would end the process, so the row says how the kernel has to end.
fn stopping(statement: &str, stand_in_prints: &str) -> Program {
    let module =
        with_entry(&ending(&format!(r#"puts("before"), {statement}"#)), "call i32 @puts(ptr @after)")
            + "@after = constant [6 x i8] c\"after\\00\"\n";
    let (ending, message) = match stand_in_prints {
        "thread ends\n" => (Ending::Return, Vec::new()),
        FAILED => (Ending::FailedAssertion, ["a.c:7: f:", "x > 0"].map(str::to_owned).into()),
        _ => (Ending::Trap, Vec::new()),
    };
    let plan = Plan { launches: vec![launch("run", 1, 1)], ending, message, ..Plan::default() };
    Program {
        module,
        allowed: "all",
        trial: Trial { plan, printed: "before\n".to_owned(), ..Trial::default() },
    }
}
