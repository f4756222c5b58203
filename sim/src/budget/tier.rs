//! How much work a step may do.

use crate::settings::settings;

/// Times, limits and work budgets. Copy one of the three tiers and change what you need.
///
/// Budgets count work and never time, so results do not depend on the machine's speed. Work over budget gets coarser,
/// and changes neither when nor whether anything happens.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tier {
    /// What reports call it.
    pub name: &'static str,
    /// A piece that is still for this long freezes.
    pub freeze_after_s: f32,
    /// The safety limit. Past it, the oldest resting pieces that nothing rests on are retired.
    pub live_pieces: u32,
    /// The bodies that PhysX can afford to move, counted within about 50 m of each place. From 15% of it new fragments
    /// are light, and from 30% rubble freezes early. It is no hard limit.
    pub awake_pieces: u32,
    /// Has no effect: whatever fails breaks in the same step.
    pub breaks_per_step: u32,
    /// The pieces that freeze in a step, unless more must so as not to be a third of a second late.
    pub freezes_per_step: u32,
    /// Has no effect: whatever is knocked loose thaws in the same step.
    pub thaws_per_step: u32,
    /// The length of fragment that a break aims for.
    pub fragment_m: f32,
    /// The most fragments from one break.
    pub fragments_per_break: u32,
    /// When there is no room for one piece from each member, a section's plates break off as one fragment with about
    /// this many of the bars along their edges.
    pub bars_per_plate: u32,
    /// Position iterations of PhysX's solver.
    pub solver_iterations: u32,
    /// Position iterations for piles that are coming to rest. With too few a deep pile creeps, and stays awake for
    /// longer.
    pub settling_iterations: u32,
    /// Has no effect: every building's loads are worked out at one pace, so that it fails at the same time at any tier.
    pub load_work: u32,
}

impl Tier {
    /// For a desktop, or a laptop on mains power. The default.
    pub const HIGH: Self = Self {
        name: "high",
        freeze_after_s: 2.0,
        live_pieces: 30_000,
        awake_pieces: 1_400,
        breaks_per_step: 24,
        freezes_per_step: 200,
        thaws_per_step: 100,
        fragment_m: 1.6,
        fragments_per_break: 10,
        bars_per_plate: 0,
        solver_iterations: 4,
        settling_iterations: 16,
        load_work: 4_200_000,
    };

    /// Between the two.
    pub const MEDIUM: Self = Self {
        name: "medium",
        freeze_after_s: 1.5,
        live_pieces: 20_000,
        awake_pieces: 950,
        breaks_per_step: 16,
        freezes_per_step: 150,
        thaws_per_step: 60,
        fragment_m: 2.1,
        fragments_per_break: 6,
        bars_per_plate: 2,
        solver_iterations: 4,
        settling_iterations: 14,
        load_work: 1_800_000,
    };

    /// For a throttled laptop.
    pub const LOW: Self = Self {
        name: "low",
        freeze_after_s: 1.0,
        live_pieces: 12_000,
        awake_pieces: 420,
        breaks_per_step: 16,
        freezes_per_step: 100,
        thaws_per_step: 30,
        fragment_m: 2.8,
        fragments_per_break: 4,
        bars_per_plate: 3,
        solver_iterations: 4,
        settling_iterations: 12,
        load_work: 900_000,
    };

    /// The three built-in tiers, from the cheapest.
    pub const ALL: [Self; 3] = [Self::LOW, Self::MEDIUM, Self::HIGH];
}

settings!(Tier {
    freeze_after_s: 0.1..=3600.0,
    live_pieces: 1..=1_000_000,
    awake_pieces: 1..=1_000_000,
    breaks_per_step: 1..=1_000_000,
    freezes_per_step: 1..=1_000_000,
    thaws_per_step: 1..=1_000_000,
    fragment_m: 0.1..=100.0,
    fragments_per_break: 2..=64,
    bars_per_plate: 0..=16,
    solver_iterations: 1..=64,
    settling_iterations: 1..=64,
    load_work: 10_000..=u32::MAX,
});

impl Default for Tier {
    fn default() -> Self {
        Self::HIGH
    }
}

impl std::str::FromStr for Tier {
    type Err = String;

    /// Finds a built-in tier by its name, in any case.
    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|tier| tier.name.eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| format!("unknown tier `{name}`: use low, medium or high"))
    }
}
