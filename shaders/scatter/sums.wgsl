// The finished fixed-point sums.

// A sum no longer than this many quanta is what rounding left of faces that cancel.
const NOISE = 40.0;

fn carried(word: u32) -> vec3i {
    if carries[0] == 0 {
        return vec3i(0);
    }
    return vec3i(carries[word + 1], carries[word + 2], carries[word + 3]);
}

fn read_sum(slot: u32) -> vec3f {
    let word = 3 * slot;
    let sum = vec3f(vec3i(sums[word], sums[word + 1], sums[word + 2])) + vec3f(carried(word)) * 0x1p32f;
    return select(vec3f(0), sum, dot(sum, sum) > NOISE * NOISE);
}

// The carries come first, since after a store they would be read again.
fn clear_sum(slot: u32) {
    let word = 3 * slot;
    if any(carried(word) != vec3i(0)) {
        carries[word + 1] = 0;
        carries[word + 2] = 0;
        carries[word + 3] = 0;
    }
    sums[word] = 0;
    sums[word + 1] = 0;
    sums[word + 2] = 0;
    exponents[slot] = 0;
}
