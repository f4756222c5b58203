//! What format 1 stores of a world's settings and inputs. The types in `spec` give each field's meaning.

use glam::{Quat, UVec2, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::{BuildingId, ObjectId};

/// Settings go by name, so that a later release can add some and drop others.
pub(crate) type Numbers = Vec<(String, f64)>;
/// Its name and its settings.
pub(crate) type Tier = (String, Numbers);

#[derive(Serialize, Deserialize)]
pub(crate) struct Setup {
    pub(crate) seed: u64,
    pub(crate) tier: Tier,
    pub(crate) rules: Numbers,
    pub(crate) weight: bool,
    pub(crate) flat_ground: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Material {
    pub(crate) density_kg_m3: f32,
    pub(crate) young_pa: f32,
    pub(crate) compressive_pa: f32,
    pub(crate) tensile_pa: f32,
    pub(crate) shear_pa: f32,
    pub(crate) friction: f32,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Figure {
    Cuboid(Vec3),
    Capsule { radius_m: f32, height_m: f32 },
    Hull(Vec<Vec3>),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Body {
    pub(crate) figure: Figure,
    pub(crate) position: Vec3,
    pub(crate) rotation: Quat,
    pub(crate) material: Option<String>,
    pub(crate) mass_kg: Option<f64>,
    pub(crate) velocity: Vec3,
    pub(crate) breakable: Option<bool>,
    pub(crate) name: Option<String>,
    pub(crate) gas_line: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Frame {
    pub(crate) bays: UVec2,
    pub(crate) bay_m: Vec2,
    pub(crate) storeys: u32,
    pub(crate) storey_m: f32,
    pub(crate) panels: UVec2,
    pub(crate) walls: Option<(String, f32)>,
    pub(crate) gas_lines: f32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Building {
    pub(crate) name: Option<String>,
    pub(crate) origin: Vec3,
    pub(crate) rotation: Quat,
    pub(crate) design_utilization: Option<f32>,
    pub(crate) breakable: bool,
    pub(crate) material: Option<String>,
    pub(crate) frame: Option<Frame>,
    /// A hull for each node of a model.
    pub(crate) nodes: Vec<Body>,
    pub(crate) members: Vec<Body>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Relief {
    Heights { columns: usize, heights: Vec<f32>, cell_m: Vec2 },
    Mesh { vertices: Vec<Vec3>, triangles: Vec<[u32; 3]> },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Terrain {
    pub(crate) relief: Relief,
    pub(crate) position: Vec3,
    pub(crate) material: Option<String>,
    pub(crate) name: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Fixture {
    Terrain(Terrain),
    Obstacle(Body),
    Mover(Body, Course),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Course {
    pub(crate) from: u64,
    pub(crate) until: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Explosive {
    pub(crate) center: Vec3,
    pub(crate) reach_m: f32,
    pub(crate) speed_m_s: f32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Heap {
    pub(crate) index: u64,
    pub(crate) count: u32,
    pub(crate) piece_m: Vec2,
    pub(crate) center: Vec3,
    pub(crate) size: Vec3,
    pub(crate) over_s: f32,
    pub(crate) material: Option<String>,
    pub(crate) breakable: bool,
    pub(crate) overlap: bool,
    pub(crate) steps: u32,
    pub(crate) arrived: u32,
    pub(crate) random: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Deed {
    Piece(Box<Body>),
    Pour(Box<Heap>),
    Charge(Explosive),
    Blast(Explosive),
    Damage { center: Vec3, reach_m: f32, share: f32 },
    Ignite(ObjectId),
    Remove(String),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Input {
    Material(String, Material),
    Building(Box<Building>),
    Fixture(Fixture),
    Piece(Body),
    Prop(Body),
    Plan(u64, Deed),
    Watch(String),
    Remove(ObjectId),
    RemoveBuilding(BuildingId),
    Drive(ObjectId, Vec3, Quat),
    Pace(u32),
    Teleport(ObjectId, Vec3, Quat),
    Push(ObjectId, Vec3, Vec3),
    Tier(Tier),
}
