//! The loop, and what a renderer is told.

use std::collections::BTreeMap;

use rubble::{Body, Building, Error, Event, Kind, Object, ObjectId, Quat, State, Vec3, World};

use crate::support::*;

const EVENTFUL: &str = r#"
charge = [{ at_s = 0.2, center = [6, 1.5, 3], reach_m = 4 }]
blast = [{ at_s = 9, center = [3, 1, 3], reach_m = 3 }]
mover = [{ name = "m", center = [-9, 1, 0], size = [1, 1, 1], velocity = [1, 0, 0], until_s = 1 }]
remove = [{ at_s = 2, name = "m" }]
"#;

fn follow(copy: &mut BTreeMap<ObjectId, Object>, world: &World) {
    world.added().for_each(|object| assert!(copy.insert(object.id, object).is_none()));
    world.moved().for_each(|object| assert!(copy.insert(object.id, object).is_some()));
    for &id in world.removed() {
        assert!(copy.remove(&id).is_some());
        assert!(matches!((world.object(id), world.mesh(id)), (Err(Error::Stale(_)), Err(Error::Stale(_)))));
    }
    assert_eq!(*copy, world.objects().into_iter().map(|object| (object.id, object)).collect());
}

#[test]
fn following_only_the_changes_keeps_a_true_copy_at_any_frame_rate() {
    let (mut world, mut copy) = (Run::new(&format!("{EVENTFUL}{OFFICE}")).0, BTreeMap::new());
    for frame in (0..).map(|frame| [0.004, 0.05, 0.0, 0.017, 0.3][frame % 5]) {
        world.advance(frame).unwrap();
        follow(&mut copy, &world);
        if world.seconds() > 30.0 {
            break;
        }
    }
    assert!(world.moved().count() == 0 && copy.values().filter(|object| object.state == State::Frozen).count() > 30);
}

#[test]
fn a_copy_that_starts_from_all_objects_is_told_of_what_breaks_in_the_first_step() {
    let fresh = Run::new(&format!("charge = [{{ center = [0, 1.5, 0], reach_m = 1 }}]{OFFICE}")).0;
    let loaded = one_thread().load_bytes(&fresh.save_bytes().unwrap()).unwrap();
    for mut world in [fresh, loaded] {
        let mut copy: BTreeMap<_, _> = world.objects().into_iter().map(|object| (object.id, object)).collect();
        world.step().unwrap();
        copy.extend(world.added().chain(world.moved()).map(|object| (object.id, object)));
        assert!(!world.removed().is_empty() && world.removed().iter().all(|id| copy.remove(id).is_some()));
        assert_eq!(copy, world.objects().into_iter().map(|object| (object.id, object)).collect());
    }
}

#[test]
fn what_comes_and_goes_between_two_frames_is_never_shown() {
    let mut world = Run::new("").0;
    let building = world.add_building(&Building::frame([1, 1], [5.0, 5.0], 1, 3.0)).unwrap();
    let piece = world.add_piece(&Body::cuboid([1.0; 3])).unwrap();
    world.remove_building(building).and(world.remove(piece)).and(world.step()).unwrap();
    assert_eq!((world.added().count(), world.removed().len()), (0, 0));
}

#[test]
fn advance_bounds_catching_up_and_draws_between_steps() {
    let mut world = one_thread().catch_up_steps(3).empty().unwrap();
    let id = world.add_prop(&Body::cuboid([1.0; 3]).at([0.0, 900.0, 0.0]).velocity([6.0, 0.0, 0.0])).unwrap();
    assert_within(world.advance(0.01).unwrap(), 0.6, 1e-5);
    assert_eq!(world.steps(), 0);
    world.advance(100.0).unwrap();
    assert_eq!(world.steps(), 3);
    for frame in 1..=144 {
        let between = world.advance(1.0 / 144.0).unwrap();
        let drawn = world.moved().find(|object| object.id == id).unwrap().interpolated(between).0;
        // A step behind the clock, and as smooth as the frames.
        assert_within(drawn.x, 6.0 * (2.6 / 60.0 + f64::from(frame) / 144.0), 1e-3);
    }
    let before = world.steps();
    (0..1000).for_each(|_| _ = world.advance(1.0 / 60.0).unwrap());
    assert_eq!(world.steps(), before + 1000);
    assert!([f32::NAN, -1.0].iter().all(|&seconds| matches!(world.advance(seconds), Err(Error::Input(_)))));
}

#[test]
fn a_steps_events_come_in_a_fixed_order_and_agree_with_the_report() {
    let mut tier = rubble::Tier::LOW;
    tier.live_pieces = 40;
    let heavy = block("heavy", [30.0, 3.0, 0.0], [2.0; 3], 90_000.0, "");
    let pieces = format!("piece = [{heavy}{{ center = [30, 0.1, 0], size = [0.2, 0.2, 0.2] }}]");
    let mut world = Run::with(&format!("{pieces}{EVENTFUL}{OFFICE}"), one_thread().tier(tier)).0;
    let mut counts = [0; 12];
    for _ in 0..12 * 60 {
        world.step().unwrap();
        let ranks = world.events().iter().map(|event| match event {
            Event::Detach { .. } => 0,
            Event::Fracture { .. } => 1,
            Event::Impact { .. } => 2,
            Event::Crush { .. } => 3,
            Event::Dust { .. } => 4,
            Event::Freeze { .. } => 5,
            Event::Thaw { .. } => 6,
            Event::Retire { .. } => 7,
            Event::Explosion(_) => 8,
            Event::Creak { .. } => 9,
            _ => 10,
        });
        assert!(ranks.inspect(|&rank| counts[rank] += 1).is_sorted());
    }
    let report = world.report();
    assert!(counts[..9].iter().all(|&count| count > 0), "{counts:?}");
    assert_eq!([counts[0], counts[3], counts[8]], [report.members.detached, report.ledger.chipped, 2]);
    assert!(
        counts[6] >= report.pieces.thawed && counts[7] >= report.ledger.retired && counts[4] == counts[1] + counts[3]
    );
}

#[test]
fn an_impact_gives_the_momentum_lost_as_a_force() {
    let mut world = Run::new("").0;
    let id = world.add_prop(&Body::cuboid([1.0; 3]).at([0.0, 2.5, 0.0]).mass_kg(100.0)).unwrap();
    let mut upward_n = 0.0;
    for _ in 0..60 {
        world.step().unwrap();
        for event in world.events() {
            if let Event::Impact { object, other, force_n, .. } = *event {
                assert_eq!((object, other), (id, None));
                upward_n += force_n.y;
            }
        }
    }
    assert_near(upward_n, 100.0 * (2.0 * G * 2.0).sqrt() * 60.0, 0.05);
}

#[test]
fn a_member_creaks_once_as_it_nears_failure() {
    let mut run = Run::new(TABLE);
    let (slab, mut creaks) = (run.0.find("slab").unwrap(), Vec::new());
    let sound = run.0.member_loads(slab).unwrap().utilization;
    run.0.damage([0.0, 3.2, 0.0], 0.1, 1.0 - sound / 0.9).unwrap();
    for _ in 0..60 {
        run.0.step().unwrap();
        creaks.extend(run.0.events().iter().filter_map(|event| match *event {
            Event::Creak { member, utilization, .. } => Some((member, (utilization * 100.0).round())),
            _ => None,
        }));
    }
    assert_eq!(creaks, [(slab, 90.0)]);
}

#[test]
fn a_stale_id_is_an_error_and_never_another_object() {
    let mut world = Run::new(TABLE).0;
    let body = Body::cuboid([1.0; 3]).at([20.0, 1.0, 0.0]);
    let mut gone = vec![world.add_piece(&body).unwrap(), world.add_mover(&body).unwrap(), world.find("slab").unwrap()];
    gone.iter().for_each(|&id| world.remove(id).unwrap());
    let fresh = [world.add_piece(&body).unwrap(), world.add_mover(&body).unwrap()];
    assert_eq!(fresh.map(|id| world.object(id).unwrap().kind), [Kind::Piece, Kind::Mover]);
    gone.extend([0, 1, u64::MAX, 1 << 63 | 77, fresh[1].to_bits() | 1 << 40].map(ObjectId::from_bits));
    for id in gone {
        let outcomes = [
            world.object(id).map(drop),
            world.member_loads(id).map(drop),
            world.remove(id),
            world.drive(id, Vec3::Y, Quat::IDENTITY),
            world.teleport(id, Vec3::Y, Quat::IDENTITY),
            world.push(id, Vec3::Y, Vec3::Y),
        ];
        assert!(outcomes.iter().all(|outcome| matches!(outcome, Err(Error::Stale(_)))), "{id:?}: {outcomes:?}");
    }
}
