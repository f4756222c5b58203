//! What is worked out about a building before memory is taken for its equations.

use glam::Vec3;

use super::estimate::{FEW_MEMBERS, least_bytes};
use super::model::Model;
use super::sparse::Tree;
use crate::structure::Building;

const GIB: f64 = (1 << 30) as f64;
const MOST_BYTES: f64 = 4.0 * GIB;

/// A building's equations, ordered and not yet solved.
pub struct Equations {
    pub(super) model: Model,
    pub(super) tree: Tree,
}

fn check_bytes(bytes: f64) -> Result<(), String> {
    let (needed, most) = (bytes / GIB, MOST_BYTES / GIB);
    (bytes <= MOST_BYTES).then_some(()).ok_or_else(|| {
        format!("its load graph would take {needed:.0} GiB, past the limit of {most}: use fewer and larger members, or several buildings")
    })
}

impl Equations {
    /// Sets up the equations of a building, or says why they are too large.
    pub fn of(building: &Building) -> Result<Self, String> {
        let model = Model::new(building);
        let (tree, bytes) = model.dissect();
        check_bytes(bytes).map(|()| Self { model, tree })
    }

    /// Refuses at once a building of `count` members whose equations are sure to be too large. `boxes` gives the least
    /// and the greatest corner of each.
    pub fn check_size(count: usize, boxes: impl FnOnce() -> Vec<[Vec3; 2]>) -> Result<(), String> {
        if count < FEW_MEMBERS { Ok(()) } else { check_bytes(least_bytes(boxes())) }
    }
}
