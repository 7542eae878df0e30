// The von Mises stress on a plate's faces, from central differences of the displacement w.
// With s = E H / (2 (1 − ν²)): σxx = s (wxx + ν wyy), σyy = s (wyy + ν wxx), σxy = s (1 − ν) wxy.

struct Plate { nx: i32, ny: i32, spacing: vec2f, s: f32, nu: f32 }

@group(0) @binding(0) var<uniform> plate: Plate;
@group(0) @binding(1) var<storage, read> w: array<f32>;
// A bit for each node: whether its eight neighbours are good enough to take differences of.
@group(0) @binding(2) var<storage, read> trusted: array<u32>;
@group(0) @binding(3) var<storage, read_write> stress: array<f32>;

@compute @workgroup_size(16, 16)
fn von_mises(@builtin(global_invocation_id) id: vec3u) {
    if i32(id.x) >= plate.nx || i32(id.y) >= plate.ny { return; }
    let nx = plate.nx;
    let n = i32(id.y) * nx + i32(id.x);
    stress[n] = 0.0;
    if ((trusted[n >> 5u] >> u32(n & 31)) & 1u) == 0u { return; }
    let h = plate.spacing;
    let wxx = ((w[n - 1] - w[n]) + (w[n + 1] - w[n])) / (h.x * h.x);
    let wyy = ((w[n - nx] - w[n]) + (w[n + nx] - w[n])) / (h.y * h.y);
    let wxy = ((w[n + nx + 1] - w[n + nx - 1]) - (w[n - nx + 1] - w[n - nx - 1])) / (4.0 * h.x * h.y);
    let xx = plate.s * (wxx + plate.nu * wyy);
    let yy = plate.s * (wyy + plate.nu * wxx);
    let xy = plate.s * (1.0 - plate.nu) * wxy;
    stress[n] = sqrt(0.5 * (xx * xx + yy * yy + (xx - yy) * (xx - yy)) + 3.0 * xy * xy);
}
