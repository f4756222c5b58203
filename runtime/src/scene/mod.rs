//! Scenes: what a world starts with, and what is to happen in it.

mod buildings;
mod builtin;
mod fields;
mod fixtures;
mod joints;
mod level;
mod materials;
mod names;
mod read;
mod text;
mod weapons;

use std::path::Path;

use glam::Vec3;

use crate::error::guarded;
use crate::spec::{Building, Input};

/// When the charges of a demolition go off, and how long its scene then runs at least.
pub(crate) const DEMOLITION_DELAY_S: f32 = 1.0;
const DEMOLITION_S: f64 = 30.0;

/// How [`Scene::find_with`] takes what it finds. Start from `SceneOptions::default()`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SceneOptions {
    /// For a model: see [`Building::scale`].
    pub scale: Option<f32>,
    /// For a model: see [`Building::hollow`].
    pub hollow_m: Option<f32>,
    /// For a model: see [`Building::material`].
    pub material: Option<String>,
    /// Whether charges cut the foot of every building after a second. The scene then runs for at least 30.
    pub demolish: bool,
}

/// A scene that has been read and checked. Any number of worlds can be built from it.
#[derive(Clone, Debug)]
pub struct Scene {
    seconds: f64,
    pub(crate) seed: u64,
    pub(crate) flat_ground: bool,
    /// Each with its line, or zero if the scene is a model.
    pub(crate) inputs: Vec<(usize, Input)>,
    /// The named pieces that start with a spin.
    pub(crate) spins: Vec<(String, Vec3)>,
    pub(crate) demolish: bool,
    notes: Vec<String>,
    file: String,
}

impl Default for Scene {
    /// Bare, flat ground.
    fn default() -> Self {
        Self {
            seconds: 0.0,
            seed: 0,
            flat_ground: true,
            inputs: Vec::new(),
            spins: Vec::new(),
            demolish: false,
            notes: Vec::new(),
            file: String::new(),
        }
    }
}

impl Scene {
    /// Reads a scene file, and the models that it names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        let (path, file) = (path.as_ref(), path.as_ref().display().to_string());
        let folder = path.parent().unwrap_or(path);
        Self::read(&text::read(path, &file)?, &file, &|model| Building::load_model(&folder.join(model), true))
    }

    /// Reads a scene from its text. Errors call it `file`, and models are looked for beside that.
    pub fn parse(text: &str, file: &str) -> Result<Self, SceneError> {
        let folder = Path::new(file).parent().unwrap_or(Path::new(""));
        Self::read(text, file, &|model| Building::load_model(&folder.join(model), true))
    }

    fn read(text: &str, file: &str, models: read::Models<'_>) -> Result<Self, SceneError> {
        let refuse = |cause: String| SceneError { file: file.to_owned(), line: None, cause };
        crate::file::check_size(text.len() as u64, crate::limits::SCENE_BYTES).map_err(refuse)?;
        let text = text.trim_start_matches('\u{feff}');
        let read =
            guarded("reading it", || Ok(read::scene(text, models))).map_err(|error| refuse(error.to_string()))?;
        let scene = read.map_err(|fault| SceneError::at(file, text.as_bytes(), fault.offset, fault.cause))?;
        Ok(Self { file: file.to_owned(), ..scene })
    }

    /// How long the scene asks to be run for.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// What was assumed in making buildings, terrain and props of a level, a sentence each.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Blames a line for what only building a world could find.
    pub(crate) fn fault(&self, line: usize, cause: String) -> SceneError {
        SceneError { file: self.file.clone(), line: Some(line).filter(|&line| line > 0), cause }
    }
}

/// Why a scene could not be read, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}{}: {cause}", line.map(|line| format!(":{line}")).unwrap_or_default())]
#[non_exhaustive]
pub struct SceneError {
    /// The file that has the fault.
    pub file: String,
    /// The line, from 1. None if the file itself could not be read.
    pub line: Option<usize>,
    /// What is wrong.
    pub cause: String,
}

impl SceneError {
    fn at(file: &str, text: &[u8], offset: usize, cause: String) -> Self {
        let line = 1 + text.iter().take(offset).filter(|&&byte| byte == b'\n').count();
        Self { file: file.to_owned(), line: Some(line), cause }
    }
}
