//! What charges, blasts and gas lines do, and damage with no explosion.

use glam::Vec3;
use rubble_rigid::{Motion, Pose};

use super::FractureRequest;
use super::constants::{DESTROYING_M_S, HOLE_THROW_SHARE, MAX_HOLED_SHARE, REFERENCE_THICKNESS_M, SHATTERING_SEVERITY};
use super::cover::exposure;
use super::hole::Hole;
use crate::change::Change;
use crate::geometry::{BoxCast, CollisionShape, Cuboid};
use crate::pieces::{Rubble, Shape};
use crate::query::{SceneQuery, members_near};
use crate::structure::{Member, Structure};
use crate::{MemberId, ShapeKey};

/// An explosion, whose effect falls evenly from its centre to the edge of its reach.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Explosive {
    /// Where it goes off.
    pub center: Vec3,
    /// How far it acts.
    pub reach_m: f32,
    /// The speed at which it throws what is at its centre.
    pub speed_m_s: f32,
}

impl Explosive {
    /// From one at the centre to nothing at the edge.
    fn falloff(&self, distance_m: f32) -> f32 {
        (1.0 - distance_m / self.reach_m).max(0.0)
    }

    /// The damage that it does at its centre to something of this thickness. One destroys it.
    fn central_damage(&self, thickness_m: f32) -> f32 {
        self.speed_m_s / DESTROYING_M_S * (REFERENCE_THICKNESS_M / thickness_m).sqrt()
    }

    fn velocity_at(&self, at: Vec3) -> Vec3 {
        (at - self.center).normalize_or(Vec3::Y) * self.speed_m_s * self.falloff(at.distance(self.center))
    }

    /// Lists the damage to the members in reach, and returns those that break or are holed. A charge destroys all that it
    /// reaches, whatever is in its way.
    pub fn damage_members(
        &self,
        is_charge: bool,
        query: &SceneQuery<'_>,
        changes: &mut Vec<Change>,
    ) -> Vec<FractureRequest> {
        let (Self { center, reach_m, speed_m_s }, mut requests) = (*self, Vec::new());
        for (id, pose, at) in breakable_members_within(center, reach_m, query) {
            let (member, key, distance_m) =
                (query.structure.member(id), ShapeKey::Member(id), pose.to_outer(at).distance(center));
            // Its nearest point may be behind a low wall, and its middle in the open.
            let exposed = |point: Vec3| {
                (
                    self.falloff(point.distance(center)),
                    if is_charge { 1.0 } else { exposure(center, point, key, query) },
                )
            };
            let near = exposed(pose.to_outer(at));
            let middle = if near.1 < 1.0 { exposed(pose.position) } else { near };
            let (falloff, exposure) = if middle.0 * middle.1 > near.0 * near.1 { middle } else { near };
            let most = exposure * self.central_damage(2.0 * member.shape.half.z);
            let damage = member.damage + falloff * most;
            let mut hole = None;
            if is_charge || damage >= 1.0 {
                // A blast that only just destroys its nearest point makes a small hole, and a far stronger one a hole of its reach.
                let hole_m =
                    reach_m * if is_charge { 1.0 } else { (1.0 - (1.0 - member.damage) / most).clamp(0.0, 1.0).sqrt() };
                let (own, normal) = (pose.to_inner(center), pose.rotation * Vec3::Z);
                let throw = normal
                    * (HOLE_THROW_SHARE * exposure * speed_m_s * self.falloff((distance_m + hole_m) / 2.0))
                        .copysign(-own.z);
                hole = Hole::new(id, own, hole_m, throw, query.structure);
                let pulverised_m = (reach_m - distance_m).clamp(0.1, 0.5);
                requests.push(FractureRequest {
                    hole,
                    ..FractureRequest::plain(key, at, pulverised_m, SHATTERING_SEVERITY)
                });
            }
            changes.extend(hole.is_none().then_some(Change::SetDamage(id, damage)));
        }
        requests
    }

    /// The solid pieces that are far larger than its reach, and that it would hole if they stood.
    pub fn broken_pieces(&self, is_charge: bool, query: &SceneQuery<'_>) -> Vec<FractureRequest> {
        let (rubble, mut requests) = (query.rubble, Vec::new());
        let is_large = |row: usize| {
            rubble.piece[row].breakable
                && rubble.piece[row].solid().is_some_and(|solid| {
                    solid.size.element_product() / solid.size.min_element() * MAX_HOLED_SHARE
                        >= (2.0 * self.reach_m).powi(2)
                })
        };
        let mut test = |row: usize| {
            let (Some(solid), key) = (rubble.piece[row].solid(), ShapeKey::Piece(rubble.id[row])) else { return };
            let most = self.central_damage(solid.size.min_element());
            let reach_m = self.reach_m * if is_charge { 1.0 } else { 1.0 - most.recip() };
            if reach_m > 0.0
                && query.narrow_phase.overlaps(key, (&CollisionShape::Capsule(reach_m, 0.0), Pose::at(self.center)))
            {
                let at = rubble.pose[row].to_inner(self.center).clamp(-solid.size / 2.0, solid.size / 2.0);
                requests.push(FractureRequest::plain(key, at, 0.0, SHATTERING_SEVERITY));
            }
        };
        self.rows_near(rubble)
            .into_iter()
            .filter(|&row| rubble.radius_m[row] > self.reach_m && is_large(row))
            .for_each(&mut test);
        requests
    }

    /// The rows of the pieces that it may reach, ascending.
    fn rows_near(&self, rubble: &Rubble) -> Vec<usize> {
        let is_near = |&row: &usize| {
            rubble.center[row].distance_squared(self.center) <= (self.reach_m + rubble.radius_m[row]).powi(2)
        };
        let mut rows: Vec<usize> = (0..rubble.moving()).filter(is_near).collect();
        rubble.frozen_near(&BoxCast::around(self.center, Vec3::splat(self.reach_m)), &mut |row| rows.push(row));
        rows.sort_unstable();
        rows
    }

    /// Lists the changes that thaw and throw the pieces in reach. What stands in a blast's way weakens that.
    pub fn throw_pieces(&self, is_charge: bool, query: &SceneQuery<'_>, changes: &mut Vec<Change>) {
        let SceneQuery { structure, rubble, .. } = *query;
        let is_open = is_charge || !structure.is_near(self.center, self.reach_m);
        for row in self.rows_near(rubble) {
            let Some(motion) = self.thrown(row, structure, rubble) else { continue };
            let id = rubble.id[row];
            let share =
                if is_open { 1.0 } else { exposure(self.center, rubble.center[row], ShapeKey::Piece(id), query) };
            changes.extend(
                (share > 0.0).then(|| [Change::Thaw(id), Change::Push(id, motion.scaled(share))]).into_iter().flatten(),
            );
        }
    }

    /// What it adds to the motion of the piece in `row`, if it reaches that.
    fn thrown(&self, row: usize, structure: &Structure, rubble: &Rubble) -> Option<Motion> {
        let (pose, center) = (rubble.pose[row], rubble.center[row]);
        let distance_m = center.distance(self.center);
        if distance_m > self.reach_m + rubble.radius_m[row] {
            return None;
        }
        let local = pose.to_inner(self.center);
        match rubble.piece[row].shape {
            Shape::Solid(ref solid) => {
                let reached = distance_m - solid.polytope.span(local.normalize_or_zero()).1 <= self.reach_m;
                reached.then(|| Motion { velocity: self.velocity_at(center), spin: Vec3::ZERO })
            }
            // A section is pushed through those of its members that are in reach.
            Shape::Section { building, ref members } => {
                let (mut impulse, mut twist, mut reached) = (Vec3::ZERO, Vec3::ZERO, false);
                let near = |member: &&Member| {
                    local.distance(member.shape.pose.position) <= self.reach_m + 2.0 * member.shape.half.x
                };
                for member in members.iter().map(|&index| structure.member(MemberId { building, index })).filter(near) {
                    let shape = member.shape.within(pose);
                    let share = self.velocity_at(shape.pose.position) * member.kg as f32;
                    reached |= shape.distance(self.center) <= self.reach_m;
                    impulse += share;
                    twist += (shape.pose.position - center).cross(share);
                }
                reached.then(|| rubble.response(row, impulse, twist))
            }
        }
    }
}

/// Lists the loss of a `share` of their strength to the members in reach, and returns what breaks. A share of one
/// breaks the pieces in reach too.
pub fn damage(
    center: Vec3,
    reach_m: f32,
    share: f32,
    query: &SceneQuery<'_>,
    changes: &mut Vec<Change>,
) -> Vec<FractureRequest> {
    let (&SceneQuery { structure, rubble, .. }, mut requests) = (query, Vec::new());
    let request = |key: ShapeKey, at: Vec3| FractureRequest::plain(key, at, 0.0, SHATTERING_SEVERITY);
    for (id, _, at) in breakable_members_within(center, reach_m, query) {
        let damage = structure.member(id).damage + share;
        changes.push(Change::SetDamage(id, damage));
        // Ten tenths make a whole, however they round.
        requests.extend((damage >= 1.0 - 1e-5).then(|| request(ShapeKey::Member(id), at)));
    }
    if share >= 1.0 {
        let breakable_row = |key: ShapeKey| match key {
            ShapeKey::Piece(id) => rubble.row(id).filter(|&row| rubble.piece[row].breakable),
            _ => None,
        };
        let at = |row: usize| rubble.pose[row].to_inner(center).clamp_length_max(rubble.thickness_m[row] / 2.0);
        query.overlap(
            (&CollisionShape::Capsule(reach_m, 0.0), Pose::at(center)),
            |key| breakable_row(key).is_some(),
            |key| requests.extend(breakable_row(key).map(|row| request(key, at(row)))),
        );
        requests.sort_unstable_by_key(|request| request.key);
    }
    requests
}

/// In the order of their ids, each with its pose and its nearest point, in its own frame.
fn breakable_members_within(center: Vec3, reach_m: f32, query: &SceneQuery<'_>) -> Vec<(MemberId, Pose, Vec3)> {
    let (&SceneQuery { structure, rubble, .. }, mut reached) = (query, Vec::new());
    members_near(&BoxCast::around(center, Vec3::splat(reach_m)), structure, rubble, &mut |key| {
        if let Some(id) = key.member().filter(|id| structure.buildings[id.building].is_breakable(id.index))
            && let Some(Cuboid { pose, .. }) = structure.located(id, rubble)
        {
            let at = structure.member(id).nearest(pose.to_inner(center));
            reached.extend((pose.to_outer(at).distance(center) <= reach_m).then_some((id, pose, at)));
        }
    });
    reached.sort_unstable_by_key(|reached| reached.0);
    reached
}
