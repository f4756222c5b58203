use glam::{Vec2, Vec3, Vec3Swizzles};
use rubble_physx::Contact;

use crate::rubble::Rubble;
use crate::structure::{Holder, Structure};
use crate::{MemberId, PieceId, Thing};

/// A contact whose normal rises less than this is side by side with the piece, not under it.
const SIDEWAYS: f32 = 0.1;
/// The share of a steep contact's impulse that its friction is taken to lift.
const FRICTION_LIFT: f32 = 0.25;
/// What a contact that only touches counts as: it takes weight only if the balance of moments calls on it.
const TOUCH_N_S: f32 = 1e-4;

/// One place where a piece is held.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rest {
    pub(super) on: Thing,
    /// The piece that `on` was part of when they touched.
    pub(super) holder: Option<PieceId>,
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
    pub(super) sent: Option<Sent>,
}

/// A load that was passed on, kept so that exactly it can be taken back.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sent {
    pub(super) force_n: f32,
    pub(super) at: Vec2,
    /// The place in the frame of the member underneath, if that was loaded.
    pub(super) on_member: Option<Vec3>,
    /// The place in the frame of the section's own member.
    pub(super) own_member: Option<Vec3>,
}

impl Rest {
    /// The rest that `contact` is for its side `side`, against something that is part of `holder`.
    pub(super) fn new(contact: &Contact, side: usize, holder: Holder) -> Self {
        let upward = if side == 0 { contact.normal.y } else { -contact.normal.y };
        let lifts = upward > if holder == Holder::Fixed { -SIDEWAYS } else { SIDEWAYS };
        let slope = upward.max(0.0) + FRICTION_LIFT * (1.0 - upward * upward).max(0.0).sqrt();
        let impulse_n_s = contact.impulse_n_s;
        let lifts = lifts && (impulse_n_s > 0.0 || upward > SIDEWAYS);
        Self {
            on: Thing::from_tag(contact.tags[1 - side]),
            holder: holder.piece(),
            own: Thing::from_tag(contact.tags[side]).member(),
            point: contact.point,
            low: contact.low.xz(),
            high: contact.high.xz(),
            upward,
            impulse_n_s,
            lift_n_s: if lifts { impulse_n_s.max(TOUCH_N_S) * slope } else { 0.0 },
            usable: false,
            share: 0.0,
            at: contact.point,
            sent: None,
        }
    }

    /// Whether what it is on is still there, and part of the same body.
    pub(super) fn stands(&self, structure: &Structure, rubble: &Rubble) -> bool {
        structure.holder(self.on, rubble).is_some_and(|holder| holder.piece() == self.holder)
    }

    /// Whether it keeps the piece from falling over, though it takes no weight.
    pub(super) fn props(&self) -> bool {
        self.impulse_n_s > 0.0 && self.upward > -3.0 * SIDEWAYS
    }
}
