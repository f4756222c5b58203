//! Moves the movers, frees the rubble in their way, and puts their weight on what is under them.

use rubble_rigid::Pose;
use rubble_sim::settle::plough;
use rubble_sim::structure::Fixture;
use rubble_sim::support::FootLoad;
use rubble_sim::{ShapeKey, SupportKey};

use crate::apply::{Applier, Done};
use crate::entities::{Entities, FixtureIndex, Mover};

/// Sends each mover on its way for the coming step.
pub(crate) fn drive(applier: &mut Applier<'_>, entities: &mut Entities) -> Done {
    applier.physics.driven = false;
    for (&FixtureIndex(index), mover) in entities.world.query_mut::<(&FixtureIndex, &mut Mover)>() {
        let Some(&Fixture { pose: from, last_pose, body, .. }) = applier.structure.fixtures.get(index) else {
            continue;
        };
        let (to, key) = (mover.next_pose(from, applier.config.step), ShapeKey::Fixture(index));
        applier.structure.fixtures.shift(index, from, to);
        if to == from {
            // Once more, so that whoever draws it between two poses brings it to a stop.
            applier.journal.feed.shifted.extend((last_pose != from).then_some(key));
            continue;
        }
        applier.physics.scene.drive(body, to);
        applier.physics.driven = true;
        applier.supports.release(SupportKey::Part(key));
        applier.query(|query, changes| plough(index, query, changes));
        applier.apply_listed()?;
    }
    Ok(())
}

pub(crate) fn teleport(index: u32, pose: Pose, applier: &mut Applier<'_>) {
    applier.structure.fixtures.shift(index, pose, pose);
    applier
        .structure
        .fixtures
        .get(index)
        .into_iter()
        .for_each(|mover| applier.physics.scene.teleport(mover.body, pose));
    applier.journal.feed.shifted.push(ShapeKey::Fixture(index));
    applier.supports.release(SupportKey::Part(ShapeKey::Fixture(index)));
}

/// `loads` is only scratch space.
pub(crate) fn weigh(applier: &mut Applier<'_>, entities: &mut Entities, loads: &mut Vec<FootLoad>) {
    let config = applier.config;
    loads.clear();
    for (&FixtureIndex(index), mover) in entities.world.query_mut::<(&FixtureIndex, &Mover)>() {
        if let Some(mass_kg) = mover.mass_kg {
            applier.query(|query, _| FootLoad::of_mover(index, mass_kg, query, &config.rules, loads));
        }
    }
    applier.supports.set_foot_loads(loads, applier.structure, applier.rubble, config.weight);
}
