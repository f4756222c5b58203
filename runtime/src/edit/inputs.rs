//! Carries out checked inputs between steps. One that is refused has changed nothing.

use glam::Vec3;
use rubble_physx::Pose;
use rubble_sim::structure::Holder;
use rubble_sim::weight::Support;
use rubble_sim::{PieceId, Thing};

use super::{Done, Edit};
use crate::entities::Mover;
use crate::limits::{self, Checked, require};
use crate::names::Bearer;
use crate::spec::{Deed, Input, unit};
use crate::{Error, ObjectId};

/// A push sets nothing spinning faster than this.
const MOST_SPIN_RAD_S: f32 = 40.0;

/// What an input added: an object's or a building's bits, or a material's index. Otherwise zero.
pub(crate) type Made = u64;

impl Edit<'_> {
    /// Any input but a change of tier or a building, which the world has to prepare.
    pub(crate) fn apply(&mut self, input: &Input) -> Result<Made, Error> {
        let mut made = 0;
        match *input {
            Input::Material(ref name, material) => {
                made = self.entities.materials.define(name, material).map_err(Error::Input)? as u64;
            }
            Input::Fixture(ref fixture) => made = Thing::Fixture(self.fix(fixture)?).tag(),
            Input::Piece(ref body) | Input::Prop(ref body) => {
                self.check_room(1).and(self.check_free(body.name.as_deref())).map_err(Error::Input)?;
                made = Thing::Piece(self.spawn(body, matches!(input, Input::Prop(_)))?).tag();
            }
            Input::Plan(step, ref deed) => self.schedule(step, deed.clone())?,
            Input::Watch(ref name) => match self.entities.names.bearer(name) {
                Some(Bearer::Thing(thing @ Thing::Member(_))) => {
                    self.entities
                        .watched
                        .extend(self.entities.names.namesakes(thing).into_iter().filter_map(Thing::member));
                }
                _ => return Err(Error::Input(format!("no member is named `{name}`"))),
            },
            Input::Remove(id) => {
                let mut named = self.entities.names.namesakes(id.thing()).into_iter();
                named
                    .find_map(|thing| self.structure.holder_of_object(thing, self.rubble))
                    .ok_or_else(|| Error::stale(id))?;
                if let Some(building) = self.standing_on(id.thing()) {
                    return Err(Error::Input(format!(
                        "`{building}` stands on that terrain: remove the building first"
                    )));
                }
                self.take_namesakes(id.thing())?;
                self.thaw_the_floating()?;
            }
            Input::RemoveBuilding(id) => {
                self.structure.buildings.get(id.0).ok_or_else(|| Error::stale(id))?;
                self.raze(id.0);
                self.thaw_the_floating()?;
            }
            Input::Drive(id, position, rotation) => {
                self.mover(id, "only a mover can be driven")?
                    .take_over(Some(Pose { position, rotation: unit(rotation) }));
            }
            Input::Pace(steps) => {
                let movers = self.entities.world.query_mut::<&mut Mover>().into_iter();
                movers.filter_map(|mover| mover.goal.as_mut()).for_each(|goal| goal.1 = steps.max(1));
            }
            Input::Teleport(id, position, rotation) => {
                self.teleport(id, Pose { position, rotation: unit(rotation) })?
            }
            Input::Push(id, impulse_n_s, point) => self.shove(id, impulse_n_s, point)?,
            Input::Tier(_) | Input::Building(_) => {}
        }
        self.mend().map(|()| made)
    }

    /// What an object is part of.
    fn holder_of(&self, id: ObjectId) -> Result<Holder, Error> {
        self.structure.holder_of_object(id.thing(), self.rubble).ok_or_else(|| Error::stale(id))
    }

    fn mover(&mut self, id: ObjectId, otherwise: &str) -> Result<&mut Mover, Error> {
        self.holder_of(id)?;
        let mover = if let Thing::Fixture(index) = id.thing() { self.entities.mover(index) } else { None };
        mover.ok_or_else(|| Error::Input(format!("{otherwise}, and {id:?} is not one")))
    }

    /// A piece that has ended gives its name up to whatever asks for it.
    pub(super) fn check_free(&self, name: Option<&str>) -> Checked {
        let taken = name.and_then(|name| self.entities.names.bearer(name)).is_some_and(|bearer| match bearer {
            Bearer::Thing(Thing::Piece(id)) => self.rubble.row(id).is_some(),
            _ => true,
        });
        require(!taken, || format!("the name `{}` is in use", name.unwrap_or_default()))
    }

    fn check_room(&self, pieces: usize) -> Checked {
        limits::check_count("pieces", self.rubble.live() + self.entities.agenda.pieces + pieces, limits::PIECES)
    }

    /// Checks that a deed can be done when its time comes.
    pub(super) fn check_deed(&mut self, deed: &Deed) -> Checked {
        limits::check_count("things that wait", self.entities.agenda.iter().len() + 1, limits::PLANNED)?;
        if let Deed::Piece(body) = deed {
            body.form()?;
        }
        if let Some((count, material)) = deed.pieces() {
            self.check_room(count)?;
            let material = self.entities.materials.named(material)?;
            self.entities.materials.note_use(&material);
        }
        Ok(())
    }

    fn schedule(&mut self, step: u64, deed: Deed) -> Done {
        self.check_deed(&deed).map_err(Error::Input)?;
        // What is there from the start can be drawn before the first step.
        if step <= self.config.step && deed.pieces().is_some() {
            return self.act(deed);
        }
        self.entities.agenda.plan(step, deed);
        Ok(())
    }

    fn teleport(&mut self, id: ObjectId, pose: Pose) -> Done {
        match (id.thing(), self.holder_of(id)?) {
            (Thing::Piece(piece), _) => self.teleport_piece(piece, pose)?,
            _ => {
                let mover = self.mover(id, "only a mover, a prop or a piece can be teleported")?;
                mover.take_over(None);
                let index = mover.fixture;
                self.teleport_mover(index, pose);
            }
        }
        self.thaw_the_floating()
    }

    fn teleport_piece(&mut self, id: PieceId, pose: Pose) -> Done {
        self.thaw(id)?;
        self.release(Support::Piece(id));
        self.supports.lift(id);
        if let Some(row) = self.rubble.row(id) {
            self.rubble.put(row, pose);
            self.physics.scene.teleport(self.rubble.body[row], pose);
            self.physics.scene.set_motion(self.rubble.body[row], self.rubble.motion[row]);
        }
        Ok(())
    }

    fn shove(&mut self, id: ObjectId, impulse_n_s: Vec3, point: Vec3) -> Done {
        let Holder::Piece(piece, row) = self.holder_of(id)? else {
            return Err(Error::Input(format!("only rubble and props can be pushed, and {id:?} is fixed")));
        };
        let mut change = self.rubble.response(row, impulse_n_s, (point - self.rubble.center[row]).cross(impulse_n_s));
        let velocity = self.rubble.motion[row].velocity + change.velocity;
        limits::check_vector("the velocity after that impulse", velocity, &limits::VELOCITY_M_S)
            .map_err(Error::Input)?;
        change.spin = change.spin.normalize_or_zero() * change.spin.length().min(MOST_SPIN_RAD_S);
        self.thaw(piece).map(|()| self.push(piece, change))
    }
}
