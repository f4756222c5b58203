//! Finds the things near a place or a path, without walking those that stand or lie frozen elsewhere.

use glam::Vec3;
use rubble_physx::Pose;

use crate::geometry::Beam;
use crate::rubble::{Rubble, Shape};
use crate::structure::{Building, Place, Structure};
use crate::{MemberId, Thing};

/// A section of up to this many members is walked, and a larger one looked up in its building's tree.
const WALKED_MEMBERS: usize = 32;

/// Visits every member, solid piece and fixture that `beam` may meet, once each.
pub fn nearby(beam: &Beam, structure: &Structure, rubble: &Rubble, visit: &mut dyn FnMut(Thing)) {
    structure.fixtures.near(beam, &mut |index| visit(Thing::Fixture(index)));
    structure.buildings_near(beam, &mut |index| {
        let building = &structure.buildings[index];
        members(beam, (index, building), (Place::Standing, Pose::at(building.origin)), visit);
    });
    let mut piece = |row: usize| match &rubble.piece[row].shape {
        &Shape::Section { building, members: ref all } if all.len() > WALKED_MEMBERS => {
            let place = (Place::Section(rubble.id[row]), rubble.pose[row]);
            members(beam, (building, &structure.buildings[building]), place, visit);
        }
        _ => rubble.things(row).for_each(&mut *visit),
    };
    rubble.frozen_near(beam, &mut piece);
    let met = |&row: &usize| beam.meets(rubble.center[row], Vec3::splat(rubble.piece[row].radius_m)).is_some();
    (0..rubble.loose()).filter(met).for_each(piece);
}

/// Visits those of a building's members that are at a place, whose frame is given with it.
fn members(
    beam: &Beam,
    (index, building): (u32, &Building),
    (place, frame): (Place, Pose),
    visit: &mut dyn FnMut(Thing),
) {
    let inward = frame.rotation.conjugate();
    let half = glam::Mat3::from_quat(inward).abs() * beam.half;
    let inner = Beam::new(frame.to_inner(beam.origin), inward * beam.direction, half, beam.length_m.get());
    building.tree.search(&inner, &mut |member| {
        if building.members[member as usize].place == place {
            visit(Thing::Member(MemberId { building: index, index: member as u32 }));
            inner.length_m.set(beam.length_m.get());
        }
    });
}
