// A thread sums one vertex and writes it. A workgroup is one block, and sums its hubs together.

// The plain sum of a ring's cross products. The squares of its edges bound its rounding error.
struct Ring {
    centre: Point,
    edge: vec3f,
    sum: vec3f,
    bound: f32,
}

fn advance(ring: Ring, neighbour: u32) -> Ring {
    let next = edge(ring.centre, point_at(neighbour));
    return Ring(ring.centre, next, ring.sum + cross(ring.edge, next), ring.bound + dot(next, next));
}

fn advance_four(ring: Ring, neighbours: vec4u) -> Ring {
    return advance(advance(advance(advance(ring, neighbours.x), neighbours.y), neighbours.z), neighbours.w);
}

// Zero if the sum is too small against its bound to be trusted.
fn plain_sum(vertex: u32, neighbours: Neighbours) -> vec3f {
    var ring = Ring(point_at(vertex), vec3f(0), vec3f(0), 0);
    ring = advance_four(advance_four(ring, neighbours.low), neighbours.high);
    for (var number = 0u; number < neighbours.len; number += 2) {
        ring = advance(advance(ring, tail_entry(neighbours, number)), tail_entry(neighbours, number + 1));
    }
    let is_trusted = is_finite(8 * ring.bound) && largest(ring.sum) > max(ring.bound * 0x1p-6f, 0x1p-108f);
    return select(vec3f(0), ring.sum, is_trusted);
}

// The term of a triangle's first corner. Only the thread of its least vertex reports it.
fn corner_term(vertex: u32, triangle: vec3u) -> vec4f {
    let found = terms(triangle);
    if !found.is_finite && triangle.x == vertex && all(triangle >= vec3u(vertex)) {
        atomicAdd(&report[NON_FINITE_FACES], 1);
    }
    return found.a;
}

// The fourth component sums the terms' scales, and so bounds what rounding leaves of faces that cancel.
fn unless_noise(sum: vec4f) -> vec3f {
    return select(vec3f(0), sum.xyz, largest(sum.xyz) > sum.w * 0x1p-19f);
}

fn careful_sum(vertex: u32, neighbours: Neighbours) -> vec3f {
    var sum = vec4f(0);
    let corners = select(neighbours.len + 7, neighbours.len, neighbours.is_list);
    for (var number = 0u; number < corners; number++) {
        var triangle: vec3u;
        if neighbours.is_list {
            triangle = list_entry(neighbours, number);
        } else {
            triangle = vec3u(vertex, ring_entry(neighbours, number), ring_entry(neighbours, number + 1));
        }
        if all(triangle.yz != triangle.xx) {
            sum += corner_term(vertex, triangle);
        }
    }
    return unless_noise(sum);
}

fn gather(vertex: u32) {
    let neighbours = neighbours_of(vertex);
    // A hub, or a vertex between the meshes of a batch.
    if neighbours.is_list && neighbours.len > LONGEST_LIST {
        return;
    }
    var sum = vec3f(0);
    if SUMS_RINGS && !neighbours.is_list {
        sum = plain_sum(vertex, neighbours);
    }
    if all(sum == vec3f(0)) {
        sum = careful_sum(vertex, neighbours);
    }
    finish(vertex, sum);
}

var<workgroup> shares: array<vec4f, LANES>;

// Sums in short stretches and then in a tree, so that rounding does not grow with the valence.
fn gather_hub(vertex: u32, lane: u32) {
    const STRETCH = 32 * LANES;
    let list = neighbours_of(vertex);
    var share = vec4f(0);
    for (var start = lane; start < list.len; start += STRETCH) {
        var stretch = vec4f(0);
        for (var number = start; number < min(list.len, start + STRETCH); number += LANES) {
            stretch += corner_term(vertex, list_entry(list, number));
        }
        share += stretch;
    }
    for (var half = LANES / 2; half > 0; half /= 2) {
        if lane >= half && lane < 2 * half {
            shares[lane] = share;
        }
        workgroupBarrier();
        if lane < half {
            share += shares[lane + half];
        }
    }
    if lane == 0 && vertex < params.written {
        finish(vertex, unless_noise(share));
    }
    workgroupBarrier();
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    var block = group_number(group);
    if params.dirty_count != 0 {
        if block >= params.dirty_count {
            return;
        }
        block = dirty_blocks[block];
    }
    if block * LANES + lane < params.written {
        gather(block * LANES + lane);
    }
    if HAS_HUBS && block * LANES < params.written {
        for (var hub = plan[params.hub_starts + block]; hub < plan[params.hub_starts + block + 1]; hub++) {
            gather_hub(plan[params.hubs + hub], lane);
        }
    }
}
