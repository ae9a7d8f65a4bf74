//! The heap and the standard library's math.

#[no_mangle]
pub unsafe extern "C" fn run(out: *mut f32, values: *const f32, n: usize) {
    let values = std::slice::from_raw_parts(values, n);
    let mut scaled: Vec<f32> = values.iter().map(|x| (x.sin() * 2.0).exp()).collect();
    scaled.push(1.0);
    let zeros = vec![0.0_f32; n];
    let boxed = Box::new(scaled.iter().sum::<f32>());
    *out = *std::hint::black_box(boxed) + std::hint::black_box(zeros)[0].powi(n as i32).clamp(0.0, scaled[0]);
}
