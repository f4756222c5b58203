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
            // PhysX pushes it out of a fragment by moving it, which its velocity does not show.
            assert!((1.1 * fastest..0.85 * slowest).contains(&moved_m_s), "seed {seed}: {moved_m_s} m/s, {now:?}");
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

/// Steps until a body has met something, and gives the speed along `way` that this left it. It moves as it reports
/// meanwhile, and for a few steps more.
fn speed_after_hit_m_s(run: &mut Run, id: rubble::ObjectId, way: Vec3) -> f32 {
    let (mut now, mut speeds_m_s) = (run.0.object(id).unwrap(), Vec::new());
    while speeds_m_s.len() < 4 {
        run.0.step().unwrap();
        let before = std::mem::replace(&mut now, run.0.object(id).unwrap());
        let [moved_m_s, first_m_s, last_m_s] =
            [(now.position - before.position) * 60.0, before.velocity, now.velocity].map(|motion| motion.dot(way));
        let reported = first_m_s.min(last_m_s) - 0.4..first_m_s.max(last_m_s) + 0.4;
        assert!(moved_m_s > 0.0 && reported.contains(&moved_m_s), "it moved at {moved_m_s} m/s, not {reported:?}");
        let is_hit = last_m_s < first_m_s - way.y * G / 60.0 - 0.03;
        speeds_m_s.extend((is_hit || !speeds_m_s.is_empty()).then_some(last_m_s));
    }
    speeds_m_s[0]
}

#[test]
fn a_body_goes_on_with_a_platform_whose_posts_it_breaks() {
    for (seed, tier) in (0..9).zip(Tier::ALL.into_iter().cycle()) {
        let random = &mut Rng::with_seed(seed);
        let post =
            |[x, z]: [f32; 2]| format!("{{ center = [{x}, 2, {z}], size = [0.15, 4, 0.15], material = \"brick\" }},");
        let posts: String = [[-0.9, -0.9], [-0.9, 0.9], [0.9, -0.9], [0.9, 0.9]].map(post).concat();
        let deck = "{ center = [0, 4.15, 0], size = [2, 0.3, 2], material = \"steel\" }";
        let mut run = Run::with(&format!("[[building]]\nmember = [{posts}{deck}]"), one_thread().tier(tier));
        let (kg, speed_m_s) = (between(random, 10e3, 25e3), between(random, 4.0, 6.0));
        let start = [between(random, -0.1, 0.1), 5.2, between(random, -0.1, 0.1)];
        let body = Body::cuboid([1.5; 3]).at(start).mass_kg(kg).velocity([0.0, -speed_m_s, 0.0]).breakable(false);
        let id = run.0.add_piece(&body).unwrap();
        // The deck has 9.4 t, and the posts can take under 20 kN s.
        let shared_m_s = (kg * speed_m_s - 20e3) / (kg + 9_420.0);
        let after_m_s = speed_after_hit_m_s(&mut run, id, Vec3::NEG_Y);
        assert!((0.9 * shared_m_s..speed_m_s).contains(&after_m_s), "seed {seed}: {after_m_s} for {shared_m_s}");
    }
}

#[test]
fn a_body_shares_its_momentum_with_the_block_that_it_knocks_off_a_mast() {
    // A mast of five lengths is weakest at its foot, which is far from the hit.
    for (lengths, kg) in [(1, 1_000.0), (1, 8_000.0), (5, 3_000.0)] {
        let length_m = 5.0 / lengths as f32;
        let length = |at: u8| {
            format!("{{ center = [0, {}, 0], size = [0.2, {length_m}, 0.2] }},", (f32::from(at) + 0.5) * length_m)
        };
        let mast: String = (0..lengths).map(length).collect();
        let mut run = Run::new(&format!("[[building]]\nmember = [{mast}{{ center = [0, 5.5, 0], size = [1, 1, 1] }}]"));
        let body = Body::cuboid([0.6; 3]).at([-1.0, 5.5, 0.0]).mass_kg(kg).velocity([2.0, 0.0, 0.0]).breakable(false);
        let id = run.0.add_piece(&body).unwrap();
        let after_m_s = speed_after_hit_m_s(&mut run, id, Vec3::X);
        assert_near(after_m_s, 2.0 * kg / (kg + 2_450.0), 0.15);
        assert_near(momentum_n_s(&run.0).x, 2.0 * kg, 0.08);
    }
}

#[test]
fn a_floor_that_is_near_its_limit_takes_only_what_it_has_to_spare() {
    for speed_m_s in [0.4, 0.5, 0.7, 1.0] {
        let mut run = Run::new(&TABLE.replace("member =", "design_utilization = 0.9\nmember ="));
        let body = Body::cuboid([0.8; 3]).at([0.0, 3.652, 0.0]).mass_kg(1_500.0).breakable(false);
        let id = run.0.add_piece(&body.velocity([0.0, -speed_m_s, 0.0])).unwrap();
        let after_m_s = speed_after_hit_m_s(&mut run, id, Vec3::NEG_Y);
        assert!(after_m_s > 0.5 * speed_m_s && run.0.report().members.detached > 0, "{after_m_s} of {speed_m_s}");
    }
}
