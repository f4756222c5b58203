//! What colour each object is, in each view.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::Vec3;
use rubble::{Kind, Object, ObjectId, State, World};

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

/// From linear light.
pub fn srgb(linear: Vec3) -> Color {
    linear.powf(1.0 / 2.2)
}

/// The colour of an object.
#[derive(Clone, Copy)]
pub struct Paint {
    pub color: Color,
    /// Whether it is for all faces, and not only for those that no artist made.
    pub covers: bool,
}

impl View {
    pub fn shows_materials(self) -> bool {
        matches!(self, Self::Materials | Self::Grid)
    }
}

pub struct Palette(Vec<Color>);

impl Palette {
    pub fn new(world: &World) -> Self {
        Self(world.material_colors().into_iter().map(|linear| srgb(linear.into())).collect())
    }

    pub fn material(&self, index: usize) -> Color {
        self.0.get(index).copied().unwrap_or(NEUTRAL)
    }

    pub fn paint(&self, object: &Object, view: View, selected: Option<ObjectId>, world: &World) -> Paint {
        // Neighbours of one colour would run together. What a hole leaves of a wall is still one wall.
        let source = world.lineage(object.id).ok().filter(|_| object.kind == Kind::Member).map(|own| own.source.object);
        let shade = 0.86 + 0.14 * noise(source.unwrap_or(object.id));
        let color = match (view, object.state) {
            _ if selected == Some(object.id) => SELECTED,
            (View::Materials | View::Grid, _) => self.material(object.material) * shade,
            (View::Utilization, _) => {
                world.member_loads(object.id).map_or(NEUTRAL * shade, |loads| heat(loads.utilization))
            }
            (View::State, State::Loose) => LOOSE * shade,
            (View::State, State::Frozen) => FROZEN * shade,
            (View::State, _) => STANDING * shade,
        };
        Paint { color, covers: selected == Some(object.id) || !view.shows_materials() }
    }
}
