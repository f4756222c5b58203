//! The safety limit on live pieces.

use crate::PieceId;
use crate::change::Change;
use crate::pieces::Rubble;
use crate::pieces::ledger::Fate;

/// Lists the end of the oldest frozen pieces that are over the limit of `live_pieces`. No prop is retired.
pub fn retire_oldest(rubble: &Rubble, live_pieces: u32, is_prop: impl Fn(PieceId) -> bool, changes: &mut Vec<Change>) {
    let excess = rubble.live().saturating_sub(live_pieces as usize);
    if excess > 0 {
        let frozen = (rubble.loose()..rubble.live()).map(|row| (rubble.serial[row], rubble.id[row]));
        let mut oldest: Vec<(u64, PieceId)> = frozen.filter(|&(_, id)| !is_prop(id)).collect();
        if excess < oldest.len() {
            oldest.select_nth_unstable(excess);
        }
        changes.extend(oldest.iter().take(excess).map(|&(_, id)| Change::End(id, Fate::Retired)));
    }
}
