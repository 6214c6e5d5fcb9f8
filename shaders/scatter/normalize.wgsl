// Pass 3: finishes each vertex, and leaves its scratch zeroed for the next run.

// A sum no longer than this many quanta is what rounding left of faces that cancel.
const NOISE = 40.0;

fn take_sum(vertex: u32) -> vec3f {
    let word = 3 * vertex;
    var sum = vec3f(vec3i(sums[word], sums[word + 1], sums[word + 2]));
    sums[word] = 0;
    sums[word + 1] = 0;
    sums[word + 2] = 0;
    exponents[vertex] = 0;
    if carries[0] != 0 {
        let carried = vec3i(carries[word + 1], carries[word + 2], carries[word + 3]);
        if any(carried != vec3i(0)) {
            sum += vec3f(carried) * 0x1p32f;
            carries[word + 1] = 0;
            carries[word + 2] = 0;
            carries[word + 3] = 0;
        }
    }
    return select(vec3f(0), sum, dot(sum, sum) > NOISE * NOISE);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let vertex = item_number(group, lane);
    if vertex >= counts.vertices {
        return;
    }
    let sum = take_sum(vertex);
    if vertex < params.written {
        finish(vertex, sum);
    }
}
