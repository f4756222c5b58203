//! Answers the simulation's queries about one shape with PhysX's geometry tests.

use glam::Vec3;
use rubble_physx::{Geometry, Placed, Scene};
use rubble_rigid::{Pose, Touch};
use rubble_sim::ShapeKey;
use rubble_sim::pieces::Rubble;
use rubble_sim::query::{NarrowPhase, PosedShape, SceneQuery};
use rubble_sim::structure::Structure;

use super::Physics;
use super::parts::{geometry, member_geometry};

struct Shapes<'a> {
    structure: &'a Structure,
    rubble: &'a Rubble,
    scene: &'a Scene,
}

fn placed((shape, pose): PosedShape<'_>) -> Placed<'_> {
    Placed { geometry: geometry(shape), pose }
}

impl Shapes<'_> {
    /// A shape where it is, unless it is gone.
    fn find(&self, key: ShapeKey) -> Option<Placed<'_>> {
        let Self { structure, rubble, scene } = *self;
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
                rubble.row(id).map(|row| Placed { geometry: scene.geometry(rubble.body[row]), pose: rubble.pose[row] })
            }
        }
    }
}

impl NarrowPhase for Shapes<'_> {
    fn raycast(&self, target: ShapeKey, origin: Vec3, direction: Vec3, reach_m: f32) -> Option<Touch> {
        self.find(target)?.raycast(origin, direction, reach_m)
    }

    fn sweep(&self, target: ShapeKey, shape: PosedShape<'_>, direction: Vec3, reach_m: f32) -> Option<Touch> {
        self.find(target)?.sweep(&placed(shape), direction, reach_m)
    }

    fn overlaps(&self, target: ShapeKey, shape: PosedShape<'_>) -> bool {
        self.find(target).is_some_and(|target| target.overlaps(&placed(shape)))
    }
}

impl Physics {
    /// Lends `ask` the world's shapes.
    pub(crate) fn query<R>(&self, structure: &Structure, rubble: &Rubble, ask: impl FnOnce(&SceneQuery<'_>) -> R) -> R {
        let narrow_phase = &Shapes { structure, rubble, scene: &self.scene };
        ask(&SceneQuery { structure, rubble, narrow_phase, flat_ground: self.flat_ground })
    }
}
