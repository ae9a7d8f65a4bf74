//! The program that the user has chosen to read the output: a release of llc, or libNVVM.

use std::fmt;

use ptxfix_syntax::ir::{Scalar, Type};

use super::dialects;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Reader {
    /// The release of LLVM whose syntax it reads.
    pub release: u32,
    pub is_libnvvm: bool,
}

/// The intrinsics that libNVVM compiles, by the word after `llvm.`. It refuses others, or leaves them as externs.
const IN_LIBNVVM: &str = "assume bitreverse bswap ceil convert ctlz ctpop cttz dbg debugtrap donothing expect floor fma \
    fmuladd fshl fshr invariant launder lifetime maxnum memcpy memmove memset minnum nvvm sadd sideeffect smul sqrt ssub \
    trap uadd umul usub va_copy va_end va_start";
/// Those that only its newer dialect has.
const IN_NEWER_LIBNVVM: &str = "abs allow arithmetic experimental fptosi fptoui is maximum minimum ptrmask roundeven scmp \
    smax smin sshl ubsantrap ucmp umax umin ushl vector";

/// The attributes that libNVVM refuses on a function, and those that its older dialect refuses anywhere.
const NOT_IN_LIBNVVM: &str = "alignstack jumptable naked nobuiltin noimplicitfloat nonlazybind noredzone returns_twice \
    safestack sanitize_address sanitize_memory sanitize_thread ssp sspreq sspstrong uwtable";
const NOT_IN_OLDER_LIBNVVM: &str = "inaccessiblemem_or_argmemonly inaccessiblememonly writeonly";

/// Whether a word is one of some that have spaces between them.
pub(super) fn lists(words: &str, word: &[u8]) -> bool {
    words.split(' ').any(|own| own.as_bytes() == word)
}

impl Reader {
    /// libNVVM has two compilers. The one for sm_100 and later lies between releases 19 and 20.
    pub fn libnvvm(capability: u32) -> Self {
        Self { release: if capability < 100 { 7 } else { 19 }, is_libnvvm: true }
    }

    pub fn has_typed_pointers(self) -> bool {
        !dialects::Form::OPAQUE_POINTER.releases().has(self.release)
    }

    /// Whether it gives a compare-and-swap the scope that the IR states. The others give it the GPU's.
    pub fn has_atomic_scopes(self) -> bool {
        self.release >= 22
    }

    /// Whether it can pass a constant `bfloat` to a function. llc 19 crashes on that.
    pub fn passes_constant_bfloat(self) -> bool {
        self.is_libnvvm || self.release != 19
    }

    /// Whether it flushes subnormals as a function's attribute says. libNVVM's older dialect has only an option.
    pub fn reads_denormal_mode(self) -> bool {
        self.release >= dialects::OLDEST
    }

    /// Whether it has an intrinsic for some types at least. The name is without `llvm.`.
    pub fn has_intrinsic(self, name: &[u8]) -> bool {
        let first = dialects::first_with_intrinsic(name);
        let is_known = first.is_some_and(|first| first <= self.release.max(dialects::OLDEST));
        let mut words = name.split(|&byte| byte == b'.');
        let (family, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        match (self.is_libnvvm, self.release) {
            // llc knows this one, and has lowered it for NVPTX only since 20.
            _ if name.starts_with(b"expect.with.probability") => self.release > 19,
            // These make a breakpoint a trap, which ends the kernel.
            (false, ..20) | (true, 7) if name == b"debugtrap" => false,
            // Before 19, it makes this one zero.
            (false, ..19) if name == b"readcyclecounter" => false,
            (false, _) => is_known,
            (true, 7) => is_known && lists(IN_LIBNVVM, family) && second != b"sat",
            (true, _) => is_known && (lists(IN_LIBNVVM, family) || lists(IN_NEWER_LIBNVVM, family)),
        }
    }

    /// Whether it has an intrinsic that it knows for the type of the first parameter.
    pub fn has_intrinsic_for(self, name: &[u8], of: &Type) -> bool {
        let Type::Value(Scalar::Int(bits), lanes) = *of else { return true };
        match name.split(|&byte| byte == b'.').collect::<Vec<_>>()[..] {
            _ if !self.is_libnvvm => true,
            [_, b"with", b"overflow", ..] => matches!(bits, 16 | 32 | 64) && lanes.is_none(),
            [b"ctlz" | b"cttz" | b"ctpop" | b"fshl" | b"fshr" | b"bitreverse", ..] => {
                matches!(bits, 8 | 16 | 32 | 64)
            }
            [b"bswap", ..] => matches!(bits, 16 | 32 | 64),
            _ => true,
        }
    }

    /// Whether it refuses an attribute that its release has.
    pub fn refuses_attribute(self, name: &[u8]) -> bool {
        self.is_libnvvm
            && (lists(NOT_IN_LIBNVVM, name) || self.release == 7 && lists(NOT_IN_OLDER_LIBNVVM, name))
    }
}

impl fmt::Display for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_libnvvm { f.write_str("libNVVM") } else { write!(f, "llc {}", self.release) }
    }
}
