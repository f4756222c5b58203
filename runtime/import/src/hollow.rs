//! Takes the core out of a solid that stands for a building with rooms in it.

use glam::Vec3;
use rubble_sim::geometry::Plane;

use crate::chunk::Chunk;
use crate::solid::Solid;

/// A chunk is hollowed if it has a core that is more than this many walls from the open air.
const CORE_WALLS: f32 = 2.0;

fn inset(plane: &Plane, depth_m: f32) -> Plane {
    Plane { offset: plane.offset - depth_m, ..*plane }
}

/// The walls of `wall_m` that are left of a chunk of `solid`, or none if it is too thin to be hollow.
pub(crate) fn walls(chunk: &Chunk, solid: &Solid, wall_m: f32) -> Option<Vec<Chunk>> {
    // A face that has a wall's thickness of the solid beyond all of it is between two rooms, and needs no wall.
    let faces = chunk.polytope.faces().zip(&chunk.planes).filter_map(|(face, plane)| {
        let corners: Vec<Vec3> = face.iter().map(|&corner| chunk.polytope.vertices()[usize::from(corner)]).collect();
        let middle = corners.iter().sum::<Vec3>() / corners.len() as f32;
        let mut beyond = corners.iter().flat_map(|corner| [0.0, 0.5, 0.9].map(|out| middle.lerp(*corner, out)));
        let area_m2: f32 =
            corners.windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0]).length()).sum();
        beyond.any(|point| !solid.contains(point + plane.normal * wall_m)).then_some((*plane, area_m2))
    });
    let mut exposed: Vec<(Plane, f32)> = faces.collect();
    exposed.iter().try_fold(chunk.polytope.clone(), |core, (plane, _)| core.clip(inset(plane, CORE_WALLS * wall_m)))?;
    exposed.sort_by(|a, b| b.1.total_cmp(&a.1));

    let (mut core, mut walls) = (chunk.clone(), Vec::new());
    for (plane, _) in exposed {
        // A bevel has little left behind it once the walls beside it have been taken.
        let wall = core.clip(inset(&plane, wall_m).flipped()).filter(|wall| wall.thinnest().1 > wall_m / 4.0);
        if let Some((wall, rest)) = wall.zip(core.clip(inset(&plane, wall_m))) {
            walls.push(wall);
            core = rest;
        }
    }
    Some(walls)
}
