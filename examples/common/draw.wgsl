@group(0) @binding(0) var<uniform> camera: mat4x4f;

struct Fragment {
    @builtin(position) place: vec4f,
    @location(0) normal: vec3f,
}

@vertex
fn lit_vertex(@location(0) position: vec3f, @location(1) normal: vec3f) -> Fragment {
    return Fragment(camera * vec4f(position, 1), normal);
}

@fragment
fn lit_fragment(fragment: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let normal = normalize(fragment.normal) * select(-1.0, 1.0, is_front);
    let sun = max(dot(normal, normalize(vec3f(-0.7, 0.6, 0.4))), 0);
    return vec4f(vec3f(0.85, 0.64, 0.38) * sun * sun + vec3f(0.04, 0.07, 0.12) * (0.7 + 0.3 * normal.y), 1);
}

// An inverted hull: the back faces, pushed out along the normals.
@vertex
fn hull_vertex(@location(0) position: vec3f, @location(1) normal: vec3f) -> Fragment {
    return Fragment(camera * vec4f(position + 0.13 * normal, 1), normal);
}

@fragment
fn hull_fragment() -> @location(0) vec4f {
    return vec4f(0.002, 0.002, 0.004, 1);
}
