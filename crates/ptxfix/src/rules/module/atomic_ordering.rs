use ptxfix_syntax::Span;
use ptxfix_syntax::ir::{Instruction, Scalar, Signature, Type, lex};

use crate::convert;
use crate::fix::{Finding, Fix};
use crate::report::Severity;
use crate::rules::{Check, IrPass, Phase, Rule};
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
        `--allow atomic-ordering`.\n\n\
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
    checks: &[(Phase::Calls, Check::Ir(check))],
};

/// An instruction with an ordering.
struct Atomic<'a> {
    statement: Span,
    instruction: Instruction,
    opcode: &'a [u8],
    /// The words that are stronger than `monotonic`.
    orderings: Vec<Span>,
    scope: &'a [u8],
    /// What it loads or stores. A pointer counts as an `i64`.
    of: Scalar,
}

fn check(pass: &mut IrPass<'_, '_>) {
    let (module, text) = (pass.module, pass.module.text);
    let (mut dropped, mut fix_of_dropped, mut barriers) = (Vec::new(), Fix::default(), Vec::new());
    let accesses = module.sites_of(&["load", "store", "fence", "cmpxchg", "atomicrmw"]);
    for (site, instruction) in module.instructions(accesses.filter(|site| site.has_modifiers)) {
        let Some(atomic) = Atomic::new(pass, site.statement, instruction) else { continue };
        if let Some(finding) = beyond_repair(pass, &atomic) {
            pass.out.add(finding.about(atomic.opcode));
        } else if let Some((severity, message)) = fault(pass, &atomic) {
            let how = match atomic.opcode {
                b"fence" => format!("now calls `{}`", atomic.barrier()),
                _ if atomic.orderings.is_empty() => "now has the widest scope".to_owned(),
                _ => format!("now `monotonic`, beside `{}`", atomic.barrier()),
            };
            let finding = RULE.finding(severity, site.opcode, message).about(atomic.opcode);
            if pass.out.add(finding.repair(how, atomic.lowered(pass))) && !atomic.orderings.is_empty() {
                barriers.push((atomic.barrier(), site.opcode));
            }
        } else if site.opcode.of(text) == b"atomicrmw"
            && !atomic.orderings.is_empty()
            && atomic.is_one_instruction(text)
        {
            dropped.push((atomic.barrier(), site.opcode));
            fix_of_dropped.append(atomic.lowered(pass));
        }
    }
    if let Some(&(_, first)) = dropped.first() {
        let finding = RULE.note(first, "llc drops the ordering of each `atomicrmw` that is one instruction");
        let finding = finding.covering(dropped.iter().map(|&(_, at)| at));
        if pass.out.add(finding.guess("kept by barriers, which cost time", fix_of_dropped)) {
            barriers.append(&mut dropped);
        }
    }
    for (name, at) in barriers {
        pass.redirects.gain(name, &Signature { result: Type::Void, parameters: Vec::new() }, &[at]);
    }
}

fn beyond_repair(pass: &IrPass<'_, '_>, atomic: &Atomic<'_>) -> Option<Finding> {
    let (at, bits, llc) = (atomic.instruction.opcode, atomic.of.bits(), pass.readers());
    let is_update = matches!(atomic.opcode, b"cmpxchg" | b"atomicrmw");
    if atomic.instruction.alignment.is_some_and(|bytes| bytes < bits / 8) && (!is_update || llc.may_reach(16))
    {
        let message =
            "this atomic is aligned to less than its size, and a GPU has no library to do it with a lock";
        return Some(RULE.error(at, message).advise(format!("align it to {} bytes", bits / 8)));
    }
    // A chosen reader gets a loop.
    let is_lacking = bits < 32 || matches!(atomic.operation(pass.module.text), b"nand" | b"fsub");
    (is_update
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
    let is_native = atomic.opcode == b"atomicrmw" && atomic.is_one_instruction(text);
    let is_update = matches!(atomic.opcode, b"cmpxchg" | b"atomicrmw");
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

impl<'a> Atomic<'a> {
    /// Nothing for a plain access, or for a wide one, which has its own rule.
    fn new(pass: &IrPass<'a, '_>, start: u32, instruction: Instruction) -> Option<Self> {
        let text = pass.module.text;
        let words = || instruction.modifiers.iter().copied();
        let orderings = Vec::from_iter(
            words().filter(|word| matches!(word.of(text), b"acquire" | b"release" | b"acq_rel" | b"seq_cst")),
        );
        let is_atomic =
            !orderings.is_empty() || words().any(|word| matches!(word.of(text), b"monotonic" | b"unordered"));
        let opcode = instruction.opcode.of(text);
        let value = instruction.operands.get(usize::from(opcode != b"store")).map(|operand| &operand.of);
        let of = match instruction.of.as_ref().or(value) {
            Some(Type::Value(scalar, _)) => *scalar,
            _ => Scalar::Int(64),
        };
        if !is_atomic || of.bits() > 64 {
            return None;
        }
        let scope = instruction.scope.unwrap_or_default().of(text);
        Some(Self {
            statement: pass.module.statement_at(start)?.span,
            instruction,
            opcode,
            orderings,
            scope,
            of,
        })
    }

    /// The `add` of `atomicrmw add`.
    fn operation(&self, text: &'a [u8]) -> &'a [u8] {
        let mut words = self.instruction.modifiers.iter().rev().map(|word| word.of(text));
        words.nth(1).filter(|_| self.opcode == b"atomicrmw").unwrap_or_default()
    }

    /// Whether an `atomicrmw` needs no loop around a `cmpxchg`.
    fn is_one_instruction(&self, text: &'a [u8]) -> bool {
        match self.operation(text) {
            b"xchg" | b"add" | b"sub" | b"and" | b"or" | b"xor" | b"max" | b"min" | b"umax" | b"umin" => {
                self.of.bits() >= 32
            }
            b"uinc_wrap" | b"udec_wrap" => self.of.bits() == 32,
            operation => operation == b"fadd",
        }
    }

    fn barrier(&self) -> &'static str {
        match self.scope {
            b"singlethread" | b"block" => "llvm.nvvm.membar.cta",
            b"cluster" | b"device" => "llvm.nvvm.membar.gl",
            _ => "llvm.nvvm.membar.sys",
        }
    }

    fn lowered(&self, pass: &IrPass<'a, '_>) -> Fix {
        let (text, call) = (pass.module.text, format!("call void @{}()", self.barrier()));
        if self.opcode == b"fence" {
            return Fix::replacing(self.instruction.body, call);
        }
        let has = |words: &[&[u8]]| self.orderings.iter().any(|word| words.contains(&word.of(text)));
        let line_break = pass.redirects.line_break(self.statement);
        let mut fix = Fix::default();
        if has(&[b"release", b"acq_rel", b"seq_cst"]) {
            fix.insert(self.statement.start(), format!("{call}{line_break}"));
        }
        if has(&[b"acquire", b"acq_rel", b"seq_cst"]) && self.opcode != b"store" {
            fix.insert(self.statement.end(), format!("{line_break}{call}"));
        }
        self.orderings.iter().for_each(|&word| fix.replace(word, "monotonic"));
        // The widest scope is the one that has no name.
        if let (Some(last), Some(scope)) = (self.instruction.operands.last(), self.instruction.scope)
            && !matches!(self.scope, b"block" | b"device")
        {
            let close = lex::token(text, scope.end() + 1).span;
            fix.delete(Span::new(last.value.span.end(), close.end()));
        }
        fix
    }
}
