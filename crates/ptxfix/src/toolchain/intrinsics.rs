//! Which intrinsics a release of llc knows, and which of the math ones it lowers for NVPTX.

use ptxfix_syntax::ir::{Scalar, Signature, Type};

use ptxfix_ir::dialects;

use super::Toolchain;

const OTHER_TARGETS: &str =
    "aarch64 amdgcn arm bpf dx hexagon loongarch mips ppc r600 riscv s390 spv ve wasm x86 xcore";

pub(crate) enum Origin {
    /// The first release that knows it.
    Since(u32),
    OtherTarget,
    Unknown,
}

pub(crate) fn family(name: &[u8]) -> Option<&[u8]> {
    name.strip_prefix(b"llvm.")?.split(|&byte| byte == b'.').next()
}

pub(crate) fn origin(name: &[u8]) -> Origin {
    let is_in = |words: &str| words.split(' ').any(|word| Some(word.as_bytes()) == family(name));
    match name.strip_prefix(b"llvm.").and_then(dialects::first_with_intrinsic) {
        Some(release) => Origin::Since(release),
        None if is_in(OTHER_TARGETS) => Origin::OtherTarget,
        None => Origin::Unknown,
    }
}

/// What a call of a math intrinsic allows llc, or lets it leave out.
#[derive(Clone, Copy, Default)]
pub(crate) struct Circumstances {
    /// The call has `afn` or `fast`.
    pub may_approximate: bool,
    /// The function has `"unsafe-fp-math"="true"`.
    pub is_unsafe: bool,
    /// The function has `optsize` or `minsize`.
    pub is_small: bool,
    /// The function has `optnone`.
    pub is_unoptimized: bool,
    pub has_constant_arguments: bool,
    /// The GPU is one before sm_80, which has no `bfloat` instructions.
    pub lacks_bfloat: bool,
    /// The last argument, where it is an integer constant.
    pub exponent: Option<i64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lowering {
    Exact,
    Approximate,
    /// It is computed in `float`, which can change the last bit.
    RoundedTwice,
    /// It fails at `-O0`, and is folded away above that.
    Folded,
    Fails,
}

/// The worst that any release of `llc` does with `llvm.<family>` of this signature.
pub(crate) fn lowering(
    family: &[u8],
    signature: &Signature,
    given: Circumstances,
    llc: Toolchain,
) -> Lowering {
    let Some(precision) = signature.precision() else { return Lowering::Fails };
    let has_odd_lanes = signature.types().filter_map(Type::lanes).any(|lanes| !lanes.is_power_of_two());
    let from = |release: u32| if llc.may_predate(release) { Lowering::Fails } else { Lowering::Exact };
    let is_double = precision == Scalar::Double;
    // 22 goes by the call's flag, and earlier releases go by the function's attribute.
    let may_approximate =
        (given.may_approximate || !llc.may_reach(20)) && (given.is_unsafe || !llc.may_predate(22));
    let lowering = match family {
        b"fabs" | b"copysign" if matches!(precision, Scalar::Wide(_)) => Lowering::Exact,
        _ if matches!(precision, Scalar::Wide(_)) => Lowering::Fails,
        _ if precision == Scalar::BFloat && llc.may_predate(19) => Lowering::Fails,
        b"fma" if precision == Scalar::BFloat && given.lacks_bfloat => Lowering::RoundedTwice,
        b"sqrt" | b"fabs" | b"copysign" | b"floor" | b"ceil" | b"trunc" | b"round" | b"rint"
        | b"nearbyint" | b"fma" | b"fmuladd" | b"minnum" | b"maxnum" => Lowering::Exact,
        b"roundeven" => from(16),
        b"minimum" | b"maximum" => from(if is_double { 19 } else { 14 }),
        b"frexp" if has_odd_lanes => from(22),
        b"ldexp" | b"frexp" => from(19),
        b"minimumnum" | b"maximumnum" => from(22),
        b"exp2" if !is_double && !llc.may_predate(22) => Lowering::Approximate,
        b"sin" | b"cos" if !is_double && may_approximate => Lowering::Approximate,
        b"tanh" if !is_double && given.may_approximate && !llc.may_predate(22) => Lowering::Approximate,
        // llc multiplies a constant power out, unless that makes a small function large.
        b"powi" => match given.exponent {
            Some(power @ 0..) if given.is_small && power.count_ones() + power.max(1).ilog2() >= 7 => {
                Lowering::Fails
            }
            Some(..0) if given.is_small => Lowering::Fails,
            Some(_) => Lowering::Exact,
            None => Lowering::Fails,
        },
        _ => Lowering::Fails,
    };
    let folds =
        matches!(family, b"sin" | b"cos" | b"exp" | b"exp2" | b"log" | b"log2" | b"log10" | b"pow" | b"powi")
            && matches!(precision, Scalar::Float | Scalar::Double);
    if lowering == Lowering::Fails && folds && given.has_constant_arguments && !given.is_unoptimized {
        Lowering::Folded
    } else {
        lowering
    }
}

pub(crate) const CONSTRAINED: &str = "llvm.experimental.constrained.";

/// Whether each release that a toolchain may be lowers an intrinsic which starts with [`CONSTRAINED`].
pub(crate) fn lowers_constrained(llc: Toolchain, name: &[u8]) -> bool {
    let mut words = name[CONSTRAINED.len()..].split(|&byte| byte == b'.');
    let (operation, is_double) =
        (words.next().unwrap_or_default(), words.next().is_some_and(|word| word.ends_with(b"f64")));
    let releases = match operation {
        b"fadd" | b"fsub" | b"fmul" | b"fdiv" | b"fma" | b"fmuladd" | b"sqrt" | b"rint" | b"nearbyint"
        | b"ceil" | b"floor" | b"trunc" | b"maxnum" | b"minnum" => 14..=22,
        b"minimum" | b"maximum" if !is_double => 14..=22,
        b"sitofp" | b"uitofp" if is_double => 14..=22,
        b"roundeven" => 16..=22,
        b"exp2" if !is_double => 22..=22,
        b"frem" | b"minimum" | b"maximum" => 14..=19,
        b"fptosi" | b"fptoui" | b"sitofp" | b"uitofp" | b"fpext" | b"fptrunc" => 14..=16,
        _ => return false,
    };
    !llc.may_predate(*releases.start()) && !llc.may_reach(releases.end() + 1)
}
