//! Decides which vertices and groups a crease adds, for one run of groups at a time.

use glam::{Vec3, Vec3A};

use super::sectors::{Sectors, Wedge};
use crate::{
    Error, Faces, Result, Split, Weld,
    cpu::{
        access::{Access, Singles},
        lanes::with_simd,
    },
    geometry::BLOCK,
    topology::{adjacency::Groups, schedule::Run},
};

#[derive(Clone, Copy, Default)]
struct Corner {
    number: u32,
    face: u32,
    /// As in a `Wedge`.
    ends: [u32; 2],
}

pub struct Cutter<'a> {
    split: &'a Split,
    /// The faces, with the weld group of each vertex.
    groups: Faces<'a>,
    /// Each face's unit normal, or zero.
    normals: Singles<'a>,
    /// The squared distance between the normals of the sharpest edge that is smooth.
    smooth: f32,
}

/// The changes for one run of groups. New groups and copies count from zero.
#[derive(Default)]
pub struct Cuts {
    new_groups: u32,
    /// An original vertex, and its new group.
    regrouped: Vec<[u32; 2]>,
    /// The original of a copy, and its new group.
    copies: Vec<[u32; 2]>,
    /// A corner, and its copy.
    moved: Vec<[u32; 2]>,
}

/// The vertex, the sector and the number of a corner.
type Use = [u32; 3];

impl<'a> Cutter<'a> {
    /// Edges sharper than `angle` will be cut.
    pub fn new(split: &'a Split, groups: Faces<'a>, normals: &'a [Vec3], angle: f64) -> Self {
        let normals = Singles::of_vectors(&bytemuck::cast_slice::<_, [f32; 3]>(normals).into());
        Self { split, groups, normals, smooth: (2.0 * (angle / 2.0).sin()).powi(2) as f32 }
    }

    pub fn cut(&self, run: &Run<'_>) -> Cuts {
        let (corners, mut cuts) = (self.corners_by_group(run), Cuts::default());
        let (mut sectors, mut uses, mut new_groups) = (Sectors::new(self.smooth), Vec::new(), Vec::new());
        with_simd!(simd => for corners in (0..run.vertices.len()).map(|place| corners.get(place)) {
            if self.may_have_creases(corners) {
                uses.clear();
                sectors.find(simd, corners.len(), #[inline(always)] |place| self.wedge(corners[place]), |place, sector| {
                    let number = corners[place].number;
                    uses.push([self.split.indices[number as usize], sector, number]);
                });
                if uses.iter().any(|&[_, sector, _]| sector != uses[0][1]) {
                    cuts.separate(&mut uses, corners.len(), &mut new_groups);
                }
            }
        });
        cuts
    }

    fn corners_by_group(&self, run: &Run<'_>) -> Groups<Corner> {
        Groups::collect(run.vertices.len(), |corners| {
            for (block, _) in run.blocks() {
                let (mut face, mut number) = ((block * BLOCK) as u32, self.split.corners(block * BLOCK).start as u32);
                self.groups.for_each_in(
                    block,
                    #[inline(always)]
                    |groups| {
                        for (corner, &group) in groups.iter().enumerate() {
                            if let Some(place) = run.place(group) {
                                let (next, last) = (groups.get(corner + 1), groups.get(corner.wrapping_sub(1)));
                                let ends = [*next.unwrap_or(&groups[0]), *last.unwrap_or(&groups[groups.len() - 1])];
                                corners.push(place, Corner { number: number + corner as u32, face, ends });
                            }
                        }
                        (face, number) = (face + 1, number + groups.len() as u32);
                    },
                );
            }
        })
    }

    /// Normals within half of a distance from their mean are within that distance of each other.
    #[inline(always)]
    fn may_have_creases(&self, corners: &[Corner]) -> bool {
        let normals = corners.iter().map(|&corner| self.wedge(corner).normal);
        let mean = normals.clone().sum::<Vec3A>() * (corners.len() as f32).recip();
        normals.fold(false, |is_far, normal| is_far | (normal.distance_squared(mean) > self.smooth / 4.0))
    }

    #[inline(always)]
    fn wedge(&self, corner: Corner) -> Wedge {
        Wedge { normal: Vec3A::from_vec4(self.normals.point(corner.face)), ends: corner.ends }
    }
}

impl Cuts {
    /// Parts the sectors of one group, whose numbers are under `sector_limit`. `new_groups` is scratch memory.
    fn separate(&mut self, uses: &mut [Use], sector_limit: usize, new_groups: &mut Vec<u32>) {
        const UNDECIDED: u32 = u32::MAX;
        uses.sort_unstable_by_key(|&[vertex, sector, _]| u64::from(vertex) << 32 | u64::from(sector));
        new_groups.clear();
        new_groups.resize(sector_limit, UNDECIDED);
        // The first sector keeps the group, and a vertex's first sector keeps the vertex.
        let keeper = uses[0][1];
        let mut previous_vertex = None;
        for uses in uses.chunk_by(|a, b| a[0] == b[0] && a[1] == b[1]) {
            let [vertex, sector, _] = uses[0];
            let group = &mut new_groups[sector as usize];
            if sector != keeper && *group == UNDECIDED {
                *group = self.new_groups;
                self.new_groups += 1;
            }
            if previous_vertex.replace(vertex) == Some(vertex) {
                self.moved.extend(uses.iter().map(|&[.., corner]| [corner, self.copies.len() as u32]));
                self.copies.push([vertex, *group]);
            } else if sector != keeper {
                self.regrouped.push([vertex, *group]);
            }
        }
    }

    pub fn apply(&self, split: &mut Split, weld: &mut Weld) -> Result<()> {
        Error::check_vertex_count(split.remap.len() + self.copies.len())?;
        let (first_copy, first_group) = (split.remap.len() as u32, weld.group_count as u32);
        self.moved.iter().for_each(|&[corner, copy]| split.indices[corner as usize] = first_copy + copy);
        for &[vertex, group] in &self.copies {
            split.remap.push(vertex);
            // A copy in the sector that kept its group has no new one.
            weld.groups.push(if group < self.new_groups { first_group + group } else { weld.groups[vertex as usize] });
        }
        self.regrouped.iter().for_each(|&[vertex, group]| weld.groups[vertex as usize] = first_group + group);
        weld.group_count += self.new_groups as usize;
        Ok(())
    }
}
