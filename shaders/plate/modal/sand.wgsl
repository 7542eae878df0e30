// Grains hopping on a shaken plate. A grain leaves the surface only where that accelerates by more
// than g. Each hop is a random step, longer where the plate moves more, and leans towards the
// stiller side. This is a likeness of sand, not a model of its collisions.
//
// grain    a place in the lattice, as two unorm16
// hop      one sixtieth of a second; the random numbers come from its number and the grain's

struct Shaking { longest: vec2f, nodes: vec2u, omega2: f32, grains: u32, first: u32, stop: u32 }

@group(0) @binding(0) var<uniform> shaking: Shaking;
// The amplitude is the fourth plane.
@group(0) @binding(1) var<storage, read> planes: array<f32>;
// How much of each node's cell is plate.
@group(0) @binding(2) var<storage, read> parts: array<f32>;
@group(0) @binding(3) var<storage, read> largest: array<f32>;
@group(0) @binding(4) var<storage, read_write> grains: array<u32>;
@group(0) @binding(5) var<storage, read_write> stays: array<u32>;

const GRAVITY = 9.81;
const LEAN = 0.45;
// Grains jostle, so a line is never thinner than where the amplitude is this part of the largest.
const HEAP = 0.012;

// PCG, after Jarzynski and Olano (2020).
fn hashed(seed: u32) -> u32 {
    let state = seed * 747796405u + 2891336453u;
    let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (word >> 22u) ^ word;
}

// The value and its two slopes, from the four corners of a cell.
fn bilinear(corners: vec4f, t: vec2f) -> vec3f {
    let rows = mix(corners.xz, corners.yw, t.x);
    let columns = mix(corners.xy, corners.zw, t.y);
    return vec3f(mix(rows.x, rows.y, t.y), columns.y - columns.x, rows.y - rows.x);
}

fn corners_of(plane: u32, nodes: vec4u) -> vec4f {
    let at = plane * shaking.nodes.x * shaking.nodes.y + nodes;
    return vec4f(planes[at.x], planes[at.y], planes[at.z], planes[at.w]);
}

@compute @workgroup_size(64)
fn shake(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= shaking.grains { return; }
    let span = vec2f(shaking.nodes - 1u);
    var place = unpack2x16unorm(grains[id.x]) * span;
    let top = max(largest[0], 1e-30);
    let vigour = saturate(top * shaking.omega2 / (6.0 * GRAVITY));
    let still = GRAVITY / (shaking.omega2 * top) + HEAP * 3.0 * unpack2x16unorm(hashed(id.x)).x;
    var is_on = true;
    for (var hop = shaking.first; hop <= shaking.stop; hop++) {
        let cell = vec2u(clamp(place, vec2f(0.0), span - 1.0));
        let nodes = cell.y * shaking.nodes.x + cell.x + vec4u(0u, 1u, shaking.nodes.x, shaking.nodes.x + 1u);
        let t = place - vec2f(cell);
        let cover = vec4f(parts[nodes.x], parts[nodes.y], parts[nodes.z], parts[nodes.w]);
        is_on = bilinear(cover, t).x > 0.4;
        if !is_on || hop == shaking.stop { break; }
        // The two parts are smooth across a nodal line, where their magnitude is not.
        let real = bilinear(corners_of(0u, nodes), t) / top;
        let imaginary = bilinear(corners_of(1u, nodes), t) / top;
        let uphill = real.x * real.yz + imaginary.x * imaginary.yz;
        let size = vigour * sqrt(max(length(vec2f(real.x, imaginary.x)) - still, 0.0));
        let random = 2.0 * unpack2x16unorm(hashed(id.x ^ hashed(hop))) - 1.0;
        place += shaking.longest * size * (random - LEAN * uphill / max(length(uphill), 1e-20));
    }
    grains[id.x] = pack2x16unorm(place / span);
    stays[id.x] = u32(is_on);
}
