// Many leapfrog steps of a Kirchhoff plate in one dispatch, second order in space and time.
// solvers/plate/grid/setup.py has the equations, and tiles.py the tiling.
//
// w        displacement; d is its increment over the last step
// tile     the SIDE x SIDE nodes that one workgroup steps in its own memory; an invocation keeps
//          four nodes of one column in vec4s
// core     the part of a tile that is still right after the last step, and is written back
// band     the nodes near an edge or a pin, which have sparse rows in place of the stencil
// clock    2 x step + the half of `state` that is current. Each tile keeps its own, so that
//          successive dispatches need no new binding: that would double their cost in Python.

override SIDE: i32 = 64;
override HAS_BAND: bool = false;
override FORCE_CAPACITY: i32 = 0;
override AREA: i32 = SIDE * SIDE;

const REGULAR = 1u;
const MIRROR = 2u;
const BAND = 3u;

struct Grid {
    nx: i32, ny: i32, core: i32, halo: i32, stride: i32, band_rows: i32, band_offsets: i32,
    aspect: f32, bending: f32, viscosity: f32, pull: f32, friction: f32, ceiling: f32,
}
struct Batch { start: i32, stop: i32, steps_per_dispatch: i32, loads: i32 }
struct Load { box: vec4i, plane: vec3f, first: i32 }
struct Planes { w: vec3f, half: i32, d: vec3f }

@group(0) @binding(0) var<uniform> grid: Grid;
@group(0) @binding(1) var<uniform> batch: Batch;
// [w, d] twice over: a dispatch reads one half and writes the other.
@group(0) @binding(2) var<storage, read_write> state: array<f32>;
// A byte for each node.
@group(0) @binding(3) var<storage, read> kinds: array<u32>;
// The complement of the first step that blew up, or zero; then a clock for each tile.
@group(0) @binding(4) var<storage, read_write> clocks: array<atomic<u32>>;
// [w, d] at each record of the batch.
@group(0) @binding(5) var<storage, read_write> snapshots: array<f32>;
@group(0) @binding(6) var<storage, read> loads: array<Load>;
// The batch's forces by step and load; from FORCE_CAPACITY on, the footprints.
@group(0) @binding(7) var<storage, read> load_values: array<f32>;
// Where each tile's list starts; the lists, of (row, place in the tile); from `band_offsets` on,
// each row's count of runs, and then the offset in the tile of its first, second, ... run.
@group(0) @binding(8) var<storage, read> band_indices: array<i32>;
// Each row's sum, and then the weights of its first, second, ... run.
@group(0) @binding(9) var<storage, read> band_weights: array<vec4f>;
@group(0) @binding(10) var<uniform> planes: Planes;

var<workgroup> tile: array<f32, 2 * AREA>;

fn kind_of(node: i32) -> u32 {
    return (kinds[node >> 2u] >> (8u * u32(node & 3))) & 255u;
}

fn column(at: i32) -> vec4f {
    return vec4f(tile[at], tile[at + SIDE], tile[at + 2 * SIDE], tile[at + 3 * SIDE]);
}

fn put_column(at: i32, u: vec4f) {
    tile[at] = u.x;
    tile[at + SIDE] = u.y;
    tile[at + 2 * SIDE] = u.z;
    tile[at + 3 * SIDE] = u.w;
}

// `around` holds the places to the left, to the right, below and above. Differences come first:
// they are nearly exact, where a plain sum would lose a smooth mode's curvature to rounding.
fn laplacian(u: vec4f, around: vec4i) -> vec4f {
    let across = (column(around.x) - u) + (column(around.y) - u);
    let along = (vec4f(tile[around.z], u.xyz) - u) + (vec4f(u.yzw, tile[around.w]) - u);
    return across + grid.aspect * along;
}

// One run of a row, about the node at `at`. The tile holds w in its first half and d in its second.
fn band_run(run: i32, at: i32, w: f32) -> vec4f {
    let first = at + band_indices[grid.band_offsets + run];
    let values = vec4f(tile[first], tile[first + 1], tile[first + 2], tile[first + 3]);
    return band_weights[run] * (values - select(0.0, w, first < AREA));
}

// The row of an entry in the tile's list. Rows are padded with empty runs to a multiple of four.
fn band_row(entry: i32) -> f32 {
    let row = band_indices[entry];
    let at = band_indices[entry + 1];
    let w = tile[at];
    let next = grid.band_rows;
    let last = row + band_indices[grid.band_offsets + row] * next;
    var sum = vec4f(0.0);
    for (var run = row + next; run <= last; run += 4 * next) {
        sum += (band_run(run, at, w) + band_run(run + next, at, w))
            + (band_run(run + 2 * next, at, w) + band_run(run + 3 * next, at, w));
    }
    return (sum.x + sum.y) + (sum.z + sum.w) + band_weights[row].x * w;
}

fn footprint(load: Load, node: vec2i) -> f32 {
    let at = node - load.box.xy;
    var value = dot(load.plane, vec3f(1.0, vec2f(node)));
    if all(at >= vec2i(0)) && all(at < load.box.zw) {
        value += load_values[FORCE_CAPACITY + load.first + at.y * load.box.z + at.x];
    }
    return value;
}

fn push(step: i32, node: vec2i) -> vec4f {
    var total = vec4f(0.0);
    for (var n = 0; n < batch.loads; n++) {
        let force = load_values[(step - batch.start) * batch.loads + n];
        if force != 0.0 {
            let load = loads[n];
            total += force * vec4f(
                footprint(load, node), footprint(load, node + vec2i(0, 1)),
                footprint(load, node + vec2i(0, 2)), footprint(load, node + vec2i(0, 3)),
            );
        }
    }
    return total;
}

// Compared as bits, which put NaN and infinity above every number: `x != x` gets optimised away.
fn is_beyond(x: vec4f, ceiling: f32) -> vec4<bool> {
    return (bitcast<vec4u>(x) & vec4u(0x7fffffffu)) > vec4u(bitcast<u32>(ceiling));
}

@compute @workgroup_size(SIDE, SIDE / 4)
fn advance(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_id) id: vec3u,
) {
    let size = grid.nx * grid.ny;
    let tile_index = i32(group.y * groups.x + group.x);
    let invocation = i32(id.y) * SIDE + i32(id.x);
    let local = vec2i(id.xy) * vec2i(1, 4);
    let node = vec2i(group.xy) * grid.core + local;
    let at = local.y * SIDE + local.x;
    // On the tile's rim any place will do: what it gives is spoiled, or belongs to a still node.
    let around = at + select(
        vec4i(-1, 1, -SIDE, 4 * SIDE), vec4i(0), local.xxyy == vec4i(0, SIDE - 1, 0, SIDE - 4),
    );

    let rows = vec4i(0, 1, 2, 3);
    let on_grid = (node.y + rows < vec4i(grid.ny)) & vec4(node.x < grid.nx);
    // Node 0 is in the margin, and so is always still.
    let nodes = select(vec4i(0), (node.y + rows) * grid.nx + node.x, on_grid);
    let kind = vec4u(kind_of(nodes.x), kind_of(nodes.y), kind_of(nodes.z), kind_of(nodes.w));
    let is_band = kind == vec4u(BAND);
    let moves = (kind == vec4u(REGULAR)) | is_band;
    let bending = grid.bending * select(vec4f(moves), vec4f(2.0), kind == vec4u(MIRROR));
    let low = select(vec2i(grid.halo), vec2i(0), group.xy == vec2u(0));
    let high = select(vec2i(SIDE - grid.halo), vec2i(SIDE), group.xy == groups.xy - 1u);
    let owned = moves & vec4(local.x >= low.x && local.x < high.x)
        & (local.y + rows >= vec4i(low.y)) & (local.y + rows < vec4i(high.y));

    let clock = i32(atomicLoad(&clocks[1 + tile_index]));
    let source = nodes + (clock & 1) * 2 * size;
    var w = vec4f(state[source.x], state[source.y], state[source.z], state[source.w]);
    var d = vec4f(
        state[source.x + size], state[source.y + size], state[source.z + size], state[source.w + size],
    );

    // An invocation takes every (AREA / 4)th row of the tile's list: four at the very most.
    var entries = vec4i(0);
    var has_row = vec4(false);
    if HAS_BAND {
        entries = band_indices[tile_index] + 2 * (invocation + rows * (AREA / 4));
        has_row = entries < vec4i(band_indices[tile_index + 1]);
    }

    let start = clock >> 1u;
    let stop = min(batch.stop, start + batch.steps_per_dispatch);
    var record = start / grid.stride + 1;
    for (var step = start; step < stop; step++) {
        put_column(at, w);
        if HAS_BAND { put_column(AREA + at, d); }
        workgroupBarrier();
        let moment = grid.viscosity * d + grid.pull * w - bending * laplacian(w, around);
        if HAS_BAND {
            var sums = vec4f(0.0);
            for (var n = 0; n < 4 && has_row[n]; n++) { sums[n] = band_row(entries[n]); }
            // Once everyone has read w, its half of the tile carries the sums to the nodes' owners.
            workgroupBarrier();
            for (var n = 0; n < 4 && has_row[n]; n++) { tile[band_indices[entries[n] + 1]] = sums[n]; }
        }
        put_column(AREA + at, moment);
        workgroupBarrier();
        var rest = laplacian(moment, AREA + around);
        if HAS_BAND {
            rest = select(rest, column(at), is_band);
            workgroupBarrier();
        }
        if batch.loads > 0 { rest += push(step, node); }
        rest = select(vec4f(0.0), rest, moves);
        d += rest - grid.friction * (d + d + rest);
        w += d;

        if step + 1 == record * grid.stride {
            let to = nodes + (record - batch.start / grid.stride - 1) * 2 * size;
            if owned.x { snapshots[to.x] = w.x; snapshots[to.x + size] = d.x; }
            if owned.y { snapshots[to.y] = w.y; snapshots[to.y + size] = d.y; }
            if owned.z { snapshots[to.z] = w.z; snapshots[to.z + size] = d.z; }
            if owned.w { snapshots[to.w] = w.w; snapshots[to.w + size] = d.w; }
            record++;
        }
    }

    let half = 1 - (clock & 1);
    let to = nodes + half * 2 * size;
    if owned.x { state[to.x] = w.x; state[to.x + size] = d.x; }
    if owned.y { state[to.y] = w.y; state[to.y + size] = d.y; }
    if owned.z { state[to.z] = w.z; state[to.z + size] = d.z; }
    if owned.w { state[to.w] = w.w; state[to.w + size] = d.w; }
    if any(owned & is_beyond(d, grid.ceiling)) { atomicMax(&clocks[0], ~u32(stop)); }
    // Every invocation has read the clock before it moves on, even in a dispatch of no steps.
    storageBarrier();
    if invocation == 0 { atomicStore(&clocks[1 + tile_index], u32(2 * stop + half)); }
}

// Takes rigid motion, a + b i + c j, off w and off d.
@compute @workgroup_size(16, 16)
fn subtract_planes(@builtin(global_invocation_id) id: vec3u) {
    let size = grid.nx * grid.ny;
    let node = i32(id.y) * grid.nx + i32(id.x);
    if i32(id.x) >= grid.nx || i32(id.y) >= grid.ny { return; }
    if kind_of(node) != REGULAR && kind_of(node) != BAND { return; }
    let position = vec3f(1.0, vec2f(id.xy));
    state[planes.half * 2 * size + node] -= dot(planes.w, position);
    state[planes.half * 2 * size + size + node] -= dot(planes.d, position);
}
