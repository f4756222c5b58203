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
use crate::structure::Structure;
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
                leaning.retain(|&other| other != id && rubble.row(other).is_some());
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

    /// Thaws what a wall that has gone was holding back.
    pub(super) fn release_leaning(&mut self, wall: MemberId) {
        for id in self.leaning.remove(&wall).into_iter().flatten() {
            let node = self.node(id);
            if node.id == Some(id) && node.knows_wall && node.lean.is_some_and(|lean| lean.wall == wall) {
                self.unsupported.push(id);
            }
        }
    }
}
