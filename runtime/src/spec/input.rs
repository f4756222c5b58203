//! All that can be done to a world from outside.

use glam::{Quat, Vec2, Vec3};
use rubble_rigid::Pose;
use rubble_sim::budget::Focus;
use rubble_sim::fracture::{Explosive, Projectile};
use rubble_sim::geometry::CollisionShape;

use super::projectile::check_projectile;
use super::{Body, Building, Gait, Joint, Material, Terrain, TierSpec};
use crate::limits::{self, Checked, LUMP_M, POSITION_M, REACH_M, REGION_M, SPEED_M_S, TIME_S, require};
use crate::{AttachmentId, BuildingId, JointId, Layers, ObjectId};

/// Each is checked, then applied, then recorded.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Input {
    Material(String, Material),
    Building(Box<Building>),
    Fixture(FixtureSpec),
    Piece(Body),
    Prop(Body),
    /// Something to be done at the start of a step.
    Plan(u64, Command),
    /// Has the report follow the member of this name.
    Watch(String),
    Remove(ObjectId),
    RemoveBuilding(BuildingId),
    Drive(ObjectId, Vec3, Quat),
    /// The movers that are being driven have so many steps to arrive in.
    Pace(u32),
    Teleport(ObjectId, Vec3, Quat),
    /// An impulse, and where it acts.
    Push(ObjectId, Vec3, Vec3),
    Tier(TierSpec),
    Focus(Vec<Vec3>),
    UserData(ObjectId, u64),
    /// With a pose in the world.
    Attach(ObjectId, Vec3, Quat),
    RemoveAttachment(AttachmentId),
    Joint(Box<Joint>),
    RemoveJoint(JointId),
    Strength(ObjectId, f32),
    Gait(ObjectId, Gait),
    Walk(ObjectId, Vec3),
    /// A velocity and a spin.
    Motion(ObjectId, Vec3, Vec3),
    Layers(ObjectId, Layers),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum FixtureSpec {
    Terrain(Terrain),
    Obstacle(Body),
    Mover(Body, Course),
}

/// The steps in which a mover keeps its body's velocity, unless it is driven.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Course {
    pub(crate) from: u64,
    pub(crate) until: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Command {
    Piece(Box<Body>),
    Pour(Box<Heap>),
    Charge(Explosive),
    Blast(Explosive),
    Damage {
        center: Vec3,
        reach_m: f32,
        share: f32,
    },
    Fire(Projectile),
    /// The gas line of this member goes off.
    Ignite(ObjectId),
    /// Takes away whatever has this name.
    Remove(String),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Heap {
    /// Its place among a scene's heaps, which seeds it.
    pub(crate) index: u64,
    pub(crate) count: u32,
    pub(crate) piece_m: Vec2,
    pub(crate) center: Vec3,
    pub(crate) size: Vec3,
    pub(crate) over_s: f32,
    pub(crate) material: Option<String>,
    pub(crate) breakable: bool,
    pub(crate) overlap: bool,
    /// How far the pouring has come, and its generator's state once it has begun.
    pub(crate) steps: u32,
    pub(crate) arrived: u32,
    pub(crate) random: Option<u64>,
}

pub(crate) fn check_focus(points: &[Vec3]) -> Checked {
    limits::check_count("points of focus", points.len(), Focus::MOST)?;
    points.iter().try_for_each(|&point| limits::check_vector("focus", point, &limits::WORLD_M))
}

impl Input {
    /// Checks all that does not depend on the world.
    pub(crate) fn check(&self) -> Checked {
        match self {
            Self::Material(name, material) => limits::check_name(name).and(material.check()),
            Self::Building(building) => building.check(),
            Self::Fixture(fixture) => fixture.check(),
            Self::Piece(body) | Self::Prop(body) => body.check(),
            Self::Plan(_, command) => command.check(),
            Self::Drive(_, position, rotation) | Self::Teleport(_, position, rotation) => {
                limits::check_vector("position", *position, &POSITION_M).and(limits::check_rotation(*rotation))
            }
            Self::Push(_, impulse_n_s, point) => limits::check_vector("impulse_n_s", *impulse_n_s, &(-1e15..=1e15))
                .and(limits::check_vector("point", *point, &limits::WORLD_M)),
            Self::Attach(_, position, rotation) => {
                limits::check_vector("position", *position, &limits::WORLD_M).and(limits::check_rotation(*rotation))
            }
            Self::Joint(joint) => joint.check(),
            Self::Strength(_, strength_n) => limits::check("strength_n", *strength_n, &limits::STRENGTH),
            Self::Gait(_, gait) => gait.check(),
            Self::Walk(_, velocity) => limits::check_vector("velocity", *velocity, &limits::VELOCITY_M_S),
            Self::Motion(_, velocity, spin) => limits::check_vector("velocity", *velocity, &limits::VELOCITY_M_S)
                .and(limits::check_vector("spin", *spin, &limits::SPIN_RAD_S)),
            Self::UserData(..) | Self::RemoveAttachment(_) | Self::RemoveJoint(_) | Self::Layers(..) => Ok(()),
            Self::Focus(points) => check_focus(points),
            Self::Tier(tier) => tier.tier().map(drop),
            Self::Watch(_) | Self::Remove(_) | Self::RemoveBuilding(_) | Self::Pace(_) => Ok(()),
        }
    }
}

impl FixtureSpec {
    pub(crate) fn check(&self) -> Checked {
        match self {
            Self::Terrain(terrain) => terrain.check(),
            Self::Obstacle(body) | Self::Mover(body, _) => body.check(),
        }
    }

    pub(crate) fn form_and_pose(&self) -> Checked<(CollisionShape, Pose)> {
        match self {
            Self::Terrain(terrain) => Ok((terrain.form()?, Pose::at(terrain.position))),
            Self::Obstacle(body) | Self::Mover(body, _) => Ok((body.form()?, body.pose())),
        }
    }

    pub(crate) fn name_and_material(&self) -> [Option<&str>; 2] {
        match self {
            Self::Terrain(Terrain { name, material, .. })
            | Self::Obstacle(Body { name, material, .. })
            | Self::Mover(Body { name, material, .. }, _) => [name.as_deref(), material.as_deref()],
        }
    }
}

impl Command {
    pub(crate) fn check(&self) -> Checked {
        let reach = |center: Vec3, reach_m: f32| {
            limits::check_vector("center", center, &POSITION_M).and(limits::check("reach_m", reach_m, &REACH_M))
        };
        match *self {
            Self::Piece(ref body) => body.check(),
            Self::Pour(ref heap) => heap.check(),
            Self::Charge(Explosive { center, reach_m, speed_m_s })
            | Self::Blast(Explosive { center, reach_m, speed_m_s }) => {
                reach(center, reach_m).and(limits::check("speed_m_s", speed_m_s, &SPEED_M_S))
            }
            Self::Damage { center, reach_m, share } => {
                reach(center, reach_m).and(limits::check("share", share, &limits::SHARE))
            }
            Self::Fire(ref projectile) => check_projectile(projectile),
            Self::Ignite(_) | Self::Remove(_) => Ok(()),
        }
    }

    /// How many pieces it has yet to add, and their material.
    pub(crate) fn pieces(&self) -> Option<(usize, Option<&str>)> {
        match self {
            Self::Piece(body) => Some((1, body.material.as_deref())),
            Self::Pour(heap) => Some(((heap.count - heap.arrived) as usize, heap.material.as_deref())),
            _ => None,
        }
    }
}

impl Heap {
    fn check(&self) -> Checked {
        limits::check_count("pieces", self.count as usize, limits::PIECES)?;
        self.piece_m.to_array().into_iter().try_for_each(|length| limits::check("piece_m", length, &LUMP_M))?;
        require(self.piece_m.x <= self.piece_m.y, || "`piece_m` must be [min, max], the smaller first".to_owned())?;
        require(self.arrived <= self.count, || "more of a heap has arrived than there is".to_owned())?;
        limits::check_vector("center", self.center, &POSITION_M)?;
        limits::check_vector("size", self.size, &REGION_M)?;
        limits::check("over_s", self.over_s, &TIME_S)
    }
}
