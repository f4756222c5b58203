//! Rapier at its defaults, with its `parallel` feature.

use rapier3d::prelude::*;
use rubble_sim::Material;

use crate::Outcome;
use crate::stock::{Engine, Lump};

pub struct Rapier {
    world: PhysicsWorld,
    pool: rayon::ThreadPool,
}

impl Rapier {
    pub fn new(threads: usize) -> Outcome<Self> {
        let mut world = PhysicsWorld::new();
        let ground = ColliderBuilder::new(SharedShape::halfspace(Vector::Y)).friction(Material::CONCRETE.friction);
        world.insert_collider(ground, None);
        Ok(Self { world, pool: rayon::ThreadPoolBuilder::new().num_threads(threads).build()? })
    }
}

impl Engine for Rapier {
    fn name(&self) -> &'static str {
        "Rapier"
    }

    fn add(&mut self, lump: &Lump) -> Outcome<()> {
        let corners: Vec<Vector> = lump.corners.iter().map(|corner| corner.to_array().into()).collect();
        let hull = ColliderBuilder::convex_hull(&corners).ok_or("Rapier could not make a hull")?;
        let body = RigidBodyBuilder::dynamic()
            .translation(lump.pose.position.to_array().into())
            .rotation(lump.pose.rotation.to_scaled_axis().to_array().into());
        self.world.insert(body, hull.mass(lump.mass.kg).friction(Material::CONCRETE.friction));
        Ok(())
    }

    fn step(&mut self) -> Outcome<()> {
        self.pool.install(|| self.world.step());
        Ok(())
    }

    fn pieces(&self) -> Vec<(f32, bool)> {
        self.world.bodies.iter().map(|(_, body)| (body.translation().y, body.is_sleeping())).collect()
    }
}
