//! Piles of pieces, beside engines that are given the same pieces: `heap`, `poke` and `rain`.

use glam::Vec3;
use rubble::{Scene, State, Tier, World};

use crate::results::Row;
use crate::stock::{Engine, Lump, Stock};
use crate::times::{Times, steps};
use crate::{Bench, Outcome};

/// The heap is awake for longer than this in stock PhysX; the rest of it is never waited for.
const MOST_AWAKE_S: f64 = 24.0;
/// What is dropped on the settled heap, and from how far above it.
const BLOCK_M: f32 = 1.0;
const BLOCK_KG: f32 = 2400.0;
const DROP_M: f32 = 2.0;
const POKE_S: f64 = 2.0;

fn heap_scene() -> Outcome<Scene> {
    Ok(Scene::parse(include_str!("../scenes/heap.toml"), "heap.toml")?)
}

fn describe(times: &Times, pieces: &[(f32, bool)]) -> String {
    let resting = pieces.iter().filter(|piece| piece.1).count();
    let height_m = pieces.iter().map(|piece| piece.0).sum::<f32>() / pieces.len() as f32;
    format!("{:.2} s; {resting} of {} at rest, mean height {height_m:.2} m", times.total_s(), pieces.len())
}

fn pieces(world: &World) -> Vec<(f32, bool)> {
    world.objects().iter().map(|object| (object.position.y, object.state == State::Frozen)).collect()
}

/// R: stock PhysX's median step on the heap while it is awake.
pub fn unit_ms(threads: usize) -> Outcome<f64> {
    let mut stock = Stock::copy_of(&World::builder().threads(1).build(&heap_scene()?)?, threads)?;
    let (all, mut times) = (stock.awake(), Times::default());
    // A few strays at its edge fall asleep long before the heap does.
    while stock.awake() * 10 >= all * 9 && times.steps_ms.len() < steps(MOST_AWAKE_S) {
        times.measure(|| stock.step())?;
    }
    Ok(times.median_ms())
}

/// Runs a scene at each tier, and then in each of `engines` with the same arrivals.
fn race(
    name: &str,
    scene: &Scene,
    engines: Vec<Box<dyn Engine>>,
    target: impl Fn(&Tier) -> f64,
    bench: &mut Bench<'_>,
) -> Outcome<()> {
    let (mut ours, mut arrivals) = (Vec::new(), Vec::new());
    for &tier in bench.tiers {
        let (mut world, mut times) = (bench.world(tier).build(scene)?, Times::default());
        arrivals.clear();
        for _ in 0..steps(scene.seconds()) {
            arrivals.push(Lump::added(&world));
            times.measure(|| world.step())?;
        }
        ours.push((tier, times.total_s(), describe(&times, &pieces(&world))));
    }
    for mut engine in engines {
        let mut times = Times::default();
        // What is there from the start is not timed, on either side.
        arrivals[0].iter().try_for_each(|lump| engine.add(lump))?;
        for lumps in std::iter::once(&Vec::new()).chain(&arrivals[1..]) {
            times.measure(|| lumps.iter().try_for_each(|lump| engine.add(lump)).and_then(|()| engine.step()))?;
        }
        let baseline = Row::new(format!("{name}, {}", engine.name()), times.mean_ms() / bench.unit_ms, "R a step");
        bench.note(baseline.detail(describe(&times, &engine.pieces())));
        for (tier, total_s, detail) in &ours {
            let row = Row::new(
                format!("{name}, {}: cheaper than {}", tier.name, engine.name()),
                times.total_s() / total_s,
                "x",
            );
            bench.note(row.at_least(target(tier)).detail(detail.clone()));
        }
    }
    Ok(())
}

pub fn heap(bench: &mut Bench<'_>) -> Outcome<()> {
    let target = |tier: &Tier| if *tier == Tier::LOW { 2.0 } else { 1.5 };
    race("heap", &heap_scene()?, vec![Box::new(Stock::new(bench.threads)?)], target, bench)
}

pub fn rain(bench: &mut Bench<'_>) -> Outcome<()> {
    let mut engines: Vec<Box<dyn Engine>> = vec![Box::new(Stock::new(bench.threads)?)];
    engines.extend(crate::peers::rapier(bench.threads)?);
    race("rain", &Scene::parse(include_str!("../scenes/rain.toml"), "rain.toml")?, engines, |_| 5.0, bench)
}

/// It runs at the dearest of the tiers, where what the block wakes stays awake for longest.
pub fn poke(bench: &mut Bench<'_>) -> Outcome<()> {
    let scene = Scene::parse(include_str!("../scenes/poke.toml"), "poke.toml")?;
    let tier = *bench.tiers.last().ok_or("no tier")?;
    let mut world = bench.world(tier).build(&scene)?;
    while world.loose_pieces() > 0 && world.seconds() < scene.seconds() {
        world.step()?;
    }
    // Stock PhysX gets the settled heap, one step to find its contacts, and sleep.
    let mut stock = Stock::copy_of(&world, bench.threads)?;
    stock.step()?;
    stock.put_to_sleep();
    stock.step()?;
    let (before, awake_before) = (world.report().pieces, stock.awake());

    let top = world.raycast(Vec3::Y * 100.0, Vec3::NEG_Y).ok_or("the ground is missing")?.point;
    world.drop_block(top + Vec3::Y * (DROP_M + BLOCK_M / 2.0), Vec3::splat(BLOCK_M), BLOCK_KG)?;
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
