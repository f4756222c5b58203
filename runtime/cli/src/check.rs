//! `rubble check`, and the short form of it that other commands give.

use rubble::{BuildingId, Error, NodeSummary, Preparation, Scene, World};

use crate::terminal::{self, plain};
use crate::{DONE, FAILED, Outcome};

/// A node that is one member, and is off by less than these, is as it was modelled.
const EXACT_M: f32 = 0.005;
const EXACT_SHARE: f32 = 0.005;
/// The most notes on one building that are printed before a run.
const TOLD_NOTES: usize = 5;

fn describe(node: &NodeSummary) -> String {
    let NodeSummary { name, members, shape_error_m, mass_kg, overlap, mass_error, .. } = node;
    let mut said =
        format!("{name}: {} member{}, {mass_kg:.0} kg", members.len(), if members.len() == 1 { "" } else { "s" });
    said += &format!(", shape within {:.0} cm, mass off by {:.0}%", 100.0 * shape_error_m, 100.0 * mass_error.abs());
    said + &if *overlap >= EXACT_SHARE {
        format!(", {:.0}% inside other parts", 100.0 * overlap)
    } else {
        String::new()
    }
}

/// A label, and what was found.
type Line = (&'static str, String);

/// The lines on one building, and whether it stands.
fn findings(world: &World, building: BuildingId) -> Result<(Vec<Line>, bool), Error> {
    let (check, members, done) = (world.check(building)?, world.members(building)?, world.preparation(building)?);
    let nth = |index: usize| world.name(members[index]).unwrap_or_else(|| format!("member {index}"));
    let label = |id| nth(members.binary_search(&id).unwrap_or_default());
    let mut lines: Vec<_> = check.floating.iter().map(|&id| ("floating", label(id))).collect();
    lines.extend(
        check
            .overlapping
            .iter()
            .map(|&([a, b], m3)| ("overlapping", format!("{} and {}, by {m3:.3} m³", label(a), label(b)))),
    );
    lines.extend(
        check.overloaded.iter().map(|&(id, share)| ("overloaded", format!("{}, at {:.0}%", label(id), 100.0 * share))),
    );
    lines.extend(check.unstable.iter().map(|&id| ("unstable", label(id))));
    lines.extend(
        done.reinforced.iter().map(|&(member, factor)| ("reinforced", format!("{}, {factor:.1} times", nth(member)))),
    );
    lines.extend(done.tied.iter().map(|&(member, to, gap_m)| {
        (
            "tied on",
            format!("{} to {}, across {:.0} cm", nth(member), to.map_or("the ground".to_owned(), nth), 100.0 * gap_m),
        )
    }));
    lines.extend(done.materials.iter().map(|(theirs, ours)| ("material", format!("{theirs} is {ours}"))));
    let is_exact = |node: &&NodeSummary| {
        node.members.len() == 1 && node.shape_error_m < EXACT_M && node.mass_error.abs().max(node.overlap) < EXACT_SHARE
    };
    let (exact, changed): (Vec<_>, Vec<_>) = done.nodes.iter().partition(is_exact);
    lines.extend(changed.into_iter().map(|node| ("node", describe(node))));
    lines.extend((!exact.is_empty()).then(|| ("nodes", format!("{} are one member each, as modelled", exact.len()))));
    lines.extend(done.notes.into_iter().map(|note| ("note", note)));
    Ok((lines, check.stands()))
}

pub fn run(scene: &Scene) -> Outcome {
    let world = World::builder().build(scene)?;
    let (report, mut lines, mut all_stand) = (world.report(), Vec::new(), true);
    for (building, name) in world.buildings() {
        let (findings, stands) = findings(&world, building)?;
        let utilization = report.buildings.get(&name).map_or(0.0, |sums| sums.max_utilization);
        let (verdict, members) = (if stands { "stands" } else { "does not stand" }, world.members(building)?.len());
        lines.push(format!("{name}: {verdict}; {members} members, the hardest worked at {:.0}%", 100.0 * utilization));
        lines.extend(findings.into_iter().map(|(label, finding)| format!("  {label:<13}{finding}")));
        all_stand &= stands;
    }
    lines.extend(lines.is_empty().then(|| "the scene has no building".to_owned()));
    lines.extend(scene.notes().iter().map(|note| format!("note: {note}")));
    Ok((lines.iter().map(|line| plain(line) + "\n").collect(), if all_stand { DONE } else { FAILED }))
}

/// Says on standard error, in short, what was assumed or changed in a building.
pub fn tell(name: &str, done: &Preparation) {
    done.notes.iter().take(TOLD_NOTES).for_each(|note| terminal::say(&format!("note: {name}: {note}")));
    let counts = [
        (done.reinforced.len(), "members were reinforced"),
        (done.tied.len(), "were tied on"),
        (done.notes.len().saturating_sub(TOLD_NOTES), "more notes"),
    ];
    let more: Vec<_> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")).collect();
    if !more.is_empty() {
        terminal::say(&format!("note: {name}: {}; `rubble check` lists them", more.join(", ")));
    }
}
