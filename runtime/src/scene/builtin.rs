//! The scenes that are built in, written once for the tool, the viewer, the tests and the benchmarks.

use std::path::Path;

use super::{DEMOLITION_S, Scene, SceneError, SceneOptions};
use crate::Building;

macro_rules! builtin {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../scenes/", $name, ".toml")))),*]
    };
}

const SCENES: &[(&str, &str)] = &builtin!(
    "two-bay-office",
    "office-collapse",
    "partial-collapse",
    "deep-heap",
    "tower-80",
    "arch-bridge",
    "house",
    "wrecking-ball"
);
/// The models that they use.
const MODELS: [(&str, &[u8]); 2] = [
    ("arch-bridge.gltf", include_bytes!("../../scenes/arch-bridge.gltf")),
    ("house.glb", include_bytes!("../../scenes/house.glb")),
];
/// A file with one of these endings is a model or a cooked building.
const MODEL_ENDINGS: [&str; 3] = ["gltf", "glb", "rubble"];

impl Scene {
    /// The built-in scene of this name, in any case.
    pub fn builtin(name: &str) -> Option<Self> {
        let (name, text) = SCENES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        let model = |file: &str| MODELS.iter().find(|(known, _)| *known == file).map_or(&[][..], |(_, bytes)| bytes);
        Self::read(text, name, &|file| Building::read_model(model(file), None, true)).ok()
    }

    /// The name of each built-in scene, with a line about it.
    pub fn builtins() -> impl Iterator<Item = (&'static str, &'static str)> {
        SCENES.iter().map(|(name, text)| (*name, text.lines().next().unwrap_or_default().trim_start_matches("# ")))
    }

    /// The scene in this file or, if there is no such file, the built-in scene of this name.
    ///
    /// A `.gltf`, `.glb` or cooked `.rubble` file is taken for a level, whose buildings are reinforced as needed.
    pub fn find(name: impl AsRef<Path>) -> Result<Self, SceneError> {
        Self::find_with(name, &SceneOptions::default())
    }

    /// As [`Self::find`], with options for reading a model.
    pub fn find_with(name: impl AsRef<Path>, options: &SceneOptions) -> Result<Self, SceneError> {
        let (path, demolish) = (name.as_ref(), options.demolish);
        let scene =
            if path.extension().is_some_and(|own| MODEL_ENDINGS.iter().any(|known| own.eq_ignore_ascii_case(known))) {
                Self::of_model(path, options)?
            } else if *options == (SceneOptions { demolish, ..SceneOptions::default() }) {
                Self::of_text(path)?
            } else {
                let cause =
                    "a scale, a wall's thickness and a material are for a model: in a scene, each building has its own";
                return Err(SceneError { file: path.display().to_string(), line: None, cause: cause.to_owned() });
            };
        Ok(Self { demolish, seconds: scene.seconds.max(if demolish { DEMOLITION_S } else { 0.0 }), ..scene })
    }

    fn of_text(path: &Path) -> Result<Self, SceneError> {
        if let Some(scene) = path.to_str().filter(|_| !path.is_file()).and_then(Self::builtin) {
            return Ok(scene);
        }
        Self::load(path).map_err(|mut error| {
            if !path.exists() {
                let names: Vec<_> = Self::builtins().map(|(name, _)| name).collect();
                error.cause = format!("no such file, and no such built-in scene ({})", names.join(", "));
            }
            error
        })
    }
}
