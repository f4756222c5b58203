//! The things that can be drawn and picked.

use glam::{Quat, Vec3};
use rubble_rigid::Pose;
use rubble_sim::pieces::Rubble;
use rubble_sim::structure::{BodyRef, Structure};
use rubble_sim::{STEP_S, ShapeKey};

use super::World;
use crate::entities::Entities;
use crate::names::NameOwner;
use crate::{Error, Layers, ObjectId};

/// What an object is. That never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A part of a building, standing or fallen with others as a section. One that falls alone becomes a new piece.
    Member,
    /// A fragment, or other rubble.
    Piece,
    /// One of the game's own loose things.
    Prop,
    /// Something fixed that never breaks.
    Obstacle,
    /// Something that the game drives.
    Mover,
    /// A heightfield or a triangle mesh.
    Terrain,
}

/// Whether and why an object stays where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum State {
    /// A member of a standing building.
    Standing,
    /// Rubble or a prop that is on the move.
    Loose,
    /// Rubble or a prop at rest.
    Frozen,
    /// An obstacle, a mover or terrain.
    Fixture,
}

/// An object as it is now.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// Its id.
    pub id: ObjectId,
    /// What it is.
    pub kind: Kind,
    /// Where the origin of its mesh is. For all but a fixture, that is its centre of mass.
    pub position: Vec3,
    /// How its mesh is turned.
    pub rotation: Quat,
    /// How fast that origin moves.
    pub velocity: Vec3,
    /// Whether and why it stays there.
    pub state: State,
    /// Its index in [`World::materials`].
    pub material: usize,
    /// Its mass; zero for a fixture.
    pub mass_kg: f32,
    /// Whether it is a light piece: one that Rubble moves itself, or that froze as such, and that may overlap others.
    pub light: bool,
    /// Its angular velocity, in radians a second about the world's axes.
    pub spin: Vec3,
    /// The collision layers that it is in.
    pub layers: Layers,
    /// Where it was before the last step.
    last: Pose,
}

impl Object {
    /// The position and rotation to draw it with, given what [`World::advance`] returned: at 0 where it was before the
    /// last step, and at 1 where it is.
    pub fn interpolated(&self, share: f32) -> (Vec3, Quat) {
        if self.last == (Pose { position: self.position, rotation: self.rotation }) {
            return (self.position, self.rotation);
        }
        (self.last.position.lerp(self.position, share), self.last.rotation.lerp(self.rotation, share))
    }

    pub(crate) fn of(key: ShapeKey, structure: &Structure, rubble: &Rubble, entities: &Entities) -> Option<Self> {
        let body_ref = structure.object_body(key, rubble)?;
        let (kind, [last, pose], material, kg) = match key {
            ShapeKey::Fixture(index) => {
                let fixture = structure.fixtures.get(index)?;
                let still = if fixture.terrain().is_some() { Kind::Terrain } else { Kind::Obstacle };
                (
                    if fixture.moves { Kind::Mover } else { still },
                    [fixture.last_pose, fixture.pose],
                    fixture.material,
                    0.0,
                )
            }
            ShapeKey::Member(id) => {
                let poses = [&rubble.last_pose, &rubble.pose].map(|poses| structure.placed(id, body_ref, poses).pose);
                (Kind::Member, poses, structure.member(id).material, structure.member(id).kg)
            }
            ShapeKey::Piece(_) | ShapeKey::Ground => {
                let (row, piece) = body_ref.row().map(|row| (row, &rubble.piece[row]))?;
                let kind = if entities.is_prop(rubble.id[row]) { Kind::Prop } else { Kind::Piece };
                (kind, [rubble.last_pose[row], rubble.pose[row]], piece.solid()?.material, piece.kg)
            }
        };
        let Pose { position, rotation } = pose;
        let (state, velocity) = match body_ref {
            BodyRef::Fixed if kind == Kind::Member => (State::Standing, Vec3::ZERO),
            BodyRef::Fixed => (State::Fixture, (position - last.position) / STEP_S),
            BodyRef::Piece(_, row) if row < rubble.moving() => (State::Loose, rubble.motion_at(row, position).velocity),
            BodyRef::Piece(..) => (State::Frozen, Vec3::ZERO),
        };
        let (id, material, mass_kg) = (ObjectId::of(key), material.index.into(), kg as f32);
        let light = body_ref.row().is_some_and(|row| rubble.light[row]);
        let spin = match key {
            ShapeKey::Fixture(index) => structure.fixtures.get(index)?.motion().spin,
            _ => body_ref.row().map_or(Vec3::ZERO, |row| rubble.motion[row].spin),
        };
        let layers = entities.layers.get(&id).copied().unwrap_or(Layers::of(kind));
        Some(Self { spin, layers, light, id, kind, position, rotation, velocity, state, material, mass_kg, last })
    }
}

impl World {
    /// Every object there is. A game may start from these and then follow the feed: [`Self::removed`] will list each of
    /// them when it goes.
    pub fn objects(&self) -> Vec<Object> {
        let journal = self.state.journal.read();
        journal.seen.store(journal.feed.added.len(), std::sync::atomic::Ordering::Relaxed);
        let entities = self.state.entities.read();
        let (structure, rubble) = (self.state.structure.read(), self.state.rubble.read());
        let keys = (structure.members().map(|(id, _)| ShapeKey::Member(id)))
            .chain(rubble.id.iter().copied().map(ShapeKey::Piece))
            .chain(structure.fixtures.iter().map(|(index, _)| ShapeKey::Fixture(index)));
        keys.filter_map(|key| Object::of(key, &structure, &rubble, &entities)).collect()
    }

    /// An object, or [`Error::Stale`] if it is gone.
    pub fn object(&self, id: ObjectId) -> Result<Object, Error> {
        Object::of(id.key(), &self.state.structure.read(), &self.state.rubble.read(), &self.state.entities.read())
            .ok_or_else(|| Error::stale(id))
    }

    /// An object's surface in its own frame, as triangles that run anticlockwise from outside. It never changes.
    pub fn mesh(&self, id: ObjectId) -> Result<Vec<[Vec3; 3]>, Error> {
        self.object(id)?;
        let (structure, rubble) = (self.state.structure.read(), self.state.rubble.read());
        let mesh = match id.key() {
            ShapeKey::Fixture(index) => structure.fixtures.get(index).map(|fixture| fixture.form.triangles()),
            ShapeKey::Member(member) => Some(structure.member(member).polytope().triangles().collect()),
            ShapeKey::Piece(piece) => rubble
                .row(piece)
                .and_then(|row| rubble.piece[row].solid())
                .map(|solid| solid.polytope.triangles().collect()),
            ShapeKey::Ground => None,
        };
        mesh.ok_or_else(|| Error::stale(id))
    }

    /// The id of whatever was given this name. If that is a member or a piece, it may be gone.
    ///
    /// The name of a model's node gives the largest of the members that were made of it.
    pub fn find(&self, name: &str) -> Option<ObjectId> {
        match self.state.entities.read().names.owner(name)? {
            NameOwner::Shape(key) => Some(ObjectId::of(key)),
            NameOwner::Building(_) => None,
        }
    }

    /// As [`Self::find`], but the name of a model's node gives all the members that were made of it. After them
    /// come the members that holes have left of them.
    pub fn find_all(&self, name: &str) -> Vec<ObjectId> {
        let keys = self
            .find(name)
            .map(|id| self.state.entities.read().names.namesakes(id.key(), &self.state.structure.read()));
        keys.into_iter().flatten().map(ObjectId::of).collect()
    }

    /// The name of an object that has one.
    pub fn name(&self, id: ObjectId) -> Option<String> {
        self.state.entities.read().names.of(NameOwner::Shape(id.key())).map(Into::into)
    }

    /// Whether all that is below y = 0 is solid ground, which is no object.
    pub fn has_flat_ground(&self) -> bool {
        self.state.config.read().flat_ground
    }
}
