//! Writes an OBJ file with new normals. They go in one run, before the first face that uses one.
//! Old normals that are replaced or unusable are dropped, and the faces are renumbered to match.

use std::{collections::HashMap, io, ops::Range};

use super::{
    Block, NO_NORMAL, Obj,
    statement::{self, Keyword, Statement},
};
use crate::{
    Error, Result, cpu,
    formats::{
        stream::{write_items, write_pieces},
        text::{self, Splicer, Words},
    },
    shading::Shader,
};

pub struct Patch<'p, 'a> {
    obj: &'p Obj<'a>,
    /// The number that each old normal now has, or `NO_NORMAL` if it is dropped.
    old_numbers: Vec<u32>,
    normals: Vec<[f32; 3]>,
    /// Each corner's place in `normals`, if that is not its vertex.
    places: Option<Vec<u32>>,
    /// The number of the first new normal.
    first_number: u32,
    /// The block and the byte at which the new normals go.
    insertion: Option<(usize, usize)>,
    /// The new names of libraries, by where the old ones start.
    libraries: HashMap<usize, String>,
}

impl<'p, 'a> Patch<'p, 'a> {
    pub fn new(obj: &'p Obj<'a>, shader: &mut Shader<'_>, moved: &[Option<String>]) -> Result<Self> {
        let content = &obj.content;
        let keeps = |normal| !shader.settings.replaces_normals() && cpu::is_usable(normal);
        let old_numbers = content.normals.iter().map(|normal| if keeps(normal) { 0 } else { NO_NORMAL }).collect();
        let libraries =
            content.libraries.iter().zip(moved).filter_map(|(name, path)| Some((name.start, path.clone()?))).collect();
        let mut patch =
            Self { obj, old_numbers, normals: Vec::new(), places: None, first_number: 0, insertion: None, libraries };
        let kept = patch.old_numbers.iter().filter(|&&number| number != NO_NORMAL).count();
        if let Some(corner) = (0..content.faces.indices.len()).find(|&corner| patch.kept_number(corner).is_none()) {
            if content.has_free_form_surfaces && !content.normals.is_empty() {
                return Err(Error::Unsupported(
                    "its free-form surfaces may use the normals that would be renumbered".into(),
                ));
            }
            let shaded = shader.shade(&obj.surface()?)?;
            (patch.normals, patch.places) = (shaded.normals, shaded.split.map(|split| split.indices));
            if kept > 0 {
                patch.drop_unused_normals();
                shader.summary.fallbacks = shader.summary.fallbacks.min(patch.normals.len() as u64);
                shader.summary.backward_corners = 0;
            }
            patch.insert_before(corner)?;
        }
        (shader.summary.computed, shader.summary.kept) = (patch.normals.len() as u64, kept as u64);
        Ok(patch)
    }

    #[inline]
    fn kept_number(&self, corner: usize) -> Option<u32> {
        let old = *self.obj.content.normal_indices.get(corner)?;
        self.old_numbers.get(old as usize).copied().filter(|&number| number != NO_NORMAL)
    }

    fn drop_unused_normals(&mut self) {
        let mut places = self.places.take().unwrap_or_else(|| self.obj.content.faces.indices.clone());
        let (mut new_places, mut used) = (vec![None; self.normals.len()], Vec::new());
        for (_, place) in places.iter_mut().enumerate().filter(|&(corner, _)| self.kept_number(corner).is_none()) {
            *place = *new_places[*place as usize].get_or_insert_with(|| {
                used.push(self.normals[*place as usize]);
                used.len() as u32 - 1
            });
        }
        (self.normals, self.places) = (used, Some(places));
    }

    /// Finds the face that has `corner`, and numbers all normals.
    fn insert_before(&mut self, corner: usize) -> Result<()> {
        let Obj { bytes, blocks, .. } = self.obj;
        Error::check_vertex_count(self.old_numbers.len() + self.normals.len())?;
        let block = blocks.partition_point(|block| block.corners <= corner) - 1;
        let Block { mut corners, mut normals, .. } = blocks[block];
        for statement in statement::all(bytes, blocks[block].bytes.clone()) {
            normals += usize::from(statement.keyword == Keyword::Normal);
            corners += if statement.keyword == Keyword::Face { Words(&statement.arguments(bytes)).count() } else { 0 };
            if corners > corner {
                self.insertion = Some((block, line_start(bytes, statement.start)));
                break;
            }
        }
        let (before, after) = self.old_numbers.split_at_mut(normals);
        let number_from = |first: u32, numbers: &mut [u32]| {
            first
                + numbers
                    .iter_mut()
                    .filter(|number| **number != NO_NORMAL)
                    .zip(first..)
                    .map(|(number, new)| *number = new)
                    .count() as u32
        };
        self.first_number = number_from(0, before);
        number_from(self.first_number + self.normals.len() as u32, after);
        Ok(())
    }

    pub fn write(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let Obj { bytes, blocks, .. } = self.obj;
        let (block, at) = self.insertion.unwrap_or((blocks.len() - 1, bytes.len()));
        write_pieces(out, block + 1, |number, out| self.patch_block(&blocks[number], 0..at, out))?;
        let newline = text::newline(bytes);
        write_items(out, self.normals.len(), |normal, out| {
            out.extend_from_slice(b"vn");
            text::push_vector(out, self.normals[normal]);
            out.extend_from_slice(newline);
        })?;
        write_pieces(out, blocks.len() - block, |number, out| {
            self.patch_block(&blocks[block + number], at..bytes.len(), out)
        })
    }

    /// Writes the part of a block that lies in `window`.
    fn patch_block(&self, block: &Block, window: Range<usize>, out: &mut Vec<u8>) {
        let (bytes, mut corners, mut normals) = (self.obj.bytes, block.corners, block.normals);
        let window = window.start.max(block.bytes.start)..window.end.min(block.bytes.end);
        let mut splicer = Splicer { bytes, copied: window.start, out };
        for statement in statement::all(bytes, block.bytes.start..window.end) {
            let splicer = window.contains(&statement.start).then_some(&mut splicer);
            match (statement.keyword, splicer) {
                (Keyword::Face, Some(splicer)) if self.insertion.is_some() => {
                    self.patch_face(&statement, &mut corners, splicer)
                }
                (Keyword::Face, _) => corners += Words(&statement.arguments(bytes)).count(),
                (Keyword::Normal, Some(splicer))
                    if self.insertion.is_some() && self.old_numbers[normals] == NO_NORMAL =>
                {
                    // A comment on the line stays.
                    let end = statement.rest.start + statement.arguments(bytes).len();
                    splicer.replace(
                        line_start(bytes, statement.start)..if end < statement.rest.end {
                            end
                        } else {
                            statement::line_end(bytes, end)
                        },
                    );
                }
                (Keyword::Library, Some(splicer)) => {
                    for name in super::mtl::library_names(bytes, statement.rest) {
                        if let Some(path) = self.libraries.get(&name.start) {
                            splicer.replace(name).extend(path.bytes());
                        }
                    }
                }
                _ => {}
            }
            normals += usize::from(statement.keyword == Keyword::Normal);
        }
        splicer.finish(window.end);
    }

    #[inline]
    fn patch_face(&self, statement: &Statement, corner: &mut usize, splicer: &mut Splicer<'_>) {
        let (arguments, places) =
            (statement.arguments(self.obj.bytes), self.places.as_ref().unwrap_or(&self.obj.content.faces.indices));
        for word in Words(&arguments) {
            let ((position, uv, _), span) = (statement::corner_parts(word), text::span(&arguments, word));
            let kept_len = position.len() + if uv.is_empty() { 0 } else { 1 + uv.len() };
            let out = splicer.replace(statement.rest.start + span.start + kept_len..statement.rest.start + span.end);
            out.push(b'/');
            out.extend(uv.is_empty().then_some(b'/'));
            let number = self.kept_number(*corner).unwrap_or_else(|| self.first_number + places[*corner]);
            text::push_integer(out, 1 + i64::from(number));
            *corner += 1;
        }
    }
}

/// Where the indentation before `at` starts.
fn line_start(bytes: &[u8], at: usize) -> usize {
    at - bytes[..at].iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}
