// The mesh's first vertex in the slab, its vertex count, the words in a vertex, and the time.
@group(0) @binding(0) var<uniform> mesh: vec4u;
@group(0) @binding(1) var<storage, read_write> slab: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < mesh.y {
        let position = (mesh.x + id.x) * mesh.z;
        let reach = length(vec2f(slab[position], slab[position + 2]));
        slab[position + 1] = 0.08 * sin(14 * reach - 3 * bitcast<f32>(mesh.w));
    }
}
