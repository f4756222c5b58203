use glam::Vec3;

use crate::testing::{Bench, assert_near};
use crate::{GRAVITY_M_S2, MemberId, PieceId, ShapeKey, SupportKey};

/// A plank of 400 kg across two piers that are 4 m apart, with a block of 100 kg a quarter of the way along.
fn loaded_plank() -> (Bench, [MemberId; 2], [PieceId; 2]) {
    let mut bench = Bench::default();
    let piers = bench.building([([0.0, 0.5, 0.0], [1.0; 3]), ([4.0, 0.5, 0.0], [1.0; 3])]);
    let plank = bench.block([2.0, 1.1, 0.0], [4.0, 0.2, 1.0], 400.0, Vec3::ZERO);
    let block = bench.block([1.0, 1.4, 0.0], [0.4; 3], 100.0, Vec3::ZERO);
    // The impulses are wrong on purpose: they only say where a piece is held.
    bench.touch(plank, ShapeKey::Member(piers[0]), [0.0, 1.0, 0.0], 7.0);
    bench.touch(plank, ShapeKey::Member(piers[1]), [4.0, 1.0, 0.0], 9.0);
    bench.touch(block, ShapeKey::Piece(plank), [1.0, 1.2, 0.0], 1000.0);
    bench.weigh();
    (bench, piers, [plank, block])
}

#[track_caller]
fn assert_loads_kg(bench: &Bench, piers: [MemberId; 2], expected: [f32; 2]) {
    for (pier, kg) in piers.into_iter().zip(expected) {
        assert_near(bench.supports.applied_loads.load_n(pier), kg * GRAVITY_M_S2, 0.005);
    }
}

#[test]
fn weight_reaches_members_by_the_lever_rule_whatever_the_impulses() {
    let (bench, piers, _) = loaded_plank();
    assert_loads_kg(&bench, piers, [275.0, 225.0]);
}

#[test]
fn frozen_pieces_keep_pressing_and_pass_on_a_later_load() {
    let (mut bench, piers, pieces) = loaded_plank();
    pieces.into_iter().for_each(|id| bench.freeze(id));
    bench.weigh();
    assert_loads_kg(&bench, piers, [275.0, 225.0]);
    let later = bench.block([3.0, 1.4, 0.0], [0.4; 3], 200.0, Vec3::ZERO);
    bench.touch(later, ShapeKey::Piece(pieces[0]), [3.0, 1.2, 0.0], 1.0);
    bench.weigh();
    assert_loads_kg(&bench, piers, [325.0, 375.0]);
}

#[test]
fn a_stack_is_released_as_one_when_its_main_support_goes() {
    let (mut bench, piers, pieces) = loaded_plank();
    pieces.into_iter().for_each(|id| bench.freeze(id));
    bench.supports.release(SupportKey::Part(ShapeKey::Member(piers[0])));
    assert_eq!(bench.supports.unsupported, pieces);
    assert_eq!(bench.supports.applied_loads.load_n(piers[0]), 0.0);
}

#[test]
fn pieces_that_only_rest_on_each_other_are_not_held() {
    let mut bench = Bench::default();
    let [a, b] = [5.0, 6.0].map(|y| bench.block([0.0, y, 0.0], [1.0; 3], 100.0, Vec3::ZERO));
    bench.touch(a, ShapeKey::Piece(b), [0.3, 5.5, 0.0], 10.0);
    bench.touch(b, ShapeKey::Piece(a), [-0.3, 5.5, 0.0], 10.0);
    bench.weigh();
    assert!(!bench.supports.is_held(a) && !bench.supports.is_held(b));
    bench.touch(a, ShapeKey::Ground, [0.0, 4.5, 0.0], 10.0);
    bench.weigh();
    assert!(bench.supports.is_held(b));
    assert_near(bench.supports.load_n(a), 200.0 * GRAVITY_M_S2, 1e-4);
}

#[test]
fn a_frozen_piece_that_is_wedged_between_members_stays_held_in_a_shallow_weighing() {
    let mut bench = Bench::default();
    let posts = bench.building([([-1.0, 2.0, 0.0], [1.0, 4.0, 1.0]), ([1.0, 2.0, 0.0], [1.0, 4.0, 1.0])]);
    let [wedged, upper] = [2.0, 3.0].map(|y| bench.block([0.0, y, 0.0], [1.0; 3], 100.0, Vec3::ZERO));
    for (post, x) in posts.into_iter().zip([-0.5, 0.5]) {
        bench.touch(wedged, ShapeKey::Member(post), [x, 2.0, 0.0], 500.0);
    }
    bench.contacts.iter_mut().for_each(|contact| contact.normal = Vec3::X);
    bench.touch(upper, ShapeKey::Piece(wedged), [0.0, 2.5, 0.0], 15.0);
    bench.weigh();
    // Friction lifts nothing on a face that is plumb, unless that face is fixed.
    bench.supports.node_mut(wedged).contacts.iter_mut().for_each(|contact| contact.lift_n_s = 0.0);
    [wedged, upper].into_iter().for_each(|id| bench.freeze(id));
    bench.supports.mark_stale(upper);
    bench.weigh_to(true);
    assert_eq!(bench.supports.find_floating(&bench.structure, &bench.rubble), None);
    assert_loads_kg(&bench, posts, [100.0, 100.0]);
}

#[test]
fn a_piece_that_was_thawed_to_tip_and_did_not_move_is_not_thawed_for_the_same_load_again() {
    for (moved_m, tips_again) in [(0.0, false), (0.05, true)] {
        let mut bench = Bench::default();
        let plank = bench.block([0.0, 0.1, 0.0], [4.0, 0.2, 1.0], 100.0, Vec3::ZERO);
        let block = bench.block([1.5, 0.4, 0.0], [0.4; 3], 100.0, Vec3::ZERO);
        let tips = [0.0, moved_m].map(|z| {
            let row = bench.row(plank);
            bench.rubble.center[row].z = z;
            bench.touch(plank, ShapeKey::Ground, [0.0, 0.0, z], 15.0);
            bench.weigh();
            bench.freeze(plank);
            bench.touch(block, ShapeKey::Piece(plank), [1.5, 0.2, z], 15.0);
            bench.weigh();
            bench.thaw(plank);

            bench.supports.tipped.pop() == Some(plank)
        });
        assert_eq!(tips, [true, tips_again]);
    }
}

#[test]
fn a_tied_piece_that_was_thawed_for_its_load_and_stayed_is_not_thawed_for_the_same_load_again() {
    for (moved_m, later_kg, thaws_again) in [(0.03, 100.0, false), (0.03, 200.0, true), (0.5, 100.0, true)] {
        let mut bench = Bench::default();
        let [beam] = bench.building([([0.0, 0.5, 0.0], [4.0, 1.0, 4.0])]);
        let tied = bench.block([0.0, 1.1, 0.0], [1.0, 0.2, 1.0], 100.0, Vec3::ZERO);
        let thaws = [(0.0, 100.0), (moved_m, later_kg)].map(|(z, kg)| {
            let row = bench.row(tied);
            (bench.rubble.center[row].z, bench.rubble.held_by[row]) = (z, crate::pieces::HeldBy::Ties);
            bench.touch(tied, ShapeKey::Member(beam), [0.0, 1.0, z], 15.0);
            bench.weigh();
            bench.freeze(tied);
            let block = bench.block([0.0, 1.4, z], [0.4; 3], kg, Vec3::ZERO);
            bench.touch(block, ShapeKey::Piece(tied), [0.0, 1.2, z], 15.0);
            bench.weigh();
            bench.thaw(tied);
            bench.supports.tipped.pop() == Some(tied)
        });
        assert_eq!(thaws, [true, thaws_again], "moved {moved_m} m, and then bore {later_kg} kg");
    }
}

#[test]
fn a_piece_does_not_freeze_on_one_that_has_gone_light_since_it_was_weighed() {
    let (mut bench, _, [plank, block]) = loaded_plank();
    bench.freeze(plank);
    assert!(bench.supports.may_freeze(block, &bench.structure, &bench.rubble));
    bench.rubble.thaw(bench.row(plank));
    assert!(bench.rubble.light_row(plank).is_some());
    assert!(!bench.supports.may_freeze(block, &bench.structure, &bench.rubble));
}
