// The first step of a pass of the radix sort: how often each digit occurs in each tile.
// Counts are stored digit by digit, so their scan says where each tile's share of a digit goes.

#include arrays/tiles
#include arrays/digits

struct Job { keys: u32, counts: u32, length: u32, tiles: u32, shift: u32 }

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> keys: array<u32>;
@group(0) @binding(2) var<storage, read_write> counts: array<u32>;

var<workgroup> tally: array<atomic<u32>, DIGITS>;

@compute @workgroup_size(LANES)
fn main(at: Place) {
    let tile = tile_number(at.group, at.groups);
    if tile >= job.tiles { return; }
    if at.lane < DIGITS { atomicStore(&tally[at.lane], 0u); }
    workgroupBarrier();
    for (var i = tile * TILE + at.lane; i < min((tile + 1u) * TILE, job.length); i += LANES) {
        atomicAdd(&tally[digit_of(keys[job.keys + i], job.shift)], 1u);
    }
    workgroupBarrier();
    if at.lane < DIGITS {
        counts[job.counts + at.lane * job.tiles + tile] = atomicLoad(&tally[at.lane]);
    }
}
