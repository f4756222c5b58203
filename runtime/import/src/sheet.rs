//! Gives thickness to surfaces that have no inside: single faces, roofs of two slopes, the skin of a building.

use glam::Vec3;
use rubble_sim::geometry::Plane;

use crate::solid::Solid;
use crate::surface::{Face, Surface};

/// A face that leans further than this cosine from a panel is not a part of it.
const LEAST_ALIGNMENT: f32 = 0.5;
/// Panels that are flattened by no more than this still touch their neighbours, however thin they are.
const LEAST_FLATTENING_M: f32 = 0.012;

/// A slab behind each flat panel of a surface, as thick as `thickness_m` says for its material.
pub(crate) fn thicken(
    mut surface: Surface,
    tolerance_m: f32,
    thickness_m: &dyn Fn(Option<u32>) -> f32,
    kind: &dyn Fn(u32) -> usize,
) -> Vec<Solid> {
    let both_sides = surface.faces.len();
    surface.drop_repeats(true);
    // What was drawn from both sides has no back, and lies in the middle of its thickness.
    let behind = if 4 * surface.faces.len() <= 3 * both_sides { 0.5 } else { 1.0 };
    let mut slabs = Vec::new();
    for surface in surface.parts() {
        let facings: Vec<Vec3> = surface.faces.iter().map(|face| surface.facing(face)).collect();
        let mut seeds: Vec<usize> = (0..facings.len()).collect();
        seeds.sort_by(|&a, &b| facings[b].length_squared().total_cmp(&facings[a].length_squared()));
        let (neighbours, mut taken) = (surface.neighbours(), vec![false; facings.len()]);
        for seed in seeds {
            let Some(normal) = facings[seed].try_normalize().filter(|_| !taken[seed]) else { continue };
            let (first, mut stack, mut panel) = (surface.faces[seed], vec![seed], Vec::new());
            let (plane, thickness_m) =
                (Plane::through(surface.triangle(&first)[0], normal), thickness_m(first.material));
            let flat_m = tolerance_m.min(thickness_m / 2.0).max(LEAST_FLATTENING_M);
            while let Some(next) = stack.pop() {
                let face = surface.faces[next];
                let is_flat = surface.triangle(&face).iter().all(|&corner| plane.height(corner).abs() <= flat_m);
                let is_aligned = facings[next].dot(normal) >= LEAST_ALIGNMENT * facings[next].length();
                if is_flat
                    && is_aligned
                    && face.material.map(kind) == first.material.map(kind)
                    && !std::mem::replace(&mut taken[next], true)
                {
                    panel.push(face);
                    stack.extend(neighbours[next].iter().flatten().map(|neighbour| neighbour.0));
                }
            }
            slabs.extend(slab(surface.with_faces(panel.into_iter()), plane, thickness_m, behind));
        }
    }
    slabs
}

/// Flattens a panel on to its plane and extrudes it, with the share `behind` of its thickness behind that.
fn slab(mut panel: Surface, plane: Plane, thickness_m: f32, behind: f32) -> Option<Solid> {
    let (rim, count, material) = (panel.boundary(), panel.vertices.len() as u32, panel.faces.first()?.material);
    let rim_m: f32 =
        rim.iter().map(|edge| panel.vertices[edge[0] as usize].distance(panel.vertices[edge[1] as usize])).sum();
    // A strip is made no thicker than twice its width, or trim would come out at the far side of what it is on.
    let thickness_m = thickness_m.min(4.0 * panel.area_m2() / rim_m);
    let front = |corner: &Vec3| *corner - plane.normal * (plane.height(*corner) - (1.0 - behind) * thickness_m);
    panel.vertices = panel.vertices.iter().map(front).collect();
    panel.vertices.extend_from_within(..);
    panel.vertices[count as usize..].iter_mut().for_each(|corner| *corner -= plane.normal * thickness_m);
    let back = |&Face { corners: [a, b, c], .. }: &Face| [a + count, c + count, b + count];
    let sides = rim.iter().flat_map(|&[from, to]| [[to, from, from + count], [to, from + count, to + count]]);
    let added: Vec<Face> =
        panel.faces.iter().map(back).chain(sides).map(|corners| Face { corners, material }).collect();
    panel.faces.extend(added);
    Some(Solid::new(panel)).filter(|solid| solid.volume_m3 > 0.0)
}
