//! Works on the pieces of a file on all cores, and holds only a few of them at once.

use std::io::{self, Write};

use crate::parallel;

/// A smaller file is not worth waking other threads for.
const THREADED_BYTES: usize = 1 << 16;

/// Hands `take` the number and the result of each of `count` pieces, in order. One batch is made
/// while the one before is taken.
pub fn in_order<T: Send, E>(
    count: usize,
    total_bytes: usize,
    make: impl Fn(usize) -> T + Sync,
    mut take: impl FnMut(usize, T) -> Result<(), E>,
) -> Result<(), E> {
    if count <= 1 || total_bytes < THREADED_BYTES {
        return (0..count).try_for_each(|number| take(number, make(number)));
    }
    let batch_len = 4 * parallel::threads();
    let make_batch = |first: usize| {
        parallel::map_ranges(batch_len.min(count.saturating_sub(first)), 1, |piece| make(first + piece.start))
    };
    let mut next = make_batch(0);
    for first in (0..count).step_by(batch_len) {
        let made = std::mem::take(&mut next);
        parallel::alongside([|| next = make_batch(first + batch_len)], || {
            (first..).zip(made).try_for_each(|(number, piece)| take(number, piece))
        })?;
    }
    Ok(())
}

/// Writes `count` pieces in order.
pub fn write_pieces(out: &mut dyn Write, count: usize, make: impl Fn(usize, &mut Vec<u8>) + Sync) -> io::Result<()> {
    // Buffers are used again, since fresh memory costs a page fault for every 4 KiB.
    let spare = std::sync::Mutex::new(Vec::new());
    let spare = || parallel::locked(&spare);
    let make = |number| {
        let mut piece = spare().pop().unwrap_or_default();
        make(number, &mut piece);
        piece
    };
    in_order(count, usize::MAX, make, |_, mut piece: Vec<u8>| {
        out.write_all(&piece)?;
        piece.clear();
        spare().push(piece);
        Ok(())
    })
}

/// Writes `count` small items in order, many to a piece.
pub fn write_items(out: &mut dyn Write, count: usize, make: impl Fn(usize, &mut Vec<u8>) + Sync) -> io::Result<()> {
    const ITEMS: usize = 1 << 13;
    write_pieces(out, count.div_ceil(ITEMS), |piece, out| {
        (piece * ITEMS..count.min((piece + 1) * ITEMS)).for_each(|item| make(item, out))
    })
}
