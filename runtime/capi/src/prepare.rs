//! Preparing buildings on other threads, and adding them without a hitch.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use rubble::{Building, BuildingId, ObjectId, Prepared, Site};

use crate::boundary::{Done, RubbleStatus, RubbleText, call, give, list, need, slice};
use crate::specs::{MOST_ITEMS, RubbleBuilding, check_room, given};
use crate::world::{RubbleWorld, changing, reading};

/// No file is longer.
const MOST_BYTES: usize = 1 << 30;

/// A world's materials and ground at one moment. Any number of threads may prepare buildings with it at once.
pub struct RubbleSite(Site);

/// A building that is ready to be added.
pub struct RubblePrepared(Prepared);

/// Strengthens what the intact building overloads, and ties on the parts that touch nothing.
pub const RUBBLE_REINFORCE: u32 = 8;
/// Lets go of the model's own triangles, which a server has no use for.
pub const RUBBLE_NO_MESHES: u32 = 16;

/// Has a material of a model be one of the world's, whatever its name suggests.
#[repr(C)]
pub struct RubbleMaterialMap {
    pub in_model: RubbleText,
    pub material: RubbleText,
}

/// How to take a building's model.
#[repr(C)]
pub struct RubbleModel {
    /// A `.glb` file, a `.gltf` that holds its own buffers, or a file from `rubble cook`, in place of the building's
    /// `gltf`.
    pub bytes: *const u8,
    pub byte_count: usize,
    /// Metres to one of its units.
    pub scale: f32,
    /// Makes shells with walls of this thickness of its solid blocks.
    pub hollow_m: f32,
    /// Takes only this node and those under it.
    pub node: RubbleText,
    pub materials: *const RubbleMaterialMap,
    pub material_count: usize,
    /// Any of `RUBBLE_REINFORCE` and `RUBBLE_NO_MESHES`.
    pub flags: u32,
    pub reserved: [u64; 6],
}

/// Is told how far a piece of work has come, from 0 to 1.
pub type RubbleProgress = Option<unsafe extern "C" fn(share: f32, user: *mut c_void)>;

impl RubbleModel {
    fn building(&self, base: &RubbleBuilding) -> Done<Building> {
        check_room(self.flags, RUBBLE_REINFORCE | RUBBLE_NO_MESHES, &self.reserved)?;
        // SAFETY: only C makes one of these, under the header's contract.
        let (bytes, materials) = unsafe {
            (
                slice("bytes", self.bytes, self.byte_count, MOST_BYTES)?,
                slice("materials", self.materials, self.material_count, MOST_ITEMS)?,
            )
        };
        let mut building =
            base.building_of((!bytes.is_empty()).then(|| Building::from_gltf_bytes(bytes)).transpose()?)?;
        building = given(self.scale).into_iter().fold(building, Building::scale);
        building = given(self.hollow_m).into_iter().fold(building, Building::hollow);
        building = self.node.get("node")?.into_iter().fold(building, Building::node);
        building = if self.flags & RUBBLE_REINFORCE == 0 { building } else { building.reinforce(true) };
        building = building.keep_meshes(self.flags & RUBBLE_NO_MESHES == 0);
        materials.iter().try_fold(building, |building, map| {
            Ok(building.map_material(map.in_model.need("in_model")?, map.material.need("material")?))
        })
    }
}

/// Gives what other threads need in order to prepare buildings for a world.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_site(
    world: Option<&RubbleWorld>,
    site: Option<&mut MaybeUninit<*mut RubbleSite>>,
) -> RubbleStatus {
    reading(world, |world| {
        need("site", site).map(|site| _ = site.write(Box::into_raw(Box::new(RubbleSite(world.site())))))
    })
}

/// Frees a site.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_site_free(site: Option<Box<RubbleSite>>) {
    call(|| {
        drop(site);
        Ok(())
    });
}

/// Does the slow work of adding a building, on the calling thread. `model` and `progress` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_site_prepare(
    site: Option<&RubbleSite>,
    building: Option<&RubbleBuilding>,
    model: Option<&RubbleModel>,
    progress: RubbleProgress,
    user: *mut c_void,
    prepared: Option<&mut MaybeUninit<*mut RubblePrepared>>,
) -> RubbleStatus {
    call(|| {
        let (out, base) = (need("prepared", prepared)?.write(std::ptr::null_mut()), need("building", building)?);
        let building = model.map_or_else(|| base.building(), |model| model.building(base))?;
        // SAFETY: the header's contract.
        let tell = |share: f32| progress.into_iter().for_each(|progress| unsafe { progress(share, user) });
        *out = Box::into_raw(Box::new(RubblePrepared(need("site", site)?.0.prepare(&building, tell)?)));
        Ok(())
    })
}

/// Frees a prepared building that is not going to be added.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_prepared_free(prepared: Option<Box<RubblePrepared>>) {
    call(|| {
        drop(prepared);
        Ok(())
    });
}

/// Adds a prepared building within a small part of a frame. That frees it, even if it is refused.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_add_prepared(
    world: Option<&mut RubbleWorld>,
    prepared: Option<Box<RubblePrepared>>,
    id: Option<&mut MaybeUninit<u64>>,
) -> RubbleStatus {
    changing(world, |world| {
        world.add_prepared(need("prepared", prepared)?.0).map(|made| give(id, BuildingId::to_bits(made)))
    })
}

/// Lists the ids of all that has this name: for a model's node, every member that was made of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_world_find_all(
    world: Option<&RubbleWorld>,
    name: RubbleText,
    ids: *mut u64,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> RubbleStatus {
    reading(world, |world| {
        let found = world.find_all(name.need("name")?).into_iter().map(ObjectId::to_bits);
        // SAFETY: the header's contract.
        unsafe { list(found, ids, capacity, count) };
        Ok(())
    })
}
