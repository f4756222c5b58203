//! Follows what movers, props and pushes throw, from piece to piece. That is no eruption.

use rubble_rigid::Contact;

use crate::ShapeKey;
use crate::pieces::{Origin, Rubble};
use crate::structure::{BodyRef, Structure};

/// Something slower than this only leans on what it touches.
const THROWING_M_S: f32 = 1.0;

/// Brings `Rubble::thrown_step` up to date with the contacts of `step`. Their order does not matter.
pub fn mark_thrown(contacts: &[Contact], structure: &Structure, rubble: &mut Rubble, step: u64) {
    let is_fast = |rubble: &Rubble, row: usize| {
        rubble.top_speed(row).max(rubble.pace(row, rubble.last_motion[row])) > THROWING_M_S
    };
    let is_thrower = |row: usize| rubble.thrown_step[row] > 0 || rubble.piece[row].origin == Origin::Prop;
    let touches_fixture = |contact: &Contact| matches!(ShapeKey::from_tag(contact.tags[0]), ShapeKey::Fixture(_));
    // One step's impulse can pass through many pieces, so the marks spread until none changes.
    let mut spreading = contacts.iter().any(touches_fixture) || (0..rubble.loose()).any(is_thrower);
    while std::mem::take(&mut spreading) {
        for contact in contacts.iter().filter(|contact| contact.impulse_n_s > 0.0) {
            let keys = contact.tags.map(ShapeKey::from_tag);
            let rows = keys.map(|key| structure.body_ref(key, rubble).and_then(BodyRef::row));
            for side in 0..2 {
                let Some(struck) = rows[1 - side] else { continue };
                let thrown_step = match (keys[side], rows[side]) {
                    (ShapeKey::Fixture(index), _)
                        if structure.fixtures.get(index).is_some_and(|mover| mover.pose != mover.last_pose) =>
                    {
                        step + 1
                    }
                    (_, Some(row)) if rubble.piece[row].origin == Origin::Prop && is_fast(rubble, row) => step + 1,
                    (_, Some(row)) if is_fast(rubble, row) || is_fast(rubble, struck) => rubble.thrown_step[row],
                    _ => 0,
                };
                spreading |= thrown_step > rubble.thrown_step[struck];
                rubble.thrown_step[struck] = rubble.thrown_step[struck].max(thrown_step);
            }
        }
    }
}
