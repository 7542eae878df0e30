// Copies an array bit for bit, a tile to a workgroup. A lane loads four elements before it stores
// any, which keeps enough loads in flight to fill the memory bus.

#include arrays/tiles

struct Job { values: u32, out: u32, length: u32 }

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> values: array<u32>;
@group(0) @binding(2) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(LANES)
fn main(at: Place) {
    let start = tile_number(at.group, at.groups) * TILE;
    let end = min(start + TILE, job.length);
    var i = start + at.lane;
    for (; i + 3u * LANES < end; i += 4u * LANES) {
        let four = i + vec4u(0u, 1u, 2u, 3u) * LANES;
        let source = job.values + four;
        let bits = vec4u(values[source.x], values[source.y], values[source.z], values[source.w]);
        out[job.out + four.x] = bits.x;
        out[job.out + four.y] = bits.y;
        out[job.out + four.z] = bits.z;
        out[job.out + four.w] = bits.w;
    }
    for (; i < end; i += LANES) {
        out[job.out + i] = values[job.values + i];
    }
}
