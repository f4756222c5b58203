//! Pieces that would never come to rest by themselves: those that left the world, and those under terrain.

use super::constants::TERRAIN_TEST_STEPS;
use crate::change::{Change, FreezeCause};
use crate::pieces::Rubble;
use crate::pieces::ledger::Fate;
use crate::structure::Structure;
use crate::{MemberId, Rules, ShapeKey};

/// Lists the end of each loose piece that has left the world or turned non-finite.
pub fn end_lost(rubble: &Rubble, rules: &Rules, changes: &mut Vec<Change>) {
    let is_lost = |&row: &usize| !rubble.is_finite(row) || rubble.center[row].abs().max_element() > rules.world_m;
    changes.extend((0..rubble.loose()).rev().filter(is_lost).map(|row| Change::End(rubble.id[row], Fate::Lost)));
}

/// Terrain is only a skin. A piece that breaks off under it, or is pressed through it, freezes there in the earth.
pub fn freeze_under_terrain(structure: &Structure, rubble: &Rubble, changes: &mut Vec<Change>) {
    if !structure.fixtures.has_terrain() {
        return;
    }
    let is_due =
        |&row: &usize| rubble.loose_steps[row] <= 1 || rubble.loose_steps[row].is_multiple_of(TERRAIN_TEST_STEPS);
    let is_under = |member: MemberId| structure.fixtures.covering(structure.center(member, rubble)).is_some();
    for row in (0..rubble.loose()).rev().filter(is_due) {
        if let Some(terrain) = structure.fixtures.covering(rubble.center[row])
            && rubble.keys(row).filter_map(ShapeKey::member).all(is_under)
        {
            changes.push(Change::Freeze(rubble.id[row], FreezeCause::UnderTerrain(terrain)));
        }
    }
}
