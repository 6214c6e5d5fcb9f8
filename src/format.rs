/// How one element of an attribute is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Three `f32`.
    Float32x3,
    /// An `f64` position on the GPU: three high `f32`, then three low ones.
    Float32x3Split,
    /// Four `i16` for -1 to 1. A normal's fourth is zero.
    Snorm16x4,
    /// Four `i8` for -1 to 1. A normal's fourth is zero.
    Snorm8x4,
    /// A direction as two snorm16: x and y on the octahedron, folded outward where z is negative.
    /// Zero is stored as +Z.
    Octahedral,
    /// A height as an `f32`.
    Float32,
    /// A height as a half float. These are packed, two to a word.
    Float16,
    /// A height as a `u16`, counted in whole steps. These are packed, two to a word.
    Uint16,
}

impl Format {
    pub(crate) const FOR_NORMALS: &[Self] = &[Self::Float32x3, Self::Snorm16x4, Self::Snorm8x4, Self::Octahedral];
    pub(crate) const FOR_NORMALS_NAMED: &str = "Float32x3, Snorm16x4, Snorm8x4 or Octahedral";

    /// The size of one element in bytes.
    pub const fn size(self) -> usize {
        match self {
            Self::Float16 | Self::Uint16 => 2,
            Self::Float32 | Self::Snorm8x4 | Self::Octahedral => 4,
            Self::Snorm16x4 => 8,
            Self::Float32x3 => 12,
            Self::Float32x3Split => 24,
        }
    }
}
