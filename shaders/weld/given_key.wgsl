alias Key = array<vec3u, 2>;

fn key_of(vertex: u32) -> Key {
    return Key(vec3u(keys(vertex, 0), 0, 0), vec3u(0));
}
