//! Which batch each object at rest is in.
//!
//! An object that leaves a batch has it rebuilt in the same frame, so batches are small. One that comes to rest waits,
//! so that many join at a time, and no frame has many join.

use std::collections::VecDeque;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use rubble::ObjectId;

use super::Entities;

const REGION_M: f32 = 16.0;
const BATCH_VERTICES: usize = 8_192;
const WAIT_FRAMES: u64 = 30;
/// The most regions, and the most waiting objects, that one frame batches.
const REGIONS_A_FRAME: usize = 2;
const OBJECTS_A_FRAME: usize = 128;

/// A region, and a place among its batches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct BatchId(IVec3, usize);

impl BatchId {
    /// Where the origin of its meshes is.
    pub(super) fn origin(self) -> Vec3 {
        self.0.as_vec3() * REGION_M
    }
}

#[derive(Default)]
struct Batch {
    /// Each with its vertices.
    objects: Vec<(ObjectId, usize)>,
    vertices: usize,
    entities: Entities,
    is_stale: bool,
}

#[derive(Default)]
pub(super) struct Regions {
    batches: HashMap<IVec3, Vec<Batch>>,
    stale: Vec<BatchId>,
    waiting: HashMap<IVec3, Vec<ObjectId>>,
    /// The regions that have objects waiting, each with the frame in which it is due.
    due: VecDeque<(u64, IVec3)>,
    frame: u64,
}

fn region_of(pose: Isometry3d) -> IVec3 {
    (pose.translation / REGION_M).floor().as_ivec3()
}

impl Regions {
    pub(super) fn join(&mut self, id: ObjectId, pose: Isometry3d, vertices: usize) -> BatchId {
        let batches = self.batches.entry(region_of(pose)).or_default();
        let has_room = |batch: &Batch| batch.objects.is_empty() || batch.vertices + vertices <= BATCH_VERTICES;
        // A batch with a little room is not worth rebuilding for that.
        let is_open = |batch: &Batch| has_room(batch) && (batch.is_stale || batch.vertices <= BATCH_VERTICES * 3 / 4);
        let place = batches.iter().position(is_open).unwrap_or_else(|| {
            batches.push(Batch::default());
            batches.len() - 1
        });
        let batch_id = BatchId(region_of(pose), place);
        if let Some(batch) = self.touch(batch_id) {
            batch.objects.push((id, vertices));
            batch.vertices += vertices;
        }
        batch_id
    }

    pub(super) fn leave(&mut self, id: ObjectId, batch_id: BatchId) {
        if let Some(batch) = self.touch(batch_id)
            && let Some(place) = batch.objects.iter().position(|own| own.0 == id)
        {
            batch.vertices -= batch.objects.swap_remove(place).1;
        }
    }

    fn touch(&mut self, id: BatchId) -> Option<&mut Batch> {
        let batch = self.batches.get_mut(&id.0)?.get_mut(id.1)?;
        self.stale.extend((!std::mem::replace(&mut batch.is_stale, true)).then_some(id));
        Some(batch)
    }

    /// Has an object that has come to rest wait for its turn to join.
    pub(super) fn wait(&mut self, id: ObjectId, pose: Isometry3d) {
        let waiting = self.waiting.entry(region_of(pose)).or_default();
        self.due.extend(waiting.is_empty().then_some((self.frame + WAIT_FRAMES, region_of(pose))));
        waiting.push(id);
    }

    /// Counts a frame, and gives the objects whose turn it is. They may have moved or gone since they began to wait.
    pub(super) fn next_frame(&mut self) -> Vec<ObjectId> {
        self.frame += 1;
        let mut turns = Vec::new();
        for _ in 0..REGIONS_A_FRAME {
            let Some(&(_, region)) = self.due.front().filter(|due| due.0 <= self.frame) else { break };
            let waiting = self.waiting.entry(region).or_default();
            turns.extend(waiting.drain(..waiting.len().min(OBJECTS_A_FRAME - turns.len())));
            if waiting.is_empty() {
                self.waiting.remove(&region);
                self.due.pop_front();
            }
        }
        turns
    }

    /// The batches that have changed. Each must be [rebuilt](Self::rebuilt).
    pub(super) fn take_stale(&mut self) -> Vec<BatchId> {
        std::mem::take(&mut self.stale)
    }

    pub(super) fn objects(&self, id: BatchId) -> impl Iterator<Item = ObjectId> {
        let batch = self.batches.get(&id.0).and_then(|batches| batches.get(id.1));
        batch.into_iter().flat_map(|batch| &batch.objects).map(|own| own.0)
    }

    /// Gives a batch its new entities, and returns its old ones.
    pub(super) fn rebuilt(&mut self, id: BatchId, mut entities: Entities) -> Entities {
        let Some(batches) = self.batches.get_mut(&id.0) else { return entities };
        batches[id.1].is_stale = false;
        std::mem::swap(&mut batches[id.1].entities, &mut entities);
        if batches.iter().all(|batch| batch.objects.is_empty() && !batch.is_stale) {
            self.batches.remove(&id.0);
        }
        entities
    }
}
