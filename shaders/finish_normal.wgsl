// Writes a vertex's normal, given a sum whose components come to under 2^126, or zero if there is no usable one.
fn finish(vertex: Place, sum: vec3f, second: vec3f) {
    if largest(sum) == 0 {
        atomicAdd(&report[FALLBACKS], 1);
        store(vertex, vec4f(params.fallback_x, params.fallback_y, params.fallback_z, 0));
    } else {
        // The octahedral form takes any length. Adding zero turns -0 into +0.
        let direction = select(unit(sum), sum, IS_OCTAHEDRAL);
        store(vertex, vec4f(direction * params.winding + bitcast<f32>(params.zero), 0));
    }
}
