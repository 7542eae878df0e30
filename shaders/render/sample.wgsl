// The shown value and the relief at a few points, interpolated as they are drawn.

#include render/cubic

// A point comes in as a node position, and leaves as (value, relief).
@group(0) @binding(0) var<storage, read_write> points: array<vec2f>;
@group(0) @binding(1) var values: texture_2d<f32>;
@group(0) @binding(2) var relief: texture_2d<f32>;

@compute @workgroup_size(64)
fn sample(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&points) { return; }
    let node = points[id.x];
    points[id.x] = vec2f(interpolate(values, node).x, interpolate(relief, node).x);
}
