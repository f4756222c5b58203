//! Bullets and shells.

use rubble::{Body, Building, Event, Projectile, Replay, Vec3, World};

use crate::holes::{is_open, standing_share, wall};
use crate::support::*;

fn bullet(x: f32, y: f32) -> Projectile {
    Projectile::new([x, y, 10.0], [0.0, 0.0, -840.0]).reach_m(20.0)
}

/// How far it gets, and the speed that it has left.
fn shoot(world: &mut World, projectile: Projectile) -> (f32, f32) {
    world.fire(&projectile.tag(7)).and(world.step()).and(world.validate()).unwrap();
    let shot = world.events().iter().find_map(|event| match *event {
        Event::Shot { tag: 7, distance_m, speed_m_s, .. } => Some((distance_m, speed_m_s)),
        _ => None,
    });
    shot.unwrap()
}

#[test]
fn a_bullet_goes_as_deep_as_poncelets_law_says_and_on_through_what_is_thinner() {
    for (material, kg_m3, compressive_pa) in
        [("concrete", 2400.0, 30e6), ("steel", 7850.0, 355e6), ("timber", 420.0, 21e6_f32)]
    {
        let area_m2 = std::f32::consts::PI * 0.00381 * 0.00381;
        let depth_m = 0.0095 / (kg_m3 * area_m2) * (kg_m3 * 840.0 * 840.0 / (20.0 * compressive_pa)).ln_1p();
        let (distance_m, speed_m_s) = shoot(&mut wall([4.0, 3.0, 0.5], material).0, bullet(0.0, 1.0));
        assert_near(distance_m - 9.75, depth_m, 0.02);
        assert_eq!(speed_m_s, 0.0);
        let mut thin = wall([4.0, 3.0, 0.8 * depth_m], material);
        let (distance_m, speed_m_s) = shoot(&mut thin.0, bullet(0.0, 1.0));
        assert!(distance_m == 20.0 && (200.0..450.0).contains(&speed_m_s), "{material}: {speed_m_s}");
        assert!(matches!(thin.0.events(), [Event::Chip { pierced: true, normal: Vec3::Z, .. }, Event::Shot { .. }]));
    }
}

#[test]
fn bullets_chip_then_pierce_then_make_a_hole_where_they_hit() {
    let mut run = wall([9.0, 2.8, 0.3], "brick");
    let (mut first_through, mut count) = (None, 0);
    while !is_open(&run.0, Vec3::new(3.0, 1.4, 0.0), Vec3::Z) {
        count += 1;
        first_through = first_through.or((shoot(&mut run.0, bullet(3.0, 1.4)).1 > 0.0).then_some(count));
        assert!(count < 200);
    }
    assert!((5..count).contains(&first_through.unwrap()) && count > 40, "{first_through:?} and {count}");
    assert_in_balance(&run.to(8.0));
    assert!(standing_share(&run.0) > 0.99);
    // As many that are spread over the wall make none.
    let mut run = wall([9.0, 2.8, 0.3], "brick");
    (0..count)
        .for_each(|shot| _ = shoot(&mut run.0, bullet(0.4 * (shot % 20) as f32 - 4.0, 0.3 + 0.4 * (shot / 20) as f32)));
    assert_eq!(standing_share(&run.0), 1.0);
}

#[test]
fn a_shot_pane_leaves_its_frame_in_shards() {
    let brick = |size: [f32; 3], at: [f32; 3]| Body::cuboid(size).at(at).material("brick");
    let parts = [
        brick([2.0, 2.8, 0.3], [-1.5, 1.4, 0.0]),
        brick([2.0, 2.8, 0.3], [1.5, 1.4, 0.0]),
        brick([1.0, 0.9, 0.3], [0.0, 0.45, 0.0]),
        brick([1.0, 0.6, 0.3], [0.0, 2.5, 0.0]),
        Body::cuboid([1.0, 1.3, 0.01]).at([0.0, 1.55, 0.0]).material("glass"),
    ];
    // Near a corner, many of the wedges are dust.
    for (x, y, fewest) in [(0.0, 1.55, 20), (0.45, 1.0, 12), (-0.2, 2.0, 15)] {
        let mut run = Run::new("");
        run.0.add_building(&parts.iter().cloned().fold(Building::new(), Building::member)).unwrap();
        shoot(&mut run.0, bullet(x, y));
        let report = run.to(6.0);
        assert!(report.ledger.created >= fewest && report.members.standing == 4, "{:?}", report.ledger);
        assert!(report.pieces.top_m < 1.1 && report.pieces.loose == 0, "{:?}", report.pieces);
    }
}

#[test]
fn a_post_weakens_as_it_is_shot_through_and_rubble_is_pushed_and_shot_smaller() {
    let mut run = wall([0.2, 3.0, 0.2], "timber");
    let post = run.0.find("wall").unwrap();
    let damages = (0..300).map_while(|_| {
        shoot(&mut run.0, bullet(0.0, 1.0));
        run.0.member_loads(post).ok().map(|loads| loads.damage)
    });
    let damages: Vec<f32> = damages.collect();
    assert!(damages.is_sorted() && (10..300).contains(&damages.len()) && damages.last() > Some(&0.3), "{damages:?}");

    let mut run = Run::new("");
    let lump = run.0.add_piece(&Body::cuboid([0.4; 3]).at([0.0, 50.0, 0.0])).unwrap();
    shoot(&mut run.0, bullet(0.0, 50.0));
    assert_near(run.0.object(lump).unwrap().velocity.z, -0.0095 * 840.0 / 153.6, 0.01);
    let shell = Projectile::new([0.0, 50.0, 10.0], [0.0, 0.0, -900.0]).mass_kg(2.0).caliber_m(0.05);
    shoot(&mut run.0, shell);
    assert!(run.0.object(lump).is_err() && run.0.ledger().live > 1);
}

#[test]
fn a_bullet_leaves_whoever_fires_it_and_stops_at_fixtures_and_the_ground() {
    let mut run = Run::new("");
    run.0.add_mover(&Body::capsule(0.3, 1.8).at([0.0, 1.0, 10.0])).unwrap();
    run.0.add_mover(&Body::capsule(0.3, 1.8).at([0.0, 1.0, 0.0])).unwrap();
    assert_near(shoot(&mut run.0, bullet(0.0, 1.0)).0, 9.7, 1e-3);
    assert_near(shoot(&mut run.0, Projectile::new([5.0, 2.0, 0.0], [0.0, -100.0, 0.0])).0, 2.0, 1e-3);
    for (bad, word) in [
        (Projectile::new(Vec3::Y, Vec3::ZERO), "velocity"),
        (bullet(0.0, 1.0).mass_kg(f32::NAN), "mass_kg"),
        (bullet(0.0, 1.0).caliber_m(0.0), "caliber_m"),
    ] {
        let error = run.0.fire(&bad).unwrap_err();
        assert!(error.is_bad_input() && error.to_string().contains(word), "{error}");
    }
}

#[test]
fn a_scenes_bursts_and_their_craters_are_saved_and_replayed() {
    let body = format!(
        "projectile = [{{ origin = [9, 1.5, 0], velocity = [-840, 0, 0], count = 400, over_s = 2, spread_deg = 0.5 }}]\n\
         damage = [{{ at_s = 1.5, center = [-2.85, 1, 0], reach_m = 0.1, share = 0.25 }}]\n{TABLE}"
    );
    let mut run = Run::with(&body, one_thread().record(true));
    assert_eq!(run.to(1.0).members.detached, 0);
    let mut loaded = Run(one_thread().threads(3).load_bytes(&run.0.save_bytes().unwrap()).unwrap());
    let [own, other] = [run.to(3.0), loaded.to(3.0)];
    assert!(own.members.first_detach_s.is_some() && own.members.first_detach_s == other.members.first_detach_s);
    assert!(is_open(&run.0, Vec3::new(2.85, 1.5, 0.0), Vec3::X) && own.loads("left").damage == 0.25);
    let replay = Replay::from_bytes(&run.0.replay().unwrap().to_bytes().unwrap()).unwrap();
    let mut playback = one_thread().threads(2).play(&replay).unwrap();
    while playback.step().unwrap() {}
    assert_eq!(playback.world().state_hash(), run.0.state_hash());
}
