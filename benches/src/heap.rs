//! 2,000 pieces poured into a heap, for 24 s.

use rubble::{Scene, Tier, World};

use crate::Outcome;
use crate::stock::Stock;
use crate::times::{Times, percentile};

pub fn run(threads: usize) -> Outcome<()> {
    let scene = Scene::parse(include_str!("../scenes/heap.toml"), "heap.toml")?;
    let steps = (scene.seconds() * 60.0) as usize;
    let builder = World::builder().threads(threads);

    let mut stock = Stock::copy_of(&builder.build(&scene)?, threads)?;
    let (mut baseline, mut all_awake_ms) = (Times::default(), Vec::new());
    for step in 0..steps {
        baseline.measure(|| stock.step())?;
        // A few strays at its edge fall asleep long before the heap does.
        all_awake_ms.extend((stock.awake() * 10 >= stock.pieces() * 9).then_some(baseline.steps_ms[step]));
    }
    println!("\nheap: {} pieces for {} s", stock.pieces(), scene.seconds());
    println!(
        "  stock PhysX    {:6.2} s               {} at rest, mean height {:.2} m; R = {:.2} ms a step while it is awake",
        baseline.total_s(),
        stock.pieces() - stock.awake(),
        stock.height_m(),
        percentile(&all_awake_ms, 0.5)
    );

    for tier in Tier::ALL.into_iter().rev() {
        let (mut world, mut times) = (builder.clone().tier(tier).build(&scene)?, Times::default());
        (0..steps).try_for_each(|_| times.measure(|| world.step()))?;
        let (report, objects) = (world.report(), world.objects());
        println!(
            "  Rubble, {:<6} {:6.2} s  {:4.2}x faster  {} at rest, mean height {:.2} m; hash {}",
            tier.name,
            times.total_s(),
            baseline.total_s() / times.total_s(),
            report.pieces.frozen,
            objects.iter().map(|object| object.position.y).sum::<f32>() / objects.len() as f32,
            report.state_hash
        );
    }
    Ok(())
}
