//! Fuzzes the reader of replays.
#![no_main]

use libfuzzer_sys::fuzz_target;
use rubble_fuzz::{STEPS, accepted, builder, exercise, sealed};

fuzz_target!(|bytes: &[u8]| {
    let replay = accepted(rubble::Replay::from_bytes(&sealed(bytes)));
    if let Some(mut playback) = replay.and_then(|replay| accepted(builder().play(&replay))) {
        (0..STEPS).for_each(|_| _ = playback.step().expect("a step"));
        exercise(playback.into_world());
    }
});
