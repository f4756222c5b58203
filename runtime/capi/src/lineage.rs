//! Where objects came from, their names, and what of the game's own follows them.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use rubble::{AttachmentId, ObjectId, Placement};

use crate::boundary::{RubbleStatus, give, text};
use crate::specs::{RubbleQuat, RubbleVec3};
use crate::world::{RubbleWorld, changing, reading};

/// A place and a turn in the frame of an object, which may be gone.
#[repr(C)]
pub struct RubblePlacement {
    pub object: u64,
    pub position: RubbleVec3,
    pub rotation: RubbleQuat,
    pub reserved: [u32; 3],
}

/// Where an object came from.
#[repr(C)]
pub struct RubbleLineage {
    /// What it came out of, and its pose in that. The object is zero if it has no parent.
    pub parent: RubblePlacement,
    /// Its first ancestor, or else itself, and its pose in that.
    pub source: RubblePlacement,
    /// The building that its source is or was a member of, or zero.
    pub building: u64,
    /// The index of the node of that building's model which its source was made of, or -1.
    pub node: i64,
    pub reserved: [u64; 4],
}

fn placement(Placement { object, position, rotation, .. }: Placement) -> RubblePlacement {
    RubblePlacement { object: object.to_bits(), position: position.into(), rotation: rotation.into(), reserved: [0; 3] }
}

/// Where an object came from.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_lineage(
    world: Option<&RubbleWorld>,
    id: u64,
    lineage: Option<&mut MaybeUninit<RubbleLineage>>,
) -> RubbleStatus {
    reading(world, |world| {
        let found = world.lineage(ObjectId::from_bits(id))?;
        let parent = found.parent.map_or(RubblePlacement { object: 0, ..placement(found.source) }, placement);
        let (building, node) = (found.building.map_or(0, |id| id.to_bits()), found.node.map_or(-1, |node| node as i64));
        give(lineage, RubbleLineage { parent, source: placement(found.source), building, node, reserved: [0; 4] });
        Ok(())
    })
}

/// The name of an object, which is empty if it has none. A member keeps its name once it is gone. `count` includes the
/// ending zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_world_name(
    world: Option<&RubbleWorld>,
    id: u64,
    name: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> RubbleStatus {
    reading(world, |world| {
        // SAFETY: the header's contract.
        unsafe { text(&world.name(ObjectId::from_bits(id)).unwrap_or_default(), name, capacity, count) };
        Ok(())
    })
}

/// Gives an object 64 bits of the game's own. What it later breaks into starts with the same.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_set_user_data(world: Option<&mut RubbleWorld>, id: u64, data: u64) -> RubbleStatus {
    changing(world, |world| world.set_user_data(ObjectId::from_bits(id), data))
}

/// An object's 64 bits, which are zero unless they were set on it or on an ancestor.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_user_data(
    world: Option<&RubbleWorld>,
    id: u64,
    data: Option<&mut MaybeUninit<u64>>,
) -> RubbleStatus {
    reading(world, |world| world.user_data(ObjectId::from_bits(id)).map(|found| give(data, found)))
}

/// Marks a place of the world on an object, for a decal or a lamp. The mark follows the fragment that it is on.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_attach(
    world: Option<&mut RubbleWorld>,
    id: u64,
    position: RubbleVec3,
    rotation: RubbleQuat,
    attachment: Option<&mut MaybeUninit<u64>>,
) -> RubbleStatus {
    changing(world, |world| {
        world.attach(ObjectId::from_bits(id), position, rotation.into()).map(|made| give(attachment, made.to_bits()))
    })
}

/// The object that an attachment is on now, and its pose in that.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_attachment(
    world: Option<&RubbleWorld>,
    attachment: u64,
    on: Option<&mut MaybeUninit<RubblePlacement>>,
) -> RubbleStatus {
    reading(world, |world| {
        world.attachment(AttachmentId::from_bits(attachment)).map(|found| give(on, placement(found)))
    })
}

/// Forgets an attachment.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_remove_attachment(world: Option<&mut RubbleWorld>, attachment: u64) -> RubbleStatus {
    changing(world, |world| world.remove_attachment(AttachmentId::from_bits(attachment)))
}
