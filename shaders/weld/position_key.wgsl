alias Key = array<vec3u, 2>;

// -0 has the key of +0.
fn key_bits(part: vec3f) -> vec3u {
    let bits = bitcast<vec3u>(part);
    return select(bits, vec3u(0), bits == vec3u(0x80000000));
}

fn key_of(vertex: u32) -> Key {
    let point = point_at(vertex);
    return Key(key_bits(point.high), key_bits(point.low));
}
