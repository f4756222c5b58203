use rubble::report::{Named, NamedState};
use rubble::{MemberLoads, Report, Scene, Vec3, World, WorldBuilder};

pub const G: f32 = 9.81;

/// A 6 m slab across two walls, with its top at 3.25 m.
pub const TABLE: &str = r#"
[[building]]
name = "table"
member = [
  { name = "left", center = [-2.85, 1.5, 0], size = [0.3, 3, 4] },
  { name = "right", center = [2.85, 1.5, 0], size = [0.3, 3, 4] },
  { name = "slab", center = [0, 3.125, 0], size = [6, 0.25, 4] },
]
"#;

/// Its lower slabs have their tops at 3.5 m, and `floor` is centred on x = 3, z = 3.
pub const OFFICE: &str = r#"
[[building]]
name = "office"
design_utilization = 0.35
frame = { bays = [2, 1], bay_m = [6, 6], storeys = 2, storey_m = 3.5 }
"#;
pub const FLOOR: &str = "office.slab.0.0.0";

pub fn scene(body: &str) -> Scene {
    Scene::parse(&format!("format = 1\nseconds = 1\n{body}"), "test").unwrap_or_else(|error| panic!("{error}"))
}

pub fn one_thread() -> WorldBuilder {
    World::builder().threads(1)
}

/// An unbreakable block, as an entry of `piece`.
pub fn block(name: &str, center: [f32; 3], size: [f32; 3], kg: f32, more: &str) -> String {
    format!(
        "{{ name = \"{name}\", center = {center:?}, size = {size:?}, mass_kg = {kg:?}, breakable = false, {more} }},\n"
    )
}

pub struct Run(pub World);

impl Run {
    pub fn new(body: &str) -> Self {
        Self::with(body, one_thread())
    }

    pub fn with(body: &str, builder: WorldBuilder) -> Self {
        Self(builder.build(&scene(body)).unwrap())
    }

    /// Steps until the time `seconds`, validating after each step.
    pub fn to(&mut self, seconds: f64) -> Report {
        while self.0.seconds() < seconds - 1e-6 {
            self.0.step().unwrap();
            self.0.validate().unwrap_or_else(|error| panic!("at {:.3} s: {error}", self.0.seconds()));
        }
        let report = self.0.report();
        assert_eq!(report.ledger.lost, 0);
        report
    }
}

/// Steps a large world until the time `seconds`, validating now and then.
pub fn hurry(world: &mut World, seconds: f64) -> Report {
    while world.seconds() < seconds - 1e-6 {
        world.step().unwrap();
        if world.steps().is_multiple_of(17) {
            world.validate().unwrap();
        }
    }
    world.report()
}

/// The extents of the unturned box round an object.
pub fn extents(world: &World, id: rubble::ObjectId) -> Vec3 {
    let rotation = world.object(id).unwrap().rotation;
    let corners = world.mesh(id).unwrap().into_flattened().into_iter().map(|corner| rotation * corner);
    let (low, high) = corners.fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(at), high.max(at)));
    high - low
}

pub trait Lookup {
    fn get(&self, name: &str) -> Named;

    fn loads(&self, name: &str) -> MemberLoads {
        self.get(name).loads.unwrap()
    }

    fn state(&self, name: &str) -> NamedState {
        self.get(name).state
    }

    fn center(&self, name: &str) -> Vec3 {
        self.get(name).center.into()
    }
}

impl Lookup for Report {
    fn get(&self, name: &str) -> Named {
        self.named[name]
    }
}

#[track_caller]
pub fn assert_near(got: impl Into<f64>, expected: impl Into<f64>, share: f64) {
    let expected = expected.into();
    assert_within(got, expected, expected.abs() * share);
}

#[track_caller]
pub fn assert_within(got: impl Into<f64>, expected: impl Into<f64>, margin: f64) {
    let (got, expected) = (got.into(), expected.into());
    assert!((got - expected).abs() <= margin, "got {got}, expected {expected} +- {margin}");
}

/// The ground carries each building and all that lies on it.
#[track_caller]
pub fn assert_in_balance(report: &Report) {
    for building in report.buildings.values() {
        assert_near(building.ground_reaction_n, building.weight_n + building.outside_load_n, 0.001);
    }
}

/// The potential energy of all objects, and the kinetic energy of their centres.
pub fn energy_j(world: &World) -> f64 {
    let own_j =
        |object: &rubble::Object| object.mass_kg * (G * object.position.y + object.velocity.length_squared() / 2.0);
    world.objects().iter().map(|object| f64::from(own_j(object))).sum()
}

pub fn between(random: &mut fastrand::Rng, low: f32, high: f32) -> f32 {
    low + random.f32() * (high - low)
}

/// Steps on to a time, and gives all that happened on the way.
pub fn events(world: &mut World, seconds: f64) -> Vec<rubble::Event> {
    let mut all = Vec::new();
    while world.seconds() < seconds - 1e-6 {
        world.step().unwrap();
        world.validate().unwrap();
        all.extend(world.events());
    }
    all
}

/// Plays a recording world's replay, from its bytes and on two threads.
pub fn assert_replays(world: &World) {
    let replay = rubble::Replay::from_bytes(&world.replay().unwrap().to_bytes().unwrap()).unwrap();
    let mut playback = World::builder().threads(2).play(&replay).unwrap();
    while playback.step().unwrap() {}
    assert_eq!(playback.world().state_hash(), world.state_hash());
}
