//! Finds the joints between members from their touching faces.

use glam::{Vec2, Vec3};

use super::anchor::on_flat_ground;
use super::constants::{
    EDGE_GAPS, FLUSH_COSINE, MAX_MEAN_NEIGHBOURS, MIN_BOND_WIDTH_M, SKEW_CORRELATION, SLIVER_M, WIDEST_EDGE_M,
};
use super::{Building, Member};
use crate::geometry::{BoxCast, Cuboid, Plane};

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

    /// The corners of its rectangle about its centre, anticlockwise round its normal.
    pub fn corners(&self) -> [Vec3; 4] {
        let [first, second] = [0, 1].map(|axis| self.axes[axis] * self.size[axis] / 2.0);
        [-first - second, first - second, first + second, second - first]
    }

    /// The part of it within a convex polygon that was cut from its [`Self::corners`].
    pub fn part(&self, corners: &[Vec3]) -> Self {
        let triangles = (2..corners.len()).map(|next| [corners[0], corners[next - 1], corners[next]]);
        let Shadow { area_m2, center, size, .. } = Shadow::of(triangles, corners[0], self.axes);
        let (area_m2, size) = (area_m2 * self.area_m2 / self.size.element_product(), size.max(Vec2::splat(1e-3)));
        Self { center: self.center + center, size, area_m2, ..*self }
    }
}

impl Building {
    /// Whether a bond holds a pane in something that is not glass.
    pub fn is_gasket(&self, bond: &Bond) -> bool {
        let is_pane = |member: u32| self.members[member as usize].is_pane();
        is_pane(bond.owner) && bond.other.is_some_and(|other| !is_pane(other))
    }

    /// The joints between faces that are within `gap_m` of each other, or of `flat_ground`.
    pub fn find_bonds(&self, flat_ground: bool, gap_m: f32) -> Vec<Bond> {
        let corners = |member: &Member| {
            let (center, reach) = (member.shape.pose.position, member.outline().bounds() + gap_m);
            (center - reach, center + reach)
        };
        let boxes: Vec<(Vec3, Vec3)> = self.members.iter().map(corners).collect();
        let (low, high) = boxes.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(at.0), high.max(at.1)));
        // Along the building's length, so that bonds which are near each other are also near in memory.
        let axis = (high - low).max_position();
        let by_place = |&a: &usize, &b: &usize| boxes[a].0[axis].total_cmp(&boxes[b].0[axis]).then(a.cmp(&b));
        let mut order: Vec<usize> = (0..boxes.len()).collect();
        order.sort_by(by_place);

        let mut bonds = Vec::new();
        for a in order {
            if flat_ground && boxes[a].0.y <= -self.origin.y {
                bonds.extend(on_flat_ground(a as u32, &self.members[a], -self.origin.y, gap_m));
            }
            let mut later = self.members_near(a, 2.0 * gap_m);
            later.retain(|b| by_place(&a, b).is_lt());
            later.sort_by(by_place);
            bonds.extend(later.into_iter().filter_map(|b| join([a.min(b), a.max(b)], &self.members, gap_m)));
        }
        bonds
    }

    fn members_near(&self, member: usize, gap_m: f32) -> Vec<usize> {
        let (outline, mut near) = (self.members[member].outline(), Vec::new());
        let beam = BoxCast::around(outline.pose.position, outline.bounds() + gap_m);
        self.tree.search(&beam, &mut |other| near.push(other as usize));
        near
    }

    /// Whether so many members' boxes meet, as in a pile of copies, that bonding them would take too long.
    pub fn is_tangled(&self) -> bool {
        let mut room = MAX_MEAN_NEIGHBOURS * self.members.len();
        (0..self.members.len()).any(|member| {
            let near = self.members_near(member, 0.0).len();
            room.checked_sub(near).map(|left| room = left).is_none()
        })
    }

    /// The pairs of members that reach more than `gap_m` into each other, with the volume that they share.
    pub fn overlaps(&self, gap_m: f32) -> Vec<([usize; 2], f32)> {
        let mut found = Vec::new();
        for (a, member) in self.members.iter().enumerate() {
            let planes = member.planes();
            for b in self.members_near(a, 0.0).into_iter().filter(|&b| b > a) {
                let shared = |margin_m: f32| {
                    let mut inside = planes.iter().map(|plane| Plane { offset: plane.offset - margin_m, ..*plane });
                    inside.try_fold(self.members[b].solid(), |rest, plane| rest.clip(plane))
                };
                let margin_m = gap_m.min(member.shape.half.z / 2.0);
                found.extend(
                    shared(margin_m).and_then(|_| shared(0.0)).map(|shared| ([a, b], shared.mass_properties().volume)),
                );
            }
        }
        found.sort_by_key(|found| found.0);
        found
    }
}

pub(super) fn join(pair: [usize; 2], members: &[Member], gap_m: f32) -> Option<Bond> {
    // Measured about the first member, where floats are finest.
    let origin = members[pair[0]].shape.pose.position;
    let mut sides = pair.map(|index| members[index].clone());
    sides.iter_mut().for_each(|side| side.shape.pose.position -= origin);
    let planes = sides.each_ref().map(Member::planes);
    // The face that the other member is furthest outside of is the one that it touches.
    let faces = (0..2).flat_map(|side| planes[side].iter().enumerate().map(move |(face, &plane)| (side, face, plane)));
    let clearance = |&(side, _, plane): &(usize, usize, Plane)| {
        plane.height(sides[1 - side].shape.pose.position) - sides[1 - side].reach(-plane.normal)
    };
    let nearest = faces.max_by(|a, b| clearance(a).total_cmp(&clearance(b)))?;
    if clearance(&nearest) > gap_m * 1.01 {
        return None;
    }
    let (side, touching, face) = nearest;
    let shared = planes[side].iter().enumerate().try_fold(sides[1 - side].solid(), |rest, (index, &plane)| {
        rest.clip(Plane { offset: plane.offset + if index == touching { gap_m * 1.05 } else { 0.0 }, ..plane })
    })?;

    let claim = |side: &Member| side.shape.volume() as f32 / side.shape.reach(face.normal) * side.material.tensile_pa;
    let owner = match sides.each_ref().map(Member::is_pane) {
        [first, second] if first != second => usize::from(second),
        _ => usize::from(claim(&sides[1]) <= claim(&sides[0]) * 1.001),
    };
    let normal = if owner == side { face.normal } else { -face.normal };
    let ends = (pair[owner] as u32, Some(pair[1 - owner] as u32));
    let bond = patch(shared.triangles(), shared.vertices()[0], normal, &sides[owner].shape, ends)?;
    let width_m = bond.size.min_element();
    // An edge on a face has a patch only because of the gap that is allowed. It would draw load and fail at once.
    let is_flush = planes[1 - side].iter().any(|other| other.normal.dot(face.normal) < -FLUSH_COSINE);
    if !is_flush && clearance(&nearest) > -gap_m && width_m < (EDGE_GAPS * gap_m).min(WIDEST_EDGE_M) {
        return None;
    }
    if width_m < SLIVER_M.min(sides[0].shape.half.z).min(sides[1].shape.half.z) {
        return None;
    }
    let center = bond.center + face.normal * (clearance(&nearest) / 2.0 - face.height(bond.center));
    Some(Bond { center: center + origin, ..bond })
}

/// The bond whose patch is the shadow of those `triangles` that face along `normal`, in the plane through `base`.
pub(super) fn patch(
    triangles: impl Iterator<Item = [Vec3; 3]>,
    base: Vec3,
    normal: Vec3,
    shape: &Cuboid,
    (owner, other): (u32, Option<u32>),
) -> Option<Bond> {
    let in_plane = Vec3::AXES.map(|axis| (shape.pose.rotation * axis).reject_from_normalized(normal));
    let first = in_plane.into_iter().find(|axis| axis.length_squared() > 0.6)?.normalize();
    let (triangles, mut axes): (Vec<_>, _) = (triangles.collect(), [first, normal.cross(first)]);
    let mut shadow = Shadow::of(triangles.iter().copied(), base, axes);
    // A strip that runs aslant would pass for a wide patch.
    if let Some(turn) = shadow.skew {
        let first = axes[0] * turn.x + axes[1] * turn.y;
        axes = [first, normal.cross(first)];
        shadow = Shadow::of(triangles.into_iter(), base, axes);
    }
    let Shadow { area_m2: area, center, size, .. } = shadow;
    (size.cmpge(Vec2::splat(MIN_BOND_WIDTH_M)).all() && area >= MIN_BOND_WIDTH_M * size.max_element()).then_some(Bond {
        owner,
        other,
        center,
        normal,
        axes,
        size,
        area_m2: area,
    })
}

/// What some triangles cover of a plane. Those that face away count for nothing.
struct Shadow {
    area_m2: f32,
    center: Vec3,
    /// The extents along the plane's axes of a rectangle that is spread as it is.
    size: Vec2,
    /// The direction in which it is longest, in those axes, unless that is about along one of them.
    skew: Option<Vec2>,
}

impl Shadow {
    /// On the plane of `axes` through `base`.
    fn of(triangles: impl Iterator<Item = [Vec3; 3]>, base: Vec3, axes: [Vec3; 2]) -> Self {
        let (mut area, mut moment, mut spread, mut product) = (0.0, Vec2::ZERO, Vec2::ZERO, 0.0);
        for triangle in triangles {
            let [a, b, c] = triangle.map(|corner| Vec2::from(axes.map(|axis| axis.dot(corner - base))));
            let (part, sum) = ((b - a).perp_dot(c - a).max(0.0) / 2.0, a + b + c);
            area += part;
            moment += sum * (part / 3.0);
            spread += (a * a + b * b + c * c + sum * sum) * (part / 12.0);
            product += [a, b, c, sum].map(Vec2::element_product).iter().sum::<f32>() * (part / 12.0);
        }
        let middle = moment / area;
        let (variance, covariance) = (spread / area - middle * middle, product / area - middle.element_product());
        let is_skew = covariance * covariance > SKEW_CORRELATION * SKEW_CORRELATION * variance.element_product();
        Self {
            area_m2: area,
            center: base + axes[0] * middle.x + axes[1] * middle.y,
            size: (variance * 12.0).map(f32::sqrt),
            skew: is_skew.then(|| Vec2::from_angle((2.0 * covariance).atan2(variance.x - variance.y) / 2.0)),
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Quat;
    use rubble_rigid::Pose;

    use super::*;
    use crate::Material;

    fn bonds(shapes: &[Cuboid]) -> Vec<Bond> {
        let members: Vec<_> = shapes.iter().map(|&shape| Member::new(shape, Material::CONCRETE)).collect();
        Building::new(Vec3::ZERO, members, true, 0.01).bonds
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
    fn an_edge_that_touches_a_face_is_no_joint_unless_it_reaches_in() {
        let floor = Cuboid::upright(Vec3::Y * 5.0, Vec3::new(4.0, 1.0, 4.0));
        let diamond = |y: f32| Cuboid {
            pose: Pose {
                position: Vec3::Y * (y + 0.5_f32.sqrt()),
                rotation: Quat::from_rotation_z(std::f32::consts::FRAC_PI_4),
            },
            half: Vec3::splat(0.5),
        };
        assert_eq!([5.5, 5.4].map(|y| bonds(&[floor, diamond(y)]).len()), [0, 1]);
    }

    #[test]
    fn a_patch_that_runs_aslant_is_measured_along_itself() {
        let beam = Cuboid::upright(Vec3::Y * 5.0, Vec3::new(4.0, 1.0, 4.0));
        let turn = Pose { position: Vec3::Y * 6.0, rotation: Quat::from_rotation_y(0.3) };
        let strip = Cuboid::upright(Vec3::ZERO, Vec3::new(40.0, 1.0, 0.3)).within(turn);
        let found = bonds(&[beam, strip]);
        assert!(
            (found[0].size.min_element() - 0.3).abs() < 0.01 && (found[0].area_m2 - 1.256).abs() < 0.01,
            "{found:?}"
        );
    }

    #[test]
    fn faces_bond_within_a_centimetre_and_edges_never() {
        let cube = |x: f32, z: f32| Cuboid::upright(Vec3::new(x, 5.0, z), Vec3::ONE);
        let joined = |x, z| bonds(&[cube(0.0, 0.0), cube(x, z)]).len();
        assert_eq!([joined(0.8, 0.0), joined(1.009, 0.5), joined(1.02, 0.0), joined(1.0, 1.0)], [1, 1, 0, 0]);
    }
}
