//! Joints, and what a game has set on its bodies.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::Placement;
use crate::ObjectId;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Bodies {
    /// Ascending.
    pub(crate) joints: Vec<Joint>,
    pub(crate) last_joint: u64,
    pub(crate) movers: Vec<Mover>,
    pub(crate) layers: Vec<(ObjectId, u32)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Joint {
    pub(crate) id: u64,
    pub(crate) freedom: Freedom,
    pub(crate) strength_n: f32,
    pub(crate) strength_nm: f32,
    pub(crate) force_n: Vec3,
    /// The object zero is the world. There are none if one has been lost.
    pub(crate) ends: Option<[Placement; 2]>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Freedom {
    Rope(f32),
    Hinge,
    Fixed,
    Bars(Vec2),
    Fold(Vec2),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Mover {
    pub(crate) id: ObjectId,
    pub(crate) velocity: Vec3,
    pub(crate) strength_n: Option<f32>,
    pub(crate) is_crushed: bool,
    pub(crate) walker: Option<Walker>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Walker {
    pub(crate) gait: Gait,
    pub(crate) wish: Vec3,
    pub(crate) drift: Vec3,
    /// What it stands on, with the point and the normal.
    pub(crate) ground: Option<(ObjectId, [Vec3; 2])>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Gait {
    pub(crate) step_m: f32,
    pub(crate) slope_deg: f32,
    pub(crate) layers: u32,
}

/// A joint that is yet to be added.
#[derive(Serialize, Deserialize)]
pub(crate) struct NewJoint {
    pub(crate) kind: JointKind,
    pub(crate) objects: [Option<ObjectId>; 2],
    pub(crate) names: [Option<String>; 2],
    pub(crate) points: [Vec3; 2],
    pub(crate) axis: Vec3,
    pub(crate) length_m: Option<f32>,
    pub(crate) strength_n: Option<f32>,
    pub(crate) strength_nm: Option<f32>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum JointKind {
    Rope,
    Hinge,
    Fixed,
    Bars,
    Fold,
}
