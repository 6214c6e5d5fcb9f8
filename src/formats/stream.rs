use std::io::{self, Write};

use crate::parallel;

/// Writes `count` pieces in order. They are made on all cores, and only a few are held at once.
pub fn write_pieces(out: &mut dyn Write, count: usize, make: impl Fn(usize, &mut Vec<u8>) + Sync) -> io::Result<()> {
    let batch = if count > 1 { count.min(4 * parallel::threads()) } else { 1 };
    let mut pieces = vec![Vec::new(); batch];
    for first in (0..count).step_by(batch) {
        let pieces = &mut pieces[..batch.min(count - first)];
        parallel::for_chunks(pieces, 1, |number, piece| {
            piece[0].clear();
            make(first + number, &mut piece[0]);
        });
        pieces.iter().try_for_each(|piece| out.write_all(piece))?;
    }
    Ok(())
}

/// Writes `count` small items in order, many to a piece.
pub fn write_items(out: &mut dyn Write, count: usize, make: impl Fn(usize, &mut Vec<u8>) + Sync) -> io::Result<()> {
    const ITEMS: usize = 1 << 13;
    write_pieces(out, count.div_ceil(ITEMS), |piece, out| {
        (piece * ITEMS..count.min((piece + 1) * ITEMS)).for_each(|item| make(item, out))
    })
}
