//! Moves the movers, frees the rubble in their way, and puts their weight on what is under them.

use glam::Vec3;
use rubble_rigid::Pose;
use rubble_sim::character::{Probe, Walker};
use rubble_sim::pieces::{Origin, Rubble};
use rubble_sim::query::SceneQuery;
use rubble_sim::settle::plough;
use rubble_sim::structure::{BodyRef, Fixture};
use rubble_sim::support::FootLoad;
use rubble_sim::{ShapeKey, SupportKey};

use crate::apply::{Applier, Done};
use crate::entities::{Entities, FixtureIndex, Mover};
use crate::limits::POSITION_M;
use crate::{Gait, Object};

/// A character pushes aside the loose things and the props that are lighter than this, and climbs all else.
const PUSHED_KG: f32 = 50.0;

/// Sends each mover on its way for the coming step. Characters go last, so that they can ride the others.
pub(crate) fn drive(applier: &mut Applier<'_>, entities: &mut Entities) -> Done {
    applier.physics.driven = false;
    applier.physics.rams.clear();
    let mut characters = Vec::new();
    for (&FixtureIndex(index), mover) in entities.world.query_mut::<(&FixtureIndex, &mut Mover)>() {
        let Some(&Fixture { pose, ram, .. }) = applier.structure.fixtures.get(index) else { continue };
        applier.physics.rams.extend(ram.map(|_| index));
        match mover.walker.filter(|_| mover.goal.is_none()) {
            Some(walker) => characters.push((index, walker)),
            None => send(index, mover.next_pose(pose, applier.config.step), applier)?,
        }
    }
    applier.physics.rams.sort_unstable();
    characters.sort_unstable_by_key(|character| character.0);
    characters.into_iter().try_for_each(|(index, walker)| walk(index, walker, applier, entities))
}

fn is_pushed(row: usize, rubble: &Rubble) -> bool {
    let is_light = (rubble.loose()..rubble.moving()).contains(&row);
    is_light || (rubble.mass_kg[row] < PUSHED_KG && (row < rubble.loose() || rubble.piece[row].origin == Origin::Prop))
}

fn walk(index: u32, (gait, mut walker): (Gait, Walker), applier: &mut Applier<'_>, entities: &mut Entities) -> Done {
    let step = applier.config.step;
    if let Some(Mover { course, velocity, .. }) = entities.mover_mut(index).filter(|mover| mover.course.until > 0) {
        walker.wish = velocity.with_y(0.0) * f32::from((course.from..course.until).contains(&step));
    }
    let to = applier.query(|query, _| {
        let &SceneQuery { structure, rubble, .. } = query;
        let is_solid = |key: ShapeKey| {
            key != ShapeKey::Fixture(index)
                && structure.body_ref(key, rubble).and_then(BodyRef::row).is_none_or(|row| !is_pushed(row, rubble))
                && Object::of(key, structure, rubble, entities).is_none_or(|object| gait.layers.has(&object))
        };
        let Fixture { form, pose, .. } = structure.fixtures.get(index)?;
        let (probe, edge) = (Probe { query, form, is_solid: &is_solid }, Vec3::splat(*POSITION_M.end() as f32));
        let start = probe.free(*pose);
        let next = walker.next_pose(start, &probe);
        Some(((start != *pose).then_some(start), Pose { position: next.position.clamp(-edge, edge), ..next }))
    });
    entities.mover_mut(index).into_iter().for_each(|mover| mover.walker = Some((gait, walker)));
    let Some((freed, to)) = to else { return Ok(()) };
    // At the speed of that jump it would fling all that is loose round it.
    freed.into_iter().for_each(|pose| teleport(index, pose, applier));
    send(index, to, applier)
}

fn send(index: u32, to: Pose, applier: &mut Applier<'_>) -> Done {
    let Some(&Fixture { pose: from, last_pose, body, walks, .. }) = applier.structure.fixtures.get(index) else {
        return Ok(());
    };
    let key = ShapeKey::Fixture(index);
    applier.structure.fixtures.shift(index, from, to);
    if to == from {
        // Once more, so that whoever draws it between two poses brings it to a stop.
        applier.journal.feed.shifted.extend((last_pose != from).then_some(key));
        return Ok(());
    }
    applier.physics.scene.drive(body, to);
    applier.physics.driven = true;
    applier.supports.release(SupportKey::Part(key));
    applier.query(|query, changes| plough(index, query, |row| !walks || is_pushed(row, query.rubble), changes));
    applier.apply_listed()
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
