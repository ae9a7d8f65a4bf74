use ptxfix_syntax::SyntaxErrorKind::*;
use ptxfix_syntax::ir::{Parser, StatementKind};

use crate::damage::assert_lossless;
use crate::{Slip, Statement, assert_one_error_each, assert_recovery, errors};

const MODULE: &str = r#"source_filename = "k.cu"
target triple = "nvptx64-nvidia-cuda"
%pair = type { i32, float }
@table = addrspace(1) global [2 x i32] [i32 1, i32 2], align 4
@text = private constant [3 x i8] c"hi\00"
declare float @helper(float, ptr)
; The kernel.
define ptx_kernel void @k(ptr noalias %out, i32 %n) #0 {
entry:
  %slot = alloca %pair, align 4
  %sum = add nsw i32 %n, 1 ; the count
  %zero = icmp eq i32 %sum, 0
  br i1 %zero, label %done, label %work
work:
  %x = sitofp i32 %sum to float
  %y = call float @helper(float %x, ptr %slot)
  %v = insertelement <2 x float> poison, float %y, i32 0
  call void asm sideeffect "membar.gl;", ""()
  switch i32 %n, label %done [
    i32 7, label %work
  ]
done:
  %r = phi i32 [ 0, %entry ], [ %sum, %work ]
  store i32 %r, ptr %out, align 4, !note !0
  ret void
}
define void @last() {
  unreachable
}
attributes #0 = { nounwind "target-cpu"="sm_80" }
!0 = !{ptr @k, !"kernel", i32 1}
"#;

/// Slips after which the rest of the module is read.
const SLIPS: &[Slip] = &[
    ("%n, 1 ;", "→%n 1 ;", Expected("`,`")),
    ("%n, 1 ;", "→%n, ;", Missing("a value")),
    ("add nsw i32 %n", "→add nsw int %n", Expected("a type")),
    ("add nsw", "→plus nsw", Unknown("instruction")),
    ("add nsw", "→add tiny", Unknown("flag")),
    ("noalias", "→novel", Unknown("attribute")),
    ("%sum = add", "→%sum add", Expected("`=`")),
    ("icmp eq", "→icmp", Expected("a predicate such as `eq` or `olt`")),
    ("%sum to float", "→%sum", Missing("`to`")),
    ("%sum to float", "→%sum to float please", Expected("the end of the statement")),
    ("br i1 %zero, label %done, label %work", "→if (%zero) goto done", CStatement),
    ("br i1 %zero, label %done, label %work", "→if (%zero) {\n  br label %done\n}", CStatement),
    ("ret void", "→return", CStatement),
    ("ret void", "→ret", Missing("a type")),
    ("target triple", "→target tripel", Expected("`triple` or `datalayout`")),
    ("\"nvptx64-nvidia-cuda\"", "→nvptx64", Expected("a string")),
    ("\"k.cu\"", "→\"k.cu", Unclosed("string")),
    ("hi\\00\"", "→hi\\00", Unclosed("string")),
    ("gl;\",", "→gl;,", Unclosed("string")),
    ("!\"kernel\"", "→!\"kernel", Unclosed("string")),
    ("; The kernel.", "→/* The kernel.", Unclosed("comment")),
    ("; The kernel.", "→Here is the kernel", Expected("a definition or a declaration")),
    ("ptr %slot)", "→ptr %slot", Missing("`,` or `)`")),
    ("(float, ptr)", "→(float, ptr", Missing("`,` or `)`")),
    ("i32 %n) #0 {", "→i32 %n {", Expected("`,` or `)`")),
    ("i32 2],", "→i32 2,", Expected("a type")),
    ("[2 x i32]", "→[2 x i32", Expected("`]`")),
    ("<2 x float>", "→<2 x float", Expected("`>`")),
    ("{ i32, float }", "→{ i32, float", Missing("`,` or `}`")),
    ("[ 0, %entry ]", "→[ 0, %entry", Expected("`]`")),
    ("\"sm_80\" }", "→\"sm_80\"", Missing("`}`")),
    ("i32 1}", "→i32 1", Missing("`,` or `}`")),
    ("#0 {", "→#0", Missing("`{`")),
    ("private constant", "→private", Expected("`global` or `constant`")),
    ("!note !0", "→!note", Missing("a node such as `!5`")),
    ("}\ndefine void @last()", "→define void @last()", NestedFunction),
    ("}\nattributes", "→attributes", InsideFunction),
    ("unreachable\n}", "unreachable\n}\n→}", OutsideFunction),
    ("; The kernel.", "→%a = add i32 1, 2\n%b = add i32 1, 2", OutsideFunction),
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

/// Written apart from the lexer, so that it does not share the lexer's mistakes.
fn is_blanks_and_comments(mut gap: &[u8]) -> bool {
    loop {
        gap = match gap {
            [] => return true,
            [b' ' | b'\t' | b'\r' | b'\n' | 0, rest @ ..] => rest,
            [b';', ..] => &gap[gap.iter().take_while(|byte| !b"\r\n".contains(byte)).count()..],
            [b'/', b'*', rest @ ..] => match rest.windows(2).position(|pair| pair == b"*/") {
                Some(close) => &rest[close + 2..],
                None => return false,
            },
            _ => return false,
        };
    }
}

#[test]
fn a_sound_module_has_no_error() {
    for line_end in ["\n", "\r\n", "\r"] {
        assert_eq!(errors(parse, &MODULE.replace('\n', line_end)), []);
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
fn a_module_that_stops_inside_a_function_gets_one_error_on_its_last_line() {
    for last in ["#0 {", "entry:", "%slot = allo", "; the count", "@helper(float %x", "i32 7,", "ret void"] {
        let text = &MODULE[..MODULE.find(last).unwrap() + last.len()];
        assert_eq!(errors(parse, text), [(text.lines().count(), StopsEarly)], "after `{last}`");
    }
}

#[test]
fn brackets_without_end_do_not_overflow_the_stack() {
    let text = MODULE.replace("{ i32, float }", &"{".repeat(100_000));
    assert_eq!(errors(parse, &text), [(3, TooDeep)]);
}

#[test]
fn damaged_text_loses_nothing() {
    assert_lossless(parse, MODULE, is_blanks_and_comments);
}
