//! The runtime's world, and which entity each of its objects is.

use std::ops::{Deref, DerefMut};

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use rubble::{BuildingId, Error, ObjectId, STEP_S, WorldBuilder};

use crate::ToRubble;
use crate::messages::Failure;
use crate::poses::Hierarchy;

/// As many as [`rubble::World::set_focus`] takes.
const MOST_FOCI: usize = 16;

/// The runtime's [`World`](rubble::World), for all that [`Rubble`](crate::Rubble) has no method for.
///
/// Leave its steps to the plug-in, and use [`Self::load_bytes`] to replace it.
#[derive(Resource)]
pub struct Simulation {
    world: rubble::World,
    settings: WorldBuilder,
    pub(crate) objects: HashMap<ObjectId, Entity>,
    pub(crate) buildings: HashMap<BuildingId, Entity>,
    pub(crate) orphans: Orphans,
    /// Whether a save has been loaded, and its first step is not over.
    pub(crate) is_fresh: bool,
    /// The part of a step that the fixed clock has run and the world has not. At 60 Hz there is none.
    owed_steps: f32,
    has_failed: bool,
}

/// What has lost its entity, and is yet to be removed.
#[derive(Default)]
pub(crate) struct Orphans {
    pub(crate) buildings: Vec<BuildingId>,
    pub(crate) objects: Vec<ObjectId>,
}

/// One of the simulation's objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ObjectRef {
    /// Its id in the [`Simulation`].
    pub id: ObjectId,
    /// The game's entity for it, or for the building that it is a member of. A piece of rubble has none.
    pub entity: Option<Entity>,
}

/// Asks for the finest rubble near an entity. Each `Camera3d` has it; on a server, give it to the players. Up to 16 count.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(Transform)]
pub struct Focus;

impl Simulation {
    pub(crate) fn new(settings: WorldBuilder) -> Result<Self, Error> {
        Ok(Self {
            world: settings.empty()?,
            settings,
            objects: default(),
            buildings: default(),
            orphans: default(),
            is_fresh: false,
            owed_steps: 0.0,
            has_failed: false,
        })
    }

    /// An object with its entity.
    pub fn identify(&self, id: ObjectId) -> ObjectRef {
        let entity = id.building().map_or_else(|| self.objects.get(&id), |building| self.buildings.get(&building));
        ObjectRef { id, entity: entity.copied() }
    }

    /// Goes back to a save that [`save_bytes`](rubble::World::save_bytes) made of this app's world. One that is refused changes
    /// nothing.
    ///
    /// Entities keep their objects. Those whose objects are not in the save are despawned in the next step.
    pub fn load_bytes(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.world = self.settings.load_bytes(bytes)?;
        (self.is_fresh, self.has_failed, self.orphans) = (true, false, default());
        Ok(())
    }

    /// How far a frame is from the last step to the next, from 0 to 1.
    pub(crate) fn between_steps(&self, clock: &Time<Fixed>) -> f32 {
        (self.owed_steps + clock.overstep().as_secs_f32() / STEP_S).min(1.0)
    }
}

impl Deref for Simulation {
    type Target = rubble::World;

    fn deref(&self) -> &rubble::World {
        &self.world
    }
}

impl DerefMut for Simulation {
    fn deref_mut(&mut self) -> &mut rubble::World {
        &mut self.world
    }
}

/// Despawns the entities that a loaded save has no objects for, before the ids of those are given out again.
pub(crate) fn relink(mut simulation: ResMut<Simulation>, mut commands: Commands) {
    if !simulation.is_fresh {
        return;
    }
    let Simulation { world, objects, buildings, .. } = &mut *simulation;
    let objects = objects.extract_if(|&id, _| world.object(id).is_err()).map(|(_, entity)| entity);
    let buildings = buildings.extract_if(|&id, _| world.members(id).is_err()).map(|(_, entity)| entity);
    objects.chain(buildings).for_each(|entity| commands.entity(entity).try_despawn());
}

/// Removes the objects of what the game has despawned. Terrain waits for the last building on it to go.
pub(crate) fn remove(mut simulation: ResMut<Simulation>) {
    let Simulation { world, orphans: Orphans { buildings, objects }, .. } = &mut *simulation;
    // The game may have removed it by itself.
    buildings.drain(..).for_each(|id| _ = world.remove_building(id));
    objects.retain(|&id| matches!(world.remove(id), Err(Error::Input(_))));
}

pub(crate) fn focus(
    foci: Query<Entity, With<Focus>>,
    hierarchy: Hierarchy,
    mut simulation: ResMut<Simulation>,
    mut had_any: Local<bool>,
) {
    let points: Vec<_> = foci.iter().take(MOST_FOCI).map(|own| hierarchy.global(own).translation.to_rubble()).collect();
    // A game that has no such entity may set the points itself.
    if std::mem::replace(&mut *had_any, !points.is_empty()) || *had_any {
        // A camera may fly out of the world, where there is nothing to refine.
        _ = simulation.set_focus(&points);
    }
}

/// This takes the whole app, so that it runs on the main thread and all of the pool's are free to help.
pub(crate) fn step(app: &mut World) {
    let seconds = app.resource::<Time>().delta_secs();
    let mut simulation = app.resource_mut::<Simulation>();
    match simulation.world.advance(seconds) {
        Ok(owed_steps) => simulation.owed_steps = owed_steps,
        Err(error) if !simulation.has_failed => {
            simulation.has_failed = true;
            app.write_message(Failure::logged(None, error));
        }
        Err(_) => {}
    }
}

/// Whether the world's feed is of a step that has just run.
pub(crate) fn is_sound(simulation: Res<Simulation>) -> bool {
    !simulation.has_failed
}

/// Despawns the game's things that broke or were lost.
pub(crate) fn despawn_gone(mut simulation: ResMut<Simulation>, mut commands: Commands) {
    let Simulation { world, objects, is_fresh, .. } = &mut *simulation;
    let entities = world.removed().iter().filter_map(|id| objects.remove(id));
    entities.for_each(|entity| commands.entity(entity).try_despawn());
    *is_fresh = false;
}
