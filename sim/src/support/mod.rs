//! Who rests on whom, and the weight that passes down through them.
//!
//! PhysX's impulses leave out friction and stop when a piece freezes. So they only say where a piece is held and in
//! what shares; what is passed down is true weight, and a frozen piece keeps the support contacts that it had. The same
//! graph says what to thaw when a support goes.

mod bedding;
mod constants;
mod contact;
mod dependents;
mod flow;
mod footing;
mod movers;
mod order;
mod retire;
mod saved;
mod shares;
#[cfg(test)]
mod tests;
mod walls;

pub use flow::WeightContext;
pub use footing::Footings;
pub use movers::FootLoad;
pub use saved::{SavedContact, SavedSupport};

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use glam::{DVec2, Vec2, Vec3};
use rubble_rigid::Pose;

use self::constants::{MAX_SHOCK_DEPTH, MIN_SHOCK_SPLIT};
use self::contact::SupportContact;
use crate::change::Change;
use crate::pieces::Rubble;
use crate::statics::AppliedLoads;
use crate::{MemberId, PieceId, ShapeKey, SupportKey};

/// One piece's place in the graph.
#[derive(Debug, Default)]
struct Node {
    /// None while the slot is free.
    id: Option<PieceId>,
    contacts: Vec<SupportContact>,
    /// The frozen pieces that rest on it.
    dependents: Vec<PieceId>,
    /// Where it was when its dependents began to rest on it.
    dependents_pose: Pose,
    /// What other pieces press on it with, and that force's first moment in plan.
    carried_n: f64,
    carried_moment: DVec2,
    /// What it carries and its own weight, as last passed down.
    load_n: f32,
    /// How far outside its support contacts the load acted then, and when it froze.
    overhang_m: f32,
    frozen_overhang_m: f32,
    /// Its load when it froze, or else when it was first weighed after that.
    frozen_load_n: Option<f32>,
    /// Where its centre was when it was last thawed to try its joints, and the load that it was thawed for.
    last_retry: Option<(Vec3, f32)>,
    /// Where its centre was when it was last thawed to tip, and the overhang that it was thawed for.
    last_tip: Option<(Vec3, f32)>,
    /// Whether any of its weight reaches a member.
    over_member: bool,
    /// The wall that it lies against, and whether that has been looked for since it froze.
    lean: Option<walls::Lean>,
    knows_wall: bool,
    frozen: bool,
    jammed: bool,
    /// Its `Rubble::serial`, once it has frozen, and whether it is listed in `retirable`.
    serial: u64,
    is_listed: bool,
    /// Whether it is listed in `stale`.
    stale: bool,
    /// The last search that came to it.
    visit: u64,
    /// Its place in the order of the last weighing that found it held up. Ranks only grow.
    rank: u64,
}

impl Node {
    /// Whether a shallow weighing takes it for the ground.
    fn is_bedrock(&self) -> bool {
        self.frozen && !self.over_member && (self.jammed || !self.dependents.is_empty())
    }
}

/// The support graph.
#[derive(Debug, Default)]
pub struct Supports {
    /// By slot.
    nodes: Vec<Node>,
    /// By slot, whether a frozen piece has ever rested on it. Few loose pieces have had one, and this is little to
    /// read.
    has_had_dependents: Vec<bool>,
    /// The frozen pieces on each member and fixture.
    dependents: HashMap<ShapeKey, Vec<PieceId>>,
    /// The pieces that have frozen against each wall.
    leaning: HashMap<MemberId, Vec<PieceId>>,
    /// Pieces whose load changed since it was last passed down.
    stale: Vec<PieceId>,
    order: order::Order,
    /// Whether a weighing has yet to be copied into the columns.
    is_unpublished: bool,
    /// Frozen pieces that may be free to retire, the oldest first.
    retirable: BinaryHeap<Reverse<(u64, PieceId)>>,
    /// The supports that a release has yet to take away.
    falling: Vec<SupportKey>,
    /// What movers press on.
    foot_loads: Vec<(FootLoad, SupportContact)>,
    /// What rests on members.
    pub applied_loads: AppliedLoads,
    /// Frozen pieces that have lost their support. The runtime thaws them at its next flush, whatever the budget.
    pub unsupported: Vec<PieceId>,
    /// Frozen pieces that their load would now tip.
    pub tipped: Vec<PieceId>,
    /// Fragments that a resting body is too heavy for.
    pub crushed: Vec<PieceId>,
}

impl Supports {
    /// Makes room for so many more pieces.
    pub fn reserve(&mut self, pieces: usize) {
        self.nodes.reserve_exact(pieces);
    }

    /// Takes in a new piece.
    pub fn admit(&mut self, id: PieceId) {
        let slot = id.slot as usize;
        if self.nodes.len() <= slot {
            self.nodes.resize_with(slot + 1, Node::default);
            self.has_had_dependents.resize(slot + 1, false);
            self.retirable.reserve((slot + 1).saturating_sub(self.retirable.len()));
        }
        self.has_had_dependents[slot] = false;
        let Node { mut contacts, mut dependents, .. } = std::mem::take(&mut self.nodes[slot]);
        contacts.clear();
        // Now, so that neither its landing nor another's on it allocates.
        contacts.reserve_exact(3);
        dependents.reserve(1);
        dependents.clear();
        self.nodes[slot] = Node { id: Some(id), contacts, dependents, ..Node::default() };
    }

    fn node(&self, id: PieceId) -> &Node {
        &self.nodes[id.slot as usize]
    }

    fn node_mut(&mut self, id: PieceId) -> &mut Node {
        &mut self.nodes[id.slot as usize]
    }

    /// Whether the last weighing found a loose piece held up.
    pub fn is_held(&self, id: PieceId) -> bool {
        self.order.has_ranked(self.node(id))
    }

    /// A held piece's place in the last weighing's order, in which it comes after all that it rests on.
    pub fn rank(&self, id: PieceId) -> u64 {
        self.node(id).rank
    }

    /// The rows of the loose pieces that a piece rests on, each with its share of the load.
    pub fn loose_contacts(&self, id: PieceId, rubble: &Rubble) -> impl Iterator<Item = (usize, f32)> {
        self.node(id).contacts.iter().filter_map(|contact| Some((rubble.loose_row(contact.on_piece?)?, contact.share)))
    }

    /// How wide a piece is held in plan, and the height of its lowest support contact.
    pub fn base(&self, id: PieceId) -> (f32, f32) {
        let holding = self.node(id).contacts.iter().filter(|contact| contact.usable || contact.props());
        let (low, high, y) = holding.fold((Vec2::MAX, Vec2::MIN, f32::MAX), |(low, high, y), contact| {
            (low.min(contact.low), high.max(contact.high), y.min(contact.point.y))
        });
        ((high - low).max(Vec2::ZERO).length(), y)
    }

    /// Says that a frozen piece froze in a crowd. It is taken to be jammed, and no load tips it, while others lie
    /// frozen on it.
    pub fn jam(&mut self, id: PieceId) {
        self.node_mut(id).jammed = true;
    }

    /// Lists the thaws of the frozen pieces that their loads tip, and the end of the fragments that theirs crush.
    pub fn list_overloads(&mut self, changes: &mut Vec<Change>) {
        changes.extend(self.crushed.drain(..).map(Change::Crush));
        changes.extend(self.tipped.drain(..).map(Change::QueueThaw));
    }

    /// A piece's weight with all that rests on it.
    pub fn load_n(&self, id: PieceId) -> f32 {
        self.node(id).load_n
    }

    /// Whether some frozen piece has yet to pass a change of load down.
    pub fn is_stale(&self) -> bool {
        !self.stale.is_empty()
    }

    /// Follows a downward shock on a piece through its support contacts, and tells `arrive` what share reaches which
    /// member where.
    pub fn spread(
        &self,
        id: PieceId,
        stack: &mut Vec<(PieceId, f32, u32)>,
        mut arrive: impl FnMut(MemberId, Vec3, f32),
    ) {
        stack.push((id, 1.0, 0));
        while let Some((id, share, depth)) = stack.pop() {
            let node = self.node(id);
            if node.id != Some(id) || !node.over_member || depth > MAX_SHOCK_DEPTH {
                continue;
            }
            let mut pass = |contact: &SupportContact, share: f32| match (contact.on, contact.on_piece) {
                (ShapeKey::Member(member), _) => arrive(member, contact.at, share),
                (_, Some(below)) if contact.share > 0.0 => stack.push((below, share, depth + 1)),
                _ => {}
            };
            if share >= MIN_SHOCK_SPLIT {
                node.contacts
                    .iter()
                    .filter(|contact| contact.share > 1e-3)
                    .for_each(|contact| pass(contact, share * contact.share));
            } else if let Some(contact) = node.contacts.iter().max_by(|a, b| a.share.total_cmp(&b.share)) {
                pass(contact, share);
            }
        }
    }
}
