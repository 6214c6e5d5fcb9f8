// The first two passes run once for each of a quantity's sums.

fn channel_terms(vertices: vec3u) -> Terms {
    let found = terms(vertices);
    if CHANNEL == 0 {
        return found;
    }
    return Terms(found.second, found.second, found.second, vec4f(), true);
}

fn channel_slots(vertices: vec3u) -> vec3u {
    return vec3u(slot_of(vertices.x), slot_of(vertices.y), slot_of(vertices.z)) + CHANNEL * params.channel_stride;
}
