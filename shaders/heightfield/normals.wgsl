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
    // The columns to the west and to the east. One before the first wraps round.
    sides: vec2u,
}

fn has_sides(column: Column) -> vec2<bool> {
    return column.sides < vec2u(params.stored_columns);
}

// A row or a column that is not stored reads as the last. It is not used.
fn read_row(column: Column, y: u32) -> Row {
    let origin = column.chunk_origin + vec2u(0, min(y, params.stored_rows - 1));
    let xs = min(column.sides, vec2u(params.stored_columns - 1));
    return Row(stored_height(origin + vec2u(xs.x, 0)), stored_height(origin + vec2u(column.x, 0)), stored_height(origin + vec2u(xs.y, 0)));
}

// Whether the rows from `top` to `bottom` have samples all round them.
fn is_inside(column: Column, top: u32, bottom: u32) -> bool {
    return all(has_sides(column)) & (top > 0) & (bottom + 1 < params.stored_rows);
}

// The rises of six faces across a column and across a row, and how many faces that is.
fn whole_rise(north: Row, here: Row, south: Row) -> vec3f {
    let middle = settled(vec3f(here.east - here.west, south.centre - north.centre, 0));
    let north_east = settled(vec3f(north.east - north.centre, here.east - north.east, 0));
    let south_west = settled(vec3f(south.centre - south.west, south.west - here.west, 0));
    return vec3f((2 * middle + settled(north_east + south_west)).xy, 6);
}

fn sum_of(rise: vec3f) -> vec3f {
    return rise * vec3f(params.column_factor, params.row_factor, 1);
}

// False at a hole, and where the sum is too steep to normalize.
fn is_usable(rise: vec3f) -> bool {
    let size = abs(sum_of(rise));
    return is_finite(4 * (size.x + size.y));
}

fn add_face(rise: vec3f, is_present: bool, across: f32, along: f32) -> vec3f {
    return settled(rise + select(vec3f(0), vec3f(across, along, 1), is_present & is_finite(across) & is_finite(along)));
}

// The `whole` rise, or else that of the faces that are there.
fn mended(whole: vec3f, column: Column, y: u32, north: Row, here: Row, south: Row) -> vec3f {
    if is_inside(column, y, y) & is_usable(whole) & is_finite(here.centre) {
        return whole;
    }
    let has_west = has_sides(column).x;
    let has_east = has_sides(column).y;
    let has_north = y > 0;
    let has_south = y + 1 < params.stored_rows;
    var rise = add_face(vec3f(0), has_east & has_south, here.east - here.centre, south.centre - here.centre);
    rise = add_face(rise, has_east & has_north, here.east - here.centre, here.east - north.east);
    rise = add_face(rise, has_east & has_north, north.east - north.centre, here.centre - north.centre);
    rise = add_face(rise, has_west & has_north, here.centre - here.west, here.centre - north.centre);
    rise = add_face(rise, has_west & has_south, here.centre - here.west, south.west - here.west);
    rise = add_face(rise, has_west & has_south, south.centre - south.west, south.centre - here.centre);
    return select(vec3f(0), rise, is_usable(rise));
}

fn write_normal(cell: vec2u, rise: vec3f) {
    let sum = sum_of(rise);
    finish(place_in_grid(cell, params.columns), select(sum.xzy, sum, IS_Z_UP), vec3f());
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
    let chunk_number = select(0, strip / strips, HAS_CHUNKS);
    let row = (strip - chunk_number * strips) * 4;
    if chunk_number * rows + row >= size.y {
        return;
    }
    let cell = corner + vec2u(item - strip * size.x, chunk_number * rows + row);
    let chunk = select(0, cell.y / params.rows, HAS_CHUNKS);
    let x = cell.x + params.apron_columns;
    let y = cell.y - chunk * params.rows + params.apron_rows;
    let chunk_origin = vec2u(params.origin_column, params.origin_row + chunk * params.stored_rows);
    let column = Column(chunk_origin, x, select(vec2u(x - 1, x + 1), vec2u(x + 1, x - 1), IS_MIRRORED));

    let near = array(
        read_row(column, y - 1),
        read_row(column, y),
        read_row(column, y + 1),
        read_row(column, y + 2),
        read_row(column, y + 3),
        read_row(column, y + 4),
    );
    var rises = array(
        whole_rise(near[0], near[1], near[2]),
        whole_rise(near[1], near[2], near[3]),
        whole_rise(near[2], near[3], near[4]),
        whole_rise(near[3], near[4], near[5]),
    );
    // One test serves all four. It needs every height, so no compiler can put off a load until after it.
    let total = abs(rises[0]) + abs(rises[1]) + abs(rises[2]) + abs(rises[3]);
    if !(is_inside(column, y, y + min(3, rows - 1 - row)) & is_usable(total)) {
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
