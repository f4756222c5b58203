//! Draws ropes, and the bars across breaks in concrete.

use glam::Vec3;
use rubble::{JointKind, JointState, World};

use crate::render::{Shown, Store};

const ROPE_M: f32 = 0.03;
const BAR_M: f32 = 0.012;
const BAR_PITCH_M: f32 = 0.3;
const COLOR: Vec3 = Vec3::new(0.25, 0.16, 0.12);

/// The ends and the radius of each rod that is shown.
#[derive(Default)]
pub struct Rods(Vec<([Vec3; 2], f32)>);

fn rods(joint: JointState) -> impl Iterator<Item = ([Vec3; 2], f32)> {
    let count = if joint.kind == JointKind::Bars { (joint.length_m / BAR_PITCH_M).ceil() } else { 0.0 };
    let bars = (0..count as u32).map(move |bar| {
        let along_m = ((bar as f32 + 0.5) / count - 0.5) * joint.length_m;
        ([0, 1].map(|end| joint.points[end] + joint.axes[end] * along_m), BAR_M)
    });
    bars.chain((joint.kind == JointKind::Rope).then_some((joint.points, ROPE_M)))
}

impl Rods {
    /// Uploads only those that have moved.
    pub fn update(&mut self, world: &World, store: &mut Store) {
        let before = std::mem::replace(&mut self.0, world.joints().into_iter().flat_map(rods).collect());
        for (index, rod) in self.0.iter().enumerate().filter(|&(index, rod)| before.get(index) != Some(rod)) {
            store.place_rod(index, rod.0, rod.1, COLOR);
        }
        (self.0.len()..before.len()).for_each(|index| _ = store.remove(Shown::Rod(index)));
    }
}
