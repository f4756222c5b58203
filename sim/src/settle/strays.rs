//! Pieces that would never come to rest by themselves: those that left the world, and those under terrain.

use glam::Vec3;

use super::constants::{FLOOR_SEARCH_M, TERRAIN_TEST_STEPS};
use crate::STEP_S;
use crate::change::{Change, FreezeCause};
use crate::geometry::BoxCast;
use crate::pieces::Rubble;
use crate::pieces::ledger::Fate;
use crate::query::SceneQuery;
use crate::{MemberId, Rules, ShapeKey};

/// Lists the end of each loose or light piece that has left the world or turned non-finite.
pub fn end_lost(rubble: &Rubble, rules: &Rules, changes: &mut Vec<Change>) {
    let is_lost = |&row: &usize| !rubble.is_finite(row) || rubble.center[row].abs().max_element() > rules.world_m;
    changes.extend((0..rubble.moving()).rev().filter(is_lost).map(|row| Change::End(rubble.id[row], Fate::Lost)));
}

/// Terrain is only a skin. A piece that appears under it, or is pressed through it, freezes there in the earth if it has
/// nothing to land on. One that flies in under it from the side does not.
pub fn freeze_under_terrain(query: &SceneQuery<'_>, changes: &mut Vec<Change>) {
    let SceneQuery { structure, rubble, narrow_phase, flat_ground } = *query;
    if !structure.fixtures.has_terrain() {
        return;
    }
    let is_due =
        |&row: &usize| rubble.loose_steps[row] <= 1 || rubble.loose_steps[row].is_multiple_of(TERRAIN_TEST_STEPS);
    let is_under = |member: MemberId| structure.fixtures.covering(structure.center(member, rubble)).is_some();
    let has_floor = |center: Vec3| {
        let path = BoxCast::new(center, Vec3::NEG_Y, Vec3::ZERO, center.y.abs() + FLOOR_SEARCH_M);
        (flat_ground && center.y > 0.0) || query.cast(&path, None, |key| matches!(key, ShapeKey::Fixture(_))).is_some()
    };
    // It came through the skin if that is between where it is and where it may have been at the last test.
    let came_through = |row: usize, terrain: u32| {
        let reach_m = rubble.radius_m[row] + (-rubble.rise[row]).max(0.0) * STEP_S * TERRAIN_TEST_STEPS as f32;
        narrow_phase.raycast(ShapeKey::Fixture(terrain), rubble.center[row], Vec3::Y, reach_m).is_some()
    };
    for row in (0..rubble.moving()).rev().filter(is_due) {
        if let Some(terrain) = structure.fixtures.covering(rubble.center[row])
            && rubble.keys(row).filter_map(ShapeKey::member).all(is_under)
            && (rubble.loose_steps[row] <= 1 || came_through(row, terrain))
            && !has_floor(rubble.center[row])
        {
            changes.push(Change::Freeze(rubble.id[row], FreezeCause::UnderTerrain(terrain)));
        }
    }
}
