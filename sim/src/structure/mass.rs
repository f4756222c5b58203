//! The mass of any set of a building's members, as a plain sum.

use glam::{DMat3, DVec3, Vec3};
use rubble_rigid::Mass;

use super::{Building, Member};
use crate::Place;
use crate::geometry::Cuboid;
use crate::pieces::{Origin, Piece, PieceDef, Rubble, Shape};

/// A large section's mass is found by subtraction, and summed afresh each time that it has lost this many members.
const RESUM_MEMBERS: usize = 256;

/// What one member adds to a body, about the building's origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct MemberMassProperties {
    kg: f64,
    inertia: DMat3,
    center: Vec3,
    radius_m: f32,
    thickness_m: f32,
    rolling_radius_m: f32,
}

fn point_inertia(at: DVec3) -> DMat3 {
    DMat3::IDENTITY * at.length_squared() - DMat3::from_cols(at * at.x, at * at.y, at * at.z)
}

fn centered(kg: f64, moment: DVec3, inertia: DMat3) -> (f64, Mass) {
    let inertia = (inertia - point_inertia(moment / kg) * kg).as_mat3();
    (kg, Mass { kg: kg as f32, center: (moment / kg).as_vec3(), inertia })
}

impl MemberMassProperties {
    pub(super) fn of(member: &Member) -> Self {
        let &Member { shape, kg, .. } = member;
        let (center, axes) = (shape.pose.position, glam::Mat3::from_quat(shape.pose.rotation));
        let own =
            member.convex.as_ref().map(|convex| axes * convex.polytope.mass_properties().inertia * axes.transpose());
        let inertia = (own.unwrap_or_else(|| shape.inertia()).as_dmat3() + point_inertia(center.as_dvec3())) * kg;
        let is_round = member.convex.as_ref().is_some_and(|convex| convex.polytope.is_round());
        let rolling_radius_m = if is_round { shape.half.z } else { 0.0 };
        Self {
            kg,
            inertia,
            center,
            radius_m: member.outline().half.length(),
            thickness_m: 2.0 * shape.half.z,
            rolling_radius_m,
        }
    }
}

impl Building {
    fn mass_properties(&self, group: &[u32]) -> impl Iterator<Item = &MemberMassProperties> {
        group.iter().map(|&index| &self.mass_properties[index as usize])
    }

    /// The mass, its first moment and its inertia.
    fn sums(&self, group: &[u32]) -> (f64, DVec3, DMat3) {
        self.mass_properties(group).fold((0.0, DVec3::ZERO, DMat3::ZERO), |sum, properties| {
            (sum.0 + properties.kg, sum.1 + properties.center.as_dvec3() * properties.kg, sum.2 + properties.inertia)
        })
    }

    /// The mass of some members as one body, exactly and as the solver takes it.
    pub fn mass_of(&self, group: &[u32]) -> (f64, Mass) {
        let (kg, moment, inertia) = self.sums(group);
        centered(kg, moment, inertia)
    }

    /// The piece that the ascending `members` make. `index` is the building's.
    pub fn section(&self, index: u32, members: Vec<u32>) -> PieceDef {
        let (kg, mass) = self.mass_of(&members);
        let (radius_m, thickness_m) =
            self.mass_properties(&members).fold((0.0_f32, f32::MAX), |(reach_m, thickness_m), properties| {
                (
                    reach_m.max(properties.center.distance(mass.center) + properties.radius_m),
                    thickness_m.min(properties.thickness_m),
                )
            });
        let rolling = self.mass_properties(&members).map(|member| member.rolling_radius_m * (member.kg / kg) as f32);
        let rolling_radius_m = rolling.sum();
        let shape = Shape::Section { building: index, members };
        PieceDef {
            piece: Piece { shape, kg, breakable: self.breakable, origin: Origin::Debris },
            mass,
            radius_m,
            thickness_m,
            rolling_radius_m,
        }
    }

    /// Takes the ascending members `gone`, which are not all of them, from the section in `row`.
    pub fn shrink(&self, rubble: &mut Rubble, row: usize, gone: &[u32]) {
        let (before, before_kg) = (rubble.mass(row), rubble.piece[row].kg);
        let Shape::Section { building, ref mut members } = rubble.piece[row].shape else { return };
        let (count, mut members, mut next) = (members.len(), std::mem::take(members), gone.iter().peekable());
        members.retain(|member| next.next_if_eq(&member).is_none());
        if members.len() < RESUM_MEMBERS || members.len() / RESUM_MEMBERS != count / RESUM_MEMBERS {
            return rubble.redefine(row, self.section(building, members));
        }
        let (center, (kg, moment, inertia)) = (before.center.as_dvec3(), self.sums(gone));
        let whole = before.inertia.as_dmat3() + point_inertia(center) * before_kg;
        let (kg, mass) = centered(before_kg - kg, center * before_kg - moment, whole - inertia);
        let piece = Piece {
            shape: Shape::Section { building, members },
            kg,
            breakable: self.breakable,
            origin: Origin::Debris,
        };
        let radius_m = rubble.radius_m[row] + mass.center.distance(before.center);
        let (thickness_m, rolling_radius_m) = (rubble.thickness_m[row], rubble.rolling_radius_m[row]);
        rubble.redefine(row, PieceDef { piece, mass, radius_m, thickness_m, rolling_radius_m });
    }

    /// A box in the world round the members that stand, if any do.
    pub fn standing_bounds(&self) -> Option<Cuboid> {
        *self.bounds.get_or_init(|| self.find_standing_bounds())
    }

    fn find_standing_bounds(&self) -> Option<Cuboid> {
        if !self.stands() {
            return None;
        }
        let standing =
            self.mass_properties.iter().zip(&self.members).filter(|(_, member)| member.place == Place::Standing);
        let (low, high) = standing.fold((Vec3::MAX, Vec3::MIN), |(low, high), (properties, _)| {
            (low.min(properties.center - properties.radius_m), high.max(properties.center + properties.radius_m))
        });
        Some(Cuboid::upright(self.origin + (low + high) / 2.0, high - low))
    }
}

#[cfg(test)]
mod tests {
    use crate::pieces::Rubble;
    use crate::structure::frame::sample;

    #[test]
    fn a_section_that_shrinks_by_degrees_has_the_mass_of_what_is_left() {
        let (building, mut left) = (sample(3, 20), (0..980).collect::<Vec<u32>>());
        let (mut rubble, mut random) = (Rubble::default(), fastrand::Rng::with_seed(1));
        rubble.add(
            building.section(0, left.clone()),
            0,
            rubble_rigid::BodyId(0),
            Default::default(),
            Default::default(),
        );
        while left.len() > 5 {
            let mut gone: Vec<u32> = (0..3).map(|_| left.remove(random.usize(..left.len().min(60)))).collect();
            gone.sort_unstable();
            building.shrink(&mut rubble, 0, &gone);
            let fresh = building.section(0, left.clone());
            assert!(
                (rubble.piece[0].kg / fresh.piece.kg - 1.0).abs() < 1e-12
                    && rubble.local_center[0].distance(fresh.mass.center) < 1e-3
            );
            assert!(rubble.inertia[0].abs_diff_eq(fresh.mass.inertia, 1e-3 * fresh.mass.inertia.y_axis.y));
            assert!((fresh.radius_m - 1e-3..2.0 * fresh.radius_m).contains(&rubble.radius_m[0]));
        }
    }
}
