//! The baseline: a world's pieces, in PhysX as it comes.

use glam::Vec3;
use rubble::{Object, STEP_S, World};
use rubble_jobs::Pool;
use rubble_physx::{Geometry, Hull, Part, Scene};
use rubble_rigid::{BodyId, Mass, Pose};
use rubble_sim::geometry::MassProperties;
use rubble_sim::{GRAVITY_M_S2, Material};

use crate::Outcome;

/// A piece of a world, for another engine.
pub struct Lump {
    pub corners: Vec<Vec3>,
    pub mass: Mass,
    pub pose: Pose,
}

impl Lump {
    pub fn of(world: &World, object: Object) -> Self {
        let triangles = world.mesh(object.id).unwrap_or_default();
        let mut corners = triangles.concat();
        corners.sort_by_key(|corner| corner.to_array().map(f32::to_bits));
        corners.dedup();
        let inertia = MassProperties::of(triangles.into_iter(), Vec3::ZERO).inertia * object.mass_kg;
        let mass = Mass { kg: object.mass_kg, center: Vec3::ZERO, inertia };
        Self { corners, mass, pose: Pose { position: object.position, rotation: object.rotation } }
    }

    /// The pieces that a world's last step added.
    pub fn added(world: &World) -> Vec<Self> {
        world.added().map(|object| Self::of(world, object)).collect()
    }
}

/// An engine to compare with, which starts with bare ground.
pub trait Engine {
    fn name(&self) -> &'static str;
    fn add(&mut self, lump: &Lump) -> Outcome<()>;
    fn step(&mut self) -> Outcome<()>;
    /// For each piece, the height of its centre and whether it sleeps.
    fn pieces(&self) -> Vec<(f32, bool)>;
}

pub struct Stock {
    name: &'static str,
    scene: Scene,
    bodies: Vec<BodyId>,
    /// Stock PhysX has its own threads, and leaves this one idle.
    pool: Pool,
}

fn part(geometry: Geometry<'_>) -> Part<'_> {
    Part { geometry, pose: Pose::default(), friction: Material::CONCRETE.friction, tag: 0 }
}

impl Stock {
    pub fn new(threads: usize) -> Outcome<Self> {
        Self::on_ground("stock PhysX", Scene::stock(Vec3::NEG_Y * GRAVITY_M_S2, threads)?)
    }

    pub fn tuned(threads: usize) -> Outcome<Self> {
        Self::on_ground("tuned PhysX", Scene::tuned(Vec3::NEG_Y * GRAVITY_M_S2, threads)?)
    }

    fn on_ground(name: &'static str, mut scene: Scene) -> Outcome<Self> {
        scene.add_fixed(Pose::default(), [part(Geometry::HalfSpace)])?;
        Ok(Self { name, scene, bodies: Vec::new(), pool: Pool::new(1)? })
    }

    /// With all of a world's pieces, where they are.
    pub fn copy_of(world: &World, threads: usize) -> Outcome<Self> {
        let mut stock = Self::new(threads)?;
        world.objects().into_iter().try_for_each(|object| stock.add(&Lump::of(world, object)))?;
        Ok(stock)
    }

    /// Steps until all sleep, as they would in the end. Bodies that are just told to sleep go on costing time.
    pub fn lull(&mut self) -> Outcome<()> {
        self.bodies.iter().for_each(|&body| self.scene.set_drowsy(body, true));
        while self.awake() > 0 {
            self.step()?;
        }
        self.bodies.iter().for_each(|&body| self.scene.set_drowsy(body, false));
        Ok(())
    }

    pub fn awake(&self) -> usize {
        self.bodies.iter().filter(|&&body| !self.scene.sleeps(body)).count()
    }
}

impl Engine for Stock {
    fn name(&self) -> &'static str {
        self.name
    }

    fn add(&mut self, lump: &Lump) -> Outcome<()> {
        let hull = Hull::new(&lump.corners)?;
        self.bodies.push(self.scene.add_moving(lump.pose, [part(Geometry::Hull(&hull))], &lump.mass)?);
        Ok(())
    }

    fn step(&mut self) -> Outcome<()> {
        Ok(self.scene.step(STEP_S, &self.pool)?)
    }

    fn pieces(&self) -> Vec<(f32, bool)> {
        self.bodies.iter().map(|&body| (self.scene.pose(body).position.y, self.scene.sleeps(body))).collect()
    }
}
