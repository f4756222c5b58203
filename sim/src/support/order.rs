//! Orders pieces from the ground up, so that weight can be passed down in one pass, with none going round in a cycle.

use super::Node;
use super::contact::SupportContact;
use crate::PieceId;

#[derive(Debug, Default)]
pub(super) struct Order {
    /// The pieces of the last weighing that are held up. Each comes after all that it uses.
    pub(super) held: Vec<PieceId>,
    /// The pieces that are not held up. Before a weighing, the pieces that it starts from.
    pub(super) unheld: Vec<PieceId>,
    /// Ranks up to this were given by earlier weighings.
    base: u64,
    /// Whether this weighing stops at bedrock.
    pub(super) shallow: bool,
    /// Counts searches.
    pub(super) visit: u64,
    roots: Vec<PieceId>,
    /// Pieces being searched, each with the next of its support contacts.
    pub(super) stack: Vec<(PieceId, usize)>,
}

impl Order {
    pub(super) fn has_ranked(&self, node: &Node) -> bool {
        node.rank > self.base
    }

    pub(super) fn passes_over(&self, node: &Node) -> bool {
        self.shallow && node.is_bedrock()
    }

    /// Ranks `unheld` and all below them. `stands` says which support contacts are still there.
    pub(super) fn rank(&mut self, nodes: &mut [Node], stands: impl Fn(&SupportContact) -> bool) {
        self.base += self.held.len() as u64;
        self.held.clear();
        // A piece whose only way down was being searched at the time gets another try. When that helps no more, pieces
        // may hang by friction from whatever squeezes them.
        let mut wedged = false;
        while !self.unheld.is_empty() {
            let held_before = self.held.len();
            std::mem::swap(&mut self.roots, &mut self.unheld);
            self.unheld.clear();
            self.visit += 1;
            let leads = |contact: &SupportContact| {
                (contact.lift_n_s > 0.0 || (wedged && contact.impulse_n_s > 0.0)) && stands(contact)
            };
            for at in 0..self.roots.len() {
                self.search(self.roots[at], nodes, leads);
            }
            if self.held.len() == held_before && std::mem::replace(&mut wedged, true) {
                break;
            }
        }
    }

    fn enter(&mut self, id: PieceId, nodes: &mut [Node]) {
        let node = &mut nodes[id.slot as usize];
        if node.visit != self.visit && !self.has_ranked(node) && !self.passes_over(node) {
            node.visit = self.visit;
            self.stack.push((id, 0));
        }
    }

    fn search(&mut self, root: PieceId, nodes: &mut [Node], leads: impl Fn(&SupportContact) -> bool) {
        self.enter(root, nodes);
        while let Some((id, next)) = self.stack.last_mut() {
            let (id, slot) = (*id, id.slot as usize);
            if let Some(contact) = nodes[slot].contacts.get_mut(*next) {
                *next += 1;
                contact.usable = leads(contact);
                if let Some(below) = contact.on_piece.filter(|_| contact.usable) {
                    self.enter(below, nodes);
                }
                continue;
            }
            self.stack.pop();
            let mut contacts = std::mem::take(&mut nodes[slot].contacts);
            let mut over_member = false;
            for contact in contacts.iter_mut().filter(|contact| contact.usable) {
                let below = contact.on_piece.map(|below| &nodes[below.slot as usize]);
                contact.usable = below.is_none_or(|below| self.has_ranked(below) || self.passes_over(below));
                over_member |=
                    contact.usable && (contact.on.member().is_some() || below.is_some_and(|below| below.over_member));
            }
            let node = &mut nodes[slot];
            if contacts.iter().any(|contact| contact.usable) {
                self.held.push(id);
                (node.rank, node.over_member) = (self.base + self.held.len() as u64, over_member);
            } else {
                // `over_member` stays as it was: were it cleared, a shallow weighing would skip this piece's next try.
                self.unheld.push(id);
            }
            node.contacts = contacts;
        }
    }
}
