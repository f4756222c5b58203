//! `rubble check`.

use std::path::Path;

use rubble::{ObjectId, Scene, World};

use crate::terminal::plain;
use crate::{DONE, FAILED, Outcome};

pub fn run(scene: &Path) -> Outcome {
    let world = World::builder().build(&Scene::find(scene)?)?;
    let (report, mut lines, mut all_stand) = (world.report(), Vec::new(), true);
    for (building, name) in world.buildings() {
        let (check, members) = (world.check(building)?, world.members(building)?);
        let label = |id: ObjectId| {
            let numbered = || format!("member {}", members.binary_search(&id).unwrap_or_default());
            world.name(id).map_or_else(numbered, |name| plain(&name))
        };
        let utilization = report.buildings.get(&name).map_or(0.0, |sums| sums.max_utilization);
        lines.push(format!(
            "{}: {}; {} members, the hardest worked at {:.0}%",
            plain(&name),
            if check.stands() { "stands" } else { "does not stand" },
            members.len(),
            100.0 * utilization
        ));
        lines.extend(check.floating.iter().map(|&id| format!("  floating     {}", label(id))));
        lines.extend(
            check
                .overlapping
                .iter()
                .map(|&([a, b], m3)| format!("  overlapping  {} and {}, by {m3:.3} m³", label(a), label(b))),
        );
        lines.extend(
            check
                .overloaded
                .iter()
                .map(|&(id, share)| format!("  overloaded   {}, at {:.0}%", label(id), 100.0 * share)),
        );
        all_stand &= check.stands();
    }
    lines.extend(lines.is_empty().then(|| "the scene has no building".to_owned()));
    Ok((lines.join("\n") + "\n", if all_stand { DONE } else { FAILED }))
}
