//! Answers the simulation's queries about one shape with PhysX's geometry tests.

use glam::Vec3;
use rubble_physx::{Geometry, Placed};
use rubble_rigid::{Pose, Touch};
use rubble_sim::ShapeKey;
use rubble_sim::geometry::crossing;
use rubble_sim::pieces::{Collider, Rubble};
use rubble_sim::query::{NarrowPhase, PosedShape, SceneQuery};
use rubble_sim::structure::Structure;

use super::parts::{geometry, member_geometry, solid_geometry};
use crate::config::Config;

struct Shapes<'a> {
    structure: &'a Structure,
    rubble: &'a Rubble,
}

fn placed((shape, pose): PosedShape<'_>) -> Placed<'_> {
    Placed { geometry: geometry(shape), pose }
}

impl Shapes<'_> {
    /// A shape where it is, unless it is gone.
    fn find(&self, key: ShapeKey) -> Option<Placed<'_>> {
        let Self { structure, rubble } = *self;
        match key {
            ShapeKey::Ground => Some(Placed { geometry: Geometry::HalfSpace, pose: Pose::default() }),
            ShapeKey::Fixture(index) => {
                structure.fixtures.get(index).map(|fixture| placed((&fixture.form, fixture.pose)))
            }
            ShapeKey::Member(id) => {
                let pose = structure.located(id, rubble)?.pose;
                Some(Placed { geometry: member_geometry(structure.member(id)), pose })
            }
            ShapeKey::Piece(id) => {
                let row = rubble.row(id)?;
                Some(Placed { geometry: solid_geometry(rubble.piece[row].solid()?), pose: rubble.pose[row] })
            }
        }
    }
}

impl NarrowPhase for Shapes<'_> {
    fn raycast(&self, target: ShapeKey, origin: Vec3, direction: Vec3, reach_m: f32) -> Option<Touch> {
        // A piece's own planes are quicker than its hull, and need no cooking.
        if let ShapeKey::Piece(id) = target
            && let Some(row) = self.rubble.row(id)
            && let Some(solid) = self.rubble.piece[row].solid().filter(|solid| solid.collider == Collider::Hull)
        {
            let pose = self.rubble.pose[row];
            let inside =
                crossing(solid.half_spaces.planes(), pose.to_inner(origin), pose.rotation.conjugate() * direction)
                    .filter(|inside| inside.exit_m >= 0.0 && inside.enter_m <= reach_m)?;
            let distance_m = inside.enter_m.max(0.0);
            let normal = if distance_m > 0.0 { pose.rotation * inside.normal } else { -direction };
            return Some(Touch { distance_m, point: origin + direction * distance_m, normal });
        }
        self.find(target)?.raycast(origin, direction, reach_m)
    }

    fn sweep(&self, target: ShapeKey, shape: PosedShape<'_>, direction: Vec3, reach_m: f32) -> Option<Touch> {
        self.find(target)?.sweep(&placed(shape), direction, reach_m)
    }

    fn penetration(&self, target: ShapeKey, shape: PosedShape<'_>) -> Option<(Vec3, f32)> {
        self.find(target)?.penetration(&placed(shape))
    }

    fn overlaps(&self, target: ShapeKey, shape: PosedShape<'_>) -> bool {
        self.find(target).is_some_and(|target| target.overlaps(&placed(shape)))
    }
}

/// Lends `ask` the world's shapes. It needs no scene, so the solver may run meanwhile.
pub(crate) fn query<R>(
    config: &Config,
    structure: &Structure,
    rubble: &Rubble,
    ask: impl FnOnce(&SceneQuery<'_>) -> R,
) -> R {
    ask(&SceneQuery { structure, rubble, narrow_phase: &Shapes { structure, rubble }, flat_ground: config.flat_ground })
}
