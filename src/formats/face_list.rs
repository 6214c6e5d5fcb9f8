use crate::{Error, Faces, Result};

/// Faces decoded from a file. They stay a plain triangle list until a polygon comes.
#[derive(Debug, Default)]
pub struct FaceList {
    /// The corners of all faces, and then those of a face that has not been ended.
    pub indices: Vec<u32>,
    count: usize,
    /// Where each face starts, and where the last one ends. Empty while all are triangles.
    starts: Vec<u32>,
}

impl FaceList {
    /// Makes a face of the indices that were pushed since the last one.
    #[inline]
    pub fn end_face(&mut self) {
        if !self.starts.is_empty() || self.indices.len() != 3 * (self.count + 1) {
            self.list_starts();
            self.starts.push(self.indices.len() as u32);
        }
        self.count += 1;
    }

    /// Adds the triangles of a strip.
    pub fn push_strip(&mut self, strip: &[u32]) {
        for triangle in strip_triangles(strip) {
            self.indices.extend(triangle);
            self.end_face();
        }
    }

    /// The number of faces.
    pub fn len(&self) -> usize {
        self.count
    }

    fn list_starts(&mut self) {
        if self.starts.is_empty() {
            self.starts.extend((0..=self.count).map(|face| 3 * face as u32));
        }
    }

    pub fn append(&mut self, mut other: Self) {
        if !self.starts.is_empty() || !other.starts.is_empty() {
            self.list_starts();
            other.list_starts();
            let offset = self.indices.len() as u32;
            self.starts.extend(other.starts[1..].iter().map(|start| start.wrapping_add(offset)));
        }
        self.indices.extend(other.indices);
        self.count += other.count;
    }

    pub fn view(&self) -> Result<Faces<'_>> {
        if self.starts.is_empty() {
            return Ok(Faces::triangles(&self.indices));
        }
        Error::check_limit("polygon corners", self.indices.len() as u64, u32::MAX.into(), "32-bit offsets")?;
        Faces::polygons(&self.indices, &self.starts)
    }
}

/// The triangles of a strip, except those that only join two of its parts.
pub fn strip_triangles(strip: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    let triangles = strip
        .array_windows()
        .enumerate()
        .map(|(number, &[a, b, c])| if number % 2 == 0 { [a, b, c] } else { [b, a, c] });
    triangles.filter(|[a, b, c]| a != b && b != c && a != c)
}
