// Bicubic Catmull-Rom interpolation between the nodes of a lattice (Catmull and Rom 1974).
//
// node     a position in units of the lattice's spacing, from node (0, 0)

// Returns the cell that holds `node`, or the nearest that has a full 4 × 4 stencil round it.
fn find_cell(node: vec2f, node_count: vec2i) -> vec2i {
    return clamp(vec2i(floor(node)), vec2i(1), node_count - 3);
}

// Returns the weights of nodes −1, 0, 1 and 2 at a fraction t of the way from node 0 to node 1.
fn catmull_rom(t: f32) -> vec4f {
    let a = vec4f(-0.5, 1.5, -1.5, 0.5);
    let b = vec4f(1.0, -2.5, 2.0, -0.5);
    return ((a * t + b) * t + vec4f(-0.5, 0.0, 0.5, 0.0)) * t + vec4f(0.0, 1.0, 0.0, 0.0);
}

// Returns the derivatives of those weights with respect to t.
fn catmull_rom_derivative(t: f32) -> vec4f {
    let a = vec4f(-1.5, 4.5, -4.5, 1.5);
    return (a * t + vec4f(2.0, -5.0, 4.0, -1.0)) * t + vec4f(-0.5, 0.0, 0.5, 0.0);
}

// Returns the value at `node`, and its derivatives in x and y per unit of spacing.
// Each texel of `plane` holds four neighbours in a row, from its own node on.
fn interpolate(plane: texture_2d<f32>, node: vec2f) -> vec3f {
    let cell = find_cell(node, vec2i(textureDimensions(plane)));
    let t = node - vec2f(cell);
    let stencil = mat4x4f(
        textureLoad(plane, cell + vec2i(-1, -1), 0),
        textureLoad(plane, cell + vec2i(-1, 0), 0),
        textureLoad(plane, cell + vec2i(-1, 1), 0),
        textureLoad(plane, cell + vec2i(-1, 2), 0),
    );
    let row = stencil * catmull_rom(t.y);
    let x_weights = catmull_rom(t.x);
    return vec3f(
        dot(x_weights, row),
        dot(catmull_rom_derivative(t.x), row),
        dot(x_weights, stencil * catmull_rom_derivative(t.y)),
    );
}
