// Sum, minimum and maximum, of f32 or u32, and where the extreme lies.
//
// Each workgroup reduces one span: lanes stride through it, then combine in a tree. With several
// workgroups the results are partial: their values, followed by their indices. A second dispatch
// of one workgroup reduces those. Spans are in order, so the lowest index wins in both.
//
// entry   (sum, unused), or (key, index) where the lowest key is the extreme that is sought.

#include arrays/tiles
#include arrays/floats

const SUM = 0u;
const MAXIMUM = 2u;  // and 1 is the minimum
const NOWHERE = 0xffffffffu;

override OPERATION: u32;
override FLOAT: bool;
override INDEXED: bool;  // whether the result is the index rather than the value

struct Job { values: u32, out: u32, length: u32, span: u32, reads_partials: u32 }

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> values: array<u32>;
@group(0) @binding(2) var<storage, read_write> out: array<u32>;

var<workgroup> entries: array<vec2u, LANES>;

fn entry(i: u32) -> vec2u {
    let bits = values[job.values + i];
    if OPERATION == SUM { return vec2u(bits, i); }
    let key = select(bits, float_key(bits), FLOAT);
    return vec2u(select(key, ~key, OPERATION == MAXIMUM && !(FLOAT && is_nan(bits))), i);
}

fn extreme(key: u32) -> u32 {
    let ascending = select(key, ~key, OPERATION == MAXIMUM);
    return select(ascending, select(key_bits(ascending), NAN, key == LAST_KEY), FLOAT);
}

// A tie keeps a, so a must be the earlier one.
fn combine(a: vec2u, b: vec2u) -> vec2u {
    if OPERATION == SUM {
        let float_sum = bitcast<u32>(bitcast<f32>(a.x) + bitcast<f32>(b.x));
        return vec2u(select(a.x + b.x, float_sum, FLOAT), 0u);
    }
    if !INDEXED { return vec2u(min(a.x, b.x), 0u); }
    return select(a, b, b.x < a.x);
}

// Lanes interleave, so the order of their entries shows only in the indices.
fn combine_lanes(a: vec2u, b: vec2u) -> vec2u {
    return select(combine(a, b), b, INDEXED && b.x == a.x && b.y < a.y);
}

fn four_entries(i: u32) -> vec2u {
    let low = combine(entry(i), entry(i + LANES));
    return combine(low, combine(entry(i + 2u * LANES), entry(i + 3u * LANES)));
}

fn write(best: vec2u, group: u32, groups: u32) {
    var result = select(extreme(best.x), best.x, OPERATION == SUM);
    if INDEXED {
        if groups > 1u {
            out[job.out + groups + group] = best.y;
        } else if job.reads_partials != 0u && best.y != NOWHERE {
            result = values[job.values + job.length + best.y];
        } else {
            result = best.y;
        }
    }
    out[job.out + group] = result;
}

@compute @workgroup_size(LANES)
fn main(at: Place) {
    let start = at.group.x * job.span;
    let end = min(start + job.span, job.length);
    var i = start + at.lane;
    // LAST_KEY never displaces this entry. For f32 it is NaN, but for u32 it is a value like any.
    var best = vec2u(select(LAST_KEY, 0u, OPERATION == SUM), select(NOWHERE, i, !FLOAT && i < end));
    // A lane needs several loads in flight to fill the memory bus.
    for (; i + 7u * LANES < end; i += 8u * LANES) {
        best = combine(best, combine(four_entries(i), four_entries(i + 4u * LANES)));
    }
    for (; i < end; i += LANES) {
        best = combine(best, entry(i));
    }
    for (var half = LANES / 2u; half > 0u; half /= 2u) {
        if at.lane >= half && at.lane < 2u * half { entries[at.lane] = best; }
        workgroupBarrier();
        if at.lane < half { best = combine_lanes(best, entries[at.lane + half]); }
    }
    if at.lane == 0u { write(best, at.group.x, at.groups.x); }
}
