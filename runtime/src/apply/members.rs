//! Takes members out of buildings and sections, and makes pieces of those that come away.

use glam::Vec3;
use rubble_rigid::Pose;
use rubble_sim::change::{NewPiece, Wound};
use rubble_sim::pieces::{Collider, FragmentDef};
use rubble_sim::structure::{MAX_WOUNDS, Remnant};
use rubble_sim::{CellId, MemberId, PieceId, Place, ShapeKey};

use super::{Applier, Done};
use crate::physics::parts;
use crate::{Event, ObjectId};

impl Applier<'_> {
    pub(super) fn remove_member(&mut self, id: MemberId) -> Done {
        let place = self.structure.member(id).place;
        if let Place::Section(piece) = place {
            self.thaw(piece)?;
        }
        if place != Place::Gone {
            self.structure.note_removal(id, place);
            self.take_out(id)?;
        }
        Ok(())
    }

    /// Adds what a hole leaves of a member to its building or section. The member is to be removed next.
    pub(crate) fn add_remains(&mut self, id: MemberId, remains: Vec<Remnant>) -> Done {
        let place = self.structure.member(id).place;
        let added = self.structure.add_remains(id, remains);
        self.supports.applied_loads.grow_building(id.building, added.end as usize);
        let mut ids = added.clone().map(|index| MemberId { index, ..id });
        self.journal.feed.added.extend(ids.clone().map(ObjectId::member));
        for remnant in ids.clone() {
            let member = self.structure.member(remnant);
            let pose = self.structure.member(id).shape.pose.inverse() * member.shape.pose;
            self.journal.heritage.offer(ObjectId::member(id), (ObjectId::member(remnant), pose), |point| {
                member.nearest(point).distance(point)
            });
        }
        let Place::Section(piece) = place else { return ids.try_for_each(|id| self.add_member_body(id)) };
        self.thaw(piece)?;
        let (building, Some(row)) = (&self.structure.buildings[id.building], self.rubble.row(piece)) else {
            return Ok(());
        };
        // It has both the member and its remains until it is regrouped, which sets its mass.
        let members = self.rubble.piece[row].members().iter().copied().chain(added).collect();
        self.rubble.redefine(row, building.section(id.building, members));
        Ok(self.physics.scene.add_parts(self.rubble.body[row], ids.map(|id| parts::member(building, id)))?)
    }

    pub(super) fn set_wound(&mut self, wound: Wound) {
        let mut wounds = std::mem::take(&mut self.structure.wounds);
        if wounds.0.len() >= MAX_WOUNDS {
            wounds.retain(|key| self.structure.body_ref(key, self.rubble).is_some());
        }
        wounds.set(wound);
        self.structure.wounds = wounds;
    }

    /// Records that a member is gone from a place where others may stay.
    fn take_out(&mut self, id: MemberId) -> Done {
        let place = self.structure.member(id).place;
        self.move_member(id, Place::Gone);
        let cell = self.structure.buildings[id.building].cells.hiding(id.index);
        cell.map_or(Ok(()), |index| self.open_cell(CellId { building: id.building, index }, place))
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
            let (step, steps) = (self.config.step, &mut self.journal.totals.detach_steps);
            *steps = Some((steps.map_or(step, |(first, _)| first), step));
            self.journal.tell(Event::Detach { member: ObjectId::member(id), center });
            self.journal.detached.push(id);
            self.supports.release_wedge(id, self.structure, self.rubble);
            self.journal.feed.regions.add(center, self.structure.member(id).outline().bounds());
        }
        if to == Place::Gone {
            self.journal.feed.removed.push(ObjectId::member(id));
        }
        self.supports.remove_part(ShapeKey::Member(id));
    }

    pub(super) fn shrink_section(&mut self, id: PieceId, gone: &[u32]) {
        let Some(row) = self.rubble.row(id) else { return };
        let Some(building) = self.rubble.piece[row].building() else { return };
        self.structure.buildings[building].shrink(self.rubble, row, gone);
        let (body, mass) = (self.rubble.body[row], self.rubble.mass(row));
        let center = self.rubble.pose[row].to_outer(mass.center);
        let motion = self.rubble.motion_at(row, center);
        self.remove_parts(building, body, gone);
        self.physics.scene.set_mass(body, &mass);
        self.physics.scene.set_motion(body, motion);
        self.rubble.set_motion(row, motion);
        self.rubble.center[row] = center;
        // What held up the whole says nothing of what holds up the remainder.
        self.supports.lift(id);
    }

    /// Makes a piece of members that have cracked away from a `place` where others may stay.
    pub(super) fn part(&mut self, building: u32, members: Vec<u32>, place: Place) -> Done {
        let from = if let Place::Section(piece) = place { Some(piece) } else { None };
        from.into_iter().try_for_each(|piece| self.thaw(piece))?;
        members.iter().for_each(|&index| self.structure.note_removal(MemberId { building, index }, place));
        self.detach_section(building, members, from)
    }

    /// Makes a piece of members that were part of the section `from`, or else of the standing building `index`. One
    /// member alone becomes a solid piece.
    pub(super) fn detach_section(&mut self, index: u32, members: Vec<u32>, from: Option<PieceId>) -> Done {
        let building = &self.structure.buildings[index];
        if let Some(groups) = building.cut_if_too_large(&members) {
            return groups.into_iter().try_for_each(|group| self.detach_section(index, group, from));
        }
        let row = from.and_then(|id| self.rubble.row(id));
        let frame = row.map_or(Pose::at(building.origin), |row| self.rubble.pose[row]);
        let motion_at = |center| match row {
            Some(row) => self.rubble.motion_at(row, center),
            None => self.supports.applied_loads.overturning(index, building, &members),
        };
        let id = |member: u32| MemberId { building: index, index: member };
        if let [alone] = members[..] {
            let (member, breakable) = (&building.members[alone as usize], building.is_breakable(alone));
            let collider = if member.convex.is_some() { Collider::Hull } else { Collider::Box };
            let def = FragmentDef::uncooked(member.polytope(), collider, member.material, member.kg, breakable);
            let whole_of = if breakable { building.members.len() as u32 } else { 0 };
            let pose = frame * member.shape.pose;
            let motion = motion_at(pose.position);
            self.take_out(id(alone))?;
            let heir = self.add_solid(NewPiece { def, pose, motion }, true)?;
            self.rubble.row(heir).into_iter().for_each(|row| self.rubble.whole_of[row] = whole_of);
            self.rubble.unplaced.push(heir);
            let (member, key) = (ObjectId::member(id(alone)), ShapeKey::Member(id(alone)));
            let legacy = self.journal.heritage.legacy(key, self.structure);
            legacy.into_iter().for_each(|legacy| self.inherit(heir, legacy, Pose::default(), Vec3::ONE));
            self.journal.tell(Event::Separate { member, piece: ObjectId::piece(heir) });
            self.structure.member_mut(id(alone)).heir = Some(heir);
            return Ok(());
        }
        let def = building.section(index, members.clone());
        let motion = motion_at(frame.to_outer(def.mass.center));
        let (parts, opened) = parts::section(building, index, &members);
        let body = self.physics.scene.add_moving(frame, parts, &def.mass)?;
        let (place, left) =
            (Place::Section(self.add_row(def, body, frame, motion)), from.map_or(Place::Standing, Place::Section));
        members.iter().for_each(|&member| self.move_member(id(member), place));
        opened.into_iter().try_for_each(|cell| self.open_cell(CellId { building: index, index: cell }, left))?;
        let cells = &mut self.structure.buildings[index].cells;
        for member in members {
            if let Some(sensor) = cells.hiding(member).and_then(|cell| cells.all[cell as usize].body.take()) {
                self.physics.scene.remove(sensor);
            }
        }
        Ok(())
    }
}
