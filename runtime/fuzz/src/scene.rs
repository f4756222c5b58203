//! Fuzzes the reader of scene files.
#![no_main]

use libfuzzer_sys::fuzz_target;
use rubble_fuzz::{accepted, builder, exercise};

/// A scene within the limits can take minutes to build. This goes by the digits after the keys that multiply.
fn is_small(text: &str) -> bool {
    let after = |key: &'static str| text.split(key).skip(1).map(|rest| rest.chars().take(10).collect::<Vec<_>>());
    let is_long =
        |rest: Vec<char>| rest.windows(2).any(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_alphanumeric());
    !["count", "bays", "storeys"].into_iter().flat_map(after).any(is_long)
}

fuzz_target!(|text: &str| {
    // Models have their own target, and this one is to open no file.
    if !text.contains("model")
        && let Ok(scene) = rubble::Scene::parse(text, "fuzz/no such folder/scene.toml")
        && is_small(text)
    {
        accepted(builder().build(&scene)).into_iter().for_each(exercise);
    }
});
