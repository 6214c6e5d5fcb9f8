alias Place = vec2u;

fn place_in_grid(cell: vec2u, columns: u32) -> Place {
    return cell;
}

// `Texel` is vec4u for octahedral normals, and vec4f for the others.
fn store(texel: Place, value: vec4f) {
    textureStore(output, texel, select(Texel(value), Texel(vec4u(octahedral(value.xyz))), IS_OCTAHEDRAL));
}
