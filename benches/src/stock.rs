//! The baseline: a world's pieces, in PhysX as it comes.

use glam::{Quat, Vec3};
use rubble::{STEP_S, World};
use rubble_jobs::Pool;
use rubble_physx::{BodyId, Geometry, Hull, Mass, Part, Pose, Scene};
use rubble_sim::geometry::Bulk;
use rubble_sim::{GRAVITY_M_S2, Material};

use crate::Outcome;

pub struct Stock {
    scene: Scene,
    bodies: Vec<BodyId>,
    /// Stock PhysX has its own threads, and leaves this one idle.
    pool: Pool,
}

impl Stock {
    /// Copies the pieces of a world that has not been stepped.
    pub fn copy_of(world: &World, threads: usize) -> Outcome<Self> {
        let mut scene = Scene::stock(Vec3::NEG_Y * GRAVITY_M_S2, threads)?;
        let ground = Part {
            geometry: Geometry::HalfSpace,
            pose: Pose::default(),
            friction: Material::CONCRETE.friction,
            tag: 0,
        };
        scene
            .add_fixed(Pose { position: Vec3::ZERO, rotation: Quat::from_rotation_arc(Vec3::X, Vec3::Y) }, [ground])?;
        let mut bodies = Vec::new();
        for object in world.objects() {
            let triangles = world.mesh(object.id).unwrap_or_default();
            let mut corners = triangles.concat();
            corners.sort_by_key(|corner| corner.to_array().map(f32::to_bits));
            corners.dedup();
            let inertia = Bulk::of(triangles.into_iter(), Vec3::ZERO).inertia * object.mass_kg;
            let mass = Mass { kg: object.mass_kg, center: Vec3::ZERO, inertia };
            let (hull, pose) = (Hull::new(&corners)?, Pose { position: object.position, rotation: object.rotation });
            bodies.push(scene.add_moving(pose, [Part { geometry: Geometry::Hull(&hull), ..ground }], &mass)?);
        }
        Ok(Self { scene, bodies, pool: Pool::new(1)? })
    }

    pub fn step(&mut self) -> Outcome<()> {
        Ok(self.scene.step(STEP_S, &self.pool)?)
    }

    pub fn pieces(&self) -> usize {
        self.bodies.len()
    }

    pub fn awake(&self) -> usize {
        self.bodies.iter().filter(|&&body| !self.scene.sleeps(body)).count()
    }

    /// The mean height of the pieces' centres.
    pub fn height_m(&self) -> f32 {
        self.bodies.iter().map(|&body| self.scene.pose(body).position.y).sum::<f32>() / self.bodies.len() as f32
    }
}
