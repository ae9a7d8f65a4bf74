use rustc_hash::{FxHashMap, FxHashSet};

use super::{Rule, RuleId, unknown_intrinsic};
use crate::findings::{Context, Findings, lossy, quoted};
use crate::ir;
use crate::ir::asm::Mentions;
use crate::ir::redirect::Redirects;
use crate::math::libdevice;
use crate::ptx::{self, Space};
use crate::report::Provider;
use crate::span::Span;

pub(crate) const RULE: RuleId = "unresolved-extern";

pub(crate) const ENTRY: Rule = Rule {
    id: RULE,
    title: "A symbol that nothing defines",
    repairs: false,
    rejection: "Unresolved extern function '__kmpc_barrier'",
    explanation: "Without `-c`, ptxas needs a body for every function that is called, even from dead code. The driver \
        supplies a few, such as `vprintf`, `malloc`, `free` and `__assertfail`. An extern variable is worse: ptxas only \
        warns, and defines a new one.\n\n\
        The message names the library that has the symbol, where that is known. Link it, or define the symbol. With \
        `--relocatable`, as with `ptxas -c`, unresolved symbols are expected and only listed.",
    example: ir_example!(
        "define ptx_kernel void @meet(ptr %where, i32 %thread) {
  call void @__kmpc_barrier(ptr %where, i32 %thread)
  ret void
}

declare void @__kmpc_barrier(ptr, i32)
"
    ),
    options: "",
};

/// What ptxas leaves for the driver to resolve.
const DRIVER: [&str; 8] = [
    "vprintf",
    "vfprintf",
    "malloc",
    "free",
    "__assertfail",
    "__profile",
    "cudaGraphLaunch",
    "cudaGraphSetConditional",
];

const LIBC: &str = "abort atoi bcmp calloc exit fflush fprintf fputc fputs fwrite memchr memcmp memcpy memmove memset printf putchar puts \
    qsort rand realloc snprintf sprintf strcat strchr strcmp strcpy strlen strncmp strncpy strtod strtol __assert_fail __assert_func \
    __errno __errno_location _impure_ptr";

/// The library that has a symbol, going by its name.
fn library(name: &str) -> Option<&'static str> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let is_builtin = name.starts_with("__")
        && ["ti2", "ti3", "ti4", "tf2", "tf3", "di2", "di3", "sc3", "dc3", "tisf", "tidf", "sfti", "dfti"]
            .iter()
            .any(|end| name.ends_with(end));
    Some(match () {
        () if starts(&["__kmpc_", "omp_", "__llvm_omp_", "__omp_rtl_"]) => {
            "it is part of the OpenMP device runtime: link libomptarget's bitcode, or libgomp under GCC"
        }
        () if starts(&["GOMP_", "gomp_", "GOACC_", "acc_", "__nvptx_"]) => {
            "it is part of GCC's offloading runtime: link libgomp and libgcc with nvptx-ld"
        }
        () if starts(&["_gfortran_"]) => "it is part of libgfortran: link GCC's nvptx build of it",
        () if is_builtin => "it is a compiler-rt builtin (libgcc under GCC): link a build of it for nvptx64",
        () if LIBC.split_whitespace().any(|known| known == name) => {
            "it is part of the C library: link newlib or LLVM's libc for GPUs, or define it"
        }
        () if starts(&["__cxa_", "_Unwind_", "__gxx_", "_Znw", "_Zna", "_Zdl", "_Zda"]) => {
            "it is part of the C++ runtime: define it, or compile without exceptions and guarded statics"
        }
        () if starts(&["_ZN4core", "_ZN3std", "_ZN5alloc", "rust_", "__rust_"]) => {
            "it is part of Rust's libraries: link them as bitcode, with LTO or llvm-bitcode-linker"
        }
        () if starts(&["jl_", "ijl_"]) => {
            "it is part of Julia's runtime, which does not run on a GPU: remove the dynamic call or the allocation"
        }
        () if starts(&["_Z13get_", "_Z12get_", "_Z14get_", "_Z15get_", "_Z7barrier", "__spirv_"]) => {
            "it is an OpenCL built-in: link libclc"
        }
        () if starts(&[libdevice::PREFIX]) => "libdevice has no function of this name",
        () if ["lgamma_r", "lgammaf_r", "scalbln", "nexttoward"].iter().any(|known| name.contains(known)) => {
            "it is part of libm, and libdevice does not have it: define it"
        }
        () => return None,
    })
}

/// An external function in use.
struct External<'a> {
    name: &'a [u8],
    at: Span,
    calls: usize,
    /// Whether its lack is worth a diagnostic.
    is_blamed: bool,
}

fn function(cx: &Context<'_>, external: External<'_>, new_name: Option<&String>, out: &mut Findings) {
    let name = lossy(external.name);
    let is_device_runtime = name.starts_with("__cudaCDP")
        || name
            .strip_prefix("cuda")
            .is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_uppercase()));
    let (provider, help) = match &name[..] {
        "__nvvm_reflect" | "__nvvm_reflect_ocl" => (Provider::Native, None),
        _ if libdevice::has(external.name) => (Provider::Libdevice, None),
        _ if DRIVER.contains(&&name[..]) || name.starts_with("__cuda_syscall") => {
            (Provider::CudaRuntime, None)
        }
        _ if is_device_runtime => (
            Provider::CudaRuntime,
            Some(
                "it is part of the CUDA device runtime: assemble with `ptxas -c`, link `-lcudadevrt`, and give --relocatable",
            ),
        ),
        _ => (
            Provider::Unresolved,
            library(&name).or(Some("define it, or give --relocatable if another module does")),
        ),
    };
    out.external_call(new_name.unwrap_or(&name), provider, external.at, external.calls);
    if let Some(help) = help.filter(|_| external.is_blamed && is_whole_program(cx)) {
        out.error(
            RULE,
            external.at,
            format!("function {} is used, but nothing defines it", quoted(external.name)),
        )
        .advise(help);
    }
}

fn variable(cx: &Context<'_>, name: &[u8], at: Span, out: &mut Findings) {
    if is_whole_program(cx) {
        out.warning(
            RULE,
            at,
            format!("nothing defines the extern variable {}, so ptxas makes a new one", quoted(name)),
        )
        .advise(library(&lossy(name)).unwrap_or("define it, or give --relocatable if another module does"));
    }
}

fn is_whole_program(cx: &Context<'_>) -> bool {
    cx.runs(RULE) && !cx.options.relocatable && !cx.excerpt
}

pub(crate) fn in_ptx(
    cx: &Context<'_>,
    module: &ptx::Module<'_>,
    handled: &FxHashSet<ptx::SymbolId>,
    new_names: &FxHashMap<ptx::SymbolId, String>,
    out: &mut Findings,
) {
    let calls = module.calls_of_externs();
    for (id, symbol) in
        module.symbols.iter().enumerate().filter(|(id, symbol)| !symbol.is_defined && !handled.contains(id))
    {
        let is_intrinsic = symbol.name.starts_with(b"llvm.");
        if is_intrinsic {
            unknown_intrinsic::in_ptx(cx, symbol.name, symbol.span, out);
        }
        match (calls.get(&id), symbol.kind) {
            (None, _) | (_, ptx::Kind::Variable(Space::Shared)) => {}
            (Some(_), ptx::Kind::Variable(_)) if module.is_fragment() => {}
            (Some(_), ptx::Kind::Variable(_)) => variable(cx, symbol.name, symbol.span, out),
            (Some(&(at, calls)), _) => {
                function(
                    cx,
                    External {
                        name: symbol.name,
                        at,
                        calls,
                        is_blamed: !is_intrinsic && !module.is_fragment(),
                    },
                    new_names.get(&id),
                    out,
                );
            }
        }
    }
}

pub(crate) fn in_ir(
    cx: &Context<'_>,
    module: &ir::Module<'_>,
    in_asm: &FxHashMap<ir::SymbolId, Mentions>,
    redirects: &Redirects<'_, '_>,
    new_names: &FxHashMap<ir::SymbolId, String>,
    out: &mut Findings,
) {
    for (id, symbol) in module.symbols.iter().enumerate() {
        let is_borrowed = symbol
            .declaration
            .as_ref()
            .is_some_and(|found| found.linkage == ir::Linkage::AvailableExternally);
        if symbol.is_defined() && !is_borrowed || in_asm.get(&id).is_some_and(|found| found.is_defined) {
            continue;
        }
        let calls = symbol.uses().count() - redirects.moved.get(&id).unwrap_or(&0);
        let Some(at) = symbol.uses().next().filter(|_| calls > 0).map(|first| first.span) else { continue };
        let shown = symbol.shown();
        let (name, is_explained) = (symbol.printed().unwrap_or(&shown), redirects.explained.contains(&id));
        // What is not even declared shows that this is a piece of a module.
        let is_whole = symbol.declaration.is_some() && !module.is_fragment;
        if name.starts_with(b"llvm.") {
            let provider = unknown_intrinsic::in_ir(cx, name, at, is_explained, out);
            out.external_call(&lossy(name), provider, at, calls);
        } else if symbol.kind() == ir::Kind::Function {
            function(
                cx,
                External { name, at, calls, is_blamed: is_whole && !is_explained },
                new_names.get(&id),
                out,
            );
        } else if is_whole && symbol.declaration.as_ref().is_some_and(|found| found.address_space != 3) {
            variable(cx, name, symbol.span(), out);
        }
    }
}
