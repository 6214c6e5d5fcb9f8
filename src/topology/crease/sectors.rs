//! Sorts the corners round one vertex into sectors.

use fearless_simd::{prelude::*, u32x8};
use glam::Vec3A;

use crate::{
    cpu::lanes::{Eight, LANE_OF, LANES, Lanes, each_lane},
    topology::weld::Sets,
};

/// Where more faces than this share an edge, each is compared with only this many others.
const MOST_PAIRS: usize = 16;

/// A face, as one of its corners sees it.
#[derive(Clone, Copy)]
pub struct Wedge {
    /// Of unit length, or zero if the face is degenerate.
    pub normal: Vec3A,
    /// The groups at the far ends of the corner's two edges.
    pub ends: [u32; 2],
}

#[derive(Default)]
pub struct Sectors {
    /// The squared distance between the normals of the sharpest edge that is smooth.
    smooth: f32,
    sets: Sets,
    normals: Vec<Vec3A>,
    /// The group at an edge's far end, and the corner that has the edge.
    edges: Vec<[u32; 2]>,
}

impl Sectors {
    pub fn new(smooth: f32) -> Self {
        Self { smooth, ..Self::default() }
    }

    /// Calls `visit` with each of `count` corners and the least corner of its sector, or with none if a few
    /// corners are all in one. A degenerate face with no neighbour to follow is in no sector.
    #[inline(always)]
    pub fn find<S: Simd>(
        &mut self,
        simd: S,
        count: usize,
        wedge: impl Fn(usize) -> Wedge,
        mut visit: impl FnMut(usize, u32),
    ) {
        match self.by_all_pairs(simd, count, &wedge) {
            Some([u8::MAX, ..]) => {}
            Some(sectors) => (0..count).zip(sectors).for_each(|(corner, bits)| visit(corner, bits.trailing_zeros())),
            None => self.by_sorting(count, wedge, visit),
        }
    }

    /// Each corner's sector, as a bit for each member, unless there are many corners or a degenerate one.
    /// No branch depends on which edges are smooth, which makes a mesh full of creases a third faster.
    #[inline(always)]
    fn by_all_pairs<S: Simd>(&self, simd: S, count: usize, wedge: impl Fn(usize) -> Wedge) -> Option<Eight<u8>> {
        if !(1..=LANES).contains(&count) {
            return None;
        }
        // A repeated corner changes no sector.
        let wedges = each_lane!(corner => wedge(corner.min(count - 1)));
        let normals = each_lane!(corner => wedges[corner].normal);
        let (nexts, lasts) =
            (each_lane!(corner => wedges[corner].ends[0]), each_lane!(corner => wedges[corner].ends[1]));
        // Each corner takes the lane of its own number, as its ends do.
        let all = Lanes::split(simd, each_lane!(item => bytemuck::cast(normals[LANE_OF[item]]))).0;
        if all.dot(all).simd_eq(0.0).any_true() {
            return None;
        }
        let (all_nexts, all_lasts) = (u32x8::load_array(simd, nexts), u32x8::load_array(simd, lasts));
        // A byte for each corner, with a bit for each that it is joined to.
        let mut joined = 0;
        for corner in 0..count {
            let reach = |end: u32| all_nexts.simd_eq(end) | all_lasts.simd_eq(end);
            let step = all - Lanes::splat(simd, normals[corner]);
            let is_smooth = (reach(nexts[corner]) | reach(lasts[corner])) & step.dot(step).simd_le(self.smooth);
            joined |= is_smooth.to_bitmask() << (8 * corner);
        }
        // Warshall's closure: the product copies the byte of `via` to each corner that is joined to it.
        for via in 0..count {
            joined |= (joined >> via & u64::from_le_bytes([1; 8])) * (joined >> (8 * via) & 0xff);
        }
        Some(joined.to_le_bytes())
    }

    #[inline(never)]
    fn by_sorting(&mut self, count: usize, wedge: impl Fn(usize) -> Wedge, mut visit: impl FnMut(usize, u32)) {
        let Self { smooth, sets, normals, edges } = self;
        sets.reset(count);
        normals.clear();
        edges.clear();
        for (corner, Wedge { normal, ends: [next, last] }) in (0..).zip((0..count).map(wedge)) {
            normals.push(normal);
            edges.extend([[next, corner], [last, corner]]);
        }
        edges.sort_unstable_by_key(|&[far_end, corner]| u64::from(far_end) << 32 | u64::from(corner));
        // A degenerate face takes a neighbour's normal, so that it neither cuts a smooth surface
        // nor bridges a sharp edge.
        if normals.contains(&Vec3A::ZERO) {
            for _ in 0..2 {
                for_each_pair(edges, |a, b| match [a, b].map(|corner| normals[corner] == Vec3A::ZERO) {
                    [true, false] => normals[a] = normals[b],
                    [false, true] => normals[b] = normals[a],
                    _ => {}
                });
            }
        }
        for_each_pair(edges, |a, b| {
            if normals[a] != Vec3A::ZERO && normals[a].distance_squared(normals[b]) <= *smooth {
                sets.join(a as u32, b as u32);
            }
        });
        for corner in (0..count).filter(|&corner| normals[corner] != Vec3A::ZERO) {
            visit(corner, sets.root(corner as u32));
        }
    }
}

/// Calls `visit` with the corners that share an edge.
fn for_each_pair(edges: &[[u32; 2]], mut visit: impl FnMut(usize, usize)) {
    for (number, &[far_end, corner]) in edges.iter().enumerate() {
        let sharers = edges[number + 1..].iter().take(MOST_PAIRS).take_while(|other| other[0] == far_end);
        sharers.for_each(|other| visit(corner as usize, other[1] as usize));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::lanes::with_simd;

    #[test]
    fn all_pairs_and_sorting_find_the_same_sectors() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in (0..=LANES + 1).cycle().take(20_000) {
            let wedges = each_lane!(_corner => Wedge {
                normal: Vec3A::new(random.i8(-2..3).into(), random.i8(-2..3).into(), random.i8(0..2).into()).normalize_or_zero(),
                ends: [random.u32(0..8), random.u32(0..8)],
            });
            let (mut sectors, wedge) = (Sectors::new(4.0 * random.f32()), |corner: usize| wedges[corner % LANES]);
            let (mut found, mut sorted) = (Vec::new(), Vec::new());
            with_simd!(simd => sectors.find(simd, count, wedge, |corner, sector| found.push((corner, sector))));
            sectors.by_sorting(count, wedge, |corner, sector| sorted.push((corner, sector)));
            let is_one_sector = sorted.iter().all(|&(_, sector)| sector == 0);
            assert!(found == sorted || (found.is_empty() && is_one_sector), "{found:?} {sorted:?}");
        }
    }
}
