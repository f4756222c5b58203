//! Watches loose pieces for stillness, and says which may freeze and which have moved from under frozen ones.

use rubble_jobs::{Gathered, Pool};
use rubble_physx::{Handling, Pose};

use crate::rubble::Rubble;
use crate::weight::Supports;
use crate::{PieceId, Rules, STEP_S};

const ROWS_PER_CHUNK: usize = 2048;
/// A piece that lies on something and moves less than this is settling.
const SETTLING_M_S: f32 = 0.25;
/// Stands in for the grit and crumbling edges that stop real rubble from rocking.
const SETTLING_DAMPING: f32 = 4.0;
/// A piece looks ahead for contacts when a step takes it further than this share of its thickness.
const LOOK_AHEAD: f32 = 0.5;

/// Where a piece stopped, and when.
#[derive(Clone, Copy, Debug, Default)]
struct Anchor {
    center: Pose,
    since: u64,
}

#[derive(Clone, Copy, Debug)]
enum Finding {
    Moved(usize),
    Ripe(PieceId),
    Shifted(PieceId),
}

/// The settler.
#[derive(Debug, Default)]
pub struct Settler {
    /// By slot.
    anchors: Vec<Anchor>,
    findings: Gathered<Finding>,
    /// Pieces that have been still for long enough. The runtime freezes them and empties this.
    pub ripe: Vec<PieceId>,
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

impl Settler {
    /// Looks at every loose piece. With `ripe_steps`, lists those that are held up and have been still for so long.
    pub fn run(
        &mut self,
        rubble: &Rubble,
        supports: &Supports,
        step: u64,
        ripe_steps: Option<u64>,
        rules: &Rules,
        pool: &Pool,
    ) {
        self.anchors.resize(rubble.slots(), Anchor::default());
        let mut findings = std::mem::take(&mut self.findings);
        pool.gather(rubble.loose(), ROWS_PER_CHUNK, &mut findings, |rows, findings| {
            for row in rows {
                let id = rubble.id[row];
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
                {
                    findings.push(Finding::Ripe(id));
                }
            }
        });
        for &finding in findings.iter() {
            match finding {
                Finding::Moved(row) => {
                    self.anchors[rubble.id[row].slot as usize] = Anchor { center: centered(rubble, row), since: step }
                }
                Finding::Ripe(id) => self.ripe.push(id),
                Finding::Shifted(id) => self.shifted.push(id),
            }
        }
        self.findings = findings;
    }

    /// Whether the loose piece in `row` is still where it stopped.
    pub fn is_still(&self, rubble: &Rubble, row: usize, rules: &Rules) -> bool {
        let (distance, angle) = apart(self.anchors[rubble.id[row].slot as usize].center, centered(rubble, row));
        distance <= rules.still_m && angle <= rules.still_rad
    }
}

/// How the solver should treat the loose piece in `row` in the next step.
pub fn handling(rubble: &Rubble, row: usize) -> Handling {
    let (piece, speed) = (&rubble.piece[row], rubble.top_speed(row));
    let settling = rubble.backed[row] && speed < SETTLING_M_S && piece.solid().is_some();
    Handling {
        look_ahead: speed * STEP_S > LOOK_AHEAD * piece.thickness_m,
        damping: if settling { SETTLING_DAMPING } else { 0.0 },
    }
}
