//! What charges, blasts and gas lines do, and damage with no explosion.

use glam::Vec3;
use rubble_rigid::{Motion, Pose};

use super::FractureRequest;
use super::constants::{DESTROYING_M_S, REFERENCE_THICKNESS_M, SHATTERING_SEVERITY};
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

    fn velocity_at(&self, at: Vec3) -> Vec3 {
        (at - self.center).normalize_or(Vec3::Y) * self.speed_m_s * self.falloff(at.distance(self.center))
    }

    /// Lists the damage to the members in reach, and returns those that break. A charge breaks all of them.
    pub fn damage_members(
        &self,
        is_charge: bool,
        structure: &Structure,
        rubble: &Rubble,
        changes: &mut Vec<Change>,
    ) -> Vec<FractureRequest> {
        let (Self { center, reach_m, speed_m_s }, mut requests) = (*self, Vec::new());
        for (id, shape) in breakable_members_within(center, reach_m, structure, rubble) {
            let (member, distance_m) = (structure.member(id), shape.distance(center));
            let thinness = (REFERENCE_THICKNESS_M / (2.0 * member.shape.half.z)).sqrt();
            let damage = member.damage + self.falloff(distance_m) * speed_m_s / DESTROYING_M_S * thinness;
            changes.push(Change::SetDamage(id, damage));
            if is_charge || damage >= 1.0 {
                let (at, pulverised_m) = (shape.nearest(center), (reach_m - distance_m).clamp(0.1, 0.5));
                requests.push(FractureRequest::plain(ShapeKey::Member(id), at, pulverised_m, SHATTERING_SEVERITY));
            }
        }
        requests
    }

    /// Lists the changes that thaw and throw the pieces in reach.
    pub fn throw_pieces(&self, structure: &Structure, rubble: &Rubble, changes: &mut Vec<Change>) {
        let is_near = |&row: &usize| {
            rubble.center[row].distance_squared(self.center) <= (self.reach_m + rubble.radius_m[row]).powi(2)
        };
        let mut rows: Vec<usize> = (0..rubble.moving()).filter(is_near).collect();
        rubble.frozen_near(&BoxCast::around(self.center, Vec3::splat(self.reach_m)), &mut |row| rows.push(row));
        rows.sort_unstable();
        for (id, motion) in
            rows.into_iter().filter_map(|row| Some((rubble.id[row], self.thrown(row, structure, rubble)?)))
        {
            changes.extend([Change::Thaw(id), Change::Push(id, motion)]);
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
    for (id, shape) in breakable_members_within(center, reach_m, structure, rubble) {
        let damage = structure.member(id).damage + share;
        changes.push(Change::SetDamage(id, damage));
        // Ten tenths make a whole, however they round.
        requests.extend((damage >= 1.0 - 1e-5).then(|| request(ShapeKey::Member(id), shape.nearest(center))));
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

/// In the order of their ids, each with the box round it.
fn breakable_members_within(
    center: Vec3,
    reach_m: f32,
    structure: &Structure,
    rubble: &Rubble,
) -> Vec<(MemberId, Cuboid)> {
    let mut reached = Vec::new();
    members_near(&BoxCast::around(center, Vec3::splat(reach_m)), structure, rubble, &mut |key| {
        if let Some(id) = key.member().filter(|id| structure.buildings[id.building].is_breakable(id.index)) {
            let outline = structure.outline(id, rubble).filter(|shape| shape.distance(center) <= reach_m);
            reached.extend(outline.map(|outline| (id, outline)));
        }
    });
    reached.sort_unstable_by_key(|reached| reached.0);
    reached
}
