//! The `read_back` job.

use rubble_jobs::{Gathered, Pool};
use rubble_physx::Scene;
use rubble_rigid::{Contact, Motion, Pose};
use rubble_sim::pieces::Rubble;
use rubble_sim::settle::passive_motion;

use crate::Error;
use crate::physics::Physics;

const ROWS_PER_CHUNK: usize = 64;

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
    contacts.extend(&physics.rammed);
    physics.read_joints(contacts);

    pool.gather(rubble.loose(), ROWS_PER_CHUNK, readings, |rows, readings| {
        readings.extend(physics.scene.read(&rubble.body[rows]));
    });
    for (row, &(pose, motion)) in readings.iter().enumerate() {
        (rubble.last_pose[row], rubble.last_motion[row]) = (rubble.pose[row], rubble.motion[row]);
        (rubble.pose[row], rubble.center[row]) = (pose, pose.to_outer(rubble.local_center[row]));
        rubble.set_motion(row, motion);
        if physics.scene.was_upheld(rubble.body[row]) {
            let passive = passive_motion(rubble, row);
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
            scene.thaw(body, &rubble.mass(row))?;
            rubble.set_motion(
                row,
                if motion.velocity.is_finite() && motion.spin.is_finite() { motion } else { Motion::default() },
            );
            scene.set_motion(body, rubble.motion[row]);
        }
    }
    // With no contacts, each piece keeps the support contacts that it had.
    let loose = rubble.loose();
    rubble.loose_steps[..loose].fill(0);
    Ok(())
}
