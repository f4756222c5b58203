//! Tells the movers that have a strength what a step did to them.

use glam::Vec3;
use rubble_rigid::{Contact, Pose};
use rubble_sim::structure::Fixture;
use rubble_sim::{STEP_S, ShapeKey};

use crate::apply::Applier;
use crate::entities::Entities;
use crate::{Event, ObjectId};

pub(crate) fn report(applier: &mut Applier<'_>, entities: &mut Entities, contacts: &[Contact]) {
    let Applier { physics, structure, supports, journal, config, .. } = applier;
    for &index in &physics.rams {
        let (Some(&Fixture { pose, last_pose, ram: Some(ram), body, .. }), Some(mover)) =
            (structure.fixtures.get(index), entities.mover_mut(index))
        else {
            continue;
        };
        let key = ShapeKey::Fixture(index);
        let mut own: Vec<&Contact> = contacts.iter().filter(|contact| contact.tags.contains(&key.tag())).collect();
        own.sort_unstable_by_key(|contact| contact.order());
        let (mut impulse_n_s, mut twist_nm_s, mut force_n) = (Vec3::ZERO, Vec3::ZERO, supports.frozen_load_n(key));
        for contact in own {
            let push =
                contact.normal * if contact.tags[0] == key.tag() { contact.impulse_n_s } else { -contact.impulse_n_s };
            (impulse_n_s, twist_nm_s) =
                (impulse_n_s + push, twist_nm_s + (contact.point - last_pose.position).cross(push));
            force_n += (-push.y).max(0.0) / STEP_S;
        }
        if impulse_n_s != Vec3::ZERO {
            journal.tell(Event::Recoil { mover: ObjectId::of(key), impulse_n_s, twist_nm_s });
        }
        if !std::mem::replace(&mut mover.is_crushed, force_n > ram.strength_n) && mover.is_crushed {
            journal.tell(Event::MoverCrush { mover: ObjectId::of(key), force_n });
        }
        if (mover.course.from..mover.course.until).contains(&config.step) {
            // It coasts, and so it loses the momentum itself, and backs out of what has stopped it.
            let (way, speed_m_s) = mover.velocity.normalize_and_length();
            let lost_m_s = (-impulse_n_s.dot(way) / ram.kg).clamp(0.0, speed_m_s);
            mover.velocity -= way * lost_m_s;
            let depths =
                physics.rammed.iter().filter(|contact| contact.tags[0] == key.tag()).map(|contact| contact.depth_m);
            let back_m = depths.fold(0.0, f32::max).min(lost_m_s * STEP_S);
            if back_m > 0.0 {
                let pose = Pose { position: pose.position - way * back_m, ..pose };
                structure.fixtures.shift(index, last_pose, pose);
                physics.scene.teleport(body, pose);
            }
        }
    }
}
