// The sum of each tile, or its number of nonzero flags: the first step of a scan or a compaction.

#include arrays/tiles
#include arrays/addition
#include arrays/prefix

struct Job { values: u32, totals: u32, length: u32, are_flags: u32 }

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> values: array<u32>;
@group(0) @binding(2) var<storage, read_write> totals: array<u32>;

@compute @workgroup_size(LANES)
fn main(at: Place) {
    let tile = tile_number(at.group, at.groups);
    if tile * TILE >= job.length { return; }
    var sum = 0u;
    for (var i = tile * TILE + at.lane; i < min((tile + 1u) * TILE, job.length); i += LANES) {
        let bits = values[job.values + i];
        sum = add(sum, select(bits, min(bits, 1u), job.are_flags != 0u));
    }
    let sums = prefix_sum(at.lane, sum);
    if at.lane == 0u { totals[job.totals + tile] = sums.total; }
}
