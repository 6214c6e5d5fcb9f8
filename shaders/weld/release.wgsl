// Zeroes the sums that several vertices have read, and the groups if they are built for each run.

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let item = item_number(group, lane);
    if IS_REBUILT && item < counts.vertices {
        if slots[item] == (item | SHARED) {
            clear_sum(item);
        }
        slots[item] = 0;
        table[2 * item] = 0;
        table[2 * item + 1] = 0;
    } else if !IS_REBUILT && item < params.shared_count {
        clear_sum(slots[params.shared_list + item]);
    }
}
