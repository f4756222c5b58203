//! A world's buildings, and the loads in them.

use rubble_sim::structure::Ground;
use rubble_sim::{MemberId, Place};
use serde::Serialize;

use super::World;
use crate::error::guarded;
use crate::names::NameOwner;
use crate::prepare::Design;
use crate::spec::Input;
use crate::{Building, BuildingId, Error, ObjectId, Preparation, Prepared, Site, commands};

/// The forces on a member under the loads that rest on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MemberLoads {
    /// The share of its capacity in use. Above 1 it fails.
    pub utilization: f32,
    /// The weight of the rubble on it.
    pub outside_load_n: f32,
    /// The greatest downward load that rubble has put on it, impacts included.
    pub peak_outside_load_n: f32,
    /// What the ground pushes it up with.
    pub ground_reaction_n: f32,
    /// The size of the ground's moment on it, about the middle of its foot.
    pub ground_moment_nm: f32,
    /// The largest force along its length; tension is positive.
    pub axial_n: f32,
    /// The largest force across it.
    pub shear_n: f32,
    /// The largest bending moment along it.
    pub moment_nm: f32,
    /// The share of its strength that blasts, projectiles and [`World::damage`] have taken.
    pub damage: f32,
}

/// What is wrong with a building.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Check {
    /// The members that were built with no path to the ground, and so fell at once.
    pub floating: Vec<ObjectId>,
    /// The members that were built reaching into each other, with the cubic metres that they share. They are bonded,
    /// and stand; but they spring apart when they come loose and, unless they are a model's, weigh that volume twice.
    pub overlapping: Vec<([ObjectId; 2], f32)>,
    /// The standing members that have more than they can carry, the worst first, with their utilizations.
    pub overloaded: Vec<(ObjectId, f32)>,
    /// The standing members of masonry that has cracked into a mechanism, and is about to fall.
    pub unstable: Vec<ObjectId>,
}

impl Check {
    /// Whether nothing floats, is overloaded or is unstable.
    pub fn stands(&self) -> bool {
        self.floating.is_empty() && self.overloaded.is_empty() && self.unstable.is_empty()
    }
}

impl World {
    /// Adds a building: cuts up its model, bonds its members, anchors them and works out its loads. A large one takes
    /// many frames: to do that on another thread, see [`Self::site`].
    pub fn add_building(&mut self, building: &Building) -> Result<BuildingId, Error> {
        let materials = self.state.entities.read().materials.clone();
        let cooked = guarded("cooking a model", || building.cooked(&materials, &mut |_| {}).map_err(Error::Input))?;
        self.submit(Input::Building(Box::new(cooked))).map(BuildingId::from_bits)
    }

    /// What another thread needs in order to prepare buildings for this world: its materials and its ground as they are
    /// now.
    pub fn site(&self) -> Site {
        let (config, materials) = (self.state.config.read(), self.state.entities.read().materials.clone());
        let ground = Ground { is_flat: config.flat_ground, terrains: self.state.structure.read().fixtures.terrains() };
        Site { materials, ground, rules: config.rules }
    }

    /// Adds a prepared building within a small part of a frame, with the same result as [`Self::add_building`].
    ///
    /// If the materials or the terrain under it have changed since its site was taken, it is prepared again first.
    pub fn add_prepared(&mut self, Prepared { building, site, design }: Prepared) -> Result<BuildingId, Error> {
        if !site.agrees_with(&self.site(), &design) {
            return self.add_building(&building);
        }
        self.unless_failed("a change", |world| {
            let id = world.add_design(building.name.as_deref(), *design)?;
            world.record(Input::Building(building));
            Ok(id)
        })
    }

    pub(super) fn add_design(&self, name: Option<&str>, design: Design) -> Result<BuildingId, Error> {
        let _span = rubble_profiling::timeline::span("add building");
        self.state
            .change(|applier, entities, _, loads| commands::buildings::add(name, design, applier, entities, loads))
    }

    /// What was made of a building's model, and what was done to make it stand. A save does not keep this.
    pub fn preparation(&self, id: BuildingId) -> Result<Preparation, Error> {
        self.state.entities.read().building::<Preparation>(id.0).as_deref().cloned().ok_or_else(|| Error::stale(id))
    }

    /// Quietly takes away all that is left of a building's members, standing or fallen. The pieces that it made stay.
    pub fn remove_building(&mut self, id: BuildingId) -> Result<(), Error> {
        self.submit(Input::RemoveBuilding(id)).map(drop)
    }

    /// Every building that has not been removed, with its name, in the order in which they were added.
    pub fn buildings(&self) -> Vec<(BuildingId, String)> {
        let (structure, entities) = (self.state.structure.read(), self.state.entities.read());
        let name = |index: u32| entities.names.of(NameOwner::Building(index)).unwrap_or_default().into_owned();
        structure.buildings.iter().map(|(index, _)| (BuildingId(index), name(index))).collect()
    }

    /// All the members that a building was built with, gone or not: its frame's, its model's and then the rest, each in
    /// their own order. After them come those that holes have left of them.
    pub fn members(&self, id: BuildingId) -> Result<Vec<ObjectId>, Error> {
        let count = self.state.structure.read().buildings.get(id.0).ok_or_else(|| Error::stale(id))?.members.len();
        Ok((0..count as u32).map(|index| ObjectId::member(MemberId { building: id.0, index })).collect())
    }

    /// The loads on a member, whether it stands or has fallen in a section.
    pub fn member_loads(&self, id: ObjectId) -> Result<MemberLoads, Error> {
        self.object(id)?;
        let member = id.key().member().ok_or_else(|| Error::Input(format!("{id:?} is not a member")))?;
        Ok(self.loads_on(member))
    }

    /// All are zero once it is gone, but for the peak.
    pub(super) fn loads_on(&self, id: MemberId) -> MemberLoads {
        let (place, applied_loads) =
            (self.state.structure.read().member(id).place, &self.state.supports.read().applied_loads);
        let gone = MemberLoads { peak_outside_load_n: applied_loads.peak_n(id), ..MemberLoads::default() };
        let loads = self.state.loads.read();
        let (Some(graph), false) = (loads.graphs.get(id.building), place == Place::Gone) else { return gone };
        // One that a hole has just left has no forces until the next load wave.
        let (forces, anchored) = (
            graph.member_forces().get(id.index as usize).copied().unwrap_or_default(),
            f32::from(place == Place::Standing),
        );
        MemberLoads {
            utilization: forces.utilization,
            outside_load_n: applied_loads.load_n(id),
            ground_reaction_n: forces.ground_reaction_n * anchored,
            ground_moment_nm: forces.ground_moment_nm * anchored,
            axial_n: forces.axial_n,
            shear_n: forces.shear_n,
            moment_nm: forces.moment_nm,
            damage: self.state.structure.read().member(id).damage.min(1.0),
            ..gone
        }
    }

    /// Looks a building over. Call it before the next step, in which its overloaded members would fail.
    pub fn check(&self, id: BuildingId) -> Result<Check, Error> {
        guarded("a check", || {
            let (structure, gap_m) = (self.state.structure.read(), self.state.config.read().rules.bond_gap_m);
            let building = structure.buildings.get(id.0).ok_or_else(|| Error::stale(id))?;
            let is_modelled =
                self.state.entities.read().names.members.get(&id.0).is_some_and(|names| !names.nodes.is_empty());
            let gap_m = crate::prepare::bond_gap_m(gap_m, is_modelled);
            let member = |index: u32| MemberId { building: id.0, index };
            let standing = (0..).zip(&building.members).filter(|(_, member)| member.place == Place::Standing);
            let mut overloaded: Vec<_> = standing
                .map(|(index, _)| (ObjectId::member(member(index)), self.loads_on(member(index)).utilization))
                .filter(|&(_, utilization)| utilization > 1.0)
                .collect();
            overloaded.sort_by(|a, b| b.1.total_cmp(&a.1));
            let loads = self.state.loads.read();
            let unstable = loads.graphs[id.0].verdict.unstable().map(member).map(ObjectId::member).collect();
            let is_built = |&index: &u32| (index as usize) < building.built();
            let pair = |(pair, m3): ([usize; 2], f32)| (pair.map(|index| ObjectId::member(member(index as u32))), m3);
            Ok(Check {
                floating: building.floating().into_iter().filter(is_built).map(member).map(ObjectId::member).collect(),
                overlapping: building
                    .overlaps(gap_m)
                    .into_iter()
                    .filter(|found| is_built(&(found.0[1] as u32)))
                    .map(pair)
                    .collect(),
                overloaded,
                unstable,
            })
        })
    }
}
