//! Memory and threads are the whole process's, so this test has one to itself.

use std::time::Duration;

use rubble::{Body, Building, Terrain, World};

fn live_and_die() {
    let mut world = World::builder().threads(2).record(true).flat_ground(false).empty().unwrap();
    world.add_terrain(&Terrain::heightfield(64, vec![0.0; 64 * 64], [1.0; 2]).at([-20.0, 0.0, -20.0])).unwrap();
    world.add_building(&Building::frame([1, 1], [5.0; 2], 2, 3.0)).unwrap();
    world.add_mover(&Body::capsule(0.3, 1.8).at([9.0, 0.9, 0.0]).mass_kg(80.0)).unwrap();
    world.charge([0.0, 1.0, 0.0], 6.0, 10.0, 0.0).unwrap();
    (0..3).for_each(|_| world.step().unwrap());
    world.sender().send(|_| Ok(())).unwrap();
    let loaded = World::builder().threads(1).load_bytes(&world.save_bytes().unwrap()).unwrap();
    assert!(loaded.ledger().live > 10);
}

#[test]
fn a_thousand_worlds_leave_nothing_behind() {
    let threads = || std::fs::read_dir("/proc/self/task").map_or(0, Iterator::count);
    let threads_before = threads();
    let size = || memory_stats::memory_stats().unwrap().physical_mem as f64;
    (0..100).for_each(|_| live_and_die());
    let before = size();
    (0..500).for_each(|_| live_and_die());
    let grown = size() - before;
    println!("1,000 worlds grew the process from {:.1} MB by {:.2} MB", before / 1e6, grown / 1e6);
    // AddressSanitizer keeps freed memory for a while, and looks for leaks itself. qemu keeps some for each thread.
    assert!(cfg!(system_heap) || std::env::var_os("RUBBLE_TEST_RUNNER").is_some() || grown < 2e6);

    // The system lists a thread for a moment after it has been joined.
    (0..500).take_while(|_| threads() > threads_before).for_each(|_| std::thread::sleep(Duration::from_millis(10)));
    assert_eq!(threads(), threads_before);
}
