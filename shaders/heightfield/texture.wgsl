fn stored_height(cell: vec2u) -> f32 {
    return f32(textureLoad(heights, cell, 0).x);
}
