//! Adds the terms of triangles into the sums of one run of vertices.

use std::ops::Range;

use super::{
    add::add,
    hubs::Hubs,
    lanes::{LANES, set_bits},
    quantity::{Quantity, Reducer},
    sieve::{Marks, eights_that_may_hold, keep_touching},
};
use crate::{
    Faces, Geometry,
    geometry::empty_block,
    topology::schedule::{Run, Span},
};

pub struct Scatter<'a> {
    faces: &'a Faces<'a>,
    /// The same faces, with the weld group of each vertex. If there are any, the run is of these.
    groups: Option<&'a Faces<'a>>,
    run: Run<'a>,
    /// A chunk ignores hubs, so that the bits at its border do not depend on where its blocks begin.
    is_chunk: bool,
}

impl<'a> Scatter<'a> {
    #[inline]
    pub fn new(geometry: &'a Geometry<'a>, groups: Option<&'a Faces<'a>>, run: Run<'a>) -> Self {
        let is_chunk = geometry.written < geometry.positions.len();
        Self { faces: &geometry.faces, groups, run, is_chunk }
    }

    /// Calls `visit` with the span, the triangles and their slots for each block that `is_wanted`.
    #[inline(always)]
    fn for_each_block(
        &self,
        is_wanted: impl Fn(&Span) -> bool,
        mut visit: impl FnMut(&Span, &[[u32; 3]], &[[u32; 3]]),
    ) {
        let (mut decoded, mut welded) = (None, None);
        for (block, span) in self.run.blocks().filter(|(_, span)| is_wanted(span)) {
            let triangles = self.faces.triangles_in(block, &mut decoded);
            let slots = self.groups.map_or(triangles, |groups| groups.triangles_in(block, &mut welded));
            visit(span, triangles, slots);
        }
    }
}

impl Reducer for Scatter<'_> {
    fn vertices(&self) -> Range<u32> {
        self.run.vertices.clone()
    }

    fn reduce<Q: Quantity>(&self, quantity: Q, sums: &mut [Q::Sum]) {
        let (run, mut room) = (&self.run.vertices, None);
        self.for_each_block(
            |_| true,
            |span, triangles, slots| {
                let hubs = (span.has_hubs && !self.is_chunk).then(|| Hubs::of(slots));
                if hubs.is_none() && self.run.contains(span) {
                    return add(quantity, triangles, slots, run.start, sums);
                }
                let [kept, places] = room.get_or_insert_with(|| [empty_block(); 2]);
                if let Some(hubs) = hubs {
                    add(quantity, triangles, hubs.divert(run, slots, places), 0, sums);
                    hubs.collect::<Q>(run, sums);
                } else {
                    let count = keep_touching(run, [triangles, slots], [kept, places]);
                    add(quantity, &kept[..count], &places[..count], 0, sums);
                }
            },
        );
    }

    fn for_each_face_at(&self, places: &[u32], mut visit: impl FnMut(&[u32], &[u32], bool)) {
        let marks = Marks::new(&self.run.vertices, places);
        self.for_each_block(
            |span| !marks.places_in(span).is_empty(),
            |span, triangles, slots| {
                let eights = eights_that_may_hold(slots, self.run.vertices.start, marks.places_in(span));
                for start in set_bits(eights).map(|eight| LANES * eight) {
                    for (triangle, &[a, b, c]) in triangles[start..].iter().zip(&slots[start..]).take(LANES) {
                        let marked = [marks.get(a), marks.get(b), marks.get(c)];
                        if marked[0] | marked[1] | marked[2] != 0 {
                            visit(triangle, &marked, marks.get(a.min(b).min(c)) != 0);
                        }
                    }
                }
            },
        );
    }
}
