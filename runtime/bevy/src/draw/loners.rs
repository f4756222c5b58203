//! The objects that are in no batch. Thousands move in a frame, so their poses lie close together.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use rubble::ObjectId;

use super::Entities;

/// Which pose an entity follows.
#[derive(Component, Clone, Copy)]
pub(super) struct Slot(u32);

#[derive(Clone, Copy)]
struct Placing {
    position: Vec3,
    rotation: [f32; 4],
    is_at_rest: bool,
    /// Whether its entities have yet to follow.
    has_moved: bool,
}

impl Placing {
    fn pose(&self) -> Isometry3d {
        Isometry3d::new(self.position, Quat::from_array(self.rotation))
    }
}

#[derive(Default)]
pub(super) struct Loners {
    slots: HashMap<ObjectId, Slot>,
    /// These two are by slot.
    placings: Vec<Placing>,
    entities: Vec<Entities>,
    free: Vec<Slot>,
    has_any_moved: bool,
}

impl Loners {
    /// Returns whether the object was no loner before.
    #[inline]
    pub(super) fn place(&mut self, id: ObjectId, pose: Isometry3d, is_at_rest: bool) -> bool {
        let placing =
            Placing { position: pose.translation.into(), rotation: pose.rotation.into(), is_at_rest, has_moved: true };
        let known = self.slots.get(&id).copied();
        let slot = known.unwrap_or_else(|| {
            let slot = self.free.pop().unwrap_or_else(|| {
                self.placings.push(placing);
                self.entities.push(Entities::new());
                Slot(self.placings.len() as u32 - 1)
            });
            *self.slots.entry(id).or_insert(slot)
        });
        (self.placings[slot.0 as usize], self.has_any_moved) = (placing, true);
        known.is_none()
    }

    pub(super) fn resting_pose(&self, id: ObjectId) -> Option<Isometry3d> {
        let placing = &self.placings[self.slots.get(&id)?.0 as usize];
        placing.is_at_rest.then(|| placing.pose())
    }

    /// Gives an object the entities that `spawn` makes for its slot and its pose.
    pub(super) fn show(&mut self, id: ObjectId, spawn: impl FnOnce(Slot, Isometry3d) -> Entities) {
        if let Some(&slot) = self.slots.get(&id) {
            self.entities[slot.0 as usize] = spawn(slot, self.placings[slot.0 as usize].pose());
        }
    }

    /// Forgets an object, and returns its entities.
    pub(super) fn remove(&mut self, id: ObjectId) -> Entities {
        let Some(slot) = self.slots.remove(&id) else { return Entities::new() };
        self.free.push(slot);
        std::mem::take(&mut self.entities[slot.0 as usize])
    }

    pub(super) fn write_transforms(&mut self, transforms: &mut Query<(&Slot, &mut Transform)>) {
        if !std::mem::take(&mut self.has_any_moved) {
            return;
        }
        transforms.iter_mut().for_each(|(slot, mut transform)| {
            if let Some(placing) = self.placings.get(slot.0 as usize).filter(|placing| placing.has_moved) {
                *transform = Transform::from_isometry(placing.pose());
            }
        });
        self.placings.iter_mut().for_each(|placing| placing.has_moved = false);
    }
}
