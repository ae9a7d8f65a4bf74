use ptxfix_ir::Setting;
use ptxfix_syntax::ir::lex;

use super::no_kernel::kernel_candidates;
use crate::analysis::graph;
use crate::analysis::ir::Module;
use crate::rules::prelude::*;
use crate::toolchain::TRIPLE;

pub(crate) const RULE: Rule = Rule {
    id: "host-triple",
    title: "IR for another target",
    repairs: true,
    rejection: "is not a recognized processor for this target",
    explanation: "A CUDA or OpenMP compiler writes one module for the host and one for the device. The host's has a CPU's \
        triple. The repairs here would break it, so by default none is made.\n\n\
        `--retarget` is for IR that was meant for the GPU. It changes the triple and the data layout to nvptx64's. llc \
        uses its own layout whatever the module says, so this is refused where offsets could move: for a 32-bit or \
        big-endian host, a wide integer that the host aligns otherwise, a `va_list` or the host's inline asm. With \
        `--kernel`, only what the kernel reaches counts. A request to Valgrind, which Zig's debug builds have, is \
        dropped, and so is the debug info of calls.\n\n\
        A retargeted program has to do what it did on the host. So what is only a warning in a GPU's own module, such as \
        an undefined variable, a constructor or a `thread_local`, is repaired or is an error, also under `--minimal`.",
    example: "target triple = \"x86_64-unknown-linux-gnu\"

define ptx_kernel void @fill(ptr %out) {
  store float 1.0, ptr %out
  ret void
}
",
    options: "--retarget",
    messages: &[&["is not a recognized processor for this target"]],
    checks: &[(Phase::Structure, Check::Rewrite(check))],
};

const DATA_LAYOUT: &str = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64";
/// The 64-bit little-endian hosts.
const ALIKE: [&str; 7] = ["x86_64", "amd64", "aarch64", "arm64", "powerpc64le", "riscv64", "loongarch64"];

/// Stops the run where the module is not for a GPU at all.
fn check(&mut Rewrite { cx, module, ref mut out, .. }: &mut Rewrite) {
    let Some(Setting { span, value: triple }) =
        module.triple.filter(|triple| !triple.value.is_empty() && !module.targets_nvptx())
    else {
        return;
    };
    if module.foreign_triple().is_none() {
        let finding =
            RULE.warning(span, format!("the triple is {}, not NVPTX", quoted(triple))).about(triple);
        out.add(finding.advise(format!("llc needs `-mtriple={TRIPLE}`")).unchecked());
        return;
    }
    let message = format!("this is host IR, or IR for another GPU: its triple is {}", quoted(triple));
    let finding = RULE
        .error(span, message)
        .about(triple)
        .stopping()
        .lasting_fix(format!("compile the source for `{TRIPLE}`"));
    let in_layout = difference_in_layout(module, triple);
    let difference = in_layout.map(str::to_owned).or_else(|| difference_in_code(module));
    // `--kernel` drops what the kernel does not reach, and the host's own code may be part of that.
    let may_go = difference.is_some() && in_layout.is_none() && cx.options.kernel.is_empty();
    let candidates = may_go.then(|| kernel_candidates(cx, module)).flatten();
    out.add(if !cx.options.retarget {
        let may_retarget = difference.is_none() || candidates.is_some();
        let finding = if may_retarget { finding.remedied_by("retarget", true) } else { finding };
        finding.advise("give the device's module, which `clang --cuda-device-only` writes, or --retarget if this one is meant for the GPU")
    } else if let Some((why, (_, names))) = difference.as_ref().zip(candidates) {
        let listed = listed(&Vec::from_iter(names.iter().map(quoted)), "or");
        let finding = finding.advise(format!(
            "{why}, so only a part of the module can be retargeted: give --kernel with {listed}, which drops what that does not reach"
        ));
        if let [only] = &names[..] { finding.remedied_by("kernel", only) } else { finding }
    } else if let Some(why) = difference {
        finding.advise(format!("it cannot be retargeted, since {why}; compile the source for nvptx64"))
    } else {
        let mut fix = Fix::replacing(span, TRIPLE);
        module.data_layout.into_iter().for_each(|layout| fix.replace(layout.span, DATA_LAYOUT));
        if module.has_debug_info() {
            without_call_sites(module, &mut fix);
        }
        if module.inline_asm.iter().any(|(asm, _)| is_valgrinds(module, asm.text)) {
            without_valgrind(module, &mut fix);
        }
        finding.repair(format!("changed to `{TRIPLE}`"), fix)
    });
}

/// A host's optimized debug info asks for a record of each call, and an older llc or libNVVM crashes on that.
fn without_call_sites(module: &Module, fix: &mut Fix) {
    for body in module.lower(module.items.iter().filter(|item| item.has_nodes()).map(|item| item.span)) {
        let nodes = body.statements.iter().flat_map(|statement| &statement.nodes);
        for field in nodes.flat_map(|node| &node.fields) {
            match field.words.iter().position(|&word| module.spelling(word) == b"DIFlagAllCallsDescribed") {
                Some(0) => fix.replace(field.words[0], "0"),
                Some(index) => fix.delete(Span::new(field.words[index - 1].end(), field.words[index].end())),
                None => {}
            }
        }
    }
}

/// A request to Valgrind, as Zig's debug builds have. Without Valgrind it gives its second operand.
fn is_valgrinds(module: &Module, asm: Span) -> bool {
    let asm = lex::decode(module.text, Span::new(asm.start() - 1, asm.end() + 1));
    let words = asm.split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.eq(b"rolq 3 rdi rolq 13 rdi rolq 61 rdi rolq 51 rdi xchgq rbx rbx".split(|&byte| byte == b' '))
}

fn without_valgrind(module: &Module, fix: &mut Fix) {
    for instruction in module.instructions(&[Opcode::Call]) {
        if let (Some(call), [_, default]) = (&instruction.call, &instruction.operands[..])
            && matches!(call.callee.kind, ValueKind::Asm { text, .. } if is_valgrinds(module, text))
        {
            let value = Piece::Source(default.value.span);
            fix.rewrite(instruction.span, [Piece::literal("bitcast i64 "), value, Piece::literal(" to i64")]);
        }
    }
}

/// Why all of a module's memory would be laid out otherwise on the GPU.
fn difference_in_layout(module: &Module, triple: &[u8]) -> Option<&'static str> {
    let says = |start: &str| module.layout_has(start);
    let is_known =
        ALIKE.iter().any(|host| triple.split(|&byte| byte == b'-').next() == Some(host.as_bytes()));
    let is_alike = is_known && !triple.ends_with(b"x32") && !triple.ends_with(b"ilp32");
    (!is_alike || says("E") || says("p:32") || says("p0:32") || says("i64:32") || says("f64:32"))
        .then_some("its pointers, its byte order or its alignments differ from nvptx64's")
}

/// What some function or variable has that would mean something else on the GPU.
fn difference_in_code(module: &Module) -> Option<String> {
    let widest = module.widest_laid_out();
    let in_module = match () {
        () if widest > 128 => {
            Some("the host and nvptx64 lay out an integer of more than 128 bits differently")
        }
        () if widest > 64 && !module.layout_has("i128:128") => {
            Some("the host may align the `i128` in a struct to 8 bytes, and nvptx64 aligns it to 16")
        }
        () if module.module_asm.iter().any(|&asm| is_hosts(module, asm)) => {
            Some("it has the host's inline asm")
        }
        () => None,
    };
    let in_function = || {
        let (id, what) = host_functions(module).next()?;
        Some(format!("{} {what}", quoted(module.telling_names(&[id]).first()?)))
    };
    in_module.map(str::to_owned).or_else(in_function)
}

fn is_hosts(module: &Module, asm: Span) -> bool {
    let text = module.spelling(asm);
    let is_ptx = text.trim_ascii().is_empty() || text.contains(&b';') && text.contains(&b'.');
    !is_ptx && !is_valgrinds(module, asm)
}

/// The functions that only the host can run, each with the reason.
fn host_functions<'m>(module: &'m Module) -> impl Iterator<Item = (SymbolId, &'static str)> + 'm {
    let starts = module.symbols.iter().filter(|symbol| symbol.starts_with("llvm.va_start"));
    let variadic =
        starts.flat_map(|symbol| symbol.uses()).map(|found| (found.function, "reads the host's `va_list`"));
    let asms = module.inline_asm.iter().filter(|(asm, _)| is_hosts(module, asm.text));
    let found = variadic.chain(asms.map(|&(_, function)| (function, "has the host's inline asm")));
    found.filter_map(|(function, what)| Some((module.functions[function? as usize].symbol, what)))
}

/// In a host's module, the symbols that lead to a function that only the host can run.
pub(super) fn bound_to_host(module: &Module) -> FxHashSet<SymbolId> {
    if module.foreign_triple().is_none() {
        return FxHashSet::default();
    }
    let mut users = vec![Vec::new(); module.symbols.len()];
    for (user, used) in module.edges().into_iter().enumerate() {
        used.into_iter().for_each(|id| users[id].push(user));
    }
    graph::walk(&users, host_functions(module).map(|(id, _)| id)).order.into_iter().collect()
}
