//! Charges, blasts and gas lines going off, and damage with no explosion.

use glam::Vec3;
use rubble_physx::Motion;
use rubble_sim::MemberId;
use rubble_sim::Thing;
use rubble_sim::geometry::{Beam, Cuboid};
use rubble_sim::nearby::nearby;
use rubble_sim::rubble::Shape;
use rubble_sim::structure::{Form, Member};

use super::breakage::Wreck;
use super::{Done, Edit};
use crate::entities::Recent;
use crate::spec::Explosive;
use crate::state::seconds;
use crate::{Cause, Explosion, probe};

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
    pub(super) fn explode(&mut self, explosive: Explosive, cause: Cause) -> Done {
        let Explosive { center, reach_m, speed_m_s } = explosive;
        self.journal.explode(Explosion { time_s: seconds(self.config.step), cause, center, reach_m, pieces: None });
        self.entities.world.spawn((Recent { center, reach_m, step: self.config.step },));
        let mut wrecks = Vec::new();
        for (id, shape) in self.breakable_members_within(center, reach_m) {
            let member = self.structure.member_mut(id);
            let frailty = (STOUT_M / (2.0 * member.shape.half.z)).sqrt();
            member.damage += explosive.strength(shape.distance(center)) * speed_m_s / DESTROYING_M_S * frailty;
            if cause == Cause::Charge || member.damage >= 1.0 {
                let (at, pulverised_m) = (shape.nearest(center), (reach_m - shape.distance(center)).clamp(0.1, 0.5));
                wrecks.push(Wreck { thing: Thing::Member(id), at, pulverised_m, severity: SHATTERED });
            }
        }
        self.wreck(&wrecks)?;

        let mut rows: Vec<usize> = (0..self.rubble.loose()).collect();
        self.rubble.frozen_near(&Beam::around(center, Vec3::splat(reach_m)), &mut |row| rows.push(row));
        rows.sort_unstable();
        let thrown = rows.into_iter().filter_map(|row| Some((self.rubble.id[row], self.thrown(row, &explosive)?)));
        for (id, motion) in thrown.collect::<Vec<_>>() {
            self.thaw(id)?;
            self.push(id, motion);
        }
        Ok(())
    }

    /// Takes a `share` of their strength from the members in reach. All of it breaks the pieces in reach too.
    pub(super) fn damage(&mut self, center: Vec3, reach_m: f32, share: f32) -> Done {
        let (mut wrecks, wreck) = (Vec::new(), |thing, at| Wreck { thing, at, pulverised_m: 0.0, severity: SHATTERED });
        for (id, shape) in self.breakable_members_within(center, reach_m) {
            let member = self.structure.member_mut(id);
            member.damage += share;
            // Ten tenths make a whole, however they round.
            wrecks.extend((member.damage >= 1.0 - 1e-5).then(|| wreck(Thing::Member(id), shape.nearest(center))));
        }
        if share >= 1.0 {
            let ball = (&Form::Capsule(reach_m, 0.0), rubble_physx::Pose::at(center));
            self.probe().near(&probe::beam(ball, Vec3::X, 0.0), |thing, placed| {
                if let Thing::Piece(id) = thing
                    && let Some(piece) = self.rubble.row(id).map(|row| &self.rubble.piece[row])
                    && piece.breakable
                    && placed.overlaps(&probe::placed(ball))
                {
                    wrecks.push(wreck(thing, placed.pose.to_inner(center).clamp_length_max(piece.thickness_m / 2.0)));
                }
            });
            wrecks.sort_unstable_by_key(|wreck| wreck.thing);
        }
        self.wreck(&wrecks)
    }

    /// In order, each with the box round it.
    fn breakable_members_within(&self, center: Vec3, reach_m: f32) -> Vec<(MemberId, Cuboid)> {
        let mut reached = Vec::new();
        nearby(&Beam::around(center, Vec3::splat(reach_m)), self.structure, self.rubble, &mut |thing| {
            if let Some(id) = thing.member().filter(|id| self.structure.buildings[id.building].is_breakable(id.index)) {
                let outline = self.structure.outline(id, self.rubble).filter(|shape| shape.distance(center) <= reach_m);
                reached.extend(outline.map(|outline| (id, outline)));
            }
        });
        reached.sort_unstable_by_key(|reached| reached.0);
        reached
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
                reached.then(|| self.rubble.response(row, impulse, twist))
            }
        }
    }
}
