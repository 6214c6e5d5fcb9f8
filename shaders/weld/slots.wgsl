// Where each vertex's sum is kept: at one vertex of its weld group, or with no weld at its own.

fn slot_of(vertex: u32) -> u32 {
    if WELDED {
        return slots[vertex] & ~SHARED;
    }
    return vertex;
}

fn is_shared(vertex: u32) -> bool {
    return WELDED && (slots[vertex] & SHARED) != 0;
}
