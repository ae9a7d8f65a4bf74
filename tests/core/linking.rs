//! What `--link` copies, and under which names. The libraries here are our own, and one stands in for libdevice.

use ptxfix::{Job, Library, Options};

use crate::support::{Fixed, HEADER, HOST, TRIPLE, fix_with, library};

fn linked(module: &str, flags: &str, libraries: &[&str]) -> Fixed {
    let name = |index: usize| format!("libs/{}.ll", ["first", "second"][index]);
    let libraries =
        libraries.iter().enumerate().map(|(index, text)| library(&name(index), format!("{TRIPLE}{text}")));
    fix_with(format!("{TRIPLE}{module}"), flags, &Vec::from_iter(libraries))
}

/// The same, where nothing may remain.
#[track_caller]
fn cleanly(module: &str, flags: &str, libraries: &[&str]) -> Fixed {
    let fixed = linked(module, flags, libraries);
    assert_eq!(fixed.problem_rules(), [""; 0], "{:?}\n{}", fixed.problems(), fixed.text);
    fixed
}

#[track_caller]
fn assert_lacks(fixed: &Fixed, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(!fixed.text.contains(part), "{part:?} is in:\n{}", fixed.text));
}

const CALLS_F: &str = "
declare i32 @f(i32)

define ptx_kernel void @k(ptr %out) {
  %y = call i32 @f(i32 1)
  store i32 %y, ptr %out
  ret void
}
";

fn returning(name: &str, linkage: &str, value: i32) -> String {
    format!("define {linkage} i32 @{name}(i32 %x) {{\n  ret i32 {value}\n}}\n")
}

fn calling(name: &str, callee: &str) -> String {
    format!("define i32 @{name}(i32 %x) {{\n  %y = call i32 @{callee}(i32 %x)\n  ret i32 %y\n}}\n")
}

#[test]
fn only_what_is_reached_comes_along_and_is_internal() {
    let library = "$f = comdat any
@table = hidden addrspace(1) global [1 x ptr] [ptr @through_table]
@unused = global i32 1
define linkonce_odr protected i32 @f(i32 %x) comdat {
  %g = load ptr, ptr addrspace(1) @table
  %y = call i32 %g(i32 %x)
  ret i32 %y
}
"
    .to_owned()
        + &returning("through_table", "weak", 2)
        + &returning("unreached", "", 3);
    let fixed = cleanly(CALLS_F, "", &[&library]);
    fixed.assert_has(&[
        "define internal i32 @f(i32 %x) {",
        "@table = internal addrspace(1) global",
        "internal i32 @through_table",
    ]);
    assert_lacks(&fixed, &["unused", "unreached", "comdat", "declare"]);
    let finding = fixed.report.diagnostics.iter().find(|found| found.rule == "unresolved-extern").unwrap();
    assert_eq!((finding.line, finding.fixed), (6, true));
    assert_eq!(finding.help.as_deref(), Some("linked 2 functions and 1 variable from `first.ll`"));
    assert!(fixed.report.external_calls.is_empty() && fixed.report.next_steps.is_empty());
}

#[test]
fn nothing_clashes_with_the_modules_own() {
    let module = r#"%T = type { i8 }
%Same = type { i32, i32 }
@0 = global %T zeroinitializer
@.str = private constant [2 x i8] c"m\00"
define internal i32 @helper(i32 %x) #0 {
  ret i32 1, !own !0
}
attributes #0 = { noinline }
!0 = !{!"the module's"}
"#;
    let library = r#"%T = type { double }
%Same = type { i32, i32 }
%0 = type { %T, %Same }
@0 = private global %0 zeroinitializer
@.str = private constant [2 x i8] c"l\00"
define i32 @f(i32 %x) #0 {
  store volatile ptr @.str, ptr @0, !own !0
  %y = call i32 @helper(i32 %x)
  ret i32 %y
}
define i32 @helper(i32 %x) #1 {
  ret i32 2
}
attributes #0 = { nounwind "target-cpu"="sm_90" }
attributes #1 = { "target-features"="+ptx85" }
!0 = distinct !{!0, !1}
!1 = !{!"the library's"}
"#;
    let fixed = cleanly(&format!("{module}{CALLS_F}"), "", &[library]);
    fixed.assert_has(&[
        "%T_1 = type { double }",
        "%type.0 = type { %T_1, %Same }",
        "@unnamed = private global %type.0",
        "call i32 @helper_1(",
        "define internal i32 @f(i32 %x) #1 {",
        "attributes #1 = { nounwind }",
        "!own !1",
        "!1 = distinct !{!1, !2}",
    ]);
    assert_eq!(fixed.text.matches("%Same = type").count(), 1);
    assert_lacks(&fixed, &["sm_90", "ptx85"]);
}

#[test]
fn a_name_goes_to_the_module_and_then_to_the_first_strong_definition() {
    let first = calling("f", "g") + &returning("g", "weak", 1);
    let second = returning("g", "", 2) + &returning("f", "", 3);
    let fixed = cleanly(CALLS_F, "", &[&first, &second]);
    fixed.assert_has(&["ret i32 2"]);
    assert_lacks(&fixed, &["ret i32 1", "ret i32 3"]);

    let fixed = cleanly(&(returning("g", "", 4) + CALLS_F), "", &[&first, &second]);
    assert_lacks(&fixed, &["ret i32 1", "ret i32 2"]);
}

#[test]
fn a_later_library_may_call_an_earlier_one() {
    let first = returning("g", "", 5);
    let second = calling("f", "g") + "declare i32 @g(i32)\n";
    cleanly(CALLS_F, "", &[&first, &second]).assert_has(&["ret i32 5"]);
}

#[test]
fn what_the_library_lacks_is_an_error_at_the_call_that_needed_the_library() {
    let fixed = linked(CALLS_F, "", &[&(calling("f", "missing") + "declare i32 @missing(i32)\n")]);
    let [error] = &fixed.problems()[..] else { panic!("{:?}", fixed.problems()) };
    assert_eq!(error.message, "in the linked code, function `missing` is used, but nothing defines it");
    assert_eq!(error.line, 6);
}

const ASM_NAMING_TABLE: &str = r#"@table = internal addrspace(1) global i32 42
module asm ".global .u32 from_asm;"
define i32 @f(i32 %x) {
  %y = call i32 asm "ld.global.u32 $0, [table]; st.global.u32 [from_asm], $0;", "=r"()
  ret i32 %y
}
"#;

#[test]
fn what_asm_names_comes_along() {
    cleanly(CALLS_F, "", &[ASM_NAMING_TABLE])
        .assert_has(&["@table = internal addrspace(1) global i32 42", "module asm"]);
}

#[test]
fn typed_pointers_that_disagree_are_converted_for_llc_14() {
    let module = "%handle = type opaque
declare %handle* @open()
define ptx_kernel void @k(%handle** %out) {
  %h = call %handle* @open()
  store %handle* %h, %handle** %out
  ret void
}
";
    let library = "%handle = type { i32 }\ndefine %handle* @open() {\n  ret %handle* null\n}\n";
    for flags in ["", "--llvm 14"] {
        cleanly(module, flags, &[library]).assert_has(&["call i8* @open()", "define internal i8* @open()"]);
    }
}

#[test]
fn modules_of_one_program_share_a_hosts_variable_and_are_warned_of_any_other() {
    let text = r#"@knob = addrspace(1) global i32 0
@count = internal addrspace(1) global i32 0
@llvm.used = appending global [1 x ptr] [ptr addrspacecast (ptr addrspace(1) @knob to ptr)], section "llvm.metadata"
define i32 @f(i32 %x) {
  %y = load i32, ptr addrspace(1) @knob
  store i32 %y, ptr addrspace(1) @count
  ret i32 %y
}
"#;
    let mut job = Job::new(crate::support::options("--relocatable"));
    job.libraries = vec![library("l.ll", text)];
    let modules = ["@k(", "@other("].map(|name| format!("{TRIPLE}{}", CALLS_F.replace("@k(", name)));
    for outcome in
        ptxfix::fix_together(&modules.each_ref().map(|own| (own.as_bytes(), &job)), &mut Default::default())
    {
        let outcome = outcome.unwrap();
        assert!(String::from_utf8_lossy(&outcome.text()).contains("@knob = weak addrspace(1) global"));
        let warnings =
            outcome.report().diagnostics.iter().filter(|found| found.severity == ptxfix::Severity::Warning);
        assert!(matches!(&Vec::from_iter(warnings)[..], [only] if only.message.contains("own of `count`,")));
    }
}

#[test]
fn what_would_change_the_librarys_meaning_is_an_error() {
    let with_constructor = "@state = global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @set_up, ptr null }]
define internal void @set_up() {
  store i32 7, ptr @state
  ret void
}
define i32 @f(i32 %x) {
  %y = load i32, ptr @state
  ret i32 %y
}
";
    let in_shared_memory =
        "define i32 @f(i32 %x) {\n  %y = load i32, ptr addrspace(3) null\n  ret i32 %y\n}\n";
    let needs_extern = calling("f", "g") + "declare i32 @g(i32)\n";
    let trials = [
        (CALLS_F.to_owned(), with_constructor, "constructor"),
        (
            format!("@state = global i32 1{CALLS_F}"),
            &with_constructor.replace("= global i32 0", "= external global i32"),
            "constructor",
        ),
        (returning("g", "internal", 1) + CALLS_F, &needs_extern, "private symbol"),
        (format!("@table = internal global i32 7{CALLS_F}"), ASM_NAMING_TABLE, "needs another name"),
        (CALLS_F.to_owned(), "@f = global i32 0\n", "as a function"),
        (
            CALLS_F.replace("i32)", "ptr)").replace("i32 1", "ptr %out"),
            &returning("f", "", 1).replace("i32 %x", "ptr byval(i64) %x"),
            "byval",
        ),
        (format!("target datalayout = \"e-p3:32:32\"{CALLS_F}"), in_shared_memory, "different sizes"),
    ];
    for (module, library, cause) in trials {
        let fixed = linked(&module, "", &[library]);
        assert!(fixed.problems()[0].help.as_ref().unwrap().contains(cause), "{:?}", fixed.problems());
        assert_eq!(fixed.text, format!("{TRIPLE}{module}"));
    }
    let other_type = "define double @f(double %x) {\n  ret double %x\n}\n";
    assert_eq!(linked(CALLS_F, "", &[other_type]).problem_rules(), ["call-type"]);
}

#[test]
fn a_variable_that_the_host_sets_keeps_its_linkage_and_its_annotation() {
    let library = r#"@knob = weak protected addrspace(1) global i32 0
@llvm.used = appending global [1 x ptr] [ptr addrspacecast (ptr addrspace(1) @knob to ptr)], section "llvm.metadata"
define i32 @f(i32 %x) {
  %y = load i32, ptr addrspace(1) @knob
  ret i32 %y
}
!nvvm.annotations = !{!0}
!0 = !{ptr addrspace(1) @knob, !"managed", i32 1}
"#;
    cleanly(CALLS_F, "", &[library]).assert_has(&[
        "@knob = weak protected",
        "!nvvm.annotations = !{!0}",
        "\"managed\"",
    ]);
}

/// It has the shape of libdevice, and none of its code.
const MATH: &str = r#"@ftz = private constant [11 x i8] c"__CUDA_FTZ\00"
@arch = private constant [12 x i8] c"__CUDA_ARCH\00"
@precise = private constant [17 x i8] c"__CUDA_PREC_SQRT\00"
declare i32 @__nvvm_reflect(i8*)
define float @__nv_expf(float %x) alwaysinline {
  %1 = call i32 @__nvvm_reflect(i8* getelementptr ([11 x i8], [11 x i8]* @ftz, i32 0, i32 0))
  %2 = icmp ne i32 %1, 0
  br i1 %2, label %3, label %5
3:
  %4 = call float @flushing(float %x)
  br label %10
5:
  %6 = call i32 @__nvvm_reflect(i8* getelementptr ([12 x i8], [12 x i8]* @arch, i32 0, i32 0))
  switch i32 %6, label %7 [ i32 900, label %10
                            i32 800, label %10 ]
7:
  %8 = call i32 @__nvvm_reflect(i8* getelementptr ([17 x i8], [17 x i8]* @precise, i32 0, i32 0))
  %9 = sitofp i32 %8 to float
  br label %10
10:
  %11 = phi float [ %4, %3 ], [ 8.0, %5 ], [ 8.0, %5 ], [ %9, %7 ]
  ret float %11
}
define internal float @flushing(float %x) {
  ret float 0.0
}
define float @__nv_frexpf(float %x, i32* %exponent) {
  store i32 1, i32* %exponent
  ret float %x
}
"#;

const CALLS_EXP: &str = "
define ptx_kernel void @k(ptr %out, float %x) #0 {
  %y = call float @llvm.exp.f32(float %x)
  store float %y, ptr %out
  ret void
}

declare float @llvm.exp.f32(float)

attributes #0 = { nounwind }
";

#[test]
fn a_substitution_is_linked_and_needs_no_commands() {
    let fixed = cleanly(CALLS_EXP, "", &[MATH]);
    assert_eq!(fixed.substitutions(), [("llvm.exp.f32", "__nv_expf")]);
    assert!(!fixed.report.needs_libdevice && fixed.report.next_steps.is_empty());
    let of_linking =
        Vec::from_iter(fixed.report.diagnostics.iter().filter(|found| found.rule == "link-libdevice"));
    assert!(matches!(&of_linking[..], [only] if only.fixed && only.line == 4), "{of_linking:?}");
    assert_lacks(&fixed, &["__nvvm_reflect", "__CUDA", "flushing", "frexpf"]);
}

#[test]
fn reflection_gets_the_precise_root_the_flush_mode_and_the_gpu() {
    cleanly(CALLS_EXP, "", &[MATH])
        .assert_has(&["%3 = sitofp i32 1 to float", "%5 = phi float [ %3, %2 ]\n"]);
    cleanly(CALLS_EXP, "--arch sm_90", &[MATH]).assert_has(&["%3 = phi float [ 8.0, %1 ]\n"]);
    let for_sm_80 = CALLS_EXP.replace("nounwind", r#""target-cpu"="sm_80""#);
    cleanly(&for_sm_80, "", &[MATH]).assert_has(&["phi float [ 8.0, %1 ]\n"]);

    let flag = |value: u32| {
        format!("!llvm.module.flags = !{{!0}}\n!0 = !{{i32 4, !\"nvvm-reflect-ftz\", i32 {value}}}\n")
    };
    let flushing_kernel = CALLS_EXP.replace("nounwind", r#""denormal-fp-math-f32"="preserve-sign""#);
    let trials = [
        (CALLS_EXP.to_owned() + &flag(1), true),
        (flushing_kernel.clone() + &flag(0), false),
        (flushing_kernel, true),
    ];
    for (module, flushes) in trials {
        assert_eq!(cleanly(&module, "", &[MATH]).text.contains("@flushing"), flushes, "{module}");
    }
}

#[test]
fn an_answer_is_followed_through_arithmetic_a_variable_and_a_phi() {
    let library = r#"@arch = private constant [12 x i8] c"__CUDA_ARCH\00"
declare i32 @__nvvm_reflect(ptr)
declare i32 @only_for_hopper()
define i32 @f(i32 %x) {
entry:
  %slot = alloca i32
  %arch = call i32 @__nvvm_reflect(ptr @arch)
  store i32 %arch, ptr %slot
  %loaded = load i32, ptr %slot
  %above = add i32 %loaded, -900
  %is_hopper = icmp ult i32 %above, 100
  br i1 %is_hopper, label %test, label %join
test:
  %is_large = icmp sgt i32 %x, 3
  br label %join
join:
  %both = phi i1 [ false, %entry ], [ %is_large, %test ]
  %is_odd = trunc i32 %x to i1
  %all = and i1 %both, %is_odd
  br i1 %all, label %new, label %old
new:
  %y = call i32 @only_for_hopper()
  ret i32 %y
old:
  %major = udiv i32 %loaded, 100
  ret i32 %major
}
"#;
    let fixed = cleanly(CALLS_F, "--arch sm_80", &[library]);
    fixed.assert_has(&["ret i32 8"]);
    assert_lacks(&fixed, &["only_for_hopper"]);
    linked(CALLS_F, "--arch sm_90", &[library])
        .assert_has(&["call i32 @only_for_hopper", "%both = phi i1 [ %is_large, %test ]"]);
    let assigned_twice = library.replace("  %loaded =", "  store i32 %x, ptr %slot\n  %loaded =");
    linked(CALLS_F, "--arch sm_80", &[&assigned_twice]).assert_has(&["call i32 @only_for_hopper"]);
}

#[test]
fn linked_code_is_repaired_like_the_rest_and_stays_one_block() {
    let library = "declare float @expf(float)
define i32 @f(i32 %x) {
  %y = call float @expf(float 1.0)
  call void asm sideeffect \"{ .reg .b32 t; mov.b32 t, 0; }\", \"\"()
  ret i32 %x
}
";
    let fixed = cleanly(CALLS_F, "", &[library, MATH]);
    fixed.assert_has(&["call float @__nv_expf(float 1.0)", "define internal float @__nv_expf", "%r_t"]);
    assert_eq!(fixed.text.matches("; Begin of linked code").count(), 1);
    assert!(fixed.text.ends_with("; End of linked code\n"), "{}", fixed.text);
    assert_eq!(fixed.report.substitutions[0].line, 6);

    let mut job = Job::new(Options::default());
    job.libraries = vec![crate::support::library("math.ll", MATH)];
    let module = format!("{TRIPLE}{CALLS_EXP}");
    let outcome = job.fix(module.as_bytes()).unwrap();
    let text = String::from_utf8(outcome.text()).unwrap();
    let block = &Vec::from_iter(text.lines())[outcome.linked_lines().unwrap()];
    assert!(matches!(block, ["; Begin of linked code", .., "; End of linked code"]));
}

#[test]
fn a_librarys_own_math_function_is_not_taken_for_libms() {
    let module = CALLS_EXP.replace("llvm.exp.f32", "expf");
    let fixed = cleanly(&module, "", &["define float @expf(float %x) {\n  ret float %x\n}\n", MATH]);
    assert_lacks(&fixed, &["__nv_"]);
}

#[test]
fn linked_code_has_the_dialect_of_the_output() {
    let module = "declare float @__nv_frexpf(float, ptr)
define ptx_kernel void @k(ptr %out) {
  %y = call float @__nv_frexpf(float 1.0, ptr %out)
  ret void
}
";
    cleanly(module, "", &[MATH]).assert_has(&["store i32 1, ptr %exponent"]);
    cleanly(module, "--llvm 14", &[MATH]).assert_has(&["store i32 1, i32* %exponent"]);

    let newer = "define i32 @f(i32 %x) memory(none) {\n  %y = or disjoint i32 %x, 2\n  ret i32 %y\n}\n";
    cleanly(CALLS_F, "--llvm 22", &[newer]).assert_has(&["or disjoint", "memory(none)"]);
    // With no release chosen, each one that reads the input has to read the output.
    assert_lacks(&cleanly(CALLS_F, "", &[newer]), &["disjoint", "memory("]);
}

#[test]
fn a_librarys_debug_info_stays_behind() {
    let library = library("sample.bc", include_bytes!("bitcode/sample.bc"));
    let module =
        format!("{TRIPLE}@table = global ptr @decay\ndeclare ptx_kernel void @decay(ptr, float, i32)\n");
    let fixed = fix_with(module, "--llvm 22", &[library]);
    fixed.assert_has(&["define internal ptx_kernel void @decay", "llvm.loop.unroll.disable"]);
    assert_lacks(&fixed, &["dbg", "!DI"]);
}

#[test]
fn what_only_a_library_calls_survives_the_choice_of_a_kernel() {
    let module =
        returning("callback", "", 6) + &returning("unreached", "", 7) + &CALLS_F.replace("ptx_kernel ", "");
    let fixed =
        cleanly(&module, "--kernel k", &[&(calling("f", "callback") + "declare i32 @callback(i32)\n")]);
    fixed.assert_has(&["ret i32 6"]);
    assert_lacks(&fixed, &["unreached"]);
}

#[test]
fn a_library_as_people_save_it_gives_the_same_result() {
    let clean = format!("{TRIPLE}{}", returning("f", "", 1));
    let module = format!("{TRIPLE}{CALLS_F}");
    let link = |saved: &[u8]| fix_with(&module, "", &[library("l.ll", saved)]).text;
    let utf16 = Vec::from_iter(format!("\u{FEFF}{clean}").encode_utf16().flat_map(u16::to_le_bytes));
    for saved in [
        clean.replace('\n', "\r\n").into(),
        format!("\u{FEFF}{clean}").into(),
        format!("```llvm\n{clean}```\n").into(),
        utf16,
    ] {
        assert_eq!(link(&saved), link(clean.as_bytes()));
    }
    let with_returns = fix_with(module.replace('\n', "\r\n"), "", &[library("l.ll", &clean)]).text;
    assert_eq!(with_returns, link(clean.as_bytes()).replace('\n', "\r\n"));
}

#[test]
fn a_file_that_is_no_library_is_refused_with_the_cause() {
    let function = returning("f", "", 1);
    let trials = [
        (format!("{HEADER}.visible .func f() {{ ret; }}\n"), "This is PTX"),
        (format!("{HOST}{function}"), "x86_64"),
        (format!("{TRIPLE}declare void @f()\n"), "defines nothing"),
        (format!("{TRIPLE}{}{function}", function.replace("ret i32", "ret ret")), "line 3"),
    ];
    for (text, cause) in trials {
        let refusal = Library::new("l", text.as_bytes()).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn joined_ptx_keeps_the_modules_own_names() {
    let module = format!(
        "{HEADER}.extern .func g();\n.global .u32 table;\n.visible .entry k() {{ .reg .u32 %r; ld.global.u32 %r, [table]; call g; ret; }}\n"
    );
    let library = format!(
        "{HEADER}.global .u64 table;\n.visible .func g() {{ .reg .u64 %r; ld.global.u64 %r, [table]; ret; }}\n"
    );
    let joined = String::from_utf8(ptxfix::join_ptx(module.as_bytes(), library.as_bytes()).unwrap()).unwrap();
    let fixed = crate::support::fix(&joined, "");
    assert_eq!((fixed.text.as_str(), fixed.problem_rules()), (joined.as_str(), vec![]));
    fixed.assert_has(&["\n.func g() {", "ld.global.u64 %r, [table_$_1]", "ld.global.u32 %r, [table]"]);
    assert_lacks(&fixed, &[".extern"]);
}
