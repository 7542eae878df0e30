// The potential, or the size of its gradient, at every node of a grid: for a view, its pixels.

#include laplace/terms

// A value is `level` + `gain` x the sum, held between `low` and `high`.
struct Grid {
    corner: vec4f, spacing: vec2f, nodes: vec2u,
    terms: u32, is_gradient: u32, first: u32, zero: u32,
    level: f32, gain: f32, low: f32, high: f32,
}

@group(0) @binding(0) var<uniform> grid: Grid;
@group(0) @binding(1) var<storage, read> terms: array<Term>;
@group(0) @binding(2) var<storage, read> strengths: array<f32>;
@group(0) @binding(3) var<storage, read_write> values: array<f32>;

@compute @workgroup_size(16, 16)
fn paint(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= grid.nodes) { return; }
    let place = grid.corner + vec4f(0.0, 0.0, vec2f(id.xy) * grid.spacing);
    var sum = vec2f(0.0);
    for (var j = 0u; j < grid.terms; j++) {
        let offset = between(terms[j].place, place, grid.zero);
        if grid.is_gradient != 0u {
            sum += strengths[j] * slope(offset, terms[j]);
        } else {
            sum.x += strengths[j] * value(offset, terms[j]);
        }
    }
    let found = grid.level + grid.gain * select(sum.x, length(sum), grid.is_gradient != 0u);
    values[grid.first + id.y * grid.nodes.x + id.x] = clamp(found, grid.low, grid.high);
}
