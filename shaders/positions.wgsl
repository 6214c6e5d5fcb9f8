// A position is three floats or, if SPLIT, three high parts and three low parts.

struct Point {
    high: vec3f,
    low: vec3f,
}

fn position_part(vertex: u32, word: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(positions(vertex, word), positions(vertex, word + 1), positions(vertex, word + 2)));
}

fn point_at(vertex: u32) -> Point {
    if SPLIT {
        return Point(position_part(vertex, 0), position_part(vertex, 3));
    }
    return Point(position_part(vertex, 0), vec3f(0));
}

fn edge(tail: Point, head: Point) -> vec3f {
    if SPLIT {
        return settled(head.high - tail.high) + settled(head.low - tail.low);
    }
    return head.high - tail.high;
}
