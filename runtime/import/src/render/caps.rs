//! Finds the part of a flat face that is inside the artist's shape, which is what a cut there has to close.
//!
//! The face is cut along every line in which the artist's surface crosses it, and each cell is then in or out as a whole.

use glam::Vec3;
use rubble_sim::geometry::Plane;

use super::polygon::{ON_PLANE_M, Polygon, grown};
use crate::model::Bounds;
use crate::solid::Solid;

/// Where a surface crosses a face, with the plane through that which has the surface's back inside.
#[derive(Clone, Copy)]
struct Crossing {
    ends: [Vec3; 2],
    wall: Plane,
}

impl Crossing {
    /// Where a convex polygon crosses a plane, if it does.
    fn of(polygon: &Polygon, plane: Plane) -> Option<Self> {
        let mut points = polygon.edges().filter_map(|[from, to]| {
            let (here, there) = (plane.height(from.at), plane.height(to.at));
            ((here > 0.0) != (there > 0.0)).then(|| from.at.lerp(to.at, here / (here - there)))
        });
        let ends = [points.next()?, points.next()?];
        let normal = polygon.facing().try_normalize()?.reject_from_normalized(plane.normal).try_normalize()?;
        Some(Self { ends, wall: Plane::through(ends[0], normal) })
    }

    /// What of it is well inside a plane.
    fn within(self, plane: Plane) -> Option<Self> {
        let ([from, to], [here, there]) = (self.ends, self.ends.map(|end| plane.height(end) + ON_PLANE_M));
        let cut = || from.lerp(to, here / (here - there));
        let ends = match (here < 0.0, there < 0.0) {
            (true, true) => self.ends,
            (true, false) => [from, cut()],
            (false, true) => [cut(), to],
            (false, false) => return None,
        };
        Some(Self { ends, ..self })
    }

    fn length_m(&self) -> f32 {
        self.ends[0].distance(self.ends[1])
    }
}

/// The cells of a face that no polygon of a surface crosses, each with whether it is behind the last one that cut it.
fn cells(face: Polygon, plane: Plane, surface: impl Iterator<Item = Polygon>) -> Vec<(Polygon, bool)> {
    let side = |[from, to]: [Vec3; 2]| Some(Plane::through(from, (to - from).cross(plane.normal).try_normalize()?));
    let edges = face.edges().map(|edge| edge.map(|corner| corner.at));
    let sides: Vec<Plane> = edges.filter(|[from, to]| from.distance(*to) > ON_PLANE_M).filter_map(side).collect();
    let on_face = |crossing: Crossing| sides.iter().try_fold(crossing, |rest, &side| rest.within(side));
    let crossings: Vec<Crossing> = surface.filter_map(|polygon| on_face(Crossing::of(&polygon, plane)?)).collect();
    let (mut stack, mut cells) = (vec![(face, crossings, true)], Vec::new());
    while let Some((cell, mut crossings, is_behind)) = stack.pop() {
        let longest = (0..crossings.len()).max_by(|&a, &b| crossings[a].length_m().total_cmp(&crossings[b].length_m()));
        let Some(Crossing { wall, .. }) = longest.map(|at| crossings.swap_remove(at)) else {
            cells.push((cell, is_behind));
            continue;
        };
        for (half, (side, is_behind)) in cell.split(wall).into_iter().zip([(wall, true), (wall.flipped(), false)]) {
            let own = || crossings.iter().filter_map(|crossing| crossing.within(side)).collect();
            stack.extend(half.map(|half| (half, own(), is_behind)));
        }
    }
    cells
}

/// The parts of a face that have a solid at `lift_m` in front of them.
pub(super) fn in_solid(face: Polygon, plane: Plane, lift_m: f32, solid: &Solid) -> impl Iterator<Item = Polygon> {
    let lift = plane.normal * lift_m;
    let near = solid.triangles_in(Bounds::of(face.points().map(|point| point + lift)));
    let cells = cells(face, grown(plane, lift_m), near.into_iter().map(Polygon::new));
    cells.into_iter().map(|cell| cell.0).filter(move |cell| solid.contains(cell.middle() + lift))
}

/// The parts of a face that are behind a sheet.
pub(super) fn behind_sheet(face: Polygon, plane: Plane, sheet: &[Polygon]) -> impl Iterator<Item = Polygon> {
    cells(face, plane, sheet.iter().cloned()).into_iter().filter_map(|(cell, is_behind)| is_behind.then_some(cell))
}
