// Pass 3: finishes each vertex, and leaves its scratch zeroed for the next run unless it is shared.

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let vertex = item_number(group, lane);
    if vertex >= counts.vertices {
        return;
    }
    let sum = read_sum(slot_of(vertex));
    if !is_shared(vertex) {
        clear_sum(vertex);
    }
    var second = vec3f(0);
    if CHANNELS == 2 {
        second = read_sum(params.channel_stride + vertex);
        clear_sum(params.channel_stride + vertex);
    }
    if vertex < params.written {
        finish(vertex, sum, second);
    }
}
