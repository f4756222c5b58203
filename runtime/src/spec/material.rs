use rubble_import::words;
use rubble_sim::Settings;
use serde::{Deserialize, Serialize};

use crate::limits::{self, Checked, require};
use crate::names::hint;

/// What something is made of. Start from `Material::default()`, which is concrete, and change what you need.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Material {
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
}

impl Default for Material {
    fn default() -> Self {
        Self::of(&rubble_sim::Material::CONCRETE)
    }
}

impl Material {
    /// The preset of this name, in any case: `concrete`, `steel`, `brick`, `timber` or `glass`.
    pub fn preset(name: &str) -> Option<Self> {
        Materials::default().named(Some(name)).ok().as_ref().map(Self::of)
    }

    pub(crate) fn of(material: &rubble_sim::Material) -> Self {
        let rubble_sim::Material { density_kg_m3, young_pa, compressive_pa, tensile_pa, shear_pa, friction, .. } =
            *material;
        Self { density_kg_m3, young_pa, compressive_pa, tensile_pa, shear_pa, friction }
    }

    /// Any material with the word `glass` in its `name` is glazing.
    fn numbered(self, index: usize, name: &str) -> rubble_sim::Material {
        let Self { density_kg_m3, young_pa, compressive_pa, tensile_pa, shear_pa, friction } = self;
        let (index, glazing) = (index as u16, words(name).iter().any(|word| word == "glass"));
        rubble_sim::Material { index, density_kg_m3, young_pa, compressive_pa, tensile_pa, shear_pa, friction, glazing }
    }

    pub(crate) fn check(&self) -> Checked {
        self.numbered(0, "").check()
    }
}

/// A world's or a scene's materials, the presets first.
#[derive(Clone, Debug)]
pub(crate) struct Materials {
    pub(crate) names: Vec<String>,
    /// The names as they are compared.
    keys: Vec<String>,
    pub(crate) all: Vec<rubble_sim::Material>,
    /// Whether anything has been made of each.
    pub(crate) used: Vec<bool>,
}

impl Default for Materials {
    fn default() -> Self {
        let (names, all): (Vec<_>, Vec<_>) =
            rubble_sim::Material::PRESETS.into_iter().map(|(name, material)| (name.to_owned(), material)).unzip();
        Self { keys: names.clone(), used: vec![false; all.len()], names, all }
    }
}

/// Other words for the presets, as artists name their materials.
const SYNONYMS: [(&str, &[&str]); 3] = [
    ("timber", &["wood", "wooden", "oak", "pine", "plank", "plywood", "lumber"]),
    ("steel", &["metal", "iron"]),
    ("brick", &["brickwork", "masonry", "stone"]),
];

fn key(name: &str) -> String {
    name.trim().to_lowercase()
}

impl Materials {
    fn position(&self, name: &str) -> Option<usize> {
        let key = key(name);
        self.keys.iter().position(|known| *known == key)
    }

    /// Adds a checked material, or changes one of that name that nothing has been made of.
    pub(crate) fn define(&mut self, name: &str, material: Material) -> Checked<usize> {
        let Some(index) = self.position(name) else {
            limits::check_count("materials", self.all.len() + 1, limits::MATERIALS)?;
            self.names.push(name.to_owned());
            self.keys.push(key(name));
            self.all.push(material.numbered(self.all.len(), name));
            self.used.push(false);
            return Ok(self.all.len() - 1);
        };
        require(!self.used[index] || self.all[index] == material.numbered(index, name), || {
            format!("the material `{name}` is in use, so it cannot change: define one of another name")
        })?;
        self.all[index] = material.numbered(index, name);
        Ok(index)
    }

    /// The material of this name, or with none concrete.
    pub(crate) fn named(&self, name: Option<&str>) -> Checked<rubble_sim::Material> {
        let Some(name) = name else { return Ok(self.all[0]) };
        let known = self.names.iter().map(String::as_str);
        self.position(name)
            .map(|index| self.all[index])
            .ok_or_else(|| format!("unknown material `{name}`{}", hint(name, known)))
    }

    /// The material that an artist's name for one stands for: that of the very name, or else the first whose name is
    /// among its words, or else a preset that one of its words means.
    pub(crate) fn in_model(&self, name: &str) -> Option<rubble_sim::Material> {
        let singular = |name: &str| -> Vec<String> {
            words(name).iter().map(|word| word.trim_end_matches('s').to_owned()).collect()
        };
        let own = singular(name);
        let place = |known: &str| {
            let known = Some(singular(known)).filter(|known| !known.is_empty())?;
            own.windows(known.len()).position(|run| run == known).map(|at| (std::cmp::Reverse(known.len()), at))
        };
        // The longest name wins, and then a scene's own over a preset.
        let named = self.names.iter().enumerate().filter_map(|(index, known)| {
            place(known).map(|(length, at)| ((length, index < rubble_sim::Material::PRESETS.len(), at), index))
        });
        let meant = SYNONYMS
            .iter()
            .flat_map(|&(preset, others)| others.iter().filter_map(move |other| Some((place(other)?, preset))));
        // An editor numbers its copies: `C30.001`.
        let stem = name.rsplit_once('.').filter(|(_, copy)| copy.bytes().all(|digit| digit.is_ascii_digit()));
        let index = self.position(name).or_else(|| self.position(stem?.0)).or_else(|| named.min().map(|found| found.1));
        index.or_else(|| self.position(meant.min()?.1)).map(|index| self.all[index])
    }

    pub(crate) fn note_use(&mut self, material: &rubble_sim::Material) {
        self.used[usize::from(material.index)] = true;
    }
}
