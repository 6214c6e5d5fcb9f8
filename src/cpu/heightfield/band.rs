//! A few rows of vertices, and the heights at and round them.

use std::ops::Range;

use crate::{Apron, Heightfield, cpu::lanes::LANES, heightfield::Window};

/// A column of this many vertices is held on the stack.
pub const MOST_ROWS: usize = 5 * LANES;

/// The type of a stored height: `f32` or `u16`.
pub trait Height: Copy + Into<f32> + Sync {
    /// The heights themselves, if they need no conversion.
    #[doc(hidden)]
    fn as_floats(_heights: &[Self]) -> Option<&[f32]> {
        None
    }
}

impl Height for u16 {}

impl Height for f32 {
    fn as_floats(heights: &[f32]) -> Option<&[f32]> {
        Some(heights)
    }
}

/// Heights of either type. What is generic is compiled with the caller, perhaps unoptimized, so little is.
pub trait Heights: Sync {
    fn count(&self) -> usize;

    fn as_floats(&self) -> Option<&[f32]>;

    fn read(&self, start: usize, samples: &mut [f32]);
}

impl<H: Height> Heights for &[H] {
    fn count(&self) -> usize {
        self.len()
    }

    fn as_floats(&self) -> Option<&[f32]> {
        H::as_floats(self)
    }

    fn read(&self, start: usize, samples: &mut [f32]) {
        let heights = &self[start..start + samples.len()];
        samples.iter_mut().zip(heights).for_each(|(sample, &height)| *sample = height.into());
    }
}

#[derive(Clone, Copy)]
pub struct Band<'a> {
    pub columns: usize,
    pub rows: usize,
    /// The sides on which the field has more heights.
    apron: Apron,
    /// From the first of the apron's.
    heights: &'a [f32],
    pitch: usize,
}

impl<'a> Band<'a> {
    /// The window lies in one chunk. Its heights are copied into `room` unless they can be read where they lie.
    pub fn new(field: &Heightfield, heights: &'a dyn Heights, window: &Window, room: &'a mut Vec<f32>) -> Self {
        let (chunk, row) = (window.rows.start / field.rows, window.rows.start % field.rows);
        let (columns, rows) = (window.columns.len(), window.rows.len());
        let (left, column_sides) = widened(window.columns.clone(), field.columns, field.apron.columns);
        let (top, row_sides) = widened(row..row + rows as u32, field.rows, field.apron.rows);
        let (apron, pitch) = (Apron { columns: column_sides, rows: row_sides }, field.map_columns() as usize);
        let top = field.origin[1] + chunk * field.stored_size()[1] as u32 + top;
        let start = top as usize * pitch + (field.origin[0] + left) as usize;
        // Eight vertices and their neighbours are read at once, which would run past a narrow band's end.
        if let Some(heights) = heights.as_floats().filter(|_| columns >= LANES + 2) {
            return Self { columns, rows, apron, heights: &heights[start..], pitch };
        }
        let (stored_columns, stored_rows) = (stored(columns, apron.columns), stored(rows, apron.rows));
        room.resize(stored_columns * stored_rows + LANES, 0.0);
        for (row, samples) in room.chunks_mut(stored_columns).take(stored_rows).enumerate() {
            heights.read(start + row * pitch, samples);
        }
        Self { columns, rows, apron, heights: room, pitch: stored_columns }
    }

    /// Those with a neighbour on both sides.
    #[inline(always)]
    pub fn inner_columns(self) -> Range<usize> {
        let [before, after] = self.apron.columns;
        usize::from(!before)..self.columns - usize::from(!after)
    }

    /// The heights from the start of a row onward, if there are any. Row 0 is the one before the band.
    #[inline(always)]
    pub fn row(self, row: usize) -> Option<&'a [f32]> {
        let row = row.wrapping_sub(usize::from(!self.apron.rows[0]));
        (row < stored(self.rows, self.apron.rows)).then(|| &self.heights[row * self.pitch..])
    }

    /// Copies the heights that there are in a column. Column 0 and row 0 are those before the band.
    #[inline(always)]
    pub fn read_column(self, column: usize, heights: &mut [f32; MOST_ROWS + 2]) {
        let column = column.wrapping_sub(usize::from(!self.apron.columns[0]));
        if column < stored(self.columns, self.apron.columns) {
            let heights = &mut heights[usize::from(!self.apron.rows[0])..][..stored(self.rows, self.apron.rows)];
            heights.iter_mut().enumerate().for_each(|(row, height)| *height = self.heights[row * self.pitch + column]);
        }
    }
}

/// The first stored sample that some of `count` vertices need, and the sides on which they have a neighbour.
fn widened(vertices: Range<u32>, count: u32, [before, after]: [bool; 2]) -> (u32, [bool; 2]) {
    let first = vertices.start + u32::from(before);
    (first.saturating_sub(1), [first > 0, after || vertices.end < count])
}

#[inline(always)]
fn stored(len: usize, [before, after]: [bool; 2]) -> usize {
    len + usize::from(before) + usize::from(after)
}
