// Scatter is limited by how many words it updates atomically, so a workgroup first merges its
// corners in a table. Every corner claims its vertex's seat, and one vertex wins each seat. The
// losers go straight to memory, which gives the same integer result.
//
// These passes are unrolled by hand: naga guards each loop with a counter that halves their speed.

var<workgroup> seat_owners: array<atomic<u32>, SEATS>;

// Skewed, so that the rows of a grid whose width is a power of two do not collide.
fn seat_of(vertex: u32) -> u32 {
    return (vertex + vertex / SEATS * (SEATS * 13 / 128)) % SEATS;
}

fn claim_seats(vertices: vec3u) {
    atomicStore(&seat_owners[seat_of(vertices.x)], vertices.x);
    atomicStore(&seat_owners[seat_of(vertices.y)], vertices.y);
    atomicStore(&seat_owners[seat_of(vertices.z)], vertices.z);
}

fn owner_of(seat: u32) -> u32 {
    return atomicLoad(&seat_owners[seat]);
}
