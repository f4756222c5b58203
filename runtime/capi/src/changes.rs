//! What C can do to a world. Objects and buildings go by numbers, which are never zero.

use std::mem::MaybeUninit;

use rubble::{BuildingId, Material, ObjectId, Terrain, Vec3};

use crate::boundary::{Done, RubbleStatus, RubbleText, give, need, slice};
use crate::specs::{MOST_ITEMS, RubbleBody, RubbleBuilding, RubbleQuat, RubbleVec3};
use crate::world::{RubbleWorld, changing};

/// What something is made of. Here a zero is taken as it is, and not for a default.
#[repr(C)]
pub struct RubbleMaterial {
    pub density_kg_m3: f32,
    pub young_pa: f32,
    pub compressive_pa: f32,
    pub tensile_pa: f32,
    pub shear_pa: f32,
    pub friction: f32,
    pub reserved: [u64; 4],
}

impl RubbleMaterial {
    fn material(&self) -> Material {
        let mut own = Material::default();
        (own.density_kg_m3, own.young_pa, own.friction) = (self.density_kg_m3, self.young_pa, self.friction);
        (own.compressive_pa, own.tensile_pa, own.shear_pa) = (self.compressive_pa, self.tensile_pa, self.shear_pa);
        own
    }
}

fn placed(terrain: Terrain, position: RubbleVec3, material: RubbleText) -> Done<Terrain> {
    Ok(material.get("material")?.into_iter().fold(terrain.at(position), Terrain::material))
}

/// Adds a material, or changes one that nothing has been made of.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_define_material(
    world: Option<&mut RubbleWorld>,
    name: RubbleText,
    material: Option<&RubbleMaterial>,
    index: Option<&mut MaybeUninit<u32>>,
) -> RubbleStatus {
    changing(world, |world| {
        world
            .define_material(name.need("name")?, need("material", material)?.material())
            .map(|made| give(index, made as u32))
    })
}

/// Adds a building: bonds its members, anchors them and works out its loads.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_add_building(
    world: Option<&mut RubbleWorld>,
    building: Option<&RubbleBuilding>,
    id: Option<&mut MaybeUninit<u64>>,
) -> RubbleStatus {
    changing(world, |world| {
        world.add_building(&need("building", building)?.building()?).map(|made| give(id, made.to_bits()))
    })
}

/// Quietly takes away all that is left of a building's members. The pieces that it made stay.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_remove_building(world: Option<&mut RubbleWorld>, building: u64) -> RubbleStatus {
    changing(world, |world| world.remove_building(BuildingId::from_bits(building)))
}

/// Adds a grid of heights, in rows of `columns` along x. Only buildings that are added later are anchored on it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_world_add_heightfield(
    world: Option<&mut RubbleWorld>,
    heights: *const f32,
    columns: u32,
    rows: u32,
    cell_x_m: f32,
    cell_z_m: f32,
    position: RubbleVec3,
    material: RubbleText,
    id: Option<&mut MaybeUninit<u64>>,
) -> RubbleStatus {
    changing(world, |world| {
        // SAFETY: the header's contract.
        let heights =
            unsafe { slice("heights", heights, (columns as usize).saturating_mul(rows as usize), MOST_ITEMS) }?;
        let terrain =
            placed(Terrain::heightfield(columns as usize, heights, [cell_x_m, cell_z_m]), position, material)?;
        world.add_terrain(&terrain).map(|made| give(id, made.to_bits()))
    })
}

/// Adds terrain of triangles, each three `indices` that run anticlockwise from the open side.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_world_add_mesh(
    world: Option<&mut RubbleWorld>,
    vertices: *const RubbleVec3,
    vertex_count: usize,
    indices: *const u32,
    triangle_count: usize,
    position: RubbleVec3,
    material: RubbleText,
    id: Option<&mut MaybeUninit<u64>>,
) -> RubbleStatus {
    changing(world, |world| {
        // SAFETY: the header's contract.
        let (vertices, triangles) = unsafe {
            (
                slice("vertices", vertices, vertex_count, MOST_ITEMS)?,
                slice("indices", indices.cast::<[u32; 3]>(), triangle_count, MOST_ITEMS)?,
            )
        };
        let vertices: Vec<Vec3> = vertices.iter().map(|&vertex| vertex.into()).collect();
        world
            .add_terrain(&placed(Terrain::mesh(vertices, triangles), position, material)?)
            .map(|made| give(id, made.to_bits()))
    })
}

/// Adds something fixed that never breaks.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_add_obstacle(
    world: Option<&mut RubbleWorld>,
    body: Option<&RubbleBody>,
    id: Option<&mut MaybeUninit<u64>>,
) -> RubbleStatus {
    changing(world, |world| world.add_obstacle(&need("body", body)?.body()?).map(|made| give(id, made.to_bits())))
}

/// Adds a player or a vehicle, which goes where it is driven and pushes rubble aside.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_add_mover(
    world: Option<&mut RubbleWorld>,
    body: Option<&RubbleBody>,
    id: Option<&mut MaybeUninit<u64>>,
) -> RubbleStatus {
    changing(world, |world| world.add_mover(&need("body", body)?.body()?).map(|made| give(id, made.to_bits())))
}

/// Adds a piece of rubble.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_add_piece(
    world: Option<&mut RubbleWorld>,
    body: Option<&RubbleBody>,
    id: Option<&mut MaybeUninit<u64>>,
) -> RubbleStatus {
    changing(world, |world| world.add_piece(&need("body", body)?.body()?).map(|made| give(id, made.to_bits())))
}

/// Adds one of the game's own loose things, which is never retired.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_add_prop(
    world: Option<&mut RubbleWorld>,
    body: Option<&RubbleBody>,
    id: Option<&mut MaybeUninit<u64>>,
) -> RubbleStatus {
    changing(world, |world| world.add_prop(&need("body", body)?.body()?).map(|made| give(id, made.to_bits())))
}

/// Quietly takes an object away.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_remove(world: Option<&mut RubbleWorld>, object: u64) -> RubbleStatus {
    changing(world, |world| world.remove(ObjectId::from_bits(object)))
}

/// Moves a mover there in the course of the next step or advance.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_drive(
    world: Option<&mut RubbleWorld>,
    mover: u64,
    position: RubbleVec3,
    rotation: RubbleQuat,
) -> RubbleStatus {
    changing(world, |world| world.drive(ObjectId::from_bits(mover), position, rotation.into()))
}

/// Puts a mover, a prop or a piece there at once.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_teleport(
    world: Option<&mut RubbleWorld>,
    object: u64,
    position: RubbleVec3,
    rotation: RubbleQuat,
) -> RubbleStatus {
    changing(world, |world| world.teleport(ObjectId::from_bits(object), position, rotation.into()))
}

/// Gives a prop or rubble an impulse at a point of the world.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_push(
    world: Option<&mut RubbleWorld>,
    object: u64,
    impulse_n_s: RubbleVec3,
    point: RubbleVec3,
) -> RubbleStatus {
    changing(world, |world| world.push(ObjectId::from_bits(object), impulse_n_s, point))
}

/// Sets off a blast at the start of the next step.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_blast(
    world: Option<&mut RubbleWorld>,
    center: RubbleVec3,
    reach_m: f32,
    speed_m_s: f32,
) -> RubbleStatus {
    changing(world, |world| world.blast(center, reach_m, speed_m_s))
}

/// Lays a charge, which destroys the members in its reach after `delay_s`.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_charge(
    world: Option<&mut RubbleWorld>,
    center: RubbleVec3,
    reach_m: f32,
    speed_m_s: f32,
    delay_s: f32,
) -> RubbleStatus {
    changing(world, |world| world.charge(center, reach_m, speed_m_s, delay_s))
}

/// Takes a `share` of their strength from the members in reach, and throws nothing.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_damage(
    world: Option<&mut RubbleWorld>,
    center: RubbleVec3,
    reach_m: f32,
    share: f32,
) -> RubbleStatus {
    changing(world, |world| world.damage(center, reach_m, share))
}

/// Fires a projectile at the start of the next step. A rifle's bullet has 840 m/s, 0.0095 kg and 0.00762 m. Its events
/// carry `tag`.
#[unsafe(no_mangle)]
pub extern "C" fn rubble_world_fire(
    world: Option<&mut RubbleWorld>,
    origin: RubbleVec3,
    velocity: RubbleVec3,
    mass_kg: f32,
    caliber_m: f32,
    reach_m: f32,
    tag: u64,
) -> RubbleStatus {
    let projectile = rubble::Projectile::new(origin, velocity).mass_kg(mass_kg).caliber_m(caliber_m);
    changing(world, |world| world.fire(&projectile.reach_m(reach_m).tag(tag)))
}

/// Says where players are looking, with up to 16 points. Rubble is finest there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rubble_world_set_focus(
    world: Option<&mut RubbleWorld>,
    points: *const RubbleVec3,
    count: usize,
) -> RubbleStatus {
    changing(world, |world| {
        // SAFETY: the caller gives so many points.
        let points = unsafe { slice("points", points, count, MOST_ITEMS) }?;
        world.set_focus(&points.iter().map(|&point| point.into()).collect::<Vec<Vec3>>())
    })
}
