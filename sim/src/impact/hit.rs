//! Tells hits from resting contacts, and deals each to all that must bear it.

use glam::Vec3;
use rubble_physx::Contact;

use super::Arena;
use super::strength::{crushable, may_break};
use crate::footing::FALLING_M_S;
use crate::load::PointLoad;
use crate::rubble::Rubble;
use crate::structure::Holder;
use crate::{GRAVITY_M_S2, MemberId, PieceId, STEP_S, Thing};

/// Two things that met at speed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hit {
    pub(super) things: [Thing; 2],
    holders: [Holder; 2],
    pub(super) point: Vec3,
    /// The direction in which the first thing was pushed.
    pub(super) normal: Vec3,
    pub(super) closing_m_s: f32,
    /// The length of the contact.
    spread_m: f32,
    pub(super) impulse_n_s: f32,
    /// The least share of it that either side could carry.
    direct: f32,
    /// The share that members under the struck pile could not.
    passed: f32,
}

/// One way in which a hit may prove too much.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Test {
    Member(MemberId),
    Break(PieceId),
    Crush(PieceId),
    Dislodge(PieceId),
}

/// A hit's force on one thing, in world axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Blow {
    pub(super) test: Test,
    /// Its place among all blows as they were dealt, which breaks ties.
    pub(super) order: usize,
    pub(super) hit: usize,
    pub(super) point: Vec3,
    pub(super) force: Vec3,
    pub(super) spread_m: f32,
    /// The share of the hit that it is: less than all if it came through a pile.
    pub(super) share: f32,
    pub(super) direct: bool,
}

impl Blow {
    /// The blow in the frame of a member, where that was when the contact was found.
    pub(super) fn on_member(&self, id: MemberId, arena: &Arena<'_>) -> Option<PointLoad> {
        let holder = arena.structure.holder(Thing::Member(id), arena.rubble)?;
        let shape = arena.structure.placed(id, holder, &arena.rubble.last_pose);
        Some(PointLoad {
            member: id.index,
            at: shape.nearest(self.point),
            force: shape.pose.rotation.conjugate() * self.force,
        })
    }
}

impl Hit {
    pub(super) fn new(contact: &Contact, arena: &Arena<'_>) -> Option<Self> {
        if contact.impulse_n_s <= 0.0 {
            return None;
        }
        let (rubble, things) = (arena.rubble, contact.tags.map(Thing::from_tag));
        let holders = [arena.structure.holder(things[0], rubble)?, arena.structure.holder(things[1], rubble)?];
        let rows = holders.map(|holder| holder.row().filter(|&row| row < rubble.loose()));
        let [a, b] = rows.map(|row| {
            row.filter(|&row| !rubble.is_calm(row)).map_or(Vec3::ZERO, |row| {
                let motion = rubble.last_motion[row];
                motion.velocity + motion.spin.cross(contact.point - rubble.center[row])
            })
        });
        let closing_m_s = (b - a).dot(contact.normal);
        if closing_m_s <= arena.rules.hit_m_s {
            return None;
        }
        // The solver's impulse says how a body's hits shared its momentum. It also holds this step's weight, which is
        // counted as resting load, and depenetration, which the closing speed bounds.
        let heavier_kg = rows.into_iter().flatten().map(|row| rubble.piece[row].mass.kg).fold(0.0, f32::max);
        let of_motion = closing_m_s / (closing_m_s + GRAVITY_M_S2 * STEP_S * contact.normal.y.abs());
        Some(Self {
            things,
            holders,
            point: contact.point,
            normal: contact.normal,
            closing_m_s,
            spread_m: (contact.high - contact.low).max_element(),
            impulse_n_s: (contact.impulse_n_s * of_motion).min(heavier_kg * closing_m_s),
            direct: 1.0,
            passed: 0.0,
        })
    }

    pub(super) fn loose_rows(&self, rubble: &Rubble) -> impl Iterator<Item = usize> {
        self.holders.into_iter().filter_map(Holder::row).filter(|&row| row < rubble.loose())
    }

    /// The loose piece that the hit slowed most.
    pub(super) fn slowed(&self, rubble: &Rubble) -> Option<usize> {
        let speed = |&row: &usize| rubble.last_motion[row].velocity.dot(self.normal).abs();
        self.loose_rows(rubble).max_by(|a, b| speed(a).total_cmp(&speed(b)))
    }

    /// Notes that what took `blow` can carry only the share `carried` of it.
    pub(super) fn limit(&mut self, blow: &Blow, carried: f32) {
        if blow.direct {
            self.direct = self.direct.min(carried);
        } else {
            self.passed += blow.share * (1.0 - carried);
        }
    }

    /// The share of the impulse that was really carried.
    pub(super) fn carried(&self) -> f32 {
        self.direct.min(1.0 - self.passed).max(0.0)
    }

    pub(super) fn deal(&self, hit: usize, arena: &Arena<'_>, stack: &mut Vec<(PieceId, f32)>, blows: &mut Vec<Blow>) {
        let rubble = arena.rubble;
        let feels = |id: MemberId| match arena.structure.holder(Thing::Member(id), rubble) {
            Some(Holder::Fixed) => arena.loads_structure,
            holder => holder.is_some(),
        };
        for (side, sign) in [(0, 1.0), (1, -1.0)] {
            let force = self.normal * (sign * self.impulse_n_s / STEP_S);
            let (point, spread_m) = (self.point, self.spread_m);
            let blow =
                |test: Test, order: usize| Blow { test, order, hit, point, force, spread_m, share: 1.0, direct: true };
            let mut deal = |test: Test| blows.push(blow(test, blows.len()));
            if let Some(id) = self.things[side].member().filter(|&id| feels(id)) {
                deal(Test::Member(id));
            }
            let Holder::Piece(id, row) = self.holders[side] else { continue };
            let yields = row < rubble.loose() || arena.frozen_yield;
            if yields
                && self.closing_m_s > arena.rules.fracture_m_s
                && may_break(&rubble.piece[row], force.length(), arena.shortest_breaking_m)
            {
                deal(Test::Break(id));
            }
            let crusher = self.holders[1 - side].row().filter(|&other| other < rubble.loose());
            if yields && crusher.is_some_and(|other| crushable(rubble, other, row, arena.rules).is_some()) {
                deal(Test::Crush(id));
            }
            if yields && row >= rubble.loose() {
                deal(Test::Dislodge(id));
            }

            // What a resting piece did not take up as motion goes on down through its rests.
            let gained_m_s = (rubble.last_motion[row].velocity.y - rubble.rise[row]).max(0.0);
            let down_n = -force.y - rubble.piece[row].mass.kg * gained_m_s / STEP_S;
            if down_n > 0.0 && rubble.last_motion[row].velocity.y > -FALLING_M_S {
                arena.supports.spread(id, stack, |member, point, share| {
                    if feels(member) {
                        let (force, share) = (Vec3::NEG_Y * down_n * share, share * down_n / force.length());
                        blows.push(Blow {
                            point,
                            force,
                            share,
                            direct: false,
                            ..blow(Test::Member(member), blows.len())
                        });
                    }
                });
            }
        }
    }
}
