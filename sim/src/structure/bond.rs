//! Finds the joints between members from their touching faces.

use glam::{Vec2, Vec3};

use super::Member;
use crate::geometry::{Cuboid, Plane, Polytope};

/// A narrower patch is two edges that meet, not two faces.
const NARROWEST_M: f32 = 0.004;

/// The joint between two members, or between a member and the ground. All is in the building's frame.
#[derive(Clone, Copy, Debug)]
pub struct Bond {
    /// The member that comes away when the joint fails: the one whose face it covers more of.
    pub owner: u32,
    /// The other member; none for the ground.
    pub other: Option<u32>,
    /// The centroid of the patch where they touch.
    pub center: Vec3,
    /// Out of the owner.
    pub normal: Vec3,
    /// Two directions in the patch.
    pub axes: [Vec3; 2],
    /// The extents along those of a rectangle that is spread as the patch is.
    pub size: Vec2,
    /// The patch's area.
    pub area_m2: f32,
}

impl Bond {
    /// The member on the other side from `member`, unless that is the ground.
    pub fn across(&self, member: u32) -> Option<u32> {
        if member == self.owner { self.other } else { Some(self.owner) }
    }

    /// The patch's extents along the axes of `shape`.
    pub fn extents_in(&self, shape: &Cuboid) -> Vec3 {
        let [first, second] = self.axes.map(|axis| (shape.pose.rotation.conjugate() * axis).abs());
        first * self.size.x + second * self.size.y
    }
}

pub(super) fn find_bonds(members: &[Member], ground_y: f32, gap_m: f32) -> Vec<Bond> {
    let boxes: Vec<(Vec3, Vec3)> = members
        .iter()
        .map(|member| (member.shape.pose.position, member.shape.bounds() + gap_m))
        .map(|(center, reach)| (center - reach, center + reach))
        .collect();
    let (low, high) = boxes.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(at.0), high.max(at.1)));
    let axis = (high - low).max_position();
    let mut order: Vec<usize> = (0..members.len()).collect();
    order.sort_by(|&a, &b| boxes[a].0[axis].total_cmp(&boxes[b].0[axis]));

    let mut bonds = Vec::new();
    for (at, &a) in order.iter().enumerate() {
        if boxes[a].0.y <= ground_y {
            bonds.extend(anchor(a as u32, &members[a].shape, ground_y, gap_m));
        }
        for &b in order[at + 1..].iter().take_while(|&&b| boxes[b].0[axis] <= boxes[a].1[axis]) {
            if boxes[a].0.cmple(boxes[b].1).all() && boxes[b].0.cmple(boxes[a].1).all() {
                bonds.extend(join([a.min(b), a.max(b)], members, gap_m));
            }
        }
    }
    bonds
}

fn anchor(member: u32, shape: &Cuboid, ground_y: f32, gap_m: f32) -> Option<Bond> {
    // Measured about the member, where floats are finest.
    let origin = shape.pose.position;
    let body = Polytope::cuboid(shape.half).map(|point| shape.pose.rotation * point);
    let foot = body.clip(Plane { normal: Vec3::Y, offset: ground_y - origin.y + gap_m * 1.05 })?;
    let bond = patch(&foot, Vec3::NEG_Y, shape, member, None)?;
    Some(Bond { center: (bond.center + origin).with_y(ground_y), ..bond })
}

fn join(pair: [usize; 2], members: &[Member], gap_m: f32) -> Option<Bond> {
    let origin = members[pair[0]].shape.pose.position;
    let mut shapes = pair.map(|index| members[index].shape);
    shapes.iter_mut().for_each(|shape| shape.pose.position -= origin);
    // The face that the other member is furthest outside of is the one that it touches.
    let faces = (0..2).flat_map(|side| shapes[side].planes().enumerate().map(move |(face, plane)| (side, face, plane)));
    let clearance = |&(side, _, plane): &(usize, usize, Plane)| {
        plane.height(shapes[1 - side].pose.position) - shapes[1 - side].reach(plane.normal)
    };
    let nearest = faces.max_by(|a, b| clearance(a).total_cmp(&clearance(b)))?;
    if clearance(&nearest) > gap_m * 1.01 {
        return None;
    }
    let (side, touching, face) = nearest;
    let shared = shapes[side].planes().enumerate().try_fold(shapes[1 - side].polytope(), |rest, (index, plane)| {
        rest.clip(Plane { offset: plane.offset + if index == touching { gap_m * 1.05 } else { 0.0 }, ..plane })
    })?;

    let face_area = |shape: &Cuboid| shape.volume() as f32 / shape.reach(face.normal);
    let claim = |side: usize| {
        let member = &members[pair[side]];
        face_area(&member.shape) * member.material.tensile_pa
    };
    let owner = usize::from(claim(1) <= claim(0) * 1.001);
    let normal = if owner == side { face.normal } else { -face.normal };
    let bond = patch(&shared, normal, &shapes[owner], pair[owner] as u32, Some(pair[1 - owner] as u32))?;
    let center = bond.center + face.normal * (clearance(&nearest) / 2.0 - face.height(bond.center));
    Some(Bond { center: center + origin, ..bond })
}

/// The bond whose patch is the shadow of `shared` along `normal`.
fn patch(shared: &Polytope, normal: Vec3, shape: &Cuboid, owner: u32, other: Option<u32>) -> Option<Bond> {
    let in_plane = Vec3::AXES.map(|axis| (shape.pose.rotation * axis).reject_from_normalized(normal));
    let first = in_plane.into_iter().find(|axis| axis.length_squared() > 0.6)?.normalize();
    let axes = [first, normal.cross(first)];
    let base = shared.vertices()[0];
    let (mut area, mut moment, mut spread) = (0.0, Vec2::ZERO, Vec2::ZERO);
    for triangle in shared.triangles() {
        let [a, b, c] = triangle.map(|corner| Vec2::from(axes.map(|axis| axis.dot(corner - base))));
        let (part, sum) = ((b - a).perp_dot(c - a).max(0.0) / 2.0, a + b + c);
        area += part;
        moment += sum * (part / 3.0);
        spread += (a * a + b * b + c * c + sum * sum) * (part / 12.0);
    }
    let middle = moment / area;
    let size = ((spread / area - middle * middle) * 12.0).map(f32::sqrt);
    let center = base + axes[0] * middle.x + axes[1] * middle.y;
    (size.cmpge(Vec2::splat(NARROWEST_M)).all() && area >= NARROWEST_M * size.max_element()).then_some(Bond {
        owner,
        other,
        center,
        normal,
        axes,
        size,
        area_m2: area,
    })
}

#[cfg(test)]
mod tests {
    use glam::Quat;
    use rubble_physx::Pose;

    use super::*;
    use crate::Material;

    fn bonds(shapes: &[Cuboid]) -> Vec<Bond> {
        let members: Vec<_> = shapes.iter().map(|&shape| Member::new(shape, Material::CONCRETE)).collect();
        find_bonds(&members, 0.0, 0.01)
    }

    #[test]
    fn an_arm_owns_its_joint_with_a_post_at_any_heading() {
        for heading in [0.0, 0.4, 1.0, 2.9] {
            let turn = Pose { position: Vec3::new(500.0, 0.0, -80.0), rotation: Quat::from_rotation_y(heading) };
            let post = Cuboid::upright(Vec3::Y * 1.5, Vec3::new(1.0, 3.0, 1.0));
            let arm = Cuboid::upright(Vec3::new(2.5, 2.8, 0.0), Vec3::new(4.0, 0.4, 0.2));
            let found = bonds(&[post.within(turn), arm.within(turn)]);
            let joint = found.iter().find(|bond| bond.other.is_some()).unwrap();
            assert_eq!((found.len(), joint.owner), (2, 1));
            assert!(joint.center.abs_diff_eq(turn.to_outer(Vec3::new(0.5, 2.8, 0.0)), 1e-3), "{joint:?}");
            assert!(joint.size.abs_diff_eq(Vec2::new(0.4, 0.2), 1e-3) && (joint.area_m2 - 0.08).abs() < 1e-3);
        }
    }

    #[test]
    fn faces_bond_within_a_centimetre_and_edges_never() {
        let cube = |x: f32, z: f32| Cuboid::upright(Vec3::new(x, 5.0, z), Vec3::ONE);
        let joined = |x, z| bonds(&[cube(0.0, 0.0), cube(x, z)]).len();
        assert_eq!([joined(0.8, 0.0), joined(1.009, 0.5), joined(1.02, 0.0), joined(1.0, 1.0)], [1, 1, 0, 0]);
    }
}
