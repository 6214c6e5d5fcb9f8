//! Wavefront OBJ. Normals belong to corners there, so no vertex is ever split in the file.

pub(crate) mod mtl;
mod patch;
mod statement;

use std::ops::Range;

use self::statement::{Keyword, Statement};
use super::{
    Document, Kind, Writer,
    face_list::FaceList,
    file_error, no_faces, stream,
    text::{self, Words},
};
use crate::{
    Error, Geometry, Positions, Result, parallel,
    shading::{Shader, Stored, Surface},
};

/// The normal index of a corner that has none.
const NO_NORMAL: u32 = u32::MAX;

pub struct Obj<'a> {
    bytes: &'a [u8],
    blocks: Vec<Block>,
    content: Content,
    /// Each face's smoothing group, unless all are smooth with each other.
    smoothing_groups: Option<Vec<u32>>,
}

/// Whole statements, and how much of each kind comes before them.
#[derive(Clone, Default)]
struct Block {
    bytes: Range<usize>,
    positions: usize,
    normals: usize,
    corners: usize,
}

#[derive(Default)]
struct Content {
    positions: Vec<[f64; 3]>,
    normals: Vec<[f32; 3]>,
    faces: FaceList,
    /// For each corner, up to the last that has a normal.
    normal_indices: Vec<u32>,
    /// The number of faces before each `s` statement, and its group.
    group_changes: Vec<(usize, u32)>,
    /// Where the name of each material library is.
    libraries: Vec<Range<usize>>,
    has_free_form_surfaces: bool,
}

impl<'a> Obj<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let ranges = statement::blocks(bytes);
        // Negative indices count back from the latest vertex, so each block needs those before it.
        let counts = parallel::map_ranges(ranges.len(), 1, |block| {
            let mut counts = [0; 2];
            for Statement { keyword, .. } in statement::all(bytes, ranges[block.start].clone()) {
                counts[0] += usize::from(keyword == Keyword::Position);
                counts[1] += usize::from(keyword == Keyword::Normal);
            }
            counts
        });
        let (mut blocks, mut total) = (Vec::new(), Block::default());
        for (bytes, [positions, normals]) in ranges.into_iter().zip(counts) {
            blocks.push(Block { bytes, ..total });
            (total.positions, total.normals) = (total.positions + positions, total.normals + normals);
        }
        Error::check_vertex_count(total.positions.max(total.normals))?;

        let mut content = Content { positions: Vec::with_capacity(total.positions), ..Content::default() };
        let mut first_corners = Vec::new();
        stream::in_order(
            blocks.len(),
            bytes.len(),
            |block| Content::read(bytes, &blocks[block], &total),
            |_, part| {
                first_corners.push(content.faces.indices.len());
                part.map(|part| content.append(part))
            },
        )?;
        blocks.iter_mut().zip(first_corners).for_each(|(block, corners)| block.corners = corners);
        if content.faces.len() == 0 {
            return Err(no_faces(&text::place(bytes, bytes.len())));
        }
        Ok(Self { bytes, blocks, smoothing_groups: content.smoothing_groups(), content })
    }

    fn surface(&self) -> Result<Surface<'_>> {
        let Content { positions, normals, faces, normal_indices, .. } = &self.content;
        let geometry = Geometry::from_views(Positions::new(positions), faces.view()?);
        let surface = Surface::new(geometry, Stored::ByCorner(normals, normal_indices));
        Ok(Surface { smoothing_groups: self.smoothing_groups.as_deref(), ..surface })
    }
}

impl Document for Obj<'_> {
    fn for_each_surface(&self, visit: &mut dyn FnMut(&Surface<'_>) -> Result<()>) -> Result<()> {
        visit(&self.surface()?)
    }

    fn references(&self) -> Vec<String> {
        self.content.libraries.iter().map(|name| text::path(&self.bytes[name.clone()])).collect()
    }

    fn patch(&self, shader: &mut Shader<'_>, _: Kind, moved: &[Option<String>]) -> Result<Writer<'_>> {
        let patch = patch::Patch::new(self, shader, moved)?;
        Ok(Box::new(move |out| patch.write(out)))
    }
}

impl Content {
    fn read(bytes: &[u8], block: &Block, total: &Block) -> Result<Self> {
        let mut content = Self::default();
        for statement in statement::all(bytes, block.bytes.clone()) {
            let read = content.read_statement(bytes, &statement, block, total);
            read.map_err(|cause| file_error(text::place(bytes, statement.start), cause))?;
        }
        Ok(content)
    }

    #[inline]
    fn read_statement(
        &mut self,
        bytes: &[u8],
        statement: &Statement,
        block: &Block,
        total: &Block,
    ) -> Result<(), String> {
        let arguments = statement.arguments(bytes);
        let mut words = Words(&arguments);
        match statement.keyword {
            Keyword::Position => self.positions.push([words.number()?, words.number()?, words.number()?]),
            // Exporters spell NaN in many ways, and such a normal is only missing.
            Keyword::Normal => self.normals.push([(); 3].map(|()| words.number().unwrap_or(f64::NAN) as f32)),
            Keyword::Face => {
                let start = self.faces.indices.len();
                for corner in words {
                    let (position, _, normal) = statement::corner_parts(corner);
                    if !normal.is_empty() {
                        self.normal_indices.resize(self.faces.indices.len(), NO_NORMAL);
                        self.normal_indices.push(match total.normals {
                            // Some exporters number normals that they never write.
                            0 => NO_NORMAL,
                            count => statement::index(normal, block.normals + self.normals.len(), count, "normals")?,
                        });
                    }
                    self.faces.indices.push(statement::index(
                        position,
                        block.positions + self.positions.len(),
                        total.positions,
                        "vertices",
                    )?);
                }
                // With a line end, it is only degenerate: old exporters write loose edges so.
                let is_unfinished = || memchr::memchr2(b'\n', b'\r', &bytes[statement.rest.end..]).is_none();
                if self.faces.indices.len() - start < 3 && is_unfinished() {
                    return Err("the file is cut off: its last face has fewer than three corners".into());
                }
                self.faces.end_face();
            }
            Keyword::SmoothingGroup => self.group_changes.push((self.faces.len(), statement::smoothing_group(words)?)),
            Keyword::Library => self.libraries.extend(mtl::library_names(bytes, statement.rest.clone())),
            Keyword::FreeFormSurface => self.has_free_form_surfaces = true,
            Keyword::Other => {}
        }
        Ok(())
    }

    fn append(&mut self, other: Self) {
        self.positions.extend(other.positions);
        self.normals.extend(other.normals);
        if !other.normal_indices.is_empty() {
            self.normal_indices.resize(self.faces.indices.len(), NO_NORMAL);
            self.normal_indices.extend(other.normal_indices);
        }
        self.group_changes.extend(other.group_changes.iter().map(|&(faces, group)| (self.faces.len() + faces, group)));
        self.faces.append(other.faces);
        self.libraries.extend(other.libraries);
        self.has_free_form_surfaces |= other.has_free_form_surfaces;
    }

    /// In a file that has groups, faces are flat until the first.
    fn smoothing_groups(&self) -> Option<Vec<u32>> {
        self.group_changes.first()?;
        let (mut groups, mut current) = (Vec::with_capacity(self.faces.len()), 0);
        for &(faces, group) in self.group_changes.iter().chain(&[(self.faces.len(), 0)]) {
            groups.resize(faces, std::mem::replace(&mut current, group));
        }
        groups.iter().any(|&group| group == 0 || group != groups[0]).then_some(groups)
    }
}
