use ptxfix_syntax::SyntaxErrorKind::*;
use ptxfix_syntax::ptx::{Parser, StatementKind};

use crate::damage::assert_lossless;
use crate::{Slip, Statement, assert_one_error_each, assert_recovery, errors};

const MODULE: &str = r#".version 7.8
.target sm_80
.address_size 64
.file 1 "k.cu"
.global .u32 table[2] = {1, 2};
.extern .func (.param .b32 result) helper(.param .b32 x);
/* The kernel. */
.visible .entry k(
	.param .u64 out,
	.param .u32 n
)
.maxntid 32, 1, 1
{
	.reg .b32 %r<4>;
	.reg .b64 %a;
	.reg .pred %p;
	.loc 1 2 3
	ld.param.u64 %a, [out];
	mov.u32 %r1, %tid.x; // the thread
	setp.eq.u32 %p, %r1, 0;
	@%p bra done;
	{
	.param .b32 a, b;
	call.uni (b), helper, (a);
	}
	.pragma "nounroll";
	ld.global.v2.u32 {%r2, %r3}, [table];
	membar.gl;
	st.global.u32 [%a+4], %r2;
done:
	ret;
}
.func last()
{
	trap;
}
.section .debug_str
{
name:
.b8 107, 0
}
"#;

const A_TYPE: &str = "a type such as `.u32`";

/// Slips after which the rest of the module is read.
const SLIPS: &[Slip] = &[
    ("%tid.x;", "→%tid.x", MissingSemicolon),
    ("%r1, 0;", "→%r1, 0", MissingSemicolon),
    (".b64 %a;", "→.b64 %a", MissingSemicolon),
    ("{1, 2};", "→{1, 2}", MissingSemicolon),
    ("membar.gl;", "→membar.gl", MissingSemicolon),
    ("bra done;", "→bra done", MissingSemicolon),
    ("[%a+4], %r2;", "→[%a+4], %r2", MissingSemicolon),
    ("ret;", "→ret", MissingSemicolon),
    ("ret;", "→ret;;", StraySemicolon),
    (".target sm_80", "→.target sm_80;", StraySemicolon),
    ("%tid.x;", "→%%tid.x;", DoublePercent),
    ("[%a+4]", "→[%a-4]", SubtractedOffset),
    ("helper, (a)", "→($helper), (a)", ParenthesizedName),
    ("\"k.cu\"", "→\"k\\\"s.cu\"", EscapedQuote),
    ("@%p bra done;", "→if (%p) bra done;", CStatement),
    ("@%p bra done;", "→if (%r1 == 0) {\nbra done;\n}", CStatement),
    ("@%p bra done;", "→for (i = 0; i < 4; i++) {\nbra done;\n}", CStatement),
    ("ret;", "→return;", CStatement),
    ("sm_80", "→sm_80 and so on", Expected("the end of the line")),
    ("sm_80", "→ampere", Expected("a GPU such as `sm_80`")),
    ("sm_80", "→sm_80, fast", Expected("an option such as `debug`")),
    (".target sm_80", "→.target", Missing("a GPU such as `sm_80`")),
    ("7.8", "→7", Expected("a version such as `7.8`")),
    (".address_size", "→.adress_size", Unknown("directive")),
    (".maxntid 32, 1, 1\n{", "→.maxthreads 32\n{", Unknown("directive")),
    ("\"k.cu\"", "→\"k.cu", Unclosed("string")),
    ("\"nounroll\"", "→\"nounroll", Unclosed("string")),
    ("[out]", "→[out", Expected("`]`")),
    ("[out]", "→out]", Expected("`,` or `;`")),
    ("{%r2, %r3}", "→{%r2, %r3", Expected("`,` or `}`")),
    ("{%r2, %r3}", "→%r2, %r3}", Expected("`,` or `;`")),
    ("{1, 2}", "→{1, 2", Expected("`,` or `}`")),
    ("(a);", "→(a;", Expected("`,` or `)`")),
    (".b32 x)", "→.b32 x", Expected("`,` or `)`")),
    ("%r<4>", "→%r<4", Expected("a count such as `<4>`")),
    ("%r1, 0;", "→%r1 0;", Expected("`,` or `;`")),
    ("%r1, 0;", "→%r1, ;", Expected("an operand")),
    ("%r1, %tid.x;", "→%r1,", Missing("an operand")),
    ("%r1, 0;", "→%r1, 1.0f;", Expected("a number")),
    (".reg .b64 %a", "→.reg %a", Expected(A_TYPE)),
    (".reg .b64 %a", "→.reg .int %a", Expected(A_TYPE)),
    ("out,\n\t.param .u32 n\n)\n.maxntid 32, 1, 1\n{", "→out\n\t.param .u32 n\n)\n{", Missing("`,` or `)`")),
    (".loc 1 2 3", "→.loc 1 2", Missing("a number")),
    (".b8 107, 0", "→107, 0", Expected("data such as `.b8 1`, a label or `}`")),
    ("ret;\n}\n.func last()", "ret;\n→.func last()", NestedFunction),
    ("trap;\n}\n.section", "trap;\n→.section", InsideFunction),
    ("trap;\n}", "trap;\n}\n→}", OutsideFunction),
    ("/* The kernel. */", "→mov.u32 %r1, 0;\nmov.u32 %r2, 0;", OutsideFunction),
];

fn parse(text: &[u8]) -> Vec<Statement> {
    Parser::new(text)
        .map(|read| Statement {
            span: read.span,
            is_unread: matches!(read.kind, StatementKind::Unread),
            errors: read.errors,
        })
        .collect()
}

#[test]
fn a_sound_module_has_no_error() {
    assert_eq!(errors(parse, MODULE), []);
    assert_eq!(errors(parse, &MODULE.replace('\n', "\r\n")), []);
}

#[test]
fn odd_spacing_that_ptxas_accepts_is_no_error() {
    for (usual, odd) in [("1 2 3\n\t", "1 2 3"), ("%tid.x", "%tid // which?\n.x"), ("sm_80\n", "sm_80")] {
        assert!(MODULE.contains(usual));
        assert_eq!(errors(parse, &MODULE.replace(usual, odd)), [], "{odd}");
    }
}

#[test]
fn a_slip_gets_one_error_on_its_line() {
    assert_one_error_each(parse, MODULE, SLIPS);
}

#[test]
fn parsing_goes_on_at_the_next_statement() {
    assert_recovery(parse, MODULE, SLIPS);
}

#[test]
fn a_comment_that_never_ends_gets_one_error() {
    let slips = [
        ("/* The kernel. */", "→/* The kernel.", Unclosed("comment")),
        ("// the thread", "→/* the thread", Unclosed("comment")),
    ];
    assert_one_error_each(parse, MODULE, &slips);
}

#[test]
fn a_module_that_stops_inside_braces_gets_one_error_on_its_last_line() {
    for last in
        ["ld.param.u64 %a, [o", "%tid.x;", "// the thread", "setp.eq", "(a);", "done:", "ret", ".b8 107"]
    {
        let text = &MODULE[..MODULE.find(last).unwrap() + last.len()];
        assert_eq!(errors(parse, text), [(text.lines().count(), StopsEarly)], "after `{last}`");
    }
}

#[test]
fn brackets_without_end_do_not_overflow_the_stack() {
    let text = MODULE.replace("[out]", &"[".repeat(100_000));
    assert_eq!(errors(parse, &text), [(18, TooDeep)]);
}

#[test]
fn the_debug_data_of_ptx_1_is_read_with_its_names() {
    let text = "@@DWARF .section .debug_info, \"\",@progbits\n@@DWARF .byte 0x01, 2\n@@DWARF .4byte .debug_abbrev\n@@DWARF .quad k+4;\n";
    let names = |kind| match kind {
        StatementKind::SectionData(values) => values.names.iter().map(|name| &text[name.range()]).collect(),
        other => panic!("{other:?}"),
    };
    let names: Vec<Vec<&str>> = Parser::new(text.as_bytes()).map(|read| names(read.kind)).collect();
    assert_eq!(names, [vec![], vec![], vec![], vec!["k"]]);
    assert_eq!(errors(parse, text), []);
    assert_eq!(errors(parse, "@@DWARF .long 1\n"), [(1, Expected("data such as `.byte 1`"))]);
    assert_eq!(errors(parse, ".entry k()\n{\n@@DWARF .byte 1\nret;\n}\n").len(), 1);
}

#[test]
fn damaged_text_loses_nothing() {
    // A comment between statements is a statement itself.
    assert_lossless(parse, MODULE, |gap| gap.iter().all(|&byte| byte.is_ascii_whitespace() || byte == 0));
}
