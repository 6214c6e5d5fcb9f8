//! The Toast engine's `.tmesh`, version 7.
//!
//! It is little-endian and unpadded: `TMESH\0`, a `u16` version, `u32` counts of vertices and of
//! indices, a `u8` length and the name, the vertices, the indices, a `u32` count of skin vertices,
//! and those.

use std::io::{self, Write};

use bytemuck::{Pod, Zeroable};

use super::{Document, Kind, Tangents, Writer, file_error};
use crate::{
    Error, Faces, Geometry, Layout, Positions, Result, UvOrigin,
    shading::{Shader, Stored, Surface},
};

const MAGIC: &[u8] = b"TMESH\0";
const VERSION: u16 = 7;

/// The contents of a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tmesh {
    /// Up to 255 bytes.
    pub name: Vec<u8>,
    /// The vertices.
    pub vertices: Vec<Vertex>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
    /// One for each vertex, or none.
    pub skin: Vec<SkinVertex>,
}

/// A vertex, as the file stores it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub uv: [f32; 2],
    pub tangent: [f32; 4],
    pub color: [f32; 3],
}

/// The joints that move a vertex, and how much.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[allow(missing_docs, reason = "the names say it")]
pub struct SkinVertex {
    pub joints: [u16; 4],
    pub weights: [f32; 4],
}

struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Reader<'_> {
    fn many<T: Pod>(&mut self, count: usize, what: &str) -> Result<Vec<T>> {
        let rest = &self.bytes[self.at..];
        let Some(bytes) = rest.get(..count.saturating_mul(size_of::<T>())) else {
            let found = rest.len() / size_of::<T>();
            return Err(
                self.error(format!("the file is cut off, or a count is wrong: it holds {found} of the {count} {what}"))
            );
        };
        self.at += bytes.len();
        Ok(bytemuck::pod_collect_to_vec(bytes))
    }

    fn count(&mut self, size: usize) -> Result<usize> {
        Ok(self
            .many::<u8>(size, "bytes of a number")?
            .iter()
            .rev()
            .fold(0, |count, &byte| count << 8 | usize::from(byte)))
    }

    fn error(&self, cause: String) -> Error {
        file_error(format!("byte {}", self.at), cause)
    }
}

impl Tmesh {
    /// Reads a whole file.
    ///
    /// # Errors
    /// If it has another version, is cut off or too long, or has an index out of range.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        if !bytes.starts_with(MAGIC) {
            return Err(file_error("byte 0", "not a .tmesh file: it does not start with TMESH"));
        }
        let mut reader = Reader { bytes, at: MAGIC.len() };
        let version = reader.count(2)?;
        if version != usize::from(VERSION) {
            return Err(file_error(
                "byte 6",
                format!("this is version {version}, and only version {VERSION} is supported; reimport the mesh"),
            ));
        }
        let (vertex_count, index_count, name_len) = (reader.count(4)?, reader.count(4)?, reader.count(1)?);
        let (name, vertices) = (reader.many(name_len, "bytes of the name")?, reader.many(vertex_count, "vertices")?);
        let (indices, skin_count) = (reader.many(index_count, "indices")?, reader.count(4)?);
        let mesh =
            Self { name, vertices, indices, skin: reader.many(skin_count, "skin vertices")? }.in_other_byte_order();
        if reader.at < bytes.len() {
            return Err(reader
                .error(format!("{} bytes follow the end of the mesh; is a count wrong?", bytes.len() - reader.at)));
        }
        mesh.check()?;
        Ok(mesh)
    }

    /// Writes a whole file.
    ///
    /// # Errors
    /// If `out` fails, or if [`read`](Self::read) would refuse the result; nothing is written then.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.check().map_err(io::Error::other)?;
        let swapped = cfg!(target_endian = "big").then(|| self.clone().in_other_byte_order());
        let Self { name, vertices, indices, skin } = swapped.as_ref().unwrap_or(self);
        let counts = [vertices.len(), indices.len(), skin.len()].map(|count| (count as u32).to_le_bytes());
        let header = [MAGIC, &VERSION.to_le_bytes(), &counts[0], &counts[1], &[name.len() as u8], name];
        let body =
            [bytemuck::cast_slice(vertices), bytemuck::cast_slice(indices), &counts[2][..], bytemuck::cast_slice(skin)];
        header.iter().chain(&body).try_for_each(|part| out.write_all(part))
    }

    fn check(&self) -> Result<()> {
        Error::check_limit("bytes in the name", self.name.len() as u64, u8::MAX.into(), "an 8-bit length")?;
        Error::check_vertex_count(self.vertices.len().max(self.indices.len()))?;
        Faces::triangles(&self.indices).check(self.vertices.len())?;
        Error::check_length(
            "skin vertices",
            if self.skin.is_empty() { 0 } else { self.vertices.len() },
            self.skin.len(),
        )
    }

    /// From the file's byte order to the host's, or back.
    fn in_other_byte_order(mut self) -> Self {
        let swap = |words: &mut [u32]| words.iter_mut().for_each(|word| *word = word.to_le());
        swap(bytemuck::cast_slice_mut(&mut self.vertices));
        swap(&mut self.indices);
        for SkinVertex { joints, weights } in &mut self.skin {
            *joints = joints.map(u16::to_le);
            swap(bytemuck::cast_slice_mut(weights));
        }
        self
    }

    fn with_surface<T>(&self, work: impl FnOnce(Surface<'_>) -> Result<T>) -> Result<T> {
        let normals: Vec<_> = self.vertices.iter().map(|vertex| vertex.normal).collect();
        let (uvs, tangents): (Vec<_>, Vec<_>) = self.vertices.iter().map(|vertex| (vertex.uv, vertex.tangent)).unzip();
        let layout = Layout { offset: 0, stride: size_of::<Vertex>(), count: self.vertices.len() };
        let positions = Positions::strided::<f32>(bytemuck::cast_slice(&self.vertices), layout)?;
        work(Surface {
            uvs: Some((&uvs, UvOrigin::BottomLeft)),
            tangents: tangents.iter().any(|tangent| tangent[..3] != [0.0; 3]).then_some(&tangents),
            ..Surface::new(Geometry::from_views(positions, Faces::triangles(&self.indices)), Stored::ByVertex(&normals))
        })
    }
}

impl Document for Tmesh {
    fn for_each_surface(&self, visit: &mut dyn FnMut(&Surface<'_>) -> Result<()>) -> Result<()> {
        self.with_surface(|surface| visit(&surface))
    }

    fn patch(&self, shader: &mut Shader<'_>, _: Kind, _: &[Option<String>]) -> Result<Writer<'_>> {
        // The vertices that MikkTSpace split in an earlier run must stay smooth with each other.
        let keeps_authored_smoothing = shader.settings.tangents == Some(Tangents::MikkTSpace);
        let shaded = self.with_surface(|surface| shader.shade(&Surface { keeps_authored_smoothing, ..surface }))?;
        shader.summary.added_vertices += shaded.copies().len() as u64;
        let mut mesh = self.clone();
        if let Some(split) = &shaded.split {
            split.extend(&mut mesh.vertices);
            if !mesh.skin.is_empty() {
                split.extend(&mut mesh.skin);
            }
            mesh.indices[..split.indices().len()].copy_from_slice(split.indices());
        }
        mesh.vertices.iter_mut().zip(shaded.normals).for_each(|(vertex, normal)| vertex.normal = normal);
        for (vertex, tangent) in mesh.vertices.iter_mut().zip(shaded.tangents.unwrap_or_default()) {
            vertex.tangent = tangent;
            shader.summary.tangents += 1;
        }
        Ok(Box::new(move |out| mesh.write(out)))
    }
}
