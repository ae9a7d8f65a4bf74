//! Who supplies a function that a module does not define.

use ptxfix_syntax::text::lists;

use super::math::libdevice;
use crate::report::Provider;

/// What ptxas leaves for the driver to resolve.
const DRIVER: &str = "vprintf vfprintf malloc free __assertfail __profile cudaGraphLaunch \
    cudaGraphSetConditional";

const LIBC: &str = "abort atoi bcmp calloc exit fflush fprintf fputc fputs fwrite memchr memcmp memcpy memmove memset printf putchar puts \
    qsort rand realloc snprintf sprintf strcat strchr strcmp strcpy strlen strncmp strncpy strtod strtol __assert_fail __assert_func \
    __errno __errno_location _impure_ptr";

/// The library that has a symbol, going by its name.
pub(crate) fn library(name: &str) -> Option<&'static str> {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let is_builtin = name.starts_with("__")
        && ["ti2", "ti3", "ti4", "tf2", "tf3", "di2", "di3", "sc3", "dc3", "tisf", "tidf", "sfti", "dfti"]
            .iter()
            .any(|end| name.ends_with(end));
    Some(match () {
        () if starts(&["__kmpc_", "omp_", "__llvm_omp_", "__omp_rtl_"]) => {
            "it is part of the OpenMP device runtime: link libomptarget's bitcode with `--link`, or libgomp under GCC"
        }
        () if starts(&["GOMP_", "gomp_", "GOACC_", "acc_", "__nvptx_"]) => {
            "it is part of GCC's offloading runtime: link libgomp and libgcc with nvptx-ld"
        }
        () if starts(&["_gfortran_"]) => "it is part of libgfortran: link GCC's nvptx build of it",
        () if is_builtin => "it is a compiler-rt builtin (libgcc under GCC): link a build of it for nvptx64",
        () if lists(LIBC, name) => {
            "it is part of the C library: link newlib or LLVM's libc for GPUs, or define it"
        }
        () if starts(&["__cxa_", "_Unwind_", "__gxx_", "_Znw", "_Zna", "_Zdl", "_Zda"]) => {
            "it is part of the C++ runtime: define it, or compile without exceptions and guarded statics"
        }
        () if starts(&["_ZSt", "_ZNSt", "_ZNKSt"]) => {
            "it is part of the C++ library that is not in its headers: define it, or do without it"
        }
        () if starts(&["_ZN4core", "_ZN3std", "_ZN5alloc", "rust_", "__rust_"])
            || starts(&["_R"]) && ["_4core", "_3std", "_5alloc"].iter().any(|own| name.contains(own)) =>
        {
            "it is part of Rust's libraries: link them as bitcode, with LTO or llvm-bitcode-linker"
        }
        () if starts(&["jl_", "ijl_"]) => {
            "it is part of Julia's runtime, which does not run on a GPU: remove the dynamic call or the allocation"
        }
        () if starts(&["_Z13get_", "_Z12get_", "_Z14get_", "_Z15get_", "_Z7barrier", "__spirv_"]) => {
            "it is an OpenCL built-in: link libclc with `--link`"
        }
        () if starts(&[libdevice::PREFIX]) => "libdevice has no function of this name",
        () if ["lgamma_r", "lgammaf_r", "scalbln", "nexttoward"].iter().any(|known| name.contains(known)) => {
            "it is part of libm, and libdevice does not have it: define it"
        }
        () => return None,
    })
}

pub(crate) fn provider(name: &str) -> Provider {
    match name {
        "__nvvm_reflect" | "__nvvm_reflect_ocl" => Provider::Native,
        _ if libdevice::has(name.as_bytes()) => Provider::Libdevice,
        _ if is_in_driver(name) || needs_device_runtime(name) => Provider::CudaRuntime,
        _ => Provider::Unresolved,
    }
}

pub(crate) fn is_in_driver(name: &str) -> bool {
    lists(DRIVER, name) || name.starts_with("__cuda_syscall")
}

/// Whether it is in `libcudadevrt`, which has to be linked.
pub(crate) fn needs_device_runtime(name: &str) -> bool {
    let after_prefix = name.strip_prefix("cuda");
    let is_api = after_prefix.is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_uppercase()));
    (is_api || name.starts_with("__cudaCDP")) && !is_in_driver(name)
}
