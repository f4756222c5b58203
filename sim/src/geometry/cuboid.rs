use glam::{Mat3, Quat, Vec3};
use rubble_rigid::Pose;

use super::{Plane, Polytope};

/// A box, turned any way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cuboid {
    /// Its centre and its axes.
    pub pose: Pose,
    /// Half its extent along each axis.
    pub half: Vec3,
}

impl Cuboid {
    /// An unturned box of the full extents `size`.
    pub fn upright(center: Vec3, size: Vec3) -> Self {
        Self { pose: Pose::at(center), half: size / 2.0 }
    }

    /// The same box with its axes renamed, so that x is the longest and z the shortest.
    pub fn longest_first(self) -> Self {
        let mut order = [0, 1, 2];
        order.sort_by(|&a, &b| self.half[b].total_cmp(&self.half[a]));
        let [x, y, _] = order.map(|axis| Vec3::AXES[axis]);
        let renaming = Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y)));
        Self {
            pose: Pose { rotation: (self.pose.rotation * renaming).normalize(), ..self.pose },
            half: order.map(|axis| self.half[axis]).into(),
        }
    }

    /// The box as seen from outside the frame `outer`.
    #[inline]
    pub fn within(self, outer: Pose) -> Self {
        Self { pose: outer * self.pose, ..self }
    }

    /// Its volume.
    pub fn volume(&self) -> f64 {
        8.0 * self.half.as_dvec3().element_product()
    }

    /// Its moments of inertia about its own axes, for a unit mass.
    pub fn gyration(&self) -> Vec3 {
        let squares = self.half * self.half;
        (Vec3::splat(squares.element_sum()) - squares) / 3.0
    }

    /// Its inertia tensor in the axes around it, for a unit mass.
    pub fn inertia(&self) -> Mat3 {
        let axes = Mat3::from_quat(self.pose.rotation);
        axes * Mat3::from_diagonal(self.gyration()) * axes.transpose()
    }

    /// Half the extents of the unturned box round it.
    pub fn bounds(&self) -> Vec3 {
        Mat3::from_quat(self.pose.rotation).abs() * self.half
    }

    /// How far it reaches from its centre along a unit `direction`.
    pub fn reach(&self, direction: Vec3) -> f32 {
        (self.pose.rotation.conjugate() * direction).abs().dot(self.half)
    }

    /// Its own axes.
    pub fn axes(&self) -> [Vec3; 3] {
        Vec3::AXES.map(|axis| self.pose.rotation * axis)
    }

    /// Its nearest point to `point`, in its own frame.
    #[inline]
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        self.pose.to_inner(point).clamp(-self.half, self.half)
    }

    /// How far `point` is from it; zero inside.
    #[inline]
    pub fn distance(&self, point: Vec3) -> f32 {
        (self.pose.to_inner(point).abs() - self.half).max(Vec3::ZERO).length()
    }

    /// The planes of its faces.
    pub fn planes(&self) -> impl Iterator<Item = Plane> {
        (0..6).map(|face| {
            let normal = self.pose.rotation * Vec3::AXES[face / 2] * [1.0, -1.0][face % 2];
            Plane { normal, offset: normal.dot(self.pose.position) + self.half[face / 2] }
        })
    }

    /// The box as a polytope, in the frame around it.
    pub fn polytope(&self) -> Polytope {
        Polytope::cuboid(self.half).map(|point| self.pose.to_outer(point))
    }
}
