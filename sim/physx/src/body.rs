//! Making, changing and reading bodies. Every method panics on the id of a body that was removed.

use std::mem::MaybeUninit;
use std::ptr::{null, without_provenance_mut};

use physx_sys::*;
use smallvec::SmallVec;

use crate::convert::{pose, px_pose, px_vec, vec};
use crate::mass::weigh;
use crate::mass_scaling::Footing;
use crate::pairs::{MOST_PAIRS, PairCount};
use crate::sdk::{Sdk, made};
use crate::shape::{CONTACT_OFFSET_M, Shape};
use crate::{BodyId, Error, Mass, Motion, Part, Pose, Scene, SolverSettings};

const MOST_SPIN_RAD_S: f32 = 40.0;
const MOST_SPEED_M_S: f32 = 1000.0;
/// PhysX's own value for no limit.
const NO_LIMIT_M_S: f32 = 1e32;

/// The kinetic energy below which PhysX's own bodies fall asleep.
const SLEEP_J_KG: f32 = 0.005;
/// The angular damping of a [`Scene::tuned`], per second.
const TUNED_SPIN_DAMPING: f32 = 1.5;
/// The cache lines of an actor up to its pose and velocities.
const ACTOR_LINES: usize = 4;

pub(crate) struct Body {
    actor: *mut PxRigidActor,
    /// Most bodies have one, so giving a frozen piece an actor allocates nothing of ours.
    shapes: SmallVec<[Shape; 1]>,
    kind: Kind,
    /// Only for a body that was made with several shapes.
    pairs: Option<PairCount>,
}

impl Body {
    /// # Safety
    /// No step is running.
    unsafe fn roughen(&self, sdk: &Sdk, added_friction: f32) {
        for &Shape { raw, friction, .. } in &self.shapes {
            // SAFETY: the caller's promise. PhysX copies the one pointer.
            unsafe { PxShape_setMaterials_mut(raw, &sdk.material(friction + added_friction), 1) }
        }
    }
}

/// PhysX counts a body's shapes in 16 bits, and each may make a pair with the ground.
fn check_parts(parts: usize) -> Result<(), Error> {
    let fits = parts <= MOST_PAIRS as usize;
    fits.then_some(()).ok_or_else(|| Error::failed_to(&format!("give a body more than {MOST_PAIRS} parts")))
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Fixed,
    Moving(SolverSettings),
    Driven,
}

impl Scene {
    /// Adds a body that nothing moves.
    pub fn add_fixed<'a>(&mut self, pose: Pose, parts: impl IntoIterator<Item = Part<'a>>) -> Result<BodyId, Error> {
        let id = self.reserve(parts)?;
        self.install(id, pose, Kind::Fixed, None).map(|()| id)
    }

    /// Adds a body that only [`Self::drive`] moves.
    pub fn add_driven<'a>(&mut self, pose: Pose, parts: impl IntoIterator<Item = Part<'a>>) -> Result<BodyId, Error> {
        let id = self.reserve(parts)?;
        self.install(id, pose, Kind::Driven, None).map(|()| id)
    }

    /// Adds a body that the solver moves, at rest.
    pub fn add_moving<'a>(
        &mut self,
        pose: Pose,
        parts: impl IntoIterator<Item = Part<'a>>,
        mass: &Mass,
    ) -> Result<BodyId, Error> {
        let id = self.reserve(parts)?;
        self.install(id, pose, Kind::Moving(SolverSettings::default()), Some(mass)).map(|()| id)
    }

    /// Makes a moving body fixed where it is. That costs the solver less than a kinematic or a sleeping one.
    pub fn freeze(&mut self, id: BodyId) -> Result<(), Error> {
        self.install(id, self.pose(id), Kind::Fixed, None)
    }

    /// Lets a fixed body move, from rest.
    pub fn thaw(&mut self, id: BodyId, mass: &Mass) -> Result<(), Error> {
        self.install(id, self.pose(id), Kind::Moving(SolverSettings::default()), Some(mass))
    }

    /// Takes a body out of the scene.
    pub fn remove(&mut self, id: BodyId) {
        let body = self.bodies[id.index()].take().expect("the body is in the scene");
        // SAFETY: the record owned the actor and one reference to each shape, and is gone.
        unsafe {
            self.release(body.actor);
            body.shapes.into_iter().for_each(|shape| PxShape_release_mut(shape.raw));
        }
        self.waiting.retain(|waiting| waiting.id != id);
        if body.pairs.is_some() {
            self.compounds.remove(&id);
        }
        self.free.push(id);
    }

    /// Gives a body more parts, up to 43,000 in all. Its mass stays as it is.
    pub fn add_parts<'a>(&mut self, id: BodyId, parts: impl IntoIterator<Item = Part<'a>>) -> Result<(), Error> {
        let added_friction =
            if let Kind::Moving(settings) = self.body(id).kind { settings.added_friction } else { 0.0 };
        for part in parts {
            check_parts(self.body(id).shapes.len() + 1)?;
            let shape = Shape::new(self, &Part { friction: part.friction + added_friction, ..part })?;
            let body = self.body_mut(id);
            // SAFETY: the actor is alive, the shape is new, and no step is running.
            unsafe { shape.attach(body.actor, body.pairs.as_ref()) };
            body.shapes.push(Shape { friction: part.friction, ..shape });
        }
        Ok(())
    }

    /// Takes from a body the parts whose tags `keep` refuses.
    pub fn retain_parts(&mut self, id: BodyId, mut keep: impl FnMut(u64) -> bool) {
        let Body { actor, shapes, .. } = self.body_mut(id);
        // SAFETY: each shape is attached to this actor, and the record drops those that are released.
        shapes.retain(|shape| unsafe {
            keep(shape.tag) || {
                PxRigidActor_detachShape_mut(*actor, shape.raw, false);
                PxShape_release_mut(shape.raw);
                false
            }
        });
    }

    /// Where a body's frame is.
    #[inline]
    pub fn pose(&self, id: BodyId) -> Pose {
        // SAFETY: the actor is alive, and no step runs while the scene is borrowed.
        pose(unsafe { PxRigidActor_getGlobalPose(self.body(id).actor) })
    }

    /// How a moving body moves.
    #[inline]
    pub fn motion(&self, id: BodyId) -> Motion {
        let actor = self.moving(id);
        // SAFETY: as in `pose`.
        let (velocity, spin) =
            unsafe { (PxRigidDynamic_getLinearVelocity(actor), PxRigidDynamic_getAngularVelocity(actor)) };
        Motion { velocity: vec(velocity), spin: vec(spin) }
    }

    /// The poses and motions of many moving bodies.
    pub fn read(&self, ids: &[BodyId]) -> impl Iterator<Item = (Pose, Motion)> {
        // Few of them are in a cache. Fetched in a tight loop they arrive together, and not each in its turn.
        for actor in ids.iter().map(|&id| self.moving(id)) {
            for line in 0..ACTOR_LINES {
                // SAFETY: as in `pose`. An actor is larger than that, and what is read is not looked at.
                unsafe { actor.cast::<MaybeUninit<u8>>().add(64 * line).read_volatile() };
            }
        }
        ids.iter().map(|&id| (self.pose(id), self.motion(id)))
    }

    /// Whether a moving body sleeps, as only those of a [`Scene::stock`] do.
    pub fn sleeps(&self, id: BodyId) -> bool {
        // SAFETY: as in `pose`.
        unsafe { PxRigidDynamic_isSleeping(self.moving(id)) }
    }

    /// Lets a moving body of a [`Scene::stock`] fall asleep however it moves, or only at PhysX's own threshold.
    pub fn set_drowsy(&mut self, id: BodyId, drowsy: bool) {
        // SAFETY: as in `set_motion`.
        unsafe { PxRigidDynamic_setSleepThreshold_mut(self.moving(id), if drowsy { NO_LIMIT_M_S } else { SLEEP_J_KG }) }
    }

    /// Sets a moving body's velocities.
    pub fn set_motion(&mut self, id: BodyId, motion: Motion) {
        let actor = self.moving(id);
        // SAFETY: the actor is alive, and this thread has the scene to itself.
        unsafe {
            PxRigidDynamic_setLinearVelocity_mut(actor, &px_vec(motion.velocity), true);
            PxRigidDynamic_setAngularVelocity_mut(actor, &px_vec(motion.spin), true);
        }
    }

    /// Changes how a moving body is handled. It costs nothing when nothing changes.
    pub fn set_solver_settings(&mut self, id: BodyId, solver_settings: SolverSettings) {
        let actor = self.moving(id).cast::<PxRigidBody>();
        let (sdk, body) = (self.sdk, self.body_mut(id));
        if let Kind::Moving(before) = std::mem::replace(&mut body.kind, Kind::Moving(solver_settings))
            && before != solver_settings
        {
            // SAFETY: as in `set_motion`.
            unsafe {
                PxRigidBody_setRigidBodyFlag_mut(
                    actor,
                    PxRigidBodyFlag::EnableSpeculativeCcd,
                    solver_settings.speculative_ccd,
                );
                if before.added_friction != solver_settings.added_friction {
                    body.roughen(sdk, solver_settings.added_friction);
                }
                if before.speculative_ccd && !solver_settings.speculative_ccd {
                    // PhysX would keep the last, long reach for good, and make contacts with all within it.
                    body.shapes.iter().for_each(|shape| PxShape_setContactOffset_mut(shape.raw, CONTACT_OFFSET_M));
                }
                PxRigidDynamic_setSolverIterationCounts_mut(actor.cast(), solver_settings.iterations.clamp(1, 255), 1);
                PxRigidBody_setMaxDepenetrationVelocity_mut(
                    actor,
                    solver_settings.max_depenetration_m_s.min(NO_LIMIT_M_S),
                );
            }
        }
    }

    /// Says how fast a moving body falls, and whether it stands on firm ground and so can bear a far heavier one.
    #[inline]
    pub fn set_footing(&mut self, id: BodyId, falling_m_s: f32, grounded: bool) {
        let footing = &mut self.callback_mut().footings[id.index()];
        *footing = Footing { mass_kg: footing.mass_kg, falling_m_s, grounded, upheld: false.into() };
    }

    /// Whether a far lighter body has borne this one since [`Self::set_footing`]. That must not have given it energy.
    #[inline]
    pub fn was_upheld(&mut self, id: BodyId) -> bool {
        *self.callback_mut().footings[id.index()].upheld.get_mut()
    }

    /// Moves a driven body to `pose` in the course of the next step.
    pub fn drive(&mut self, id: BodyId, pose: Pose) {
        let body = self.body(id);
        assert!(body.kind == Kind::Driven, "the body is driven");
        // SAFETY: a driven body's actor is a live kinematic PxRigidDynamic.
        unsafe { PxRigidDynamic_setKinematicTarget_mut(body.actor.cast(), &px_pose(pose)) }
    }

    /// Puts a body at `pose` at once, pushing nothing on the way.
    pub fn teleport(&mut self, id: BodyId, pose: Pose) {
        // SAFETY: as in `set_motion`.
        unsafe { PxRigidActor_setGlobalPose_mut(self.body(id).actor, &px_pose(pose), true) }
    }

    /// Has PhysX find a body's pairs anew if it has made many: see [`crate::pairs`].
    pub(crate) fn recount_pairs(&mut self) {
        for body in self.compounds.iter().map(|&id| self.body(id)) {
            if body.pairs.as_ref().is_some_and(PairCount::restart_if_stale) {
                // SAFETY: as in `set_motion`.
                unsafe { PxScene_resetFiltering_mut(self.raw, body.actor.cast()) };
            }
        }
    }

    pub(crate) fn remove_all(&mut self) {
        for id in (0..self.bodies.len() as u32).map(BodyId) {
            if self.bodies[id.index()].is_some() {
                self.remove(id);
            }
        }
    }

    fn body(&self, id: BodyId) -> &Body {
        self.bodies[id.index()].as_ref().expect("the body is in the scene")
    }

    fn body_mut(&mut self, id: BodyId) -> &mut Body {
        self.bodies[id.index()].as_mut().expect("the body is in the scene")
    }

    pub(crate) fn actor(&self, id: BodyId) -> *mut PxRigidActor {
        self.body(id).actor
    }

    pub(crate) fn moving(&self, id: BodyId) -> *mut PxRigidDynamic {
        let body = self.body(id);
        assert!(matches!(body.kind, Kind::Moving(_)), "the body is a moving one");
        body.actor.cast()
    }

    /// Makes a record with shapes and, as yet, no actor.
    fn reserve<'a>(&mut self, parts: impl IntoIterator<Item = Part<'a>>) -> Result<BodyId, Error> {
        let parts: SmallVec<[Part<'a>; 1]> = parts.into_iter().collect();
        check_parts(parts.len())?;
        let shapes = parts.iter().map(|part| Shape::new(self, part)).collect::<Result<_, Error>>()?;
        // PhysX's own filter gives those words another meaning.
        let pairs = (parts.len() > 1 && !self.is_stock()).then(PairCount::default);
        let id = self.free.pop().unwrap_or(BodyId(self.bodies.len() as u32));
        if id.index() == self.bodies.len() {
            self.bodies.push(None);
            self.callback_mut().footings.push(Footing::default());
        }
        self.compounds.extend(pairs.is_some().then_some(id));
        self.bodies[id.index()] = Some(Body { actor: std::ptr::null_mut(), shapes, kind: Kind::Fixed, pairs });
        Ok(id)
    }

    /// Gives a record's shapes to a new actor, in place of any that it had.
    fn install(&mut self, id: BodyId, pose: Pose, kind: Kind, mass: Option<&Mass>) -> Result<(), Error> {
        let (physics, pose) = (self.sdk.physics, px_pose(pose));
        self.waiting.retain(|waiting| waiting.id != id);
        let body = self.body(id);
        // SAFETY: no step is running. The record's references keep the shapes alive between the two actors, and the
        // record takes the new actor before anything can fail.
        unsafe {
            let actor: *mut PxRigidActor = match kind {
                Kind::Fixed => PxPhysics_createRigidStatic_mut(physics, &pose).cast(),
                _ => PxPhysics_createRigidDynamic_mut(physics, &pose).cast(),
            };
            let actor = made(actor, "make a body")?;
            self.release(body.actor);
            (*actor).userData = without_provenance_mut(id.index());
            if matches!(body.kind, Kind::Moving(solver_settings) if solver_settings.added_friction != 0.0) {
                body.roughen(self.sdk, 0.0);
            }
            body.shapes.iter().for_each(|shape| shape.attach(actor, body.pairs.as_ref()));
            if let Some(mass) = mass {
                weigh(actor.cast(), mass);
                self.tune(actor.cast());
            } else if kind == Kind::Driven {
                PxRigidBody_setRigidBodyFlag_mut(actor.cast(), PxRigidBodyFlag::Kinematic, true);
            }
            let body = self.body_mut(id);
            (body.actor, body.kind) = (actor, kind);
            let mass_kg = mass.map_or(0.0, |mass| mass.kg);
            self.callback_mut().footings[id.index()] = Footing { mass_kg, ..Footing::default() };
            let added = PxScene_addActor_mut(self.raw, actor.cast(), null());
            if added { Ok(()) } else { Err(Error::failed_to("add a body")) }
        }
    }

    /// # Safety
    /// `actor` is alive and in no running step.
    unsafe fn tune(&self, actor: *mut PxRigidDynamic) {
        if self.is_tuned {
            // SAFETY: the caller's promise.
            unsafe {
                PxRigidDynamic_setSleepThreshold_mut(actor, 4.0 * SLEEP_J_KG);
                PxRigidBody_setAngularDamping_mut(actor.cast(), TUNED_SPIN_DAMPING);
            }
        }
        if self.is_stock() {
            return;
        }
        // SAFETY: the caller's promise.
        unsafe {
            // A sleeping body reports no contacts, so it would stop weighing. Our caller freezes bodies instead.
            PxRigidDynamic_setSleepThreshold_mut(actor, 0.0);
            PxRigidBody_setMaxLinearVelocity_mut(actor.cast(), MOST_SPEED_M_S);
            PxRigidBody_setMaxAngularVelocity_mut(actor.cast(), MOST_SPIN_RAD_S);
        }
    }

    /// # Safety
    /// `actor` is null or in this scene, and is not used again.
    unsafe fn release(&self, actor: *mut PxRigidActor) {
        if !actor.is_null() {
            // SAFETY: the caller's promise. Removing it first keeps its neighbours from being woken.
            unsafe {
                PxScene_removeActor_mut(self.raw, actor.cast(), false);
                PxRigidActor_release_mut(actor);
            }
        }
    }
}
