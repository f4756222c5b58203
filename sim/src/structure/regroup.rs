//! Finds what comes away from a building or a section once members have been taken out of it.

use super::Structure;
use crate::change::Change;
use crate::pieces::Rubble;
use crate::pieces::ledger::Fate;
use crate::{MemberId, PieceId, Place};

/// A member, and the place that it was taken out of or that a hole left it in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Removal {
    building: u32,
    place: Place,
    is_added: bool,
    member: u32,
}

impl Structure {
    /// Notes that a member was taken out of `place`, for the next [`Self::regroup`].
    pub fn note_removal(&mut self, id: MemberId, place: Place) {
        self.removals.push(Removal { building: id.building, place, is_added: false, member: id.index });
    }

    /// Notes that a hole left a member in `place`, where nothing may hold it.
    pub(super) fn note_addition(&mut self, id: MemberId, place: Place) {
        self.removals.push(Removal { building: id.building, place, is_added: true, member: id.index });
    }

    /// Lists what the removals since the last call have cut off from the ground, or from their sections.
    pub fn regroup(&mut self, rubble: &Rubble, changes: &mut Vec<Change>) {
        self.removals.sort_unstable();
        for same in self.removals.chunk_by(|a, b| (a.building, a.place) == (b.building, b.place)) {
            let Removal { building: index, place, .. } = same[0];
            let building = &self.buildings[index];
            let (removed, added) = same.split_at(same.partition_point(|removal| !removal.is_added));
            let seeds = removed.iter().flat_map(|gone| building.neighbours(gone.member));
            let (mut groups, unwalked) = building.splinters(place, seeds.chain(added.iter().map(|new| new.member)));
            if let Place::Section(piece) = place {
                split_section(piece, removed, groups, rubble, changes);
                continue;
            }
            if let Some(member) = unwalked.filter(|&member| !building.reaches_ground(member)) {
                groups.extend(building.groups(place, [member]));
            }
            groups.retain(|group| !group.iter().any(|&member| building.is_anchored(member)));
            changes.extend(groups.into_iter().map(|members| Change::Detach { building: index, members, from: None }));
        }
        self.removals.clear();
    }
}

/// Makes pieces of a section's `splinters`, and leaves it with what those and the `removals` have not taken.
fn split_section(
    id: PieceId,
    removals: &[Removal],
    splinters: Vec<Vec<u32>>,
    rubble: &Rubble,
    changes: &mut Vec<Change>,
) {
    let mut gone: Vec<u32> =
        removals.iter().map(|gone| gone.member).chain(splinters.iter().flatten().copied()).collect();
    gone.sort_unstable();
    let detach = |members: Vec<u32>| Change::Detach { building: removals[0].building, members, from: Some(id) };
    changes.extend(splinters.into_iter().map(detach));
    let Some(members) = rubble.row(id).map(|row| rubble.piece[row].members()) else { return };
    if members.len() < gone.len() + 2 {
        // One member is no section, and becomes a solid piece.
        changes.extend(
            members.iter().find(|member| gone.binary_search(member).is_err()).map(|&alone| detach(vec![alone])),
        );
        changes.push(Change::End(id, Fate::Broken));
    } else {
        changes.push(Change::ShrinkSection(id, gone));
    }
}
