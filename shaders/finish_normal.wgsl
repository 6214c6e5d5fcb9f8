// Writes a vertex's normal, given a sum of any size, or zero if there is no usable one.
fn finish(vertex: Place, sum: vec3f, second: vec3f) {
    if all(sum == vec3f(0)) {
        atomicAdd(&report[FALLBACKS], 1);
        store(vertex, vec4f(params.fallback_x, params.fallback_y, params.fallback_z, 0));
    } else {
        // Zero components are selected, so that they are never -0.
        store(vertex, vec4f(select(unit(sum) * params.winding, vec3f(0), sum == vec3f(0)), 0));
    }
}
