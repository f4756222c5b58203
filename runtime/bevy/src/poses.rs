//! Shares the `Transform` of a prop or a mover between the game, the simulation and the frames between steps.
//!
//! In the fixed schedules it is the true pose, and outside them an interpolated one. A pose that the plug-in did not write
//! is the game's, and moves the object.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::convert::pose_of;
use crate::messages::Failure;
use crate::{Character, Mover, ObjectHandle, Simulation, ToRubble};

/// Where entities are in the world now. Their `GlobalTransform`s are a frame old.
#[derive(SystemParam)]
pub(crate) struct Hierarchy<'w, 's> {
    transforms: Query<'w, 's, &'static mut Transform>,
    parents: Query<'w, 's, &'static ChildOf>,
}

impl Hierarchy<'_, '_> {
    pub(crate) fn global(&self, entity: Entity) -> Transform {
        let own = self.transforms.get(entity).copied().unwrap_or_default();
        self.parents.get(entity).map_or(own, |parent| self.global(parent.parent()) * own)
    }

    pub(crate) fn pose(&self, entity: Entity) -> Isometry3d {
        self.global(entity).to_isometry()
    }

    /// A character's rotation is left to the game.
    fn put(&mut self, entity: Entity, pose: Isometry3d, turns: bool) {
        let global = Transform::from_isometry(pose);
        let above = self.parents.get(entity).map(|parent| GlobalTransform::from(self.global(parent.parent())));
        let local = above.map_or(global, |above| GlobalTransform::from(global).reparented_to(&above));
        if let Ok(mut own) = self.transforms.get_mut(entity) {
            let rotation = if turns { local.rotation } else { own.rotation };
            own.set_if_neq(Transform { translation: local.translation, rotation, scale: own.scale });
        }
    }
}

/// The poses of an entity, in the world.
#[derive(Component)]
pub(crate) struct Poses {
    /// The entity's pose in the frame of its object, which for a prop is at its centre of mass.
    offset: Isometry3d,
    /// Before and after the last step.
    last: Isometry3d,
    now: Isometry3d,
    /// What its `Transform` said when the plug-in last saw or wrote it.
    known: Isometry3d,
    /// Whether the game moved it outside the fixed schedules. Such a game has made the motion smooth by itself.
    moves_by_frame: bool,
}

impl Poses {
    pub(crate) fn new(pose: Isometry3d, object: &rubble::Object) -> Self {
        Self { offset: pose_of(object).inverse() * pose, last: pose, now: pose, known: pose, moves_by_frame: false }
    }

    fn is_known(&self, pose: Isometry3d, turns: bool) -> bool {
        pose.translation == self.known.translation && (!turns || pose.rotation == self.known.rotation)
    }

    fn write(&mut self, entity: Entity, pose: Isometry3d, turns: bool, hierarchy: &mut Hierarchy) {
        if !self.is_known(pose, turns) {
            hierarchy.put(entity, pose, turns);
            self.known = hierarchy.pose(entity);
        }
    }
}

type Posed<'w, 's> = Query<'w, 's, (Entity, &'static mut Poses, Has<Character>)>;

pub(crate) fn restore(mut posed: Posed, mut hierarchy: Hierarchy) {
    for (entity, mut poses, is_character) in &mut posed {
        poses.moves_by_frame = !poses.is_known(hierarchy.pose(entity), !is_character);
        if !poses.moves_by_frame {
            let now = poses.now;
            poses.write(entity, now, !is_character, &mut hierarchy);
        }
    }
}

/// Drives the movers that the game has moved, and teleports the props and the characters.
pub(crate) fn send(
    mut posed: Posed,
    handles: Query<(&ObjectHandle, Has<Mover>)>,
    hierarchy: Hierarchy,
    mut simulation: ResMut<Simulation>,
    mut failures: MessageWriter<Failure>,
) {
    for (entity, mut poses, is_character) in &mut posed {
        let pose = hierarchy.pose(entity);
        let Some((handle, is_mover)) = handles.get(entity).ok().filter(|_| !poses.is_known(pose, !is_character)) else {
            continue;
        };
        let own = Isometry3d { rotation: if is_character { poses.now.rotation } else { pose.rotation }, ..pose };
        let goal = own * poses.offset.inverse();
        let (position, rotation) = (goal.translation.to_array(), goal.rotation.normalize().to_rubble());
        poses.known = pose;
        let outcome = if is_mover && !is_character {
            simulation.drive(handle.id(), position, rotation)
        } else {
            simulation.teleport(handle.id(), position, rotation).map(|()| poses.now = own)
        };
        if let Err(error) = outcome {
            failures.write(Failure::logged(Some(entity), error));
        }
    }
}

pub(crate) fn read(
    mut posed: Posed,
    handles: Query<&ObjectHandle>,
    mut hierarchy: Hierarchy,
    simulation: Res<Simulation>,
) {
    for (entity, mut poses, is_character) in &mut posed {
        let Some(object) = handles.get(entity).ok().and_then(|handle| simulation.object(handle.id()).ok()) else {
            continue;
        };
        let now = pose_of(&object) * poses.offset;
        (poses.last, poses.now) = (if simulation.is_fresh { now } else { poses.now }, now);
        poses.write(entity, now, !is_character, &mut hierarchy);
    }
}

pub(crate) fn interpolate(
    mut posed: Posed,
    mut hierarchy: Hierarchy,
    simulation: Res<Simulation>,
    clock: Res<Time<Fixed>>,
) {
    let share = simulation.between_steps(&clock);
    for (entity, mut poses, is_character) in &mut posed {
        let Poses { last, now, moves_by_frame, .. } = *poses;
        if last != now && !moves_by_frame && poses.is_known(hierarchy.pose(entity), !is_character) {
            let (position, rotation) =
                (last.translation.lerp(now.translation, share), last.rotation.slerp(now.rotation, share));
            poses.write(entity, Isometry3d::new(position, rotation), !is_character, &mut hierarchy);
        }
    }
}
