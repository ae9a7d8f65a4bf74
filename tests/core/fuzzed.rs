//! What the fuzzers have found, cut down. Each input is tried under all their options.

use crate::support::{HEADER, check_with, fix, kernel, option_sets};

fn check_all(language: &str, inputs: &[&[u8]]) {
    for input in inputs {
        for ending in ["", "\n", "\n\n", "\n\n\n"] {
            let input = [input, ending.as_bytes()].concat();
            option_sets(&input).iter().for_each(|flags| check_with(&input, language, flags));
        }
    }
}

#[test]
fn in_ir() {
    check_all(
        "ir",
        &[
            b"@\"\".",
            b"@llvm.cos.v2f32 call\ndeclare<2 x float>@llvm.cos.v2f32(<2 x float>)\nhalf@llvm.cos(half)",
            b"asm\".reg.pred%again;\\0A.\"asm\".reg.d%again;\\0A@%again ;",
            b")\ncall float@llvm.exp(float%)\n```\nad",
            b"asm\".reg.pre\xFF;\xFF\xFF$",
            b"ptr call float@frexpf(float%,i8*)",
            b"```\n\n>ret void",
            b"```\n```\n% = call float@llvm.exp.(float)\n```",
            b"asm\".reg.pzed%done\"asm\".reg.pred%done;rt\"asm\"[%done;",
            b"```\n```call float@llvm.exp.(float)\n```",
            b"\n>ret void\n```",
            b"@$a call float@llvm.exp.f32(float)declare @llvm.exp.f32@(ptr",
            b"@_ asm\"s@_",
            b"@done.flag asm\"'done_$_flag",
            b"asm\".reg\xFF=]\ndefine@",
            b"```\n~~~\nret void",
            b"=call<2 x float>@llvm.cos(<2 x float>)\n```",
            b"@\"\n\x0B",
            b"asm\".reg\xEE\0\xEE\xEE$",
            b"asm\".reg%seen POLL:\"asm\"POLL:\"asm\"POLL:ld",
        ],
    );
}

#[test]
fn in_ptx() {
    check_all(
        "ptx",
        &[
            b".global.~ 4",
            b".reg&\xEF\xBB\xBFv",
            b".reg\tl\xEF\xBB\xBFa\t.reg.3\"",
            b".loc\n3;,;",
            b".reg.,op_$_one;,op.one",
            b".version 6 .func(.param.b64 r)exp(.param.b64 x);.version 7 .func(.param)exp)exp",
            b".version 6 u32 p;{.reg.pred p;[p}.global.align p=;",
            b".version 7[t;.global t;L0:L0:",
            b".version 6\n.global a@b=;.global a@b=;st k(;.entry k(.param){",
            b".target sm_75\n.\n.target 1:",
            b".target sm;visible .global.;",
            b".version 6\n.target sm_80\n.global` .version.version 6 7\n.target sm_75",
            b"op.list://inline asm\nop.list://begin inline asm\nop.list:call% op.list",
            b".global a.b ;[a@b",
            b"ld@;.param.u64\x9D<2>",
            b".reg\"\"\"\"",
            b".reg k .entry k(.param).reg k",
            b".version(k;.entry k{",
            b".version;.reg%x;%x;.global.%x;",
            b".version.version 7 64\n.global \x05",
            b".version 7:op.one ;.visible.func op_$_one",
            b",op.list;op.list:op.list:call%,op.list;op.list:",
            b".reg%rd<2>;.reg.b64%rd<2>;.param.aligng%rd<2>",
            b".visible.entry k(.param.u64\xC8{.visible.entry k(.param.u64\xC8;",
            b"//inline asm\nagain://begin inline asm\nagain://inline asm\nagain:",
            b".address_size 64 .global 75\n.address_size 64=;",
            b".version 7 7 ptrs;.func op.two(){.func op.two(){}.global ptrs[]={op.two;",
        ],
    );
}

#[test]
fn a_new_name_does_not_join_the_token_before_it() {
    assert_eq!(fix(format!("{HEADER}.global.u32%tid;"), "").text, format!("{HEADER}.global.u32 _$_tid;"));
}

#[test]
fn a_new_name_does_not_capture_an_undeclared_one() {
    let fixed = fix(kernel(".global .u32 a.b;", "ld.global.u32 %v, [a_$_b];"), "");
    assert_eq!((fixed.renames(), fixed.problem_rules()), (vec![("a.b", "a_$_b1")], vec!["undeclared-name"]));
}

#[test]
fn a_line_that_is_added_at_the_top_does_not_join_a_last_comment() {
    assert!(fix("; ModuleID = 'k'", "--language ir --nvvm").text.starts_with("target datalayout"));
}

#[test]
fn a_second_run_finds_the_kernel_whose_repaired_name_was_taken() {
    let module = "define void @a.b() {\n  ret void\n}\ndefine void @a_$_b() {\n  ret void\n}\n";
    let fixed = fix(module, "--kernel a.b --relocatable");
    assert!(fixed.text.contains("ptx_kernel void @a_$_b1()") && fixed.text.contains("define void @a_$_b()"));
}

#[test]
fn unreached_code_goes_with_its_second_declaration() {
    let (kernel, twice) = (
        "define ptx_kernel void @k() {\n  ret void\n}\n",
        "@v = global i8 0\ndefine void @f() {\n  ret void\n}\n".repeat(2),
    );
    assert_eq!(fix(format!("{kernel}{twice}"), "--kernel k").text, kernel);
}

#[test]
fn a_doubled_version_does_not_end_the_header() {
    assert_eq!(fix(format!(".version 7.8\n{HEADER}"), "").text, HEADER);
}

#[test]
fn an_operand_of_inline_asm_without_its_brace_gets_no_semicolon() {
    let module = "define void @k(i32 %x) {\n  call void asm \"st.global.u32 [0], ${;\", \"r\"(i32 %x)\n  ret void\n}\n";
    assert_eq!(fix(module, "").text, module);
}

#[test]
fn a_conversion_does_not_join_a_block_without_a_terminator_to_the_next() {
    let module = "define void @k(i32 %0) {\n  %2 = add i32 %0, 1\n3:\n  ret void\n}\n";
    let fixed = fix(module, "--nvvm");
    assert!(fixed.text == module && fixed.problem_rules().contains(&"broken-block"));
}
