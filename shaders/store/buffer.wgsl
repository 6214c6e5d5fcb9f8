alias Place = u32;

const IS_OCTAHEDRAL = OUTPUT_FORMAT == OCTAHEDRAL;

fn place_in_grid(cell: vec2u, columns: u32) -> Place {
    return cell.x + cell.y * columns;
}

fn store(vertex: Place, value: vec4f) {
    if IS_OCTAHEDRAL {
        set_output(vertex, 0, octahedral(value.xyz));
    } else if OUTPUT_FORMAT == SNORM8X4 {
        set_output(vertex, 0, pack4x8snorm(value));
    } else if OUTPUT_FORMAT == SNORM16X4 {
        set_output(vertex, 0, pack2x16snorm(value.xy));
        set_output(vertex, 1, pack2x16snorm(value.zw));
    } else {
        let words = bitcast<vec4u>(value);
        set_output(vertex, 0, words.x);
        set_output(vertex, 1, words.y);
        set_output(vertex, 2, words.z);
        if OUTPUT_FORMAT == FLOAT32X4 {
            set_output(vertex, 3, words.w);
        }
    }
}
