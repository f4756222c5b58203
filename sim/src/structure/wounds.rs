//! The craters that projectiles have dug, until they are deep enough to be holes.

use std::ops::Range;

use glam::Vec3;

use super::Building;
use super::constants::{MAX_WOUNDS, WOUND_M};
use crate::change::Wound;
use crate::{MemberId, ShapeKey};

/// A world's craters.
#[derive(Debug, Default)]
pub struct Wounds(pub Vec<Wound>);

impl Wounds {
    fn find(&self, key: ShapeKey, at: Vec3) -> Option<usize> {
        self.0.iter().position(|wound| wound.key == key && wound.at.distance_squared(at) <= WOUND_M * WOUND_M)
    }

    /// The crater that a point of a thing is in, which may be empty.
    pub fn at(&self, key: ShapeKey, at: Vec3) -> Wound {
        self.find(key, at).map_or(Wound { key, at, volume_m3: 0.0 }, |index| self.0[index])
    }

    /// Enters a crater as it now is.
    pub fn set(&mut self, wound: Wound) {
        let smallest = || (0..self.0.len()).min_by(|&a, &b| self.0[a].volume_m3.total_cmp(&self.0[b].volume_m3));
        match self.find(wound.key, wound.at).or_else(|| (self.0.len() >= MAX_WOUNDS).then(smallest).flatten()) {
            Some(index) => self.0[index] = wound,
            None => self.0.push(wound),
        }
    }

    /// Forgets the craters in things that are gone.
    pub fn retain(&mut self, is_there: impl Fn(ShapeKey) -> bool) {
        self.0.retain(|wound| is_there(wound.key));
    }

    /// Moves a member's craters to those of its `remains` that they lie on, and forgets the others.
    pub(super) fn pass_on(&mut self, id: MemberId, building: &Building, remains: Range<u32>) {
        self.0.retain_mut(|wound| {
            let point = building.members[id.index as usize].shape.pose.to_outer(wound.at);
            wound.key != ShapeKey::Member(id)
                || remains.clone().any(|index| {
                    let member = &building.members[index as usize];
                    (wound.key, wound.at) =
                        (ShapeKey::Member(MemberId { index, ..id }), member.shape.pose.to_inner(point));
                    member.nearest(wound.at).distance(wound.at) < 0.1 * WOUND_M
                })
        });
    }
}
