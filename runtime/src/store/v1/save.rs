//! The contents of a save, format 1.
//!
//! What follows from these is left out, and found again on loading: the forces in members, the shares in which pieces
//! pass their weight on, and all that PhysX keeps.

use glam::{Quat, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::inputs::{self, Course, Deed, Material, Setup, Tier};
use crate::ObjectId;

pub(crate) type Pose = (Vec3, Quat);
/// Velocity and spin.
pub(crate) type Motion = [Vec3; 2];
/// Vertices, and for each face its number of corners and then their vertices.
pub(crate) type Polytope = (Vec<Vec3>, Vec<u8>);

#[derive(Serialize, Deserialize)]
pub(crate) struct Save {
    pub(crate) setup: Setup,
    pub(crate) step: u64,
    pub(crate) live_pieces: u32,
    /// Each with its name, and whether anything has been made of it.
    pub(crate) materials: Vec<(String, Material, bool)>,
    pub(crate) fixtures: Vec<Fixture>,
    pub(crate) next_fixture: u32,
    pub(crate) buildings: Vec<Building>,
    pub(crate) next_building: u32,
    /// By row, so the loose come first.
    pub(crate) pieces: Vec<Piece>,
    /// The ids that the next pieces will get.
    pub(crate) spare_ids: Vec<ObjectId>,
    pub(crate) trails: Vec<Trail>,
    pub(crate) agenda: Vec<(u64, Deed)>,
    pub(crate) breaks: Vec<Break>,
    /// Frozen pieces that wait to thaw, or if true to be crushed, and since which step.
    pub(crate) upsets: Vec<(ObjectId, bool, u64)>,
    pub(crate) recent: Vec<Recent>,
    /// Squares that erupted, with the step at which they may again.
    pub(crate) quiet: Vec<([i32; 2], u64)>,
    pub(crate) totals: Totals,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Fixture {
    pub(crate) index: u32,
    pub(crate) spec: inputs::Fixture,
    /// For a mover: where it is, its course, and where it is being driven.
    pub(crate) mover: Option<(Pose, Course, Option<Pose>)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Building {
    pub(crate) index: u32,
    pub(crate) name: String,
    pub(crate) origin: Vec3,
    pub(crate) breakable: bool,
    pub(crate) terrains: Vec<u32>,
    pub(crate) members: Vec<Member>,
    pub(crate) bonds: Vec<Bond>,
    pub(crate) knocks: Vec<Knock>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Place {
    Standing,
    Section(ObjectId),
    Gone,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Member {
    pub(crate) name: Option<String>,
    pub(crate) pose: Pose,
    pub(crate) half: Vec3,
    pub(crate) convex: Option<Polytope>,
    pub(crate) material: u16,
    pub(crate) kg: f64,
    pub(crate) sizing: f32,
    pub(crate) damage: f32,
    pub(crate) place: Place,
    pub(crate) last_center: Vec3,
    pub(crate) heir: Option<ObjectId>,
    pub(crate) peak_load_n: f32,
    /// Whether it has a shape in PhysX.
    pub(crate) shown: bool,
    pub(crate) watched: bool,
    pub(crate) gas_line: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Bond {
    pub(crate) owner: u32,
    pub(crate) other: Option<u32>,
    pub(crate) center: Vec3,
    pub(crate) normal: Vec3,
    pub(crate) axes: [Vec3; 2],
    pub(crate) size: Vec2,
    pub(crate) area_m2: f32,
}

/// An impact that a load wave has yet to judge.
#[derive(Serialize, Deserialize)]
pub(crate) struct Knock {
    pub(crate) member: u32,
    pub(crate) at: Vec3,
    pub(crate) force_n: Vec3,
    pub(crate) place: Place,
    pub(crate) step: u64,
    /// The motion that the hit took from a piece. It is no longer read, since no hit takes more than it can bear.
    pub(crate) source: Option<(ObjectId, Motion)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Figure {
    /// Half its extents.
    Box(Vec3),
    Hull(Polytope),
    /// Its radius, and half the length between its caps.
    Capsule(f32, f32),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Shape {
    Solid {
        figure: Figure,
        material: u16,
        kg: f64,
        breakable: bool,
        prop: bool,
    },
    /// Its members say that they are in it.
    Section {
        building: u32,
    },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Piece {
    pub(crate) id: ObjectId,
    pub(crate) shape: Shape,
    pub(crate) pose: Pose,
    /// None while it is frozen.
    pub(crate) loose: Option<Loose>,
    pub(crate) serial: u64,
    pub(crate) rests: Vec<Rest>,
    pub(crate) jammed: bool,
    pub(crate) overhang_m: f32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Loose {
    pub(crate) motion: Motion,
    pub(crate) last_motion: Motion,
    pub(crate) calm_steps: u8,
    pub(crate) backed: bool,
    pub(crate) grounded: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Rest {
    /// None for the flat ground.
    pub(crate) on: Option<ObjectId>,
    pub(crate) own: Option<ObjectId>,
    pub(crate) point: Vec3,
    pub(crate) plan: [Vec2; 2],
    pub(crate) upward: f32,
    pub(crate) impulse_n_s: f32,
    pub(crate) lift_n_s: f32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Trail {
    pub(crate) name: String,
    pub(crate) id: ObjectId,
    /// One of the `codes`.
    pub(crate) fate: Option<u8>,
    pub(crate) center: Vec3,
    pub(crate) peak_speed_m_s: f32,
}

/// A real explosion that may still explain rising pieces.
#[derive(Serialize, Deserialize)]
pub(crate) struct Recent {
    pub(crate) center: Vec3,
    pub(crate) reach_m: f32,
    pub(crate) step: u64,
}

/// A break that waits its turn.
#[derive(Serialize, Deserialize)]
pub(crate) struct Break {
    pub(crate) object: ObjectId,
    pub(crate) at: Vec3,
    pub(crate) pulverised_m: f32,
    pub(crate) severity: f32,
    /// One of the `codes`.
    pub(crate) urgency: u8,
    pub(crate) since: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Totals {
    /// In the orders that `totals.rs` gives. A list that is short leaves the rest at zero.
    pub(crate) counts: Vec<u64>,
    pub(crate) masses_kg: Vec<f64>,
    pub(crate) detach_steps: Option<(u64, u64)>,
    /// The time, the cause's code, the centre, the reach and the pieces.
    pub(crate) explosions: Vec<(f64, u8, Vec3, f32, Option<u32>)>,
    pub(crate) tier_changes: Vec<(u64, Tier)>,
}
