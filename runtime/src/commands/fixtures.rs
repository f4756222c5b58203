//! Adds terrain, obstacles and movers to the world, and takes them away.

use rubble_physx::Part;
use rubble_rigid::Pose;
use rubble_sim::ShapeKey;
use rubble_sim::structure::Fixture;

use crate::apply::Applier;
use crate::entities::Entities;
use crate::journal::Journal;
use crate::names::NameOwner;
use crate::physics::parts::geometry;
use crate::spec::FixtureSpec;
use crate::{Error, ObjectId, limits};

/// Returns its index.
pub(crate) fn add(spec: &FixtureSpec, applier: &mut Applier<'_>, entities: &mut Entities) -> Result<u32, Error> {
    let (fixtures, scene) = (&mut applier.structure.fixtures, &mut applier.physics.scene);
    let ([name, material], index) = (spec.name_and_material(), fixtures.next_index);
    limits::check_count("obstacles, movers and terrains", fixtures.iter().len() + 1, limits::FIXTURES)
        .and(limits::check_count("of those so far", index as usize, i32::MAX as usize))
        .and(entities.check_free(name, applier.rubble))
        .map_err(Error::Input)?;
    let material = entities.materials.named(material).map_err(Error::Input)?;
    let (form, pose) = spec.form_and_pose().map_err(Error::Input)?;

    let (key, moves) = (ShapeKey::Fixture(index), matches!(spec, FixtureSpec::Mover(..)));
    let part = Part { geometry: geometry(&form), pose: Pose::default(), friction: material.friction, tag: key.tag() };
    let body = if moves { scene.add_driven(pose, [part]) } else { scene.add_fixed(pose, [part]) }?;
    let fixture = Fixture { form, pose, last_pose: pose, material, body, moves, ram: None, walks: false };
    mark_region(&fixture, applier.journal);
    fixtures.add(fixture);
    entities.add_fixture(index, spec.clone());
    entities.materials.note_use(&material);
    name.into_iter().for_each(|name| entities.name(name, NameOwner::Shape(key)));
    applier.journal.feed.added.push(ObjectId::of(key));
    Ok(index)
}

pub(super) fn remove(index: u32, applier: &mut Applier<'_>, entities: &mut Entities) {
    let (Some(fixture), key) = (applier.structure.fixtures.remove(index), ShapeKey::Fixture(index)) else { return };
    entities.remove_fixture(index);
    mark_region(&fixture, applier.journal);
    applier.journal.heritage.data.remove(&ObjectId::of(key));
    applier.physics.scene.remove(fixture.body);
    applier.journal.feed.removed.push(ObjectId::of(key));
    applier.supports.remove_part(key);
}

/// Notes for navmeshes that a fixture comes or goes, unless it is a mover.
fn mark_region(fixture: &Fixture, journal: &mut Journal) {
    let outline = (!fixture.moves).then(|| fixture.outline());
    outline.into_iter().for_each(|outline| journal.feed.regions.add(outline.pose.position, outline.bounds()));
}
