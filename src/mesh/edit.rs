//! Changes to a mesh. Each checks its arguments before it changes anything.

use super::{Mesh, Stale};
use crate::{Error, Faces, Options, Result, UvOrigin};

impl Mesh {
    /// As [`lit`](Self::lit).
    pub fn set_lit(&mut self, is_lit: bool) {
        if std::mem::replace(&mut self.is_lit, is_lit) != is_lit {
            self.stale = Stale::Normals;
        }
    }

    /// Sets how normals are generated.
    ///
    /// # Errors
    /// If the fallback is not finite.
    pub fn set_options(&mut self, options: Options) -> Result<()> {
        options.check()?;
        self.options = options;
        self.touch(Stale::Normals);
        Ok(())
    }

    /// Gives the mesh normals that stay through every edit, until
    /// [`recompute_normals`](Self::recompute_normals). Those that are zero or not finite are generated.
    ///
    /// # Errors
    /// If there is not one for each vertex.
    pub fn set_normals(&mut self, normals: Vec<[f32; 3]>) -> Result<()> {
        Error::check_length("normals", self.positions.len(), normals.len())?;
        self.explicit = Some(normals);
        self.touch(Stale::Normals);
        Ok(())
    }

    /// Drops any explicit normals, so that the next update generates them all.
    pub fn recompute_normals(&mut self) {
        self.explicit = None;
        self.touch(Stale::Normals);
    }

    /// Gives the mesh texture coordinates, and so tangents if it is lit.
    ///
    /// # Errors
    /// If there is not one for each vertex.
    pub fn set_uvs(&mut self, uvs: Vec<[f32; 2]>, origin: UvOrigin) -> Result<()> {
        Error::check_length("texture coordinates", self.positions.len(), uvs.len())?;
        self.uvs = Some((uvs, origin));
        self.touch(Stale::Tangents);
        Ok(())
    }

    /// The texture coordinates, if any were set, to change at will.
    pub fn uvs_mut(&mut self) -> Option<&mut [[f32; 2]]> {
        self.touch(if self.uvs.is_some() { Stale::Tangents } else { Stale::Nothing });
        self.uvs.as_mut().map(|(uvs, _)| &mut uvs[..])
    }

    /// The positions, to change at will.
    pub fn positions_mut(&mut self) -> &mut [[f32; 3]] {
        self.touch(Stale::Normals);
        &mut self.positions
    }

    /// Moves one vertex.
    ///
    /// # Errors
    /// If it does not exist.
    pub fn set_position(&mut self, vertex: u32, position: [f32; 3]) -> Result<()> {
        self.check_vertices(&[vertex])?;
        self.positions_mut()[vertex as usize] = position;
        Ok(())
    }

    /// Adds a vertex, and returns its index. Its normal is generated, and its texture coordinate is zero.
    ///
    /// # Errors
    /// If 32-bit indices could not name it.
    pub fn add_vertex(&mut self, position: [f32; 3]) -> Result<u32> {
        Error::check_vertex_count(self.positions.len() + 1)?;
        self.positions.push(position);
        self.explicit.iter_mut().for_each(|normals| normals.push([0.0; 3]));
        self.uvs.iter_mut().for_each(|(uvs, _)| uvs.push([0.0; 2]));
        self.weld = None;
        self.touch(Stale::Normals);
        Ok(self.positions.len() as u32 - 1)
    }

    /// Removes a vertex and its triangles. Later vertices and triangles move down.
    ///
    /// # Errors
    /// If it does not exist.
    pub fn remove_vertex(&mut self, vertex: u32) -> Result<()> {
        self.check_vertices(&[vertex])?;
        self.retain_triangles(|_, triangle| !triangle.contains(&vertex));
        self.indices.iter_mut().for_each(|index| *index -= u32::from(*index > vertex));
        self.positions.remove(vertex as usize);
        self.explicit.as_mut().map(|normals| normals.remove(vertex as usize));
        self.uvs.as_mut().map(|(uvs, _)| uvs.remove(vertex as usize));
        self.weld = None;
        Ok(())
    }

    /// Changes a triangle's vertices.
    ///
    /// # Errors
    /// If the triangle or one of the vertices does not exist.
    pub fn set_triangle(&mut self, triangle: usize, vertices: [u32; 3]) -> Result<()> {
        Error::check_exists("triangle", triangle, self.indices.len() / 3)?;
        self.check_vertices(&vertices)?;
        self.indices.as_chunks_mut().0[triangle] = vertices;
        self.touch(Stale::Normals);
        Ok(())
    }

    /// Adds a triangle to the last submesh, and returns its number.
    ///
    /// # Errors
    /// If one of the vertices does not exist.
    pub fn add_triangle(&mut self, vertices: [u32; 3]) -> Result<usize> {
        self.check_vertices(&vertices)?;
        let last = self.add_submesh(&vertices)?;
        self.submesh_ends.remove(last - 1);
        Ok(self.indices.len() / 3 - 1)
    }

    /// Removes a triangle. Later ones move down.
    ///
    /// # Errors
    /// If it does not exist.
    pub fn remove_triangle(&mut self, triangle: usize) -> Result<()> {
        Error::check_exists("triangle", triangle, self.indices.len() / 3)?;
        self.retain_triangles(|number, _| number != triangle);
        Ok(())
    }

    /// Adds triangles as a new submesh, and returns its number. A trailing partial triangle is dropped.
    ///
    /// # Errors
    /// If an index is out of range.
    pub fn add_submesh(&mut self, indices: &[u32]) -> Result<usize> {
        Faces::triangles(indices).check(self.positions.len())?;
        Error::check_limit("indices", (self.indices.len() + indices.len()) as u64, u32::MAX.into(), "32-bit ranges")?;
        self.indices.extend(&indices[..indices.len() / 3 * 3]);
        self.submesh_ends.push(self.indices.len());
        self.touch(Stale::Normals);
        Ok(self.submesh_ends.len() - 1)
    }

    fn check_vertices(&self, vertices: &[u32]) -> Result<()> {
        vertices.iter().try_for_each(|&vertex| Error::check_exists("vertex", vertex as usize, self.positions.len()))
    }

    fn retain_triangles(&mut self, keep: impl Fn(usize, [u32; 3]) -> bool) {
        let (triangles, mut next, mut kept) = (self.indices.as_chunks_mut().0, 0, 0);
        for end in &mut self.submesh_ends {
            for number in std::mem::replace(&mut next, *end / 3)..next {
                triangles[kept] = triangles[number];
                kept += usize::from(keep(number, triangles[number]));
            }
            *end = 3 * kept;
        }
        self.indices.truncate(3 * kept);
        self.touch(Stale::Normals);
    }
}
