// Triangles from u16 or u32 indices, or from none. Vertices count from the mesh's first.

struct Triangle {
    vertices: vec3u,
    in_range: bool,
}

fn index_at(corner: u32) -> u32 {
    if INDEX_BITS == 32 {
        return indices(corner, 0);
    }
    if INDEX_BITS == 16 {
        let half_word = corner + params.index_skew;
        return extractBits(indices(half_word / 2, 0), 16 * (half_word % 2), 16);
    }
    return corner;
}

fn triangle_at(number: u32) -> Triangle {
    if ARE_POINTS {
        return Triangle(vec3u(number), true);
    }
    let stored = vec3u(index_at(3 * number), index_at(3 * number + 1), index_at(3 * number + 2));
    let vertices = stored + params.index_bias;
    // The second test catches an index that the bias has wrapped round into range.
    let in_range = all(vertices < vec3u(counts.vertices)) & all(stored <= vec3u(params.last_index));
    return Triangle(select(vec3u(0), vertices, in_range), in_range);
}
