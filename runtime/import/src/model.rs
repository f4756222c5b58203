//! A model as its file has it: nodes, and the triangles that they place.

use std::sync::Arc;

use glam::{Mat4, Vec3};
use serde::{Deserialize, Serialize};

use crate::render::{ArtMesh, Palette};
use crate::{Checked, MOST_M};

/// The scene of a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// Each is followed by all that are under it.
    pub nodes: Vec<Node>,
    /// By the file's indices. One that no node uses is empty.
    pub meshes: Vec<Mesh>,
    /// The names of its materials.
    pub materials: Vec<String>,
    /// How they look.
    pub palette: Arc<Palette>,
    /// What was passed over in reading it.
    pub notes: Vec<String>,
}

/// A node, or one of its instances.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// No two nodes with meshes have the same.
    pub name: String,
    /// Its index in the file, which instances share.
    pub index: u32,
    /// How many nodes it is under.
    pub depth: usize,
    /// Into the model's frame.
    pub transform: Mat4,
    /// Its index in the model.
    pub mesh: Option<usize>,
    /// Its own, and what it inherits.
    pub extras: Extras,
}

/// What an artist says of a node in its custom properties.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Extras {
    /// Outranks the materials of its mesh.
    pub material: Option<String>,
    /// The index of the node that was given a mass, and the mass of all that is under that.
    pub mass_kg: Option<(usize, f64)>,
    /// It never fails.
    pub unbreakable: bool,
    /// It is left out.
    pub ignore: bool,
    /// A gas line runs along it.
    pub gas_line: bool,
    /// In a level, whether it is a loose thing.
    pub prop: Option<bool>,
    /// Whether it is the ground.
    pub terrain: Option<bool>,
}

/// Triangles that run anticlockwise from outside.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    /// Each with the index of its material.
    pub triangles: Vec<([Vec3; 3], Option<u32>)>,
    /// The least and the greatest corner of the box round them, if there are any.
    pub corners: Option<[Vec3; 2]>,
    /// The same triangles, with all that is needed to draw them.
    pub art: Arc<ArtMesh>,
}

/// An unturned box, by its least and its greatest corner.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds(pub(crate) Vec3, pub(crate) Vec3);

impl Bounds {
    pub(crate) fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self(Vec3::MAX, Vec3::MIN), |Self(low, high), at| Self(low.min(at), high.max(at)))
    }

    pub(crate) fn round(all: impl IntoIterator<Item = Self>) -> Self {
        Self::of(all.into_iter().flat_map(|Self(low, high)| [low, high]))
    }

    pub(crate) fn size(&self) -> Vec3 {
        self.1 - self.0
    }

    pub(crate) fn center(&self) -> Vec3 {
        (self.0 + self.1) / 2.0
    }

    pub(crate) fn meets(&self, other: &Self, gap_m: f32) -> bool {
        (self.0 - gap_m).cmple(other.1).all() && (other.0 - gap_m).cmple(self.1).all()
    }

    /// The box round it when it has been moved by `transform`.
    pub(crate) fn placed(&self, transform: Mat4) -> Self {
        let (center, half) =
            (transform.transform_point3(self.center()), glam::Mat3::from_mat4(transform).abs() * self.size() / 2.0);
        Self(center - half, center + half)
    }
}

/// A name in a message, which has a line for each fault.
pub(crate) fn quoted(name: &str) -> String {
    format!("`{}`", name.replace('\n', "\\n"))
}

/// The middle one of three extents.
pub(crate) fn median(size: Vec3) -> f32 {
    size.element_sum() - size.max_element() - size.min_element()
}

impl Model {
    /// The indices of a node and of all that are under it.
    pub fn subtree(&self, node: usize) -> std::ops::Range<usize> {
        let under = self.nodes[node + 1..].iter().take_while(|other| other.depth > self.nodes[node].depth);
        node..node + 1 + under.count()
    }

    /// A node's triangles in the model's frame, enlarged by `scale`.
    pub fn triangles(&self, node: usize, scale: f32) -> impl Iterator<Item = [Vec3; 3]> {
        let Node { transform, mesh, .. } = &self.nodes[node];
        let order = if transform.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
        let own = mesh.iter().flat_map(|&mesh| &self.meshes[mesh].triangles);
        own.map(move |(corners, _)| order.map(|at| transform.transform_point3(corners[at]) * scale))
    }

    /// By node, the box round its mesh when the model is enlarged by `scale`, unless it has none or is ignored.
    pub(crate) fn bounds(&self, scale: f32) -> Vec<Option<Bounds>> {
        let placed = |node: &Node| {
            let [low, high] = self.meshes[node.mesh.filter(|_| !node.extras.ignore)?].corners?;
            Some(Bounds(low, high).placed(Mat4::from_scale(Vec3::splat(scale)) * node.transform))
        };
        self.nodes.iter().map(placed).collect()
    }

    /// Checks that these nodes are within the world, given the `bounds` of all.
    pub(crate) fn check_reach(&self, nodes: &[usize], bounds: &[Option<Bounds>]) -> Checked<()> {
        let faults = nodes.iter().filter_map(|&node| {
            let Bounds(low, high) = bounds[node]?;
            let beyond =
                low.to_array().into_iter().chain(high.to_array()).find(|at| !(-MOST_M..=MOST_M).contains(at))?;
            let name = quoted(&self.nodes[node].name);
            Some(format!(
                "node {name}: its corners must be from -{MOST_M} to {MOST_M} m, not {beyond}: check its scale"
            ))
        });
        all_faults(faults.collect())
    }
}

/// Refuses with all of `faults`, if there are any.
pub(crate) fn all_faults(mut faults: Vec<String>) -> Checked<()> {
    const LISTED: usize = 100;
    if faults.len() > LISTED {
        let more = faults.drain(LISTED..).count();
        faults.push(format!("and {more} more faults"));
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n")) }
}
