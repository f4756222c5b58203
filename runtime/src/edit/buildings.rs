//! Adds buildings to the world, and takes them away.

use rubble_sim::ledger::Fate;
use rubble_sim::structure::{Building, Place};
use rubble_sim::weight::Support;
use rubble_sim::{MemberId, Purpose, Thing, random};

use super::Edit;
use crate::limits::{self, Checked, require};
use crate::names::Bearer;
use crate::prepare::Design;
use crate::{BuildingId, Error, ObjectId};

impl Edit<'_> {
    /// Adds a prepared building, under its own name if it has one.
    pub(crate) fn raise(&mut self, own_name: Option<&str>, design: Design) -> Result<BuildingId, Error> {
        let index = self.structure.buildings.next_index();
        let mut name = own_name.map_or_else(|| format!("building{index}"), str::to_owned);
        while own_name.is_none() && self.entities.names.bearer(&name).is_some() {
            name.push('_');
        }
        self.check_room_for(&name, &design).map_err(Error::Input)?;

        let Design { building, mut graph, floating, parts, preparation } = design;
        if self.entities.names.may_clash(&name) {
            parts.names.within(&name).for_each(|name| self.entities.free_name(&name));
        }
        self.entities.name(&name, Bearer::Building(index));
        self.entities.names.members.insert(index, parts.names);
        self.entities.preparations.insert(index, preparation);
        let id = |member: u32| MemberId { building: index, index: member };
        for (member, name) in &parts.own_names {
            self.enrol(id(*member), Some(name), true, false);
        }
        let chance = |member: u32| random(self.config.seed, Purpose::GasRoute, Thing::Member(id(member)).tag()).f32();
        self.entities
            .gas_lines
            .extend(parts.gas_shares.iter().filter(|&&(at, share)| chance(at) < share).map(|line| id(line.0)));
        building.members.iter().for_each(|member| self.journal.totals.books.mass.created += member.kg);
        self.journal.news.added.extend((0..building.members.len() as u32).map(|member| ObjectId::member(id(member))));
        self.admit(index, building);
        self.erect(index)?;
        graph.begin_at(self.config.step);
        self.loads.graphs.insert(index, graph);
        self.drop_unanchored(index, floating)?;
        self.mend().map(|()| BuildingId(index))
    }

    /// Checks all that can stop a prepared building from being added under `name`.
    fn check_room_for(&self, name: &str, Design { building, parts, .. }: &Design) -> Checked {
        limits::check_count("buildings so far", self.structure.buildings.next_index() as usize + 1, limits::BUILDINGS)?;
        limits::check_count("members", self.entities.members + building.members.len(), limits::MEMBERS)?;
        self.check_free(Some(name))?;
        if self.entities.names.may_clash(name) {
            parts.names.within(name).try_for_each(|name| self.check_free(Some(&name)))?;
        }
        parts.own_names.iter().try_for_each(|(_, own)| {
            let ending = own.strip_prefix(name).and_then(|rest| rest.strip_prefix('.'));
            let is_generated = ending.is_some_and(|ending| parts.names.member(ending).is_some());
            require(own != name && !is_generated, || format!("the name `{own}` is used twice"))
                .and(self.check_free(Some(own)))
        })
    }

    pub(super) fn enrol(&mut self, id: MemberId, name: Option<&str>, watched: bool, has_gas_line: bool) {
        name.into_iter().for_each(|name| self.entities.name(name, Bearer::Thing(Thing::Member(id))));
        self.entities.watched.extend(watched.then_some(id));
        self.entities.gas_lines.extend(has_gas_line.then_some(id));
    }

    /// Enters a building that has no bodies and no load graph yet.
    pub(super) fn admit(&mut self, index: u32, building: Building) {
        building.members.iter().for_each(|member| self.entities.materials.note_use(&member.material));
        self.entities.members += building.members.len();
        self.supports.burdens.add_building(index, building.members.len());
        self.structure.add(index, building);
    }

    /// Takes away what stands of a building, and its sections. Its fragments stay.
    pub(super) fn raze(&mut self, index: u32) {
        let count = self.structure.buildings[index].members.len();
        for id in (0..count as u32).map(|member| MemberId { building: index, index: member }) {
            let member = self.structure.member_mut(id);
            match member.place {
                Place::Section(piece) => self.end(piece, Fate::Removed),
                Place::Standing => {
                    self.journal.totals.books.mass.removed += member.kg;
                    self.journal.news.removed.push(ObjectId::member(id));
                    member.body.take().into_iter().for_each(|body| self.physics.scene.remove(body));
                    self.release(Support::Part(Thing::Member(id)));
                }
                Place::Gone => {}
            }
            self.supports.forget_part(Thing::Member(id));
            self.entities.names.forget(Bearer::Thing(Thing::Member(id)));
            self.entities.watched.remove(&id);
            self.entities.gas_lines.remove(&id);
        }
        let sensors = self.structure.buildings[index].cells.all.iter().filter_map(|cell| cell.body);
        sensors.for_each(|body| self.physics.scene.remove(body));
        self.entities.names.forget(Bearer::Building(index));
        self.entities.names.members.remove(&index);
        self.entities.preparations.remove(&index);
        self.entities.members -= count;
        self.structure.remove(index);
        self.supports.burdens.remove_building(index);
        self.loads.graphs.remove(index);
        self.loads.busy.retain(|&busy| busy != index);
    }
}
