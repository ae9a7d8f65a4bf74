//! The externs that compilers assume, and the function in `runtime/` that stands in for each.

use ptxfix_syntax::mangling;

use super::library::{self, Item};

/// Externs that one sentence describes.
pub(crate) struct Family {
    /// Completes "`name` is".
    pub what: &'static str,
    /// How the stand-in differs from the host's function, if it does.
    pub difference: &'static str,
    /// Each row is a function's stem, and the names that it serves.
    rows: &'static [(&'static str, &'static str)],
    /// The stems that serve their own name.
    plain: &'static str,
}

const C_LIBRARY: &str = "part of the C library";

/// What keeps its meaning on a GPU.
pub(crate) const EXACT: &[Family] = &[
    Family {
        what: C_LIBRARY,
        difference: "",
        rows: &[("memcmp", "bcmp")],
        plain: "memchr memcmp stpcpy strcat strchr strcmp strcpy strcspn strlen strncat strncmp strncpy strnlen strpbrk \
            strrchr strspn strstr",
    },
    Family {
        what: "what `_FORTIFY_SOURCE` calls",
        difference: "it does not check the size of the buffer",
        rows: &[
            ("stpcpy", "__stpcpy_chk"),
            ("strcat", "__strcat_chk"),
            ("strcpy", "__strcpy_chk"),
            ("strncat", "__strncat_chk"),
            ("strncpy", "__strncpy_chk"),
        ],
        plain: "",
    },
    Family { what: C_LIBRARY, difference: "it prints through `vprintf`", rows: &[], plain: "putchar puts" },
    Family { what: C_LIBRARY, difference: "it stops the kernel with a trap", rows: &[], plain: "abort" },
    Family {
        what: C_LIBRARY,
        difference: "a status of 0 ends the calling thread, and any other stops the kernel with a trap",
        rows: &[("exit", "_exit _Exit quick_exit")],
        plain: "exit",
    },
    Family {
        what: "what a failed `assert` calls",
        difference: "the driver prints the message, and stops the kernel",
        rows: &[
            ("assert_fail", "__assert_fail"),
            ("assert_func", "__assert_func"),
            ("assert_rtn", "__assert_rtn"),
        ],
        plain: "",
    },
    Family {
        what: C_LIBRARY,
        difference: "it uses the GPU's heap",
        rows: &[],
        plain: "calloc strdup strndup",
    },
    Family {
        what: "C++'s `operator new`",
        difference: "it uses the GPU's heap, and traps where the host would throw `std::bad_alloc`",
        rows: &[
            ("new", "_Znwm _Znam"),
            ("new_or_null", "_ZnwmRKSt9nothrow_t _ZnamRKSt9nothrow_t"),
            ("new_aligned", "_ZnwmSt11align_val_t _ZnamSt11align_val_t"),
            ("new_aligned_or_null", "_ZnwmSt11align_val_tRKSt9nothrow_t _ZnamSt11align_val_tRKSt9nothrow_t"),
        ],
        plain: "",
    },
    Family {
        what: "C++'s `operator delete`",
        difference: "",
        rows: &[
            ("delete", "_ZdlPv _ZdaPv _ZdlPvm _ZdaPvm _ZdlPvRKSt9nothrow_t _ZdaPvRKSt9nothrow_t"),
            (
                "delete_aligned",
                "_ZdlPvSt11align_val_t _ZdaPvSt11align_val_t _ZdlPvmSt11align_val_t _ZdaPvmSt11align_val_t \
                 _ZdlPvSt11align_val_tRKSt9nothrow_t _ZdaPvSt11align_val_tRKSt9nothrow_t",
            ),
        ],
        plain: "",
    },
    Family {
        what: "the destructor of a C++ exception that holds nothing",
        difference: "",
        rows: &[(
            "nothing",
            "_ZNSt9exceptionD1Ev _ZNSt9exceptionD2Ev _ZNSt9bad_allocD1Ev _ZNSt9bad_allocD2Ev",
        )],
        plain: "",
    },
    Family {
        what: "part of Rust's allocator",
        difference: "it uses the GPU's heap",
        rows: &[
            ("new_aligned_or_null", "__rust_alloc"),
            ("rust_alloc_zeroed", "__rust_alloc_zeroed"),
            ("rust_realloc", "__rust_realloc"),
            ("delete_aligned", "__rust_dealloc"),
            ("nothing", "__rust_no_alloc_shim_is_unstable_v2"),
        ],
        plain: "",
    },
    Family {
        what: "the compiler's helper for complex arithmetic",
        difference: "a quotient can differ in its last digits",
        rows: &[
            ("cmul", "__mulsc3 __muldc3 __mulxc3 __multc3"),
            ("cdiv", "__divsc3 __divdc3 __divxc3 __divtc3"),
        ],
        plain: "",
    },
    Family {
        what: "part of `complex.h`",
        difference: "it computes in `double`, and results can differ in their last digits",
        rows: &[],
        plain: COMPLEX,
    },
    Family {
        what: "the compiler's helper for 128-bit integers",
        difference: "",
        rows: &[
            ("udiv128", "__udivti3"),
            ("urem128", "__umodti3"),
            ("sdiv128", "__divti3"),
            ("srem128", "__modti3"),
            ("u128_to_f64", "__floatuntidf"),
            ("u128_to_f32", "__floatuntisf"),
            ("s128_to_f64", "__floattidf"),
            ("s128_to_f32", "__floattisf"),
            ("f64_to_u128", "__fixunsdfti __fixunssfti"),
            ("f64_to_s128", "__fixdfti __fixsfti"),
        ],
        plain: "",
    },
];

/// Each also has a form with `f` and one with `l`.
const COMPLEX: &str =
    "cabs carg ccos ccosh cexp cimag clog conj cpow cproj creal csin csinh csqrt ctan ctanh";

pub(crate) const STATICS: &[Family] = &[
    Family {
        what: "the guard of a C++ static local, which runs its initializer once",
        difference: "one thread of the whole GPU runs the initializer while the others spin, which can hang before sm_70",
        rows: &[
            ("guard_acquire", "__cxa_guard_acquire"),
            ("guard_release", "__cxa_guard_release"),
            ("guard_abort", "__cxa_guard_abort"),
        ],
        plain: "",
    },
    Family {
        what: "how a destructor is set to run when the program exits",
        difference: "the destructor never runs",
        rows: &[("atexit", "__cxa_atexit")],
        plain: "atexit",
    },
];

pub(crate) const STREAMS: &[Family] = &[Family {
    what: "C's output to a `FILE`",
    difference: ONE_STREAM,
    rows: &[("fputc", "putc _IO_putc")],
    plain: "fflush fputc fputs fwrite",
}];

pub(crate) const ONE_STREAM: &str = "every stream, `stderr` too, goes to the host's standard output";

/// The family of an extern, and the function for it.
pub(crate) fn find(families: &'static [Family], name: &[u8]) -> Option<(&'static Family, &'static Item)> {
    let name = unwrapped(str::from_utf8(name).ok()?);
    let has =
        |words: &str, name: &str| words.contains(name) && words.split_whitespace().any(|word| word == name);
    let name = name.strip_suffix(['f', 'l']).filter(|stem| has(COMPLEX, stem)).unwrap_or(name);
    families.iter().find_map(|family| {
        let row = family.rows.iter().find(|(_, names)| has(names, name));
        let stem = row.map(|&(stem, _)| stem).or(has(family.plain, name).then_some(name))?;
        Some((family, library::function(stem)))
    })
}

/// Each form of `operator new` and `operator delete`, and the one that C++ defines it to call unless it is replaced.
const DEFAULTS: [(&str, &str); 16] = [
    ("_Znam", "_Znwm"),
    ("_ZnwmRKSt9nothrow_t", "_Znwm"),
    ("_ZnamRKSt9nothrow_t", "_Znam"),
    ("_ZnamSt11align_val_t", "_ZnwmSt11align_val_t"),
    ("_ZnwmSt11align_val_tRKSt9nothrow_t", "_ZnwmSt11align_val_t"),
    ("_ZnamSt11align_val_tRKSt9nothrow_t", "_ZnamSt11align_val_t"),
    ("_ZdaPv", "_ZdlPv"),
    ("_ZdlPvm", "_ZdlPv"),
    ("_ZdaPvm", "_ZdaPv"),
    ("_ZdlPvRKSt9nothrow_t", "_ZdlPv"),
    ("_ZdaPvRKSt9nothrow_t", "_ZdaPv"),
    ("_ZdaPvSt11align_val_t", "_ZdlPvSt11align_val_t"),
    ("_ZdlPvmSt11align_val_t", "_ZdlPvSt11align_val_t"),
    ("_ZdaPvmSt11align_val_t", "_ZdaPvSt11align_val_t"),
    ("_ZdlPvSt11align_val_tRKSt9nothrow_t", "_ZdlPvSt11align_val_t"),
    ("_ZdaPvSt11align_val_tRKSt9nothrow_t", "_ZdaPvSt11align_val_t"),
];

/// The replaceable operators that a call of `name` goes through, in order.
pub(crate) fn defaults_to(name: &[u8]) -> impl Iterator<Item = &'static str> + use<> {
    let next =
        |name: &[u8]| DEFAULTS.iter().find(|(form, _)| form.as_bytes() == name).map(|&(_, callee)| callee);
    std::iter::successors(next(name), move |form| next(form.as_bytes()))
}

/// Whether the host's function calls `malloc` or `free` just as its stand-in does, so that a program's own may serve
/// both. The host's `calloc` and its aligned allocators call other functions.
pub(crate) fn shares_heap(function: &Item) -> bool {
    let stem = function.name.strip_prefix("ptxfix_");
    matches!(stem, Some("strdup" | "strndup" | "new" | "new_or_null" | "delete"))
}

/// rustc mangles the names of its allocator, as in `_RNvCs1_7___rustc12___rust_alloc`, and has its own `exit`.
fn unwrapped(name: &str) -> &str {
    if name.contains("3std7process") && mangling::path(name).is_some_and(|path| path == "std::process::exit")
    {
        return "_exit";
    }
    let inner =
        name.split_once("7___rustc").map(|(_, rest)| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    inner.and_then(|rest| rest.strip_prefix('_')).unwrap_or(name)
}

/// Whether only the address of an extern variable matters, so that zeros can stand in for it.
pub(crate) fn is_marker(name: &[u8]) -> bool {
    name.starts_with(b"_ZTVN10__cxxabiv1")
        || matches!(name, b"_ZSt7nothrow" | b"__dso_handle" | b"__rust_no_alloc_shim_is_unstable")
}

/// The variables that hold `stdout` and `stderr`, under glibc and on macOS.
pub(crate) fn is_stream(name: &[u8]) -> bool {
    matches!(name, b"stdout" | b"stderr" | b"__stdoutp" | b"__stderrp")
}
