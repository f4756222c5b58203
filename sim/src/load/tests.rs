//! The load graph against textbook answers, without PhysX.

use glam::{Quat, Vec3};
use rubble_jobs::Pool;
use rubble_physx::Pose;

use super::*;
use crate::geometry::Cuboid;
use crate::rubble::Rubble;
use crate::structure::frame::sample as frame;
use crate::structure::{Building, Member, Place};
use crate::weight::Burdens;
use crate::{GRAVITY_M_S2, Material};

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

fn alone<R>(work: impl FnOnce(&Surroundings<'_>, &Pool) -> R) -> R {
    let mut burdens = Burdens::default();
    burdens.add_building(0, 100_000);
    work(
        &Surroundings { index: 0, rubble: &Rubble::default(), burdens: &burdens, rules: &Default::default(), step: 0 },
        &Pool::new(2).unwrap(),
    )
}

fn solved(building: &mut Building) -> LoadGraph {
    alone(|around, pool| LoadGraph::new(super::Equations::of(building).unwrap(), building, None, around, pool))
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
        assert_near(graph.strains()[1].utilization, 0.8829, 0.002);
        assert_near(graph.strains()[0].ground_moment_nm, 67_542.0, 0.002);
    }
}

#[test]
fn a_built_in_beam_has_end_moments_of_a_twelfth() {
    let graph = solved(&mut built_in_beam());
    // The blocks give a little round the beam's ends.
    assert_near(graph.strains()[2].moment_nm, WEIGHT_N_M3 * 0.09 * 100.0 / 12.0, 0.1);
    assert_near(graph.strains()[2].shear_n, WEIGHT_N_M3 * 0.09 * 5.0, 0.005);
}

#[test]
fn the_middle_prop_of_two_equal_spans_takes_five_eighths() {
    let props = [-6.0, 0.0, 6.0].map(|x| boxed([x, 0.5, 0.0], [0.03, 1.0, 0.3]));
    let graph = solved(&mut building(props.into_iter().chain([boxed([0.0, 1.15, 0.0], [12.03, 0.3, 0.3])])));
    let own_n = WEIGHT_N_M3 * 0.009;
    assert_near(graph.strains()[1].ground_reaction_n - own_n, 0.625 * WEIGHT_N_M3 * 0.09 * 12.03, 0.01);
}

#[test]
fn a_hit_at_mid_span_bends_by_an_eighth_and_reaches_both_ends() {
    let mut beam = built_in_beam();
    let load = PointLoad { member: 2, at: Vec3::ZERO, force: Vec3::NEG_Y * 1e4 };
    let (strain, passed) = solved(&mut beam).strike(&beam, &[load], Vec3::ZERO).unwrap();
    assert_near(strain.moment_nm, 1e4 * 10.0 / 8.0, 0.1);
    assert_eq!(passed.len(), 2);
    passed.iter().for_each(|load| assert_near(load.force.y, -5e3, 0.001));
}

#[test]
fn a_wave_over_many_steps_is_close_to_a_fresh_solution_and_the_next_is_exact() {
    let mut damaged = frame(3, 40);
    damaged.breakable = false;
    let mut graph = solved(&mut damaged);
    for (step, members) in
        (0..).step_by(100).zip([vec![0, 77, 200], vec![1001], vec![1500], vec![1950], vec![490], vec![493]])
    {
        members.into_iter().for_each(|member| damaged.members[member].place = Place::Gone);
        damaged.revision += 1;
        let exact = solved(&mut damaged).strains().to_vec();
        let mut wave = |step| {
            let around = |around: &Surroundings<'_>, pool: &Pool| {
                (0..).take_while(|_| graph.advance(&damaged, &Surroundings { step, ..*around }, 200_000, pool)).count()
            };
            (alone(around), graph.strains().to_vec())
        };
        let (steps, first) = wave(step);
        let errors = first.iter().zip(&exact).map(|(a, b)| (a.utilization - b.utilization).abs());
        let worst = errors.fold(0.0, f32::max);
        assert!(steps > 3 && worst < 0.005, "{steps} steps, off by {worst}");
        assert_eq!(wave(step + 50).1, exact);
        assert!(!graph.is_busy(&damaged, 0));
    }

    let standing = damaged.members.iter().filter(|member| member.place == Place::Standing);
    let weight_n = standing.map(|member| member.kg as f32 * GRAVITY_M_S2).sum();
    assert_near(graph.strains().iter().map(|strain| strain.ground_reaction_n).sum(), weight_n, 1e-4);
}

#[test]
fn generated_frames_stand_on_their_material_alone() {
    for (bays, storeys) in [(1, 1), (1, 12), (2, 30), (4, 6)] {
        let graph = solved(&mut frame(bays, storeys));
        let worst = graph.strains().iter().map(|strain| strain.utilization).fold(0.0, f32::max);
        assert!((0.05..0.9).contains(&worst), "{bays} bays, {storeys} storeys: {worst}");
    }
}
