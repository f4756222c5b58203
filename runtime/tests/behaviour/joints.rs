//! Ropes, hinges and fixed joints.

use rubble::{Body, Event, Joint, JointKind, ObjectId, Quat, Scene, State, Vec3, World};

use crate::support::*;

fn prop(world: &mut World, at: [f32; 3], kg: f32) -> ObjectId {
    world.add_prop(&Body::cuboid([0.4; 3]).at(at).mass_kg(kg)).unwrap()
}

fn breaks(world: &mut World, seconds: f64) -> usize {
    events(world, seconds).iter().filter(|event| matches!(event, Event::JointBreak { .. })).count()
}

#[test]
fn a_pendulum_keeps_its_length_its_period_and_its_swing() {
    let mut world = one_thread().empty().unwrap();
    let start = Vec3::new(3.0, 20.0 - 91_f32.sqrt(), 0.0);
    let bob = prop(&mut world, start.into(), 500.0);
    world.add_joint(&Joint::rope([None, Some(bob)], [0.0, 20.0, 0.0], start)).unwrap();
    let mut path = Vec::new();
    for _ in 0..480 {
        world.step().unwrap();
        path.push(world.object(bob).unwrap().position);
        assert_within(path[path.len() - 1].distance(Vec3::Y * 20.0), 10.0, 0.01);
    }
    let back = (240..480).max_by(|&a, &b| path[a].x.total_cmp(&path[b].x)).unwrap();
    assert_near(back as f32 / 60.0, std::f32::consts::TAU * (10.0 / G).sqrt(), 0.03);
    assert_near(path[back].x, 3.0, 0.05);
}

#[test]
fn what_hangs_weighs_on_its_member_freezes_and_falls_when_it_is_cut_down() {
    let mut run = Run::new(&format!("watch = [\"slab\"]{TABLE}"));
    let (slab, upper, lower) =
        (run.0.find("slab"), prop(&mut run.0, [0.0, 2.2, 0.0], 300.0), prop(&mut run.0, [0.0, 1.2, 0.0], 200.0));
    let rope = run.0.add_joint(&Joint::rope([slab, Some(upper)], [0.0, 3.0, 0.0], [0.0, 2.4, 0.0])).unwrap();
    run.0.add_joint(&Joint::rope([Some(upper), Some(lower)], [0.0, 2.0, 0.0], [0.0, 1.4, 0.0])).unwrap();
    run.to(1.0);
    assert_near(run.0.joint(rope).unwrap().force_n.y, -500.0 * G, 0.05);
    let report = run.to(6.0);
    assert_eq!(report.pieces.frozen, 2);
    assert_near(report.loads("slab").outside_load_n, 500.0 * G, 0.001);

    let mut run = Run(one_thread().load_bytes(&run.0.save_bytes().unwrap()).unwrap());
    assert_eq!((run.to(7.0).pieces.frozen, run.0.joints().len()), (2, 2));
    run.0.remove_joint(rope).unwrap();
    assert_eq!(run.to(9.0).loads("slab").outside_load_n, 0.0);
    assert!([upper, lower].iter().all(|&id| run.0.object(id).unwrap().position.y < 0.7));
    assert!(run.0.joint(rope).is_err() && run.0.remove_joint(rope).is_err());
}

#[test]
fn a_joint_breaks_at_its_strength_and_takes_no_more_momentum_than_that() {
    for fixed in [false, true] {
        let hang = |share: f32| {
            let mut world = one_thread().empty().unwrap();
            let ends = [None, Some(prop(&mut world, [0.0, 9.0, 0.0], 100.0))];
            let joint = if fixed {
                Joint::fixed(ends, [0.0, 9.0, 0.0])
            } else {
                Joint::rope(ends, [0.0, 10.0, 0.0], [0.0, 9.0, 0.0])
            };
            world.add_joint(&joint.strength_n(share * 100.0 * G)).unwrap();
            (world, ends[1].unwrap())
        };
        assert_eq!([0.9, 1.2].map(|share| breaks(&mut hang(share).0, 1.0)), [1, 0], "fixed: {fixed}");
        let (mut world, weight) = hang(2.0);
        world.set_motion(weight, [0.0, -20.0, 0.0], Vec3::ZERO).unwrap();
        assert_eq!(breaks(&mut world, 0.1), 1);
        assert_within(world.object(weight).unwrap().velocity.y, -20.0 - G * (0.1 - 2.0 / 60.0), 0.02);
    }
}

#[test]
fn a_fixed_joint_holds_a_cantilever_up_to_its_moment() {
    let droop = |share: f32| {
        let mut world = one_thread().empty().unwrap();
        let arm = world.add_prop(&Body::cuboid([2.0, 0.2, 0.2]).at([1.0, 5.0, 0.0]).mass_kg(100.0)).unwrap();
        world.add_joint(&Joint::fixed([None, Some(arm)], [0.0, 5.0, 0.0]).strength_nm(share * 100.0 * G)).unwrap();
        (breaks(&mut world, 4.0), 5.0 - world.object(arm).unwrap().position.y)
    };
    assert!(matches!((droop(1.2), droop(0.8)), ((0, ..0.01), (1, 4.0..))), "{:?}", (droop(1.2), droop(0.8)));
}

#[test]
fn a_door_turns_on_its_hinge_and_no_other_way() {
    let mut run = Run::new(TABLE);
    let door = run.0.add_prop(&Body::cuboid([0.05, 2.0, 1.0]).at([2.85, 1.2, 2.5]).mass_kg(30.0)).unwrap();
    run.0.add_joint(&Joint::hinge([run.0.find("right"), Some(door)], [2.85, 1.2, 2.0], Vec3::Y)).unwrap();
    run.0.set_motion(door, [0.5, 0.0, 0.0], Vec3::Y).unwrap();
    run.to(1.0);
    let door = run.0.object(door).unwrap();
    assert!(
        door.position.distance(Vec3::new(2.85 + 0.5 * 1_f32.sin(), 1.2, 2.0 + 0.5 * 1_f32.cos())) < 0.03,
        "{door:?}"
    );
    assert!(door.spin.distance(Vec3::Y) < 0.1 && (door.rotation * Vec3::Y).y > 0.9995, "{door:?}");
}

#[test]
fn a_mover_tows_a_frozen_prop_and_pulls_a_post_over() {
    let mut run = Run::new("[[building]]\nmember = [{ name = \"post\", center = [0, 2, 5], size = [0.2, 4, 0.2] }]");
    let (load, post) = (prop(&mut run.0, [0.0, 0.2, 0.0], 100.0), run.0.find("post"));
    let lorry = run.0.add_mover(&Body::cuboid([1.0, 1.0, 6.0]).at([3.0, 0.6, 2.5]).mass_kg(9000.0)).unwrap();
    run.0.add_joint(&Joint::rope([Some(lorry), Some(load)], [2.5, 0.3, 0.0], [0.2, 0.3, 0.0])).unwrap();
    let rope = run.0.add_joint(&Joint::rope([Some(lorry), post], [2.5, 1.0, 5.0], [0.1, 3.5, 5.0])).unwrap();
    assert_eq!((run.to(3.0).members.standing, run.0.object(load).unwrap().state), (1, State::Frozen));
    run.0.set_motion(lorry, [2.0, 0.0, 0.0], Vec3::ZERO).unwrap();
    assert_eq!(run.to(8.0).members.standing, 0);
    assert_within(run.0.object(load).unwrap().position.x, 10.0, 0.3);
    let rope = run.0.joint(rope).unwrap();
    assert!(rope.objects[1] != post && rope.points[0].distance(rope.points[1]) < rope.length_m + 0.05, "{rope:?}");
}

#[test]
fn the_wrecking_ball_goes_through_a_wall_and_stays_on_its_rope() {
    let mut run = Run(one_thread().record(true).build(&Scene::builtin("wrecking-ball").unwrap()).unwrap());
    assert_eq!(run.to(1.0).members.detached, 0);
    assert!(run.to(6.0).members.detached > 0);
    let rope = run.0.joints()[0];
    assert!(rope.kind == JointKind::Rope && rope.points[0].distance(rope.points[1]) < rope.length_m + 0.02, "{rope:?}");
    assert_replays(&run.0);
}

#[test]
fn a_bad_joint_is_refused_and_adds_nothing() {
    let mut world = one_thread().empty().unwrap();
    let ends = [None, Some(prop(&mut world, [0.0, 1.0, 0.0], 1.0))];
    for (joint, cause) in [
        (Joint::fixed([None; 2], Vec3::Y), "two different things"),
        (Joint::hinge(ends, Vec3::Y, Vec3::ZERO), "`axis`"),
        (Joint::rope(ends, Vec3::Y, Vec3::Y * 5.0).length_m(2.0), "too short"),
        (Joint::fixed(ends, Vec3::NAN), "`point`"),
        (Joint::fixed(ends, Vec3::Y).strength_n(-1.0), "`strength_n`"),
    ] {
        let error = world.add_joint(&joint).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(world.joints().is_empty());
    world.add_joint(&Joint::fixed(ends, Vec3::Y)).unwrap();
    let lamp = world.attach(ends[1].unwrap(), Vec3::Y, Quat::IDENTITY).unwrap();
    world.remove(ends[1].unwrap()).unwrap();
    let told = events(&mut world, 0.1);
    assert!(
        matches!(told[..], [Event::Reattach { attachment, .. }, Event::JointBreak { .. }] if attachment == lamp),
        "{told:?}"
    );
}

#[test]
fn a_prop_that_is_teleported_past_its_rope_is_reeled_in_and_not_flung() {
    let mut world = one_thread().empty().unwrap();
    let bob = prop(&mut world, [0.0, 45.0, 0.0], 5.0);
    world.add_joint(&Joint::rope([None, Some(bob)], [0.0, 50.0, 0.0], [0.0, 45.0, 0.0])).unwrap();
    world.teleport(bob, [0.0, 30.0, 0.0], Quat::IDENTITY).unwrap();
    for _ in 0..900 {
        world.step().unwrap();
        assert!(world.object(bob).unwrap().velocity.length() < 20.0);
    }
    assert_within(world.object(bob).unwrap().position.y, 45.0, 0.1);
}

#[test]
fn a_scene_sets_a_wheel_spinning_on_its_hinge() {
    let wheel = block("wheel", [0.0, 5.0, 0.0], [1.0, 1.0, 0.2], 50.0, "spin_rad_s = [0, 0, 3]");
    let mut run =
        Run::new(&format!("piece = [{wheel}]\nhinge = [{{ to = \"wheel\", point = [0, 5, 0], axis = [0, 0, 1] }}]"));
    assert!(run.to(0.5).center("wheel").distance(Vec3::Y * 5.0) < 0.01);
    assert_near(run.0.object(run.0.find("wheel").unwrap()).unwrap().spin.z, 3.0, 0.05);
}
