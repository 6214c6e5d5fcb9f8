// Every triangle of a grid covers the same ground, so the area-weighted normal follows from the sum
// of their rises. A thread takes four vertices of one column, which share most of their heights.

// Heights in three columns. With the main diagonal they are mirrored, so that one formula serves.
struct Row {
    west: f32,
    centre: f32,
    east: f32,
}

// A thread's column, in the stored heights of its chunk.
struct Column {
    chunk_origin: vec2u,
    x: u32,
    // Whether there is a sample to the west, and to the east.
    has_sides: vec2<bool>,
}

// Rows and columns that are not stored repeat the nearest that is. They are not used.
fn read_row(column: Column, y: i32) -> Row {
    let origin = column.chunk_origin + vec2u(0, u32(clamp(y, 0, i32(params.stored_rows) - 1)));
    let sides = vec2i(column.has_sides) * select(vec2i(-1, 1), vec2i(1, -1), IS_MIRRORED);
    let xs = vec2u(i32(column.x) + sides);
    return Row(stored_height(origin + vec2u(xs.x, 0)), stored_height(origin + vec2u(column.x, 0)), stored_height(origin + vec2u(xs.y, 0)));
}

// Adds a face's rise across a column and across a row, and 1, unless the face is missing.
fn add_face(sum: vec3f, is_present: bool, across: f32, along: f32) -> vec3f {
    return settled(sum + select(vec3f(0), vec3f(across, along, 1), is_present && is_finite(across) && is_finite(along)));
}

// The sum of the six faces' rises. Its z is zero if any may be missing.
fn whole_rise(column: Column, y: u32, north: Row, here: Row, south: Row) -> vec3f {
    let middle = settled(vec3f(here.east - here.west, south.centre - north.centre, 0));
    let north_east = settled(vec3f(north.east - north.centre, here.east - north.east, 0));
    let south_west = settled(vec3f(south.centre - south.west, south.west - here.west, 0));
    let rise = 2 * middle + settled(north_east + south_west);
    let is_inside = all(column.has_sides) & (y > 0) & (y + 1 < params.stored_rows);
    return vec3f(rise.xy, select(0f, 6f, is_inside & is_finite(rise.x + rise.y + here.centre)));
}

// A whole rise, or else the sum over the faces that are there.
fn mended(whole: vec3f, column: Column, y: u32, north: Row, here: Row, south: Row) -> vec3f {
    if whole.z != 0 {
        return whole;
    }
    let has_west = column.has_sides.x;
    let has_east = column.has_sides.y;
    let has_north = y > 0;
    let has_south = y + 1 < params.stored_rows;
    var sum = add_face(vec3f(0), has_east && has_south, here.east - here.centre, south.centre - here.centre);
    sum = add_face(sum, has_east && has_north, here.east - here.centre, here.east - north.east);
    sum = add_face(sum, has_east && has_north, north.east - north.centre, here.centre - north.centre);
    sum = add_face(sum, has_west && has_north, here.centre - here.west, here.centre - north.centre);
    sum = add_face(sum, has_west && has_south, here.centre - here.west, south.west - here.west);
    return add_face(sum, has_west && has_south, south.centre - south.west, south.centre - here.centre);
}

fn write_normal(cell: vec2u, rise: vec3f) {
    let sum = rise * vec3f(params.column_factor, params.row_factor, 1);
    let is_usable = is_finite(4 * (abs(sum.x) + abs(sum.y)));
    finish(place_in_grid(cell, params.columns), select(vec3f(0), select(sum.xzy, sum, IS_Z_UP), is_usable), vec3f());
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    // The normals to write are a rectangle in one chunk, or whole chunks. Rows count through all chunks.
    let corner = vec2u(left_high.x, top_high.x) * params.digit_base + vec2u(left_low.x, top_low.x);
    let size = vec2u(width_high.x, height_high.x) * params.digit_base + vec2u(width_low.x, height_low.x);
    let rows = min(size.y, params.rows);
    let strips = (rows + 3) / 4;

    let item = item_number(group, lane);
    let strip = item / size.x;
    let chunk_number = strip / strips;
    if chunk_number * rows >= size.y {
        return;
    }
    let row = (strip - chunk_number * strips) * 4;
    let cell = corner + vec2u(item - strip * size.x, chunk_number * rows + row);
    let chunk = cell.y / params.rows;
    let x = cell.x + params.apron_columns;
    let y = cell.y - chunk * params.rows + params.apron_rows;
    let has_sides = vec2(x > 0, x + 1 < params.stored_columns);
    let chunk_origin = vec2u(params.origin_column, params.origin_row + chunk * params.stored_rows);
    let column = Column(chunk_origin, x, select(has_sides, has_sides.yx, IS_MIRRORED));

    let top = i32(y);
    let near = array(
        read_row(column, top - 1),
        read_row(column, top),
        read_row(column, top + 1),
        read_row(column, top + 2),
        read_row(column, top + 3),
        read_row(column, top + 4),
    );
    // The first branch needs every height, so no compiler can put off a load until after it.
    var rises = array(
        whole_rise(column, y, near[0], near[1], near[2]),
        whole_rise(column, y + 1, near[1], near[2], near[3]),
        whole_rise(column, y + 2, near[2], near[3], near[4]),
        whole_rise(column, y + 3, near[3], near[4], near[5]),
    );
    if any(vec4f(rises[0].z, rises[1].z, rises[2].z, rises[3].z) == vec4f(0)) {
        rises[0] = mended(rises[0], column, y, near[0], near[1], near[2]);
        rises[1] = mended(rises[1], column, y + 1, near[1], near[2], near[3]);
        rises[2] = mended(rises[2], column, y + 2, near[2], near[3], near[4]);
        rises[3] = mended(rises[3], column, y + 3, near[3], near[4], near[5]);
    }
    write_normal(cell, rises[0]);
    if row + 1 < rows {
        write_normal(cell + vec2u(0, 1), rises[1]);
    }
    if row + 2 < rows {
        write_normal(cell + vec2u(0, 2), rises[2]);
    }
    if row + 3 < rows {
        write_normal(cell + vec2u(0, 3), rises[3]);
    }
}
