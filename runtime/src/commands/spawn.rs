//! Brings in the pieces that are asked for, one by one and in heaps.

use glam::Vec3;
use rubble_jobs::Pool;
use rubble_rigid::{Motion, Pose};
use rubble_sim::change::{Change, NewPiece};
use rubble_sim::geometry::{CollisionShape, Cuboid, Polytope};
use rubble_sim::heap::HeapDef;
use rubble_sim::pieces::{Collider, FragmentDef, Origin};
use rubble_sim::{PieceId, Purpose, random, steps};

use crate::Error;
use crate::apply::{Applier, Done};
use crate::entities::{Entities, PieceHistory};
use crate::schedule::Schedule;
use crate::spec::{Body, Command, Heap};

pub(super) fn piece(
    body: &Body,
    is_prop: bool,
    applier: &mut Applier<'_>,
    entities: &mut Entities,
) -> Result<PieceId, Error> {
    let material = entities.materials.named(body.material.as_deref()).map_err(Error::Input)?;
    let (polytope, collider, volume) = match body.form().map_err(Error::Input)? {
        CollisionShape::Box(half) => (Polytope::cuboid(half), Collider::Box, 8.0 * half.as_dvec3().element_product()),
        CollisionShape::Capsule(radius_m, half_m) => {
            let volume = std::f32::consts::PI * radius_m * radius_m * (2.0 * half_m + radius_m * 4.0 / 3.0);
            (Polytope::capsule(radius_m, half_m), Collider::Capsule(radius_m, half_m), volume.into())
        }
        CollisionShape::Convex(convex) => {
            (convex.polytope.clone(), Collider::Hull, convex.polytope.mass_properties().volume.into())
        }
        CollisionShape::Terrain(_) => return Err(Error::Internal("a body is terrain".to_owned())),
    };
    let kg = body.mass_kg.unwrap_or(volume * f64::from(material.density_kg_m3));
    let mut def =
        FragmentDef::new(polytope, collider, material, kg, body.breakable.unwrap_or(!is_prop)).map_err(Error::Input)?;
    def.origin = if is_prop { Origin::Prop } else { Origin::Placed };
    let (id, pose) = (applier.rubble.next_id(), body.pose() * Pose::at(def.center));
    applier.apply(Change::Spawn(Box::new(NewPiece {
        def,
        pose,
        motion: Motion { velocity: body.velocity, spin: Vec3::ZERO },
    })))?;
    entities.materials.note_use(&material);
    if is_prop {
        entities.add_prop(id);
    }
    // A name that was taken while the piece waited stays with whatever took it.
    if let Some(name) = body.name.clone().filter(|name| entities.check_free(Some(name), applier.rubble).is_ok()) {
        let history = PieceHistory { name, fate: None, center: pose.position, peak_speed_m_s: body.velocity.length() };
        entities.follow(id, history, applier.rubble);
    }
    Ok(id)
}

/// Adds the pieces of a heap that are due by now, and schedules the remainder for the next step.
pub(super) fn pour(
    mut heap: Box<Heap>,
    applier: &mut Applier<'_>,
    entities: &Entities,
    schedule: &mut Schedule,
    pool: &Pool,
) -> Done {
    let material = entities.materials.named(heap.material.as_deref()).map_err(Error::Internal)?;
    let fresh = || random(applier.config.seed, Purpose::Heap, heap.index);
    let (mut random, count) = (heap.random.map_or_else(fresh, fastrand::Rng::with_seed), u64::from(heap.count));
    heap.steps = heap.steps.saturating_add(1);
    let due =
        (count * u64::from(heap.steps)).div_ceil(steps(heap.over_s).max(1)).clamp(heap.arrived.into(), count) as u32;
    let Heap { center, size, piece_m, breakable, overlap, arrived, .. } = *heap;
    let (batch, goes_on) = ((due - arrived) as usize, due - arrived < heap.count);
    let light =
        applier.physics.placer.pours_light(applier.rubble, &applier.config.tier, center, batch, goes_on, overlap);
    let def = HeapDef { region: Cuboid::upright(center, size), piece_m, material, breakable, overlap, light };
    applier.query(|query, changes| def.pour(batch, &mut random, query, pool, changes)).map_err(Error::Internal)?;
    if due < heap.count {
        (heap.arrived, heap.random) = (due, Some(random.get_seed()));
        schedule.plan(applier.config.step + 1, Command::Pour(heap));
    }
    applier.apply_listed()
}
