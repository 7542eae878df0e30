// Samples the two planes that are drawn at a few points, with the same interpolation as field.wgsl.

#include render/catmull_rom

// Each point comes in as a position in units of the lattice's spacing. It leaves as the value that
// gives the colour there, and the value that gives the height.
@group(0) @binding(0) var<storage, read_write> points: array<vec2f>;
@group(0) @binding(1) var values: texture_2d<f32>;
@group(0) @binding(2) var heights: texture_2d<f32>;

@compute @workgroup_size(64)
fn sample(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&points) { return; }
    let node = points[id.x];
    points[id.x] = vec2f(interpolate(values, node).x, interpolate(heights, node).x);
}
