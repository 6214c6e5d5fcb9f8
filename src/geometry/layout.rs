use std::ops::Range;

use crate::{Error, Result};

/// Where the elements of one attribute lie in a slice of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// Bytes before the first element.
    pub offset: usize,
    /// Bytes from the start of one element to the start of the next.
    pub stride: usize,
    /// The number of elements.
    pub count: usize,
}

impl Layout {
    pub(crate) fn elements(self, what: &'static str, size: usize) -> Elements {
        let [offset, stride, count, size] = [self.offset, self.stride, self.count, size].map(|n| n as u64);
        Elements { what, offset, stride, count, size }
    }

    /// The bytes from the first element to the end of the last, in a slice of `len` bytes.
    #[inline]
    pub(crate) fn range(self, what: &'static str, size: usize, len: usize) -> Result<Range<usize>> {
        let range = self.elements(what, size).range_within(len as u64)?;
        Ok(range.start as usize..range.end as usize)
    }
}

/// A layout with the size of an element, and a name for errors. It serves slices and GPU buffers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Elements {
    pub what: &'static str,
    pub offset: u64,
    pub stride: u64,
    pub count: u64,
    pub size: u64,
}

impl Elements {
    fn range(&self) -> Range<u64> {
        let Some(last) = self.count.checked_sub(1) else {
            return 0..0;
        };
        let len = last.saturating_mul(self.stride).saturating_add(self.size);
        self.offset..self.offset.saturating_add(len)
    }

    /// The bytes spanned, checked against a buffer of `len` bytes.
    #[inline]
    pub fn range_within(&self, len: u64) -> Result<Range<u64>> {
        let Self { what, stride, size, .. } = *self;
        if stride < size {
            return Err(Error::StrideTooSmall { what, stride, size });
        }
        Error::check_limit(what, stride, u32::MAX.into(), "bytes in a stride")?;
        match self.range() {
            Range { end, .. } if end > len => Err(Error::OutOfBounds { what, end, size: len }),
            range => Ok(range),
        }
    }

    /// Refuses an output that shares bytes with `input`. They may be interleaved at one stride.
    #[inline]
    pub fn check_apart_from(&self, input: &Self) -> Result<()> {
        let (ours, theirs) = (self.range(), input.range());
        let is_disjoint = ours.end <= theirs.start || theirs.end <= ours.start;
        let is_interleaved = || {
            let apart = self.offset.abs_diff(input.offset) % self.stride;
            let gap = if self.offset < input.offset { self.stride - apart } else { apart };
            self.stride == input.stride && gap >= input.size && gap + self.size <= self.stride
        };
        if is_disjoint || is_interleaved() {
            return Ok(());
        }
        Err(Error::Overlap { what: input.what })
    }
}
