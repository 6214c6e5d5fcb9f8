//! Generated meshes, for the tests and the benchmarks.
#![allow(dead_code, reason = "each user takes a few")]

use std::collections::HashMap;

use wgpu_normals::Geometry;

#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub positions: Vec<[f32; 3]>,
    pub indices: Vec<u32>,
}

impl Mesh {
    pub fn new(positions: &[[f32; 3]], indices: &[u32]) -> Self {
        Self { positions: positions.to_vec(), indices: indices.to_vec() }
    }

    /// Rough hills, with y up.
    pub fn grid(width: u32, depth: u32) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let position = |vertex: u32| {
            let (x, z) = ((vertex % width) as f32, (vertex / width) as f32);
            [x, 20.0 * (x / 37.0).sin() * (z / 53.0).cos() + random.f32(), z]
        };
        let cells = (0..width * (depth - 1)).filter(|vertex| vertex % width < width - 1);
        let indices = cells.flat_map(|v| [v, v + width, v + 1, v + 1, v + width, v + width + 1]).collect();
        Self { positions: (0..width * depth).map(position).collect(), indices }
    }

    /// A closed fan round vertex 0, whose rim takes `turns` turns at the given heights.
    pub fn fan(faces: u32, turns: f64, mut height: impl FnMut() -> f32) -> Self {
        let rim = (0..faces).map(|step| {
            let (y, x) = (std::f64::consts::TAU * turns * f64::from(step) / f64::from(faces)).sin_cos();
            [x as f32, y as f32, height()]
        });
        let indices = (0..faces).flat_map(|face| [0, 1 + face, 1 + (face + 1) % faces]).collect();
        Self { positions: [[0.0; 3]].into_iter().chain(rim).collect(), indices }
    }

    /// Two faces at a right angle, whose ridge runs from vertex 0 to vertex 1.
    pub fn roof() -> Self {
        Self::new(&[[0.0, 0.0, 1.0], [0.0, 2.0, 1.0], [-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]], &[2, 0, 1, 0, 3, 1])
    }

    /// From -1 to 1, with eight vertices.
    pub fn cube() -> Self {
        let quads = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
        let corners = (0..8).map(|corner| [1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 }));
        Self {
            positions: corners.collect(),
            indices: quads.iter().flat_map(|&[a, b, c, d]| [a, b, c, a, c, d]).collect(),
        }
    }

    /// A closed cylinder of radius 1, from z = 0 to z = 1.
    pub fn cylinder(sides: u32) -> Self {
        let (top, mut mesh) =
            (Self::fan(sides, 1.0, || 0.0).moved(|[x, y, _]| [x, y, 1.0]), Self::fan(sides, 1.0, || 0.0));
        let walls: Vec<_> = top
            .triangles()
            .iter()
            .flat_map(|&[_, a, b]| [a, b, b + sides + 1, a, b + sides + 1, a + sides + 1])
            .collect();
        mesh.indices.reverse();
        mesh.append(&top);
        mesh.indices.extend(walls);
        mesh
    }

    /// Cut apart, as at UV seams, after every `triangles` triangles.
    pub fn with_seams(&self, triangles: usize) -> Self {
        let mut mesh = Self::default();
        for island in self.indices.chunks(3 * triangles) {
            let mut copies = HashMap::new();
            for &index in island {
                mesh.indices.push(*copies.entry(index).or_insert_with(|| {
                    mesh.positions.push(self.positions[index as usize]);
                    mesh.positions.len() as u32 - 1
                }));
            }
        }
        mesh
    }

    /// Texture coordinates projected from above, a little unevenly.
    pub fn uvs(&self) -> Vec<[f32; 2]> {
        self.positions.iter().map(|&[x, y, z]| [0.1 * x + 0.003 * y, 0.02 * x - 0.07 * z]).collect()
    }

    /// The triangles of a file of one surface.
    #[cfg(not(target_family = "wasm"))]
    pub fn load(path: impl AsRef<std::path::Path>) -> wgpu_normals::Result<Self> {
        let mut mesh = Self::default();
        wgpu_normals::files::for_each_triangle(path, |corners| {
            for corner in corners {
                mesh.positions.resize(mesh.positions.len().max(corner.vertex as usize + 1), [0.0; 3]);
                mesh.positions[corner.vertex as usize] = corner.position.map(|c| c as f32);
                mesh.indices.push(corner.vertex);
            }
        })?;
        Ok(mesh)
    }

    pub fn geometry(&self) -> Geometry<'_> {
        Geometry::new(&self.positions, &self.indices)
    }

    pub fn triangles(&self) -> &[[u32; 3]] {
        self.indices.as_chunks().0
    }

    pub fn moved(mut self, change: impl FnMut([f32; 3]) -> [f32; 3]) -> Self {
        self.positions = self.positions.into_iter().map(change).collect();
        self
    }

    pub fn append(&mut self, other: &Self) {
        self.indices.extend(other.indices.iter().map(|index| index + self.positions.len() as u32));
        self.positions.extend(&other.positions);
    }

    pub fn repeated(&self, copies: u32) -> Self {
        let mut all = Self::default();
        for copy in 0..copies {
            let [dx, dy, dz] = [copy % 4, copy / 4 % 4, copy / 16].map(|step| step as f32 / 4.0);
            all.append(&self.clone().moved(|[x, y, z]| [x + dx, y + dy, z + dz]));
        }
        all
    }

    /// Four triangles for each, with the new vertices after the old.
    pub fn subdivided(&self) -> Self {
        let mut positions = self.positions.clone();
        let mut midpoints = HashMap::new();
        let mut midpoint = |a: u32, b: u32| {
            *midpoints.entry((a.min(b), a.max(b))).or_insert_with(|| {
                positions.push([0, 1, 2].map(|axis| positions[a as usize][axis].midpoint(positions[b as usize][axis])));
                positions.len() as u32 - 1
            })
        };
        let quarters = self.triangles().iter().flat_map(|&[a, b, c]| {
            let (ab, bc, ca) = (midpoint(a, b), midpoint(b, c), midpoint(c, a));
            [a, ab, ca, ab, b, bc, ca, bc, c, ab, bc, ca]
        });
        Self { indices: quarters.collect(), positions }
    }

    pub fn with_shuffled_triangles(mut self, seed: u64) -> Self {
        fastrand::Rng::with_seed(seed).shuffle(self.indices.as_chunks_mut::<3>().0);
        self
    }

    /// Both the vertices and the triangles in random order.
    pub fn shuffled(&self, seed: u64) -> Self {
        let mut new_of: Vec<u32> = (0..self.positions.len() as u32).collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut new_of);
        let mut positions = self.positions.clone();
        new_of.iter().zip(&self.positions).for_each(|(&new, &position)| positions[new as usize] = position);
        let indices = self.indices.iter().map(|&index| new_of[index as usize]).collect();
        Self { positions, indices }.with_shuffled_triangles(seed)
    }

    /// The indices and the starts of polygons: a quad for each two triangles in a row that share an edge.
    pub fn with_quads(&self) -> (Vec<u32>, Vec<u32>) {
        let (mut indices, mut starts, mut triangles) = (Vec::new(), vec![0], self.triangles().iter().peekable());
        let turns = |&[a, b, c]: &[u32; 3]| [[a, b, c], [b, c, a], [c, a, b]];
        while let Some(first) = triangles.next() {
            let join = |[a, b, c]: [u32; 3]| {
                turns(triangles.peek()?).into_iter().find(|other| other[..2] == [a, c]).map(|[.., d]| [a, b, c, d])
            };
            match turns(first).into_iter().find_map(join) {
                Some(quad) => {
                    indices.extend(quad);
                    triangles.next();
                }
                None => indices.extend(first),
            }
            starts.push(indices.len() as u32);
        }
        (indices, starts)
    }

    /// Every corner as a vertex of its own.
    pub fn soup(&self) -> Self {
        let positions = self.indices.iter().map(|&index| self.positions[index as usize]).collect();
        Self { positions, indices: (0..self.indices.len() as u32).collect() }
    }
}
