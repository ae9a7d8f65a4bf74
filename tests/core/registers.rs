use crate::support::{fix, kernel};

#[test]
fn gccs_block_as_a_fragment() {
    let fixed = fix(
        "{\n\t.reg.b32\tact;\n\tvote.ballot.b32\tact,1;\n\t.reg.pred\tdo_abort;\n\tsetp.ne.b32\tdo_abort,act,0xffffffff;\n\t@ do_abort\ttrap;\n\t@ ! do_abort exit;\n}",
        "",
    );
    assert_eq!(
        fixed.text,
        "{\n\t.reg.b32\t%r_act;\n\tvote.ballot.b32\t%r_act,1;\n\t.reg.pred\t%r_do_abort;\n\tsetp.ne.b32\t%r_do_abort,%r_act,0xffffffff;\n\t@ %r_do_abort\ttrap;\n\t@ ! %r_do_abort exit;\n}"
    );
    assert_eq!(fixed.report.renames.iter().map(|row| row.uses).collect::<Vec<_>>(), [2, 3]);
    assert_eq!(fixed.problem_rules(), [""; 0]);
}

#[test]
fn a_rename_stays_in_its_scope() {
    let fixed = fix(
        kernel(
            ".global .u32 t;",
            "ld.u32 %v, [t]; { .reg .b32 t; mov.u32 t, 1; } { .reg .b32 t; mov.u32 t, 2; } st.u32 [t], %v;",
        ),
        "",
    );
    fixed.assert_has(&["ld.u32 %v, [t];", "mov.u32 %r_t, 1;", "mov.u32 %r_t, 2;", "st.u32 [t], %v;"]);
}

#[test]
fn a_new_name_avoids_names_and_ranges() {
    let body = ".reg .b32 %r_a, %r_b<4>, %r_c1, a, b2, c<2>, unused; mov.u32 a, b2; mov.u32 c01, %r_a;";
    fix(kernel("", body), "").assert_has(&[
        "%r_a_1, %r_b2_1, %r_c_1_<2>, unused;",
        "mov.u32 %r_a_1, %r_b2_1; mov.u32 %r_c_1_01, %r_a;",
    ]);
}

#[test]
fn selectors_pairs_and_opcodes() {
    let body = ".reg .v2 .b32 v; .reg .b32 add; .reg .pred p, q; add.u32 add, v.x, v .y; setp.eq.u32 p|q, add, 1; vadd.u32.u32.u32 %v, add.b0, -add.h1;";
    fix(kernel("", body), "").assert_has(&[
        "add.u32 %r_add, %r_v.x, %r_v .y;",
        "%r_p|%r_q",
        "%r_add.b0, -%r_add.h1;",
    ]);
}

#[test]
fn an_inner_register_is_told_from_an_outer_one() {
    let fixed = fix(
        kernel(
            "",
            ".reg .b32 p; mov.u32 p, 1; { .reg .pred p; setp.eq.u32 p, %v, 0; @p add.u32 %v, %v, p; }",
        ),
        "",
    );
    fixed.assert_has(&["mov.u32 %r_p, 1;", "@%r_p_1 add.u32 %v, %v, %r_p;"]);
}

#[test]
fn a_narrow_register_is_an_address_only_where_ptxas_allows_it() {
    let with = |space: &str| {
        fix(
            kernel(
                &format!("{space} .u32 x;"),
                &format!("{{ .reg .b32 x; mov.u32 x, 1; ld{space}.u32 %v, [x]; }}"),
            ),
            "",
        )
    };
    with(".global").assert_has(&["ld.global.u32 %v, [x]"]);
    with(".shared").assert_has(&["ld.shared.u32 %v, [%r_x]"]);
    assert_eq!(
        (with(".global").problem_rules(), with(".shared").problem_rules()),
        (vec![], vec!["silent-capture"])
    );
}

#[test]
fn a_label_yields_only_to_a_forward_branch() {
    let backward = kernel(".global .u32 top;", "top: @%p bra top;");
    assert_eq!(fix(&backward, "").text, backward);
    fix(kernel(".global .u32 top;", "top: @%p bra top; ld.u32 %v, [top];"), "")
        .assert_has(&["_$_top: @%p bra _$_top; ld.u32 %v, [top];"]);
    fix(kernel("", "{ bra out; out: }"), "").assert_has(&["[out];\n{ bra _$_out; _$_out: }"]);
}

#[test]
fn a_label_in_a_range_keeps_its_name() {
    let text = kernel(".global .u32 L0;", "t: .branchtargets L<2>; @%p bra L0; brx.idx %v, t; L0: L1:");
    let fixed = fix(&text, "");
    assert!(fixed.report.has_errors() && fixed.text == text);
}

#[test]
fn every_argument_named_like_a_callee_is_renamed() {
    let text = kernel(
        ".func f(.param .b32 a) { ret; }\n.func g(.param .b32 a) { ret; }",
        "{ .param .b32 g; call f, (g); } { .param .b32 x; call g, (x); }",
    );
    fix(&text, "--minimal --relocatable").assert_has(&["call f, (_$_g);", "call g, (x);"]);
    assert_eq!(fix(&text, "--minimal").text, text);
}

#[test]
fn braces_go_around_the_code_and_not_the_comment() {
    let copy = "// begin inline asm\n.reg .pred %q; setp.eq.u32 %q, %v, 0; // done\n// end inline asm\n";
    let fixed = fix(kernel("", &copy.repeat(3)), "--minimal");
    assert_eq!(fixed.text.matches("{ .reg .pred %q; setp.eq.u32 %q, %v, 0; } // done").count(), 3);
}

#[test]
fn copies_that_share_a_register_get_no_braces() {
    let pair = "// begin inline asm\n.reg .b32 t;\n// end inline asm\n// begin inline asm\nmov.u32 t, 1;\n// end inline asm\n";
    let text = kernel("", &pair.repeat(2));
    let fixed = fix(&text, "");
    assert_eq!((fixed.problem_rules(), &fixed.text), (vec!["ambiguous-name"], &text));
}
