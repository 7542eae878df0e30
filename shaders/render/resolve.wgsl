// From a solver's own buffer to values that can be interpolated right up to the boundary.
//
// ghost    a node just outside the region. The solver holds nothing there; its value is a
//          weighted sum of nodes inside, the same one that the solver's edges use.

struct Source { nx: u32, ny: u32, first: u32, gain: f32 }
struct Term { node: u32, weight: f32 }

@group(0) @binding(0) var<uniform> source: Source;
@group(0) @binding(1) var<storage, read> field: array<f32>;
// A node's terms run from its bound to the next; only a ghost has any.
@group(0) @binding(2) var<storage, read> bounds: array<u32>;
@group(0) @binding(3) var<storage, read> terms: array<Term>;
@group(0) @binding(4) var<storage, read_write> values: array<f32>;
@group(0) @binding(5) var texels: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(16, 16)
fn resolve(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= source.nx || id.y >= source.ny { return; }
    let node = id.y * source.nx + id.x;
    var value = field[source.first + node];
    for (var n = bounds[node]; n < bounds[node + 1u]; n++) {
        value += terms[n].weight * field[source.first + terms[n].node];
    }
    values[node] = source.gain * value;
}

// Four neighbours to a texel, so that a cubic takes four loads and not sixteen.
@compute @workgroup_size(16, 16)
fn pack(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(texels);
    if id.x + 3u >= size.x || id.y >= size.y { return; }
    let n = id.y * size.x + id.x;
    textureStore(texels, id.xy, vec4f(values[n], values[n + 1u], values[n + 2u], values[n + 3u]));
}
