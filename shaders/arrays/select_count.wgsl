// Fills the rows of one round of radix selection (see selection.wgsl). A workgroup counts its span
// in workgroup memory, then adds that to the state.

#include arrays/tiles
#include arrays/floats
#include arrays/selection

struct Job { values: u32, state: u32, length: u32, span: u32, round: u32, targets: u32 }

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> values: array<u32>;
@group(0) @binding(2) var<storage, read_write> state: array<atomic<u32>>;

var<workgroup> rows: array<atomic<u32>, TARGETS * BYTES>;
var<workgroup> prefixes: array<vec4u, 2>;

// The first target that has this prefix, or TARGETS.
fn owner(prefix: u32, low: vec4u, high: vec4u) -> u32 {
    let late = select(vec4u(TARGETS), vec4u(4u, 5u, 6u, 7u), high == vec4u(prefix));
    let found = select(late, vec4u(0u, 1u, 2u, 3u), low == vec4u(prefix));
    return min(min(found.x, found.y), min(found.z, found.w));
}

@compute @workgroup_size(LANES)
fn main(at: Place) {
    for (var i = at.lane; i < job.targets * BYTES; i += LANES) {
        atomicStore(&rows[i], 0u);
    }
    if at.lane < 2u {
        let i = job.state + prefix_at(job.round, 4u * at.lane);
        prefixes[at.lane] = vec4u(
            atomicLoad(&state[i]), atomicLoad(&state[i + 1u]),
            atomicLoad(&state[i + 2u]), atomicLoad(&state[i + 3u]),
        );
    }
    workgroupBarrier();
    let low = prefixes[0];
    let high = prefixes[1];
    let shift = byte_shift(job.round);
    let start = at.group.x * job.span;
    for (var i = start + at.lane; i < min(start + job.span, job.length); i += LANES) {
        let bits = values[job.values + i];
        let key = float_key(bits);
        let goal = owner(key & (0xffffff00u << shift), low, high);
        if is_finite(bits) && goal < job.targets {
            atomicAdd(&rows[goal * BYTES + (key >> shift) % BYTES], 1u);
        }
    }
    workgroupBarrier();
    for (var i = at.lane; i < job.targets * BYTES; i += LANES) {
        let count = atomicLoad(&rows[i]);
        if count != 0u { atomicAdd(&state[job.state + row_at(job.round, 0u) + i], count); }
    }
}
