//! Adds buildings to the world, and takes them away.

use std::collections::HashSet;

use rubble_sim::ledger::Fate;
use rubble_sim::load::{Equations, LoadGraph, Surroundings};
use rubble_sim::structure::{Building, Place};
use rubble_sim::weight::Support;
use rubble_sim::{MemberId, Purpose, Thing, random};

use super::Edit;
use crate::limits::{self, Checked, require};
use crate::names::Bearer;
use crate::spec::{self, PartSpec};
use crate::{Error, ObjectId};

impl Edit<'_> {
    /// Returns its index.
    pub(super) fn raise(&mut self, spec: &spec::Building) -> Result<u32, Error> {
        let index = self.structure.buildings.next_index();
        let mut name = spec.name.clone().unwrap_or_else(|| format!("building{index}"));
        while spec.name.is_none() && self.entities.names.bearer(&name).is_some() {
            name.push('_');
        }
        let (parts, building, equations) = self.design(spec, &name).map_err(Error::Input)?;

        self.entities.name(&name, Bearer::Building(index));
        for (at, part) in (0..).zip(parts) {
            let id = MemberId { building: index, index: at };
            self.journal.totals.books.mass.created += part.member.kg;
            self.journal.news.added.push(ObjectId::member(id));
            let chance = || random(self.config.seed, Purpose::GasRoute, Thing::Member(id).tag()).f32();
            let has_gas_line = part.gas_share > 0.0 && chance() < part.gas_share;
            self.enrol(id, part.name.as_deref(), part.watched, has_gas_line);
        }
        let groups = building.groups(Place::Standing, 0..building.members.len() as u32);
        self.admit(index, building);
        self.erect(index)?;
        self.drop_unanchored(index, groups)?;
        self.find_loads(index, equations, spec.design_utilization);
        Ok(index)
    }

    /// Does all of raising a building that can be refused.
    fn design(&self, spec: &spec::Building, name: &str) -> Checked<(Vec<PartSpec>, Building, Equations)> {
        limits::check_count("buildings so far", self.structure.buildings.next_index() as usize + 1, limits::BUILDINGS)?;
        limits::check_count("members", self.entities.members + spec.member_count(), limits::MEMBERS)?;
        let (parts, mut names) = (spec.parts(name, &self.entities.materials)?, HashSet::new());
        for name in parts.iter().filter_map(|part| part.name.as_deref()).chain([name]) {
            self.check_free(Some(name))?;
            require(names.insert(name), || format!("the name `{name}` is used twice"))?;
        }
        let (members, gap_m) = (parts.iter().map(|part| part.member.clone()).collect(), self.config.rules.bond_gap_m);
        let mut building = Building::unbonded(spec.origin, members, spec.breakable);
        require(!building.is_tangled(), || format!("the members of `{name}` lie in each other, hundreds deep"))?;
        building.bond(building.find_bonds(self.config.flat_ground, gap_m));
        building.anchor_on(self.structure.fixtures.iter(), gap_m);
        let equations = Equations::of(&building).map_err(|cause| format!("`{name}`: {cause}"))?;
        Ok((parts, building, equations))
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

    pub(super) fn find_loads(&mut self, index: u32, equations: Equations, design_utilization: Option<f32>) {
        let (burdens, rules, step) = (&self.supports.burdens, &self.config.rules, self.config.step);
        let around = Surroundings { index, rubble: self.rubble, burdens, rules, step };
        let building = &mut self.structure.buildings[index];
        self.loads.graphs.insert(index, LoadGraph::new(equations, building, design_utilization, &around, self.pool));
        self.loads.wake(index);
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
        self.entities.members -= count;
        self.structure.remove(index);
        self.supports.burdens.remove_building(index);
        self.loads.graphs.remove(index);
        self.loads.busy.retain(|&busy| busy != index);
    }
}
