use glam::Vec3;
use rubble_jobs::Pool;
use rubble_rigid::Motion;

use super::*;
use crate::ShapeKey;
use crate::testing::Bench;

/// The step in which a cube may first freeze after a second of stillness, while it creeps so far in each.
fn first_still_step(creep_m: f32, is_held: bool) -> Option<u64> {
    let (mut bench, mut settler, pool) = (Bench::default(), Settler::default(), Pool::new(1).unwrap());
    let id = bench.block([0.0, 0.5, 0.0], [1.0; 3], 2400.0, Vec3::ZERO);
    if is_held {
        bench.touch(id, ShapeKey::Ground, [0.0; 3], 400.0);
    }
    (0..300).find(|&step| {
        bench.rubble.center[0].x += creep_m;
        bench.weigh();
        let search = SettleSearch { step, still_steps: Some(60), lodged: false };
        settler.run(&bench.rubble, &bench.supports, search, &bench.rules, &pool);
        settler.next_still(&bench.structure, &bench.rubble, &mut bench.supports, &bench.rules) == Some(id)
    })
}

#[test]
fn a_piece_may_freeze_once_it_has_been_held_within_a_centimetre_for_the_time() {
    assert_eq!(first_still_step(0.0, true), Some(60));
    assert_eq!(first_still_step(0.009 / 60.0, true), Some(60));
    assert_eq!(first_still_step(0.011 / 60.0, true), None);
    assert_eq!(first_still_step(0.0, false), None);
}

#[test]
fn a_piece_that_gains_speed_is_never_damped() {
    let mut bench = Bench::default();
    bench.block([0.0, 0.5, 0.0], [1.0; 3], 2400.0, Vec3::X * 0.1);
    (bench.rubble.backed[0], bench.rubble.calm_steps[0]) = (true, 50);
    let mut damped = |speed_m_s: f32| {
        bench.rubble.set_motion(0, Motion { velocity: Vec3::X * speed_m_s, spin: Vec3::ZERO });
        damped_motion(&bench.rubble, 0).map(|motion| motion.velocity.x)
    };
    assert_eq!([damped(0.11), damped(0.08)], [None, Some(0.04)]);
}

#[test]
fn a_loose_piece_releases_the_frozen_ones_on_it_when_it_has_moved_three_centimetres() {
    let (mut bench, mut settler, pool) = (Bench::default(), Settler::default(), Pool::new(1).unwrap());
    let [lower, upper] = [0.5, 1.5].map(|y| bench.block([0.0, y, 0.0], [1.0; 3], 100.0, Vec3::ZERO));
    bench.touch(lower, ShapeKey::Ground, [0.0; 3], 30.0);
    bench.touch(upper, ShapeKey::Piece(lower), [0.0, 1.0, 0.0], 15.0);
    bench.weigh();
    bench.freeze(upper);
    let releases = [0.02, 0.04].map(|x| {
        let (row, mut changes) = (bench.row(lower), Vec::new());
        bench.rubble.center[row].x = x;
        let search = SettleSearch { step: 1, still_steps: None, lodged: false };
        settler.run(&bench.rubble, &bench.supports, search, &bench.rules, &pool);
        settler.release_shifted(&mut changes);
        changes.len()
    });
    assert_eq!(releases, [0, 1]);
}

#[test]
fn a_piece_that_rocks_on_the_spot_for_ten_seconds_may_freeze_and_one_that_creeps_may_not() {
    for (creep_m, expected) in [(0.0, Some(600)), (0.001, None)] {
        let (mut bench, mut settler, pool) = (Bench::default(), Settler::default(), Pool::new(1).unwrap());
        let id = bench.block([0.0, 0.5, 0.0], [1.0; 3], 2400.0, Vec3::ZERO);
        bench.touch(id, ShapeKey::Ground, [0.0; 3], 400.0);
        bench.rubble.calm_steps[0] = 10;
        let frozen = (0..1200).find(|&step| {
            bench.rubble.last_pose[0].position = bench.rubble.center[0];
            bench.rubble.center[0].x = 0.02 * (step as f32 / 10.0).sin() + creep_m * step as f32;
            bench.weigh();
            let search = SettleSearch { step, still_steps: Some(60), lodged: true };
            settler.run(&bench.rubble, &bench.supports, search, &bench.rules, &pool);
            assert_eq!(settler.waiting(), 0);
            settler.next_lodged(&bench.structure, &bench.rubble, &mut bench.supports) == Some(id)
        });
        assert_eq!(frozen, expected);
    }
}
