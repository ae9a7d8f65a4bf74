//! The names that Rust and C++ give their symbols.
//!
//! These functions are `inline`, so that the demangler's generic code is compiled with its callers. The page's build
//! optimizes those for size, and this crate for speed.

use cpp_demangle::{DemangleOptions, Symbol};

/// Such as `demo::scale<float>(float*, int)`.
#[inline]
pub fn demangled(name: &str) -> Option<String> {
    with(name, &DemangleOptions::new())
}

/// A demangled name without the types around it: `demo::scale<float>`.
#[inline]
pub fn path(name: &str) -> Option<String> {
    with(name, &DemangleOptions::new().no_params().no_return_type())
}

/// Rust's scheme goes first, since its older names are valid C++ names too.
#[inline]
fn with(name: &str, options: &DemangleOptions) -> Option<String> {
    let rust = rustc_demangle::try_demangle(name).ok().map(|found| format!("{found:#}"));
    // A compiler may wrap the mangled name: `__func__._Z1kv`, `_ZL3fooi.1`.
    let inner = || name.split('.').find(|part| part.starts_with("_Z"));
    rust.or_else(|| Symbol::new(inner()?).ok()?.demangle_with_options(options).ok())
}
