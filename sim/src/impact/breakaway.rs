//! Hits that a standing member is strong enough for, but not the structure that holds it.

use glam::Vec3;
use rubble_rigid::Motion;

use super::constants::{IMMOVABLE_MASS_RATIO, SURE_UTILIZATION, YIELDED_SHARE};
use super::hit::{FailureCheck, Hit, HitForce};
use super::{Break, ImpactContext};
use crate::change::Change;
use crate::pieces::Rubble;
use crate::statics::Pushover;
use crate::structure::{BodyRef, Structure};
use crate::{MemberId, PieceId, Place, STEP_S, ShapeKey};

/// What gives way round a struck member, if its hit reaches `strength_n_s`.
#[derive(Clone, Debug)]
pub(super) struct Breakaway {
    pub(super) tags: [u64; 2],
    /// The side of the hit that the member is on, or under.
    side: usize,
    pub(super) strength_n_s: f32,
    /// That, and what it takes to bring the members that come away up to speed.
    pub(super) cap_n_s: f32,
    hit: Hit,
    /// The gap as the step began.
    separation_m: f32,
    member: MemberId,
    /// The force of a unit impulse on the member.
    unit: HitForce,
    pushover: Pushover,
}

/// The part of a hit that goes into the members that it has torn away.
#[derive(Clone, Copy, Debug)]
pub struct Kick {
    member: MemberId,
    point: Vec3,
    impulse_n_s: Vec3,
    /// The speed of the hit, which the point that was struck does not pass.
    closing_m_s: f32,
    /// How far the hit went into the member, which stood still for its step.
    intrusion_m: f32,
}

impl Breakaway {
    /// For the force of a `unit` impulse of a hit that will have no more than `most_n_s`.
    pub(super) fn new(
        hit: &Hit,
        (unit, side): (HitForce, usize),
        most_n_s: f32,
        separation_m: f32,
        context: &ImpactContext<'_>,
    ) -> Option<Self> {
        let FailureCheck::Member(member) = unit.check else { return None };
        let (building, own) = (&context.structure.buildings[member.building], context.structure.find(member)?);
        if own.place != Place::Standing || !building.breakable || !context.bears(member) {
            return None;
        }
        let stopping_n_s = hit.stopping_n_s(hit.pair.rows, context);
        let striking_kg = stopping_n_s / hit.closing_m_s;
        if !striking_kg.is_finite() || IMMOVABLE_MASS_RATIO * striking_kg < own.kg as f32 {
            return None;
        }
        let tried_n_s = stopping_n_s.min(most_n_s) / SURE_UTILIZATION;
        let load = HitForce { force_n: unit.force_n * tried_n_s, ..unit }.on_member(member, context)?;
        let pushover = context.locals.get(&member.building)?.push_over(building, load)?;
        let strength_n_s = pushover.carried * tried_n_s;
        let free_n_s = if pushover.freed.is_empty() {
            0.0
        } else {
            let (mass, way) = (building.mass_of(&pushover.freed).1, unit.force_n.normalize());
            let freed_kg = mass.effective_kg(unit.point - building.origin, way);
            (stopping_n_s - strength_n_s) * freed_kg / (freed_kg + striking_kg)
        };
        let (tags, cap_n_s) = (hit.pair.keys.map(ShapeKey::tag), strength_n_s / YIELDED_SHARE + free_n_s);
        Some(Self { tags, side, strength_n_s, cap_n_s, hit: *hit, separation_m, member, unit, pushover })
    }

    pub(super) fn breaks(&self) -> impl Iterator<Item = Break> {
        self.pushover.failed.iter().map(|&(index, forces)| Break {
            key: ShapeKey::Member(MemberId { index, ..self.member }),
            at: forces.at,
            mode: forces.mode,
            severity: forces.utilization,
            shift: Vec3::ZERO,
            burst: Vec3::ZERO,
            punch: None,
        })
    }

    /// What is left for the freed members of a hit that was solved with this impulse.
    pub(super) fn kick(&self, impulse_n_s: f32, context: &ImpactContext<'_>) -> Option<Kick> {
        let HitForce { point, force_n, closing_m_s, .. } = self.unit;
        let impulse_n_s = force_n * (STEP_S * (impulse_n_s - self.strength_n_s));
        let intrusion_m = self.hit.intrusion_m(self.separation_m, context);
        (!self.pushover.freed.is_empty()).then_some(Kick {
            member: self.member,
            point,
            impulse_n_s,
            closing_m_s,
            intrusion_m,
        })
    }

    /// The piece that was hit, if the hit reached the member through one.
    pub(super) fn resting_piece(&self) -> Option<PieceId> {
        self.hit.pair.body_refs[self.side].piece()
    }
}

impl Kick {
    /// Lists its changes, once its member has been detached.
    pub fn list_changes(&self, structure: &Structure, rubble: &Rubble, changes: &mut Vec<Change>) {
        let heir = structure.member(self.member).heir.and_then(|heir| rubble.row(heir));
        let section = structure.body_ref(ShapeKey::Member(self.member), rubble).and_then(BodyRef::row);
        let Some(row) = section.or(heir) else { return };
        let (way, impulse_n_s) = self.impulse_n_s.normalize_and_length();
        // Several hits may each have had the whole cap.
        let lacking_m_s = (self.closing_m_s - rubble.motion_at(row, self.point).velocity.dot(way)).max(0.0);
        let impulse_n_s =
            way * impulse_n_s.min(lacking_m_s * rubble.effective_mass_kg(row, rubble.pose[row], self.point, way));
        let motion = rubble.response(row, impulse_n_s, (self.point - rubble.center[row]).cross(impulse_n_s));
        let id = rubble.id[row];
        // The members catch up with the hit, as far as they would have gone in its step.
        let gained_m_s = (motion.velocity + motion.spin.cross(self.point - rubble.center[row])).dot(way);
        let seconds = (self.intrusion_m / gained_m_s.max(f32::EPSILON)).min(STEP_S);
        changes.extend([Change::Push(id, motion), Change::Intrude(id)]);
        changes.extend((rubble.motion[row] == Motion::default()).then_some(Change::Advance(id, seconds)));
    }
}
