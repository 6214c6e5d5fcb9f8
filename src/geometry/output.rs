use glam::Vec4;

use super::Layout;
use crate::{Report, Result, parallel};

/// Where to write one vector for each vertex. Bytes between the vectors are never touched.
#[derive(Debug)]
pub struct Output<'a> {
    bytes: &'a mut [u8],
    stride: usize,
    count: usize,
}

impl<'a> Output<'a> {
    /// Three floats among other data, in native byte order.
    ///
    /// # Errors
    /// If the layout's elements overlap, or reach past the end of `bytes`.
    pub fn strided(bytes: &'a mut [u8], layout: Layout) -> Result<Self> {
        let range = layout.range("output", 12, bytes.len())?;
        Ok(Self { bytes: &mut bytes[range], stride: layout.stride, count: layout.count })
    }

    pub(crate) fn len(&self) -> usize {
        self.count
    }

    /// Writes the first vectors.
    #[inline]
    pub(crate) fn store(&mut self, values: impl IntoIterator<Item = Vec4>) {
        let store =
            |(element, value): (&mut [u8], Vec4)| element[..12].copy_from_slice(&bytemuck::bytes_of(&value)[..12]);
        match self.stride {
            12 => self.bytes.chunks_exact_mut(12).zip(values).for_each(store),
            stride => self.bytes.chunks_mut(stride).zip(values).for_each(store),
        }
    }

    pub(crate) fn store_vectors(&mut self, vectors: &[[f32; 3]]) {
        self.store(vectors.iter().map(|&[x, y, z]| Vec4::new(x, y, z, 0.0)));
    }

    /// Calls `work` on all cores with the first vertex and the output of each run of `len` vertices.
    pub(crate) fn for_runs(&mut self, len: usize, work: impl Fn(usize, Output<'_>) -> Report + Sync) -> Report {
        let stride = self.stride;
        let work = |run: usize, bytes: &mut [u8]| {
            let count = bytes.len().div_ceil(stride);
            work(run * len, Output { bytes, stride, count })
        };
        parallel::fold_chunks(self.bytes, len.saturating_mul(stride), work, std::ops::Add::add)
    }
}

impl<'a> From<&'a mut [[f32; 3]]> for Output<'a> {
    fn from(vectors: &'a mut [[f32; 3]]) -> Self {
        Self { count: vectors.len(), stride: 12, bytes: bytemuck::cast_slice_mut(vectors) }
    }
}

impl<'a> From<&'a mut Vec<[f32; 3]>> for Output<'a> {
    fn from(vectors: &'a mut Vec<[f32; 3]>) -> Self {
        vectors.as_mut_slice().into()
    }
}

impl<'a, const N: usize> From<&'a mut [[f32; 3]; N]> for Output<'a> {
    fn from(vectors: &'a mut [[f32; 3]; N]) -> Self {
        vectors.as_mut_slice().into()
    }
}
