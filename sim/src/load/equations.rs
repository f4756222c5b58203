//! What is worked out about a building before memory is taken for its equations.

use super::dissect::{Tree, dissect};
use super::model::Model;
use crate::structure::Building;

const GIB: f64 = (1 << 30) as f64;
const MOST_BYTES: f64 = 4.0 * GIB;

/// A building's equations, ordered and not yet solved.
pub struct Equations {
    pub(super) model: Model,
    pub(super) tree: Tree,
}

impl Equations {
    /// Those of a building, or why they are too large.
    pub fn of(building: &Building) -> Result<Self, String> {
        let model = Model::new(building);
        let (tree, bytes) = dissect(&model);
        if bytes > MOST_BYTES {
            let (needed, most) = (bytes / GIB, MOST_BYTES / GIB);
            return Err(format!(
                "its load graph would take {needed:.0} GiB, past the limit of {most}: use fewer and larger members, or several buildings"
            ));
        }
        Ok(Self { model, tree })
    }
}
