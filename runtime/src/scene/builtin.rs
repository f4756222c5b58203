//! The scenes that are built in, written once for the tool, the viewer, the tests and the benchmarks.

use super::Scene;

macro_rules! builtin {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../scenes/", $name, ".toml")))),*]
    };
}

const SCENES: &[(&str, &str)] =
    &builtin!("two-bay-office", "office-collapse", "partial-collapse", "deep-heap", "tower-80", "arch-bridge");
/// The one model that they use.
const ARCH_BRIDGE: &[u8] = include_bytes!("../../scenes/arch-bridge.gltf");

impl Scene {
    /// The built-in scene of this name, in any case.
    pub fn builtin(name: &str) -> Option<Self> {
        let (name, text) = SCENES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Self::read(text, name, &|_| crate::gltf::read(ARCH_BRIDGE, None)).ok()
    }

    /// The name of each built-in scene, with a line about it.
    pub fn builtins() -> impl Iterator<Item = (&'static str, &'static str)> {
        SCENES.iter().map(|(name, text)| (*name, text.lines().next().unwrap_or_default().trim_start_matches("# ")))
    }

    /// The scene in this file or, if there is no such file, the built-in scene of this name.
    pub fn find(name: impl AsRef<std::path::Path>) -> Result<Self, super::SceneError> {
        let path = name.as_ref();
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
