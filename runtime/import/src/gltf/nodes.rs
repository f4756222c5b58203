//! Walks a model's scene, to find where each mesh is.

use std::collections::HashSet;

use glam::{Mat4, Quat, Vec3};

use super::data::Data;
use super::json::{self, Root};
use super::{extras, find};
use crate::model::quoted;
use crate::{Checked, Extras, MOST_MEMBERS, Model, Node, check_count};

const MOST_DEPTH: usize = 1000;
/// A longer name leaves no room for its building's and a member's number.
const MOST_NAME_BYTES: usize = 1024;

fn compose(scale: Option<[f32; 3]>, rotation: Option<[f32; 4]>, translation: Option<[f32; 3]>) -> Mat4 {
    Mat4::from_scale_rotation_translation(
        scale.map_or(Vec3::ONE, Vec3::from),
        rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation).normalize()),
        translation.map_or(Vec3::ZERO, Vec3::from),
    )
}

/// The nodes of the default scene, or of the first that has any, or with none all that have no parent.
fn tops(root: &Root) -> Checked<Vec<usize>> {
    let chosen = root.scene.map(|scene| find(&root.scenes, scene, "scene")).transpose()?;
    if let Some(scene) = chosen.into_iter().chain(&root.scenes).find(|scene| !scene.nodes.is_empty()) {
        return Ok(scene.nodes.clone());
    }
    let children: HashSet<usize> = root.nodes.iter().flat_map(|node| &node.children).copied().collect();
    Ok((0..root.nodes.len()).filter(|node| !children.contains(node)).collect())
}

/// The transforms that `EXT_mesh_gpu_instancing` gives a node.
fn instances(
    json::Attributes { translation, rotation, scale, .. }: &json::Attributes,
    data: &Data<'_>,
) -> Checked<Vec<Mat4>> {
    let vectors = |index: &Option<usize>| index.map_or(Ok(Vec::new()), |index| data.floats::<3>(index));
    let (scales, translations) = (vectors(scale)?, vectors(translation)?);
    let rotations = rotation.map_or(Ok(Vec::new()), |index| data.floats::<4>(index))?;
    let count = scales.len().max(rotations.len()).max(translations.len());
    check_count("instances", count, MOST_MEMBERS)?;
    let one = |at: usize| compose(scales.get(at).copied(), rotations.get(at).copied(), translations.get(at).copied());
    Ok((0..count).map(one).collect())
}

/// Gives `model` its nodes, in the order of the scene. A fault that leaves the rest readable goes into `faults`.
pub(super) fn walk(root: &Root, data: &Data<'_>, model: &mut Model, faults: &mut Vec<String>) -> Checked<()> {
    let mut stack: Vec<(usize, Option<usize>)> = tops(root)?.into_iter().rev().map(|node| (node, None)).collect();
    let (mut seen, mut names) = (vec![false; root.nodes.len()], HashSet::new());
    while let Some((index, parent)) = stack.pop() {
        let own = find(&root.nodes, index, "node")?;
        let name = own.name.clone().filter(|name| (1..=MOST_NAME_BYTES).contains(&name.len()));
        let name = name.unwrap_or_else(|| format!("node{index}"));
        let blame = |cause: String| format!("node {}: {cause}", quoted(&name));
        if std::mem::replace(&mut seen[index], true) {
            return Err(blame("it has two parents, or is its own".to_owned()));
        }
        let (outer, depth, mut extras) = match parent.map(|parent| &model.nodes[parent]) {
            Some(parent) => (parent.transform, parent.depth + 1, parent.extras.clone()),
            None => (Mat4::IDENTITY, 0, Extras::default()),
        };
        check_count("levels of nodes", depth + 1, MOST_DEPTH).map_err(blame)?;
        let composed = || compose(own.scale, own.rotation, own.translation);
        let (transform, at) =
            (outer * own.matrix.as_ref().map_or_else(composed, Mat4::from_cols_array), model.nodes.len());
        let of_mesh = own.mesh.and_then(|mesh| root.meshes.get(mesh)).map(|mesh| &mesh.extras);
        for properties in of_mesh.into_iter().chain([&own.extras]) {
            match extras::apply(properties, at, &mut extras) {
                Ok(unread) => model.notes.extend(
                    unread
                        .iter()
                        .map(|key| blame(format!("its property {} has no value that can be used", quoted(key)))),
                ),
                Err(cause) => faults.push(blame(cause)),
            }
        }
        stack.extend(own.children.iter().rev().map(|&child| (child, Some(at))));

        let instancing = own.extensions.instancing.as_ref().filter(|_| own.mesh.is_some());
        let copies = instancing.map(|instancing| instances(&instancing.attributes, data)).transpose();
        let copies = copies.map_err(|cause| faults.push(blame(cause))).unwrap_or_default();
        let node = Node { name: name.clone(), index: index as u32, depth, transform, mesh: own.mesh, extras };
        let copy = |(copy, inner): (usize, &Mat4)| Node {
            name: format!("{name}.{copy}"),
            depth: depth + 1,
            transform: transform * *inner,
            ..node.clone()
        };
        model.nodes.push(Node { mesh: node.mesh.filter(|_| copies.is_none()), ..node.clone() });
        model.nodes.extend(copies.iter().flatten().enumerate().map(copy));
        check_count("nodes and instances", model.nodes.len(), MOST_MEMBERS)?;
        for node in model.nodes[at..].iter_mut().filter(|node| node.mesh.is_some()) {
            while !names.insert(node.name.clone()) {
                node.name = format!("{}#{}", node.name, names.len());
            }
        }
    }
    Ok(())
}
