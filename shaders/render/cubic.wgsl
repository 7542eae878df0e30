// Catmull-Rom interpolation between the nodes of a grid.
//
// node     a position in steps from node (0, 0)

fn cell_of(node: vec2f, nodes: vec2i) -> vec2i {
    return clamp(vec2i(floor(node)), vec2i(1), nodes - 3);
}

fn catmull_rom(t: f32) -> vec4f {
    let a = vec4f(-0.5, 1.5, -1.5, 0.5);
    let b = vec4f(1.0, -2.5, 2.0, -0.5);
    return ((a * t + b) * t + vec4f(-0.5, 0.0, 0.5, 0.0)) * t + vec4f(0.0, 1.0, 0.0, 0.0);
}

fn catmull_rom_slope(t: f32) -> vec4f {
    let a = vec4f(-1.5, 4.5, -4.5, 1.5);
    return (a * t + vec4f(2.0, -5.0, 4.0, -1.0)) * t + vec4f(-0.5, 0.0, 0.5, 0.0);
}

// Each texel of `plane` holds four neighbours in a row, from its own node on.
// Gives the value, and its change for each step in x and in y.
fn interpolate(plane: texture_2d<f32>, node: vec2f) -> vec3f {
    let cell = cell_of(node, vec2i(textureDimensions(plane)));
    let t = node - vec2f(cell);
    let rows = mat4x4f(
        textureLoad(plane, cell + vec2i(-1, -1), 0), textureLoad(plane, cell + vec2i(-1, 0), 0),
        textureLoad(plane, cell + vec2i(-1, 1), 0), textureLoad(plane, cell + vec2i(-1, 2), 0),
    );
    let along = rows * catmull_rom(t.y);
    let across = catmull_rom(t.x);
    return vec3f(
        dot(across, along), dot(catmull_rom_slope(t.x), along),
        dot(across, rows * catmull_rom_slope(t.y)),
    );
}
