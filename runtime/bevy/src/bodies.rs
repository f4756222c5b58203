//! The components for a game's own things. The game draws these itself.
//!
//! A `Body` is placed by its entity's `Transform`, and is not scaled by it. Inserting the component again replaces the object.

use bevy::prelude::*;
use rubble::{Body, Error, Gait, ObjectId, Terrain};

use crate::convert::placed;
use crate::messages::Failure;
use crate::poses::{Hierarchy, Poses};
use crate::{Simulation, ToBevy};

/// A loose thing, which falls, weighs, hits and freezes as rubble does. Changing its `Transform` teleports it.
#[derive(Component, Clone, Debug)]
#[component(immutable)]
#[require(Transform)]
pub struct Prop(pub Body);

/// Something fixed that never breaks. It stays where it was spawned.
#[derive(Component, Clone, Debug)]
#[component(immutable)]
#[require(Transform)]
pub struct Obstacle(pub Body);

/// A heightfield or a triangle mesh. It stays where it was spawned, and cannot be turned or scaled.
#[derive(Component, Clone, Debug)]
#[component(immutable)]
#[require(Transform)]
pub struct Ground(pub Terrain);

/// A vehicle or a lift, which is driven to wherever the game puts its `Transform`. Until then it keeps its body's velocity.
#[derive(Component, Clone, Debug)]
#[component(immutable)]
#[require(Transform)]
pub struct Mover {
    body: Body,
    strength_n: Option<f32>,
}

impl Mover {
    /// A mover that nothing stops.
    pub fn new(body: Body) -> Self {
        Self { body, strength_n: None }
    }

    /// Has one whose body has a mass ram buildings: see [`rubble::World::set_strength`].
    #[must_use]
    pub fn strength_n(self, strength_n: f32) -> Self {
        Self { strength_n: Some(strength_n), ..self }
    }
}

/// Makes a [`Mover`] walk, fall and climb. Changing its translation teleports it, and its rotation is the game's own.
///
/// If the entity has no mover, it gets a capsule of 1.8 m and 80 kg.
#[derive(Component, Clone, Debug, Default)]
#[require(Mover = Mover::new(Body::capsule(0.3, 1.8).mass_kg(80.0)))]
pub struct Character {
    /// The level velocity that it tries to keep. An upward part is a jump, which the next step takes away.
    pub velocity: Vec3,
    /// How it walks.
    pub gait: Gait,
    /// The velocity and the gait that the simulation has.
    sent: Option<(Vec3, Gait)>,
    ground_normal: Option<Vec3>,
}

impl Character {
    /// One that stands still.
    pub fn new(gait: Gait) -> Self {
        Self { gait, ..default() }
    }

    /// Out of the surface that it stands on; none in the air.
    pub fn ground_normal(&self) -> Option<Vec3> {
        self.ground_normal
    }
}

/// The object of a prop, an obstacle, a mover or ground. The plug-in inserts it in the entity's first step.
#[derive(Component, Debug)]
#[component(immutable, clone_behavior = Ignore)]
pub struct ObjectHandle(ObjectId);

impl ObjectHandle {
    /// Its id in the [`Simulation`].
    pub fn id(&self) -> ObjectId {
        self.0
    }
}

/// The simulation would not take this entity's body.
#[derive(Component)]
pub(crate) struct Refused;

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(|discard: On<Discard, (Prop, Obstacle, Ground, Mover)>, mut commands: Commands| {
        commands.entity(discard.entity).try_remove::<(ObjectHandle, Poses, Refused)>();
    });
    app.add_observer(
        |discard: On<Discard, ObjectHandle>, handles: Query<&ObjectHandle>, mut own: ResMut<Simulation>| {
            let linked = handles.get(discard.entity).ok().map(ObjectHandle::id);
            let id = linked.filter(|id| own.objects.get(id) == Some(&discard.entity));
            own.orphans.objects.extend(id);
            id.and_then(|id| own.objects.remove(&id));
        },
    );
    app.add_observer(|remove: On<Remove, Character>, movers: Query<&Mover>, mut commands: Commands| {
        // A mover cannot unlearn its gait, so it is made anew.
        if let Ok(mover) = movers.get(remove.entity) {
            commands.entity(remove.entity).try_insert(mover.clone());
        }
    });
}

type Kinds<'a> = (Option<&'a Ground>, Option<&'a Obstacle>, Option<&'a Mover>, Option<&'a Prop>);
type AnyKind = AnyOf<(&'static Ground, &'static Obstacle, &'static Mover, &'static Prop)>;
type Unseen = (Without<ObjectHandle>, Without<Refused>);

fn add_object(world: &mut rubble::World, kinds: Kinds, transform: Transform) -> Result<ObjectId, Error> {
    let (pose, refuse) = (transform.to_isometry(), |cause: &str| Err(Error::Input(cause.to_owned())));
    match kinds {
        (Some(Ground(terrain)), None, None, None) => {
            if !(transform.rotation.is_near_identity() && transform.scale.abs_diff_eq(Vec3::ONE, 1e-5)) {
                return refuse("`Ground` cannot be turned or scaled: do that to its heights or its vertices");
            }
            world.add_terrain(&terrain.clone().at(transform.translation.to_array()))
        }
        (None, Some(Obstacle(body)), None, None) => world.add_obstacle(&placed(body, pose)),
        (None, None, Some(Mover { body, strength_n }), None) => {
            let id = world.add_mover(&placed(body, pose))?;
            let strengthened = strength_n.iter().try_for_each(|&strength_n| world.set_strength(id, strength_n));
            strengthened.map(|()| id).inspect_err(|_| _ = world.remove(id))
        }
        (None, None, None, Some(Prop(body))) => world.add_prop(&placed(body, pose)),
        _ => refuse("an entity can be only one of `Ground`, `Obstacle`, `Mover` and `Prop`"),
    }
}

pub(crate) fn add(
    new: Query<(Entity, AnyKind), Unseen>,
    hierarchy: Hierarchy,
    mut simulation: ResMut<Simulation>,
    mut failures: MessageWriter<Failure>,
    mut commands: Commands,
) {
    for (entity, kinds @ (_, _, mover, prop)) in &new {
        let transform = hierarchy.global(entity);
        match add_object(&mut simulation, kinds, transform).and_then(|id| simulation.object(id)) {
            Ok(object) => {
                simulation.objects.insert(object.id, entity);
                let poses = Poses::new(transform.to_isometry(), &object);
                commands
                    .entity(entity)
                    .insert(ObjectHandle(object.id))
                    .insert_if(poses, || mover.is_some() || prop.is_some());
            }
            Err(error) => {
                failures.write(Failure::logged(Some(entity), error));
                commands.entity(entity).insert(Refused);
            }
        }
    }
}

pub(crate) fn steer(
    mut characters: Query<(Entity, &mut Character, Ref<ObjectHandle>)>,
    mut simulation: ResMut<Simulation>,
    mut failures: MessageWriter<Failure>,
) {
    for (entity, mut character, handle) in &mut characters {
        let Character { velocity, gait, sent, .. } = *character;
        let sent = sent.filter(|_| !handle.is_changed() && !simulation.is_fresh);
        if sent == Some((velocity, gait)) {
            continue;
        }
        let taught = if sent.is_some_and(|sent| sent.1 == gait) { Ok(()) } else { simulation.set_gait(handle.0, gait) };
        if let Err(error) = taught.and_then(|()| simulation.walk(handle.0, velocity.to_array())) {
            failures.write(Failure::logged(Some(entity), error));
        }
        character.velocity.y = 0.0;
        character.sent = Some((character.velocity, gait));
    }
}

pub(crate) fn read_stances(mut characters: Query<(&mut Character, &ObjectHandle)>, simulation: Res<Simulation>) {
    for (character, handle) in &mut characters {
        let normal = simulation.stance(handle.0).ok().filter(|stance| stance.grounded).map(|own| own.normal.to_bevy());
        character.map_unchanged(|own| &mut own.ground_normal).set_if_neq(normal);
    }
}
