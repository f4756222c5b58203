//! The things that can be drawn and picked.

use glam::{Quat, Vec3};
use rubble_physx::Pose;
use rubble_sim::geometry::Polytope;
use rubble_sim::rubble::{Rubble, Shape};
use rubble_sim::structure::{Holder, Place, Structure};
use rubble_sim::{Material, MemberId, Thing};
use serde::Serialize;

use super::World;
use crate::entities::Fixture;

/// Names one convex thing in one world: a member, a piece that is not a section, an obstacle or a mover.
///
/// A member keeps its id while it falls as part of a section. The id of something that is gone never names another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub(crate) Thing);

/// Whether and why an object stays where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum State {
    /// A member of a standing building.
    Standing,
    /// Rubble that PhysX moves.
    Loose,
    /// Rubble at rest.
    Frozen,
    /// An obstacle or a mover.
    Fixture,
}

/// An object as it is now.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// Its id.
    pub id: ObjectId,
    /// Where its centre of mass is, which is the origin of its mesh.
    pub position: Vec3,
    /// How its mesh is turned.
    pub rotation: Quat,
    /// Whether and why it stays there.
    pub state: State,
    /// Its index in [`Scene::materials`](crate::Scene::materials).
    pub material: usize,
    /// Its mass; zero for a fixture.
    pub mass_kg: f32,
}

/// The forces on a member under the loads that rest on it. All are zero once it is gone, but for the peak.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MemberLoads {
    /// The share of its capacity in use. Above 1 it fails.
    pub utilization: f32,
    /// The weight of the rubble on it.
    pub outside_load_n: f32,
    /// The greatest downward load that rubble has put on it, impacts included.
    pub peak_outside_load_n: f32,
    /// What the ground pushes it up with.
    pub ground_reaction_n: f32,
    /// The size of the ground's moment on it, about the middle of its foot.
    pub ground_moment_nm: f32,
    /// The largest force along its length; tension is positive.
    pub axial_n: f32,
    /// The largest force across it.
    pub shear_n: f32,
    /// The largest bending moment along it.
    pub moment_nm: f32,
}

/// Where a ray met something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// What it met; none for the ground.
    pub object: Option<ObjectId>,
    /// Where.
    pub point: Vec3,
}

/// A square of the ground plan in which pieces are rising with no explosion to explain them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RisingSquare {
    /// Its middle, on the ground.
    pub center: Vec3,
    /// The length of its side.
    pub side_m: f32,
    /// How many pieces.
    pub pieces: u32,
}

impl Object {
    fn new(thing: Thing, pose: Pose, state: State, material: &Material, kg: f64) -> Self {
        let Pose { position, rotation } = pose;
        Self { id: ObjectId(thing), position, rotation, state, material: material.index.into(), mass_kg: kg as f32 }
    }

    fn of_fixture(fixture: &Fixture) -> Self {
        Self::new(Thing::Fixture(fixture.index), fixture.shape.pose, State::Fixture, &fixture.material, 0.0)
    }

    /// A member or a piece.
    fn of(thing: Thing, structure: &Structure, rubble: &Rubble) -> Option<Self> {
        let holder = structure.holder(thing, rubble)?;
        let state = match holder {
            Holder::Fixed => State::Standing,
            Holder::Piece(_, row) if row < rubble.loose() => State::Loose,
            Holder::Piece(..) => State::Frozen,
        };
        Some(match thing {
            Thing::Member(id) => {
                let member = structure.member(id);
                Self::new(thing, structure.placed(id, holder, &rubble.pose).pose, state, &member.material, member.kg)
            }
            _ => {
                let row = holder.row()?;
                Self::new(thing, rubble.pose[row], state, &rubble.piece[row].solid()?.material, rubble.piece[row].kg)
            }
        })
    }
}

/// An id from another world may name a member that this one never had.
fn exists(id: MemberId, structure: &Structure) -> bool {
    structure.buildings.get(id.building as usize).is_some_and(|building| (id.index as usize) < building.members.len())
}

impl World {
    /// The objects that came to be in the last step; before the first, all. Some may be gone again already.
    pub fn added(&self) -> &[ObjectId] {
        &self.news.added
    }

    /// The objects that ceased to be in the last step.
    pub fn removed(&self) -> &[ObjectId] {
        &self.news.removed
    }

    /// Visits each object that moved, froze or thawed in the last step. What stands or lies frozen costs nothing.
    pub fn for_each_moved(&self, mut visit: impl FnMut(Object)) {
        let (structure, rubble) = (self.state.structure.read(), self.state.rubble.read());
        for row in (0..rubble.loose()).chain(self.news.frozen.iter().filter_map(|&id| rubble.frozen_row(id))) {
            let mut show = |thing: Thing| Object::of(thing, &structure, &rubble).into_iter().for_each(&mut visit);
            match &rubble.piece[row].shape {
                Shape::Solid(_) => show(Thing::Piece(rubble.id[row])),
                &Shape::Section { building, ref members } => {
                    members.iter().for_each(|&index| show(Thing::Member(MemberId { building, index })))
                }
            }
        }
        let entities = self.state.entities.read();
        entities
            .world
            .query::<&Fixture>()
            .iter()
            .filter(|fixture| fixture.moved)
            .map(Object::of_fixture)
            .for_each(visit);
    }

    /// Every object there is.
    pub fn objects(&self) -> Vec<Object> {
        let (structure, rubble) = (self.state.structure.read(), self.state.rubble.read());
        let things =
            structure.members().map(|(id, _)| Thing::Member(id)).chain(rubble.id.iter().copied().map(Thing::Piece));
        let mut objects: Vec<Object> = things.filter_map(|thing| Object::of(thing, &structure, &rubble)).collect();
        objects.extend(self.state.entities.read().world.query::<&Fixture>().iter().map(Object::of_fixture));
        objects
    }

    /// An object, unless it is gone.
    pub fn object(&self, id: ObjectId) -> Option<Object> {
        let structure = self.state.structure.read();
        match id.0 {
            Thing::Fixture(index) => self.state.entities.read().fixture(index).as_ref().map(Object::of_fixture),
            Thing::Member(member) if !exists(member, &structure) => None,
            thing => Object::of(thing, &structure, &self.state.rubble.read()),
        }
    }

    fn polytope(&self, id: ObjectId) -> Option<Polytope> {
        self.object(id)?;
        match id.0 {
            Thing::Fixture(index) => Some(Polytope::cuboid(self.state.entities.read().fixture(index)?.shape.half)),
            Thing::Member(member) => Some(Polytope::cuboid(self.state.structure.read().member(member).shape.half)),
            Thing::Piece(piece) => {
                let rubble = self.state.rubble.read();
                Some(rubble.piece[rubble.row(piece)?].solid()?.polytope.clone())
            }
            Thing::Ground => None,
        }
    }

    /// An object's surface in its own frame, as triangles that run anticlockwise from outside. It never changes.
    pub fn mesh(&self, id: ObjectId) -> Option<Vec<[Vec3; 3]>> {
        Some(self.polytope(id)?.triangles().collect())
    }

    /// The loads on a member. None for any other object.
    pub fn member_loads(&self, id: ObjectId) -> Option<MemberLoads> {
        let structure = self.state.structure.read();
        let id = id.0.member().filter(|&id| exists(id, &structure))?;
        let burdens = &self.state.supports.read().burdens;
        let gone = MemberLoads { peak_outside_load_n: burdens.peak_n(id), ..MemberLoads::default() };
        let (place, strain) = (
            structure.member(id).place,
            self.state.loads.read().graphs[id.building as usize].strains()[id.index as usize],
        );
        let anchored = f32::from(place == Place::Standing);
        Some(if place == Place::Gone {
            gone
        } else {
            MemberLoads {
                utilization: strain.utilization,
                outside_load_n: burdens.load_n(id),
                ground_reaction_n: strain.ground_reaction_n * anchored,
                ground_moment_nm: strain.ground_moment_nm * anchored,
                axial_n: strain.axial_n,
                shear_n: strain.shear_n,
                moment_nm: strain.moment_nm,
                ..gone
            }
        })
    }

    /// The first thing that a ray meets. It tries every object, so it suits picking and not bullets.
    pub fn raycast(&self, origin: Vec3, direction: Vec3) -> Option<RayHit> {
        let direction = direction.try_normalize().filter(|_| origin.is_finite())?;
        let ground = (direction.y < 0.0 && origin.y >= 0.0).then(|| (-origin.y / direction.y, None));
        let objects = self.objects().into_iter().filter_map(|object| {
            let pose = Pose { position: object.position, rotation: object.rotation };
            let distance =
                self.polytope(object.id)?.raycast(pose.to_inner(origin), pose.rotation.conjugate() * direction)?;
            Some((distance, Some(object.id)))
        });
        let (distance, object) = objects.chain(ground).min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(RayHit { object, point: origin + direction * distance })
    }

    /// What the last scan for eruptions counted.
    pub fn rising_squares(&self) -> Vec<RisingSquare> {
        let side_m = self.state.config.read().rules.eruption_square_m;
        let middle = |[x, z]: [i32; 2]| Vec3::new(x as f32 + 0.5, 0.0, z as f32 + 0.5) * side_m;
        self.state
            .grid
            .read()
            .squares()
            .iter()
            .map(|square| RisingSquare { center: middle(square.index), side_m, pieces: square.pieces })
            .collect()
    }
}
