//! The load graphs of all buildings, and the changes that their verdicts call for.

use std::sync::atomic::{AtomicBool, Ordering};

use rubble_jobs::Pool;

use super::constants::WAVE_WORK;
use super::{AppliedLoads, LoadContext, LoadGraph, LocalModel, LocalModels};
use crate::change::{Change, Notice};
use crate::pieces::Rubble;
use crate::structure::Structure;
use crate::{MemberId, Place, Slots};

/// A load graph for each building.
#[derive(Debug, Default)]
pub struct LoadGraphs {
    /// By building.
    pub graphs: Slots<LoadGraph>,
    /// The buildings, ascending, that may have a wave to run or a verdict to carry out. No other costs a step anything.
    pub busy: Vec<u32>,
    /// Whether this step ended with a wave unfinished.
    pub waited: bool,
    /// The work that the waves did in this step.
    pub spent: u32,
    /// The buildings that were removed since [`Self::share`] last ran.
    removed: Vec<u32>,
}

impl LoadGraphs {
    /// Lists a building as busy, if it has a graph.
    pub fn wake(&mut self, building: u32) {
        if let (Err(place), Some(_)) = (self.busy.binary_search(&building), self.graphs.get(building)) {
            self.busy.insert(place, building);
        }
    }

    /// Lists as busy every building whose members have changed since the last call.
    pub fn wake_changed(&mut self, structure: &mut Structure) {
        structure.touched.drain(..).for_each(|building| self.wake(building));
    }

    /// Forgets a building.
    pub fn remove(&mut self, building: u32) {
        self.graphs.remove(building);
        self.removed.push(building);
        self.busy.retain(|&busy| busy != building);
    }

    /// Brings the models of the busy buildings up to date, and their local ones.
    pub fn share(&mut self, structure: &Structure, locals: &mut LocalModels) {
        self.removed.drain(..).for_each(|building| _ = locals.remove(&building));
        for &building in &self.busy {
            let graph = &mut self.graphs[building];
            let local = locals.entry(building).or_insert_with(|| LocalModel::new(graph));
            local.refresh(graph);
            graph.catch_up(&structure.buildings[building], local);
        }
    }

    /// The buildings that have a wave to run.
    pub fn working(&self, structure: &Structure, applied_loads: &AppliedLoads) -> impl Iterator<Item = u32> {
        self.busy.iter().copied().filter(|&building| has_work(&self.graphs, building, structure, applied_loads))
    }

    /// Takes the buildings that have no wave to run off the busy list.
    pub fn rest_idle(&mut self, structure: &Structure, applied_loads: &AppliedLoads) {
        self.busy.retain(|&building| has_work(&self.graphs, building, structure, applied_loads));
    }

    /// Carries on the wave of each busy building. The index in `around` is not read.
    pub fn advance(&mut self, structure: &Structure, around: &LoadContext<'_>, pool: &Pool) {
        around.applied_loads.revised.iter().for_each(|&building| self.wake(building));
        let waited = AtomicBool::new(false);
        self.spent = 0;
        if self.working(structure, around.applied_loads).next().is_some() {
            pool.for_each(self.graphs.pick_mut(&self.busy), |(index, graph)| {
                let around = LoadContext { index, ..*around };
                waited
                    .fetch_or(graph.advance(&structure.buildings[index], &around, WAVE_WORK, pool), Ordering::Relaxed);
            });
            self.spent = self.busy.iter().map(|&building| self.graphs[building].spent).sum::<i64>() as u32;
        }
        self.waited = waited.into_inner();
    }

    /// Turns a building's verdict into changes: creaks, cracks, and what comes away whole. Its
    /// failures stay in it, to be queued as breaks.
    pub fn take_verdict(&mut self, building: u32, structure: &Structure, rubble: &Rubble, changes: &mut Vec<Change>) {
        let graph = &mut self.graphs[building];
        // Members may have fallen, or been taken away by the game, since the wave began.
        let stands = |&index: &u32| structure.member(MemberId { building, index }).place == Place::Standing;
        for index in graph.verdict.creaks.iter().copied().filter(stands) {
            let (member, utilization) =
                (MemberId { building, index }, graph.member_forces()[index as usize].utilization);
            changes.push(Change::Notify(Notice::Creak {
                member,
                center: structure.center(member, rubble),
                utilization,
            }));
        }
        let verdict = &mut graph.verdict;
        verdict.creaks.clear();
        changes
            .extend((!verdict.cracks.is_empty()).then(|| Change::Crack(building, std::mem::take(&mut verdict.cracks))));

        verdict.hinges.retain(stands);
        if !verdict.hinges.is_empty() {
            let groups = structure.buildings[building].hinged_on(&std::mem::take(&mut verdict.hinges));
            changes.extend(groups.into_iter().map(|members| Change::Detach { building, members, from: None }));
        }
    }

    /// Lists the parting of the masonry that a building's verdict has found to be a mechanism. The members that this
    /// tears must have been broken.
    pub fn take_parts(&mut self, building: u32, structure: &Structure, changes: &mut Vec<Change>) {
        for (place, members) in self.graphs[building].verdict.parts.drain(..) {
            let groups = structure.buildings[building].groups_among(place, &members);
            changes.extend(groups.into_iter().map(|members| Change::Part { building, members, place }));
        }
    }
}

fn has_work(graphs: &Slots<LoadGraph>, building: u32, structure: &Structure, applied_loads: &AppliedLoads) -> bool {
    graphs[building].is_busy(&structure.buildings[building], applied_loads.revision(building))
}
