//! Cuts a large building into cells, so that PhysX need not know of members that nothing is near.
//!
//! A closed cell is one sensor in PhysX: a box round its members, with a margin. When anything enters that, the cell
//! opens for good and its members get their shapes. A closed cell's members are all in one place.

use glam::Vec3;
use rubble_rigid::BodyId;

use super::constants::{CELL_MEMBERS, MAX_MEMBERS_WITHOUT_CELLS, MAX_SENSED_M_S, SENSOR_MARGIN_M};
use super::{Building, Member, Structure};
use crate::change::Change;
use crate::geometry::{BoxCast, Cuboid};
use crate::pieces::Rubble;
use crate::{CellId, Place, STEP_S};

/// Members that are near each other.
#[derive(Clone, Debug)]
pub struct Cell {
    /// The members' indices.
    pub members: Vec<u32>,
    /// The sensor's box, in the building's frame.
    pub bounds: Cuboid,
    /// Whether the sensor stands in for the members.
    pub closed: bool,
    /// The sensor's fixed body, while the members stand.
    pub body: Option<BodyId>,
}

impl Cell {
    /// Whether a member may be within `reach_m` of a point in the building's frame.
    fn is_within(&self, reach_m: f32, point: Vec3) -> bool {
        (point - self.bounds.pose.position).abs().cmple(self.bounds.half - SENSOR_MARGIN_M + reach_m).all()
    }
}

/// A building's cells.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    /// By index. A small building has none.
    pub all: Vec<Cell>,
    of_member: Vec<u32>,
}

fn bounds(members: &[Member], indices: &[u32]) -> Cuboid {
    let shapes = indices.iter().map(|&index| members[index as usize].outline());
    let (low, high) = shapes.fold((Vec3::MAX, Vec3::MIN), |(low, high), shape| {
        (low.min(shape.pose.position - shape.bounds()), high.max(shape.pose.position + shape.bounds()))
    });
    Cuboid::upright((low + high) / 2.0, high - low + 2.0 * SENSOR_MARGIN_M)
}

impl Cells {
    pub(super) fn new(members: &[Member]) -> Self {
        let mut cells = Self::default();
        if members.len() > MAX_MEMBERS_WITHOUT_CELLS {
            let mut indices: Vec<u32> = (0..members.len() as u32).collect();
            cells.of_member = vec![0; members.len()];
            cells.halve(members, &mut indices);
        }
        cells
    }

    fn halve(&mut self, members: &[Member], indices: &mut [u32]) {
        let bounds = bounds(members, indices);
        if indices.len() <= CELL_MEMBERS {
            indices.iter().for_each(|&index| self.of_member[index as usize] = self.all.len() as u32);
            return self.all.push(Cell { members: indices.to_vec(), bounds, closed: true, body: None });
        }
        let along = |&index: &u32| members[index as usize].shape.pose.position[bounds.half.max_position()];
        indices.sort_by(|a, b| along(a).total_cmp(&along(b)));
        let (lower, upper) = indices.split_at_mut(indices.len() / 2);
        self.halve(members, lower);
        self.halve(members, upper);
    }

    /// The index of a member's cell, if that is closed.
    pub fn hiding(&self, member: u32) -> Option<u32> {
        self.of_member.get(member as usize).copied().filter(|&cell| self.all[cell as usize].closed)
    }
}

impl Building {
    /// Where the members of a closed cell are.
    pub fn cell_place(&self, cell: u32) -> Place {
        self.members[self.cells.all[cell as usize].members[0] as usize].place
    }

    /// The closed cells that hold any of a new section's `members`: those that it takes along closed, and those that
    /// must open because it has only a part of them or is small. Both are ascending.
    pub fn cells_of_section(&self, members: &[u32]) -> [Vec<u32>; 2] {
        let mut cells: Vec<u32> = members.iter().filter_map(|&member| self.cells.hiding(member)).collect();
        cells.sort_unstable();
        let (mut closed, mut opened) = (Vec::new(), Vec::new());
        for run in cells.chunk_by(|a, b| a == b) {
            let is_whole = run.len() == self.cells.all[run[0] as usize].members.len();
            if is_whole && members.len() > MAX_MEMBERS_WITHOUT_CELLS { &mut closed } else { &mut opened }.push(run[0]);
        }
        [closed, opened]
    }
}

/// Finds the cells round pieces that a sensor would report too late: those that are new, or very fast.
#[derive(Debug, Default)]
pub struct CellOpener {
    /// The buildings that have loose sections, and then those near the piece in hand.
    buildings: Vec<u32>,
}

impl CellOpener {
    /// Lists the cells that must be open before the next step of the solver.
    pub fn run(&mut self, structure: &Structure, rubble: &Rubble, changes: &mut Vec<Change>) {
        let (near, mut falling) = (&mut self.buildings, None);
        for row in 0..rubble.loose() {
            let speed_m_s = rubble.top_speed(row);
            if rubble.is_section(row) || (rubble.loose_steps[row] > 0 && speed_m_s <= MAX_SENSED_M_S) {
                continue;
            }
            let falling = *falling.get_or_insert_with(|| {
                near.clear();
                near.extend(rubble.piece[..rubble.loose()].iter().filter_map(|piece| piece.building()));
                near.sort_unstable();
                near.dedup();
                near.len()
            });
            near.truncate(falling);
            let (center, reach_m) = (rubble.center[row], rubble.radius_m[row] + speed_m_s * STEP_S);
            let path = BoxCast::around(center, Vec3::splat(reach_m));
            let mut list = |index: u32| near.extend((!near.contains(&index)).then_some(index));
            structure.buildings_near(&path, &mut list);
            rubble.frozen_hiding_near(&path, &mut |row| rubble.piece[row].building().into_iter().for_each(&mut list));
            for &building in near.iter() {
                open_within(building, center, reach_m, structure, rubble, changes);
            }
        }
    }
}

fn open_within(
    index: u32,
    center: Vec3,
    reach_m: f32,
    structure: &Structure,
    rubble: &Rubble,
    changes: &mut Vec<Change>,
) {
    let (building, mut local) = (&structure.buildings[index], None);
    for (at, cell) in (0..).zip(&building.cells.all).filter(|(_, cell)| cell.closed) {
        let place = building.cell_place(at);
        if local.is_none_or(|(known, _)| known != place) {
            local = Some((place, structure.frame(index, place, rubble).map(|frame| frame.to_inner(center))));
        }
        if local.and_then(|(_, center)| center).is_some_and(|center| cell.is_within(reach_m, center)) {
            changes.push(Change::OpenCell(CellId { building: index, index: at }));
        }
    }
}
