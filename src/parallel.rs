//! The only place that names rayon. Work that is a single piece never starts its threads.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// How many pieces can run at once.
pub(crate) fn threads() -> usize {
    #[cfg(feature = "parallel")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "parallel"))]
    1
}

/// Calls `work` with the number and the items of each chunk, and merges the results in any order.
#[inline]
pub(crate) fn fold_chunks<T: Send, R: Default + Send>(
    items: &mut [T],
    chunk_len: usize,
    work: impl Fn(usize, &mut [T]) -> R + Sync,
    merge: impl Fn(R, R) -> R + Sync,
) -> R {
    if (1..=chunk_len).contains(&items.len()) { work(0, items) } else { fold_many(items, chunk_len, work, merge) }
}

fn fold_many<T: Send, R: Default + Send>(
    items: &mut [T],
    chunk_len: usize,
    work: impl Fn(usize, &mut [T]) -> R + Sync,
    merge: impl Fn(R, R) -> R + Sync,
) -> R {
    let chunks = items.chunks_mut(chunk_len).enumerate();
    if chunks.len() == 0 || threads() == 1 {
        return chunks.map(|(number, chunk)| work(number, chunk)).fold(R::default(), merge);
    }
    let (helpers, chunks, total) = (chunks.len().min(threads()) - 1, Mutex::new(chunks), Mutex::new(R::default()));
    let take_part = || {
        let next = || locked(&chunks).next();
        let share = std::iter::from_fn(next).map(|(number, chunk)| work(number, chunk)).fold(R::default(), &merge);
        let mut total = locked(&total);
        *total = merge(std::mem::take(&mut total), share);
    };
    alongside(std::iter::repeat_n(&take_part as &(dyn Fn() + Sync), helpers), take_part);
    total.into_inner().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Calls `work` with the number and the items of each chunk.
#[inline]
pub(crate) fn for_chunks<T: Send>(items: &mut [T], chunk_len: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    fold_chunks(items, chunk_len, work, |(), ()| ());
}

/// The results of `work` for consecutive ranges that cover `0..len`, in order.
pub(crate) fn map_ranges<R: Send>(
    len: usize,
    range_len: usize,
    work: impl Fn(std::ops::Range<usize>) -> R + Sync,
) -> Vec<R> {
    let mut results: Vec<_> = (0..len.div_ceil(range_len)).map(|_| None).collect();
    for_chunks(&mut results, 1, |number, result| {
        result[0] = Some(work(number * range_len..len.min((number + 1) * range_len)))
    });
    results.into_iter().flatten().collect()
}

/// Runs `here` on this thread while the others take `elsewhere`. This one starts at once, since a
/// sleeping pool can take as long to wake as a mesh takes to sum.
pub(crate) fn alongside<R>(elsewhere: impl IntoIterator<Item: FnOnce() + Send>, here: impl FnOnce() -> R) -> R {
    #[cfg(feature = "parallel")]
    return rayon::in_place_scope(|scope| {
        elsewhere.into_iter().for_each(|work| scope.spawn(|_| work()));
        here()
    });
    #[cfg(not(feature = "parallel"))]
    (elsewhere.into_iter().for_each(|work| work()), here()).1
}
