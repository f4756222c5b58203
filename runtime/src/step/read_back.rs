//! The `read_back` job.

use rubble_jobs::{Gathered, Pool};
use rubble_physx::{Contact, Motion, Pose, Scene};
use rubble_sim::rubble::Rubble;

use crate::Error;
use crate::state::Physics;

const ROWS_PER_CHUNK: usize = 64;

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
        readings.extend(physics.scene.read(&rubble.body[rows]));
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
    if !(0..rubble.loose()).all(|row| rubble.is_finite(row)) {
        contacts.clear();
        physics.stepped = Some(contain(&mut physics.scene, rubble));
    }
}

/// The solver passes one body's non-finite numbers to all that it solves beside it, touching or not. The fastest of
/// them is taken for the cause, and left to be counted as lost. The rest are put back as they were before the step.
fn contain(scene: &mut Scene, rubble: &mut Rubble) -> Result<(), Error> {
    let spoilt: Vec<usize> = (0..rubble.loose()).filter(|&row| !rubble.is_finite(row)).collect();
    let pace = |&row: &usize| rubble.last_motion[row].velocity.length().abs();
    let cause = spoilt.iter().copied().max_by(|a, b| pace(a).total_cmp(&pace(b)));
    for row in spoilt {
        let (body, pose, motion) = (rubble.body[row], rubble.last_pose[row], rubble.last_motion[row]);
        scene.teleport(body, pose);
        if Some(row) != cause {
            rubble.put(row, pose);
            // A new actor has none of the old one's contacts.
            scene.thaw(body, &rubble.piece[row].mass)?;
            rubble.set_motion(
                row,
                if motion.velocity.is_finite() && motion.spin.is_finite() { motion } else { Motion::default() },
            );
            scene.set_motion(body, rubble.motion[row]);
        }
    }
    // With no contacts, each piece keeps the rests that it had.
    let loose = rubble.loose();
    rubble.loose_steps[..loose].fill(0);
    Ok(())
}
