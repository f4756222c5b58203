//! Piles that throw pieces up by themselves.

use rubble::{Body, Cause, Eruptions, Explosion, Report, Rules, Scene, Vec3, World};

use crate::support::*;

/// Pieces that set off upward together, in rows of four from `x`.
fn volley(count: usize, x: f32, at_s: f32) -> String {
    let piece = |i: usize| {
        format!(
            "{{ center = [{}, 1, {}], size = [0.3, 0.3, 0.3], velocity = [0, 10, 0], at_s = {at_s} }},",
            x + 0.5 * (i % 4) as f32,
            2.0 + 0.5 * (i / 4) as f32
        )
    };
    (0..count).map(piece).collect()
}

fn eruptions(report: &Report) -> Vec<Explosion> {
    report.explosions.iter().copied().filter(|explosion| explosion.cause == Cause::Eruption).collect()
}

#[test]
fn twenty_rising_together_erupt_at_their_middle_and_eight_do_not() {
    let [eruption] = eruptions(&Run::new(&format!("piece = [{}]", volley(20, 2.0, 0.1))).to(2.0))[..] else {
        panic!("not one eruption")
    };
    assert!(eruption.pieces == Some(20) && eruption.center.distance(Vec3::new(2.75, 1.0, 3.0)) < 0.3);
    assert_eq!(eruptions(&Run::new(&format!("piece = [{}]", volley(8, 2.0, 0.1))).to(2.0)), []);
    // Ten on each side of a line of the grid.
    assert_eq!(eruptions(&Run::new(&format!("piece = [{}]", volley(20, 7.25, 0.1))).to(2.0)), []);
}

#[test]
fn a_square_stays_quiet_for_three_seconds() {
    let report =
        Run::new(&format!("piece = [{}{}{}]", volley(16, 0.5, 0.1), volley(16, 3.0, 2.0), volley(16, 5.5, 3.2)))
            .to(4.0);
    assert_eq!(eruptions(&report).iter().map(|eruption| eruption.time_s).collect::<Vec<_>>(), [0.1, 3.2]);
}

#[test]
fn a_real_explosion_explains_what_rises_near_it_for_four_seconds() {
    let after_blast = |x: f32, at_s: f32| {
        let blast = format!("blast = [{{ at_s = 0.1, center = [{x}, 1, 3], reach_m = 3 }}]");
        eruptions(&Run::new(&format!("piece = [{}]\n{blast}", volley(20, 2.0, at_s))).to(f64::from(at_s) + 1.0)).len()
    };
    assert_eq!(
        [after_blast(-5.0, 0.1), after_blast(-20.0, 0.6), after_blast(-60.0, 0.6), after_blast(-5.0, 4.2)],
        [0, 0, 1, 1]
    );
}

#[test]
fn what_a_mover_a_prop_or_a_push_throws_is_no_eruption() {
    // Twenty cubes lie on a tray, which something sends up at 12 m/s.
    let tossed = |toss: fn(&mut World, Body)| {
        let mut run = Run::new("");
        for at in 0..20_u8 {
            let center = [3.0 + 0.5 * f32::from(at % 4), 1.36, 3.0 + 0.5 * f32::from(at / 4)];
            run.0.add_piece(&Body::cuboid([0.3; 3]).at(center).breakable(false)).unwrap();
        }
        toss(&mut run.0, Body::cuboid([3.0, 0.4, 3.0]).at([3.75, 1.0, 4.0]).mass_kg(8000.0).breakable(false));
        let report = run.to(0.7);
        assert!(report.pieces.top_m > 5.0, "{:?}", report.pieces);
        eruptions(&report).len()
    };
    const UP: [f32; 3] = [0.0, 12.0, 0.0];
    assert_eq!(tossed(|world, tray| _ = world.add_piece(&tray.velocity(UP)).unwrap()), 1);
    assert_eq!(tossed(|world, tray| _ = world.add_mover(&tray.velocity(UP)).unwrap()), 0);
    assert_eq!(tossed(|world, tray| _ = world.add_prop(&tray.velocity(UP)).unwrap()), 0);
    let pushed = |world: &mut World, tray: Body| {
        let id = world.add_piece(&tray).unwrap();
        world.push(id, Vec3::from(UP) * 8000.0, [3.75, 1.0, 4.0]).unwrap();
    };
    assert_eq!(tossed(pushed), 0);
}

#[test]
fn the_deep_heap_erupts_through_the_solver_alone_and_that_changes_nothing() {
    let run =
        |builder: rubble::WorldBuilder| hurry(&mut builder.build(&Scene::builtin("deep-heap").unwrap()).unwrap(), 3.3);
    let (on, off) = (run(World::builder()), run(World::builder().eruptions(Eruptions::Off)));
    assert!(!on.explosions.is_empty() && on.explosions == eruptions(&on) && on.ledger.created == 2000);
    assert_eq!((off.explosions, off.state_hash), (Vec::new(), on.state_hash));

    let mut quiet = Rules::default();
    quiet.max_depenetration_m_s = 0.5;
    assert_eq!(run(World::builder().rules(quiet)).explosions, []);
}
