use crate::support::{TRIPLE, fix};

fn function(name: &str, strings: &[&str]) -> String {
    let calls: String = strings
        .iter()
        .map(|text| format!("  call void asm sideeffect \"{text}\", \"r\"(i32 %x)\n"))
        .collect();
    format!("define void @{name}(i32 %x) {{\n{calls}  ret void\n}}\n")
}

fn module(globals: &str, strings: &[&str]) -> String {
    format!("{TRIPLE}{globals}\n{}", function("f", strings))
}

#[test]
fn registers_are_renamed_between_escapes_and_operands() {
    let fixed = fix(
        module(
            "",
            &[r"{\0A\09.reg .pred p;\0A\09setp.ne.u32 p, ${0}, $0;\0A\09@p bra L${:uid};\0AL${:uid}:\0A}"],
        ),
        "",
    );
    fixed.assert_has(&[
        r"{\0A\09.reg .pred %r_p;\0A\09setp.ne.u32 %r_p, ${0}, $0;\0A\09@%r_p bra L${:uid};\0AL${:uid}:\0A}",
    ]);
    assert_eq!(fixed.problem_rules(), [""; 0]);
}

#[test]
fn a_register_is_renamed_in_both_strings_or_in_neither() {
    let (declares, uses) = (".reg .b32 t; mov.u32 t, $0;", "add.u32 t, t, $0;");
    assert_eq!(fix(module("", &[declares, uses]), "").text.matches("%r_t").count(), 4);
    for text in [
        module("", &[declares]) + &function("g", &[uses]),
        module("", &[uses, declares]),
        module("", &[".reg .b32 t<4>; mov.u32 t0, 0; mov.u32 t$0, 1;"]),
    ] {
        assert_eq!(fix(&text, "").text, text);
    }
}

#[test]
fn a_brace_may_open_in_one_string_and_close_in_another() {
    let text = module("", &["{ .reg .b32 t;", "mov.u32 t, $0; }", "{ .reg .b32 t;", "mov.u32 t, $0; }"]);
    assert_eq!(fix(&text, "").text, text.replace(" t", " %r_t").replace("%r_triple", "triple"));
    assert_eq!(fix(&text, "--minimal").text, text);
}

#[test]
fn uid_labels_do_not_repeat() {
    let text = module("", &["L${:uid}: bra L${:uid};"; 2]);
    assert_eq!(fix(&text, "").text, text);
    fix(module("", &["L.${:uid}: bra L.${:uid};"]), "").assert_has(&["L_$$_${:uid}: bra L_$$_${:uid};"]);
}

#[test]
fn a_symbol_is_spelled_for_each_kind_of_asm() {
    let globals = "module asm \".global .u64 at = a.b;\"\n@a.b = internal addrspace(1) global i32 0";
    let fixed = fix(module(globals, &["st.global.u32 [a.b], $0; // a.b"]), "--minimal");
    fixed.assert_has(&["at = a_$_b;", "[a_$$_b], $0; // a.b", "@a_$_b = "]);
    assert_eq!(fixed.report.renames[0].uses, 2);
}

#[test]
fn asm_that_relies_on_llcs_name_follows_the_symbol() {
    let globals = "@a.b = internal addrspace(1) global i32 0\n@\"a@b\" = addrspace(1) global i32 0";
    fix(module(globals, &["st.global.u32 [a_$$_b], $0;"]), "--minimal")
        .assert_has(&["@a_$_b1 = internal", "[a_$$_b1]"]);
}

#[test]
fn module_asm_can_define_what_the_ir_declares() {
    let text = format!(
        "{TRIPLE}module asm \".func my.f()\"\nmodule asm \"{{ ret; }}\"\ndeclare void @my.f()\ndefine void @g() {{ call void @my.f() ret void }}\n"
    );
    let fixed = fix(text, "");
    assert!(!fixed.text.contains("my.f") && !fixed.report.has_errors());
}

#[test]
fn a_register_named_like_llcs_is_renamed_where_it_can_capture() {
    let text =
        module("", &["{ .reg .b32 %r1; .reg .pred %p1; add.u32 %r1, $0, 1; setp.eq.u32 %p1, %r1, 0; }"]);
    fix(&text, "").assert_has(&["add.u32 %r_r1, $0, 1; setp.eq.u32 %p1, %r_r1, 0;"]);
    let minimal = fix(&text, "--minimal");
    assert_eq!((minimal.problem_rules(), &minimal.text), (vec!["silent-capture"], &text));
}

#[test]
fn a_register_that_hides_a_printed_symbol_is_renamed_even_under_minimal() {
    let text = format!(
        "{TRIPLE}@p = addrspace(1) global i32 0\ndefine void @f() {{\ncall void asm \"{{ .reg .b64 p; mov.u64 p, $0; }}\", \"i\"(ptr addrspace(1) @p)\nret void\n}}\n"
    );
    fix(text, "--minimal").assert_has(&["mov.u64 %r_p, $0;", "@p = "]);
}
