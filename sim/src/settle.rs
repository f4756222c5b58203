//! Brings loose pieces to rest, and says which may freeze and which have moved from under frozen ones.

use rubble_jobs::{Gathered, Pool};
use rubble_physx::{Handling, Motion, Pose};

use crate::rubble::Rubble;
use crate::weight::Supports;
use crate::{PieceId, Rules, STEP_S, Tier};

const ROWS_PER_CHUNK: usize = 2048;
/// A piece that lies on something and moves less than this is calm.
const CALM_M_S: f32 = 0.25;
/// A piece that has been calm for this long is settling.
const SETTLING_STEPS: u8 = 20;
/// One that has been calm for this long beds in, and its friction rises by `GRIP`. Otherwise the solver's chatter
/// ratchets it along contacts that are near their limit. Whatever really slides has left by then.
pub(crate) const GRIPPING_STEPS: u8 = 60;
const GRIP: f32 = 1.0;
/// A slender piece can rock for ever at up to this pace, too fast to be calm, on what the solver adds at each landing.
const ROCKING_M_S: f32 = 0.4;
/// The share of its motion that a settling or rocking piece keeps, in a step in which it slowed.
const QUIETENED: f32 = 0.5;
/// A piece that has been calm for seconds and is not frozen may be squeezed between fixed things, which would shake it
/// for ever. It is pushed out of them no faster than this.
const WEDGED_M_S: f32 = 0.15;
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

/// Counts one more calm step for the loose piece in `row`, or starts again.
pub fn note_calm(rubble: &mut Rubble, row: usize) {
    let piece = &rubble.piece[row];
    let before = Pose { position: rubble.last_pose[row].to_outer(piece.mass.center), ..rubble.last_pose[row] };
    let (distance, angle) = apart(before, centered(rubble, row));
    let calm = rubble.backed[row] && distance + angle * piece.radius_m < CALM_M_S * STEP_S;
    rubble.calm_steps[row] = if calm { rubble.calm_steps[row].saturating_add(1) } else { 0 };
}

/// How the solver should treat the loose piece in `row` in the next step.
pub fn handling(rubble: &Rubble, row: usize, tier: &Tier, rules: &Rules) -> Handling {
    let calm_steps = rubble.calm_steps[row];
    Handling {
        look_ahead: rubble.top_speed(row) * STEP_S > LOOK_AHEAD * rubble.piece[row].thickness_m,
        iterations: if calm_steps >= SETTLING_STEPS { tier.settling_iterations } else { tier.solver_iterations },
        added_friction: if calm_steps >= GRIPPING_STEPS { GRIP } else { 0.0 },
        max_depenetration_m_s: rules.max_depenetration_m_s.min(if calm_steps == u8::MAX && rubble.wedged[row] {
            WEDGED_M_S
        } else {
            f32::MAX
        }),
    }
}

/// The motion that a settling piece should go on with, if it is to be slowed.
///
/// This stands in for the grit and crumbling edges that stop real rubble from rocking. It acts only on a piece that is
/// already slowing down, so whatever is starting to slide or to tip is never held back.
pub fn quietened(rubble: &Rubble, row: usize) -> Option<Motion> {
    let now = rubble.motion[row];
    if !rubble.backed[row] {
        return None;
    }
    let (pace, before) = (rubble.pace(row, now), rubble.pace(row, rubble.last_motion[row]));
    let rocking = before < ROCKING_M_S && rubble.piece[row].solid().is_some();
    (pace < before && (rocking || rubble.calm_steps[row] >= SETTLING_STEPS)).then(|| now.scaled(QUIETENED))
}
