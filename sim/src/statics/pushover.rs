//! Finds the force that tears a standing member away, by a pushover of the members round it.
//!
//! The force grows, on top of the resting loads, until some member fails. That one is taken out and the force is applied
//! again, until the struck member fails itself or nothing holds it any more.

use glam::Vec3;
use nalgebra::Vector6;

use super::constants::{FAILURE_BAND, MIN_SPARE_SHARE, PUSHOVER_MEMBERS, PUSHOVER_NODES, PUSHOVER_ROUNDS};
use super::model::Model;
use super::sparse::wrench::{Six, SixF32};
use super::stress::{Applied, Checker};
use super::substructure::Substructure;
use super::{LocalModel, MemberForces, PointLoad};
use crate::structure::Building;
use crate::{GRAVITY_M_S2, Place};

/// The loads on the standing members in the last wave, and the forces that those made.
#[derive(Debug, Default)]
pub(super) struct RestingForces {
    /// By link. Empty if nothing stood.
    pub(super) wrenches: Vec<SixF32>,
    /// Sorted by member.
    pub(super) loads: Vec<PointLoad>,
}

/// How a structure gives way under a force.
#[derive(Clone, Debug, Default)]
pub struct Pushover {
    /// The most of the force that it carries on the way, as a share.
    pub carried: f32,
    /// The members that fail, with their forces as they do.
    pub failed: Vec<(u32, MemberForces)>,
    /// The members that come away whole, with the struck one first. None does if that fails itself.
    pub freed: Vec<u32>,
}

impl LocalModel {
    /// None if the members near a `load` on a standing member hold it up, though some of them may fail.
    pub fn push_over(&self, building: &Building, load: PointLoad) -> Option<Pushover> {
        let (model, mut result) = (&*self.model, Pushover::default());
        model.limbs.get(load.member as usize)?;
        let (near, mut checker) = (near(model, building, load.member), Checker::default());
        let applied = Applied { pull: Vec3::ZERO, couple: Vec3::ZERO, points: &[load] };
        for _ in 0..PUSHOVER_ROUNDS {
            let is_lost = |member: u32| result.failed.iter().any(|failed| failed.0 == member);
            if is_lost(load.member) {
                return Some(result);
            }
            let (mut joined, mut is_held, mut next) = (vec![load.member], false, 0);
            while let Some(&member) = joined.get(next) {
                for other in standing_neighbours(building, member).filter(|&other| !is_lost(other)) {
                    is_held |= !near.contains(&other);
                    joined.extend((near.contains(&other) && !joined.contains(&other)).then_some(other));
                }
                (is_held, next) = (is_held || building.is_anchored(member), next + 1);
            }
            if !is_held {
                return Some(Pushover { freed: joined, ..result });
            }
            let mut failing: Vec<(f32, u32, MemberForces)> = Substructure::with(|solved| {
                solved.solve((model, building), &joined, is_lost, &applied)?;
                let breakable = joined.iter().filter(|&&member| building.is_breakable(member));
                Some(
                    breakable
                        .filter_map(|&member| self.failure(building, member, solved, load, &mut checker))
                        .collect(),
                )
            })?;
            failing.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (least, first) = (failing.first()?.0, result.failed.len());
            result.carried = result.carried.max(least);
            // As in a load wave, those that are about as bad fail together, but of two neighbours only the worse.
            for (_, member, forces) in failing.into_iter().take_while(|failing| FAILURE_BAND * failing.0 <= least) {
                if !building
                    .neighbours(member)
                    .any(|other| result.failed[first..].iter().any(|failed| failed.0 == other))
                {
                    result.failed.push((member, forces));
                }
            }
        }
        None
    }

    /// The share of `load` at which a member fails, if the whole of it is too much.
    fn failure(
        &self,
        building: &Building,
        member: u32,
        solved: &Substructure,
        load: PointLoad,
        checker: &mut Checker,
    ) -> Option<(f32, u32, MemberForces)> {
        let (model, index, RestingForces { wrenches, loads }) = (&*self.model, member as usize, &self.forces);
        let own = &building.members[index];
        let mut points = loads
            [loads.partition_point(|load| load.member < member)..loads.partition_point(|load| load.member <= member)]
            .to_vec();
        // Cracked masonry has resting forces that whole masonry could not bear, so it is judged by the hit alone.
        let rests = f32::from(!(own.detailed && own.material.is_masonry()));
        checker.cracks = !own.material.is_masonry();
        let resting_points = if rests > 0.0 { points.len() } else { 0 };
        let mut under = |share: f32| {
            let share = share / own.reserve();
            points.truncate(resting_points);
            points.extend((member == load.member).then_some(PointLoad { force_n: load.force_n * share, ..load }));
            let pull = own.shape.pose.rotation.conjugate() * Vec3::NEG_Y * (GRAVITY_M_S2 * rests);
            // A bond that has gone since the last wave keeps its resting force, or the member would be out of balance.
            let bonds = model.bond_ends(index).iter().filter_map(|bond_end| {
                let resting: Six =
                    wrenches.get(bond_end.link as usize).map_or(Six::zeros(), |&own| Vector6::from(own).cast());
                let added = solved.wrench(model, bond_end.link);
                (added.is_some() || resting != Six::zeros())
                    .then(|| (bond_end, resting * f64::from(rests) + added.unwrap_or_default() * f64::from(share)))
            });
            checker.check(
                own,
                model.limbs[index].grid.as_ref(),
                Applied { pull, couple: Vec3::ZERO, points: &points },
                bonds,
            )
        };
        let whole = Some(under(1.0)).filter(|whole| whole.utilization > 1.0)?;
        let (mut share, mut utilization) = (0.0, self.resting[index] * rests);
        // One that is overloaded already is the next wave's affair.
        let limit = (utilization + MIN_SPARE_SHARE).max(1.0);
        // Utilization is convex in the load, so each chord ends a little short of the answer.
        for _ in 0..3 {
            share += (1.0 - share) * (limit - utilization).max(0.0) / (whole.utilization - utilization).max(1e-6);
            utilization = under(share.min(1.0)).utilization;
        }
        (share < 1.0).then_some((share, member, whole))
    }
}

fn standing_neighbours(building: &Building, member: u32) -> impl Iterator<Item = u32> {
    building.neighbours(member).filter(|&other| building.members[other as usize].place == Place::Standing)
}

/// A member, and as many whole rings of standing members round it as a pushover has room for.
fn near(model: &Model, building: &Building, member: u32) -> Vec<u32> {
    let (mut near, mut ring) = (vec![member], 0..1);
    while !ring.is_empty() {
        for at in ring.clone() {
            for other in standing_neighbours(building, near[at]).filter(|&other| (other as usize) < model.limbs.len()) {
                near.extend((near.len() <= PUSHOVER_MEMBERS && !near.contains(&other)).then_some(other));
            }
        }
        let nodes: usize = near.iter().map(|&member| model.limbs[member as usize].nodes.len()).sum();
        if near.len() > PUSHOVER_MEMBERS || nodes > PUSHOVER_NODES {
            near.truncate(ring.end);
        }
        ring = ring.end..near.len();
    }
    near
}
