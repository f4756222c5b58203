//! What each object and each untouched building is drawn with.

use std::ops::Range;

use glam::{Quat, Vec3};
use rubble_sim::{Place, ShapeKey};

use super::World;
use crate::heritage::Ancestor;
use crate::render::{Work, material_color};
use crate::{BuildingId, Error, MeshJob, ObjectId, RenderMesh};

/// A building's model as the artist made it, and where that stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Original {
    /// Where the model's origin is in the world.
    pub position: Vec3,
    /// How it is turned about that.
    pub rotation: Quat,
    /// Metres to one of the file's units.
    pub scale: f32,
    /// The indices of the glTF nodes that the building has the meshes of, ascending.
    pub nodes: Vec<usize>,
    /// The members that it is drawn in place of, by their places in [`World::members`].
    pub members: Range<usize>,
    /// Makes one mesh of all those nodes, uncut, in metres from the model's origin.
    pub job: MeshJob,
}

impl World {
    /// An object's mesh for drawing, which never changes. It is [`Self::mesh_job`], run at once.
    pub fn render_mesh(&self, id: ObjectId) -> Result<RenderMesh, Error> {
        self.mesh_job(id)?.run()
    }

    /// The work of making an object's mesh for drawing, to be done on any thread while the world steps on.
    pub fn mesh_job(&self, id: ObjectId) -> Result<MeshJob, Error> {
        let (material, key) = (self.object(id)?.material, id.key());
        if let ShapeKey::Fixture(_) = key {
            return Ok(MeshJob { work: Work::Triangles(self.mesh(id)?), material });
        }
        let (structure, rubble) = (self.state.structure.read(), self.state.rubble.read());
        let heritage = &self.state.journal.read().heritage;
        let shapes = match key {
            ShapeKey::Piece(piece) => rubble.row(piece).and_then(|row| rubble.piece[row].solid()).map(|solid| {
                let ancestor = heritage.ancestors[piece.slot as usize].clone();
                (solid.polytope.clone(), ancestor.unwrap_or_else(|| Ancestor::piece(solid.polytope.clone())))
            }),
            _ => key.member().map(|own| (structure.member(own).polytope(), heritage.member_ancestor(own, &structure))),
        };
        let (polytope, ancestor) = shapes.ok_or_else(|| Error::stale(id))?;
        Ok(MeshJob { work: Work::Solid(polytope, heritage.descent(key, &structure), ancestor), material })
    }

    /// A building's model, while all that was made of it still stands whole. Ask again after an
    /// [`Event::Detach`](crate::Event::Detach) of one of its members. None if it has no model, or has not kept its meshes.
    pub fn original(&self, id: BuildingId) -> Result<Option<Original>, Error> {
        let (structure, journal) = (self.state.structure.read(), self.state.journal.read());
        let building = structure.buildings.get(id.0).ok_or_else(|| Error::stale(id))?;
        let Some(model) = journal.heritage.skins.get(&id.0) else { return Ok(None) };
        let members = model.members.start as usize..model.members.end as usize;
        let own = &building.members[members.clone()];
        Ok(own.iter().all(|member| member.place == Place::Standing).then(|| {
            let mut nodes: Vec<usize> = model.skin.art().nodes.iter().map(|node| node.index as usize).collect();
            nodes.sort_unstable();
            nodes.dedup();
            let job = MeshJob { work: Work::Original(model.skin.clone()), material: own[0].material.index.into() };
            Original {
                position: building.origin,
                rotation: model.turn,
                scale: model.skin.art().scale,
                nodes,
                members,
                job,
            }
        }))
    }

    /// A linear colour for each of [`Self::materials`], for the faces that no artist made.
    pub fn material_colors(&self) -> Vec<[f32; 3]> {
        self.materials().iter().map(|name| material_color(name)).collect()
    }
}
