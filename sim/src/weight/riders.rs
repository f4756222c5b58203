//! Ties frozen pieces to what holds them, and lets go of them when that goes.

use rubble_physx::Pose;

use super::Supports;
use super::rest::Rest;
use crate::rubble::Rubble;
use crate::structure::Structure;
use crate::{PieceId, Thing};

/// A frozen piece does not miss a rest that had less than this share of its load or of its contact impulses.
const IDLE_SHARE: f32 = 0.03;
/// A piece left with less than this share of its support is falling, and takes its own riders along at once.
const FALLING_SHARE: f32 = 0.5;

/// Something that frozen pieces may rest on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    /// A piece, with all its members if it is a section.
    Piece(PieceId),
    /// One member or fixture.
    Part(Thing),
}

impl Rest {
    fn supports(&self) -> impl Iterator<Item = Support> + use<> {
        let part = matches!(self.on, Thing::Member(_) | Thing::Fixture(_)).then_some(Support::Part(self.on));
        part.into_iter().chain(self.holder.map(Support::Piece))
    }
}

impl Supports {
    fn riders_mut(&mut self, support: Support) -> Option<&mut Vec<PieceId>> {
        match support {
            Support::Piece(id) => {
                Some(self.node_mut(id)).filter(|node| node.id == Some(id)).map(|node| &mut node.riders)
            }
            Support::Part(thing) => self.riders.get_mut(&thing),
        }
    }

    /// Where a piece was when the frozen pieces on it came to rely on it; none if there are none.
    pub fn riders_pose(&self, id: PieceId) -> Option<Pose> {
        let node = self.ridden[id.slot as usize].then(|| self.node(id));
        node.filter(|node| !node.riders.is_empty()).map(|node| node.riders_pose)
    }

    /// Whether all that a piece was found to rest on is still there, and is not just what rests on it in turn.
    pub fn may_freeze(&mut self, id: PieceId, structure: &Structure, rubble: &Rubble) -> bool {
        let mut used = self.node(id).rests.iter().filter(|rest| rest.usable).peekable();
        let stand = used.peek().is_some() && used.all(|rest| rest.stands(structure, rubble));
        stand && (self.node(id).riders.is_empty() || self.is_grounded(id, structure, rubble))
    }

    /// Keeps the rests of a piece that freezes.
    pub fn freeze(&mut self, id: PieceId, structure: &Structure, rubble: &Rubble) {
        let node = self.node_mut(id);
        (node.frozen, node.jammed, node.frozen_overhang_m) = (true, false, node.overhang_m);
        let mut rests = std::mem::take(&mut node.rests);
        rests.retain(|rest| rest.usable || (rest.props() && rest.stands(structure, rubble)));
        for support in rests.iter().flat_map(Rest::supports) {
            match support {
                Support::Part(thing) => _ = self.riders.entry(thing).or_default(),
                Support::Piece(below) => {
                    self.ridden[below.slot as usize] = true;
                    if let Some(row) = rubble.row(below).filter(|_| self.node(below).riders.is_empty()) {
                        self.node_mut(below).riders_pose = rubble.pose[row];
                    }
                }
            }
            if let Some(riders) = self.riders_mut(support).filter(|riders| riders.last() != Some(&id)) {
                riders.push(id);
            }
        }
        self.node_mut(id).rests = rests;
    }

    /// Unties a frozen piece that thaws or goes, at `pose`. It keeps pressing until it is next weighed.
    pub fn thaw(&mut self, id: PieceId, pose: Pose) {
        let rests = std::mem::take(&mut self.node_mut(id).rests);
        rests.iter().flat_map(Rest::supports).for_each(|support| self.untie(id, support));
        let node = self.node_mut(id);
        (node.rests, node.riders_pose, node.frozen) = (rests, pose, false);
    }

    fn untie(&mut self, id: PieceId, support: Support) {
        if let Some(riders) = self.riders_mut(support) {
            riders.retain(|&rider| rider != id);
        }
    }

    /// Forgets a piece that is gone, after its riders were released.
    pub fn forget(&mut self, id: PieceId) {
        self.lift(id);
        self.node_mut(id).id = None;
    }

    /// Takes a support from under its riders, and adds those that must now thaw to `thaws`.
    pub fn release(&mut self, support: Support, thaws: &mut Vec<PieceId>) {
        let mut next = Some(support);
        while let Some(support) = next {
            while let Some(rider) = self.riders_mut(support).and_then(Vec::pop) {
                let (missed, left) = self.drop_rests(rider, support);
                if missed || left < FALLING_SHARE {
                    thaws.push(rider);
                }
                if left < FALLING_SHARE && !self.node(rider).riders.is_empty() {
                    self.falling.push(Support::Piece(rider));
                }
            }
            next = self.falling.pop();
        }
    }

    /// Says whether the rests on `support` mattered, and what share of the load the others had.
    fn drop_rests(&mut self, rider: PieceId, support: Support) -> (bool, f32) {
        let mut rests = std::mem::take(&mut self.node_mut(rider).rests);
        let pushed_n_s: f32 = rests.iter().map(|rest| rest.impulse_n_s).sum();
        let mut missed = false;
        while let Some(at) = rests.iter().position(|rest| rest.supports().any(|other| other == support)) {
            let mut rest = rests.remove(at);
            missed |= rest.share > IDLE_SHARE || rest.impulse_n_s > IDLE_SHARE * pushed_n_s;
            self.unsend(&mut rest);
            for other in rest.supports().filter(|&other| other != support) {
                if !rests.iter().flat_map(Rest::supports).any(|kept| kept == other) {
                    self.untie(rider, other);
                }
            }
        }
        let left = rests.iter().map(|rest| rest.share).sum();
        self.node_mut(rider).rests = rests;
        self.mark_stale(rider);
        (missed, left)
    }

    /// Whether a chain of rests leads from a piece to the ground, a standing member or a fixture.
    pub fn is_grounded(&mut self, id: PieceId, structure: &Structure, rubble: &Rubble) -> bool {
        let Self { nodes, order, .. } = self;
        order.visit += 1;
        order.stack.push((id, 0));
        while let Some((id, _)) = order.stack.pop() {
            if std::mem::replace(&mut nodes[id.slot as usize].visit, order.visit) == order.visit {
                continue;
            }
            for rest in
                nodes[id.slot as usize].rests.iter().filter(|rest| rest.usable && rest.stands(structure, rubble))
            {
                let Some(below) = rest.holder else {
                    order.stack.clear();
                    return true;
                };
                order.stack.push((below, 0));
            }
        }
        false
    }

    /// A frozen piece from which no chain of rests leads to the ground, a standing member or a fixture.
    pub fn find_floating(&self, structure: &Structure, rubble: &Rubble) -> Option<PieceId> {
        let (mut above, mut reached) = (vec![Vec::new(); self.nodes.len()], Vec::new());
        for &id in &rubble.id {
            for rest in self.node(id).rests.iter().filter(|rest| rest.usable && rest.stands(structure, rubble)) {
                rest.holder.map_or(&mut reached, |below| &mut above[below.slot as usize]).push(id);
            }
        }
        let mut grounded = vec![false; self.nodes.len()];
        while let Some(id) = reached.pop() {
            grounded[id.slot as usize] = true;
            reached.append(&mut above[id.slot as usize]);
        }
        rubble.id[rubble.loose()..].iter().copied().find(|id| !grounded[id.slot as usize])
    }

    /// Forgets a member or a fixture that is gone, after its riders were released.
    pub fn forget_part(&mut self, thing: Thing) {
        self.riders.remove(&thing);
    }
}
