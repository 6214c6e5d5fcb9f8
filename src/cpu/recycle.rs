//! Scratch memory that each thread keeps between calls.

use std::{cell::Cell, ops::Range, thread::LocalKey};

use glam::Vec4;

use super::careful;

/// A thread frees a larger buffer after use, so that one huge mesh does not stay in memory.
const KEPT_BYTES: usize = 4 << 20;

thread_local! {
    pub static SPANS: Cell<Vec<Range<u32>>> = const { Cell::new(Vec::new()) };
    pub static SUMS: Cell<Vec<Vec4>> = const { Cell::new(Vec::new()) };
    pub static DOUBTS: Cell<Vec<u32>> = const { Cell::new(Vec::new()) };
    pub static MARKS: Cell<Vec<u32>> = const { Cell::new(Vec::new()) };
    pub static CAREFUL_SUMS: Cell<Vec<careful::Sum>> = const { Cell::new(Vec::new()) };
    pub static NORMALS: Cell<Vec<[f32; 3]>> = const { Cell::new(Vec::new()) };
}

/// Lends `work` an empty vector, with whatever capacity this thread last needed.
#[inline]
pub fn with<T, R>(store: &'static LocalKey<Cell<Vec<T>>>, work: impl FnOnce(&mut Vec<T>) -> R) -> R {
    let mut items = store.take();
    let result = work(&mut items);
    if items.capacity() * size_of::<T>() <= KEPT_BYTES {
        items.clear();
        store.set(items);
    }
    result
}
