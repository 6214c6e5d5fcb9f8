// Workgroups are dispatched in rows of a fixed width, since one dimension holds only 65,535.
// `num_workgroups` cannot give the width: it may read as zero in an indirect dispatch on DX12.
//
// Entry points take the group and the lane apart. Browsers would count a struct of both as not
// uniform, and refuse a barrier that depends on it.

fn group_number(group: vec3u) -> u32 {
    return group.x + group.y * ROW_WIDTH;
}

fn item_number(group: vec3u, lane: u32) -> u32 {
    return group_number(group) * LANES + lane;
}
