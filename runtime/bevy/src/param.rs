//! Queries and weapons, in Bevy's types.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use rubble::{Body, Error, Object, ObjectId, Projectile};

use crate::convert::placed;
use crate::{BuildingHandle, ObjectHandle, ObjectRef, Simulation, ToBevy};

/// Asks what is where, and damages it. Queries see the last step, and weapons act in the next.
#[derive(SystemParam)]
pub struct Rubble<'w, 's> {
    /// The runtime's world, for all else.
    pub simulation: ResMut<'w, Simulation>,
    objects: Query<'w, 's, &'static ObjectHandle>,
    buildings: Query<'w, 's, &'static BuildingHandle>,
}

/// Where a ray or a shape first met something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// What it met; none for the flat ground.
    pub object: Option<ObjectRef>,
    /// The point that was hit.
    pub point: Vec3,
    /// Out of the surface, toward where it came from.
    pub normal: Vec3,
    /// How far it had come; zero if it began inside.
    pub distance_m: f32,
}

impl Rubble<'_, '_> {
    /// The first thing that a ray meets within `reach_m`, but for the entities that are `excluded`.
    pub fn cast_ray(&self, ray: Ray3d, reach_m: f32, excluded: &[Entity]) -> Result<Option<Hit>, Error> {
        let keep = self.all_but(excluded);
        Ok(self.hit(self.simulation.raycast(ray.origin.to_array(), ray.direction.to_array(), reach_m, keep)?))
    }

    /// As [`Self::cast_ray`], for a body that moves from a pose without turning.
    pub fn cast_shape(
        &self,
        body: &Body,
        from: impl Into<Isometry3d>,
        direction: Dir3,
        reach_m: f32,
        excluded: &[Entity],
    ) -> Result<Option<Hit>, Error> {
        let body = placed(body, from.into());
        Ok(self.hit(self.simulation.sweep(&body, direction.to_array(), reach_m, self.all_but(excluded))?))
    }

    /// All that a body would overlap at a pose.
    pub fn overlap(&self, body: &Body, at: impl Into<Isometry3d>) -> Result<Vec<ObjectRef>, Error> {
        let ids = self.simulation.overlap(&placed(body, at.into()))?;
        Ok(ids.into_iter().map(|id| self.simulation.identify(id)).collect())
    }

    /// Fires a rifle's bullet, which has about 840 m/s. For any other, give [`rubble::World::fire`] a [`Projectile`].
    pub fn fire(&mut self, ray: Ray3d, speed_m_s: f32) -> Result<(), Error> {
        self.simulation.fire(&Projectile::new(ray.origin.to_array(), (ray.direction * speed_m_s).to_array()))
    }

    /// Damages or holes members and throws pieces: see [`rubble::World::blast`].
    pub fn blast(&mut self, center: Vec3, reach_m: f32, speed_m_s: f32) -> Result<(), Error> {
        self.simulation.blast(center.to_array(), reach_m, speed_m_s)
    }

    /// Destroys the members in reach after `delay_s`: see [`rubble::World::charge`].
    pub fn charge(&mut self, center: Vec3, reach_m: f32, speed_m_s: f32, delay_s: f32) -> Result<(), Error> {
        self.simulation.charge(center.to_array(), reach_m, speed_m_s, delay_s)
    }

    /// Takes a share of their strength from the members in reach: see [`rubble::World::damage`].
    pub fn damage(&mut self, center: Vec3, reach_m: f32, share: f32) -> Result<(), Error> {
        self.simulation.damage(center.to_array(), reach_m, share)
    }

    /// Lays charges all over the foot of a [`Destructible`](crate::Destructible), to go off after `delay_s`.
    pub fn demolish(&mut self, building: Entity, delay_s: f32) -> Result<(), Error> {
        let handle = self.buildings.get(building).map_err(|_| unknown(building, "building"))?;
        self.simulation.demolish(handle.id(), delay_s)
    }

    /// Gives a [`Prop`](crate::Prop) an impulse at a point of the world.
    pub fn push(&mut self, prop: Entity, impulse_n_s: Vec3, point: Vec3) -> Result<(), Error> {
        let id = self.id(prop)?;
        self.simulation.push(id, impulse_n_s.to_array(), point.to_array())
    }

    /// Sets the velocity and the spin of a [`Prop`](crate::Prop), or the velocity that a [`Mover`](crate::Mover) keeps.
    pub fn set_motion(&mut self, entity: Entity, velocity: Vec3, spin: Vec3) -> Result<(), Error> {
        let id = self.id(entity)?;
        self.simulation.set_motion(id, velocity.to_array(), spin.to_array())
    }

    fn id(&self, entity: Entity) -> Result<ObjectId, Error> {
        self.objects.get(entity).map(ObjectHandle::id).map_err(|_| unknown(entity, "object"))
    }

    fn all_but(&self, excluded: &[Entity]) -> impl FnMut(&Object) -> bool {
        |object| self.simulation.identify(object.id).entity.is_none_or(|entity| !excluded.contains(&entity))
    }

    fn hit(&self, hit: Option<rubble::Hit>) -> Option<Hit> {
        hit.map(|rubble::Hit { object, point, normal, distance_m, .. }| Hit {
            object: object.map(|id| self.simulation.identify(id)),
            point: point.to_bevy(),
            normal: normal.to_bevy(),
            distance_m,
        })
    }
}

fn unknown(entity: Entity, what: &str) -> Error {
    Error::Stale(format!("{entity} has no {what} in the simulation: it is of another kind, or has not been added yet"))
}
