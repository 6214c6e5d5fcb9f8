//! Scratch memory that each thread keeps between calls.

use std::{cell::Cell, thread::LocalKey};

/// A thread frees a larger buffer after use, so that one huge mesh does not stay in memory.
const KEPT_BYTES: usize = 4 << 20;

/// An empty `Vec` of the given type, with whatever capacity this place last needed on this thread.
/// With a length, it has that many items instead, of any value, which saves writing them twice.
macro_rules! recycled {
    ($item:ty) => {
        recycled!($item, Vec::clear)
    };
    ($item:ty; $len:expr) => {
        recycled!($item, |items| items.resize($len, Default::default()))
    };
    ($item:ty, $prepare:expr) => {{
        thread_local!(static STORE: std::cell::Cell<Vec<$item>> = const { std::cell::Cell::new(Vec::new()) });
        $crate::recycle::Recycled::take(&STORE, $prepare)
    }};
}
pub(crate) use recycled;

#[derive(Clone, Debug)]
pub(crate) struct Recycled<T: 'static> {
    items: Vec<T>,
    store: &'static LocalKey<Cell<Vec<T>>>,
}

impl<T> Recycled<T> {
    #[inline(always)]
    pub fn take(store: &'static LocalKey<Cell<Vec<T>>>, prepare: impl FnOnce(&mut Vec<T>)) -> Self {
        let mut items = store.try_with(Cell::take).unwrap_or_default();
        prepare(&mut items);
        Self { items, store }
    }
}

impl<T: bytemuck::Zeroable + Clone> Recycled<T> {
    /// New memory comes zeroed from the system, so its pages are first touched by whichever thread fills them.
    pub fn fill_with_zeros(&mut self, len: usize) {
        if len > self.items.capacity() {
            self.items = bytemuck::zeroed_vec(len);
        }
        self.items.resize(len, T::zeroed());
    }
}

impl<T> Drop for Recycled<T> {
    fn drop(&mut self) {
        if self.items.capacity() * size_of::<T>() <= KEPT_BYTES {
            self.store.try_with(|store| store.set(std::mem::take(&mut self.items))).ok();
        }
    }
}

impl<T: PartialEq> PartialEq for Recycled<T> {
    fn eq(&self, other: &Self) -> bool {
        self.items == other.items
    }
}

impl<T: Eq> Eq for Recycled<T> {}

impl<T> std::ops::Deref for Recycled<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.items
    }
}

impl<T> std::ops::DerefMut for Recycled<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.items
    }
}
