//! The formats of `printf`, against what the driver's `vprintf` implements.

use crate::support::{Fixed, HOST, TRIPLE, fix};

fn string(name: &str, text: &str) -> String {
    format!("@{name} = private constant [{} x i8] c\"{text}\\00\"\n", text.len() + 1)
}

fn calling(globals: &str, body: &str) -> String {
    format!(
        "{globals}declare i32 @printf(ptr, ...)\ndefine ptx_kernel void @k(ptr %out, i1 %c) {{\n  {body}\n  ret void\n}}\n"
    )
}

fn printing(format: &str, arguments: &str) -> Fixed {
    let module =
        calling(&string("f", format), &format!("%n = call i32 (ptr, ...) @printf(ptr @f{arguments})"));
    fix(format!("{TRIPLE}{module}"), "")
}

#[test]
fn what_has_an_equal_is_respelled() {
    for (format, arguments, respelled) in [
        ("%zu %d", ", i64 8, i32 7", "%llu %d"),
        ("%-4td%jx%%%qd", ", i64 1, i64 2, i64 3", "%-4lld%llx%%%lld"),
        ("%8.2Lf %.g", ", double 1.0, double 2.0", "%8.2f %.0g"),
        ("%ld %zu", ", i32 1, i32 2", "%d %u"),
        (
            "%#lx %*hd %+.3lf %p %5s %c",
            ", i64 1, i32 4, i32 2, double 1.0, ptr null, ptr @f, i32 65",
            "%#lx %*hd %+.3lf %p %5s %c",
        ),
    ] {
        let fixed = printing(format, arguments);
        fixed.assert_has(&[&string("f", respelled)]);
        assert!(fixed.problems().is_empty() && !fixed.text.contains("@printf"), "{format}");
    }
    // A CPU reads the low half, and finds the next argument in its own register.
    printing("%d %d", ", i64 1, i32 2").assert_has(&["trunc i64 %a1 to i32", "i32 4"]);
}

#[test]
fn the_rest_is_an_error_that_names_the_conversion() {
    let many = ("%d".repeat(33), ", i32 1".repeat(33));
    for (format, arguments, cause) in [
        ("%.*s", ", i32 2, ptr @f", "no `%.*s`"),
        ("%hhd", ", i32 300", "no `%hhd`"),
        ("%F", ", double 1.0", "no `%F`"),
        ("%n", ", ptr %out", "no `%n`"),
        ("%1$d", ", i32 1", "no `%1$d`"),
        ("%'d", ", i32 1", "no `%'d`"),
        ("%ls", ", ptr @f", "no `%ls`"),
        ("%m", "", "no `%m`"),
        ("100%", "", "no `%`"),
        ("%d %d", ", i32 1", "`%d` has no argument"),
        ("%f", ", i32 1", "`%f` is given `i32`"),
        ("%d", ", double 1.0", "`%d` is given `double`"),
        (&many.0, &many.1, "at most 32"),
    ] {
        let fixed = printing(format, arguments);
        assert_eq!(fixed.problem_rules(), ["printf-call"], "{format}");
        assert!(
            fixed.report.has_errors() && fixed.problems()[0].message.contains(cause),
            "{:?}",
            fixed.problems()
        );
    }
    assert!(printing(&"%d".repeat(32), &", i32 1".repeat(32)).problems().is_empty());
}

#[test]
fn a_string_with_another_use_stays_and_the_call_gets_a_copy() {
    let module = calling(
        &string("f", "%zu"),
        "store ptr @f, ptr %out\n  %n = call i32 (ptr, ...) @printf(ptr @f, i64 1)",
    );
    let fixed = fix(format!("{TRIPLE}{module}"), "--kernel k");
    fixed.assert_has(&[
        &string("f", "%zu"),
        &string("ptxfix_$_format", "%llu"),
        "(ptr @ptxfix_$_format, i64 1)",
    ]);
}

#[test]
fn a_typed_pointer_to_the_string_gets_its_new_length() {
    let pointer = "getelementptr ([4 x i8], [4 x i8]* @f, i64 0, i64 0)";
    let module =
        calling(&string("f", "%zu"), &format!("%n = call i32 (ptr, ...) @printf(ptr {pointer}, i64 1)"));
    let fixed = fix(
        TRIPLE.to_owned()
            + &module.replace("ptr ", "i8* ").replace("ptr,", "i8*,").replace("elementi8*", "elementptr"),
        "--llvm 14",
    );
    fixed.assert_has(&[&pointer.replace('4', "5").replace("i65", "i64")]);
    assert!(fixed.problems().is_empty(), "{:?}", fixed.problems());
}

#[test]
fn a_format_is_followed_through_its_function() {
    const CALL: &str = "%n = call i32 (ptr, ...) @printf(ptr %format, i64 1)";
    let strings = string("f", "%ld") + &string("g", "%zx");
    for choice in [
        "%format = select i1 %c, ptr @f, ptr @g",
        "%format = getelementptr [4 x i8], ptr @g, i64 0, i64 0",
        "br i1 %c, label %a, label %b\na:\n  br label %b\nb:\n  %format = phi ptr [ @f, %0 ], [ @g, %a ]",
        "%slot = alloca ptr\n  store ptr null, ptr %slot\n  store ptr @g, ptr %slot\n  %format = load ptr, ptr %slot",
    ] {
        let fixed = fix(TRIPLE.to_owned() + &calling(&strings, &format!("{choice}\n  {CALL}")), "");
        assert!(fixed.problems().is_empty() && fixed.text.contains(&string("g", "%llx")), "{}", fixed.text);

        let with_other_use = format!("{choice}\n  store ptr %format, ptr %out\n  {CALL}");
        let fixed = fix(TRIPLE.to_owned() + &calling(&strings, &with_other_use), "");
        assert!(fixed.problem_rules() == ["printf-call"] && fixed.text.contains(&strings), "{}", fixed.text);
    }
}

#[test]
fn a_format_from_elsewhere_is_held_against_each_string_that_it_can_be() {
    let errors = |global: &str, its_use: &str| {
        let body = format!(
            "{its_use}\n  %format = load ptr, ptr %out\n  %n = call i32 (ptr, ...) @printf(ptr %format, i64 1)"
        );
        fix(TRIPLE.to_owned() + &calling(&format!("{global}\ndeclare i32 @puts(ptr)\n"), &body), "")
            .problems()
            .len()
    };
    assert_eq!(errors(&string("g", "%lx"), "store ptr @g, ptr %out"), 0);
    assert_eq!(errors(&string("g", "5% near"), "%m = call i32 @puts(ptr @g)"), 0);
    for global in [
        &string("g", "%zx"),
        "@g = global [4 x i8] c\"%zu\\00\"",
        "@g = constant [2 x [3 x i8]] [[3 x i8] c\"%d\\00\", [3 x i8] c\"%n\\00\"]",
        "@g = constant <{ [4 x i8] }> <{ [4 x i8] c\"%zu\\00\" }>",
    ] {
        assert_eq!(errors(global, "store ptr @g, ptr %out"), 1, "{global}");
    }
}

#[test]
fn an_exported_format_that_has_got_a_copy_is_dropped_in_the_same_run() {
    let module = calling(
        &string("f", "%zu").replace("private ", ""),
        "%n = call i32 (ptr, ...) @printf(ptr @f, i64 1)",
    );
    assert!(!fix(format!("{TRIPLE}{module}"), "--kernel k").text.contains("%zu"));
}

#[test]
fn a_hosts_call_whose_result_is_used_waits_for_allow() {
    let module =
        calling(&string("f", "hi"), "%n = call i32 (ptr, ...) @printf(ptr @f)\n  store i32 %n, ptr %out");
    assert_eq!(fix(format!("{HOST}{module}"), "--retarget").problem_rules(), ["printf-call"]);
    for (module, flags) in [
        (format!("{HOST}{module}"), "--retarget --allow printf-call"),
        (HOST.to_owned() + &module.replace("store i32 %n", "store i32 0"), "--retarget"),
        (format!("{TRIPLE}{module}"), ""),
    ] {
        assert!(fix(module, flags).problems().is_empty(), "{flags}");
    }
}

#[test]
fn a_long_double_is_respelled_once_it_is_a_double() {
    let module = calling(
        &string("f", "%Lf"),
        "%x = load x86_fp80, ptr %out\n  %n = call i32 (ptr, ...) @printf(ptr @f, x86_fp80 %x)",
    );
    let (refused, allowed) = (
        fix(format!("{HOST}{module}"), "--retarget"),
        fix(format!("{HOST}{module}"), "--retarget --allow wide-arithmetic"),
    );
    assert!(refused.report.has_errors() && refused.text.contains(&string("f", "%Lf")));
    assert!(allowed.problems().is_empty() && allowed.text.contains(&string("f", "%f")));
}
