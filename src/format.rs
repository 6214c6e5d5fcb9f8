/// How one element of an attribute is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Three `f32`.
    Float32x3,
    /// An `f64` position on the GPU: three high `f32`, then three low ones.
    Float32x3Split,
}

impl Format {
    /// The size of one element in bytes.
    pub const fn size(self) -> usize {
        match self {
            Self::Float32x3 => 12,
            Self::Float32x3Split => 24,
        }
    }
}
