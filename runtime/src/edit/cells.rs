//! Gives members their shapes in PhysX when something comes near them. See [`rubble_sim::structure::Cells`].

use glam::Vec3;
use rubble_physx::{Geometry, Part, Pose};
use rubble_sim::geometry::Beam;
use rubble_sim::rubble::Piece;
use rubble_sim::structure::{Building, FEW_MEMBERS, Place, SENSED_M_S};
use rubble_sim::{MemberId, STEP_S, Thing};

use super::{Done, Edit};

/// A cell, by its building's index and its own.
#[derive(Clone, Copy)]
pub(super) struct CellId(pub(super) u32, pub(super) u32);

impl CellId {
    /// No thing's tag has its top two bits clear and any other set.
    fn tag(self) -> u64 {
        u64::from(self.0) << 32 | u64::from(self.1 + 1)
    }

    fn from_tag(tag: u64) -> Self {
        Self((tag >> 32) as u32, tag as u32 - 1)
    }
}

fn part(building: &Building, id: MemberId) -> Part<'_> {
    let (member, tag) = (&building.members[id.index as usize], Thing::Member(id).tag());
    Part { geometry: member.geometry(), pose: member.shape.pose, friction: member.material.friction, tag }
}

fn sensor(building: &Building, id: CellId) -> Part<'static> {
    let bounds = building.cells.all[id.1 as usize].bounds;
    Part { geometry: Geometry::Sensor(bounds.half), pose: bounds.pose, friction: 0.0, tag: id.tag() }
}

/// Where the members of a closed cell are.
fn place(building: &Building, cell: u32) -> Place {
    building.members[building.cells.all[cell as usize].members[0] as usize].place
}

/// The parts of a section of the ascending members `group`, and the closed cells that it cannot take along as they are.
pub(super) fn section_parts<'a>(building: &'a Building, index: u32, group: &[u32]) -> (Vec<Part<'a>>, Vec<u32>) {
    let mut cells: Vec<u32> = group.iter().filter_map(|&member| building.cells.hiding(member)).collect();
    cells.sort_unstable();
    let (mut parts, mut opened) = (Vec::new(), Vec::new());
    for run in cells.chunk_by(|a, b| a == b) {
        if group.len() > FEW_MEMBERS && run.len() == building.cells.all[run[0] as usize].members.len() {
            parts.push(sensor(building, CellId(index, run[0])));
        } else {
            opened.push(run[0]);
        }
    }
    let shown = |&&member: &&u32| building.cells.hiding(member).is_none_or(|cell| opened.binary_search(&cell).is_ok());
    parts.extend(group.iter().filter(shown).map(|&member| part(building, MemberId { building: index, index: member })));
    (parts, opened)
}

impl Edit<'_> {
    /// Puts what stands of a building that has just been added into PhysX.
    pub(super) fn erect(&mut self, index: u32) -> Done {
        let building = &mut self.structure.buildings[index];
        for cell in 0..building.cells.all.len() as u32 {
            if building.cells.all[cell as usize].closed && place(building, cell) == Place::Standing {
                let body =
                    self.physics.scene.add_fixed(Pose::at(building.origin), [sensor(building, CellId(index, cell))])?;
                building.cells.all[cell as usize].body = Some(body);
            }
        }
        let is_shown = |&member: &u32| {
            building.members[member as usize].place == Place::Standing && building.cells.hiding(member).is_none()
        };
        let shown: Vec<u32> = (0..building.members.len() as u32).filter(is_shown).collect();
        shown.into_iter().try_for_each(|member| self.stand(MemberId { building: index, index: member }))
    }

    fn stand(&mut self, id: MemberId) -> Done {
        let building = &mut self.structure.buildings[id.building];
        let body = self.physics.scene.add_fixed(Pose::at(building.origin), [part(building, id)])?;
        building.members[id.index as usize].body = Some(body);
        Ok(())
    }

    /// Opens a cell, if it is closed, and gives shapes to those of its members that are still at `place`.
    pub(super) fn open(&mut self, CellId(index, cell): CellId, place: Place) -> Done {
        let building = &mut self.structure.buildings[index];
        if !std::mem::replace(&mut building.cells.all[cell as usize].closed, false) {
            return Ok(());
        }
        let members = building.cells.all[cell as usize].members.iter();
        let shown: Vec<MemberId> = members
            .filter(|&&member| building.members[member as usize].place == place)
            .map(|&member| MemberId { building: index, index: member })
            .collect();
        match place {
            Place::Section(piece) => {
                let Some(row) = self.rubble.row(piece) else { return Ok(()) };
                self.physics.scene.add_parts(self.rubble.body[row], shown.iter().map(|&id| part(building, id)))?;
                self.physics.scene.retain_parts(self.rubble.body[row], |tag| tag != CellId(index, cell).tag());
                Ok(())
            }
            _ => {
                building.cells.all[cell as usize]
                    .body
                    .take()
                    .into_iter()
                    .for_each(|body| self.physics.scene.remove(body));
                shown.into_iter().try_for_each(|id| self.stand(id))
            }
        }
    }

    /// Takes from a section's body the members that are `gone`, and the sensors that went with them.
    pub(super) fn trim(&mut self, index: u32, row: usize, gone: &[u32]) {
        let cells = &self.structure.buildings[index].cells;
        let tag = |&member: &u32| match cells.hiding(member) {
            Some(cell) => CellId(index, cell).tag(),
            None => Thing::Member(MemberId { building: index, index: member }).tag(),
        };
        let mut tags: Vec<u64> = gone.iter().map(tag).collect();
        tags.sort_unstable();
        self.physics.scene.retain_parts(self.rubble.body[row], |tag| tags.binary_search(&tag).is_err());
    }

    /// Opens the cells whose sensors were entered in PhysX's last step.
    pub(super) fn open_the_sensed(&mut self) -> Done {
        while let Some(tag) = self.physics.scene.next_sensed() {
            let id = CellId::from_tag(tag);
            self.open(id, place(&self.structure.buildings[id.0], id.1))?;
        }
        Ok(())
    }

    /// Opens the cells round pieces that a sensor would report too late: those that are new, or very fast.
    pub(super) fn open_ahead(&mut self) -> Done {
        let (mut near, mut falling) = (std::mem::take(&mut self.backlog.buildings), None);
        for row in 0..self.rubble.loose() {
            let (rubble, speed_m_s) = (&*self.rubble, self.rubble.top_speed(row));
            if rubble.piece[row].solid().is_none() || (rubble.loose_steps[row] > 0 && speed_m_s <= SENSED_M_S) {
                continue;
            }
            // The buildings that have loose sections stay at the start of the list.
            let falling = *falling.get_or_insert_with(|| {
                near.clear();
                near.extend(rubble.piece[..rubble.loose()].iter().filter_map(Piece::building));
                near.sort_unstable();
                near.dedup();
                near.len()
            });
            near.truncate(falling);
            let reach_m = rubble.piece[row].radius_m + speed_m_s * STEP_S;
            let beam = Beam::around(rubble.center[row], Vec3::splat(reach_m));
            let mut list = |index: u32| near.extend((!near.contains(&index)).then_some(index));
            self.structure.buildings_near(&beam, &mut list);
            rubble.frozen_hiding_near(&beam, &mut |row| rubble.piece[row].building().into_iter().for_each(&mut list));
            near.iter().try_for_each(|&index| self.open_round(index, row, reach_m))?;
        }
        self.backlog.buildings = near;
        Ok(())
    }

    fn open_round(&mut self, index: u32, row: usize, reach_m: f32) -> Done {
        let (center, mut frame) = (self.rubble.center[row], None);
        for cell in 0..self.structure.buildings[index].cells.all.len() as u32 {
            let building = &self.structure.buildings[index];
            if !building.cells.all[cell as usize].closed {
                continue;
            }
            let place = place(building, cell);
            if frame.is_none_or(|(known, _)| known != place) {
                let pose = self.structure.frame(index, place, self.rubble);
                frame = Some((place, pose.map(|pose| pose.to_inner(center))));
            }
            if frame
                .and_then(|frame| frame.1)
                .is_some_and(|at| building.cells.all[cell as usize].is_within(reach_m, at))
            {
                self.open(CellId(index, cell), place)?;
            }
        }
        Ok(())
    }
}
