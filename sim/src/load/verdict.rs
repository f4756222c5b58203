//! Decides which overloaded members give way.
//!
//! When the worst fails, the load moves, and the others may be relieved or worse off. So a wave breaks only those that
//! are about as bad as the worst, and the next wave looks again.

use rubble_physx::Motion;

use super::Strain;
use super::case::Case;
use crate::PieceId;
use crate::structure::{Building, Place};

/// Members within this share of the worst utilization in their island fail with it.
const BAND: f32 = 0.8;
/// Of two bonded members only the worse fails, unless they are this close.
const TIE: f32 = 0.99;
/// Past this many steps a piece has moved on, and the momentum that it lost cannot be given back.
const REFUND_STEPS: u64 = 4;

/// A member that gave way.
#[derive(Clone, Copy, Debug)]
pub struct Failure {
    /// Its index in its building.
    pub member: u32,
    /// Where it was. The failure is void if it has since moved.
    pub place: Place,
    /// How and where it gave way.
    pub strain: Strain,
    /// Whether it took an impact to break it.
    pub struck: bool,
}

/// What finished waves decided. The runtime carries it out and empties it.
#[derive(Debug, Default)]
pub struct Verdict {
    /// The members that fail.
    pub failures: Vec<Failure>,
    /// Motion to give back to pieces, because what they hit could not take it.
    pub refunds: Vec<(PieceId, Motion)>,
    worst: Vec<f32>,
}

impl Verdict {
    /// Judges `strains`. For a member outside the band, `excuse` may still say that its failure is its own affair.
    fn pick(
        &mut self,
        building: &Building,
        case: &Case,
        strains: &[Strain],
        struck: bool,
        excuse: impl Fn(u32) -> bool,
    ) {
        let overloaded = || {
            let all = (0..).zip(strains).zip(&case.island_of).filter(|((_, strain), _)| strain.utilization > 1.0);
            all.filter_map(|((member, strain), island)| Some((member, strain, (*island)? as usize)))
        };
        self.worst.clear();
        self.worst.resize(case.islands.len(), 0.0);
        overloaded().for_each(|(_, strain, island)| self.worst[island] = self.worst[island].max(strain.utilization));
        for (member, &strain, island) in overloaded() {
            let outdone = building.neighbours(member).any(|other| {
                case.island_of[other as usize] == Some(island as u32)
                    && strains[other as usize].utilization * TIE > strain.utilization
            });
            if !outdone && (strain.utilization >= BAND * self.worst[island] || excuse(member)) {
                self.failures.push(Failure { member, place: case.islands[island].place, strain, struck });
            }
        }
    }

    /// Judges the resting loads. A member that was overloaded in the wave `before` too has waited long enough.
    pub(super) fn judge_resting(&mut self, building: &Building, case: &Case, strains: &[Strain], before: &[Strain]) {
        let waited =
            |member: u32| case.island_of[member as usize] == Some(0) && before[member as usize].utilization > 1.0;
        self.pick(building, case, strains, false, waited);
    }

    /// Judges the knocks, which come on top of the `resting` strains.
    pub(super) fn judge_knocks(
        &mut self,
        building: &Building,
        case: &Case,
        strains: &[Strain],
        resting: &[Strain],
        step: u64,
    ) {
        let near = |a: u32, b: u32| a == b || building.neighbours(a).any(|other| other == b);
        let first = self.failures.len();
        self.pick(building, case, strains, true, |member| {
            case.knocks.iter().any(|knock| near(knock.load.member, member))
        });

        for knock in case.knocks.iter().filter(|knock| step <= knock.step + REFUND_STEPS) {
            let Some((piece, lost)) = knock.source else { continue };
            let caused = self.failures[first..].iter().filter(|failure| {
                failure.place == knock.place
                    && (knock.place != Place::Standing || near(knock.load.member, failure.member))
            });
            let carried = |failure: &Failure| {
                let before = resting[failure.member as usize].utilization.min(1.0);
                (1.0 - before) / (failure.strain.utilization - before)
            };
            if let Some(share) = caused.map(carried).reduce(f32::min).map(|carried| 1.0 - carried) {
                self.refunds.push((piece, Motion { velocity: lost.velocity * share, spin: lost.spin * share }));
            }
        }
    }
}
