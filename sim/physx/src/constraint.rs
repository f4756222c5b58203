//! Gives the solver the caller's constraints. PhysX's own joints either have no limit to their force or do not report
//! it, so these are custom ones. The bindings have no `PxConstraintConnector`, so its vtable is laid out here.
//!
//! The solver remembers nothing of a constraint, so each lives for one step, and never outlives an actor.

use std::ffi::c_void;
use std::ptr::{from_ref, null_mut};

use glam::Vec3;
use physx_sys::*;
use rubble_rigid::{BodyId, Constraint};

use crate::Scene;
use crate::convert::{px_vec, vec};

#[repr(C)]
struct Vtable {
    prepare_data: extern "C" fn(&Connector) -> *const Constraint,
    /// Those for the visual debugger, releasing, shifting and serializing.
    ignored: [extern "C" fn() -> usize; 8],
    constant_block: extern "C" fn(&Connector) -> *const Constraint,
    connect_and_destructors: [extern "C" fn() -> usize; 3],
}

#[repr(C)]
pub(crate) struct Connector {
    vtable: &'static Vtable,
    constraint: Constraint,
}

/// PhysX keeps a pointer to the connector.
pub(crate) struct Connected(*mut PxConstraint);

extern "C" fn data(connector: &Connector) -> *const Constraint {
    &connector.constraint
}

extern "C" fn ignore() -> usize {
    0
}

/// A `PxConstraintSolverPrep`.
unsafe extern "C" fn write_rows(
    rows: *mut Px1DConstraint,
    offset: *mut PxVec3,
    _most: u32,
    _mass_scale: *mut PxConstraintInvMassScale,
    constraint: &Constraint,
    first: &PxTransform,
    second: &PxTransform,
    _extended_limits: bool,
    first_point: *mut PxVec3,
    second_point: *mut PxVec3,
) -> u32 {
    let [a, b] = constraint.points;
    let (levers, mut count) = ([a - vec(first.p), b - vec(second.p)], 0);
    // SAFETY: PhysX lends three vectors and at least twelve rows, which it has initialised, to this thread alone.
    unsafe {
        (*offset, *first_point, *second_point) = (px_vec(Vec3::ZERO), px_vec(a), px_vec(b));
        for own in constraint.rows.iter().flatten() {
            let row = &mut *rows.add(count);
            let linear = px_vec(if own.is_angular { Vec3::ZERO } else { own.axis });
            let angular = levers.map(|lever| px_vec(if own.is_angular { own.axis } else { lever.cross(own.axis) }));
            (row.linear0, row.linear1, [row.angular0, row.angular1]) = (linear, linear, angular);
            (row.geometricError, [row.minImpulse, row.maxImpulse]) = (own.error, own.impulse);
            let kind =
                if own.is_angular { Px1DConstraintFlag::AngularConstraint } else { Px1DConstraintFlag::OutputForce };
            let is_slack = own.impulse[1] == 0.0 && own.error < 0.0;
            row.flags = kind as u16 | (Px1DConstraintFlag::Keepbias as u16 * u16::from(is_slack));
            count += 1;
        }
    }
    count as u32
}

impl Scene {
    /// Gives PhysX the constraints for a step.
    pub(crate) fn connect(&mut self) {
        static VTABLE: Vtable = Vtable {
            prepare_data: data,
            ignored: [ignore; 8],
            constant_block: data,
            connect_and_destructors: [ignore; 3],
        };
        self.connectors.clear();
        self.connectors.extend(self.constraints.iter().map(|&constraint| Connector { vtable: &VTABLE, constraint }));
        // SAFETY: no step is running. The table is plain data, and the connectors stay put until `disconnect`.
        unsafe {
            let shaders = PxConstraintShaderTable {
                solverPrep: write_rows as *mut c_void,
                structgen_pad0: [0; 8],
                visualize: null_mut(),
                flag: PxConstraintFlag::CollisionEnabled,
                structgen_pad1: [0; 4],
            };
            for connector in &self.connectors {
                let [a, b] =
                    connector.constraint.bodies.map(|id| if id == BodyId::NONE { null_mut() } else { self.actor(id) });
                let (raw, size) = (from_ref(connector).cast_mut().cast(), size_of::<Constraint>() as u32);
                self.connected.push(Connected(PxPhysics_createConstraint_mut(
                    self.sdk.physics,
                    a,
                    b,
                    raw,
                    &shaders,
                    size,
                )));
            }
        }
    }

    /// Takes them back after it, with their forces.
    pub(crate) fn disconnect(&mut self) {
        for (constraint, Connected(raw)) in self.constraints.iter_mut().zip(self.connected.drain(..)) {
            let [mut force, mut moment] = [px_vec(Vec3::ZERO); 2];
            if !raw.is_null() {
                // SAFETY: no step is running, and the constraint is not used again.
                unsafe {
                    PxConstraint_getForce(raw, &mut force, &mut moment);
                    PxConstraint_release_mut(raw);
                }
            }
            constraint.force_n = vec(force);
        }
    }
}
