//! The `read_back` job.

use rubble_jobs::{Gathered, Pool};
use rubble_physx::{Contact, Motion, Pose};
use rubble_sim::rubble::Rubble;

use crate::state::Physics;

const ROWS_PER_CHUNK: usize = 128;

/// The most speed that a body borne by far lighter ones may gain in a step: a little more than gravity gives it.
const UPHELD_GAIN_M_S: f32 = 0.25;

/// Copies what PhysX moved into the columns.
pub(super) fn read_back(
    physics: &mut Physics,
    rubble: &mut Rubble,
    contacts: &mut Vec<Contact>,
    readings: &mut Gathered<(Pose, Motion)>,
    pool: &Pool,
) {
    if physics.stepped.is_none() {
        return contacts.clear();
    }
    physics.scene.contacts(contacts);
    pool.gather(rubble.loose(), ROWS_PER_CHUNK, readings, |rows, readings| {
        readings.extend(rubble.body[rows].iter().map(|&body| (physics.scene.pose(body), physics.scene.motion(body))));
    });
    for (row, &(pose, motion)) in readings.iter().enumerate() {
        (rubble.last_pose[row], rubble.last_motion[row]) = (rubble.pose[row], rubble.motion[row]);
        (rubble.pose[row], rubble.center[row]) = (pose, pose.to_outer(rubble.piece[row].mass.center));
        rubble.set_motion(row, motion);
        if physics.scene.was_upheld(rubble.body[row]) {
            let most_m_s = rubble.pace(row, rubble.last_motion[row]) + UPHELD_GAIN_M_S;
            let passive = motion.scaled((most_m_s / rubble.pace(row, motion)).min(1.0));
            rubble.set_motion(row, passive);
            physics.scene.set_motion(rubble.body[row], passive);
        }
        rubble.loose_steps[row] = rubble.loose_steps[row].saturating_add(1);
    }
}
