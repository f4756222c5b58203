//! Tells hits from resting contacts, and lists all that must bear each.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::Vec3;
use rubble_rigid::Motion;

use super::ImpactContext;
use super::constants::{MOVING_MASS_SHARE, PUNCHING_M_S, SHORTEST_PLACED_DUSTS};
use crate::pieces::{Origin, crushable};
use crate::statics::PointLoad;
use crate::structure::BodyRef;
use crate::{MemberId, PieceId, STEP_S, ShapeKey};

/// Two shapes that are in contact, and how they moved as the step began.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pair {
    pub(super) keys: [ShapeKey; 2],
    pub(super) body_refs: [BodyRef; 2],
    /// The rows of those that are loose or light.
    pub(super) rows: [Option<usize>; 2],
    /// The mass of the heavier of those, or else of a mover that rams.
    pub(super) striking_kg: f32,
}

/// Two things that meet at speed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hit {
    pub(super) pair: Pair,
    pub(super) point: Vec3,
    /// The direction in which the first thing is pushed.
    pub(super) normal: Vec3,
    pub(super) closing_m_s: f32,
    /// The length of the contact.
    pub(super) spread_m: f32,
}

/// A fast piece that goes through a member.
#[derive(Clone, Copy, Debug)]
pub struct Punch {
    /// The piece.
    pub piece: PieceId,
    /// The point of the member's face that its centre is over, in the member's frame.
    pub center: Vec3,
    /// The piece's radius.
    pub radius_m: f32,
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
    pub(super) point: Vec3,
    pub(super) force_n: Vec3,
    pub(super) spread_m: f32,
    pub(super) closing_m_s: f32,
    /// The mass of the heavier of the things that move.
    pub(super) striking_kg: f32,
}

impl HitForce {
    /// The force in the frame of a member, where that was as the step began.
    ///
    /// A standing member's own mass cushions it. What strikes that shares its momentum with it, and only the energy that is
    /// left bends it.
    pub(super) fn on_member(&self, id: MemberId, context: &ImpactContext<'_>) -> Option<PointLoad> {
        let body_ref = context.structure.body_ref(ShapeKey::Member(id), context.rubble)?;
        let shape = context.structure.placed(id, body_ref, context.poses);
        let member_kg = MOVING_MASS_SHARE * context.structure.member(id).kg as f32;
        let is_cushioned = body_ref == BodyRef::Fixed && self.closing_m_s <= PUNCHING_M_S;
        let felt = if is_cushioned { (1.0 + member_kg / self.striking_kg).sqrt().recip() } else { 1.0 };
        Some(PointLoad {
            member: id.index,
            at: shape.nearest(self.point),
            force_n: shape.pose.rotation.conjugate() * self.force_n * felt,
        })
    }
}

impl Pair {
    #[inline]
    pub(super) fn new(tags: [u64; 2], context: &ImpactContext<'_>) -> Option<Self> {
        let (rubble, keys) = (context.rubble, tags.map(ShapeKey::from_tag));
        let body_refs = [context.structure.body_ref(keys[0], rubble)?, context.structure.body_ref(keys[1], rubble)?];
        let rows = body_refs.map(|body| body.row().filter(|&row| row < rubble.moving()));
        let striking_kg = rows.into_iter().flatten().map(|row| rubble.mass_kg[row]).reduce(f32::max);
        let ram_kg = || match (keys[0], body_refs[1]) {
            (ShapeKey::Fixture(index), BodyRef::Fixed) => Some(context.structure.fixtures.get(index)?.ram?.kg),
            _ => None,
        };
        Some(Self { keys, body_refs, rows, striking_kg: striking_kg.or_else(ram_kg).unwrap_or(f32::INFINITY) })
    }

    /// The mass of a mover that rams a standing member.
    pub(super) fn ram_kg(&self) -> Option<f32> {
        (self.rows == [None; 2] && self.striking_kg.is_finite()).then_some(self.striking_kg)
    }

    /// The velocity of the first thing past the second at a point. Pieces for which `moves` is false count as still.
    #[inline]
    pub(super) fn velocity_at<'a>(
        &self,
        context: &ImpactContext<'a>,
        moves: impl Fn(usize) -> bool,
    ) -> impl Fn(Vec3) -> Vec3 {
        let sides = [0, 1].map(|side| match (self.rows[side], self.keys[side]) {
            (Some(row), _) if moves(row) => {
                (context.motions[row], context.poses[row].to_outer(context.rubble.local_center[row]))
            }
            (_, ShapeKey::Fixture(index)) => context
                .structure
                .fixtures
                .get(index)
                .map(|mover| (mover.motion(), mover.last_pose.position))
                .unwrap_or_default(),
            _ => (Motion::default(), Vec3::ZERO),
        });
        move |point: Vec3| {
            let [a, b] = sides.map(|(motion, center)| motion.velocity + motion.spin.cross(point - center));
            a - b
        }
    }

    /// The mass of the heaviest thing that may be behind the hit.
    pub(super) fn heaviest_near_kg(&self, context: &ImpactContext<'_>) -> f32 {
        let kg = |row: usize| context.rubble.detail[row].heaviest_near_kg.max(context.rubble.mass_kg[row]);
        self.rows.into_iter().flatten().map(kg).chain(self.ram_kg()).fold(0.0, f32::max)
    }
}

impl Hit {
    /// The force of `impulse_n_s` over one step on a side of the hit.
    pub(super) fn force(&self, side: usize, check: FailureCheck, impulse_n_s: f32) -> HitForce {
        let force_n = self.normal * ([1.0, -1.0][side] * impulse_n_s / STEP_S);
        HitForce {
            check,
            point: self.point,
            force_n,
            spread_m: self.spread_m,
            closing_m_s: self.closing_m_s,
            striking_kg: self.pair.striking_kg,
        }
    }

    /// The impulse that would end the approach if the pieces in `rows` were free, and nothing else moved.
    pub(super) fn stopping_n_s(&self, rows: [Option<usize>; 2], context: &ImpactContext<'_>) -> f32 {
        let lightness =
            |row: usize| context.rubble.effective_mass_kg(row, context.poses[row], self.point, self.normal).recip();
        self.closing_m_s
            / rows.into_iter().flatten().map(lightness).chain(self.pair.ram_kg().map(f32::recip)).sum::<f32>()
    }

    /// How far the two things went into each other in the step that has been solved, across a gap of `separation_m`.
    pub(super) fn intrusion_m(&self, separation_m: f32, context: &ImpactContext<'_>) -> f32 {
        let moved =
            |row: usize| context.rubble.pose[row].to_outer(context.poses[row].to_inner(self.point)) - self.point;
        let [a, b] = self.pair.rows.map(|row| row.map_or(Vec3::ZERO, moved));
        ((b - a).dot(self.normal) - separation_m.max(0.0)).max(0.0)
    }

    /// The fast solid piece on the other side, if `side` is a standing member that it strikes across its thickness.
    pub(super) fn punch(&self, side: usize, context: &ImpactContext<'_>) -> Option<Punch> {
        let id = self.pair.keys[side]
            .member()
            .filter(|_| self.pair.body_refs[side] == BodyRef::Fixed && self.closing_m_s > PUNCHING_M_S)?;
        let row = self.pair.rows[1 - side].filter(|&row| !context.rubble.is_section(row))?;
        let shape = context.structure.placed(id, BodyRef::Fixed, context.poses);
        let is_across = (shape.pose.rotation * Vec3::Z).dot(self.normal).abs() > FRAC_1_SQRT_2;
        let center = shape.pose.to_inner(context.poses[row].position);
        let (center, rubble) = (center.with_z(shape.half.z.copysign(center.z)), context.rubble);
        is_across.then_some(Punch { piece: rubble.id[row], center, radius_m: rubble.radius_m[row] })
    }

    /// The ways in which one side of the hit may give way itself.
    pub(super) fn checks(
        &self,
        side: usize,
        context: &ImpactContext<'_>,
    ) -> impl Iterator<Item = FailureCheck> + use<> {
        let (rubble, Pair { keys, body_refs, rows, .. }) = (context.rubble, self.pair);
        let member = keys[side].member().filter(|&id| context.bears(id)).map(FailureCheck::Member);
        let BodyRef::Piece(id, row) = body_refs[side] else { return [member, None, None, None].into_iter().flatten() };
        // A light piece loads members, and does nothing to other pieces.
        if rows.into_iter().flatten().any(|row| row >= rubble.loose()) {
            return [member, None, None, None].into_iter().flatten();
        }
        let piece = &rubble.piece[row];
        let may_break = self.closing_m_s > context.rules.fracture_m_s && piece.breakable && {
            let shortest_m = match rows[side].or(rows[1 - side]).filter(|_| piece.origin == Origin::Debris) {
                Some(loose) => rubble.detail[loose].shortest_breaking_m,
                None => SHORTEST_PLACED_DUSTS * context.rules.dust_m,
            };
            piece.solid().is_some_and(|solid| solid.size.max_element() > shortest_m)
        };
        let may_crush = rows[1 - side].is_some_and(|other| crushable(rubble, other, row, context.rules).is_some());
        [
            member,
            may_break.then_some(FailureCheck::Break(id)),
            may_crush.then_some(FailureCheck::Crush(id)),
            rows[side].is_none().then_some(FailureCheck::Dislodge(id)),
        ]
        .into_iter()
        .flatten()
    }
}
