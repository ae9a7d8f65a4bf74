//! From a function's name to the operation that it asks for, and on to what can compute it.

use ptxfix_ir::dialects;
use ptxfix_syntax::ir::{Scalar, Signature, Type};
use ptxfix_syntax::text::lists;

use super::catalog::{self, Correction, Home};
use super::libdevice::{self, PREFIX};
use super::mangled::{self, Mangled};

/// What llc lowers to exact instructions for `float` and `double` in every release.
const NATIVE: &str = "sqrt fabs copysign floor ceil trunc round rint nearbyint fma minnum maxnum";

/// What libdevice lacks, but a few comparisons give. `fmin` would be wrong for a NaN or for zeros.
const COMPARISONS: [&str; 4] = ["minimum", "maximum", "minimumnum", "maximumnum"];

/// Operations whose `float` and `double` functions are not spelled `namef` and `name`.
const PREDICATES: [(&str, &str, &str); 4] = [
    ("isnan", "isnanf", "isnand"),
    ("isinf", "isinff", "isinfd"),
    ("isfinite", "finitef", "isfinited"),
    ("signbit", "signbitf", "signbitd"),
];

#[derive(Clone)]
pub(crate) struct Operation {
    /// The name without any mark of precision, as libdevice spells it where it has it.
    pub stem: &'static str,
    /// The precision that the name demands. Without one, the call's types decide.
    pub precision: Option<Scalar>,
    pub style: Style,
    /// `stem` is one function, not a pair for `float` and `double`.
    pub(super) is_single: bool,
    pub(super) source: Source,
    /// The name returns a C `long`, which may be 32 bits wide.
    pub returns_long: bool,
    /// The language that has this name, if C does not reserve it. A program in another may have its own such function.
    pub language: Option<MathLanguage>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum MathLanguage {
    OpenCl,
    Cuda,
}

/// Whose name it is, where that changes what a caller expects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Plain,
    /// An overload outside `std`.
    OpenCl,
    /// compiler-rt's or pgmath's.
    Runtime,
    CudaApproximation,
}

/// How the name's family passes values.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Style {
    /// Exactly as libdevice does.
    C,
    /// Any float type or vector. Several results come back as a struct.
    Intrinsic,
    /// These parameters. The first result is returned, and others go through pointers.
    Mangled(Vec<Type>),
}

/// What computes an operation for one `float` or `double`.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Target {
    pub name: String,
    pub signature: Signature,
    pub body: Body,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Body {
    Libdevice,
    Intrinsic,
    /// No function: the wrapper compares and selects.
    Comparison,
    /// No function: the wrapper computes `fma` so that rounding its result to `bfloat` is the only rounding.
    OddFma,
}

impl Body {
    pub fn is_function(self) -> bool {
        matches!(self, Self::Libdevice | Self::Intrinsic)
    }
}

impl Operation {
    pub fn named(name: &[u8]) -> Option<Self> {
        let name = str::from_utf8(name).ok()?;
        if let Some(rest) = name.strip_prefix("llvm.") {
            Self::intrinsic(rest)
        } else if let Some(rest) = name.strip_prefix(PREFIX) {
            Self::single(rest, Style::C)
        } else if name.starts_with("_Z") {
            Self::overload(mangled::parse(name)?)
        } else if let Some(rest) = name.strip_prefix("__") {
            Self::internal(rest).map(Self::reserved)
        } else {
            Self::libm(name)
        }
    }

    /// The same operation under a name that no program may define.
    fn reserved(self) -> Self {
        Self { language: None, ..self }
    }

    fn single(name: &str, style: Style) -> Option<Self> {
        let (stem, _) = libdevice::function(name)?;
        Some(Self {
            stem,
            precision: None,
            style,
            is_single: true,
            source: Source::Plain,
            returns_long: false,
            language: None,
        })
    }

    fn pair(name: &str, precision: Option<Scalar>, style: Style) -> Option<Self> {
        let spelled = match name {
            "lround" => "llround",
            "lrint" => "llrint",
            // A GPU has no rounding mode to change, so `rint` always takes ties to even.
            "roundeven" => "rint",
            "finite" => "isfinite",
            "drem" => "remainder",
            "pow10" => "exp10",
            "fminimum" | "fmaximum" => &name[1..],
            "fminimum_num" => "minimumnum",
            "fmaximum_num" => "maximumnum",
            _ => name,
        };
        let (stem, row) = catalog::find(spelled)?;
        let is_spelled_so = match stem {
            "minimum" | "maximum" | "minimumnum" | "maximumnum" | "minnum" | "maxnum" => {
                style == Style::Intrinsic || name != spelled
            }
            // C's `pown` takes a `long long`, which a double cannot hold.
            "pown" => matches!(style, Style::Mangled(_)),
            "powi" => !matches!(style, Style::Mangled(_)),
            _ => true,
        };
        let language = (row.home == Home::Cuda).then_some(MathLanguage::Cuda);
        is_spelled_so.then_some(Self {
            stem,
            precision,
            style,
            is_single: false,
            source: Source::Plain,
            returns_long: matches!(name, "lround" | "lrint"),
            language,
        })
    }

    fn intrinsic(name: &str) -> Option<Self> {
        let name = dialects::intrinsic_stem(name);
        // `llvm.fmuladd` may fuse or not. `llvm.nvvm.*` and the integer intrinsics have no pair.
        Self::pair(if name == "fmuladd" { "fma" } else { name }, None, Style::Intrinsic).map(Self::reserved)
    }

    fn libm(name: &str) -> Option<Self> {
        let with =
            |suffix: &str, precision| Self::pair(name.strip_suffix(suffix)?, Some(precision), Style::C);
        match name {
            "abs" | "llabs" | "ffs" | "ffsll" => Self::single(name, Style::C),
            "labs" | "imaxabs" => Some(Self { returns_long: true, ..Self::single("llabs", Style::C)? }),
            "ffsl" => Self::single("ffsll", Style::C),
            // `long double` is a double on this target. A wider one fails the check of the signature.
            _ => with("", Scalar::Double)
                .or_else(|| with("f", Scalar::Float))
                .or_else(|| with("l", Scalar::Double).filter(Self::is_standard)),
        }
    }

    /// glibc's `__pow_finite` and `__isnanf`, compiler-rt's `__powisf2`, pgmath's `__fd_sin_1` and CUDA's `__fadd_rn`.
    fn internal(name: &str) -> Option<Self> {
        let pgmath = || match name.strip_suffix("_1")?.split_once('_')? {
            ("fs" | "ps" | "rs", stem) => Self::pair(stem, Some(Scalar::Float), Style::C),
            ("fd" | "pd" | "rd", stem) => Self::pair(stem, Some(Scalar::Double), Style::C),
            _ => None,
        };
        let from = |source| move |operation| Self { source, ..operation };
        match name {
            "powisf2" => Self::libm("powif").map(from(Source::Runtime)),
            "powidf2" => Self::libm("powi").map(from(Source::Runtime)),
            _ if catalog::is_cuda_approximation(name) => {
                Self::libm(name).map(from(Source::CudaApproximation))
            }
            _ if catalog::is_cuda_intrinsic(name) => Self::single(name, Style::C),
            _ => Self::libm(name.strip_suffix("_finite").unwrap_or(name))
                .filter(Self::is_standard)
                .or_else(|| pgmath().map(from(Source::Runtime))),
        }
    }

    fn is_standard(&self) -> bool {
        catalog::find(self.stem).is_some_and(|(_, row)| row.home == Home::Standard)
    }

    fn overload(mangled: Mangled<'_>) -> Option<Self> {
        let Mangled { name, parameters, is_unsigned, is_in_std } = mangled;
        let opencl = (!name.starts_with("__") && name != "abs").then_some(MathLanguage::OpenCl);
        let name = name.strip_prefix("__spirv_ocl_").unwrap_or(name);
        let relaxed = name.strip_prefix("native_").or(name.strip_prefix("half_"));
        let name = relaxed.filter(|name| catalog::has_relaxed_form(name)).unwrap_or(name);
        let has_float = parameters
            .iter()
            .any(|parameter| matches!(parameter, Type::Value(scalar, _) if scalar.is_float()));
        if has_float {
            let is_common_word = matches!(name, "min" | "max" | "mad");
            let name = match (name, &parameters[..]) {
                ("pow", [_, Type::Value(Scalar::Int(32), None)]) => "pown",
                ("abs", _) => "fabs",
                ("min", _) => "fmin",
                ("max", _) => "fmax",
                ("mad", _) => "fma",
                _ => name,
            };
            let operation = Self::pair(name, None, Style::Mangled(parameters)).filter(|_| !is_unsigned)?;
            return Some(Self {
                source: if is_in_std { Source::Plain } else { Source::OpenCl },
                language: if is_common_word { opencl } else { operation.language },
                ..operation
            });
        }
        let Some(Type::Value(Scalar::Int(bits), _)) = parameters.first() else { return None };
        let (sign, width) = (if is_unsigned { "u" } else { "" }, if *bits == 64 { "ll" } else { "" });
        let name = match name {
            "abs" | "min" | "max" | "mul24" | "hadd" | "rhadd" => format!("{sign}{width}{name}"),
            "mul_hi" => format!("{sign}mul{}hi", if *bits == 64 { "64" } else { "" }),
            "clz" => format!("clz{width}"),
            "popcount" => format!("popc{width}"),
            _ => return None,
        };
        Some(Self { language: opencl, ..Self::single(&name, Style::Mangled(parameters))? })
    }

    pub fn is_predicate(&self) -> bool {
        PREDICATES.iter().any(|(stem, ..)| *stem == self.stem)
    }

    /// Whether a pointer parameter is read, not written.
    pub fn reads_pointer(&self) -> bool {
        ["nan", "norm", "rnorm"].iter().any(|stem| self.stem.starts_with(stem))
    }

    /// What a wrapper must add to the target.
    pub fn correction(&self) -> Option<Correction> {
        match (self.stem, self.source) {
            _ if self.is_single => None,
            ("ilogb", Source::OpenCl) => Some(Correction::NanExponent),
            (stem, _) => catalog::find(stem)?.1.correction,
        }
    }

    /// What serves a call with this signature. It has yet to be checked against it.
    pub fn target(&self, call: &Signature) -> Option<Target> {
        if self.is_single {
            let is_short = self.returns_long && call.result == Type::int(32);
            return Target::libdevice(if is_short { "abs" } else { self.stem });
        }
        let precision =
            call.precision().filter(|found| self.precision.is_none_or(|demanded| demanded == *found))?;
        let scalar = match precision {
            // Going through `float` would round twice.
            Scalar::Half if self.stem == "fma" => return Some(self.native(precision)),
            Scalar::BFloat if self.stem == "fma" => {
                let native = self.native(Scalar::Float);
                return Some(Target { name: "fma".to_owned(), body: Body::OddFma, ..native });
            }
            Scalar::Half | Scalar::BFloat if self.stem == "nextafter" => return None,
            Scalar::Half | Scalar::BFloat | Scalar::Float => Scalar::Float,
            Scalar::Double => Scalar::Double,
            Scalar::Wide(_) | Scalar::Int(_) => return None,
        };
        match (self.stem, self.source) {
            // Only a double keeps the size and the parity of every `i32`.
            ("pown", _) => return Target::libdevice("pow"),
            // OpenCL promises seven bits of the quotient, and libdevice gives three.
            ("remquo", Source::OpenCl) => return None,
            _ => {}
        }
        // `__nv_sqrtf` is approximate under llc, and opt 14 and 16 make `__nv_rint` round ties away.
        let has_trap = matches!((self.stem, scalar), ("sqrt", Scalar::Float) | ("rint" | "nearbyint", _));
        if COMPARISONS.contains(&self.stem) {
            Some(Target { name: self.stem.to_owned(), body: Body::Comparison, ..self.native(scalar) })
        } else if has_trap || self.style == Style::Intrinsic && lists(NATIVE, self.stem) {
            Some(self.native(scalar))
        } else {
            self.in_libdevice(scalar)
        }
    }

    fn in_libdevice(&self, scalar: Scalar) -> Option<Target> {
        match (PREDICATES.iter().find(|(stem, ..)| *stem == self.stem), scalar) {
            (Some((_, name, _)), Scalar::Float) | (Some((_, _, name)), _) => Target::libdevice(name),
            (None, Scalar::Float) => Target::libdevice(&format!("{}f", self.stem)),
            (None, _) => Target::libdevice(self.stem),
        }
    }

    fn native(&self, scalar: Scalar) -> Target {
        let arity = match self.stem {
            "fma" => 3,
            stem if stem == "copysign" || stem.starts_with('m') => 2,
            _ => 1,
        };
        let name = format!("llvm.{}.{}", self.stem, scalar.suffix());
        Target {
            name,
            signature: Signature {
                result: Type::scalar(scalar),
                parameters: vec![Type::scalar(scalar); arity],
            },
            body: Body::Intrinsic,
        }
    }

    /// The signature that C gives the name, to quote beside one that differs. It is nothing where a
    /// match would not be enough.
    pub fn expected(&self) -> Option<Signature> {
        let precision = Type::scalar(self.precision.unwrap_or(Scalar::Float));
        let target = self.target(&Signature { result: precision, parameters: Vec::new() })?;
        (self.style == Style::C && self.correction().is_none()).then_some(target.signature)
    }
}

impl Target {
    pub fn libdevice(short_name: &str) -> Option<Self> {
        let (name, signature) = libdevice::function(short_name)?;
        Some(Self { name: format!("{PREFIX}{name}"), signature: signature.clone(), body: Body::Libdevice })
    }
}
