//! Every intrinsic that computes with numbers or copies them, by its results under each release's lli.

use std::sync::atomic::{AtomicUsize, Ordering};

use regex::Regex;

use super::intrinsics::{Call, calls};
use super::{Backend, Case, Goal, UNLESS_IT_HANGS, hash, in_batches, module, sample};
use crate::dialects::without_gpu;
use crate::judge::{Bench, Verdict, check_all, require};

/// Families that work on the machine's state, or on what only their own front end gives them.
const NOT_FOR_NUMBERS: &str = "addressofreturnaddress adjust asan call codeview coro debugtrap eh experimental.deoptimize \
    experimental.gc experimental.guard experimental.patchpoint experimental.stackmap gc get.dynamic get.fp hwasan icall init \
    instrprof lifetime load.relative local loop.dec objc preserve ptrauth read reset seh set stack start swift test trap \
    type ubsantrap va_ write_register xray assume clear_cache";
/// Calls for which an lli is wrong on x86. It leaves half of the exponent unset, takes a lane that is not active, has no
/// size for a vector, and in release 14 expects libgcc's `half` in the wrong register.
const WRONG_IN_LLI: &str =
    "frexp.f64.i64 experimental.vector.extract.last.active.v8i16 objectsize.v4i32 convert.to.fp16.f64";
const BUFFER: usize = 128;

/// A seeded constant. Small positive numbers are valid as offsets, lengths and shifts.
fn constant(of: &str, call: &Call, seed: (usize, usize)) -> Option<String> {
    let number = hash((&call.callee, seed));
    let is_predicated = call.callee.contains(".vp.");
    if let Some((lanes, lane)) =
        of.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')?.split_once(" x "))
    {
        let value = |index: usize| Some(format!("{lane} {}", constant(lane, call, (seed.0, index + 1))?));
        return Some(format!(
            "<{}>",
            (0..lanes.parse().ok()?).map(value).collect::<Option<Vec<_>>>()?.join(", ")
        ));
    }
    Some(match of {
        // A predicated operation leaves each lane undefined that its mask or its length leaves out.
        "i1" => (is_predicated || number.is_multiple_of(2)).to_string(),
        "i32" if is_predicated && seed.1 == 0 => call.callee.rsplit(".v").next()?.get(..1)?.to_owned(),
        "i8" | "i16" | "i32" | "i64" if seed.0 == 0 && seed.1 > 0 => {
            ((number % 200) as i64 - 100).to_string()
        }
        "i8" | "i16" | "i32" | "i64" => (1 + number % 2).to_string(),
        "float" | "double" => format!("{:.3}", (number % 64) as f64 / 8.0 + 0.125),
        "ptr" => format!("getelementptr (i64, ptr @buffer, i64 {})", 4 * seed.0 + seed.1),
        _ => return None,
    })
}

/// A function that makes the call on a fresh buffer, and prints the buffer with the result at its end.
fn case(index: usize, call: &Call) -> Option<Case> {
    let is_listed = |family: &str| call.callee["llvm.".len()..].starts_with(family);
    if NOT_FOR_NUMBERS.split(' ').chain(WRONG_IN_LLI.split(' ')).any(is_listed)
        || call.result.contains("ptr")
        || call.result.contains("token")
    {
        return None;
    }
    let mut body = "  call void @fill()\n".to_owned();
    for (index, (of, _)) in call.arguments.iter().enumerate().filter(|(_, (_, constant))| constant.is_none())
    {
        body += &format!(
            "  store volatile {of} {}, ptr @slot\n  %a{index} = load volatile {of}, ptr @slot\n",
            constant(of, call, (index, 0))?
        );
    }
    body += &format!("  {}\n", call.instruction());
    if call.result != "void" {
        // A store leaves the other bits of the byte around an `i1` undefined.
        let has_bits = Regex::new(r"i1\b").unwrap().is_match(&call.result);
        let (stored, value) = match call
            .result
            .strip_prefix("{ ")
            .and_then(|members| members.split_once(", "))
        {
            _ if !has_bits => (call.result.clone(), "%r"),
            Some((first, rest)) => {
                let (flag, wide) =
                    (rest.trim_end_matches(" }"), rest.trim_end_matches(" }").replace("i1", "i8"));
                body += &format!(
                    "  %value = extractvalue {0} %r, 0\n  %flag = extractvalue {0} %r, 1\n  %byte = zext {flag} %flag to {wide}\n  \
                     %half = insertvalue {{ {first}, {wide} }} undef, {first} %value, 0\n  \
                     %wide = insertvalue {{ {first}, {wide} }} %half, {wide} %byte, 1\n",
                    call.result
                );
                (format!("{{ {first}, {wide} }}"), "%wide")
            }
            None => {
                body +=
                    &format!("  %wide = zext {} %r to {}\n", call.result, call.result.replace("i1", "i8"));
                (call.result.replace("i1", "i8"), "%wide")
            }
        };
        body +=
            &format!("  store {stored} {value}, ptr getelementptr (i8, ptr @buffer, i64 {})\n", BUFFER / 2);
    }
    let definition = format!("define void @k{index}() {{\n{body}  call void @show()\n  ret void\n}}");
    let shared = [
        format!("@buffer = global [{} x i8] zeroinitializer, align 64", 2 * BUFFER),
        "@slot = global [64 x i8] zeroinitializer, align 64".to_owned(),
        "declare void @fill()".to_owned(),
        "declare void @show()".to_owned(),
    ];
    Some(Case {
        name: format!("k{index}"),
        declarations: shared.into_iter().chain([call.declaration.clone()]).collect(),
        definition,
    })
}

/// `fill`, `show` and a `main` that runs some cases, in syntax that every release reads.
fn harness(cases: &[&Case]) -> String {
    let each_byte = |name: &str, work: &str, end: &str| {
        format!(
            "define void @{name}() {{\nstart:\n  br label %next\nnext:\n  %i = phi i32 [ 0, %start ], [ %j, %next ]\n  \
             %at = getelementptr [{0} x i8], [{0} x i8]* @buffer, i32 0, i32 %i\n  {work}\n  %j = add i32 %i, 1\n  \
             %more = icmp ult i32 %j, {BUFFER}\n  br i1 %more, label %next, label %done\ndone:\n  {end}\n  ret void\n}}\n",
            2 * BUFFER
        )
    };
    let print = "%byte = load i8, i8* %at\n  %wide = zext i8 %byte to i32\n  \
        %count = call i32 (i8*, ...) @printf(i8* getelementptr ([5 x i8], [5 x i8]* @hex, i32 0, i32 0), i32 %wide)";
    let calls = String::from_iter(cases.iter().map(|case| format!("  call void @{}()\n", case.name)));
    "@hex = constant [5 x i8] c\"%02x\\00\"\ndeclare i32 @printf(i8*, ...)\ndeclare i32 @putchar(i32)\n"
        .to_owned()
        + &each_byte("fill", "%byte = trunc i32 %i to i8\n  store i8 %byte, i8* %at", "")
        + &each_byte("show", print, "%end = call i32 @putchar(i32 10)")
        + &format!("define i32 @main() {{\n{calls}  ret i32 0\n}}\n")
}

/// What each case prints under a release's lli.
fn printed(release: u32, cases: &[&Case], prepare: impl Fn(&str) -> Verdict<String>) -> Vec<Verdict<String>> {
    in_batches(cases, &|batch| {
        let text = without_gpu(&prepare(&module(batch))?)
            .replace("declare void @fill()", "")
            .replace("declare void @show()", "");
        let lines = Bench::new()
            .write("in.ll", text + &harness(batch))
            .run(&format!("{UNLESS_IT_HANGS} lli-{release} in.ll"))?;
        require(lines.lines().count() == batch.len(), "it ends early")?;
        Ok(lines.lines().map(str::to_owned).collect())
    })
}

#[test]
fn each_intrinsic_gives_the_same_values() {
    let all = Vec::from_iter(calls("").iter().enumerate().filter_map(|(index, call)| case(index, call)));
    // Two names that share a prefix are the likeliest to be taken for each other.
    let (splices, others): (Vec<Case>, Vec<Case>) =
        all.into_iter().partition(|case| case.definition.contains("llvm.vector.splice"));
    let cases = [splices, sample(others, 100, "values", |case| &case.declarations[4])].concat();
    let cases = Goal::newest("sm_80").accepted(&cases, "");
    let expected = cases.iter().zip(printed(22, &cases, |module| Ok(module.to_owned())));
    let expected = Vec::from_iter(expected.filter_map(|(&case, line)| Some((case, line.ok()?))));

    let compared = AtomicUsize::new(0);
    check_all(
        &[Goal::older("sm_80"), vec![Goal { backend: Backend::Libnvvm, gpu: "sm_100" }]].concat(),
        |goal| {
            let release = match goal.backend {
                Backend::Llc(release) => release,
                Backend::Libnvvm if goal.gpu == "sm_80" => 7,
                Backend::Libnvvm => 19,
            };
            let cases = goal.accepted(expected.iter().map(|&(case, _)| case), "");
            let (mut differences, mut failed) = (Vec::new(), Vec::new());
            for (case, found) in cases.iter().zip(printed(release, &cases, |module| goal.convert(module, "")))
            {
                let (_, expected) = expected.iter().find(|(other, _)| other.name == case.name).unwrap();
                match found {
                    Ok(found) if found == *expected => _ = compared.fetch_add(1, Ordering::Relaxed),
                    Ok(found) => differences.push(format!("{}\n{found}, not\n{expected}", case.definition)),
                    Err(_) => failed.push(&case.declarations[4]),
                }
            }
            println!(
                "{goal:?}: of {}, {} are errors, and {} do not run: {failed:?}",
                expected.len(),
                expected.len() - cases.len(),
                failed.len()
            );
            require(differences.is_empty(), format!("{goal:?}:\n{}", differences.join("\n")))
        },
    );
    assert!(compared.into_inner() > 5 * expected.len(), "too few are compared");
}
