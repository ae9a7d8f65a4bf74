use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Instruction, Operand};
use rustc_hash::FxHashMap;

use crate::analysis::ir::{Module, Site};
use crate::fix::{Fix, Piece};
use crate::report::Severity;
use crate::rules::{Check, Phase, Rewrite, Rule};
use crate::text::lossy;

pub(crate) const RULE: Rule = Rule {
    id: "stack-atomic",
    title: "An atomic on a stack variable",
    repairs: true,
    rejection: "State space incorrect for instruction 'atom'",
    explanation: "A GPU keeps the stack in local memory, which has no atomics. ptxas rejects one where llc has found \
        out that the address is local, and otherwise it faults when it runs.\n\n\
        No other thread can reach that memory, so a plain load and store give the same result, and take its place. \
        ptxfix sees this only where the same function has the variable's `alloca`.",
    example: ir_example!(
        "define ptx_kernel void @swap(ptr %out, i32 %expected) {
  %own = alloca i32
  store i32 1, ptr %own
  %result = cmpxchg ptr %own, i32 %expected, i32 2 monotonic monotonic
  store { i32, i1 } %result, ptr %out
  ret void
}
"
    ),
    options: "",
    messages: &[&["State space incorrect for instruction 'atom'"]],
    checks: &[(Phase::Lowering, Check::Rewrite(check))],
};

fn check(pass: &mut Rewrite<'_, '_>) {
    let (module, text) = (pass.module, pass.module.text);
    let updates = Vec::from_iter(module.sites_of(&["cmpxchg", "atomicrmw"]));
    for updates in updates.chunk_by(|one, next| one.function == next.function) {
        let function = updates[0].function.map(|index| &module.functions[index as usize]);
        let Some(function) = function.filter(|found| found.has_alloca) else { continue };
        let origins = Origins::new(module, module.sites_beside(updates[0]));
        for site in updates {
            let Some(found) = module.instruction_at(site.statement) else { continue };
            if !origins.is_on_stack(found.operands[0].value.span.of(text)) {
                continue;
            }
            // llc itself lowers an `atomicrmw` that it knows to be local, and knows nothing without optimization.
            let opcode = found.opcode.of(text);
            let fails = opcode == b"cmpxchg" && module.attribute(function, "optnone").is_none();
            let severity = if fails { Severity::Error } else { pass.cx.severity_of_doubt() };
            let message = format!("this `{}` is on the stack, where a GPU has no atomics", lossy(opcode));
            let finding = RULE.finding(severity, found.opcode, message).about(opcode);
            let plain = plain(pass, Span::new(site.statement as usize, found.body.end()), &found);
            pass.out.add(match plain {
                Some(fix) => finding.repair("now a load and a store", fix),
                None => finding.advise("use a load and a store"),
            });
        }
    }
}

/// The pointer that each pointer of a function is derived from. An `alloca` has none.
struct Origins<'a>(FxHashMap<&'a [u8], Option<&'a [u8]>>);

impl<'a> Origins<'a> {
    fn new(module: &Module<'a>, sites: &[Site]) -> Self {
        let text = module.text;
        let origin = |site: &Site| {
            let opcode = site.opcode.of(text);
            let derives = matches!(opcode, b"getelementptr" | b"bitcast" | b"addrspacecast");
            let found = (derives || opcode == b"alloca").then(|| module.instruction_at(site.statement))??;
            Some((found.result?.of(text), derives.then(|| found.operands[0].value.span.of(text))))
        };
        Self(sites.iter().filter_map(origin).collect())
    }

    fn is_on_stack(&self, pointer: &[u8]) -> bool {
        let chain = std::iter::successors(self.0.get(pointer), |from| self.0.get((**from)?));
        // In unreachable code, a pointer may be derived from itself.
        chain.take(self.0.len()).any(Option::is_none)
    }
}

/// Nothing for an operation that is rare on the stack.
fn plain(pass: &mut Rewrite<'_, '_>, statement: Span, found: &Instruction) -> Option<Fix> {
    let text = pass.module.text;
    let whole = |operand: &Operand| lossy(operand.type_span.to(operand.value.span).of(text));
    let (pointer, of) = (whole(&found.operands[0]), found.operands[1].of.to_string());
    let given = lossy(found.operands[1].value.span.of(text));
    let alignment = found.alignment.map_or(String::new(), |bytes| format!(", align {bytes}"));
    let operation = lossy(found.modifiers.iter().rev().nth(1)?.of(text));

    let mut lines = Vec::new();
    let mut emit = |instruction: String| {
        let name = pass.redirects.temporary();
        lines.push(format!("{name} = {instruction}"));
        name
    };
    let old = emit(format!("load {of}, {pointer}{alignment}"));
    let mut result = format!("bitcast {of} {old} to {of}");
    let new = match (&operation[..], found.operands.get(2)) {
        (_, Some(wanted)) => {
            let (is_same, pair) = (emit(format!("icmp eq {of} {old}, {given}")), format!("{{ {of}, i1 }}"));
            let half = emit(format!("insertvalue {pair} undef, {of} {old}, 0"));
            result = format!("insertvalue {pair} {half}, i1 {is_same}, 1");
            emit(format!("select i1 {is_same}, {}, {of} {old}", whole(wanted)))
        }
        ("xchg", _) => given,
        ("add" | "sub" | "and" | "or" | "xor" | "fadd" | "fsub", _) => {
            emit(format!("{operation} {of} {old}, {given}"))
        }
        ("nand", _) => {
            let both = emit(format!("and {of} {old}, {given}"));
            emit(format!("xor {of} {both}, -1"))
        }
        ("max" | "min" | "umax" | "umin", _) => {
            let sign = if operation.starts_with('u') { 'u' } else { 's' };
            let order = if operation.ends_with("max") { "gt" } else { "lt" };
            let stays = emit(format!("icmp {sign}{order} {of} {old}, {given}"));
            emit(format!("select i1 {stays}, {of} {old}, {of} {given}"))
        }
        _ => return None,
    };
    let line_break = pass.redirects.line_break(statement);
    lines.extend([format!("store {of} {new}, {pointer}{alignment}"), String::new()]);
    let assignment = Piece::Source(Span::new(statement.start(), found.body.start()));
    Some(Fix::rewriting(
        statement,
        [Piece::literal(lines.join(&line_break)), assignment, Piece::literal(result)],
    ))
}
