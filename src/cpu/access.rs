//! Edges between positions, whatever their type and stride.

use bytemuck::pod_read_unaligned;
use glam::{DVec3, Vec3, Vec4};

use super::lanes::Lanes;
use crate::Positions;

/// One to four triangles, with the last repeated to fill the lanes.
#[inline(always)]
pub fn padded(triangles: &[[u32; 3]]) -> [[u32; 3]; 4] {
    std::array::from_fn(|lane| triangles[lane.min(triangles.len() - 1)])
}

pub trait Access: Copy + Sync {
    type Point: Copy;

    fn point(self, vertex: u32) -> Self::Point;

    /// `to - from`. The fourth component is meaningless.
    fn edge(from: Self::Point, to: Self::Point) -> Vec4;

    /// The two edges that leave the first corner of each of four triangles.
    #[inline(always)]
    fn edges(self, triangles: &[[u32; 3]; 4]) -> (Lanes, Lanes) {
        let (mut to_second, mut to_third) = ([Vec4::ZERO; 4], [Vec4::ZERO; 4]);
        for (lane, &[a, b, c]) in triangles.iter().enumerate() {
            let first = self.point(a);
            to_second[lane] = Self::edge(first, self.point(b));
            to_third[lane] = Self::edge(first, self.point(c));
        }
        (Lanes::split(to_second).0, Lanes::split(to_third).0)
    }

    /// The edge that faces the first corner of each of four triangles.
    #[inline(always)]
    fn far_edges(self, triangles: &[[u32; 3]; 4]) -> Lanes {
        let mut edges = [Vec4::ZERO; 4];
        for (edge, &[_, b, c]) in edges.iter_mut().zip(triangles) {
            *edge = Self::edge(self.point(b), self.point(c));
        }
        Lanes::split(edges).0
    }
}

#[derive(Clone, Copy)]
pub struct Singles<'a>(pub Positions<'a>);

impl Access for Singles<'_> {
    type Point = Vec4;

    /// One 16-byte load, except at the very end of the data.
    #[inline(always)]
    fn point(self, vertex: u32) -> Vec4 {
        #[cold]
        fn last_point(bytes: &[u8]) -> Vec4 {
            pod_read_unaligned::<Vec3>(&bytes[bytes.len() - 12..]).extend(0.0)
        }
        let start = vertex as usize * self.0.stride as usize;
        match self.0.bytes.get(start..start + 16) {
            Some(bytes) => pod_read_unaligned(bytes),
            None => last_point(self.0.bytes),
        }
    }

    #[inline(always)]
    fn edge(from: Vec4, to: Vec4) -> Vec4 {
        to - from
    }
}

#[derive(Clone, Copy)]
pub struct Doubles<'a>(pub Positions<'a>);

impl Access for Doubles<'_> {
    type Point = DVec3;

    #[inline(always)]
    fn point(self, vertex: u32) -> DVec3 {
        let start = vertex as usize * self.0.stride as usize;
        pod_read_unaligned(&self.0.bytes[start..start + 24])
    }

    #[inline(always)]
    fn edge(from: DVec3, to: DVec3) -> Vec4 {
        (to - from).as_vec3().extend(0.0)
    }
}
