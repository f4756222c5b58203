//! Resting weight: where it goes, and what it does there.

use rubble::report::NamedState::{Detached, Frozen, Standing};

use crate::support::*;

fn office(pieces: &str, more: &str) -> String {
    format!("watch = [\"{FLOOR}\"]\npiece = [{pieces}]\n{more}\n{OFFICE}")
}

/// Plates of `kg` laid on the middle of the office's floor, one every `apart_s`.
fn plates(count: usize, kg: f32, apart_s: f32) -> String {
    (0..count)
        .map(|i| {
            block(
                &format!("p{i}"),
                [3.0, 3.55 + 0.1 * i as f32, 3.0],
                [1.0, 0.1, 1.0],
                kg,
                &format!("at_s = {}", i as f32 * apart_s),
            )
        })
        .collect()
}

#[test]
fn rubble_raises_utilization_by_what_statics_gives() {
    // On a cantilever the answer is exact: the moment at the root is the sum of load times lever.
    let arm = "[[building]]\nmember = [{ center = [0, 1.5, 0], size = [1, 3, 1] }, { name = \"arm\", center = [2.5, 2.85, 0], size = [4, 0.3, 1] }]";
    for lever in [0.6, 2.0, 3.7] {
        let report =
            Run::new(&format!("piece = [{}]\n{arm}", block("b", [0.5 + lever, 3.1, 0.0], [0.4, 0.2, 0.4], 3000.0, "")))
                .to(1.0);
        assert_near(report.loads("arm").utilization, (2400.0 * 0.3 * 8.0 + 3000.0 * lever) * G / 0.015 / 15e6, 0.005);
    }
    // A load at the middle of a span bends it 1.5 to 3 times as much as the same load spread over it, by how its
    // edges are held. The office's floor of 15 t is at 35%.
    let rise = |kg: f32| Run::new(&office(&plates(1, kg, 0.0), "")).to(1.0).loads(FLOOR).utilization - 0.35;
    let spread = 0.35 * 3000.0 / (5.6 * 5.6 * 0.2 * 2400.0);
    assert!((1.5 * spread..3.0 * spread).contains(&rise(3000.0)), "{} against {spread}", rise(3000.0));
    assert_near(rise(6000.0), 2.0 * rise(3000.0), 0.1);
}

#[test]
fn a_pile_passes_its_weight_down_and_freezing_changes_nothing() {
    let mut run = Run::new(&office(&plates(4, 1000.0, 0.0), ""));
    let (loose, frozen) = (run.to(1.5), run.to(4.0));
    assert_eq!((loose.pieces.loose, frozen.pieces.frozen), (4, 4));
    for report in [&loose, &frozen] {
        assert_near(report.loads(FLOOR).outside_load_n, 4000.0 * G, 1e-4);
        assert_in_balance(report);
    }
    assert_near(frozen.loads(FLOOR).utilization, loose.loads(FLOOR).utilization, 0.002);
}

#[test]
fn enough_frozen_rubble_breaks_the_floor_but_not_without_weight() {
    let body = office(&plates(9, 2500.0, 2.5), "");
    let mut run = Run::new(&body);
    let early = run.to(7.4);
    assert_eq!((early.pieces.frozen, early.state(FLOOR)), (3, Standing));
    let late = run.to(26.0);
    assert!(late.state(FLOOR) == Detached && late.center("p0").y < 1.0);
    let weightless = Run::with(&body, one_thread().weight(false)).to(26.0);
    assert_eq!((weightless.members.detached, weightless.loads(FLOOR).outside_load_n), (0, 0.0));
}

#[test]
fn taking_the_rubble_away_restores_35_percent() {
    let mut run = Run::new(&office(
        &plates(2, 2000.0, 0.0),
        "remove = [{ at_s = 3, name = \"p1\" }, { at_s = 4, name = \"p0\" }]",
    ));
    assert!(run.to(2.9).loads(FLOOR).utilization > 0.45);
    assert_near(run.to(3.5).loads(FLOOR).outside_load_n, 2000.0 * G, 1e-4);
    let bare = run.to(4.5).loads(FLOOR);
    assert_eq!(bare.outside_load_n, 0.0);
    assert_near(bare.utilization, 0.35, 1e-4);
}

#[test]
fn a_load_at_mid_span_bends_more_than_one_at_the_wall() {
    let slab = |x: f32| {
        Run::new(&format!("piece = [{}]{TABLE}", block("b", [x, 3.5, 0.0], [0.3, 0.5, 1.0], 8000.0, ""))).to(1.0)
    };
    let bare = Run::new(TABLE).to(0.1).loads("slab").moment_nm;
    let (middle, edge) = (slab(0.0), slab(2.85));
    assert!(middle.loads("slab").moment_nm > 1.8 * bare);
    assert_near(edge.loads("slab").moment_nm, bare, 0.05);
    assert_near(edge.loads("right").ground_reaction_n - edge.loads("left").ground_reaction_n, 8000.0 * G, 0.02);
}

#[test]
fn a_block_on_a_slope_presses_with_its_whole_weight_or_slides_off() {
    let on_slope = |degrees: f32| {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let piece = block(
            "b",
            [-0.4 * sin, 1.0 + 0.4 * cos, 0.0],
            [0.8, 0.4, 0.8],
            1000.0,
            &format!("rotation_deg = [0, 0, {degrees}]"),
        );
        let ramp =
            format!("{{ name = \"ramp\", center = [0, 1, 0], size = [14, 0.4, 3], rotation_deg = [0, 0, {degrees}] }}");
        Run::new(&format!("piece = [{piece}]\n[[building]]\nbreakable = false\nmember = [{ramp}]"))
    };
    for degrees in [10.0, 32.0] {
        let mut run = on_slope(degrees);
        assert_near(run.to(1.0).loads("ramp").outside_load_n, 1000.0 * G, 1e-3);
        assert_eq!(run.to(4.0).state("b"), Frozen);
        assert_near(run.to(4.0).loads("ramp").outside_load_n, 1000.0 * G, 1e-3);
    }
    // Past the angle of friction it slides at g (sin - 0.7 cos), and settling does not hold it back.
    let (start, mut run) = (on_slope(40.0).to(0.0).center("b"), on_slope(40.0));
    assert_near(run.to(1.2).center("b").distance(start), 0.5 * 1.045 * 1.2 * 1.2, 0.1);
}

const PIERS: &str = r#"
[[building]]
name = "piers"
breakable = false
member = [
  { name = "west", center = [-2, 0.5, 0], size = [0.1, 1, 2] },
  { name = "east", center = [2, 0.5, 0], size = [0.1, 1, 2] },
]"#;

#[test]
fn a_plank_shares_a_load_by_the_lever_rule_whenever_it_arrives() {
    // At 4 s the plank is frozen, so this is loose on frozen too.
    for (x, kg, at_s) in [(1.0, 2000.0, 0.0), (-1.5, 9000.0, 0.0), (0.8, 3000.0, 4.0)] {
        let plank = block("plank", [0.0, 1.1, 0.0], [5.0, 0.2, 1.0], 200.0, "");
        let mut run = Run::new(&format!(
            "piece = [{plank}{}]{PIERS}",
            block("b", [x, 1.45, 0.0], [0.5; 3], kg, &format!("at_s = {at_s}"))
        ));
        for report in [run.to(at_s + 1.0), run.to(at_s + 6.0)] {
            let (west, east) = (report.loads("west").outside_load_n, report.loads("east").outside_load_n);
            assert_near(west + east, (kg + 200.0) * G, 1e-4);
            assert_within(east, (100.0 + kg * (2.0 + x) / 4.0) * G, f64::from(0.02 * kg * G));
        }
        assert_eq!(run.0.loose_pieces(), 0);
    }
}

#[test]
fn a_plank_half_on_the_ground_gives_the_pier_its_share() {
    let plank = block("plank", [-3.5, 0.64, 0.0], [4.0, 0.1, 1.0], 600.0, "rotation_deg = [0, 0, 16.5]");
    let report = Run::new(&format!("piece = [{plank}]{PIERS}")).to(5.0);
    assert_eq!(report.state("plank"), Frozen);
    // It touches the ground at its end, and the pier at that one's near edge.
    let foot = report.center("plank").x - 2.0 * 16.5_f32.to_radians().cos();
    assert_near(
        report.loads("west").outside_load_n,
        600.0 * G * (report.center("plank").x - foot) / (-2.05 - foot),
        0.05,
    );
}

#[test]
fn a_wedged_block_and_an_arch_weigh_on_what_holds_them() {
    let vee = r#"[[building]]
        name = "holder"
        breakable = false
        member = [
          { name = "west", center = [-0.9, 2, 0], size = [0.3, 4.4, 2], rotation_deg = [0, 0, 8] },
          { name = "east", center = [0.9, 2, 0], size = [0.3, 4.4, 2], rotation_deg = [0, 0, -8] },
        ]"#;
    let wedged = format!("piece = [{}]\n{vee}", block("b", [0.0, 3.0, 0.0], [1.6, 0.6, 1.0], 3000.0, ""));
    let leaf = |name, side: f32| {
        block(
            name,
            [side * 0.8, 2.35, 0.0],
            [0.2, 3.0, 1.0],
            1500.0,
            &format!("rotation_deg = [0, 0, {}]", side * 28.0),
        )
    };
    let floor = r#"[[building]]
        name = "holder"
        member = [{ name = "west", center = [-2, 0.5, 0], size = [3, 1, 3] }, { name = "east", center = [2, 0.5, 0], size = [3, 1, 3] }]"#;
    let arch = format!("piece = [{}{}]\n{floor}", leaf("a", -1.0), leaf("b", 1.0));
    for body in [wedged, arch] {
        let mut run = Run::new(&body);
        for report in [run.to(1.5), run.to(7.0)] {
            assert!(report.center("b").y > 2.0, "{body}");
            assert_near(report.buildings["holder"].outside_load_n, 3000.0 * G, 1e-3);
            assert_near(report.loads("west").outside_load_n, 1500.0 * G, 0.15);
        }
        assert_eq!(run.0.loose_pieces(), 0);
    }
}

#[test]
fn a_frozen_piece_presses_through_a_loose_one() {
    // A blast too weak to move anything thaws the lower block alone.
    let pieces = block("low", [0.0, 3.5, 0.0], [3.0, 0.5, 1.0], 2000.0, "")
        + &block("top", [1.0, 4.0, 0.0], [0.5; 3], 700.0, "");
    let blast = "blast = [{ at_s = 3, center = [-1.5, 3.5, 0], reach_m = 0.2, speed_m_s = 0 }]";
    let report = Run::new(&format!("piece = [{pieces}]\n{blast}{TABLE}")).to(4.0);
    assert_eq!((report.pieces.loose, report.state("top")), (1, Frozen));
    assert_near(report.loads("slab").outside_load_n, 2700.0 * G, 1e-4);
}

#[test]
fn a_light_piece_weighs_what_it_weighs_even_under_a_heavy_one() {
    let light = block("light", [0.0, 3.35, 0.0], [0.5, 0.2, 0.5], 5.0, "");
    assert_near(Run::new(&format!("piece = [{light}]{TABLE}")).to(3.0).loads("slab").outside_load_n, 5.0 * G, 1e-4);
    let report =
        Run::new(&format!("piece = [{light}{}]{TABLE}", block("heavy", [0.0, 3.7, 0.0], [0.5; 3], 5000.0, ""))).to(4.0);
    assert_near(report.loads("slab").outside_load_n, 5005.0 * G, 1e-4);
}
