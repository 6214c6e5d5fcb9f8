// Marching tetrahedra over moving blobs: a thread appends the triangles of one cell.

@group(0) @binding(0) var<storage, read> time: f32;
@group(0) @binding(1) var<storage, read_write> positions: array<array<f32, 3>>;
@group(0) @binding(2) var<storage, read_write> vertex_count: atomic<u32>;

// A point of the grid, with the field there in w: positive inside.
fn probe(point: vec3u) -> vec4f {
    var field = -0.5;
    for (var blob = 1.0; blob <= 9; blob += 1) {
        let offset = vec3f(point) - 24 - vec3f(15, 11, 11) * sin(blob * vec3f(1.3, 2.1, 3.7) + time);
        field += exp(-dot(offset, offset) / 48);
    }
    return vec4f(vec3f(point), field);
}

// Always from the inner end, so that every cell round an edge finds the same bits.
fn crossing(inner: vec4f, outer: vec4f) -> vec3f {
    return mix(inner.xyz, outer.xyz, clamp(inner.w / (inner.w - outer.w), 0.01, 0.99));
}

fn emit(a: vec3f, b: vec3f, c: vec3f, outward: vec3f) {
    let first = atomicAdd(&vertex_count, 3);
    if first + 3 > arrayLength(&positions) {
        atomicMin(&vertex_count, arrayLength(&positions));
        return;
    }
    let is_flipped = u32(dot(cross(b - a, c - a), outward) < 0);
    positions[first] = array(a.x, a.y, a.z);
    positions[first + 1 + is_flipped] = array(b.x, b.y, b.z);
    positions[first + 2 - is_flipped] = array(c.x, c.y, c.z);
}

fn march(corners: array<vec4f, 4>) {
    // The inner corners first.
    var sorted: array<vec4f, 4>;
    var inner = 0;
    for (var number = 0; number < 4; number++) {
        let is_inner = corners[number].w > 0;
        sorted[select(3 - number + inner, inner, is_inner)] = corners[number];
        inner += i32(is_inner);
    }
    if inner == 0 || inner == 4 {
        return;
    }
    // A strip of three crossings, or four.
    var strip: array<vec3f, 4>;
    let outer = 4 - inner;
    for (var number = 0; number < inner * outer; number++) {
        strip[number] = crossing(sorted[number / outer], sorted[inner + number % outer]);
        if number >= 2 {
            emit(strip[number - 2], strip[number - 1], strip[number], sorted[3].xyz - sorted[0].xyz);
        }
    }
}

@compute @workgroup_size(4, 4, 4)
fn main(@builtin(global_invocation_id) cell: vec3u) {
    // Six tetrahedra round the cell's diagonal, one for each order of the axes.
    for (var order = 0u; order < 6; order++) {
        let first = vec3u(vec3u(0, 1, 2) == vec3u(order / 2));
        let second = first + select(first.yzx, first.zxy, order % 2 == 0);
        march(array(probe(cell), probe(cell + first), probe(cell + second), probe(cell + 1)));
    }
}
