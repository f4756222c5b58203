//! The entities that draw each object: its own, or those of its batch.

use std::sync::Arc;

use bevy::camera::visibility::NoAutoAabb;
use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use rubble::ObjectId;

use super::loners::{Loners, Slot};
use super::materials::Looks;
use super::part::{Joined, Material, Part, join};
use super::regions::{BatchId, Regions};
use super::{Entities, RubbleMesh, in_parallel};

/// So many meshes of loners, or of batches, are made on one thread.
const LONERS_A_TASK: usize = 128;
const BATCHES_A_TASK: usize = 2;

/// What an object is drawn from.
pub(super) struct Shape {
    pub(super) parts: Vec<(Material, Part)>,
    pub(super) _looks: Option<Arc<Looks>>,
}

struct Drawn {
    shape: Shape,
    /// Its batch, and its pose in the world.
    batched: Option<(BatchId, Isometry3d)>,
}

#[derive(Default)]
struct Objects {
    all: HashMap<ObjectId, Drawn>,
    loners: Loners,
    /// Those that get their entities at the end of the frame.
    new_loners: Vec<ObjectId>,
    regions: Regions,
}

#[derive(SystemParam)]
pub(super) struct Scenery<'w, 's> {
    objects: Local<'s, Objects>,
    transforms: Query<'w, 's, (&'static Slot, &'static mut Transform)>,
    spawner: Spawner<'w, 's>,
}

impl Scenery<'_, '_> {
    pub(super) fn ids(&self) -> impl Iterator<Item = ObjectId> {
        self.objects.all.keys().copied()
    }

    /// One that is not at rest is drawn once it has been [moved](Self::move_to).
    pub(super) fn add(&mut self, id: ObjectId, shape: Shape, rest: Option<Isometry3d>) {
        self.objects.all.insert(id, Drawn { shape, batched: None });
        rest.into_iter().for_each(|pose| self.batch(id, pose));
    }

    pub(super) fn remove(&mut self, id: ObjectId) -> Option<Shape> {
        self.unbatch(id);
        self.spawner.despawn(self.objects.loners.remove(id));
        self.objects.all.remove(&id).map(|drawn| drawn.shape)
    }

    #[inline]
    pub(super) fn move_to(&mut self, id: ObjectId, pose: Isometry3d, is_at_rest: bool) {
        if self.objects.loners.place(id, pose, is_at_rest) {
            // The game's own things have no shape here, nor has a building that is still being cut.
            if !self.objects.all.contains_key(&id) {
                self.objects.loners.remove(id);
                return;
            }
            self.unbatch(id);
            self.objects.new_loners.push(id);
        }
        if is_at_rest {
            self.objects.regions.wait(id, pose);
        }
    }

    fn batch(&mut self, id: ObjectId, pose: Isometry3d) {
        let Objects { all, loners, regions, .. } = &mut *self.objects;
        self.spawner.despawn(loners.remove(id));
        if let Some(drawn) = all.get_mut(&id) {
            let vertices = drawn.shape.parts.iter().map(|(_, part)| part.vertices()).sum();
            drawn.batched = Some((regions.join(id, pose, vertices), pose));
        }
    }

    fn unbatch(&mut self, id: ObjectId) {
        if let Some((batch, _)) = self.objects.all.get_mut(&id).and_then(|drawn| drawn.batched.take()) {
            self.objects.regions.leave(id, batch);
        }
    }

    /// Ends a frame: batches what has waited long enough, and makes the meshes that have changed.
    pub(super) fn show(&mut self) {
        for id in self.objects.regions.next_frame() {
            self.objects.loners.resting_pose(id).into_iter().for_each(|pose| self.batch(id, pose));
        }
        let Objects { all, loners, new_loners, regions } = &mut *self.objects;
        loners.write_transforms(&mut self.transforms);
        let parts = |id: ObjectId| all.get(&id).map(|drawn| (&drawn.shape.parts[..], drawn.batched));

        let meshes = in_parallel(new_loners, LONERS_A_TASK, |&id| {
            join(parts(id).into_iter().map(|(parts, _)| (parts, Isometry3d::IDENTITY)))
        });
        for (id, meshes) in new_loners.drain(..).zip(meshes) {
            loners.show(id, |slot, pose| self.spawner.spawn(meshes, pose, slot));
        }

        let stale = regions.take_stale();
        let meshes = in_parallel(&stale, BATCHES_A_TASK, |&batch| {
            let inward = Isometry3d::from_translation(-batch.origin());
            join(regions.objects(batch).filter_map(parts).filter_map(|(parts, own)| Some((parts, inward * own?.1))))
        });
        for (batch, meshes) in stale.into_iter().zip(meshes) {
            let entities = self.spawner.spawn(meshes, Isometry3d::from_translation(batch.origin()), ());
            self.spawner.despawn(regions.rebuilt(batch, entities));
        }
    }
}

#[derive(SystemParam)]
struct Spawner<'w, 's> {
    meshes: ResMut<'w, Assets<Mesh>>,
    commands: Commands<'w, 's>,
}

impl Spawner<'_, '_> {
    fn spawn(&mut self, meshes: Vec<Joined>, pose: Isometry3d, more: impl Bundle + Copy) -> Entities {
        let spawn = |Joined { material, mesh, bounds }| {
            let look = (Mesh3d(self.meshes.add(mesh)), MeshMaterial3d(material));
            // Bevy would otherwise look at the bounds of every entity whenever any mesh is new.
            self.commands.spawn((RubbleMesh, look, Transform::from_isometry(pose), bounds, NoAutoAabb, more)).id()
        };
        meshes.into_iter().map(spawn).collect()
    }

    fn despawn(&mut self, entities: Entities) {
        entities.into_iter().for_each(|entity| _ = self.commands.get_entity(entity).map(|mut own| own.try_despawn()));
    }
}
