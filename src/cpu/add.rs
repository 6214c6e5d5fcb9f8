//! The inner loops of a scatter.

use fearless_simd::Simd;

use super::{
    lanes::{Eight, LANES, each_lane, padded, with_simd},
    quantity::Quantity,
};

/// Terms are found this many at a time, and then added. Apart, each loop keeps the processor busier.
const BATCH_TERMS: usize = 96;

/// Adds the triangles into sums that start at the slot `first`.
#[inline(never)]
pub fn add<Q: Quantity>(quantity: Q, triangles: &[[u32; 3]], slots: &[[u32; 3]], first: u32, sums: &mut [Q::Sum]) {
    with_simd!(simd => {
        let mut terms = [[Q::Sum::default(); LANES]; BATCH_TERMS / LANES];
        let batch = BATCH_TERMS / Q::TERMS;
        for (triangles, slots) in triangles.chunks(batch).zip(slots.chunks(batch)) {
            find_terms(simd, quantity, triangles, &mut terms);
            add_terms::<Q>(&terms, slots, first, sums);
        }
    });
}

#[inline(always)]
fn find_terms<S: Simd, Q: Quantity>(simd: S, quantity: Q, triangles: &[[u32; 3]], terms: &mut [Eight<Q::Sum>]) {
    let (eights, rest) = triangles.as_chunks();
    let last = (!rest.is_empty()).then(|| padded(rest));
    for (eight, terms) in eights.iter().chain(&last).zip(terms.chunks_exact_mut(Q::TERMS)) {
        terms.copy_from_slice(&quantity.terms(simd, eight)[..Q::TERMS]);
    }
}

#[inline(always)]
fn add_terms<Q: Quantity>(terms: &[Eight<Q::Sum>], slots: &[[u32; 3]], first: u32, sums: &mut [Q::Sum]) {
    let mut add = |terms: &[Eight<Q::Sum>], lane: usize, slots: [u32; 3]| {
        for (corner, slot) in slots.into_iter().enumerate() {
            let sum = &mut sums[slot.wrapping_sub(first) as usize];
            *sum = Q::add(*sum, terms[corner % Q::TERMS][lane]);
        }
    };
    for (slots, terms) in slots.chunks(LANES).zip(terms.chunks_exact(Q::TERMS)) {
        // Whole eights are unrolled.
        match slots.first_chunk::<LANES>() {
            Some(slots) => _ = each_lane!(lane => add(terms, lane, slots[lane])),
            None => slots.iter().enumerate().for_each(|(lane, &slots)| add(terms, lane, slots)),
        }
    }
}
