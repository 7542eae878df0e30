// One component of each record of strided data, or the Euclidean length of several, and whether
// the result is finite. Components are scaled by the largest before they are squared.

#include arrays/tiles
#include arrays/floats
#include arrays/scaling

struct Job {
    data: u32, out: u32, finite: u32,
    length: u32, stride: u32, magnitude_of: u32, writes_flags: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> data: array<u32>;  // starts at the first component taken
@group(0) @binding(2) var<storage, read_write> out: array<u32>;
@group(0) @binding(3) var<storage, read_write> finite: array<u32>;

fn magnitude(first: u32) -> u32 {
    var largest = 0u;  // in the order of the bits, NaN lies above infinity
    for (var i = first; i < first + job.magnitude_of; i++) {
        largest = max(largest, data[i] & ~SIGN);
    }
    if job.magnitude_of == 1u || !is_finite(largest) { return largest; }
    let exponent = binary_exponent(bitcast<f32>(largest));
    var squares = 0.0;
    for (var i = first; i < first + job.magnitude_of; i++) {
        let x = times_two_to(bitcast<f32>(data[i]), -exponent);
        squares += x * x;
    }
    let bits = bitcast<u32>(times_two_to(sqrt(squares), exponent));
    return max(bits, largest);
}

@compute @workgroup_size(LANES)
fn main(at: Place) {
    let start = tile_number(at.group, at.groups) * TILE;
    for (var i = start + at.lane; i < min(start + TILE, job.length); i += LANES) {
        let first = job.data + i * job.stride;
        var bits: u32;
        if job.magnitude_of == 0u { bits = data[first]; } else { bits = magnitude(first); }
        out[job.out + i] = bits;
        if job.writes_flags != 0u { finite[job.finite + i] = u32(is_finite(bits)); }
    }
}
