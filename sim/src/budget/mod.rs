//! Tiers, and every decision on where a step's work goes. The other kernels are given limits, and know no tier.
//!
//! A [`Tier`] has the budgets, and the [`Allowance`] says what they leave room for in one step, place by place. A budget
//! only cuts detail: nothing here can make anything wait, stand longer or grow harder.

mod allowance;
mod bodies;
mod constants;
mod crowds;
mod focus;
mod tier;

pub use allowance::{Allowance, is_worth_threads};
pub use bodies::Placer;
pub use focus::Focus;
use serde::Serialize;
pub use tier::Tier;

/// Work that was put off or made coarser to stay within the tier's budgets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Waits {
    /// Steps that ended with a load wave unfinished.
    pub load_steps: u64,
    /// The most steps from a change in a building to the verdict of the wave that took it in.
    pub longest_verdict_steps: u64,
    /// Breaks that made fewer fragments than they would have.
    pub coarser_breaks: u64,
    /// Breaks that came in a later step than their cause. None does now, so only an old save can give this a count.
    pub breaks: u64,
    /// Freezes that came in a later step than they were due.
    pub freezes: u64,
    /// Thaws that came in a later step than their cause. None does now, so only an old save can give this a count.
    pub thaws: u64,
    /// Steps in which so many pieces were awake in some place that they were simulated more coarsely.
    pub crowded_steps: u64,
    /// Pieces that froze before their time in those crowded steps.
    pub early_freezes: u64,
}
