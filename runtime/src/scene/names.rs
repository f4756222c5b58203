//! The names that a scene gives to things and to materials.

use std::collections::HashMap;

use rubble_sim::Material;

use super::Target;
use super::fields::{Field, Read, Table, suggestion};
use crate::limits::Range;

const PROPERTIES: [(&str, Range); 6] = [
    ("density_kg_m3", 1.0..=30_000.0),
    ("young_pa", 1e5..=2e12),
    ("compressive_pa", 100.0..=1e12),
    ("tensile_pa", 100.0..=1e12),
    ("shear_pa", 100.0..=1e12),
    ("friction", 0.0..=rubble_physx::MAX_FRICTION as f64),
];
const MOST_MATERIALS: usize = 4096;

/// A building's name stands for nothing that can be removed or watched.
#[derive(Default)]
pub(super) struct Names(HashMap<String, Option<Target>>);

impl Names {
    pub(super) fn add(&mut self, name: String, target: Option<Target>, table: &Table<'_>) -> Read<()> {
        if self.0.contains_key(&name) {
            return Err(table.fault(format!("the name `{name}` is used twice")));
        }
        self.0.insert(name, target);
        Ok(())
    }

    /// Enters a table's `name`, if it has one.
    pub(super) fn claim(&mut self, table: &Table<'_>, target: Option<Target>) -> Read<Option<String>> {
        let Some(field) = table.get("name") else { return Ok(None) };
        self.add(field.text()?.to_owned(), target, table)?;
        Ok(Some(field.text()?.to_owned()))
    }

    pub(super) fn find(&self, field: &Field<'_>) -> Read<Target> {
        let name = field.text()?;
        match self.0.get(name) {
            Some(Some(target)) => Ok(*target),
            Some(None) => Err(field.fault(format!("`{name}` is a building: name one of its members"))),
            None => {
                let hint = suggestion(name, self.0.keys().map(String::as_str)).unwrap_or_default();
                Err(field.fault(format!("nothing is named `{name}`{hint}")))
            }
        }
    }
}

pub(super) struct Materials(pub(super) Vec<(String, Material)>);

impl Materials {
    /// The presets, and the scene's own. One with a preset's name changes it; any other starts as concrete.
    pub(super) fn read(scene: &Table<'_>) -> Read<Self> {
        let mut all = Self(Material::PRESETS.map(|(name, material)| (name.to_owned(), material)).into());
        let Some(field) = scene.get("material") else { return Ok(all) };
        for (name, field) in field.any_table()?.fields() {
            let table = Table { what: "material", ..field.any_table()? }.only(&[&PROPERTIES.map(|(key, _)| key)])?;
            let index = all.position(name).unwrap_or(all.0.len());
            if index == MOST_MATERIALS {
                return Err(table.fault(format!("the scene is past the limit of {MOST_MATERIALS} materials")));
            } else if index == all.0.len() {
                all.0.push((name.to_owned(), Material { index: index as u16, ..Material::CONCRETE }));
            }
            let Material { density_kg_m3, young_pa, compressive_pa, tensile_pa, shear_pa, friction, .. } =
                &mut all.0[index].1;
            for (value, (key, range)) in
                [density_kg_m3, young_pa, compressive_pa, tensile_pa, shear_pa, friction].into_iter().zip(PROPERTIES)
            {
                *value = table.real(key, &range)?.map_or(*value, |real| real as f32);
            }
        }
        Ok(all)
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|(known, _)| known.to_lowercase() == name.trim().to_lowercase())
    }

    /// The material that a table names under `key`, or else the preset `default`.
    pub(super) fn under(&self, table: &Table<'_>, key: &'static str, default: &str) -> Read<Material> {
        let field = table.get(key);
        let name = field.map_or(Ok(default), |field| field.text())?;
        self.position(name).map(|index| self.0[index].1).ok_or_else(|| {
            let known = || self.0.iter().map(|(name, _)| name.as_str());
            let hint = suggestion(name, known())
                .unwrap_or_else(|| format!("; there are {}", known().collect::<Vec<_>>().join(", ")));
            let cause = format!("unknown material `{name}`{hint}");
            field.map_or(table.fault(cause.clone()), |field| field.fault(cause))
        })
    }

    pub(super) fn of(&self, table: &Table<'_>) -> Read<Material> {
        self.under(table, "material", "concrete")
    }
}
