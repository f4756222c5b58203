//! The load graph of the tower, while it loses one member in each step.

use std::collections::BTreeMap;

use glam::{UVec2, Vec2, Vec3};
use rubble::{Scene, Tier, World};
use rubble_sim::structure::{Building, Frame, FramePart, Member};
use serde::Deserialize;

use crate::results::Row;
use crate::times::Times;
use crate::{Bench, Outcome};

const TOWER: Frame = Frame {
    bays: UVec2::splat(5),
    bay_m: Vec2::splat(6.0),
    storeys: 80,
    storey_m: 3.5,
    panels: UVec2::ONE,
    walls: None,
};
/// Another solver gets this many steps on the whole tower first; we start from a solved one too.
const HEAD_START: usize = 240;
/// Reactions are compared this many steps after the last break.
const VERDICT_STEPS: usize = 12;

/// Another solver of the same members and bonds.
pub trait Solver {
    fn name(&self) -> &'static str;
    fn remove(&mut self, member: u32);
    fn step(&mut self) -> Outcome<()>;
    fn reaction_n(&self, member: u32) -> f64;
}

/// The answers of a finite-element program, which `benches/reference/tower.py` writes.
#[derive(Deserialize)]
struct Reference {
    source: String,
    /// Damage spreads from member to member, as in a collapse.
    spreading: Damage,
    /// Damage falls anywhere at random.
    scattered: Damage,
}

#[derive(Deserialize)]
struct Damage {
    /// The members that go, in turn: slabs, beams along x, and some columns of every other storey.
    removed: Vec<String>,
    /// By ground column that is left, its reaction once all those are gone.
    reactions_n: BTreeMap<String, f64>,
}

fn scene(parts: &[FramePart], doomed: &[u32], feet: &[u32]) -> Outcome<Scene> {
    let name = |&member: &u32| format!("tower.{}", parts[member as usize].name());
    let removal =
        |(at, member): (usize, &u32)| format!("{{ at_s = {}, name = {:?} }},", at as f64 / 60.0, name(member));
    let text = format!(
        "format = 1\nseconds = 1\nwatch = {:?}\nremove = [{}]\n[[building]]\nname = \"tower\"\nbreakable = false
        frame = {{ bays = [5, 5], bay_m = [6, 6], storeys = 80, storey_m = 3.5 }}",
        feet.iter().map(name).collect::<Vec<_>>(),
        doomed.iter().enumerate().map(removal).collect::<String>(),
    );
    Ok(Scene::parse(&text, "tower")?)
}

fn reactions(world: &World, parts: &[FramePart], feet: &[u32]) -> Vec<f64> {
    let named = world.report().named;
    let loads =
        feet.iter().map(|&foot| named[&format!("tower.{}", parts[foot as usize].name())].loads.unwrap_or_default());
    loads.map(|loads| loads.ground_reaction_n.into()).collect()
}

/// The worst error, as a percentage of the mean reaction.
fn error_percent(found: &[f64], exact: &[f64]) -> f64 {
    let worst = found.iter().zip(exact).map(|(found, exact)| (found - exact).abs()).fold(0.0, f64::max);
    100.0 * worst * exact.len() as f64 / exact.iter().sum::<f64>()
}

pub fn run(bench: &mut Bench<'_>) -> Outcome<()> {
    let parts = TOWER.parts();
    let index: BTreeMap<String, u32> = parts.iter().map(FramePart::name).zip(0..).collect();
    let Reference { source, spreading, scattered } = serde_json::from_str(include_str!("../reference/tower.json"))?;
    for (pattern, Damage { removed, reactions_n }) in [("spreading", spreading), ("scattered", scattered)] {
        let doomed: Vec<u32> = removed.iter().map(|name| index[name]).collect();
        let (feet, exact): (Vec<u32>, Vec<f64>) =
            reactions_n.iter().map(|(name, &force_n)| (index[name], force_n)).unzip();
        let mut world = bench.world(Tier::HIGH).build(&scene(&parts, &doomed, &feet)?)?;
        let timed = bench.unit.time(&mut world, doomed.len(), |_| Ok(()))?;
        Times::of(&mut world, VERDICT_STEPS)?;
        let (report, row) =
            (world.report(), |what: &str, value, unit| Row::new(format!("loads, {pattern}: {what}"), value, unit));
        bench.note(row("mean step", timed.mean_r(), "R").at_most(0.3).detail(format!(
            "{:.2} ms; {} of {} members gone; worst reaction {:.1}% from {source}'s",
            timed.times.mean_ms(),
            report.members.detached,
            report.members.total,
            error_percent(&reactions(&world, &parts, &feet), &exact)
        )));
        bench.note(
            row("slowest verdict", report.waited.longest_verdict_steps as f64, "steps").at_most(VERDICT_STEPS as f64),
        );

        let shapes = parts.iter().map(|part| Member::new(part.shape, part.material)).collect();
        if let Some(mut solver) = crate::peers::blast(&Building::new(Vec3::ZERO, shapes, false, 0.01)) {
            let mut times = Times::default();
            (0..HEAD_START).try_for_each(|_| solver.step())?;
            for &member in &doomed {
                solver.remove(member);
                times.measure(|| solver.step())?;
            }
            (0..VERDICT_STEPS).try_for_each(|_| solver.step())?;
            let found: Vec<f64> = feet.iter().map(|&foot| solver.reaction_n(foot)).collect();
            bench.note(row(solver.name(), times.mean_ms() / bench.unit.ms, "R").detail(format!(
                "{:.2} ms on one thread; worst reaction {:.1}% from {source}'s, and their sum is {:.0}% of the weight",
                times.mean_ms(),
                error_percent(&found, &exact),
                100.0 * found.iter().sum::<f64>() / exact.iter().sum::<f64>()
            )));
        }
    }
    Ok(())
}
