//! Who rests on whom, and the weight that passes down through them.
//!
//! PhysX's impulses leave out friction and stop when a piece freezes. So they only say where a piece is held and in
//! what shares; what is passed down is true weight, and a frozen piece keeps the rests that it had. The same graph says
//! what to thaw when a support goes.

mod burden;
mod flow;
mod kept;
mod order;
mod rest;
mod riders;
mod shares;
mod tread;

pub use burden::Burdens;
pub use flow::Weighing;
pub use kept::{Kept, KeptRest};
pub use riders::Support;
pub use tread::Tread;

use std::collections::HashMap;

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};
use rubble_physx::Pose;

use self::rest::Rest;
use crate::rubble::Rubble;
use crate::{MemberId, PieceId, Thing};

/// A share of a shock smaller than this is not split further, but follows the largest rest.
const LEAST_SPLIT: f32 = 0.1;

/// One piece's place in the graph.
#[derive(Debug, Default)]
struct Node {
    /// None while the slot is free.
    id: Option<PieceId>,
    rests: Vec<Rest>,
    /// The frozen pieces that rest on it.
    riders: Vec<PieceId>,
    /// Where it was when they began to.
    riders_pose: Pose,
    /// What other pieces press on it with, and that force's first moment in plan.
    carried_n: f64,
    carried_moment: DVec2,
    /// That and its own weight, as last passed down.
    load_n: f32,
    /// How far outside its rests the load acted then, and when it froze.
    overhang_m: f32,
    frozen_overhang_m: f32,
    /// Whether any of its weight reaches a member.
    over_member: bool,
    frozen: bool,
    jammed: bool,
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
        self.frozen && !self.over_member
    }
}

/// The support graph.
#[derive(Debug, Default)]
pub struct Supports {
    /// By slot.
    nodes: Vec<Node>,
    /// The same: whether it has ever had a rider. Few loose pieces have, and this is far less to read.
    ridden: Vec<bool>,
    /// The frozen pieces on each member and fixture.
    riders: HashMap<Thing, Vec<PieceId>>,
    /// Pieces whose load changed since it was last passed down.
    stale: Vec<PieceId>,
    order: order::Order,
    /// The supports that a release has yet to take away.
    falling: Vec<Support>,
    /// What movers press on.
    treads: Vec<(Tread, Rest)>,
    /// What rests on members.
    pub burdens: Burdens,
    /// Frozen pieces that their load would now tip. The runtime thaws them and empties this.
    pub tipped: Vec<PieceId>,
    /// Fragments that a resting body is too heavy for. The runtime crushes them and empties this.
    pub crushed: Vec<PieceId>,
}

impl Supports {
    /// Makes room for a new piece.
    pub fn admit(&mut self, id: PieceId) {
        let slot = id.slot as usize;
        if self.nodes.len() <= slot {
            self.nodes.resize_with(slot + 1, Node::default);
            self.ridden.resize(slot + 1, false);
        }
        self.ridden[slot] = false;
        let Node { mut rests, mut riders, .. } = std::mem::take(&mut self.nodes[slot]);
        rests.clear();
        // Now, so that neither its landing nor another's on it allocates.
        rests.reserve(1);
        riders.reserve(1);
        riders.clear();
        self.nodes[slot] = Node { id: Some(id), rests, riders, ..Node::default() };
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
    pub fn loose_rests(&self, id: PieceId, rubble: &Rubble) -> impl Iterator<Item = (usize, f32)> {
        self.node(id).rests.iter().filter_map(|rest| Some((rubble.loose_row(rest.holder?)?, rest.share)))
    }

    /// How wide a piece is held in plan, and the height of its lowest rest.
    pub fn base(&self, id: PieceId) -> (f32, f32) {
        let holding = self.node(id).rests.iter().filter(|rest| rest.usable || rest.props());
        let (low, high, y) = holding.fold((Vec2::MAX, Vec2::MIN, f32::MAX), |(low, high, y), rest| {
            (low.min(rest.low), high.max(rest.high), y.min(rest.point.y))
        });
        ((high - low).max(Vec2::ZERO).length(), y)
    }

    /// Says that a frozen piece froze in a crowd. It is taken to be jammed, and no load tips it, while others lie frozen on it.
    pub fn jam(&mut self, id: PieceId) {
        self.node_mut(id).jammed = true;
    }

    /// A piece's weight with all that rests on it.
    pub fn load_n(&self, id: PieceId) -> f32 {
        self.node(id).load_n
    }

    /// Whether some frozen piece has yet to pass a change of load down.
    pub fn is_stale(&self) -> bool {
        !self.stale.is_empty()
    }

    /// How far outside the box round a piece's rests `point` is, in plan.
    pub fn beyond_rests_m(&self, id: PieceId, point: Vec3) -> f32 {
        let rests = self.node(id).rests.iter();
        let (low, high) =
            rests.fold((Vec2::MAX, Vec2::MIN), |(low, high), rest| (low.min(rest.low), high.max(rest.high)));
        if low.x > high.x { 0.0 } else { point.xz().distance(point.xz().clamp(low, high)) }
    }

    /// Follows a downward shock on a piece through its rests, and tells `arrive` what share reaches which member where.
    pub fn spread(&self, id: PieceId, stack: &mut Vec<(PieceId, f32)>, mut arrive: impl FnMut(MemberId, Vec3, f32)) {
        stack.push((id, 1.0));
        while let Some((id, share)) = stack.pop() {
            let node = self.node(id);
            if node.id != Some(id) || !node.over_member {
                continue;
            }
            let mut pass = |rest: &Rest, share: f32| match (rest.on, rest.holder) {
                (Thing::Member(member), _) => arrive(member, rest.at, share),
                // Rests that have a share never form a cycle, so this ends.
                (_, Some(below)) if rest.share > 0.0 => stack.push((below, share)),
                _ => {}
            };
            if share >= LEAST_SPLIT {
                node.rests.iter().filter(|rest| rest.share > 1e-3).for_each(|rest| pass(rest, share * rest.share));
            } else if let Some(rest) = node.rests.iter().max_by(|a, b| a.share.total_cmp(&b.share)) {
                pass(rest, share);
            }
        }
    }
}
