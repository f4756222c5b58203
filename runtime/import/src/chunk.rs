//! A convex piece of a model, on its way to becoming a member.

use glam::{Mat3, Vec3};
use rubble_sim::geometry::{Plane, Polytope};

use crate::model::Bounds;

/// Points that are flatter than this enclose nothing.
const FLAT_M: f32 = 2e-4;

#[derive(Clone, Debug)]
pub(crate) struct Chunk {
    pub(crate) polytope: Polytope,
    pub(crate) planes: Vec<Plane>,
    pub(crate) bounds: Bounds,
    pub(crate) volume_m3: f32,
    /// The share of that which is material. The rest is hollows that it smooths over, or is another chunk's.
    pub(crate) fill: f32,
    /// An index into the model's materials.
    pub(crate) material: Option<u32>,
}

/// Three axes at right angles: between far points, across to a point far from those, and out of their plane.
fn axes(points: &[Vec3]) -> Option<Mat3> {
    let furthest = |from: Vec3, part: &dyn Fn(Vec3) -> Vec3| {
        points.iter().map(|&point| part(point - from)).max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
    };
    let corner = *points.first()? + furthest(points[0], &|offset| offset)?;
    let along = furthest(corner, &|offset| offset)?.try_normalize()?;
    let across = furthest(corner, &|offset| offset.reject_from_normalized(along))?.try_normalize()?;
    Some(Mat3::from_cols(along, across, along.cross(across)))
}

impl Chunk {
    pub(crate) fn new(polytope: Polytope, fill: f32, material: Option<u32>) -> Self {
        let (bounds, volume_m3) = (Bounds::of(polytope.vertices().iter().copied()), polytope.mass_properties().volume);
        Self { planes: polytope.planes().collect(), polytope, bounds, volume_m3, fill, material }
    }

    /// The convex hull of points, unless they are flat.
    pub(crate) fn hull(points: &[Vec3]) -> Option<Self> {
        // The cooker's tolerances go by the longest extent, so it is given the points stretched to fill a cube.
        let (axes, origin) = (axes(points)?, points[0]);
        let turned: Vec<Vec3> = points.iter().map(|&point| axes.transpose() * (point - origin)).collect();
        let size = Some(Bounds::of(turned.iter().copied()).size()).filter(|size| size.min_element() > FLAT_M)?;
        let cube: Vec<Vec3> = turned.into_iter().map(|point| point / size).collect();
        let hull = Polytope::hull(&cube).ok()?.map(|point| origin + axes * (point * size));
        Some(Self::new(hull, 1.0, None))
    }

    /// A chunk of this one's material, in another shape.
    pub(crate) fn reshaped(&self, polytope: Polytope) -> Self {
        Self::new(polytope, self.fill, self.material)
    }

    pub(crate) fn clip(&self, plane: Plane) -> Option<Self> {
        self.polytope.clip(plane).map(|polytope| self.reshaped(polytope))
    }

    pub(crate) fn solid_m3(&self) -> f32 {
        self.volume_m3 * self.fill
    }

    pub(crate) fn width_m(&self, direction: Vec3) -> f32 {
        let (low, high) = self.polytope.span(direction);
        high - low
    }

    /// The normal of the face that it is thinnest across, and that thickness.
    pub(crate) fn thinnest(&self) -> (Vec3, f32) {
        let widths = self.planes.iter().map(|plane| (plane.normal, self.width_m(plane.normal)));
        widths.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((Vec3::Y, 0.0))
    }

    /// The direction of the edge that it is narrowest across within its thinnest plane: its own length, not a diagonal.
    pub(crate) fn lengthwise(&self) -> Vec3 {
        let (normal, vertices) = (self.thinnest().0, self.polytope.vertices());
        let edges = self.polytope.faces().flat_map(|face| face.windows(2));
        let edges = edges.map(|edge| vertices[usize::from(edge[1])] - vertices[usize::from(edge[0])]);
        let in_plane = edges.map(|edge| edge.reject_from_normalized(normal)).filter(|edge| edge.length() > FLAT_M);
        let widths = in_plane.map(Vec3::normalize).map(|edge| (edge, self.width_m(edge.cross(normal))));
        widths.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(normal.any_orthonormal_vector(), |(edge, _)| edge)
    }

    /// Its extent across both its thickness and its length.
    pub(crate) fn breadth_m(&self) -> f32 {
        self.width_m(self.lengthwise().cross(self.thinnest().0))
    }

    /// How far a point is outside it at least; negative inside.
    pub(crate) fn height_m(&self, point: Vec3) -> f32 {
        self.planes.iter().map(|plane| plane.height(point)).fold(f32::MIN, f32::max)
    }

    /// Cuts it into equal parts that are no longer or broader than `most_m`.
    pub(crate) fn diced(self, most_m: f32) -> Vec<Self> {
        if self.bounds.size().length() <= most_m {
            return vec![self];
        }
        let (normal, along) = (self.thinnest().0, self.lengthwise());
        // Along the model's own axes if those are near, so that the cuts in the staves of a chimney line up.
        let snapped = |axis: Vec3| Vec3::AXES.into_iter().find(|own| own.dot(axis).abs() > 0.95).unwrap_or(axis);
        [along, along.cross(normal), normal]
            .map(snapped)
            .into_iter()
            .fold(vec![self], |parts, axis| parts.into_iter().flat_map(|part| part.sliced(axis, most_m)).collect())
    }

    fn sliced(self, axis: Vec3, most_m: f32) -> Vec<Self> {
        let (low, high) = self.polytope.span(axis);
        let count = ((high - low) / most_m).ceil().max(1.0);
        let border = |at: u32| Plane { normal: axis, offset: low + (high - low) * at as f32 / count };
        (0..count as u32).filter_map(|at| self.clip(border(at).flipped())?.clip(border(at + 1))).collect()
    }
}
