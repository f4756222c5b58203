//! Buildings as assets.

use std::cell::Cell;
use std::collections::HashMap;
use std::io::ErrorKind;
use std::sync::{Arc, OnceLock};

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, LoadContext};
use bevy::prelude::*;
use rubble::{Building, Error, Site};

/// A building that can be spawned any number of times: a `.gltf`, `.glb` or cooked `.rubble` file, or a [`Building`].
///
/// One from a glTF file is reinforced where it would not stand.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct Model {
    pub(crate) building: Arc<Building>,
    /// The glTF file that has its materials.
    #[cfg_attr(not(feature = "render"), allow(dead_code))]
    pub(crate) gltf: Option<AssetPath<'static>>,
    /// A glTF model is cut into members once, for all who take it as it is.
    cooked: Option<Arc<OnceLock<Result<Building, Error>>>>,
}

impl From<Building> for Model {
    fn from(building: Building) -> Self {
        Self { building: Arc::new(building), gltf: None, cooked: None }
    }
}

impl Model {
    /// The first call for a glTF model takes many frames.
    pub(crate) fn cooked(&self, site: &Site) -> Result<Building, Error> {
        let cook = || Building::from_cooked_bytes(&site.cook(&self.building, |_| {})?);
        self.cooked.as_ref().map_or_else(|| Ok(Building::clone(&self.building)), |own| own.get_or_init(cook).clone())
    }
}

/// Bevy chooses it by the type of the handle, and so goes on loading the same files as `Gltf`.
#[derive(Default, TypePath)]
struct ModelLoader;

const COOKED: &str = "rubble";

impl AssetLoader for ModelLoader {
    type Asset = Model;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, reader: &mut dyn Reader, _: &(), context: &mut LoadContext<'_>) -> Result<Model> {
        let (mut bytes, path) = (Vec::new(), context.path().clone());
        reader.read_to_end(&mut bytes).await?;
        if path.get_extension().is_some_and(|extension| extension.eq_ignore_ascii_case(COOKED)) {
            return Ok(Building::from_cooked_bytes(&bytes)?.into());
        }
        // The importer cannot wait for a file, so it starts again after each that it misses.
        let mut buffers = HashMap::new();
        loop {
            match read(&bytes, &buffers) {
                (_, Some(name)) => {
                    let beside = path.resolve_embed(&AssetPath::from_path(name.as_ref()));
                    let buffer = context.read_asset_bytes(beside).await?;
                    buffers.insert(name, buffer);
                }
                (building, None) => {
                    let building = Arc::new(building?.reinforce(true));
                    return Ok(Model { building, gltf: Some(path), cooked: Some(default()) });
                }
            }
        }
    }

    fn extensions(&self) -> &[&str] {
        &[COOKED]
    }
}

/// Also gives the name of a buffer that is needed and is not among `buffers`.
fn read(bytes: &[u8], buffers: &HashMap<String, Vec<u8>>) -> (Result<Building, Error>, Option<String>) {
    let missed = Cell::new(None);
    let building = Building::from_gltf_files(bytes, |name| {
        buffers.get(name).cloned().ok_or_else(|| {
            missed.set(Some(name.to_owned()));
            ErrorKind::NotFound.into()
        })
    });
    (building, missed.into_inner())
}

pub(crate) fn plugin(app: &mut App) {
    app.init_asset::<Model>().init_asset_loader::<ModelLoader>();
}
