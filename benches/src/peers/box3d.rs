//! Box3D at its defaults, with the four substeps that its manual recommends and its own threads.
#![allow(unsafe_code)]

use boxddd_sys::ffi::*;
use glam::Vec3;
use rubble_sim::{GRAVITY_M_S2, Material, STEP_S};

use crate::Outcome;
use crate::stock::{Engine, Lump};

const SUBSTEPS: i32 = 4;
/// Box3D has no planes, so the ground is a cube of twice this.
const GROUND_HALF_M: f32 = 200.0;

pub struct Box3d {
    world: b3WorldId,
    bodies: Vec<b3BodyId>,
}

fn vector(Vec3 { x, y, z }: Vec3) -> b3Vec3 {
    b3Vec3 { x, y, z }
}

fn concrete() -> b3ShapeDef {
    // SAFETY: only fills in a plain structure.
    let mut shape = unsafe { b3DefaultShapeDef() };
    (shape.density, shape.baseMaterial.friction) = (Material::CONCRETE.density_kg_m3, Material::CONCRETE.friction);
    shape
}

impl Box3d {
    pub fn new(threads: usize) -> Self {
        // SAFETY: each definition starts from Box3D's default, and Box3D copies the hull.
        unsafe {
            let gravity = vector(Vec3::NEG_Y * GRAVITY_M_S2);
            let world = b3CreateWorld(&b3WorldDef { gravity, workerCount: threads as u32, ..b3DefaultWorldDef() });
            let ground = b3BodyDef { position: vector(Vec3::NEG_Y * GROUND_HALF_M), ..b3DefaultBodyDef() };
            let hull = b3MakeBoxHull(GROUND_HALF_M, GROUND_HALF_M, GROUND_HALF_M);
            b3CreateHullShape(b3CreateBody(world, &ground), &concrete(), (&raw const hull).cast());
            Self { world, bodies: Vec::new() }
        }
    }
}

impl Engine for Box3d {
    fn name(&self) -> &'static str {
        "Box3D"
    }

    fn add(&mut self, lump: &Lump) -> Outcome<()> {
        let corners: Vec<b3Vec3> = lump.corners.iter().copied().map(vector).collect();
        let rotation = b3Quat { v: vector(lump.pose.rotation.xyz()), s: lump.pose.rotation.w };
        // SAFETY: the world is alive, `corners` has that many points, and Box3D copies the hull.
        unsafe {
            let hull = b3CreateHull(corners.as_ptr(), corners.len() as i32, corners.len() as i32);
            if hull.is_null() {
                return Err("Box3D could not make a hull".into());
            }
            let (type_, position) = (b3BodyType_b3_dynamicBody, vector(lump.pose.position));
            let body = b3CreateBody(self.world, &b3BodyDef { type_, position, rotation, ..b3DefaultBodyDef() });
            b3CreateHullShape(body, &concrete(), hull);
            b3DestroyHull(hull);
            self.bodies.push(body);
        }
        Ok(())
    }

    fn step(&mut self) -> Outcome<()> {
        // SAFETY: the world is alive.
        unsafe { b3World_Step(self.world, STEP_S, SUBSTEPS) };
        Ok(())
    }

    fn pieces(&self) -> Vec<(f32, bool)> {
        // SAFETY: the bodies live as long as the world.
        self.bodies.iter().map(|&body| unsafe { (b3Body_GetPosition(body).y, !b3Body_IsAwake(body)) }).collect()
    }
}

impl Drop for Box3d {
    fn drop(&mut self) {
        // SAFETY: the world is alive, and is not used again.
        unsafe { b3DestroyWorld(self.world) }
    }
}
