//! Duplicates vertices along sharp edges.
//!
//! The corners round a welded vertex fall into **sectors**: sets that smooth edges join. Each
//! sector becomes a weld group, and a vertex with corners in several gets a copy for each.

use glam::{Vec3, Vec3A};

use super::{
    adjacency::Groups,
    schedule::{Run, Schedule},
    weld::{Sets, checked_angle},
};
use crate::{Error, Geometry, Positions, Result, Split, Weld, cpu, geometry::BLOCK, parallel};

/// An edge this close to the angle stays smooth, so that rounding does not decide ties.
const TIE: f64 = 1e-3;

/// Where more faces than this share an edge, each is compared with only this many others.
const MOST_PAIRS: usize = 16;

/// A mesh whose vertices are duplicated along its sharp edges.
///
/// ```
/// use wgpu_normals::{Creased, Geometry, Options, cpu};
/// let roof = [[0., 0., 1.], [0., 2., 1.], [-1., 0., 0.], [1., 0., 0f32]];
/// let creased = Creased::new(&Geometry::new(&roof, &[2u32, 0, 1, 0, 3, 1]), 60f32.to_radians())?;
/// let normals = cpu::normals(&creased.geometry(), &Options::default())?;
/// let colours = creased.split().apply(&["red", "green", "blue", "white"])?;
/// assert_eq!((normals.len(), &colours[4..]), (6, &["red", "green"][..]));
/// # Ok::<(), wgpu_normals::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Creased {
    pub(crate) split: Split,
    pub(crate) weld: Weld,
    positions: Vec<u8>,
    is_f64: bool,
}

impl Creased {
    /// Splits the edges whose faces meet at more than `angle` radians. Zero gives flat shading.
    ///
    /// Faces share an edge if they share its vertices or, in a [welded](Geometry::welded) geometry,
    /// their groups. Weld a soup or a mesh with UV seams first.
    ///
    /// # Errors
    /// If an index is out of range, or the angle is not from 0 to π.
    pub fn new(geometry: &Geometry<'_>, angle: f32) -> Result<Self> {
        let limit = checked_angle(angle)? + TIE;
        geometry.check()?;
        let (slots, slot_count) = geometry.slots();
        let schedule = Schedule::new(&slots, slot_count)?;
        let mut split = Split::none(&geometry.faces, geometry.positions.len())?;
        let mut weld = geometry.weld.cloned().unwrap_or_else(|| Weld::apart(slot_count));
        if limit < std::f64::consts::PI {
            let [smooth, close] = [limit, limit / 2.0].map(|angle| (2.0 * (angle / 2.0).sin()).powi(2) as f32);
            let mesh =
                Mesh { split: &split, groups: &weld.groups, normals: cpu::face_normals(geometry), smooth, close };
            let runs =
                parallel::map_ranges(slot_count, schedule.run_len(slot_count), |run| mesh.cut(&schedule.run(run)));
            runs.iter().try_for_each(|cuts| cuts.apply(&mut split, &mut weld))?;
        }
        Ok(Self::of(geometry.positions, split, weld))
    }

    /// Splits the vertices where faces of different groups meet. Each face of group zero is flat.
    pub(crate) fn by_smoothing_groups(geometry: &Geometry<'_>, groups: &[u32]) -> Result<Self> {
        let mut split = Split::none(&geometry.faces, geometry.positions.len())?;
        let key = |face: usize| if groups[face] == 0 { 1 << 32 | face as u64 } else { groups[face].into() };
        let keys: Vec<u64> = (0..groups.len()).flat_map(|face| split.corners(face).map(move |_| key(face))).collect();
        let samples = split.separate(|corner| Some([keys[corner], 0]))?;
        let (slots, _) = geometry.slots();
        let weld = super::weld::number_equal_keys(samples.len(), |vertex| {
            Some([slots.slot(split.remap[vertex]).into(), keys[samples[vertex]? as usize]])
        });
        Ok(Self::of(geometry.positions, split, weld))
    }

    fn of(positions: Positions<'_>, split: Split, weld: Weld) -> Self {
        Self { positions: positions.gathered(&split.remap), is_f64: positions.is_f64, split, weld }
    }

    /// The new mesh, welded along its smooth edges, for any of the functions that make normals.
    pub fn geometry(&self) -> Geometry<'_> {
        Geometry::from_views(Positions::packed(&self.positions, self.is_f64), self.split.faces()).welded(&self.weld)
    }

    /// The new indices, and the remap for the other attributes.
    pub fn split(&self) -> &Split {
        &self.split
    }

    /// Which of the new vertices are smooth with each other, to reuse as the mesh deforms.
    pub fn weld(&self) -> &Weld {
        &self.weld
    }
}

#[derive(Clone, Copy, Default)]
struct Corner {
    number: u32,
    face: u32,
}

struct Mesh<'a> {
    split: &'a Split,
    groups: &'a [u32],
    /// Each face's unit normal, or zero.
    normals: Vec<Vec3>,
    /// The squared distance between the normals of the sharpest edge that is smooth.
    smooth: f32,
    /// The same for half that angle: normals this close to their mean are all smooth with each other.
    close: f32,
}

/// The changes for one run of groups. New groups and copies count from zero.
#[derive(Default)]
struct Cuts {
    new_groups: u32,
    /// An original vertex, and its new group.
    regrouped: Vec<[u32; 2]>,
    /// The original of a copy, and its new group.
    copies: Vec<[u32; 2]>,
    /// A corner, and its copy.
    moved: Vec<[u32; 2]>,
}

/// Memory for the corners round one group.
#[derive(Default)]
struct Scratch {
    sectors: Sets,
    normals: Vec<Vec3A>,
    /// The group at an edge's far end, and the corner that has the edge.
    edges: Vec<[u32; 2]>,
    /// The vertex, the sector and the number of each corner.
    uses: Vec<[u32; 3]>,
    new_groups: Vec<u32>,
}

impl Mesh<'_> {
    fn cut(&self, run: &Run<'_>) -> Cuts {
        let corners = Groups::collect(run.vertices.len(), |corners| {
            for (block, _) in run.blocks() {
                for face in block * BLOCK..self.normals.len().min((block + 1) * BLOCK) {
                    let numbers = self.split.corners(face);
                    for (number, &vertex) in (numbers.start as u32..).zip(&self.split.indices[numbers]) {
                        if let Some(place) = run.place(self.groups[vertex as usize]) {
                            corners.push(place, Corner { number, face: face as u32 });
                        }
                    }
                }
            }
        });
        let (mut cuts, mut scratch) = (Cuts::default(), Scratch::default());
        for corners in (0..run.vertices.len()).map(|place| corners.get(place)) {
            let normals = corners.iter().map(|corner| Vec3A::from(self.normals[corner.face as usize]));
            let mean = normals.clone().sum::<Vec3A>().normalize_or_zero();
            if normals.clone().fold(false, |is_far, normal| is_far | (normal.distance_squared(mean) > self.close)) {
                scratch.normals.clear();
                scratch.normals.extend(normals);
                self.find_sectors(corners, &mut scratch);
                self.separate(corners, &mut scratch, &mut cuts);
            }
        }
        cuts
    }

    #[inline]
    fn group_at(&self, corner: usize) -> u32 {
        self.groups[self.split.indices[corner] as usize]
    }

    fn find_sectors(&self, corners: &[Corner], Scratch { sectors, normals, edges, .. }: &mut Scratch) {
        sectors.reset(corners.len());
        edges.clear();
        for (place, corner) in (0..).zip(corners) {
            let (face, number) = (self.split.corners(corner.face as usize), corner.number as usize);
            let next = if number + 1 == face.end { face.start } else { number + 1 };
            let previous = if number == face.start { face.end - 1 } else { number - 1 };
            edges.extend([[self.group_at(next), place], [self.group_at(previous), place]]);
        }
        edges.sort_unstable_by_key(|&[far_end, place]| u64::from(far_end) << 32 | u64::from(place));
        // A degenerate face takes a neighbour's normal, so that it neither cuts a smooth surface
        // nor bridges a sharp edge.
        if normals.contains(&Vec3A::ZERO) {
            for _ in 0..2 {
                for_each_pair(edges, |a, b| match [a, b].map(|place| normals[place] == Vec3A::ZERO) {
                    [true, false] => normals[a] = normals[b],
                    [false, true] => normals[b] = normals[a],
                    _ => {}
                });
            }
        }
        for_each_pair(edges, |a, b| {
            if normals[a] != Vec3A::ZERO && normals[a].distance_squared(normals[b]) <= self.smooth {
                sectors.join(a as u32, b as u32);
            }
        });
    }

    fn separate(&self, corners: &[Corner], scratch: &mut Scratch, cuts: &mut Cuts) {
        const UNDECIDED: u32 = u32::MAX;
        let Scratch { sectors, normals, uses, new_groups, .. } = scratch;
        uses.clear();
        for ((place, corner), normal) in (0..).zip(corners).zip(&*normals) {
            if *normal != Vec3A::ZERO {
                uses.push([self.split.indices[corner.number as usize], sectors.root(place), corner.number]);
            }
        }
        if uses.iter().all(|&[_, sector, _]| sector == uses[0][1]) {
            return;
        }
        uses.sort_unstable_by_key(|&[vertex, sector, _]| u64::from(vertex) << 32 | u64::from(sector));
        new_groups.clear();
        new_groups.resize(corners.len(), UNDECIDED);
        // The first sector keeps the group, and a vertex's first sector keeps the vertex.
        let keeper = uses[0][1];
        let mut previous_vertex = None;
        for uses in uses.chunk_by(|a, b| a[0] == b[0] && a[1] == b[1]) {
            let [vertex, sector, _] = uses[0];
            let group = &mut new_groups[sector as usize];
            if sector != keeper && *group == UNDECIDED {
                *group = cuts.new_groups;
                cuts.new_groups += 1;
            }
            if previous_vertex.replace(vertex) == Some(vertex) {
                cuts.moved.extend(uses.iter().map(|&[.., corner]| [corner, cuts.copies.len() as u32]));
                cuts.copies.push([vertex, *group]);
            } else if sector != keeper {
                cuts.regrouped.push([vertex, *group]);
            }
        }
    }
}

/// Calls `visit` with the places of the corners that share an edge.
fn for_each_pair(edges: &[[u32; 2]], mut visit: impl FnMut(usize, usize)) {
    for (number, &[far_end, place]) in edges.iter().enumerate() {
        let sharers = edges[number + 1..].iter().take(MOST_PAIRS).take_while(|other| other[0] == far_end);
        sharers.for_each(|other| visit(place as usize, other[1] as usize));
    }
}

impl Cuts {
    fn apply(&self, split: &mut Split, weld: &mut Weld) -> Result<()> {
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
