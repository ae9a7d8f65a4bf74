//! Generics, trait objects, closures, unwinding and atomics.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::atomic::{AtomicUsize, Ordering};

static CALLS: AtomicUsize = AtomicUsize::new(0);

#[derive(Debug)]
pub enum Größe {
    Small(u8),
    Large { value: u128, scale: f32 },
}

pub fn describe(items: &[Box<dyn Debug>], sizes: BTreeMap<u32, f64>) -> Option<String> {
    let calls = CALLS.fetch_add(1, Ordering::SeqCst).checked_mul(3)?;
    let size = Größe::Large { value: calls as u128 / 7, scale: sizes.values().sum::<f64>().sqrt() as f32 };
    std::panic::catch_unwind(|| assert!(calls < 9, "\"many\"")).ok()?;
    Some(items.iter().map(|item| format!("{item:?} {size:?}\n")).collect())
}
