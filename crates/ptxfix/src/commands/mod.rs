//! The commands that take the output to machine code. They are data until they are printed.

mod command;
mod files;
mod invocation;
mod libdevice;
mod libnvvm;
mod llvm_ir;
mod needs;
mod plan;
mod ptx;

use ptxfix_isa::Gpu;

use crate::toolchain::registers::LaunchBounds;
pub use command::{Argument, Command};
pub(crate) use needs::{for_ir, for_ptx};
pub use plan::BuildPlan;

use crate::fix::Context;

/// What the commands depend on in the repaired module.
#[derive(Default)]
struct Build<'a> {
    /// The GPU to build for, such as `sm_90a`.
    gpu: String,
    /// The libdevice functions that it calls.
    functions: Vec<&'a str>,
    /// No file has its text yet: it differs from the input, or that is bitcode.
    is_edited: bool,

    /// In IR, the same, or an older one if llc does not know it.
    cpu: String,
    /// In IR, the triple that it names, if llc has that target.
    triple: Option<&'a str>,
    /// The 75 of the PTX 7.5 that llc has to write: for IR where llc's choice may be too old, and for the functions
    /// of libdevice that PTX calls.
    ptx: Option<u32>,
    /// In IR, it has debug info.
    has_debug_info: bool,
    /// In IR, its data layout gives shared memory 32-bit pointers.
    has_short_pointers: bool,
    /// In IR, llc's comments would have bytes that ptxas refuses.
    is_terse: bool,
    /// In IR, whether and how opt inlines libdevice.
    inlining: Option<Inlining>,
    /// In IR, what a plain llvm-link would drop.
    unreferenced: Unreferenced,
    /// In IR, another module of the program may define a function that has the name of one in libm.
    has_siblings: bool,

    /// In PTX, those of each kernel.
    launch_bounds: Vec<LaunchBounds>,
    /// In PTX, the 80 of its own `.target sm_80`, which may be older than the GPU.
    target: u32,
}

struct Inlining {
    /// The module's own `alwaysinline` functions. llc does not inline those, so opt must not.
    exempt: Vec<String>,
}

/// What a module has and no IR refers to, though inline asm or the host may.
#[derive(Clone, Copy, Default, PartialEq)]
enum Unreferenced {
    #[default]
    Nothing,
    /// An internal or `linkonce` definition.
    Definition,
    /// The declaration of a variable that inline asm uses.
    Declaration,
}

/// The GPU to build for, given the one that a rule insists on, and the `80` of the `sm_80` that the module names.
fn gpu(cx: &Context, needed: Option<Gpu>, named: Option<&str>) -> String {
    let named = named.filter(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric()));
    let chosen = needed.map(|gpu| gpu.to_string()).or(cx.options.arch.map(String::from));
    match (chosen.or_else(|| cx.job.setup.arch.clone()), named) {
        (Some(chosen), _) => chosen,
        (None, Some(name)) if capability(name) >= cx.oldest_capability() => format!("sm_{name}"),
        (None, Some(_)) => format!("sm_{}", cx.fallback_capability()),
        (None, None) => cx.default_gpu().to_string(),
    }
}

/// The 90 of `sm_90a`.
fn capability(gpu: &str) -> u32 {
    gpu.trim_matches(|letter: char| !letter.is_ascii_digit()).parse().unwrap_or(0)
}
