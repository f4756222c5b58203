//! The strengths, gaits, motions and layers of a game's bodies, and the queries that take layers.

use std::mem::MaybeUninit;

use rubble::{Gait, Layers, ObjectId};

use crate::boundary::{RubbleStatus, give, list, need};
use crate::queries::{RubbleHit, met};
use crate::specs::{RubbleBody, RubbleVec3};
use crate::world::{RubbleWorld, changing, reading};

/// Every collision layer. Those from bit 8 up are the game's own.
pub const RUBBLE_LAYERS_ALL: u32 = 0xffff_ffff;
/// The layer of members.
pub const RUBBLE_LAYER_MEMBERS: u32 = 1;
/// The layer of rubble.
pub const RUBBLE_LAYER_PIECES: u32 = 2;
/// The layer that props start in.
pub const RUBBLE_LAYER_PROPS: u32 = 4;
/// The layer that obstacles start in.
pub const RUBBLE_LAYER_OBSTACLES: u32 = 8;
/// The layer that movers start in.
pub const RUBBLE_LAYER_MOVERS: u32 = 16;
/// The layer that terrain starts in.
pub const RUBBLE_LAYER_TERRAIN: u32 = 32;

const _: () = assert!(
    RUBBLE_LAYERS_ALL == Layers::ALL.0
        && RUBBLE_LAYER_MEMBERS == Layers::MEMBERS.0
        && RUBBLE_LAYER_PIECES == Layers::PIECES.0
        && RUBBLE_LAYER_PROPS == Layers::PROPS.0
        && RUBBLE_LAYER_OBSTACLES == Layers::OBSTACLES.0
        && RUBBLE_LAYER_MOVERS == Layers::MOVERS.0
        && RUBBLE_LAYER_TERRAIN == Layers::TERRAIN.0
);

/// How a character walks.
#[repr(C)]
pub struct RubbleGait {
    /// The highest step that it takes.
    pub step_m: f32,
    /// The steepest slope that it stands on.
    pub slope_deg: f32,
    /// The layers that it passes through.
    pub ignored_layers: u32,
    pub reserved: [u32; 5],
}

/// What a character stands on.
#[repr(C)]
pub struct RubbleStance {
    /// Zero for the flat ground, or in the air.
    pub ground: u64,
    pub normal: RubbleVec3,
    pub grounded: bool,
    pub reserved: [u64; 3],
}

/// How far a body is inside something.
#[repr(C)]
pub struct RubblePenetration {
    /// Zero for the flat ground.
    pub object: u64,
    /// The shortest way out.
    pub normal: RubbleVec3,
    pub depth_m: f32,
    pub reserved: [u64; 2],
}

/// Has a mover that has a mass ram standing members, and be crushed by more than `strength_n`.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_set_strength(world: Option<&mut RubbleWorld>, id: u64, strength_n: f32) -> RubbleStatus {
    changing(world, |world| world.set_strength(ObjectId::from_bits(id), strength_n))
}

/// Makes a mover a character, or changes how it walks.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_set_gait(
    world: Option<&mut RubbleWorld>,
    id: u64,
    gait: Option<&RubbleGait>,
) -> RubbleStatus {
    changing(world, |world| {
        let (given, mut gait) = (need("gait", gait)?, Gait::default());
        for (own, given) in [(&mut gait.step_m, given.step_m), (&mut gait.slope_deg, given.slope_deg)] {
            *own = if given == 0.0 { *own } else { given };
        }
        gait.layers = !Layers(given.ignored_layers);
        world.set_gait(ObjectId::from_bits(id), gait)
    })
}

/// Has a character try to keep a level velocity over its ground. An upward part is a jump.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_walk(world: Option<&mut RubbleWorld>, id: u64, velocity: RubbleVec3) -> RubbleStatus {
    changing(world, |world| world.walk(ObjectId::from_bits(id), velocity))
}

/// What a character stands on.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_stance(
    world: Option<&RubbleWorld>,
    id: u64,
    stance: Option<&mut MaybeUninit<RubbleStance>>,
) -> RubbleStatus {
    reading(world, |world| {
        let own = world.stance(ObjectId::from_bits(id))?;
        let ground = own.ground.map_or(0, ObjectId::to_bits);
        give(stance, RubbleStance { ground, normal: own.normal.into(), grounded: own.grounded, reserved: [0; 3] });
        Ok(())
    })
}

/// Sets the velocity and the spin of a prop or of rubble. A mover takes the velocity alone.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_set_motion(
    world: Option<&mut RubbleWorld>,
    id: u64,
    velocity: RubbleVec3,
    spin: RubbleVec3,
) -> RubbleStatus {
    changing(world, |world| world.set_motion(ObjectId::from_bits(id), velocity, spin))
}

/// An object's angular velocity, in radians a second.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_spin(
    world: Option<&RubbleWorld>,
    id: u64,
    spin: Option<&mut MaybeUninit<RubbleVec3>>,
) -> RubbleStatus {
    reading(world, |world| world.object(ObjectId::from_bits(id)).map(|own| give(spin, own.spin.into())))
}

/// Puts a prop, a mover, an obstacle or terrain in these layers, and in no others.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_set_layers(world: Option<&mut RubbleWorld>, id: u64, layers: u32) -> RubbleStatus {
    changing(world, |world| world.set_layers(ObjectId::from_bits(id), Layers(layers)))
}

/// The layers that an object is in.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_layers(
    world: Option<&RubbleWorld>,
    id: u64,
    layers: Option<&mut MaybeUninit<u32>>,
) -> RubbleStatus {
    reading(world, |world| world.object(ObjectId::from_bits(id)).map(|own| give(layers, own.layers.0)))
}

/// Gives the first thing that a ray meets, of the flat ground and the objects in `layers`.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_raycast_layers(
    world: Option<&RubbleWorld>,
    origin: RubbleVec3,
    direction: RubbleVec3,
    reach_m: f32,
    layers: u32,
    hit: Option<&mut MaybeUninit<RubbleHit>>,
) -> RubbleStatus {
    reading(world, |world| {
        world
            .raycast(origin, direction, reach_m, |object| Layers(layers).has(object))
            .map(|first| give(hit, met(first)))
    })
}

/// Gives the first thing that a moving body meets, of the flat ground and the objects in `layers`.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_sweep_layers(
    world: Option<&RubbleWorld>,
    body: Option<&RubbleBody>,
    direction: RubbleVec3,
    reach_m: f32,
    layers: u32,
    hit: Option<&mut MaybeUninit<RubbleHit>>,
) -> RubbleStatus {
    reading(world, |world| {
        let body = need("body", body)?.body()?;
        world.sweep(&body, direction, reach_m, |object| Layers(layers).has(object)).map(|first| give(hit, met(first)))
    })
}

/// Lists all that a body is inside, of the flat ground and the objects in `layers`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_world_penetrations(
    world: Option<&RubbleWorld>,
    body: Option<&RubbleBody>,
    layers: u32,
    found: *mut RubblePenetration,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> RubbleStatus {
    reading(world, |world| {
        let all = world.penetrations(&need("body", body)?.body()?, Layers(layers))?.into_iter().map(|own| {
            RubblePenetration {
                object: own.object.map_or(0, ObjectId::to_bits),
                normal: own.normal.into(),
                depth_m: own.depth_m,
                reserved: [0; 2],
            }
        });
        // SAFETY: the header's contract.
        unsafe { list(all, found, capacity, count) };
        Ok(())
    })
}
