// Stable compaction: the flagged values, in order and without gaps.
//
// A workgroup lists the flagged places of one tile in workgroup memory, each lane those of its
// run. It then copies them to the tile's offset, which is the number of flags in earlier tiles.

#include arrays/tiles
#include arrays/addition
#include arrays/prefix

struct Job { values: u32, flags: u32, offsets: u32, out: u32, count: u32, length: u32, room: u32 }

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> values: array<u32>;
@group(0) @binding(2) var<storage, read> flags: array<u32>;
@group(0) @binding(3) var<storage, read> offsets: array<u32>;  // not read for the first tile
@group(0) @binding(4) var<storage, read_write> out: array<u32>;
@group(0) @binding(5) var<storage, read_write> count: array<u32>;

var<workgroup> kept: array<u32, TILE>;

@compute @workgroup_size(LANES)
fn main(at: Place) {
    let tile = tile_number(at.group, at.groups);
    if tile > 0u && tile * TILE >= job.length { return; }
    let run = tile * TILE + at.lane * RUN;
    var mask = 0u;
    for (var i = run; i < min(run + RUN, job.length); i++) {
        mask |= min(flags[job.flags + i], 1u) << (i - run);
    }
    let sums = prefix_sum(at.lane, countOneBits(mask));
    for (var rank = sums.before; mask != 0u; rank++) {
        kept[rank] = run + firstTrailingBit(mask);
        mask &= mask - 1u;
    }
    workgroupBarrier();

    var offset = 0u;
    if tile > 0u { offset = offsets[job.offsets + tile]; }
    for (var i = offset + at.lane; i < min(offset + sums.total, job.room); i += LANES) {
        out[job.out + i] = values[job.values + kept[i - offset]];
    }
    if at.lane == 0u && (tile + 1u) * TILE >= job.length {
        count[job.count] = offset + sums.total;
    }
}
