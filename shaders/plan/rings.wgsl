// Reads a plan. `src/topology/plan/mod.rs` describes its layout.

// A ring's first eight entries, and where the rest are. Or, if `is_list`, a list's start and
// length, and how many followers come after it.
struct Neighbours {
    low: vec4u,
    high: vec4u,
    is_list: bool,
    start: u32,
    len: u32,
    followers: u32,
}

fn add_steps(vertex: u32, steps: vec2u) -> vec4u {
    return vertex + bitcast<vec4u>(bitcast<vec4i>(steps.xxyy << vec4u(16, 0, 16, 0)) >> vec4u(16));
}

fn neighbours_of(vertex: u32) -> Neighbours {
    let words = heads[vertex << u32(IS_WIDE)];
    let start = plan[vertex / SLICE];
    let tail_len = (plan[vertex / SLICE + 1] - start) / SLICE;
    let tail = params.tails + start + vertex % SLICE;
    if words.x == LIST_MARKER {
        return Neighbours(vec4u(), vec4u(), true, words.y, words.z, select(0, words.w, WELDED));
    }
    if IS_WIDE {
        return Neighbours(words, heads[2 * vertex + 1], false, tail, tail_len, 0);
    }
    return Neighbours(add_steps(vertex, words.xy), add_steps(vertex, words.zw), false, tail, tail_len, 0);
}

fn tail_entry(ring: Neighbours, number: u32) -> u32 {
    return plan[ring.start + number * SLICE];
}

fn ring_entry(ring: Neighbours, number: u32) -> u32 {
    if number >= 8 {
        return tail_entry(ring, number - 8);
    }
    // Selects, because indexing would move the head out of registers.
    let four = select(ring.low, ring.high, number >= 4);
    let two = select(four.xy, four.zw, (number & 2) != 0);
    return select(two.x, two.y, (number & 1) != 0);
}

fn list_entry(list: Neighbours, number: u32) -> vec3u {
    let word = params.lists + 3 * (list.start + number);
    return vec3u(plan[word], plan[word + 1], plan[word + 2]);
}
