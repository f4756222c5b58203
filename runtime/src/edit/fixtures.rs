//! Adds terrain, obstacles and movers to the world, and takes them away.

use rubble_physx::{Part, Pose};
use rubble_sim::Thing;
use rubble_sim::structure::Fixture;
use rubble_sim::weight::Support;

use super::Edit;
use crate::entities::Mover;
use crate::names::Bearer;
use crate::spec::FixtureSpec;
use crate::{Error, ObjectId, limits};

impl Edit<'_> {
    /// Returns its index.
    pub(super) fn fix(&mut self, spec: &FixtureSpec) -> Result<u32, Error> {
        let ([name, material], index) = (spec.name_and_material(), self.structure.fixtures.next_index);
        limits::check_count("obstacles, movers and terrains", self.entities.fixtures.len() + 1, limits::FIXTURES)
            .and(limits::check_count("of those so far", index as usize, i32::MAX as usize))
            .and(self.check_free(name))
            .map_err(Error::Input)?;
        let material = self.entities.materials.named(material).map_err(Error::Input)?;
        let (form, pose) = spec.form_and_pose().map_err(Error::Input)?;

        let (thing, moves, scene) =
            (Thing::Fixture(index), matches!(spec, FixtureSpec::Mover(..)), &mut self.physics.scene);
        let part =
            Part { geometry: form.geometry(), pose: Pose::default(), friction: material.friction, tag: thing.tag() };
        let body = if moves { scene.add_driven(pose, [part]) } else { scene.add_fixed(pose, [part]) }?;
        self.structure.fixtures.add(Fixture { form, pose, last_pose: pose, material, body, moves });
        let entity = match *spec {
            FixtureSpec::Mover(ref body, course) => {
                let mass_kg = body.mass_kg.map(|kg| kg as f32);
                let mover = Mover { fixture: index, velocity: body.velocity, course, goal: None, mass_kg };
                self.entities.world.spawn((spec.clone(), mover))
            }
            _ => self.entities.world.spawn((spec.clone(),)),
        };
        self.entities.fixtures.insert(index, entity);
        self.entities.materials.note_use(&material);
        name.into_iter().for_each(|name| self.entities.name(name, Bearer::Thing(thing)));
        self.journal.news.added.push(ObjectId::of(thing));
        Ok(index)
    }

    pub(super) fn unfix(&mut self, index: u32) {
        let (Some(fixture), thing) = (self.structure.fixtures.remove(index), Thing::Fixture(index)) else { return };
        self.entities.fixtures.remove(&index).into_iter().for_each(|entity| _ = self.entities.world.despawn(entity));
        self.entities.names.forget(Bearer::Thing(thing));
        self.physics.scene.remove(fixture.body);
        self.journal.news.removed.push(ObjectId::of(thing));
        self.release(Support::Part(thing));
        self.supports.forget_part(thing);
    }

    /// The name of a building that is anchored on a thing.
    pub(super) fn standing_on(&self, thing: Thing) -> Option<String> {
        let Thing::Fixture(fixture) = thing else { return None };
        let mut buildings = self.structure.buildings.iter();
        let (index, _) = buildings.find(|(_, building)| building.terrains.contains(&fixture) && building.stands())?;
        self.entities.names.of(Bearer::Building(index)).map(Into::into)
    }
}
