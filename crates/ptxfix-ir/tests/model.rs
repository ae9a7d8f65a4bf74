//! The model's own promises.

use ptxfix_ir::{Cfg, Items, Module, Spread};
use ptxfix_syntax::Span;

const ON_ONE_CORE: Spread<'static> = &|functions, summarize| summarize(functions);

const MODULE: &str = r#"target triple = "nvptx64-nvidia-cuda"
%pair = type { i32, float }
@table = global [2 x ptr] [ptr @first, ptr getelementptr (i8, ptr @table, i32 8)], section "data", align 8
define fastcc { i32, i1 } @first(ptr byval(%pair) %p, i32 %n) #0 {
entry:
  %x = load atomic i32, ptr %p monotonic, align 4, !range !0
  call void asm "mov.b32 $0, 1;", "n"(i32 1)
  br i1 true, label %left, label %right
left:
  br label %join
right:
  %y = add i32 %x, %missing
  br i1 false, label %join, label %right
join:
  ret { i32, i1 } undef
dead:
  br label %join
}
define void @short() { ret void }
define void @last(i32 %0) {
  %5 = call i64 @llvm.abs.i64(i32 %0, i1 true)
  store i24 1, ptr @table
}
declare i64 @llvm.abs.i64(i64, i1)
attributes #0 = { nounwind "target-cpu"="sm_80" memory(argmem: read) }
!0 = !{i32 0, i32 4}
!1 = !{ptr @last, !"kernel", i32 1}
"#;

#[test]
fn items_after_an_edit_are_those_of_a_fresh_reading() {
    let described = |text: &[u8], items: &Items| {
        let module = Module::new(text, items);
        let mentions = Vec::from_iter(
            module
                .symbols
                .iter()
                .flat_map(|symbol| &symbol.references)
                .map(|mention| (mention.span, mention.statement, mention.function)),
        );
        let statements = Vec::from_iter(
            module
                .outline()
                .map(|statement| format!("{statement:?}"))
                .chain(module.atomics().map(|atomic| format!("{atomic:?}"))),
        );
        format!(
            "{:?}",
            (statements, mentions, &module.syntax_errors, &module.verification, &module.inline_asm)
        )
    };
    let insertions =
        ["", " ", "\n", "}", "{", "\"", "; ", "/*", "\n%pair = type { i64 }\n", "\ndefine void @new() {\n"];
    for (at, inserted) in (0..MODULE.len() - 3).flat_map(|at| insertions.map(|inserted| (at, inserted))) {
        let removed = Span::new(at, at + if inserted.is_empty() { 3 } else { 0 });
        let edited = [&MODULE[..at], inserted, &MODULE[removed.end()..]].concat();
        let (text, before) = (edited.as_bytes(), Items::read(MODULE.as_bytes(), ON_ONE_CORE));
        let after = before.after_edits(text, &[(removed, inserted.len())], ON_ONE_CORE);
        assert!(described(text, &after) == described(text, &Items::read(text, ON_ONE_CORE)), "{edited}");
    }
}

#[test]
fn a_function_on_one_line_does_not_take_the_next_one_along() {
    let items = Items::read(MODULE.as_bytes(), ON_ONE_CORE);
    let module = Module::new(MODULE.as_bytes(), &items);
    let sizes = module.functions.iter().map(|function| module.body_at(function.body).instructions().count());
    assert_eq!(Vec::from_iter(sizes), [8, 1, 2]);
}

#[test]
fn a_body_has_uses_edges_and_dominators() {
    let items = Items::read(MODULE.as_bytes(), ON_ONE_CORE);
    let module = Module::new(MODULE.as_bytes(), &items);
    let body = module.body_at(module.functions[0].body);
    let loaded = body.instructions().next().unwrap().local().unwrap();
    assert_eq!(Vec::from_iter(body.uses(loaded).iter().map(|found| module.spelling(found.span))), [b"%x"]);

    let cfg = Cfg::new(body);
    assert_eq!(cfg.predecessors[3], [1, 2, 4]);
    assert_eq!(cfg.back_edges(), [(2, 2)]);
    let dominators = cfg.dominators();
    let of_block = |block| Vec::from_iter((0..4).filter(|&other| dominators.dominates(other, block)));
    assert_eq!([0, 1, 2, 3].map(of_block), [vec![0], vec![0, 1], vec![0, 2], vec![0, 3]]);
}
