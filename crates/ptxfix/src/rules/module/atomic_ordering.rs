use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Instruction, Scalar, Signature, Type, lex};

use crate::analysis::ir::Atomic;
use crate::convert;
use crate::fix::{Finding, Fix};
use crate::report::Severity;
use crate::rules::{Check, IrPass, Phase, Rewrite, Rule};
use crate::target::dialects::NEWEST;
use crate::text::{lossy, quoted};

pub(crate) const RULE: Rule = Rule {
    id: "atomic-ordering",
    title: "A fence, or an ordered atomic",
    repairs: true,
    rejection: "AtomicFence",
    explanation: "Before release 22, llc cannot lower `fence`, or an atomic load or store that is stronger than \
        `monotonic`, and it silently drops the ordering of a `cmpxchg`. llc 22 has these orderings from sm_70 on, \
        and only for the scopes of a GPU.\n\n\
        A fence becomes `llvm.nvvm.membar`, which is sequentially consistent, for its own scope or the next wider one. An \
        ordered access becomes `monotonic`, with that barrier before it if it releases and after it if it acquires. So \
        nothing is weakened.\n\n\
        Every llc drops the ordering of an `atomicrmw` that is one instruction. clang writes `seq_cst` for CUDA's \
        `atomicAdd`, which promises no ordering, so barriers there would only cost time. They wait for \
        `--allow atomic-ordering`. A host means its orderings, so a retargeted module always gets them. Its `fadd` on \
        `float` becomes a loop, since the GPU's instruction takes subnormal values for zeros.\n\n\
        An atomic that is aligned to less than its size has no repair. llc 14 also lacks those below 32 bits, and \
        `nand` and `fsub`.",
    example: ir_example!(
        "define ptx_kernel void @publish(ptr %flag) {\n  fence seq_cst\n  store atomic i32 1, ptr %flag monotonic, align 4\n  ret void\n}\n"
    ),
    options: "--llvm 19",
    messages: &[&[
        "Cannot select: {} = Atomic{math}",
        "Cannot select: {} = AtomicFence",
        "Cannot select: {} = AtomicLoad",
        "Cannot select: {} = AtomicStore",
        "Cannot select: {} = AtomicCmpSwap",
        "Atomics need scope",
        "Cannot generate unaligned atomic",
        "unsupported atomic",
        "NVPTX backend does not support syncscope",
        "PTX does not support \"atomic\" for orderings",
        "Unresolved extern function '__atomic_",
    ]],
    checks: &[
        (Phase::Lowering, Check::Rewrite(keep_subnormals)),
        (Phase::Calls, Check::Ir(check)),
        (Phase::Checks, Check::Ir(narrowed_scopes)),
    ],
};

/// `atom.add.f32` flushes subnormals. llc makes a loop of the equal `fsub`, which keeps them.
fn keep_subnormals(pass: &mut Rewrite<'_, '_>) {
    let (module, text) = (pass.module, pass.module.text);
    for (site, update) in
        module.instructions(module.sites_of(&["atomicrmw"]).filter(|_| pass.cx.is_retargeted))
    {
        let (Some(atomic), Some(value)) = (Atomic::read(text, &update), update.operands.get(1)) else {
            continue;
        };
        if atomic.operation.of(text) != b"fadd" || value.of != Type::scalar(Scalar::Float) {
            continue;
        }
        let start = Span::at(site.statement as usize);
        let (negated, line_break) = (pass.redirects.temporary(), pass.redirects.line_break(start));
        let operand = lex::spelled(value.value.span.of(text));
        let mut fix = Fix::replacing(start, format!("{negated} = fneg float {operand}{line_break}"));
        fix.replace(atomic.operation, "fsub");
        fix.replace(value.value.span, negated);
        let finding =
            RULE.error(atomic.operation, "a GPU's atomic addition takes a subnormal `float` for zero");
        pass.out
            .add(finding.about("atomicrmw").repair("now subtracts the negated value, which is a loop", fix));
    }
}

fn check(pass: &mut IrPass<'_, '_>) {
    let (cx, module, text) = (pass.cx, pass.module, pass.module.text);
    // Where ptxfix moves a module to another target or toolchain, it is the one who would lose the ordering.
    let is_moved = cx.is_retargeted || pass.out.will_convert && !(cx.options.nvvm && module.is_for_libnvvm());
    let (mut dropped, mut fix_of_dropped, mut barriers) = (Vec::new(), Fix::default(), Vec::new());
    let accesses = module.sites_of(&["load", "store", "fence", "cmpxchg", "atomicrmw"]);
    for (site, instruction) in module.instructions(accesses.filter(|site| site.has_modifiers)) {
        // `wide-arithmetic` has those of more than 64 bits.
        let Some(atomic) = Atomic::read(text, &instruction).filter(|atomic| atomic.of.bits() <= 64) else {
            continue;
        };
        let Some(statement) = module.statement_at(site.statement).map(|found| found.span) else { continue };
        if let Some(finding) = beyond_repair(pass, &atomic, &instruction) {
            pass.out.add(finding.about(atomic.opcode));
        } else if let Some((severity, message)) = fault(pass, &atomic) {
            let how = match atomic.opcode {
                b"fence" => format!("now calls `{}`", atomic.barrier()),
                _ if atomic.orderings.is_empty() => "now has the widest scope".to_owned(),
                _ => format!("now `monotonic`, beside `{}`", atomic.barrier()),
            };
            let finding = RULE.finding(severity, site.opcode, message).about(atomic.opcode);
            let finding = finding.repair(how, lowered(pass, &atomic, statement, &instruction));
            if pass.out.add(if is_moved { finding.requested() } else { finding })
                && !atomic.orderings.is_empty()
            {
                barriers.push((atomic.barrier(), site.opcode));
            }
        } else if !atomic.orderings.is_empty() && atomic.is_one_instruction(pass.capability()) {
            dropped.push((atomic.barrier(), site.opcode));
            fix_of_dropped.append(lowered(pass, &atomic, statement, &instruction));
        }
    }
    if let Some(&(_, first)) = dropped.first() {
        let finding = RULE.note(first, "llc drops the ordering of each `atomicrmw` that is one instruction");
        let finding = finding.covering(dropped.iter().map(|&(_, at)| at));
        let finding = finding.repair("kept by barriers, which cost time", fix_of_dropped);
        if pass.out.add(if cx.is_retargeted { finding.requested() } else { finding.guess_if(true) }) {
            barriers.append(&mut dropped);
        }
    }
    for (name, at) in barriers {
        pass.redirects.gain(name, &Signature { result: Type::Void, parameters: Vec::new() }, &[at]);
    }
}

/// Reports the first compare-and-swap of the system's scope that is not converted, and that llc may narrow.
fn narrowed_scopes(pass: &mut IrPass<'_, '_>) {
    let (cx, module) = (pass.cx, pass.module);
    let may_narrow = match cx.reader(module) {
        Some(reader) => !reader.has_atomic_scopes() && !pass.out.will_convert && !module.is_for_libnvvm(),
        None => module.validity.readers.releases().first < NEWEST,
    };
    let capability = cx.built_capability(module);
    let mut updates = module.instructions(module.sites_of(&["atomicrmw", "cmpxchg"]).filter(|_| may_narrow));
    let is_narrowed = |update: &Instruction| {
        Atomic::read(module.text, update).is_some_and(|atomic| atomic.is_system_swap(capability))
    };
    let Some((site, _)) = updates.find(|(_, update)| is_narrowed(update)) else { return };
    let message = "before release 22, llc narrows this atomic from the system's scope to the GPU's";
    let help = match cx.reader(module) {
        Some(_) => "without `--minimal`, the scope is kept",
        None => "with `--llvm`, the scope is kept for that release",
    };
    pass.out.add(RULE.note(site.opcode, message).advise(help));
}

fn beyond_repair(pass: &IrPass<'_, '_>, atomic: &Atomic<'_>, instruction: &Instruction) -> Option<Finding> {
    let (at, bits, llc) = (instruction.opcode, atomic.of.bits(), pass.readers());
    if instruction.alignment.is_some_and(|bytes| bytes < bits / 8)
        && (!atomic.is_update() || llc.may_reach(16))
    {
        let message =
            "this atomic is aligned to less than its size, and a GPU has no library to do it with a lock";
        return Some(RULE.error(at, message).advise(format!("align it to {} bytes", bits / 8)));
    }
    // A chosen reader gets a loop.
    let is_lacking = bits < 32 || matches!(atomic.operation.of(pass.module.text), b"nand" | b"fsub");
    (atomic.is_update()
        && is_lacking
        && llc.may_predate(16)
        && !(pass.out.will_convert && pass.cx.runs(convert::NEWER)))
    .then(|| {
        RULE.error(at, format!("llc 14 has no such `{}` on `{}`", lossy(atomic.opcode), atomic.of))
            .advise("name your release with `--llvm`: 14 and 15 get a loop around a 32-bit `cmpxchg`")
            .remedied_by("llvm", 22)
    })
}

fn fault(pass: &IrPass<'_, '_>, atomic: &Atomic<'_>) -> Option<(Severity, String)> {
    let (llc, text, opcode) = (pass.readers(), pass.module.text, lossy(atomic.opcode));
    let ordered =
        atomic.orderings.first().map(|word| format!("a `{opcode}` with `{}` ordering", lossy(word.of(text))));
    let has_scope = matches!(atomic.scope, b"" | b"block" | b"device")
        || atomic.scope == b"cluster" && pass.capability() >= 90;
    let (is_update, is_native) = (atomic.is_update(), atomic.is_one_instruction(pass.capability()));
    Some(match ordered {
        Some(ordered) if !is_update && llc.may_predate(22) => {
            (Severity::Error, format!("llc before 22 cannot lower {ordered}"))
        }
        _ if !has_scope && !is_native && llc.may_reach(22) => (
            Severity::Error,
            format!("llc has no `{opcode}` for the scope {} on this GPU", quoted(atomic.scope)),
        ),
        Some(ordered) if matches!(atomic.opcode, b"load" | b"store") && pass.capability() < 70 => {
            (Severity::Error, format!("llc cannot lower {ordered} for a GPU before sm_70"))
        }
        Some(ordered) if is_update && !is_native && (llc.may_predate(22) || pass.capability() < 70) => {
            (Severity::Note, format!("before release 22, or before sm_70, llc makes {ordered} a relaxed one"))
        }
        _ => return None,
    })
}

/// Makes an atomic a relaxed one between barriers, or a fence a barrier.
fn lowered(pass: &IrPass<'_, '_>, atomic: &Atomic<'_>, statement: Span, instruction: &Instruction) -> Fix {
    let (text, call) = (pass.module.text, format!("call void @{}()", atomic.barrier()));
    if atomic.opcode == b"fence" {
        return Fix::replacing(instruction.body, call);
    }
    let line_break = pass.redirects.line_break(statement);
    let mut fix = Fix::default();
    if atomic.releases() {
        fix.insert(statement.start(), format!("{call}{line_break}"));
    }
    if atomic.acquires() {
        fix.insert(statement.end(), format!("{line_break}{call}"));
    }
    atomic.orderings.iter().for_each(|&word| fix.replace(word, "monotonic"));
    // The widest scope is the one that has no name.
    if let (Some(last), Some(scope)) = (instruction.operands.last(), instruction.scope)
        && !matches!(atomic.scope, b"block" | b"device")
    {
        let close = lex::token(text, scope.end() + 1).span;
        fix.delete(Span::new(last.value.span.end(), close.end()));
    }
    fix
}
