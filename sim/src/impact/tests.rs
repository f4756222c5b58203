use glam::Vec3;
use rubble_jobs::Pool;
use rubble_rigid::{ContactPoint, Manifold, Touch};

use super::*;
use crate::testing::{Bench, assert_near};
use crate::{GRAVITY_M_S2, STEP_S, ShapeKey};

/// What comes of a block of `kg` that lands on `under`, at a height of 0.3 m, and the impulse that it is let have.
fn landing(bench: &mut Bench, kg: f32, speed_m_s: f32, under: ShapeKey) -> (Outcome, f32) {
    let id = bench.block([0.0, 0.8, 0.0], [1.0; 3], kg.into(), Vec3::NEG_Y * speed_m_s);
    bench.touch(id, under, [0.0, 0.3, 0.0], kg * (speed_m_s + GRAVITY_M_S2 * STEP_S));
    let Bench { rubble, structure, supports, rules, contacts } = bench;
    let (poses, motions, locals) = (&rubble.pose, &rubble.motion, &LocalModels::default());
    let context = ImpactContext { rubble, poses, motions, structure, locals, rules, loads_structure: true, step: 0 };
    let (caps, contact) = (Caps::default(), &mut contacts[0]);
    let (position, normal) = (contact.point, contact.normal);
    let points = &mut [ContactPoint { position, normal, separation_m: 0.0, max_impulse_n_s: f32::MAX }];
    let sweep = &|_, _, _| Some(Touch { distance_m: 0.0, point: position, normal });
    caps.modify(Manifold { tags: contact.tags, points, sweep }, &context);
    contact.impulse_n_s = contact.impulse_n_s.min(points[0].max_impulse_n_s);
    let mut impacts = Impacts::default();
    impacts.run(contacts, &caps, supports, &context, &Pool::new(1).unwrap());
    (impacts.outcome, contacts[0].impulse_n_s)
}

#[test]
fn a_hit_is_the_momentum_lost_without_the_weight_and_a_set_down_is_none() {
    let (outcome, _) = landing(&mut Bench::default(), 100.0, 2.0, ShapeKey::Ground);
    assert_near(outcome.impacts[0].force_n.length(), 100.0 * 2.0 * 60.0, 1e-4);
    assert!(outcome.breaks.is_empty());
    assert!(landing(&mut Bench::default(), 10_000.0, 0.2, ShapeKey::Ground).0.impacts.is_empty());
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
    assert!(onto_cube(1.3).0.crushes.is_empty());
    let (outcome, impulse_n_s) = onto_cube(2.4);
    assert_eq!(outcome.crushes.len(), 1);
    assert_near(impulse_n_s, 45_000.0, 0.12);
}
