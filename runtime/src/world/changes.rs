//! What a game can do to a world.

use glam::{Quat, Vec3};

use super::World;
use crate::spec::{Command, Course, Explosive, FixtureSpec, Input};
use crate::{Body, Error, Material, ObjectId, Projectile, Terrain, limits};

impl World {
    /// Adds a material, or changes one that nothing has been made of. Returns its index in [`Self::materials`].
    pub fn define_material(&mut self, name: &str, material: Material) -> Result<usize, Error> {
        self.submit(Input::Material(name.to_owned(), material)).map(|index| index as usize)
    }

    /// The names of the materials, the presets first. Objects and events give an index into this.
    pub fn materials(&self) -> Vec<String> {
        self.state.entities.read().materials.names.clone()
    }

    fn add(&mut self, input: Input) -> Result<ObjectId, Error> {
        self.submit(input).map(ObjectId::from_bits)
    }

    /// Adds terrain. Only the buildings that are added after it are anchored on it.
    pub fn add_terrain(&mut self, terrain: &Terrain) -> Result<ObjectId, Error> {
        self.add(Input::Fixture(FixtureSpec::Terrain(terrain.clone())))
    }

    /// Adds something fixed that never breaks. It holds rubble up, but anchors no building.
    pub fn add_obstacle(&mut self, body: &Body) -> Result<ObjectId, Error> {
        self.add(Input::Fixture(FixtureSpec::Obstacle(body.clone())))
    }

    /// Adds a player or a vehicle, which goes where the game [drives](Self::drive) it and pushes rubble and props
    /// aside.
    ///
    /// Nothing stops it, not even a standing member, unless it has a [strength](Self::set_strength) or a
    /// [gait](Self::set_gait). With a [mass](Body::mass_kg), it puts its weight on the floor or the pile under it.
    pub fn add_mover(&mut self, body: &Body) -> Result<ObjectId, Error> {
        self.add(Input::Fixture(FixtureSpec::Mover(body.clone(), Course { from: 0, until: u64::MAX })))
    }

    /// Adds a piece of rubble.
    pub fn add_piece(&mut self, body: &Body) -> Result<ObjectId, Error> {
        self.add(Input::Piece(body.clone()))
    }

    /// Adds one of the game's own loose things. It falls, weighs, hits and freezes as a piece does, and the ledger
    /// counts it as one, but it is never retired.
    pub fn add_prop(&mut self, body: &Body) -> Result<ObjectId, Error> {
        self.add(Input::Prop(body.clone()))
    }

    /// Quietly takes an object away. What it held up falls. Terrain stays for as long as a building stands on it.
    ///
    /// The member that has the name of a model's node takes with it all the others that were made of that node.
    pub fn remove(&mut self, id: ObjectId) -> Result<(), Error> {
        self.submit(Input::Remove(id)).map(drop)
    }

    /// Moves a mover there in the course of the next [`Self::step`] or [`Self::advance`], at no more than 500 m/s.
    pub fn drive(&mut self, mover: ObjectId, position: impl Into<Vec3>, rotation: Quat) -> Result<(), Error> {
        self.submit(Input::Drive(mover, position.into(), rotation)).map(drop)
    }

    /// Puts a mover, a prop or a piece there at once, at rest, pushing nothing on the way.
    pub fn teleport(&mut self, id: ObjectId, position: impl Into<Vec3>, rotation: Quat) -> Result<(), Error> {
        self.submit(Input::Teleport(id, position.into(), rotation)).map(drop)
    }

    /// Gives a prop, a piece or a fallen member's section an impulse at a point of the world. A frozen one thaws.
    pub fn push(&mut self, id: ObjectId, impulse_n_s: impl Into<Vec3>, point: impl Into<Vec3>) -> Result<(), Error> {
        self.submit(Input::Push(id, impulse_n_s.into(), point.into())).map(drop)
    }

    fn plan(&mut self, delay_s: f32, command: Command) -> Result<(), Error> {
        limits::check("delay_s", delay_s, &limits::TIME_S).map_err(Error::Input)?;
        self.submit(Input::Plan(self.steps() + rubble_sim::steps(delay_s), command)).map(drop)
    }

    /// Sets off a blast at the start of the next step. It damages or holes members and throws pieces, at `speed_m_s` at
    /// its centre, and less with distance and behind cover.
    pub fn blast(&mut self, center: impl Into<Vec3>, reach_m: f32, speed_m_s: f32) -> Result<(), Error> {
        self.plan(0.0, Command::Blast(Explosive { center: center.into(), reach_m, speed_m_s }))
    }

    /// Lays a charge that goes off after `delay_s`. It destroys the members in its reach, or holes them if they
    /// are far larger, and throws as a blast does.
    pub fn charge(&mut self, center: impl Into<Vec3>, reach_m: f32, speed_m_s: f32, delay_s: f32) -> Result<(), Error> {
        self.plan(delay_s, Command::Charge(Explosive { center: center.into(), reach_m, speed_m_s }))
    }

    /// At the start of the next step, takes a `share` of their full strength from the members within `reach_m` of a
    /// point. It adds up, and a member that has none left breaks. A share of 1 breaks the pieces in reach too.
    ///
    /// It throws nothing, and acts on whole members. For a bullet, see [`Self::fire`].
    pub fn damage(&mut self, center: impl Into<Vec3>, reach_m: f32, share: f32) -> Result<(), Error> {
        self.plan(0.0, Command::Damage { center: center.into(), reach_m, share })
    }

    /// Fires a projectile at the start of the next step. It chips what it meets, and goes on through what is thin enough.
    /// That step has an [`Event::Chip`](crate::Event::Chip) for each, and an [`Event::Shot`](crate::Event::Shot).
    pub fn fire(&mut self, projectile: &Projectile) -> Result<(), Error> {
        self.plan(0.0, Command::Fire(projectile.0))
    }
}
