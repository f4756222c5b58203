//! Finds the joints between members and the ground.

use std::sync::Arc;

use glam::Vec3;

use super::bond::patch;
use super::constants::UNDERSIDE_NORMAL_Y;
use super::{Bond, Building, Member};
use crate::geometry::{Cuboid, Plane, Terrain};

/// What a building can be anchored on.
#[derive(Clone, Debug)]
pub struct Ground {
    /// Whether all that is below y = 0 is solid.
    pub is_flat: bool,
    /// Each with its index among the fixtures, and its place.
    pub terrains: Vec<(u32, Arc<Terrain>, Vec3)>,
}

/// The surface of a member about its own centre, where floats are finest, in the building's axes.
fn centered(member: &Member) -> crate::geometry::Polytope {
    member.polytope().map(|point| member.shape.pose.rotation * point)
}

/// The joint of whatever of a member is below `ground_y`.
pub(super) fn on_flat_ground(index: u32, member: &Member, ground_y: f32, gap_m: f32) -> Option<Bond> {
    let origin = member.shape.pose.position;
    let foot = centered(member).clip(Plane { normal: Vec3::Y, offset: ground_y - origin.y + gap_m * 1.05 })?;
    let bond = patch(foot.triangles(), foot.vertices()[0], Vec3::NEG_Y, &member.shape, (index, None))?;
    Some(Bond { center: (bond.center + origin).with_y(ground_y), ..bond })
}

/// The joint where terrain passes through a member, or just under it. `terrains` are given with the member's centre
/// in their frames. One that is buried whole is held all along.
fn on_terrain(index: u32, member: &Member, terrains: &[(&Terrain, Vec3)], gap_m: f32) -> Option<Bond> {
    let lowered = |plane: Plane| Plane {
        offset: plane.offset + gap_m * 1.05 * f32::from(plane.normal.y < UNDERSIDE_NORMAL_Y),
        ..plane
    };
    let (planes, outline) = (centered(member).planes().map(lowered).collect::<Vec<_>>(), member.outline());
    let mut shared = Vec::new();
    for &(terrain, center) in terrains {
        let mut near = Cuboid { half: outline.half + 2.0 * gap_m, ..outline };
        near.pose.position = center;
        for triangle in terrain.triangles_near(near) {
            let whole = triangle.map(|corner| corner - center).to_vec();
            let inside = planes.iter().fold(whole, |rest, plane| plane.clip_polygon(&rest));
            // Turned over, to face out of the member.
            shared.extend((2..inside.len()).map(|next| [inside[0], inside[next], inside[next - 1]]));
        }
    }
    let facing = |&[a, b, c]: &[Vec3; 3]| (b - a).cross(c - a);
    let origin = member.shape.pose.position;
    let cut = shared.iter().map(facing).sum::<Vec3>().try_normalize().and_then(|normal| {
        let area = |triangle: &[Vec3; 3]| facing(triangle).length();
        let moment: Vec3 = shared.iter().map(|triangle| triangle.iter().sum::<Vec3>() * area(triangle)).sum();
        let base = moment / (3.0 * shared.iter().map(area).sum::<f32>());
        patch(shared.iter().copied(), base, normal, &member.shape, (index, None))
    });
    let buried = || {
        terrains.iter().any(|&(terrain, center)| terrain.covers(center)).then_some(())?;
        patch(centered(member).triangles(), Vec3::ZERO, Vec3::NEG_Y, &member.shape, (index, None))
    };
    cut.or_else(buried).map(|bond| Bond { center: bond.center + origin, ..bond })
}

impl Building {
    /// Anchors the members that have no anchor yet and touch or reach into terrain.
    pub fn anchor_on(&mut self, ground: &Ground, gap_m: f32) {
        let loose: Vec<u32> = (0..self.members.len() as u32).filter(|&index| !self.is_anchored(index)).collect();
        let bonds = loose.into_iter().filter_map(|index| self.terrain_anchor(index, ground, gap_m)).collect();
        self.bond(bonds);
    }

    /// A member's joint with the terrain within `gap_m` of it, which the building is then noted to stand on.
    pub(super) fn terrain_anchor(&mut self, index: u32, ground: &Ground, gap_m: f32) -> Option<Bond> {
        let member = &self.members[index as usize];
        let center = |place: Vec3| member.shape.pose.position + (self.origin - place);
        let under = ground.terrains.iter().filter(|(_, terrain, place)| {
            let apart = center(*place) - terrain.bounds.pose.position;
            apart.abs().with_y(apart.y).cmple(terrain.bounds.half + member.outline().bounds() + gap_m).all()
        });
        let near: Vec<_> = under.clone().map(|(_, terrain, place)| (&**terrain, center(*place))).collect();
        let bond = (!near.is_empty()).then(|| on_terrain(index, member, &near, gap_m))??;
        self.terrains.extend(under.map(|terrain| terrain.0));
        self.terrains.sort_unstable();
        self.terrains.dedup();
        Some(bond)
    }
}
