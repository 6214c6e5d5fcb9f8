use crate::{Error, Faces, Result};

/// A mesh with some of its vertices duplicated. The originals keep their numbers, the copies
/// follow them, and the faces keep their order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    original_count: usize,
    pub(crate) remap: Vec<u32>,
    pub(crate) indices: Vec<u32>,
    /// Where each polygon starts, and where the last one ends. Empty for triangles.
    starts: Vec<u32>,
}

impl Split {
    /// The mesh as it is. Its indices are not checked.
    pub(crate) fn none(faces: &Faces<'_>, vertex_count: usize) -> Result<Self> {
        Error::check_vertex_count(vertex_count)?;
        let (indices, starts) = (faces.to_indices(), faces.starts().to_vec());
        Error::check_limit("corners to split", indices.len() as u64, u32::MAX.into(), "32-bit offsets")?;
        Ok(Self { original_count: vertex_count, remap: (0..vertex_count as u32).collect(), indices, starts })
    }

    /// For each vertex, the original that it takes its attributes from.
    pub fn remap(&self) -> &[u32] {
        &self.remap
    }

    /// The end of [`remap`](Self::remap): the original of each copy.
    pub fn copies(&self) -> &[u32] {
        &self.remap[self.original_count..]
    }

    /// The new vertex at each corner of each face.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// The new faces.
    pub fn faces(&self) -> Faces<'_> {
        Faces::listed(&self.indices, &self.starts)
    }

    /// An attribute of the original vertices, extended to the copies.
    ///
    /// # Errors
    /// If `attribute` does not have one value for each original.
    pub fn apply<T: Clone>(&self, attribute: &[T]) -> Result<Vec<T>> {
        Error::check_length("values to split", self.original_count, attribute.len())?;
        let mut values = Vec::with_capacity(self.remap.len());
        values.extend_from_slice(attribute);
        self.extend(&mut values);
        Ok(values)
    }

    /// Appends the values of the copies to those of the originals.
    pub(crate) fn extend<T: Clone>(&self, values: &mut Vec<T>) {
        values.reserve_exact(self.copies().len());
        self.copies().iter().for_each(|&original| values.push(values[original as usize].clone()));
    }

    /// This split, and then a split of its result.
    pub(crate) fn then(self, mut second: Self) -> Self {
        second.remap.iter_mut().for_each(|vertex| *vertex = self.remap[*vertex as usize]);
        Self { original_count: self.original_count, ..second }
    }

    /// Gives each vertex a copy for each further key among its corners. A corner with no key stays.
    /// Returns, for each vertex, a corner that has its key.
    pub(crate) fn separate(&mut self, key: impl Fn(usize) -> Option<[u64; 2]> + Sync) -> Result<Vec<Option<u32>>> {
        let kinds = super::weld::number_equal_keys(self.indices.len(), |corner| {
            key(corner).map(|[low, high]| [self.indices[corner].into(), low, high])
        });
        let (mut samples, mut vertices) = (vec![None; self.remap.len()], Vec::with_capacity(kinds.group_count));
        for ((corner, index), &kind) in (0..).zip(&mut self.indices).zip(&kinds.groups) {
            if kind as usize == vertices.len() {
                if key(corner as usize).is_some() && *samples[*index as usize].get_or_insert(corner) != corner {
                    self.remap.push(std::mem::replace(index, samples.len() as u32));
                    samples.push(Some(corner));
                }
                vertices.push(*index);
            }
            *index = vertices[kind as usize];
        }
        Error::check_vertex_count(samples.len())?;
        Ok(samples)
    }

    /// The corners of a face.
    #[inline]
    pub(crate) fn corners(&self, face: usize) -> std::ops::Range<usize> {
        match self.starts.get(face..face + 2) {
            Some(&[start, end]) => start as usize..end as usize,
            _ => 3 * face..3 * face + 3,
        }
    }
}
