//! Brings loose pieces to rest, and says which may freeze and which have moved from under frozen ones.

mod calm;
mod constants;
mod lodge;
mod plough;
mod strays;
#[cfg(test)]
mod tests;

pub use calm::{count_calm_steps, damped_motion, passive_motion, rolled_motion, solver_settings};
pub use plough::plough;
pub use strays::{end_lost, freeze_under_terrain};

use rubble_jobs::{Gathered, Pool};
use rubble_rigid::Pose;

use self::constants::{GAINING_STEPS, TIED_SHIFT_M};
use self::lodge::{is_lodged, is_stuck, is_sunk, lies_firm, rocks_on_the_spot, tether_m};
use crate::change::Change;
use crate::pieces::{HeldBy, Rubble};
use crate::structure::Structure;
use crate::support::Supports;
use crate::{PieceId, Rules, SupportKey};

const ROWS_PER_CHUNK: usize = 512;

/// Where a piece stopped, and when.
#[derive(Clone, Copy, Debug, Default)]
struct Stop {
    center: Pose,
    since: u64,
}

impl Stop {
    fn at(rubble: &Rubble, row: usize, since: u64) -> Self {
        Self { center: centered(rubble, row), since }
    }
}

#[derive(Clone, Copy, Debug)]
enum Finding {
    Moved(usize),
    Strayed(usize),
    Still(PieceId),
    /// With whether it is stuck.
    Lodged(PieceId, bool),
    Shifted(PieceId),
}

/// What the settler is to look for in a step.
#[derive(Clone, Copy, Debug)]
pub struct SettleSearch {
    /// The step.
    pub step: u64,
    /// List the pieces that are held up and have been still for this long.
    pub still_steps: Option<u64>,
    /// List the pieces that may freeze without having lain still.
    pub lodged: bool,
}

/// Watches the loose pieces, and lists those that may freeze.
#[derive(Debug, Default)]
pub struct Settler {
    /// By slot, where each piece last stopped within `Rules::still_m`.
    stops: Vec<Stop>,
    /// By slot, where each piece last stopped within its far longer tether.
    tethers: Vec<Stop>,
    findings: Gathered<Finding>,
    /// Pieces that have been still for long enough. They freeze from the end.
    still: Vec<PieceId>,
    /// The step in which the still pieces were found.
    pub still_step: u64,
    /// Pieces that may freeze without having lain still, each before all that it rests on. They freeze from the end.
    /// Those that are stuck need not lie firm.
    lodged: Vec<(PieceId, bool)>,
    /// Pieces that moved under frozen dependents.
    shifted: Vec<PieceId>,
}

fn centered(rubble: &Rubble, row: usize) -> Pose {
    Pose { position: rubble.center[row], rotation: rubble.pose[row].rotation }
}

/// How far apart two poses are, in metres and in radians.
fn apart(a: Pose, b: Pose) -> (f32, f32) {
    (a.position.distance(b.position), 2.0 * (a.rotation.conjugate() * b.rotation).xyz().length())
}

/// The most that any point of the loose piece in `row` moved in the last step.
fn stride_m(rubble: &Rubble, row: usize) -> f32 {
    let before = rubble.last_pose[row];
    let (distance, angle) =
        apart(Pose { position: before.to_outer(rubble.local_center[row]), ..before }, centered(rubble, row));
    distance + angle * rubble.radius_m[row]
}

impl Settler {
    /// Looks at every loose piece.
    pub fn run(&mut self, rubble: &Rubble, supports: &Supports, search: SettleSearch, rules: &Rules, pool: &Pool) {
        let SettleSearch { step, still_steps, lodged } = search;
        self.stops.resize(rubble.slots(), Stop::default());
        self.tethers.resize(rubble.slots(), Stop::default());
        let mut findings = std::mem::take(&mut self.findings);
        pool.gather(rubble.loose(), ROWS_PER_CHUNK, &mut findings, |rows, findings| {
            for row in rows {
                let id = rubble.id[row];
                let tether = self.tethers[id.slot as usize];
                let (distance, angle) = apart(tether.center, centered(rubble, row));
                if rubble.loose_steps[row] == 0 || distance + angle * rubble.radius_m[row] > tether_m(rubble, row) {
                    findings.push(Finding::Strayed(row));
                } else if lodged {
                    let steps = step - tether.since;
                    let is_stuck = is_stuck(rubble, row, supports, steps);
                    if is_stuck
                        || is_lodged(rubble, row, supports, steps)
                        || rocks_on_the_spot(rubble, row, supports, steps)
                    {
                        findings.push(Finding::Lodged(id, is_stuck));
                    }
                }
                if rubble.loose_steps[row] == 0 || !self.is_still(rubble, row, rules) {
                    findings.push(Finding::Moved(row));
                    let now = centered(rubble, row);
                    let most_m = if rubble.held_by[row] == HeldBy::Ties { TIED_SHIFT_M } else { rules.support_shift_m };
                    if let Some(then) = supports.dependents_pose(id) {
                        let (distance, angle) =
                            apart(Pose { position: then.to_outer(rubble.local_center[row]), ..then }, now);
                        findings
                            .extend((distance + angle * rubble.radius_m[row] > most_m).then_some(Finding::Shifted(id)));
                    }
                } else if still_steps.is_some_and(|steps| step >= self.stops[id.slot as usize].since + steps)
                    && supports.is_held(id)
                    && rubble.gaining_steps[row] < GAINING_STEPS
                    && !(rubble.detail[row].crowded && is_sunk(rubble, row))
                {
                    findings.push(Finding::Still(id));
                }
            }
        });
        self.lodged.clear();
        if still_steps.is_some() {
            self.still.clear();
            self.still_step = step;
        }
        for &finding in findings.iter() {
            match finding {
                Finding::Moved(row) => self.stops[rubble.id[row].slot as usize] = Stop::at(rubble, row, step),
                Finding::Strayed(row) => self.tethers[rubble.id[row].slot as usize] = Stop::at(rubble, row, step),
                Finding::Lodged(id, is_stuck) => self.lodged.push((id, is_stuck)),
                Finding::Still(id) => self.still.push(id),
                Finding::Shifted(id) => self.shifted.push(id),
            }
        }
        self.lodged.sort_unstable_by_key(|&(id, _)| supports.rank(id));
        self.lodged.reverse();
        self.findings = findings;
    }

    /// Lists the release of the pieces that moved under frozen ones.
    pub fn release_shifted(&mut self, changes: &mut Vec<Change>) {
        changes.extend(self.shifted.drain(..).map(|id| Change::Release(SupportKey::Piece(id))));
    }

    /// How many still pieces have yet to freeze.
    pub fn waiting(&self) -> usize {
        self.still.len()
    }

    /// Takes the next still piece that can freeze. It is checked again, since [`Self::run`] saw an earlier step.
    pub fn next_still(
        &mut self,
        structure: &Structure,
        rubble: &Rubble,
        supports: &mut Supports,
        rules: &Rules,
    ) -> Option<PieceId> {
        loop {
            let id = self.still.pop()?;
            if rubble.loose_row(id).is_some_and(|row| self.is_still(rubble, row, rules))
                && supports.may_freeze(id, structure, rubble)
            {
                return Some(id);
            }
        }
    }

    /// Takes the next lodged piece that can freeze, from the bottom of its pile up. Freeze each before asking again:
    /// a piece can freeze early only once most of what is under it has.
    pub fn next_lodged(&mut self, structure: &Structure, rubble: &Rubble, supports: &mut Supports) -> Option<PieceId> {
        loop {
            let (id, is_stuck) = self.lodged.pop()?;
            if rubble.loose_row(id).is_some_and(|row| is_stuck || lies_firm(id, row, rubble, supports))
                && supports.may_freeze(id, structure, rubble)
            {
                return Some(id);
            }
        }
    }

    /// Whether the loose piece in `row` is still where it stopped.
    fn is_still(&self, rubble: &Rubble, row: usize, rules: &Rules) -> bool {
        let (distance, angle) = apart(self.stops[rubble.id[row].slot as usize].center, centered(rubble, row));
        distance <= rules.still_m && angle <= rules.still_rad
    }
}
