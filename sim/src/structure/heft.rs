//! The mass of any set of a building's members, as a plain sum.

use glam::{DMat3, DVec3, Vec3};
use rubble_physx::Mass;

use super::{Building, Member, Place};
use crate::geometry::Cuboid;
use crate::rubble::{Piece, Shape};

/// A large section's mass is found by subtraction, and summed afresh each time that it has lost this many members.
const RESUM_MEMBERS: usize = 256;

/// What one member adds to a body, about the building's origin.
#[derive(Clone, Copy, Debug)]
pub(super) struct Heft {
    kg: f64,
    inertia: DMat3,
    center: Vec3,
    radius_m: f32,
    thickness_m: f32,
}

fn point_inertia(at: DVec3) -> DMat3 {
    DMat3::IDENTITY * at.length_squared() - DMat3::from_cols(at * at.x, at * at.y, at * at.z)
}

fn centered(kg: f64, moment: DVec3, inertia: DMat3) -> (f64, Mass) {
    let inertia = (inertia - point_inertia(moment / kg) * kg).as_mat3();
    (kg, Mass { kg: kg as f32, center: (moment / kg).as_vec3(), inertia })
}

impl Heft {
    pub(super) fn of(member: &Member) -> Self {
        let &Member { shape, kg, .. } = member;
        let (center, axes) = (shape.pose.position, glam::Mat3::from_quat(shape.pose.rotation));
        let own = member.convex.as_ref().map(|convex| axes * convex.polytope.bulk().inertia * axes.transpose());
        let inertia = (own.unwrap_or_else(|| shape.inertia()).as_dmat3() + point_inertia(center.as_dvec3())) * kg;
        Self { kg, inertia, center, radius_m: member.outline().half.length(), thickness_m: 2.0 * shape.half.z }
    }
}

impl Building {
    fn hefts(&self, group: &[u32]) -> impl Iterator<Item = &Heft> {
        group.iter().map(|&index| &self.hefts[index as usize])
    }

    /// The mass, its first moment and its inertia.
    fn sums(&self, group: &[u32]) -> (f64, DVec3, DMat3) {
        self.hefts(group).fold((0.0, DVec3::ZERO, DMat3::ZERO), |sum, heft| {
            (sum.0 + heft.kg, sum.1 + heft.center.as_dvec3() * heft.kg, sum.2 + heft.inertia)
        })
    }

    /// The mass of some members as one body, exactly and as the solver takes it.
    pub fn mass_of(&self, group: &[u32]) -> (f64, Mass) {
        let (kg, moment, inertia) = self.sums(group);
        centered(kg, moment, inertia)
    }

    /// The piece that the ascending `members` make. `index` is the building's.
    pub fn section(&self, index: u32, members: Vec<u32>) -> Piece {
        let (kg, mass) = self.mass_of(&members);
        let (radius_m, thickness_m) = self.hefts(&members).fold((0.0_f32, f32::MAX), |(reach_m, thickness_m), heft| {
            (reach_m.max(heft.center.distance(mass.center) + heft.radius_m), thickness_m.min(heft.thickness_m))
        });
        let shape = Shape::Section { building: index, members };
        Piece { shape, kg, mass, radius_m, thickness_m, breakable: self.breakable, prop: false, serial: 0 }
    }

    /// Takes the ascending members `gone`, which are not all of them, from a section.
    pub fn shrink(&self, piece: &mut Piece, gone: &[u32]) {
        let Shape::Section { building, members } = &mut piece.shape else { return };
        let (before, mut next) = (members.len(), gone.iter().peekable());
        members.retain(|member| next.next_if_eq(&member).is_none());
        if members.len() < RESUM_MEMBERS || members.len() / RESUM_MEMBERS != before / RESUM_MEMBERS {
            *piece = Piece { serial: piece.serial, ..self.section(*building, std::mem::take(members)) };
            return;
        }
        let (center, (kg, moment, inertia)) = (piece.mass.center.as_dvec3(), self.sums(gone));
        let whole = piece.mass.inertia.as_dmat3() + point_inertia(center) * piece.kg;
        (piece.kg, piece.mass) = centered(piece.kg - kg, center * piece.kg - moment, whole - inertia);
        piece.radius_m += piece.mass.center.distance(center.as_vec3());
    }

    /// A box in the world round the members that stand, if any do.
    pub fn standing_bounds(&self) -> Option<Cuboid> {
        *self.bounds.get_or_init(|| self.find_standing_bounds())
    }

    fn find_standing_bounds(&self) -> Option<Cuboid> {
        if !self.stands() {
            return None;
        }
        let standing = self.hefts.iter().zip(&self.members).filter(|(_, member)| member.place == Place::Standing);
        let (low, high) = standing.fold((Vec3::MAX, Vec3::MIN), |(low, high), (heft, _)| {
            (low.min(heft.center - heft.radius_m), high.max(heft.center + heft.radius_m))
        });
        Some(Cuboid::upright(self.origin + (low + high) / 2.0, high - low))
    }
}

#[cfg(test)]
mod tests {
    use crate::structure::frame::sample;

    #[test]
    fn a_section_that_shrinks_by_degrees_has_the_mass_of_what_is_left() {
        let (building, mut left) = (sample(3, 20), (0..980).collect::<Vec<u32>>());
        let (mut piece, mut random) = (building.section(0, left.clone()), fastrand::Rng::with_seed(1));
        while left.len() > 5 {
            let mut gone: Vec<u32> = (0..3).map(|_| left.remove(random.usize(..left.len().min(60)))).collect();
            gone.sort_unstable();
            building.shrink(&mut piece, &gone);
            let fresh = building.section(0, left.clone());
            assert!((piece.kg / fresh.kg - 1.0).abs() < 1e-12 && piece.mass.center.distance(fresh.mass.center) < 1e-3);
            assert!(piece.mass.inertia.abs_diff_eq(fresh.mass.inertia, 1e-3 * fresh.mass.inertia.y_axis.y));
            assert!((fresh.radius_m - 1e-3..2.0 * fresh.radius_m).contains(&piece.radius_m));
        }
    }
}
