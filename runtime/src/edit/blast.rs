//! Charges, blasts and gas lines going off.

use glam::Vec3;
use rubble_physx::Motion;
use rubble_sim::rubble::Shape;
use rubble_sim::structure::Member;
use rubble_sim::{MemberId, Thing};

use super::breakage::Wreck;
use super::{Done, Edit};
use crate::entities::{Explosive, Recent};
use crate::state::seconds;
use crate::{Cause, Explosion};

/// A blast that throws at this speed just destroys a member of `STOUT_M` at its centre.
const DESTROYING_M_S: f32 = 20.0;
const STOUT_M: f32 = 0.4;
/// As finely as a tier allows.
const SHATTERED: f32 = 100.0;

impl Explosive {
    /// From one at the centre to nothing at the edge.
    fn strength(&self, distance_m: f32) -> f32 {
        (1.0 - distance_m / self.reach_m).max(0.0)
    }

    fn throw(&self, at: Vec3) -> Vec3 {
        (at - self.center).normalize_or(Vec3::Y) * self.speed_m_s * self.strength(at.distance(self.center))
    }
}

impl Edit<'_> {
    pub(super) fn explode(&mut self, explosive: Explosive) -> Done {
        let Explosive { cause, center, reach_m, .. } = explosive;
        self.journal.explode(Explosion { time_s: seconds(self.config.step), cause, center, reach_m, pieces: None });
        self.entities.world.spawn((Recent { center, reach_m, step: self.config.step },));
        self.damage(&explosive)?;
        let thrown: Vec<_> = (0..self.rubble.live())
            .filter_map(|row| Some((self.rubble.id[row], self.thrown(row, &explosive)?)))
            .collect();
        for (id, motion) in thrown {
            self.thaw(id)?;
            self.push(id, motion);
        }
        Ok(())
    }

    fn damage(&mut self, explosive: &Explosive) -> Done {
        let mut reached = Vec::new();
        for (building, whole) in (0..).zip(&self.structure.buildings).filter(|(_, whole)| whole.breakable) {
            let mut frame = None;
            for (index, member) in (0..).zip(&whole.members) {
                if frame.is_none_or(|(place, _)| place != member.place) {
                    let pose = self.structure.frame(building, member.place, self.rubble);
                    frame = Some((member.place, pose.map(|pose| (pose, pose.to_inner(explosive.center)))));
                }
                if let Some((_, Some((pose, center)))) = frame
                    && center.distance(member.shape.pose.position) <= explosive.reach_m + 2.0 * member.shape.half.x
                    && member.shape.within(pose).distance(explosive.center) <= explosive.reach_m
                {
                    reached.push((MemberId { building, index }, member.shape.within(pose)));
                }
            }
        }
        let mut wrecks = Vec::new();
        for (id, shape) in reached {
            let member = self.structure.member_mut(id);
            let frailty = (STOUT_M / (2.0 * shape.half.z)).sqrt();
            member.damage +=
                explosive.strength(shape.distance(explosive.center)) * explosive.speed_m_s / DESTROYING_M_S * frailty;
            if explosive.cause == Cause::Charge || member.damage >= 1.0 {
                let pulverised_m = (explosive.reach_m - shape.distance(explosive.center)).clamp(0.1, 0.5);
                wrecks.push(Wreck {
                    thing: Thing::Member(id),
                    at: shape.nearest(explosive.center),
                    pulverised_m,
                    severity: SHATTERED,
                });
            }
        }
        self.wreck(&wrecks)
    }

    /// What an explosion adds to the motion of the piece in `row`, if it reaches it.
    fn thrown(&self, row: usize, explosive: &Explosive) -> Option<Motion> {
        let (piece, pose, center) = (&self.rubble.piece[row], self.rubble.pose[row], self.rubble.center[row]);
        let distance_m = center.distance(explosive.center);
        if distance_m > explosive.reach_m + piece.radius_m {
            return None;
        }
        match &piece.shape {
            Shape::Solid(solid) => {
                let toward = pose.to_inner(explosive.center).normalize_or_zero();
                let reached = distance_m - solid.polytope.span(toward).1 <= explosive.reach_m;
                reached.then(|| Motion { velocity: explosive.throw(center), spin: Vec3::ZERO })
            }
            // A section is pushed through those of its members that are in reach.
            Shape::Section { building, members } => {
                let (mut impulse, mut twist, mut reached) = (Vec3::ZERO, Vec3::ZERO, false);
                let own = pose.to_inner(explosive.center);
                let near = |member: &&Member| {
                    own.distance(member.shape.pose.position) <= explosive.reach_m + 2.0 * member.shape.half.x
                };
                for member in members
                    .iter()
                    .map(|&index| self.structure.member(MemberId { building: *building, index }))
                    .filter(near)
                {
                    let shape = member.shape.within(pose);
                    let share = explosive.throw(shape.pose.position) * member.kg as f32;
                    reached |= shape.distance(explosive.center) <= explosive.reach_m;
                    impulse += share;
                    twist += (shape.pose.position - center).cross(share);
                }
                // By unit mass, so that a tower's determinant stays within a float's range.
                let inverse = (piece.mass.inertia / piece.mass.kg).inverse();
                let spin = pose.rotation * (inverse * (pose.rotation.conjugate() * twist)) / piece.mass.kg;
                reached.then_some(Motion { velocity: impulse / piece.mass.kg, spin })
            }
        }
    }
}
