use bytemuck::pod_read_unaligned;

use super::Layout;
use crate::Result;

/// The type of a coordinate: `f32` or `f64`.
pub trait Scalar: bytemuck::Pod + sealed::Sealed {}
impl Scalar for f32 {}
impl Scalar for f64 {}

mod sealed {
    pub trait Sealed {}
    impl Sealed for f32 {}
    impl Sealed for f64 {}
}

/// Three coordinates for each vertex.
///
/// Edges of `f64` positions are taken before they are narrowed, so a mesh may lie far from the
/// origin.
#[derive(Clone, Copy, Debug)]
pub struct Positions<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) stride: u32,
    pub(crate) is_f64: bool,
    count: usize,
}

impl<'a> Positions<'a> {
    /// Packed positions.
    pub fn new<S: Scalar>(positions: &'a [[S; 3]]) -> Self {
        Self::of::<S>(bytemuck::cast_slice(positions), size_of::<[S; 3]>(), positions.len())
    }

    /// Positions among other data, in native byte order.
    ///
    /// # Errors
    /// If the layout's elements overlap, or reach past the end of `bytes`.
    #[inline]
    pub fn strided<S: Scalar>(bytes: &'a [u8], layout: Layout) -> Result<Self> {
        let range = layout.range("positions", size_of::<[S; 3]>(), bytes.len())?;
        Ok(Self::of::<S>(&bytes[range], layout.stride, layout.count))
    }

    fn of<S: Scalar>(bytes: &'a [u8], stride: usize, count: usize) -> Self {
        Self { bytes, stride: stride as u32, is_f64: size_of::<S>() == 8, count }
    }

    /// The inverse of `gathered`.
    pub(crate) fn packed(bytes: &'a [u8], is_f64: bool) -> Self {
        let stride = if is_f64 { 24 } else { 12 };
        Self { bytes, stride, is_f64, count: bytes.len() / stride as usize }
    }

    /// The bytes of the positions of `vertices`, packed.
    pub(crate) fn gathered(&self, vertices: &[u32]) -> Vec<u8> {
        fn gather<const SIZE: usize>(positions: &Positions<'_>, vertices: &[u32]) -> Vec<u8> {
            let mut bytes = vec![0; SIZE * vertices.len()];
            crate::parallel::for_chunks(bytes.as_chunks_mut::<SIZE>().0, 1 << 16, |chunk, points| {
                for (point, &vertex) in points.iter_mut().zip(&vertices[chunk << 16..]) {
                    point.copy_from_slice(&positions.bytes[vertex as usize * positions.stride as usize..][..SIZE]);
                }
            });
            bytes
        }
        if self.is_f64 { gather::<24>(self, vertices) } else { gather::<12>(self, vertices) }
    }

    /// The number of vertices.
    pub fn len(&self) -> usize {
        self.count
    }

    /// Whether there are no vertices.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// One position, widened.
    ///
    /// # Panics
    /// If `vertex` is not less than [`len`](Self::len).
    #[inline(always)]
    pub fn get(&self, vertex: usize) -> [f64; 3] {
        if self.is_f64 {
            pod_read_unaligned(&self.bytes[vertex * self.stride as usize..][..24])
        } else {
            self.single(vertex).as_dvec3().into()
        }
    }

    /// One position of those that are `f32`.
    #[inline]
    pub(crate) fn single(&self, vertex: usize) -> glam::Vec3 {
        pod_read_unaligned(&self.bytes[vertex * self.stride as usize..][..12])
    }

    /// What to subtract before rounding to `f32`: nothing, if they are `f32` already.
    pub(crate) fn rounding_origin(&self) -> glam::DVec3 {
        if self.is_f64 { self.origin() } else { glam::DVec3::ZERO }
    }

    /// The point of the bounding box nearest zero.
    pub(crate) fn origin(&self) -> glam::DVec3 {
        self.bounds().map_or(glam::DVec3::ZERO, |[low, high]| glam::DVec3::ZERO.clamp(low.into(), high.into()))
    }

    /// The least and the greatest corner of the box round the finite positions, if there are any.
    pub fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        let points = (0..self.count).map(|vertex| glam::DVec3::from(self.get(vertex)));
        let boxes = points.filter(|point| point.is_finite()).map(|point| [point; 2]);
        let bounds = boxes.reduce(|[low, high], [point, _]| [low.min(point), high.max(point)]);
        bounds.map(|corners| corners.map(Into::into))
    }
}
