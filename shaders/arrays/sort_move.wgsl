// The last step of a pass of the radix sort: moves keys and payload into the order of one digit.
//
// Each lane counts the digits of its run. A scan of those counters, digit by digit and lane by
// lane, gives each key its rank, which keeps equal digits in order. Lanes then take the keys by
// rank, so that neighbouring lanes store to neighbouring places.
//
// rank      the place of a key within its tile, once the tile is sorted by this digit.
// counter   16 bits. Digit d has the low half of a word, and digit d + WORDS the high half.

#include arrays/tiles
#include arrays/digits
#include arrays/addition
#include arrays/prefix

const WORDS = DIGITS / 2u;

override PAYLOAD: bool;

struct Job {
    keys: u32, payload: u32, offsets: u32, keys_out: u32, payload_out: u32,
    length: u32, tiles: u32, shift: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> keys: array<u32>;
@group(0) @binding(2) var<storage, read> payload: array<u32>;
@group(0) @binding(3) var<storage, read> offsets: array<u32>;
@group(0) @binding(4) var<storage, read_write> keys_out: array<u32>;
@group(0) @binding(5) var<storage, read_write> payload_out: array<u32>;

var<workgroup> counters: array<u32, WORDS * LANES>;
var<workgroup> ranked: array<u32, TILE>;    // the index of the key of each rank
var<workgroup> shifts: array<u32, DIGITS>;  // from a rank to a place in the output

// Adds one to a lane's counter, and returns what it was.
fn take(lane: u32, digit: u32) -> u32 {
    let word = (digit % WORDS) * LANES + lane;
    let half = 16u * (digit / WORDS);
    let before = counters[word];
    counters[word] = before + (1u << half);
    return (before >> half) & 0xffffu;
}

// Turns each count into the first rank of its digit and lane.
fn scan_counters(lane: u32, tile: u32) {
    let first = lane * WORDS;
    var sum = 0u;
    for (var word = first; word < first + WORDS; word++) {
        sum += counters[word];
    }
    let sums = prefix_sum(lane, sum);
    sum = sums.before + (sums.total << 16u);  // the high digits follow all the low ones
    if first % LANES == 0u {
        let digit = first / LANES;
        let row = job.offsets + digit * job.tiles + tile;
        shifts[digit] = offsets[row] - (sum & 0xffffu);
        shifts[digit + WORDS] = offsets[row + WORDS * job.tiles] - (sum >> 16u);
    }
    for (var word = first; word < first + WORDS; word++) {
        let count = counters[word];
        counters[word] = sum;
        sum += count;
    }
}

@compute @workgroup_size(LANES)
fn main(at: Place) {
    let tile = tile_number(at.group, at.groups);
    if tile >= job.tiles { return; }
    let run = tile * TILE + at.lane * RUN;
    let run_end = min(run + RUN, job.length);
    for (var word = 0u; word < WORDS; word++) {
        counters[word * LANES + at.lane] = 0u;
    }
    for (var i = run; i < run_end; i++) {
        take(at.lane, digit_of(keys[job.keys + i], job.shift));
    }
    workgroupBarrier();
    scan_counters(at.lane, tile);
    workgroupBarrier();
    for (var i = run; i < run_end; i++) {
        ranked[take(at.lane, digit_of(keys[job.keys + i], job.shift))] = i;
    }
    workgroupBarrier();

    for (var rank = at.lane; rank < min(TILE, job.length - tile * TILE); rank += LANES) {
        let i = ranked[rank];
        let bits = keys[job.keys + i];
        let place = shifts[digit_of(bits, job.shift)] + rank;
        keys_out[job.keys_out + place] = bits;
        if PAYLOAD { payload_out[job.payload_out + place] = payload[job.payload + i]; }
    }
}
