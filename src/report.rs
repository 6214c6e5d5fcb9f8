/// What a run had to work around. All zero for a clean triangle mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Vertices that got the fallback or, for tangents, an arbitrary perpendicular.
    pub fallbacks: u64,
    /// Faces left out because a position is NaN or infinite.
    pub non_finite_faces: u64,
    /// Faces in a GPU buffer left out because an index is out of range. In host memory that is
    /// an error instead.
    pub out_of_range_faces: u64,
    /// The faces were polygons, which are summed on the CPU whatever the backend.
    pub polygons_on_cpu: bool,
}

impl std::ops::Add for Report {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            fallbacks: self.fallbacks + other.fallbacks,
            non_finite_faces: self.non_finite_faces + other.non_finite_faces,
            out_of_range_faces: self.out_of_range_faces + other.out_of_range_faces,
            polygons_on_cpu: self.polygons_on_cpu || other.polygons_on_cpu,
        }
    }
}
