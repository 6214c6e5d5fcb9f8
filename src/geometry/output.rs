use std::ops::Range;

use bytemuck::{Pod, bytes_of};
use glam::Vec4;

use super::{Layout, pack};
use crate::{Error, Format, Report, Result, format::Formats, parallel};

/// Where to write one vector for each vertex. Bytes between the vectors are never touched.
///
/// A slice, array or `Vec` of any [`Element`] converts into one.
#[derive(Debug)]
pub struct Output<'a> {
    bytes: &'a mut [u8],
    stride: usize,
    count: usize,
    format: Format,
}

/// An array that holds one vector.
pub trait Element: Pod {
    /// The format that it holds.
    const FORMAT: Format;
}

impl Element for [f32; 3] {
    const FORMAT: Format = Format::Float32x3;
}

impl Element for [f32; 4] {
    const FORMAT: Format = Format::Float32x4;
}

impl Element for [i16; 4] {
    const FORMAT: Format = Format::Snorm16x4;
}

impl Element for [i8; 4] {
    const FORMAT: Format = Format::Snorm8x4;
}

impl Element for [i16; 2] {
    const FORMAT: Format = Format::Octahedral;
}

impl<'a> Output<'a> {
    /// Vectors among other data, in native byte order.
    ///
    /// # Errors
    /// If the layout's elements overlap, or reach past the end of `bytes`.
    #[inline]
    pub fn strided(bytes: &'a mut [u8], layout: Layout, format: Format) -> Result<Self> {
        let range = layout.range("output", format.size(), bytes.len())?;
        Ok(Self { bytes: &mut bytes[range], stride: layout.stride, count: layout.count, format })
    }

    pub(crate) fn of_vectors(vectors: &'a mut [Vec4]) -> Self {
        bytemuck::cast_slice_mut::<_, [f32; 4]>(vectors).into()
    }

    pub(crate) fn len(&self) -> usize {
        self.count
    }

    pub(crate) fn check_for_normals(&self, count: usize) -> Result<()> {
        self.check(Format::FOR_NORMALS, count)
    }

    pub(crate) fn check(&self, (formats, named): Formats, count: usize) -> Result<()> {
        Error::require(formats.contains(&self.format), "output", named)?;
        Error::check_length("output elements", count, self.count)
    }

    pub(crate) fn copy(&mut self, from: usize, to: usize) {
        self.bytes.copy_within(from * self.stride..from * self.stride + self.format.size(), to * self.stride);
    }

    /// The elements in `range`, which is not empty.
    #[inline]
    pub(crate) fn part(&mut self, range: Range<usize>) -> Output<'_> {
        let bytes = &mut self.bytes[range.start * self.stride..(range.end - 1) * self.stride + self.format.size()];
        Output { bytes, count: range.len(), ..*self }
    }

    /// The elements, if they are three floats with nothing between them.
    #[inline]
    pub(crate) fn as_packed(&mut self) -> Option<&mut [[u8; 12]]> {
        ((self.format, self.stride) == (Format::Float32x3, 12)).then_some(self.bytes.as_chunks_mut().0)
    }

    /// Writes a vector for each of as many `items` as there are elements, given its place too.
    #[inline(always)]
    pub(crate) fn store_each<T>(&mut self, items: &[T], mut value: impl FnMut(usize, &T) -> Vec4) {
        match self.format {
            Format::Float32x3 if self.stride == 12 => self.store_fours(items, value, pack::floats),
            Format::Snorm16x4 => self.store_fours(items, value, pack::snorm16),
            Format::Snorm8x4 => self.store_fours(items, value, pack::snorm8),
            Format::Octahedral => self.store_fours(items, value, pack::octahedral),
            Format::Float32x4 => self.store_fours(items, value, |four| four),
            _ => self.store_from(0, items, |place, item| value(place, item).truncate()),
        }
    }

    pub(crate) fn store_slice(&mut self, values: &[Vec4]) {
        self.store_each(values, |_, &value| value);
    }

    #[inline(always)]
    fn store_fours<T, E: Pod>(
        &mut self,
        items: &[T],
        mut value: impl FnMut(usize, &T) -> Vec4,
        pack: impl Fn([Vec4; 4]) -> [E; 4],
    ) {
        let (fours, rest) = items.as_chunks();
        let packed = fours.iter().enumerate().map(
            #[inline(always)]
            |(n, [a, b, c, d])| pack([value(4 * n, a), value(4 * n + 1, b), value(4 * n + 2, c), value(4 * n + 3, d)]),
        );
        if self.stride == size_of::<E>() {
            for (room, four) in self.bytes.chunks_exact_mut(4 * size_of::<E>()).zip(packed) {
                room.copy_from_slice(bytes_of(&four));
            }
        } else {
            packed.enumerate().for_each(|(number, four)| self.store_from(4 * number, &four, |_, &element| element));
        }
        self.store_from(4 * fours.len(), rest, |place, item| pack([value(place, item); 4])[0]);
    }

    #[inline(always)]
    fn store_from<T, E: Pod>(&mut self, first: usize, items: &[T], mut element: impl FnMut(usize, &T) -> E) {
        let (bytes, stride) = (&mut *self.bytes, self.stride);
        for (place, item) in (first..).zip(items) {
            bytes[place * stride..][..size_of::<E>()].copy_from_slice(bytes_of(&element(place, item)));
        }
    }

    /// Copies elements that have this output's format, on all cores.
    pub(crate) fn copy_from<T: Element + Sync>(&mut self, elements: &[T]) {
        self.for_runs(1 << 15, |first, mut output| {
            output.store_from(0, &elements[first..first + output.len()], |_, &element| element);
            Report::default()
        });
    }

    /// Calls `work` on all cores with the first vertex and the output of each run of `len` vertices.
    #[inline]
    pub(crate) fn for_runs(&mut self, len: usize, work: impl Fn(usize, Output<'_>) -> Report + Sync) -> Report {
        let Self { stride, format, count, .. } = *self;
        let work = |run: usize, bytes: &mut [u8]| {
            work(run * len, Output { count: len.min(count - run * len), bytes, stride, format })
        };
        parallel::fold_chunks(self.bytes, len.max(1).saturating_mul(stride), work, std::ops::Add::add)
    }
}

impl<'a, T: Element> From<&'a mut [T]> for Output<'a> {
    fn from(vectors: &'a mut [T]) -> Self {
        const { assert!(size_of::<T>() == T::FORMAT.size()) };
        Self {
            count: vectors.len(),
            stride: size_of::<T>(),
            bytes: bytemuck::cast_slice_mut(vectors),
            format: T::FORMAT,
        }
    }
}

impl<'a, T: Element> From<&'a mut Vec<T>> for Output<'a> {
    fn from(vectors: &'a mut Vec<T>) -> Self {
        vectors.as_mut_slice().into()
    }
}

impl<'a, T: Element, const N: usize> From<&'a mut [T; N]> for Output<'a> {
    fn from(vectors: &'a mut [T; N]) -> Self {
        vectors.as_mut_slice().into()
    }
}
