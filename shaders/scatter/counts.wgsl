struct Counts {
    vertices: u32,
    triangles: u32,
}
