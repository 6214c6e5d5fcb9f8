//! Adds the terms of triangles into the sums of one run of vertices.

use std::ops::Range;

use super::{
    add::{Adder, Order},
    marks::Marks,
    quantity::{Quantity, Reducer},
};
use crate::{
    Faces, Geometry,
    recycle::recycled,
    topology::schedule::{Run, Span},
};

pub struct Scatter<'a> {
    pub faces: &'a Faces<'a>,
    /// The same faces, with the weld group of each vertex. If there are any, the run is of these.
    pub groups: Option<&'a Faces<'a>>,
    pub run: Run<'a>,
    /// A chunk adds each face in its turn, so that the bits at its border do not depend on where its blocks begin.
    pub order: Order,
}

impl<'a> Scatter<'a> {
    #[inline]
    pub fn new(geometry: &'a Geometry<'a>, groups: Option<&'a Faces<'a>>, run: Run<'a>) -> Self {
        let order = if geometry.written < geometry.positions.len() { Order::Given } else { Order::Spread };
        Self { faces: &geometry.faces, groups, run, order }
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
        let mut adder = Adder::new(&self.run, self.order);
        self.for_each_block(|_| true, |span, triangles, slots| adder.add(quantity, triangles, slots, span, sums));
    }

    fn for_each_face_at(&self, places: &[u32], mut visit: impl FnMut(&[u32], &[u32], bool)) {
        let (marks, mut found) = (Marks::new(&self.run.vertices, places), recycled!(usize));
        self.for_each_block(
            |span| marks.are_in(span),
            |span, triangles, slots| {
                marks.find(slots, span.start..span.end, &mut found);
                for &triangle in found.iter() {
                    let [a, b, c] = slots[triangle];
                    let marked = [marks.get(a), marks.get(b), marks.get(c)];
                    if marked[0] | marked[1] | marked[2] != 0 {
                        visit(&triangles[triangle], &marked, marks.get(a.min(b).min(c)) != 0);
                    }
                }
            },
        );
    }
}
