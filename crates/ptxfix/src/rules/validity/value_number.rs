use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Parser, StatementKind, Type, Value, ValueKind, lex};
use rustc_hash::FxHashMap;

use crate::analysis::ir::{Module, Name, Numbering};
use crate::fix::{Finding, Fix};
use crate::rules::{Check, Phase, Rewrite, Rule};
use crate::target::dialects::Form;
use crate::text::quoted;

pub(crate) const RULE: Rule = Rule {
    id: "value-number",
    title: "Numbered values that are out of order",
    repairs: true,
    rejection: "instruction expected to be numbered '%2' or greater",
    explanation: "The numbers of a function count up through its parameters, its blocks and its values. One without a name \
        takes a number too, such as the first block, or a call whose result is not used. Releases before 18 also \
        allow no gap, and those before 19 none among the globals.\n\n\
        ptxfix numbers them again, with each use. It does not where a number is defined twice or not at all.",
    example: ir_example!(
        "define ptx_kernel void @bump(ptr %0) {
  %1 = load i32, ptr %0
  %2 = add i32 %1, 1
  store i32 %2, ptr %0
  ret void
}
"
    ),
    options: "",
    messages: &[&["error: {} expected to be numbered"]],
    checks: &[(Phase::Structure, Check::Rewrite(check))],
};

fn check(pass: &mut Rewrite<'_, '_>) {
    let module = pass.module;
    if pass.cx.is_excerpt {
        return;
    }
    let reader = pass.cx.reader(module);
    let lacks = |form: Form| reader.is_some_and(|reader| !form.releases().has(reader.release));
    let names_blocks = || memchr::memmem::find(module.text, b"blockaddress").is_some();
    let can_renumber = module.validity.numberings.is_empty() || !names_blocks();
    for numbering in
        module.validity.numberings.iter().filter(|found| found.setback.is_some() || lacks(Form::VALUE_GAP))
    {
        // A number that is too high shows only at the next one, unless the release has no gaps.
        let wrong = Vec::from_iter(
            numbering
                .gap
                .into_iter()
                .chain(numbering.setback)
                .map(|(at, expected)| misplaced(module, at, expected)),
        );
        if numbering.is_sound && can_renumber {
            let repaired = wrong.into_iter().map(|finding| finding.advise("the function is numbered again"));
            pass.out.add_together(repaired.collect(), renumbered(module, numbering));
        } else {
            pass.out.add_all(wrong);
        }
    }
    globals(pass, lacks(Form::GLOBAL_GAP));
}

fn misplaced(module: &Module<'_>, at: Span, expected: u32) -> Finding {
    let name = at.of(module.text);
    RULE.error(at, format!("{} stands where the next number is {expected}", quoted(name))).about(name)
}

fn renumbered(module: &Module<'_>, numbering: &Numbering) -> Fix {
    let text = module.text;
    // By the old number, and by whether it is a block's. A spelled number goes before one that is only implied.
    let mut numbers = FxHashMap::default();
    for is_spelled in [false, true] {
        let values = numbering.values.iter().zip(0_u32..).filter(|(value, _)| value.is_spelled == is_spelled);
        numbers.extend(values.map(|(value, new)| ((value.number, value.is_block), new)));
    }
    let mut fix = Fix::default();
    let mut respell = |token: Span, is_block: bool| {
        let digits = if text[token.start()] == b'%' {
            Span::new(token.start() + 1, token.end())
        } else {
            Span::new(token.start(), token.end() - 1)
        };
        if let Some(new) = lex::number(digits.of(text)).and_then(|old| numbers.get(&(old, is_block))) {
            fix.replace(digits, new.to_string());
        }
    };
    let mut parser = Parser::starting_at(text, numbering.function);
    while let Some(statement) = parser.next() {
        let (mut operands, mut callee): (&[_], Option<&Value>) = (&[], None);
        match &statement.kind {
            StatementKind::Function(header) => {
                header.parameters.iter().filter_map(|found| found.name).for_each(|name| respell(name, false))
            }
            StatementKind::Label => respell(statement.span, true),
            StatementKind::Instruction(instruction) => {
                instruction.result.into_iter().for_each(|name| respell(name, false));
                (operands, callee) =
                    (&instruction.operands, instruction.call.as_ref().map(|call| &call.callee));
            }
            StatementKind::FunctionEnd => break,
            _ => {}
        }
        let uses = operands
            .iter()
            .chain(&parser.details().operands)
            .map(|operand| (&operand.value, operand.of == Type::Keyword("label")));
        for (value, is_block) in uses.chain(callee.map(|callee| (callee, false))) {
            if let ValueKind::Local = value.kind {
                respell(value.span, is_block);
            }
        }
    }
    fix
}

fn globals(pass: &mut Rewrite<'_, '_>, lacks_gaps: bool) {
    let (module, numbered) = (pass.module, pass.module.numbered_globals());
    let old = Vec::from_iter(
        numbered
            .iter()
            .filter_map(|symbol| if let Name::Number(old) = symbol.name { Some(old) } else { None }),
    );
    let wrong = match old.windows(2).position(|pair| pair[0] > pair[1]) {
        Some(before) => Some((before + 1, old[before].saturating_add(1))),
        None => old
            .iter()
            .zip(0..)
            .position(|(&old, new)| old != new)
            .map(|index| (index, index as u32))
            .filter(|_| lacks_gaps),
    };
    let Some((index, expected)) = wrong else { return };
    let finding = misplaced(module, numbered[index].span(), expected);
    // One that is used and not declared could come to mean another.
    if module.symbols.iter().any(|symbol| symbol.text().is_none() && symbol.declaration.is_none()) {
        pass.out.add(finding);
        return;
    }
    let mut fix = Fix::default();
    for (new, symbol) in numbered.iter().enumerate() {
        let mentions = symbol.references.iter().map(|found| found.span).chain([symbol.span()]);
        mentions.for_each(|name| fix.replace(name, format!("@{new}")));
    }
    pass.out.add(finding.repair("the globals are numbered again", fix));
}
