//! What colour each object is, in each view.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::Vec3;
use rubble::{Object, ObjectId, State, World};

/// In sRGB, from 0 to 1.
pub type Color = Vec3;

pub const STANDING: Color = Vec3::new(0.72, 0.72, 0.70);
pub const LOOSE: Color = Vec3::new(1.0, 0.56, 0.16);
pub const FROZEN: Color = Vec3::new(0.32, 0.56, 0.92);
const NEUTRAL: Color = Vec3::splat(0.55);
const SELECTED: Color = Vec3::new(1.0, 0.2, 0.85);
const HEAT: [Color; 5] = [
    Vec3::new(0.16, 0.30, 0.80),
    Vec3::new(0.15, 0.70, 0.75),
    Vec3::new(0.55, 0.82, 0.30),
    Vec3::new(0.98, 0.75, 0.15),
    Vec3::new(0.90, 0.12, 0.10),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum View {
    /// What things are made of.
    #[default]
    Materials,
    /// How much of its capacity each member uses.
    Utilization,
    /// Loose against frozen.
    State,
    /// The squares in which rising pieces are counted.
    Grid,
}

/// The colour of a utilization.
pub fn heat(utilization: f32) -> Color {
    let place = utilization.clamp(0.0, 1.0) * (HEAT.len() - 1) as f32;
    let below = (place as usize).min(HEAT.len() - 2);
    HEAT[below].lerp(HEAT[below + 1], place - below as f32)
}

/// From 0 to 1, always the same for the same value.
fn noise(value: impl Hash) -> f32 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    (hasher.finish() % 1000) as f32 / 1000.0
}

pub struct Palette(Vec<Color>);

impl Palette {
    pub fn new(materials: &[String]) -> Self {
        let color = |name: &String| match name.as_str() {
            "concrete" => Vec3::new(0.76, 0.74, 0.70),
            "steel" => Vec3::new(0.36, 0.42, 0.50),
            "brick" => Vec3::new(0.68, 0.35, 0.26),
            "stone" => Vec3::new(0.80, 0.74, 0.62),
            "timber" => Vec3::new(0.74, 0.56, 0.33),
            "glass" => Vec3::new(0.55, 0.76, 0.84),
            _ => Vec3::from([0, 1, 2].map(|channel| 0.35 + 0.45 * noise((name, channel)))),
        };
        Self(materials.iter().map(color).collect())
    }

    pub fn material(&self, index: usize) -> Color {
        self.0.get(index).copied().unwrap_or(NEUTRAL)
    }

    pub fn color(&self, object: &Object, view: View, selected: Option<ObjectId>, world: &World) -> Color {
        // Neighbours of one colour would run together.
        let shade = 0.86 + 0.14 * noise(object.id);
        match (view, object.state) {
            _ if selected == Some(object.id) => SELECTED,
            (View::Materials | View::Grid, _) => self.material(object.material) * shade,
            (View::Utilization, _) => {
                world.member_loads(object.id).map_or(NEUTRAL * shade, |loads| heat(loads.utilization))
            }
            (View::State, State::Loose) => LOOSE * shade,
            (View::State, State::Frozen) => FROZEN * shade,
            (View::State, _) => STANDING * shade,
        }
    }
}
