//! The few and varied things of a world, as hecs entities, and the indices that find them.
//!
//! | Entity | Components |
//! | --- | --- |
//! | A building | [`BuildingIndex`], [`Preparation`], [`GasLines`], [`Watched`] |
//! | Terrain or an obstacle | [`FixtureIndex`], [`FixtureSpec`] |
//! | A mover | Those two, and [`Mover`] |
//! | A prop, or a named piece | [`PieceRef`], with [`Prop`], [`PieceHistory`] or both |
//! | An explosion | [`RecentExplosion`] |
//!
//! Other pieces, and members, are too many to be entities.

mod components;

pub(crate) use components::{
    BuildingIndex, FixtureIndex, GasLines, Mover, PieceHistory, PieceRef, Prop, RecentExplosion, Watched,
};

use std::collections::{BTreeMap, HashMap};

use hecs::{Component, Entity, Ref};
use rubble_sim::pieces::Rubble;
use rubble_sim::{MemberId, PieceId, ShapeKey, gas};

use crate::config::Config;
use crate::journal::Journal;
use crate::limits::{Checked, require};
use crate::names::{NameOwner, Names};
use crate::schedule::Schedule;
use crate::spec::{Command, FixtureSpec, Materials};
use crate::{Layers, ObjectId, Preparation};

#[derive(Default)]
pub(crate) struct Entities {
    pub(crate) world: hecs::World,
    pub(crate) names: Names,
    pub(crate) materials: Materials,
    /// The props and fixtures that the game has put in other layers.
    pub(crate) layers: BTreeMap<ObjectId, Layers>,
    buildings: HashMap<u32, Entity>,
    fixtures: HashMap<u32, Entity>,
    /// By slot, the live pieces that are entities.
    pieces: Vec<Option<(PieceId, Entity)>>,
    /// By name, the pieces that have a history, live or not.
    histories: HashMap<String, Entity>,
}

impl Entities {
    pub(crate) fn add_building(&mut self, index: u32, preparation: Preparation, gas_lines: GasLines, watched: Watched) {
        self.buildings.insert(index, self.world.spawn((BuildingIndex(index), preparation, gas_lines, watched)));
    }

    pub(crate) fn remove_building(&mut self, index: u32) {
        self.buildings.remove(&index).into_iter().for_each(|entity| _ = self.world.despawn(entity));
        self.names.forget(NameOwner::Building(index));
        self.names.members.remove(&index);
    }

    /// A component of a building, unless that was removed.
    pub(crate) fn building<T: Component>(&self, index: u32) -> Option<Ref<'_, T>> {
        self.world.get::<&T>(*self.buildings.get(&index)?).ok()
    }

    pub(crate) fn building_mut<T: Component>(&mut self, index: u32) -> Option<&mut T> {
        self.world.query_one_mut::<&mut T>(*self.buildings.get(&index)?).ok()
    }

    /// Takes a member's gas line away. False if it has none.
    pub(crate) fn cut_gas_line(&mut self, id: MemberId) -> bool {
        self.building_mut::<GasLines>(id.building).is_some_and(|lines| lines.0.remove(&id.index))
    }

    pub(crate) fn add_fixture(&mut self, index: u32, spec: FixtureSpec) {
        let entity = match spec {
            FixtureSpec::Mover(ref body, course) => {
                let mover = Mover {
                    velocity: body.velocity,
                    course,
                    goal: None,
                    mass_kg: body.mass_kg.map(|kg| kg as f32),
                    walker: None,
                    is_crushed: false,
                };
                self.world.spawn((FixtureIndex(index), spec, mover))
            }
            _ => self.world.spawn((FixtureIndex(index), spec)),
        };
        self.fixtures.insert(index, entity);
    }

    pub(crate) fn remove_fixture(&mut self, index: u32) {
        self.fixtures.remove(&index).into_iter().for_each(|entity| _ = self.world.despawn(entity));
        self.names.forget(NameOwner::Shape(ShapeKey::Fixture(index)));
        self.layers.remove(&ObjectId::of(ShapeKey::Fixture(index)));
    }

    /// A component of a fixture, if it has one.
    pub(crate) fn fixture<T: Component>(&self, index: u32) -> Option<Ref<'_, T>> {
        self.world.get::<&T>(*self.fixtures.get(&index)?).ok()
    }

    pub(crate) fn mover_mut(&mut self, fixture: u32) -> Option<&mut Mover> {
        self.world.query_one_mut::<&mut Mover>(*self.fixtures.get(&fixture)?).ok()
    }

    fn piece(&self, id: PieceId) -> Option<Entity> {
        self.pieces.get(id.slot as usize)?.filter(|&(own, _)| own == id).map(|(_, entity)| entity)
    }

    /// The entity of a live piece, which is made if it has none.
    fn piece_or_spawn(&mut self, id: PieceId) -> Entity {
        let (slot, entity) = (id.slot as usize, self.piece(id).unwrap_or_else(|| self.world.spawn((PieceRef(id),))));
        self.pieces.resize(self.pieces.len().max(slot + 1), None);
        self.pieces[slot] = Some((id, entity));
        entity
    }

    pub(crate) fn add_prop(&mut self, id: PieceId) {
        let entity = self.piece_or_spawn(id);
        _ = self.world.insert_one(entity, Prop);
    }

    pub(crate) fn is_prop(&self, id: PieceId) -> bool {
        self.piece(id).is_some_and(|entity| self.world.satisfies::<&Prop>(entity))
    }

    /// Names a piece, live or not, and has the report follow it.
    pub(crate) fn follow(&mut self, id: PieceId, history: PieceHistory, rubble: &Rubble) {
        self.name(&history.name, NameOwner::Shape(ShapeKey::Piece(id)));
        let entity = if rubble.row(id).is_some() { self.piece_or_spawn(id) } else { self.world.spawn((PieceRef(id),)) };
        self.histories.insert(history.name.clone(), entity);
        _ = self.world.insert_one(entity, history);
    }

    /// Gives a name, taking it from whatever had it.
    pub(crate) fn name(&mut self, name: &str, owner: NameOwner) {
        self.free_name(name);
        self.names.give(name, owner);
    }

    /// Takes a name from the ended piece that has it, if one does.
    pub(crate) fn free_name(&mut self, name: &str) {
        if let Some(before) = self.histories.remove(name) {
            _ = self.world.despawn(before);
            self.names.owner(name).into_iter().for_each(|owner| self.names.forget(owner));
        }
    }

    /// Checks that a name can be given. A piece that has ended gives its name up to whatever asks for it.
    pub(crate) fn check_free(&self, name: Option<&str>, rubble: &Rubble) -> Checked {
        let taken = name.and_then(|name| self.names.owner(name)).is_some_and(|owner| match owner {
            NameOwner::Shape(ShapeKey::Piece(id)) => rubble.row(id).is_some(),
            _ => true,
        });
        require(!taken, || format!("the name `{}` is in use", name.unwrap_or_default()))
    }

    /// Takes in what the journal has seen since the last call: gas lines are cut, and ended pieces are closed.
    pub(crate) fn catch_up(&mut self, journal: &mut Journal, schedule: &mut Schedule, config: &Config) {
        for id in journal.detached.drain(..) {
            if self.cut_gas_line(id)
                && let Some(delay) = gas::ignition_delay_steps(id, config.seed, &config.rules)
            {
                schedule.plan(config.step + delay, Command::Ignite(ObjectId::member(id)));
            }
        }
        for (id, fate, center) in journal.ended.drain(..) {
            let Some(entity) = self.piece(id) else { continue };
            self.pieces[id.slot as usize] = None;
            self.layers.remove(&ObjectId::piece(id));
            match self.world.query_one_mut::<&mut PieceHistory>(entity) {
                Ok(history) => {
                    (history.fate, history.center) =
                        (Some(fate), if center.is_finite() { center } else { history.center })
                }
                Err(_) => _ = self.world.despawn(entity),
            }
        }
    }

    /// Brings the histories of live pieces up to date.
    pub(crate) fn update_histories(&mut self, rubble: &Rubble) {
        for (&PieceRef(id), history) in self.world.query_mut::<(&PieceRef, &mut PieceHistory)>() {
            if let Some(row) = rubble.row(id) {
                history.center = rubble.center[row];
                history.peak_speed_m_s = history.peak_speed_m_s.max(rubble.motion[row].velocity.length());
            }
        }
    }
}
