//! Hulls and terrain, with their cooked forms. This is the only file of the crate that names PhysX: the kernels carry
//! what it makes, and the runtime hands that to the engine.

use glam::{Vec2, Vec3};
use rubble_physx::{Error, Geometry, Hull, Placed, Surface};
use rubble_rigid::Pose;

use super::{Cuboid, HalfSpaces, MOST_VERTICES, Polytope};

/// A convex hull in the physics engine's own form.
#[derive(Debug)]
pub struct CookedHull(pub Hull);

impl CookedHull {
    /// Cooks a polytope, or says why the engine refused it.
    pub fn new(polytope: &Polytope) -> Result<Self, String> {
        Hull::new(polytope.vertices()).map(Self).map_err(|error| error.to_string())
    }
}

/// The convex hull of points near the origin, with at most [`MOST_VERTICES`].
pub(super) fn simplified_hull(points: &[Vec3]) -> Result<Polytope, String> {
    let hull = Hull::simplified(points, MOST_VERTICES).map_err(|error| format!("has no hull: {error}"))?;
    Ok(Polytope::from_parts(hull.vertices(), hull.faces()).ok_or("has no hull that encloses anything")?)
}

/// A polytope with its centroid at the origin, cooked for PhysX.
#[derive(Debug)]
pub struct Convex {
    /// Its surface.
    pub polytope: Polytope,
    /// The polytope, cooked for PhysX.
    pub hull: CookedHull,
    /// The planes of its faces.
    pub half_spaces: HalfSpaces,
    /// The half extents of the box about the origin that holds it.
    pub half: Vec3,
}

impl Convex {
    /// Its nearest point to `point`.
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        let corner = |index: u8| self.polytope.vertices()[usize::from(index)];
        let facing =
            self.polytope.faces().zip(self.half_spaces.planes()).filter(|(_, plane)| plane.height(point) > 0.0);
        let nearer = |a: &Vec3, b: &Vec3| a.distance_squared(point).total_cmp(&b.distance_squared(point));
        let on_faces = facing.map(|(face, plane)| {
            let edges = face
                .iter()
                .zip(face.iter().cycle().skip(1))
                .map(|(&from, &to)| (corner(from), corner(to) - corner(from)));
            let outside = edges.filter(|&(from, along)| along.cross(plane.normal).dot(point - from) > 0.0);
            let on_edges = outside.map(|(from, along)| {
                from + along * ((point - from).dot(along) / along.length_squared()).clamp(0.0, 1.0)
            });
            on_edges.min_by(nearer).unwrap_or(point - plane.normal * plane.height(point))
        });
        on_faces.min_by(nearer).unwrap_or(point)
    }

    /// Cooks `polytope`.
    pub fn new(polytope: Polytope) -> Result<Self, String> {
        let half = polytope.vertices().iter().fold(Vec3::ZERO, |half, vertex| half.max(vertex.abs()));
        Ok(Self { hull: CookedHull::new(&polytope)?, half_spaces: HalfSpaces::new(&polytope), polytope, half })
    }
}

/// A heightfield or a triangle mesh, in its own frame.
#[derive(Debug)]
pub struct Terrain {
    /// The terrain, cooked for PhysX.
    pub surface: Surface,
    /// The unturned box round it.
    pub bounds: Cuboid,
}

impl Terrain {
    fn new(surface: Surface, corners: impl Iterator<Item = Vec3>) -> Self {
        let (low, high) = corners.fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(at), high.max(at)));
        Self { surface, bounds: Cuboid::upright((low + high) / 2.0, high - low) }
    }

    /// See [`Surface::heightfield`].
    pub fn heightfield(columns: usize, heights: &[f32], cell_m: Vec2) -> Result<Self, Error> {
        let corner =
            |(at, &y): (usize, &f32)| Vec3::new((at % columns) as f32 * cell_m.x, y, (at / columns) as f32 * cell_m.y);
        Ok(Self::new(Surface::heightfield(columns, heights, cell_m)?, heights.iter().enumerate().map(corner)))
    }

    /// See [`Surface::mesh`].
    pub fn mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        Ok(Self::new(Surface::mesh(vertices, triangles)?, vertices.iter().copied()))
    }

    /// Its triangles that may meet a box.
    pub fn triangles_near(&self, shape: Cuboid) -> Vec<[Vec3; 3]> {
        self.surface.triangles_near(&Placed { geometry: Geometry::Box(shape.half), pose: shape.pose })
    }

    /// Whether a point is under it. One in a cave is not: the first thing over that is a ceiling, which faces down.
    pub fn covers(&self, point: Vec3) -> bool {
        self.faces_up(point, 1.0)
    }

    /// Whether a point is over its open side.
    pub fn is_under(&self, point: Vec3) -> bool {
        self.faces_up(point, -1.0)
    }

    /// Whether the first of it that is straight up or down from a point, as `way` says, faces up.
    fn faces_up(&self, point: Vec3, way: f32) -> bool {
        let whole = Placed { geometry: Geometry::Surface(&self.surface), pose: Pose::default() };
        let reach_m = way * (self.bounds.pose.position.y - point.y) + self.bounds.half.y + 1.0;
        let met = (reach_m > 0.0).then(|| whole.raycast(point, Vec3::Y * way, reach_m)).flatten();
        met.is_some_and(|met| {
            let near = self.triangles_near(Cuboid::upright(met.point, Vec3::splat(0.01)));
            near.iter().map(|&[a, b, c]| (b - a).cross(c - a).normalize_or_zero().y).sum::<f32>() > 0.0
        })
    }
}
