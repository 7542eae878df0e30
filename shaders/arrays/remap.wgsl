// Takes each value to 0..1 along one of the curves of curves.wgsl, a tile to a workgroup.
// The limits come with the job, or from an array that an earlier kernel wrote.

#include arrays/tiles
#include arrays/curves

struct Job {
    values: u32, limits: u32, out: u32,
    length: u32, curve: u32, reads_limits: u32, parameter: f32, low: f32, high: f32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> values: array<f32>;
@group(0) @binding(2) var<storage, read> limits: array<f32>;
@group(0) @binding(3) var<storage, read_write> out: array<f32>;

@compute @workgroup_size(LANES)
fn main(at: Place) {
    var range = vec2f(job.low, job.high);
    if job.reads_limits != 0u { range = vec2f(limits[job.limits], limits[job.limits + 1u]); }
    let start = tile_number(at.group, at.groups) * TILE;
    for (var i = start + at.lane; i < min(start + TILE, job.length); i += LANES) {
        let x = values[job.values + i];
        out[job.out + i] = shade(x, range.x, range.y, job.curve, job.parameter);
    }
}
