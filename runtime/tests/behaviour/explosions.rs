//! Charges, blasts and gas lines.

use rubble::report::NamedState::{Detached, Frozen, Loose, Standing};
use rubble::{Cause, Rules};

use crate::support::*;

#[test]
fn a_blast_thaws_and_throws_what_it_reaches_less_with_distance() {
    let cubes: String = [("near", 1.0), ("far", -3.0), ("outside", 4.5)]
        .map(|(name, x)| block(name, [x, 0.15, 0.0], [0.3; 3], 65.0, ""))
        .concat();
    let mut run = Run::new(&format!(
        "piece = [{cubes}]\nblast = [{{ at_s = 3, center = [0, 0.15, 0], reach_m = 4, speed_m_s = 16 }}]"
    ));
    assert_eq!(run.to(2.9).pieces.frozen, 3);
    let report = run.to(3.1);
    assert_eq!(["near", "far", "outside"].map(|name| report.state(name)), [Loose, Loose, Frozen]);
    assert_near(report.get("near").peak_speed_m_s.unwrap(), 12.0, 0.05);
    assert_near(report.get("far").peak_speed_m_s.unwrap(), 4.0, 0.05);
    assert!(report.center("far").x < -3.2);
}

const POSTS: &str = r#"
[[building]]
member = [
  { name = "near", center = [0.3, 1.5, 0], size = [0.3, 3, 0.3] },
  { name = "far", center = [0, 1.5, 2.5], size = [0.3, 3, 0.3] },
  { name = "outside", center = [-3.5, 1.5, 0], size = [0.3, 3, 0.3] },
]"#;

#[test]
fn a_charge_destroys_all_that_it_reaches_and_a_blast_damages_by_distance() {
    let after = |kind: &str, body: &str| {
        Run::with(
            &format!("{kind} = [{{ at_s = 0.1, center = [0, 1.5, 0], reach_m = 3 }}]{body}"),
            one_thread().weight(false),
        )
        .to(0.5)
    };
    let (charge, blast) = (after("charge", POSTS), after("blast", POSTS));
    assert_eq!(["near", "far", "outside"].map(|name| charge.state(name)), [Detached, Detached, Standing]);
    assert!(charge.ledger.live >= 4 && charge.mass_kg.dust > 0.0);
    assert_eq!(["near", "far", "outside"].map(|name| blast.state(name)), [Detached, Standing, Standing]);
    assert!(blast.loads("far").utilization > 1.2 * blast.loads("outside").utilization);
    assert_eq!(after("charge", &POSTS.replace("member =", "breakable = false\nmember =")).members.detached, 0);
}

#[test]
fn a_gas_line_may_go_off_as_a_real_blast_when_its_member_detaches() {
    let body = format!(
        "obstacle = [{{ center = [1, 0.7, 0.8], size = [0.4, 1.4, 0.4] }}]\npiece = [{}]\ncharge = [{{ at_s = 3, center = [0, 2.9, 0], reach_m = 0.2, speed_m_s = 0 }}]{}",
        block("witness", [1.0, 1.55, 0.8], [0.3; 3], 65.0, ""),
        POSTS
            .replace("name = \"near\",", "name = \"near\", gas_line = true,")
            .replace("name = \"outside\",", "name = \"outside\", gas_line = true,")
    );
    let gas = |seed: u64, chance: f32| {
        let mut rules = Rules::default();
        (rules.gas_chance, rules.gas_reach_m) = (chance, 3.0);
        let report = Run::with(&body, one_thread().seed(seed).rules(rules).weight(false)).to(6.0);
        let times: Vec<f64> = report
            .explosions
            .iter()
            .filter(|explosion| explosion.cause == Cause::GasLine)
            .map(|explosion| explosion.time_s)
            .collect();
        (times, report.get("witness").peak_speed_m_s.unwrap())
    };
    let (times, speed) = gas(1, 1.0);
    assert!(times.len() == 1 && times[0] > 3.0 && speed > 2.0, "{times:?} {speed}");
    assert_eq!(gas(1, 1.0).0, times);
    assert!((1..11).contains(&(0..12).map(|seed| gas(seed, 0.5).0.len()).sum::<usize>()));
}
