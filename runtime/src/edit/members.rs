//! Takes members out of buildings and sections, and regroups what is left.

use glam::Vec3;
use rubble_physx::{Motion, Pose};
use rubble_sim::ledger::Fate;
use rubble_sim::rubble::{Collider, Shape};
use rubble_sim::structure::Place;
use rubble_sim::weight::Support;
use rubble_sim::{MemberId, PieceId, Purpose, Thing, random, steps};

use super::cells::{CellId, section_parts};
use super::pieces::Blank;
use super::{Done, Edit};
use crate::spec::Deed;
use crate::{Event, ObjectId};

/// A member that was taken out of a place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Wound {
    building: u32,
    place: Place,
    member: u32,
}

impl Edit<'_> {
    /// Takes a member out of wherever it is, unless it is gone. The caller accounts for its mass.
    pub(super) fn take_member(&mut self, id: MemberId) -> Done {
        let place = self.structure.member(id).place;
        if let Place::Section(piece) = place {
            self.thaw(piece)?;
        }
        if place != Place::Gone {
            self.wounds.push(Wound { building: id.building, place, member: id.index });
            self.take_out(id)?;
        }
        Ok(())
    }

    /// Records that a member is gone from a place where others may stay.
    fn take_out(&mut self, id: MemberId) -> Done {
        let place = self.structure.member(id).place;
        self.move_member(id, Place::Gone);
        let cell = self.structure.buildings[id.building].cells.hiding(id.index);
        cell.map_or(Ok(()), |cell| self.open(CellId(id.building, cell), place))
    }

    /// Records that a member is somewhere else, and lets go of what rested on it.
    pub(super) fn move_member(&mut self, id: MemberId, to: Place) {
        let center = self.structure.center(id, self.rubble);
        let member = self.structure.member_mut(id);
        let from = std::mem::replace(&mut member.place, to);
        member.last_center = if center.is_finite() { center } else { member.last_center };
        if let Some(body) = member.body.take() {
            self.physics.scene.remove(body);
        }
        if from == Place::Standing {
            self.note_detach(id, center);
        }
        if to == Place::Gone {
            self.journal.news.removed.push(ObjectId::member(id));
        }
        self.release(Support::Part(Thing::Member(id)));
        self.supports.forget_part(Thing::Member(id));
    }

    fn note_detach(&mut self, id: MemberId, center: Vec3) {
        let (step, rules) = (self.config.step, &self.config.rules);
        self.journal.totals.detach_steps = Some((self.journal.totals.detach_steps.map_or(step, |steps| steps.0), step));
        self.journal.tell(Event::Detach { member: ObjectId::member(id), center });
        if self.entities.gas_lines.remove(&id) {
            let mut random = random(self.config.seed, Purpose::GasIgnition, Thing::Member(id).tag());
            if random.f32() < rules.gas_chance {
                let due = step + 1 + steps(random.f32() * rules.gas_delay_s);
                self.entities.agenda.plan(due, Deed::Ignite(ObjectId::member(id)));
            }
        }
    }

    /// Finds what the wounds have cut off.
    pub(super) fn regroup(&mut self) -> Done {
        let mut wounds = std::mem::take(&mut self.wounds);
        wounds.sort_unstable();
        for same in wounds.chunk_by(|a, b| (a.building, a.place) == (b.building, b.place)) {
            let Wound { building: index, place, .. } = same[0];
            let building = &self.structure.buildings[index];
            let (mut groups, rest) =
                building.splinters(place, same.iter().flat_map(|wound| building.neighbours(wound.member)));
            if let Place::Section(piece) = place {
                self.split(piece, index, same, groups)?;
                continue;
            }
            if let Some(rest) = rest.filter(|&rest| !building.reaches_ground(rest)) {
                groups.extend(building.groups(place, [rest]));
            }
            self.drop_unanchored(index, groups)?;
        }
        Ok(())
    }

    /// Lets fall those of a building's standing `groups` that do not reach the ground.
    pub(super) fn drop_unanchored(&mut self, index: u32, groups: Vec<Vec<u32>>) -> Done {
        for group in groups {
            let building = &self.structure.buildings[index];
            if !group.iter().any(|&member| building.is_anchored(member)) {
                self.part_company(index, group, None)?;
            }
        }
        Ok(())
    }

    /// Lets what stands on `hinges` tip over, with them.
    pub(super) fn topple(&mut self, index: u32, hinges: &[u32]) -> Done {
        let groups = self.structure.buildings[index].hinged_on(hinges);
        groups.into_iter().try_for_each(|group| self.part_company(index, group, None))
    }

    /// Makes pieces of a section's `splinters`, and leaves it with what those and its `wounds` have not taken.
    fn split(&mut self, id: PieceId, index: u32, wounds: &[Wound], splinters: Vec<Vec<u32>>) -> Done {
        let mut gone: Vec<u32> =
            wounds.iter().map(|wound| wound.member).chain(splinters.iter().flatten().copied()).collect();
        gone.sort_unstable();
        splinters.into_iter().try_for_each(|group| self.part_company(index, group, Some(id)))?;
        let Some(row) = self.rubble.row(id) else { return Ok(()) };
        let Shape::Section { members, .. } = &self.rubble.piece[row].shape else { return Ok(()) };
        if members.len() < gone.len() + 2 {
            let alone = members.iter().copied().find(|member| gone.binary_search(member).is_err());
            alone.into_iter().try_for_each(|alone| self.part_company(index, vec![alone], Some(id)))?;
            self.end(id, Fate::Broken);
            return Ok(());
        }
        self.structure.buildings[index].shrink(&mut self.rubble.piece[row], &gone);
        let (body, mass) = (self.rubble.body[row], self.rubble.piece[row].mass);
        let center = self.rubble.pose[row].to_outer(mass.center);
        let motion = self.rubble.motion_at(row, center);
        self.trim(index, row, &gone);
        self.physics.scene.set_mass(body, &mass);
        self.physics.scene.set_motion(body, motion);
        self.rubble.set_motion(row, motion);
        self.rubble.center[row] = center;
        // What held up the whole says nothing of what holds up the rest.
        self.supports.lift(id);
        Ok(())
    }

    /// Makes a piece of members that were part of the section `from`, or else of the standing building.
    fn part_company(&mut self, index: u32, group: Vec<u32>, from: Option<PieceId>) -> Done {
        let building = &self.structure.buildings[index];
        let row = from.and_then(|id| self.rubble.row(id));
        let frame = row.map_or(Pose::at(building.origin), |row| self.rubble.pose[row]);
        let motion_at = |center| row.map_or(Motion::default(), |row| self.rubble.motion_at(row, center));
        let id = |member: u32| MemberId { building: index, index: member };
        if let [alone] = group[..] {
            let member = &building.members[alone as usize];
            let collider = if member.convex.is_some() { Collider::Hull } else { Collider::Box };
            let blank = Blank::new(member.polytope(), collider, member.material, member.kg)?;
            let (blank, pose) = (Blank { breakable: building.is_breakable(alone), ..blank }, frame * member.shape.pose);
            let motion = motion_at(pose.position);
            self.take_out(id(alone))?;
            self.structure.member_mut(id(alone)).heir = Some(self.add_solid(blank, pose, motion)?);
            return Ok(());
        }
        let piece = building.section(index, group.clone());
        let motion = motion_at(frame.to_outer(piece.mass.center));
        let (parts, opened) = section_parts(building, index, &group);
        let body = self.physics.scene.add_moving(frame, parts, &piece.mass)?;
        let place = Place::Section(self.enter(piece, body, frame, motion));
        group.iter().for_each(|&member| self.move_member(id(member), place));
        opened
            .into_iter()
            .try_for_each(|cell| self.open(CellId(index, cell), from.map_or(Place::Standing, Place::Section)))?;
        let cells = &mut self.structure.buildings[index].cells;
        for member in group {
            if let Some(sensor) = cells.hiding(member).and_then(|cell| cells.all[cell as usize].body.take()) {
                self.physics.scene.remove(sensor);
            }
        }
        Ok(())
    }
}
