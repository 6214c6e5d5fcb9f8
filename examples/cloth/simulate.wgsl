// One step of a square of masses and springs, one unit apart, over a ball at the origin.

const SIDE = 64;
const BALL = 13.0;

// Arrays, because a vec3f would be padded to 16 bytes.
struct Vertex {
    position: array<f32, 3>,
    normal: array<f32, 3>,
    velocity: array<f32, 3>,
}

@group(0) @binding(0) var<storage, read> before: array<Vertex>;
@group(0) @binding(1) var<storage, read_write> after: array<Vertex>;

fn vector(numbers: array<f32, 3>) -> vec3f {
    return vec3f(numbers[0], numbers[1], numbers[2]);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2i(id.xy);
    let vertex = before[cell.x + cell.y * SIDE];
    var position = vector(vertex.position);
    var velocity = 0.992 * vector(vertex.velocity) - vec3f(0, 0.0007, 0);
    for (var number = 0; number < 9; number++) {
        let step = vec2i(number % 3, number / 3) - 1;
        let other = cell + step;
        if number != 4 && all(other >= vec2i(0)) && all(other < vec2i(SIDE)) {
            let spring = vector(before[other.x + other.y * SIDE].position) - position;
            let stiffness = select(0.03, 0.5, any(step == vec2i(0)));
            velocity += stiffness * (spring - normalize(spring) * length(vec2f(step)));
        }
    }
    position += velocity;
    if length(position) < BALL {
        position = BALL * normalize(position);
        velocity = vec3f(0);
    }
    after[cell.x + cell.y * SIDE].position = array(position.x, position.y, position.z);
    after[cell.x + cell.y * SIDE].velocity = array(velocity.x, velocity.y, velocity.z);
}
