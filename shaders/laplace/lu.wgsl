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
struct Progress { panel: u32, pivots: array<u32, WIDTH>, lower: array<array<vec4f, STRIPS>, WIDTH> }

@group(0) @binding(0) var<uniform> sizes: Sizes;
@group(0) @binding(1) var<storage, read_write> matrix: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> upper: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> used: array<u32>;
@group(0) @binding(4) var<storage, read_write> progress: Progress;
// The unknowns, and after them U's diagonal.
@group(0) @binding(5) var<storage, read_write> solution: array<f32>;

var<workgroup> shared_panel: u32;
// Several for each column, because atomics on one address wait for one another.
const BINS = 8u;
var<workgroup> keys: array<atomic<u32>, BINS * WIDTH>;
var<workgroup> chosen: array<u32, WIDTH>;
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

// An invocation's first four rows of a strip stay in registers. Any more are read each time.
struct Held { rows: vec4u, is_free: vec4<bool>, values: mat4x4f }

fn load_rows(at: vec4u) -> mat4x4f {
    return mat4x4f(matrix[at.x], matrix[at.y], matrix[at.z], matrix[at.w]);
}

fn store_rows(at: vec4u, held: Held) {
    if held.is_free.x { matrix[at.x] = held.values[0]; }
    if held.is_free.y { matrix[at.y] = held.values[1]; }
    if held.is_free.z { matrix[at.z] = held.values[2]; }
    if held.is_free.w { matrix[at.w] = held.values[3]; }
}

// Choose the pivot of column k of a strip. An invocation touches only its own rows of the matrix.
fn pivot(thread: u32, at: u32, strip: u32, held: ptr<function, Held>, found: mat4x4f, k: u32) -> vec4f {
    let v = (*held).values;
    let sizes_here = bitcast<vec4u>(transpose(v)[k]) & vec4u(0x7fff0000u);
    let own = select(vec4u(0u), vec4u(0x80000000u) | sizes_here | (*held).rows, (*held).is_free);
    var best = max(max(own.x, own.y), max(own.z, own.w));
    let low = select(v[1], v[0], best == own.x);
    var candidate = select(select(v[3], v[2], best == own.z), low, best == max(own.x, own.y));
    for (var row = thread + 4u * THREADS; row < sizes.height; row += THREADS) {
        let values = reduced(matrix[at + row], found, k);
        let key = select(key_of(values[k], row), 0u, used[row] != 0u);
        if key > best {
            best = key;
            candidate = values;
        }
    }
    let column = 4u * strip + k;
    atomicMax(&keys[BINS * column + thread % BINS], best);
    workgroupBarrier();
    let winner = max(most_of_four(BINS * column), most_of_four(BINS * column + 4u));
    if best == winner {
        used[best & 0xffffu] = 1u;
        chosen[column] = best & 0xffffu;
        leads[column] = candidate;
    }
    workgroupBarrier();
    let lead = leads[column];
    (*held).is_free &= own != vec4u(winner);
    (*held).values = mat4x4f(
        eliminated(v[0], lead, k), eliminated(v[1], lead, k),
        eliminated(v[2], lead, k), eliminated(v[3], lead, k),
    );
    return lead;
}

fn most_of_four(at: u32) -> u32 {
    let low = max(atomicLoad(&keys[at]), atomicLoad(&keys[at + 1u]));
    return max(low, max(atomicLoad(&keys[at + 2u]), atomicLoad(&keys[at + 3u])));
}

fn top_of(strip: u32) -> mat4x4f {
    return mat4x4f(tops[0][strip], tops[1][strip], tops[2][strip], tops[3][strip]);
}

@compute @workgroup_size(THREADS)
fn factor(@builtin(local_invocation_index) thread: u32) {
    if thread < BINS * WIDTH { atomicStore(&keys[thread], 0u); } // wgpu does not clear it
    if thread == 0u { shared_panel = progress.panel; }
    let panel = workgroupUniformLoad(&shared_panel);
    let first = panel * STRIPS * sizes.height;
    let wanted = thread + THREADS * vec4u(0u, 1u, 2u, 3u);
    let rows = min(wanted, vec4u(sizes.height - 1u));
    let marks = vec4u(used[rows.x], used[rows.y], used[rows.z], used[rows.w]);
    var held = Held(rows, (rows == wanted) & (marks == vec4u(0u)), load_rows(first + rows));
    for (var strip = 0u; strip < STRIPS; strip++) {
        let at = first + strip * sizes.height;
        var found = mat4x4f();
        found[0] = pivot(thread, at, strip, &held, found, 0u);
        found[1] = pivot(thread, at, strip, &held, found, 1u);
        found[2] = pivot(thread, at, strip, &held, found, 2u);
        found[3] = pivot(thread, at, strip, &held, found, 3u);

        storageBarrier();
        if thread < STRIPS { finish_tops(panel, strip, thread, found); }
        workgroupBarrier();

        // The next strip comes last, and so is left in `held`.
        let multipliers = held.values;
        store_rows(at + rows, held);
        for (var later = STRIPS - 1u; later > strip; later--) {
            let there = first + later * sizes.height + rows;
            held.values = load_rows(there) - top_of(later) * multipliers;
            store_rows(there, held);
        }
        for (var row = thread + 4u * THREADS; row < sizes.height; row += THREADS) {
            if used[row] != 0u { continue; }
            let own = reduced(matrix[at + row], found, 4u);
            matrix[at + row] = own;
            for (var later = strip + 1u; later < STRIPS; later++) {
                matrix[first + later * sizes.height + row] -= top_of(later) * own;
            }
        }
    }
    if thread < WIDTH { progress.pivots[thread] = chosen[thread]; }
    if thread == 0u { progress.panel = panel + 1u; }
}

// The four new pivot rows in another strip of the panel: L before their own strip, and U after it.
fn finish_tops(panel: u32, strip: u32, other: u32, found: mat4x4f) {
    let n = 4u * strip;
    let pivots = vec4u(chosen[n], chosen[n + 1u], chosen[n + 2u], chosen[n + 3u]);
    var rows = load_rows((panel * STRIPS + other) * sizes.height + pivots);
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
        progress.lower[turn][other] = rows[k];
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
    for (var n = 0u; n < 4u; n++) { tile_lower[k][4u * own + n] = progress.lower[k][own][n]; }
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
    let left = load_rows(at + h * vec4u(0u, 1u, 2u, 3u));
    let right = load_rows(at + h * vec4u(4u, 5u, 6u, 7u));
    if first == sizes.strips {
        matrix[first * h + row] -= product(0u, left, right);
        return;
    }
    // Four loads at once: after a store, the next load would have to wait.
    for (var n = 0u; n < STRIPS; n += 4u) {
        let there = (first + n + vec4u(0u, 1u, 2u, 3u)) * h + row;
        let old = load_rows(there);
        matrix[there.x] = old[0] - product(n, left, right);
        matrix[there.y] = old[1] - product(n + 1u, left, right);
        matrix[there.z] = old[2] - product(n + 2u, left, right);
        matrix[there.w] = old[3] - product(n + 3u, left, right);
    }
}

fn tile_block(j: u32, n: u32) -> mat4x4f {
    return mat4x4f(tile_top[j][n], tile_top[j + 1u][n], tile_top[j + 2u][n], tile_top[j + 3u][n]);
}

fn half_product(j: u32, n: u32, multipliers: mat4x4f) -> vec4f {
    return tile_block(j, n) * multipliers[0] + tile_block(j + 4u, n) * multipliers[1]
        + tile_block(j + 8u, n) * multipliers[2] + tile_block(j + 12u, n) * multipliers[3];
}

fn product(n: u32, left: mat4x4f, right: mat4x4f) -> vec4f {
    return half_product(0u, n, left) + half_product(16u, n, right);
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
