// Sets an array to zero, a tile to a workgroup.

#include arrays/tiles

struct Job { out: u32, length: u32 }

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(LANES)
fn main(at: Place) {
    let start = tile_number(at.group, at.groups) * TILE;
    for (var i = start + at.lane; i < min(start + TILE, job.length); i += LANES) {
        out[job.out + i] = 0u;
    }
}
