//! What rubble's weight does to a partial collapse, over five seeds.

use std::collections::{HashMap, VecDeque};

use rubble::{Event, MemberLoads, ObjectId, Scene, State, World};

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
    /// When each late failure came, and the member's utilization under resting loads in the second before.
    late: Vec<(f64, f32)>,
}

pub fn run(name: &str, threads: usize) -> Outcome<()> {
    let scene = Scene::find(name)?;
    println!("\nweight: {name}; a failure is late if over half its load of rubble had lain there for {LATE_S} s");
    println!("  seed  down with weight  without  late failures, with their utilization under resting loads");
    for seed in 1..=SEEDS {
        let builder = World::builder().threads(threads).seed(seed);
        let with = collapse(builder.build(&scene)?, scene.seconds())?;
        let without = collapse(builder.weight(false).build(&scene)?, scene.seconds())?;
        let late: Vec<String> =
            with.late.iter().map(|(time_s, share)| format!("{time_s:.1} s ({:.0}%)", share * 100.0)).collect();
        println!("  {seed:>4}  {:>16}  {:>7}  {}", with.down, without.down, late.join(", "));
    }
    Ok(())
}

fn collapse(mut world: World, seconds: f64) -> Outcome<Damage> {
    let (mut damage, mut explosion_s) = (Damage::default(), 0.0);
    // The loads on each standing member at each of the last few whole seconds, the latest first.
    let mut history: VecDeque<HashMap<ObjectId, MemberLoads>> = VecDeque::new();
    while world.seconds() < seconds {
        if world.steps().is_multiple_of(60) {
            let standing = world.objects().into_iter().filter(|object| object.state == State::Standing);
            history.push_front(
                standing.filter_map(|object| Some((object.id, world.member_loads(object.id).ok()?))).collect(),
            );
            history.truncate(LATE_S + 1);
        }
        world.step()?;
        for event in world.events() {
            match *event {
                Event::Explosion(explosion) => explosion_s = explosion.time_s,
                Event::Overload { member, outside_load_n, .. } if outside_load_n > LOADED_N => {
                    let before = history.iter().filter_map(|loads| loads.get(&member));
                    let lay_there =
                        before.filter(|loads| loads.outside_load_n > MOST * outside_load_n).count() > LATE_S;
                    if lay_there && world.seconds() > explosion_s + AFTERMATH_S {
                        damage.late.push((world.seconds(), history[0][&member].utilization));
                    }
                }
                _ => {}
            }
        }
    }
    damage.down = world.report().members.detached;
    Ok(damage)
}
