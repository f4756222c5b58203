//! What a renderer is told.

use std::collections::BTreeMap;

use rubble::{Error, State, Vec3};

use crate::support::*;

#[test]
fn following_only_the_changes_keeps_a_true_copy_of_the_world() {
    let more = "charge = [{ at_s = 0.2, center = [6, 1.5, 3], reach_m = 4 }]\nblast = [{ at_s = 9, center = [3, 1, 3], reach_m = 3 }]
        mover = [{ name = \"m\", center = [-9, 1, 0], size = [1, 1, 1], velocity = [1, 0, 0], until_s = 1 }]\nremove = [{ at_s = 2, name = \"m\" }]";
    let mut world = Run::new(&format!("{more}{OFFICE}")).0;
    let (mut copy, mut moved) = (BTreeMap::new(), 0);
    for _ in 0..30 * 60 {
        copy.extend(world.added().iter().filter_map(|&id| Some((id, world.object(id)?))));
        moved = 0;
        world.for_each_moved(|object| {
            assert!(copy.insert(object.id, object).is_some());
            moved += 1;
        });
        for id in world.removed() {
            copy.remove(id);
            assert_eq!((world.object(*id), world.mesh(*id)), (None, None));
        }
        assert_eq!(copy, world.objects().into_iter().map(|object| (object.id, object)).collect());
        world.step().unwrap();
    }
    assert!(moved == 0 && copy.values().filter(|object| object.state == State::Frozen).count() > 30);
}

#[test]
fn a_ray_finds_the_nearest_object_or_the_ground() {
    let world = Run::new(TABLE).0;
    let slab = world.raycast(Vec3::new(1.0, 9.0, 0.0), Vec3::NEG_Y).unwrap();
    assert!(
        slab.point.abs_diff_eq(Vec3::new(1.0, 3.25, 0.0), 1e-4)
            && world.member_loads(slab.object.unwrap()).unwrap().utilization > 0.0
    );
    assert_eq!(world.raycast(Vec3::Y, Vec3::NEG_Y).map(|hit| (hit.object, hit.point)), Some((None, Vec3::ZERO)));
    assert_eq!((world.raycast(Vec3::Y * 9.0, Vec3::Y), world.raycast(Vec3::Y, Vec3::NAN)), (None, None));
}

#[test]
fn a_bad_command_is_refused_and_changes_nothing() {
    let mut run = Run::new(TABLE);
    assert!(matches!(run.0.blast(Vec3::NAN, 1.0, 1.0), Err(Error::Input(cause)) if cause.contains("center")));
    assert!(
        matches!(run.0.drop_block(Vec3::Y, Vec3::ONE, -1.0), Err(Error::Input(cause)) if cause.contains("mass_kg"))
    );
    assert_eq!(run.to(0.1).state_hash, Run::new(TABLE).to(0.1).state_hash);
    run.0.drop_block(Vec3::Y * 3.75, Vec3::ONE, 500.0).unwrap();
    assert_near(run.to(1.0).loads("slab").outside_load_n, 500.0 * G, 1e-4);
}
