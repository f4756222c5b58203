//! Fuzzes the reader of glTF models.
#![no_main]

use libfuzzer_sys::fuzz_target;
use rubble_fuzz::{accepted, builder, exercise};

fuzz_target!(|bytes: &[u8]| {
    if let Some(building) = accepted(rubble::Building::from_gltf_bytes(bytes)) {
        let mut world = builder().empty().expect("a world");
        if accepted(world.add_building(&building.material("brick"))).is_some() {
            world.charge([0.0; 3], 3.0, 10.0, 0.02).expect("a charge");
            exercise(world);
        }
    }
});
