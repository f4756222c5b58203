//! Walks a model's scene, to find where each mesh is.

use glam::{Mat4, Quat, Vec3};
use gltf::json::{Index, Mesh, Node, Root};

use super::data::Data;
use super::find;
use crate::limits::{self, Checked, require};

const MOST_DEPTH: usize = 1000;

/// One use of a mesh.
pub(super) struct Placement {
    node: usize,
    /// Which of its node's instances it is, if that has a list of them.
    instance: Option<usize>,
    pub(super) mesh: Index<Mesh>,
    pub(super) transform: Mat4,
}

fn node_name(root: &Root, node: usize) -> String {
    let name = root.nodes[node].name.as_ref().filter(|name| limits::check_name(name).is_ok());
    name.cloned().unwrap_or_else(|| format!("node{node}"))
}

impl Placement {
    pub(super) fn name(&self, root: &Root) -> String {
        node_name(root, self.node) + &self.instance.map(|instance| format!(".{instance}")).unwrap_or_default()
    }
}

fn compose(scale: Option<[f32; 3]>, rotation: Option<[f32; 4]>, translation: Option<[f32; 3]>) -> Mat4 {
    Mat4::from_scale_rotation_translation(
        scale.map_or(Vec3::ONE, Vec3::from),
        rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation).normalize()),
        translation.map_or(Vec3::ZERO, Vec3::from),
    )
}

/// The nodes of the default scene, or of the first, or with none all that have no parent.
fn tops(root: &Root) -> Checked<Vec<Index<Node>>> {
    if let Some(scene) = root.scene.or((!root.scenes.is_empty()).then_some(Index::new(0))) {
        return Ok(find(&root.scenes, scene, "scene")?.nodes.clone());
    }
    let children = root.nodes.iter().flat_map(|node| node.children.iter().flatten());
    let children: std::collections::HashSet<usize> = children.map(Index::value).collect();
    Ok((0..root.nodes.len()).filter(|node| !children.contains(node)).map(|node| Index::new(node as u32)).collect())
}

/// In the order of the scene, parents first.
pub(super) fn placements(root: &Root, data: &Data<'_>) -> Checked<Vec<Placement>> {
    let mut stack: Vec<_> = tops(root)?.into_iter().rev().map(|node| (node, Mat4::IDENTITY, 1)).collect();
    let (mut seen, mut found) = (vec![false; root.nodes.len()], Vec::new());
    while let Some((index, outer, depth)) = stack.pop() {
        let (own, node) = (find(&root.nodes, index, "node")?, index.value());
        let blame = |cause: String| format!("node `{}`: {cause}", node_name(root, node));
        require(!std::mem::replace(&mut seen[node], true), || blame("it has two parents, or is its own".to_owned()))?;
        limits::check_count("levels of nodes", depth, MOST_DEPTH).map_err(blame)?;
        let composed = || compose(own.scale, own.rotation.map(|rotation| rotation.0), own.translation);
        let transform = outer * own.matrix.as_ref().map_or_else(composed, Mat4::from_cols_array);
        stack.extend(own.children.iter().flatten().rev().map(|&child| (child, transform, depth + 1)));
        let Some(mesh) = own.mesh else { continue };
        match instances(own, data).map_err(blame)? {
            None => found.push(Placement { node, instance: None, mesh, transform }),
            Some(all) => found.extend(all.into_iter().enumerate().map(|(instance, inner)| Placement {
                node,
                instance: Some(instance),
                mesh,
                transform: transform * inner,
            })),
        }
        limits::check_count("members", found.len(), limits::MEMBERS)?;
    }
    Ok(found)
}

/// The transforms that `EXT_mesh_gpu_instancing` gives a node.
fn instances(node: &Node, data: &Data<'_>) -> Checked<Option<Vec<Mat4>>> {
    let Some(extension) = node.extensions.as_ref().and_then(|all| all.others.get("EXT_mesh_gpu_instancing")) else {
        return Ok(None);
    };
    let accessor = |name: &str| Some(Index::new(extension.get("attributes")?.get(name)?.as_u64()?.try_into().ok()?));
    let vectors = |name: &str| accessor(name).map_or(Ok(Vec::new()), |index| data.floats::<3>(index));
    let (scales, translations) = (vectors("SCALE")?, vectors("TRANSLATION")?);
    let rotations = accessor("ROTATION").map_or(Ok(Vec::new()), |index| data.floats::<4>(index))?;
    let count = scales.len().max(rotations.len()).max(translations.len());
    limits::check_count("instances", count, limits::MEMBERS)?;
    let one = |at: usize| compose(scales.get(at).copied(), rotations.get(at).copied(), translations.get(at).copied());
    Ok(Some((0..count).map(one).collect()))
}
