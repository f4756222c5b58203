//! Ties what was built in the air to whatever is nearest.

use glam::{Vec2, Vec3};

use super::constants::MIN_TIE_WIDTH_M;
use super::{Bond, Building, Ground, Member};
use crate::Place;
use crate::geometry::{BoxCast, Plane};

/// No building is further across.
const FURTHEST_M: f32 = 20_000.0;

/// A bond that was added across a gap.
#[derive(Clone, Copy, Debug)]
pub struct Tie {
    /// The member that touched nothing which stands.
    pub member: u32,
    /// What it is tied to; none for the ground.
    pub to: Option<u32>,
    /// The distance between the two members.
    pub gap_m: f32,
}

/// A point of the convex shape with these planes that is near to `point`.
fn project(mut point: Vec3, planes: &[Plane]) -> Vec3 {
    for _ in 0..6 {
        let Some(worst) = planes.iter().max_by(|a, b| a.height(point).total_cmp(&b.height(point))) else { break };
        point -= worst.normal * worst.height(point).max(0.0);
    }
    point
}

/// A point of each member, about as near to each other as any.
fn nearest_points(own: &Member, other: &Member) -> [Vec3; 2] {
    let planes = [own.planes(), other.planes()];
    (0..4).fold([own.shape.pose.position; 2], |[from, _], _| {
        let to = project(from, &planes[1]);
        [project(to, &planes[0]), to]
    })
}

impl Building {
    /// Gives every member a path to the ground, if there is any ground, by bonds across the smallest gaps.
    pub fn tie_on(&mut self, ground: &Ground, gap_m: f32) -> Vec<Tie> {
        let (mut ties, mut reach_m) = (Vec::new(), 2.0 * gap_m);
        while reach_m < FURTHEST_M {
            let (groups, mut bonds) = (self.groups(Place::Standing, self.floating()), Vec::new());
            if groups.is_empty() {
                break;
            }
            // A group that another has just been tied to waits for the next round, in which the two are one.
            let mut is_taken = vec![false; self.members.len()];
            for group in &groups {
                if group.iter().any(|&member| is_taken[member as usize]) {
                    continue;
                }
                let tied = self.nearest_member(group, reach_m).map(|tie| vec![tie]);
                for (bond, gap_m) in tied.unwrap_or_else(|| self.feet(group, ground, reach_m, gap_m)) {
                    bond.other.into_iter().for_each(|other| is_taken[other as usize] = true);
                    ties.push(Tie { member: bond.owner, to: bond.other, gap_m });
                    bonds.push(bond);
                }
            }
            reach_m *= if bonds.is_empty() { 2.0 } else { 1.0 };
            self.bond(bonds);
        }
        ties
    }

    /// The bond across the smallest gap from an ascending `group` to another member, if that is within `reach_m`.
    fn nearest_member(&self, group: &[u32], reach_m: f32) -> Option<(Bond, f32)> {
        let mut best: Option<(f32, [u32; 2], [Vec3; 2])> = None;
        for &index in group {
            let own = &self.members[index as usize];
            self.tree.search(
                &BoxCast::around(own.shape.pose.position, own.outline().bounds() + reach_m),
                &mut |other| {
                    let (other, pair) = (&self.members[other as usize], [index, other as u32]);
                    if group.binary_search(&pair[1]).is_err() && (own.is_pane() || !other.is_pane()) {
                        let points = nearest_points(own, other);
                        // Of two that are about as near, the stouter holds better.
                        let cost_m = points[0].distance(points[1]) - 0.02 * own.shape.half.z.min(other.shape.half.z);
                        best = best.filter(|best| best.0 <= cost_m).or(Some((cost_m, pair, points)));
                    }
                },
            );
        }
        let (_, [owner, other], [from, to]) = best.filter(|best| best.0 <= reach_m)?;
        let shapes = [owner, other].map(|member| self.members[member as usize].shape);
        let normal = (to - from).try_normalize().unwrap_or((shapes[1].pose.position - from).normalize_or(Vec3::NEG_Y));
        let (first, width_m) =
            (normal.any_orthonormal_vector(), (2.0 * shapes[0].half.z.min(shapes[1].half.z)).max(MIN_TIE_WIDTH_M));
        let (center, axes, size) = (from.midpoint(to), [first, normal.cross(first)], Vec2::splat(width_m));
        Some((
            Bond { owner, other: Some(other), center, normal, axes, size, area_m2: width_m * width_m },
            from.distance(to),
        ))
    }

    /// Anchors for the lowest members of a `group`, if the ground is within `reach_m` under them.
    fn feet(&mut self, group: &[u32], ground: &Ground, reach_m: f32, gap_m: f32) -> Vec<(Bond, f32)> {
        let foot_m = |member: &Member| member.shape.pose.position.y - member.reach(Vec3::NEG_Y);
        let lowest_m = group.iter().map(|&index| foot_m(&self.members[index as usize])).fold(f32::MAX, f32::min);
        let mut feet = Vec::new();
        for &index in group {
            let (member, height_m) = (&self.members[index as usize], lowest_m + self.origin.y);
            if foot_m(member) > lowest_m + gap_m {
                continue;
            }
            let on_flat = (ground.is_flat && height_m <= reach_m)
                .then(|| super::anchor::on_flat_ground(index, member, lowest_m, gap_m));
            let bond = on_flat.flatten().or_else(|| self.terrain_anchor(index, ground, reach_m));
            feet.extend(
                bond.map(|bond| (bond, if on_flat.is_some() { height_m } else { (lowest_m - bond.center.y).abs() })),
            );
        }
        feet
    }
}
