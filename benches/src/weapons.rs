//! What rockets and bullets cost, on the built-in house.

use std::time::Instant;

use glam::Vec3;
use rubble::{Building, MeshJob, Projectile, Scene, State, Tier, World};

use crate::results::Row;
use crate::times::{Times, percentile, steps};
use crate::{Bench, Outcome};

const HOUSE: &[u8] = include_bytes!("../../runtime/scenes/house.glb");
/// A shot is given up after so many tries to aim it at something that stands.
const AIMS: usize = 100;
const SHOTS: usize = 25;
const HITS: usize = 1_000;
const STEPS_PER_HIT: usize = 3;
/// One hit in so many is a rocket.
const HITS_PER_ROCKET: usize = 25;

/// In concrete, so that it stands for as long as it is shot at.
fn house(bench: &Bench<'_>, tier: Tier) -> Outcome<World> {
    let mut world = bench.world(tier).empty()?;
    world.add_building(&Building::from_gltf_bytes(HOUSE)?.map_material("M_Brick_Red", "concrete"))?;
    (0..steps(1.0)).try_for_each(|_| world.step())?;
    Ok(world)
}

/// Fires a rocket or a bullet from outside at some point of the walls.
fn shoot(world: &mut World, is_rocket: bool, random: &mut fastrand::Rng) -> Outcome<()> {
    for _ in 0..AIMS {
        let (sin, cos) = (random.f32() * std::f32::consts::TAU).sin_cos();
        let way = Vec3::new(sin, 0.0, cos);
        let origin = Vec3::new(5.0, 0.5 + 5.0 * random.f32(), -3.5) - way * 20.0;
        match world.raycast(origin, way, 40.0, |object| object.state == State::Standing)? {
            Some(hit) if is_rocket => return Ok(world.blast(hit.point + hit.normal * 0.05, 0.8, 40.0)?),
            Some(_) => return Ok(world.fire(&Projectile::new(origin, way * 840.0))?),

            None => {}
        }
    }
    Ok(())
}

pub fn run(bench: &mut Bench<'_>) -> Outcome<()> {
    let mut random = fastrand::Rng::with_seed(1);
    for (name, is_rocket, target_r) in [("a rocket", true, 0.1), ("a bullet", false, 0.02)] {
        let (mut steps_r, mut commands_ms, mut pieces) = (Vec::new(), Vec::new(), 0);
        for _ in 0..SHOTS {
            let mut world = house(bench, Tier::HIGH)?;
            let commands = |world: &World| world.report().jobs_ms.get("commands").map_or(0.0, |job| job.total);
            let before_ms = commands(&world);
            shoot(&mut world, is_rocket, &mut random)?;
            steps_r.extend(bench.unit.time(&mut world, 1, |_| Ok(()))?.steps_r);
            commands_ms.push(commands(&world) - before_ms);
            pieces += world.ledger().live;
        }
        let row = Row::new(format!("{name}: its whole step"), percentile(&steps_r, 0.5), "R").at_most(target_r);
        bench.note(row.detail(format!(
            "the median of {SHOTS}, of which {:.2} ms is the hit itself; {pieces} pieces in all",
            percentile(&commands_ms, 0.5)
        )));
    }
    for &tier in bench.tiers {
        let (mut world, mut times) = (house(bench, tier)?, Times::default());
        for hit in 1..=HITS {
            shoot(&mut world, hit.is_multiple_of(HITS_PER_ROCKET), &mut random)?;
            (0..STEPS_PER_HIT).try_for_each(|_| times.measure(|| world.step()))?;
        }
        let (report, save_mb) = (world.report(), world.save_bytes()?.len() as f64 / 1e6);
        let row = Row::new(
            format!("{HITS} hits, {}: p95", tier.name),
            percentile(&times.steps_ms, 0.95) / bench.unit.ms,
            "R",
        );
        bench.note(row.detail(format!(
            "longest {:.1} ms; {:.0}% stands, as {} of {} members; {} pieces; a save of {save_mb:.1} MB",
            percentile(&times.steps_ms, 1.0),
            100.0 * report.mass_kg.standing / report.mass_kg.created,
            report.members.standing,
            report.members.total,
            report.ledger.live
        )));
    }
    meshes(bench)
}

/// What a game that draws pays: on the step's thread to take each job, and on any thread to run it.
fn meshes(bench: &mut Bench<'_>) -> Outcome<()> {
    let mut world = bench.world(Tier::HIGH).build(&Scene::find("house")?)?;
    let (start, members) = (Instant::now(), world.objects());
    members.iter().try_for_each(|member| world.render_mesh(member.id).map(drop))?;
    let row = Row::new("meshes: all members of the house", start.elapsed().as_secs_f64() * 1e3 / bench.unit.ms, "R");
    bench.note(row.detail(format!("{} members, {:.1?}", members.len(), start.elapsed())));
    (0..steps(8.0)).try_for_each(|_| world.step())?;
    let (pieces, start) = (world.objects(), Instant::now());
    let jobs: Vec<MeshJob> = pieces.iter().map(|piece| world.mesh_job(piece.id)).collect::<Result<_, _>>()?;
    let (taking, start) = (start.elapsed() / jobs.len() as u32, Instant::now());
    let corners: usize = jobs.iter().map(|job| job.run().map(|mesh| mesh.indices.len())).sum::<Result<_, _>>()?;
    let running = start.elapsed() / jobs.len() as u32;
    let row = Row::new("meshes: 1,000 fragments of it", running.as_secs_f64() * 1e6 / bench.unit.ms, "R");
    bench.note(row.detail(format!(
        "{} pieces of {} triangles on average; each job takes {taking:.1?} to get and {running:.1?} to run",
        jobs.len(),
        corners / 3 / jobs.len()
    )));
    Ok(())
}
