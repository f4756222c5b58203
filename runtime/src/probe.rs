//! Rays, sweeps and overlaps. PhysX has no shapes for the members of closed cells, so its own scene queries would miss
//! them: the things near are found in our trees, and PhysX tests each.

use glam::Vec3;
use rubble_physx::{Geometry, Placed, Pose, Scene, Touch};
use rubble_sim::Thing;
use rubble_sim::geometry::Beam;
use rubble_sim::nearby::nearby;
use rubble_sim::rubble::Rubble;
use rubble_sim::structure::{Form, Structure};

#[derive(Clone, Copy)]
pub(crate) struct Probe<'a> {
    pub(crate) structure: &'a Structure,
    pub(crate) rubble: &'a Rubble,
    pub(crate) scene: &'a Scene,
    pub(crate) flat_ground: bool,
}

/// A convex shape somewhere.
pub(crate) type Shape<'a> = (&'a Form, Pose);

/// The space that a shape passes through.
pub(crate) fn beam((form, pose): Shape<'_>, direction: Vec3, reach_m: f32) -> Beam {
    Beam::new(pose.position, direction, form.outline(pose).bounds(), reach_m)
}

pub(crate) fn placed((form, pose): Shape<'_>) -> Placed<'_> {
    Placed { geometry: form.geometry(), pose }
}

impl<'a> Probe<'a> {
    /// A thing's shape where it is, unless it is gone.
    pub(crate) fn placed(&self, thing: Thing) -> Option<Placed<'a>> {
        let Self { structure, rubble, scene, flat_ground } = *self;
        match thing {
            Thing::Ground => flat_ground.then_some(Placed { geometry: Geometry::HalfSpace, pose: Pose::default() }),
            Thing::Fixture(index) => structure.fixtures.get(index).map(|fixture| placed((&fixture.form, fixture.pose))),
            Thing::Member(id) => {
                let pose = structure.located(id, rubble)?.pose;
                Some(Placed { geometry: structure.member(id).geometry(), pose })
            }
            Thing::Piece(id) => {
                rubble.row(id).map(|row| Placed { geometry: scene.geometry(rubble.body[row]), pose: rubble.pose[row] })
            }
        }
    }

    /// Visits the ground and whatever else `beam` may meet.
    pub(crate) fn near(&self, beam: &Beam, mut visit: impl FnMut(Thing, Placed<'a>)) {
        let mut visit = |thing: Thing| self.placed(thing).into_iter().for_each(|placed| visit(thing, placed));
        visit(Thing::Ground);
        nearby(beam, self.structure, self.rubble, &mut visit);
    }

    /// The first thing that `keep` accepts on the way of a ray or, if there is a `shape`, of that.
    pub(crate) fn cast(
        &self,
        beam: &Beam,
        shape: Option<Shape<'_>>,
        mut keep: impl FnMut(Thing) -> bool,
    ) -> Option<(Thing, Touch)> {
        let (reach_m, mut first) = (beam.length_m.get(), None::<(Thing, Touch)>);
        self.near(beam, |thing, target| {
            // Always over the whole reach, so that a distance does not depend on what was tried before.
            let touch = match shape {
                Some(shape) => target.sweep(&placed(shape), beam.direction, reach_m),
                None => target.raycast(beam.origin, beam.direction, reach_m),
            };
            let is_first =
                |touch: &Touch| first.is_none_or(|(other, at)| (touch.distance_m, thing) < (at.distance_m, other));
            if let Some(touch) = touch.filter(is_first).filter(|_| keep(thing)) {
                beam.length_m.set(touch.distance_m);
                first = Some((thing, touch));
            }
        });
        first
    }

    /// Whether a sphere is clear of the flat ground, and above all terrain.
    pub(crate) fn is_off_the_ground(&self, center: Vec3, radius_m: f32) -> bool {
        let ball = Placed { geometry: Geometry::Capsule { radius_m, half_m: 0.0 }, pose: Pose::at(center) };
        let (fixtures, mut clear) = (&self.structure.fixtures, !self.flat_ground || center.y >= radius_m);
        fixtures.near(&Beam::around(center, Vec3::splat(radius_m)), &mut |index| {
            let terrain = fixtures.get(index).filter(|fixture| fixture.terrain().is_some());
            clear = clear && terrain.is_none_or(|terrain| !placed((&terrain.form, terrain.pose)).overlaps(&ball));
        });
        clear && fixtures.covering(center).is_none()
    }
}
