//! The count is the whole process's, so this file has one test.

use rubble::profiling::{CountingAllocator, allocations};
use rubble::{Scene, World};

#[global_allocator]
static ALLOCATOR: CountingAllocator<std::alloc::System> = CountingAllocator::new(std::alloc::System);

/// A row of blocks freezes on a roof. From 3 s to 11 s a mover shoves it along, which keeps load waves running.
fn scene() -> Scene {
    let block = |at: u32| format!("{{ center = [2, 10.6, {}], size = [0.3, 0.2, 0.2] }},", 0.5 + at as f32 * 0.24);
    let text = format!(
        "format = 1\nseconds = 1\npiece = [{}]
        mover = [{{ center = [1.6, 10.62, 9], size = [0.3, 0.2, 18], velocity = [0.4, 0, 0], at_s = 3, until_s = 11 }}]
        [[building]]\nframe = {{ bays = [3, 3], bay_m = [6, 6], storeys = 3, storey_m = 3.5 }}",
        (0..70).map(block).collect::<String>()
    );
    Scene::parse(&text, "test").unwrap()
}

fn allocations_until(world: &mut World, seconds: f64) -> u64 {
    let before = allocations();
    while world.seconds() < seconds {
        world.step().unwrap();
    }
    allocations() - before
}

#[test]
fn once_buffers_have_grown_a_step_in_which_nothing_is_created_allocates_nothing() {
    for threads in [1, 3] {
        let mut world = World::builder().threads(threads).build(&scene()).unwrap();
        assert!(allocations_until(&mut world, 6.0) > 0);
        assert_eq!((allocations_until(&mut world, 11.0), world.loose_pieces()), (0, 70), "while they are shoved");
        assert_eq!((allocations_until(&mut world, 20.0), world.loose_pieces()), (0, 0), "as they freeze and lie");
    }
}
