//! The sideways push of a heap on the walls that hold it.
//!
//! Rankine's active pressure is a share of the vertical stress. So each piece that lies against a wall pushes it with that
//! share of the load on the piece.

use glam::Vec3;

use super::Supports;
use super::constants::{ACTIVE_PRESSURE_SHARE, LEANING_RADII};
use crate::geometry::BoxCast;
use crate::pieces::{Origin, Rubble};
use crate::query::fixed_near;
use crate::structure::{BodyRef, Structure};
use crate::{MemberId, PieceId, Place};

/// Where a piece lies against a wall, and what it has put on that.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lean {
    wall: MemberId,
    /// On the wall's face, in its frame.
    at: Vec3,
    force_n: f32,
}

/// The nearest standing wall whose face the piece in `row` lies against.
fn wall_beside(row: usize, rubble: &Rubble, structure: &Structure) -> Option<Lean> {
    let (center, mut nearest) = (rubble.center[row], (LEANING_RADII * rubble.radius_m[row], None));
    fixed_near(&BoxCast::around(center, Vec3::new(nearest.0, 0.0, nearest.0)), structure, &mut |key| {
        let Some((wall, member)) = key.member().map(|id| (id, structure.member(id))) else { return };
        let at = member.shape.pose.to_inner(center - structure.buildings[wall.building].origin);
        let (half, gap_m) = (member.shape.half, at.z.abs() - member.shape.half.z);
        let is_beside = at.x.abs() < half.x && at.y.abs() < half.y && (0.0..nearest.0).contains(&gap_m);
        if is_beside && member.is_plate() && member.is_upright() {
            nearest = (gap_m, Some(Lean { wall, at: at.with_z(half.z.copysign(at.z)), force_n: 0.0 }));
        }
    });
    nearest.1
}

impl Supports {
    /// Has the piece in `row`, which has just been weighed, push the wall beside it.
    pub(super) fn lean(&mut self, id: PieceId, row: usize, rubble: &Rubble, structure: &Structure) {
        let node = &mut self.nodes[id.slot as usize];
        let is_at_rest = node.frozen || rubble.is_calm(row);
        if node.carried_n < 1.0 || !is_at_rest || rubble.piece[row].origin != Origin::Debris || rubble.is_section(row) {
            return;
        }
        if !node.knows_wall {
            (node.lean, node.knows_wall) = (wall_beside(row, rubble, structure), node.frozen);
            if let Some(lean) = node.lean.filter(|_| node.frozen) {
                let leaning = self.leaning.entry(lean.wall).or_default();
                if leaning.len() == leaning.capacity() {
                    leaning.sort_unstable();
                    leaning.dedup();
                    leaning.retain(|&other| rubble.row(other).is_some());
                }
                leaning.push(id);
            }
        }
        let stands = |lean: &&mut Lean| structure.find(lean.wall).is_some_and(|wall| wall.place == Place::Standing);
        if let Some(lean) = node.lean.as_mut().filter(stands) {
            lean.force_n = ACTIVE_PRESSURE_SHARE * node.carried_n.midpoint(node.load_n.into()) as f32;
            self.applied_loads.prepare(lean.wall, structure.member(lean.wall));
            self.applied_loads.add_thrust(lean.wall, lean.at, lean.force_n);
        }
    }

    /// Takes back a piece's push.
    pub(super) fn unlean(&mut self, id: PieceId) {
        if let Some(lean) = self.nodes[id.slot as usize].lean.as_mut().filter(|lean| lean.force_n > 0.0) {
            self.applied_loads.add_thrust(lean.wall, lean.at, -std::mem::take(&mut lean.force_n));
        }
    }

    /// Thaws the wedge of rubble that a standing wall holds back, as that goes.
    pub fn release_wedge(&mut self, wall: MemberId, structure: &Structure, rubble: &Rubble) {
        let Some(leaning) = self.leaning.remove(&wall) else { return };
        let shape = structure.placed(wall, BodyRef::Fixed, &[]);
        let leans = |&id: &PieceId| self.node(id).lean.is_some_and(|lean| lean.wall == wall);
        let rows = leaning.into_iter().filter(leans).filter_map(|id| rubble.frozen_row(id));
        // On each side, the lowest and the highest of what leans.
        let mut spans = [(f32::MAX, f32::MIN); 2];
        for center in rows.map(|row| rubble.center[row]) {
            let span = &mut spans[usize::from(shape.pose.to_inner(center).z > 0.0)];
            *span = (span.0.min(center.y), span.1.max(center.y));
        }
        let depth_m = spans.into_iter().map(|(low, high)| high - low).fold(0.0, f32::max);
        rubble.frozen_near(&BoxCast::around(shape.pose.position, shape.bounds() + depth_m), &mut |row| {
            let (center, reach_m) = (rubble.center[row], LEANING_RADII * rubble.radius_m[row]);
            let at = shape.pose.to_inner(center);
            let (low, high) = spans[usize::from(at.z > 0.0)];
            let is_behind = (shape.nearest(center) - at).with_z(0.0).length() < reach_m;
            let is_in_wedge = center.y >= low && at.z.abs() - shape.half.z < center.y.min(high) - low + reach_m;
            self.unsupported.extend((is_behind && is_in_wedge).then_some(rubble.id[row]));
        });
    }
}
