use glam::{Mat3, Vec3};

use super::outer;

/// Vertices this close to a cutting plane lie on it, so that a cut leaves no slivers.
const ON_PLANE_M: f32 = 2e-4;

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
        let mut rest = &faces[..];
        while let Some((&count, tail)) = rest.split_first() {
            let face;
            (face, rest) = tail.split_at_checked(count.into()).filter(|_| count >= 3)?;
            face.iter().all(|&corner| usize::from(corner) < vertices.len()).then_some(())?;
        }
        let sound = (4..=255).contains(&vertices.len()) && vertices.iter().all(|vertex| vertex.is_finite());
        sound.then_some(Self { vertices, faces }).filter(|polytope| {
            let MassProperties { volume, inertia, .. } = polytope.mass_properties();
            let moments = Vec3::new(inertia.x_axis.x, inertia.y_axis.y, inertia.z_axis.z);
            let most_m3 = 1.01 * polytope.size().element_product();
            (1e-10..=most_m3).contains(&volume) && inertia.is_finite() && moments.min_element() > 0.0
        })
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
        Vec3::AXES.map(|axis| self.span(axis)).map(|(low, high)| high - low).into()
    }

    /// The distance of its furthest vertex from the origin.
    pub fn radius(&self) -> f32 {
        self.vertices.iter().map(|vertex| vertex.length_squared()).fold(0.0, f32::max).sqrt()
    }

    /// Integrates over it.
    pub fn mass_properties(&self) -> MassProperties {
        MassProperties::of(self.triangles(), self.vertices[0])
    }

    /// What of it lies inside `plane`, if anything.
    pub fn clip(&self, plane: Plane) -> Option<Self> {
        let snap = |height: f32| if height.abs() < ON_PLANE_M { 0.0 } else { height };
        let heights: Vec<f32> = self.vertices.iter().map(|&vertex| snap(plane.height(vertex))).collect();
        if heights.iter().all(|&height| height >= 0.0) {
            return None;
        }
        if heights.iter().all(|&height| height <= 0.0) {
            return Some(self.clone());
        }
        let mut kept = Self { vertices: Vec::new(), faces: Vec::new() };
        // A kept vertex is known by the edge that it lies on; an old one by the edge from itself to itself.
        let mut edges: Vec<(u8, u8)> = Vec::new();
        let mut cap = Vec::new();
        for face in self.faces().filter(|face| face.iter().any(|&corner| heights[usize::from(corner)] < 0.0)) {
            let count_at = kept.faces.len();
            kept.faces.push(0);
            for (&from, &to) in face.iter().zip(face.iter().cycle().skip(1)) {
                let (here, there) = (heights[usize::from(from)], heights[usize::from(to)]);
                let stays = (here <= 0.0).then_some((from, from));
                let crosses = (here * there < 0.0).then_some((from.min(to), from.max(to)));
                for edge in stays.into_iter().chain(crosses) {
                    let index = edges.iter().position(|&known| known == edge).unwrap_or_else(|| {
                        let [a, b] = [edge.0, edge.1].map(usize::from);
                        if a != b || heights[a] == 0.0 {
                            cap.push(edges.len() as u8);
                        }
                        let along = if a == b { 0.0 } else { heights[a] / (heights[a] - heights[b]) };
                        kept.vertices.push(self.vertices[a].lerp(self.vertices[b], along));
                        edges.push(edge);
                        edges.len() - 1
                    });
                    kept.faces.push(index as u8);
                    kept.faces[count_at] = kept.faces[count_at].checked_add(1)?;
                }
            }
        }
        // Indices are bytes.
        if edges.len() > 255 { None } else { kept.close(cap, plane.normal) }
    }

    /// Adds the face that a cut left open.
    fn close(mut self, mut cap: Vec<u8>, normal: Vec3) -> Option<Self> {
        if cap.len() < 3 {
            return None;
        }
        let at = |index: u8| self.vertices[usize::from(index)];
        let middle = cap.iter().map(|&index| at(index)).sum::<Vec3>() / cap.len() as f32;
        let across = normal.any_orthonormal_vector();
        let angle = |index: u8| (at(index) - middle).dot(normal.cross(across)).atan2((at(index) - middle).dot(across));
        cap.sort_by(|&a, &b| angle(a).total_cmp(&angle(b)));
        self.faces.push(cap.len() as u8);
        self.faces.extend(cap);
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
