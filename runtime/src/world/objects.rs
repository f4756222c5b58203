//! The things that can be drawn and picked.

use glam::{Quat, Vec3};
use rubble_physx::Pose;
use rubble_sim::rubble::Rubble;
use rubble_sim::structure::{Holder, Structure};
use rubble_sim::{STEP_S, Thing};

use super::World;
use crate::names::Bearer;
use crate::{Error, ObjectId};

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
    /// Rubble or a prop that PhysX moves.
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

    pub(super) fn of(thing: Thing, structure: &Structure, rubble: &Rubble) -> Option<Self> {
        let holder = structure.holder_of_object(thing, rubble)?;
        let (kind, [last, pose], material, kg) = match thing {
            Thing::Fixture(index) => {
                let fixture = structure.fixtures.get(index)?;
                let still = if fixture.terrain().is_some() { Kind::Terrain } else { Kind::Obstacle };
                (
                    if fixture.moves { Kind::Mover } else { still },
                    [fixture.last_pose, fixture.pose],
                    fixture.material,
                    0.0,
                )
            }
            Thing::Member(id) => {
                let poses = [&rubble.last_pose, &rubble.pose].map(|poses| structure.placed(id, holder, poses).pose);
                (Kind::Member, poses, structure.member(id).material, structure.member(id).kg)
            }
            Thing::Piece(_) | Thing::Ground => {
                let (row, piece) = holder.row().map(|row| (row, &rubble.piece[row]))?;
                let kind = if piece.prop { Kind::Prop } else { Kind::Piece };
                (kind, [rubble.last_pose[row], rubble.pose[row]], piece.solid()?.material, piece.kg)
            }
        };
        let Pose { position, rotation } = pose;
        let (state, velocity) = match holder {
            Holder::Fixed if kind == Kind::Member => (State::Standing, Vec3::ZERO),
            Holder::Fixed => (State::Fixture, (position - last.position) / STEP_S),
            Holder::Piece(_, row) if row < rubble.loose() => (State::Loose, rubble.motion_at(row, position).velocity),
            Holder::Piece(..) => (State::Frozen, Vec3::ZERO),
        };
        let (id, material, mass_kg) = (ObjectId::of(thing), material.index.into(), kg as f32);
        Some(Self { id, kind, position, rotation, velocity, state, material, mass_kg, last })
    }
}

impl World {
    /// Every object there is.
    pub fn objects(&self) -> Vec<Object> {
        let (structure, rubble) = (self.state.structure.read(), self.state.rubble.read());
        let things = (structure.members().map(|(id, _)| Thing::Member(id)))
            .chain(rubble.id.iter().copied().map(Thing::Piece))
            .chain(structure.fixtures.iter().map(|(index, _)| Thing::Fixture(index)));
        things.filter_map(|thing| Object::of(thing, &structure, &rubble)).collect()
    }

    /// An object, or [`Error::Stale`] if it is gone.
    pub fn object(&self, id: ObjectId) -> Result<Object, Error> {
        Object::of(id.thing(), &self.state.structure.read(), &self.state.rubble.read()).ok_or_else(|| Error::stale(id))
    }

    /// An object's surface in its own frame, as triangles that run anticlockwise from outside. It never changes.
    pub fn mesh(&self, id: ObjectId) -> Result<Vec<[Vec3; 3]>, Error> {
        self.object(id)?;
        let (structure, rubble) = (self.state.structure.read(), self.state.rubble.read());
        let mesh = match id.thing() {
            Thing::Fixture(index) => structure.fixtures.get(index).map(|fixture| fixture.form.triangles()),
            Thing::Member(member) => Some(structure.member(member).polytope().triangles().collect()),
            Thing::Piece(piece) => rubble
                .row(piece)
                .and_then(|row| rubble.piece[row].solid())
                .map(|solid| solid.polytope.triangles().collect()),
            Thing::Ground => None,
        };
        mesh.ok_or_else(|| Error::stale(id))
    }

    /// The id of whatever was given this name. If that is a member or a piece, it may be gone.
    ///
    /// The name of a model's node gives the largest of the members that were made of it.
    pub fn find(&self, name: &str) -> Option<ObjectId> {
        match self.state.entities.read().names.bearer(name)? {
            Bearer::Thing(thing) => Some(ObjectId::of(thing)),
            Bearer::Building(_) => None,
        }
    }

    /// The same, but the name of a model's node gives all the members that were made of it.
    pub fn find_all(&self, name: &str) -> Vec<ObjectId> {
        let things = self.find(name).map(|id| self.state.entities.read().names.namesakes(id.thing()));
        things.into_iter().flatten().map(ObjectId::of).collect()
    }

    /// The name of an object that has one.
    pub fn name(&self, id: ObjectId) -> Option<String> {
        self.state.entities.read().names.of(Bearer::Thing(id.thing())).map(Into::into)
    }

    /// Whether all that is below y = 0 is solid ground, which is no object.
    pub fn has_flat_ground(&self) -> bool {
        self.state.config.read().flat_ground
    }
}
