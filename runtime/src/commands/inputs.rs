//! Carries out checked inputs between steps. One that is refused has changed nothing.

use glam::Vec3;
use rubble_jobs::Pool;
use rubble_rigid::{Motion, Pose};
use rubble_sim::change::Change;
use rubble_sim::pieces::{Origin, Rubble};
use rubble_sim::statics::LoadGraphs;
use rubble_sim::structure::BodyRef;
use rubble_sim::{MemberId, PieceId, ShapeKey, SupportKey};

use super::{bodies, buildings, fixtures, movers, remove_namesakes, spawn};
use crate::apply::{Applier, Done};
use crate::entities::{Entities, Mover, Watched};
use crate::heritage::JOINT_ENDS;
use crate::limits::{self, Checked};
use crate::names::NameOwner;
use crate::schedule::Schedule;
use crate::spec::{Command, Input, unit};
use crate::{Error, ObjectId};

/// What an input added: the bits of an object, a building, an attachment or a joint, or a material's index. Otherwise zero.
pub(crate) type Made = u64;

/// Any input but a change of tier or of focus, or a building, which the world itself sees to.
pub(crate) fn carry_out(
    input: &Input,
    applier: &mut Applier<'_>,
    entities: &mut Entities,
    schedule: &mut Schedule,
    loads: &mut LoadGraphs,
    pool: &Pool,
) -> Result<Made, Error> {
    match *input {
        Input::Material(ref name, material) => {
            return Ok(entities.materials.define(name, material).map_err(Error::Input)? as u64);
        }
        Input::Fixture(ref spec) => return Ok(ShapeKey::Fixture(fixtures::add(spec, applier, entities)?).tag()),
        Input::Piece(ref body) | Input::Prop(ref body) => {
            check_room(1, applier.rubble, schedule)
                .and(entities.check_free(body.name.as_deref(), applier.rubble))
                .map_err(Error::Input)?;
            if matches!(input, Input::Prop(_)) {
                check_uncrammed(body.position, applier.rubble).map_err(Error::Input)?;
            }
            return Ok(ShapeKey::Piece(spawn::piece(body, matches!(input, Input::Prop(_)), applier, entities)?).tag());
        }
        Input::Plan(step, ref command) => {
            check_command(command, applier.rubble, entities, schedule).map_err(Error::Input)?;
            // Pieces that are there from the start can be drawn before the first step.
            match (step <= applier.config.step, command.clone()) {
                (true, Command::Piece(body)) => _ = spawn::piece(&body, false, applier, entities)?,
                (true, Command::Pour(heap)) => spawn::pour(heap, applier, entities, schedule, pool)?,
                (_, command) => schedule.plan(step, command),
            }
        }
        Input::Watch(ref name) => watch(name, applier, entities)?,
        Input::Remove(id) => remove(id, applier, entities)?,
        Input::RemoveBuilding(id) => {
            applier.structure.buildings.get(id.0).ok_or_else(|| Error::stale(id))?;
            buildings::remove(id.0, applier, entities, loads)?;
            applier.flush_floating()?;
        }
        Input::Drive(id, position, rotation) => {
            let (_, mover) = mover(id, "only a mover can be driven", applier, entities)?;
            mover.take_over(Some(Pose { position, rotation: unit(rotation) }));
        }
        Input::Pace(steps) => {
            let movers = entities.world.query_mut::<&mut Mover>().into_iter();
            movers.filter_map(|mover| mover.goal.as_mut()).for_each(|goal| goal.1 = steps.max(1));
        }
        Input::Teleport(id, position, rotation) => {
            teleport(id, Pose { position, rotation: unit(rotation) }, applier, entities)?
        }
        Input::Push(id, impulse_n_s, point) => push(id, impulse_n_s, point, applier)?,
        Input::UserData(id, data) => body_of(id, applier).map(|_| applier.journal.heritage.set_data(id, data))?,
        Input::Attach(id, position, rotation) => {
            return attach(id, Pose { position, rotation: unit(rotation) }, applier);
        }
        Input::RemoveAttachment(id) => {
            let was_there = id.to_bits() < JOINT_ENDS && applier.journal.heritage.detach(id.to_bits());
            was_there.then_some(()).ok_or_else(|| Error::stale(id))?
        }
        Input::Joint(ref joint) => return bodies::join(joint, applier, entities),
        Input::RemoveJoint(id) => applier.remove_joint(id.to_bits()).then_some(()).ok_or_else(|| Error::stale(id))?,
        Input::Strength(id, strength_n) => bodies::set_strength(id, strength_n, applier, entities)?,
        Input::Gait(id, gait) => bodies::set_gait(id, gait, applier, entities)?,
        Input::Walk(id, velocity) => bodies::walk(id, velocity, applier, entities)?,
        Input::Motion(id, velocity, spin) => bodies::set_motion(id, Motion { velocity, spin }, applier, entities)?,
        Input::Layers(id, layers) => bodies::set_layers(id, layers, applier, entities)?,
        Input::Tier(_) | Input::Focus(_) | Input::Building(_) => {}
    }
    Ok(0)
}

fn check_room(pieces: usize, rubble: &Rubble, schedule: &Schedule) -> Checked {
    limits::check_count("pieces", rubble.live() + schedule.pieces + pieces, limits::PIECES)
}

/// Pieces that are crammed into one spot go light, but a prop never does.
fn check_uncrammed(position: Vec3, rubble: &Rubble) -> Checked {
    let is_here = |&row: &usize| 4.0 * rubble.center[row].distance_squared(position) < rubble.thickness_m[row].powi(2);
    let props = (0..rubble.loose()).filter(is_here).filter(|&row| rubble.piece[row].origin == Origin::Prop).count();
    limits::check_count("props inside each other", props + 1, limits::PROPS_IN_ONE_SPOT)
}

/// Checks that a command can be carried out when its time comes.
pub(crate) fn check_command(
    command: &Command,
    rubble: &Rubble,
    entities: &mut Entities,
    schedule: &Schedule,
) -> Checked {
    limits::check_count("things that wait", schedule.iter().len() + 1, limits::PLANNED)?;
    if let Command::Piece(body) = command {
        body.form()?;
    }
    if let Some((count, material)) = command.pieces() {
        check_room(count, rubble, schedule)?;
        let material = entities.materials.named(material)?;
        entities.materials.note_use(&material);
    }
    Ok(())
}

pub(super) fn body_of(id: ObjectId, applier: &Applier<'_>) -> Result<BodyRef, Error> {
    applier.structure.object_body(id.key(), applier.rubble).ok_or_else(|| Error::stale(id))
}

/// Returns the new attachment's bits.
fn attach(id: ObjectId, pose: Pose, applier: &mut Applier<'_>) -> Result<Made, Error> {
    body_of(id, applier)?;
    let frame = applier.structure.pose(id.key(), applier.rubble).ok_or_else(|| Error::stale(id))?;
    let heritage = &mut applier.journal.heritage;
    limits::check_count("attachments", heritage.attachments.len() + 1, limits::ATTACHMENTS).map_err(Error::Input)?;
    heritage.last_attachment += 1;
    heritage.attach(heritage.last_attachment, id, frame.inverse() * pose);
    Ok(heritage.last_attachment)
}

/// A mover, with its index among the fixtures.
pub(super) fn mover<'a>(
    id: ObjectId,
    otherwise: &str,
    applier: &Applier<'_>,
    entities: &'a mut Entities,
) -> Result<(u32, &'a mut Mover), Error> {
    body_of(id, applier)?;
    let found = if let ShapeKey::Fixture(index) = id.key() {
        entities.mover_mut(index).map(|mover| (index, mover))
    } else {
        None
    };
    found.ok_or_else(|| Error::Input(format!("{otherwise}, and {id:?} is not one")))
}

fn watch(name: &str, applier: &Applier<'_>, entities: &mut Entities) -> Done {
    let Some(NameOwner::Shape(key @ ShapeKey::Member(MemberId { building, .. }))) = entities.names.owner(name) else {
        return Err(Error::Input(format!("no member is named `{name}`")));
    };
    let members = entities.names.namesakes(key, applier.structure).into_iter().filter_map(ShapeKey::member);
    if let Some(Watched(watched)) = entities.building_mut(building) {
        watched.extend(members.map(|member| member.index));
    }
    Ok(())
}

fn remove(id: ObjectId, applier: &mut Applier<'_>, entities: &mut Entities) -> Done {
    let mut namesakes = entities.names.namesakes(id.key(), applier.structure).into_iter();
    namesakes.find_map(|key| applier.structure.object_body(key, applier.rubble)).ok_or_else(|| Error::stale(id))?;
    if let ShapeKey::Fixture(index) = id.key()
        && let Some(building) = applier.structure.building_on(index)
    {
        let name = entities.names.of(NameOwner::Building(building)).unwrap_or_default();
        return Err(Error::Input(format!("`{name}` stands on that terrain: remove the building first")));
    }
    remove_namesakes(id.key(), applier, entities)?;
    applier.flush_floating()
}

fn teleport(id: ObjectId, pose: Pose, applier: &mut Applier<'_>, entities: &mut Entities) -> Done {
    if let (ShapeKey::Piece(piece), _) = (id.key(), body_of(id, applier)?) {
        teleport_piece(piece, pose, applier)?;
    } else {
        let (index, mover) = mover(id, "only a mover, a prop or a piece can be teleported", applier, entities)?;
        mover.take_over(None);
        movers::teleport(index, pose, applier);
    }
    applier.flush_floating()
}

fn teleport_piece(id: PieceId, pose: Pose, applier: &mut Applier<'_>) -> Done {
    applier.apply(Change::Thaw(id))?;
    applier.apply(Change::AddBody(id))?;
    let Applier { rubble, supports, physics, .. } = applier;
    supports.release(SupportKey::Piece(id));
    supports.lift(id);
    if let Some(row) = rubble.row(id) {
        rubble.put(row, pose);
        physics.scene.teleport(rubble.body[row], pose);
        physics.scene.set_motion(rubble.body[row], rubble.motion[row]);
    }
    Ok(())
}

fn push(id: ObjectId, impulse_n_s: Vec3, point: Vec3, applier: &mut Applier<'_>) -> Done {
    let (BodyRef::Piece(piece, row), rubble) = (body_of(id, applier)?, &*applier.rubble) else {
        return Err(Error::Input(format!("only rubble and props can be pushed, and {id:?} is fixed")));
    };
    let mut added = rubble.response(row, impulse_n_s, (point - rubble.center[row]).cross(impulse_n_s));
    let velocity = rubble.motion[row].velocity + added.velocity;
    limits::check_vector("the velocity after that impulse", velocity, &limits::VELOCITY_M_S).map_err(Error::Input)?;
    added.spin = added.spin.normalize_or_zero() * added.spin.length().min(*limits::SPIN_RAD_S.end() as f32);
    applier.rubble.thrown_step[row] = applier.config.step + 1;
    applier.changes.extend([Change::Thaw(piece), Change::AddBody(piece), Change::Push(piece, added)]);
    Ok(())
}
