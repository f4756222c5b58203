//! Gathers all that hits and load waves have failed in a step. It all breaks in that step, whatever the budget.

use std::collections::BTreeMap;

use glam::Vec3;

use super::FractureRequest;
use crate::change::{Change, Notice};
use crate::impact::Break;
use crate::statics::{Failure, Mode};
use crate::structure::Structure;
use crate::{MemberId, PieceId, Place, ShapeKey};

/// The breaks that are due. It is empty between steps, unless it came from a save of a release in which breaks waited.
#[derive(Debug, Default)]
pub struct Failures(pub BTreeMap<ShapeKey, FractureRequest>);

impl Failures {
    /// Adds a break, unless its shape has one, and tells the game if that is a standing member.
    fn add(&mut self, request: FractureRequest, struck: bool, structure: &Structure, changes: &mut Vec<Change>) {
        self.0.entry(request.key).or_insert_with(|| {
            let standing = request.key.member().filter(|&id| structure.member(id).place == Place::Standing);
            changes.extend(standing.map(|member| Change::Notify(Notice::Overload { member, struck })));
            request
        });
    }

    /// Adds what a step's hits broke.
    pub fn add_hits(&mut self, breaks: &[Break], structure: &Structure, changes: &mut Vec<Change>) {
        breaks.iter().for_each(|broken| self.add(FractureRequest::struck(broken, structure), true, structure, changes));
    }

    /// Takes the light members that have landed hard, each with the place of its hit.
    pub fn add_landings(&mut self, landings: &mut Vec<(PieceId, Vec3)>) {
        let request = |(id, at)| (ShapeKey::Piece(id), FractureRequest::plain(ShapeKey::Piece(id), at, 0.0, 1.0));
        self.0.extend(landings.drain(..).map(request));
    }

    /// Takes the members that a building's load wave has failed, and adds those that have not moved since.
    pub fn add_wave(
        &mut self,
        building: u32,
        failures: &mut Vec<Failure>,
        structure: &Structure,
        changes: &mut Vec<Change>,
    ) {
        for Failure { member: index, place, forces, struck } in failures.drain(..) {
            let id = MemberId { building, index };
            if structure.member(id).place == place {
                let severity = if struck { forces.utilization } else { 1.0 };
                let material = structure.member(id).material;
                let is_slow = !struck && place == Place::Standing;
                let yields = material.is_metal() || (material.is_ductile() && is_slow && forces.mode != Mode::Crushed);
                let request = FractureRequest::new(ShapeKey::Member(id), forces.at, forces.mode, severity);
                self.add(FractureRequest { yields, ..request }, struck, structure, changes);
            }
        }
    }

    /// Takes out all the breaks, in the order of their shapes.
    pub fn take(&mut self) -> Vec<FractureRequest> {
        std::mem::take(&mut self.0).into_values().collect()
    }
}
