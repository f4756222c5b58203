//! What ten times the members cost: a city block of 100,000, against one of 10,000.

use glam::Vec3;
use rubble::{Building, Tier, World};

use crate::results::Row;
use crate::times::Times;
use crate::{Bench, Outcome};

/// Each office has 980 members.
const OFFICES: [u32; 2] = [10, 102];
const PLOT_M: f32 = 60.0;
const IDLE_STEPS: usize = 3_000;
const FALL_STEPS: usize = 240;
const TURN_STEPS: usize = 10;

fn block(offices: u32, bench: &Bench<'_>) -> Outcome<World> {
    let (mut world, office) =
        (bench.world(Tier::MEDIUM).empty()?, Building::frame([3, 3], [6.0; 2], 20, 3.5).design_utilization(0.5));
    for plot in 0..offices {
        world.add_building(&office.clone().at(Vec3::new((plot % 10) as f32, 0.0, (plot / 10) as f32) * PLOT_M))?;
    }
    Ok(world.step().map(|()| world)?)
}

/// Steps both worlds by turns.
fn step(worlds: &mut [World], steps: usize) -> Outcome<[Times; 2]> {
    let mut times: [Times; 2] = Default::default();
    for _ in 0..steps / TURN_STEPS {
        for (world, times) in worlds.iter_mut().zip(&mut times) {
            times.steps_ms.extend(Times::of(world, TURN_STEPS)?.steps_ms);
        }
    }
    Ok(times)
}

fn row(name: &str, most: f64, [few, many]: &[Times; 2], detail: String) -> Row {
    let row = Row::new(format!("growth: {name}"), many.mean_ms() / few.mean_ms(), "x").at_most(most);
    row.detail(format!("{:.4} ms against {:.4} ms; {detail}", many.mean_ms(), few.mean_ms()))
}

pub fn run(bench: &mut Bench<'_>) -> Outcome<()> {
    let (mut worlds, mut builds, mut loads): (_, [Times; 2], [Times; 2]) =
        (Vec::new(), Default::default(), Default::default());
    for (size, offices) in OFFICES.into_iter().enumerate() {
        // The small block is made ten times and all are kept, or it alone would find its memory ready.
        let copies = OFFICES[1] / offices;
        let built: Vec<World> =
            (0..copies).map(|_| builds[size].measure(|| block(offices, bench))).collect::<Outcome<_>>()?;
        let bytes = built[0].save_bytes()?;
        drop(built);
        let load = |_| loads[size].measure(|| bench.world(Tier::MEDIUM).load_bytes(&bytes));
        worlds.push((0..copies).map(load).collect::<Result<Vec<_>, _>>()?.swap_remove(0));
        worlds[size].step()?;
    }
    let both =
        |worlds: &[World], count: fn(&World) -> u64| format!("{} against {}", count(&worlds[1]), count(&worlds[0]));
    let members = both(&worlds, |world| world.report().members.total) + " members";
    bench.note(row("bonding and first loads", 13.0, &builds, members.clone()));
    bench.note(row("loading a save", 13.0, &loads, members.clone()));
    bench.note(row("an idle step", 1.3, &step(&mut worlds, IDLE_STEPS)?, members));

    worlds.iter_mut().try_for_each(|world| world.charge([0.0, 2.0, 9.0], 13.0, 10.0, 0.0))?;
    let one = step(&mut worlds, FALL_STEPS)?;
    let down = |worlds: &[World]| both(worlds, |world| world.report().members.detached) + " members down";
    bench.note(row("one office falls", 1.3, &one, down(&worlds)));

    // A tenth of each block: the last office of every row.
    for (world, offices) in worlds.iter_mut().zip(OFFICES) {
        (0..offices / 10)
            .try_for_each(|row| world.charge([9.0 * PLOT_M, 2.0, row as f32 * PLOT_M + 9.0], 13.0, 10.0, 0.0))?;
    }
    let tenth = step(&mut worlds, FALL_STEPS)?;
    bench.note(row("a tenth of the offices fall", 13.0, &tenth, down(&worlds)));
    Ok(())
}
