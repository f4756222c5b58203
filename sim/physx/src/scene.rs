use std::collections::BTreeSet;
use std::ptr::{NonNull, null, null_mut};

use glam::Vec3;
use physx_sys::*;
use rubble_jobs::{Gathered, Pool};
use rubble_profiling::{Recorder, Zone};
use rubble_rigid::Constraint;

use crate::body::Body;
use crate::constraint::{Connected, Connector};
use crate::contact::{Found, Reports};
use crate::convert::px_vec;
use crate::dispatcher::Dispatcher;
use crate::mass::Waiting;
use crate::modify::ModifyCallback;
use crate::sdk::{Sdk, made};
use crate::{BodyId, Contact, ContactModifier, Error, filter, zones};

const REPORTS_PER_CHUNK: usize = 128;

/// One simulated space. A process may have any number, on any threads.
pub struct Scene {
    /// What holds bodies together in the next step, which fills in the forces. Their bodies must be there then.
    pub constraints: Vec<Constraint>,
    pub(crate) connectors: Vec<Connector>,
    pub(crate) connected: Vec<Connected>,
    pub(crate) sdk: &'static Sdk,
    pub(crate) raw: *mut PxScene,
    pub(crate) bodies: Vec<Option<Body>>,
    pub(crate) free: Vec<BodyId>,
    /// The bodies that count their pairs.
    pub(crate) compounds: BTreeSet<BodyId>,
    pub(crate) waiting: Vec<Waiting>,
    /// PhysX keeps pointers to these two, so they are not `Box`es, which claim to be the only way in.
    callback: NonNull<ModifyCallback>,
    dispatcher: NonNull<Dispatcher>,
    stock_dispatcher: *mut PxDefaultCpuDispatcher,
    /// Whether a stock scene has the settings of [`Self::tuned`].
    pub(crate) is_tuned: bool,
    gathered: Gathered<Found>,
    sensed: Vec<u64>,
    contact_reading: Zone,
}

// SAFETY: PhysX lets any one thread write to a scene, or many read it, while no step runs. Writing takes `&mut self`,
// and a step begins and ends within one such call.
unsafe impl Send for Scene {}
// SAFETY: as above.
unsafe impl Sync for Scene {}

impl Scene {
    /// A scene that runs on our pool, reports every contact and never puts a body to sleep.
    pub fn new(gravity: Vec3) -> Result<Self, Error> {
        Self::build(gravity, |scene, description| {
            description.cpuDispatcher = scene.dispatcher.as_ptr().cast();
            description.contactModifyCallback = scene.callback.as_ptr().cast();
            description.kineKineFilteringMode = PxPairFilteringMode::Kill;
            description.staticKineFilteringMode = PxPairFilteringMode::Kill;
            // SAFETY: the process keeps the first shader that it is given, and this is the only one.
            unsafe { enable_custom_filter_shader(description, filter::shader, 0) };
        })
    }

    /// PhysX as it comes, as a baseline for benchmarks: its own dispatcher with `threads` threads, TGS, four
    /// iterations, its own sleeping and no contact reports.
    pub fn stock(gravity: Vec3, threads: usize) -> Result<Self, Error> {
        // With workers the caller only waits; with none it does the work.
        let workers = if threads > 1 { threads as u32 } else { 0 };
        Self::build(gravity, |scene, description| {
            let waiting = PxDefaultCpuDispatcherWaitForWorkMode::WaitForWork;
            // SAFETY: the scene releases the dispatcher after itself.
            unsafe {
                scene.stock_dispatcher = phys_PxDefaultCpuDispatcherCreate(workers, null_mut(), waiting, 0);
                description.filterShader = get_default_simulation_filter_shader();
            }
            description.cpuDispatcher = scene.stock_dispatcher.cast();
        })
    }

    /// A stock scene with the settings that a game would choose for rubble: our contact offset, which is half of
    /// PhysX's, damped spin, and sleep at twice the speed.
    pub fn tuned(gravity: Vec3, threads: usize) -> Result<Self, Error> {
        let mut scene = Self::stock(gravity, threads)?;
        scene.is_tuned = true;
        Ok(scene)
    }

    fn build(gravity: Vec3, describe: impl FnOnce(&mut Self, &mut PxSceneDesc)) -> Result<Self, Error> {
        let sdk = Sdk::get()?;
        let mut scene = Self {
            constraints: Vec::new(),
            connectors: Vec::new(),
            connected: Vec::new(),
            sdk,
            raw: null_mut(),
            bodies: Vec::new(),
            free: Vec::new(),
            compounds: BTreeSet::new(),
            waiting: Vec::new(),
            callback: NonNull::from(Box::leak(Box::new(ModifyCallback::new()))),
            dispatcher: NonNull::from(Box::leak(Box::new(Dispatcher::new()))),
            stock_dispatcher: null_mut(),
            is_tuned: false,
            gathered: Gathered::default(),
            sensed: Vec::new(),
            contact_reading: Recorder::new().zone("read contacts"),
        };
        // SAFETY: only reads the scale.
        let mut description = unsafe { PxSceneDesc_new(&sdk.scale) };
        description.gravity = px_vec(gravity);
        description.solverType = PxSolverType::Tgs;
        // Blocks are allocated as they are needed. At its own limit of 1 GiB, PhysX would drop contacts.
        description.maxNbContactDataBlocks = u32::MAX;
        describe(&mut scene, &mut description);
        // SAFETY: all that the description points to lives until the scene is released.
        scene.raw = made(unsafe { PxPhysics_createScene_mut(sdk.physics, &description) }, "make a scene")?;
        Ok(scene)
    }

    pub(crate) fn is_stock(&self) -> bool {
        !self.stock_dispatcher.is_null()
    }

    pub(crate) fn callback_mut(&mut self) -> &mut ModifyCallback {
        // SAFETY: PhysX reads it only during a step, and none is running.
        unsafe { self.callback.as_mut() }
    }

    /// Advances by `seconds`, working on `pool` until the step is done.
    pub fn step(&mut self, seconds: f32, pool: &Pool) -> Result<(), Error> {
        self.step_modifying(seconds, pool, &|_| {})
    }

    /// As [`Self::step`], with `modifier` shown each contact before it is solved.
    pub fn step_modifying(&mut self, seconds: f32, pool: &Pool, modifier: &ContactModifier<'_>) -> Result<(), Error> {
        // SAFETY: only the step's tasks use the reference, and each step sets its own before it starts any.
        self.callback_mut().modifier =
            Some(unsafe { std::mem::transmute::<&ContactModifier<'_>, &'static ContactModifier<'static>>(modifier) });
        self.connect();
        let outcome = self.simulate(seconds, pool);
        self.disconnect();
        let callback = self.callback_mut();
        callback.modifier = None;
        if std::mem::take(callback.panicked.get_mut()) { Err(Error::failed_to("modify a contact")) } else { outcome }
    }

    fn simulate(&mut self, seconds: f32, pool: &Pool) -> Result<(), Error> {
        zones::hook_if_heard();
        self.catch_up_masses();
        self.recount_pairs();
        // SAFETY: the dispatcher is changed only before the step's first task and after its last. The reports are
        // read between the two halves of the fetch, as PhysX allows.
        let failure = unsafe {
            self.dispatcher.as_mut().pool = Some(pool.clone());
            if !PxScene_simulate_mut(self.raw, seconds, null_mut(), null_mut(), 0, true) {
                return Err(Error::failed_to("start a step"));
            }
            let failure = self.dispatcher.as_ref().finish();
            let (mut headers, mut count) = (null(), 0);
            if !PxScene_fetchResultsStart_mut(self.raw, &mut headers, &mut count, true) {
                return Err(Error::failed_to("finish a step"));
            }
            self.dispatcher.as_mut().pool = None;
            let reports = Reports(if count == 0 { &[] } else { std::slice::from_raw_parts(headers, count as usize) });
            self.contact_reading.measure(|| {
                pool.gather(count as usize, REPORTS_PER_CHUNK, &mut self.gathered, |range, contacts| {
                    range.for_each(|index| reports.read(index, contacts));
                });
            });
            PxScene_fetchResultsFinish_mut(self.raw, null_mut());
            failure
        };
        failure.or(Error::take()).map_or(Ok(()), Err)
    }

    /// The part of each step that is not PhysX's work: turning its contact reports into [`Contact`]s.
    pub fn contact_reading(&self) -> &Zone {
        &self.contact_reading
    }

    /// Replaces `contacts` with those of the last step, in no fixed order: see [`Contact::order`].
    pub fn contacts(&mut self, contacts: &mut Vec<Contact>) {
        contacts.clear();
        for found in self.gathered.iter() {
            match *found {
                Found::Contact(contact) => contacts.push(contact),
                Found::Sensor(tag) => self.sensed.push(tag),
            }
        }
        self.sensed.sort_unstable();
        self.sensed.dedup();
    }

    /// Takes the tag of a sensor that [`Self::contacts`] found to have been entered, the highest first.
    pub fn next_sensed(&mut self) -> Option<u64> {
        self.sensed.pop()
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        self.remove_all();
        // SAFETY: each of these is owned by the scene, and PhysX lets go of the rest when the PxScene is released.
        unsafe {
            if !self.raw.is_null() {
                PxScene_release_mut(self.raw);
            }
            if self.is_stock() {
                PxDefaultCpuDispatcher_release_mut(self.stock_dispatcher);
            }
            drop(Box::from_raw(self.callback.as_ptr()));
            drop(Box::from_raw(self.dispatcher.as_ptr()));
        }
    }
}
