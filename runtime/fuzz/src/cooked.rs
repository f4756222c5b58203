//! Fuzzes the reader of cooked buildings.
#![no_main]

use libfuzzer_sys::fuzz_target;
use rubble::Building;
use rubble_fuzz::{accepted, builder, demolish, sealed};

fuzz_target!(|bytes: &[u8]| {
    if let Some(building) = accepted(Building::from_cooked_bytes(&sealed(bytes))) {
        demolish(builder().empty().expect("a world"), &building);
    }
});
