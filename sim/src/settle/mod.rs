//! Brings loose pieces to rest, and says which may freeze and which have moved from under frozen ones.

mod calm;
mod lodge;

pub(crate) use calm::GRIPPING_STEPS;
pub use calm::{handling, note_calm, quietened};
pub use lodge::lies_firm;

use rubble_jobs::{Gathered, Pool};
use rubble_physx::Pose;

use self::lodge::{is_lodged, is_sunk, tether_m};
use crate::rubble::Rubble;
use crate::weight::Supports;
use crate::{PieceId, Rules};

const ROWS_PER_CHUNK: usize = 512;

/// Where a piece stopped, and when.
#[derive(Clone, Copy, Debug, Default)]
struct Anchor {
    center: Pose,
    since: u64,
}

impl Anchor {
    fn at(rubble: &Rubble, row: usize, since: u64) -> Self {
        Self { center: centered(rubble, row), since }
    }
}

#[derive(Clone, Copy, Debug)]
enum Finding {
    Moved(usize),
    Strayed(usize),
    Ripe(PieceId),
    Lodged(PieceId),
    Shifted(PieceId),
}

/// What the settler is to look for in a step.
#[derive(Clone, Copy, Debug)]
pub struct Round {
    /// The step.
    pub step: u64,
    /// List the pieces that are held up and have been still for this long.
    pub ripe_steps: Option<u64>,
    /// List those that may freeze early.
    pub crowded: bool,
}

/// The settler.
#[derive(Debug, Default)]
pub struct Settler {
    /// By slot.
    anchors: Vec<Anchor>,
    /// The same, with a far looser hold.
    tethers: Vec<Anchor>,
    findings: Gathered<Finding>,
    /// Pieces that have been still for long enough. The runtime takes them from the end as it freezes them.
    pub ripe: Vec<PieceId>,
    /// The step in which they were found.
    pub ripe_step: u64,
    /// Pieces that may freeze early, each after all that it rests on. The runtime empties this.
    pub lodged: Vec<PieceId>,
    /// Pieces that moved under frozen riders. The runtime thaws those and empties this.
    pub shifted: Vec<PieceId>,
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
    let (piece, before) = (&rubble.piece[row], rubble.last_pose[row]);
    let (distance, angle) =
        apart(Pose { position: before.to_outer(piece.mass.center), ..before }, centered(rubble, row));
    distance + angle * piece.radius_m
}

impl Settler {
    /// Looks at every loose piece.
    pub fn run(&mut self, rubble: &Rubble, supports: &Supports, round: Round, rules: &Rules, pool: &Pool) {
        let Round { step, ripe_steps, crowded } = round;
        self.anchors.resize(rubble.slots(), Anchor::default());
        self.tethers.resize(rubble.slots(), Anchor::default());
        let mut findings = std::mem::take(&mut self.findings);
        pool.gather(rubble.loose(), ROWS_PER_CHUNK, &mut findings, |rows, findings| {
            for row in rows {
                let id = rubble.id[row];
                let tether = self.tethers[id.slot as usize];
                let (distance, angle) = apart(tether.center, centered(rubble, row));
                if rubble.loose_steps[row] == 0 || distance + angle * rubble.piece[row].radius_m > tether_m(rubble, row)
                {
                    findings.push(Finding::Strayed(row));
                } else if crowded {
                    findings
                        .extend(is_lodged(rubble, row, supports, step - tether.since).then_some(Finding::Lodged(id)));
                }
                if rubble.loose_steps[row] == 0 || !self.is_still(rubble, row, rules) {
                    findings.push(Finding::Moved(row));
                    let (piece, now) = (&rubble.piece[row], centered(rubble, row));
                    if let Some(then) = supports.riders_pose(id) {
                        let (distance, angle) = apart(Pose { position: then.to_outer(piece.mass.center), ..then }, now);
                        findings.extend(
                            (distance + angle * piece.radius_m > rules.support_shift_m).then_some(Finding::Shifted(id)),
                        );
                    }
                } else if ripe_steps.is_some_and(|steps| step >= self.anchors[id.slot as usize].since + steps)
                    && supports.is_held(id)
                    && !(crowded && is_sunk(rubble, row))
                {
                    findings.push(Finding::Ripe(id));
                }
            }
        });
        if ripe_steps.is_some() {
            self.ripe.clear();
            self.ripe_step = step;
        }
        for &finding in findings.iter() {
            match finding {
                Finding::Moved(row) => self.anchors[rubble.id[row].slot as usize] = Anchor::at(rubble, row, step),
                Finding::Strayed(row) => self.tethers[rubble.id[row].slot as usize] = Anchor::at(rubble, row, step),
                Finding::Lodged(lodged) => self.lodged.push(lodged),
                Finding::Ripe(id) => self.ripe.push(id),
                Finding::Shifted(id) => self.shifted.push(id),
            }
        }
        self.lodged.sort_unstable_by_key(|&id| supports.rank(id));
        self.findings = findings;
    }

    /// Whether the loose piece in `row` is still where it stopped.
    pub fn is_still(&self, rubble: &Rubble, row: usize, rules: &Rules) -> bool {
        let (distance, angle) = apart(self.anchors[rubble.id[row].slot as usize].center, centered(rubble, row));
        distance <= rules.still_m && angle <= rules.still_rad
    }
}
