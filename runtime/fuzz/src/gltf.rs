//! Fuzzes the reader of glTF models, and all that makes members of their meshes.
#![no_main]

use libfuzzer_sys::fuzz_target;
use rubble::Building;
use rubble_fuzz::{accepted, builder, exercise, sealed};

fuzz_target!(|bytes: &[u8]| {
    let bytes = if bytes.starts_with(b"RUBBLECK") { &sealed(bytes) } else { bytes };
    let Some(building) = accepted(Building::from_gltf_bytes(bytes)) else { return };
    // The length chooses the settings, so that each is reached.
    let building = building.material("brick").reinforce(bytes.len() % 2 == 0);
    let building = if bytes.len() % 3 == 0 { building.hollow(0.1) } else { building };
    let mut world = builder().empty().expect("a world");
    if let Some(cooked) = accepted(world.site().cook(&building, |_| {})) {
        let again = Building::from_cooked_bytes(&cooked).expect("its own cooked file");
        if let Some(id) = accepted(world.add_building(&again)) {
            accepted(world.demolish(id, 0.02));
            exercise(world);
        }
    }
});
