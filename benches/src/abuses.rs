//! What a game can do besides bringing one building down, at each tier.

use glam::Vec3;
use rubble::{Building, Scene, Tier, World};

use crate::results::Row;
use crate::times::{Times, percentile, steps};
use crate::{Bench, Outcome};

/// The targets for the 95th percentile, from the low tier to the high.
const P95_R: [f64; 3] = [0.75, 1.25, 2.0];
/// The longest step, as a multiple of that target.
pub const LONGEST: f64 = 2.5;
const HOUSES_S: f64 = 5.0;
const RAYS: usize = 20_000;
/// A ray starts this far over the pile, and reaches twice as far.
const RAY_M: f32 = 1.0;

/// Each scene, with the time at which its abuse begins. The steps are timed from then to the scene's end.
const SCENES: [(&str, &str, f64); 7] = [
    ("blast", include_str!("../scenes/abuses/blast.toml"), 30.0),
    ("plough", include_str!("../scenes/abuses/plough.toml"), 30.0),
    ("floor", include_str!("../scenes/abuses/floor.toml"), 25.0),
    ("charge", include_str!("../scenes/abuses/charge.toml"), 1.0),
    ("pour", include_str!("../scenes/abuses/pour.toml"), 0.0),
    ("point", include_str!("../scenes/abuses/point.toml"), 1.0),
    // Last, because the allocator gives its gigabyte back in some step of whatever follows.
    ("column", include_str!("../scenes/abuses/column.toml"), 1.0),
];

/// A hundred houses of two storeys, 20 m apart, whose six columns are all cut in the next step.
fn houses(world: &mut World) -> Outcome<()> {
    for at in (0..100_u8).map(|plot| Vec3::new(f32::from(plot % 10), 0.0, f32::from(plot / 10)) * 20.0) {
        world.add_building(&Building::frame([2, 1], [5.0; 2], 2, 3.0).design_utilization(0.35).at(at))?;
        for [x, z] in (0..6_u8).map(|foot| [foot / 2, foot % 2].map(f32::from)) {
            world.charge(at + Vec3::new(5.0 * x, 1.5, 5.0 * z), 1.0, 20.0, 0.0)?;
        }
    }
    Ok(())
}

fn time(name: &str, world: &mut World, until_s: f64, bench: &mut Bench<'_>) -> Outcome<()> {
    let (tier, before) = (world.tier(), world.report());
    let timed = bench.unit.time(world, steps(until_s - world.seconds()), |_| Ok(()))?;
    let (report, target_r) = (world.report(), P95_R[Tier::ALL.iter().position(|&known| known == tier).unwrap_or(0)]);
    let [p95, longest] = [("p95", 0.95), ("longest step", 1.0)].map(|(what, share)| {
        let row = Row::new(format!("{name}, {}: {what}", tier.name), percentile(&timed.steps_r, share), "R");
        (row, percentile(&timed.times.steps_ms, share))
    });
    bench.note(p95.0.at_most(target_r).detail(format!(
        "{:.1} ms; {} members down, {} thawed, {} retired; {} pieces, {} still moving, with their centre at {:.1} m",
        p95.1,
        report.members.detached,
        report.pieces.thawed - before.pieces.thawed,
        report.ledger.retired,
        report.ledger.live,
        report.pieces.loose,
        report.pieces.center_of_mass[1]
    )));
    bench.note(longest.0.at_most(LONGEST * target_r).detail(format!("{:.1} ms", longest.1)));
    Ok(())
}

/// Times short rays that go down at a slant into the surface of a pile.
fn rays(world: &World, bench: &mut Bench<'_>) -> Outcome<()> {
    let (mut random, mut rays) = (fastrand::Rng::with_seed(1), Vec::new());
    for _ in 0..RAYS {
        let [x, z, along_x, along_z] = [(); 4].map(|()| 2.0 * random.f32() - 1.0);
        let top = world.raycast(Vec3::new(10.0 * x, 50.0, 10.0 * z), Vec3::NEG_Y, 99.0, |_| true)?;
        rays.extend(top.map(|top| (top.point + Vec3::Y * RAY_M, Vec3::new(along_x / 2.0, -1.0, along_z / 2.0))));
    }
    let (mut times, mut met) = (Times::default(), 0);
    times.measure(|| {
        rays.iter().try_for_each(|&(origin, direction)| {
            world.raycast(origin, direction, 2.0 * RAY_M, |_| true).map(|hit| met += usize::from(hit.is_some()))
        })
    })?;
    let row = Row::new("a short ray at a pile's surface", times.total_s() * 1e6 / rays.len() as f64, "µs");
    bench.note(row.at_most(2.3).detail(format!("{met} of {} met one of {} pieces", rays.len(), world.ledger().live)));
    Ok(())
}

pub fn run(bench: &mut Bench<'_>) -> Outcome<()> {
    for &tier in bench.tiers {
        let mut world = bench.world(tier).empty()?;
        houses(&mut world)?;
        time("houses", &mut world, HOUSES_S, bench)?;
    }
    for (name, text, start_s) in SCENES {
        let scene = Scene::parse(text, name)?;
        for &tier in bench.tiers {
            let mut world = bench.world(tier).build(&scene)?;
            Times::of(&mut world, steps(start_s))?;
            if name == SCENES[0].0 && Some(&tier) == bench.tiers.last() {
                rays(&world, bench)?;
            }
            time(name, &mut world, scene.seconds(), bench)?;
        }
    }
    Ok(())
}
