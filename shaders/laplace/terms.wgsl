// The fundamental solutions of solvers/laplace/expansion.py, which has their formulas.
//
// place    a point as two pairs, (x, y) and what rounding left of them. Terms crowd to within
//          1e-13 of a corner, where one f32 could not tell them apart.

const CHARGE = 0u;
const DIPOLE = 1u;

struct Term { place: vec4f, arm: vec2f, sort: u32 }
// The potential at a place, or its gradient along `way`; and what that should come to.
struct Reading { place: vec4f, way: vec2f, wanted: f32 }

// `zero` is not known to the compiler, which would otherwise add the pairs up first.
fn between(a: vec4f, z: vec4f, zero: u32) -> vec2f {
    return bitcast<vec2f>(bitcast<vec2u>(z.xy - a.xy) ^ vec2u(zero)) + (z.zw - a.zw);
}

fn product(a: vec2f, b: vec2f) -> vec2f {
    return vec2f(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

fn inverse(z: vec2f) -> vec2f {
    return vec2f(z.x, -z.y) / dot(z, z);
}

// Half the logarithm, by the series of atanh. The built-in one may be out by 2^-21.
fn half_log(x: f32) -> f32 {
    let power = (bitcast<i32>(x) - 0x3f3504f3) >> 23u;
    let m = bitcast<f32>(bitcast<i32>(x) - (power << 23u));
    let s = (m - 1.0) / (m + 1.0);
    let q = s * s;
    let series = s + s * q * (1.0 / 3.0 + q * (0.2 + q * (1.0 / 7.0 + q / 9.0)));
    return series + f32(power) * 0.34657359027997264;
}

fn value(offset: vec2f, term: Term) -> f32 {
    if term.sort == CHARGE { return half_log(dot(offset, offset)); }
    if term.sort == DIPOLE { return product(term.arm, inverse(offset)).x; }
    let ratio = product(offset, (offset - term.arm) * vec2f(1.0, -1.0));
    return atan2(ratio.y, ratio.x);
}

// f', whose conjugate is the gradient.
fn slope(offset: vec2f, term: Term) -> vec2f {
    let first = inverse(offset);
    if term.sort == CHARGE { return first; }
    if term.sort == DIPOLE { return -product(product(term.arm, first), first); }
    return product(vec2f(0.0, -1.0), first - inverse(offset - term.arm));
}

fn entry(reading: Reading, term: Term, zero: u32) -> f32 {
    let offset = between(term.place, reading.place, zero);
    if all(reading.way == vec2f(0.0)) { return value(offset, term); }
    return product(reading.way, slope(offset, term)).x;
}
