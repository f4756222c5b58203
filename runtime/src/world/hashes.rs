//! Digests of a world's state.

use std::ops::Range;

use rubble_sim::structure::Building;
use rubble_sim::{Place, ShapeKey};
use xxhash_rust::xxh3::Xxh3;

use super::World;
use crate::entities::{FixtureIndex, Mover};

/// A replay's digest takes in the whole state once in this many steps.
const WHOLE_STEPS: u64 = 60;

fn hash_members(hash: &mut Xxh3, building: &Building) {
    for member in &building.members {
        let place = match member.place {
            Place::Standing => 0,
            Place::Gone => 1,
            Place::Section(piece) => ShapeKey::Piece(piece).tag(),
        };
        hash.update(&place.to_le_bytes());
        hash.update(&member.damage.to_le_bytes());
    }
    building.cracks.iter().for_each(|crack| hash.update(&crack.member.to_le_bytes()));
}

impl World {
    /// A digest of every piece's pose, motion and state, and every member's and bond's state.
    ///
    /// The same build on the same kind of processor reaches the same hash at every step, on any number of threads.
    pub fn state_hash(&self) -> u64 {
        let mut hash = self.hash_rows(0..self.state.rubble.read().live());
        for (_, building) in self.state.structure.read().buildings.iter() {
            hash_members(&mut hash, building);
            building.bonds.iter().for_each(|bond| hash.update(&[building.holds(bond).into()]));
        }
        hash.digest()
    }

    /// What a replay keeps of the step that has just run: all that can have changed in it, and now and then the whole.
    pub(super) fn digest(&self) -> u32 {
        let (rubble, structure) = (self.state.rubble.read(), self.state.structure.read());
        let mut hash = self.hash_rows(0..rubble.moving());
        hash.update(&(rubble.live() as u64).to_le_bytes());
        self.state.loads.read().busy.iter().for_each(|&busy| hash_members(&mut hash, &structure.buildings[busy]));
        for &FixtureIndex(index) in &mut self.state.entities.read().world.query::<&FixtureIndex>().with::<&Mover>() {
            let position = structure.fixtures.get(index).map(|mover| mover.pose.position).unwrap_or_default();
            position.to_array().into_iter().for_each(|value| hash.update(&value.to_le_bytes()));
        }
        if self.steps().is_multiple_of(WHOLE_STEPS) {
            hash.update(&self.state_hash().to_le_bytes());
        }
        hash.digest() as u32
    }

    fn hash_rows(&self, rows: Range<usize>) -> Xxh3 {
        let (rubble, mut hash) = (self.state.rubble.read(), Xxh3::new());
        hash.update(&(rubble.moving() as u64).to_le_bytes());
        for row in rows {
            let (pose, motion) = (rubble.pose[row], rubble.motion[row]);
            hash.update(&ShapeKey::Piece(rubble.id[row]).tag().to_le_bytes());
            let vectors =
                [pose.position, motion.velocity, motion.spin].into_iter().flat_map(|vector| vector.to_array());
            vectors.chain(pose.rotation.to_array()).for_each(|value| hash.update(&value.to_le_bytes()));
        }
        hash
    }
}
