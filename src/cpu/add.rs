//! Adds a block of triangles or quads into the sums of a run.

use fearless_simd::{mask32x8, prelude::*};

use super::{
    ahead::{Ahead, prefetch},
    hubs::Hubs,
    lanes::{Eight, ITEM_IN, LANES, each_lane, ones, padded, with_simd},
    quantity::Quantity,
    sieve::few_touching,
};
use crate::{
    geometry::BLOCK,
    topology::schedule::{Run, Span},
};

/// Terms are found for this many faces, and then added. Apart, each loop keeps the processor busier.
pub const BATCH: usize = LANES * LANES;

/// The order in which the faces of a batch are added.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Given,
    /// Faces 0, 8, 16 and so on, then 1, 9, 17. Neighbours share vertices, so in a row each would wait for the last.
    Spread,
}

impl Order {
    /// Calls `visit` with each face of a batch and its number there.
    #[inline(always)]
    pub fn for_each<F: Copy>(self, batch: &[F], mut visit: impl FnMut(usize, F)) {
        if let (Self::Spread, Some(batch)) = (self, batch.first_chunk::<BATCH>()) {
            for first in 0..LANES {
                _ = each_lane!(lane => visit(first + lane * LANES, batch[first + lane * LANES]));
            }
            return;
        }
        let (eights, rest) = batch.as_chunks::<LANES>();
        for (number, eight) in eights.iter().enumerate().take(LANES) {
            _ = each_lane!(lane => visit(number * LANES + lane, eight[lane]));
        }
        rest.iter().enumerate().for_each(|(lane, &face)| visit((eights.len() * LANES + lane) % BATCH, face));
    }
}

/// The corners of a triangle or a quad.
pub trait Face: bytemuck::Pod + AsRef<[u32]> {
    /// As `Quantity::quick_terms`.
    fn quick_terms<S: Simd, Q: Quantity>(simd: S, quantity: Q, faces: &Eight<Self>) -> (Eight<Q::Sum>, mask32x8<S>);

    /// As `Quantity::terms`. A triangle's fourth are not used.
    fn terms<S: Simd, Q: Quantity>(simd: S, quantity: Q, faces: &Eight<Self>) -> [Eight<Q::Sum>; 4];
}

impl<const N: usize> Face for [u32; N]
where
    Self: bytemuck::Pod,
{
    #[inline(always)]
    fn quick_terms<S: Simd, Q: Quantity>(simd: S, quantity: Q, faces: &Eight<Self>) -> (Eight<Q::Sum>, mask32x8<S>) {
        quantity.quick_terms(simd, faces)
    }

    #[inline(always)]
    fn terms<S: Simd, Q: Quantity>(simd: S, quantity: Q, faces: &Eight<Self>) -> [Eight<Q::Sum>; 4] {
        if N == 4 {
            return quantity.quad_terms(simd, bytemuck::cast_ref(faces));
        }
        let [a, b, c] = quantity.terms(simd, bytemuck::cast_ref(faces));
        [a, b, c, c]
    }
}

/// Chooses, block by block, the quickest way to add into a run.
pub struct Adder<'a, F> {
    run: &'a Run<'a>,
    /// A `Given` order also keeps hubs from being diverted.
    order: Order,
    /// For the places of a block, and for the faces and places that a sieve keeps. Most runs never need it.
    room: Option<[[F; BLOCK]; 3]>,
}

impl<'a, F: Face> Adder<'a, F> {
    #[inline(always)]
    pub fn new(run: &'a Run<'a>, order: Order) -> Self {
        Self { run, order, room: None }
    }

    /// Takes up to a block of `faces`, whose `slots` lie in `span`.
    #[inline(always)]
    pub fn add<Q: Quantity>(&mut self, quantity: Q, faces: &[F], slots: &[F], span: &Span, sums: &mut [Q::Sum]) {
        let (run, order) = (&self.run.vertices, self.order);
        let has_hubs = order == Order::Spread && span.may_have_hubs && Hubs::are_in(slots);
        let add = |lists, first, order, sums: &mut _| add(quantity, lists, first, order, span.is_scattered, sums);
        if !has_hubs && self.run.contains(span) {
            return add([faces, slots], run.start, order, sums);
        }
        let [room, kept @ ..] = self.room.get_or_insert_with(|| [[F::zeroed(); BLOCK]; 3]);
        let hubs = if has_hubs { Hubs::of(slots) } else { Hubs::NONE };
        let places = hubs.divert(run, slots, room);
        if has_hubs {
            add([faces, places], 0, order, sums);
            hubs.collect::<Q>(run, sums);
        } else if let Some(kept) = few_touching(run.end - run.start, [faces, places], order, kept) {
            add(kept, 0, Order::Given, sums);
        } else {
            add([faces, places], 0, order, sums);
        }
    }
}

/// No store into this straddles two cache lines.
#[repr(align(32))]
struct Aligned<T>(T);

/// The sums start at the slot `first`.
#[inline(never)]
fn add<Q: Quantity, F: Face>(
    quantity: Q,
    [faces, slots]: [&[F]; 2],
    first: u32,
    order: Order,
    is_scattered: bool,
    sums: &mut [Q::Sum],
) {
    with_simd!(simd => {
        // The terms of each corner. As four variables, those that a quantity does not use cost nothing.
        let zeros = || Aligned([Q::Sum::default(); BATCH]);
        let (mut a, mut b, mut c, mut d) = (zeros(), zeros(), zeros(), zeros());
        // Copies stay in registers, and what a closure borrows does not.
        let (quantity, first, first_sum) = (quantity, first, sums.as_ptr());
        let mut ahead = Ahead::new(is_scattered, [faces, slots], |vertex, slot| {
            quantity.prefetch(vertex);
            prefetch(first_sum, slot.wrapping_sub(first) as usize);
        });
        for (faces, slots) in faces.chunks(BATCH).zip(slots.chunks(BATCH)) {
            let (eights, rest) = faces.as_chunks();
            let last = (!rest.is_empty()).then(|| padded(rest));
            let mut slivers = 0;
            for (eight, number) in eights.iter().chain(&last).zip(0..BATCH / LANES) {
                ahead.advance();
                if Q::HAS_QUICK_TERMS {
                    let (found, is_sliver) = F::quick_terms(simd, quantity, eight);
                    a.0.as_chunks_mut().0[number] = found;
                    slivers |= is_sliver.to_bitmask() << (number * LANES);
                    continue;
                }
                let found = F::terms(simd, quantity, eight);
                for corner in 0..if Q::VARIES_BY_CORNER { size_of::<F>() / 4 } else { 1 } {
                    [&mut a.0, &mut b.0, &mut c.0, &mut d.0][corner].as_chunks_mut().0[number] = found[corner];
                }
            }
            if slivers != 0 {
                mend(simd, quantity, faces, slivers, &mut a.0);
            }
            add_terms::<Q, F>([&a.0, &b.0, &c.0, &d.0], slots, first, order, sums);
        }
    });
}

/// Redoes the terms of a batch's `slivers`, which has a bit for each lane.
#[inline(always)]
fn mend<S: Simd, Q: Quantity, F: Face>(simd: S, quantity: Q, faces: &[F], slivers: u64, terms: &mut [Q::Sum; BATCH]) {
    for lane in ones(slivers) {
        let number = lane / LANES * LANES + ITEM_IN[lane % LANES];
        if let Some(face) = faces.get(number) {
            terms[number] = quantity.sliver_term(simd, face.as_ref(), terms[number]);
        }
    }
}

#[inline(always)]
fn add_terms<Q: Quantity, F: Face>(
    terms: [&[Q::Sum; BATCH]; 4],
    slots: &[F],
    first: u32,
    order: Order,
    sums: &mut [Q::Sum],
) {
    order.for_each(
        slots,
        #[inline(always)]
        |face, slots| {
            for (corner, slot) in slots.as_ref().iter().enumerate() {
                let sum = &mut sums[slot.wrapping_sub(first) as usize];
                *sum = Q::add(*sum, terms[if Q::VARIES_BY_CORNER { corner } else { 0 }][face]);
            }
        },
    );
}
