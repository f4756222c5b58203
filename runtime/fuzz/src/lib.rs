//! What the fuzz targets share. Whatever a reader accepts is also built, stepped and saved.

use rubble::{Building, Error, World, WorldBuilder};

/// How many steps a world is run for.
pub const STEPS: usize = 5;

/// The settings of every world.
pub fn builder() -> WorldBuilder {
    World::builder().threads(1)
}

/// Bad input may be refused, but must never make the runtime fail.
pub fn accepted<T>(outcome: Result<T, Error>) -> Option<T> {
    outcome.inspect_err(|error| assert!(error.is_bad_input(), "{error}")).ok()
}

/// Panics unless a world steps, validates and draws. Returns its save.
pub fn run(mut world: World) -> Vec<u8> {
    for _ in 0..STEPS {
        world.step().expect("a step");
    }
    world.validate().expect("a valid world");
    world
        .objects()
        .iter()
        .for_each(|object| _ = world.mesh(object.id).and(world.render_mesh(object.id)).expect("a mesh"));
    world.report();
    world.save_bytes().expect("a save")
}

/// Steps, validates and saves a world that was made from accepted input. Its save must load.
pub fn exercise(world: World) {
    builder().load_bytes(&run(world)).expect("its own save");
}

/// Adds a building, if the world accepts it, and exercises the start of its fall.
pub fn demolish(mut world: World, building: &Building) {
    if let Some(id) = accepted(world.add_building(building)) {
        accepted(world.demolish(id, 0.02));
        exercise(world);
    }
}

/// Gives a save, a replay or a cooked building the length and the checksum of its contents, so that those are read.
pub fn sealed(bytes: &[u8]) -> Vec<u8> {
    let mut sealed = bytes.to_owned();
    if let Some((header, body)) = sealed.split_at_mut_checked(28) {
        header[12..20].copy_from_slice(&(body.len() as u64).to_le_bytes());
        header[20..].copy_from_slice(&xxhash_rust::xxh3::xxh3_64(body).to_le_bytes());
    }
    sealed
}
