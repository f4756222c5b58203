//! Momentum and energy through breaks, over seeded random ones.

use fastrand::Rng;
use rubble::{Body, Event, Tier, Vec3, World};

use crate::support::*;

fn momentum_n_s(world: &World) -> Vec3 {
    world.objects().iter().map(|object| object.velocity * object.mass_kg).sum()
}

#[test]
fn pieces_that_break_each_other_in_flight_keep_their_momentum_and_gain_no_energy() {
    let mut unbroken = 0;
    for seed in 0..24 {
        let random = &mut Rng::with_seed(seed);
        let mut run = Run::with("", one_thread().seed(seed).tier(Tier::ALL[seed as usize % 3]));
        let plate = Body::cuboid([between(random, 0.1, 0.4), between(random, 2.0, 5.0), between(random, 2.0, 5.0)]);
        let ram = Body::cuboid([between(random, 0.8, 2.0); 3]).breakable(random.bool());
        let start = [-3.0, 100.0 + between(random, -0.8, 0.8), between(random, -0.8, 0.8)];
        run.0.add_piece(&plate.at([0.0, 100.0, 0.0]).material(["concrete", "brick"][random.usize(..2)])).unwrap();
        run.0.add_piece(&ram.at(start).velocity([between(random, 25.0, 60.0), 0.0, 0.0])).unwrap();
        let (before_n_s, before_j) = (momentum_n_s(&run.0), energy_j(&run.0));
        let (mut dust_n_s, mut breaks) = (Vec3::ZERO, 0);
        for _ in 0..30 {
            run.0.step().unwrap();
            for event in run.0.events() {
                if let Event::Dust { velocity, mass_kg, .. } = *event {
                    (dust_n_s, breaks) = (dust_n_s + velocity * mass_kg, breaks + 1);
                }
            }
            let off = (momentum_n_s(&run.0) + dust_n_s - before_n_s).with_y(0.0).length() / before_n_s.x;
            assert!(off < 0.02, "seed {seed}: the momentum is off by {off}");
            assert!(energy_j(&run.0) < 1.0001 * before_j, "seed {seed}");
        }
        unbroken += u32::from(breaks == 0);
    }
    assert!(unbroken <= 4, "{unbroken} plates were only pushed");
}

#[test]
fn a_body_that_goes_through_floors_moves_as_it_reports_and_loses_no_less_than_its_hits_say() {
    for seed in 0..12 {
        let random = &mut Rng::with_seed(seed);
        let mut run = Run::with(OFFICE, one_thread().seed(seed).tier(Tier::ALL[seed as usize % 3]));
        let (kg, speed_m_s) = (between(random, 20_000.0, 60_000.0), between(random, 6.0, 25.0));
        let start = Vec3::new(between(random, 2.5, 3.5), 8.5, between(random, 2.5, 3.5));
        let body = Body::cuboid([1.5; 3]).at(start).mass_kg(kg).velocity([0.0, -speed_m_s, 0.0]).breakable(false);
        let id = run.0.add_piece(&body).unwrap();
        let (mut now, mut hits_n_s, mut lost_n_s, mut reported_m) = (run.0.object(id).unwrap(), 0.0, 0.0, 0.0);
        while now.position.y > 2.0 {
            run.0.step().unwrap();
            let before = std::mem::replace(&mut now, run.0.object(id).unwrap());
            let [slowest, fastest] = [f32::max, f32::min].map(|pick| pick(before.velocity.y, now.velocity.y));
            let moved_m_s = (now.position.y - before.position.y) * 60.0;
            assert!((1.1 * fastest..0.9 * slowest).contains(&moved_m_s), "seed {seed}: {moved_m_s} m/s, {now:?}");
            reported_m += (before.velocity.y + now.velocity.y) / 120.0;
            // In some steps friction turns its spin into more speed.
            lost_n_s += kg * (now.velocity.y - before.velocity.y + G / 60.0).max(0.0);
            assert!(now.velocity.y < -0.5 * speed_m_s, "seed {seed}: a floor held it up");
            for event in run.0.events() {
                if let Event::Impact { object, other, force_n, .. } = *event {
                    hits_n_s += force_n.y / 60.0 * (f32::from(object == id) - f32::from(other == Some(id)));
                }
            }
        }

        assert!(lost_n_s > 0.0 && run.0.report().members.detached >= 2, "seed {seed}");
        assert_near(now.position.y - start.y, reported_m, 0.02);
        // The rest goes into the fragments that it pushes ahead of it, which is no hit.
        assert!((0.4..1.02).contains(&(hits_n_s / lost_n_s)), "seed {seed}: {hits_n_s} of {lost_n_s} N s");
    }
}
