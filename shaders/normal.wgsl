// What a face adds to its corners' normals.

// A face this flat is collinear but for rounding. Other weights would magnify that noise.
const FLATTEST = select(0x1p-13f, 0x1p-20f, WEIGHT == AREA);

// Products under 2^-126 may be flushed to zero, so none counts as smaller than this.
const LEAST_PRODUCT = 0x1p-104f;

// The cross product of the two shortest edges, which keeps needles accurate. The shorter goes
// first, so that a face and its mirror image cancel even where the driver fuses multiply-adds.
fn face(ab: vec3f, bc: vec3f, ca: vec3f) -> vec4f {
    let squares = vec3f(dot(ab, ab), dot(bc, bc), dot(ca, ca));
    var pair = mat2x3f(ab, bc);
    var is_first_longer = squares.x > squares.y;
    if squares.x > max(squares.y, squares.z) {
        pair = mat2x3f(bc, ca);
        is_first_longer = squares.y > squares.z;
    } else if squares.y > squares.z {
        pair = mat2x3f(ca, ab);
        is_first_longer = squares.z > squares.x;
    }
    let u = select(pair[0], pair[1], is_first_longer);
    let w = select(pair[1], -pair[0], is_first_longer);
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

fn terms(vertices: vec3u) -> Terms {
    let a = point_at(vertices.x);
    let b = point_at(vertices.y);
    let c = point_at(vertices.z);
    let ab = edge(a, b);
    let bc = edge(b, c);
    let ca = edge(c, a);
    if !is_finite(dot(ab, ab) + dot(bc, bc) + dot(ca, ca)) {
        return Terms();
    }
    let by_area = face(ab, bc, ca);
    if WEIGHT == AREA || by_area.w == 0 {
        return Terms(by_area, by_area, by_area, vec4f(), true);
    }
    let size = largest(by_area.xyz);
    let area = size * length(by_area.xyz / size);
    let equal = by_area / area;
    if WEIGHT == EQUAL {
        return Terms(equal, equal, equal, vec4f(), true);
    }
    return Terms(
        equal * angle(area, -dot(ca, ab)),
        equal * angle(area, -dot(ab, bc)),
        equal * angle(area, -dot(bc, ca)),
        vec4f(),
        true,
    );
}
