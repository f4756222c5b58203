//! Objects and events, as C gets them.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use rubble::{Cause, Error, Event, Kind, Object, ObjectId, State, Vec3};

use crate::boundary::{RubbleStatus, RubbleText, give, list, text};
use crate::specs::{RubbleQuat, RubbleVec3};
use crate::world::{RubbleWorld, reading};

/// What an object is.
#[repr(C)]
pub enum RubbleKind {
    Other,
    Member,
    Piece,
    Prop,
    Obstacle,
    Mover,
    Terrain,
}

/// Whether and why an object stays where it is.
#[repr(C)]
pub enum RubbleState {
    Other,
    Standing,
    Loose,
    Frozen,
    Fixture,
}

/// Something that can be drawn.
#[repr(C)]
pub struct RubbleObject {
    pub id: u64,
    /// The building that it is a member of, or zero.
    pub building: u64,
    pub kind: RubbleKind,
    pub state: RubbleState,
    /// Where the origin of its mesh is.
    pub position: RubbleVec3,
    pub rotation: RubbleQuat,
    pub velocity: RubbleVec3,
    pub material: u32,
    pub mass_kg: f32,
    pub reserved: [u64; 3],
}

/// A step's events come in this order. Each says which fields of a `RubbleEvent` it fills in.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum RubbleEventKind {
    Other,
    /// A member stopped standing: `object`, `point`.
    Detach,
    /// Something broke: `object`, `point`, `material`, and its fragments as `count`.
    Fracture,
    /// Two things met: `object`, `other`, `point`, the force on `object` as `vector`, their closing speed as
    /// `amount`, `material` and `other_material`.
    Impact,
    /// A fragment was crushed: `object`, `point`.
    Crush,
    /// Chips and dust: `point`, `material`, their velocity as `vector` and their mass as `amount`.
    Dust,
    /// `object` came to rest.
    Freeze,
    /// `object` came loose.
    Thaw,
    /// `object` was past the safety limit.
    Retire,
    /// `point`, `cause`, the reach as `amount`, and an eruption's pieces as `count`.
    Explosion,
    /// A member came near to failing: `object`, `point`, and its utilization as `amount`.
    Creak,
    /// A member's load was too much: `object`, the rubble's weight on it as `amount`, and a `count` of 1 if it was
    /// struck.
    Overload,
    /// `object` left the world or became non-finite.
    Lost,
    /// A projectile struck `object` at `point`: its `material`, its normal there as `vector`, a `count` of 1 if the
    /// projectile came out on the far side, and the projectile's tag as `other`.
    Chip,
    /// A projectile's flight ended at `point`: the distance as `amount`, a `count` of 1 if something stopped it, and its tag
    /// as `other`.
    Shot,
    /// The member `object` fell alone and unbroken, and became the piece `other`.
    Separate,
    /// What the attachment `other` was on has gone. It is now on `object`, or is gone too if that is zero.
    Reattach,
    /// A member yielded, and left the bars that are the joint `other`.
    Yield,
    /// The joint `other` broke, or lost an end.
    JointBreak,
    /// The mover `object` had the impulse `vector`. `point` is the moment of that about its position.
    Recoil,
    /// The mover `object` has the force `amount` on it, which is more than its strength.
    MoverCrush,
}

/// What set off an explosion.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum RubbleCause {
    Other,
    Charge,
    Blast,
    GasLine,
    /// Show it as a gas line; it pushes nothing.
    Eruption,
}

/// Something that happened. The fields that its kind does not use are zero.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RubbleEvent {
    pub kind: RubbleEventKind,
    pub cause: RubbleCause,
    pub object: u64,
    /// Zero for the flat ground.
    pub other: u64,
    pub point: RubbleVec3,
    pub vector: RubbleVec3,
    pub amount: f32,
    pub count: u32,
    pub material: u32,
    pub other_material: u32,
    pub reserved: [u32; 4],
}

impl RubbleObject {
    pub(crate) fn of(object: &Object, between: f32) -> Self {
        let (position, rotation) =
            if between < 1.0 { object.interpolated(between.max(0.0)) } else { (object.position, object.rotation) };
        Self {
            id: object.id.to_bits(),
            building: object.id.building().map_or(0, |building| building.to_bits()),
            kind: match object.kind {
                Kind::Member => RubbleKind::Member,
                Kind::Piece => RubbleKind::Piece,
                Kind::Prop => RubbleKind::Prop,
                Kind::Obstacle => RubbleKind::Obstacle,
                Kind::Mover => RubbleKind::Mover,
                Kind::Terrain => RubbleKind::Terrain,
                _ => RubbleKind::Other,
            },
            state: match object.state {
                State::Standing => RubbleState::Standing,
                State::Loose => RubbleState::Loose,
                State::Frozen => RubbleState::Frozen,
                State::Fixture => RubbleState::Fixture,
                _ => RubbleState::Other,
            },
            position: position.into(),
            rotation: rotation.into(),
            velocity: object.velocity.into(),
            material: object.material as u32,
            mass_kg: object.mass_kg,
            reserved: Default::default(),
        }
    }
}

impl RubbleEvent {
    fn new(kind: RubbleEventKind, object: impl Into<Option<ObjectId>>, point: Vec3) -> Self {
        let (object, point, vector) = (object.into().map_or(0, ObjectId::to_bits), point.into(), RubbleVec3::default());
        Self {
            kind,
            cause: RubbleCause::Other,
            object,
            other: 0,
            point,
            vector,
            amount: 0.0,
            count: 0,
            material: 0,
            other_material: 0,
            reserved: [0; 4],
        }
    }

    fn of(event: &Event) -> Self {
        use RubbleEventKind as Is;
        match *event {
            Event::Detach { member, center, .. } => Self::new(Is::Detach, member, center),
            Event::Fracture { object, center, fragments, material, .. } => {
                Self { count: fragments, material: material as u32, ..Self::new(Is::Fracture, object, center) }
            }
            Event::Impact { object, other, point, force_n, speed_m_s, material, other_material, .. } => {
                let [material, other_material] = [material, other_material].map(|index| index as u32);
                let other = other.map_or(0, ObjectId::to_bits);
                Self {
                    other,
                    vector: force_n.into(),
                    amount: speed_m_s,
                    material,
                    other_material,
                    ..Self::new(Is::Impact, object, point)
                }
            }
            Event::Crush { object, center, .. } => Self::new(Is::Crush, object, center),
            Event::Dust { center, velocity, mass_kg, material, .. } => Self {
                vector: velocity.into(),
                amount: mass_kg,
                material: material as u32,
                ..Self::new(Is::Dust, None, center)
            },
            Event::Freeze { object, .. } => Self::new(Is::Freeze, object, Vec3::ZERO),
            Event::Thaw { object, .. } => Self::new(Is::Thaw, object, Vec3::ZERO),
            Event::Retire { object, .. } => Self::new(Is::Retire, object, Vec3::ZERO),
            Event::Explosion(explosion) => Self {
                cause: match explosion.cause {
                    Cause::Charge => RubbleCause::Charge,
                    Cause::Blast => RubbleCause::Blast,
                    Cause::GasLine => RubbleCause::GasLine,
                    Cause::Eruption => RubbleCause::Eruption,
                    _ => RubbleCause::Other,
                },
                amount: explosion.reach_m,
                count: explosion.pieces.unwrap_or(0),
                ..Self::new(Is::Explosion, None, explosion.center)
            },
            Event::Creak { member, center, utilization, .. } => {
                Self { amount: utilization, ..Self::new(Is::Creak, member, center) }
            }
            Event::Overload { member, struck, outside_load_n, .. } => {
                Self { amount: outside_load_n, count: struck.into(), ..Self::new(Is::Overload, member, Vec3::ZERO) }
            }
            Event::Lost { object, .. } => Self::new(Is::Lost, object, Vec3::ZERO),
            Event::Chip { tag, object, point, normal, material, pierced, .. } => Self {
                other: tag,
                vector: normal.into(),
                count: pierced.into(),
                material: material as u32,
                ..Self::new(Is::Chip, object, point)
            },
            Event::Shot { tag, end, distance_m, speed_m_s, .. } => Self {
                other: tag,
                amount: distance_m,
                count: (speed_m_s == 0.0).into(),
                ..Self::new(Is::Shot, None, end)
            },
            Event::Separate { member, piece, .. } => {
                Self { other: piece.to_bits(), ..Self::new(Is::Separate, member, Vec3::ZERO) }
            }
            Event::Reattach { attachment, object, .. } => {
                Self { other: attachment.to_bits(), ..Self::new(Is::Reattach, object, Vec3::ZERO) }
            }
            Event::Yield { joint, .. } => Self { other: joint.to_bits(), ..Self::new(Is::Yield, None, Vec3::ZERO) },
            Event::JointBreak { joint, .. } => {
                Self { other: joint.to_bits(), ..Self::new(Is::JointBreak, None, Vec3::ZERO) }
            }
            Event::Recoil { mover, impulse_n_s, twist_nm_s, .. } => {
                Self { vector: impulse_n_s.into(), ..Self::new(Is::Recoil, mover, twist_nm_s) }
            }
            Event::MoverCrush { mover, force_n, .. } => {
                Self { amount: force_n, ..Self::new(Is::MoverCrush, mover, Vec3::ZERO) }
            }
            _ => Self::new(Is::Other, None, Vec3::ZERO),
        }
    }
}

/// Lists what happened in the last step or advance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_world_events(
    world: Option<&RubbleWorld>,
    events: *mut RubbleEvent,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> RubbleStatus {
    reading(world, |world| {
        let all = world.events().iter().map(RubbleEvent::of);
        // SAFETY: the header's contract.
        unsafe { list(all, events, capacity, count) };
        Ok(())
    })
}

/// An unturned box in the world.
#[repr(C)]
pub struct RubbleRegion {
    pub low: RubbleVec3,
    pub high: RubbleVec3,
    pub reserved: [u32; 2],
}

/// Lists boxes round all that changed for a navmesh in it: what stands, what is frozen, obstacles and terrain.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_world_changed_regions(
    world: Option<&RubbleWorld>,
    regions: *mut RubbleRegion,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> RubbleStatus {
    reading(world, |world| {
        let all = world.changed_regions().map(|region| RubbleRegion {
            low: region.low.into(),
            high: region.high.into(),
            reserved: [0; 2],
        });
        // SAFETY: the header's contract.
        unsafe { list(all, regions, capacity, count) };
        Ok(())
    })
}

/// Lists the objects that came to be in it. After the first, that is all that the world was made with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_world_added(
    world: Option<&RubbleWorld>,
    objects: *mut RubbleObject,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> RubbleStatus {
    reading(world, |world| {
        let all = world.added().map(|object| RubbleObject::of(&object, 1.0));
        // SAFETY: the header's contract.
        unsafe { list(all, objects, capacity, count) };
        Ok(())
    })
}

/// Lists the objects that are on the move or came to rest in it, posed for what `rubble_world_advance` gave as
/// `between`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_world_moved(
    world: Option<&RubbleWorld>,
    between: f32,
    objects: *mut RubbleObject,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> RubbleStatus {
    reading(world, |world| {
        let all = world.moved().map(|object| RubbleObject::of(&object, between));
        // SAFETY: the header's contract.
        unsafe { list(all, objects, capacity, count) };
        Ok(())
    })
}

/// Lists the objects that ceased to be in it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_world_removed(
    world: Option<&RubbleWorld>,
    ids: *mut u64,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> RubbleStatus {
    reading(world, |world| {
        let all = world.removed().iter().map(|id| id.to_bits());
        // SAFETY: the header's contract.
        unsafe { list(all, ids, capacity, count) };
        Ok(())
    })
}

/// Lists every object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_world_objects(
    world: Option<&RubbleWorld>,
    objects: *mut RubbleObject,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> RubbleStatus {
    reading(world, |world| {
        let all = world.objects().into_iter().map(|object| RubbleObject::of(&object, 1.0));
        // SAFETY: the header's contract.
        unsafe { list(all, objects, capacity, count) };
        Ok(())
    })
}

/// Gives an object as it is now.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_object(
    world: Option<&RubbleWorld>,
    id: u64,
    object: Option<&mut MaybeUninit<RubbleObject>>,
) -> RubbleStatus {
    reading(world, |world| {
        world.object(ObjectId::from_bits(id)).map(|found| give(object, RubbleObject::of(&found, 1.0)))
    })
}

/// Lists the corners of an object's triangles, three to each, anticlockwise from outside. They never change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_world_mesh(
    world: Option<&RubbleWorld>,
    id: u64,
    corners: *mut RubbleVec3,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> RubbleStatus {
    reading(world, |world| {
        let all = world.mesh(ObjectId::from_bits(id))?.into_iter().flatten().map(RubbleVec3::from);
        // SAFETY: the header's contract.
        unsafe { list(all, corners, capacity, count) };
        Ok(())
    })
}

/// Gives the id of whatever has this name, or zero.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_find(
    world: Option<&RubbleWorld>,
    name: RubbleText,
    id: Option<&mut MaybeUninit<u64>>,
) -> RubbleStatus {
    reading(world, |world| name.need("name").map(|name| give(id, world.find(name).map_or(0, ObjectId::to_bits))))
}

/// Lists the name of the material that objects and events give as `index`, with its ending zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_world_material_name(
    world: Option<&RubbleWorld>,
    index: u32,
    name: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> RubbleStatus {
    reading(world, |world| {
        let all = world
            .materials()
            .into_iter()
            .nth(index as usize)
            .ok_or_else(|| Error::Input(format!("there is no material {index}")))?;
        // SAFETY: the header's contract.
        unsafe { text(&all, name, capacity, count) };
        Ok(())
    })
}
