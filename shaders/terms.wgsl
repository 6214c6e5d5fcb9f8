// What a face adds to the sums of its three corners.
// `terms` selects and does not branch, since a branch would keep later loads from starting with its own.
//
// A term's xyz is the vector. Its w is the size of the numbers that the vector was rounded from,
// which is at least its largest component, and is zero for a face that is left out.
struct Terms {
    a: vec4f,
    b: vec4f,
    c: vec4f,
    // What every corner adds to a second sum, for a quantity that has two CHANNELS.
    second: vec4f,
    is_finite: bool,
}
