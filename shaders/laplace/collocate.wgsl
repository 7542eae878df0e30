// The matrix of the terms at the boundary's points, and their sum at any others.

#include laplace/terms

// `height` and `strips` are those of lu.wgsl, whose padding is filled with zeros.
struct Sizes { readings: u32, terms: u32, height: u32, strips: u32, zero: u32 }

@group(0) @binding(0) var<uniform> sizes: Sizes;
@group(0) @binding(1) var<storage, read> readings: array<Reading>;
@group(0) @binding(2) var<storage, read> terms: array<Term>;
@group(0) @binding(3) var<storage, read_write> matrix: array<vec4f>;
@group(0) @binding(4) var<storage, read> strengths: array<f32>;
@group(0) @binding(5) var<storage, read_write> sums: array<f32>;

@compute @workgroup_size(64)
fn assemble(@builtin(global_invocation_id) id: vec3u) {
    var four = vec4f(0.0);
    if id.x < sizes.readings {
        let reading = readings[id.x];
        for (var k = 0u; k < 4u; k++) {
            let column = 4u * id.y + k;
            if column < sizes.terms { four[k] = entry(reading, terms[column], sizes.zero); }
        }
        if id.y == sizes.strips { four.x = reading.wanted; }
    }
    matrix[id.y * sizes.height + id.x] = four;
}

const LANES = 16u;
var<workgroup> parts: array<array<f32, LANES>, 16>;

// Each lane takes every sixteenth term, which also keeps the rounding of a long sum down.
@compute @workgroup_size(16, LANES)
fn evaluate(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) own: vec3u) {
    let reading = readings[min(id.x, sizes.readings - 1u)];
    var part = 0.0;
    for (var j = own.y; j < sizes.terms; j += LANES) {
        part += strengths[j] * entry(reading, terms[j], sizes.zero);
    }
    parts[own.x][own.y] = part;
    workgroupBarrier();
    if own.y == 0u && id.x < sizes.readings {
        for (var lane = 1u; lane < LANES; lane++) { part += parts[own.x][lane]; }
        sums[id.x] = part;
    }
}
