//! Hits, crushing, and large ratios of mass.

use rubble::report::NamedState::{Chipped, Consumed, Detached, Frozen, Standing};

use crate::support::*;

#[test]
fn a_drop_breaks_what_a_set_down_does_not() {
    let floor = |drop_m: f32| {
        let piece = block("b", [3.0, 4.0 + drop_m, 3.0], [1.0; 3], 3000.0, "");
        Run::new(&format!("watch = [\"{FLOOR}\"]\npiece = [{piece}]{OFFICE}")).to(3.0).state(FLOOR)
    };
    assert_eq!((floor(0.0), floor(1.5)), (Standing, Detached));
}

#[test]
fn a_hit_is_its_momentum_over_one_wave_and_then_only_weighs() {
    for (kg, drop_m) in [(200.0, 1.0), (40.0, 9.0), (900.0, 0.3)] {
        let report =
            Run::new(&format!("piece = [{}]{TABLE}", block("b", [0.5, 3.45 + drop_m, 0.0], [0.4; 3], kg, ""))).to(4.0);
        assert_near(report.loads("slab").peak_outside_load_n, kg * (2.0 * G * drop_m).sqrt() * 60.0, 0.12);
        assert_near(report.loads("slab").outside_load_n, kg * G, 1e-4);
        assert_near(report.loads("slab").utilization, Run::new(TABLE).to(0.1).loads("slab").utilization, 0.3);
    }
}

#[test]
fn momentum_goes_on_through_what_breaks() {
    let mut run = Run::new(&format!("piece = [{}]{TABLE}", block("b", [0.0, 14.25, 0.0], [2.0; 3], 20_000.0, "")));
    let (before, after) = (run.to(1.5), run.to(1.55));
    assert_eq!((before.state("slab"), before.state("left")), (Detached, Standing));
    // It arrived at 14 m/s, and shares that only with the part of the slab under it.
    assert!((before.center("b").y - after.center("b").y) / 0.05 > 8.0);
    // The slab took what it could carry, not the 17 MN that stopping the block would take.
    assert!((3e5..1.5e6).contains(&after.loads("slab").peak_outside_load_n), "{:?}", after.loads("slab"));
}

#[test]
fn a_hit_on_a_frozen_pile_reaches_the_floor_under_it() {
    let pile = block("low", [0.0, 3.4, 0.0], [2.0, 0.3, 2.0], 800.0, "")
        + &block("top", [0.0, 3.7, 0.0], [2.0, 0.3, 2.0], 800.0, "");
    let hit = |kg: f32| {
        Run::new(&format!("piece = [{pile}{}]{TABLE}", block("b", [0.0, 8.35, 0.0], [1.0; 3], kg, "at_s = 3"))).to(6.0)
    };
    assert_near(hit(200.0).loads("slab").peak_outside_load_n, 1600.0 * G + 200.0 * 8.86 * 60.0, 0.1);
    let heavy = hit(8000.0);
    assert!(heavy.state("slab") == Detached && heavy.center("b").y < 2.5);
}

#[test]
fn a_hit_that_a_slab_bears_can_break_what_holds_it() {
    let body = r#"
        piece = [{ center = [5, 4.2, 0], size = [0.5, 0.5, 0.5], mass_kg = 300, breakable = false }]
        [[building]]
        member = [
          { name = "post", center = [0, 1.5, 0], size = [1, 3, 1] },
          { name = "arm", center = [2.5, 2.85, 0], size = [4, 0.3, 0.3] },
          { name = "tray", center = [5, 2.85, 0], size = [1, 0.3, 1] },
        ]"#;
    let report = Run::new(body).to(2.0);
    assert_eq!((report.state("arm"), report.state("post")), (Detached, Standing));
    assert_eq!(Run::with(body, one_thread().weight(false)).to(2.0).members.detached, 0);
}

#[test]
fn a_swing_from_the_side_breaks_a_wall() {
    let wall =
        "[[building]]\nmember = [{ name = \"wall\", center = [0, 2, 0], size = [0.2, 4, 4], material = \"brick\" }]";
    let report = Run::new(&format!(
        "piece = [{}]\n{wall}",
        block("ball", [-2.0, 3.0, 0.0], [1.0; 3], 4000.0, "velocity = [12, 0, 0]")
    ))
    .to(0.6);
    assert!(report.state("wall") == Detached && report.center("ball").x > 2.0);
}

fn onto_cube(kg: f32, drop_m: f32, at_s: f64, cube: &str) -> rubble::Report {
    let cube = format!("{{ name = \"cube\", center = [0, 0.15, 0], size = [0.3, 0.3, 0.3], {cube} }},");
    Run::new(&format!(
        "piece = [{cube}{}]",
        block("b", [0.0, 0.8 + drop_m, 0.0], [1.0; 3], kg, &format!("at_s = {at_s}"))
    ))
    .to(at_s + 4.0)
}

#[test]
fn a_heavy_landing_crushes_a_fragment_loose_or_frozen() {
    for at_s in [0.0, 3.0] {
        let report = onto_cube(20_000.0, 2.0, at_s, "");
        assert_eq!((report.state("cube"), report.ledger.chipped), (Chipped, 1));
        assert_near(report.mass_kg.chipped, 64.8, 1e-4);
        assert_within(report.center("b").y, 0.5, 0.02);
    }
}

#[test]
fn crushing_takes_the_force_the_mass_and_a_breakable_fragment() {
    // The cube bears 2.7 MN, which is 45 kN s in one wave.
    for at_s in [0.0, 3.0] {
        assert_eq!(onto_cube(10_000.0, 1.4, at_s, "").state("cube"), Chipped);
        assert_eq!(onto_cube(10_000.0, 0.7, at_s, "").state("cube"), Frozen);
    }
    assert_eq!(onto_cube(20_000.0, 2.0, 0.0, "mass_kg = 2500").ledger.chipped, 0);
    assert_eq!(onto_cube(20_000.0, 2.0, 0.0, "breakable = false").ledger.chipped, 0);
    assert_eq!(onto_cube(300_000.0, 0.0, 0.0, "").state("cube"), Chipped);
}

#[test]
fn fragments_neither_sink_nor_squirt_under_up_to_a_thousand_times_their_mass() {
    for ratio in [5.0, 12.0, 19.0, 60.0, 300.0, 1000.0] {
        for layers in [1, 2] {
            let foot = |i: usize| {
                block(
                    &format!("foot{i}"),
                    [[-0.7, 0.7][i % 2], 0.15 + 0.3 * (i / 4) as f32, [-0.7, 0.7][i / 2 % 2]],
                    [0.3; 3],
                    65.0,
                    "",
                )
            };
            let (feet, top): (String, _) = ((0..4 * layers).map(foot).collect(), 1.0 + 0.3 * layers as f32);
            let report =
                Run::new(&format!("piece = [{feet}{}]", block("b", [0.0, top, 0.0], [2.0; 3], 65.0 * ratio, "")))
                    .to(6.0);
            assert_eq!(report.pieces.loose, 0, "{ratio} on {layers}");
            assert_within(report.center("b").y, top, 0.02);
            assert!(
                report.named.values().all(|piece| piece.peak_speed_m_s.unwrap() < 1.0),
                "{ratio} on {layers}: {:?}",
                report.named
            );
        }
    }
}

#[test]
fn thin_and_fast_pieces_do_not_tunnel() {
    for (size, speed) in [([0.15; 3], 60.0), ([1.0, 0.02, 1.0], 25.0), ([0.05, 1.5, 0.05], 120.0), ([0.1; 3], 400.0)] {
        for start in [9.0, 9.13, 9.37] {
            let shot = block("shot", [0.0, start, 0.0], size, 8.0, &format!("velocity = [0, -{speed}, 0]"));
            let report =
                Run::new(&format!("obstacle = [{{ center = [0, 5, 0], size = [900, 0.05, 900] }}]\npiece = [{shot}]"))
                    .to(1.5);
            assert!(report.center("shot").y > 5.0, "{size:?} at {speed} from {start}");
        }
    }
}

#[test]
fn a_long_slab_breaks_when_it_lands_hard_and_a_lump_does_not() {
    let dropped = |size: &str, y: f32| {
        Run::new(&format!(
            "piece = [{{ name = \"p\", center = [0, {y}, 0], size = {size}, rotation_deg = [5, 0, 9] }}]"
        ))
        .to(5.0)
    };
    let slab = dropped("[6, 0.2, 4]", 9.0);
    assert!(slab.state("p") == Consumed && slab.ledger.live > 3 && slab.mass_kg.live > 0.8 * slab.mass_kg.created);
    assert_eq!((dropped("[0.8, 0.8, 0.8]", 9.0).ledger.created, dropped("[3, 0.3, 2]", 0.5).ledger.created), (1, 1));
}

#[test]
fn a_piece_can_be_hit_just_after_the_building_under_it_was_removed() {
    use rubble::{Body, Building};
    for (resting_steps, later_steps) in [(30, 0), (30, 1), (200, 0), (200, 1)] {
        let mut world = one_thread().empty().unwrap();
        let table = world.add_building(&Building::frame([1, 1], [4.0; 2], 1, 3.0)).unwrap();
        let block = Body::cuboid([0.6; 3]);
        [3.3, 3.9].into_iter().for_each(|y| _ = world.add_piece(&block.clone().at([2.0, y, 2.0])).unwrap());
        (0..resting_steps).for_each(|_| world.step().unwrap());
        world.remove_building(table).unwrap();
        let y = 4.52 + 0.1 * later_steps as f32;
        world.add_piece(&block.at([2.0, y, 2.0]).velocity([0.0, -6.0, 0.0])).unwrap();
        (0..60).for_each(|_| world.step().and_then(|()| world.validate()).unwrap());
        assert!(world.objects().iter().all(|piece| piece.position.y < 2.0));
    }
}
