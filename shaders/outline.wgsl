// Outline normals sum over vertices and not over faces, so each vertex stands in for a triangle.

fn terms(vertices: vec3u) -> Terms {
    let normal = given_normal(vertices.x);
    return Terms(vec4f(normal, largest(normal)), vec4f(), vec4f(), vec4f(), true);
}
