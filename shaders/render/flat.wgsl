// A field seen from above. The region's own triangles are filled with the field, interpolated by
// Catmull-Rom cubics, and the boundary is stroked over them with smooth edges.
// Positions are in metres from node (0, 0); sizes are in physical pixels.

struct View {
    center: vec2f, size: vec2f, spacing: vec2f, nodes: vec2i,
    pixels_per_metre: f32, pixel_ratio: f32, limit: f32,
}
struct Stroke { start: vec2f, end: vec2f, colour: vec3f, logical_width: f32 }

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage, read> corners: array<vec2f>;
@group(0) @binding(2) var<storage, read> values: array<f32>;
@group(0) @binding(3) var<storage, read> colours: array<vec4f, 256>;
@group(0) @binding(4) var<storage, read> strokes: array<Stroke>;

// Pixels from the middle of the target, with y up.
fn to_pixels(position: vec2f) -> vec2f {
    return (position - view.center) * view.pixels_per_metre;
}

fn to_clip(pixels: vec2f) -> vec4f {
    return vec4f(2.0 * pixels / view.size, 0.0, 1.0);
}

struct Filled { @builtin(position) clip: vec4f, @location(0) node: vec2f }

@vertex
fn fill_vertex(@builtin(vertex_index) n: u32) -> Filled {
    return Filled(to_clip(to_pixels(corners[n])), corners[n] / view.spacing);
}

fn catmull_rom(t: f32) -> vec4f {
    let a = vec4f(-0.5, 1.5, -1.5, 0.5);
    let b = vec4f(1.0, -2.5, 2.0, -0.5);
    return ((a * t + b) * t + vec4f(-0.5, 0.0, 0.5, 0.0)) * t + vec4f(0.0, 1.0, 0.0, 0.0);
}

fn four(first: i32) -> vec4f {
    return vec4f(values[first], values[first + 1], values[first + 2], values[first + 3]);
}

@fragment
fn fill_fragment(in: Filled) -> @location(0) vec4f {
    let cell = clamp(vec2i(floor(in.node)), vec2i(1), view.nodes - 3);
    let t = in.node - vec2f(cell);
    let nx = view.nodes.x;
    let first = (cell.y - 1) * nx + cell.x - 1;
    let patch_values = mat4x4f(four(first), four(first + nx), four(first + 2 * nx), four(first + 3 * nx));
    let value = dot(catmull_rom(t.x), patch_values * catmull_rom(t.y));
    return colours[u32(clamp(128.0 + 128.0 * value / view.limit, 0.0, 255.0))];
}

struct Stroked {
    @builtin(position) clip: vec4f,
    // Pixels along and across the segment, from its middle.
    @location(0) offset: vec2f,
    // Half its length and half its width.
    @location(1) @interpolate(flat) extent: vec2f,
    @location(2) @interpolate(flat) colour: vec3f,
}

@vertex
fn stroke_vertex(@builtin(vertex_index) n: u32, @builtin(instance_index) segment: u32) -> Stroked {
    let stroke = strokes[segment];
    let start = to_pixels(stroke.start);
    let end = to_pixels(stroke.end);
    let extent = 0.5 * vec2f(distance(start, end), stroke.logical_width * view.pixel_ratio);
    let along = (end - start) / max(2.0 * extent.x, 1e-6);
    // Corners 0, 1, 2 and 1, 2, 3 of a box round the segment and its caps.
    let corner = n - 2u * (n / 3u);
    let side = 2.0 * vec2f(f32(corner & 1u), f32(corner >> 1u)) - 1.0;
    let offset = side * (vec2f(extent.x, 0.0) + extent.y + 1.0);
    let pixels = 0.5 * (start + end) + offset.x * along + offset.y * vec2f(-along.y, along.x);
    return Stroked(to_clip(pixels), offset, extent, stroke.colour);
}

@fragment
fn stroke_fragment(in: Stroked) -> @location(0) vec4f {
    let away = length(vec2f(max(abs(in.offset.x) - in.extent.x, 0.0), in.offset.y));
    return vec4f(in.colour, clamp(in.extent.y + 0.5 - away, 0.0, 1.0));
}
