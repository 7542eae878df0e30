// Many leapfrog steps of a Kirchhoff plate in one dispatch, second order in space and time.
// solvers/plate/grid/setup.py has the equations, and tiles.py the tables.
//
// w        displacement; d is its increment over the last step
// band     the nodes near an edge or a pin, which have sparse rows in place of the stencil
// run      four weights of a row, for one line of one block
// plane    a vec4 for each block of the tile, in workgroup memory

#include blocks

override HAS_BAND: bool = false;
override FORCE_CAPACITY: i32 = 0;
override TILE_SIZE: i32 = BLOCKS * select(8, 10, HAS_BAND);
override SUMS_SIZE: i32 = select(1, 16 * BLOCKS, HAS_BAND);

const REGULAR = 1u;
const MIRROR = 2u;
const BAND = 3u;
// Set in a node's kind if a row of the band reads it.
const IS_READ = 0x80808080u;

// Sizes are in blocks.
struct Grid {
    blocks: vec2i, halo: i32, stride: i32, band_rows: i32, band_offsets: i32,
    aspect: f32, bending: f32, viscosity: f32, pull: f32, friction: f32, ceiling: f32,
}
struct Batch { start: i32, stop: i32, steps_per_dispatch: i32, loads: i32 }
struct Load { box: vec4i, plane: vec3f, first: i32 }
struct Planes { w: vec3f, half: i32, d: vec3f }

@group(0) @binding(0) var<uniform> grid: Grid;
@group(0) @binding(1) var<uniform> batch: Batch;
// [w, d] twice over: a dispatch reads one half and writes the other.
@group(0) @binding(2) var<storage, read_write> state: array<vec4f>;
// A byte for each node.
@group(0) @binding(3) var<storage, read> kinds: array<u32>;
// The complement of the first step that blew up, or zero; then a clock for each tile.
@group(0) @binding(4) var<storage, read_write> clocks: array<atomic<u32>>;
// [w, d] at each record of the batch.
@group(0) @binding(5) var<storage, read_write> snapshots: array<vec4f>;
@group(0) @binding(6) var<storage, read> loads: array<Load>;
// The batch's forces by step and load; from FORCE_CAPACITY on, the footprints.
@group(0) @binding(7) var<storage, read> load_values: array<f32>;
// Where each tile's list starts and ends. Then the lists, whose entries are (row, its block in the
// tile, its node in the block + 16 x the plane of its w + 256 x its runs, the bits of its sum).
// From `band_offsets` on, the places of each row's first four runs, its second four, and so on.
@group(0) @binding(8) var<storage, read> band_indices: array<vec4i>;
// The weights of each row's first run, its second, and so on.
@group(0) @binding(9) var<storage, read> band_weights: array<vec4f>;
@group(0) @binding(10) var<uniform> rigid: Planes;

// Planes 0 to 3 have the edges of w, and 4 to 7 those of the moment, so that one barrier serves each
// exchange. The band also finds the lines of w in planes 3, 8, 9 and 2, and those of d in 4 to 7.
var<workgroup> tile: array<vec4f, TILE_SIZE>;
// The band's sums, by node of a block and then by block. They are scalars, because to write one part
// of a vec4 may be to write it all.
var<workgroup> sums: array<f32, SUMS_SIZE>;

fn put_lines(at: vec4i, u: mat4x4f) {
    tile[at.x] = u[0];
    tile[at.y] = u[1];
    tile[at.z] = u[2];
    tile[at.w] = u[3];
}

fn lines(at: vec4i) -> mat4x4f {
    return mat4x4f(tile[at.x], tile[at.y], tile[at.z], tile[at.w]);
}

// The right, left, top and bottom edges: what the blocks on those sides need.
fn edges_of(u: mat4x4f) -> mat4x4f {
    let x = transpose(u);
    return mat4x4f(x[3], x[0], u[3], u[0]);
}

// Differences come first: they are nearly exact, where a plain sum would lose a smooth mode's
// curvature to rounding.
fn second(before: vec4f, u: mat4x4f, after: vec4f) -> mat4x4f {
    let rise = u - mat4x4f(before, u[0], u[1], u[2]);
    return mat4x4f(rise[1], rise[2], rise[3], after - u[3]) - rise;
}

fn laplacian(u: mat4x4f, beyond: mat4x4f) -> mat4x4f {
    let across = transpose(second(beyond[0], transpose(u), beyond[1]));
    return across + grid.aspect * second(beyond[2], u, beyond[3]);
}

fn unpacked(word: u32) -> vec4u {
    return (vec4u(word) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(3u);
}

// One at the nodes of a kind, and zero elsewhere.
fn those(words: vec4u, kind: u32) -> mat4x4f {
    let own = vec4u(kind);
    return mat4x4f(
        vec4f(unpacked(words.x) == own), vec4f(unpacked(words.y) == own),
        vec4f(unpacked(words.z) == own), vec4f(unpacked(words.w) == own),
    );
}

// Four runs of a row. A place's lowest bit is set if it reads w, which is taken less the row's own.
struct Four { places: vec4i, weights: mat4x4f }

// Rows are padded with empty runs to a multiple of four.
fn four_of(entry: vec4i, n: i32) -> Four {
    if 4 * n >= (entry.z >> 8u) { return Four(); }
    let at = entry.x + grid.band_rows * (4 * n + vec4i(0, 1, 2, 3));
    return Four(
        band_indices[grid.band_offsets + n * grid.band_rows + entry.x],
        mat4x4f(band_weights[at.x], band_weights[at.y], band_weights[at.z], band_weights[at.w]),
    );
}

fn band_part(four: Four, block: i32, w: f32) -> vec4f {
    let own = select(vec4f(0.0), vec4f(w), (four.places & vec4i(1)) == vec4i(1));
    let u = lines(block + (four.places >> vec4u(1u)));
    let terms = times(four.weights, mat4x4f(u[0] - own.x, u[1] - own.y, u[2] - own.z, u[3] - own.w));
    return (terms[0] + terms[1]) + (terms[2] + terms[3]);
}

fn own_w(entry: vec4i) -> f32 {
    return tile[entry.y + ((entry.z >> 4u) & 15) * BLOCKS][entry.z & 3];
}

// Adds the runs from 4 x `first` on to those that are `known`.
fn finish_row(entry: vec4i, first: i32, w: f32, known: vec4f) {
    var sum = known;
    for (var n = first; 4 * n < (entry.z >> 8u); n++) {
        sum += band_part(four_of(entry, n), entry.y, w);
    }
    let total = (sum.x + sum.y) + (sum.z + sum.w) + bitcast<f32>(entry.w) * w;
    sums[entry.y + (entry.z & 15) * BLOCKS] = total;
}

// Of one line of a block.
fn band_sums(first: i32) -> vec4f {
    let at = first + BLOCKS * vec4i(0, 1, 2, 3);
    return vec4f(sums[at.x], sums[at.y], sums[at.z], sums[at.w]);
}

fn footprint(load: Load, node: vec2i) -> f32 {
    let at = node - load.box.xy;
    var value = dot(load.plane, vec3f(1.0, vec2f(node)));
    if all(at >= vec2i(0)) && all(at < load.box.zw) {
        value += load_values[FORCE_CAPACITY + load.first + at.y * load.box.z + at.x];
    }
    return value;
}

fn footprints(load: Load, node: vec2i) -> vec4f {
    return vec4f(
        footprint(load, node), footprint(load, node + vec2i(1, 0)),
        footprint(load, node + vec2i(2, 0)), footprint(load, node + vec2i(3, 0)),
    );
}

fn feels_a_load(node: vec2i) -> bool {
    for (var n = 0; n < batch.loads; n++) {
        let at = node - loads[n].box.xy;
        let is_under = all(at > vec2i(-4)) && all(at < loads[n].box.zw);
        if is_under || any(loads[n].plane != vec3f(0.0)) { return true; }
    }
    return false;
}

fn push(step: i32, node: vec2i) -> mat4x4f {
    var total = mat4x4f();
    for (var n = 0; n < batch.loads; n++) {
        let force = load_values[(step - batch.start) * batch.loads + n];
        if force != 0.0 {
            let load = loads[n];
            total += force * mat4x4f(
                footprints(load, node), footprints(load, node + vec2i(0, 1)),
                footprints(load, node + vec2i(0, 2)), footprints(load, node + vec2i(0, 3)),
            );
        }
    }
    return total;
}

// As bits, which put NaN and infinity above every number: `x != x` gets optimised away.
fn magnitudes(x: vec4f) -> vec4u {
    return bitcast<vec4u>(x) & vec4u(0x7fffffffu);
}

fn is_beyond(u: mat4x4f, ceiling: f32) -> bool {
    let most = max(max(magnitudes(u[0]), magnitudes(u[1])), max(magnitudes(u[2]), magnitudes(u[3])));
    return any(most > vec4u(bitcast<u32>(ceiling)));
}

fn keep_snapshot(at: vec4i, u: mat4x4f) {
    snapshots[at.x] = u[0];
    snapshots[at.y] = u[1];
    snapshots[at.z] = u[2];
    snapshots[at.w] = u[3];
}

@compute @workgroup_size(BLOCKS)
fn advance(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) index: u32,
) {
    let own = i32(index);
    let local = vec2i(own % WIDE, own / WIDE);
    let tile_index = i32(group.y * groups.x + group.x);
    let block = vec2i(group.xy) * (vec2i(WIDE, HIGH) - 2 * grid.halo) + local;
    let on_grid = all(block < grid.blocks);
    let is_owned = on_grid && is_in_core(local, grid.halo, group.xy, groups.xy);
    // Block 0 is in the margin, and so is always still.
    let line = grid.blocks.x;
    let at = select(0, 4 * block.y * line + block.x, on_grid);
    let size = 4 * line * grid.blocks.y;

    let clock = i32(atomicLoad(&clocks[1 + tile_index]));
    let words = vec4u(kinds[at], kinds[at + line], kinds[at + 2 * line], kinds[at + 3 * line]);
    var w = load_block(at + (clock & 1) * 2 * size, line);
    var d = load_block(at + (clock & 1) * 2 * size + size, line);
    let regular = those(words, REGULAR);
    let bending = grid.bending * (regular + those(words, BAND) + 2.0 * those(words, MIRROR));
    let has_band = any((words & (words >> vec4u(1u)) & vec4u(0x01010101u)) != vec4u(0u));
    let is_read = any((words & vec4u(IS_READ)) != vec4u(0u));
    let list = band_indices[tile_index].xy;

    let mine = own + BLOCKS * vec4i(0, 1, 2, 3);
    let theirs = blocks_around(local) + BLOCKS * vec4i(0, 1, 2, 3);
    let start = clock >> 1u;
    let stop = min(batch.stop, start + batch.steps_per_dispatch);
    var record = start / grid.stride + 1;
    // The rest loses its friction here, which changes it by no more than rounding does.
    let share = 1.0 - grid.friction;
    let gain = share * regular;
    if HAS_BAND && has_band {
        for (var n = 0; n < 16; n++) { sums[own + n * BLOCKS] = 0.0; }
    }
    let is_loaded = feels_a_load(4 * block);
    // The start of an invocation's first row stays in registers.
    let has_row = HAS_BAND && list.x + own < list.y;
    let row = select(vec4i(0), band_indices[select(0, list.x + own, has_row)], has_row);
    let held = array(four_of(row, 0), four_of(row, 1), four_of(row, 2));
    for (var step = start; step < stop; step++) {
        put_lines(mine, edges_of(w));
        if HAS_BAND && is_read {
            tile[own + 8 * BLOCKS] = w[1];
            tile[own + 9 * BLOCKS] = w[2];
            put_lines(mine + 4 * BLOCKS, d);
        }
        workgroupBarrier();
        let moment = grid.viscosity * d + grid.pull * w - times(bending, laplacian(w, lines(theirs)));
        if HAS_BAND {
            if has_row {
                let centre = own_w(row);
                let known = band_part(held[0], row.y, centre) + band_part(held[1], row.y, centre)
                    + band_part(held[2], row.y, centre);
                finish_row(row, 3, centre, known);
            }
            for (var n = list.x + own + BLOCKS; n < list.y; n += BLOCKS) {
                let entry = band_indices[n];
                finish_row(entry, 0, own_w(entry), vec4f(0.0));
            }
            workgroupBarrier();
        }
        put_lines(mine + 4 * BLOCKS, edges_of(moment));
        workgroupBarrier();
        var rest = times(gain, laplacian(moment, lines(theirs + 4 * BLOCKS))) - 2.0 * grid.friction * d;
        if HAS_BAND {
            if has_band {
                rest += share * mat4x4f(
                    band_sums(own), band_sums(own + 4 * BLOCKS),
                    band_sums(own + 8 * BLOCKS), band_sums(own + 12 * BLOCKS),
                );
            }
            workgroupBarrier();
        }
        if is_loaded {
            rest += times(gain + share * those(words, BAND), push(step, 4 * block));
        }
        d += rest;
        w += d;

        if step + 1 == record * grid.stride {
            if is_owned {
                let first = at + (record - batch.start / grid.stride - 1) * 2 * size;
                keep_snapshot(first + line * vec4i(0, 1, 2, 3), w);
                keep_snapshot(first + size + line * vec4i(0, 1, 2, 3), d);
            }
            record++;
        }
    }

    let half = 1 - (clock & 1);
    if is_owned {
        store_block(at + half * 2 * size, line, w);
        store_block(at + half * 2 * size + size, line, d);
        if is_beyond(d, grid.ceiling) { atomicMax(&clocks[0], ~u32(stop)); }
    }
    // Every invocation has read the clock before it moves on, even in a dispatch of no steps.
    workgroupBarrier();
    if own == 0 { atomicStore(&clocks[1 + tile_index], u32(2 * stop + half)); }
}

// Takes rigid motion, a + b i + c j, off w and off d. An invocation has one line of a block.
@compute @workgroup_size(8, 32)
fn subtract_planes(@builtin(global_invocation_id) id: vec3u) {
    if i32(id.x) >= grid.blocks.x || i32(id.y) >= 4 * grid.blocks.y { return; }
    let size = 4 * grid.blocks.x * grid.blocks.y;
    let at = i32(id.y) * grid.blocks.x + i32(id.x);
    let moves = vec4f(unpacked(kinds[at]) & vec4u(1u));
    let i = vec4f(4u * id.x + vec4u(0u, 1u, 2u, 3u));
    let j = f32(id.y);
    state[rigid.half * 2 * size + at] -= moves * (rigid.w.x + rigid.w.y * i + rigid.w.z * j);
    state[rigid.half * 2 * size + size + at] -= moves * (rigid.d.x + rigid.d.y * i + rigid.d.z * j);
}
