//! The load graph against textbook answers, without PhysX.

use glam::{Quat, Vec3};
use rubble_jobs::Pool;
use rubble_rigid::Pose;

use super::AppliedLoads;
use super::*;
use crate::geometry::{Cuboid, Plane, Polytope, scatter};
use crate::pieces::Rubble;
use crate::structure::frame::sample as frame;
use crate::structure::{Building, Member};
use crate::{GRAVITY_M_S2, Material, Place};

const WEIGHT_N_M3: f32 = 2400.0 * GRAVITY_M_S2;

fn boxed(center: [f32; 3], size: [f32; 3]) -> Cuboid {
    Cuboid::upright(center.into(), size.into())
}

fn building(shapes: impl IntoIterator<Item = Cuboid>) -> Building {
    Building::new(
        Vec3::ZERO,
        shapes.into_iter().map(|shape| Member::new(shape, Material::CONCRETE)).collect(),
        true,
        0.01,
    )
}

fn alone<R>(work: impl FnOnce(&LoadContext<'_>, &Pool) -> R) -> R {
    let mut applied_loads = AppliedLoads::default();
    applied_loads.add_building(0, 100_000);
    work(
        &LoadContext {
            index: 0,
            rubble: &Rubble::default(),
            applied_loads: &applied_loads,
            rules: &Default::default(),
            step: 0,
        },
        &Pool::new(2).unwrap(),
    )
}

fn solved(building: &mut Building) -> LoadGraph {
    alone(|around, pool| {
        LoadGraph::new(super::Equations::of(building).unwrap(), building, Sizing::default(), around, pool).0
    })
}

#[track_caller]
fn assert_near(got: f32, expected: f32, share: f32) {
    assert!((got / expected - 1.0).abs() <= share, "got {got}, expected {expected}");
}

/// A 10 m beam of 0.3 by 0.3 between two massive blocks.
fn built_in_beam() -> Building {
    building([
        boxed([-7.0, 2.0, 0.0], [4.0; 3]),
        boxed([7.0, 2.0, 0.0], [4.0; 3]),
        boxed([0.0, 2.0, 0.0], [10.0, 0.3, 0.3]),
    ])
}

#[test]
fn a_cantilever_has_the_same_root_moment_at_any_heading() {
    for heading in [0.0, 0.7, 2.0, -2.6] {
        let turn = Pose { position: Vec3::new(40.0, 0.0, 7.0), rotation: Quat::from_rotation_y(heading) };
        let shapes = [boxed([0.0, 1.5, 0.0], [1.0, 3.0, 1.0]), boxed([4.25, 2.85, 0.0], [7.5, 0.3, 0.3])];
        let graph = solved(&mut building(shapes.map(|shape| shape.within(turn))));
        assert_near(graph.member_forces()[1].utilization, 0.8829, 0.002);
        assert_near(graph.member_forces()[0].ground_moment_nm, 67_542.0, 0.002);
    }
}

#[test]
fn a_built_in_beam_has_end_moments_of_a_twelfth() {
    let graph = solved(&mut built_in_beam());
    // The blocks give a little round the beam's ends.
    assert_near(graph.member_forces()[2].moment_nm, WEIGHT_N_M3 * 0.09 * 100.0 / 12.0, 0.1);
    assert_near(graph.member_forces()[2].shear_n, WEIGHT_N_M3 * 0.09 * 5.0, 0.005);
}

#[test]
fn the_middle_prop_of_two_equal_spans_takes_five_eighths() {
    let props = [-6.0, 0.0, 6.0].map(|x| boxed([x, 0.5, 0.0], [0.03, 1.0, 0.3]));
    let graph = solved(&mut building(props.into_iter().chain([boxed([0.0, 1.15, 0.0], [12.03, 0.3, 0.3])])));
    let own_n = WEIGHT_N_M3 * 0.009;
    assert_near(graph.member_forces()[1].ground_reaction_n - own_n, 0.625 * WEIGHT_N_M3 * 0.09 * 12.03, 0.01);
}

#[test]
fn a_hit_at_mid_span_bends_by_an_eighth_and_reaches_both_ends() {
    let mut beam = built_in_beam();
    let load = PointLoad { member: 2, at: Vec3::ZERO, force_n: Vec3::NEG_Y * 1e4 };
    let (strain, passed) = super::LocalModel::new(&mut solved(&mut beam)).strike(&beam, &[load], Vec3::ZERO).unwrap();
    assert_near(strain.moment_nm, 1e4 * 10.0 / 8.0, 0.1);
    assert_eq!(passed.len(), 2);
    passed.iter().for_each(|load| assert_near(load.force_n.y, -5e3, 0.001));
}

/// Runs what is due at `step` to its end, and says how many budgets that took.
fn finish(graph: &mut LoadGraph, building: &Building, step: u64, budget: i64) -> usize {
    alone(|around, pool| {
        1 + (0..).take_while(|_| graph.advance(building, &LoadContext { step, ..*around }, budget, pool)).count()
    })
}

fn remove(building: &mut Building, members: impl IntoIterator<Item = usize>) {
    members.into_iter().for_each(|member| building.members[member].place = Place::Gone);
    building.revision += 1;
}

/// The worst errors in utilization against a fresh solution, as shares above 1: of all members, and of those that
/// creak.
fn errors(graph: &LoadGraph, building: &mut Building) -> (f32, f32) {
    let fresh = solved(building);
    let worst = |least: f32| {
        let pairs =
            graph.member_forces().iter().zip(fresh.member_forces()).filter(|(_, exact)| exact.utilization >= least);
        pairs
            .map(|(got, exact)| (got.utilization - exact.utilization).abs() / exact.utilization.max(1.0))
            .fold(0.0, f32::max)
    };
    (worst(0.0), worst(0.85))
}

#[track_caller]
fn assert_bears_its_weight(graph: &LoadGraph, building: &Building) {
    let standing = building.members.iter().filter(|member| member.place == Place::Standing);
    let weight_n = standing.map(|member| member.kg as f32 * GRAVITY_M_S2).sum();
    assert_near(graph.member_forces().iter().map(|strain| strain.ground_reaction_n).sum(), weight_n, 1e-4);
}

#[test]
fn a_wave_over_many_steps_is_close_to_a_fresh_solution_and_the_next_is_closer() {
    let mut damaged = frame(3, 40);
    damaged.breakable = false;
    let mut graph = solved(&mut damaged);
    let storey_of_slabs = (0..damaged.members.len()).filter(|&member| damaged.members[member].is_slab()).step_by(3);
    let losses = [vec![0, 77, 200], vec![1001], vec![1500], storey_of_slabs.collect(), vec![490], vec![493]];
    for (step, members) in (0..).step_by(100).zip(losses) {
        remove(&mut damaged, members);
        assert!(finish(&mut graph, &damaged, step, 50_000) > 1);
        let (any, creaking) = errors(&graph, &mut damaged);
        assert!(any < 0.02 && creaking < 0.002, "off by {any} and {creaking}");
        finish(&mut graph, &damaged, step + 50, 200_000);
        assert!(errors(&graph, &mut damaged).0 < 1e-4);
        assert!((0..1000).any(|_| finish(&mut graph, &damaged, step + 99, 200_000) > 0 && !graph.is_busy(&damaged, 0)));
    }
    assert_bears_its_weight(&graph, &damaged);
}

#[test]
fn no_step_of_a_wide_building_does_much_more_than_its_budget_though_its_tidying_is_cut_short() {
    let mut wide = frame(8, 8);
    wide.breakable = false;
    let (mut graph, budget) = (solved(&mut wide), 1_000_000);
    for step in 0..400 {
        // One member is downdated, and a third of the slabs are too many for that.
        let slabs: Vec<usize> = (0..wide.members.len()).filter(|&member| wide.members[member].is_slab()).collect();
        match step {
            0 | 45 | 90 => remove(&mut wide, [slabs[step as usize]]),
            135 => remove(&mut wide, slabs.into_iter().step_by(3)),
            _ => {}
        }
        alone(|around, pool| graph.advance(&wide, &LoadContext { step, ..*around }, budget, pool));
        assert!(graph.spent < 4 * budget, "{} in step {step}", graph.spent);
    }
    finish(&mut graph, &wide, 500, i64::MAX);
    assert!(errors(&graph, &mut wide).0 < 0.02);
    assert_bears_its_weight(&graph, &wide);
}

#[test]
fn errors_do_not_build_up_while_members_go_one_by_one() {
    let turn = Pose { position: Vec3::new(40.0, 0.0, 7.0), rotation: Quat::from_rotation_y(0.7) };
    for (seed, turn) in [(1, Pose::default()), (2, turn)] {
        let mut damaged = building(frame(3, 12).members.iter().map(|member| member.shape.within(turn)));
        damaged.breakable = false;
        let (mut graph, mut rng) = (solved(&mut damaged), fastrand::Rng::with_seed(seed));
        let (mut step, mut creaked) = (0, false);
        for _ in 0..250 {
            let (member, whole) = (rng.usize(..damaged.members.len()), damaged.clone());
            remove(&mut damaged, [member]);
            if !stands_whole(&damaged) {
                damaged = whole;
                continue;
            }
            finish(&mut graph, &damaged, step, i64::MAX);
            // Now and then there is time for a fine wave, and for a part of the tidying.
            step += if rng.u8(..40) == 0 { 30 } else { 1 };
            if rng.u8(..5) == 0 {
                let (any, creaking) = errors(&graph, &mut damaged);
                assert!(any < 0.02 && creaking < 0.005, "off by {any} and {creaking} at step {step}");
                creaked |= graph.member_forces().iter().any(|strain| strain.utilization > 0.85);
            }
            finish(&mut graph, &damaged, step, i64::MAX);
            finish(&mut graph, &damaged, step + 25 * u64::from(step % 2 == 0 && rng.u8(..10) == 0), 100_000);
        }
        assert!(creaked);
        assert_bears_its_weight(&graph, &damaged);
    }
}

fn stands_whole(building: &Building) -> bool {
    let mut reached: Vec<bool> = building.members.iter().map(|member| member.place == Place::Gone).collect();
    let mut stack = building.anchors.clone();
    while let Some(member) = stack.pop() {
        if !std::mem::replace(&mut reached[member as usize], true) {
            stack.extend(building.neighbours(member));
        }
    }
    reached.into_iter().all(|reached| reached)
}

#[test]
fn very_stiff_and_very_soft_parts_together_still_give_the_moments_of_statics() {
    for (links, soft_pa) in [(40, 3e10), (600, 3e10), (40, 1e6), (200, 1e7)] {
        let arm = (0..links).map(|link| boxed([1.0 + link as f32, 2.85, 0.0], [1.0, 0.3, 0.3]));
        let mut members: Vec<_> = std::iter::once(boxed([0.0, 1.5, 0.0], [1.0, 3.0, 1.0]))
            .chain(arm)
            .map(|shape| Member::new(shape, Material::CONCRETE))
            .collect();
        members[1].material.young_pa = soft_pa;
        let mut crane = Building::new(Vec3::ZERO, members, false, 0.01);
        let mut graph = solved(&mut crane);
        for left in [links, links - 1] {
            let moment_nm = |reach: usize| WEIGHT_N_M3 * 0.09 * (reach * reach) as f32 / 2.0;
            assert_near(graph.member_forces()[1].moment_nm, moment_nm(left), 0.002);
            assert_near(graph.member_forces()[left - 9].moment_nm, moment_nm(10), 0.01);
            remove(&mut crane, [left]);
            finish(&mut graph, &crane, 0, i64::MAX);
        }
    }
}

#[test]
fn generated_frames_stand_on_their_material_alone() {
    for (bays, storeys) in [(1, 1), (1, 12), (2, 30), (4, 6)] {
        let graph = solved(&mut frame(bays, storeys));
        let worst = graph.member_forces().iter().map(|strain| strain.utilization).fold(0.0, f32::max);
        assert!((0.05..0.9).contains(&worst), "{bays} bays, {storeys} storeys: {worst}");
    }
}

/// A brick block that stands on the ground, cut into boxes as thin as 3 cm.
fn crazed(size: Vec3, seed: u64) -> Building {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut parts = vec![Cuboid::upright(Vec3::Y * size.y / 2.0, size).polytope()];
    while parts.len() <= 40 {
        let part = parts.swap_remove(random.usize(..parts.len()));
        let normal = Vec3::AXES[random.usize(..3)];
        let plane = Plane::through(part.mass_properties().center + scatter(&mut random) * part.size() * 0.3, normal);
        let sides = [plane, plane.flipped()].map(|side| part.clip(side).filter(|side| side.fit().0.half.z > 0.015));
        parts.extend(if let [Some(a), Some(b)] = sides { vec![a, b] } else { vec![part] });
    }
    let member = |part: &Polytope| Member { detailed: true, ..Member::convex(part, Material::PRESETS[2].1).unwrap() };
    Building::new(Vec3::ZERO, parts.iter().map(member).collect(), true, 0.025)
}

#[test]
fn a_sound_block_stands_however_it_is_cut_into_members() {
    for size in [[2.0, 20.0, 2.0], [9.0, 9.0, 0.4]] {
        for seed in 0..10 {
            let mut block = crazed(size.into(), seed);
            let graph = solved(&mut block);
            assert_bears_its_weight(&graph, &block);
            let worst = graph.member_forces().iter().map(|strain| strain.utilization).fold(0.0, f32::max);
            assert!((0.02..0.7).contains(&worst), "{size:?}, seed {seed}: {worst}");
        }
    }
}
