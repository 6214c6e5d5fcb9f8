// Writes a vertex's normal, given a sum of any size, or zero if there is no usable one.
fn finish(vertex: u32, sum: vec3f) {
    if all(sum == vec3f(0)) {
        atomicAdd(&report[FALLBACKS], 1);
        store(vertex, vec3f(params.fallback_x, params.fallback_y, params.fallback_z));
    } else {
        // Zero components are selected, so that they are never -0.
        store(vertex, select(unit(sum) * params.winding, vec3f(0), sum == vec3f(0)));
    }
}
