// A vertex keeps its own normal if it is alone, or if its group's cancel.
fn finish(vertex: Place, sum: vec3f, second: vec3f) {
    let is_summed = is_shared(vertex) && any(sum != vec3f(0));
    store(vertex, vec4f(select(given_normal(vertex), unit(sum), is_summed), 0));
}
