//! What brings frozen pieces back to life, and what does not.

use rubble::report::NamedState::{Frozen, Loose};

use crate::support::*;

fn stack(base_y: f32, count: usize) -> String {
    (0..count)
        .map(|i| block(&format!("s{i}"), [0.0, base_y + 0.25 + 0.5 * i as f32, 0.0], [1.0, 0.5, 1.0], 500.0, ""))
        .collect()
}

#[test]
fn a_stack_falls_as_one_the_moment_its_support_goes() {
    let shelf = "obstacle = [{ name = \"under\", center = [0, 4.9, 0], size = [3, 0.2, 3] }]";
    let post = "[[building]]\nmember = [{ name = \"under\", center = [0, 2.5, 0], size = [2, 5, 2] }]";
    let pedestal = block("under", [0.0, 2.5, 0.0], [2.0, 5.0, 2.0], 9000.0, "");
    for (piece, other) in [("", shelf), ("", post), (&pedestal[..], "")] {
        let mut run = Run::new(&format!(
            "piece = [{piece}{}]\nremove = [{{ at_s = 4, name = \"under\" }}]\n{other}",
            stack(5.0, 6)
        ));
        assert_eq!(run.to(3.9).pieces.loose, 0);
        assert_within(run.to(4.5).center("s5").y, 7.75 - 0.5 * G * 0.25, 0.1);
    }
}

#[test]
fn a_thaw_is_local_and_makes_no_jump() {
    let heap =
        "heap = [{ count = 300, center = [0, 2, 0], size = [9, 3, 9], piece_m = [0.4, 0.9], breakable = false }]";
    let mut run =
        Run::new(&format!("{heap}\nblast = [{{ at_s = 18, center = [0, 0.3, 0], reach_m = 1.2, speed_m_s = 0 }}]"));
    assert_eq!(run.to(17.9).pieces.frozen, 300);
    let before = run.0.objects();
    assert!((3..60).contains(&run.to(18.2).pieces.loose), "{:?}", run.0.report().pieces);
    assert_eq!(run.to(24.0).pieces.loose, 0);
    for object in before {
        assert!(run.0.object(object.id).unwrap().position.distance(object.position) < 0.02);
    }
}

#[test]
fn a_hard_hit_carries_a_frozen_piece_along_and_a_tap_does_not() {
    let cube = block("cube", [0.0, 0.25, 0.0], [0.5; 3], 300.0, "");
    let struck = |kg: f32| {
        Run::new(&format!(
            "piece = [{cube}{}]",
            block("ram", [-1.0, 0.25, 0.0], [0.5; 3], kg, "velocity = [8, 0, 0], at_s = 3")
        ))
        .to(7.0)
    };
    let (hard, tap) = (struck(900.0), struck(5.0));
    // They meet at 7.6 m/s, go on together at three quarters of that, and slide to rest.
    assert_near(hard.center("cube").x, (0.75 * 7.56_f32).powi(2) / (2.0 * 0.7 * G), 0.15);
    assert_eq!(tap.pieces.thawed, 0);
}

#[test]
fn a_load_on_the_overhang_of_a_frozen_plank_tips_it() {
    let plank = block("plank", [0.0, 1.05, 0.0], [5.0, 0.1, 1.0], 200.0, "");
    let body = |x: f32| {
        format!(
            "obstacle = [{{ center = [0, 0.5, 0], size = [1.5, 1, 2] }}]\npiece = [{plank}{}]",
            block("b", [x, 1.35, 0.0], [0.5; 3], 900.0, "at_s = 3")
        )
    };
    assert_eq!(Run::new(&body(0.5)).to(6.0).pieces.thawed, 0);
    assert!(Run::new(&body(2.1)).to(6.0).center("b").y < 0.7);
}

#[test]
fn a_mover_ploughs_through_frozen_rubble_and_leaves_the_rest() {
    let cubes =
        block("cube", [0.0, 0.15, 0.0], [0.3; 3], 65.0, "") + &block("aside", [1.0, 0.15, 1.8], [0.3; 3], 65.0, "");
    let mover = "mover = [{ center = [-2, 0.5, 0], size = [0.4, 1, 3], velocity = [2, 0, 0], at_s = 3, until_s = 6 }]";
    let mut run = Run::new(&format!("piece = [{cubes}]\n{mover}"));
    assert_eq!((run.to(3.5).state("cube"), run.to(5.0).state("cube")), (Frozen, Loose));
    let end = run.to(10.0);
    assert!((4.3..5.0).contains(&end.center("cube").x) && end.get("cube").peak_speed_m_s.unwrap() < 3.0);
    assert_eq!((end.pieces.thawed, end.pieces.frozen), (1, 2));
}

#[test]
fn what_froze_on_a_mover_rides_with_it() {
    let mover = "mover = [{ center = [0, 0.5, 0], size = [4, 1, 4], velocity = [0, 0.5, 0], at_s = 3, until_s = 5 }]";
    let report = Run::new(&format!("piece = [{}]\n{mover}", stack(1.0, 3))).to(9.0);
    assert_within(report.center("s2").y, 3.25, 0.03);
    assert_eq!(report.pieces.frozen, 3);
}
