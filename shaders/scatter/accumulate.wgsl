// Pass 2: adds each term to its vertex in fixed point, at that vertex's scale.

const SEATS = 2 * LANES;

// A term is under 2^23, so the 256 that a seat can get cannot overflow it.
var<workgroup> seated_sums: array<atomic<i32>, 3 * SEATS>;

// Three additions to words of `sums`, with the values that they found there.
struct Added {
    words: vec3u,
    amounts: vec3i,
    before: vec3i,
}

fn quantize(term: vec4f, exponent: u32, is_kept: bool) -> vec3i {
    // Should the first pass have left out a face that this one keeps, it has no room.
    let has_room = (term.w != 0) & ((bitcast<u32>(term.w) >> 23) <= exponent);
    return select(vec3i(0), vec3i(round(term.xyz * bitcast<f32>((276 - exponent) << 23))), is_kept & has_room);
}

// An amount of zero is skipped, and is its own `before`. A constant there makes AMD's compiler wait for each atomic.
fn add_words(words: vec3u, amounts: vec3i) -> Added {
    var before = amounts;
    if amounts.x != 0 {
        before.x = atomicAdd(&sums[words.x], amounts.x);
    }
    if amounts.y != 0 {
        before.y = atomicAdd(&sums[words.y], amounts.y);
    }
    if amounts.z != 0 {
        before.z = atomicAdd(&sums[words.z], amounts.z);
    }
    return Added(words, amounts, before);
}

// A face takes a seat only once, even if several of its corners are welded together.
fn add_corner(vertex: u32, amounts: vec3i, is_repeat: bool) -> Added {
    let seat = seat_of(vertex);
    if owner_of(seat) != vertex || (WELDED && is_repeat) {
        return add_words(3 * vertex + vec3u(0, 1, 2), amounts);
    }
    atomicAdd(&seated_sums[3 * seat], amounts.x);
    atomicAdd(&seated_sums[3 * seat + 1], amounts.y);
    atomicAdd(&seated_sums[3 * seat + 2], amounts.z);
    return Added();
}

fn clear(cells: vec3u) {
    atomicStore(&seated_sums[cells.x], 0);
    atomicStore(&seated_sums[cells.y], 0);
    atomicStore(&seated_sums[cells.z], 0);
}

// Neighbouring threads flush neighbouring words, so that their updates travel together.
fn flush(cells: vec3u) -> Added {
    let owners = vec3u(owner_of(cells.x / 3), owner_of(cells.y / 3), owner_of(cells.z / 3));
    let amounts = vec3i(atomicLoad(&seated_sums[cells.x]), atomicLoad(&seated_sums[cells.y]), atomicLoad(&seated_sums[cells.z]));
    return add_words(3 * owners + cells % 3, amounts);
}

// Negative where the addition wrapped round.
fn wrapped(added: Added) -> vec3i {
    let after = added.before + added.amounts;
    return (added.before ^ after) & (added.amounts ^ after);
}

// The first word of `carries` tells the last pass that there are any to read.
fn carry(added: Added) {
    let amounts = select(vec3i(0), sign(added.amounts), wrapped(added) < vec3i(0));
    if any(amounts != vec3i(0)) {
        atomicStore(&carries[0], 1);
        atomicAdd(&carries[1 + added.words.x], amounts.x);
        atomicAdd(&carries[1 + added.words.y], amounts.y);
        atomicAdd(&carries[1 + added.words.z], amounts.z);
    }
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if group_number(group) * LANES >= counts.triangles {
        return;
    }
    let triangle = triangle_at(min(item_number(group, lane), counts.triangles - 1));
    let vertices = channel_slots(triangle.vertices);
    let own_exponents = vec3u(exponents[vertices.x], exponents[vertices.y], exponents[vertices.z]);
    let found = channel_terms(triangle.vertices);
    let exists = item_number(group, lane) < counts.triangles;
    let is_kept = exists & triangle.in_range;
    let amounts = array(
        quantize(found.a, own_exponents.x, is_kept),
        quantize(found.b, own_exponents.y, is_kept),
        quantize(found.c, own_exponents.z, is_kept),
    );
    let low_cells = lane + vec3u(0, 1, 2) * LANES;
    let high_cells = low_cells + 3 * LANES;
    claim_seats(vertices);
    clear(low_cells);
    clear(high_cells);
    workgroupBarrier();

    let a = add_corner(vertices.x, amounts[0], false);
    let b = add_corner(vertices.y, amounts[1], vertices.y == vertices.x);
    let c = add_corner(vertices.z, amounts[2], any(vertices.xy == vertices.zz));
    workgroupBarrier();

    let low = flush(low_cells);
    let high = flush(high_cells);
    if exists && !triangle.in_range {
        atomicAdd(&report[OUT_OF_RANGE_FACES], u32(CHANNEL == 0));
    } else if exists && !found.is_finite {
        atomicAdd(&report[NON_FINITE_FACES], 1);
    }
    // Looking at an atomic's result waits for memory, so none is looked at until all are issued.
    if any((wrapped(a) | wrapped(b) | wrapped(c) | wrapped(low) | wrapped(high)) < vec3i(0)) {
        carry(a);
        carry(b);
        carry(c);
        carry(low);
        carry(high);
    }
}
