//! Scenes: what a world starts with, and what is to happen in it.

mod buildings;
mod builtin;
mod fields;
mod names;
mod read;
mod text;

use std::path::Path;

use glam::{Vec2, Vec3};
use rubble_sim::geometry::Cuboid;
use rubble_sim::{Material, MemberId};

use crate::entities::{Drive, Explosive};

/// A scene that has been read and checked. Any number of worlds can be built from it.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    seconds: f64,
    pub(crate) seed: u64,
    material_names: Vec<String>,
    pub(crate) buildings: Vec<BuildingSpec>,
    pub(crate) named_members: Vec<(String, MemberId)>,
    pub(crate) fixtures: Vec<FixtureSpec>,
    /// These three give the step first.
    pub(crate) pieces: Vec<(u64, Option<String>, PieceSpec)>,
    pub(crate) explosives: Vec<(u64, Explosive)>,
    pub(crate) removals: Vec<(u64, Target)>,
    pub(crate) heaps: Vec<Heap>,
}

impl Scene {
    /// Reads a scene file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        let file = path.as_ref().display().to_string();
        Self::parse(&text::read(path.as_ref(), &file)?, &file)
    }

    /// Reads a scene from its text. Errors call it `file`.
    pub fn parse(text: &str, file: &str) -> Result<Self, SceneError> {
        let text = text.trim_start_matches('\u{feff}');
        read::scene(text).map_err(|fault| SceneError::at(file, text.as_bytes(), fault.offset, fault.cause))
    }

    /// How long the scene asks to be run for.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// The names of its materials, the presets first. Objects and events give an index into this.
    pub fn materials(&self) -> &[String] {
        &self.material_names
    }
}

/// Why a scene could not be read, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}{}: {cause}", line.map(|line| format!(":{line}")).unwrap_or_default())]
#[non_exhaustive]
pub struct SceneError {
    /// The file.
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

#[derive(Clone, Debug)]
pub(crate) struct BuildingSpec {
    pub(crate) name: String,
    pub(crate) origin: Vec3,
    pub(crate) design_utilization: Option<f32>,
    pub(crate) breakable: bool,
    pub(crate) members: Vec<MemberSpec>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct MemberSpec {
    pub(crate) shape: Cuboid,
    pub(crate) material: Material,
    /// The chance that it has a gas line.
    pub(crate) gas_share: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct FixtureSpec {
    pub(crate) shape: Cuboid,
    pub(crate) material: Material,
    pub(crate) drive: Option<Drive>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PieceSpec {
    pub(crate) shape: Cuboid,
    pub(crate) material: Material,
    pub(crate) kg: f64,
    pub(crate) velocity: Vec3,
    pub(crate) breakable: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Heap {
    pub(crate) count: u32,
    pub(crate) piece_m: Vec2,
    pub(crate) region: Cuboid,
    pub(crate) step: u64,
    pub(crate) over_s: f32,
    pub(crate) material: Material,
    pub(crate) breakable: bool,
    pub(crate) overlap: bool,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Target {
    Member(MemberId),
    Piece(usize),
    Fixture(u32),
}
