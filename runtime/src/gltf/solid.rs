//! Takes a mesh for its convex hull, if it nearly is that.

use glam::Vec3;
use rubble_sim::geometry::{Plane, Polytope};

use crate::limits::{Checked, require};

/// A mesh may fill as little as this share of its hull.
const LEAST_FILL: f32 = 0.8;
/// A face that is deeper than this inside the hull is not on it.
const SUNK_M: f32 = 0.005;
/// Unless this share of a mesh's area is so deep, it is its hull with faces left out or turned over.
const LEAST_SUNK: f32 = 0.02;

/// The corners of the hull of `triangles`.
pub(super) fn corners(triangles: &[[Vec3; 3]]) -> Checked<Vec<Vec3>> {
    let hull = Polytope::hull(triangles.as_flattened()).map_err(|cause| format!("its mesh {cause}"))?;
    let (bulk, planes): (_, Vec<Plane>) = (hull.bulk(), hull.planes().collect());
    let (mut volume, mut area, mut sunk) = (0.0, 0.0, 0.0);
    for [a, b, c] in triangles {
        let (facing, middle) = ((b - a).cross(c - a), (a + b + c) / 3.0);
        volume += facing.dot(middle - bulk.center) / 6.0;
        area += facing.length();
        sunk += facing.length() * f32::from(planes.iter().all(|plane| plane.height(middle) < -SUNK_M));
    }
    let fill = volume.abs() / bulk.volume;
    require(fill >= LEAST_FILL || sunk < LEAST_SUNK * area, || {
        format!("its mesh is far from convex, and fills {:.0}% of its hull: cut it into convex parts", 100.0 * fill)
    })?;
    Ok(hull.vertices().to_vec())
}
