// Counts u32 keys, or f32 values in bins of equal width. The counts start as zeros.
//
// A workgroup counts its span in workgroup memory if the bins fit there, and adds that to the
// counts; more bins are counted in place. As in NumPy, arithmetic guesses the bin of a value and
// a comparison with that bin's edges corrects the guess.
//
// edges   all bins + 1 of them when the host knows the limits; otherwise only the first and last.

#include arrays/tiles
#include arrays/floats
#include arrays/scaling

const LOCAL_BINS = 2048u;
const NO_BIN = 0xffffffffu;

override FLOAT: bool;

struct Job {
    values: u32, edges: u32, counts: u32,
    length: u32, span: u32, bins: u32, last_edge: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> values: array<u32>;
@group(0) @binding(2) var<storage, read> edges: array<u32>;
@group(0) @binding(3) var<storage, read_write> counts: array<atomic<u32>>;

var<workgroup> tally: array<atomic<u32>, LOCAL_BINS>;

struct Range {
    keys: vec2u,    // of the limits
    exponent: i32,  // `low` and `width` are in units of 2 to this power
    low: f32,
    width: f32,     // of one bin
}

fn read_range() -> Range {
    let bits = vec2u(edges[job.edges], edges[job.edges + job.last_edge]);
    if !is_finite(bits.x) || !is_finite(bits.y) { return Range(vec2u(1u, 0u), 0, 0.0, 1.0); }
    let limits = bitcast<vec2f>(bits);
    let exponent = common_exponent(limits.x, limits.y);
    let low = times_two_to(limits.x, -exponent);
    let width = (times_two_to(limits.y, -exponent) - low) / f32(job.bins);
    return Range(vec2u(float_key(bits.x), float_key(bits.y)), exponent, low, width);
}

fn edge_key(i: u32, range: Range) -> u32 {
    if job.last_edge == job.bins { return float_key(edges[job.edges + i]); }
    return float_key(bitcast<u32>(times_two_to(range.low + f32(i) * range.width, range.exponent)));
}

fn float_bin(bits: u32, range: Range) -> u32 {
    let key = float_key(bits);
    if key < range.keys.x || key > range.keys.y { return NO_BIN; }
    if range.keys.x == range.keys.y { return job.bins / 2u; }
    let x = times_two_to(bitcast<f32>(bits), -range.exponent);
    let bin = min(u32((x - range.low) / range.width), job.bins - 1u);
    let below = (bin > 0u) & (key < edge_key(bin, range));
    let above = (bin < job.bins - 1u) & (key >= edge_key(bin + 1u, range));
    return bin + u32(above) - u32(below);
}

@compute @workgroup_size(LANES)
fn main(at: Place) {
    var range: Range;
    if FLOAT { range = read_range(); }
    let local = job.bins <= LOCAL_BINS;
    let local_bins = select(0u, job.bins, local);
    for (var bin = at.lane; bin < local_bins; bin += LANES) {
        atomicStore(&tally[bin], 0u);
    }
    workgroupBarrier();
    let start = at.group.x * job.span;
    for (var i = start + at.lane; i < min(start + job.span, job.length); i += LANES) {
        var bin = values[job.values + i];
        if FLOAT { bin = float_bin(bin, range); }
        if bin >= job.bins { continue; }
        if local { atomicAdd(&tally[bin], 1u); } else { atomicAdd(&counts[job.counts + bin], 1u); }
    }
    workgroupBarrier();
    for (var bin = at.lane; bin < local_bins; bin += LANES) {
        let count = atomicLoad(&tally[bin]);
        if count != 0u { atomicAdd(&counts[job.counts + bin], count); }
    }
}
