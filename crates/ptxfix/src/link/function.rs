//! Copies the body of a function, without the code that `__nvvm_reflect` leaves dead, and without debug info.

use ptxfix_ir::{LocalId, LocalKind};
use ptxfix_syntax::Span;
use ptxfix_syntax::ir::Opcode;

use super::Linker;
use super::fold::{Folded, is_marker};
use super::statement::Edits;
use crate::analysis::ir::{Body, InstructionRef, Module};

impl Linker<'_> {
    /// The lines between the braces of a library's function, given its index.
    pub(super) fn copy_body(&mut self, library: usize, index: usize) -> String {
        let source = &self.libraries[library];
        let body = source.body_at(source.functions[index].body);
        let folded = Folded::new(source, body, self.answers);
        let names = new_names(source, body, &folded);
        let mut edits = edits_of_locals(body, &names);
        let mut text = String::new();
        for (number, block) in body.blocks.iter().enumerate().filter(|&(number, _)| folded.is_live[number]) {
            let label = &names[block.label][1..];
            match (number, body.locals[block.label].number) {
                (0, Some(_)) => {}
                (0, None) => text += &format!("{label}:\n"),
                _ => text += &format!("\n{label}:\n"),
            }
            for instruction in block.statements.clone().filter_map(|index| body.instruction(index)) {
                let decided = folded.decided.get(&number).filter(|_| instruction.opcode.is_terminator());
                if let Some(&only) = decided {
                    text += &format!("  br label {}\n", names[body.blocks[only].label]);
                } else if !is_dropped(source, instruction, &folded) {
                    let mut edits = std::mem::take(&mut edits[instruction.index]);
                    drop_dead_edges(instruction, &folded, &mut edits);
                    inline_tanh(source, instruction, &mut edits);
                    if instruction.is_asm() {
                        self.follow_asm(library, instruction.span);
                    }
                    text += &format!("  {}\n", self.copy_statement(library, instruction.statement, edits));
                }
            }
        }
        text
    }
}

/// The markers of lifetimes are only hints, and have another signature from LLVM 22 on, under the same name.
fn is_dropped(library: &Module, instruction: InstructionRef, folded: &Folded) -> bool {
    is_marker(library, instruction)
        || instruction.local().is_some_and(|local| folded.constants.contains_key(&local))
}

/// `__nv_fast_tanhf` calls an intrinsic that only libNVVM has. It stands for one instruction.
fn inline_tanh(library: &Module, instruction: InstructionRef, edits: &mut Edits) {
    let is_tanh = library
        .callee(&instruction)
        .is_some_and(|callee| callee.text() == Some(b"llvm.nvvm.tanh.approx.f32"));
    if let Some(call) = instruction.call.as_ref().filter(|_| is_tanh) {
        edits.replace(call.callee.span, r#"asm "tanh.approx.f32 $0, $1;", "=f,f""#);
    }
}

/// What each local is spelled as in the copy. The numbered ones that stay are numbered anew, and a folded one is a literal.
fn new_names(library: &Module, body: &Body, folded: &Folded) -> Vec<String> {
    let mut numbers = 0..;
    let name = |id: LocalId| {
        let local = &body.locals[id];
        let block = match local.kind {
            LocalKind::Parameter => Some(0),
            LocalKind::Block(block) => Some(block),
            LocalKind::Result(index) => body.instruction(index).map(InstructionRef::block),
        };
        let is_live = block.and_then(|block| folded.is_live.get(block)) == Some(&true);
        match folded.constants.get(&id) {
            Some(value) => value.to_string(),
            None if is_live && local.number.is_some() => format!("%{}", numbers.next().unwrap_or(0)),
            None => local.spelled(library.text),
        }
    };
    (0..body.locals.len()).map(name).collect()
}

/// For each statement, the edits that give the locals in it their new names.
fn edits_of_locals(body: &Body, names: &[String]) -> Vec<Edits> {
    let mut edits = Vec::from_iter(body.statements.iter().map(|_| Edits::default()));
    for (id, (local, name)) in body.locals.iter().zip(names).enumerate() {
        body.uses(id).iter().for_each(|found| edits[found.statement].replace(found.span, name));
        if let (LocalKind::Result(statement), Some(token)) = (local.kind, local.name) {
            edits[statement].replace(token, name);
        }
    }
    edits
}

/// Leaves a `phi` only the values from the edges that remain. A decided `switch` has one edge where it may have had several.
fn drop_dead_edges(phi: InstructionRef, folded: &Folded, edits: &mut Edits) {
    if phi.opcode != Opcode::Phi {
        return;
    }
    let (mut seen, mut reached, mut gap) = (Vec::new(), phi.type_span.end(), " [ ");
    for [value, label] in phi.operands.as_chunks().0 {
        let Some(from) = phi.body.block_of(&label.value) else { continue };
        if folded.has_edge(from, phi.block()) && !(folded.decided.contains_key(&from) && seen.contains(&from))
        {
            edits.replace(Span::new(reached, value.value.span.start()), gap);
            (reached, gap) = (label.value.span.end(), " ], [ ");
            seen.push(from);
        }
    }
    edits.replace(Span::new(reached, phi.span.end()), " ]");
}
