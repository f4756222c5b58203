//! Changes of tier, by the game and by a governor with an injected clock.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use rubble::{Conditions, Error, Governor, Thermal, Tier, World};

use crate::support::*;

const HEAP: &str = "heap = [{ count = 60, center = [0, 2, 0], size = [3, 2, 3], piece_m = [0.3, 0.6], over_s = 5 }]";

/// A world whose steps seem to take as long as the test says, with 10 ms allowed.
struct Governed {
    world: World,
    machine: Arc<Mutex<(u64, Conditions)>>,
}

impl Governed {
    fn new(body: &str) -> Self {
        let machine = Arc::new(Mutex::new((0, Conditions::default())));
        let (timed, sensed, mut now) = (machine.clone(), machine.clone(), Duration::ZERO);
        let governor = Governor::new(Duration::from_millis(10))
            .clock(move || {
                now += Duration::from_millis(timed.lock().unwrap().0);
                now
            })
            .conditions(move || sensed.lock().unwrap().1);
        let mut world = Run::new(body).0;
        world.govern(governor).unwrap();
        Self { world, machine }
    }

    fn run(&mut self, steps: u32, each_ms: u64) -> &'static str {
        self.machine.lock().unwrap().0 = each_ms;
        (0..steps).for_each(|_| self.world.step().unwrap());
        self.world.tier().name
    }

    fn under(&mut self, thermal: Thermal, low_power: bool) -> &mut Self {
        self.machine.lock().unwrap().1 = Conditions::new(thermal, low_power);
        self
    }
}

#[test]
fn slow_steps_lower_the_tier_and_hitches_do_not() {
    let mut run = Governed::new("");
    for _ in 0..20 {
        run.run(2, 500);
        assert_eq!(run.run(28, 8), "high");
    }
    run.run(30, 8);
    assert_eq!([run.run(9, 11), run.run(1, 11), run.run(10, 11), run.run(500, 99)], ["high", "medium", "low", "low"]);
}

#[test]
fn it_steps_up_only_with_time_to_spare_and_waits_longer_after_a_failed_try() {
    let mut run = Governed::new("");
    assert_eq!([run.run(10, 20), run.run(2000, 7)], ["medium"; 2]);
    assert_eq!([run.run(299, 4), run.run(1, 4)], ["medium", "high"]);
    assert_eq!([run.run(10, 20), run.run(599, 4), run.run(1, 4)], ["medium", "medium", "high"]);
    // A try that lasted is forgiven.
    assert_eq!([run.run(700, 7), run.run(10, 20), run.run(300, 4)], ["high", "medium", "high"]);
}

#[test]
fn heat_and_low_power_cap_the_tier_however_fast_the_steps() {
    let mut run = Governed::new("");
    assert_eq!(run.under(Thermal::Fair, false).run(100, 1), "high");
    assert_eq!(run.under(Thermal::Serious, false).run(61, 1), "medium");
    assert_eq!(run.under(Thermal::Critical, false).run(61, 1), "low");
    assert_eq!(run.under(Thermal::Fair, false).run(1000, 1), "low");
    assert_eq!(run.under(Thermal::Nominal, false).run(700, 1), "high");
    assert_eq!(run.under(Thermal::Nominal, true).run(61, 1), "low");
}

#[test]
fn the_recorded_changes_give_the_same_run_without_a_governor() {
    let mut run = Governed::new(HEAP);
    for (steps, each_ms) in [(50, 5), (70, 30), (330, 1)] {
        run.run(steps, each_ms);
    }
    let report = run.world.report();
    assert_eq!(report.tier_changes.iter().map(|change| change.step).collect::<Vec<_>>(), [60, 70, 420]);

    let mut again = Run::new(HEAP);
    for change in &report.tier_changes {
        again.to(change.step as f64 / 60.0);
        again.0.set_tier(change.tier).unwrap();
    }
    assert_eq!(again.to(7.5).state_hash, report.state_hash);
    assert_ne!(Run::new(HEAP).to(7.5).state_hash, report.state_hash);
}

#[test]
fn a_drop_in_tier_deletes_no_rubble() {
    let mut tiny = Tier::LOW;
    (tiny.name, tiny.live_pieces) = ("tiny", 10);
    let mut run = Run::new(HEAP);
    assert!(run.to(6.0).pieces.frozen > 10);
    run.0.set_tier(tiny).unwrap();
    let report = run.to(14.0);
    assert_eq!((report.tier, report.ledger.live, report.ledger.retired), ("tiny", 60, 0));
}

#[test]
fn a_bad_tier_or_governor_is_refused_and_changes_nothing() {
    let (mut world, mut bad) = (Run::new("").0, Tier::LOW);
    bad.fragment_m = f32::NAN;
    assert!(matches!(world.set_tier(bad), Err(Error::Input(cause)) if cause.contains("fragment_m")));
    let allowing = |ms| Governor::new(Duration::from_millis(ms));
    for governor in [allowing(0), allowing(1).tiers([]), allowing(1).tiers([bad])] {
        assert!(matches!(world.govern(governor), Err(Error::Input(_))));
    }
    world.step().unwrap();
    assert_eq!((world.tier(), world.report().tier_changes), (Tier::HIGH, vec![]));
}
