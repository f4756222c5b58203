//! The model of a building: reading it, and the settings by which it is cooked into members.

use std::path::Path;
use std::sync::Arc;

use glam::Vec3;
use rubble_import::{Cooked, CookedMember, Model, Options, Substance};
use rubble_profiling::timeline;
use serde::{Deserialize, Serialize};

use super::{Building, Materials};
use crate::error::guarded;
use crate::limits::{self, Checked, HOLLOW_M, MODEL_BYTES, POSITION_M, SCALE, require};
use crate::names::suggestion;
use crate::{Error, file, store};

/// How thick a face with no inside is made: of glass, of metal, of anything as light as timber, and of masonry.
const SHEET_M: [f32; 4] = [0.006, 0.008, 0.05, 0.2];
const METAL_KG_M3: f32 = 5_000.0;
const TIMBER_KG_M3: f32 = 1_000.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Source {
    Meshes(Arc<Model>),
    Cooked(Arc<Cooked>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Import {
    pub(crate) scale: Option<f32>,
    pub(crate) hollow_m: Option<f32>,
    pub(crate) node: Option<String>,
}

/// Reads a file of up to so many bytes that a model names.
type Beside<'a> = &'a dyn Fn(&str, u64) -> Checked<Vec<u8>>;

/// Puts what a fault is in before each line of it.
pub(crate) fn prefixed(place: impl std::fmt::Display, faults: &str) -> String {
    faults.lines().map(|fault| format!("{place}: {fault}")).collect::<Vec<_>>().join("\n")
}

pub(crate) fn check_cooked(cooked: &Cooked) -> Checked {
    require(!cooked.nodes.is_empty() && cooked.nodes.iter().all(|node| !node.members.is_empty()), || {
        "a node has no members".to_owned()
    })?;
    limits::check_vector("the model's origin", cooked.origin, &POSITION_M)?;
    cooked.art.iter().try_for_each(|art| art.check(cooked.nodes.len()))?;
    cooked.nodes.iter().flat_map(|node| &node.members).try_for_each(|member| {
        member.vertices.iter().try_for_each(|&corner| limits::check_vector("corners", corner, &limits::WORLD_M))?;
        limits::check("fill", member.fill, &(1e-9..=1.0))?;
        member.mass_kg.into_iter().try_for_each(|kg| limits::check("mass", kg, &(0.0..=*limits::MASS_KG.end())))
    })
}

impl Building {
    /// The building in a `.gltf` or `.glb` file's scene. Its meshes are cut into convex members when it is prepared.
    pub fn from_gltf(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        guarded("reading a model", || {
            Self::load_model(path, false).map_err(|cause| Error::Read(prefixed(path.display(), &cause)))
        })
    }

    /// Reads a glTF model or a cooked building from memory. The model must hold its own buffers.
    pub fn from_gltf_bytes(bytes: &[u8]) -> Result<Self, Error> {
        guarded("reading a model", || {
            Self::read_model(bytes, None, false).map_err(|cause| Error::Read(prefixed("the model", &cause)))
        })
    }

    /// As [`Self::from_gltf_bytes`], for a game's own file system. `buffer` is asked for each file that the model's numbers
    /// are in, by its path from the model's folder.
    pub fn from_gltf_files(bytes: &[u8], buffer: impl Fn(&str) -> std::io::Result<Vec<u8>>) -> Result<Self, Error> {
        let beside = |name: &str, most_bytes: u64| {
            let bytes = buffer(name).map_err(file::unread)?;
            file::check_size(bytes.len() as u64, most_bytes).map(|()| bytes)
        };
        guarded("reading a model", || {
            Self::read_model(bytes, Some(&beside), false).map_err(|cause| Error::Read(prefixed("the model", &cause)))
        })
    }

    /// The building that [`Site::cook`](crate::Site::cook) or `rubble cook` wrote.
    pub fn from_cooked_bytes(bytes: &[u8]) -> Result<Self, Error> {
        guarded("reading a building", || {
            store::read_cooked(bytes).map_err(|cause| Error::Read(format!("the building {cause}")))
        })
    }

    /// A model or a cooked building, from a file. A game has its own `textures`, so only scenes ask for those.
    pub(crate) fn load_model(path: &Path, textures: bool) -> Checked<Self> {
        let beside = |name: &str, most_bytes: u64| file::read_named(&path.with_file_name(name), most_bytes);
        Self::read_model(&file::read_named(path, MODEL_BYTES)?, Some(&beside), textures)
    }

    /// Reads a model from memory.
    pub(crate) fn read_model(bytes: &[u8], beside: Option<Beside<'_>>, textures: bool) -> Checked<Self> {
        let _span = timeline::span("read model");
        if store::is_stored(bytes) {
            return store::read_cooked(bytes);
        }
        file::check_size(bytes.len() as u64, MODEL_BYTES)?;
        let buffer = |name: &str, most_bytes: u64| {
            let beside = beside.filter(|_| !name.contains(':') && !Path::new(name).has_root());
            beside.ok_or("is neither in the model nor a file beside it")?(name, most_bytes)
        };
        Ok(Self {
            model: Some(Source::Meshes(Arc::new(rubble_import::read(bytes, &buffer, textures)?))),
            ..Self::new()
        })
    }

    /// Sets how many metres one unit of its model is. The default is 1.
    pub fn scale(mut self, scale: f32) -> Self {
        self.import.scale = Some(scale);
        self
    }

    /// Makes shells with walls of this thickness of the model's parts that are over four times as thick, and gives it
    /// to faces that have no inside.
    pub fn hollow(mut self, wall_m: f32) -> Self {
        self.import.hollow_m = Some(wall_m);
        self
    }

    /// Takes only the model's node of this name and those under it, where the model has them.
    pub fn node(mut self, name: impl Into<String>) -> Self {
        self.import.node = Some(name.into());
        self
    }

    /// With `false`, lets go of the model's own triangles, which a server has no use for. Its members are then drawn plain.
    pub fn keep_meshes(mut self, keep: bool) -> Self {
        self.drops_meshes = !keep;
        self
    }

    /// Has one of the model's materials be one of the world's, whatever its name suggests.
    pub fn map_material(mut self, in_model: impl Into<String>, material: impl Into<String>) -> Self {
        let in_model = in_model.into();
        self.materials.retain(|(known, _)| *known != in_model);
        self.materials.push((in_model, material.into()));
        self
    }

    pub(crate) fn cooked_model(&self) -> Option<&Arc<Cooked>> {
        if let Some(Source::Cooked(cooked)) = &self.model { Some(cooked) } else { None }
    }

    /// Each with the point that its corners are given about.
    pub(super) fn cooked_members(&self) -> impl Iterator<Item = (Vec3, &CookedMember)> {
        let nodes =
            self.cooked_model().into_iter().flat_map(|cooked| cooked.nodes.iter().map(|node| (cooked.origin, node)));
        nodes.flat_map(|(origin, node)| node.members.iter().map(move |member| (origin, member)))
    }

    pub(super) fn check_model(&self) -> Checked {
        let Import { scale, hollow_m, .. } = self.import;
        scale.into_iter().try_for_each(|scale| limits::check("scale", scale, &SCALE))?;
        hollow_m.into_iter().try_for_each(|wall_m| limits::check("hollow_m", wall_m, &HOLLOW_M))?;
        require(matches!(self.model, Some(Source::Meshes(_))) || self.import == Import::default(), || {
            "`scale`, `hollow_m` and `node` are for a building with a model that is not cooked yet".to_owned()
        })?;
        self.cooked_model().map_or(Ok(()), |cooked| check_cooked(cooked))
    }

    /// The world's material that a name in the model stands for, if the name says.
    pub(crate) fn material_in_model(&self, name: &str, materials: &Materials) -> Option<rubble_sim::Material> {
        match self.materials.iter().find(|(known, _)| known.trim().to_lowercase() == name.trim().to_lowercase()) {
            Some((_, ours)) => materials.named(Some(ours)).ok(),
            None => materials.in_model(name),
        }
    }

    /// A copy of this building with its model cooked, if it was not yet.
    pub(crate) fn cooked(&self, materials: &Materials, progress: &mut dyn FnMut(f32)) -> Checked<Self> {
        self.check()?;
        let model = match &self.model {
            Some(Source::Meshes(model)) => model,
            Some(Source::Cooked(cooked)) if self.drops_meshes => return Ok(self.with_cooked(Cooked::clone(cooked))),
            _ => return Ok(self.clone()),
        };
        let (mut nodes, mut notes) = ((0..model.nodes.len()).collect::<Vec<_>>(), Vec::new());
        if let Some(name) = &self.import.node {
            let found = model.nodes.iter().position(|node| node.name == *name).ok_or_else(|| {
                let hint = suggestion(name, model.nodes.iter().map(|node| node.name.as_str())).unwrap_or_default();
                format!("the model has no node `{name}`{hint}")
            })?;
            nodes = model.subtree(found).collect();
        } else {
            let ground = model.ground();
            nodes.retain(|node| !ground.contains(node));
            notes.extend(
                ground
                    .iter()
                    .map(|&node| format!("`{}` is left out: it is the ground of a level", model.nodes[node].name)),
            );
        }
        let mut cooked = self.cook_nodes(model, &nodes, materials, progress)?;
        cooked.notes.append(&mut notes);
        Ok(self.with_cooked(cooked))
    }

    pub(crate) fn with_cooked(&self, cooked: Cooked) -> Self {
        let cooked = Cooked { art: cooked.art.filter(|_| !self.drops_meshes), ..cooked };
        let model = Some(Source::Cooked(Arc::new(cooked)));
        Self { model, import: Import::default(), drops_meshes: false, ..self.clone() }
    }

    /// Cooks some nodes of a model by this building's settings.
    pub(crate) fn cook_nodes(
        &self,
        model: &Model,
        nodes: &[usize],
        materials: &Materials,
        progress: &mut dyn FnMut(f32),
    ) -> Checked<Cooked> {
        let _span = timeline::span("cook model");
        let (fallback, Import { scale, hollow_m, .. }) = (materials.named(self.material.as_deref())?, &self.import);
        let substance = |name: Option<&str>| {
            let material = name.and_then(|name| self.material_in_model(name, materials)).unwrap_or(fallback);
            // Glass gives way to all else where they overlap, and all else to the metal that reinforces it.
            let (sheet_m, rank) = match material.density_kg_m3 {
                _ if material.glazing => (SHEET_M[0], 2),
                METAL_KG_M3.. => (hollow_m.unwrap_or(SHEET_M[1]), 0),
                ..TIMBER_KG_M3 => (hollow_m.unwrap_or(SHEET_M[2]), 1),
                _ => (hollow_m.unwrap_or(SHEET_M[3]), 1),
            };
            Substance { kind: material.index.into(), sheet_m, rank }
        };
        let options = Options { scale: scale.unwrap_or(1.0), hollow_m: *hollow_m, substance: &substance };
        let mut cooked = rubble_import::cook(model, nodes, options, progress)?;
        let is_known =
            |name: &str| model.materials.iter().any(|known| known.trim().to_lowercase() == name.trim().to_lowercase());
        cooked.notes.extend(self.materials.iter().filter(|(name, _)| !is_known(name)).map(|(name, _)| {
            let hint = suggestion(name, model.materials.iter().map(String::as_str)).unwrap_or_default();
            format!("`materials` names `{name}`, and the model has no such material{hint}")
        }));
        Ok(cooked)
    }
}
