// Groups vertices with equal keys, in a hash table with two cells a vertex. Which vertex of a group
// wins its cell is up to the race, and makes no difference to an integer sum.

fn mixed(hash: u32, word: u32) -> u32 {
    let product = (hash ^ word) * 0x9e3779b1;
    return (product ^ (product >> 15)) * 0x85ebca6b;
}

fn hash_of(key: Key) -> u32 {
    let words = key[0] + key[1] * 0x27d4eb2f;
    let hash = mixed(mixed(mixed(1, words.x), words.y), words.z);
    return hash ^ (hash >> 16);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let vertex = item_number(group, lane);
    if vertex >= counts.vertices {
        return;
    }
    let key = key_of(vertex);
    var cell = hash_of(key) % (2 * counts.vertices);
    loop {
        // A cell holds a vertex plus one. A weak exchange may fail on an empty one, and is retried.
        let claim = atomicCompareExchangeWeak(&table[cell], 0, vertex + 1);
        if claim.exchanged {
            atomicOr(&slots[vertex], vertex);
            return;
        }
        if claim.old_value != 0 {
            let occupant = claim.old_value - 1;
            let other = key_of(occupant);
            if all((other[0] == key[0]) & (other[1] == key[1])) {
                atomicStore(&slots[vertex], occupant | SHARED);
                atomicOr(&slots[occupant], SHARED);
                return;
            }
            cell = (cell + 1) % (2 * counts.vertices);
        }
    }
}
