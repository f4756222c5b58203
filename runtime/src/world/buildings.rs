//! A world's buildings, and the loads in them.

use rubble_sim::MemberId;
use rubble_sim::structure::Place;
use serde::Serialize;

use super::World;
use crate::error::guarded;
use crate::names::Bearer;
use crate::spec::Input;
use crate::{Building, BuildingId, Error, ObjectId};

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
}

/// What is wrong with a building.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Check {
    /// The members that were built with no path to the ground, and so fell at once.
    pub floating: Vec<ObjectId>,
    /// The members that were built reaching into each other, with the cubic metres that they share. They are bonded, and
    /// stand; but they weigh that volume twice, and spring apart when they come loose.
    pub overlapping: Vec<([ObjectId; 2], f32)>,
    /// The standing members that have more than they can carry, the worst first, with their utilizations.
    pub overloaded: Vec<(ObjectId, f32)>,
}

impl Check {
    /// Whether nothing floats and nothing is overloaded.
    pub fn stands(&self) -> bool {
        self.floating.is_empty() && self.overloaded.is_empty()
    }
}

impl World {
    /// Adds a building: bonds its members, anchors them and works out its loads. A large one takes many frames.
    pub fn add_building(&mut self, building: &Building) -> Result<BuildingId, Error> {
        self.submit(Input::Building(Box::new(building.clone()))).map(BuildingId::from_bits)
    }

    /// Quietly takes away all that is left of a building's members, standing or fallen. The pieces that it made stay.
    pub fn remove_building(&mut self, id: BuildingId) -> Result<(), Error> {
        self.submit(Input::RemoveBuilding(id)).map(drop)
    }

    /// Every building that has not been removed, with its name, in the order in which they were added.
    pub fn buildings(&self) -> Vec<(BuildingId, String)> {
        let (structure, entities) = (self.state.structure.read(), self.state.entities.read());
        let name = |index: u32| entities.names.of(Bearer::Building(index)).unwrap_or_default().to_owned();
        structure.buildings.iter().map(|(index, _)| (BuildingId(index), name(index))).collect()
    }

    /// All the members that a building was built with, gone or not: its frame's, its model's and then the rest, each in
    /// their own order.
    pub fn members(&self, id: BuildingId) -> Result<Vec<ObjectId>, Error> {
        let count = self.state.structure.read().buildings.get(id.0).ok_or_else(|| Error::stale(id))?.members.len();
        Ok((0..count as u32).map(|index| ObjectId::member(MemberId { building: id.0, index })).collect())
    }

    /// The loads on a member, whether it stands or has fallen in a section.
    pub fn member_loads(&self, id: ObjectId) -> Result<MemberLoads, Error> {
        self.object(id)?;
        let member = id.thing().member().ok_or_else(|| Error::Input(format!("{id:?} is not a member")))?;
        Ok(self.loads_on(member))
    }

    /// All are zero once it is gone, but for the peak.
    pub(super) fn loads_on(&self, id: MemberId) -> MemberLoads {
        let (place, burdens) = (self.state.structure.read().member(id).place, &self.state.supports.read().burdens);
        let gone = MemberLoads { peak_outside_load_n: burdens.peak_n(id), ..MemberLoads::default() };
        let loads = self.state.loads.read();
        let (Some(graph), false) = (loads.graphs.get(id.building), place == Place::Gone) else { return gone };
        let (strain, anchored) = (graph.strains()[id.index as usize], f32::from(place == Place::Standing));
        MemberLoads {
            utilization: strain.utilization,
            outside_load_n: burdens.load_n(id),
            ground_reaction_n: strain.ground_reaction_n * anchored,
            ground_moment_nm: strain.ground_moment_nm * anchored,
            axial_n: strain.axial_n,
            shear_n: strain.shear_n,
            moment_nm: strain.moment_nm,
            ..gone
        }
    }

    /// Looks a building over. Call it before the next step, in which its overloaded members would fail.
    pub fn check(&self, id: BuildingId) -> Result<Check, Error> {
        guarded("a check", || {
            let (structure, gap_m) = (self.state.structure.read(), self.state.config.read().rules.bond_gap_m);
            let building = structure.buildings.get(id.0).ok_or_else(|| Error::stale(id))?;
            let member = |index: u32| MemberId { building: id.0, index };
            let standing = (0..).zip(&building.members).filter(|(_, member)| member.place == Place::Standing);
            let mut overloaded: Vec<_> = standing
                .map(|(index, _)| (ObjectId::member(member(index)), self.loads_on(member(index)).utilization))
                .filter(|&(_, utilization)| utilization > 1.0)
                .collect();
            overloaded.sort_by(|a, b| b.1.total_cmp(&a.1));
            let pair = |(pair, m3): ([usize; 2], f32)| (pair.map(|index| ObjectId::member(member(index as u32))), m3);
            Ok(Check {
                floating: building.floating().into_iter().map(member).map(ObjectId::member).collect(),
                overlapping: building.overlaps(gap_m).into_iter().map(pair).collect(),
                overloaded,
            })
        })
    }
}
