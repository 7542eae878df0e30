// Exclusive scan of f32 or u32, by reduce-then-scan: no workgroup ever waits for another.
//
// A workgroup scans one tile from its offset, which is the scan of the tiles' totals. The tile
// passes through workgroup memory, so that lanes load and store neighbours but add up runs.

#include arrays/tiles
#include arrays/addition
#include arrays/prefix

struct Job { values: u32, offsets: u32, out: u32, length: u32 }

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> values: array<u32>;
@group(0) @binding(2) var<storage, read> offsets: array<u32>;  // not read for the first tile
@group(0) @binding(3) var<storage, read_write> out: array<u32>;

var<workgroup> staged: array<u32, TILE + LANES>;

// A gap after each run puts the lanes' runs in different memory banks.
fn slot(i: u32) -> u32 {
    return i + i / RUN;
}

@compute @workgroup_size(LANES)
fn main(at: Place) {
    let tile = tile_number(at.group, at.groups);
    let start = tile * TILE;
    if start >= job.length { return; }
    let size = min(TILE, job.length - start);
    for (var i = at.lane; i < size; i += LANES) {
        staged[slot(i)] = values[job.values + start + i];
    }
    workgroupBarrier();

    let run_end = min((at.lane + 1u) * RUN, size);
    var sum = 0u;
    for (var i = at.lane * RUN; i < run_end; i++) {
        sum = add(sum, staged[slot(i)]);
    }
    sum = prefix_sum(at.lane, sum).before;
    for (var i = at.lane * RUN; i < run_end; i++) {
        let next = add(sum, staged[slot(i)]);
        staged[slot(i)] = sum;
        sum = next;
    }
    workgroupBarrier();

    var offset = 0u;
    if tile > 0u { offset = offsets[job.offsets + tile]; }
    for (var i = at.lane; i < size; i += LANES) {
        out[job.out + start + i] = add(offset, staged[slot(i)]);
    }
}
