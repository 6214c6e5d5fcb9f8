// Zero comes out as +Z.
fn octahedral(vector: vec3f) -> u32 {
    let size = abs(vector);
    let point = vector.xy / max(size.x + size.y + size.z, 0x1p-126f);
    let folded = (1 - abs(point.yx)) * select(vec2f(1), vec2f(-1), point < vec2f(0));
    return pack2x16snorm(select(point, folded, vector.z < 0));
}
