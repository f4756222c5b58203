//! What a game is told after each `step` or `advance`.

use rubble_sim::Thing;

use super::{Object, World};
use crate::entities::Mover;
use crate::{Event, ObjectId};

impl World {
    /// Moves the journal's news to where callers can borrow it.
    pub(super) fn publish(&mut self) {
        let (mut journal, structure) = (self.state.journal.write(), self.state.structure.read());
        for &Mover { fixture, .. } in self.state.entities.write().world.query_mut::<&Mover>() {
            let moving = structure.fixtures.get(fixture).is_some_and(|mover| mover.pose != mover.last_pose);
            journal.news.shifted.extend(moving.then_some(Thing::Fixture(fixture)));
        }
        journal.hand_over(&mut self.news);
    }

    /// What happened in the last [`Self::step`] or [`Self::advance`], and in the changes just before it, step by step.
    pub fn events(&self) -> &[Event] {
        &self.news.events
    }

    /// The objects that came to be in that time. After the first call, that is all that the world was built or loaded with.
    pub fn added(&self) -> impl Iterator<Item = Object> {
        let (structure, rubble) = (self.state.structure.read(), self.state.rubble.read());
        self.news.added.iter().filter_map(move |id| Object::of(id.thing(), &structure, &rubble))
    }

    /// The objects that are on the move, or that came to rest in that time. New ones may be among them. What stands or
    /// lies frozen costs nothing.
    pub fn moved(&self) -> impl Iterator<Item = Object> {
        let (structure, rubble) = (self.state.structure.read(), self.state.rubble.read());
        let (mut next, mut part) = (0, 0);
        std::iter::from_fn(move || {
            loop {
                let thing = match usize::checked_sub(next, rubble.loose()) {
                    None => rubble.thing(next, part),
                    Some(listed) => match *self.news.shifted.get(listed)? {
                        Thing::Piece(id) => rubble.frozen_row(id).and_then(|row| rubble.thing(row, part)),
                        mover => (part == 0).then_some(mover),
                    },
                };
                match thing.and_then(|thing| Object::of(thing, &structure, &rubble)) {
                    None => (next, part) = (next + 1, 0),
                    found => {
                        part += 1;
                        return found;
                    }
                }
            }
        })
    }

    /// The objects that ceased to be in that time. One that came and went within it is in neither list.
    pub fn removed(&self) -> &[ObjectId] {
        &self.news.removed
    }
}
