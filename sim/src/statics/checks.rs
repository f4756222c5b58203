//! Keeps each member's utilization up to date, passing over those that cannot have changed enough to matter.

use rubble_jobs::Pool;

use super::MemberForces;
use super::buckling::check_braced;
use super::case::LoadCase;
use super::constants::MAX_UTILIZATION_DRIFT;
use super::model::Model;
use super::solver::Solver;
use super::stress::Checker;
use crate::structure::Building;

/// The work of checking one beam or cell.
const CHECK_WORK: i64 = 500;
const MEMBERS_PER_CHUNK: usize = 64;

#[derive(Debug)]
pub(super) struct Checks {
    /// By member.
    pub(super) member_forces: Vec<MemberForces>,
    /// The members on the ground. A change in a reaction is always followed.
    anchored: Vec<bool>,
    /// By chunk of members.
    checkers: Vec<Checker>,
    /// The next chunk.
    cursor: usize,
    /// A member that may be at this utilization or above is always checked.
    watched: f32,
    /// Whether masonry may crack.
    cracks: bool,
}

impl Checks {
    pub(super) fn new(building: &Building) -> Self {
        let member_forces = vec![MemberForces::default(); building.members.len()];
        Self {
            anchored: (0..member_forces.len() as u32).map(|member| building.is_anchored(member)).collect(),
            checkers: member_forces.chunks(MEMBERS_PER_CHUNK).map(|_| Checker::default()).collect(),
            member_forces,
            cursor: 0,
            watched: 0.0,
            cracks: false,
        }
    }

    /// Begins a round, after which no member at or above the `watched` utilization is out of date.
    pub(super) fn begin(&mut self, watched: f32, cracks: bool) {
        (self.cursor, self.watched, self.cracks) = (0, watched, cracks);
    }

    /// Carries on while `budget` lasts. True once done.
    pub(super) fn advance(
        &mut self,
        building: &Building,
        model: &Model,
        case: &LoadCase,
        solver: &mut Solver,
        budget: &mut i64,
        pool: &Pool,
    ) -> bool {
        let _span = rubble_profiling::timeline::span("loads: check");
        let Self { member_forces, anchored, checkers, cursor, watched, cracks } = self;
        let is_due = |index: usize, strain: &MemberForces, drift: f32| {
            drift * model.limbs[index].slenderness.max(1.0)
                > if anchored[index] { 0.0 } else { (*watched - strain.utilization).clamp(0.0, MAX_UTILIZATION_DRIFT) }
        };
        let (first, mut drift) = (*cursor, std::mem::take(&mut solver.forces.drift));
        while *cursor < checkers.len() && *budget > 0 {
            let members = (*cursor * MEMBERS_PER_CHUNK..member_forces.len()).take(MEMBERS_PER_CHUNK);
            let due = members.filter(|&index| {
                solver.forces.digests[index] != 0 && is_due(index, &member_forces[index], drift[index])
            });
            *budget -= CHECK_WORK
                * due.map(|index| model.limbs[index].grid.map_or(1, |grid| grid.cells())).sum::<usize>() as i64;
            *cursor += 1;
        }
        let chunks = member_forces.chunks_mut(MEMBERS_PER_CHUNK).zip(drift.chunks_mut(MEMBERS_PER_CHUNK));
        let (chunks, forces) = (chunks.zip(&mut *checkers).enumerate(), &solver.forces);
        pool.for_each(chunks.take(*cursor).skip(first), |(chunk, ((member_forces, drifts), checker))| {
            for ((index, strain), drift) in (chunk * MEMBERS_PER_CHUNK..).zip(member_forces).zip(drifts) {
                if is_due(index, strain, *drift) {
                    (*drift, checker.cracks) = (0.0, *cracks && case.may_crack(index as u32));
                    *strain = case.applied(building, index).map_or(MemberForces::default(), |applied| {
                        let bond_ends =
                            model.bond_ends(index).iter().filter(|bond_end| forces.holds[bond_end.link as usize]);
                        let bonds = bond_ends.map(|bond_end| (bond_end, forces.wrenches[bond_end.link as usize]));
                        let mut own =
                            checker.check(&building.members[index], model.limbs[index].grid.as_ref(), applied, bonds);
                        check_braced((building, model), index, &forces.holds, &mut own);
                        own
                    });
                }
            }
        });
        solver.forces.drift = drift;
        *cursor == checkers.len()
    }
}
