//! Light pieces are rubble like any other.

use rubble::{Body, Kind, Object, Quat, State, Tier, Vec3, World, WorldBuilder};

use crate::piles::assert_is_a_pile;
use crate::support::*;

/// With so small a budget, all that is poured is light.
fn light() -> WorldBuilder {
    let mut tier = Tier::LOW;
    tier.awake_pieces = 1;
    one_thread().tier(tier)
}

fn pour(count: u32, y: f32, side_m: f32) -> String {
    format!(
        "heap = [{{ count = {count}, center = [0, {y}, 0], size = [{side_m}, 1, {side_m}], piece_m = [0.2, 0.6], over_s = 3 }}]"
    )
}

fn pieces(world: &World) -> Vec<Object> {
    world.objects().into_iter().filter(|object| object.kind == Kind::Piece).collect()
}

fn top_m(world: &World, x: f32, z: f32) -> f32 {
    world.raycast([x, 50.0, z], Vec3::NEG_Y, 99.0, |object| object.kind == Kind::Piece).unwrap().unwrap().point.y
}

#[test]
fn they_fall_freely_and_heap_up_at_an_angle_of_repose() {
    let mut run = Run::with(&pour(3000, 12.0, 2.0), light());
    run.to(1.0);
    let fastest_m_s = pieces(&run.0).iter().map(|piece| -piece.velocity.y).fold(0.0, f32::max);
    assert_near(fastest_m_s, G, 0.02);
    let report = run.to(15.0);
    assert!(pieces(&run.0).iter().all(|piece| piece.light) && report.ledger.live == 3000);
    assert_is_a_pile(&run.0);
    let ring_m = |radius_m: f32| {
        let at = (0..24).map(|turn| (turn as f32 * 15.0).to_radians().sin_cos());
        at.map(|(sin, cos)| top_m(&run.0, radius_m * sin, radius_m * cos)).sum::<f32>() / 24.0
    };
    let degrees = ((ring_m(1.0) - ring_m(3.0)) / 2.0).atan().to_degrees();
    assert!((20.0..40.0).contains(&degrees), "{degrees}");
}

#[test]
fn a_roof_keeps_as_much_of_them_as_it_would_of_bodies() {
    let mut unbudgeted = Tier::HIGH;
    unbudgeted.awake_pieces = 1_000_000;
    for (count, side_m, longest_m) in [(600, 4.0, 0.35), (700, 6.0, 0.7)] {
        let (middle_m, spread_m, shortest_m) = (side_m / 2.0, 0.6 * side_m, 0.7 * longest_m);
        let body = format!(
            "heap = [{{ count = {count}, center = [{middle_m}, 5, {middle_m}], size = [{spread_m}, 0.4, {spread_m}], \
             piece_m = [{shortest_m}, {longest_m}], over_s = 12 }}]\n[[building]]\nname = \"shed\"\nbreakable = false\n\
             frame = {{ bays = [1, 1], bay_m = [{side_m}, {side_m}], storeys = 1, storey_m = 3 }}"
        );
        let [light_n, bodies_n] = [light(), one_thread().tier(unbudgeted)]
            .map(|builder| hurry(&mut Run::with(&body, builder).0, 16.0).buildings["shed"].outside_load_n);
        assert_near(light_n, bodies_n, 0.2);
    }
}

#[test]
fn they_press_on_a_floor_with_their_weight_and_fall_when_it_goes() {
    let body = format!("{}\nremove = [{{ at_s = 12, name = \"slab\" }}]\n{TABLE}", pour(300, 6.0, 2.0));
    let mut run = Run::with(&body, light());
    let report = run.to(11.9);
    let on_top = pieces(&run.0).into_iter().filter(|piece| piece.position.y > 3.25);
    let weight_n: f32 = on_top.map(|piece| piece.mass_kg * G).sum();
    assert!(weight_n > 0.5 * G * report.mass_kg.live as f32, "{weight_n} N of {:?}", report.mass_kg);
    assert_near(report.loads("slab").outside_load_n, weight_n, 1e-3);
    assert_in_balance(&report);
    let before_m = report.pieces.center_of_mass[1];
    let share = weight_n / (G * report.mass_kg.live as f32);
    assert_near(before_m - run.to(12.5).pieces.center_of_mass[1], share * G * 0.5 * 0.5 / 2.0, 0.1);
    assert!(run.to(25.0).pieces.center_of_mass[1] < 1.0);
}

#[test]
fn their_weight_breaks_a_floor() {
    let body = format!("{}\n{}", pour(1500, 5.5, 2.5), TABLE.replace("member =", "design_utilization = 0.6\nmember ="));
    assert!(Run::with(&body, light()).to(10.0).members.detached > 0);
}

#[test]
fn a_pile_of_them_holds_up_a_prop_and_a_player() {
    let mut run = Run::with(&format!("{}\n{TABLE}", pour(500, 6.0, 2.0)), light());
    let before_n = run.to(10.0).loads("slab").outside_load_n;
    let surface_m = top_m(&run.0, 0.0, 0.0);
    assert!(surface_m > 3.6);
    let board = run.0.add_prop(&Body::cuboid([1.2, 0.1, 1.2]).at([0.0, surface_m + 0.6, 0.0]).mass_kg(30.0)).unwrap();
    let report = run.to(16.0);
    let board = run.0.object(board).unwrap();
    assert!(board.state == State::Frozen && !board.light && board.position.y > 3.6, "{board:?}");
    assert_within(report.loads("slab").outside_load_n - before_n, 30.0 * G, 1.0);
    run.0.remove(board.id).unwrap();

    // As a character controller would, the game sets the player down on whatever is under each pace.
    let body = |x: f32, y: f32| Body::capsule(0.3, 1.8).at([x, y, 0.0]);
    let player = run.0.add_mover(&body(-2.5, 4.2).mass_kg(80.0)).unwrap();
    let mut highest_m = 0.0_f32;
    for x in (0..=150).map(|pace| pace as f32 / 60.0 - 2.5) {
        let hit = run.0.sweep(&body(x, 9.0), Vec3::NEG_Y, 9.0, |object| object.id != player).unwrap().unwrap();
        run.0.teleport(player, [x, 9.02 - hit.distance_m, 0.0], Quat::IDENTITY).unwrap();
        run.0.step().unwrap();
        highest_m = highest_m.max(8.1 - hit.distance_m);
    }
    assert!(highest_m > surface_m - 0.2, "{highest_m}");
    assert_within(run.to(20.0).loads("slab").outside_load_n - before_n, 80.0 * G, 1.0);
}

#[test]
fn a_lorry_ploughs_a_pile_of_them() {
    let lorry =
        "mover = [{ center = [-12, 1.5, 0], size = [5, 3, 2.5], velocity = [4, 0, 0], at_s = 10, until_s = 17 }]";
    let mut run = Run::with(&format!("{}\n{lorry}", pour(2000, 6.0, 4.0)), light());
    let in_the_lane = |world: &World| {
        pieces(world).iter().filter(|piece| piece.position.x.abs() < 3.0 && piece.position.z.abs() < 1.0).count()
    };
    run.to(10.0);
    let before = in_the_lane(&run.0);
    let report = run.to(30.0);
    assert!(before > 300 && in_the_lane(&run.0) * 3 < before, "{before} and {}", in_the_lane(&run.0));
    assert!(
        report.explosions.is_empty() && report.pieces.loose == 0 && report.ledger.live == 2000,
        "{:?}",
        report.pieces
    );
}

#[test]
fn they_are_saved_in_flight_and_at_rest_and_are_the_same_on_any_number_of_threads() {
    let body = format!(
        "{}\nblast = [{{ at_s = 4, center = [0, 3, 0], reach_m = 3, speed_m_s = 6 }}]\n{TABLE}",
        pour(900, 7.0, 4.0)
    );
    let mut runs = [1, 3].map(|threads| Run::with(&body, light().threads(threads)));
    for seconds in [2.5, 4.3, 15.0] {
        let [one, three] = runs.each_mut().map(|run| run.to(seconds));
        assert_eq!(one.state_hash, three.state_hash);
        assert_eq!(one.pieces.light > 0, seconds < 15.0);
        let mut loaded = Run(one_thread().load_bytes(&runs[0].0.save_bytes().unwrap()).unwrap());
        assert_eq!(loaded.0.state_hash(), runs[0].0.state_hash());
        assert!(pieces(&loaded.0).iter().all(|piece| piece.light));
        assert_eq!(loaded.to(20.0).pieces.loose, 0);
    }
}

#[test]
fn thousands_of_pieces_in_one_point_become_a_pile_and_as_many_props_are_refused() {
    let mut world = one_thread().empty().unwrap();
    let block = Body::cuboid([0.5, 0.3, 0.4]).at([0.0, 3.0, 0.0]);
    (0..3000).for_each(|_| _ = world.add_piece(&block).unwrap());
    let report = hurry(&mut world, 0.02);
    assert!(report.pieces.loose - report.pieces.light < 150, "{:?}", report.pieces);
    let report = hurry(&mut world, 25.0);
    assert!(report.pieces.loose == 0 && report.pieces.top_m < 6.0, "{:?}", report.pieces);

    let error = (0..3000).find_map(|_| world.add_prop(&block.clone().at([50.0, 1.0, 0.0])).err()).unwrap();
    assert!(error.is_bad_input() && error.to_string().contains("props inside each other"), "{error}");
}

#[test]
fn rubble_is_finest_at_a_point_of_focus_which_is_recorded_and_saved() {
    let charges: String =
        (0..18).map(|at| format!("{{ center = [{}, 1.5, {}], reach_m = 1 }},", 6 * (at / 2), 6 * (at % 2))).collect();
    let frame = "frame = { bays = [8, 1], bay_m = [6, 6], storeys = 6, storey_m = 3.5 }";
    let body = format!("charge = [{charges}]\n[[building]]\ndesign_utilization = 0.35\n{frame}");
    let focus = [Vec3::new(3.0, 2.0, 3.0)];
    let [plain, focused] = [&[][..], &focus].map(|points| {
        let mut run = Run::with(&body, one_thread().tier(Tier::LOW).record(true));
        run.0.set_focus(points).unwrap();
        hurry(&mut run.0, 8.0);
        run.0
    });
    let count = |world: &World, xs: std::ops::Range<f32>, all: bool| {
        pieces(world).iter().filter(|piece| xs.contains(&piece.position.x) && (all || !piece.light)).count()
    };
    let near = [&focused, &plain].map(|world| count(world, -9.0..10.0, true));
    assert!(2 * near[0] > 3 * near[1], "{near:?}");
    assert!(count(&focused, -3.0..9.0, false) > count(&plain, -3.0..9.0, false));
    assert_near(count(&focused, 24.0..60.0, true) as f64, count(&plain, 24.0..60.0, true) as f64, 0.2);

    let replay = rubble::Replay::from_bytes(&focused.replay().unwrap().to_bytes().unwrap()).unwrap();
    let mut playback = one_thread().play(&replay).unwrap();
    while playback.step().unwrap() {}
    assert_eq!(playback.world().state_hash(), focused.state_hash());
    let mut loaded = one_thread().load_bytes(&focused.save_bytes().unwrap()).unwrap();
    assert_eq!(loaded.focus(), focus);
    for bad in [&[Vec3::NAN][..], &[Vec3::ZERO; 17]] {
        assert!(loaded.set_focus(bad).unwrap_err().is_bad_input() && loaded.focus() == focus);
    }
}

#[test]
fn buildings_that_fall_together_share_the_safety_limit() {
    let mut tier = Tier::LOW;
    tier.live_pieces = 3_000;
    let mut run = Run::with("", one_thread().tier(tier));
    for at in (0..6_u8).map(|plot| Vec3::X * 30.0 * f32::from(plot)) {
        run.0.add_building(&rubble::Building::frame([2, 2], [6.0; 2], 8, 3.5).design_utilization(0.35).at(at)).unwrap();
        for [x, z] in (0..9_u8).map(|foot| [foot / 3, foot % 3].map(f32::from)) {
            run.0.charge(at + Vec3::new(6.0 * x, 1.5, 6.0 * z), 1.0, 5.0, 0.0).unwrap();
        }
    }
    let report = hurry(&mut run.0, 10.0);
    assert!(report.ledger.live > 2_000 && report.mass_kg.live > 0.85 * report.mass_kg.created, "{:?}", report.mass_kg);
}

#[test]
fn the_brick_that_is_poured_beside_a_collapse_brings_the_annex_down_at_every_tier() {
    for tier in Tier::ALL {
        let mut world = one_thread().tier(tier).build(&rubble::Scene::builtin("partial-collapse").unwrap()).unwrap();
        let weight_n = hurry(&mut world, 6.0).buildings["annex"].weight_n;
        assert!(weight_n > 90e3 && hurry(&mut world, 24.0).buildings["annex"].weight_n < 0.8 * weight_n, "{tier:?}");
    }
}
