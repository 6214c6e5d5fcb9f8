/// How one element of an attribute is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Three `f32`.
    Float32x3,
    /// Two `f32`: a texture coordinate.
    Float32x2,
    /// Four `f32`: a tangent and its sign.
    Float32x4,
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
    /// A key to weld by.
    Uint32,
}

/// The formats that serve one purpose, the default first, and how errors name them.
pub(crate) type Formats = (&'static [Format], &'static str);

impl Format {
    pub(crate) const FOR_NORMALS: Formats = (
        &[Self::Float32x3, Self::Snorm16x4, Self::Snorm8x4, Self::Octahedral],
        "Float32x3, Snorm16x4, Snorm8x4 or Octahedral",
    );
    pub(crate) const FOR_TANGENTS: Formats =
        (&[Self::Float32x4, Self::Snorm16x4, Self::Snorm8x4], "Float32x4, Snorm16x4 or Snorm8x4");

    /// The size of one element in bytes.
    pub const fn size(self) -> usize {
        match self {
            Self::Float16 | Self::Uint16 => 2,
            Self::Float32 | Self::Uint32 | Self::Snorm8x4 | Self::Octahedral => 4,
            Self::Snorm16x4 | Self::Float32x2 => 8,
            Self::Float32x3 => 12,
            Self::Float32x4 => 16,
            Self::Float32x3Split => 24,
        }
    }
}
