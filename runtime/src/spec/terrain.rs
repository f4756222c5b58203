use std::sync::Arc;

use glam::{Vec2, Vec3};
use rubble_sim::geometry;
use rubble_sim::geometry::CollisionShape;
use serde::{Deserialize, Serialize};

use crate::limits::{self, CELL_M, Checked, MESH_ITEMS, POSITION_M, require};

/// A triangle with less area is left out.
const LEAST_AREA_M2: f32 = 1e-6;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Relief {
    Heights { columns: usize, heights: Vec<f32>, cell_m: Vec2 },
    Mesh { vertices: Vec<Vec3>, triangles: Vec<[u32; 3]> },
}

/// Ground that is not flat, and is yet to be added. Its numbers are checked when it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Terrain {
    pub(crate) relief: Arc<Relief>,
    pub(crate) position: Vec3,
    pub(crate) material: Option<String>,
    pub(crate) name: Option<String>,
}

impl Terrain {
    fn new(relief: Relief) -> Self {
        Self { relief: Arc::new(relief), position: Vec3::ZERO, material: None, name: None }
    }

    /// A grid of heights, in rows of `columns` along x. `cell_m` is the spacing along x and z.
    ///
    /// Heights are kept to a 65,000th of their range.
    pub fn heightfield(columns: usize, heights: impl Into<Vec<f32>>, cell_m: [f32; 2]) -> Self {
        Self::new(Relief::Heights { columns, heights: heights.into(), cell_m: cell_m.into() })
    }

    /// Triangles whose corners run anticlockwise when seen from the open side.
    pub fn mesh(vertices: impl Into<Vec<Vec3>>, triangles: impl Into<Vec<[u32; 3]>>) -> Self {
        Self::new(Relief::Mesh { vertices: vertices.into(), triangles: triangles.into() })
    }

    /// Places its origin, which for a heightfield is under its first height.
    pub fn at(self, position: impl Into<Vec3>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Names the material that gives it its friction. The default is `concrete`.
    pub fn material(self, name: impl Into<String>) -> Self {
        Self { material: Some(name.into()), ..self }
    }

    /// Gives it a name that nothing else in the world has.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    pub(crate) fn check(&self) -> Checked {
        limits::check_vector("position", self.position, &POSITION_M)?;
        self.name.iter().chain(&self.material).try_for_each(|name| limits::check_name(name))?;
        match &*self.relief {
            &Relief::Heights { columns, ref heights, cell_m } => {
                let count = heights.len();
                limits::check_count("heights", count, MESH_ITEMS)?;
                require(columns >= 2 && count % columns == 0 && count / columns >= 2, || {
                    format!("`heights` must be two or more whole rows of two or more, not {count} in rows of {columns}")
                })?;
                for (cell_m, points) in [(cell_m.x, columns), (cell_m.y, count / columns)] {
                    limits::check("cell_m", cell_m, &CELL_M)?;
                    limits::check("the terrain's extent", cell_m * (points - 1) as f32, &limits::REGION_M)?;
                }
                heights.iter().try_for_each(|&height| limits::check("heights", height, &POSITION_M))
            }
            Relief::Mesh { vertices, triangles } => {
                limits::check_count("vertices or triangles", vertices.len().max(triangles.len()), MESH_ITEMS)?;
                vertices.iter().try_for_each(|&vertex| limits::check_vector("vertices", vertex, &POSITION_M))?;
                if let Some(index) = triangles.as_flattened().iter().find(|&&index| index as usize >= vertices.len()) {
                    return Err(format!("`triangles` names vertex {index}, and there are {}", vertices.len()));
                }
                require(triangles.iter().any(|triangle| has_area(triangle, vertices)), || {
                    "`triangles` must have a triangle with some area".to_owned()
                })
            }
        }
    }

    /// Its shape, once it is checked.
    pub(crate) fn form(&self) -> Checked<CollisionShape> {
        let terrain = match &*self.relief {
            Relief::Heights { columns, heights, cell_m } => geometry::Terrain::heightfield(*columns, heights, *cell_m),
            Relief::Mesh { vertices, triangles } => {
                let real: Vec<_> = triangles.iter().copied().filter(|triangle| has_area(triangle, vertices)).collect();
                geometry::Terrain::mesh(vertices, &real)
            }
        };
        terrain.map(|terrain| CollisionShape::Terrain(Arc::new(terrain))).map_err(|error| error.to_string())
    }
}

fn has_area(triangle: &[u32; 3], vertices: &[Vec3]) -> bool {
    let [a, b, c] = triangle.map(|index| vertices[index as usize]);
    (b - a).cross(c - a).length() > 2.0 * LEAST_AREA_M2
}
