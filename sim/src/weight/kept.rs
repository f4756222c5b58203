//! What a save keeps of the support graph. Shares and loads follow from it in the next weighing.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Supports;
use super::rest::Rest;
use crate::rubble::Rubble;
use crate::structure::{Holder, Structure};
use crate::{MemberId, PieceId, Thing};

/// One place where a piece is held.
#[derive(Clone, Copy, Debug)]
pub struct KeptRest {
    /// What holds it.
    pub on: Thing,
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
pub struct Kept {
    /// Where.
    pub rests: Vec<KeptRest>,
    /// Whether it froze in a crowd.
    pub jammed: bool,
    /// How far outside its rests its load acted when it froze.
    pub overhang_m: f32,
}

impl KeptRest {
    pub(super) fn rest(self, holder: Holder) -> Rest {
        let Self { on, own, point, plan: [low, high], upward, impulse_n_s, lift_n_s } = self;
        let holder = holder.piece();
        Rest {
            on,
            holder,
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
    pub fn kept(&self, id: PieceId, structure: &Structure, rubble: &Rubble) -> Kept {
        let node = self.node(id);
        let rests = node.rests.iter().filter(|rest| rest.stands(structure, rubble)).map(|rest| {
            let Rest { on, own, point, low, high, upward, impulse_n_s, lift_n_s, .. } = *rest;
            KeptRest { on, own, point, plan: [low, high], upward, impulse_n_s, lift_n_s }
        });
        Kept { rests: rests.collect(), jammed: node.jammed, overhang_m: node.frozen_overhang_m }
    }

    /// Has a loose piece that is about to freeze rest on nothing but a fixture that is all round it.
    pub fn bed(&mut self, id: PieceId, on: Thing, center: Vec3, radius_m: f32) {
        self.lift(id);
        let plan = [-radius_m, radius_m].map(|reach_m| center.xz() + reach_m);
        let rest = KeptRest { on, own: None, point: center, plan, upward: 1.0, impulse_n_s: 1.0, lift_n_s: 1.0 };
        self.node_mut(id).rests.push(Rest { share: 1.0, ..rest.rest(Holder::Fixed) });
    }

    /// Has a piece held so again, once all are back. Rests on what is not there are left out.
    pub fn restore(&mut self, id: PieceId, kept: &Kept, structure: &Structure, rubble: &Rubble) {
        let rests = kept.rests.iter().filter_map(|rest| {
            let holder = structure.holder(rest.on, rubble).filter(|holder| holder.piece() != Some(id))?;
            let own = |member| structure.holder(Thing::Member(member), rubble).and_then(Holder::piece) == Some(id);
            Some(KeptRest { own: rest.own.filter(|&member| own(member)), ..*rest }.rest(holder))
        });
        self.node_mut(id).rests.extend(rests);
        if rubble.frozen_row(id).is_some() {
            self.freeze(id, structure, rubble);
            self.mark_stale(id);
            let node = self.node_mut(id);
            (node.jammed, node.frozen_overhang_m) = (kept.jammed, kept.overhang_m);
        }
    }
}
