use crate::{Geometry, Options, Positions, Report, Result};

/// What computes normals for files: `cpu::normals_into` or a GPU's, in a closure.
pub type Backend<'a> = &'a (dyn Fn(&Geometry<'_>, &mut [[f32; 3]], &Options) -> Result<Report> + Sync);

/// What to do to a file. The default adds the normals that are missing, zero or not finite.
///
/// ```
/// let mut settings = wgpu_normals::formats::Settings::default();
/// settings.crease = Some(30f32.to_radians());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The fallback here is +Y, so that files get unit normals.
    pub options: Options,
    /// Replace existing normals, and refresh existing tangents. A weld, a crease, and any other
    /// weight or winding than the default imply it.
    pub recompute: bool,
    /// Smooth across vertices at one position.
    pub weld: Option<Tolerance>,
    /// Weld, and then keep edges hard that are sharper than this many radians.
    pub crease: Option<f32>,
    /// Write tangents, replacing any that there are. For glTF and .tmesh.
    pub tangents: Option<Tangents>,
    /// Write angle-weighted outline normals as `_OUTLINE_NORMAL`. For glTF.
    pub outline: bool,
}

/// How far apart vertices at one position may be.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tolerance {
    /// 2⁻²² of the longest side of the mesh's bounding box.
    #[default]
    Relative,
    /// In the file's units.
    Absolute(f64),
}

/// Which tangents to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tangents {
    /// MikkTSpace for glTF, and the fast ones for .tmesh.
    Usual,
    /// See [`cpu::mikktspace`](crate::cpu::mikktspace).
    MikkTSpace,
    /// See [`cpu::tangents_into`](crate::cpu::tangents_into).
    Fast,
}

impl Default for Settings {
    fn default() -> Self {
        let options = Options::default().fallback([0.0, 1.0, 0.0]);
        Self { options, recompute: false, weld: None, crease: None, tangents: None, outline: false }
    }
}

impl Settings {
    pub(crate) fn replaces_normals(&self) -> bool {
        self.recompute || self.welds() || self.options != Options::default().fallback(self.options.fallback)
    }

    pub(crate) fn welds(&self) -> bool {
        self.weld.is_some() || self.crease.is_some()
    }
}

impl Tolerance {
    pub(crate) fn resolve(self, positions: Positions<'_>) -> f64 {
        const PART: f64 = 1.0 / (1 << 22) as f64;
        let extent =
            |[low, high]: [[f64; 3]; 2]| (PART * glam::DVec3::from(high) - PART * glam::DVec3::from(low)).max_element();
        match self {
            Self::Relative => positions.bounds().map_or(0.0, extent),
            Self::Absolute(tolerance) => tolerance,
        }
    }
}

/// What was done to a file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Normals that were computed.
    pub computed: u64,
    /// Normals that the file had, and still has.
    pub kept: u64,
    /// Computed normals that are the fallback.
    pub fallbacks: u64,
    /// Vertices that a crease or MikkTSpace added.
    pub added_vertices: u64,
    /// Tangents that were computed.
    pub tangents: u64,
    /// Outline normals that were computed.
    pub outline_normals: u64,
    /// Morph targets that got new normals.
    pub morph_targets: u64,
    /// Faces left out because a position is NaN or infinite.
    pub non_finite_faces: u64,
    /// Corners whose smooth normal points behind their face. A crease would mend them.
    pub backward_corners: u64,
    /// There were polygons, which are summed on the CPU whatever the backend.
    pub polygons_on_cpu: bool,
    /// The file has compressed or quantized geometry, and what changed was written as plain data.
    pub wrote_uncompressed: bool,
    /// What could not be done, such as copying a texture that is missing.
    pub warnings: Vec<String>,
}
