// Turns counts that only the GPU knows into clamped counts, and into the workgroups of each pass.

fn workgroups(items: u32, per_group: u32) -> vec4u {
    let groups = items / per_group + u32(items % per_group != 0);
    return vec4u(min(groups, ROW_WIDTH), (groups + ROW_WIDTH - 1) / ROW_WIDTH, 1, 0);
}

@compute @workgroup_size(LANES)
fn main() {
    let vertices = min(select(0xffffffff, vertex_count(0, 0), COUNTS_VERTICES), params.vertex_capacity);
    let faces = min(select(0xffffffff, index_count(0, 0), COUNTS_INDICES) / 3, params.triangle_capacity);
    let triangles = select(faces, vertices, ARE_POINTS);
    counts[0] = vec4u(vertices, triangles, 0, 0);
    counts[1] = workgroups(triangles, 2 * SCATTER_LANES);
    counts[2] = workgroups(triangles, SCATTER_LANES);
    counts[3] = workgroups(vertices, SCATTER_LANES);
}
