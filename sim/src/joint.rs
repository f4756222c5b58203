//! Ropes, hinges and fixed joints, and the bars that hold a yielded member's parts together.

use glam::{Vec2, Vec3};
use rubble_rigid::{BodyId, Constraint, ConstraintRow, Pose};

use crate::STEP_S;

/// A joint has broken once its force is this share of its strength. The solver stops just short of a limit.
const BREAKING_SHARE: f32 = 0.98;
/// A joint that is bent by this much has had more than its moment.
const BREAKING_RAD: f32 = 0.1;
/// Bars tear once they have been drawn out this far.
const TEARING_M: f32 = 0.12;
/// Bars that have been drawn out stay so, but for this much, which keeps the solver's errors from adding up.
const ELASTIC_M: f32 = 0.002;
/// A far heavier body pulls a fold open for a few steps before the solver holds it, so that tears only at this gap.
const FOLD_TEARING_M: f32 = 0.6;
/// The most of such a gap that is closed in a step, which keeps that from throwing anything.
const CLOSING_M: f32 = 0.005;
/// The two sides of a tie do not collide within its depth and this much more of its axis.
const CLEARED_M: f32 = 0.3;
/// The most of any stretch that is taken back in a step, so that an end which was teleported is not flung.
const REELING_M: f32 = 0.05;
/// How hard a joint pulls for each metre of stretch, where no solver moves either end.
const STIFFNESS_N_M: f32 = 1e7;

/// What a joint leaves free. Its two ends have frames, which coincide unless it is a rope.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Freedom {
    /// The ends are no further apart than this.
    Rope(f32),
    /// They turn about their x axis.
    Hinge,
    /// They do not move.
    Fixed,
    /// They give way, and go on resisting, across a face of this size along x and y.
    Bars(Vec2),
    /// As bars, but in metal, which bends and is not drawn out.
    Fold(Vec2),
}

/// A joint, without its ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint {
    /// What it leaves free.
    pub freedom: Freedom,
    /// The most force that it carries.
    pub strength_n: f32,
    /// The most moment, unless it is a tie, whose strength and size give that.
    pub strength_nm: f32,
    /// The force on its first end, when either last moved.
    pub force_n: Vec3,
}

impl Joint {
    /// Whether it is what a member left as it yielded.
    pub fn is_tie(&self) -> bool {
        matches!(self.freedom, Freedom::Bars(_) | Freedom::Fold(_))
    }

    /// How far the first end is from where it should be.
    fn stretch(&self, [a, b]: [Pose; 2]) -> Vec3 {
        let (way, apart_m) = (a.position - b.position).normalize_and_length();
        way * (apart_m - if let Freedom::Rope(length_m) = self.freedom { length_m } else { 0.0 }).max(0.0)
    }

    /// How far the first end is turned from where it should be.
    fn bend(&self, [a, b]: [Pose; 2]) -> Vec3 {
        let turn = a.rotation * b.rotation.conjugate();
        match self.freedom {
            Freedom::Hinge => (b.rotation * Vec3::X).cross(a.rotation * Vec3::X),
            Freedom::Fixed => turn.xyz() * 2.0_f32.copysign(turn.w),
            Freedom::Rope(_) | Freedom::Bars(_) | Freedom::Fold(_) => Vec3::ZERO,
        }
    }

    /// What the solver is to hold in the next step, for `ends` in the world. No row passes its strength, so a joint that
    /// breaks takes only the momentum that it could.
    pub fn constraint(&self, ends @ [a, b]: [Pose; 2], bodies: [BodyId; 2]) -> Constraint {
        let (mut stretch, bend, mut rows) =
            (self.stretch(ends).clamp_length_max(REELING_M), self.bend(ends), [None; 6]);
        let row = |axis: Vec3, is_angular: bool, error: Vec3, strength: f32| {
            Some(ConstraintRow {
                axis,
                is_angular,
                error: error.dot(axis),
                impulse: [-STEP_S, STEP_S].map(|s| s * strength),
            })
        };
        let mut strengths_nm = Vec3::splat(self.strength_nm);
        if let Freedom::Bars(size) | Freedom::Fold(size) = self.freedom {
            stretch = stretch.clamp_length_max(if self.freedom == Freedom::Bars(size) { ELASTIC_M } else { CLOSING_M });
            strengths_nm = Vec3::new(size.y, size.x, size.x) * (self.strength_n / 4.0);
        }
        if let Freedom::Rope(length_m) = self.freedom {
            let offset = a.position - b.position;
            let (axis, impulse) = (offset.normalize_or(Vec3::Y), [-self.strength_n * STEP_S, 0.0]);
            rows[0] = Some(ConstraintRow {
                axis,
                is_angular: false,
                error: (offset.length() - length_m).min(REELING_M),
                impulse,
            });
        } else {
            for (index, axis) in Vec3::AXES.map(|axis| a.rotation * axis).into_iter().enumerate() {
                rows[index] =
                    row(axis, true, bend, strengths_nm[index]).filter(|_| index > 0 || self.freedom != Freedom::Hinge);
                rows[3 + index] = row(axis, false, stretch, self.strength_n);
            }
        }
        // Forces across a gap would turn the two bodies together, unless they are along it.
        let is_rope = matches!(self.freedom, Freedom::Rope(_));
        let points = if is_rope { [a.position, b.position] } else { [a.position.midpoint(b.position); 2] };
        Constraint { bodies, points, rows, force_n: Vec3::ZERO }
    }

    /// Whether the two things that it joins pass through each other at a point, as they must to turn. `end` is in the world.
    pub fn clears(&self, end: Pose, point: Vec3) -> bool {
        match self.freedom {
            Freedom::Rope(_) => false,
            Freedom::Hinge | Freedom::Fixed => true,
            Freedom::Bars(size) | Freedom::Fold(size) => end.to_inner(point).with_x(0.0).length() < CLEARED_M + size.y,
        }
    }

    /// The force on its first end if both `ends` are put where they are, as a mover's and a standing member's are.
    pub fn strained_n(&self, ends: [Pose; 2]) -> Vec3 {
        (self.stretch(ends) * -STIFFNESS_N_M).clamp_length_max(self.strength_n)
    }

    /// Whether it has parted, with its `ends` where they are in the world.
    pub fn has_parted(&self, ends: [Pose; 2]) -> bool {
        if self.is_tie() {
            let most_m = if matches!(self.freedom, Freedom::Bars(_)) { TEARING_M } else { FOLD_TEARING_M };
            return self.stretch(ends).length() > most_m;
        }
        self.force_n.length() >= BREAKING_SHARE * self.strength_n
            || (self.strength_nm < f32::MAX && self.bend(ends).length() > BREAKING_RAD)
    }
}
