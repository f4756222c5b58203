//! Tells hits from resting contacts, and distributes each to all that must bear it.

use glam::Vec3;
use rubble_rigid::Contact;

use super::ImpactContext;
use super::strength::may_break;
use crate::pieces::rest::FALLING_M_S;
use crate::pieces::{Rubble, crushable};
use crate::statics::PointLoad;
use crate::structure::BodyRef;
use crate::{GRAVITY_M_S2, MemberId, PieceId, STEP_S, ShapeKey};

/// Two things that met at speed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hit {
    pub(super) keys: [ShapeKey; 2],
    body_refs: [BodyRef; 2],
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
pub(super) enum FailureCheck {
    Member(MemberId),
    Break(PieceId),
    Crush(PieceId),
    Dislodge(PieceId),
}

/// A hit's force on one thing, in world axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct HitForce {
    pub(super) check: FailureCheck,
    /// Its place among all hit forces as they were distributed, which breaks ties.
    pub(super) order: usize,
    pub(super) hit: usize,
    pub(super) point: Vec3,
    pub(super) force_n: Vec3,
    pub(super) spread_m: f32,
    /// The share of the hit that it is: less than all if it came through a pile.
    pub(super) share: f32,
    pub(super) direct: bool,
}

impl HitForce {
    /// The hit force in the frame of a member, where that was when the contact was found.
    pub(super) fn on_member(&self, id: MemberId, context: &ImpactContext<'_>) -> Option<PointLoad> {
        let body_ref = context.structure.body_ref(ShapeKey::Member(id), context.rubble)?;
        let shape = context.structure.placed(id, body_ref, &context.rubble.last_pose);
        Some(PointLoad {
            member: id.index,
            at: shape.nearest(self.point),
            force_n: shape.pose.rotation.conjugate() * self.force_n,
        })
    }
}

impl Hit {
    pub(super) fn new(contact: &Contact, context: &ImpactContext<'_>) -> Option<Self> {
        if contact.impulse_n_s <= 0.0 {
            return None;
        }
        let (rubble, keys) = (context.rubble, contact.tags.map(ShapeKey::from_tag));
        let body_refs = [context.structure.body_ref(keys[0], rubble)?, context.structure.body_ref(keys[1], rubble)?];
        let rows = body_refs.map(|body_ref| body_ref.row().filter(|&row| row < rubble.loose()));
        let [a, b] = rows.map(|row| {
            row.filter(|&row| !rubble.is_calm(row)).map_or(Vec3::ZERO, |row| {
                let motion = rubble.last_motion[row];
                motion.velocity + motion.spin.cross(contact.point - rubble.center[row])
            })
        });
        let closing_m_s = (b - a).dot(contact.normal);
        if closing_m_s <= context.rules.hit_m_s {
            return None;
        }
        // The solver's impulse says how a body's hits shared its momentum. It also holds this step's weight, which is
        // counted as resting load, and depenetration, which the closing speed bounds.
        let heavier_kg = rows.into_iter().flatten().map(|row| rubble.mass_kg[row]).fold(0.0, f32::max);
        let of_motion = closing_m_s / (closing_m_s + GRAVITY_M_S2 * STEP_S * contact.normal.y.abs());
        Some(Self {
            keys,
            body_refs,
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
        self.body_refs.into_iter().filter_map(BodyRef::row).filter(|&row| row < rubble.loose())
    }

    /// The loose piece that the hit slowed most.
    pub(super) fn slowed(&self, rubble: &Rubble) -> Option<usize> {
        let speed = |&row: &usize| rubble.last_motion[row].velocity.dot(self.normal).abs();
        self.loose_rows(rubble).max_by(|a, b| speed(a).total_cmp(&speed(b)))
    }

    /// Notes that what took `hit_force` can carry only the share `carried` of it.
    pub(super) fn limit(&mut self, hit_force: &HitForce, carried: f32) {
        if hit_force.direct {
            self.direct = self.direct.min(carried);
        } else {
            self.passed += hit_force.share * (1.0 - carried);
        }
    }

    /// The share of the impulse that was really carried.
    pub(super) fn carried(&self) -> f32 {
        self.direct.min(1.0 - self.passed).max(0.0)
    }

    pub(super) fn distribute(
        &self,
        hit: usize,
        context: &ImpactContext<'_>,
        stack: &mut Vec<(PieceId, f32)>,
        hit_forces: &mut Vec<HitForce>,
    ) {
        let rubble = context.rubble;
        let feels = |id: MemberId| match context.structure.body_ref(ShapeKey::Member(id), rubble) {
            Some(BodyRef::Fixed) => context.loads_structure,
            body_ref => body_ref.is_some(),
        };
        for (side, sign) in [(0, 1.0), (1, -1.0)] {
            let force_n = self.normal * (sign * self.impulse_n_s / STEP_S);
            let (point, spread_m) = (self.point, self.spread_m);
            let hit_force = |check: FailureCheck, order: usize| HitForce {
                check,
                order,
                hit,
                point,
                force_n,
                spread_m,
                share: 1.0,
                direct: true,
            };
            let mut distribute = |check: FailureCheck| hit_forces.push(hit_force(check, hit_forces.len()));
            if let Some(id) = self.keys[side].member().filter(|&id| feels(id)) {
                distribute(FailureCheck::Member(id));
            }
            let BodyRef::Piece(id, row) = self.body_refs[side] else { continue };
            let yields = row < rubble.loose() || context.limits.frozen_yield;
            if yields
                && self.closing_m_s > context.rules.fracture_m_s
                && may_break(&rubble.piece[row], force_n.length(), context.limits.shortest_breaking_m)
            {
                distribute(FailureCheck::Break(id));
            }
            let crusher = self.body_refs[1 - side].row().filter(|&other| other < rubble.loose());
            if yields && crusher.is_some_and(|other| crushable(rubble, other, row, context.rules).is_some()) {
                distribute(FailureCheck::Crush(id));
            }
            if yields && row >= rubble.loose() {
                distribute(FailureCheck::Dislodge(id));
            }

            // What a resting piece did not take up as motion goes on down through its support contacts.
            let gained_m_s = (rubble.last_motion[row].velocity.y - rubble.rise[row]).max(0.0);
            let down_n = -force_n.y - rubble.mass_kg[row] * gained_m_s / STEP_S;
            if down_n > 0.0 && rubble.last_motion[row].velocity.y > -FALLING_M_S {
                context.supports.spread(id, stack, |member, point, share| {
                    if feels(member) {
                        let (force_n, share) = (Vec3::NEG_Y * down_n * share, share * down_n / force_n.length());
                        hit_forces.push(HitForce {
                            point,
                            force_n,
                            share,
                            direct: false,
                            ..hit_force(FailureCheck::Member(member), hit_forces.len())
                        });
                    }
                });
            }
        }
    }
}
