// The records of a batch: sparse rows times each waiting snapshot of [w, d].
// A workgroup sums one row (x) of one snapshot (y). A row is a list of runs of four neighbouring
// columns; solvers/plate/grid/recorder.py says what the rows mean.

const THREADS = 128u;

struct Sizes { snapshot: u32, rows: u32 }

@group(0) @binding(0) var<uniform> sizes: Sizes;
@group(0) @binding(1) var<storage, read> snapshots: array<f32>;
@group(0) @binding(2) var<storage, read> bounds: array<u32>;
@group(0) @binding(3) var<storage, read> starts: array<u32>;
@group(0) @binding(4) var<storage, read> weights: array<vec4f>;
// Word 0 is the host's; the records follow, by snapshot and row.
@group(0) @binding(5) var<storage, read_write> output: array<f32>;

var<workgroup> partial: array<f32, THREADS>;

@compute @workgroup_size(THREADS)
fn record(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    for (var row = group.x; row < sizes.rows; row += groups.x) {
        var sum = vec4f(0.0);
        for (var run = bounds[row] + thread; run < bounds[row + 1u]; run += THREADS) {
            let n = group.y * sizes.snapshot + starts[run];
            sum += weights[run] * vec4f(snapshots[n], snapshots[n + 1u], snapshots[n + 2u], snapshots[n + 3u]);
        }
        partial[thread] = (sum.x + sum.y) + (sum.z + sum.w);
        for (var width = THREADS / 2u; width > 0u; width /= 2u) {
            workgroupBarrier();
            if thread < width { partial[thread] += partial[thread + width]; }
        }
        if thread == 0u { output[1u + group.y * sizes.rows + row] = partial[0]; }
        workgroupBarrier();
    }
}
