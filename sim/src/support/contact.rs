use glam::{Vec2, Vec3, Vec3Swizzles};
use rubble_rigid::{Contact, slope};

use super::constants::{FRICTION_LIFT_SHARE, TOUCH_N_S};
use crate::pieces::Rubble;
use crate::structure::{BodyRef, Structure};
use crate::{MemberId, PieceId, ShapeKey};

/// One place where a piece is held.
#[derive(Clone, Copy, Debug)]
pub(super) struct SupportContact {
    pub(super) on: ShapeKey,
    /// The piece that `on` was part of when they touched.
    pub(super) on_piece: Option<PieceId>,
    /// For a section, the member that touches.
    pub(super) own: Option<MemberId>,
    /// The centre of pressure, and the box round the contact in plan.
    pub(super) point: Vec3,
    pub(super) low: Vec2,
    pub(super) high: Vec2,
    /// The normal's y.
    pub(super) upward: f32,
    pub(super) impulse_n_s: f32,
    /// The upward part of the impulse. Zero for a contact from above, or beside another piece.
    pub(super) lift_n_s: f32,
    /// Whether it led to something held up, without a cycle, in the last weighing.
    pub(super) usable: bool,
    /// The share of the load that it takes, and where.
    pub(super) share: f32,
    pub(super) at: Vec3,
    pub(super) sent: Option<SentLoad>,
}

/// A load that was passed on, kept so that exactly it can be taken back.
#[derive(Clone, Copy, Debug)]
pub(super) struct SentLoad {
    pub(super) force_n: f32,
    pub(super) at: Vec2,
    /// The place in the frame of the member underneath, if that was loaded.
    pub(super) on_member: Option<Vec3>,
    /// The place in the frame of the section's own member.
    pub(super) own_member: Option<Vec3>,
}

impl SupportContact {
    /// The support contact that `reported` is for its side `side`, against something that is part of `body_ref`.
    pub(super) fn new(reported: &Contact, side: usize, body_ref: BodyRef) -> Self {
        let upward = if side == 0 { reported.normal.y } else { -reported.normal.y };
        let lifts = upward > if body_ref == BodyRef::Fixed { -slope::LIFTING } else { slope::LIFTING };
        let lift_share = upward.max(0.0) + FRICTION_LIFT_SHARE * (1.0 - upward * upward).max(0.0).sqrt();
        let impulse_n_s = reported.impulse_n_s;
        let lifts = lifts && (impulse_n_s > 0.0 || upward > slope::LIFTING);
        Self {
            on: ShapeKey::from_tag(reported.tags[1 - side]),
            on_piece: body_ref.piece(),
            own: ShapeKey::from_tag(reported.tags[side]).member(),
            point: reported.point,
            low: reported.low.xz(),
            high: reported.high.xz(),
            upward,
            impulse_n_s,
            lift_n_s: if lifts { impulse_n_s.max(TOUCH_N_S) * lift_share } else { 0.0 },
            usable: false,
            share: 0.0,
            at: reported.point,
            sent: None,
        }
    }

    /// Whether what it is on is still there, and part of the same body.
    pub(super) fn stands(&self, structure: &Structure, rubble: &Rubble) -> bool {
        structure.body_ref(self.on, rubble).is_some_and(|body_ref| body_ref.piece() == self.on_piece)
    }

    /// Whether it keeps the piece from falling over, though it takes no weight.
    pub(super) fn props(&self) -> bool {
        self.impulse_n_s > 0.0 && self.upward > slope::PROPPING
    }
}
