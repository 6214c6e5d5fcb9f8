//! STL as text.

use std::ops::Range;

use crate::{
    Result,
    formats::{
        file_error, stream,
        text::{self, Words},
    },
};

#[derive(Default)]
pub struct Facets {
    pub normals: Vec<[f32; 3]>,
    /// Where each normal's numbers are, with the space before them.
    pub spans: Vec<Range<usize>>,
    pub corners: Vec<[f64; 3]>,
    /// For each facet, how many corners come before it.
    corners_before: Vec<usize>,
    /// Whether the last solid was closed, if any was opened or closed.
    is_closed: Option<bool>,
}

pub fn parse(bytes: &[u8]) -> Result<Facets> {
    let (blocks, mut all) = (text::blocks(bytes, text::mark_len(bytes)), Facets::default());
    let miscount = |all: &Facets, corners: usize| {
        let place = text::place(bytes, all.spans.last().map_or(0, |span| span.start));
        let count = corners - 3 * all.spans.len().saturating_sub(1);
        file_error(place, format!("a facet needs three vertices, and this has {count}"))
    };
    stream::in_order(
        blocks.len(),
        bytes.len(),
        |block| read(bytes, blocks[block].clone()),
        |_, part| {
            let part = part?;
            for (span, before) in part.spans.into_iter().zip(part.corners_before) {
                if all.corners.len() + before != 3 * all.spans.len() {
                    return Err(miscount(&all, all.corners.len() + before));
                }
                all.spans.push(span);
            }
            all.normals.extend(part.normals);
            all.corners.extend(part.corners);
            all.is_closed = part.is_closed.or(all.is_closed);
            Ok(())
        },
    )?;
    if all.is_closed != Some(true) {
        return Err(file_error(text::place(bytes, bytes.len()), "the file is cut off before endsolid"));
    }
    if all.corners.len() != 3 * all.spans.len() {
        return Err(miscount(&all, all.corners.len()));
    }
    Ok(all)
}

fn read(bytes: &[u8], block: Range<usize>) -> Result<Facets> {
    let mut facets = Facets::default();
    for line in text::lines(bytes, block) {
        facets
            .read_line(bytes, Words(&bytes[line.clone()]))
            .map_err(|cause| file_error(text::place(bytes, line.start), cause))?;
    }
    Ok(facets)
}

impl Facets {
    fn read_line(&mut self, bytes: &[u8], mut words: Words<'_>) -> Result<(), String> {
        while let Some(word) = words.next() {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
            if is("vertex") {
                self.corners.push([words.number()?, words.number()?, words.number()?]);
            } else if is("normal") {
                let start = text::span(bytes, words.0).start;
                // Exporters spell NaN in many ways, and such a normal is only missing.
                let mut number = || {
                    Ok::<_, String>(
                        Words(words.next().ok_or("expected three numbers")?).number().unwrap_or(f64::NAN) as f32
                    )
                };
                self.normals.push([number()?, number()?, number()?]);
                self.spans.push(start..text::span(bytes, words.0).start);
                self.corners_before.push(self.corners.len());
                self.is_closed = Some(false);
            } else if is("solid") || is("endsolid") {
                self.is_closed = Some(is("endsolid"));
                // The name runs to the end of the line, unless the facets are on this line too.
                words.0 = &words.0[memchr::memmem::find(words.0, b" facet normal ").unwrap_or(words.0.len())..];
            } else if is("color") {
                break;
            } else if !["facet", "outer", "loop", "endloop", "endfacet", "end"].into_iter().any(is) {
                return Err(format!("expected facet, vertex or endsolid, found {}", text::quoted(word)));
            }
        }
        Ok(())
    }
}
