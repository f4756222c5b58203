//! Finds the frozen pieces that need an actor in the physics engine. One has none until a body comes near it.

use glam::Vec3;
use rubble_jobs::{Gathered, Pool};

use super::constants::{ACTOR_REACH_M, ACTOR_STEPS};
use crate::change::Change;
use crate::geometry::{BoxCast, Cuboid};
use crate::pieces::Rubble;
use crate::structure::Structure;
use crate::{Place, STEP_S};

const BODIES_PER_CHUNK: usize = 16;
const HULLS_PER_CHUNK: usize = 4;

/// Its scratch space.
#[derive(Debug, Default)]
pub struct Actors {
    found: Gathered<usize>,
    rows: Vec<usize>,
}

impl Actors {
    /// Lists the frozen pieces that must have actors before the next step of the solver, and cooks their hulls.
    pub fn run(&mut self, structure: &Structure, rubble: &Rubble, pool: &Pool, changes: &mut Vec<Change>) {
        if !rubble.has_frozen_without_actors() {
            return;
        }
        pool.gather(rubble.loose(), BODIES_PER_CHUNK, &mut self.found, |range, found| {
            // A body that is calm found its own as it came to rest.
            range
                .filter(|&row| !rubble.is_calm(row) || rubble.loose_steps[row] == 0)
                .for_each(|row| near(row, structure, rubble, found));
        });
        self.rows.extend(self.found.iter());
        self.rows.sort_unstable();
        self.rows.dedup();
        pool.for_each(self.rows.chunks(HULLS_PER_CHUNK), |rows| {
            rows.iter().filter_map(|&row| rubble.piece[row].solid()).for_each(|solid| _ = solid.hull());
        });
        changes.extend(self.rows.drain(..).map(|row| Change::AddActor(rubble.id[row])));
    }
}

/// Adds to `found` the rows of the frozen pieces with no actors that the body in `row` is near, or soon will be.
fn near(row: usize, structure: &Structure, rubble: &Rubble, found: &mut Vec<usize>) {
    let mut search = |center: Vec3, half: Vec3| {
        let travel = rubble.motion_at(row, center).velocity * (ACTOR_STEPS * STEP_S);
        let half = half + ACTOR_REACH_M + rubble.motion[row].spin.length() * half.length() * STEP_S;
        let space = BoxCast::around(center + travel / 2.0, half + travel.abs() / 2.0);
        rubble.frozen_without_actors_within(&space, |row| found.push(row));
    };
    let Some(building) = rubble.piece[row].building().map(|index| &structure.buildings[index]) else {
        let (center, half) = rubble.bounds(row);
        return search(center, half);
    };
    let mut search = |shape: Cuboid| {
        let shape = shape.within(rubble.pose[row]);
        search(shape.pose.position, shape.bounds());
    };
    let shown = rubble.piece[row].members().iter().filter(|&&member| building.cells.hiding(member).is_none());
    shown.for_each(|&member| search(building.members[member as usize].outline()));
    // The sensor of a closed cell feels only actors.
    let is_here = |cell: u32| building.cell_place(cell) == Place::Section(rubble.id[row]);
    let cells = (0..).zip(&building.cells.all);
    cells.filter(|&(index, cell)| cell.closed && is_here(index)).for_each(|(_, cell)| search(cell.bounds));
}
