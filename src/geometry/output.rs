use std::ops::Range;

use glam::{Vec2, Vec4, Vec4Swizzles};

use super::Layout;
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
pub trait Element: bytemuck::Pod {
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

    /// Writes the first vectors.
    #[inline]
    pub(crate) fn store(&mut self, values: impl IntoIterator<Item = Vec4>) {
        match self.format {
            Format::Snorm16x4 => self.store_as(values, |value| snorm(value, i16::MAX).map(|step| step as i16)),
            Format::Snorm8x4 => self.store_as(values, |value| snorm(value, i8::MAX).map(|step| step as i8)),
            Format::Octahedral => self.store_as(values, |value| {
                let [x, y, ..] = snorm(octahedral(value).extend(0.0).extend(0.0), i16::MAX);
                [x as i16, y as i16]
            }),
            Format::Float32x4 => self.store_as(values, |value| value),
            _ => self.store_as(values, |value| value.truncate()),
        }
    }

    /// Writes a vector for each of as many `items` as there are elements, given its place too.
    /// Packed floats go four at a time.
    #[inline]
    pub(crate) fn store_each<T>(&mut self, items: &[T], mut value: impl FnMut(usize, &T) -> Vec4) {
        let Some(elements) = self.as_packed() else {
            return self.store(items.iter().enumerate().map(|(place, item)| value(place, item)));
        };
        let ((rooms, rest_room), (fours, rest)) = (elements.as_chunks_mut::<4>(), items.as_chunks::<4>());
        for (four, (room, [a, b, c, d])) in rooms.iter_mut().zip(fours).enumerate() {
            let (a, b) = (value(4 * four, a), value(4 * four + 1, b));
            let (c, d) = (value(4 * four + 2, c), value(4 * four + 3, d));
            *room = bytemuck::cast([a.with_w(b.x), Vec4::new(b.y, b.z, c.x, c.y), d.xxyz().with_x(c.z)]);
        }
        for (place, (room, item)) in (4 * fours.len()..).zip(rest_room.iter_mut().zip(rest)) {
            *room = bytemuck::cast(value(place, item).truncate());
        }
    }

    pub(crate) fn store_slice(&mut self, values: &[Vec4]) {
        self.store_each(values, |_, &value| value);
    }

    #[inline(always)]
    fn store_as<T: bytemuck::Pod>(&mut self, values: impl IntoIterator<Item = Vec4>, pack: impl Fn(Vec4) -> T) {
        let store = |(element, value): (&mut [u8], Vec4)| {
            element[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&pack(value)))
        };
        if self.stride == size_of::<T>() {
            self.bytes.chunks_exact_mut(size_of::<T>()).zip(values).for_each(store);
        } else {
            let Self { stride, count, .. } = *self;
            for (start, value) in (0..count).map(|element| element * stride).zip(values) {
                store((&mut self.bytes[start..start + size_of::<T>()], value));
            }
        }
    }

    /// Copies elements that have this output's format, on all cores.
    pub(crate) fn copy_from<T: Element + Sync>(&mut self, elements: &[T]) {
        self.for_runs(1 << 15, |first, output| {
            for (bytes, element) in output.bytes.chunks_mut(output.stride).zip(&elements[first..]) {
                bytes[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(element));
            }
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

/// The nearest of the steps from `-max` to `max`, in the low 16 bits.
#[inline(always)]
fn snorm(value: Vec4, max: impl Into<f32>) -> [u32; 4] {
    // Floats near this number are whole, so adding it rounds, and leaves the step in the low bits.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    bytemuck::cast(value.clamp(Vec4::NEG_ONE, Vec4::ONE) * max.into() + ROUNDER)
}

#[inline(always)]
fn octahedral(value: Vec4) -> Vec2 {
    let point = value.xy() / value.xyz().abs().element_sum().max(f32::MIN_POSITIVE);
    let signs = Vec2::select(point.cmplt(Vec2::ZERO), Vec2::NEG_ONE, Vec2::ONE);
    if value.z < 0.0 { (1.0 - Vec2::new(point.y, point.x).abs()) * signs } else { point }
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
