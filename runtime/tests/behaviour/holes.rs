//! Holes in walls and slabs, and cover.

use fastrand::Rng;
use rubble::{Body, Building, Kind, Object, Quat, State, Tier, Vec3, World};

use crate::support::*;

pub fn wall(size: [f32; 3], material: &str) -> Run {
    let mut run = Run::new("");
    let body = Body::cuboid(size).at([0.0, size[1] / 2.0, 0.0]).material(material).named("wall");
    run.0.add_building(&Building::new().member(body)).unwrap();
    run
}

pub fn is_open(world: &World, point: Vec3, normal: Vec3) -> bool {
    world.raycast(point + normal * 0.4, -normal, 0.8, |object| object.kind == Kind::Member).unwrap().is_none()
}

pub fn standing_share(world: &World) -> f64 {
    let mass = world.report().mass_kg;
    mass.standing / mass.created
}

fn members(world: &World) -> Vec<Object> {
    world.objects().into_iter().filter(|object| object.kind == Kind::Member).collect()
}

#[test]
fn a_rocket_cuts_a_hole_of_about_its_reach_and_the_rest_stands_with_true_loads() {
    for seed in 0..24 {
        let random = &mut Rng::with_seed(seed);
        let size = Vec3::new(between(random, 6.0, 12.0), between(random, 2.8, 4.0), between(random, 0.15, 0.3));
        let (turn, reach_m) = (Quat::from_rotation_y(between(random, 0.0, 6.0)), between(random, 0.4, 0.8));
        let mut run = Run::with("", one_thread().seed(seed).tier(Tier::ALL[seed as usize % 3]));
        let body = Body::cuboid(size).at(Vec3::Y * size.y / 2.0).rotated(turn);
        run.0.add_building(&Building::new().member(body.material(["brick", "concrete"][seed as usize % 2]))).unwrap();
        let (center, normal) = (turn * Vec3::new(between(random, -2.0, 2.0), 1.4, 0.0), turn * Vec3::Z);
        if seed % 4 < 2 {
            run.0.blast(center + normal * (size.z / 2.0 + 0.05), reach_m, 60.0).unwrap();
        } else {
            run.0.charge(center, reach_m, 20.0, 0.0).unwrap();
        }
        let report = run.to(9.0);
        for way in (0..12_u8).map(|hour| turn * Quat::from_rotation_z(f32::from(hour) * 0.524) * Vec3::X) {
            assert!(is_open(&run.0, center + way * 0.35 * reach_m, normal), "seed {seed}");
            assert!(!is_open(&run.0, center + way * 1.6 * reach_m, normal), "seed {seed}");
        }
        let hole_m2 = (1.0 - standing_share(&run.0)) * f64::from(size.x * size.y);
        assert!((1.2..3.5).contains(&(hole_m2 as f32 / reach_m.powi(2))), "seed {seed}: {hole_m2} m² for {reach_m} m");
        assert!(report.ledger.live >= 4 && report.pieces.loose == 0, "seed {seed}: {:?}", report.pieces);
        assert_in_balance(&report);
    }
}

#[test]
fn the_loads_round_holes_are_those_of_a_fresh_solution() {
    let house = || {
        let mut world = one_thread().weight(false).empty().unwrap();
        world
            .add_building(
                &Building::from_gltf(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/house.glb"))
                    .unwrap()
                    .map_material("M_Brick_Red", "concrete"),
            )
            .unwrap();
        world
    };
    let frame = || {
        let frame = "frame = { bays = [3, 3], bay_m = [6, 6], storeys = 5, storey_m = 3.5, walls = true }";
        Run::with(&format!("[[building]]\n{frame}"), one_thread().weight(false)).0
    };
    for (seed, mut world) in (0..).zip([house(), frame()]) {
        let (random, built) = (&mut Rng::with_seed(seed), world.report().members.total);
        for _ in 0..8 {
            let plates: Vec<_> = members(&world).into_iter().filter(|member| member.mass_kg > 4_000.0).collect();
            world.charge(random.choice(plates).unwrap().position, 0.3, 2.0, 0.0).unwrap();
            (0..random.u32(1..12)).for_each(|_| world.step().and(world.validate()).unwrap());
        }
        let until_s = world.seconds() + 4.0;
        let report = hurry(&mut world, until_s);
        assert!(report.members.total > built + 20 && standing_share(&world) > 0.8, "{:?}", report.members);
        assert_in_balance(&report);
        let loaded = one_thread().load_bytes(&world.save_bytes().unwrap()).unwrap();
        assert_eq!(loaded.state_hash(), world.state_hash());
        for id in members(&world).into_iter().map(|member| member.id) {
            let [own, fresh] = [&world, &loaded].map(|world| world.member_loads(id).unwrap().utilization);
            assert_within(own, fresh, 0.002);
        }
    }
}

#[test]
fn holes_add_up_and_what_they_cut_free_falls() {
    let mut run = wall([6.0, 4.0, 0.25], "concrete");
    for (index, x) in (0..9_u8).map(|at| (at, 0.75 * f32::from(at) - 3.0)) {
        assert!(standing_share(&run.0) > 0.6 || index > 6, "after {index}");
        run.0.charge([x, 1.0, 0.0], 0.55, 10.0, 0.0).unwrap();
        run.to(0.5 * f64::from(index + 1));
    }
    run.to(8.0);
    let standing = members(&run.0).into_iter().filter(|member| member.state == State::Standing);
    assert!(standing.map(|member| member.position.y).fold(0.0, f32::max) < 1.5 && standing_share(&run.0) > 0.05);
}

#[test]
fn a_slab_is_holed_where_it_stands_and_where_it_has_fallen() {
    let mut run = Run::new(TABLE);
    run.0.charge([0.5, 3.3, 0.3], 0.6, 10.0, 0.0).unwrap();
    assert_in_balance(&run.to(4.0));
    assert!(is_open(&run.0, Vec3::new(0.5, 3.1, 0.3), Vec3::Y) && standing_share(&run.0) > 0.95);
    // Its name now stands for what is left of it.
    let slab = run.0.find_all("slab");
    let kg: f32 = slab.iter().filter_map(|&id| run.0.object(id).ok()).map(|part| part.mass_kg).sum();
    assert!((0.9..0.99).contains(&(kg / 14_400.0)), "{kg}");

    let mut run = Run::new(&TABLE.replace("member =", "origin = [0, 0.03, 0]\nmember ="));
    run.to(4.0);
    assert!(members(&run.0).iter().all(|member| member.state == State::Frozen));
    run.0.charge([0.5, 3.3, 0.3], 0.6, 1.0, 0.0).unwrap();
    run.to(9.0);
    assert!(is_open(&run.0, Vec3::new(0.5, 3.1, 0.3), Vec3::Y) && !is_open(&run.0, Vec3::new(-1.0, 3.1, 0.3), Vec3::Y));

    let mut run = Run::new("piece = [{ center = [0, 0.1, 0], size = [5, 0.2, 4] }]");
    run.0.blast([0.5, 0.3, 0.3], 0.8, 40.0).unwrap();
    assert!(run.to(0.1).ledger.live > 3);
}

#[test]
fn a_fast_body_punches_a_hole_of_its_own_size_and_a_slow_one_breaks_the_whole_slab() {
    let dropped = |kg: f32, speed_m_s: f32| {
        let piece = block("b", [0.6, 3.8, 0.2], [0.7; 3], kg, &format!("velocity = [0, {}, 0]", -speed_m_s));
        let mut run = Run::new(&format!("piece = [{piece}]{TABLE}"));
        assert!(run.to(4.0).center("b").y < 2.0);
        run.0
    };
    let punched = dropped(1_500.0, 25.0);
    assert!(is_open(&punched, Vec3::new(0.6, 3.1, 0.2), Vec3::Y) && standing_share(&punched) > 0.9);
    assert!(standing_share(&dropped(10_000.0, 4.0)) < 0.6);
}

#[test]
fn removing_a_holed_member_by_its_name_takes_what_is_left_of_it() {
    let body = "charge = [{ center = [0, 3.3, 0], reach_m = 0.5 }]\nremove = [{ at_s = 1, name = \"slab\" }]";
    let mut run = Run::new(&format!("{body}\n{TABLE}"));
    assert!(run.to(0.9).members.standing > 5);
    assert_eq!(run.to(1.1).members.standing, 2);
}

#[test]
fn cover_weakens_a_blast_by_its_mass() {
    let damage = |cover: Option<Body>, is_obstacle: bool| {
        let mut run = wall([2.0, 2.5, 0.1], "brick");
        let crate_ = run.0.add_prop(&Body::cuboid([0.3; 3]).at([1.3, 0.15, 0.3]).mass_kg(20.0)).unwrap();
        match cover {
            Some(cover) if is_obstacle => _ = run.0.add_obstacle(&cover).unwrap(),
            Some(cover) => _ = run.0.add_building(&Building::new().member(cover).breakable(false)).unwrap(),
            None => {}
        }
        run.0.blast([0.0, 1.2, 2.0], 4.0, 10.0).unwrap();
        run.0.step().unwrap();
        let thrown_m_s = run.0.object(crate_).unwrap().velocity.with_y(0.0).length();
        (run.0.member_loads(run.0.find("wall").unwrap()).unwrap().damage, thrown_m_s)
    };
    let screen =
        |thickness_m: f32, height_m: f32| Body::cuboid([8.0, height_m, thickness_m]).at([0.0, height_m / 2.0, 1.0]);
    let (open, thrown_m_s) = damage(None, false);
    assert!(open > 0.4 && thrown_m_s > 2.0);
    assert_near(damage(Some(screen(0.0625, 4.0)), false).0, open / 2.0, 0.02);
    assert_near(damage(Some(screen(0.5, 4.0)), false).0, open / 9.0, 0.02);
    assert!(matches!(damage(Some(screen(0.5, 4.0)), true), (0.0, ..0.01)));
    assert_near(damage(Some(screen(0.5, 0.8)), true).0, open, 1e-3);
}

#[test]
fn damage_tests_a_members_shape_and_can_be_read() {
    let corners = [[-3.5, 0.0], [3.5, 0.0], [0.0, 2.4]];
    let gable = Body::hull(corners.iter().flat_map(|&[x, y]| [[x, y, 0.0], [x, y, 0.3]])).named("gable");
    let mut run = Run::new("");
    run.0.add_building(&Building::new().member(gable)).unwrap();
    // The slope is 0.247 m from the first point, and 0.082 m from the second.
    for (y, expected) in [(1.5, 0.0), (1.3, 0.3)] {
        run.0.damage([1.75, y, 0.15], 0.1, 0.3).unwrap();
        run.0.step().unwrap();
        assert_eq!(run.0.member_loads(run.0.find("gable").unwrap()).unwrap().damage, expected);
    }
}
