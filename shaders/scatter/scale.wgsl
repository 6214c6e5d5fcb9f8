// Pass 1: raises each vertex's exponent to that of its largest term. A thread takes two triangles.

const SEATS = 4 * LANES;

var<workgroup> seated_exponents: array<atomic<u32>, SEATS>;

struct Corners {
    slots: vec3u,
    exponents: vec3u,
}

// A thread past the end repeats the last triangle, which changes no maximum.
fn corners_of(number: u32) -> Corners {
    let triangle = triangle_at(min(number, counts.triangles - 1));
    let found = channel_terms(triangle.vertices);
    // The margin covers the next pass rounding the same term differently. The floor keeps the
    // inverse of every scale finite.
    let scales = vec3f(found.a.w, found.b.w, found.c.w);
    let needed = max(bitcast<vec3u>(scales * 1.002) >> vec3u(23), vec3u(22));
    let is_kept = vec3(triangle.in_range) & (scales > vec3f(0));
    return Corners(channel_slots(triangle.vertices), select(vec3u(0), needed, is_kept));
}

fn raise(vertex: u32, exponent: u32) {
    let seat = seat_of(vertex);
    if owner_of(seat) == vertex {
        atomicMax(&seated_exponents[seat], exponent);
    } else {
        atomicMax(&exponents[vertex], exponent);
    }
}

fn raise_corners(corners: Corners) {
    raise(corners.slots.x, corners.exponents.x);
    raise(corners.slots.y, corners.exponents.y);
    raise(corners.slots.z, corners.exponents.z);
}

fn flush(seat: u32) {
    let exponent = atomicLoad(&seated_exponents[seat]);
    if exponent != 0 {
        atomicMax(&exponents[owner_of(seat)], exponent);
    }
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let start = group_number(group) * 2 * LANES;
    if start >= counts.triangles {
        return;
    }
    let first = corners_of(start + lane);
    let second = corners_of(start + lane + LANES);
    let seats = lane + vec4u(0, 1, 2, 3) * LANES;
    claim_seats(first.slots);
    claim_seats(second.slots);
    atomicStore(&seated_exponents[seats.x], 0);
    atomicStore(&seated_exponents[seats.y], 0);
    atomicStore(&seated_exponents[seats.z], 0);
    atomicStore(&seated_exponents[seats.w], 0);
    workgroupBarrier();

    raise_corners(first);
    raise_corners(second);
    workgroupBarrier();

    flush(seats.x);
    flush(seats.y);
    flush(seats.z);
    flush(seats.w);
}
