// Writes a vertex's tangent, given sums of any size, or zero where there is no usable one.

// What is left of a unit vector has no direction if it is this short.
const LOST = 0x1p-17f;

fn unit_or(vector: vec3f, otherwise: vec3f) -> vec3f {
    return select(otherwise, unit(vector), largest(vector) >= 0x1p-126f);
}

fn reject(vector: vec3f, normal: vec3f) -> vec3f {
    return vector - normal * dot(vector, normal);
}

fn finish(vertex: Place, along_u: vec3f, along_v: vec3f) {
    let normal = unit_or(given_normal(vertex), vec3f(0, 0, 1));
    var direction = reject(unit_or(along_u, vec3f(0)), normal);
    if length(direction) <= LOST {
        atomicAdd(&report[FALLBACKS], 1);
        direction = select(vec3f(0, 1, 0), vec3f(1, 0, 0), abs(normal.x) < 0.7);
    }
    // Rejecting once more removes what rounding left along the normal.
    let tangent = unit(reject(normalize(direction), normal));
    let is_mirrored = dot(cross(normal, tangent), unit_or(along_v, vec3f(0))) < -LOST;
    store(vertex, vec4f(tangent, select(params.sign, -params.sign, is_mirrored)));
}
