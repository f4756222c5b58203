//! The work of cutting one object's mesh, which needs nothing more of its world.

use std::sync::Arc;

use glam::Vec3;
use rubble_import::render::{Indexed, Side, Skin, cut_faces};
use rubble_rigid::Pose;
use rubble_sim::geometry::Polytope;

use super::RenderMesh;
use crate::Error;
use crate::error::guarded;
use crate::heritage::{Ancestor, Descent};

/// All that is needed to make one [`RenderMesh`], on any thread and at any later time.
#[derive(Clone, Debug)]
#[must_use]
pub struct MeshJob {
    pub(crate) work: Work,
    pub(crate) material: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Work {
    /// The surface of a fixture.
    Triangles(Vec<[Vec3; 3]>),
    /// A member or a piece, with its shape in its own frame.
    Solid(Polytope, Descent, Arc<Ancestor>),
    /// A whole model.
    Original(Arc<Skin>),
}

impl MeshJob {
    /// Makes the mesh. The first for a member of a model, or for a fragment of one, also shares the model's triangles
    /// among its members.
    pub fn run(&self) -> Result<RenderMesh, Error> {
        guarded("cutting a mesh", || {
            let _span = rubble_profiling::timeline::span("cut mesh");
            let (indexed, skin) = match &self.work {
                Work::Triangles(triangles) => (flat(triangles), None),
                Work::Solid(polytope, descent, ancestor) => {
                    (solid(polytope, descent, ancestor), ancestor.model.as_ref().map(|model| &model.0))
                }
                Work::Original(skin) => {
                    let mut mesh = Indexed::new(Pose::at(-skin.cooked().origin));
                    skin.add_original(&mut mesh);
                    (mesh, Some(skin))
                }
            };
            Ok(RenderMesh::new(indexed, self.material, skin.map(|skin| &skin.art().palette)))
        })
    }
}

fn flat(triangles: &[[Vec3; 3]]) -> Indexed {
    let mut mesh = Indexed::new(Pose::default());
    for &[a, b, c] in triangles {
        mesh.add_flat(Side::Outer(None), (b - a).cross(c - a).normalize_or(Vec3::Y), [a, b, c]);
    }
    mesh
}

fn solid(polytope: &Polytope, descent: &Descent, ancestor: &Ancestor) -> Indexed {
    let ([scale, shift], pose) = (descent.unshrink, ancestor.pose * descent.source.1);
    let part = polytope.clone().map(|point| pose.to_outer(point * scale + shift));
    let faces = cut_faces(&part, &ancestor.polytope.clone().map(|point| ancestor.pose.to_outer(point)));
    let mut mesh = Indexed::new(pose);
    if let Some((skin, member)) = &ancestor.model {
        let cuts: Vec<_> = faces.filter_map(|(_, plane, is_cut)| is_cut.then_some(plane)).collect();
        skin.add_part(*member as usize, &cuts, &mut mesh);
        return mesh;
    }
    for (corners, plane, is_cut) in faces {
        mesh.add_flat(if is_cut { Side::Cut } else { Side::Outer(None) }, plane.normal, corners);
    }
    mesh
}
