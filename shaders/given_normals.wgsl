// The normal that a vertex already has, or zero if it is not finite.
fn given_normal(vertex: u32) -> vec3f {
    let normal = bitcast<vec3f>(vec3u(normals(vertex, 0), normals(vertex, 1), normals(vertex, 2)));
    return select(vec3f(0), normal, is_finite(normal.x) && is_finite(normal.y) && is_finite(normal.z));
}
