//! A building comes down inside a game's loop.
use rubble::{Building, Error, Event, World};

fn main() -> Result<(), Error> {
    let mut world = World::builder().empty()?;
    world.add_building(&Building::frame([2, 1], [6.0, 6.0], 4, 3.5).design_utilization(0.5))?;
    world.charge([6.0, 1.5, 0.0], 7.0, 20.0, 0.5)?;
    let mut members_down = 0;
    for _frame in 0..900 {
        let between = world.advance(1.0 / 90.0)?; // the time that your frame took
        for object in world.added() {
            let _mesh = world.render_mesh(object.id)?; // upload it
        }
        for object in world.moved() {
            let (_position, _rotation) = object.interpolated(between); // draw it there
        }
        let _gone = world.removed(); // stop drawing these
        members_down += world.events().iter().filter(|event| matches!(event, Event::Detach { .. })).count();
    }
    println!("{members_down} members down, {} pieces of rubble", world.ledger().live);
    Ok(())
}
