//! How each operation's libdevice function compares with the function that it stands in for.
//!
//! An operation that has no row here is never substituted. The error bounds are NVIDIA's published ones.

/// Who defines a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    /// A C library or LLVM. A C library adds the spellings `namel`, `__name` and `__name_finite`.
    Standard,
    /// Only CUDA's headers, which have `name` and `namef`.
    Cuda,
}

/// How far a result can be from the true one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Error {
    /// It is exact, or correctly rounded.
    None,
    /// A few ulp, over the whole domain.
    LastBits,
    /// More than that, as the text says.
    Large(&'static str),
}

/// What a wrapper adds to the libdevice function, which alone would give a wrong value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Correction {
    /// `__nv_jn` gives NaN for a negative order, and at or near zero.
    BesselJ,
    /// `__nv_yn` gives NaN for a negative order, and the wrong infinity at some points next to zero.
    BesselY,
    /// `__nv_ilogb` gives `INT_MIN` for a NaN, and OpenCL's `FP_ILOGBNAN` is `INT_MAX`.
    NanExponent,
}

pub(super) struct Row {
    stems: &'static str,
    pub home: Home,
    pub error: Error,
    pub correction: Option<Correction>,
    /// Any other difference that a caller can see.
    pub remark: Option<&'static str>,
}

const fn standard(stems: &'static str, error: Error) -> Row {
    Row { stems, home: Home::Standard, error, correction: None, remark: None }
}

const fn cuda(stems: &'static str, error: Error) -> Row {
    Row { home: Home::Cuda, ..standard(stems, error) }
}

impl Row {
    const fn corrected(self, correction: Correction) -> Self {
        Self { correction: Some(correction), ..self }
    }

    const fn remark(self, remark: &'static str) -> Self {
        Self { remark: Some(remark), ..self }
    }
}

const BESSEL: Error = Error::Large(
    "For large arguments the error is absolute, about 2.2e-6 in float and 5e-12 in double, so a result near a root \
     can have no correct digit.",
);
const BESSEL_OF_ORDER: Error = Error::Large(
    "The error is absolute, from about 2.2e-6 in float and 5e-12 in double, and can grow with the order, so a \
     result near a root can have no correct digit.",
);
const LGAMMA: Error = Error::Large(
    "The last bits can differ, and many more near the roots between -23 and -2.26, where the error has no stated bound.",
);
const POWI: Error = Error::Large(
    "It multiplies repeatedly, so the error grows with the exponent, and a negative exponent gives zero where the \
     positive one overflows.",
);

#[rustfmt::skip]
static ROWS: &[Row] = &[
    standard("sqrt fma fabs copysign floor ceil trunc round rint nearbyint", Error::None),
    standard("fmod remainder fdim frexp ldexp scalbn modf logb nextafter", Error::None),
    standard("isnan isfinite signbit minnum maxnum minimum maximum minimumnum maximumnum", Error::None),
    standard("fmin fmax", Error::None).remark("Between -0 and +0, another library can choose the other."),
    standard("isinf", Error::None).remark("It gives 1 for negative infinity, where glibc's C function gives -1."),
    standard("ilogb", Error::None).remark("It gives INT_MIN for zero and for a NaN; FP_ILOGB0 and FP_ILOGBNAN vary by platform."),
    standard("llround llrint", Error::None).remark("For a NaN or a value out of range, the result can differ from another platform's."),
    standard("remquo", Error::None).remark("Only the quotient's sign and its three lowest bits are certain."),
    standard("nan", Error::None).remark("The NaN's payload can differ from another library's."),

    standard("sin cos tan sincos asin acos atan atan2 sinpi cospi sincospi", Error::LastBits),
    standard("sinh cosh tanh asinh acosh atanh", Error::LastBits),
    standard("exp exp2 exp10 expm1 log log2 log10 log1p", Error::LastBits),
    standard("pow pown cbrt rsqrt hypot erf erfc", Error::LastBits),
    standard("tgamma", Error::Large("The error can reach about 10 ulp.")),
    standard("lgamma", LGAMMA).remark("It does not set signgam."),
    standard("j0 j1 y0 y1", BESSEL),
    standard("jn", BESSEL_OF_ORDER).corrected(Correction::BesselJ),
    standard("yn", BESSEL_OF_ORDER).corrected(Correction::BesselY),

    // `llvm.powi` and compiler-rt's function promise no more than this.
    cuda("powi", POWI),
    cuda("rcbrt rhypot norm rnorm norm3d rnorm3d norm4d rnorm4d", Error::LastBits),
    cuda("erfinv erfcinv erfcx normcdf normcdfinv cyl_bessel_i0 cyl_bessel_i1", Error::LastBits),
];

/// The operation's name with a static lifetime, and its row.
pub(super) fn find(stem: &str) -> Option<(&'static str, &'static Row)> {
    ROWS.iter().find_map(|row| Some((listed(row.stems, stem)?, row)))
}

fn listed(words: &'static str, word: &str) -> Option<&'static str> {
    words.split(' ').find(|known| *known == word)
}

/// Whether CUDA's headers have `__name` for this single libdevice function.
pub(super) fn is_cuda_intrinsic(name: &str) -> bool {
    const PLAIN: &str = "brev brevll byte_perm clz clzll ffs ffsll popc popcll sad usad hadd rhadd uhadd urhadd \
        mul24 umul24 mulhi umulhi mul64hi umul64hi saturatef half2float double2hiint double2loint hiloint2double";
    let has_rounding_mode = ["_rn", "_rz", "_ru", "_rd"].iter().any(|mode| name.ends_with(mode));
    has_rounding_mode || name.contains("_as_") || listed(PLAIN, name).is_some()
}

/// Whether `__name` is an approximation in CUDA. In glibc it is the accurate function.
pub(super) fn is_cuda_approximation(name: &str) -> bool {
    listed("sinf cosf tanf sincosf tanhf expf exp10f logf log2f log10f powf", name).is_some()
}

/// Whether OpenCL has `native_name` and `half_name`, which allow less accuracy than libdevice gives.
pub(super) fn has_relaxed_form(name: &str) -> bool {
    listed("sin cos tan exp exp2 exp10 log log2 log10 sqrt rsqrt", name).is_some()
}
