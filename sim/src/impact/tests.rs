use glam::Vec3;
use rubble_rigid::Motion;

use super::*;
use crate::testing::{Bench, assert_near};

/// What comes of a block of `kg` that the solver has stopped dead on `under`, at a height of 0.3 m.
fn landing(bench: &mut Bench, kg: f32, speed_m_s: f32, under: ShapeKey) -> Outcome {
    let id = bench.block([0.0, 0.8, 0.0], [1.0; 3], kg.into(), Vec3::NEG_Y * speed_m_s);
    bench.rubble.set_motion(bench.row(id), Motion::default());
    bench.touch(id, under, [0.0, 0.3, 0.0], kg * (speed_m_s + crate::GRAVITY_M_S2 * STEP_S));
    let Bench { rubble, structure, supports, rules, contacts } = bench;
    let (graphs, limits) = (&Slots::default(), ImpactLimits { shortest_breaking_m: 1.6, frozen_yield: true });
    let context = ImpactContext { rubble, structure, graphs, supports, rules, loads_structure: true, limits, step: 0 };
    let mut impacts = Impacts::default();
    impacts.run(contacts, &context, &Pool::new(1).unwrap());
    impacts.outcome
}

#[test]
fn a_hit_is_the_momentum_lost_without_the_weight_and_a_set_down_is_none() {
    let outcome = landing(&mut Bench::default(), 100.0, 2.0, ShapeKey::Ground);
    assert_near(outcome.impacts[0].force_n.length(), 100.0 * 2.0 * 60.0, 1e-4);
    assert!(outcome.breaks.is_empty() && outcome.refunds.is_empty());
    assert!(landing(&mut Bench::default(), 10_000.0, 0.2, ShapeKey::Ground).impacts.is_empty());
}

#[test]
fn a_fragment_takes_only_its_crushing_force_from_a_heavy_body() {
    // A 0.3 m cube bears 2.7 MN, which is 45 kN s in a step.
    let onto_cube = |speed_m_s: f32| {
        let mut bench = Bench::default();
        let cube = bench.block([0.0, 0.15, 0.0], [0.3; 3], 65.0, Vec3::ZERO);
        bench.touch(cube, ShapeKey::Ground, [0.0; 3], 10.0);
        bench.weigh();
        bench.freeze(cube);
        landing(&mut bench, 30_000.0, speed_m_s, ShapeKey::Piece(cube))
    };
    assert!(onto_cube(1.4).crushes.is_empty());
    let outcome = onto_cube(2.4);
    assert_eq!(outcome.crushes.len(), 1);
    assert_near(outcome.impacts[0].force_n.length(), 2.7e6, 1e-3);
    assert_near(outcome.refunds[0].1.velocity.y, -(2.4 - 1.5), 1e-3);
}
