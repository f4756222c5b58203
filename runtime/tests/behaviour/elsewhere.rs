//! What is busy in one place changes no outcome in another.

use fastrand::Rng;
use rubble::{Body, Building, Object, State, Tier, Vec3, World};

use crate::support::*;

const FAR_M: f32 = 1000.0;

/// Sets up one of four small events by the seed, and has it happen at 2.5 s. A falling ram starts `nudge_m` aside.
fn small_event(run: &mut Run, seed: u64, nudge_m: f32) {
    let random = &mut Rng::with_seed(seed);
    let house = Building::frame([2, 1], [between(random, 4.0, 6.0); 2], 2, 3.0).design_utilization(0.35);
    let ram = Body::cuboid([1.0; 3]).breakable(false).mass_kg(between(random, 2000.0, 6000.0));
    if seed % 4 < 2 {
        run.0.add_building(&house).unwrap();
    } else {
        let light = Body::cuboid([0.6; 3]).at([0.0, 0.3, 0.0]).mass_kg(between(random, 10.0, 80.0)).breakable(false);
        if seed % 4 == 2 { run.0.add_piece(&light) } else { run.0.add_prop(&light) }.unwrap();
    }
    run.to(2.5);
    match seed % 4 {
        0 => run.0.damage([0.0, 1.5, 2.0], 0.5 + between(random, 6.0, 7.0), 1.0),
        1 => run
            .0
            .add_piece(&ram.at([2.0 + nudge_m, 8.0, 2.0]).velocity([0.0, -between(random, 8.0, 15.0), 0.0]))
            .map(drop),
        _ => run.0.add_prop(&ram.at([-2.0, 0.51, 0.0]).velocity([between(random, 8.0, 15.0), 0.0, 0.0])).map(drop),
    }
    .unwrap();
}

/// How many members stand near the origin, and where the centre of mass of all that is there lies.
fn near_origin(world: &World) -> (usize, Vec3) {
    let near: Vec<Object> = world.objects().into_iter().filter(|object| object.position.x < FAR_M / 2.0).collect();
    let moment: Vec3 = near.iter().map(|object| object.position * object.mass_kg).sum();
    let standing = near.iter().filter(|object| object.state == State::Standing).count();
    (standing, moment / near.iter().map(|object| object.mass_kg).sum::<f32>())
}

#[test]
fn a_random_small_event_ends_alike_with_and_without_a_large_collapse_far_away() {
    let office = Building::frame([4, 3], [6.0; 2], 10, 3.5).design_utilization(0.35).at([FAR_M, 0.0, 0.0]);
    let outcome = |seed: u64, collapses: bool, nudge_m: f32| {
        let mut run = Run::with("", one_thread().tier(Tier::LOW).seed(seed));
        run.0.add_building(&office).unwrap();
        for column in (0..20).filter(|_| collapses) {
            run.0.charge([FAR_M + 6.0 * (column / 4) as f32, 1.5, 6.0 * (column % 4) as f32], 1.0, 5.0, 0.5).unwrap();
        }
        small_event(&mut run, seed, nudge_m);
        let before = near_origin(&run.0);
        let awake_steps = run.0.report().pieces.awake_steps;
        let awake = (hurry(&mut run.0, 3.5).pieces.awake_steps - awake_steps) / 60;
        assert_eq!(awake > u64::from(Tier::LOW.awake_pieces), collapses, "seed {seed}: {awake} awake");
        let soon = near_origin(&run.0);
        hurry(&mut run.0, 6.0);
        [before, soon, near_origin(&run.0)]
    };
    for seed in 0..8 {
        let [quiet, busy] = [false, true].map(|collapses| outcome(seed, collapses, 0.0));
        assert!(quiet[2].0 < quiet[0].0 || quiet[2].1.distance(quiet[0].1) > 3.0, "seed {seed}: nothing happened");
        let is_near = |at: usize| quiet[at].1.distance(busy[at].1) < 0.5;
        // Rubble may or may not knock the six columns' stumps over.
        let ends_alike = seed % 4 == 1 || (is_near(2) && quiet[2].0.abs_diff(busy[2].0) <= 6);
        assert!(is_near(0) && is_near(1) && ends_alike, "seed {seed}: {quiet:?} alone, {busy:?} with it");
    }
    // A tenth of a millimetre decides whether a rammed frame stands or falls in the end, and so does the solver's
    // rounding in a fuller scene. So it is the mean of many such ends that must agree.
    let [quiet_m, busy_m] = [false, true].map(|collapses| {
        let height_m = |run: u8| outcome(1 + 4 * u64::from(run % 4), collapses, 1e-4 * f32::from(run / 4))[2].1.y;
        (0..32).map(height_m).sum::<f32>() / 32.0
    });
    // The ends scatter by 0.9 m, so this is three standard errors of the difference.
    assert_within(busy_m, quiet_m, 0.67);
}

#[test]
fn forty_houses_that_are_cut_at_once_fall_as_fast_as_one() {
    let times_s = |houses: u8| {
        let mut run = Run::with("", one_thread().tier(Tier::LOW));
        for at in (0..houses).map(|house| Vec3::new(f32::from(house % 8), 0.0, f32::from(house / 8)) * 20.0) {
            run.0.add_building(&Building::frame([1, 1], [6.0; 2], 4, 3.5).design_utilization(0.35).at(at)).unwrap();
            for foot in [[0.0, 0.0], [0.0, 6.0], [6.0, 0.0], [6.0, 6.0]] {
                run.0.charge(at + Vec3::new(foot[0], 1.5, foot[1]), 1.0, 5.0, 0.0).unwrap();
            }
        }
        run.0.step().unwrap();
        [5.0, 3.0, 1.5].map(|height_m| {
            while run.0.report().pieces.center_of_mass[1] > height_m && run.0.seconds() < 5.0 {
                run.0.step().unwrap();
            }
            run.0.seconds()
        })
    };
    let (many, one) = (times_s(40), times_s(1));
    assert!(
        many.iter().zip(one).all(|(many, one)| one < 3.0 && (many / one - 1.0).abs() < 0.15),
        "{many:?} and {one:?}"
    );
}

#[test]
fn the_safety_limit_retires_only_what_nothing_rests_on() {
    let mut run = Run::with("", one_thread().setting("live_pieces", 200.0).unwrap());
    let slabs = (0..200_u8).map(|at| [f32::from(at % 5), 0.15 + 0.3 * f32::from(at / 25), f32::from(at / 5 % 5)]);
    slabs.for_each(|center| _ = run.0.add_piece(&Body::cuboid([0.9, 0.3, 0.9]).at(center)).unwrap());
    assert_eq!(run.to(8.0).pieces.frozen, 200);
    (0..60_u8)
        .for_each(|at| _ = run.0.add_piece(&Body::cuboid([0.2; 3]).at([50.0 + f32::from(at), 0.1, 0.0])).unwrap());
    let thawed = run.0.report().pieces.thawed;
    let report = run.to(12.0);
    assert_eq!((report.ledger.live, report.ledger.retired, report.pieces.thawed), (200, 60, thawed));
}
