//! What C can ask of a world.

use std::mem::MaybeUninit;

use rubble::{BuildingId, Hit, ObjectId};

use crate::boundary::{RubbleStatus, give, list, need};
use crate::specs::{RubbleBody, RubbleVec3};
use crate::world::{RubbleWorld, reading};

/// Where a ray or a sweep first met something.
#[derive(Default)]
#[repr(C)]
pub struct RubbleHit {
    /// Zero for the flat ground.
    pub object: u64,
    pub point: RubbleVec3,
    pub normal: RubbleVec3,
    /// Zero if it began inside.
    pub distance_m: f32,
    /// Whether it met anything at all.
    pub met: bool,
    pub reserved: [u64; 3],
}

/// The forces on a member under the loads that rest on it.
#[repr(C)]
pub struct RubbleLoads {
    /// The share of its capacity in use. Above 1 it fails.
    pub utilization: f32,
    /// The weight of the rubble and the movers on it.
    pub outside_load_n: f32,
    /// The most that there has been, impacts included.
    pub peak_outside_load_n: f32,
    pub ground_reaction_n: f32,
    pub ground_moment_nm: f32,
    /// Tension is positive.
    pub axial_n: f32,
    pub shear_n: f32,
    pub moment_nm: f32,
    pub reserved: [u64; 4],
}

/// A world's steps, and where every piece went: `created` is the sum of the fields after it.
#[repr(C)]
pub struct RubbleCounts {
    pub steps: u64,
    pub created: u64,
    pub loose: u64,
    pub frozen: u64,
    pub chipped: u64,
    pub consumed: u64,
    pub retired: u64,
    pub lost: u64,
    pub reserved: [u64; 4],
}

pub(crate) fn met(hit: Option<Hit>) -> RubbleHit {
    hit.map_or_else(RubbleHit::default, |hit| RubbleHit {
        object: hit.object.map_or(0, ObjectId::to_bits),
        point: hit.point.into(),
        normal: hit.normal.into(),
        distance_m: hit.distance_m,
        met: true,
        reserved: Default::default(),
    })
}

/// Gives the first thing that a ray meets, passing through the object `ignored`.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_raycast(
    world: Option<&RubbleWorld>,
    origin: RubbleVec3,
    direction: RubbleVec3,
    reach_m: f32,
    ignored: u64,
    hit: Option<&mut MaybeUninit<RubbleHit>>,
) -> RubbleStatus {
    reading(world, |world| {
        world
            .raycast(origin, direction, reach_m, |object| object.id.to_bits() != ignored)
            .map(|first| give(hit, met(first)))
    })
}

/// Finds the first thing that a body meets as it is moved along `direction`.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_sweep(
    world: Option<&RubbleWorld>,
    body: Option<&RubbleBody>,
    direction: RubbleVec3,
    reach_m: f32,
    ignored: u64,
    hit: Option<&mut MaybeUninit<RubbleHit>>,
) -> RubbleStatus {
    reading(world, |world| {
        let body = need("body", body)?.body()?;
        world
            .sweep(&body, direction, reach_m, |object| object.id.to_bits() != ignored)
            .map(|first| give(hit, met(first)))
    })
}

/// Lists the objects that a body overlaps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_world_overlap(
    world: Option<&RubbleWorld>,
    body: Option<&RubbleBody>,
    ids: *mut u64,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> RubbleStatus {
    reading(world, |world| {
        let all = world.overlap(&need("body", body)?.body()?)?.into_iter().map(ObjectId::to_bits);
        // SAFETY: the header's contract.
        unsafe { list(all, ids, capacity, count) };
        Ok(())
    })
}

/// Lists all the members that a building was built with, gone or not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_world_members(
    world: Option<&RubbleWorld>,
    building: u64,
    ids: *mut u64,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> RubbleStatus {
    reading(world, |world| {
        let all = world.members(BuildingId::from_bits(building))?.into_iter().map(ObjectId::to_bits);
        // SAFETY: the header's contract.
        unsafe { list(all, ids, capacity, count) };
        Ok(())
    })
}

/// Gives the loads on a member.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_member_loads(
    world: Option<&RubbleWorld>,
    member: u64,
    loads: Option<&mut MaybeUninit<RubbleLoads>>,
) -> RubbleStatus {
    reading(world, |world| {
        let own = world.member_loads(ObjectId::from_bits(member))?;
        give(
            loads,
            RubbleLoads {
                utilization: own.utilization,
                outside_load_n: own.outside_load_n,
                peak_outside_load_n: own.peak_outside_load_n,
                ground_reaction_n: own.ground_reaction_n,
                ground_moment_nm: own.ground_moment_nm,
                axial_n: own.axial_n,
                shear_n: own.shear_n,
                moment_nm: own.moment_nm,
                reserved: Default::default(),
            },
        );
        Ok(())
    })
}

/// Gives the world's counts. It is cheap enough for every frame.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_counts(
    world: Option<&RubbleWorld>,
    counts: Option<&mut MaybeUninit<RubbleCounts>>,
) -> RubbleStatus {
    reading(world, |world| {
        let (ledger, loose) = (world.ledger(), world.loose_pieces());
        give(
            counts,
            RubbleCounts {
                steps: world.steps(),
                created: ledger.created,
                loose,
                frozen: ledger.live - loose,
                chipped: ledger.chipped,
                consumed: ledger.consumed,
                retired: ledger.retired,
                lost: ledger.lost,
                reserved: Default::default(),
            },
        );
        Ok(())
    })
}

/// The share of its strength that a member has lost to blasts, projectiles and `rubble_world_damage`.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_member_damage(
    world: Option<&RubbleWorld>,
    id: u64,
    damage: Option<&mut MaybeUninit<f32>>,
) -> RubbleStatus {
    reading(world, |world| world.member_loads(ObjectId::from_bits(id)).map(|loads| give(damage, loads.damage)))
}

/// Whether an object is a light piece: one that Rubble moves itself, or that froze as such.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_is_light(
    world: Option<&RubbleWorld>,
    id: u64,
    light: Option<&mut MaybeUninit<bool>>,
) -> RubbleStatus {
    reading(world, |world| world.object(ObjectId::from_bits(id)).map(|found| give(light, found.light)))
}
