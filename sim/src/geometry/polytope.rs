use glam::{Mat3, Vec3};

use super::outer;

/// Vertices this close to a cutting plane lie on it, so that a cut leaves no slivers.
const ON_PLANE_M: f32 = 2e-4;

/// The share of a convex solid's area that may be open, and of its length that its faces may be bent by. Rounding
/// in the importer stays about a hundred times below it.
const WARP: f32 = 0.01;

/// How far the faces of a small one may be bent, since PhysX's hulls have faces that are flat only to a millimetre.
const WARP_M: f32 = 0.002;

/// Indices are bytes.
const MAX_VERTICES: usize = 255;

/// The points `p` with `normal · p = offset`. Its inside is the side that the normal points away from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// A unit vector.
    pub normal: Vec3,
    /// The distance from the origin, along the normal.
    pub offset: f32,
}

impl Plane {
    /// How high it is at a point of the ground plan. It must not be upright.
    #[inline]
    pub fn y_at(&self, point: glam::Vec2) -> f32 {
        (self.offset - self.normal.x * point.x - self.normal.z * point.y) / self.normal.y
    }

    /// The plane through `point`.
    pub fn through(point: Vec3, normal: Vec3) -> Self {
        Self { normal, offset: normal.dot(point) }
    }

    /// The same plane with its sides exchanged.
    pub fn flipped(self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }

    /// How far outside it `point` is.
    #[inline]
    pub fn height(&self, point: Vec3) -> f32 {
        self.normal.dot(point) - self.offset
    }

    /// What of a convex polygon lies inside it.
    pub fn clip_polygon(&self, polygon: &[Vec3]) -> Vec<Vec3> {
        let mut kept = Vec::new();
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let (here, there) = (self.height(from), self.height(to));
            kept.extend((here <= 0.0).then_some(from));
            kept.extend((here * there < 0.0).then(|| from.lerp(to, here / (here - there))));
        }
        kept
    }
}

/// A convex solid with flat faces.
#[derive(Clone, Debug, PartialEq)]
pub struct Polytope {
    pub(super) vertices: Vec<Vec3>,
    /// For each face, its number of corners and then their vertices, anticlockwise from outside.
    pub(super) faces: Vec<u8>,
}

/// The volume of a solid and how it is spread.
#[derive(Clone, Copy, Debug)]
pub struct MassProperties {
    /// The volume.
    pub volume: f32,
    /// Its centroid.
    pub center: Vec3,
    /// The inertia tensor about the centroid, for a unit mass.
    pub inertia: Mat3,
}

impl MassProperties {
    /// Integrates over the solid that `triangles` enclose, from any `apex` near it.
    pub fn of(triangles: impl Iterator<Item = [Vec3; 3]>, apex: Vec3) -> Self {
        let (mut volume, mut first, mut second) = (0.0, Vec3::ZERO, Mat3::ZERO);
        for [a, b, c] in triangles.map(|triangle| triangle.map(|corner| corner - apex)) {
            let (part, sum) = (a.dot(b.cross(c)) / 6.0, a + b + c);
            volume += part;
            first += sum * (part / 4.0);
            second += (outer(a, a) + outer(b, b) + outer(c, c) + outer(sum, sum)) * (part / 20.0);
        }
        let volume = volume.max(f32::MIN_POSITIVE);
        let center = first / volume;
        let spread = second * (1.0 / volume) - outer(center, center);
        let trace = spread.x_axis.x + spread.y_axis.y + spread.z_axis.z;
        Self { volume, center: apex + center, inertia: Mat3::IDENTITY * trace - spread }
    }
}

/// A polytope with at least this many vertices is round enough to roll on and on.
const ROUND_VERTICES: usize = 20;

impl Polytope {
    /// Whether it rolls rather than tumbles.
    pub fn is_round(&self) -> bool {
        self.vertices().len() >= ROUND_VERTICES
    }

    /// The box of these half extents, about the origin.
    pub fn cuboid(half: Vec3) -> Self {
        let sign = |corner: usize, bit: usize| if corner & bit == 0 { -1.0 } else { 1.0 };
        Self {
            vertices: (0..8).map(|at| half * Vec3::new(sign(at, 1), sign(at, 2), sign(at, 4))).collect(),
            faces: [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]]
                .into_iter()
                .flat_map(|[a, b, c, d]| [4, a, b, c, d])
                .collect(),
        }
    }

    /// The polytope that gave these [`Self::parts`], unless they enclose nothing.
    pub fn from_parts(vertices: Vec<Vec3>, faces: Vec<u8>) -> Option<Self> {
        Some(Self { vertices, faces }).filter(Self::is_solid)
    }

    /// Whether its faces name its vertices and enclose something, so that [`Self::from_parts`] gives it back.
    pub fn is_solid(&self) -> bool {
        let Self { vertices, faces } = self;
        let mut rest = &faces[..];
        while let Some((&count, tail)) = rest.split_first() {
            let is_face = |face: &[u8]| count >= 3 && face.iter().all(|&corner| usize::from(corner) < vertices.len());
            match tail.split_at_checked(count.into()) {
                Some((face, others)) if is_face(face) => rest = others,
                _ => return false,
            }
        }
        (4..=MAX_VERTICES).contains(&vertices.len()) && vertices.iter().all(|vertex| vertex.is_finite()) && {
            let MassProperties { volume, inertia, .. } = self.mass_properties();
            let moments = Vec3::new(inertia.x_axis.x, inertia.y_axis.y, inertia.z_axis.z);
            let most_m3 = 1.01 * self.size().element_product();
            (1e-10..=most_m3).contains(&volume) && inertia.is_finite() && moments.min_element() > 0.0
        }
    }

    /// Whether its faces close up and have all its vertices behind them, as every cut assumes. Each triangle counts by
    /// its area, since a sliver's normal is mostly rounding.
    pub fn is_convex(&self) -> bool {
        let (mut area, mut open, mut beyond) = (0.0, Vec3::ZERO, 0.0);
        for [a, b, c] in self.triangles() {
            let normal = (b - a).cross(c - a);
            area += normal.length();
            open += normal;
            beyond += self.vertices.iter().map(|&vertex| normal.dot(vertex - a)).fold(0.0, f32::max);
        }
        open.length() <= WARP * area && beyond <= area * WARP_M.max(WARP * self.size().max_element())
    }

    /// Its vertices, and for each face its number of corners and then their vertices.
    pub fn parts(&self) -> (Vec<Vec3>, Vec<u8>) {
        (self.vertices.clone(), self.faces.clone())
    }

    /// The planes of its faces.
    pub fn planes(&self) -> impl Iterator<Item = Plane> {
        self.faces().map(|face| {
            let at = |corner: usize| self.vertices[usize::from(face[corner])];
            let normal: Vec3 = (2..face.len()).map(|next| (at(next - 1) - at(0)).cross(at(next) - at(0))).sum();
            let normal = normal.normalize_or(Vec3::Y);
            Plane { normal, offset: self.span(normal).1 }
        })
    }

    /// Its vertices.
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// Each face's vertices, anticlockwise from outside.
    pub fn faces(&self) -> impl Iterator<Item = &[u8]> {
        let mut rest = &self.faces[..];
        std::iter::from_fn(move || {
            let (&count, tail) = rest.split_first()?;
            let face;
            (face, rest) = tail.split_at(count.into());
            Some(face)
        })
    }

    /// Its surface as triangles, anticlockwise from outside.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        let at = |index: u8| self.vertices[usize::from(index)];
        self.faces().flat_map(move |face| face[1..].windows(2).map(move |edge| [face[0], edge[0], edge[1]].map(at)))
    }

    /// The solid with each vertex moved by `change`, which must be affine and must not mirror.
    pub fn map(mut self, change: impl Fn(Vec3) -> Vec3) -> Self {
        self.vertices.iter_mut().for_each(|vertex| *vertex = change(*vertex));
        self
    }

    /// The least and the greatest of `direction · p` over it.
    pub fn span(&self, direction: Vec3) -> (f32, f32) {
        let along = self.vertices.iter().map(|vertex| vertex.dot(direction));
        along.fold((f32::MAX, f32::MIN), |(low, high), at| (low.min(at), high.max(at)))
    }

    /// The extents of the unturned box round it.
    pub fn size(&self) -> Vec3 {
        let (low, high) =
            self.vertices.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &at| (low.min(at), high.max(at)));
        high - low
    }

    /// The distance of its furthest vertex from the origin.
    pub fn radius(&self) -> f32 {
        self.vertices.iter().map(|vertex| vertex.length_squared()).fold(0.0, f32::max).sqrt()
    }

    /// Integrates over it.
    pub fn mass_properties(&self) -> MassProperties {
        MassProperties::of(self.triangles(), self.vertices[0])
    }

    /// Its volume and its centroid, which are far cheaper than all its mass properties.
    pub fn volume_and_center(&self) -> (f32, Vec3) {
        let (apex, mut volume, mut first) = (self.vertices[0], 0.0, Vec3::ZERO);
        self.triangles().map(|triangle| triangle.map(|corner| corner - apex)).for_each(|[a, b, c]| {
            let part = a.dot(b.cross(c)) / 6.0;
            (volume, first) = (volume + part, first + (a + b + c) * (part / 4.0));
        });
        let volume = f32::max(volume, f32::MIN_POSITIVE);
        (volume, apex + first / volume)
    }

    /// Its volume.
    pub fn volume(&self) -> f32 {
        self.volume_and_center().0
    }

    /// What of it lies inside `plane`, if anything.
    pub fn clip(&self, plane: Plane) -> Option<Self> {
        let snap = |height: f32| if height.abs() < ON_PLANE_M { 0.0 } else { height };
        let mut heights = [0.0; MAX_VERTICES];
        heights.iter_mut().zip(&self.vertices).for_each(|(height, &vertex)| *height = snap(plane.height(vertex)));
        let heights = &heights[..self.vertices.len()];
        if heights.iter().all(|&height| height >= 0.0) {
            return None;
        }
        if heights.iter().all(|&height| height <= 0.0) {
            return Some(self.clone());
        }
        let (vertices, faces) =
            (Vec::with_capacity(self.vertices.len() + 4), Vec::with_capacity(self.faces.len() + 16));
        let mut kept = Self { vertices, faces };
        // The vertices on the plane, each with the edge that it lies on. An old one has the edge from itself to itself.
        let (mut cap, mut renumbered) = (Vec::with_capacity(12), [None::<u8>; MAX_VERTICES]);
        for face in self.faces().filter(|face| face.iter().any(|&corner| heights[usize::from(corner)] < 0.0)) {
            let count_at = kept.faces.len();
            kept.faces.push(0);
            for (at, &from) in face.iter().enumerate() {
                let [from, to] = [from, *face.get(at + 1).unwrap_or(&face[0])].map(usize::from);
                if heights[from] <= 0.0 {
                    if renumbered[from].is_none() {
                        renumbered[from] = Some(kept.add_vertex(self.vertices[from])?);
                        cap.extend(
                            renumbered[from].filter(|_| heights[from] == 0.0).map(|index| (index, [from; 2], 0.0)),
                        );
                    }
                    kept.faces.extend(renumbered[from]);
                }
                if heights[from] * heights[to] < 0.0 {
                    let edge @ [a, b] = [from.min(to), from.max(to)];
                    let known = cap.iter().position(|known| known.1 == edge).unwrap_or(cap.len());
                    if known == cap.len() {
                        let along = heights[a] / (heights[a] - heights[b]);
                        cap.push((kept.add_vertex(self.vertices[a].lerp(self.vertices[b], along))?, edge, 0.0));
                    }
                    kept.faces.push(cap[known].0);
                }
            }
            kept.faces[count_at] = u8::try_from(kept.faces.len() - count_at - 1).ok()?;
        }
        kept.close(cap, plane.normal)
    }

    fn add_vertex(&mut self, vertex: Vec3) -> Option<u8> {
        self.vertices.push(vertex);
        (self.vertices.len() <= MAX_VERTICES).then_some((self.vertices.len() - 1) as u8)
    }

    /// Adds the face that a cut left open. Each vertex of its `cap` comes with its edge, and room for its angle.
    fn close(mut self, mut cap: Vec<(u8, [usize; 2], f32)>, normal: Vec3) -> Option<Self> {
        if cap.len() < 3 {
            return None;
        }
        let at = |index: u8| self.vertices[usize::from(index)];
        let middle = cap.iter().map(|corner| at(corner.0)).sum::<Vec3>() / cap.len() as f32;
        let across = normal.any_orthonormal_vector();
        for (index, _, angle) in &mut cap {
            // It is no true angle, but it grows with that.
            let [x, y] = [across, normal.cross(across)].map(|axis| (at(*index) - middle).dot(axis));
            *angle = (1.0 - x / (x.abs() + y.abs()).max(f32::MIN_POSITIVE)).copysign(y);
        }
        cap.sort_by(|a, b| a.2.total_cmp(&b.2));
        self.faces.push(cap.len() as u8);
        self.faces.extend(cap.iter().map(|corner| corner.0));
        Some(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::scatter;

    #[test]
    fn a_box_has_the_textbook_bulk() {
        let mass_properties = Polytope::cuboid(Vec3::new(1.0, 2.0, 3.0)).map(|point| point + Vec3::X).mass_properties();
        assert!((mass_properties.volume - 48.0).abs() < 1e-4 && mass_properties.center.abs_diff_eq(Vec3::X, 1e-5));
        assert!(mass_properties.inertia.abs_diff_eq(Mat3::from_diagonal(Vec3::new(13.0, 10.0, 5.0) / 3.0), 1e-4));
    }

    #[test]
    fn the_two_sides_of_any_cut_make_the_whole() {
        let mut random = fastrand::Rng::with_seed(1);
        let whole = Polytope::cuboid(Vec3::ONE);
        let through_corners = Plane::through(Vec3::ZERO, Vec3::new(1.0, 1.0, 0.0).normalize());
        let planes = (0..500).map(|_| Plane::through(scatter(&mut random), scatter(&mut random).normalize()));
        for plane in planes.chain([through_corners]) {
            let sides =
                [plane, plane.flipped()].map(|side| whole.clip(side).map_or(0.0, |part| part.mass_properties().volume));
            assert!((sides[0] + sides[1] - 8.0).abs() < 2e-3, "{plane:?}: {sides:?}");
        }
    }
}
