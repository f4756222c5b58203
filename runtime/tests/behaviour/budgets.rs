//! Over budget, work gets coarser, and all happens when it would have.

use rubble::{Event, Report, Tier};

use crate::support::*;

fn run(body: &str, change: impl FnOnce(&mut Tier)) -> Run {
    let mut tier = Tier::HIGH;
    change(&mut tier);
    Run::with(body, one_thread().tier(tier))
}

/// Runs to `seconds`, and returns the most that `count` rose by in one step.
fn steepest(run: &mut Run, seconds: f64, count: impl Fn(&Report) -> u64) -> (u64, Report) {
    let (mut most, mut last) = (0, run.0.report());
    while run.0.seconds() < seconds {
        let report = run.to(run.0.seconds() + 0.01);
        (most, last) = (most.max(count(&report).saturating_sub(count(&last))), report);
    }
    (most, last)
}

fn row_of(count: u32, entry: impl Fn(u32, f32) -> String) -> String {
    (0..count).map(|at| entry(at, 10.0 * at as f32)).collect()
}

#[test]
fn all_that_fails_breaks_in_one_step() {
    // Twelve arms that cannot carry themselves.
    let members = row_of(12, |_, z| {
        format!("{{ center = [0, 4, {z}], size = [2, 8, 2] }}, {{ center = [7, 7.8, {z}], size = [12, 0.3, 0.3] }},")
    });
    let mut run = run(&format!("[[building]]\nmember = [{members}]"), |tier| tier.breaks_per_step = 2);
    let (most, report) = steepest(&mut run, 0.5, |report| report.members.detached);
    assert_eq!((most, report.members.detached, report.waited.breaks), (12, 12, 0));
}

#[test]
fn freezes_are_spread_over_steps_but_none_is_a_third_of_a_second_late() {
    let cubes = row_of(40, |at, x| block(&format!("c{at}"), [x, 0.15, 0.0], [0.3; 3], 65.0, ""));
    let mut run = run(&format!("piece = [{cubes}]"), |tier| tier.freezes_per_step = 2);
    let (most, report) = steepest(&mut run, 2.4, |report| report.pieces.frozen);
    assert!((most, report.pieces.frozen) == (5, 40) && report.waited.freezes > 30, "{most} {report:?}");
}

#[test]
fn all_that_is_knocked_loose_thaws_in_one_step() {
    let pairs = row_of(6, |at, z| {
        block(&format!("cube{at}"), [0.0, 0.25, z], [0.5; 3], 300.0, "")
            + &block(&format!("ram{at}"), [-1.0, 0.25, z], [0.5; 3], 3000.0, "velocity = [8, 0, 0], at_s = 3")
    });
    let mut run = run(&format!("piece = [{pairs}]"), |tier| tier.thaws_per_step = 1);
    let (most, report) = steepest(&mut run, 5.0, |report| report.pieces.thawed);
    assert_eq!((most, report.pieces.thawed, report.waited.thaws), (6, 6, 0));
    assert!((0..6).all(|at| report.center(&format!("cube{at}")).x > 2.0), "{:?}", report.named);
}

#[test]
fn a_crowded_pile_freezes_early_and_still_presses_with_exactly_its_weight() {
    let body =
        format!("heap = [{{ count = 500, center = [0, 6, 0], size = [3, 5, 3], piece_m = [0.15, 0.3] }}]\n{TABLE}");
    let [(crowded, _), (roomy, _)] = [60, 100_000].map(|awake| {
        let mut run = run(&body, |tier| tier.awake_pieces = awake);
        let report = run.to(25.0);
        let on_top = run.0.objects().into_iter().filter(|object| object.position.y > 3.25);
        assert_near(report.loads("slab").outside_load_n, on_top.map(|object| object.mass_kg * G).sum::<f32>(), 1e-3);
        assert_eq!((report.ledger.live, report.pieces.loose), (500, 0));
        (report, run)
    });
    assert!(crowded.waited.early_freezes > 300 && crowded.pieces.awake_steps * 2 < roomy.pieces.awake_steps);
    assert_eq!((roomy.waited.early_freezes, roomy.waited.crowded_steps), (0, 0));
}

#[test]
fn in_a_crowd_what_is_about_to_fall_over_does_and_nothing_passes_through_a_floor() {
    let crowd = "heap = [{ count = 300, center = [40, 90, 0], size = [9, 170, 9], piece_m = [0.3, 0.6] }]";
    let (sin, cos) = 4.8_f32.to_radians().sin_cos();
    let pieces = block(
        "wall",
        [20.0, 1.25 * cos + 0.1 * sin, 0.0],
        [1.0, 2.5, 0.2],
        900.0,
        "rotation_deg = [4.8, 0, 0], at_s = 1",
    ) + &block("at floor", [0.0, 9.0, 0.0], [0.1; 3], 1.0, "velocity = [0, -45, 0], at_s = 2")
        + &block("at shelf", [-20.0, 9.0, 0.0], [0.1; 3], 1.0, "velocity = [0, -45, 0], at_s = 2");
    let shelf = "obstacle = [{ center = [-20, 3, 0], size = [9, 0.05, 9] }]";
    let report = run(&format!("{crowd}\n{shelf}\npiece = [{pieces}]\n{TABLE}"), |tier| tier.awake_pieces = 20).to(6.0);
    assert!(report.waited.crowded_steps > 300 && report.center("wall").y < 0.2, "{:?}", report.get("wall"));
    assert!(report.center("at floor").y > 3.0 && report.center("at shelf").y > 3.0, "{:?}", report.named);
}

#[test]
fn with_little_room_a_building_falls_as_far_in_fewer_pieces_of_the_same_mass() {
    let charges = row_of(9, |at, _| format!("{{ center = [{}, 1.5, {}], reach_m = 1 }},", 6 * (at / 3), 6 * (at % 3)));
    let frame = "frame = { bays = [2, 2], bay_m = [6, 6], storeys = 8, storey_m = 3.5 }";
    let body = format!("charge = [{charges}]\n[[building]]\ndesign_utilization = 0.35\n{frame}");
    let [coarse, fine] = [(120, 1_000), (1_500, 30_000)].map(|room| {
        let mut run = run(&body, |tier| ((tier.awake_pieces, tier.live_pieces), tier.bars_per_plate) = (room, 3));
        run.0.step().unwrap();
        let destroyed = run.0.events().iter().filter(|event| matches!(event, Event::Dust { .. })).count();
        assert_eq!(destroyed, 9, "a charge does not wait");
        run.to(25.0)
    });
    assert!(coarse.ledger.live * 2 < fine.ledger.live && coarse.pieces.peak_awake * 2 < fine.pieces.peak_awake);
    for report in [coarse, fine] {
        assert!(
            report.mass_kg.live > 0.88 * report.mass_kg.created && report.ledger.retired == 0,
            "{:?}",
            report.mass_kg
        );
        assert!(report.pieces.center_of_mass[1] < 3.0 && report.pieces.loose == 0, "{:?}", report.pieces);
    }
}

#[test]
fn a_tower_that_loses_a_member_in_every_step_has_each_verdict_within_twelve() {
    let removal = |step: u32| {
        let (kind, storey) =
            (["slab", "beam_x", "slab", "beam_x", "slab", "beam_x", "column"][step as usize % 7], step * 37 % 80);
        format!(
            "{{ at_s = {}, name = \"t.{kind}.{storey}.{}.{}\" }},",
            f64::from(step) / 60.0,
            1 + step % 3,
            1 + step % 4
        )
    };
    let frame = "frame = { bays = [5, 5], bay_m = [6, 6], storeys = 80, storey_m = 3.5 }";
    let removals: String = (0..60).map(removal).collect();
    let report =
        Run::new(&format!("remove = [{removals}]\n[[building]]\nname = \"t\"\nbreakable = false\n{frame}")).to(1.2);
    assert_eq!(report.members.detached, 60);
    assert!((2..=12).contains(&report.waited.longest_verdict_steps), "{:?}", report.waited);
}
