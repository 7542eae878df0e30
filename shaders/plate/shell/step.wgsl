// Von Karman dynamics of a shallow cap: one workgroup takes thousands of steps, with barriers
// between the stages. solvers/plate/shell/model.py has the equations, and scheme.py the step.
//
// lane       four neighbouring radii, as a vec4. The radial index runs fastest everywhere
// class      2 x kind + the parity of m, where the kind is cosine or sine and m = 2 h + parity
// page       one m's matrix between its modes and the radii; G is a page from radii to radii
// transform  one class's matrix between h and the angles of a quadrant
// spectra    three fields by class, h and lane
// ring       one field by class, angle and lane; `kept` is two more, and `twist` another
// moment     q, its first two differences, and the spectrum of K, kept before each of the gong's own steps

override THREADS: u32;
// Memory is one range of vec4s. So many of them are in the workgroup, and the rest in storage.
override NEAR: u32;
override LANES: u32;
override KINDS: u32;
override HALVES: u32;
override QUADRANT: u32;
override ORDERS: u32;
override MODES: u32;
// The most modes of one m; zero for a flat plate, whose modes are given nothing back.
override DEPTH: u32;
// One, or zero for a linear run.
override GAIN: f32;

override CLASSES = 2u * KINDS;
override SLOTS = KINDS * MODES;
override POINTS = QUADRANT * LANES;
override FIELD = CLASSES * HALVES * LANES;
override GRID = CLASSES * POINTS;
// The regions of memory. TWIST is always in storage.
const SPECTRA = 0u;
override RING = 3u * FIELD;
override KEPT = RING + GRID;
override TWIST = KEPT + 2u * GRID;
// In `tables`, after the pages by mode.
override BY_LANE = 3u * MODES * LANES;
override AIRY = 2u * BY_LANE;
override WAVES = AIRY + 4u * ORDERS * LANES * LANES;
// A dome's modes read one another while they are updated, so q then has two copies.
override OTHER = SLOTS * min(DEPTH, 1u);
override HELD = SLOTS + OTHER;

struct Span { first: u32, stop: u32, splits: u32, pushed: u32, pushes: u32, curvature: f32 }

@group(0) @binding(0) var<uniform> span: Span;
@group(0) @binding(1) var<storage, read> tables: array<vec4f>;
// The first mode of each m, and then the m of each mode.
@group(0) @binding(2) var<storage, read> starts: array<u32>;
// scheme.py's four rows by slot, and then the dome's matrix by column.
@group(0) @binding(3) var<storage, read> coefficients: array<f32>;
@group(0) @binding(4) var<storage, read> pushes: array<f32>;
// The five rows of stepping.py. Each slot is only ever touched by one invocation.
@group(0) @binding(5) var<storage, read_write> state: array<f32>;
@group(0) @binding(6) var<storage, read_write> moments: array<f32>;
@group(0) @binding(7) var<storage, read_write> far: array<vec4f>;

var<workgroup> near: array<vec4f, NEAR>;
var<workgroup> q: array<f32, HELD>;

// `region` is where a part of memory starts, and is a constant: the branch costs nothing.
fn take(region: u32, i: u32) -> vec4f {
    if region + 1u < NEAR { return near[region + i]; }
    return far[region + i];
}

fn put(region: u32, i: u32, value: vec4f) {
    if region + 1u < NEAR { near[region + i] = value; } else { far[region + i] = value; }
}

// It hides a loop's length. Unrolled, they take a software adapter a minute to compile.
fn upto(count: u32) -> u32 { return count + u32(span.splits == 0u); }

fn meet() {
    if NEAR < KEPT { storageBarrier(); }
    workgroupBarrier();
}

fn take_four(region: u32, i: u32) -> mat4x4f {
    return mat4x4f(
        take(region, i), take(region, i + LANES),
        take(region, i + 2u * LANES), take(region, i + 3u * LANES),
    );
}

fn table_four(i: u32, apart: u32) -> mat4x4f {
    return mat4x4f(tables[i], tables[i + apart], tables[i + 2u * apart], tables[i + 3u * apart]);
}

// Where a spectrum has an m of the first kind. The second is 2 x HALVES x LANES farther on.
fn row_of(m: u32) -> u32 { return ((m & 1u) * HALVES + (m >> 1u)) * LANES; }

fn hadamard(x: mat4x4f) -> mat4x4f {
    let y = mat4x4f(x[0] + x[1], x[0] - x[1], x[2] + x[3], x[2] - x[3]);
    return mat4x4f(y[0] + y[2], y[1] + y[3], y[0] - y[2], y[1] - y[3]);
}

fn times(x: mat4x4f, y: mat4x4f) -> mat4x4f {
    return mat4x4f(x[0] * y[0], x[1] * y[1], x[2] * y[2], x[3] * y[3]);
}

fn take_classes(region: u32, i: u32) -> mat4x4f {
    var x = mat4x4f(take(region, i), take(region, i + POINTS), vec4f(), vec4f());
    if KINDS == 2u {
        x[2] = take(region, i + 2u * POINTS);
        x[3] = take(region, i + 3u * POINTS);
    }
    return x;
}

fn put_classes(region: u32, i: u32, x: mat4x4f) {
    put(region, i, x[0]);
    put(region, i + POINTS, x[1]);
    if KINDS == 2u {
        put(region, i + 2u * POINTS, x[2]);
        put(region, i + 3u * POINTS, x[3]);
    }
}

// The tables outgrow the cache, so each pass of a loop asks for several of their rows at once.
// Those past the end are given no weight.
fn page_of(at: u32, apart: u32) -> mat3x4f {
    return mat3x4f(tables[at], tables[at + apart], tables[at + 2u * apart]);
}

fn add_mode(sums: ptr<function, array<mat3x4f, 2>>, n: u32, stop: u32, lane: u32, now: u32) {
    let own = min(n, stop - 1u);
    let page = page_of(own * LANES + lane, MODES * LANES);
    (*sums)[0] += page * (q[now + own] * f32(n < stop));
    if KINDS == 2u { (*sums)[1] += page * (q[now + MODES + own] * f32(n < stop)); }
}

// Three pages: A, B and C of each m, from its modes.
fn expand(thread: u32, now: u32) {
    for (var item = thread; item < 2u * HALVES * LANES; item += THREADS) {
        let m = item / LANES;
        let lane = item % LANES;
        let stop = starts[m + 1u];
        var sums = array<mat3x4f, 2>();
        for (var n = starts[m]; n < stop; n += 4u) {
            add_mode(&sums, n, stop, lane, now);
            add_mode(&sums, n + 1u, stop, lane, now);
            add_mode(&sums, n + 2u, stop, lane, now);
            add_mode(&sums, n + 3u, stop, lane, now);
        }
        put_fields(row_of(m) + lane, sums[0]);
        if KINDS == 2u { put_fields(row_of(m) + 2u * HALVES * LANES + lane, sums[1]); }
    }
}

fn put_fields(row: u32, x: mat3x4f) {
    put(SPECTRA, row, x[0]);
    put(SPECTRA, row + FIELD, x[1]);
    put(SPECTRA, row + 2u * FIELD, x[2]);
}

fn class_sum(field: u32, sort: u32, h: u32, point: u32) -> vec4f {
    let waves = WAVES + (((field / 2u) * CLASSES + sort) * (HALVES / 4u) + h / 4u) * QUADRANT;
    let x = take_four(SPECTRA, field * FIELD + (sort * HALVES + h) * LANES + point % LANES);
    return x * tables[waves + point / LANES];
}

// Four h of a transform outwards, in each class.
fn class_sums(field: u32, h: u32, point: u32) -> mat4x4f {
    var x = mat4x4f(class_sum(field, 0u, h, point), class_sum(field, 1u, h, point), vec4f(), vec4f());
    if KINDS == 2u {
        x[2] = class_sum(field, 2u, h, point);
        x[3] = class_sum(field, 3u, h, point);
    }
    return x;
}

// A transform outwards: one field's sum over h in each class, at one angle and lane.
fn synthesised(field: u32, point: u32) -> mat4x4f {
    var sums = mat4x4f();
    for (var h = 0u; h < upto(HALVES); h += 4u) { sums += class_sums(field, h, point); }
    return sums;
}

// Three transforms, and K in the ring.
fn stretch(thread: u32) {
    for (var point = thread; point < POINTS; point += THREADS) {
        var a = mat4x4f();
        var b = mat4x4f();
        var c = mat4x4f();
        for (var h = 0u; h < upto(HALVES); h += 4u) {
            a += class_sums(0u, h, point);
            b += class_sums(1u, h, point);
            c += class_sums(2u, h, point);
        }
        put_classes(KEPT, point, a);
        put_classes(KEPT, GRID + point, b);
        put_classes(TWIST, point, c);
        let C = hadamard(c);
        let squares = times(hadamard(a), hadamard(b)) - times(C, C);
        put_classes(RING, point, hadamard(squares * GAIN + hadamard(a + b) * span.curvature));
    }
}

// Transforms inwards, of `count` fields from the ring on, to the spectra from `first` on and round
// to the first. Each invocation has four radii by four h.
fn analyse(thread: u32, first: u32, count: u32) {
    let tiles = CLASSES * HALVES / 4u;
    for (var item = thread; item < count * tiles * LANES; item += THREADS) {
        let tile = item / LANES;
        let field = (first + tile / tiles) % 3u;
        let waves = WAVES + ((field / 2u) * tiles + tile % tiles) * QUADRANT;
        let column = tile / (HALVES / 4u) * POINTS + item % LANES;
        var sums = mat4x4f();
        for (var angle = 0u; angle < upto(QUADRANT); angle += 4u) {
            let x = take_four(RING, column + angle * LANES);
            sums += x * transpose(table_four(waves + angle, 1u));
        }
        let row = field * FIELD + 4u * (tile % tiles) * LANES + item % LANES;
        put(SPECTRA, row, sums[0]);
        put(SPECTRA, row + LANES, sums[1]);
        put(SPECTRA, row + 2u * LANES, sums[2]);
        put(SPECTRA, row + 3u * LANES, sums[3]);
    }
}

// Four radii's share of a page of G, for both kinds.
fn airy_part(item: u32, lane: u32) -> mat2x4f {
    let m = item / LANES;
    let own = min(lane, LANES - 1u);
    let G = table_four(AIRY + 4u * (m * LANES + own) * LANES + item % LANES, LANES);
    let K = mat2x4f(
        take(SPECTRA, row_of(m) + own), take(SPECTRA, row_of(m) + FIELD - 2u * HALVES * LANES + own),
    );
    return G * (K * f32(lane < LANES));
}

// One page: the Airy function in the second field, from K in the first.
fn airy(thread: u32) {
    for (var item = thread; item < ORDERS * LANES; item += THREADS) {
        var F = mat2x4f();
        for (var lane = 0u; lane < upto(LANES); lane += 4u) {
            F += airy_part(item, lane) + airy_part(item, lane + 1u);
            F += airy_part(item, lane + 2u) + airy_part(item, lane + 3u);
        }
        let row = FIELD + row_of(item / LANES) + item % LANES;
        put(SPECTRA, row, F[0]);
        if KINDS == 2u { put(SPECTRA, row + 2u * HALVES * LANES, F[1]); }
    }
}

fn keep_source(thread: u32, moment: u32) {
    for (var i = thread; i < FIELD; i += THREADS) {
        let K = take(SPECTRA, i);
        let at = moment + 3u * SLOTS + 4u * i;
        moments[at] = K.x;
        moments[at + 1u] = K.y;
        moments[at + 2u] = K.z;
        moments[at + 3u] = K.w;
    }
}

// One transform, and what then works on C, in the ring, and on A and B, in their places.
fn load(thread: u32) {
    for (var point = thread; point < POINTS; point += THREADS) {
        let c = take_classes(TWIST, point);
        let F = hadamard(synthesised(1u, point));
        put_classes(RING, point, hadamard(times(F, hadamard(c)) * (-2.0 * GAIN)));
        let A = hadamard(take_classes(KEPT, point));
        let B = hadamard(take_classes(KEPT, GRID + point));
        put_classes(KEPT, point, hadamard(times(F, B) * GAIN + F * span.curvature));
        put_classes(KEPT, GRID + point, hadamard(times(F, A) * GAIN + F * span.curvature));
    }
}

// Three transforms. If the ring is near and the kept fields are not, they go through it by turns.
fn analyse_loads(thread: u32) {
    let count = select(3u, 1u, NEAR == KEPT);
    for (var done = 0u; done < upto(3u); done += count) {
        for (var point = thread; point < POINTS && done > 0u; point += THREADS) {
            put_classes(RING, point, take_classes(KEPT, (done - 1u) * GRID + point));
        }
        meet();
        analyse(thread, 2u + done, count);
        meet();
    }
}

fn force_part(n: u32, row: u32, lane: u32) -> mat2x4f {
    let own = min(lane, LANES - 1u);
    let page = page_of(BY_LANE + own * MODES + n, LANES * MODES);
    let sine = row + FIELD - 2u * HALVES * LANES;
    return mat2x4f(weighed(page, row + own), weighed(page, sine + own)) * f32(lane < LANES);
}

// The triple page: the force on both kinds of one mode.
fn force(n: u32, now: u32) -> vec2f {
    let m = starts[2u * HALVES + 1u + n];
    var sums = mat2x4f();
    for (var lane = 0u; lane < upto(LANES); lane += 4u) {
        sums += force_part(n, row_of(m), lane) + force_part(n, row_of(m), lane + 1u);
        sums += force_part(n, row_of(m), lane + 2u) + force_part(n, row_of(m), lane + 3u);
    }
    var f = vec4f(1.0) * sums;
    if DEPTH > 0u {
        let first = now + starts[m];
        let count = starts[m + 1u] - starts[m];
        for (var p = 0u; p < count; p++) {
            let others = vec2f(q[first + p], q[first + p + SLOTS - MODES]);
            f += coefficients[4u * SLOTS + p * MODES + n] * others;
        }
    }
    return f;
}

fn weighed(page: mat3x4f, row: u32) -> vec4f {
    return page[0] * take(SPECTRA, row) + page[1] * take(SPECTRA, row + FIELD)
        + page[2] * take(SPECTRA, row + 2u * FIELD);
}

fn moment_of(step: u32) -> u32 { return step / span.splits * (3u * SLOTS + 4u * FIELD); }

fn update_slot(slot: u32, f: f32, step: u32, now: u32) {
    let was = q[now + slot];
    let v = state[SLOTS + slot];
    var moved = state[2u * SLOTS + slot];
    let given = state[3u * SLOTS + slot];
    let c = coefficients[2u * SLOTS + slot];
    var push = 0.0;
    if step - span.pushed < span.pushes { push = pushes[(step - span.pushed) * SLOTS + slot]; }
    let outer = push - coefficients[SLOTS + slot] * v;
    let change = c * f - coefficients[slot] * was + outer;
    if step % span.splits == 0u {
        moments[moment_of(step) + 2u * SLOTS + slot] = coefficients[3u * SLOTS + slot] * change;
        moments[moment_of(step) + slot] = was;
        moments[moment_of(step) + SLOTS + slot] = moved;
        moved = 0.0;
    }
    let next = v + change;
    let way = (next + v) / (2.0 * c);
    q[OTHER - now + slot] = was + next;
    state[SLOTS + slot] = next;
    state[2u * SLOTS + slot] = moved + next;
    state[3u * SLOTS + slot] = given + outer * way;
    if push != 0.0 { state[4u * SLOTS + slot] += abs(push * way); }
}

fn update(thread: u32, step: u32, now: u32) {
    for (var n = thread; n < MODES; n += THREADS) {
        let f = force(n, now);
        update_slot(n, f.x, step, now);
        if KINDS == 2u { update_slot(MODES + n, f.y, step, now); }
    }
}

@compute @workgroup_size(THREADS)
fn advance(@builtin(local_invocation_index) thread: u32) {
    for (var slot = thread; slot < SLOTS; slot += THREADS) { q[slot] = state[slot]; }
    var now = 0u;
    meet();
    for (var step = span.first; step < span.stop; step++) {
        expand(thread, now);
        meet();
        stretch(thread);
        meet();
        analyse(thread, 0u, 1u);
        meet();
        airy(thread);
        if step % span.splits == 0u { keep_source(thread, moment_of(step)); }
        meet();
        load(thread);
        analyse_loads(thread);
        update(thread, step, now);
        now = OTHER - now;
        meet();
    }
    for (var slot = thread; slot < SLOTS; slot += THREADS) { state[slot] = q[now + slot]; }
}
