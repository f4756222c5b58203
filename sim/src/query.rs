//! Rays, sweeps and overlaps. The physics engine has no shapes for the members of closed cells, so its own scene
//! queries would miss them. Our trees are the broad phase, and the engine is asked about one shape at a time.

use glam::Vec3;
use rubble_rigid::{Pose, Touch};

use crate::geometry::{BoxCast, CollisionShape};
use crate::pieces::{Rubble, Shape};
use crate::structure::{Building, Structure};
use crate::{MemberId, Place, ShapeKey};

/// A section of up to this many members is walked, and a larger one looked up in its building's tree.
const WALKED_MEMBERS: usize = 32;

/// A convex shape somewhere.
pub type PosedShape<'a> = (&'a CollisionShape, Pose);

/// Exact tests against one of a world's shapes, which the physics engine supplies. A shape that is gone meets nothing.
pub trait NarrowPhase: Sync {
    /// Where a ray along the unit `direction` meets `target` within `reach_m`.
    fn raycast(&self, target: ShapeKey, origin: Vec3, direction: Vec3, reach_m: f32) -> Option<Touch>;

    /// Where `shape` meets `target` if it moves up to `reach_m` along the unit `direction`.
    fn sweep(&self, target: ShapeKey, shape: PosedShape<'_>, direction: Vec3, reach_m: f32) -> Option<Touch>;

    /// Whether `shape` overlaps `target`.
    fn overlaps(&self, target: ShapeKey, shape: PosedShape<'_>) -> bool;

    /// The shortest move that takes `shape` out of `target`, as a direction and a distance.
    fn penetration(&self, target: ShapeKey, shape: PosedShape<'_>) -> Option<(Vec3, f32)>;
}

/// A world's shapes, to be asked what is where.
#[derive(Clone, Copy)]
pub struct SceneQuery<'a> {
    /// The buildings and fixtures.
    pub structure: &'a Structure,
    /// The columns of the pieces.
    pub rubble: &'a Rubble,
    /// The exact tests.
    pub narrow_phase: &'a dyn NarrowPhase,
    /// Whether all that is below y = 0 is solid ground.
    pub flat_ground: bool,
}

impl SceneQuery<'_> {
    /// Visits the members, solid pieces and fixtures that `shape` overlaps, of those that `keep` accepts.
    pub fn overlap(&self, shape: PosedShape<'_>, keep: impl Fn(ShapeKey) -> bool, mut visit: impl FnMut(ShapeKey)) {
        nearby(&shape.0.path(shape.1, Vec3::X, 0.0), self.structure, self.rubble, &mut |key| {
            if keep(key) && self.narrow_phase.overlaps(key, shape) {
                visit(key);
            }
        });
    }

    /// Visits all that `shape` is in and `keep` accepts, the flat ground too, each with the way out and the depth.
    pub fn penetrations(
        &self,
        shape: PosedShape<'_>,
        keep: impl Fn(ShapeKey) -> bool,
        mut visit: impl FnMut(ShapeKey, Vec3, f32),
    ) {
        let mut test = |key: ShapeKey| {
            let found = keep(key).then(|| self.narrow_phase.penetration(key, shape)).flatten();
            found.into_iter().for_each(|(way, depth_m)| visit(key, way, depth_m));
        };
        if self.flat_ground {
            test(ShapeKey::Ground);
        }
        nearby(&shape.0.path(shape.1, Vec3::X, 0.0), self.structure, self.rubble, &mut test);
    }

    /// The first thing that `keep` accepts along `path`, for a ray or, if there is a `shape`, for that.
    pub fn cast(
        &self,
        path: &BoxCast,
        shape: Option<PosedShape<'_>>,
        mut keep: impl FnMut(ShapeKey) -> bool,
    ) -> Option<(ShapeKey, Touch)> {
        let (reach_m, mut first) = (path.length_m.get(), None::<(ShapeKey, Touch)>);
        let mut test = |key: ShapeKey| {
            // Always over the whole reach, so that a distance does not depend on what was tried before.
            let touch = match shape {
                Some(shape) => self.narrow_phase.sweep(key, shape, path.direction, reach_m),
                None => self.narrow_phase.raycast(key, path.origin, path.direction, reach_m),
            };
            let is_first =
                |touch: &Touch| first.is_none_or(|(other, at)| (touch.distance_m, key) < (at.distance_m, other));
            if let Some(touch) = touch.filter(is_first).filter(|_| keep(key)) {
                path.length_m.set(touch.distance_m);
                first = Some((key, touch));
            }
        };
        if self.flat_ground {
            test(ShapeKey::Ground);
        }
        nearby(path, self.structure, self.rubble, &mut test);
        first
    }

    /// Where a ray goes into a convex shape within `reach_m`, and how far it runs inside that before then.
    pub fn chord(&self, key: ShapeKey, origin: Vec3, direction: Vec3, reach_m: f32) -> Option<(Touch, f32)> {
        let entry = self.narrow_phase.raycast(key, origin, direction, reach_m)?;
        let left_m = reach_m - entry.distance_m;
        let exit = self.narrow_phase.raycast(key, origin + direction * reach_m, -direction, left_m);
        Some((entry, exit.map_or(0.0, |exit| left_m - exit.distance_m)))
    }

    /// Whether a sphere is clear of the flat ground, and above all terrain.
    pub fn is_off_the_ground(&self, center: Vec3, radius_m: f32) -> bool {
        let ball = (&CollisionShape::Capsule(radius_m, 0.0), Pose::at(center));
        let (fixtures, mut clear) = (&self.structure.fixtures, !self.flat_ground || center.y >= radius_m);
        fixtures.near(&BoxCast::around(center, Vec3::splat(radius_m)), &mut |index| {
            let is_terrain = fixtures.get(index).is_some_and(|fixture| fixture.terrain().is_some());
            clear = clear && !(is_terrain && self.narrow_phase.overlaps(ShapeKey::Fixture(index), ball));
        });
        clear && fixtures.covering(center).is_none()
    }
}

/// Visits every member, solid piece and fixture that `path` may meet, once each.
pub fn nearby(path: &BoxCast, structure: &Structure, rubble: &Rubble, visit: &mut dyn FnMut(ShapeKey)) {
    fixed_near(path, structure, visit);
    let mut piece = |row: usize| shapes_of_piece(path, structure, rubble, row, visit);
    rubble.frozen_near(path, &mut piece);
    let met = |&row: &usize| path.meets(rubble.center[row], Vec3::splat(rubble.radius_m[row])).is_some();
    (0..rubble.moving()).filter(met).for_each(piece);
}

/// Visits every member that `path` may meet, and some large pieces, without a walk through the small pieces.
pub(crate) fn members_near(path: &BoxCast, structure: &Structure, rubble: &Rubble, visit: &mut dyn FnMut(ShapeKey)) {
    // The box round what stands is no help here: each of many charges in one step would have it found anew.
    structure.buildings_near(path, &mut |index| {
        let building = &structure.buildings[index];
        members(path, (index, building), (Place::Standing, Pose::at(building.origin)), visit);
    });
    let mut piece = |row: usize| shapes_of_piece(path, structure, rubble, row, visit);
    rubble.frozen_large_near(path, &mut piece);
    let met = |&row: &usize| {
        rubble.is_section(row) && path.meets(rubble.center[row], Vec3::splat(rubble.radius_m[row])).is_some()
    };
    (0..rubble.loose()).filter(met).for_each(piece);
}

/// Visits the fixtures and the standing members that `path` may meet.
pub(crate) fn fixed_near(path: &BoxCast, structure: &Structure, visit: &mut dyn FnMut(ShapeKey)) {
    structure.fixtures.near(path, &mut |index| visit(ShapeKey::Fixture(index)));
    structure.buildings_near(path, &mut |index| {
        let building = &structure.buildings[index];
        if building.standing_bounds().is_some_and(|bounds| path.meets(bounds.pose.position, bounds.half).is_some()) {
            members(path, (index, building), (Place::Standing, Pose::at(building.origin)), visit);
        }
    });
}

/// Visits those shapes of the piece in `row` that `path` may meet.
#[inline]
pub(crate) fn shapes_of_piece(
    path: &BoxCast,
    structure: &Structure,
    rubble: &Rubble,
    row: usize,
    visit: &mut dyn FnMut(ShapeKey),
) {
    let Shape::Section { building: index, members: ref all } = rubble.piece[row].shape else {
        return visit(ShapeKey::Piece(rubble.id[row]));
    };
    let (building, frame) = (&structure.buildings[index], rubble.pose[row]);
    if all.len() > WALKED_MEMBERS {
        return members(path, (index, building), (Place::Section(rubble.id[row]), frame), visit);
    }
    for &member in all {
        let outline = building.members[member as usize].outline().within(frame);
        if path.meets(outline.pose.position, outline.bounds()).is_some() {
            visit(ShapeKey::Member(MemberId { building: index, index: member }));
        }
    }
}

/// Visits those of a building's members that are at a place, whose frame is given with it.
fn members(
    path: &BoxCast,
    (index, building): (u32, &Building),
    (place, frame): (Place, Pose),
    visit: &mut dyn FnMut(ShapeKey),
) {
    let inward = frame.rotation.conjugate();
    let half = glam::Mat3::from_quat(inward).abs() * path.half;
    let inner = BoxCast::new(frame.to_inner(path.origin), inward * path.direction, half, path.length_m.get());
    building.tree.search(&inner, &mut |member| {
        if building.members[member as usize].place == place {
            visit(ShapeKey::Member(MemberId { building: index, index: member as u32 }));
            inner.length_m.set(path.length_m.get());
        }
    });
}
