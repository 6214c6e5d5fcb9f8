//! The only place that names rayon. Work that is a single piece never starts its threads.

#[cfg(feature = "parallel")]
use rayon::prelude::*;

/// How many pieces can run at once.
pub(crate) fn threads() -> usize {
    #[cfg(feature = "parallel")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "parallel"))]
    1
}

/// Calls `work` with the number and the items of each chunk, and merges the results in order.
pub(crate) fn fold_chunks<T: Send, R: Default + Send>(
    items: &mut [T],
    chunk_len: usize,
    work: impl Fn(usize, &mut [T]) -> R + Sync,
    merge: impl Fn(R, R) -> R + Sync,
) -> R {
    let work = |(number, chunk)| work(number, chunk);
    #[cfg(feature = "parallel")]
    if items.len() > chunk_len {
        let chunks = items.par_chunks_mut(chunk_len).enumerate().with_max_len(1);
        return chunks.map(work).reduce(R::default, &merge);
    }
    items.chunks_mut(chunk_len).enumerate().map(work).fold(R::default(), merge)
}

/// Calls `work` with the number and the items of each chunk.
pub(crate) fn for_chunks<T: Send>(items: &mut [T], chunk_len: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    fold_chunks(items, chunk_len, work, |(), ()| ());
}

/// The results of `work` for consecutive ranges that cover `0..len`, in order.
pub(crate) fn map_ranges<R: Send>(
    len: usize,
    range_len: usize,
    work: impl Fn(std::ops::Range<usize>) -> R + Sync,
) -> Vec<R> {
    let work = |number: usize| work(number * range_len..len.min((number + 1) * range_len));
    let numbers = 0..len.div_ceil(range_len);
    #[cfg(feature = "parallel")]
    if numbers.len() > 1 {
        return numbers.into_par_iter().with_max_len(1).map(work).collect();
    }
    numbers.map(work).collect()
}

/// Runs `here` on this thread while `elsewhere` runs on the others.
pub(crate) fn alongside<R>(elsewhere: impl FnOnce() + Send, here: impl FnOnce() -> R) -> R {
    #[cfg(feature = "parallel")]
    return rayon::in_place_scope(|scope| {
        scope.spawn(|_| elsewhere());
        here()
    });
    #[cfg(not(feature = "parallel"))]
    (elsewhere(), here()).1
}
