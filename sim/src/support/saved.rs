//! What a save keeps of the support graph. Shares and loads follow from it in the next weighing.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rubble_rigid::slope;

use super::Supports;
use super::constants::{LAID_CONTACT_RADII, LAID_OVERHANG_M};
use super::contact::SupportContact;
use crate::change::Landing;
use crate::pieces::Rubble;
use crate::structure::{BodyRef, Structure};
use crate::{MemberId, PieceId, ShapeKey};

/// One place where a piece is held.
#[derive(Clone, Copy, Debug)]
pub struct SavedContact {
    /// What holds it.
    pub on: ShapeKey,
    /// For a section, the member that touches.
    pub own: Option<MemberId>,
    /// The centre of pressure.
    pub point: Vec3,
    /// The corners of the box round the contact in plan.
    pub plan: [Vec2; 2],
    /// The normal's y.
    pub upward: f32,
    /// The solver's impulse.
    pub impulse_n_s: f32,
    /// The upward part of that.
    pub lift_n_s: f32,
}

/// How a piece is held.
#[derive(Clone, Debug)]
pub struct SavedSupport {
    /// The places at which it is held.
    pub contacts: Vec<SavedContact>,
    /// Whether it froze in a crowd.
    pub jammed: bool,
    /// How far outside its support contacts its load acted when it froze.
    pub overhang_m: f32,
}

impl SavedContact {
    pub(super) fn contact(self, body_ref: BodyRef) -> SupportContact {
        let Self { on, own, point, plan: [low, high], upward, impulse_n_s, lift_n_s } = self;
        let on_piece = body_ref.piece();
        SupportContact {
            on,
            on_piece,
            own,
            point,
            low,
            high,
            upward,
            impulse_n_s,
            lift_n_s,
            usable: true,
            share: 0.0,
            at: point,
            sent: None,
        }
    }
}

impl Supports {
    /// How a piece is held.
    pub fn saved(&self, id: PieceId, structure: &Structure, rubble: &Rubble) -> SavedSupport {
        let node = self.node(id);
        let contacts = node.contacts.iter().filter(|contact| contact.stands(structure, rubble)).map(|contact| {
            let SupportContact { on, own, point, low, high, upward, impulse_n_s, lift_n_s, .. } = *contact;
            SavedContact { on, own, point, plan: [low, high], upward, impulse_n_s, lift_n_s }
        });
        SavedSupport { contacts: contacts.collect(), jammed: node.jammed, overhang_m: node.frozen_overhang_m }
    }

    /// Has a loose piece that is about to freeze rest on nothing but a fixture that is all round it.
    pub fn bed(&mut self, id: PieceId, on: ShapeKey, center: Vec3, radius_m: f32) {
        self.lift(id);
        let plan = [-radius_m, radius_m].map(|reach_m| center.xz() + reach_m);
        let contact = SavedContact { on, own: None, point: center, plan, upward: 1.0, impulse_n_s: 1.0, lift_n_s: 1.0 };
        self.node_mut(id).contacts.push(SupportContact { share: 1.0, ..contact.contact(BodyRef::Fixed) });
    }

    /// Has a light piece that is about to freeze rest on what it has landed on. No load tips it: it has no true
    /// contacts to tip over. False if any of that is gone, or is in the air.
    pub fn lay(&mut self, id: PieceId, landing: &Landing, structure: &Structure, rubble: &Rubble) -> bool {
        let reach_m = rubble.row(id).map_or(0.0, |row| LAID_CONTACT_RADII * rubble.radius_m[row]);
        let share = (landing.rests.iter().flatten().count() as f32).recip();
        self.lift(id);
        for &(on, point) in landing.rests.iter().flatten() {
            let held = |&below: &BodyRef| match below {
                BodyRef::Piece(below, row) if row < rubble.moving() => self.is_grounded(below, structure, rubble),
                _ => true,
            };
            let Some(body_ref) = structure.body_ref(on, rubble).into_iter().find(held) else {
                self.lift(id);
                return false;
            };
            // The lever rule is worth its cost only where it shares a load among members.
            let upward = if on.member().is_some() { 1.0 } else { slope::ON_TOP };
            let plan = [-reach_m, reach_m].map(|reach_m| point.xz() + reach_m);
            let contact = SavedContact { on, own: None, point, plan, upward, impulse_n_s: 1.0, lift_n_s: 1.0 };
            self.node_mut(id).contacts.push(SupportContact { share, ..contact.contact(body_ref) });
        }
        self.freeze(id, structure, rubble);
        self.node_mut(id).frozen_overhang_m = LAID_OVERHANG_M;
        self.mark_stale(id);
        true
    }

    /// Has a piece held so again, once all are back. Support contacts on what is not there are left out.
    pub fn restore(&mut self, id: PieceId, saved: &SavedSupport, structure: &Structure, rubble: &Rubble) {
        let contacts = saved.contacts.iter().filter_map(|contact| {
            let body_ref = structure.body_ref(contact.on, rubble).filter(|body_ref| body_ref.piece() != Some(id))?;
            let own =
                |member| structure.body_ref(ShapeKey::Member(member), rubble).and_then(BodyRef::piece) == Some(id);
            Some(SavedContact { own: contact.own.filter(|&member| own(member)), ..*contact }.contact(body_ref))
        });
        self.node_mut(id).contacts.extend(contacts);
        if rubble.frozen_row(id).is_some() {
            self.freeze(id, structure, rubble);
            self.mark_stale(id);
            let node = self.node_mut(id);
            (node.jammed, node.frozen_overhang_m) = (saved.jammed, saved.overhang_m);
        }
    }
}
