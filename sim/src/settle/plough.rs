//! Frees the frozen rubble in a mover's way.

use glam::Vec3;
use rubble_rigid::Pose;

use super::constants::PLOUGH_STEPS;
use crate::ShapeKey;
use crate::change::Change;
use crate::query::SceneQuery;
use crate::structure::Fixture;

/// Lists the thaws of the frozen pieces that the mover `index` would meet if it went on as it does, of those whose rows
/// `yields` accepts.
pub fn plough(index: u32, query: &SceneQuery<'_>, yields: impl Fn(usize) -> bool, changes: &mut Vec<Change>) {
    let SceneQuery { structure, rubble, narrow_phase, .. } = *query;
    let Some(&Fixture { ref form, pose, last_pose, .. }) = structure.fixtures.get(index) else { return };
    let (direction, stride_m) = (pose.position - last_pose.position).normalize_and_length();
    let (direction, reach_m) = (direction.normalize_or(Vec3::X), PLOUGH_STEPS * stride_m + stride_m);
    let turn = pose.rotation * last_pose.rotation.conjugate();
    let turned = Pose { position: pose.position + direction * stride_m, rotation: (turn * pose.rotation).normalize() };
    let mut path = form.path(last_pose, direction, reach_m);
    path.half = path.half.max(form.outline(pose).bounds()).max(form.outline(turned).bounds());
    let is_in_the_way = |key: ShapeKey| {
        narrow_phase.sweep(key, (form, last_pose), direction, reach_m).is_some()
            || (pose.rotation != last_pose.rotation
                && [pose, turned].into_iter().any(|at| narrow_phase.overlaps(key, (form, at))))
    };
    rubble.frozen_near(&path, &mut |row| {
        changes
            .extend((yields(row) && rubble.keys(row).any(is_in_the_way)).then_some(Change::QueueThaw(rubble.id[row])));
    });
}
