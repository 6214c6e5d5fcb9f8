//! A text body: one record a line.

use std::ops::Range;

use super::{
    Piece,
    header::Header,
    record::{Decoded, Fields, Wanted},
    scalar::Type,
};
use crate::{
    Result,
    formats::{
        file_error,
        text::{self, Words},
        undeclared,
    },
    parallel,
};

impl<'a> Fields<'a> for Words<'a> {
    const SEPARATOR: &'static [u8] = b" ";

    #[inline]
    fn number(&mut self, _: Type) -> Result<f64, String> {
        self.number()
    }

    #[inline]
    fn integer(&mut self, _: Type) -> Result<i64, String> {
        self.integer()
    }

    #[inline]
    fn skip(&mut self, _: Type, count: usize) -> Result<(), String> {
        (0..count).try_for_each(|_| self.next().map(drop).ok_or_else(|| self.expected("another value")))
    }

    fn rest(&self) -> &'a [u8] {
        self.0
    }

    #[inline]
    fn push(&self, kind: Type, value: f64, out: &mut Vec<u8>) {
        match kind {
            Type::Float | Type::Double => text::push_float(out, value as f32),
            _ => text::push_integer(out, value as i64),
        }
    }
}

/// Finds the records of each element, in pieces that can be worked on apart.
pub fn find_pieces(bytes: &[u8], header: &Header) -> Result<Vec<Piece>> {
    let blocks = text::blocks(bytes, header.len);
    let counts = parallel::map_ranges(blocks.len(), 1, |block| text::lines(bytes, blocks[block.start].clone()).count());
    let mut blocks = blocks.into_iter().zip(counts);
    let (mut block, mut lines) = (header.len..header.len, 0);
    let mut pieces = Vec::new();
    for (number, element) in header.elements.iter().enumerate() {
        let mut first = 0;
        while first < element.records() {
            if lines == 0 {
                let next =
                    blocks.next().ok_or_else(|| super::cut_off(text::place(bytes, bytes.len()), element, first))?;
                (block.end, lines) = (next.0.end, next.1);
                continue;
            }
            let taken = lines.min(element.records() - first);
            let last_line = (taken < lines).then(|| text::lines(bytes, block.clone()).nth(taken - 1)).flatten();
            let end = last_line.map_or_else(|| bytes[..block.end].trim_ascii_end().len(), |line| line.end);
            pieces.push(Piece { element: number, records: first..first + taken, bytes: block.start..end });
            (first, block.start, lines) = (first + taken, end, lines - taken);
        }
    }
    match text::lines(bytes, block.start..bytes.len()).next() {
        Some(line) if Words(&bytes[line.clone()]).number().is_ok() => Err(undeclared(text::place(bytes, line.start))),
        _ => Ok(pieces),
    }
}

pub fn decode(bytes: &[u8], header: &Header, piece: &Piece) -> Result<Decoded> {
    let element = &header.elements[piece.element];
    let wanted = Wanted::of(element, header.vertices().count);
    let mut decoded = Decoded::default();
    for (record, line) in piece.records.clone().zip(records(bytes, piece)) {
        let mut words = Words(&bytes[line.clone()]);
        let mut read = || {
            decoded.read(element, wanted, &mut words)?;
            if words.0.is_empty() { Ok(()) } else { Err(words.expected("the end of the line")) }
        };
        read().map_err(|cause| {
            file_error(format!("{} ({} {record})", text::place(bytes, line.start), element.name), cause)
        })?;
    }
    Ok(decoded)
}

pub fn records(bytes: &[u8], piece: &Piece) -> impl Iterator<Item = Range<usize>> {
    text::lines(bytes, piece.bytes.clone())
}
