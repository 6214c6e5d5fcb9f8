// With fast math, as on Metal, a compiler reorders sums and takes every number to be finite. It cannot
// see through `params.zero`.

fn largest(vector: vec3f) -> f32 {
    let size = abs(vector);
    return max(size.x, max(size.y, size.z));
}

fn is_finite(value: f32) -> bool {
    let exponent = 0x7f800000 ^ params.zero;
    return (bitcast<u32>(value) & exponent) != exponent;
}

// The same value, rounded before any sum that it goes into.
fn settled(value: vec3f) -> vec3f {
    return bitcast<vec3f>(bitcast<vec3u>(value) ^ vec3(params.zero));
}

// Dividing first keeps the squares in range at any scale. `vector` must not be zero.
fn unit(vector: vec3f) -> vec3f {
    let scaled = vector / largest(vector);
    // A GPU's roots and quotients are approximate, so a vector along an axis overshoots and is cut to exactly one.
    let is_along_axis = largest(vector) == abs(vector.x) + abs(vector.y) + abs(vector.z);
    return clamp(scaled * select(inverseSqrt(dot(scaled, scaled)), 1.001, is_along_axis), vec3f(-1), vec3f(1));
}
