use super::Layout;
use crate::Result;

/// `N` `f32` for each vertex: normals, or texture coordinates.
///
/// A slice, array or `Vec` of `[f32; N]` converts into one.
#[derive(Clone, Copy, Debug)]
pub struct Vectors<'a, const N: usize> {
    pub(crate) bytes: &'a [u8],
    pub(crate) stride: usize,
    count: usize,
}

impl<'a, const N: usize> Vectors<'a, N> {
    /// Vectors among other data, in native byte order.
    ///
    /// # Errors
    /// If the layout's elements overlap, or reach past the end of `bytes`.
    pub fn strided(bytes: &'a [u8], layout: Layout) -> Result<Self> {
        let range = layout.range("vectors", 4 * N, bytes.len())?;
        Ok(Self { bytes: &bytes[range], stride: layout.stride, count: layout.count })
    }

    pub(crate) fn len(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub(crate) fn get(&self, vertex: usize) -> [f32; N] {
        let start = vertex * self.stride;
        bytemuck::pod_read_unaligned(&self.bytes[start..start + 4 * N])
    }
}

impl Vectors<'_, 3> {
    #[inline(always)]
    pub(crate) fn vec3(&self, vertex: usize) -> glam::Vec3A {
        self.get(vertex).into()
    }
}

impl<'a, const N: usize> From<&'a [[f32; N]]> for Vectors<'a, N> {
    fn from(vectors: &'a [[f32; N]]) -> Self {
        Self { bytes: bytemuck::cast_slice(vectors), stride: 4 * N, count: vectors.len() }
    }
}

impl<'a, const N: usize> From<&'a Vec<[f32; N]>> for Vectors<'a, N> {
    fn from(vectors: &'a Vec<[f32; N]>) -> Self {
        vectors.as_slice().into()
    }
}

impl<'a, const N: usize, const LEN: usize> From<&'a [[f32; N]; LEN]> for Vectors<'a, N> {
    fn from(vectors: &'a [[f32; N]; LEN]) -> Self {
        vectors.as_slice().into()
    }
}
