// A face adds dP/du to its corners' first sums, and dP/dv to their second.

// A larger term is left out, so that no sum overflows.
const LARGEST_TERM = 1e28;

fn uv_at(vertex: u32) -> vec2f {
    return bitcast<vec2f>(vec2u(uvs(vertex, 0), uvs(vertex, 1)));
}

fn terms(vertices: vec3u) -> Terms {
    let a = point_at(vertices.x);
    let first = edge(a, point_at(vertices.y));
    let second = edge(a, point_at(vertices.z));
    let start = uv_at(vertices.x);
    let one = uv_at(vertices.y) - start;
    let two = uv_at(vertices.z) - start;
    let area = one.x * two.y - two.x * one.y;
    // What the rounding of the stored coordinates, and of the products, could make of no area.
    let span = abs(one) + abs(two);
    let rounding = dot(abs(start) + 2 * span, span.yx) * 0x1p-23f;
    let inverse = 1 / area;
    let along_u = first * (two.y * inverse) - second * (one.y * inverse);
    let along_v = second * (one.x * inverse) - first * (two.x * inverse);
    let size = dot(abs(along_u) + abs(along_v), vec3f(1));
    let is_kept = is_finite(size + rounding) & (abs(area) > rounding) & (size < LARGEST_TERM);
    let term = select(vec4f(0), vec4f(along_u, largest(along_u)), is_kept);
    return Terms(term, term, term, select(vec4f(0), vec4f(along_v, largest(along_v)), is_kept), true);
}
