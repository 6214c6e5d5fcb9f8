// Sinks craters with raised rims into a terrain, in place.

@group(0) @binding(0) var<storage, read_write> positions: array<f32>;

fn crater(point: vec2f, centre: vec2f, radius: f32) -> f32 {
    let r = distance(point, centre) / radius;
    let rim = 5 * (r - 1);
    return radius * (0.13 * exp(-rim * rim) - 0.4 * (1 - smoothstep(0.2, 1.0, r)));
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let x = 3 * id.x;
    if x < arrayLength(&positions) {
        let point = vec2f(positions[x], positions[x + 2]);
        positions[x + 1] += crater(point, vec2f(0.62, 0.6), 0.17)
            + crater(point, vec2f(0.25, 0.72), 0.09)
            + crater(point, vec2f(0.76, 0.22), 0.06);
    }
}
