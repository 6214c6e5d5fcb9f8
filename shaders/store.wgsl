fn store(vertex: u32, value: vec3f) {
    let words = bitcast<vec3u>(value);
    set_output(vertex, 0, words.x);
    set_output(vertex, 1, words.y);
    set_output(vertex, 2, words.z);
}
