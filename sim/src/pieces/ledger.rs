//! Where every piece and every kilogram went. Each entry is counted on its own, so that the sums are a real check.

use serde::Serialize;

/// Counts of pieces. After every step, `created` is the sum of the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Ledger {
    /// Every piece that there has been.
    pub created: u64,
    /// Loose or frozen now.
    pub live: u64,
    /// Crushed to chips and dust.
    pub chipped: u64,
    /// Broken into other pieces, or removed on request.
    pub consumed: u64,
    /// Taken away for being past the safety limit.
    pub retired: u64,
    /// Left the world or became non-finite.
    pub lost: u64,
}

impl Ledger {
    /// Whether every piece is accounted for.
    pub fn balances(&self) -> bool {
        self.created == self.live + self.chipped + self.consumed + self.retired + self.lost
    }
}

/// Masses in kilograms. After every step, `created` is the sum of the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MassLedger {
    /// All members, and all pieces that were spawned.
    pub created: f64,
    /// Members that stand.
    pub standing: f64,
    /// Pieces, loose or frozen.
    pub live: f64,
    /// Pieces that were crushed.
    pub chipped: f64,
    /// What breaks left too small to be pieces.
    pub dust: f64,
    /// Members and pieces removed on request.
    pub removed: f64,
    /// Pieces taken away for being past the safety limit.
    pub retired: f64,
    /// Pieces that left the world or became non-finite.
    pub lost: f64,
}

impl MassLedger {
    /// Whether every kilogram is accounted for, to a part in a million.
    pub fn balances(&self) -> bool {
        let found = self.standing + self.live + self.chipped + self.dust + self.removed + self.retired + self.lost;
        (found - self.created).abs() <= 1e-6 * self.created
    }
}

/// How a piece ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// Crushed.
    Chipped,
    /// Broken into other pieces and dust, which carry its mass on.
    Broken,
    /// Removed on request.
    Removed,
    /// Past the safety limit.
    Retired,
    /// Out of the world, or non-finite.
    Lost,
}

/// Both ledgers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ledgers {
    /// The pieces.
    pub pieces: Ledger,
    /// The mass.
    pub mass: MassLedger,
}

impl Ledgers {
    /// Enters the end of a piece.
    pub fn close(&mut self, fate: Fate, kg: f64) {
        let Self { pieces, mass } = self;
        match fate {
            Fate::Chipped => (pieces.chipped, mass.chipped) = (pieces.chipped + 1, mass.chipped + kg),
            Fate::Broken => pieces.consumed += 1,
            Fate::Removed => (pieces.consumed, mass.removed) = (pieces.consumed + 1, mass.removed + kg),
            Fate::Retired => (pieces.retired, mass.retired) = (pieces.retired + 1, mass.retired + kg),
            Fate::Lost => (pieces.lost, mass.lost) = (pieces.lost + 1, mass.lost + kg),
        }
    }
}
