//! Gathers polygons into vertices, and indices by material.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use rubble_rigid::Pose;
use rustc_hash::FxHashMap;

/// What a face is drawn with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    /// It is on the outside, and has this material of a model, if any.
    Outer(Option<u32>),
    /// It was inside until a cut opened it.
    Cut,
}

/// A corner, with all that is drawn there.
#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    /// Where it is.
    pub position: Vec3,
    /// A unit vector.
    pub normal: Vec3,
    /// A unit vector across the normal.
    pub tangent: Vec3,
    /// The sign of the bitangent.
    pub handedness: f32,
    /// The first set of UVs.
    pub uv: Vec2,
    /// The second, if its mesh has one.
    pub second_uv: Option<Vec2>,
    /// Its colour, if its mesh has them.
    pub color: Option<[f32; 4]>,
}

/// A mesh with shared vertices.
#[derive(Debug)]
pub struct Indexed {
    /// In the frame of the object.
    pub vertices: Vec<Vertex>,
    /// Three to a triangle.
    pub indices: BTreeMap<Side, Vec<u32>>,
    /// From the frame that polygons are given in to that of the object.
    into_object: Pose,
    known: FxHashMap<[u32; 18], u32>,
}

impl Indexed {
    /// For an object that is at `pose` in the frame that its polygons will be given in.
    pub fn new(pose: Pose) -> Self {
        Self {
            vertices: Vec::new(),
            indices: BTreeMap::new(),
            into_object: pose.inverse(),
            known: FxHashMap::default(),
        }
    }

    fn index(&mut self, vertex: Vertex) -> u32 {
        let Vertex { position, normal, tangent, handedness, uv, second_uv, color } = vertex;
        let numbers = [position, normal, tangent].into_iter().flat_map(|vector| vector.to_array()).chain([handedness]);
        let numbers = numbers.chain([uv, second_uv.unwrap_or_default()].into_iter().flat_map(|uv| uv.to_array()));
        let mut key = [0; 18];
        key.iter_mut().zip(numbers.chain(color.unwrap_or([1.0; 4]))).for_each(|(bits, own)| *bits = own.to_bits());
        *self.known.entry(key).or_insert_with(|| {
            let (position, turn) = (self.into_object.to_outer(position), self.into_object.rotation);
            self.vertices.push(Vertex { position, normal: turn * normal, tangent: turn * tangent, ..vertex });
            self.vertices.len() as u32 - 1
        })
    }

    /// Adds a convex polygon.
    pub(super) fn add(&mut self, side: Side, corners: impl Iterator<Item = Vertex>) {
        let corners: Vec<u32> = corners.map(|vertex| self.index(vertex)).collect();
        let fan = corners[1..].windows(2).map(|edge| [corners[0], edge[0], edge[1]]);
        for triangle in fan.filter(|[a, b, c]| a != b && b != c && c != a) {
            self.indices.entry(side).or_default().extend(triangle);
        }
    }

    /// Adds a flat, convex polygon with UVs in metres. On a wall, u runs level and v down.
    pub fn add_flat(&mut self, side: Side, normal: Vec3, corners: impl IntoIterator<Item = Vec3>) {
        let level = if normal.y.abs() < 0.9 { Vec3::Y.cross(normal) } else { Vec3::X.reject_from_normalized(normal) };
        let (tangent, down) = (level.normalize(), level.normalize().cross(normal));
        let vertex = |position: Vec3| {
            let uv = Vec2::new(position.dot(tangent), position.dot(down));
            Vertex { position, normal, tangent, handedness: 1.0, uv, second_uv: None, color: None }
        };
        self.add(side, corners.into_iter().map(vertex));
    }
}
