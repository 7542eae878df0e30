// A field seen from above, or as a lit surface, with its boundary stroked over it.
//
// flat     the region's own triangles, filled with the field
// surface  a regular mesh over the region's box, raised by the relief and cut out by the mask
// patch    a mark's triangles, laid over the flat field
// mask     all those triangles, drawn once into a texture that spans the box. Its alpha is 0
//          outside the region, and inside rises from a half with a mark's opacity.
//
// Positions are in metres from node (0, 0); sizes are in physical pixels.

#include render/cubic
#include arrays/curves

struct View {
    // To (x, y) in pixels from the middle with y up, and depth: all three times the fourth.
    to_pixels: mat4x4f,
    size: vec2f, spacing: vec2f, box_corner: vec2f, box_size: vec2f,
    // Towards the lamp, and halfway between the lamp and the eye.
    lamp: vec3f, pixel_ratio: f32, halfway: vec3f, mesh_columns: u32,
    low: f32, high: f32, curve: u32, parameter: f32,
    // Metres of height for each unit of relief, and the most height that is drawn.
    lift: f32, most_lift: f32, mesh_rows: u32,
    // How many bands the contours cut the colour bar into, and whether zero has a line.
    bands: f32, nodal: f32,
    // The relief that is drawn at no height; the layout's last node; and node (0, 0) and the
    // spacing of `values`.
    datum: f32, last_node: vec2f, values_grid: vec4f,
}
struct Corner { colour: vec4f, position: vec2f }
// A stroke with a negative colour takes one that stands out from the relief's.
struct Stroke { start: vec2f, end: vec2f, colour: vec3f, logical_width: f32 }

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage, read> corners: array<Corner>;
@group(0) @binding(2) var values: texture_2d<f32>;
@group(0) @binding(3) var colours: texture_2d<f32>;
@group(0) @binding(4) var<storage, read> strokes: array<Stroke>;
@group(0) @binding(5) var relief: texture_2d<f32>;
@group(0) @binding(6) var mask: texture_2d<f32>;
// A field's whole buffer. A grain is a place in the layout, as two unorm16.
@group(0) @binding(7) var<storage, read> grains: array<u32>;

// If a vertex shader branches on uniforms alone, Mesa 22 copies it for each frame and never frees the
// copy. So such a uniform is first combined with a zero that the compiler cannot foresee.
fn unknown_zero(index: u32) -> u32 {
    return index >> 31u;
}

fn to_clip(position: vec3f) -> vec4f {
    let pixels = view.to_pixels * vec4f(position, 1.0);
    return vec4f(2.0 * pixels.xy / view.size, pixels.zw);
}

// The height at a position, and its slopes in x and y.
fn raised(position: vec2f) -> vec3f {
    let found = view.lift * (interpolate(relief, position / view.spacing) - vec3f(view.datum, 0.0, 0.0));
    if !(abs(found.x) < view.most_lift) { return vec3f(sign(found.x) * view.most_lift, 0.0, 0.0); }
    return vec3f(found.x, found.yz / view.spacing);
}

// How much of a pixel a line covers where `level` is zero. It fades out on level ground.
fn line_at(level: f32, steepness: f32, logical_width: f32, faint: f32) -> f32 {
    let away = abs(level) / max(steepness, 1e-30);
    let covered = clamp(0.5 * logical_width * view.pixel_ratio + 0.5 - away, 0.0, 1.0);
    return covered * smoothstep(faint, 10.0 * faint, steepness);
}

fn node_of(position: vec2f) -> vec2f {
    return (position - view.values_grid.xy) / view.values_grid.zw;
}

fn colour_of(part: f32) -> vec3f {
    return textureLoad(colours, vec2i(i32(clamp(256.0 * part, 0.0, 255.0)), 0), 0).rgb;
}

fn ink_on(colour: vec3f) -> vec3f {
    return mix(vec3f(0.93), vec3f(0.08), smoothstep(0.25, 0.35, dot(colour, vec3f(0.3, 0.6, 0.1))));
}

fn painted(node: vec2f) -> vec3f {
    let found = interpolate(values, node);
    let part = shade(found.x, view.low, view.high, view.curve, view.parameter);
    let colour = colour_of(part);
    let change = length(vec2f(dot(found.yz, dpdx(node)), dot(found.yz, dpdy(node))));
    let band = part * view.bands;
    let band_change = length(vec2f(dpdx(band), dpdy(band)));
    let inner = f32(band > 0.5 && band < view.bands - 0.5);
    let contour = 0.5 * inner * line_at(band - round(band), band_change, 1.0, 1e-4);
    let range = view.high - view.low;
    let nodal = view.nodal * line_at(found.x / range, change / range, 1.8, 1e-6);
    return mix(colour, ink_on(colour), max(contour, nodal));
}

struct Flat { @builtin(position) clip: vec4f, @location(0) node: vec2f }

@vertex
fn flat_vertex(@builtin(vertex_index) n: u32) -> Flat {
    return Flat(to_clip(vec3f(corners[n].position, 0.0)), node_of(corners[n].position));
}

@fragment
fn flat_fragment(in: Flat) -> @location(0) vec4f {
    return vec4f(painted(in.node), 1.0);
}

struct Coloured { @builtin(position) clip: vec4f, @location(0) @interpolate(flat) colour: vec4f }

@vertex
fn patch_vertex(@builtin(vertex_index) n: u32) -> Coloured {
    return Coloured(to_clip(vec3f(corners[n].position, 0.0)), corners[n].colour);
}

@fragment
fn patch_fragment(in: Coloured) -> @location(0) vec4f {
    return in.colour;
}

@vertex
fn mask_vertex(@builtin(vertex_index) n: u32) -> Coloured {
    let part = (corners[n].position - view.box_corner) / view.box_size;
    return Coloured(vec4f(2.0 * part.x - 1.0, 1.0 - 2.0 * part.y, 0.0, 1.0), corners[n].colour);
}

@fragment
fn mask_fragment(in: Coloured) -> @location(0) vec4f {
    return vec4f(in.colour.rgb, 0.5 + 0.5 * in.colour.a);
}

struct Surface {
    @builtin(position) clip: vec4f, @location(0) part: vec2f, @location(1) slopes: vec2f,
}

@vertex
fn surface_vertex(@builtin(vertex_index) n: u32) -> Surface {
    let at = vec2u(n % view.mesh_columns, n / view.mesh_columns);
    let part = vec2f(at) / vec2f(vec2u(view.mesh_columns, view.mesh_rows) - 1u);
    let position = view.box_corner + part * view.box_size;
    let height = raised(position);
    return Surface(to_clip(vec3f(position, height.x)), part, height.yz);
}

@fragment
fn surface_fragment(in: Surface) -> @location(0) vec4f {
    let colour = painted(node_of(view.box_corner + in.part * view.box_size));
    let texels = vec2f(textureDimensions(mask));
    let coat = textureLoad(mask, vec2i(clamp(in.part * texels, vec2f(0.0), texels - 1.0)), 0);
    if coat.a < 0.25 { discard; }
    let normal = normalize(vec3f(-in.slopes, 1.0));
    let diffuse = 0.34 + 0.78 * max(dot(normal, view.lamp), 0.0);
    let gloss = 0.2 * pow(max(dot(normal, view.halfway), 1e-6), 48.0);
    return vec4f(mix(colour, coat.rgb, saturate(2.0 * coat.a - 1.004)) * diffuse + gloss, 1.0);
}

// One small triangle for each grain, whose number is its word in the buffer.
@vertex
fn grain_vertex(@builtin(vertex_index) n: u32) -> Coloured {
    let word = grains[n / 3u];
    let position = unpack2x16unorm(word) * view.last_node * view.spacing;
    var height = 0.0;
    if bitcast<f32>(bitcast<u32>(view.lift) ^ unknown_zero(n)) != 0.0 { height = raised(position).x; }
    let pixels = view.to_pixels * vec4f(position, height, 1.0);
    let corner = array(vec2f(-1.2, -0.7), vec2f(1.2, -0.7), vec2f(0.0, 1.4))[n % 3u];
    let middle = pixels.xyz / pixels.w;
    let clip = vec4f(2.0 * (middle.xy + view.pixel_ratio * corner) / view.size, middle.z - 0.004, 1.0);
    let shine = 0.78 + 0.22 * fract(f32(n / 3u % 1024u) * 0.618034);
    return Coloured(clip, vec4f(shine * vec3f(1.0, 0.96, 0.84), 1.0));
}

@fragment
fn grain_fragment(in: Coloured) -> @location(0) vec4f {
    return in.colour;
}

struct Stroked {
    @builtin(position) clip: vec4f,
    // Pixels along and across the segment, from its middle.
    @location(0) offset: vec2f,
    // Half its length and half its width.
    @location(1) @interpolate(flat) extent: vec2f,
    @location(2) @interpolate(flat) colour: vec3f,
}

fn stroke_end(position: vec2f) -> vec3f {
    let pixels = view.to_pixels * vec4f(position, raised(position).x, 1.0);
    return pixels.xyz / pixels.w;
}

@vertex
fn stroke_vertex(@builtin(vertex_index) n: u32, @builtin(instance_index) segment: u32) -> Stroked {
    let stroke = strokes[segment];
    let start = stroke_end(stroke.start);
    let end = stroke_end(stroke.end);
    let extent = 0.5 * vec2f(distance(start.xy, end.xy), stroke.logical_width * view.pixel_ratio);
    let along = select(vec2f(1.0, 0.0), (end.xy - start.xy) / (2.0 * extent.x), extent.x > 0.0);
    // Corners 0, 1, 2 and 1, 2, 3 of a box round the segment and its caps.
    let corner = n - 2u * (n / 3u);
    let side = 2.0 * vec2f(f32(corner & 1u), f32(corner >> 1u)) - 1.0;
    let offset = side * (vec2f(extent.x, 0.0) + extent.y + 1.0);
    let pixels = 0.5 * (start.xy + end.xy) + offset.x * along + offset.y * vec2f(-along.y, along.x);
    // A little nearer than the surface, which would otherwise hide half of it.
    let depth = min(start.z, end.z) - 0.004;
    var colour = stroke.colour;
    if colour.x < 0.0 {
        let value = interpolate(relief, 0.5 * (stroke.start + stroke.end) / view.spacing).x;
        let given = vec4u(bitcast<vec3u>(vec3f(view.low, view.high, view.parameter)), view.curve);
        let bits = given ^ vec4u(unknown_zero(segment));
        let scale = bitcast<vec3f>(bits.xyz);
        let under = colour_of(shade(value, scale.x, scale.y, bits.w, scale.z));
        colour = mix(under, ink_on(under), 0.7);
    }
    return Stroked(vec4f(2.0 * pixels / view.size, depth, 1.0), offset, extent, colour);
}

@fragment
fn stroke_fragment(in: Stroked) -> @location(0) vec4f {
    let away = length(vec2f(max(abs(in.offset.x) - in.extent.x, 0.0), in.offset.y));
    let covered = clamp(in.extent.y + 0.5 - away, 0.0, 1.0);
    // Caps overlap their neighbours, and soft ones would add up to beads. A corner has its own dot.
    let is_cap = abs(in.offset.x) > in.extent.x && in.extent.x > 0.0;
    return vec4f(in.colour, select(covered, floor(covered), is_cap));
}
