const SIDE = 256u;

@group(0) @binding(0) var<uniform> time: f32;
@group(0) @binding(1) var<storage, read_write> heights: array<f32>;

@compute @workgroup_size(8, 8)
fn deform(@builtin(global_invocation_id) cell: vec3u) {
    let ground = vec2f(cell.xy);
    let hills = 9 * sin(ground.x / 23 + cos(ground.y / 31)) * cos(ground.y / 19);
    let reach = distance(ground, 128 + 60 * vec2f(cos(time / 3), sin(time / 3)));
    heights[cell.x + SIDE * cell.y] = hills + 6 * sin(reach / 3 - 3 * time) * exp(-reach / 45);
}

struct Fragment {
    @builtin(position) place: vec4f,
    @location(0) normal: vec3f,
}

@vertex
fn place(@builtin(vertex_index) vertex: u32, @location(0) height: f32, @location(1) normal: vec3f) -> Fragment {
    let ground = vec2f(vec2u(vertex % SIDE, vertex / SIDE)) / f32(SIDE) - 0.5;
    return Fragment(vec4f(1.5 * ground.x, height / 100 - 1.3 * ground.y + 0.1, 0.5, 1 - 0.45 * ground.y), normal);
}

@fragment
fn light(fragment: Fragment) -> @location(0) vec4f {
    let sun = max(dot(normalize(fragment.normal), normalize(vec3f(-0.7, 0.6, 0.4))), 0);
    return vec4f(vec3f(0.85, 0.68, 0.42) * sun + vec3f(0.1, 0.14, 0.2), 1);
}
