// Blocked LU with partial pivoting of [A | b], and back substitution. A may be taller than it is
// wide: the pivots then choose the equations that are met exactly.
//
// strip    four columns, stored as one vec4 for each row. b is the first column of the last strip.
// panel    eight strips. One workgroup factors it; then the rest is updated as a tiled product.
// upper    the rows of [U | c] in pivot order, a strip at a time. The matrix's rows never move:
//          one that has been a pivot is marked as used, and is left alone from then on.
// key      the leading bits of a candidate's size and then its row, so that one atomic finds both.
//          The pivot is the largest to within 1%.
//
// A column with no pivot is skipped, and its unknown is zero.

override THREADS: u32 = 256u;
const WIDTH = 32u;
const STRIPS = 8u;

struct Sizes { height: u32, strips: u32 }
// `panel` counts those factored and not yet substituted. `lower` is the last one's L, by pivot.
struct Progress { panel: u32, pivots: array<u32, WIDTH>, lower: array<array<f32, WIDTH>, WIDTH> }

@group(0) @binding(0) var<uniform> sizes: Sizes;
@group(0) @binding(1) var<storage, read_write> matrix: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> upper: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> used: array<u32>;
@group(0) @binding(4) var<storage, read_write> progress: Progress;
// The unknowns, and after them U's diagonal.
@group(0) @binding(5) var<storage, read_write> solution: array<f32>;

var<workgroup> shared_panel: u32;
var<workgroup> keys: array<atomic<u32>, WIDTH>;
var<workgroup> leads: array<vec4f, WIDTH>;
// The pivot rows of one strip, across the panel.
var<workgroup> tops: array<array<vec4f, STRIPS>, 4>;

fn key_of(size: f32, row: u32) -> u32 {
    return 0x80000000u | (bitcast<u32>(size) & 0x7fff0000u) | row;
}

// Take `lead` off a row at column k, and leave the multiplier in that column's place.
fn eliminated(row: vec4f, lead: vec4f, k: u32) -> vec4f {
    let multiplier = select(row[k] / lead[k], 0.0, abs(lead[k]) < 1e-30);
    let column = vec4u(0u, 1u, 2u, 3u);
    let beyond = select(row, row - multiplier * lead, column > vec4u(k));
    return select(beyond, vec4f(multiplier), column == vec4u(k));
}

// A strip is written only once all four of its pivots are known. Until then it is worked out anew.
fn reduced(stored: vec4f, found: mat4x4f, count: u32) -> vec4f {
    var row = stored;
    if count > 0u { row = eliminated(row, found[0], 0u); }
    if count > 1u { row = eliminated(row, found[1], 1u); }
    if count > 2u { row = eliminated(row, found[2], 2u); }
    if count > 3u { row = eliminated(row, found[3], 3u); }
    return row;
}

// Choose the pivot of column k of a strip. An invocation touches only its own rows of the matrix.
fn pivot(thread: u32, at: u32, strip: u32, found: mat4x4f, k: u32) -> vec4f {
    var best = 0u;
    var candidate = vec4f(0.0);
    for (var row = thread; row < sizes.height; row += THREADS) {
        let values = reduced(matrix[at + row], found, k);
        let key = select(key_of(values[k], row), 0u, used[row] != 0u);
        if key > best {
            best = key;
            candidate = values;
        }
    }
    let column = 4u * strip + k;
    atomicMax(&keys[column], best);
    workgroupBarrier();
    if best == atomicLoad(&keys[column]) {
        used[best & 0xffffu] = 1u;
        leads[column] = candidate;
    }
    workgroupBarrier();
    return leads[column];
}

@compute @workgroup_size(THREADS)
fn factor(@builtin(local_invocation_index) thread: u32) {
    if thread < WIDTH { atomicStore(&keys[thread], 0u); } // wgpu does not clear it
    if thread == 0u { shared_panel = progress.panel; }
    let panel = workgroupUniformLoad(&shared_panel);
    let first = panel * STRIPS * sizes.height;
    for (var strip = 0u; strip < STRIPS; strip++) {
        let at = first + strip * sizes.height;
        var found = mat4x4f();
        found[0] = pivot(thread, at, strip, found, 0u);
        found[1] = pivot(thread, at, strip, found, 1u);
        found[2] = pivot(thread, at, strip, found, 2u);
        found[3] = pivot(thread, at, strip, found, 3u);

        storageBarrier();
        let k = thread / STRIPS;
        let other = thread % STRIPS;
        if thread < 4u * STRIPS {
            let row = atomicLoad(&keys[4u * strip + k]) & 0xffffu;
            tops[k][other] = matrix[first + other * sizes.height + row];
        }
        workgroupBarrier();
        if thread < STRIPS { finish_tops(panel, strip, thread, found); }
        workgroupBarrier();

        for (var row = thread; row < sizes.height; row += THREADS) {
            if used[row] != 0u { continue; }
            let multipliers = reduced(matrix[at + row], found, 4u);
            matrix[at + row] = multipliers;
            for (var later = strip + 1u; later < STRIPS; later++) {
                let top = mat4x4f(tops[0][later], tops[1][later], tops[2][later], tops[3][later]);
                matrix[first + later * sizes.height + row] -= top * multipliers;
            }
        }
    }
    if thread < WIDTH { progress.pivots[thread] = atomicLoad(&keys[thread]) & 0xffffu; }
    if thread == 0u { progress.panel = panel + 1u; }
}

// The four new pivot rows in another strip of the panel: L before their own strip, and U after it.
fn finish_tops(panel: u32, strip: u32, other: u32, found: mat4x4f) {
    var rows = mat4x4f(tops[0][other], tops[1][other], tops[2][other], tops[3][other]);
    if other == strip { rows = found; }
    if other > strip {
        rows[1] -= found[1].x * rows[0];
        rows[2] -= found[2].x * rows[0] + found[2].y * rows[1];
        rows[3] -= found[3].x * rows[0] + found[3].y * rows[1] + found[3].z * rows[2];
    }
    for (var k = 0u; k < 4u; k++) {
        let turn = 4u * strip + k;
        tops[k][other] = rows[k];
        upper[(panel * WIDTH + turn) * (sizes.strips + 1u) + panel * STRIPS + other] = rows[k];
        for (var n = 0u; n < 4u; n++) { progress.lower[turn][4u * other + n] = rows[k][n]; }
    }
}

// A tile is 256 rows of 8 strips, and each invocation keeps one row of it.
const TILE = 256u;
var<workgroup> tile_top: array<array<vec4f, STRIPS>, WIDTH>;
var<workgroup> tile_lower: array<array<f32, WIDTH>, WIDTH>;

@compute @workgroup_size(TILE)
fn update(@builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) group: vec3u) {
    let panel = progress.panel - 1u;
    let first = (panel + 1u + group.y) * STRIPS;

    // Every tile finds its own columns of U, by forward substitution in the pivot rows.
    let k = thread / STRIPS;
    let own = thread % STRIPS;
    let strip = min(first + own, sizes.strips);
    var top = matrix[strip * sizes.height + progress.pivots[k]];
    for (var n = 4u * own; n < 4u * own + 4u; n++) { tile_lower[k][n] = progress.lower[k][n]; }
    for (var j = 0u; j < WIDTH; j++) {
        if k == j { tile_top[k][own] = top; }
        workgroupBarrier();
        if k > j { top -= tile_lower[k][j] * tile_top[j][own]; }
    }
    if group.x == 0u && first + own <= sizes.strips {
        upper[(panel * WIDTH + k) * (sizes.strips + 1u) + strip] = top;
    }

    let row = group.x * TILE + thread;
    if row >= sizes.height || used[row] != 0u { return; }
    let at = panel * STRIPS * sizes.height + row;
    let h = sizes.height;
    let left = mat4x4f(matrix[at], matrix[at + h], matrix[at + 2u * h], matrix[at + 3u * h]);
    let right = mat4x4f(
        matrix[at + 4u * h], matrix[at + 5u * h], matrix[at + 6u * h], matrix[at + 7u * h],
    );
    for (var n = 0u; n < min(STRIPS, sizes.strips + 1u - first); n++) {
        matrix[(first + n) * h + row] -= half_product(0u, n, left) + half_product(16u, n, right);
    }
}

fn tile_block(j: u32, n: u32) -> mat4x4f {
    return mat4x4f(tile_top[j][n], tile_top[j + 1u][n], tile_top[j + 2u][n], tile_top[j + 3u][n]);
}

fn half_product(j: u32, n: u32, multipliers: mat4x4f) -> vec4f {
    return tile_block(j, n) * multipliers[0] + tile_block(j + 4u, n) * multipliers[1]
        + tile_block(j + 8u, n) * multipliers[2] + tile_block(j + 12u, n) * multipliers[3];
}

// So many that no invocation's loops pass the 65,535 turns that Mesa 22 allows.
const PANELS_A_DISPATCH = 32u;
override LANES: u32 = THREADS / WIDTH;
var<workgroup> partial: array<f32, THREADS>;
var<workgroup> known: array<f32, WIDTH>;

@compute @workgroup_size(THREADS)
fn substitute(@builtin(local_invocation_index) thread: u32) {
    if thread == 0u { shared_panel = progress.panel; }
    let left = workgroupUniformLoad(&shared_panel);
    let last = left - min(left, PANELS_A_DISPATCH);
    let k = thread / LANES;
    let lane = thread % LANES;
    for (var panel = left; panel > last; panel--) {
        let unknown = (panel - 1u) * WIDTH + k;
        let row = unknown * (sizes.strips + 1u);
        var sum = 0.0;
        for (var strip = panel * STRIPS + lane; strip < sizes.strips; strip += LANES) {
            let n = 4u * strip;
            let x = vec4f(solution[n], solution[n + 1u], solution[n + 2u], solution[n + 3u]);
            sum += dot(upper[row + strip], x);
        }
        partial[thread] = sum;
        if lane < STRIPS { tile_top[k][lane] = upper[row + (panel - 1u) * STRIPS + lane]; }
        workgroupBarrier();
        var rest = 0.0;
        if lane == 0u {
            for (var n = 0u; n < LANES; n++) { rest -= partial[thread + n]; }
            rest += upper[row + sizes.strips].x;
        }
        for (var j = WIDTH - 1u; j < WIDTH; j--) {
            let entry = tile_top[k][j / 4u][j % 4u];
            if lane == 0u && k == j {
                known[j] = select(rest / entry, 0.0, abs(entry) < 1e-30);
                solution[unknown] = known[j];
                solution[4u * sizes.strips + unknown] = entry;
            }
            workgroupBarrier();
            rest -= entry * known[j];
        }
        storageBarrier();
    }
    if thread == 0u { progress.panel = last; }
}
