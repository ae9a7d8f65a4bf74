use std::ops::ControlFlow;

use memchr::memmem;

use super::{Rule, RuleId};
use crate::findings::{Context, Findings, quoted};
use crate::ir::Module;

pub(crate) const RULE: RuleId = "host-triple";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "IR for another target",
    repairs: true,
    rejection: "is not a recognized processor for this target",
    explanation: "A CUDA or OpenMP compiler writes one module for the host and one for the device. The host's has a CPU's \
        triple. The repairs here would break it, so by default none is made.\n\n\
        `--retarget` is for IR that was meant for the GPU. It changes the triple and the data layout to nvptx64's. llc \
        uses its own layout whatever the module says, so this is refused where offsets could move: for a 32-bit or \
        big-endian host, an `i128` field that the host aligns otherwise, a `va_list` or the host's inline asm.",
    example: "target triple = \"x86_64-unknown-linux-gnu\"

define ptx_kernel void @fill(ptr %out) {
  store float 1.0, ptr %out
  ret void
}
",
    options: "--retarget",
};

const TRIPLE: &str = "nvptx64-nvidia-cuda";
const DATA_LAYOUT: &str = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64";
/// The 64-bit little-endian hosts.
const ALIKE: [&str; 7] = ["x86_64", "amd64", "aarch64", "arm64", "powerpc64le", "riscv64", "loongarch64"];

/// Breaks where the module is not for a GPU at all.
pub(crate) fn check(cx: &Context<'_>, module: &mut Module<'_>, out: &mut Findings) -> ControlFlow<()> {
    let Some(span) =
        module.triple.filter(|triple| !triple.is_empty() && !module.targets_nvptx() && cx.runs(RULE))
    else {
        return ControlFlow::Continue(());
    };
    let triple = span.of(module.text);
    if triple.starts_with(b"spir") || triple.starts_with(b"unknown") {
        out.warning(RULE, span, format!("the triple is {}, not NVPTX", quoted(triple)))
            .advise(format!("llc needs `-mtriple={TRIPLE}`"));
        return ControlFlow::Continue(());
    }
    let found = out.error(
        RULE,
        span,
        format!("this is host IR, or IR for another GPU: its triple is {}", quoted(triple)),
    );
    match difference(module, triple) {
        _ if !cx.options.retarget => found.advise("give the device's module, which `clang --cuda-device-only` writes, or --retarget if this one is meant for the GPU"),
        Some(why) => found.advise(format!("it cannot be retargeted, since {why}; compile the source for nvptx64")),
        None => {
            found.repaired(format!("changed to `{TRIPLE}`"));
            out.replace(span, TRIPLE);
            module.data_layout.into_iter().for_each(|layout| out.replace(layout, DATA_LAYOUT));
            module.is_retargeted = true;
            return ControlFlow::Continue(());
        }
    }
    ControlFlow::Break(())
}

/// What would mean something else on the GPU.
fn difference(module: &Module<'_>, triple: &[u8]) -> Option<&'static str> {
    let text = module.text;
    let layout = module.data_layout.map_or(&[][..], |layout| layout.of(text));
    let says =
        |start: &str| layout.split(|&byte| byte == b'-').any(|part| part.starts_with(start.as_bytes()));
    let is_alike =
        ALIKE.iter().any(|host| triple.split(|&byte| byte == b'-').next() == Some(host.as_bytes()))
            && !triple.ends_with(b"32");
    let is_field = |at: usize| {
        let before =
            text[at.saturating_sub(1024)..at].rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        memchr::memchr_iter(b'{', before).count() > memchr::memchr_iter(b'}', before).count()
    };
    let is_ptx = |asm: &[u8]| asm.trim_ascii().is_empty() || asm.contains(&b';') && asm.contains(&b'.');
    Some(match () {
        () if !is_alike || says("E") || says("p:32") || says("p0:32") || says("i64:32") || says("f64:32") => {
            "its pointers, its byte order or its alignments differ from nvptx64's"
        }
        () if !says("i128:128")
            && memmem::find_iter(text, " i128")
                .chain(memmem::find_iter(text, "{i128"))
                .any(|at| is_field(at + 1)) =>
        {
            "the host may align the `i128` in a struct to 8 bytes, and nvptx64 aligns it to 16"
        }
        () if module.symbols.iter().any(|symbol| symbol.shown().starts_with(b"llvm.va_start")) => {
            "it reads the host's `va_list`"
        }
        () if !module.asms.iter().all(|asm| is_ptx(asm.span.of(text))) => "it has the host's inline asm",
        () => return None,
    })
}
