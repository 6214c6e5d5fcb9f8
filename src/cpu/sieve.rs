//! Finds the faces of a block that touch a run.

use super::{
    add::{BATCH, Face, Order},
    lanes::with_simd,
};
use crate::geometry::BLOCK;

/// If few `places` are among the first `len`, copies the faces that have one, in the order of their turns.
#[inline(never)]
pub fn few_touching<'a, F: Face>(
    len: u32,
    [faces, places]: [&[F]; 2],
    order: Order,
    [kept, kept_places]: &'a mut [[F; BLOCK]; 2],
) -> Option<[&'a [F]; 2]> {
    let mut inside = [0; BLOCK / BATCH];
    with_simd!(_ => for (inside, places) in inside.iter_mut().zip(places.chunks(BATCH)) {
        *inside = bytemuck::cast_slice(places).iter().fold(0, |count, &place: &u32| count + u32::from(place < len));
    });
    // From about one corner a face, too few are left out to pay for the copy.
    if inside.iter().sum::<u32>() as usize > faces.len() {
        return None;
    }
    let mut count = 0;
    let mut keep = |face: F, places: F| {
        (kept[count % BLOCK], kept_places[count % BLOCK]) = (face, places);
        count += usize::from(places.as_ref().iter().fold(len, |least, &place| least.min(place)) < len);
    };
    for ((faces, places), _) in
        faces.chunks(BATCH).zip(places.chunks(BATCH)).zip(inside).filter(|(_, inside)| *inside > 0)
    {
        order.for_each(places, |face, places| keep(faces[face], places));
    }
    Some([&kept[..count], &kept_places[..count]])
}
