//! What frozen rubble costs: 30,000 pieces on the ground and on a building's floors.

use glam::Vec3;
use rubble::profiling::allocations;
use rubble::{Body, Scene, Tier, World};

use crate::results::Row;
use crate::times::Times;
use crate::{Bench, Outcome};

const MANY: u32 = 30_000;
const FEW: u32 = 3_000;
const AWAKE: u32 = 300;
/// The pieces on the floors, and the ground that each of the others has to itself.
const ON_FLOORS: u32 = 900;
const ROOM_M2: f32 = 2.0;
/// The blocks land, tumble and lie still within this many steps, and none has frozen yet.
const AWAKE_STEPS: usize = 120;
const TURN_STEPS: usize = 10;
const IDLE_STEPS: usize = 600;

/// A world in which `count` pieces have frozen. The ground is as thickly strewn for any count.
fn frozen(count: u32, threads: usize) -> Outcome<World> {
    let side_m = ((count - ON_FLOORS) as f32 * ROOM_M2).sqrt();
    let heap = |count: u32, center: [f32; 3], side_m: f32| {
        format!("{{ count = {count}, center = {center:?}, size = [{side_m}, 1, {side_m}], piece_m = [0.3, 0.6] }},")
    };
    let floors = [4.5, 8.0, 11.5].map(|y| heap(ON_FLOORS / 3, [209.0, y, 9.0], 16.0)).concat();
    let text = format!(
        "format = 1\nseconds = 20\nheap = [{floors}{}]\n[[building]]\norigin = [200, 0, 0]\ndesign_utilization = 0.35
        frame = {{ bays = [3, 3], bay_m = [6, 6], storeys = 3, storey_m = 3.5 }}",
        heap(count - ON_FLOORS, [0.0, 1.0, 0.0], side_m)
    );
    // The blocks must not make it retire anything.
    let (scene, mut tier) = (Scene::parse(&text, "field")?, Tier::HIGH);
    tier.live_pieces += AWAKE;
    let mut world = World::builder().threads(threads).tier(tier).build(&scene)?;
    while world.loose_pieces() > 0 && world.seconds() < scene.seconds() {
        world.step()?;
    }
    Times::of(&mut world, 60).map(|_| world)
}

pub fn memory(threads: usize) -> Outcome<Row> {
    let world = frozen(MANY, threads)?;
    let bytes = memory_stats::memory_stats().ok_or("the system does not say how much memory is in use")?.physical_mem;
    let detail = format!("the whole process, with {} frozen", world.report().pieces.frozen);
    Ok(Row::new("field: memory", bytes as f64 / 1e6, "MB").at_most(150.0).detail(detail))
}

/// Drops light blocks on the middle of each field, and steps them by turns. Returns the times, and the mean awake.
fn disturb(mut worlds: [&mut World; 2]) -> Outcome<[(Times, u64); 2]> {
    for block in 0..AWAKE {
        let center = Vec3::new((block % 20) as f32 * 1.5 - 15.0, 1.0, (block / 20) as f32 * 1.5 - 11.0);
        let block = Body::cuboid([0.3; 3]).at(center).mass_kg(10.0).breakable(false);
        worlds.iter_mut().try_for_each(|world| world.add_piece(&block).map(drop))?;
    }
    let mut runs: [(Times, u64); 2] = Default::default();
    for _ in 0..AWAKE_STEPS / TURN_STEPS {
        for (world, (times, awake)) in worlds.iter_mut().zip(&mut runs) {
            times.steps_ms.extend(Times::of(world, TURN_STEPS)?.steps_ms);
            *awake += world.loose_pieces();
        }
    }
    Ok(runs.map(|(times, awake)| (times, awake / (AWAKE_STEPS / TURN_STEPS) as u64)))
}

fn load(world: &World, bench: &mut Bench<'_>) -> Outcome<()> {
    let (mut saves, mut loads, mut bytes) = (Times::default(), Times::default(), Vec::new());
    let mut loaded = Vec::new();
    for _ in 0..3 {
        saves.measure(|| world.save_bytes().map(|saved| bytes = saved))?;
        loaded.clear();
        loads.measure(|| bench.world(Tier::HIGH).load_bytes(&bytes).map(|world| loaded.push(world)))?;
    }
    let same = loaded.iter().all(|loaded| loaded.state_hash() == world.state_hash());
    let detail = format!(
        "{:.0} ms for {} pieces in {:.1} MB, with {} hash; saving takes {:.0} ms",
        loads.median_ms(),
        world.ledger().live,
        bytes.len() as f64 / 1e6,
        if same { "the same" } else { "ANOTHER" },
        saves.median_ms()
    );
    bench.note(Row::new("field: loading a save", loads.median_ms() / bench.unit.ms, "R").at_most(100.0).detail(detail));
    Ok(())
}

pub fn run(bench: &mut Bench<'_>) -> Outcome<()> {
    let (mut many, mut few) = (frozen(MANY, bench.threads)?, frozen(FEW, bench.threads)?);
    let (idle, report) = (Times::of(&mut many, IDLE_STEPS)?, many.report());
    let floors_n: f64 = report.buildings.values().map(|building| building.outside_load_n).sum();
    bench.note(Row::new("field: idle step", idle.mean_ms() / bench.unit.ms, "R").at_most(0.03).detail(format!(
        "{:.4} ms; {} frozen, {:.0} kN on the floors",
        idle.mean_ms(),
        report.pieces.frozen,
        floors_n / 1e3
    )));

    let before = allocations();
    (0..IDLE_STEPS).try_for_each(|_| many.step())?;
    let idle_allocations = allocations() - before;
    let [(over_many, awake_many), (over_few, awake_few)] = disturb([&mut many, &mut few])?;
    let row = Row::new("field: 300 awake over 30,000, against 3,000", over_many.mean_ms() / over_few.mean_ms(), "x");
    bench.note(row.at_most(1.3).detail(format!(
        "{:.2} ms with {awake_many} awake, against {:.2} ms with {awake_few}",
        over_many.mean_ms(),
        over_few.mean_ms()
    )));

    // A buffer that grows for the first time is not steady state, so the blocks are thrown twice before they count.
    let mut awake_allocations = 0;
    for _ in 0..3 {
        many.blast(Vec3::NEG_Y * 30.0, 31.0, 40.0)?;
        many.step()?;
        let before = allocations();
        (0..3 * AWAKE_STEPS).try_for_each(|_| many.step())?;
        awake_allocations = allocations() - before;
    }
    let row = Row::new("field: allocations", (idle_allocations + awake_allocations) as f64, "");
    bench.note(
        row.at_most(0.0).detail(format!(
            "in {IDLE_STEPS} idle steps, and {} in which thrown pieces land and freeze",
            3 * AWAKE_STEPS
        )),
    );
    while many.loose_pieces() > 0 && many.seconds() < 120.0 {
        many.step()?;
    }
    load(&many, bench)
}
