fn stored_height(cell: vec2u) -> f32 {
    let number = cell.x + cell.y * params.map_columns;
    if HEIGHT_FORMAT == FLOAT32 {
        return bitcast<f32>(heights(number, 0));
    }
    let bits = extractBits(heights(number / 2, 0), 16 * (number % 2), 16);
    if HEIGHT_FORMAT == UINT16 {
        return f32(bits);
    }
    // A half float, widened by its bits: `unpack2x16float` is optional, and need not keep a NaN.
    let size = bits & 0x7fff;
    let normal = bitcast<f32>((size << 13) + select(112u << 23, 224u << 23, size >= 0x7c00));
    return bitcast<f32>(bitcast<u32>(select(normal, f32(size) * 0x1p-24f, size < 0x400)) | ((bits & 0x8000) << 16));
}
