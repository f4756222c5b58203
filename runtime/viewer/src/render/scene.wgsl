// Lighting is worked out in linear light and written as sRGB.

struct Globals {
    camera: mat4x4<f32>,
    sun_camera: mat4x4<f32>,
    // w: the distance at which the haze is thick.
    eye: vec4<f32>,
    // w: the width of a texel of the shadow map.
    to_sun: vec4<f32>,
    // w: the side of the grid's squares, or zero.
    right: vec4<f32>,
    // w: the height of the floor.
    up: vec4<f32>,
    // w: its brightness.
    flash: vec4<f32>,
    sky: vec4<f32>,
}

struct Placement { position: vec3<f32>, color: u32, rotation: vec4<f32> }

@group(0) @binding(0) var<uniform> globals: Globals;
@group(0) @binding(1) var<storage, read> placements: array<Placement>;
@group(0) @binding(2) var shadows: texture_depth_2d;
@group(0) @binding(3) var shadow_test: sampler_comparison;
@group(0) @binding(4) var textures: texture_2d_array<f32>;
@group(0) @binding(5) var filtering: sampler;

// What a face's surface can be besides a layer of the textures, as in `vertices.rs`.
const PLAIN = 0xFFFFFFFFu;
const CUT = 0xFFFFFFFEu;
const UNTEXTURED = 0xFFFFFFFDu;

fn turned(vector: vec3<f32>, rotation: vec4<f32>) -> vec3<f32> {
    let turn = 2.0 * cross(rotation.xyz, vector);
    return vector + rotation.w * turn + cross(rotation.xyz, turn);
}

fn placed(corner: vec3<f32>, slot: u32) -> vec3<f32> {
    let at = placements[slot];
    return select(at.position + turned(corner, at.rotation), vec3(0.0), at.color == 0u);
}

@vertex
fn shadow_vertex(@location(0) corner: vec3<f32>, @location(1) slot: u32) -> @builtin(position) vec4<f32> {
    return globals.sun_camera * vec4(placed(corner, slot), 1.0);
}

fn sunlight(point: vec3<f32>, normal: vec3<f32>) -> f32 {
    let seen = (globals.sun_camera * vec4(point + normal * 2.0 * globals.to_sun.w, 1.0)).xyz;
    let texel = 0.6 / vec2<f32>(textureDimensions(shadows));
    var lit = 0.0;
    for (var tap = 0; tap < 4; tap++) {
        let offset = vec2(f32(tap & 1), f32(tap >> 1u)) * 2.0 - 1.0;
        lit += textureSampleCompareLevel(shadows, shadow_test, seen.xy * vec2(0.5, -0.5) + 0.5 + offset * texel, max(seen.z, 1e-4));
    }
    return select(lit / 4.0, 1.0, any(abs(seen.xy) > vec2(0.99)));
}

fn shade(color: vec3<f32>, point: vec3<f32>, normal: vec3<f32>) -> vec4<f32> {
    let sun = vec3(1.0, 0.94, 0.82) * 0.85 * max(dot(normal, globals.to_sun.xyz), 0.0) * sunlight(point, normal);
    let ambient = mix(vec3(0.13, 0.12, 0.11), vec3(0.28, 0.32, 0.40), normal.y * 0.5 + 0.5) * (1.0 + 0.2 * normal.x);
    let to_flash = globals.flash.xyz - point;
    let facing = 0.3 + 0.7 * max(dot(normal, normalize(to_flash + 1e-4)), 0.0);
    let flash = vec3(2.0, 1.2, 0.5) * facing * globals.flash.w / (dot(to_flash, to_flash) + 4.0);
    let lit = pow(pow(color, vec3(2.2)) * (sun + ambient + flash), vec3(1.0 / 2.2));
    let haze = 1.0 - exp(-pow(distance(point, globals.eye.xyz) / globals.eye.w, 2.0));
    return vec4(mix(lit, globals.sky.rgb, haze), 1.0);
}

struct Surface {
    @builtin(position) clip: vec4<f32>,
    // From the eye, which keeps its derivatives precise far from the origin.
    @location(0) sight: vec3<f32>,
    @location(1) @interpolate(flat) color: vec3<f32>,
}

struct Face {
    @builtin(position) clip: vec4<f32>,
    @location(0) point: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) uv: vec2<f32>,
    // a: the alpha below which its image is not drawn.
    @location(3) color: vec4<f32>,
    @location(4) @interpolate(flat) surface: u32,
}

@vertex
fn object_vertex(
    @location(0) corner: vec3<f32>,
    @location(1) slot: u32,
    @location(2) uv: vec2<f32>,
    @location(3) normal: vec4<f32>,
    @location(4) color: vec4<f32>,
    @location(5) surface: u32,
) -> Face {
    let point = placed(corner, slot);
    let own = unpack4x8unorm(placements[slot].color);
    let shown = select(surface, PLAIN, own.a > 0.75);
    let paint = select(color, vec4(own.rgb, 0.0), shown >= CUT);
    return Face(globals.camera * vec4(point, 1.0), point, turned(normal.xyz, placements[slot].rotation), uv, paint, shown);
}

// From 0 to 1, and the same over each unit square.
fn speckle(at: vec2<f32>) -> f32 {
    let cell = bitcast<vec2<u32>>(vec2<i32>(floor(at)));
    let mixed = (cell.x * 0x9E3779B1u) ^ (cell.y * 0x85EBCA77u);
    return f32(((mixed ^ (mixed >> 15u)) * 0x2C1B3C6Du) >> 24u) / 255.0;
}

@fragment
fn object_fragment(face: Face) -> @location(0) vec4<f32> {
    let is_textured = face.surface < UNTEXTURED;
    let texel = select(vec4(1.0), textureSample(textures, filtering, face.uv, select(0u, face.surface, is_textured)), is_textured);
    // A cut face is paler, with grains of 1.5 and 4 cm that fade out before they are smaller than a pixel.
    let pixel_m = length(fwidth(face.uv));
    let grain = (speckle(face.uv / 0.015) - 0.5) * saturate(1.0 - pixel_m / 0.03) + (speckle(face.uv / 0.04) - 0.5) * saturate(1.0 - pixel_m / 0.08);
    let inner = mix(face.color.rgb, vec3(0.9, 0.86, 0.78), 0.22) * (1.0 + 0.2 * grain);
    if texel.a < face.color.a {
        discard;
    }
    return shade(select(face.color.rgb * texel.rgb, inner, face.surface == CUT), face.point, normalize(face.normal));
}

fn quad(index: u32) -> vec2<f32> {
    return vec2(f32((0x0Eu >> index) & 1u), f32((0x1Cu >> index) & 1u)) * 2.0 - 1.0;
}

@vertex
fn ground_vertex(@builtin(vertex_index) index: u32) -> Surface {
    let corner = quad(index) * 3.0 * globals.eye.w;
    let sight = vec3(corner.x, globals.up.w - globals.eye.y, -corner.y);
    return Surface(globals.camera * vec4(sight + globals.eye.xyz, 1.0), sight, vec3(0.50, 0.52, 0.47));
}

@fragment
fn ground_fragment(surface: Surface) -> @location(0) vec4<f32> {
    let point = surface.sight + globals.eye.xyz;
    let squares = point.xz / max(globals.right.w, 1e-3);
    let pixels = abs(fract(squares + 0.5) - 0.5) / fwidth(squares);
    let line = (1.0 - min(min(pixels.x, pixels.y), 1.0)) * step(1e-3, globals.right.w);
    return shade(mix(surface.color, vec3(0.95), 0.7 * line), point, vec3(0.0, 1.0, 0.0));
}

struct Puff {
    @builtin(position) clip: vec4<f32>,
    @location(0) corner: vec2<f32>,
    @location(1) color: vec4<f32>,
    // A seed, and one for a chip.
    @location(2) shape: vec2<f32>,
    @location(3) height: f32,
}

@vertex
fn sprite_vertex(@builtin(vertex_index) index: u32, @location(0) sphere: vec4<f32>, @location(1) color: vec4<f32>, @location(2) shape: vec2<f32>) -> Puff {
    let corner = quad(index);
    let center = sphere.xyz + normalize(globals.eye.xyz - sphere.xyz) * 0.5 * sphere.w;
    let point = center + (globals.right.xyz * corner.x + globals.up.xyz * corner.y) * sphere.w;
    return Puff(globals.camera * vec4(point, 1.0), corner, color, shape, (point.y - globals.up.w) / sphere.w);
}

@fragment
fn sprite_fragment(puff: Puff) -> @location(0) vec4<f32> {
    let angle = atan2(puff.corner.y, puff.corner.x + 1e-6) + puff.shape.x * 40.0;
    let radius = length(puff.corner);
    let edge = radius * (1.2 + radius * (0.12 * sin(3.0 * angle) + 0.08 * sin(5.0 * angle + puff.shape.x * 90.0)));
    // Smoke thins out toward the ground, which would otherwise cut it off in a straight line.
    let soft = (1.0 - smoothstep(0.1, 1.0, edge)) * smoothstep(0.0, 0.4, puff.height);
    return puff.color * select(soft, step(edge, 1.0), puff.shape.y > 0.5);
}
