fn largest(vector: vec3f) -> f32 {
    let size = abs(vector);
    return max(size.x, max(size.y, size.z));
}

// By the bits, because fast math may assume that every comparison sees finite numbers.
fn is_finite(value: f32) -> bool {
    return (bitcast<u32>(value) & 0x7f800000) != 0x7f800000;
}

// Dividing first keeps the squares in range at any scale. `vector` must not be zero.
fn unit(vector: vec3f) -> vec3f {
    return normalize(vector / largest(vector));
}
