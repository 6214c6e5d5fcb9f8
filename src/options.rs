use crate::{Error, Result};

/// How much a face counts at each of its corners.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Weight {
    /// By the face's area. The fastest, and the least disturbed by slivers.
    #[default]
    Area,
    /// By the corner's angle, so that the way a surface is triangulated does not matter.
    Angle,
    /// Every face alike.
    Equal,
}

/// The order of a face's corners, seen from the side that its normal points to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Winding {
    /// As in glTF, OBJ and wgpu's default.
    #[default]
    CounterClockwise,
    /// As in Unity and Direct3D's default.
    Clockwise,
}

impl Winding {
    pub(crate) fn sign(self) -> f32 {
        match self {
            Self::CounterClockwise => 1.0,
            Self::Clockwise => -1.0,
        }
    }
}

/// Where v is zero in a texture, which decides the sign in a tangent's w.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UvOrigin {
    /// v runs up, as in OpenGL, OBJ and Unity. w is -1 where `(normal × tangent) · dP/dv < 0`.
    BottomLeft,
    /// v runs down, as in glTF and Bevy. w has the opposite sign.
    TopLeft,
}

impl UvOrigin {
    pub(crate) fn sign(self) -> f32 {
        match self {
            Self::BottomLeft => 1.0,
            Self::TopLeft => -1.0,
        }
    }
}

/// The choices that every path shares.
///
/// ```
/// use wgpu_normals::{Options, Weight};
/// let options = Options::default().weight(Weight::Angle).fallback([0.0, 1.0, 0.0]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// By area, unless changed.
    pub weight: Weight,
    /// Counter-clockwise, unless changed.
    pub winding: Winding,
    /// Written as it is for a vertex that is unused, or whose faces are degenerate or cancel.
    /// Zero, unless changed. It must be finite.
    pub fallback: [f32; 3],
}

impl Options {
    /// Sets the weighting.
    #[must_use]
    pub fn weight(self, weight: Weight) -> Self {
        Self { weight, ..self }
    }

    /// Sets the winding.
    #[must_use]
    pub fn winding(self, winding: Winding) -> Self {
        Self { winding, ..self }
    }

    /// Sets the fallback.
    #[must_use]
    pub fn fallback(self, fallback: [f32; 3]) -> Self {
        Self { fallback, ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        Error::require(self.fallback.iter().all(|c| c.is_finite()), "the fallback", "finite")
    }
}
