// Tiles of blocks, which the time steppers of plates and of waves share. solvers/gpu/tiling.py
// plans the tiles. The including shader declares `state`, an array of vec4f.
//
// block    the 4 x 4 nodes that one invocation keeps in registers, as a matrix whose columns are
//          the grid's rows. Transposed, it lets one function serve both x and y.
// tile     the WIDE x HIGH blocks of a workgroup, which pass only their edges to one another.
// core     the part of a tile that is still right after the last step, and is written back.
// clock    2 x the step number + the half of `state` that is current. Each tile keeps its own, so
//          that dispatches need no new bind group, which would double their cost in Python.

override WIDE: i32 = 16;
override HIGH: i32 = 16;
// The invocations in a workgroup, which is one-dimensional: Mesa 22 lost some of the stores of a
// two-dimensional one that was 12 wide.
override BLOCKS: i32 = WIDE * HIGH;

// Returns the elementwise product of two blocks.
fn times(a: mat4x4f, b: mat4x4f) -> mat4x4f {
    return mat4x4f(a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]);
}

// Loads the block whose first row is state[at], and whose rows are `stride` apart.
fn load_block(at: i32, stride: i32) -> mat4x4f {
    return mat4x4f(state[at], state[at + stride], state[at + 2 * stride], state[at + 3 * stride]);
}

// Stores a block where `load_block` finds it.
fn store_block(at: i32, stride: i32, u: mat4x4f) {
    state[at] = u[0];
    state[at + stride] = u[1];
    state[at + 2 * stride] = u[2];
    state[at + 3 * stride] = u[3];
}

// Returns the indices within the tile of the blocks to the left, to the right, below and above.
// Beyond the tile's border it gives the block itself. Any would do, since what is read there
// affects only the halo or nodes that do not move.
fn blocks_around(local: vec2i) -> vec4i {
    let on_border = local.xxyy == vec4i(0, WIDE - 1, 0, HIGH - 1);
    return local.y * WIDE + local.x + select(vec4i(-1, 1, -WIDE, WIDE), vec4i(0), on_border);
}

// Returns whether a block is in its tile's core. A side on the grid's own border needs no halo.
fn is_in_core(local: vec2i, halo: i32, group: vec2u, groups: vec2u) -> bool {
    let low = select(vec2i(halo), vec2i(0), group == vec2u(0));
    let high = vec2i(WIDE, HIGH) - select(vec2i(halo), vec2i(0), group == groups - 1u);
    return all(local >= low) && all(local < high);
}
