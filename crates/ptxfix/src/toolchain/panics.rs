//! The functions through which a program gives up, in the words of the language that has them.

use ptxfix_syntax::mangling;
use ptxfix_syntax::text::lists;

/// Parts of a demangled name with spaces between them, and what such a function is. The first row that fits counts.
const ENDINGS: &[(&str, &str)] = &[
    ("panic_bounds_check", "a Rust bounds-check panic"),
    (
        "core::slice::index::slice_ core::str::slice_error_fail",
        "a Rust panic for a range that is out of bounds",
    ),
    ("panic_const_div_by_zero panic_const_rem_by_zero", "a Rust panic for a division by zero"),
    ("core::panicking::panic_const", "a Rust overflow-check panic"),
    ("::unwrap_failed ::expect_failed", "the Rust panic of `unwrap` or `expect`"),
    ("core::panicking::assert_failed", "the Rust panic of `assert_eq!` or `assert_ne!`"),
    (
        "alloc::handle_alloc_error raw_vec::handle_error raw_vec::capacity_overflow",
        "the Rust panic for an allocation that fails",
    ),
    (
        "core::panicking:: std::panicking::begin_panic std::panicking::rust_panic rust_begin_unwind",
        "a Rust panic",
    ),
    ("debug.FullPanic debug.defaultPanic debug.panic builtin.default_panic builtin.panic", "a Zig panic"),
    ("::__throw_", "an exception that the C++ library throws"),
    ("__cxa_allocate_exception __cxa_throw __cxa_rethrow __cxa_bad_ __cxa_init_primary", "a C++ `throw`"),
    ("__cxa_pure_virtual __cxa_deleted_virtual", "a C++ call of a pure virtual function"),
    ("std::terminate", "C++'s `std::terminate`"),
    (
        "__cxa_begin_catch __cxa_end_catch __cxa_free_exception __cxa_get_exception_ptr \
         __cxa_call_unexpected _Unwind_Resume",
        "code that runs only once an exception is thrown",
    ),
];

const EXCEPTIONS: &str = "exception logic_error domain_error invalid_argument length_error out_of_range runtime_error \
    range_error overflow_error underflow_error bad_alloc bad_array_new_length bad_cast bad_function_call";

/// A symbol's name as its source has it.
pub(crate) fn readable(name: &[u8]) -> String {
    let name = String::from_utf8_lossy(name);
    mangling::path(&name).unwrap_or_else(|| name.into_owned())
}

/// What a function is, given its [`readable`] name, if that tells that it ends the program.
pub(crate) fn ending(name: &str) -> Option<&'static str> {
    ENDINGS.iter().find(|(parts, _)| parts.split(' ').any(|part| name.contains(part))).map(|&(_, what)| what)
}

/// Whether it is a member of one of C++'s standard exceptions.
pub(crate) fn is_of_exception(name: &str) -> bool {
    let class = name.strip_prefix("std::").and_then(|rest| rest.split_once("::"));
    class.is_some_and(|(class, _)| lists(EXCEPTIONS, class))
}

/// Whether it is part of Rust's formatting.
pub(crate) fn is_formatting(name: &str) -> bool {
    name.contains("core::fmt::")
}
