//! Piles of pieces, beside engines that are given the same pieces: `heap`, `poke` and `rain`.

use glam::Vec3;
use rubble::{Body, Scene, State, Tier, World};

use crate::results::Row;
use crate::stock::{Engine, Lump, Stock};
use crate::times::{Times, steps};
use crate::unit::heap_scene;
use crate::{Bench, Outcome};

/// All take turns of this many steps, so that a change in the machine's speed falls on all alike.
const TURN_STEPS: usize = 60;
/// What is dropped on the settled heap, and from how far above it.
const BLOCK_M: f32 = 1.0;
const BLOCK_KG: f32 = 2400.0;
const DROP_M: f32 = 2.0;
const POURING_PIECES: u32 = 10_000;
const POKE_S: f64 = 2.0;

fn describe(times: &Times, pieces: &[(f32, bool)]) -> String {
    let resting = pieces.iter().filter(|piece| piece.1).count();
    let height_m = pieces.iter().map(|piece| piece.0).sum::<f32>() / pieces.len() as f32;
    format!("{:.2} s; {resting} of {} at rest, mean height {height_m:.2} m", times.total_s(), pieces.len())
}

fn pieces(world: &World) -> Vec<(f32, bool)> {
    world.objects().iter().map(|object| (object.position.y, object.state == State::Frozen)).collect()
}

/// Runs a scene at each tier, and in each of `engines` with the arrivals of the last tier.
fn race(
    name: &str,
    scene: &Scene,
    engines: Vec<Box<dyn Engine>>,
    target: impl Fn(&Tier) -> f64,
    bench: &mut Bench<'_>,
) -> Outcome<()> {
    let build = |&tier: &Tier| Ok((bench.world(tier).build(scene)?, Times::default()));
    let mut worlds: Vec<(World, Times)> = bench.tiers.iter().map(build).collect::<Outcome<_>>()?;
    let mut engines: Vec<_> = engines.into_iter().map(|engine| (engine, Times::default())).collect();
    // What is there from the start is not timed, on either side.
    worlds.iter_mut().try_for_each(|(world, _)| world.advance(0.0).map(drop))?;
    for lump in Lump::added(&worlds.last().ok_or("no tier")?.0) {
        engines.iter_mut().try_for_each(|(engine, _)| engine.add(&lump))?;
    }
    for _ in 0..steps(scene.seconds()) / TURN_STEPS {
        let mut arrivals = Vec::new();
        for (world, times) in &mut worlds {
            let mut step = |_| times.measure(|| world.step()).map(|()| Lump::added(world));
            arrivals = (0..TURN_STEPS).map(&mut step).collect::<Result<_, _>>()?;
        }
        for (engine, times) in &mut engines {
            for lumps in &arrivals {
                times.measure(|| engine.step().and_then(|()| lumps.iter().try_for_each(|lump| engine.add(lump))))?;
            }
        }
    }
    for (place, (engine, theirs)) in engines.iter().enumerate() {
        let baseline = Row::new(format!("{name}, {}", engine.name()), theirs.mean_ms(), "ms a step");
        bench.note(baseline.detail(describe(theirs, &engine.pieces())));
        for (world, ours) in &worlds {
            let title = format!("{name}, {}: cheaper than {}", world.tier().name, engine.name());
            let least = (place == 0).then(|| target(&world.tier()));
            let row = Row::new(title, theirs.total_s() / ours.total_s(), "x").at_least(least);
            bench.note(row.detail(describe(ours, &pieces(world))));
        }
    }
    Ok(())
}

/// Stock PhysX, which the targets are set against, and then the peers.
fn engines(threads: usize) -> Outcome<Vec<Box<dyn Engine>>> {
    let mut engines: Vec<Box<dyn Engine>> = vec![Box::new(Stock::new(threads)?), Box::new(Stock::tuned(threads)?)];
    engines.extend(crate::peers::rigid_bodies(threads)?);
    Ok(engines)
}

pub fn heap(bench: &mut Bench<'_>) -> Outcome<()> {
    let target = |tier: &Tier| if *tier == Tier::LOW { 2.0 } else { 1.5 };
    race("heap", &heap_scene()?, engines(bench.threads)?, target, bench)
}

pub fn rain(bench: &mut Bench<'_>) -> Outcome<()> {
    let engines = engines(bench.threads)?;
    race("rain", &Scene::parse(include_str!("../scenes/rain.toml"), "rain.toml")?, engines, |_| 5.0, bench)
}

/// It runs at the dearest of the tiers, where what the block wakes stays awake for longest.
pub fn poke(bench: &mut Bench<'_>) -> Outcome<()> {
    let scene = Scene::parse(include_str!("../scenes/poke.toml"), "poke.toml")?;
    let tier = *bench.tiers.last().ok_or("no tier")?;
    // Light pieces overlap, which would throw stock PhysX's copy of them apart. So this heap is poured as bodies.
    let mut pouring = tier;
    pouring.awake_pieces = POURING_PIECES;
    let mut world = bench.world(pouring).build(&scene)?;
    world.set_tier(tier)?;
    while world.loose_pieces() > 0 && world.seconds() < scene.seconds() {
        world.step()?;
    }
    // Stock PhysX gets the settled heap, and is helped to fall asleep in it.
    let mut stock = Stock::copy_of(&world, bench.threads)?;
    stock.lull()?;
    let (before, awake_before) = (world.report().pieces, stock.awake());

    let top =
        world.raycast(Vec3::Y * 100.0, Vec3::NEG_Y, f32::INFINITY, |_| true)?.ok_or("the ground is missing")?.point;
    let block = Body::cuboid([BLOCK_M; 3]).at(top + Vec3::Y * (DROP_M + BLOCK_M / 2.0));
    world.add_piece(&block.mass_kg(BLOCK_KG).breakable(false))?;
    let (mut ours, mut theirs, mut woken) = (Times::of(&mut world, 1)?, Times::default(), 0);
    Lump::added(&world).iter().try_for_each(|block| stock.add(block))?;
    ours.steps_ms.extend(Times::of(&mut world, steps(POKE_S) - 1)?.steps_ms);
    for _ in 0..steps(POKE_S) {
        theirs.measure(|| stock.step())?;
        woken = woken.max(stock.awake());
    }
    let detail = format!(
        "{:.0} ms against {:.0} ms; {} thawed against {woken} woken, of {} and {} at rest",
        ours.total_s() * 1e3,
        theirs.total_s() * 1e3,
        world.report().pieces.thawed - before.thawed,
        before.frozen,
        stock.pieces().len() - 1 - awake_before,
    );
    let row =
        Row::new(format!("poke, {}: cheaper than stock PhysX", tier.name), theirs.total_s() / ours.total_s(), "x");
    bench.note(row.at_least(20.0).detail(detail));
    Ok(())
}
