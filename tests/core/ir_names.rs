use crate::support::{TRIPLE, fix};

fn variables(names: &[&str], linkage: &str) -> String {
    TRIPLE.to_owned()
        + &names.iter().map(|name| format!("@\"{name}\" = {linkage} global i32 0\n")).collect::<String>()
}

#[test]
fn collisions_resolve_as_in_llvm() {
    let text = format!(
        "{TRIPLE}define internal void @.function.() {{ ret void }}
define internal void @_$_function_$_() {{ ret void }}
@.str = private constant i8 0
@\"<str>\" = private constant i8 0
@_$_str = private constant i8 0
"
    );
    assert_eq!(
        fix(text, "").renames(),
        [(".function.", "_$_function_$_2"), (".str", "_$_str1"), ("<str>", "_$_str_$_")]
    );
}

#[test]
fn exported_symbols_pick_first_and_leave_the_counter_to_llvm() {
    let text = variables(&["a.b"], "internal") + "@\"a@b\" = global i32 0\n@\"a-b\" = external global i32\n";
    let fixed = fix(text, "--relocatable");
    assert_eq!(fixed.renames(), [("a.b", "a_$_b2"), ("a@b", "a_$_b"), ("a-b", "a_$_b1")]);
    assert_eq!(fixed.report.renames.iter().map(|row| row.exported).collect::<Vec<_>>(), [false, true, true]);
    assert_eq!(fixed.problem_rules(), ["exported-rename"; 2]);
}

#[test]
fn each_kind_of_illegal_name() {
    let names = [
        "2d",
        "WARP_SZ",
        "A7",
        "_",
        "$",
        "%tid",
        "gr\\C3\\B6n",
        "a b",
        "\\01raw.name",
        "\\01plain",
        "1.x",
        "a\\\\b",
        "add",
    ];
    let new: Vec<String> =
        fix(variables(&names, ""), "").report.renames.into_iter().map(|row| row.to).collect();
    assert_eq!(
        new,
        [
            "_$_2d",
            "_$_WARP_SZ",
            "_$_A7",
            "_$__",
            "_$_$",
            "_$_tid",
            "gr_$__$_n",
            "a_$_b",
            "raw_$_name",
            "_$_1_$_x",
            "a_$_b1"
        ]
    );
}

#[test]
fn minimal_leaves_what_the_chosen_llc_cleans() {
    let text = variables(&["a.b", "<c>", "1d"], "internal");
    let renamed =
        |flags| fix(&text, flags).report.renames.into_iter().map(|row| row.from).collect::<Vec<_>>();
    assert_eq!(renamed("--minimal --llvm 22"), ["1d"]);
    assert_eq!(renamed("--minimal --llvm 18"), ["<c>", "1d"]);
    assert_eq!(renamed("--minimal"), ["<c>", "1d"]);
    assert_eq!(renamed("--llvm 22"), ["a.b", "<c>", "1d"]);
}

#[test]
fn without_a_triple_llc_would_put_a_dot_before_the_counter() {
    let text = variables(&["a.b", "a_$_b"], "internal").replace(TRIPLE, "");
    assert_eq!(fix(text, "--minimal --llvm 22").renames(), [("a.b", "a_$_b1")]);
}

#[test]
fn a_leading_dollar_is_renamed_only_for_llc_14() {
    let text = variables(&["$a"], "") + "define void @f() { store i32 1, i32* @$a ret void }\n";
    assert_eq!(fix(&text, "--llvm 14").renames(), [("$a", "_$_$a")]);
    assert_eq!(fix(&text, "--llvm 16").renames(), []);
}

#[test]
fn a_rename_reaches_every_mention_and_no_data() {
    let text = format!(
        r#"{TRIPLE}$"f.g" = comdat any
@s = constant [5 x i8] c"@f.g\00", comdat($f.g)
@llvm.used = appending global [1 x ptr] [ptr @f.g], section "llvm.metadata"
@.note = private constant i8 0, section "llvm.metadata"
define void @f.g() comdat personality ptr @"f\2Eg" {{ ; calls @f.g
%"x@f.g" = ptrtoint ptr blockaddress(@f.g, %b) to i64 br label %b b: call void @"f.g"() ret void }} !0 = !{{ptr @f.g, !"@f.g"}}
uselistorder ptr @f.g, {{ 1, 0 }}
"#
    );
    let fixed = fix(&text, "");
    assert_eq!(fixed.text.matches("f_$_g").count(), 9);
    fixed.assert_has(&["c\"@f.g\\00\"", "; calls @f.g", "%\"x@f.g\"", "!\"@f.g\"", "@.note"]);
}

#[test]
fn a_generated_name_renames_an_exported_symbol_only_where_it_hides_a_use() {
    let module = |body: &str| {
        format!(
            "{TRIPLE}@k_param_0 = global i32 0\ndefine ptx_kernel void @k(ptr %p) {{\n{body}\nret void\n}}\n"
        )
    };
    assert_eq!(fix(module(""), "").renames(), []);
    assert_eq!(
        fix(module("store i32 1, ptr @k_param_0"), "--minimal").renames(),
        [("k_param_0", "_$_k_param_0")]
    );
}

#[test]
fn a_cleaned_name_does_not_land_on_a_parameter() {
    let text = format!(
        "{TRIPLE}@a.b_param_0 = global i32 0\ndefine void @a.b(ptr %p) {{\nstore i32 1, ptr @a.b_param_0\nret void\n}}\n"
    );
    assert_eq!(fix(text, "").renames(), [("a.b_param_0", "_$_a_$_b_param_0"), ("a.b", "a_$_b")]);
}

#[test]
fn naming_an_unnamed_function_closes_the_gap() {
    let text = format!(
        "{TRIPLE}@0 = global ptr @2\ndefine void @1(i32 %x) {{ ret void }}\n@2 = global ptr @1\n@__unnamed_1 = global i32 0\n"
    );
    fix(&text, "--llvm 16").assert_has(&[
        "@0 = global ptr @1\n",
        "@_$_1(i32",
        "@1 = global ptr @_$_1",
        "@_$___unnamed_1",
    ]);
}

#[test]
fn openmp_variables_follow_their_kernel() {
    let text = format!(
        "{TRIPLE}@_$_A7 = global i8 0\n@A7_exec_mode = weak constant i8 2\ndefine ptx_kernel void @A7() {{ ret void }}\n"
    );
    assert_eq!(fix(text, "").renames(), [("A7_exec_mode", "_$_A71_exec_mode"), ("A7", "_$_A71")]);
}

#[test]
fn a_pasted_instruction_is_repaired_and_not_blamed() {
    let fixed = fix("  %v = load i32, ptr @hit.count\n  call void @helper(i32 %v)\n", "");
    assert_eq!(fixed.renames(), [("hit.count", "hit_$_count")]);
    assert!(!fixed.report.has_errors());
}

#[test]
fn positions_count_utf16_units() {
    let fixed = fix(format!("{TRIPLE}!0 = !{{!\"é😀\"}} @a.b = internal global i32 0"), "");
    let found = &fixed.report.diagnostics[0];
    assert_eq!((found.line, found.column, found.end_column), (2, 16, 20));
}
