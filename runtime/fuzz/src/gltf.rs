//! Fuzzes the reader of glTF models, and all that makes members of their meshes.
#![no_main]

use libfuzzer_sys::fuzz_target;
use rubble::Building;
use rubble_fuzz::{accepted, builder, demolish};

fuzz_target!(|bytes: &[u8]| {
    let Some(building) = accepted(Building::from_gltf_bytes(bytes)) else { return };
    // The length chooses the settings, so that each is reached.
    let building = building.material("brick").reinforce(bytes.len().is_multiple_of(2));
    let building = if bytes.len().is_multiple_of(3) { building.hollow(0.1) } else { building };
    let world = builder().empty().expect("a world");
    if let Some(cooked) = accepted(world.site().cook(&building, |_| {})) {
        demolish(world, &Building::from_cooked_bytes(&cooked).expect("its own cooked file"));
    }
});
