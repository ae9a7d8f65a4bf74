//! A `long double` is read and written as the host's, and computed as a `double`.

use ptxfix_gpu::{Floats, Format, Tolerance};

use super::{Bytes, Random, Subject, Suite, bytes};

pub fn conversions() -> Suite {
    let (mut random, mut subjects) = (Random(4), Vec::new());
    let edges = [0.0, 1.0, 5e-324, 1e-310, f64::MIN_POSITIVE, f64::MAX, f64::INFINITY]
        .into_iter()
        .flat_map(|x| [x, -x]);
    let doubles = Vec::from_iter(
        edges.chain((0..2000).map(|_| random.float(1023))).map(|x| vec![bytes(&[&x.to_le_bytes()])]),
    );
    // Exponents around the ends of double's range, and digits that are ties or next to one.
    let heads = (15300..15365)
        .chain(17403..17410)
        .chain([1, 16383, 32766, 32767])
        .flat_map(|field| [field, field | 0x8000]);
    let mut wide: Vec<(u128, u128)> = Vec::new();
    for head in heads {
        let edges = [0, 1, 1 << 59, 3 << 59, 1 << 59 | 1 << 49, 1 << 59 | 1, 1 << 111, (1 << 112) - 1];
        wide.extend(
            edges
                .into_iter()
                .chain((0..8).map(|_| random.integer() & ((1 << 112) - 1)))
                .map(|fraction| (head, fraction)),
        );
    }
    for of in ["x86_fp80", "fp128"] {
        let stored = |&(head, fraction): &(u128, u128)| match of {
            "fp128" => head << 112 | fraction,
            _ => head << 64 | 1 << 63 | fraction >> 49 | 0xABCD << 100,
        };
        let cases =
            wide.iter().map(stored).chain([0]).map(|bits| vec![bytes(&[&bits.to_le_bytes()])]).collect();
        subjects.push(Subject::new(&[of], "double", format!("%r = fptrunc {of} %a to double"), cases));
        subjects.push(Subject::new(
            &["double"],
            of,
            format!("%r = fpext double %a to {of}"),
            doubles.clone(),
        ));
    }
    let code = "%x = fpext double %a to x86_fp80\n  %i = bitcast x86_fp80 %x to i80\n  %j = xor i80 %i, 1024\n  \
        %k = xor i80 %j, 1024\n  %y = bitcast i80 %k to x86_fp80\n  %r = fptrunc x86_fp80 %y to double";
    subjects.push(Subject::new(&["double"], "double", code, doubles));
    let tolerance = |subject: &Subject, _: &[Bytes]| match &subject.result[..] {
        "double" => Tolerance::Floats(Floats::exact(Format::Double)),
        _ => Tolerance::Exact,
    };
    Suite { around: String::new(), subjects, tolerance }
}

#[test]
fn loads_and_stores_convert_exactly() {
    conversions().check();
}

pub fn arithmetic() -> Suite {
    let around = "%pair = type { i8, x86_fp80 }
@table = global [2 x %pair] [%pair { i8 1, x86_fp80 0xK3FFBCCCCCCCCCCCCCCCD }, %pair { i8 2, x86_fp80 0xKC000A000000000000000 }]
declare x86_fp80 @llvm.sqrt.f80(x86_fp80)
declare double @llvm.sqrt.f64(double)
declare x86_fp80 @llvm.fabs.f80(x86_fp80)
declare x86_fp80 @expl(x86_fp80)
define x86_fp80 @halve(x86_fp80 %x) noinline {
  %half = fmul x86_fp80 %x, 0xK3FFE8000000000000000
  ret x86_fp80 %half
}";
    let codes = [
        "%size = call x86_fp80 @llvm.fabs.f80(x86_fp80 %x)\n  %y = call x86_fp80 @llvm.sqrt.f80(x86_fp80 %size)",
        "%y = call x86_fp80 @expl(x86_fp80 %x)",
        "%y = call x86_fp80 @halve(x86_fp80 %x)",
        "%less = fcmp olt x86_fp80 %x, 0xK00000000000000000000\n  %i = zext i1 %less to i64\n  \
         %at = getelementptr [2 x %pair], [2 x %pair]* @table, i64 0, i64 %i, i32 1\n  \
         %w = load x86_fp80, x86_fp80* %at, align 16\n  %y = fdiv x86_fp80 %x, %w",
        "%slot = alloca x86_fp80, align 16\n  %n = fptosi x86_fp80 %x to i64\n  %m = sitofp i64 %n to x86_fp80\n  \
         store x86_fp80 %m, x86_fp80* %slot\n  %y = load x86_fp80, x86_fp80* %slot",
        "%q = fpext double %a to fp128\n  %t = fmul fp128 %q, 0xL999999999999999A3FFB999999999999\n  \
         %u = fptrunc fp128 %t to double\n  %y = fpext double %u to x86_fp80",
    ];
    let mut random = Random(5);
    let cases = Vec::from_iter((0..200).map(|_| vec![bytes(&[&random.float(5).to_le_bytes()])]));
    let whole =
        |code| format!("%x = fpext double %a to x86_fp80\n  {code}\n  %r = fptrunc x86_fp80 %y to double");
    let subjects = codes.map(|code| Subject::new(&["double"], "double", whole(code), cases.clone())).into();
    let tolerance = |_: &Subject, _: &[Bytes]| {
        Tolerance::Floats(Floats { epsilons_of_largest: 2.0, ..Floats::exact(Format::Double) })
    };
    Suite { around: around.to_owned(), subjects, tolerance }
}

#[test]
fn arithmetic_is_right_to_the_precision_of_a_double() {
    arithmetic().check();
}
