use std::ops::Range;

use crate::{Error, Options, Result, Weight};

/// Which way heights point. Columns run along +X, and rows along the remaining axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Up {
    /// Rows run along +Z.
    #[default]
    Y,
    /// Rows run along +Y.
    Z,
}

/// Where each cell is cut into two triangles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Diagonal {
    /// From (column + 1, row) to (column, row + 1).
    #[default]
    Anti,
    /// From (column, row) to (column + 1, row + 1).
    Main,
}

/// The sides on which the heights include one more sample, from the neighbouring chunk.
///
/// The apron gets no normals. It gives the edge the bits that the neighbour gets there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Apron {
    /// Before the first column, and after the last.
    pub columns: [bool; 2],
    /// Before the first row, and after the last.
    pub rows: [bool; 2],
}

impl Apron {
    /// On all four sides.
    pub const ALL: Self = Self { columns: [true; 2], rows: [true; 2] };
}

/// A grid of heights, stored row by row. Its normals are the area-weighted ones of its triangles.
///
/// A height that is NaN or infinite is a hole: its triangles are left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Heightfield {
    pub(crate) columns: u32,
    pub(crate) rows: u32,
    pub(crate) chunks: u32,
    spacing: [f32; 2],
    height_scale: f32,
    pub(crate) up: Up,
    pub(crate) diagonal: Diagonal,
    pub(crate) apron: Apron,
    map_columns: Option<u32>,
    pub(crate) origin: [u32; 2],
}

/// A rectangle of heights that changed. An apron's samples are at -1 and at the field's size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    columns: Range<i64>,
    rows: Range<i64>,
    chunk: u32,
}

impl Region {
    /// The heights in the given columns and rows.
    pub fn new<N: Into<i64>>(columns: Range<N>, rows: Range<N>) -> Self {
        Self { columns: columns.start.into()..columns.end.into(), rows: rows.start.into()..rows.end.into(), chunk: 0 }
    }

    /// Says which chunk of a batch they are in.
    #[must_use]
    pub fn chunk(self, chunk: u32) -> Self {
        Self { chunk, ..self }
    }
}

/// Normals to write. Rows count through all chunks.
#[derive(Clone, Debug)]
pub(crate) struct Window {
    pub columns: Range<u32>,
    pub rows: Range<u32>,
}

impl Heightfield {
    /// `columns` by `rows` vertices, one unit apart, with y up.
    pub fn new(columns: u32, rows: u32) -> Self {
        let (up, diagonal, apron) = Default::default();
        Self {
            columns,
            rows,
            chunks: 1,
            spacing: [1.0; 2],
            height_scale: 1.0,
            up,
            diagonal,
            apron,
            map_columns: None,
            origin: [0; 2],
        }
    }

    /// Sets the distance between columns, and between rows.
    #[must_use]
    pub fn spacing(self, spacing: [f32; 2]) -> Self {
        Self { spacing, ..self }
    }

    /// Sets the distance that a stored height of 1 stands for.
    #[must_use]
    pub fn height_scale(self, height_scale: f32) -> Self {
        Self { height_scale, ..self }
    }

    /// Sets the up axis.
    #[must_use]
    pub fn up(self, up: Up) -> Self {
        Self { up, ..self }
    }

    /// Sets the cells' diagonal.
    #[must_use]
    pub fn diagonal(self, diagonal: Diagonal) -> Self {
        Self { diagonal, ..self }
    }

    /// Sets the sides with an apron. The stored rows are that much longer, and more numerous.
    #[must_use]
    pub fn apron(self, apron: Apron) -> Self {
        Self { apron, ..self }
    }

    /// Makes this a batch of equal fields for one dispatch. Each one's rows, with its own apron,
    /// follow the last one's, and so do its normals.
    #[must_use]
    pub fn chunks(self, chunks: u32) -> Self {
        Self { chunks, ..self }
    }

    /// Reads the heights from a larger map, whose rows hold `map_columns` samples. `origin` is the
    /// column and the row of the first sample to read, which is the apron's if there is one.
    #[must_use]
    pub fn within(self, map_columns: u32, origin: [u32; 2]) -> Self {
        Self { map_columns: Some(map_columns), origin, ..self }
    }

    /// The number of normals.
    pub fn vertex_count(&self) -> usize {
        (self.columns as usize).saturating_mul(self.rows as usize).saturating_mul(self.chunks as usize)
    }

    /// The columns and rows that one chunk stores.
    pub(crate) fn stored_size(&self) -> [u64; 2] {
        let stored = |count: u32, [before, after]: [bool; 2]| u64::from(count) + u64::from(before) + u64::from(after);
        [stored(self.columns, self.apron.columns), stored(self.rows, self.apron.rows)]
    }

    /// One past the last column and the last row of the map that are read.
    pub(crate) fn map_end(&self) -> [u64; 2] {
        let [columns, rows] = self.stored_size();
        [
            u64::from(self.origin[0]) + columns,
            rows.saturating_mul(self.chunks.into()).saturating_add(self.origin[1].into()),
        ]
    }

    pub(crate) fn map_columns(&self) -> u64 {
        self.map_columns.map_or(self.stored_size()[0], u64::from)
    }

    /// One past the last sample that is read.
    pub(crate) fn sample_count(&self) -> u64 {
        let [columns, rows] = self.map_end();
        (rows - 1).saturating_mul(self.map_columns()).saturating_add(columns)
    }

    /// Turns a rise across a column, and across a row, into a slope.
    pub(crate) fn slope_factors(&self) -> [f32; 2] {
        self.spacing.map(|spacing| self.height_scale / spacing)
    }

    pub(crate) fn check(&self, options: &Options) -> Result<()> {
        options.check()?;
        Error::require(options.weight == Weight::Area, "a heightfield's weight", "Area")?;
        Error::require(self.vertex_count() > 0, "a heightfield's columns, rows and chunks", "at least 1")?;
        let is_usable = |(spacing, factor): (f32, f32)| spacing > 0.0 && spacing.is_finite() && factor.is_finite();
        let are_usable = self.spacing.into_iter().zip(self.slope_factors()).all(is_usable);
        Error::require(are_usable, "a heightfield's spacing and height scale", "finite, with a spacing above zero")?;
        Error::require(self.map_end()[0] <= self.map_columns(), "a heightfield's columns", "inside its map")?;
        Error::check_limit("heights", self.sample_count(), i32::MAX as u64, "31-bit indices")
    }

    pub(crate) fn whole(&self) -> Window {
        Window { columns: 0..self.columns, rows: 0..self.rows * self.chunks }
    }

    /// The normals that a change of the heights in `region` affects.
    pub(crate) fn affected_by(&self, region: &Region) -> Result<Window> {
        let widen = |what, changed: &Range<i64>, count: u32, [before, after]: [bool; 2]| {
            let allowed = -i64::from(before)..i64::from(count) + i64::from(after);
            if changed.start < allowed.start || changed.end > allowed.end || changed.start > changed.end {
                return Err(Error::RegionOutside { what, region: changed.clone(), allowed });
            }
            let clamp = |place: i64| place.clamp(0, count.into()) as u32;
            Ok(if changed.is_empty() { 0..0 } else { clamp(changed.start - 1)..clamp(changed.end + 1) })
        };
        Error::check_exists("chunk", region.chunk as usize, self.chunks as usize)?;
        let columns = widen("columns", &region.columns, self.columns, self.apron.columns)?;
        let rows = widen("rows", &region.rows, self.rows, self.apron.rows)?;
        let chunk_start = region.chunk * self.rows;
        Ok(Window { columns, rows: chunk_start + rows.start..chunk_start + rows.end })
    }
}
