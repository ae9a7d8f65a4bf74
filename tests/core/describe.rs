//! What the editor shows for a word.

use crate::support::{TRIPLE, kernel, options};

/// Describes the word after the `^` in a text.
fn described(marked: &str) -> Option<(String, Vec<String>)> {
    let text = marked.replace('^', "");
    let found = ptxfix::fix(text.as_bytes(), &options("")).unwrap().describe(marked.find('^').unwrap())?;
    let rows = found.rows.iter().map(|(code, remark)| format!("{code} / {remark}"));
    Some((text[found.span].to_owned(), rows.collect()))
}

#[test]
fn an_instruction_shows_its_forms_with_what_they_need() {
    let (word, rows) = described(&kernel("", "@%p redux.^sync.add.u32 %v, %v, -1;")).unwrap();
    assert_eq!(word, "redux.sync.add.u32");
    assert_eq!(rows[0], "redux.sync.add.u32 d, a, mask / as written: PTX 7.0, sm_80");
    assert!(rows.iter().any(|row| row.contains("f32") && row.ends_with("PTX 8.6, sm_100f")), "{rows:#?}");
    assert!(described(&kernel("", "^div.f32 %v, %v, %v;")).unwrap().1[0].contains(".rn"));
    assert_eq!(described(&kernel("", "// ^div.f32")), None);
}

#[test]
fn a_name_shows_the_declaration_that_it_means() {
    let inner = kernel("", "{\n.reg .f32 %v;\nmov.f32 ^%v, 1.0;\n}");
    assert_eq!(described(&inner).unwrap().1, [".reg .f32 %v; / declared on line 12"]);
    let fenced = format!("See:\n```\n{}```\n", kernel("", ".reg .b32 %r<12>;\nmov.u32 %r1^1, 1;"));
    assert_eq!(
        described(&fenced).unwrap(),
        ("%r11".to_owned(), vec![".reg .b32 %r<12>; / declared on line 13".to_owned()])
    );
}

#[test]
fn ir_has_both_too() {
    let function = |line: &str| format!("{TRIPLE}define void @f(i32 %n) {{\n  {line}\n  ret void\n}}\n");
    assert!(described(&function("%m = add i32 ^%n, 1")).unwrap().1[0].ends_with("declared on line 2"));
    assert_eq!(described(&function("call void asm \"\\09^membar.gl;\", \"\"()")).unwrap().0, "membar.gl");
}
