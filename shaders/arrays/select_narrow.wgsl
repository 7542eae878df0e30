// Ends one round of radix selection (see selection.wgsl): a scan of each target's row finds the
// byte that holds its rank. A workgroup takes one percentile, and half its lanes each target.
// The last round interpolates between the two, as NumPy's "linear" method does.
//
// share      percent / 100, as a 64-bit binary fraction (low word, high word), rounded down.
// position   share × (n − 1) for n finite values: a rank and a fraction. An f32 would lose the
//            rank itself from n = 2²⁴.

#include arrays/tiles
#include arrays/floats
#include arrays/addition
#include arrays/prefix
#include arrays/selection

const HALF = LANES / 2u;
const BYTES_A_LANE = BYTES / HALF;

struct Job { state: u32, out: u32, round: u32, @align(16) shares: array<vec4u, 2> }

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read_write> state: array<u32>;
@group(0) @binding(2) var<storage, read_write> out: array<u32>;

var<workgroup> lower_total: u32;
var<workgroup> found: array<u32, 2>;

struct Position { rank: u32, fraction: vec2u }

fn wide_product(a: u32, b: u32) -> vec2u {
    let low = (a & 0xffffu) * (b & 0xffffu);
    let first = (a >> 16u) * (b & 0xffffu) + (low >> 16u);
    let second = (a & 0xffffu) * (b >> 16u) + (first & 0xffffu);
    return vec2u(a * b, (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u));
}

fn position(percentile: u32, n: u32) -> Position {
    let pair = job.shares[percentile / 2u];
    let share = select(pair.xy, pair.zw, percentile % 2u == 1u);
    let low = wide_product(share.x, n - 1u);
    let high = wide_product(share.y, n - 1u);
    let middle = low.y + high.x;
    let rank = high.y + u32(middle < low.y);
    // Rounding the share down leaves a whole position short by less than n / 2⁶⁴.
    if middle == 0xffffffffu && ~low.x < n { return Position(rank + 1u, vec2u(0u)); }
    return Position(rank, vec2u(low.x, middle));
}

fn weight(fraction: vec2u) -> f32 {
    return (f32(fraction.y) + f32(fraction.x) * 0x1p-32f) * 0x1p-32f;
}

fn interpolate(lower: u32, upper: u32, fraction: vec2u) -> u32 {
    if lower == upper { return lower; }
    let a = bitcast<f32>(lower);
    let b = bitcast<f32>(upper);
    let t = weight(fraction);
    let rest = weight(~fraction);
    // With opposite signs, b − a could overflow.
    if (lower ^ upper) >= SIGN { return bitcast<u32>(a * rest + b * t); }
    return bitcast<u32>(select(b - (b - a) * rest, a + (b - a) * t, t < 0.5));
}

fn row_of(prefix: u32) -> u32 {
    var goal = 0u;
    while goal < TARGETS - 1u && state[job.state + prefix_at(job.round, goal)] != prefix { goal++; }
    return job.state + row_at(job.round, goal);
}

@compute @workgroup_size(LANES)
fn main(at: Place) {
    let side = at.lane / HALF;
    let goal = 2u * at.group.x + side;
    let prefix = state[job.state + prefix_at(job.round, goal)];
    let row = row_of(prefix);
    var byte = (at.lane % HALF) * BYTES_A_LANE;
    let i = row + byte;
    let counts = vec4u(state[i], state[i + 1u], state[i + 2u], state[i + 3u]);
    let sum = counts.x + counts.y + counts.z + counts.w;
    let sums = prefix_sum(at.lane, sum);
    if at.lane == HALF { lower_total = sums.before; }
    workgroupBarrier();

    // The first round counts every finite value. It has no ranks, and keeps n in their place.
    let n = select(state[job.state + rank_at(0u, goal)], lower_total, job.round == 0u);
    let place = position(at.group.x, n);
    var rank = state[job.state + rank_at(job.round, goal)];
    if job.round == 0u { rank = place.rank + side * u32(any(place.fraction != vec2u(0u))); }
    rank -= sums.before - side * lower_total;
    if rank < sum {
        let ends = vec3u(counts.x, counts.x + counts.y, sum - counts.w);
        let passed = vec3u(ends <= vec3u(rank));
        byte += passed.x + passed.y + passed.z;
        found[side] = prefix | (byte << byte_shift(job.round));
        if job.round < ROUNDS - 1u {
            state[job.state + prefix_at(job.round + 1u, goal)] = found[side];
            state[job.state + rank_at(job.round + 1u, goal)] = rank - dot(passed, counts.xyz);
        }
    }
    storageBarrier();
    workgroupBarrier();
    if job.round == 0u && at.lane % HALF == 0u { state[job.state + rank_at(0u, goal)] = n; }
    if job.round == ROUNDS - 1u && at.lane == 0u {
        let value = interpolate(key_bits(found[0]), key_bits(found[1]), place.fraction);
        out[job.out + at.group.x] = select(value, NAN, n == 0u);
    }
}
