//! What rubble's weight does to a partial collapse, over five seeds.

use std::collections::{HashMap, VecDeque};

use rubble::{Event, ObjectId, Scene, State, World};

use crate::Outcome;

const SEEDS: u64 = 5;
/// A failure is late if the floor had borne most of its rubble for this many seconds.
const LATE_S: usize = 2;
const MOST: f32 = 0.5;
/// What fails this soon after an explosion is put down to that.
const AFTERMATH_S: f64 = 0.5;
/// The least rubble that counts as a load: a tonne.
const LOADED_N: f32 = 9_810.0;

#[derive(Default)]
struct Damage {
    down: u64,
    /// The times of late failures that resting weight alone brought about.
    late_resting_s: Vec<f64>,
    /// Late failures in which a hit was the last straw.
    late_struck: usize,
}

pub fn run(name: &str, threads: usize) -> Outcome<()> {
    let scene = Scene::find(name)?;
    println!("\nweight: {name}; a failure is late if over half its load of rubble had lain there for {LATE_S} s");
    println!("  seed  down with weight  without  late, after a hit  late, under resting weight alone");
    for seed in 1..=SEEDS {
        let builder = World::builder().threads(threads).seed(seed);
        let with = collapse(builder.build(&scene)?, scene.seconds())?;
        let without = collapse(builder.weight(false).build(&scene)?, scene.seconds())?;
        println!(
            "  {seed:>4}  {:>16}  {:>7}  {:>17}  {} at {:.1?} s",
            with.down,
            without.down,
            with.late_struck,
            with.late_resting_s.len(),
            with.late_resting_s
        );
    }
    Ok(())
}

fn collapse(mut world: World, seconds: f64) -> Outcome<Damage> {
    let (mut damage, mut explosion_s) = (Damage::default(), 0.0);
    // The load on each standing member at each of the last few whole seconds.
    let mut history: VecDeque<HashMap<ObjectId, f32>> = VecDeque::new();
    while world.seconds() < seconds {
        if world.steps().is_multiple_of(60) {
            let standing = world.objects().into_iter().filter(|object| object.state == State::Standing);
            history.push_front(
                standing
                    .filter_map(|object| Some((object.id, world.member_loads(object.id)?.outside_load_n)))
                    .collect(),
            );
            history.truncate(LATE_S + 1);
        }
        world.step()?;
        for event in world.events() {
            if let Event::Explosion(explosion) = event {
                explosion_s = explosion.time_s;
            }
            let Event::Overload { member, struck, outside_load_n, .. } = *event else { continue };
            let lay_there = |loads: &HashMap<ObjectId, f32>| {
                loads.get(&member).is_some_and(|&load_n| load_n > MOST * outside_load_n)
            };
            if outside_load_n > LOADED_N
                && world.seconds() > explosion_s + AFTERMATH_S
                && history.len() > LATE_S
                && history.iter().all(lay_there)
            {
                if struck { damage.late_struck += 1 } else { damage.late_resting_s.push(world.seconds()) }
            }
        }
    }
    damage.down = world.report().members.detached;
    Ok(damage)
}
