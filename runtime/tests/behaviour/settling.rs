//! Freezing, the safety limit and determinism.

use rubble::report::NamedState::{Frozen, Loose, Lost, Retired};
use rubble::{Rules, Tier, World};

use crate::support::*;

#[test]
fn a_still_piece_freezes_after_its_tiers_time_whatever_its_neighbour_does() {
    let cube = block("cube", [0.0, 0.15, 0.0], [0.3; 3], 65.0, "");
    let pushed = block("pushed", [-1.0, 0.15, 0.31], [0.3; 3], 65.0, "");
    let mover = "mover = [{ center = [-1.25, 0.15, 0.31], size = [0.2, 0.3, 0.3], velocity = [0.4, 0, 0] }]";
    for (tier, seconds) in [(Tier::HIGH, 2.0), (Tier::MEDIUM, 1.5), (Tier::LOW, 1.0)] {
        let mut run = Run::with(&format!("piece = [{cube}{pushed}]\n{mover}"), one_thread().tier(tier));
        assert_eq!(run.to(seconds - 0.02).state("cube"), Loose);
        let report = run.to(seconds + 0.34);
        assert_eq!((report.state("cube"), report.state("pushed")), (Frozen, Loose));
    }
}

const HEAP: &str =
    "heap = [{ count = 2000, center = [0, 16, 0], size = [16, 30, 16], piece_m = [0.4, 1.2], breakable = false }]";

#[test]
fn a_heap_of_2000_freezes_whole_above_the_ground_and_then_costs_no_body_steps() {
    let mut world = World::builder().build(&scene(HEAP)).unwrap();
    let report = hurry(&mut world, 20.0);
    assert_eq!((report.pieces.frozen, report.ledger.created), (2000, 2000));
    for object in world.objects() {
        let lowest = world
            .mesh(object.id)
            .unwrap()
            .concat()
            .into_iter()
            .map(|corner| (object.position + object.rotation * corner).y)
            .fold(f32::MAX, f32::min);
        assert!(lowest > -0.02, "{object:?} has sunk to {lowest}");
    }
    let later = hurry(&mut world, 120.0);
    assert_eq!((later.state_hash, later.pieces.awake_steps), (report.state_hash, report.pieces.awake_steps));
}

#[test]
fn worlds_side_by_side_reach_one_hash_at_every_step_on_any_number_of_threads() {
    let hashes = |threads: usize, seed: u64| {
        let mut world = World::builder().threads(threads).seed(seed).build(&scene(HEAP)).unwrap();
        (0..180).map(|_| world.step().map(|()| world.state_hash()).unwrap()).collect::<Vec<_>>()
    };
    let runs =
        [(1, 0), (2, 0), (5, 0), (1, 1)].map(|(threads, seed)| std::thread::spawn(move || hashes(threads, seed)));
    let [one, two, five, reseeded] = runs.map(|run| run.join().unwrap());
    assert!(one == two && one == five && one != reseeded && one[0] != one[1]);
}

#[test]
fn only_past_the_safety_limit_are_the_oldest_resting_pieces_retired() {
    assert_eq!(Tier::ALL.map(|tier| tier.live_pieces), [12_000, 20_000, 30_000]);
    let mut tier = Tier::LOW;
    tier.live_pieces = 150;
    let first = block("first", [30.0, 0.15, 0.0], [0.3; 3], 65.0, "")
        + &block("last", [31.0, 0.15, 0.0], [0.3; 3], 65.0, "at_s = 9");
    let heap =
        "heap = [{ count = 200, center = [0, 1, 0], size = [8, 1, 8], piece_m = [0.3, 0.6], at_s = 1, over_s = 8 }]";
    let mut run = Run::with(&format!("piece = [{first}]\n{heap}"), one_thread().tier(tier));
    assert_eq!(run.to(6.5).ledger.retired, 0);
    let report = run.to(14.0);
    assert_eq!((report.ledger.live, report.ledger.retired), (150, 52));
    assert_eq!((report.state("first"), report.state("last")), (Retired, Frozen));
}

#[test]
fn a_piece_that_leaves_the_world_is_counted_as_lost() {
    let mut rules = Rules::default();
    rules.world_m = 50.0;
    let pieces = block("shot", [0.0, 9.0, 0.0], [0.3; 3], 65.0, "velocity = [200, 0, 0]")
        + &block("stays", [0.0, 0.15, 0.0], [0.3; 3], 65.0, "");
    let report = hurry(&mut one_thread().rules(rules).build(&scene(&format!("piece = [{pieces}]"))).unwrap(), 3.0);
    assert_eq!(
        (report.state("shot"), report.state("stays"), report.ledger.lost, report.mass_kg.lost),
        (Lost, Frozen, 1, 65.0)
    );
}

#[test]
fn a_wall_that_rocks_on_its_foot_comes_to_rest_and_one_past_its_balance_falls() {
    let wall = |degrees: f32| {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let wall = block(
            "wall",
            [0.0, 1.25 * cos + 0.1 * sin, 0.0],
            [5.5, 2.5, 0.2],
            5000.0,
            &format!("rotation_deg = [{degrees}, 0, 0]"),
        );
        Run::new(&format!("piece = [{wall}]"))
    };
    let rocked = wall(3.5).to(8.0);
    assert!(rocked.state("wall") == Frozen && rocked.center("wall").y > 1.2);
    // It balances at 4.6 degrees.
    assert!(wall(4.8).to(3.5).center("wall").y < 0.2);
}
