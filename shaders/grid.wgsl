// Workgroups are dispatched in rows of a fixed width, since one dimension holds only 65,535.
// `num_workgroups` cannot give the width: it may read as zero in an indirect dispatch on DX12.

struct Thread {
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) lane: u32,
}

fn group_of(thread: Thread) -> u32 {
    return thread.group.x + thread.group.y * ROW_WIDTH;
}

fn item_of(thread: Thread) -> u32 {
    return group_of(thread) * LANES + thread.lane;
}
