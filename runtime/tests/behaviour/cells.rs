//! Most members of a large building are not in PhysX until something comes near. Nothing may notice.

use crate::support::*;

/// 980 members. The slabs of the storey `s` have their tops at 3.5 (s + 1) m.
fn tower(origin: [f32; 3]) -> String {
    let frame = "frame = { bays = [3, 3], bay_m = [6, 6], storeys = 20, storey_m = 3.5 }";
    format!("[[building]]\norigin = {origin:?}\nbreakable = false\n{frame}\n")
}

#[test]
fn what_appears_inside_or_arrives_at_any_speed_meets_the_floors() {
    let mut pieces = block("inside", [9.0, 35.15, 9.0], [0.3; 3], 65.0, "at_s = 0.5")
        + &block("thrown inside", [3.0, 21.5, 15.0], [0.3; 3], 65.0, "velocity = [0, -40, 0]");
    let speeds = [0, 30, 44, 60, 150, 400];
    for (at, speed) in speeds.into_iter().enumerate() {
        // Each has a tower that the others have not touched.
        let center = [103.0 + 100.0 * at as f32, 80.0 + speed as f32 / 7.0, 3.0];
        pieces += &block(&format!("at {speed}"), center, [0.3; 3], 65.0, &format!("velocity = [0, -{speed}, 0]"));
    }
    let towers: String = (0..=speeds.len()).map(|at| tower([100.0 * at as f32, 0.0, 0.0])).collect();
    let mut run = Run::new(&format!("piece = [{pieces}]\n{towers}"));
    assert_within(run.to(0.52).center("inside").y, 35.15, 0.001);
    let report = run.to(5.0);
    assert_within(report.center("thrown inside").y, 21.15, 0.01);
    speeds.into_iter().for_each(|speed| assert_within(report.center(&format!("at {speed}")).y, 70.15, 0.01));
    let carried_n: f64 = report.buildings.values().map(|building| building.outside_load_n).sum();
    assert_near(carried_n, 8.0 * 65.0 * G, 1e-3);
}

#[test]
fn a_large_section_lands_on_the_ground_on_an_obstacle_and_on_another_building() {
    let plinth = "obstacle = [{ center = [109, 1, 9], size = [30, 2, 30] }]";
    let towers = [[0.0, 6.0, 0.0], [100.0, 8.0, 0.0], [200.0, 0.0, 0.0], [200.0, 76.0, 0.0]].map(tower).concat();
    let mut run = Run::new(&format!("{plinth}\n{towers}"));
    assert_eq!(run.to(16.0).pieces.frozen, 3);
    for (x, top_m) in [(9.0, 70.0), (109.0, 72.0), (209.0, 140.0)] {
        let roof =
            run.0.raycast(rubble::Vec3::new(x, 200.0, 9.0), rubble::Vec3::NEG_Y, 300.0, |_| true).unwrap().unwrap();
        assert_within(roof.point.y, top_m, 0.05);
    }
}

#[test]
fn what_appears_inside_a_frozen_section_meets_its_floors() {
    let inside = block("inside", [9.0, 35.16, 9.0], [0.3; 3], 65.0, "at_s = 6");
    let mut run = Run::new(&format!("piece = [{inside}]\n{}", tower([0.0, 0.2, 0.0])));
    assert_eq!(run.to(5.9).pieces.frozen, 1);
    assert_within(run.to(7.0).center("inside").y, 35.15, 0.02);
}
