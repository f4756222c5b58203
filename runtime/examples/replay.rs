//! Records a collapse on two threads, and plays it again on one with eruptions off.

use rubble::{Error, Eruptions, Replay, Scene, Tier, World};

fn main() -> Result<(), Error> {
    let mut world = World::builder().threads(2).record(true).build(&Scene::find("two-bay-office")?)?;
    for step in 0..300 {
        match step {
            30 => world.blast([6.0, 1.0, 0.0], 7.0, 60.0)?,
            90 => world.set_tier(Tier::LOW)?,
            _ => {}
        }
        world.step()?;
    }
    let bytes = world.replay()?.to_bytes()?;
    println!("recorded {} steps in {} bytes, ending at {:016x}", world.steps(), bytes.len(), world.state_hash());

    let replay = Replay::from_bytes(&bytes)?;
    replay.caveats().iter().for_each(|caveat| println!("{caveat}"));
    let mut playback = World::builder().threads(1).eruptions(Eruptions::Off).play(&replay)?;
    while playback.step()? {
        // `playback.world()` has this step's events and feed.
    }
    match playback.first_difference() {
        None => println!("played it again, ending at {:016x}", playback.world().state_hash()),
        Some(step) => println!("it differs from step {step} on"),
    }
    Ok(())
}
