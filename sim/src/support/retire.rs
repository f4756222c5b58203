//! Finds the pieces to retire at the safety limit: the oldest frozen ones whose going disturbs nothing.
//!
//! A piece is listed when it freezes and whenever something leaves it, so the search never walks the pile.

use std::cmp::Reverse;

use super::Supports;
use super::constants::IDLE_SHARE;
use crate::pieces::{Origin, Rubble};
use crate::{PieceId, SupportKey};

impl Supports {
    /// Notes that a piece may have become free to retire.
    pub(super) fn list_for_retiring(&mut self, id: PieceId) {
        let node = &mut self.nodes[id.slot as usize];
        if node.id != Some(id) || !node.frozen || std::mem::replace(&mut node.is_listed, true) {
            return;
        }
        let entry = Reverse((node.serial, id));
        if self.retirable.len() >= 2 * self.nodes.len() {
            self.retirable.retain(|&Reverse((_, id))| self.nodes[id.slot as usize].id == Some(id));
        }
        self.retirable.push(entry);
    }

    /// Takes the oldest frozen piece that is no prop, and that nothing rests or leans on.
    pub fn next_to_retire(&mut self, rubble: &Rubble) -> Option<PieceId> {
        loop {
            let Reverse((_, id)) = self.retirable.pop()?;
            let Some(row) = rubble.row(id) else { continue };
            self.node_mut(id).is_listed = false;
            let node = self.node(id);
            let is_bare = node.carried_n < f64::from(IDLE_SHARE * IDLE_SHARE * node.load_n).max(1e-3);
            let is_needed =
                || node.dependents.iter().any(|&dependent| self.would_miss(dependent, SupportKey::Piece(id)));
            if node.frozen && rubble.piece[row].origin != Origin::Prop && is_bare && !is_needed() {
                return Some(id);
            }
        }
    }
}
