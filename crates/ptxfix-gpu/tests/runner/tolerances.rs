use ptxfix_gpu::{Answer, Floats, Format, Tolerance};

fn answer(lanes: &[f64]) -> Answer {
    let mut bytes = Vec::from_iter(lanes.iter().flat_map(|lane| lane.to_le_bytes()));
    bytes.resize(32, 0);
    bytes.try_into().unwrap()
}

fn admits(floats: Floats, host: &[f64], found: &[f64]) -> bool {
    Tolerance::Floats(floats).admits(&answer(host), &answer(found))
}

#[test]
fn each_format_is_decoded() {
    let first = |format: Format, bytes: &[u8]| format.lanes(bytes).next().unwrap();
    for x in [0.0, -0.0, 1.5, -5e-324, 1e-310, f64::MIN_POSITIVE, f64::MAX, f64::NEG_INFINITY] {
        assert_eq!(first(Format::Double, &x.to_le_bytes()).to_bits(), x.to_bits());
    }
    for x in [-0.0, 1.5, 1e-45, f32::MIN_POSITIVE, f32::MAX, f32::INFINITY] {
        assert_eq!(first(Format::Float, &x.to_le_bytes()).to_bits(), f64::from(x).to_bits());
    }
    assert_eq!(first(Format::Half, &0x7BFF_u16.to_le_bytes()), 65504.0);
    assert_eq!(first(Format::Half, &0x8001_u16.to_le_bytes()), -(2f64.powi(-24)));
    assert_eq!(first(Format::Bfloat, &0xC020_u16.to_le_bytes()), -2.5);
    assert!(first(Format::Half, &0x7C01_u16.to_le_bytes()).is_nan());
}

#[test]
fn a_lane_may_be_off_by_its_bound_and_no_more() {
    let exact = Floats::exact(Format::Double);
    for x in [1.0_f64, -3.0, 1e300, 1e-310, 0.0] {
        let off = |ulps| f64::from_bits(x.to_bits() + ulps);
        assert!(!admits(exact, &[7.0, x], &[7.0, off(1)]));
        assert!(admits(Floats { ulps: 2.0, ..exact }, &[7.0, x], &[7.0, off(2)]));
        assert!(!admits(Floats { ulps: 2.0, ..exact }, &[7.0, x], &[7.0, off(3)]));
    }
    let complex = Floats { epsilons_of_largest: 1.0, ..exact };
    assert!(admits(complex, &[4.0, 0.0], &[4.0, 4.0 * f64::EPSILON]));
    assert!(!admits(complex, &[4.0, 0.0], &[4.0, 5.0 * f64::EPSILON]));
    assert!(!admits(complex, &[f64::INFINITY, 0.0], &[f64::INFINITY, 1e-300]));
    assert!(admits(Floats { absolute: 0.5, ..exact }, &[1.0], &[1.5]));
    assert!(!admits(Floats { absolute: 0.5, ..exact }, &[1.0], &[1.6]));
}

#[test]
fn special_values_match_only_their_like() {
    let (wide, infinity) = (Floats { ulps: 1e9, ..Floats::exact(Format::Double) }, f64::INFINITY);
    assert!(admits(wide, &[f64::NAN], &[-f64::NAN]));
    assert!(!Tolerance::Exact.admits(&answer(&[f64::NAN]), &answer(&[-f64::NAN])));
    for (one, other) in [(f64::NAN, 1.0), (infinity, f64::MAX), (infinity, -infinity), (0.0, -0.0)] {
        assert!(!admits(wide, &[one], &[other]) && !admits(wide, &[other], &[one]), "{one} {other}");
    }
    let overflowing = Floats { may_overflow: true, ..wide };
    assert!(admits(overflowing, &[f64::MAX], &[infinity]) && !admits(overflowing, &[f64::MAX], &[-infinity]));
    assert!(!admits(overflowing, &[f64::MAX / 2.0], &[infinity]));
    assert!(admits(Floats { ignores_sign_of_zero: true, ..wide }, &[0.0], &[-0.0]));
    assert!(admits(Floats { ignores_sign_of_infinity: true, ..wide }, &[infinity], &[-infinity]));
}
