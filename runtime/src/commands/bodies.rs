//! Carries out the inputs that join a game's bodies, and that set how they move and what they bear.

use glam::Vec3;
use rubble_rigid::Motion;
use rubble_sim::ShapeKey;
use rubble_sim::change::Change;
use rubble_sim::character::Walker;
use rubble_sim::structure::{BodyRef, Ram};

use super::inputs::{Made, body_of, mover};
use crate::apply::{Applier, Done};
use crate::entities::Entities;
use crate::names::NameOwner;
use crate::{Error, Gait, Joint, Layers, ObjectId, limits};

pub(super) fn join(spec: &Joint, applier: &mut Applier<'_>, entities: &Entities) -> Result<Made, Error> {
    let [a, b] = [0, 1].map(|side| {
        let named = spec.names[side].as_ref().map(|name| match entities.names.owner(name) {
            Some(NameOwner::Shape(key)) => Ok(ObjectId::of(key)),
            _ => Err(Error::Input(format!("nothing is named `{name}`"))),
        });
        let object = named.transpose()?.or(spec.objects[side]);
        object.map_or(Ok(ShapeKey::Ground), |id| body_of(id, applier).map(|_| id.key()))
    });
    let (keys, [first, second]) = ([a?, b?], spec.ends());
    limits::require(keys[0] != keys[1], || "a joint's ends must be on two different things".to_owned())
        .and(limits::check_count("joints", applier.physics.joints.all.len() + 1, limits::JOINTS))
        .map_err(Error::Input)?;
    let [strength_n, strength_nm] = [spec.strength_n, spec.strength_nm].map(|strength| strength.unwrap_or(f32::MAX));
    let joint = rubble_sim::joint::Joint { freedom: spec.freedom(), strength_n, strength_nm, force_n: Vec3::ZERO };
    let made = applier.add_joint(joint, [(keys[0], first), (keys[1], second)]);
    made.ok_or_else(|| Error::Internal("a joint's end is nowhere".to_owned()))
}

pub(crate) fn set_strength(id: ObjectId, strength_n: f32, applier: &mut Applier<'_>, entities: &mut Entities) -> Done {
    let (index, mover) = mover(id, "only a mover can be given a strength", applier, entities)?;
    let kg = mover.mass_kg.ok_or_else(|| Error::Input("a mover needs a `mass_kg` to have a strength".to_owned()))?;
    applier.structure.fixtures.get_mut(index).into_iter().for_each(|own| own.ram = Some(Ram { kg, strength_n }));
    Ok(())
}

pub(crate) fn set_gait(id: ObjectId, gait: Gait, applier: &mut Applier<'_>, entities: &mut Entities) -> Done {
    let (index, mover) = mover(id, "only a mover can be a character", applier, entities)?;
    let (wish, drift, ground) = mover.walker.map(|(_, own)| (own.wish, own.drift, own.ground)).unwrap_or_default();
    let slope_cosine = gait.slope_deg.to_radians().cos();
    mover.walker = Some((gait, Walker { step_m: gait.step_m, slope_cosine, wish, drift, ground }));
    applier.structure.fixtures.get_mut(index).into_iter().for_each(|own| own.walks = true);
    Ok(())
}

pub(super) fn walk(id: ObjectId, velocity: Vec3, applier: &mut Applier<'_>, entities: &mut Entities) -> Done {
    let (_, mover) = mover(id, "only a character can walk", applier, entities)?;
    let (_, walker) = mover.walker.as_mut().ok_or_else(|| Error::Input(format!("{id:?} needs a gait to walk")))?;
    // A jump waits for its step, however many frames come first.
    walker.wish = velocity.with_y(velocity.y.max(walker.wish.y));
    (mover.course.from, mover.course.until) = (0, 0);
    Ok(())
}

pub(super) fn set_motion(id: ObjectId, motion: Motion, applier: &mut Applier<'_>, entities: &mut Entities) -> Done {
    let BodyRef::Piece(piece, row) = body_of(id, applier)? else {
        let (_, mover) = mover(id, "only a prop, rubble or a mover can be set moving", applier, entities)?;
        (mover.velocity, mover.goal, mover.course.from, mover.course.until) = (motion.velocity, None, 0, u64::MAX);
        return Ok(());
    };
    let now = applier.rubble.motion[row];
    let added = Motion { velocity: motion.velocity - now.velocity, spin: motion.spin - now.spin };
    applier.rubble.thrown_step[row] = applier.config.step + 1;
    applier.changes.extend([Change::Thaw(piece), Change::AddBody(piece), Change::Push(piece, added)]);
    Ok(())
}

pub(crate) fn set_layers(id: ObjectId, layers: Layers, applier: &Applier<'_>, entities: &mut Entities) -> Done {
    let is_prop = body_of(id, applier)?.piece().is_some_and(|piece| entities.is_prop(piece));
    if !is_prop && !matches!(id.key(), ShapeKey::Fixture(_)) {
        return Err(Error::Input(format!(
            "only a prop, a mover, an obstacle or terrain can change layers, and {id:?} is none"
        )));
    }
    entities.layers.insert(id, layers);
    Ok(())
}
