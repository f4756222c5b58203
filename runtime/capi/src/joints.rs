//! Joints, bars and bonds.

use std::mem::MaybeUninit;

use rubble::{BondState, Error, Joint, JointId, JointKind, JointState, ObjectId};

use crate::boundary::{Done, RubbleStatus, give, list, need};
use crate::specs::RubbleVec3;
use crate::world::{RubbleWorld, changing, reading};

/// Keeps two points within `length_m`.
pub const RUBBLE_JOINT_ROPE: u32 = 0;
/// Lets two things turn about an axis through the first point.
pub const RUBBLE_JOINT_HINGE: u32 = 1;
/// Holds two things as they are, at the first point.
pub const RUBBLE_JOINT_FIXED: u32 = 2;
/// The reinforcement across a break in concrete. A game cannot add one.
pub const RUBBLE_JOINT_BARS: u32 = 3;
/// A bend in metal. A game cannot add one.
pub const RUBBLE_JOINT_FOLD: u32 = 4;

/// A joint that is yet to be added. Its points and its axis are in the world.
#[repr(C)]
pub struct RubbleJoint {
    /// Zero for the world.
    pub objects: [u64; 2],
    /// One of `RUBBLE_JOINT_`.
    pub kind: u32,
    pub points: [RubbleVec3; 2],
    pub axis: RubbleVec3,
    /// A rope's. The default is the distance between its points.
    pub length_m: f32,
    /// The force and the moment that break it. By default none does.
    pub strength_n: f32,
    pub strength_nm: f32,
    pub reserved: [u32; 7],
}

/// A joint as it is now.
#[repr(C)]
pub struct RubbleJointState {
    pub id: u64,
    /// Zero for the world.
    pub objects: [u64; 2],
    /// One of `RUBBLE_JOINT_`.
    pub kind: u32,
    pub points: [RubbleVec3; 2],
    /// At each end, a hinge's axis or the direction of the row of bars.
    pub axes: [RubbleVec3; 2],
    /// Of a rope, or of the row of bars.
    pub length_m: f32,
    /// On its first end.
    pub force_n: RubbleVec3,
    pub reserved: [u32; 7],
}

/// What has become of a bond.
#[repr(C)]
pub enum RubbleBondState {
    Other,
    Whole,
    Cracked,
    Yielded,
    Broken,
}

/// Where a member was built against another, or on the ground.
#[repr(C)]
pub struct RubbleBond {
    /// Zero for the ground.
    pub other: u64,
    pub center: RubbleVec3,
    pub state: RubbleBondState,
    pub reserved: [u64; 2],
}

impl RubbleJoint {
    fn joint(&self) -> Done<Joint> {
        let (objects, [from, to]) = (self.objects.map(|id| (id != 0).then(|| ObjectId::from_bits(id))), self.points);
        let joint = match self.kind {
            RUBBLE_JOINT_ROPE => Joint::rope(objects, from, to),
            RUBBLE_JOINT_HINGE => Joint::hinge(objects, from, self.axis),
            RUBBLE_JOINT_FIXED => Joint::fixed(objects, from),
            other => return Err(Error::Input(format!("{other} is not a kind of joint that can be added"))),
        };
        let given = |value: f32| Some(value).filter(|&value| value != 0.0).into_iter();
        let joint = given(self.strength_n).fold(given(self.length_m).fold(joint, Joint::length_m), Joint::strength_n);
        Ok(given(self.strength_nm).fold(joint, Joint::strength_nm))
    }
}

fn state(own: JointState) -> RubbleJointState {
    RubbleJointState {
        id: own.id.to_bits(),
        objects: own.objects.map(|object| object.map_or(0, ObjectId::to_bits)),
        kind: match own.kind {
            JointKind::Rope => RUBBLE_JOINT_ROPE,
            JointKind::Hinge => RUBBLE_JOINT_HINGE,
            JointKind::Bars => RUBBLE_JOINT_BARS,
            JointKind::Fold => RUBBLE_JOINT_FOLD,
            _ => RUBBLE_JOINT_FIXED,
        },
        points: own.points.map(Into::into),
        axes: own.axes.map(Into::into),
        length_m: own.length_m,
        force_n: own.force_n.into(),
        reserved: [0; 7],
    }
}

fn bond(own: rubble::Bond) -> RubbleBond {
    let state = match own.state {
        BondState::Whole => RubbleBondState::Whole,
        BondState::Cracked => RubbleBondState::Cracked,
        BondState::Yielded => RubbleBondState::Yielded,
        BondState::Broken => RubbleBondState::Broken,
        _ => RubbleBondState::Other,
    };
    RubbleBond { other: own.other.map_or(0, ObjectId::to_bits), center: own.center.into(), state, reserved: [0; 2] }
}

/// Joins two objects, or one and the world.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_add_joint(
    world: Option<&mut RubbleWorld>,
    joint: Option<&RubbleJoint>,
    id: Option<&mut MaybeUninit<u64>>,
) -> RubbleStatus {
    changing(world, |world| world.add_joint(&need("joint", joint)?.joint()?).map(|made| give(id, made.to_bits())))
}

/// Quietly takes a joint away.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_remove_joint(world: Option<&mut RubbleWorld>, id: u64) -> RubbleStatus {
    changing(world, |world| world.remove_joint(JointId::from_bits(id)))
}

/// A joint as it is now.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_joint(
    world: Option<&RubbleWorld>,
    id: u64,
    joint: Option<&mut MaybeUninit<RubbleJointState>>,
) -> RubbleStatus {
    reading(world, |world| world.joint(JointId::from_bits(id)).map(|own| give(joint, state(own))))
}

/// Lists every joint, the oldest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_world_joints(
    world: Option<&RubbleWorld>,
    joints: *mut RubbleJointState,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> RubbleStatus {
    reading(world, |world| {
        let all = world.joints().into_iter().map(state);
        // SAFETY: the header's contract.
        unsafe { list(all, joints, capacity, count) };
        Ok(())
    })
}

/// Lists all the bonds that a member has had.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_world_bonds(
    world: Option<&RubbleWorld>,
    id: u64,
    bonds: *mut RubbleBond,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> RubbleStatus {
    reading(world, |world| {
        let all = world.bonds(ObjectId::from_bits(id))?.into_iter().map(bond);
        // SAFETY: the header's contract.
        unsafe { list(all, bonds, capacity, count) };
        Ok(())
    })
}
