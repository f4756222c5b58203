//! A process has one listener, so this is a program of its own.

use std::cell::Cell;
use std::sync::Mutex;

use rubble::profiling::{Listener, listen};
use rubble::{Scene, Tier, World};

thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });

struct Notes(Mutex<Vec<String>>);

impl Listener for Notes {
    fn begin_zone(&self, name: &'static str, file: &'static str, _: u32) {
        self.0.lock().unwrap().push(format!("{} {name} in {file}", DEPTH.replace(DEPTH.get() + 1)));
    }

    fn end_zone(&self) {
        DEPTH.set(DEPTH.get() - 1);
    }

    fn plot(&self, name: &'static str, _: f64) {
        self.0.lock().unwrap().push(format!("plot {name}"));
    }

    fn message(&self, text: &str) {
        self.0.lock().unwrap().push(text.to_owned());
    }
}

#[test]
fn a_games_own_profiler_hears_nested_zones_plots_and_messages() {
    static NOTES: Notes = Notes(Mutex::new(Vec::new()));
    assert!(listen(&NOTES) && !listen(&NOTES));
    let mut world = World::builder().threads(1).build(&Scene::find("wrecking-ball").unwrap()).unwrap();
    world.set_tier(Tier::LOW).unwrap();
    (0..3).for_each(|_| world.step().unwrap());
    let notes = NOTES.0.lock().unwrap();
    for start in ["0 step in runtime/src/", "1 physx in runtime/src/step/", "2 Sc", "plot ", "tier: low"] {
        assert!(notes.iter().any(|note| note.starts_with(start)), "no `{start}` in {notes:#?}");
    }
    assert_eq!(DEPTH.get(), 0);
}
