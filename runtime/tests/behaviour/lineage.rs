//! Where objects came from, and what of the game's own follows them.

use std::collections::{BTreeMap, BTreeSet};

use rubble::{Body, Building, Event, Kind, ObjectId, Quat, Replay, Scene, State, Tier, Vec3, World};

use crate::holes::wall;
use crate::support::*;

/// How far a point is outside a convex mesh.
fn outside_m(mesh: &[[Vec3; 3]], point: Vec3) -> f32 {
    let faces =
        mesh.iter().filter_map(|&[a, b, c]| Some(((b - a).cross(c - a), a)).filter(|face| face.0.length() > 1e-3));
    faces.map(|(normal, corner)| normal.normalize().dot(point - corner)).fold(f32::MIN, f32::max)
}

#[test]
fn every_new_object_lies_within_its_source_has_its_data_and_is_told_of() {
    for (name, tier) in [("house", Tier::HIGH), ("house", Tier::LOW), ("two-bay-office", Tier::HIGH)] {
        let mut world = one_thread().tier(tier).build(&Scene::builtin(name).unwrap()).unwrap();
        let built: BTreeMap<ObjectId, _> =
            world.objects().iter().map(|object| (object.id, world.mesh(object.id).unwrap())).collect();
        built.keys().for_each(|&id| world.set_user_data(id, !id.to_bits()).unwrap());
        let (building, mut count) = (world.buildings()[0].0, 0);
        world.charge([2.0, 2.5, 0.0], 0.6, 10.0, 0.0).and(world.charge([3.0, 1.0, 0.0], 6.0, 10.0, 0.5)).unwrap();
        while world.seconds() < 5.0 {
            world.step().unwrap();
            let told = world.events().iter().filter_map(|event| match *event {
                Event::Fracture { object: parent, .. } | Event::Separate { member: parent, .. } => Some(parent),
                _ => None,
            });
            let told: BTreeSet<ObjectId> = told.collect();
            for object in world.added() {
                let lineage = world.lineage(object.id).unwrap();
                let (Some(parent), source) = (lineage.parent, lineage.source) else {
                    assert!(built.contains_key(&object.id) || lineage.building.is_none(), "{object:?}");
                    continue;
                };
                assert!(told.contains(&parent.object), "{name}: {lineage:?}");
                let Some(whole) = built.get(&source.object) else { continue };
                assert_eq!(world.user_data(object.id).unwrap(), !source.object.to_bits());
                assert_eq!(lineage.building, source.object.building().map(|_| building));
                assert_eq!(lineage.node.is_some(), name == "house");
                for corner in world.mesh(object.id).unwrap().into_flattened() {
                    assert!(outside_m(whole, source.position + source.rotation * corner) < 0.01, "{name}: {lineage:?}");
                }
                count += 1;
            }
        }
        assert!(count > 50, "{name}: {count}");
    }
}

#[test]
fn a_member_that_falls_alone_is_the_parent_of_its_piece() {
    let mut run = Run::new(TABLE);
    let slab = run.0.find("slab").unwrap();
    ["left", "right"].into_iter().for_each(|name| run.0.remove(run.0.find(name).unwrap()).unwrap());
    run.0.step().unwrap();
    let piece = run.0.added().find(|object| object.kind == Kind::Piece).unwrap().id;
    assert!(
        run.0.events().iter().any(
            |event| matches!(*event, Event::Separate { member, piece: own, .. } if (member, own) == (slab, piece))
        )
    );
    let parent = run.0.lineage(piece).unwrap().parent.unwrap();
    assert_eq!((parent.object, parent.position, parent.rotation), (slab, Vec3::ZERO, Quat::IDENTITY));
}

fn place(world: &World, id: rubble::AttachmentId) -> Option<(Vec3, State)> {
    let on = world.attachment(id).ok()?;
    let object = world.object(on.object).unwrap();
    assert!(outside_m(&world.mesh(on.object).unwrap(), on.position) < 0.11);
    Some((object.position + object.rotation * on.position, object.state))
}

#[test]
fn an_attachment_follows_what_it_sits_on_through_holes_breaks_saves_and_replays() {
    let mut run = Run::with("", one_thread().record(true));
    run.0
        .add_building(&Building::new().member(Body::cuboid([9.0, 2.8, 0.3]).at([0.0, 1.4, 0.0]).named("wall")))
        .unwrap();
    let (wall, points) = (run.0.find("wall").unwrap(), [Vec3::new(3.0, 2.0, 0.15), Vec3::new(-2.1, 1.5, 0.15)]);
    let [lamp, decal] = points.map(|point| run.0.attach(wall, point, Quat::from_rotation_z(1.0)).unwrap());
    run.0.set_user_data(wall, 9).and(run.0.charge([-2.0, 1.4, 0.2], 0.8, 20.0, 0.0)).and(run.0.step()).unwrap();
    assert_eq!(
        run.0.events().iter().filter(|event| matches!(event, Event::Reattach { object: Some(_), .. })).count(),
        2
    );
    run.to(6.0);
    let [(lamp_at, stands), (decal_at, lies)] = [lamp, decal].map(|id| place(&run.0, id).unwrap());
    assert!(lamp_at.distance(points[0]) < 1e-4 && stands == State::Standing);
    assert!(decal_at.y < 1.0 && decal_at.z < -0.5 && lies == State::Frozen, "{decal_at}");

    let loaded = one_thread().load_bytes(&run.0.save_bytes().unwrap()).unwrap();
    let mut playback =
        one_thread().play(&Replay::from_bytes(&run.0.replay().unwrap().to_bytes().unwrap()).unwrap()).unwrap();
    while playback.step().unwrap() {}
    for other in [&loaded, playback.world()] {
        assert!(place(other, decal).unwrap().0.distance(decal_at) < 1e-3);
        for object in run.0.objects() {
            let [own, theirs] = [&run.0, other].map(|world| world.lineage(object.id).unwrap().source);
            assert!(own.object == wall && theirs.object == wall && own.position.distance(theirs.position) < 1e-4);
            assert_eq!(other.user_data(object.id).unwrap(), 9);
        }
    }

    run.0.remove(run.0.attachment(decal).unwrap().object).and(run.0.remove_attachment(lamp)).and(run.0.step()).unwrap();
    assert!(
        run.0
            .events()
            .iter()
            .any(|event| matches!(*event, Event::Reattach { attachment, object: None, .. } if attachment == decal))
    );
    assert!(place(&run.0, lamp).is_none() && place(&run.0, decal).is_none() && run.0.remove_attachment(lamp).is_err());
}

#[test]
fn an_impact_names_both_materials() {
    let mut run = wall([4.0, 1.0, 4.0], "brick");
    let block = run
        .0
        .add_piece(&Body::cuboid([0.5; 3]).material("steel").at([0.0, 1.3, 0.0]).velocity([0.0, -3.0, 0.0]))
        .unwrap();
    while run.0.events().is_empty() {
        run.0.step().unwrap();
    }
    let Some(&Event::Impact { object, material, other_material, .. }) = run.0.events().first() else {
        panic!("{:?}", run.0.events())
    };
    assert_eq!((object, &*run.0.materials()[material], &*run.0.materials()[other_material]), (block, "steel", "brick"));
}

#[test]
fn the_changed_regions_hold_all_that_stops_or_starts_standing_or_lying_frozen() {
    let mut run = Run::new(&format!(
        "charge = [{{ at_s = 1, center = [0, 1.5, 0], reach_m = 1.5 }}]\nblast = [{{ at_s = 12, center = [1, 0, 1], reach_m = 3 }}]\n{OFFICE}"
    ));
    let (mut fixed, mut changes) = (BTreeMap::new(), 0);
    while run.0.seconds() < 14.0 {
        run.0.step().unwrap();
        let now = run.0.objects().into_iter().filter(|object| object.state != State::Loose);
        let now: BTreeMap<ObjectId, Vec3> = now.map(|object| (object.id, object.position)).collect();
        let before = std::mem::replace(&mut fixed, now);
        for (one, other) in [(&before, &fixed), (&fixed, &before)] {
            for (_, &at) in one.iter().filter(|(id, _)| !other.contains_key(id)) {
                assert!(
                    run.0.changed_regions().any(|region| at.cmpge(region.low).all() && at.cmple(region.high).all())
                );
                changes += 1;
            }
        }
        assert!(run.0.changed_regions().count() == 0 || !run.0.events().is_empty() || run.0.steps() == 1);
    }
    assert!(changes > 40, "{changes}");
}
