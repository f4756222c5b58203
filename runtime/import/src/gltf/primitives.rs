//! Reads the triangles of a mesh, and the attributes of their vertices.

use glam::{Vec2, Vec3};

use super::data::Data;
use super::find;
use super::json::{self, Root};
use crate::Checked;
use crate::render::Primitive;

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

/// Where the attributes of one primitive are.
struct Vertices<'a> {
    data: &'a Data<'a>,
    attributes: &'a json::Attributes,
    draco: Option<(&'a json::Draco, draco_core::Mesh)>,
    count: usize,
    /// Why some attributes are passed over.
    faults: &'a mut Vec<String>,
}

impl Vertices<'_> {
    /// Empty if there is no attribute of this name, or if it cannot be read.
    fn attribute<const N: usize, T: From<[f32; N]>>(&mut self, name: &str) -> Vec<T> {
        let Some(index) = self.attributes.drawn(name) else { return Vec::new() };
        let values = match &self.draco {
            Some((draco, mesh)) if draco.attributes.drawn(name).is_some() => {
                self.data.unpacked::<N>(mesh, draco.attributes.drawn(name), index)
            }
            _ => self.data.attribute(index, self.count),
        };
        let values = values.map_err(|cause| self.faults.push(format!("its {name} is passed over: {cause}")));
        // Exporters write these at degenerate corners.
        let finite = |part: f32| if part.is_finite() { part } else { 0.0 };
        values.into_iter().flatten().map(|value| value.map(finite).into()).collect()
    }
}

/// None if it has no triangles. An attribute that is only drawn and cannot be read goes into `faults`.
pub(super) fn read(
    primitive: &json::Primitive,
    root: &Root,
    data: &Data<'_>,
    faults: &mut Vec<String>,
) -> Checked<Option<Primitive>> {
    let (attributes, mode) = (&primitive.attributes, primitive.mode.unwrap_or(TRIANGLES));
    let (Some(positions), TRIANGLES..=FAN) = (attributes.position, mode) else { return Ok(None) };
    primitive.material.into_iter().try_for_each(|index| find(&root.materials, index as usize, "material").map(drop))?;
    let draco = primitive.extensions.draco.as_ref().map(|draco| data.draco(draco).map(|mesh| (draco, mesh)));
    let draco = draco.transpose()?;
    let (positions, indices, mode) = match &draco {
        Some((draco, mesh)) => {
            let indices = mesh.faces().iter().flatten().map(|index| index.0).collect();
            (data.unpacked(mesh, draco.attributes.position, positions)?, Some(indices), TRIANGLES)
        }
        None => (data.floats(positions)?, primitive.indices.map(|indices| data.indices(indices)).transpose()?, mode),
    };
    let indices = indices.unwrap_or_else(|| (0..positions.len() as u32).collect());
    for &index in &indices {
        let corner = Vec3::from(*find(&positions, index as usize, "vertex")?);
        corner.is_finite().then_some(()).ok_or_else(|| format!("its vertex {index} is not finite"))?;
    }
    let places = (2..indices.len()).step_by(if mode == TRIANGLES { 3 } else { 1 }).map(|at| match mode {
        STRIP => [at - 2 + at % 2, at - 1 - at % 2, at],
        FAN => [0, at - 1, at],
        _ => [at - 2, at - 1, at],
    });
    let mut vertices = Vertices { data, attributes, draco, count: positions.len(), faults };
    let colors = attributes.drawn("COLOR_0").and_then(|index| root.accessors.get(index));
    let colors = match colors {
        Some(accessor) if accessor.shape == "VEC3" => {
            vertices.attribute::<3, Vec3>("COLOR_0").into_iter().map(|color| color.extend(1.0).into()).collect()
        }
        _ => vertices.attribute::<4, _>("COLOR_0"),
    };
    Ok(Some(Primitive {
        material: primitive.material,
        // Only a vertex that no triangle uses can be unsound.
        positions: positions
            .into_iter()
            .map(Vec3::from)
            .map(|at| if at.is_finite() { at } else { Vec3::ZERO })
            .collect(),
        normals: vertices.attribute::<3, _>("NORMAL"),
        tangents: vertices.attribute::<4, _>("TANGENT"),
        uvs: ["TEXCOORD_0", "TEXCOORD_1"].map(|name| vertices.attribute::<2, Vec2>(name)),
        colors,
        triangles: places.map(|places| places.map(|at| indices[at])).collect(),
    }))
}
