//! Bounds checks, overflow checks, `unwrap` and 128-bit arithmetic.
#![no_std]

#[no_mangle]
pub unsafe extern "C" fn run(out: *mut f64, values: *const u64, order: *const usize, n: usize, by: u64) {
    let values = core::slice::from_raw_parts(values, n);
    let order = core::slice::from_raw_parts(order, n);
    let out = core::slice::from_raw_parts_mut(out, n);
    assert!(by != 1, "cannot divide {n} values by {by}");
    assert_eq!(values.len(), order.len());
    for (slot, &index) in out.iter_mut().zip(order) {
        let wide = u128::from(values[index]) * 0x2360_ed05_1fc6_5da4 % u128::from(by);
        *slot = wide as f64 + (*slot as i128 / 3) as f64;
    }
    out[0] += *values[1..].iter().max().unwrap() as f64 + u32::try_from(by).expect("too large") as f64;
    if values[..2] == values[2..4] {
        out.copy_within(1..3, 0);
    }
}
