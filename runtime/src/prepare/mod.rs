//! Does all the slow work of adding a building, away from its world.

mod parts;
mod summary;

use rubble_jobs::Pool;
use rubble_profiling::timeline;
use rubble_sim::pieces::Rubble;
use rubble_sim::statics::{AppliedLoads, Equations, LoadContext, LoadGraph, Sizing};
use rubble_sim::structure::{self, Ground};
use rubble_sim::{Place, Rules};

use self::parts::Parts;
pub(crate) use self::parts::member_names;
pub use self::summary::{NodeSummary, Preparation};
use crate::error::guarded;
use crate::limits::{Checked, require};
use crate::spec::Materials;
use crate::{Building, Error, store};

/// The parts of a model are bonded across this gap, so that each may be a centimetre out of place.
const MODEL_GAP_M: f32 = 0.025;
/// The progress that has been made once the members exist, once they are bonded, and once their equations are set up.
const STAGES: [f32; 3] = [0.15, 0.4, 0.7];

/// The gap across which members are bonded, given the rules' own.
pub(crate) fn bond_gap_m(gap_m: f32, is_modelled: bool) -> f32 {
    if is_modelled { gap_m.max(MODEL_GAP_M) } else { gap_m }
}

/// A world's materials and ground at one moment, from [`World::site`](crate::World::site). Any thread can prepare
/// buildings with it while the world steps.
#[derive(Clone, Debug)]
pub struct Site {
    pub(crate) materials: Materials,
    pub(crate) ground: Ground,
    pub(crate) rules: Rules,
}

/// A building that is ready for [`World::add_prepared`](crate::World::add_prepared).
pub struct Prepared {
    /// With its model cooked.
    pub(crate) building: Box<Building>,
    pub(crate) site: Site,
    pub(crate) design: Box<Design>,
}

/// A building with its bonds and its loads.
pub(crate) struct Design {
    pub(crate) building: structure::Building,
    pub(crate) graph: LoadGraph,
    /// The groups of members that have no path to the ground.
    pub(crate) floating: Vec<Vec<u32>>,
    pub(crate) parts: Parts,
    pub(crate) preparation: Preparation,
}

impl std::fmt::Debug for Prepared {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Prepared").field("members", &self.design.building.members.len()).finish_non_exhaustive()
    }
}

impl Prepared {
    /// What was made of its model, and what was done to make it stand.
    pub fn preparation(&self) -> &Preparation {
        &self.design.preparation
    }
}

impl Site {
    /// Cuts up a building's model, bonds its members, anchors them where it is placed and works out its loads, all on
    /// the calling thread. `progress` is told how far that has come, from 0 to 1.
    pub fn prepare(&self, building: &Building, mut progress: impl FnMut(f32)) -> Result<Prepared, Error> {
        guarded("preparing a building", || {
            let cooking = if building.model.is_some() && building.cooked_model().is_none() { 0.5 } else { 0.0 };
            let building =
                building.cooked(&self.materials, &mut |share| progress(cooking * share)).map_err(Error::Input)?;
            let design = building.check().and_then(|()| {
                let pool = Pool::new(1).map_err(|error| error.to_string())?;
                self.design(&building, &pool, &mut |share| progress(cooking + (1.0 - cooking) * share))
            });
            Ok(Prepared {
                design: Box::new(design.map_err(Error::Input)?),
                building: Box::new(building),
                site: self.clone(),
            })
        })
    }

    /// Cuts up a building's model, and gives it with the building's settings as a file for
    /// [`Building::from_cooked_bytes`]. That can be placed anywhere, and is prepared without the importer.
    pub fn cook(&self, building: &Building, mut progress: impl FnMut(f32)) -> Result<Vec<u8>, Error> {
        guarded("cooking a building", || {
            let cooked = building.cooked(&self.materials, &mut progress).map_err(Error::Input)?;
            cooked.check().map_err(Error::Input).and_then(|()| store::write_cooked(&cooked))
        })
    }

    /// Whether a building that was designed on this site would have come out the same on `other`.
    pub(crate) fn agrees_with(&self, other: &Self, design: &Design) -> bool {
        let under = |site: &Self| {
            let near = site.ground.terrains.iter().filter(|(_, terrain, place)| {
                let apart = design.parts.bounds.pose.position - *place - terrain.bounds.pose.position;
                apart.abs().with_y(0.0).cmple(design.parts.bounds.half + terrain.bounds.half + 1.0).all()
            });
            near.map(|(index, terrain, _)| (*index, std::sync::Arc::as_ptr(terrain))).collect::<Vec<_>>()
        };
        (self.rules, self.ground.is_flat, &self.materials.names, &self.materials.all, under(self))
            == (other.rules, other.ground.is_flat, &other.materials.names, &other.materials.all, under(other))
    }

    /// For a building that is checked, and whose model is cooked.
    pub(crate) fn design(&self, spec: &Building, pool: &Pool, progress: &mut dyn FnMut(f32)) -> Checked<Design> {
        let _span = timeline::span("prepare building");
        let label = spec.name.as_ref().map_or_else(|| "the building".to_owned(), |name| format!("`{name}`"));
        let (members, parts) = Parts::of(spec, &self.materials)?;
        let mut preparation = Preparation::of(spec, &members, &parts, &self.materials);
        let gap_m = bond_gap_m(self.rules.bond_gap_m, spec.model.is_some());
        let mut building = structure::Building::unbonded(spec.origin, members, spec.breakable);
        require(!building.is_tangled(), || format!("the members of {label} lie in each other, hundreds deep"))?;
        progress(STAGES[0]);
        let bonding = timeline::span("prepare: bonds");
        building.bond(building.find_bonds(self.ground.is_flat, gap_m));
        building.anchor_on(&self.ground, gap_m);
        if spec.reinforce {
            let ties = building.tie_on(&self.ground, gap_m).into_iter();
            preparation.tied = ties.map(|tie| (tie.member as usize, tie.to.map(|to| to as usize), tie.gap_m)).collect();
        }
        drop(bonding);
        progress(STAGES[1]);
        let _loads = timeline::span("prepare: loads");
        let equations = Equations::of(&building).map_err(|cause| format!("{label}: {cause}"))?;
        progress(STAGES[2]);

        // What floats falls as soon as it is added, and is no part of the loads.
        let floating = building.groups(Place::Standing, building.floating());
        let put = |building: &mut structure::Building, place: Place| {
            floating.iter().flatten().for_each(|&member| building.members[member as usize].place = place);
        };
        put(&mut building, Place::Gone);
        let (rubble, mut applied_loads) = (Rubble::default(), AppliedLoads::default());
        applied_loads.add_building(0, building.members.len());
        let around =
            LoadContext { index: 0, rubble: &rubble, applied_loads: &applied_loads, rules: &self.rules, step: 0 };
        let sizing = Sizing { design_utilization: spec.design_utilization, reinforce: spec.reinforce };
        let (graph, reinforced) = LoadGraph::new(equations, &mut building, sizing, &around, pool);
        preparation.reinforced = reinforced.into_iter().map(|(member, factor)| (member as usize, factor)).collect();
        put(&mut building, Place::Standing);
        progress(1.0);
        Ok(Design { building, graph, floating, parts, preparation })
    }
}
