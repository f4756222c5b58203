//! Takes members out of buildings and sections, and regroups what is left.

use rubble_physx::{Geometry, Motion, Part, Pose};
use rubble_sim::ledger::Fate;
use rubble_sim::rubble::{Piece, Shape};
use rubble_sim::structure::{Building, Place};
use rubble_sim::weight::Support;
use rubble_sim::{MemberId, PieceId, Purpose, Thing, random, steps};

use super::pieces::Blank;
use super::{Done, Edit};
use crate::{Event, ObjectId};

/// A member that was taken out of a place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Wound {
    building: u32,
    place: Place,
    member: u32,
}

pub(super) fn part(building: &Building, id: MemberId) -> Part<'static> {
    let member = &building.members[id.index as usize];
    let tag = Thing::Member(id).tag();
    Part {
        geometry: Geometry::Box(member.shape.half),
        pose: member.shape.pose,
        friction: member.material.friction,
        tag,
    }
}

/// The piece that `members` make.
fn section(building: &Building, index: u32, members: Vec<u32>) -> Piece {
    let (kg, mass) = building.mass_of(&members);
    let shapes = || members.iter().map(|&member| building.members[member as usize].shape);
    let radius_m =
        shapes().map(|shape| shape.pose.position.distance(mass.center) + shape.half.length()).fold(0.0, f32::max);
    let thickness_m = shapes().map(|shape| 2.0 * shape.half.z).fold(f32::MAX, f32::min);
    let shape = Shape::Section { building: index, members };
    Piece { shape, kg, mass, radius_m, thickness_m, breakable: building.breakable, serial: 0 }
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
            self.move_member(id, Place::Gone);
        }
        Ok(())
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
            self.note_detach(id);
        }
        if to == Place::Gone {
            self.journal.news.removed.push(ObjectId(Thing::Member(id)));
        }
        self.release(Support::Part(Thing::Member(id)));
    }

    fn note_detach(&mut self, id: MemberId) {
        let (step, rules) = (self.config.step, &self.config.rules);
        self.journal.detached += 1;
        self.journal.detach_steps = Some((self.journal.detach_steps.map_or(step, |steps| steps.0), step));
        self.journal.news.events.push(Event::Detach { member: ObjectId(Thing::Member(id)) });
        if let Some(line) = self.entities.gas_lines.remove(&id) {
            let mut random = random(self.config.seed, Purpose::GasIgnition, Thing::Member(id).tag());
            if random.f32() < rules.gas_chance {
                self.entities.schedule(line, step + 1 + steps(random.f32() * rules.gas_delay_s));
            }
        }
    }

    /// Finds what the wounds have cut off.
    pub(super) fn regroup(&mut self) -> Done {
        let mut wounds = std::mem::take(&mut self.wounds);
        wounds.sort_unstable();
        for same in wounds.chunk_by(|a, b| (a.building, a.place) == (b.building, b.place)) {
            let Wound { building: index, place, .. } = same[0];
            let building = &self.structure.buildings[index as usize];
            let groups = building.groups(place, same.iter().flat_map(|wound| building.neighbours(wound.member)));
            match place {
                Place::Section(piece) => self.split(piece, index, groups)?,
                _ => self.drop_unanchored(index, groups)?,
            }
        }
        Ok(())
    }

    /// Lets fall those of a building's standing `groups` that do not reach the ground.
    pub(super) fn drop_unanchored(&mut self, index: u32, groups: Vec<Vec<u32>>) -> Done {
        for group in groups {
            let building = &self.structure.buildings[index as usize];
            if !group.iter().any(|&member| building.is_anchored(member)) {
                self.part_company(index, group, None)?;
            }
        }
        Ok(())
    }

    /// Lets what stands on `hinges` tip over, with them.
    pub(super) fn topple(&mut self, index: u32, hinges: &[u32]) -> Done {
        let groups = self.structure.buildings[index as usize].hinged_on(hinges);
        groups.into_iter().try_for_each(|group| self.part_company(index, group, None))
    }

    /// Leaves a section with the largest of its `groups`, and makes pieces of the others.
    fn split(&mut self, id: PieceId, index: u32, mut groups: Vec<Vec<u32>>) -> Done {
        groups.sort_by_key(Vec::len);
        let kept = groups.pop_if(|group| group.len() > 1);
        for group in groups {
            self.part_company(index, group, Some(id))?;
        }
        let (Some(row), Some(kept)) = (self.rubble.row(id), kept) else {
            self.end(id, Fate::Broken);
            return Ok(());
        };
        let piece = Piece {
            serial: self.rubble.piece[row].serial,
            ..section(&self.structure.buildings[index as usize], index, kept)
        };
        let (body, center) = (self.rubble.body[row], self.rubble.pose[row].to_outer(piece.mass.center));
        let motion = self.rubble.motion_at(row, center);
        let stays = |member: MemberId| self.structure.member(member).place == Place::Section(id);
        self.physics.scene.retain_parts(body, |tag| Thing::from_tag(tag).member().is_some_and(stays));
        self.physics.scene.set_mass(body, &piece.mass);
        self.physics.scene.set_motion(body, motion);
        self.rubble.set_motion(row, motion);
        (self.rubble.piece[row], self.rubble.center[row]) = (piece, center);
        // What held up the whole says nothing of what holds up the rest.
        self.supports.lift(id);
        Ok(())
    }

    /// Makes a piece of members that were part of the section `from`, or else of the standing building.
    fn part_company(&mut self, index: u32, group: Vec<u32>, from: Option<PieceId>) -> Done {
        let building = &self.structure.buildings[index as usize];
        let row = from.and_then(|id| self.rubble.row(id));
        let frame = row.map_or(Pose::at(building.origin), |row| self.rubble.pose[row]);
        let motion_at = |center| row.map_or(Motion::default(), |row| self.rubble.motion_at(row, center));
        let id = |member: u32| MemberId { building: index, index: member };
        if let [alone] = group[..] {
            let member = &building.members[alone as usize];
            let (blank, pose) =
                (Blank::cuboid(member.shape.half, member.material, member.kg), frame * member.shape.pose);
            let (motion, breakable) = (motion_at(pose.position), building.breakable);
            self.move_member(id(alone), Place::Gone);
            self.structure.member_mut(id(alone)).heir = Some(self.add_solid(blank, pose, motion, breakable)?);
            return Ok(());
        }
        let piece = section(building, index, group.clone());
        let motion = motion_at(frame.to_outer(piece.mass.center));
        let body = self.physics.scene.add_moving(
            frame,
            group.iter().map(|&member| part(building, id(member))),
            &piece.mass,
        )?;
        let place = Place::Section(self.enter(piece, body, frame, motion));
        group.into_iter().for_each(|member| self.move_member(id(member), place));
        Ok(())
    }
}
