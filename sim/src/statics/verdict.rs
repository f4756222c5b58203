//! Decides which overloaded members give way.
//!
//! When the worst fails, the load moves, and the others may be relieved or worse off. So a wave breaks only those that
//! are about as bad as the worst, and the next wave looks again.

use super::case::{Island, LoadCase};
use super::constants::{CREAK_HYSTERESIS, FAILURE_BAND, NEIGHBOUR_TIE};
use super::mechanism::Mechanism;
use super::{MemberForces, Mode};
use crate::Place;
use crate::change::Crack;
use crate::structure::{Building, Member};

/// A member that gave way.
#[derive(Clone, Copy, Debug)]
pub struct Failure {
    /// Its index in its building.
    pub member: u32,
    /// Where it was. The failure is void if it has since moved.
    pub place: Place,
    /// How and where it gave way.
    pub forces: MemberForces,
    /// Whether it took an impact to break it.
    pub struck: bool,
}

/// What finished waves decided. The runtime carries it out and empties it.
#[derive(Debug, Default)]
pub struct Verdict {
    /// The members that fail.
    pub failures: Vec<Failure>,
    /// Groups of members that come away whole along the cracks of a mechanism, each with where it was.
    pub parts: Vec<(Place, Vec<u32>)>,
    /// New cracks.
    pub cracks: Vec<Crack>,

    /// Columns that bent at once and left a mechanism. What they carried tips over on them, as one section.
    pub hinges: Vec<u32>,
    /// Standing members that have come near to failing.
    pub creaks: Vec<u32>,
    /// By member, whether it has creaked and not been relieved since.
    strained: Vec<bool>,
    /// By member, whether the wave before this one overloaded it.
    pub(super) was_overloaded: Vec<bool>,
    worst: Vec<f32>,
    felt: Vec<MemberForces>,
}

/// How near a member is to coming apart, where 1 is failure, and in which way.
fn distress(member: &Member, forces: &MemberForces, island: &Island) -> MemberForces {
    let area_m2 = 4.0 * member.shape.half.y * member.shape.half.z;
    let squashed = -forces.axial_n / (area_m2 * member.material.compressive_pa * member.capacity());
    let bent = forces.utilization / if forces.mode == Mode::Buckled { 1.0 } else { island.ductility };
    if squashed > bent {
        MemberForces { utilization: squashed, mode: Mode::Crushed, ..*forces }
    } else {
        MemberForces { utilization: bent, ..*forces }
    }
}

impl Verdict {
    /// Whether it breaks anything.
    pub fn breaks(&self) -> bool {
        !self.failures.is_empty() || !self.hinges.is_empty() || !self.parts.is_empty()
    }

    /// The standing members that it has found to be in a mechanism, or torn by one.
    pub fn unstable(&self) -> impl Iterator<Item = u32> {
        let parts = self.parts.iter().filter(|part| part.0 == Place::Standing).flat_map(|part| &part.1);
        let torn = self.failures.iter().filter(|own| own.place == Place::Standing && own.forces.utilization <= 1.0);
        parts.copied().chain(torn.map(|own| own.member))
    }

    pub(super) fn add_mechanism(&mut self, Mechanism { parts, torn }: Mechanism, building: &Building, case: &LoadCase) {
        self.parts.extend(parts);
        self.failures.extend(torn.into_iter().filter(|own| building.is_breakable(own.0)).filter_map(|(member, at)| {
            let forces = MemberForces { utilization: 1.0, at, ..MemberForces::default() };
            Some(Failure { member, place: case.island(member)?.1.place, forces, struck: false })
        }));
    }

    /// Judges `member_forces`. For a member outside the band, `excuse` may still say that its failure is its own
    /// affair.
    fn pick(
        &mut self,
        building: &Building,
        case: &LoadCase,
        member_forces: &[MemberForces],
        struck: bool,
        excuse: impl Fn(u32) -> bool,
    ) {
        let distress = |member: u32| {
            let (index, (island, own_island)) = (member as usize, case.island(member)?);
            let own = Some(&building.members[index]).filter(|own| own.breakable)?;
            Some((member, island, distress(own, &member_forces[index], own_island)))
        };
        let overloaded = || {
            let suspects = (0..).zip(member_forces).filter(|(_, forces)| forces.utilization > 1.0);
            suspects.filter_map(|(member, _)| distress(member)).filter(|(_, _, forces)| forces.utilization > 1.0)
        };
        self.worst.clear();
        self.worst.resize(case.islands.len(), 0.0);
        overloaded().for_each(|(_, island, forces)| self.worst[island] = self.worst[island].max(forces.utilization));
        for (member, island, forces) in overloaded() {
            let mut neighbours = building.neighbours(member).filter_map(distress);
            let outdone = neighbours
                .any(|(_, other, worse)| other == island && worse.utilization * NEIGHBOUR_TIE > forces.utilization);
            if !outdone && (forces.utilization >= FAILURE_BAND * self.worst[island] || excuse(member)) {
                let place = case.islands[island].place;
                let struck =
                    struck || (place != Place::Standing && case.impact_loads.iter().any(|load| load.place == place));
                self.failures.push(Failure { member, place, forces, struck });
            }
        }
    }

    /// Notes the standing members whose resting `member_forces` have risen to `threshold`, and that still hold.
    pub(super) fn listen(&mut self, case: &LoadCase, member_forces: &[MemberForces], threshold: f32) {
        self.strained.resize(member_forces.len(), false);
        for (member, (forces, strained)) in (0..).zip(member_forces.iter().zip(&mut self.strained)) {
            if !*strained && (threshold..=1.0).contains(&forces.utilization) {
                *strained = true;
                self.creaks.extend((case.island_of[member as usize] == Some(0)).then_some(member));
            }
            *strained &= forces.utilization > threshold - CREAK_HYSTERESIS;
        }
    }

    /// Judges the resting loads, with the impacts on moving sections. A member that was overloaded in the wave before
    /// too has waited long enough.
    pub(super) fn judge_resting(&mut self, building: &Building, case: &LoadCase, member_forces: &[MemberForces]) {
        let before = std::mem::take(&mut self.was_overloaded);
        let stands = |member: u32| case.island_of[member as usize] == Some(0);
        self.pick(building, case, member_forces, false, |member| {
            if stands(member) { before[member as usize] } else { case.is_struck(building, member) }
        });
        self.was_overloaded = before;

        // A column that bends still carries weight, as a hinge. Breaking it up would drop a tower that should topple.
        let bends = |&member: &u32| {
            let forces = &member_forces[member as usize];
            stands(member)
                && forces.utilization > 1.0
                && forces.mode == Mode::Snapped
                && building.members[member as usize].is_upright()
                && building.members[member as usize].breakable
        };
        let worst = self
            .failures
            .iter()
            .filter(|failure| stands(failure.member))
            .max_by(|a, b| a.forces.utilization.total_cmp(&b.forces.utilization));
        if let Some(worst) = worst.map(|failure| failure.member).filter(bends) {
            let hinges: Vec<u32> = (0..member_forces.len() as u32).filter(bends).collect();
            if let Some(group) =
                building.hinged_on(&hinges).into_iter().find(|group| group.binary_search(&worst).is_ok())
            {
                self.failures.retain(|failure| group.binary_search(&failure.member).is_err());
                self.hinges.extend(hinges.into_iter().filter(|hinge| group.binary_search(hinge).is_ok()));
            }
        }
    }

    /// Judges the impact loads, which come on top of the `resting` ones.
    pub(super) fn judge_impact_loads(
        &mut self,
        building: &Building,
        case: &LoadCase,
        member_forces: &[MemberForces],
        resting: &[MemberForces],
    ) {
        let mut felt = std::mem::take(&mut self.felt);
        felt.clear();
        felt.extend(member_forces.iter().zip(resting).zip(&building.members).map(|((&forces, resting), member)| {
            let added = (forces.utilization - resting.utilization).max(0.0);
            MemberForces { utilization: forces.utilization - added * (1.0 - member.reserve().recip()), ..forces }
        }));
        self.pick(building, case, &felt, true, |member| case.is_struck(building, member));
        self.felt = felt;
    }
}
