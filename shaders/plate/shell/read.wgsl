// Probes and microphones are linear in a moment: records = moments x matrix, over all workgroups.

// The matrix takes `rows` entries from `first` on. Its columns land from `out` on, `pitch` apart.
struct Sizes { moment: u32, first: u32, rows: u32, columns: u32, out: u32, pitch: u32 }

@group(0) @binding(0) var<uniform> sizes: Sizes;
@group(0) @binding(1) var<storage, read> matrix: array<f32>;
@group(0) @binding(2) var<storage, read> moments: array<f32>;
@group(0) @binding(3) var<storage, read_write> records: array<f32>;

@compute @workgroup_size(32)
fn project(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= sizes.columns { return; }
    var sum = 0.0;
    for (var i = 0u; i < sizes.rows; i++) {
        sum += moments[id.y * sizes.moment + sizes.first + i] * matrix[i * sizes.columns + id.x];
    }
    records[sizes.out + id.y * sizes.pitch + id.x] = sum;
}
