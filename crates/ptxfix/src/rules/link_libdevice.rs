use rustc_hash::FxHashMap;

use super::{Rule, RuleId};
use crate::build::{self, Build, Command, ExternVariable, LaunchBounds};
use crate::findings::{Context, Findings, lossy, quoted};
use crate::ir::asm::Mentions;
use crate::options::Options;
use crate::ptx::features::Version;
use crate::report::Provider;
use crate::span::Span;
use crate::{ir, ptx};

pub(crate) const RULE: RuleId = "link-libdevice";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "libdevice has to be linked",
    repairs: false,
    rejection: "Unresolved extern function '__nv_tanhf'",
    explanation: "libdevice is a file of LLVM bitcode in the CUDA toolkit, and neither llc nor ptxas looks for it. \
        Whenever the output calls a `__nv_` function, the report gives the commands that link it.\n\n\
        IR is linked with llvm-link. For PTX, the functions in use are compiled on their own and joined with nvlink. \
        Either way they get the precise square root, as they do by default under nvcc.",
    example: ir_example!(
        "define ptx_kernel void @squash(ptr %out, float %x) {
  %y = call float @__nv_tanhf(float %x)
  store float %y, ptr %out
  ret void
}

declare float @__nv_tanhf(float)
"
    ),
    options: "",
};

/// The newest PTX that each release's llc can write.
const NEWEST_PTX: [(u32, u32); 9] =
    [(14, 75), (15, 75), (16, 78), (17, 81), (18, 83), (19, 85), (20, 87), (21, 88), (22, 90)];

pub(crate) fn in_ptx(cx: &Context<'_>, module: &ptx::Module<'_>, target: Option<Span>, out: &mut Findings) {
    let named = target
        .and_then(|target| str::from_utf8(target.of(module.text)).ok()?.split_once('_'))
        .map(|(_, name)| name);
    let kernels = module.prototypes.iter().filter(|found| found.kind == ptx::Kind::Kernel && found.has_body);
    let build = Build {
        gpu: build::gpu(cx.options, named),
        launch_bounds: kernels
            .filter_map(|kernel| module.text.get(kernel.signature_end..kernel.span.end()))
            .map(launch_bounds)
            .collect(),
        ..Build::default()
    };
    report(cx, build, build::for_ptx, out);
    if let Some(size) = module.header.address_size.filter(|_| module.has_narrow_addresses()) {
        refuse_32_bits(cx, size, out);
    }
}

/// Reads the directives between a kernel's parameters and its body.
fn launch_bounds(header: &[u8]) -> LaunchBounds {
    let header = lossy(header);
    let code = header.split("/*").map(|part| part.split_once("*/").map_or(part, |(_, after)| after));
    let code: Vec<&str> = code.flat_map(str::lines).filter_map(|line| line.split("//").next()).collect();
    let code = code.join(" ");
    let product = |directive: &str| {
        let operands = code.split_once(directive)?.1.split('.').next()?;
        operands.split(',').try_fold(1_u32, |product, word| product.checked_mul(integer(word.trim())?))
    };
    LaunchBounds {
        threads: product(".reqntid").or_else(|| product(".maxntid")),
        blocks: product(".minnctapersm").or_else(|| product(".maxnctapersm")),
        registers: product(".maxnreg"),
    }
}

fn integer(word: &str) -> Option<u32> {
    let word = word.trim_end_matches('U');
    let (digits, radix) = match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&word[2..], 16),
        [b'0', b'b' | b'B', ..] => (&word[2..], 2),
        [b'0', ..] => (word, 8),
        _ => (word, 10),
    };
    u32::from_str_radix(digits, radix).ok()
}

pub(crate) fn in_ir(
    cx: &Context<'_>,
    module: &ir::Module<'_>,
    mentions: &FxHashMap<ir::SymbolId, Mentions>,
    new_names: &FxHashMap<ir::SymbolId, String>,
    out: &mut Findings,
) {
    let own =
        |span: Option<Span>| str::from_utf8(span.filter(|_| !module.is_retargeted)?.of(module.text)).ok();
    let gpu = build::gpu(cx.options, module.architecture());
    let build = Build {
        ptx: ptx_version(cx.options, module, &gpu),
        gpu,
        triple: own(module.triple)
            .filter(|triple| !(triple.is_empty() || triple.starts_with("spir") || triple.starts_with("un"))),
        has_debug_info: module.has_full_debug_info,
        has_short_pointers: own(module.data_layout)
            .is_some_and(|layout| layout.split('-').any(|part| part.starts_with("p3:32"))),
        asm_externs: (0..module.symbols.len())
            .filter(|id| mentions.contains_key(id))
            .filter_map(|id| unused_extern(module, &module.symbols[id], new_names.get(&id)))
            .collect(),
        ..Build::default()
    };
    let is_narrow = build.triple.is_some_and(|triple| triple.split('-').next() == Some("nvptx"));
    report(cx, build, build::for_ir, out);
    if let Some(triple) = module.triple.filter(|_| is_narrow) {
        refuse_32_bits(cx, triple, out);
    }
}

/// The version that the module asks for or needs, as far as the tools have it, unless the GPU needs a newer one.
fn ptx_version(options: &Options, module: &ir::Module<'_>, gpu: &str) -> Option<u32> {
    let number = |Version(major, minor)| major * 10 + minor;
    // These need PTX 7.5 and 7.3.
    let needs_75 = module.has_full_debug_info || super::dynamic_alloca::places(module).next().is_some();
    let wanted = module.ptx_version().max(needs_75.then_some(75))?;
    let written = NEWEST_PTX.iter().find(|&&(release, _)| options.llvm == release.try_into().ok());
    let read = options.cuda.and_then(Version::read_by).map(number);
    let version = written.map(|&(_, newest)| newest).into_iter().chain(read).fold(wanted, u32::min);
    (version >= number(Version::of_target(gpu.as_bytes())?)).then_some(version)
}

/// A variable that the module declares, and that its IR does not use.
fn unused_extern(
    module: &ir::Module<'_>,
    symbol: &ir::Symbol<'_>,
    new_name: Option<&String>,
) -> Option<ExternVariable> {
    let declaration = symbol.declaration.as_ref()?;
    let is_used = symbol.references.iter().any(|found| found.role != ir::Role::Metadata);
    if declaration.kind != ir::Kind::Variable || declaration.is_definition || is_used {
        return None;
    }
    let text = lossy(declaration.span.of(module.text));
    let alignment =
        text.rsplit_once("align ").and_then(|(_, rest)| rest.split([',', ' ']).next()?.trim().parse().ok());
    Some(ExternVariable {
        name: new_name.cloned().or(symbol.printed().map(lossy))?,
        address_space: declaration.address_space,
        alignment,
    })
}

/// Building such a module for 64 bits would move the fields of its structs.
fn refuse_32_bits(cx: &Context<'_>, span: Span, out: &mut Findings) {
    if !out.commands.is_empty() && cx.runs(RULE) {
        out.error(
            RULE,
            span,
            "the commands cannot build a module with 32-bit addresses, which ptxas has dropped",
        )
        .advise("compile the source for nvptx64");
    }
}

fn report(
    cx: &Context<'_>,
    build: Build<'_>,
    commands: fn(&Options, &Build<'_>) -> Vec<Command>,
    out: &mut Findings,
) {
    let calls: Vec<_> =
        out.external_calls.iter().filter(|call| call.provider == Provider::Libdevice).collect();
    let build = Build {
        functions: calls.iter().map(|call| &call.name[..]).collect(),
        is_edited: !out.edits.is_empty(),
        ..build
    };
    if cx.options.link.always || !calls.is_empty() || build.has_short_pointers {
        out.commands = commands(cx.options, &build);
    }
    let Some(first) = calls.iter().min_by_key(|call| call.span.start()).filter(|_| cx.runs(RULE)) else {
        return;
    };
    let others = match calls.len() {
        1 => String::new(),
        count => format!(" and {} more", count - 1),
    };
    let message = format!("the output has to be linked with libdevice, for {}{others}", quoted(&first.name));
    out.note(RULE, first.span, message).advise("the link commands do that");
}
