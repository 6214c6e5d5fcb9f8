//! Normals straight from a grid of heights.

use wgpu::{BufferUsages, TextureFormat, TextureSampleType, TextureUsages};

use super::wgpu;
use super::{
    Attribute, Generator, Job,
    attribute::Role,
    job::{Dispatch, Kind},
    quantity,
    readback::Counters,
    step::{Space, Step, Texture, Workgroups, shader},
    store,
};
use crate::{Diagonal, Error, Format, Heightfield, Options, Result, Up, heightfield::Window};

const LANES: u32 = 256;
const ROWS_PER_THREAD: u32 = 4;

const HEIGHTS: Role = Role {
    name: "heights",
    formats: (&[Format::Float32, Format::Uint16, Format::Float16], "Float32, Uint16 or Float16"),
};

/// Where a heightfield's heights or normals are. Buffers, attributes and textures convert into it.
#[derive(Clone, Debug)]
pub enum Grid {
    /// One value after another, row by row.
    Buffer(Attribute),
    /// The first level and layer of a 2D texture.
    ///
    /// Heights are `R32Float`, `R16Float` or `R16Uint`, with `TEXTURE_BINDING`. Normals are
    /// `Rgba32Float`, `Rgba16Float`, `Rgba8Snorm`, or octahedral in `R32Uint`, with `STORAGE_BINDING`.
    Texture(wgpu::Texture),
}

impl From<Attribute> for Grid {
    fn from(attribute: Attribute) -> Self {
        Self::Buffer(attribute)
    }
}

impl From<&wgpu::Buffer> for Grid {
    fn from(buffer: &wgpu::Buffer) -> Self {
        Self::Buffer(buffer.into())
    }
}

impl From<&wgpu::Texture> for Grid {
    fn from(texture: &wgpu::Texture) -> Self {
        Self::Texture(texture.clone())
    }
}

impl Generator {
    /// A job that writes a normal for each vertex of a heightfield, in one dispatch. It can also
    /// [record a region](Job::record_region).
    ///
    /// # Errors
    /// If the field is empty or its spacing is not positive, the weight is not by area, or a buffer
    /// or texture is too small or has the wrong usage or format.
    pub fn heightfield(
        &self,
        field: &Heightfield,
        heights: impl Into<Grid>,
        output: impl Into<Grid>,
        options: &Options,
    ) -> Result<Job> {
        field.check(options)?;
        let (heights, output) = (heights.into(), output.into());
        let store = match &output {
            Grid::Buffer(attribute) => store::in_buffer(attribute, &store::NORMALS, &(0..field.vertex_count() as u32))?,
            Grid::Texture(texture) => {
                store::in_texture(texture, [field.columns, field.whole().rows.end].map(u64::from))?
            }
        };
        let (regions, counters) = (Regions::new(field, &self.limits), Counters::new(self));
        let [stored_columns, stored_rows] = field.stored_size().map(|size| size as u32);
        let [column_factor, row_factor] = field.slope_factors();
        let is_mirrored = field.diagonal == Diagonal::Main;
        let step = Step::new("heightfield", LANES)
            .with(&heights_part(field, &heights)?)
            .with(&store)
            .with(&quantity::finish_normal(options))
            .with(&counters.part())
            .with(&regions.part(self)?)
            .file(shader!("heightfield/normals"))
            .flag("IS_MIRRORED", is_mirrored)
            .flag("HAS_CHUNKS", field.chunks > 1)
            .flag("IS_Z_UP", field.up == Up::Z)
            .param("columns", field.columns)
            .param("rows", field.rows)
            .param("stored_columns", stored_columns)
            .param("stored_rows", stored_rows)
            .param("apron_columns", u32::from(field.apron.columns[0]))
            .param("apron_rows", u32::from(field.apron.rows[0]))
            .param("origin_column", field.origin[0])
            .param("origin_row", field.origin[1])
            .param("column_factor", if is_mirrored { column_factor } else { -column_factor })
            .param("row_factor", -row_factor)
            .groups(regions.groups(&field.whole()));
        Job::new(self, vec![step], Kind::Heightfield(regions), counters)
    }
}

/// Gives a shader `stored_height`.
fn heights_part(field: &Heightfield, heights: &Grid) -> Result<Step> {
    let texture = match heights {
        Grid::Texture(texture) => texture,
        Grid::Buffer(attribute) => {
            let (window, format) = attribute.window(&HEIGHTS, &(0..field.sample_count() as u32))?;
            return Ok(Step::default()
                .file(shader!("heightfield/buffer"))
                .format("HEIGHT_FORMAT", format, &[("FLOAT32", Format::Float32), ("UINT16", Format::Uint16)])
                .param("map_columns", field.map_columns() as u32)
                .reads(window));
        }
    };
    let what = "the height texture";
    let (wgsl_type, sample_type) = match texture.format() {
        TextureFormat::R32Float | TextureFormat::R16Float => {
            ("texture_2d<f32>", TextureSampleType::Float { filterable: false })
        }
        TextureFormat::R16Uint => ("texture_2d<u32>", TextureSampleType::Uint),
        _ => return Err(Error::Invalid { what, requirement: "R32Float, R16Float or R16Uint" }),
    };
    let mut part = Step::default().file(shader!("heightfield/texture"));
    part.textures.push(Texture {
        name: "heights",
        wgsl_type: wgsl_type.into(),
        binding_type: wgpu::BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        },
        view: store::checked_view(what, texture, (TextureUsages::TEXTURE_BINDING, "TEXTURE_BINDING"), field.map_end())?,
    });
    Ok(part)
}

/// Carries a rectangle to the shader in dynamic offsets, since a buffer written twice before a
/// submit would keep only the second. Each of its four numbers is two digits, and a digit is an
/// offset into a constant table whose entry `n` holds `n`.
#[derive(Clone)]
pub(super) struct Regions {
    pub field: Heightfield,
    digit_base: u32,
    entry_size: u32,
}

impl Regions {
    const DIGITS: [&str; 8] =
        ["left_high", "left_low", "top_high", "top_low", "width_high", "width_low", "height_high", "height_low"];

    fn new(field: &Heightfield, limits: &wgpu::Limits) -> Self {
        let largest = field.columns.max(field.whole().rows.end);
        Self {
            field: *field,
            digit_base: largest.isqrt() + 1,
            entry_size: limits.min_uniform_buffer_offset_alignment.max(16),
        }
    }

    fn part(&self, generator: &Generator) -> Result<Step> {
        let entries: Vec<u32> =
            (0..self.digit_base).flat_map(|digit| std::iter::repeat_n(digit, self.entry_size as usize / 4)).collect();
        let table = generator.filled("digits", &entries, BufferUsages::UNIFORM)?;
        let part = Step::default().param("digit_base", self.digit_base);
        Ok(Self::DIGITS.iter().fold(part, |part, name| part.variable(name, Space::Dynamic, "vec4u", &table)))
    }

    fn groups(&self, window: &Window) -> u32 {
        let all_rows = window.rows.len() as u32;
        let rows = all_rows.clamp(1, self.field.rows);
        (window.columns.len() as u32 * rows.div_ceil(ROWS_PER_THREAD) * (all_rows / rows)).div_ceil(LANES)
    }

    pub fn record(&self, dispatch: &Dispatch, pass: &mut wgpu::ComputePass<'_>, window: &Window) {
        let numbers = [window.columns.start, window.rows.start, window.columns.len() as u32, window.rows.len() as u32];
        let offsets = numbers
            .map(|number| [number / self.digit_base, number % self.digit_base].map(|digit| digit * self.entry_size));
        dispatch.record(pass, offsets.as_flattened(), &Workgroups::Fixed(Workgroups::rows(self.groups(window))));
    }
}
