use std::time::{Duration, Instant};

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use rubble_bevy::prelude::*;
use rubble_bevy::{BuildingHandle, ObjectHandle, rubble};

pub fn server() -> App {
    server_with(AssetPlugin::default(), RubblePlugin::default())
}

pub fn server_with(assets: AssetPlugin, plugin: RubblePlugin) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, assets, plugin));
    started(app)
}

/// Each of its frames takes one step.
pub fn started(mut app: App) -> App {
    app.finish();
    app.cleanup();
    app.frame_rate(60.0);
    app.listen::<messages::Failure>();
    app.update();
    app
}

#[derive(Resource)]
pub struct Heard<M>(pub Vec<M>);

pub fn hut() -> Building {
    Building::frame([1, 1], [5.0, 5.0], 2, 3.0).design_utilization(0.5)
}

pub trait Game {
    fn app(&mut self) -> &mut App;

    fn frame_rate(&mut self, hz: f64) {
        self.app().insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(1.0 / hz)));
    }

    fn frames(&mut self, count: usize) {
        (0..count).for_each(|_| self.app().update());
    }

    #[track_caller]
    fn until(&mut self, done: impl Fn(&mut App) -> bool) {
        let start = Instant::now();
        while !done(self.app()) {
            assert!(start.elapsed().as_secs() < 120, "it never happened; failures: {:?}", self.failures());
            self.app().update();
            std::thread::sleep(Duration::from_micros(200));
        }
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app().world_mut().spawn(bundle).id()
    }

    fn load(&mut self, file: &'static str) -> Destructible {
        Destructible::new(self.app().world().load_asset(file))
    }

    fn made(&mut self, building: Building) -> Destructible {
        Destructible::new(self.app().world_mut().add_asset(Model::from(building)))
    }

    #[track_caller]
    fn build(&mut self, bundle: impl Bundle) -> Entity {
        let entity = self.spawn(bundle);
        self.until(|app| app.world().get::<BuildingHandle>(entity).is_some());
        entity
    }

    fn simulation(&mut self) -> &mut Simulation {
        self.app().world_mut().resource_mut::<Simulation>().into_inner()
    }

    fn rubble<T: 'static>(&mut self, act: impl Fn(&mut Rubble) -> T + Send + Sync + 'static) -> T {
        self.app().world_mut().run_system_once(move |mut rubble: Rubble| act(&mut rubble)).unwrap()
    }

    fn transform(&mut self, entity: Entity) -> &mut Transform {
        self.app().world_mut().get_mut::<Transform>(entity).unwrap().into_inner()
    }

    fn object(&mut self, entity: Entity) -> rubble::Object {
        let id = self.app().world().get::<ObjectHandle>(entity).unwrap().id();
        self.simulation().object(id).unwrap()
    }

    fn listen<M: Message + Clone>(&mut self) {
        let keep =
            |mut messages: MessageReader<M>, mut heard: ResMut<Heard<M>>| heard.0.extend(messages.read().cloned());
        self.app().insert_resource(Heard::<M>(Vec::new())).add_systems(Update, keep);
    }

    fn heard<M: Message + Clone>(&mut self) -> Vec<M> {
        self.app().world().resource::<Heard<M>>().0.clone()
    }

    fn failures(&mut self) -> Vec<(Option<Entity>, String)> {
        self.heard::<messages::Failure>().into_iter().map(|own| (own.entity, own.error.to_string())).collect()
    }
}

impl Game for App {
    fn app(&mut self) -> &mut App {
        self
    }
}

#[track_caller]
pub fn assert_at(found: Vec3, expected: impl Into<Vec3>, within_m: f32) {
    let expected = expected.into();
    assert!(found.distance(expected) <= within_m, "{found} is not within {within_m} m of {expected}");
}
