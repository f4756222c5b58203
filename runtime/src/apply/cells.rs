//! Gives members and collision cells their shapes in PhysX. See [`rubble_sim::structure::Cells`].

use rubble_rigid::{BodyId, Pose};
use rubble_sim::{CellId, MemberId, Place, ShapeKey};

use super::{Applier, Done};
use crate::physics::parts;

impl Applier<'_> {
    /// Puts what stands of a building that has just been added into PhysX.
    pub(crate) fn add_standing_bodies(&mut self, index: u32) -> Done {
        let building = &mut self.structure.buildings[index];
        for cell in 0..building.cells.all.len() as u32 {
            if building.cells.all[cell as usize].closed && building.cell_place(cell) == Place::Standing {
                let sensor = parts::sensor(building, CellId { building: index, index: cell });
                building.cells.all[cell as usize].body =
                    Some(self.physics.scene.add_fixed(Pose::at(building.origin), [sensor])?);
            }
        }
        let is_shown = |&member: &u32| {
            building.members[member as usize].place == Place::Standing && building.cells.hiding(member).is_none()
        };
        let shown: Vec<u32> = (0..building.members.len() as u32).filter(is_shown).collect();
        shown.into_iter().try_for_each(|member| self.add_member_body(MemberId { building: index, index: member }))
    }

    pub(super) fn add_member_body(&mut self, id: MemberId) -> Done {
        let building = &mut self.structure.buildings[id.building];
        let body = self.physics.scene.add_fixed(Pose::at(building.origin), [parts::member(building, id)])?;
        building.members[id.index as usize].body = Some(body);
        Ok(())
    }

    /// Opens a cell, if it is closed, and gives shapes to those of its members that are still at `place`.
    pub(super) fn open_cell(&mut self, id: CellId, place: Place) -> Done {
        let building = &mut self.structure.buildings[id.building];
        let cell = &mut building.cells.all[id.index as usize];
        if !std::mem::replace(&mut cell.closed, false) {
            return Ok(());
        }
        let here = cell.members.iter().filter(|&&member| building.members[member as usize].place == place);
        let shown: Vec<MemberId> = here.map(|&index| MemberId { building: id.building, index }).collect();
        let Place::Section(piece) = place else {
            cell.body.take().into_iter().for_each(|sensor| self.physics.scene.remove(sensor));
            return shown.into_iter().try_for_each(|member| self.add_member_body(member));
        };
        if let Some(body) = self.rubble.row(piece).map(|row| self.rubble.body[row]) {
            self.physics.scene.add_parts(body, shown.iter().map(|&member| parts::member(building, member)))?;
            self.physics.scene.retain_parts(body, |tag| tag != id.tag());
        }
        Ok(())
    }

    /// Takes from a section's body the members that are `gone`, and the sensors that went with them.
    pub(super) fn remove_parts(&mut self, building: u32, body: BodyId, gone: &[u32]) {
        let cells = &self.structure.buildings[building].cells;
        let tag = |&member: &u32| match cells.hiding(member) {
            Some(index) => CellId { building, index }.tag(),
            None => ShapeKey::Member(MemberId { building, index: member }).tag(),
        };
        let mut tags: Vec<u64> = gone.iter().map(tag).collect();
        tags.sort_unstable();
        self.physics.scene.retain_parts(body, |tag| tags.binary_search(&tag).is_err());
    }
}
