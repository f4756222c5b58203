//! Takes a building from its asset to the simulation, without holding a frame up.

use std::sync::Arc;

use bevy::asset::LoadState;
use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use rubble::{Building, BuildingId, Error, Prepared, Site};

use crate::messages::Failure;
use crate::poses::Hierarchy;
use crate::{Model, Simulation, ToRubble};

/// Scales that differ by less than this share are one scale.
const SAME_SCALE: f32 = 1e-4;

/// A building, which stands where its entity was when its model had loaded. A glTF model may be scaled, evenly.
///
/// It is prepared in the background, and then gets a [`BuildingHandle`]. Despawning it removes what is left of its members,
/// and the pieces that it made stay.
#[derive(Component, Clone)]
#[component(immutable)]
#[require(Transform)]
pub struct Destructible {
    pub(crate) model: Handle<Model>,
    adjust: Option<Arc<dyn Fn(Building) -> Building + Send + Sync>>,
    #[cfg(feature = "render")]
    pub(crate) materials: Option<Handle<Gltf>>,
}

impl Destructible {
    /// The building of a model, such as `assets.load("house.glb")`.
    pub fn new(model: Handle<Model>) -> Self {
        Self {
            model,
            adjust: None,
            #[cfg(feature = "render")]
            materials: None,
        }
    }

    /// Changes its settings, as in `.with(|building| building.material("brick").hollow(0.25))`.
    #[must_use]
    pub fn with(mut self, adjust: impl Fn(Building) -> Building + Send + Sync + 'static) -> Self {
        let before = self.adjust.take();
        self.adjust = Some(Arc::new(move |building| adjust(before.iter().fold(building, |own, before| before(own)))));
        self
    }

    /// Draws it with the materials of this file, such as the one that a `.rubble` file was cooked from.
    #[cfg(feature = "render")]
    #[must_use]
    pub fn materials_of(self, gltf: Handle<Gltf>) -> Self {
        Self { materials: Some(gltf), ..self }
    }

    fn prepare(&self, model: &Model, transform: Transform, site: &Site) -> Result<Prepared, Error> {
        let Transform { translation, rotation, scale } = transform;
        if !scale.abs_diff_eq(Vec3::splat(scale.x), SAME_SCALE * scale.x.abs()) {
            return Err(Error::Input(format!("a building must have one scale along every axis, not {scale}")));
        }
        let scale = Some(scale.x).filter(|scale| (scale - 1.0).abs() > SAME_SCALE);
        let as_it_is = self.adjust.is_none() && scale.is_none();
        let building = if as_it_is { model.cooked(site)? } else { Building::clone(&model.building) };
        let building = scale.into_iter().fold(building, Building::scale);
        let building = self.adjust.iter().fold(building, |own, adjust| adjust(own));
        site.prepare(&building.at(translation.to_array()).rotated(rotation.to_rubble()), |_| {})
    }
}

/// The building of a [`Destructible`] that stands in the simulation.
#[derive(Component, Debug)]
#[component(immutable, clone_behavior = Ignore)]
pub struct BuildingHandle(BuildingId);

impl BuildingHandle {
    /// Its id in the [`Simulation`].
    pub fn id(&self) -> BuildingId {
        self.0
    }
}

/// Its model has loaded, or never will.
#[derive(Component)]
pub(crate) struct Begun;

#[derive(Component)]
pub(crate) struct Preparing(Task<Result<Prepared, Error>>);

/// Keeps a building out of the simulation until it can be drawn.
#[derive(Component)]
pub(crate) struct AwaitingMaterials(#[cfg(feature = "render")] pub(crate) Handle<Gltf>);

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(|discard: On<Discard, Destructible>, mut commands: Commands| {
        commands.entity(discard.entity).try_remove::<(Begun, Preparing, AwaitingMaterials, BuildingHandle)>();
    });
    app.add_observer(
        |discard: On<Discard, BuildingHandle>, handles: Query<&BuildingHandle>, mut own: ResMut<Simulation>| {
            let linked = handles.get(discard.entity).ok().map(BuildingHandle::id);
            let id = linked.filter(|id| own.buildings.get(id) == Some(&discard.entity));
            own.orphans.buildings.extend(id);
            id.and_then(|id| own.buildings.remove(&id));
        },
    );
}

/// Builds anew the buildings whose files have changed.
pub(crate) fn reload(
    mut changes: MessageReader<AssetEvent<Model>>,
    buildings: Query<(Entity, &Destructible)>,
    mut commands: Commands,
) {
    for change in changes.read() {
        for (entity, building) in buildings.iter().filter(|(_, own)| change.is_modified(&own.model)) {
            commands.entity(entity).insert(building.clone());
        }
    }
}

pub(crate) fn prepare(
    new: Query<(Entity, &Destructible), Without<Begun>>,
    (models, assets): (Res<Assets<Model>>, Res<AssetServer>),
    hierarchy: Hierarchy,
    simulation: Res<Simulation>,
    mut failures: MessageWriter<Failure>,
    mut commands: Commands,
) {
    for (entity, building) in &new {
        if let Some(model) = models.get(&building.model).cloned() {
            let (building, transform, site) = (building.clone(), hierarchy.global(entity), simulation.site());
            let task = AsyncComputeTaskPool::get().spawn(async move { building.prepare(&model, transform, &site) });
            commands.entity(entity).insert((Begun, Preparing(task)));
        } else if let LoadState::Failed(error) = assets.load_state(&building.model) {
            failures.write(Failure::logged(Some(entity), Error::Read(error.to_string())));
            commands.entity(entity).insert(Begun);
        }
    }
}

pub(crate) fn add(
    mut preparing: Query<(Entity, &mut Preparing), Without<AwaitingMaterials>>,
    mut simulation: ResMut<Simulation>,
    mut failures: MessageWriter<Failure>,
    mut commands: Commands,
) {
    for (entity, mut task) in &mut preparing {
        let Some(prepared) = check_ready(&mut task.0) else { continue };
        commands.entity(entity).remove::<Preparing>();
        let notes = prepared.iter().flat_map(|prepared| &prepared.preparation().notes);
        notes.for_each(|note| info!("entity {entity}: {note}"));
        match prepared.and_then(|prepared| simulation.add_prepared(prepared)) {
            Ok(id) => {
                simulation.buildings.insert(id, entity);
                commands.entity(entity).insert(BuildingHandle(id));
            }
            Err(error) => _ = failures.write(Failure::logged(Some(entity), error)),
        }
    }
}
