//! What a game is told after each `step` or `advance`.

use rubble_sim::ShapeKey;

use super::{Object, World};
use crate::entities::{FixtureIndex, Mover};
use crate::{Event, ObjectId, Region};

impl World {
    /// Moves the journal's feed to where callers can borrow it.
    pub(super) fn publish(&mut self) {
        let (mut journal, structure) = (self.state.journal.write(), self.state.structure.read());
        for &FixtureIndex(fixture) in self.state.entities.write().world.query_mut::<&FixtureIndex>().with::<&Mover>() {
            let moving = structure.fixtures.get(fixture).is_some_and(|mover| mover.pose != mover.last_pose);
            journal.feed.shifted.extend(moving.then_some(ShapeKey::Fixture(fixture)));
        }
        journal.hand_over(&mut self.feed);
    }

    /// What happened in the last [`Self::step`] or [`Self::advance`], and in the changes just before it, step by step.
    pub fn events(&self) -> &[Event] {
        &self.feed.events
    }

    /// The objects that came to be in that time. After the first call, that is all that the world was built or loaded
    /// with.
    pub fn added(&self) -> impl Iterator<Item = Object> {
        let entities = self.state.entities.read();
        let (structure, rubble) = (self.state.structure.read(), self.state.rubble.read());
        self.feed.added.iter().filter_map(move |id| Object::of(id.key(), &structure, &rubble, &entities))
    }

    /// The objects that are on the move, or that came to rest in that time. New ones may be among them. What stands or
    /// lies frozen costs nothing.
    pub fn moved(&self) -> impl Iterator<Item = Object> {
        let entities = self.state.entities.read();
        let (structure, rubble) = (self.state.structure.read(), self.state.rubble.read());
        let (mut next, mut part) = (0, 0);
        std::iter::from_fn(move || {
            loop {
                let key = match usize::checked_sub(next, rubble.moving()) {
                    None => rubble.key(next, part),
                    Some(listed) => match *self.feed.shifted.get(listed)? {
                        ShapeKey::Piece(id) => rubble.frozen_row(id).and_then(|row| rubble.key(row, part)),
                        mover => (part == 0).then_some(mover),
                    },
                };
                match key.and_then(|key| Object::of(key, &structure, &rubble, &entities)) {
                    None => (next, part) = (next + 1, 0),
                    found => {
                        part += 1;
                        return found;
                    }
                }
            }
        })
    }

    /// Boxes round all that changed for a navmesh in that time: what stands, what is frozen, obstacles and terrain. The
    /// changes in each 8 m square of the ground plan share one.
    pub fn changed_regions(&self) -> impl Iterator<Item = Region> {
        self.feed.regions.0.iter().map(|&(_, region)| region)
    }

    /// The objects that ceased to be in that time. One that came and went within it is in neither list, unless
    /// [`Self::objects`] has shown it.
    pub fn removed(&self) -> &[ObjectId] {
        &self.feed.removed
    }
}
