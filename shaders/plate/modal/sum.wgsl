// A sum of a plate's modes, at the nodes of a picture. solvers/plate/modal/painting.py mirrors it.
//
// The modes are added as spline coefficients, which are several times fewer than the nodes, and the
// splines are then evaluated once. Four sums go at once, as a vec4.
//
// function   one quintic B-spline; each piece of the plate is spanned by 6 x 6 of them

struct Sizes {
    // From curvatures in cells to stresses: xx and yy to each of the two normal ones, and twist.
    normal: vec4f, shear: f32,
    modes: u32, functions: u32, nodes: u32, plane: u32, is_phasor: u32,
}
// `t` is the nearest place in its piece's cell, and `beyond` the way on from there to the node.
struct Node { t: vec2f, beyond: vec2f, half_thickness: f32, piece: u32, index: u32 }

@group(0) @binding(0) var<uniform> sizes: Sizes;
@group(0) @binding(1) var<storage, read> weights: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> sums: array<vec4f>;
// By mode and function.
@group(0) @binding(3) var<storage, read> shapes: array<f32>;
@group(0) @binding(4) var<storage, read> functions: array<u32>;
@group(0) @binding(5) var<storage, read> nodes: array<Node>;
// By power of t and spline.
@group(0) @binding(6) var<storage, read> powers: array<f32>;
@group(0) @binding(7) var<storage, read> last: array<f32>;
@group(0) @binding(8) var<storage, read_write> planes: array<f32>;

@compute @workgroup_size(64)
fn add_shapes(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= sizes.functions { return; }
    var sum = vec4f(0.0);
    for (var mode = 0u; mode < sizes.modes; mode++) {
        sum += weights[mode] * shapes[mode * sizes.functions + id.x];
    }
    sums[id.x] = sum;
}

// A spline's value, slope and curvature.
fn spline(a: u32, t: f32) -> vec3f {
    var found = vec3f(0.0);
    for (var k = 5u; k < 6u; k--) {
        found = found * t + vec3f(powers[6u * k + a], found.x, 2.0 * found.y);
    }
    return found;
}

@compute @workgroup_size(64)
fn evaluate(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= sizes.nodes { return; }
    let node = nodes[id.x];
    var along: array<vec3f, 6>;
    for (var a = 0u; a < 6u; a++) { along[a] = spline(a, node.t.x); }
    // The splines add up to 1, so a curvature can be taken about any level, and keep its digits.
    let level = sums[functions[36u * node.piece + 14u]].x;
    var values = vec4f(0.0);
    var curvatures = vec3f(0.0);
    for (var b = 0u; b < 6u; b++) {
        let y = spline(b, node.t.y);
        for (var a = 0u; a < 6u; a++) {
            let x = along[a];
            let sum = sums[functions[36u * node.piece + 6u * b + a]];
            values += sum * (x.x * y.x + dot(node.beyond, vec2f(x.y * y.x, x.x * y.y)));
            curvatures += (sum.x - level) * vec3f(x.z * y.x, x.x * y.z, x.y * y.y);
        }
    }
    curvatures *= node.half_thickness;
    let xx = dot(sizes.normal.xy, curvatures.xy);
    let yy = dot(sizes.normal.zw, curvatures.xy);
    let xy = sizes.shear * curvatures.z;
    let peak = max(max(last[3u * sizes.plane + node.index], abs(values.x)), max(abs(values.z), abs(values.w)));
    planes[node.index] = values.x;
    planes[sizes.plane + node.index] = values.y;
    planes[2u * sizes.plane + node.index] = sqrt(0.5 * (xx * xx + yy * yy + (xx - yy) * (xx - yy)) + 3.0 * xy * xy);
    planes[3u * sizes.plane + node.index] = select(peak, length(values.xy), sizes.is_phasor != 0u);
}
