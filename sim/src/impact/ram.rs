//! The hits of movers on standing members. The solver moves neither, so they are found and solved here, under the same
//! caps as any other.

use glam::Vec3;
use rubble_rigid::{Contact, ContactPoint, Manifold, Pose};

use super::constants::GRAZE_M;
use super::{Caps, ImpactContext};
use crate::geometry::Cuboid;
use crate::query::{SceneQuery, fixed_near};
use crate::structure::Fixture;
use crate::{STEP_S, ShapeKey};

/// Adds the contacts of the mover `index` in this step, if it rams. The depth of each is how far it would go in.
pub fn ram(index: u32, query: &SceneQuery<'_>, caps: &Caps, context: &ImpactContext<'_>, contacts: &mut Vec<Contact>) {
    let Some(mover @ &Fixture { ref form, pose, last_pose, ram: Some(ram), .. }) = query.structure.fixtures.get(index)
    else {
        return;
    };
    let stride = pose.position - last_pose.position;
    let (Some(direction), stride_m) = (stride.try_normalize(), stride.length()) else { return };
    // Lifted clear of the floor that it runs on, and of the seams in that.
    let from = Pose { position: last_pose.position + Vec3::Y * 2.0 * GRAZE_M, ..pose };
    let mut met = Vec::new();
    fixed_near(&form.path(from, direction, stride_m), query.structure, &mut |key| {
        let Some(shape) = key.member().and_then(|id| query.structure.located(id, query.rubble)) else { return };
        let Some(touch) = query.narrow_phase.sweep(key, (form, from), direction, stride_m) else { return };
        let inside = || query.narrow_phase.penetration(key, (form, from)).map(|found| found.0);
        let normal = if touch.distance_m > 0.0 { Some(touch.normal) } else { inside() };
        let outline = form.outline(Pose { position: from.position + direction * touch.distance_m, ..from });
        let onto = |point: Vec3, own: &Cuboid| own.pose.to_outer(own.nearest(point));
        let point = [&shape, &outline, &shape].into_iter().fold(outline.pose.position, onto);
        met.extend(normal.map(|normal| (touch.distance_m, key, point, normal)));
    });
    met.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    // The nearest takes its share first, of the momentum and of the strength.
    let (mut velocity, mut left_n_s) = (mover.motion().velocity, ram.strength_n * STEP_S);
    for (distance_m, key, point, normal) in met {
        let stopping_n_s = (-velocity.dot(normal) * ram.kg).min(left_n_s);
        if stopping_n_s <= 0.0 {
            continue;
        }
        let (tags, facing) = ([ShapeKey::Fixture(index).tag(), key.tag()], -direction.dot(normal));
        let mut points = [ContactPoint { position: point, normal, separation_m: 0.0, max_impulse_n_s: f32::MAX }];
        let sweep = |_, _, _| Some(rubble_rigid::Touch { distance_m: 0.0, point, normal });
        caps.modify(Manifold { tags, points: &mut points, sweep: &sweep }, context);
        let (impulse_n_s, depth_m) = (stopping_n_s.min(points[0].max_impulse_n_s), (stride_m - distance_m) * facing);
        (velocity, left_n_s) = (velocity + normal * (impulse_n_s / ram.kg), left_n_s - impulse_n_s);
        contacts.push(Contact { tags, point, normal, impulse_n_s, depth_m, low: point, high: point, is_tie: false });
    }
}
