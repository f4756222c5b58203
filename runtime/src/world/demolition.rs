//! Lays charges all over a building's foot.

use glam::Vec3;
use rubble_sim::structure::{Bond, Building};

use super::World;
use crate::{BuildingId, Error};

/// A charge reaches this share of the building's height, up to the second figure. That takes out most of a storey.
const REACH_SHARE: f32 = 0.25;
const MOST_REACH_M: f32 = 1.8;
/// It lies this share of its reach above the ground.
const HEIGHT_SHARE: f32 = 0.4;
/// Cutting charges throw little.
const SPEED_M_S: f32 = 6.0;
/// A wide building gets larger charges rather than more than about this many each way.
const MOST_IN_A_ROW: f32 = 20.0;

/// The centres of charges on a grid over the building's anchors, and their reach.
fn charges(building: &Building) -> (Vec<Vec3>, f32) {
    let size = building.standing_bounds().map_or(Vec3::ONE, |bounds| 2.0 * bounds.half);
    let reach_m =
        (REACH_SHARE * size.y).min(MOST_REACH_M).max(size.with_y(0.0).max_element() / MOST_IN_A_ROW).max(0.05);
    let mut centers = Vec::new();
    for Bond { center, axes, size, .. } in
        building.bonds.iter().filter(|bond| bond.other.is_none() && building.holds(bond))
    {
        let places = |axis: usize| {
            let count = (size[axis] / reach_m).ceil();
            (0..count as u32).map(move |at| axes[axis] * size[axis] * ((at as f32 + 0.5) / count - 0.5))
        };
        for point in places(0).flat_map(|along| places(1).map(move |across| building.origin + *center + along + across))
        {
            let is_reached = centers.iter().any(|center: &Vec3| center.distance(point) < 0.9 * reach_m);
            centers.extend((!is_reached).then_some(point + Vec3::Y * HEIGHT_SHARE * reach_m));
        }
    }
    (centers, reach_m)
}

impl World {
    /// Lays charges wherever a building meets the ground, to go off together after `delay_s`.
    pub fn demolish(&mut self, id: BuildingId, delay_s: f32) -> Result<(), Error> {
        let (centers, reach_m) =
            charges(self.state.structure.read().buildings.get(id.0).ok_or_else(|| Error::stale(id))?);
        centers.into_iter().try_for_each(|center| self.charge(center, reach_m, SPEED_M_S, delay_s))
    }
}
