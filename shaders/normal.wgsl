// What a face adds to its corners' normals.

// A face this flat is collinear but for rounding. Other weights would magnify that noise.
const FLATTEST = select(0x1p-13f, 0x1p-20f, WEIGHT == AREA);

// Products under 2^-126 may be flushed to zero, so none counts as smaller than this.
const LEAST_PRODUCT = 0x1p-104f;

// The cross product of the two shortest edges, which keeps needles accurate. The shorter goes
// first, so that a face and its mirror image cancel even where the driver fuses multiply-adds.
// An edge's w is the square of its length.
fn face(ab: vec4f, bc: vec4f, ca: vec4f) -> vec4f {
    let is_ab_longest = ab.w > max(bc.w, ca.w);
    let first = select(select(ab, ca, bc.w > ca.w), bc, is_ab_longest);
    let second = select(select(bc, ab, bc.w > ca.w), ca, is_ab_longest);
    let u = select(first.xyz, second.xyz, first.w > second.w);
    let w = select(second.xyz, -first.xyz, first.w > second.w);
    let left = u.yzx * w.zxy;
    let right = u.zxy * w.yzx;
    let vector = left - right;
    let scale = max(largest(max(abs(left), abs(right))), max(largest(vector), LEAST_PRODUCT));
    return select(vec4f(0), vec4f(vector, scale), largest(vector) > scale * FLATTEST);
}

// atan2 for y > 0, by Abramowitz and Stegun 4.4.49. Some drivers' own is off by 2e-4.
fn angle(y: f32, x: f32) -> f32 {
    let t = min(y, abs(x)) / max(y, abs(x));
    let s = t * t;
    let tail = 0.1065626393 + s * (-0.0752896400 + s * (0.0429096138 + s * (-0.0161657367 + s * 0.0028662257)));
    let shallow = t + t * s * (-0.3333314528 + s * (0.1999355085 + s * (-0.1420889944 + s * tail)));
    let acute = select(shallow, 1.5707963268 - shallow, y > abs(x));
    return select(acute, 3.1415926536 - acute, x < 0);
}

// The scale stops growing at one radian, or a sliver's wide corner would get too coarse a fixed point.
fn weighted(equal: vec4f, angle: f32) -> vec4f {
    let vector = equal.xyz * angle;
    return vec4f(vector, max(equal.w * min(angle, 1), largest(vector)));
}

fn terms(vertices: vec3u) -> Terms {
    let a = point_at(vertices.x);
    let b = point_at(vertices.y);
    let c = point_at(vertices.z);
    let ab = edge(a, b);
    let bc = edge(b, c);
    let ca = edge(c, a);
    let squares = vec3f(dot(ab, ab), dot(bc, bc), dot(ca, ca));
    let is_usable = is_finite(squares.x + squares.y + squares.z);
    let by_area = select(vec4f(0), face(vec4f(ab, squares.x), vec4f(bc, squares.y), vec4f(ca, squares.z)), is_usable);
    if WEIGHT == AREA {
        return Terms(by_area, by_area, by_area, vec4f(), is_usable);
    }
    let size = largest(by_area.xyz);
    let area = size * length(by_area.xyz / size);
    let equal = select(by_area / area, vec4f(0), by_area.w == 0);
    if WEIGHT == EQUAL {
        return Terms(equal, equal, equal, vec4f(), is_usable);
    }
    let angles = vec3f(angle(area, -dot(ca, ab)), angle(area, -dot(ab, bc)), angle(area, -dot(bc, ca)));
    let weights = select(angles, vec3f(0), by_area.w == 0);
    return Terms(weighted(equal, weights.x), weighted(equal, weights.y), weighted(equal, weights.z), vec4f(), is_usable);
}
