//! Lets a plate and the bars along its edges break off as one fragment, when there is no room for more.

use glam::Vec3;

use super::Building;
use super::constants::{IN_PLANE_SINE, MAX_BAR_WIDTH_SHARE, MAX_THICKENING};
use crate::geometry::Cuboid;

/// A plate, and the bars that go with it.
#[derive(Clone, Debug)]
pub struct Bay {
    /// The plate first.
    pub members: Vec<u32>,
    /// The plate in the building's frame, thickened on the side of the bars until it has the volume of them all.
    pub shape: Cuboid,
}

impl Building {
    fn lies_along(&self, bar: u32, plate: u32) -> bool {
        let [bar, plate] = [bar, plate].map(|index| &self.members[index as usize]);
        let lean = (bar.shape.pose.rotation * Vec3::X).dot(plate.shape.pose.rotation * Vec3::Z);
        plate.is_plate()
            && plate.convex.is_none()
            && plate.breakable
            && bar.breakable
            && bar.shape.half.y < MAX_BAR_WIDTH_SHARE * plate.shape.half.y
            && (bar.place, bar.material.index) == (plate.place, plate.material.index)
            && lean.abs() < IN_PLANE_SINE
            && bar.kg < (MAX_THICKENING - 1.0) * plate.kg
    }

    /// The bay that a member belongs to, with at most `bars` bars and none that is `taken`, if there is one.
    pub fn bay(&self, member: u32, bars: usize, taken: impl Fn(u32) -> bool) -> Option<Bay> {
        let mut members = vec![member];
        if let Some(plate) = self.neighbours(member).find(|&plate| self.lies_along(member, plate) && !taken(plate)) {
            members.insert(0, plate);
        }
        let plate = &self.members[members[0] as usize];
        // A bar that no other plate could take goes first, and does not count.
        let orphan = |bar: u32| {
            !self.neighbours(bar).any(|other| other != members[0] && self.lies_along(bar, other) && !taken(other))
        };
        let mut free: Vec<(bool, u32)> = (self.neighbours(members[0]))
            .filter(|&bar| bar != member && self.lies_along(bar, members[0]) && !taken(bar))
            .map(|bar| (!orphan(bar), bar))
            .collect();
        free.sort_unstable();
        let mut kg = self.mass_of(&members).0;
        for (shared, bar) in free {
            if (!shared || members.len() <= bars) && kg + self.members[bar as usize].kg <= MAX_THICKENING * plate.kg {
                kg += self.members[bar as usize].kg;
                members.push(bar);
            }
        }

        let Cuboid { mut pose, mut half } = plate.shape;
        let growth_m = half.z * (kg / plate.kg - 1.0) as f32;
        let lean_m = pose.to_inner(self.mass_of(&members).1.center).z;
        pose.position += pose.rotation * Vec3::Z * (2.0 * lean_m).clamp(-growth_m, growth_m);
        half.z += growth_m;
        (members.len() > 1).then_some(Bay { members, shape: Cuboid { pose, half } })
    }
}

#[cfg(test)]
mod tests {
    use crate::Place;
    use crate::structure::frame::sample;

    #[test]
    fn bays_take_every_beam_once_keep_its_volume_and_leave_the_columns() {
        let mut building = sample(3, 12);
        for member in 0..building.members.len() as u32 {
            let standing = building.members[member as usize].place == Place::Standing;
            let Some(bay) = building.bay(member, 2, |_| false).filter(|_| standing) else { continue };
            let volume: f64 = bay.members.iter().map(|&index| building.members[index as usize].shape.volume()).sum();
            assert!((bay.shape.volume() / volume - 1.0).abs() < 1e-5);
            // It grows toward the beams.
            let plate = &building.members[bay.members[0] as usize].shape;
            assert!(bay.shape.pose.position.y < plate.pose.position.y);
            bay.members.iter().for_each(|&index| building.members[index as usize].place = Place::Gone);
        }
        assert!(building.members.iter().all(|member| (member.place == Place::Standing) == member.is_upright()));
    }
}
