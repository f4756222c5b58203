//! A `PxContactModifyCallback` that shows contacts to the caller's [`ContactModifier`], and applies mass scaling. The
//! bindings have no such callback, so its vtable is laid out here.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::from_ref;
use std::sync::atomic::{AtomicBool, Ordering};

use glam::Vec3;
use physx_sys::*;
use rubble_rigid::{ContactPoint, Manifold};

use crate::contact::MOST_POINTS;
use crate::convert::{px_vec, vec};
use crate::mass_scaling::{Footing, scale_masses};
use crate::query::sweep;
use crate::{ContactModifier, Touch};

/// No two bodies close this gap in a step.
const OUT_OF_REACH_M: f32 = 1e3;

#[repr(C)]
struct Vtable {
    on_contact_modify: unsafe extern "C" fn(&ModifyCallback, *mut PxContactModifyPair, u32),
    destructors: [extern "C" fn(&ModifyCallback); 2],
}

#[repr(C)]
pub(crate) struct ModifyCallback {
    vtable: &'static Vtable,
    /// By body. Only `upheld` is written during a step.
    pub(crate) footings: Vec<Footing>,
    /// The caller's, for the length of a step.
    pub(crate) modifier: Option<&'static ContactModifier<'static>>,
    /// Whether that panicked, which must not unwind into PhysX.
    pub(crate) panicked: AtomicBool,
}

impl ModifyCallback {
    pub(crate) fn new() -> Self {
        static VTABLE: Vtable = Vtable { on_contact_modify, destructors: [keep; 2] };
        Self { vtable: &VTABLE, footings: Vec::new(), modifier: None, panicked: false.into() }
    }
}

/// PhysX never deletes a callback that it was lent.
extern "C" fn keep(_: &ModifyCallback) {}

unsafe extern "C" fn on_contact_modify(callback: &ModifyCallback, pairs: *mut PxContactModifyPair, count: u32) {
    let mut buffer = [ContactPoint::default(); MOST_POINTS];
    for index in 0..count as usize {
        // SAFETY: PhysX lends `count` pairs, with live actors and shapes, to this thread alone.
        unsafe {
            let pair = &mut *pairs.add(index);
            let size = (PxContactSet_size(&pair.contacts) as usize).min(MOST_POINTS);
            if size == 0 {
                continue;
            }
            if let Some(modifier) = callback.modifier
                && catch_unwind(AssertUnwindSafe(|| modify(pair, &mut buffer[..size], modifier))).is_err()
            {
                callback.panicked.store(true, Ordering::Relaxed);
            }
            if let [Some(a), Some(b)] = pair.actor.map(|actor| callback.footings.get((*actor).userData.addr())) {
                scale_masses(&raw mut pair.contacts, a, b);
                keep_a_constraint(pair);
            }
        }
    }
}

/// # Safety
/// PhysX has lent `pair` to this thread alone, and it has at least as many contacts as `points`.
unsafe fn modify(pair: &mut PxContactModifyPair, points: &mut [ContactPoint], modifier: &ContactModifier<'_>) {
    // SAFETY: the caller's promise.
    unsafe {
        let (contacts, shapes, poses) = (&raw mut pair.contacts, pair.shape, pair.transform);
        let tags = shapes.map(|shape| (*shape).userData.addr() as u64);
        let (first, sign) = if tags[0] < tags[1] { (0, 1.0) } else { (1, -1.0) };
        // A set's points are an array of these, which begin with their positions.
        let raw = PxContactSet_getPoint(contacts, 0).cast::<PxModifiableContact>();
        let read = |index: usize| {
            let PxModifiableContact { contact, normal, separation, maxImpulse, .. } = *raw.add(index);
            let (position, normal) = (vec(contact), vec(normal) * sign);
            ContactPoint { position, normal, separation_m: separation, max_impulse_n_s: maxImpulse }
        };
        points.iter_mut().enumerate().for_each(|(index, point)| *point = read(index));
        let sweep = |direction: Vec3, reach_m: f32, margin_m: f32| {
            let sweep_side = |side: usize, direction: Vec3| {
                let target = (PxShape_getGeometry(shapes[1 - side]), &poses[1 - side]);
                with_shrunk(PxShape_getGeometry(shapes[side]), margin_m, |moved| {
                    sweep((moved, &poses[side]), target, direction, reach_m)
                })
            };
            // Terrain and the ground cannot be swept, so the other part goes the other way.
            let reversed = |touch: Touch| Touch { normal: -touch.normal, ..touch };
            sweep_side(first, direction).unwrap_or_else(|| sweep_side(1 - first, -direction).flatten().map(reversed))
        };
        modifier(Manifold { tags: [tags[first], tags[1 - first]], points, sweep: &sweep });
        for (index, point) in points.iter().enumerate() {
            let (before, index) = (read(index), index as u32);
            if before.normal != point.normal {
                PxContactSet_setNormal_mut(contacts, index, &px_vec(point.normal * sign));
            }
            if before.separation_m != point.separation_m {
                PxContactSet_setSeparation_mut(contacts, index, point.separation_m);
            }
            if before.max_impulse_n_s != point.max_impulse_n_s {
                PxContactSet_setMaxImpulse_mut(contacts, index, point.max_impulse_n_s);
            }
        }
    }
}

/// Leaves a pair of moving bodies whose points were all dropped with one that does nothing. PhysX's TGS solver divides by
/// zero if the first 64 pairs of one body are all empty, and a later one is not.
///
/// # Safety
/// PhysX has lent `pair`, which has a point, to this thread alone.
unsafe fn keep_a_constraint(pair: &mut PxContactModifyPair) {
    let contacts = &raw mut pair.contacts;
    // SAFETY: the caller's promise.
    unsafe {
        let is_dropped = |index: u32| PxContactSet_getMaxImpulse(contacts, index) == 0.0;
        let moves =
            |actor: *const PxRigidActor| PxBase_getConcreteType(actor.cast()) == PxConcreteType::RigidDynamic as u16;
        if (0..PxContactSet_size(contacts)).all(is_dropped) && pair.actor.into_iter().all(moves) {
            PxContactSet_setMaxImpulse_mut(contacts, 0, f32::MIN_POSITIVE);
            (0..PxContactSet_size(contacts))
                .for_each(|index| PxContactSet_setSeparation_mut(contacts, index, OUT_OF_REACH_M));
        }
    }
}

/// Lends `work` a convex geometry that is smaller all round by about `margin_m`. None if it is not convex.
///
/// # Safety
/// `geometry` is alive.
unsafe fn with_shrunk<R>(
    geometry: *const PxGeometry,
    margin_m: f32,
    work: impl Fn(*const PxGeometry) -> R,
) -> Option<R> {
    let shrunk = |half: Vec3| (half - margin_m).max(half / 2.0);
    // SAFETY: the caller's promise, and each cast is to the type that the geometry says it has.
    unsafe {
        Some(match PxGeometry_getType(geometry) {
            PxGeometryType::Box => {
                let half = shrunk(vec((*geometry.cast::<PxBoxGeometry>()).halfExtents));
                work(from_ref(&PxBoxGeometry_new_1(px_vec(half))).cast())
            }
            PxGeometryType::Sphere => {
                let radius = shrunk(Vec3::splat((*geometry.cast::<PxSphereGeometry>()).radius)).x;
                work(from_ref(&PxSphereGeometry_new(radius)).cast())
            }
            PxGeometryType::Capsule => {
                let capsule = *geometry.cast::<PxCapsuleGeometry>();
                work(from_ref(&PxCapsuleGeometry_new(shrunk(Vec3::splat(capsule.radius)).x, capsule.halfHeight)).cast())
            }
            PxGeometryType::Convexmesh => {
                let mut hull = *geometry.cast::<PxConvexMeshGeometry>();
                let bounds = PxConvexMesh_getLocalBounds(hull.convexMesh);
                let half = (vec(bounds.maximum) - vec(bounds.minimum)) / 2.0;
                hull.scale.scale = px_vec(shrunk(half) / half);
                work(from_ref(&hull).cast())
            }
            _ => return None,
        })
    }
}
