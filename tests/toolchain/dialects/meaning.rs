//! Prints what slices, enums and the saturating operations compute. It calls nothing of Rust's own libraries.
#![no_std]

use core::cmp::Ordering;
use core::hint::black_box;

unsafe extern "C" {
    fn printf(format: *const u8, ...) -> i32;
}

fn show(value: i64) {
    unsafe { printf(c"%ld\n".as_ptr().cast(), value) };
}

trait Measure {
    fn size(&self) -> i64;
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    Dot,
    Line(u8),
    Frame { width: i32, height: i16 },
}

impl Measure for Shape {
    fn size(&self) -> i64 {
        match *self {
            Shape::Dot => 1,
            Shape::Line(length) => length.into(),
            Shape::Frame { width, height } => i64::from(width.saturating_mul(height.into())),
        }
    }
}

#[inline(never)]
fn spread(mut state: u64) -> [u32; 40] {
    [0; 40].map(|_: u32| {
        state = state.wrapping_mul(6364136223846793005).rotate_left(17) ^ 9;
        (state >> 20) as u32
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn main() -> i32 {
    let numbers = spread(black_box(3));
    show(numbers.iter().fold(0_u32, |sum, &number| sum.wrapping_add(number >> 4)).into());
    show(numbers.iter().copied().max().map_or(0, i64::from));
    show(numbers.iter().zip(numbers.iter().rev()).map(|(a, b)| a.cmp(b) as i64 * i64::from(a.abs_diff(*b))).fold(0, |a, b| a ^ b));
    let shapes = black_box([Shape::Frame { width: 1 << 20, height: 4097 }, Shape::Line(200), Shape::Dot, Shape::Line(3)]);
    for (shape, other) in shapes.iter().zip(shapes.iter().skip(1)) {
        let measured: &dyn Measure = black_box(shape);
        show(measured.size() + i64::from(shape.cmp(other) == Ordering::Less));
    }
    for real in black_box([-1e30_f32, 300.7, f32::NAN, -0.0]) {
        show(i64::from(real as u8) + i64::from(real as i16) + i64::from(real.is_normal()) + real.total_cmp(&0.0) as i64);
    }
    let wide = black_box(u128::MAX >> 9).wrapping_mul(77);
    show(i64::from(wide.leading_zeros() + wide.count_ones()) + (wide >> 70) as i64);
    0
}
