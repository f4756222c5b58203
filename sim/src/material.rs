//! What things are made of.

use crate::settings::settings;

/// The properties of a material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// Its place in the scene's list of materials, which begins with [`Material::PRESETS`].
    pub index: u16,
    /// Density.
    pub density_kg_m3: f32,
    /// Young's modulus.
    pub young_pa: f32,
    /// Strength in compression.
    pub compressive_pa: f32,
    /// Strength in tension.
    pub tensile_pa: f32,
    /// Strength in shear.
    pub shear_pa: f32,
    /// Coefficient of friction.
    pub friction: f32,
    /// Whether it is a kind of glass, which carries none of a building.
    pub glazing: bool,
}

/// The shapes that a material breaks into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fabric {
    /// Irregular ones, as concrete makes.
    Lumps,
    /// Blocks between level and upright joints, as masonry makes.
    Courses,
    /// Long ones along the grain, as timber makes.
    Splinters,
    /// Wedges round the point of the break, as glass makes.
    Shards,
}

/// Masonry is at least this many times as strong in compression as in tension.
const MASONRY_STRENGTH_RATIO: f32 = 10.0;
/// A fibrous material is at least this many times as strong in tension as in shear, and no weaker than in compression.
const FIBROUS_STRENGTH_RATIO: f32 = 4.0;

/// The least strength in tension, as a share of that in compression, of a metal.
const METAL_STRENGTH_RATIO: f32 = 0.8;
/// The same for a ductile material. Stone has no such strength without bars in it.
const DUCTILE_STRENGTH_RATIO: f32 = 0.25;

impl Material {
    /// How it breaks. That follows from its strengths, so a game's own materials need not say.
    pub fn fabric(&self) -> Fabric {
        if self.glazing {
            Fabric::Shards
        } else if self.compressive_pa >= MASONRY_STRENGTH_RATIO * self.tensile_pa {
            Fabric::Courses
        } else if self.tensile_pa >= self.compressive_pa.max(FIBROUS_STRENGTH_RATIO * self.shear_pa) {
            Fabric::Splinters
        } else {
            Fabric::Lumps
        }
    }

    /// Whether it cracks under tension, and goes on bearing.
    pub fn is_masonry(&self) -> bool {
        self.fabric() == Fabric::Courses
    }

    /// Whether it bends far before it parts. Such a material is about as strong in tension as in compression.
    pub fn is_metal(&self) -> bool {
        self.fabric() == Fabric::Lumps && self.tensile_pa >= METAL_STRENGTH_RATIO * self.compressive_pa
    }

    /// Whether it yields before it parts, as metal and reinforced concrete do.
    pub fn is_ductile(&self) -> bool {
        self.fabric() == Fabric::Lumps && self.tensile_pa >= DUCTILE_STRENGTH_RATIO * self.compressive_pa
    }

    /// Reinforced concrete, the default.
    pub const CONCRETE: Self = Self::preset(0, 2400.0, 30.0, [30.0, 15.0, 3.0], 0.7);

    /// The materials that every scene has.
    pub const PRESETS: [(&'static str, Self); 5] = [
        ("concrete", Self::CONCRETE),
        ("steel", Self::preset(1, 7850.0, 210.0, [355.0, 355.0, 205.0], 0.5)),
        ("brick", Self::preset(2, 1900.0, 7.0, [7.0, 0.4, 0.3], 0.7)),
        ("timber", Self::preset(3, 420.0, 11.0, [21.0, 24.0, 4.0], 0.5)),
        ("glass", Self { glazing: true, ..Self::preset(4, 2500.0, 70.0, [1000.0, 45.0, 45.0], 0.4) }),
    ];

    const fn preset(index: u16, density_kg_m3: f32, young_gpa: f32, strengths_mpa: [f32; 3], friction: f32) -> Self {
        Self {
            index,
            density_kg_m3,
            young_pa: young_gpa * 1e9,
            compressive_pa: strengths_mpa[0] * 1e6,
            tensile_pa: strengths_mpa[1] * 1e6,
            shear_pa: strengths_mpa[2] * 1e6,
            friction,
            glazing: false,
        }
    }

    /// This material with the lower of each strength: that of a joint between the two.
    pub fn joined(self, other: Self) -> Self {
        Self {
            compressive_pa: self.compressive_pa.min(other.compressive_pa),
            tensile_pa: self.tensile_pa.min(other.tensile_pa),
            shear_pa: self.shear_pa.min(other.shear_pa),
            ..self
        }
    }
}

settings!(Material {
    density_kg_m3: 1.0..=30_000.0,
    young_pa: 1e5..=2e12,
    compressive_pa: 100.0..=1e12,
    tensile_pa: 100.0..=1e12,
    shear_pa: 100.0..=1e12,
    friction: 0.0..=rubble_rigid::MAX_FRICTION,
});
