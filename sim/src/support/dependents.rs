//! Ties frozen pieces to what holds them, and lets go of them when that goes.

use glam::Vec3;
use rubble_rigid::Pose;

use super::Supports;
use super::constants::{FALLING_SHARE, IDLE_SHARE, UNMOVED_M, UNTORN_M};
use super::contact::SupportContact;
use crate::pieces::Rubble;
use crate::structure::Structure;
use crate::{PieceId, ShapeKey, SupportKey};

impl SupportContact {
    fn supports(&self) -> impl Iterator<Item = SupportKey> + use<> {
        let part = matches!(self.on, ShapeKey::Member(_) | ShapeKey::Fixture(_)).then_some(SupportKey::Part(self.on));
        part.into_iter().chain(self.on_piece.map(SupportKey::Piece))
    }
}

impl Supports {
    fn dependents_mut(&mut self, support: SupportKey) -> Option<&mut Vec<PieceId>> {
        match support {
            SupportKey::Piece(id) => {
                Some(self.node_mut(id)).filter(|node| node.id == Some(id)).map(|node| &mut node.dependents)
            }
            SupportKey::Part(key) => self.dependents.get_mut(&key),
        }
    }

    /// Where a piece was when the frozen pieces on it came to rely on it; none if there are none.
    pub fn dependents_pose(&self, id: PieceId) -> Option<Pose> {
        let node = self.has_had_dependents[id.slot as usize].then(|| self.node(id));
        node.filter(|node| !node.dependents.is_empty()).map(|node| node.dependents_pose)
    }

    /// Whether all that a piece was found to rest on is still there, and is not just what rests on it in turn.
    pub fn may_freeze(&mut self, id: PieceId, structure: &Structure, rubble: &Rubble) -> bool {
        let mut used = self.node(id).contacts.iter().filter(|contact| contact.usable).peekable();
        // A light piece on the move holds nothing up, and one may have thawed as such since the weighing.
        let is_adrift =
            |contact: &SupportContact| contact.on_piece.is_some_and(|below| rubble.light_row(below).is_some());
        let stand =
            used.peek().is_some() && used.all(|contact| contact.stands(structure, rubble) && !is_adrift(contact));
        stand && (self.node(id).dependents.is_empty() || self.is_grounded(id, structure, rubble))
    }

    /// Keeps the support contacts of a piece that freezes.
    pub fn freeze(&mut self, id: PieceId, structure: &Structure, rubble: &Rubble) {
        let node = self.node_mut(id);
        // Each weighing may cut a cycle of supports at another contact, and the load that this moves can look like one that
        // tips a piece or tears its ties. A piece that was thawed for that and stayed in place has shown that it bears it.
        let borne = |last: Option<(Vec3, f32)>, within_m: f32| {
            last.zip(rubble.row(id))
                .filter(|&((center, _), row)| center.distance(rubble.center[row]) < within_m)
                .map_or(0.0, |((_, borne), _)| borne)
        };
        (node.frozen, node.jammed) = (true, false);
        node.frozen_overhang_m = node.overhang_m.max(borne(node.last_tip, UNMOVED_M));
        node.frozen_load_n = Some(node.load_n.max(borne(node.last_retry, UNTORN_M))).filter(|&load_n| load_n > 0.0);
        let mut contacts = std::mem::take(&mut node.contacts);
        contacts.retain(|contact| contact.usable || (contact.props() && contact.stands(structure, rubble)));
        for support in contacts.iter().flat_map(SupportContact::supports) {
            match support {
                SupportKey::Part(key) => _ = self.dependents.entry(key).or_default(),
                SupportKey::Piece(below) => {
                    self.has_had_dependents[below.slot as usize] = true;
                    if let Some(row) = rubble.row(below).filter(|_| self.node(below).dependents.is_empty()) {
                        self.node_mut(below).dependents_pose = rubble.pose[row];
                    }
                }
            }
            if let Some(dependents) = self.dependents_mut(support).filter(|dependents| dependents.last() != Some(&id)) {
                dependents.push(id);
            }
        }
        let node = self.node_mut(id);
        (node.contacts, node.serial) = (contacts, rubble.row(id).map_or(0, |row| rubble.serial[row]));
        self.list_for_retiring(id);
    }

    /// Unties a frozen piece that thaws or goes, at `pose`. It keeps pressing until it is next weighed.
    pub fn thaw(&mut self, id: PieceId, pose: Pose) {
        let contacts = std::mem::take(&mut self.node_mut(id).contacts);
        contacts.iter().flat_map(SupportContact::supports).for_each(|support| self.untie(id, support));
        let node = self.node_mut(id);
        (node.contacts, node.dependents_pose, node.frozen) = (contacts, pose, false);
        (node.knows_wall, node.frozen_load_n) = (false, None);
    }

    fn untie(&mut self, id: PieceId, support: SupportKey) {
        if let Some(dependents) = self.dependents_mut(support) {
            dependents.retain(|&dependent| dependent != id);
        }
        if let SupportKey::Piece(below) = support {
            self.list_for_retiring(below);
        }
    }

    /// Forgets a piece that is gone, after its dependents were released.
    pub fn forget(&mut self, id: PieceId) {
        self.lift(id);
        self.node_mut(id).id = None;
    }

    /// Takes a support from under its dependents, and adds those that must now thaw to `unsupported`.
    pub fn release(&mut self, support: SupportKey) {
        let mut next = Some(support);
        while let Some(support) = next {
            while let Some(dependent) = self.dependents_mut(support).and_then(Vec::pop) {
                let (missed, left) = self.drop_contacts(dependent, support);
                if missed || left < FALLING_SHARE {
                    self.unsupported.push(dependent);
                }
                if left < FALLING_SHARE && !self.node(dependent).dependents.is_empty() {
                    self.falling.push(SupportKey::Piece(dependent));
                }
            }
            next = self.falling.pop();
        }
    }

    /// Releases the loose pieces that have dependents and no way to the ground. A frozen or fixed support goes only
    /// through [`Self::release`], but anything can leave a loose one in the air.
    pub fn release_floating(&mut self, structure: &Structure, rubble: &Rubble) {
        for &id in &rubble.id[..rubble.loose()] {
            if self.dependents_pose(id).is_some() && !self.is_grounded(id, structure, rubble) {
                self.release(SupportKey::Piece(id));
            }
        }
    }

    /// Whether a frozen piece would have to thaw without `support`.
    pub(super) fn would_miss(&self, dependent: PieceId, support: SupportKey) -> bool {
        let contacts = &self.node(dependent).contacts;
        let pushed_n_s: f32 = contacts.iter().map(|contact| contact.impulse_n_s).sum();
        let mut on_it = contacts.iter().filter(|contact| contact.supports().any(|other| other == support));
        on_it.any(|contact| contact.share > IDLE_SHARE || contact.impulse_n_s > IDLE_SHARE * pushed_n_s)
    }

    /// Says whether the support contacts on `support` mattered, and what share of the load the others had.
    fn drop_contacts(&mut self, dependent: PieceId, support: SupportKey) -> (bool, f32) {
        let missed = self.would_miss(dependent, support);
        let mut contacts = std::mem::take(&mut self.node_mut(dependent).contacts);
        while let Some(at) = contacts.iter().position(|contact| contact.supports().any(|other| other == support)) {
            let mut contact = contacts.remove(at);

            self.unsend(&mut contact);
            for other in contact.supports().filter(|&other| other != support) {
                if !contacts.iter().flat_map(SupportContact::supports).any(|saved| saved == other) {
                    self.untie(dependent, other);
                }
            }
        }
        let left = contacts.iter().map(|contact| contact.share).sum();
        self.node_mut(dependent).contacts = contacts;
        self.mark_stale(dependent);
        (missed, left)
    }

    /// Whether a chain of support contacts leads from a piece to the ground, a standing member or a fixture.
    pub fn is_grounded(&mut self, id: PieceId, structure: &Structure, rubble: &Rubble) -> bool {
        let Self { nodes, order, .. } = self;
        order.visit += 1;
        order.stack.push((id, 0));
        while let Some((id, _)) = order.stack.pop() {
            if std::mem::replace(&mut nodes[id.slot as usize].visit, order.visit) == order.visit {
                continue;
            }
            for contact in nodes[id.slot as usize]
                .contacts
                .iter()
                .filter(|contact| contact.usable && contact.stands(structure, rubble))
            {
                let Some(below) = contact.on_piece else {
                    order.stack.clear();
                    return true;
                };
                order.stack.push((below, 0));
            }
        }
        false
    }

    /// A frozen piece from which no chain of support contacts leads to the ground, a standing member or a fixture.
    pub fn find_floating(&self, structure: &Structure, rubble: &Rubble) -> Option<PieceId> {
        let (mut above, mut reached) = (vec![Vec::new(); self.nodes.len()], Vec::new());
        for &id in &rubble.id {
            for contact in
                self.node(id).contacts.iter().filter(|contact| contact.usable && contact.stands(structure, rubble))
            {
                contact.on_piece.map_or(&mut reached, |below| &mut above[below.slot as usize]).push(id);
            }
        }
        let mut grounded = vec![false; self.nodes.len()];
        while let Some(id) = reached.pop() {
            grounded[id.slot as usize] = true;
            reached.append(&mut above[id.slot as usize]);
        }
        rubble.id[rubble.moving()..].iter().copied().find(|id| !grounded[id.slot as usize])
    }

    /// The weight of the frozen rubble on a fixture.
    pub fn frozen_load_n(&self, key: ShapeKey) -> f32 {
        let contacts = self.dependents.get(&key).into_iter().flatten().flat_map(|&id| &self.node(id).contacts);
        contacts.filter(|contact| contact.on == key).filter_map(|contact| Some(contact.sent?.force_n)).sum()
    }

    /// Releases a member or a fixture that is gone from where it was, and forgets it.
    pub fn remove_part(&mut self, key: ShapeKey) {
        self.release(SupportKey::Part(key));
        self.dependents.remove(&key);
    }
}
