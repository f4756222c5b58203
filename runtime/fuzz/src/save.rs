//! Fuzzes the reader of saves.
#![no_main]

use libfuzzer_sys::fuzz_target;
use rubble_fuzz::{accepted, builder, run, sealed};

fuzz_target!(|bytes: &[u8]| {
    accepted(builder().load_bytes(&sealed(bytes))).map(run);
});
