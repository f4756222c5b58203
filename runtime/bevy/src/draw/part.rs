//! Triangles of one material, and the joining of many objects' into one mesh.

use bevy::asset::RenderAssetUsages;
use bevy::camera::primitives::Aabb;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use rubble::{RenderMesh, Submesh};

pub(super) type Material = Handle<StandardMaterial>;

pub(super) struct Joined {
    pub(super) material: Material,
    pub(super) mesh: Mesh,
    pub(super) bounds: Aabb,
}

pub(super) struct Part {
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    tangents: Vec<[f32; 4]>,
    uvs: Vec<[f32; 2]>,
    /// These two are empty if no vertex has one.
    second_uvs: Vec<[f32; 2]>,
    colors: Vec<[f32; 4]>,
    indices: Vec<u32>,
}

impl Part {
    /// A submesh, with only the vertices that it uses.
    pub(super) fn of(mesh: &RenderMesh, submesh: &Submesh) -> Self {
        let (mut places, mut used) = (vec![None; mesh.positions.len()], Vec::with_capacity(mesh.positions.len()));
        let renumbered = mesh.indices[submesh.indices.clone()].iter().map(|&vertex| {
            *places[vertex as usize].get_or_insert_with(|| {
                used.push(vertex as usize);
                used.len() as u32 - 1
            })
        });
        fn picked<T: Copy>(all: &[T], used: &[usize]) -> Vec<T> {
            if all.is_empty() { Vec::new() } else { used.iter().map(|&vertex| all[vertex]).collect() }
        }
        Self {
            indices: renumbered.collect(),
            positions: picked(&mesh.positions, &used),
            normals: picked(&mesh.normals, &used),
            tangents: picked(&mesh.tangents, &used),
            uvs: picked(&mesh.uvs, &used),
            second_uvs: picked(&mesh.second_uvs, &used),
            colors: picked(&mesh.colors, &used),
        }
    }

    pub(super) fn vertices(&self) -> usize {
        self.positions.len()
    }

    fn joined(parts: &[(&Self, Isometry3d)]) -> Self {
        let vertices = parts.iter().map(|(part, _)| part.vertices()).sum();
        let room_for = |is_there: fn(&Self) -> bool| parts.iter().any(|(part, _)| is_there(part)).then_some(vertices);
        let mut all = Self {
            positions: Vec::with_capacity(vertices),
            normals: Vec::with_capacity(vertices),
            tangents: Vec::with_capacity(vertices),
            uvs: Vec::with_capacity(vertices),
            second_uvs: vec![[0.0; 2]; room_for(|part| !part.second_uvs.is_empty()).unwrap_or(0)],
            colors: vec![[1.0; 4]; room_for(|part| !part.colors.is_empty()).unwrap_or(0)],
            indices: Vec::with_capacity(parts.iter().map(|(part, _)| part.indices.len()).sum()),
        };
        for (part, pose) in parts {
            let (first, turn) = (all.vertices(), Mat3A::from_quat(pose.rotation));
            all.indices.extend(part.indices.iter().map(|index| index + first as u32));
            all.positions
                .extend(part.positions.iter().map(|&at| (turn * Vec3A::from(at) + pose.translation).to_array()));
            all.normals.extend(part.normals.iter().map(|&normal| (turn * Vec3A::from(normal)).to_array()));
            all.tangents.extend(part.tangents.iter().map(|&[x, y, z, w]| (turn * vec3a(x, y, z)).extend(w).to_array()));
            all.uvs.extend(&part.uvs);
            all.second_uvs.iter_mut().skip(first).zip(&part.second_uvs).for_each(|(to, from)| *to = *from);
            all.colors.iter_mut().skip(first).zip(&part.colors).for_each(|(to, from)| *to = *from);
        }
        all
    }

    fn into_mesh(self) -> Mesh {
        let mut mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, self.positions)
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, self.normals)
            .with_inserted_attribute(Mesh::ATTRIBUTE_TANGENT, self.tangents)
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, self.uvs)
            .with_inserted_indices(Indices::U32(self.indices));
        if !self.second_uvs.is_empty() {
            mesh.insert_attribute(Mesh::ATTRIBUTE_UV_1, self.second_uvs);
        }
        if !self.colors.is_empty() {
            mesh.insert_attribute(Mesh::ATTRIBUTE_COLOR, self.colors);
        }
        mesh
    }
}

/// One mesh for each material of these objects, each of which is its parts and its pose.
pub(super) fn join<'a>(objects: impl Iterator<Item = (&'a [(Material, Part)], Isometry3d)>) -> Vec<Joined> {
    let mut groups: Vec<(&Material, Vec<_>)> = Vec::new();
    for (parts, pose) in objects {
        for (material, part) in parts {
            match groups.iter_mut().find(|group| group.0 == material) {
                Some(group) => group.1.push((part, pose)),
                None => groups.push((material, vec![(part, pose)])),
            }
        }
    }
    let joined = |(material, parts): (&Material, Vec<_>)| {
        let all = Part::joined(&parts);
        let bounds = Aabb::enclosing(all.positions.iter().copied().map(Vec3::from)).unwrap_or_default();
        Joined { material: material.clone(), mesh: all.into_mesh(), bounds }
    };
    groups.into_iter().map(joined).collect()
}
