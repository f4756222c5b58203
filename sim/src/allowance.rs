//! What a tier's budgets leave room for in one step.
//!
//! Everything here follows from how much of the budget of awake pieces is in use, so it counts work and never time.

use crate::Tier;
use crate::rubble::{Rubble, Shape};

/// A section costs about as much as a piece for every two of its members, up to this many: the rest touch nothing.
const SECTION_PIECES: usize = 15;

/// The world is crowded from this share of the budget on.
const CROWDED: f32 = 0.3;
/// The shares at which there is no more room for cracks, for extra iterations, and for disturbing frozen pieces.
const NO_CRACKS: f32 = 0.4;
const NO_SETTLING: f32 = 0.5;
const NO_THAWS: f32 = 0.6;
/// The share of its load work that a fallen building keeps when there is no room for extra iterations either.
const LEAST_LOAD_WORK: f32 = 0.1;
/// Breaks have shrunk to `LEAN` of their budget at this share. At `FULL`, one break is left.
const NEARLY_FULL: f32 = 0.8;
const FULL: f32 = 1.5;
const LEAN: f32 = 0.25;
/// Of the members that are falling in sections, about this many break before the first fragments have frozen. Room is
/// kept for them, or the first breaks, which end up buried, would take it all.
const SOON_MEMBERS: usize = 1_500;
/// About how many fragments a member makes when there is room for all.
const FRAGMENTS_PER_MEMBER: f32 = 4.0;
/// With none to come, breaks make all their fragments while this much of the budget is free.
const ROOMY: f32 = 0.9;

/// What a step may do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Allowance {
    /// The share of the budget of awake pieces that is in use.
    pub used: f32,
    /// How many pieces should freeze early. The world is *crowded* if there are any.
    pub surplus: u32,
    /// The share of their natural fragments that breaks may make.
    pub fineness: f32,
    /// How many bars may go with a plate that breaks off a section.
    pub bars: u32,
    /// How many things may break.
    pub breaks: u32,
    /// How many of those may be members of a moving section that are not in its way.
    pub cracks: u32,
    /// How many frozen pieces hits and shifting loads may disturb.
    pub thaws: u32,
    /// Solver iterations for piles that are coming to rest.
    pub settling_iterations: u32,
    /// Load-graph work for a building of which nothing stands. What that finds would mostly have to wait anyway.
    pub fallen_load_work: u32,
}

impl Allowance {
    /// What `tier` allows while `rubble` is as it is.
    pub fn new(rubble: &Rubble, tier: &Tier) -> Self {
        let (mut awake, mut to_come) = (rubble.loose(), 0);
        for piece in &rubble.piece[..rubble.loose()] {
            if let Shape::Section { members, .. } = &piece.shape {
                awake += ((members.len() - 1) / 2).min(SECTION_PIECES);
                to_come += members.len();
            }
        }
        let budget = tier.awake_pieces as f32;
        let used = awake as f32 / budget;
        let falling = |from: f32, to: f32| ((to - used) / (to - from)).clamp(0.0, 1.0);
        let share = |most: u32, share: f32| (most as f32 * share).ceil() as u32;
        let (room, soon) = (1.0 - used, to_come.min(SOON_MEMBERS) as f32 / budget);
        let lean = (1.0 - LEAN) * falling(CROWDED, NEARLY_FULL);
        let extra_iterations = tier.settling_iterations.saturating_sub(tier.solver_iterations);
        Self {
            used,
            surplus: (awake as f32 - CROWDED * budget).max(0.0) as u32,
            fineness: (room / (FRAGMENTS_PER_MEMBER * soon + ROOMY)).clamp(0.0, 1.0),
            bars: if room < soon { tier.bars_per_plate } else { 0 },
            breaks: share(tier.breaks_per_step, lean + LEAN * falling(NEARLY_FULL, FULL)).max(1),
            cracks: share(tier.breaks_per_step, falling(CROWDED, NO_CRACKS)),
            thaws: share(tier.thaws_per_step, falling(CROWDED, NO_THAWS)),
            settling_iterations: tier.solver_iterations + share(extra_iterations, falling(CROWDED, NO_SETTLING)),
            fallen_load_work: share(tier.load_work, falling(CROWDED, NO_SETTLING).max(LEAST_LOAD_WORK)),
        }
    }

    /// Whether so many pieces are awake that they are simulated more coarsely.
    pub fn is_crowded(&self) -> bool {
        self.surplus > 0
    }
}
