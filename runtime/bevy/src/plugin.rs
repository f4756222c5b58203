//! Puts the simulation into Bevy's schedules.

use bevy::prelude::*;
use bevy::tasks::ComputeTaskPool;
use rubble::WorldBuilder;

use crate::{Simulation, bodies, destructible, messages, model, poses, simulation};

const STEPS_PER_S: f64 = 60.0;

/// Simulates buildings and rubble and, in an app that has Bevy's `PbrPlugin`, draws them.
///
/// Add it after `DefaultPlugins`, or on a server after `MinimalPlugins` and `AssetPlugin`. It sets `Time<Fixed>` to 60 Hz.
#[derive(Default)]
pub struct RubblePlugin {
    settings: WorldBuilder,
}

impl RubblePlugin {
    /// With the tier, the rules, the seed and the ground of `settings`. The threads are always Bevy's.
    pub fn new(settings: WorldBuilder) -> Self {
        Self { settings }
    }
}

/// The plug-in's systems, in their order. The first three are in `FixedPostUpdate`. The others are in `RunFixedMainLoop`,
/// after the frame's steps and before `Update`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RubbleSystems {
    /// Tells the simulation of what the game has spawned, moved and despawned.
    Prepare,
    /// Runs the step.
    Step,
    /// Writes the step's messages, and the true poses of props and movers.
    Writeback,
    /// Puts props and movers between their last two poses.
    Interpolate,
    /// Keeps the meshes of buildings and rubble in step.
    Draw,
}

impl Plugin for RubblePlugin {
    fn build(&self, app: &mut App) {
        use RubbleSystems::{Draw, Interpolate, Prepare, Step, Writeback};

        #[cfg(feature = "tracy")]
        crate::tracy::forward_zones();

        if !app.is_plugin_added::<TaskPoolPlugin>() || !app.is_plugin_added::<AssetPlugin>() {
            return stop(app, "add `RubblePlugin` after `DefaultPlugins`, or after `MinimalPlugins` and `AssetPlugin`");
        }
        let lend = |help: Box<dyn FnOnce() + Send>| ComputeTaskPool::get().spawn(async { help() }).detach();
        let threads = ComputeTaskPool::get().thread_num();
        match Simulation::new(self.settings.clone().thread_pool(threads, lend)) {
            Ok(simulation) => app.insert_resource(simulation),
            Err(error) => return stop(app, &error.to_string()),
        };
        app.insert_resource(Time::<Fixed>::from_hz(STEPS_PER_S))
            .add_plugins((messages::plugin, bodies::plugin, model::plugin, destructible::plugin))
            .configure_sets(FixedPostUpdate, (Prepare, Step, Writeback.run_if(simulation::is_sound)).chain())
            .configure_sets(
                RunFixedMainLoop,
                (Interpolate, Draw).chain().in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
            )
            .add_systems(FixedFirst, poses::restore)
            .add_systems(
                FixedPostUpdate,
                (
                    (
                        (simulation::relink, destructible::reload, simulation::remove).chain(),
                        (bodies::add, bodies::steer, poses::send).chain(),
                        (destructible::prepare, destructible::add, simulation::focus).chain(),
                    )
                        .chain()
                        .in_set(Prepare),
                    simulation::step.in_set(Step),
                    (messages::write, poses::read, bodies::read_stances, simulation::despawn_gone)
                        .chain()
                        .in_set(Writeback),
                ),
            )
            .add_systems(RunFixedMainLoop, poses::interpolate.in_set(Interpolate));
        #[cfg(feature = "render")]
        app.add_plugins(crate::draw::plugin);
    }
}

/// Has the app end with an error. It may have no logger yet.
fn stop(app: &mut App, cause: &str) {
    eprintln!("error: Rubble cannot start: {cause}");
    app.world_mut().write_message(AppExit::error());
}
