// Many leapfrog steps of the wave tank in one dispatch, at second or fourth order.
// solvers/waves/operator.py and layer.py have the equations, and blocks.py the tables.
//
// p        pressure; d is its rise over the last step

#include blocks

override ORDER: i32 = 4;
override AVERAGES: bool = false;
override HAS_FRICTION: bool = false;
override HAS_DUCTS: bool = false;

// Sizes are in blocks, and offsets in vec4s.
struct Grid {
    blocks: vec2i, halo: i32, steps_per_dispatch: i32,
    half_size: i32, memory: i32, channels: i32, readings: i32,
    layer_blocks: i32, aspect: f32, forgetting: f32,
}
// Where a block's coefficients and memory are, and its first entry in each list.
struct Block { coefficients: i32, memory: i32, loads: i32, probes: i32 }
// Along one axis: the link before each node, and the link after the last.
struct Links { before: mat4x4f, last: vec4f }
// σ dt / 2 along one axis, in the same manner.
struct Damping { nodes: vec4f, before: vec4f, last: f32 }

@group(0) @binding(0) var<uniform> grid: Grid;
@group(0) @binding(1) var<uniform> batch_steps: i32;
// Twice over: p, d, the mean square if it is kept, and the memory of the blocks in the layer.
@group(0) @binding(2) var<storage, read_write> state: array<vec4f>;
@group(0) @binding(3) var<storage, read> blocks: array<Block>;
// The damping of each column of blocks, and of each row; which of their links are matched, in the
// low layer and in the high one; then coefficients; then entries, each a block of weights and (the
// channel or reading, whether the block has another).
@group(0) @binding(4) var<storage, read> tables: array<vec4f>;
@group(0) @binding(5) var<storage, read> pushes: array<f32>;
@group(0) @binding(6) var<storage, read_write> readings: array<f32>;
@group(0) @binding(7) var<storage, read_write> clocks: array<i32>;

// Two sets, used in turn, so that one barrier serves each exchange.
var<workgroup> edges: array<vec4f, 8 * BLOCKS>;
// One invocation alone touches the stored clock: a storage barrier would wait for every write.
var<workgroup> shared_clock: i32;

fn table_block(at: i32) -> mat4x4f {
    return mat4x4f(tables[at], tables[at + 1], tables[at + 2], tables[at + 3]);
}

fn load_memory(at: i32) -> Links {
    return Links(load_block(at, grid.layer_blocks), state[at + 4 * grid.layer_blocks]);
}

fn store_memory(at: i32, memory: Links) {
    store_block(at, grid.layer_blocks, memory.before);
    state[at + 4 * grid.layer_blocks] = memory.last;
}

fn next_entry(entry: i32) -> i32 {
    return select(0, entry + 5, tables[entry + 4].y != 0.0);
}

fn damping_at(at: i32) -> Damping {
    return Damping(tables[3 * at], tables[3 * at + 1], tables[3 * at + 2].x);
}

// `x` is transposed. Gives the edges of the blocks to the left, to the right, below and above.
fn exchange(turn: i32, own: i32, around: vec4i, x: mat4x4f, y: mat4x4f) -> mat4x4f {
    let at = turn * 4 * BLOCKS;
    edges[at + own] = x[3];
    edges[at + BLOCKS + own] = x[0];
    edges[at + 2 * BLOCKS + own] = y[3];
    edges[at + 3 * BLOCKS + own] = y[0];
    workgroupBarrier();
    let theirs = at + around + BLOCKS * vec4i(0, 1, 2, 3);
    return mat4x4f(edges[theirs.x], edges[theirs.y], edges[theirs.z], edges[theirs.w]);
}

fn differences(before: vec4f, u: mat4x4f, after: vec4f) -> Links {
    return Links(u - mat4x4f(before, u[0], u[1], u[2]), after - u[3]);
}

fn divergence(g: Links, rise: Links) -> mat4x4f {
    let flux = times(g.before, rise.before);
    return mat4x4f(flux[1], flux[2], flux[3], g.last * rise.last) - flux;
}

// What the layer adds to the differences along one axis. `other` is the damping across it.
fn stretching(rise: Links, memory: Links, along: Damping, other: vec4f, matched: Damping) -> Links {
    let a = along.before;
    let m = matched.before;
    let share = 1.0 / (1.0 + a);
    let excess = mat4x4f(m.x * other - a.x, m.y * other - a.y, m.z * other - a.z, m.w * other - a.w);
    let driven = times(excess, rise.before) + memory.before;
    return Links(
        mat4x4f(driven[0] * share.x, driven[1] * share.y, driven[2] * share.z, driven[3] * share.w),
        ((matched.last * other - along.last) * rise.last + memory.last) * (1.0 / (1.0 + along.last)),
    );
}

fn combined(a: Links, factor: f32, b: Links, sign: f32) -> Links {
    return Links(factor * a.before + sign * b.before, factor * a.last + sign * b.last);
}

fn damped(rest: vec4f, p: vec4f, d: vec4f, a: vec4f, b: f32, friction: vec4f) -> vec4f {
    let held = 2.0 * (a + b + friction) * d + 4.0 * b * (a * p);
    if HAS_FRICTION { return (rest - held) / ((1.0 + a) * (1.0 + b) + friction); }
    return (rest - held) * (1.0 / (1.0 + a)) * (1.0 / (1.0 + b));
}

// The greater of each node's two links.
fn widest(g: Links) -> mat4x4f {
    let a = g.before;
    return mat4x4f(max(a[0], a[1]), max(a[1], a[2]), max(a[2], a[3]), max(a[3], g.last));
}

// w is worked out here, to save its memory. The gain is stored negative where w is zero.
fn bend_of(signed_gain: vec4f, x: vec4f, y: vec4f) -> vec4f {
    return select(vec4f(0.0), 1.0 / (12.0 * max(x, y)), signed_gain > vec4f(0.0));
}

// G / 12 where the fourth-order terms apply.
fn foresight(gain: vec4f, bend: vec4f) -> vec4f {
    return select(vec4f(0.0), gain / 12.0, bend > vec4f(0.0));
}

@compute @workgroup_size(BLOCKS)
fn advance(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) index: u32,
) {
    let tile = vec2i(WIDE, HIGH);
    let own = i32(index);
    let local = vec2i(own % WIDE, own / WIDE);
    let around = blocks_around(local);
    let wanted = vec2i(group.xy) * (tile - 2 * grid.halo) + local;
    let place = min(wanted, grid.blocks - 1);
    let is_owned = all(wanted < grid.blocks) && is_in_core(local, grid.halo, group.xy, groups.xy);

    let tile_index = group.y * groups.x + group.x;
    let block = blocks[place.y * grid.blocks.x + place.x];
    if own == 0 { shared_clock = clocks[tile_index]; }
    let clock = workgroupUniformLoad(&shared_clock);
    let row = grid.blocks.x;
    let plane = 4 * row * grid.blocks.y;
    let node = 4 * row * place.y + place.x;
    let source = (clock & 1) * grid.half_size;
    var p = load_block(source + node, row);
    var d = load_block(source + plane + node, row);
    var mean = mat4x4f();
    if AVERAGES && is_owned { mean = load_block(source + 2 * plane + node, row); }

    let at = block.coefficients;
    let across = Links(table_block(at), tables[at + 4]);
    let up = Links(table_block(at + 5), tables[at + 9]);
    let stored = table_block(at + 10);
    let gain = mat4x4f(abs(stored[0]), abs(stored[1]), abs(stored[2]), abs(stored[3]));
    let widest_x = transpose(widest(across));
    let widest_y = widest(up);
    let bend = mat4x4f(
        bend_of(stored[0], widest_x[0], widest_y[0]), bend_of(stored[1], widest_x[1], widest_y[1]),
        bend_of(stored[2], widest_x[2], widest_y[2]), bend_of(stored[3], widest_x[3], widest_y[3]),
    );
    var friction = mat4x4f();
    if HAS_FRICTION { friction = table_block(at + 14); }
    let alpha = damping_at(place.x);
    let beta = damping_at(grid.blocks.x + place.y);
    var matched_x = Damping(vec4f(1.0), vec4f(1.0), 1.0);
    var matched_y = matched_x;
    if HAS_DUCTS {
        let side = vec2i(2 * place >= grid.blocks);
        matched_x = damping_at((1 + side.y) * grid.blocks.x + grid.blocks.y + place.x);
        matched_y = damping_at(3 * grid.blocks.x + (1 + side.x) * grid.blocks.y + place.y);
    }
    let is_layer = block.memory >= 0;
    var memory_x = Links();
    var memory_y = Links();
    if is_layer {
        let first = source + grid.memory + block.memory;
        memory_x = load_memory(first);
        memory_y = load_memory(first + 5 * grid.layer_blocks);
    }

    let start = clock >> 1u;
    let stop = min(batch_steps, start + grid.steps_per_dispatch);
    for (var step = start; step < stop; step++) {
        var ux = transpose(p);
        var uy = p;
        if ORDER == 4 {
            let near = exchange(0, own, around, ux, uy);
            let x = transpose(divergence(across, differences(near[0], ux, near[1])));
            let y = divergence(up, differences(near[2], uy, near[3]));
            let ahead = times(x + grid.aspect * y, mat4x4f(
                foresight(gain[0], bend[0]), foresight(gain[1], bend[1]),
                foresight(gain[2], bend[2]), foresight(gain[3], bend[3]),
            ));
            ux = transpose(p + (ahead - times(bend, x)));
            uy = p + (ahead - times(bend, y));
        }
        let near = exchange(select(step & 1, 1, ORDER == 4), own, around, ux, uy);
        var rise_x = differences(near[0], ux, near[1]);
        var rise_y = differences(near[2], uy, near[3]);
        if is_layer {
            let extra_x = stretching(rise_x, memory_x, alpha, beta.nodes, matched_x);
            let extra_y = stretching(rise_y, memory_y, beta, alpha.nodes, matched_y);
            memory_x = combined(extra_x, 2.0, memory_x, -1.0);
            memory_y = combined(extra_y, 2.0, memory_y, -1.0);
            rise_x = combined(rise_x, 1.0, extra_x, 1.0);
            rise_y = combined(rise_y, 1.0, extra_y, 1.0);
        }
        let force = transpose(divergence(across, rise_x)) + grid.aspect * divergence(up, rise_y);
        var rest = times(gain, force);
        for (var entry = block.loads; entry != 0; entry = next_entry(entry)) {
            let channel = i32(tables[entry + 4].x);
            rest += table_block(entry) * pushes[step * grid.channels + channel];
        }
        if is_layer || HAS_FRICTION {
            rest = mat4x4f(
                damped(rest[0], p[0], d[0], alpha.nodes, beta.nodes.x, friction[0]),
                damped(rest[1], p[1], d[1], alpha.nodes, beta.nodes.y, friction[1]),
                damped(rest[2], p[2], d[2], alpha.nodes, beta.nodes.z, friction[2]),
                damped(rest[3], p[3], d[3], alpha.nodes, beta.nodes.w, friction[3]),
            );
        }
        d += rest;
        p += d;
        if AVERAGES { mean += grid.forgetting * (times(p, p) - mean); }
        for (var entry = select(0, block.probes, is_owned); entry != 0; entry = next_entry(entry)) {
            let parts = times(table_block(entry), p);
            let reading = step * grid.readings + i32(tables[entry + 4].x);
            readings[reading] = dot((parts[0] + parts[1]) + (parts[2] + parts[3]), vec4f(1.0));
        }
    }

    let half = 1 - (clock & 1);
    let to = half * grid.half_size;
    if is_owned {
        store_block(to + node, row, p);
        store_block(to + plane + node, row, d);
        if AVERAGES { store_block(to + 2 * plane + node, row, mean); }
        if is_layer {
            let first = to + grid.memory + block.memory;
            store_memory(first, memory_x);
            store_memory(first + 5 * grid.layer_blocks, memory_y);
        }
    }
    if own == 0 { clocks[tile_index] = 2 * stop + half; }
}
