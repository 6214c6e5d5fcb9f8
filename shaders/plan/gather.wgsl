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

// A quantity's two sums. Their fourth components add up the terms' scales.
alias Sums = mat2x4f;

// The terms of a triangle's first corner. It is reported only where that is its least vertex.
fn corner_terms(triangle: vec3u) -> Sums {
    let found = terms(triangle);
    if !found.is_finite && all(triangle >= triangle.xxx) {
        atomicAdd(&report[NON_FINITE_FACES], 1);
    }
    return Sums(found.a, found.second);
}

// The scales bound what rounding leaves of faces that cancel. A large sum shrinks, as a GPU need not divide by over 2^126.
fn unless_noise(sum: vec4f) -> vec3f {
    let is_kept = is_finite(sum.w) & (largest(sum.xyz) > sum.w * 0x1p-19f);
    return select(vec3f(0), sum.xyz * select(1f, 0x1p-4f, sum.w > 1), is_kept);
}

fn careful_sums(vertex: u32, neighbours: Neighbours) -> Sums {
    var total = Sums();
    let corners = select(neighbours.len + 7, neighbours.len, neighbours.is_list);
    for (var number = 0u; number < corners; number++) {
        var triangle: vec3u;
        if neighbours.is_list {
            triangle = list_entry(neighbours, number);
        } else {
            triangle = vec3u(vertex, ring_entry(neighbours, number), ring_entry(neighbours, number + 1));
        }
        if all(triangle.yz != triangle.xx) {
            total += corner_terms(triangle);
        }
    }
    return total;
}

// Writes every `step`th follower, from the `first`.
fn finish_followers(list: Neighbours, first: u32, step: u32, sum: vec3f) {
    for (var number = first; WELDED && number < list.followers; number += step) {
        let follower = list_entry(list, list.len + number).x;
        if follower < params.written {
            finish(follower, sum, vec3f());
        }
    }
}

fn gather(vertex: u32) {
    let neighbours = neighbours_of(vertex);
    // A hub, a follower, or a vertex between the meshes of a batch.
    if neighbours.is_list && neighbours.len + neighbours.followers > LONGEST_LIST {
        return;
    }
    var sum = vec3f(0);
    var second = vec3f(0);
    if SUMS_RINGS && !neighbours.is_list {
        sum = plain_sum(vertex, neighbours);
    }
    if all(sum == vec3f(0)) {
        let total = careful_sums(vertex, neighbours);
        sum = unless_noise(total[0]);
        second = unless_noise(total[1]);
    }
    finish(vertex, sum, second);
    finish_followers(neighbours, 0, 1, sum);
}

var<workgroup> shares: array<Sums, LANES>;

// Sums in short stretches and then in a tree, so that rounding does not grow with the valence.
fn gather_hub(vertex: u32, lane: u32) {
    const STRETCH = 32 * LANES;
    let list = neighbours_of(vertex);
    var share = Sums();
    for (var start = lane; start < list.len; start += STRETCH) {
        var stretch = Sums();
        for (var number = start; number < min(list.len, start + STRETCH); number += LANES) {
            stretch += corner_terms(list_entry(list, number));
        }
        share += stretch;
    }
    shares[lane] = share;
    workgroupBarrier();
    for (var half = LANES / 2; half > 0; half /= 2) {
        if lane < half {
            shares[lane] += shares[lane + half];
        }
        workgroupBarrier();
    }
    let total = shares[0];
    if lane == 0 && vertex < params.written {
        finish(vertex, unless_noise(total[0]), unless_noise(total[1]));
    }
    finish_followers(list, lane, LANES, unless_noise(total[0]));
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
    // Hubs go first: Direct3D's FXC refuses a barrier after a call from which only some lanes return early.
    if HAS_HUBS && block * LANES < params.written {
        for (var hub = plan[params.hub_starts + block]; hub < plan[params.hub_starts + block + 1]; hub++) {
            gather_hub(plan[params.hubs + hub], lane);
        }
    }
    if block * LANES + lane < params.written {
        gather(block * LANES + lane);
    }
}
