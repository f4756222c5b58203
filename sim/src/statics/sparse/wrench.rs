//! Six-vectors: a force with a moment, or a shift with a turn.

use glam::{DQuat, DVec3};
use nalgebra::{Matrix6, Vector6};

pub(crate) type Six = Vector6<f64>;
pub(crate) type SixBySix = Matrix6<f64>;
/// A six-vector in the precision of the factor.
pub(crate) type SixF32 = [f32; 6];

#[inline]
pub(crate) fn rounded(value: &Six) -> SixF32 {
    value.cast().into()
}

#[inline]
pub(crate) fn six(linear: DVec3, angular: DVec3) -> Six {
    Six::new(linear.x, linear.y, linear.z, angular.x, angular.y, angular.z)
}

#[inline]
pub(crate) fn halves(value: &Six) -> (DVec3, DVec3) {
    (DVec3::new(value[0], value[1], value[2]), DVec3::new(value[3], value[4], value[5]))
}

#[inline]
pub(crate) fn turned(value: &Six, rotation: DQuat) -> Six {
    let (linear, angular) = halves(value);
    six(rotation * linear, rotation * angular)
}

/// A rigid motion, as seen at `offset` from where it was given.
#[inline]
pub(crate) fn motion_at(motion: &Six, offset: DVec3) -> Six {
    let (shift, turn) = halves(motion);
    six(shift + turn.cross(offset), turn)
}

/// A wrench that acts at `offset`, as seen at the origin. The transpose of [`motion_at`].
#[inline]
pub(crate) fn wrench_from(wrench: &Six, offset: DVec3) -> Six {
    let (force, moment) = halves(wrench);
    six(force, moment + offset.cross(force))
}

/// The matrix of a linear map.
pub(crate) fn matrix_of(map: impl Fn(&Six) -> Six) -> SixBySix {
    SixBySix::from_columns(&std::array::from_fn::<Six, 6, _>(|axis| map(&Six::ith(axis, 1.0))))
}
