//! The thresholds of the simulation.

use crate::settings::settings;

macro_rules! rules {
    ($($(#[$doc:meta])+ $name:ident: $kind:ty = $default:expr, $range:expr;)*) => {
        /// The thresholds of the simulation. Start from `Rules::default()` and change what you need.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct Rules {
            $(
                $(#[$doc])+
                #[doc = concat!("\n\nDefault `", stringify!($default), "`, range `", stringify!($range), "`.")]
                pub $name: $kind,
            )*
        }

        impl Default for Rules {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        settings!(Rules { $($name: $range,)* });
    };
}

rules! {
    /// Members whose faces are this close are bonded.
    bond_gap_m: f32 = 0.01, 0.001..=0.1;
    /// After members fail, a building must deflect before its load finds new paths. The next wave waits this long.
    redistribution_s: f32 = 0.15, 0.0..=10.0;
    /// In a section that is on the move, members yield and hang on: away from where it is hit, it takes this
    /// utilization to bend one apart. Crushing is brittle, and takes 1.
    section_ductility: f32 = 8.0, 1.0..=1000.0;
    /// A piece is still while it stays this close to where it stopped.
    still_m: f32 = 0.01, 0.0001..=1.0;
    /// A piece is still while it turns no more than this.
    still_rad: f32 = 0.005, 0.001..=1.0;
    /// Frozen pieces thaw when a loose piece under them has moved this far.
    support_shift_m: f32 = 0.03, 0.001..=1.0;
    /// A frozen piece thaws when a hit would set it moving at this speed.
    dislodge_m_s: f32 = 0.5, 0.0..=100.0;
    /// Things that meet more slowly than this are set down, and do not hit.
    hit_m_s: f32 = 0.25, 0.01..=100.0;
    /// A piece flexes under a slower hit than this, however heavy, and does not break.
    fracture_m_s: f32 = 2.5, 0.0..=100.0;
    /// A brittle piece shatters when the stress of a hit (density x speed of sound x speed lost) is this many times its
    /// compressive strength. For concrete the default is a landing at 18 m/s.
    shatter_strengths: f32 = 5.0, 0.1..=f32::INFINITY;
    /// The coefficient of rolling resistance of balls, logs and other round pieces.
    rolling_resistance: f32 = 0.05, 0.0..=1.0;
    /// A body can crush a fragment if it is this many times as heavy.
    crush_mass_ratio: f32 = 10.0, 1.0..=1e9;
    /// A fragment with less volume than a cube of this side is dust.
    dust_m: f32 = 0.1, 0.02..=10.0;
    /// Overlapping bodies are pushed apart no faster than this, or than 40 m/s. Lower it for quiet piles, and fewer eruptions.
    max_depenetration_m_s: f32 = f32::INFINITY, 0.1..=f32::INFINITY;
    /// The chance that a gas line goes off when its member detaches.
    gas_chance: f32 = 0.5, 0.0..=1.0;
    /// A gas line goes off within this time of its member's detaching.
    gas_delay_s: f32 = 2.5, 0.0..=60.0;
    /// The reach of a gas line's blast.
    gas_reach_m: f32 = 2.5, 0.1..=100.0;
    /// The speed at the centre of a gas line's blast.
    gas_speed_m_s: f32 = 12.0, 0.0..=200.0;
    /// Steps between scans for rising pieces.
    eruption_scan_steps: u32 = 2, 1..=600;
    /// Pieces that rise faster than this may be an eruption.
    eruption_rise_m_s: f32 = 7.0, 0.1..=1000.0;
    /// An explosion explains rising pieces for this long.
    explained_s: f32 = 4.0, 0.0..=600.0;
    /// An explosion explains rising pieces within this many times its reach, at first.
    explained_reaches: f32 = 3.0, 0.0..=1000.0;
    /// How fast that distance grows.
    explained_spread_m_s: f32 = 60.0, 0.0..=1000.0;
    /// The side of the squares of the ground plan in which rising pieces are counted.
    eruption_square_m: f32 = 8.0, 0.1..=1000.0;
    /// This many unexplained rising pieces in a square are an eruption.
    eruption_pieces: u32 = 12, 1..=1_000_000;
    /// How long a square stays quiet after an eruption.
    eruption_quiet_s: f32 = 3.0, 0.0..=600.0;
    /// A hit of at least this force is an event.
    impact_event_n: f32 = 1_000.0, 0.0..=f32::INFINITY;
    /// A standing member whose utilization rises to this is an event.
    creak_utilization: f32 = 0.85, 0.1..=1.0;
    /// A mover that has a mass puts its weight on what is up to this far under it.
    tread_m: f32 = 0.3, 0.01..=10.0;
    /// A piece this far from the origin along any axis has left the world.
    world_m: f32 = 10_000.0, 10.0..=100_000.0;
}
