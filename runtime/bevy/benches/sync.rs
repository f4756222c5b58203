//! What it costs to keep Bevy in step with the rubble: a whole frame without its step, less a frame with no rubble.
//!
//! The frames have Bevy's transforms, bounds, assets and culling for one camera, and no graphics card.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::settings::WgpuSettings;
use bevy::time::TimeUpdateStrategy;
use rubble_bevy::RubbleMesh;
use rubble_bevy::prelude::*;
use rubble_bevy::rubble::{self, Scene, Tier};
use rubble_unit::Outcome;
use rubble_unit::times::percentile;
use rubble_unit::unit::{SLICE_STEPS, Unit};

const FROZEN: u32 = 30_000;
const MOVING: u32 = 5_000;
const TARGET_R: f64 = 0.2;
/// The field is as thickly strewn as that of the runtime's own benchmark.
const FIELD_M: f32 = 245.0;
/// Long enough for every region to have been batched.
const WARM_FRAMES: usize = 600;
const TIMED_FRAMES: usize = 240;

/// Spent in the step, and in the plug-in's other systems.
#[derive(Resource, Default)]
struct Spent([Duration; 2]);

#[derive(Resource)]
struct Began(Instant);

fn app(settings: &rubble::WorldBuilder) -> App {
    let no_card = RenderPlugin { render_creation: WgpuSettings { backends: None, ..default() }.into(), ..default() };
    let plugins = DefaultPlugins.set(no_card).disable::<bevy::winit::WinitPlugin>().disable::<bevy::log::LogPlugin>();
    let begin = || |world: &mut World| world.resource_mut::<Began>().0 = Instant::now();
    let end = |part: usize| {
        move |world: &mut World| {
            let spent = world.resource::<Began>().0.elapsed();
            world.resource_mut::<Spent>().0[part] += spent;
        }
    };
    let mut app = App::new();
    app.add_plugins((plugins.disable::<bevy::audio::AudioPlugin>(), RubblePlugin::new(settings.clone())))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .insert_resource(Began(Instant::now()))
        .init_resource::<Spent>()
        .add_systems(
            FixedPostUpdate,
            (
                begin().after(RubbleSystems::Prepare).before(RubbleSystems::Step),
                (end(0), begin()).chain().after(RubbleSystems::Step).before(RubbleSystems::Writeback),
                end(1).after(RubbleSystems::Writeback),
            ),
        )
        .add_systems(
            RunFixedMainLoop,
            (begin().before(RubbleSystems::Interpolate), end(1).after(RubbleSystems::Draw))
                .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
        );
    app.world_mut().spawn((Camera3d::default(), Transform::from_xyz(0.0, 60.0, 400.0)));
    app.finish();
    app.cleanup();
    app
}

/// The milliseconds of one frame outside its step, and of the plug-in's systems among those.
fn frame(app: &mut App) -> [f64; 2] {
    let start = Instant::now();
    app.update();
    let (whole, [step, own]) = (start.elapsed(), std::mem::take(&mut app.world_mut().resource_mut::<Spent>().0));
    [whole - step, own].map(|time| time.as_secs_f64() * 1e3)
}

/// A field of frozen pieces, and `heap` after it has frozen.
fn field(settings: &rubble::WorldBuilder, heap: &str) -> Outcome<Vec<u8>> {
    let field =
        format!("{{ count = {FROZEN}, center = [0, 1, 0], size = [{FIELD_M}, 1, {FIELD_M}], piece_m = [0.3, 0.6] }}");
    let mut world =
        settings.build(&Scene::parse(&format!("format = 1\nseconds = 60\nheap = [{field}, {heap}]"), "field")?)?;
    while world.seconds() < 19.0 {
        world.step()?;
    }
    Ok(world.save_bytes()?)
}

/// A world whose office is to be demolished as the timing begins.
fn office(settings: &rubble::WorldBuilder) -> Outcome<Vec<u8>> {
    let mut world = settings.empty()?;
    let office = world.add_building(&Building::frame([6, 4], [6.0; 2], 12, 3.5).design_utilization(0.35))?;
    world.demolish(office, WARM_FRAMES as f32 * rubble::STEP_S)?;
    Ok(world.save_bytes()?)
}

fn main() -> Outcome<()> {
    let mut tier = Tier::HIGH;
    tier.live_pieces = 100_000;
    let settings = rubble::World::builder().tier(tier);
    let mut empty = app(&settings);
    let threads = empty.world().resource::<Simulation>().report().threads;
    let mut unit = Unit::new(threads)?;
    println!("R is {:.2} ms, on {threads} threads. The target is {TARGET_R} R.", unit.ms);
    let heap = |count: u32, at_s: f32, height_m: f32, over_s: f32| {
        format!(
            "{{ count = {count}, at_s = {at_s}, over_s = {over_s}, center = [0, {height_m}, 0], size = [100, 10, 100], piece_m = [0.3, 0.6], breakable = false }}"
        )
    };
    for (name, save) in [
        ("frozen", field(&settings, "")?),
        ("falling", field(&settings, &heap(MOVING, 27.0, 400.0, 0.0))?),
        ("raining", field(&settings, &heap(4 * MOVING, 20.0, 100.0, 20.0))?),
        ("collapse", office(&settings)?),
    ] {
        let mut app = app(&settings);
        app.world_mut().resource_mut::<Simulation>().load_bytes(&save)?;
        (0..WARM_FRAMES).for_each(|_| _ = (frame(&mut app), frame(&mut empty)));
        let before = app.world().resource::<Simulation>().report();
        let (mut whole_r, mut own_r, mut moving) = (Vec::new(), Vec::new(), 0);
        for _ in 0..TIMED_FRAMES / SLICE_STEPS {
            let bare_ms = percentile(&(0..SLICE_STEPS).map(|_| frame(&mut empty)[0]).collect::<Vec<_>>(), 0.5);
            let r_ms = unit.sample_ms()?;
            for [whole_ms, own_ms] in (0..SLICE_STEPS).map(|_| frame(&mut app)) {
                whole_r.push((whole_ms - bare_ms) / r_ms);
                own_r.push(own_ms / r_ms);
            }
            moving += app.world().resource::<Simulation>().loose_pieces() as usize;
        }
        let (after, meshes) = (
            app.world().resource::<Simulation>().report(),
            app.world_mut().query::<&RubbleMesh>().iter(app.world()).len(),
        );
        let [whole, own] =
            [whole_r, own_r].map(|own| format!("{:.3} R, p95 {:.3}", percentile(&own, 0.5), percentile(&own, 0.95)));
        println!(
            "{name}: {whole}; the plug-in's systems {own}\n  {} frozen, {} moving, {} meshes; a frame has {} new pieces and {} thaws",
            after.pieces.frozen,
            moving * SLICE_STEPS / TIMED_FRAMES,
            meshes,
            (after.ledger.created - before.ledger.created) / TIMED_FRAMES as u64,
            (after.pieces.thawed - before.pieces.thawed) / TIMED_FRAMES as u64,
        );
    }
    Ok(())
}
