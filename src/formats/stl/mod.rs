//! STL, as text or binary. It holds one normal for each facet.

mod ascii;
mod export;

use std::{io, ops::Range};

use super::{Document, Kind, Writer, check_end, file_error, stream::write_pieces, text, text::Splicer};
use crate::{
    Geometry, Result,
    shading::{Shader, Stored, Surface},
};

/// The bytes of a binary file's header and count, and of one facet.
const HEADER: usize = 84;
const FACET: usize = 50;

const FACETS_IN_A_PIECE: usize = 1 << 13;

/// Binary facets are decoded and shaded this many at a time.
const FACETS_IN_A_BATCH: usize = 1 << 16;

pub struct Stl<'a> {
    bytes: &'a [u8],
    body: Body<'a>,
}

enum Body<'a> {
    Binary(&'a [[u8; FACET]]),
    Ascii(ascii::Facets),
}

impl<'a> Stl<'a> {
    /// Binary files may start with "solid" too, so their size decides, and then a zero byte.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let count = bytes.get(80..HEADER).map(|count| u64::from(u32::from_le(bytemuck::pod_read_unaligned(count))));
        let size = count.map(|count| HEADER as u64 + FACET as u64 * count);
        let start = bytes[text::mark_len(bytes)..].trim_ascii_start();
        let is_text = start.get(..5).is_some_and(|word| word.eq_ignore_ascii_case(b"solid"))
            && memchr::memchr(0, bytes).is_none();
        let body = if is_text && size != Some(bytes.len() as u64) {
            Body::Ascii(ascii::parse(bytes)?)
        } else {
            let cut_off = |cause| {
                file_error(
                    format!("byte {}", bytes.len()),
                    format!("the file is cut off, or its count is wrong: {cause}"),
                )
            };
            let count = count.ok_or_else(|| cut_off("it ends inside the header".into()))?;
            let all = bytes[HEADER..].as_chunks().0;
            // A writer that cannot seek leaves the count at zero.
            let facets = if count == 0 { Some(all) } else { all.get(..count as usize) };
            let facets =
                facets.ok_or_else(|| cut_off(format!("it holds {} of the {count} facets declared", all.len())))?;
            check_end(&bytes[..HEADER + size_of_val(all)], HEADER + size_of_val(facets))?;
            Body::Binary(facets)
        };
        Ok(Self { bytes, body })
    }

    fn stored_normals(&self) -> Vec<[f32; 3]> {
        match &self.body {
            Body::Binary(facets) => facets.iter().map(|facet| vectors(facet)[0]).collect(),
            Body::Ascii(facets) => facets.normals.clone(),
        }
    }

    fn len(&self) -> usize {
        match &self.body {
            Body::Binary(facets) => facets.len(),
            Body::Ascii(facets) => facets.normals.len(),
        }
    }

    /// Lends `work` the corners of some facets.
    fn with_soup<T>(&self, range: Range<usize>, work: impl FnOnce(&Geometry<'_>) -> T) -> T {
        match &self.body {
            Body::Binary(facets) => {
                let corners = facets[range].iter().map(vectors).map(|[_, corners @ ..]| corners);
                work(&Geometry::unindexed(corners.collect::<Vec<_>>().as_flattened()))
            }
            Body::Ascii(facets) => work(&Geometry::unindexed(&facets.corners[3 * range.start..3 * range.end])),
        }
    }

    /// Where a facet's normal is.
    fn span(&self, facet: usize) -> Range<usize> {
        match &self.body {
            Body::Binary(_) => HEADER + FACET * facet..HEADER + FACET * facet + 12,
            Body::Ascii(facets) => facets.spans[facet].clone(),
        }
    }

    fn write(&self, normals: &[[f32; 3]], out: &mut dyn io::Write) -> io::Result<()> {
        let start = |facet| if facet < normals.len() { self.span(facet).start } else { self.bytes.len() };
        out.write_all(&self.bytes[..start(0)])?;
        write_pieces(out, normals.len().div_ceil(FACETS_IN_A_PIECE), |piece, out| {
            let facets = piece * FACETS_IN_A_PIECE..normals.len().min((piece + 1) * FACETS_IN_A_PIECE);
            let mut splicer = Splicer { bytes: self.bytes, copied: start(facets.start), out };
            for (facet, &normal) in facets.clone().zip(&normals[facets.clone()]) {
                match &self.body {
                    Body::Binary(_) => {
                        splicer.replace(self.span(facet)).extend_from_slice(normal.map(f32::to_le_bytes).as_flattened())
                    }
                    Body::Ascii(facets) if facets.normals[facet] != normal => {
                        text::push_vector(splicer.replace(self.span(facet)), normal)
                    }
                    Body::Ascii(_) => {}
                }
            }
            splicer.finish(start(facets.end));
        })
    }
}

/// A binary facet's normal and corners.
#[inline]
fn vectors(facet: &[u8; FACET]) -> [[f32; 3]; 4] {
    bytemuck::pod_read_unaligned::<[[[u8; 4]; 3]; 4]>(&facet[..48]).map(|vector| vector.map(f32::from_le_bytes))
}

impl Document for Stl<'_> {
    fn for_each_surface(&self, visit: &mut dyn FnMut(&Surface<'_>) -> Result<()>) -> Result<()> {
        self.with_soup(0..self.len(), |soup| visit(&Surface::new(*soup, Stored::ByTriangle(&self.stored_normals()))))
    }

    fn patch(&self, shader: &mut Shader<'_>, output: Kind, _: &[Option<String>]) -> Result<Writer<'_>> {
        if output != Kind::Stl {
            if matches!(self.body, Body::Binary(facets) if facets.iter().any(|facet| facet[48..] != [0; 2])) {
                shader
                    .summary
                    .warnings
                    .push("the facets' attribute words, which may be colours, are not carried over".into());
            }
            return self.with_soup(0..self.len(), |soup| export::export(soup, shader, output));
        }
        if shader.settings.welds() {
            shader
                .summary
                .warnings
                .push("STL holds only facet normals; for smooth ones, write .ply, .obj or .glb".into());
        }
        let mut normals = self.stored_normals();
        for (first, normals) in (0..).step_by(FACETS_IN_A_BATCH).zip(normals.chunks_mut(FACETS_IN_A_BATCH)) {
            self.with_soup(first..first + normals.len(), |soup| shader.shade_facets(soup, normals))?;
        }
        Ok(Box::new(move |out| self.write(&normals, out)))
    }
}
