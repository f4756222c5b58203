//! Cuts a large building into cells, so that PhysX need not know of members that nothing is near.
//!
//! A closed cell is one sensor in PhysX: a box round its members, with a margin. When anything enters that, the cell
//! opens for good and its members get their shapes. A closed cell's members are all in one place.

use glam::Vec3;
use rubble_physx::BodyId;

use super::Member;
use crate::STEP_S;
use crate::geometry::Cuboid;

/// A building or a section of up to this many members has no closed cells.
pub const FEW_MEMBERS: usize = 200;
const CELL_MEMBERS: usize = 32;
/// No cell has fewer.
pub(crate) const LEAST_CELL_MEMBERS: usize = CELL_MEMBERS / 2;
const MARGIN_M: f32 = 1.5;
/// A sensor answers after the step, so what is faster than this could be through the margin by then.
pub const SENSED_M_S: f32 = MARGIN_M / STEP_S / 2.0;

/// Members that are near each other.
#[derive(Clone, Debug)]
pub struct Cell {
    /// Their indices.
    pub members: Vec<u32>,
    /// The sensor's box, in the building's frame.
    pub bounds: Cuboid,
    /// Whether the sensor stands for them.
    pub closed: bool,
    /// The sensor's fixed body, while they stand.
    pub body: Option<BodyId>,
}

impl Cell {
    /// Whether a member may be within `reach_m` of a point in the building's frame.
    pub fn is_within(&self, reach_m: f32, point: Vec3) -> bool {
        (point - self.bounds.pose.position).abs().cmple(self.bounds.half - MARGIN_M + reach_m).all()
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
    Cuboid::upright((low + high) / 2.0, high - low + 2.0 * MARGIN_M)
}

impl Cells {
    pub(super) fn new(members: &[Member]) -> Self {
        let mut cells = Self::default();
        if members.len() > FEW_MEMBERS {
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
