//! Passes weight down the support graph.

use glam::{DVec2, Vec3, Vec3Swizzles};
use rubble_rigid::Contact;

use super::Supports;
use super::constants::{RETRIED_LOAD_SHARE, TIPPING_M};
use super::contact::{SentLoad, SupportContact};
use super::shares::share_out;
use crate::pieces::rest::{FULL_WEIGHT_M_S, SLOW_M_S};
use crate::pieces::{HeldBy, Rubble, crushing_force_n};
use crate::statics::Side;
use crate::structure::{BodyRef, Structure};
use crate::{GRAVITY_M_S2, MemberId, PieceId, Rules, STEP_S, ShapeKey};

/// What a weighing looks at.
#[derive(Clone, Copy)]
pub struct WeightContext<'a> {
    /// The columns of the pieces.
    pub rubble: &'a Rubble,
    /// The buildings and fixtures.
    pub structure: &'a Structure,
    /// The contacts of PhysX's last step, sorted by [`Contact::order`].
    pub contacts: &'a [Contact],
    /// The simulation's thresholds.
    pub rules: &'a Rules,
    /// Whether standing members feel the rubble.
    pub loads_structure: bool,
    /// Whether to stop at frozen pieces that lead only to the ground. They stay stale until a weighing goes deeper.
    pub shallow: bool,
}

/// The share of its weight that the piece in `row` is not spending on falling.
fn borne(rubble: &Rubble, row: usize) -> f32 {
    if row >= rubble.loose()
        || rubble.is_calm(row)
        || rubble.motion[row].velocity.length_squared() < FULL_WEIGHT_M_S * FULL_WEIGHT_M_S
    {
        return 1.0;
    }
    (1.0 + (rubble.rise[row] - rubble.last_motion[row].velocity.y) / (GRAVITY_M_S2 * STEP_S)).clamp(0.0, 1.0)
}

impl Supports {
    /// Finds what the loose pieces rest on, and passes their weight down, through frozen pieces too.
    pub fn weigh(&mut self, scene: &WeightContext<'_>) {
        let WeightContext { rubble, structure, .. } = *scene;
        // A piece that was thawed after the contacts were found keeps the support contacts that it had.
        let renewed = |row: usize| row < rubble.loose() && rubble.loose_steps[row] > 0;
        for row in (0..rubble.loose()).filter(|&row| renewed(row)) {
            self.lift(rubble.id[row]);
        }
        for reported in scene.contacts {
            let [Some(a), Some(b)] = reported.tags.map(|tag| structure.body_ref(ShapeKey::from_tag(tag), rubble))
            else {
                continue;
            };
            for (side, own, other) in [(0, a, b), (1, b, a)] {
                let BodyRef::Piece(id, row) = own else { continue };
                if renewed(row) && own != other {
                    let contact = SupportContact::new(reported, side, other);
                    let slow =
                        rubble.is_calm(row) || rubble.motion[row].velocity.length_squared() < SLOW_M_S * SLOW_M_S;
                    let (lifts, pushes) = (contact.lift_n_s > 0.0, contact.impulse_n_s > 0.0);
                    if (lifts && pushes) || (slow && (lifts || pushes) && borne(rubble, row) > 0.1) {
                        self.node_mut(id).contacts.push(contact);
                    }
                }
            }
        }

        (self.order.shallow, self.is_unpublished) = (scene.shallow, true);
        self.order.unheld.clear();
        let resting = rubble.id[..rubble.loose()].iter().filter(|id| !self.nodes[id.slot as usize].contacts.is_empty());
        self.order.unheld.extend(resting);
        self.order.unheld.extend(self.stale.iter().filter(|&&id| rubble.frozen_row(id).is_some()));
        self.order.rank(&mut self.nodes, |contact| contact.stands(structure, rubble));

        let (held, unheld) = (std::mem::take(&mut self.order.held), std::mem::take(&mut self.order.unheld));
        held.iter().chain(&unheld).for_each(|&id| self.take_back(id));
        for &id in held.iter().rev() {
            self.pass_down(id, scene);
        }
        (self.order.held, self.order.unheld) = (held, unheld);
        self.stale.retain(|&id| {
            let node = &mut self.nodes[id.slot as usize];
            node.id == Some(id) && {
                node.stale = self.order.passes_over(node);
                node.stale
            }
        });
    }

    /// Takes a piece off its support contacts.
    pub fn lift(&mut self, id: PieceId) {
        self.take_back(id);
        self.node_mut(id).contacts.clear();
    }

    fn take_back(&mut self, id: PieceId) {
        self.unlean(id);
        let mut contacts = std::mem::take(&mut self.node_mut(id).contacts);
        contacts.iter_mut().for_each(|contact| self.unsend(contact));
        self.node_mut(id).contacts = contacts;
    }

    pub(super) fn unsend(&mut self, contact: &mut SupportContact) {
        contact.share = 0.0;
        if let Some(sent) = contact.sent.take() {
            self.deliver(contact, &sent, -1.0);
        }
    }

    pub(super) fn deliver(&mut self, contact: &SupportContact, sent: &SentLoad, sign: f32) {
        if let Some(id) = contact.on_piece.filter(|&id| self.node(id).id == Some(id)) {
            let node = self.node_mut(id);
            node.carried_n += f64::from(sign * sent.force_n);
            node.carried_moment += sent.at.as_dvec2() * f64::from(sign * sent.force_n);
            self.mark_stale(id);
            if sign < 0.0 {
                self.list_for_retiring(id);
            }
        }
        for (member, at, side) in
            [(contact.on.member(), sent.on_member, Side::Top), (contact.own, sent.own_member, Side::Under)]
        {
            if let (Some(member), Some(at)) = (member, at) {
                self.applied_loads.add(member, side, at, sign * sent.force_n);
            }
        }
    }

    pub(super) fn mark_stale(&mut self, id: PieceId) {
        if !std::mem::replace(&mut self.node_mut(id).stale, true) {
            self.stale.push(id);
        }
    }

    fn pass_down(&mut self, id: PieceId, scene: &WeightContext<'_>) {
        let WeightContext { rubble, structure, .. } = *scene;
        let Some(row) = rubble.row(id) else { return };
        let node = &mut self.nodes[id.slot as usize];
        let own_n = rubble.piece[row].kg * f64::from(GRAVITY_M_S2 * borne(rubble, row));
        let (load_n, center) = (own_n + node.carried_n.max(0.0), rubble.center[row].xz().as_dvec2());
        let offset = if load_n > 1e-3 { (node.carried_moment - center * node.carried_n) / load_n } else { DVec2::ZERO };
        let mut contacts = std::mem::take(&mut node.contacts);
        node.load_n = load_n as f32;
        node.overhang_m = share_out(&mut contacts, (center + offset).as_vec2());
        let jammed = (node.jammed && !node.dependents.is_empty()) || rubble.held_by[row] != HeldBy::Nothing;
        if row >= rubble.moving() && !jammed && node.overhang_m > node.frozen_overhang_m + TIPPING_M {
            node.last_tip = Some((rubble.center[row], node.overhang_m));
            self.tipped.push(id);
        }
        // Only the solver knows whether its joints bear that.
        if row >= rubble.moving()
            && rubble.held_by[row] != HeldBy::Nothing
            && (node.over_member || rubble.held_by[row] == HeldBy::Joint)
        {
            let before_n = *node.frozen_load_n.get_or_insert(node.load_n);
            if node.load_n > RETRIED_LOAD_SHARE * before_n {
                node.last_retry = Some((rubble.center[row], node.load_n));
                self.tipped.push(id);
            }
        }

        for contact in contacts.iter_mut().filter(|contact| contact.share > 0.0) {
            let (at, force_n) = (contact.at, load_n as f32 * contact.share);
            let below =
                contact.on_piece.and_then(|id| Some(BodyRef::Piece(id, rubble.row(id)?))).unwrap_or(BodyRef::Fixed);
            let mut place = |member: MemberId, body_ref: BodyRef| {
                self.applied_loads.prepare(member, structure.member(member));
                structure.placed(member, body_ref, &rubble.pose).nearest(at)
            };
            let felt = scene.loads_structure || below != BodyRef::Fixed;
            let on_member = contact.on.member().filter(|_| felt).map(|member| place(member, below));
            let own_member = contact.own.map(|member| place(member, BodyRef::Piece(id, row)));
            let sent = SentLoad { force_n, at: at.xz(), on_member, own_member };
            self.deliver(contact, &sent, 1.0);
            contact.sent = Some(sent);
            if let BodyRef::Piece(under, under_row) = below
                // Light pieces pass their loads through a few points that stand for many.
                && !rubble.light[row]
                && !rubble.light[under_row]
                && crushing_force_n(rubble, row, under_row, Vec3::Y, scene.rules).is_some_and(|most_n| force_n > most_n)
            {
                self.crushed.push(under);
            }
        }
        self.node_mut(id).contacts = contacts;
        if scene.loads_structure {
            self.lean(id, row, rubble, structure);
        }
    }
}
