//! The tangents that normal maps are baked against.

use glam::{DVec3, Vec3, Vec3A};

use super::tangent::{Inputs, orthonormal};
use crate::{Error, Geometry, Result, Split, UvOrigin, Vectors, topology::weld::number_equal_keys};

/// MikkTSpace compares each pair of faces at a vertex, and recurses once for each face.
const MOST_FACES_AT_A_VERTEX: u64 = 4096;

struct Corners<'a> {
    inputs: Inputs<'a>,
    /// Subtracted from `f64` positions before they are narrowed.
    origin: DVec3,
    indices: &'a [u32],
    /// The faces with three different corners, whose attributes are all finite.
    faces: Vec<u32>,
    /// Zero at a corner that has none.
    tangents: Vec<[f32; 4]>,
}

impl Corners<'_> {
    fn corner(&self, face: usize, corner: usize) -> usize {
        3 * self.faces[face] as usize + corner
    }

    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.indices[self.corner(face, corner)] as usize
    }

    fn narrowed(&self, vertex: usize) -> Vec3 {
        (DVec3::from(self.inputs.positions.get(vertex)) - self.origin).as_vec3()
    }

    /// Vertices whose attributes are all equal count as one, as they do to MikkTSpace.
    fn check_valence(&self) -> Result<()> {
        let Inputs { positions, normals, uvs, .. } = self.inputs;
        let weld = number_equal_keys::<4>(positions.len(), |vertex| {
            let [u, v] = uvs.get(vertex);
            Some(bytemuck::cast([self.narrowed(vertex).extend(u) + 0.0, normals.vec3(vertex).extend(v) + 0.0]))
        });
        let mut valences = vec![0u32; weld.group_count];
        for face in 0..self.faces.len() {
            (0..3).for_each(|corner| valences[weld.groups[self.vertex(face, corner)] as usize] += 1);
        }
        let most = valences.into_iter().max().unwrap_or(0).into();
        Error::check_limit("faces at one vertex", most, MOST_FACES_AT_A_VERTEX, "MikkTSpace; fast tangents have none")
    }
}

impl bevy_mikktspace::Geometry for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.faces.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.narrowed(self.vertex(face, corner)).into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.inputs.normals.get(self.vertex(face, corner))
    }

    /// Maps are baked with v running up.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let [u, v] = self.inputs.uvs.get(self.vertex(face, corner));
        [u, v * self.inputs.origin.sign()]
    }

    fn set_tangent(&mut self, space: Option<bevy_mikktspace::TangentSpace>, face: usize, corner: usize) {
        let corner = self.corner(face, corner);
        self.tangents[corner] = space.map_or([0.0; 4], |space| space.tangent_encoded().map(|value| value + 0.0));
    }
}

/// MikkTSpace tangents, which baked normal maps need. A vertex whose corners need different ones is
/// split, and there is a tangent for each vertex of the split mesh.
///
/// # Errors
/// If an index is out of range, the faces are polygons, an attribute has another length, or more
/// than 4,096 faces meet at a vertex.
pub fn mikktspace<'a>(
    geometry: &Geometry<'_>,
    normals: impl Into<Vectors<'a, 3>>,
    uvs: impl Into<Vectors<'a, 2>>,
    origin: UvOrigin,
) -> Result<(Split, Vec<[f32; 4]>)> {
    let Geometry { positions, faces, .. } = *geometry;
    let inputs = Inputs { positions, normals: normals.into(), uvs: uvs.into(), origin };
    inputs.check()?;
    faces.require_triangles()?;
    faces.check(positions.len())?;
    let mut split = Split::none(&faces, positions.len())?;
    let by_corner = corner_tangents(inputs, &split.indices)?;
    let samples = split.separate(|corner| (by_corner[corner][3] != 0.0).then(|| bytemuck::cast(by_corner[corner])))?;
    let tangents = samples.iter().zip(&split.remap).map(|(sample, &original)| {
        let [x, y, z, w] = sample.map_or([0.0; 4], |corner| by_corner[corner as usize]);
        let (_, unit, _) = orthonormal(inputs.normals.vec3(original as usize), Vec3A::new(x, y, z));
        unit.extend(w.signum()).into()
    });
    let tangents = tangents.collect();
    Ok((split, tangents))
}

fn corner_tangents(inputs: Inputs<'_>, indices: &[u32]) -> Result<Vec<[f32; 4]>> {
    let Inputs { positions, normals, uvs, .. } = inputs;
    let is_finite = |&vertex: &u32| {
        let vertex = vertex as usize;
        DVec3::from(positions.get(vertex)).as_vec3().is_finite()
            && normals.vec3(vertex).is_finite()
            && glam::Vec2::from(uvs.get(vertex)).is_finite()
    };
    // MikkTSpace searches the whole mesh for each corner of a collapsed face, only to give it its
    // vertex's tangent. A corner with no tangent gets that here.
    let is_whole = |face: &[u32]| {
        let [a, b, c] = [0, 1, 2].map(|corner| positions.get(face[corner] as usize));
        a != b && b != c && c != a
    };
    let faces = (0..)
        .zip(indices.chunks(3))
        .filter(|(_, face)| is_whole(face) && face.iter().all(is_finite))
        .map(|(face, _)| face);
    let origin = positions.rounding_origin();
    let mut corners =
        Corners { inputs, origin, indices, faces: faces.collect(), tangents: vec![[0.0; 4]; indices.len()] };
    corners.check_valence()?;
    // Its error type has no values.
    bevy_mikktspace::generate_tangents(&mut corners).ok();
    Ok(corners.tangents)
}
