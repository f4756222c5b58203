//! Reads a scene's materials.

use rubble_sim::Settings;

use super::fields::{Read, Table};
use super::read::Reader;
use crate::spec::{Input, Material};

impl Reader<'_> {
    /// One with a preset's name changes it; any other starts as concrete.
    pub(super) fn own_materials(&mut self, top: &Table<'_>) -> Read<()> {
        let Some(field) = top.get("material") else { return Ok(()) };
        for (name, field) in field.any_table()?.fields() {
            let mut material = self.materials.named(Some(name)).unwrap_or(rubble_sim::Material::CONCRETE);
            let keys: Vec<_> = material.numbers().into_iter().map(|(key, _)| key).collect();
            let table = Table { what: "material", ..field.any_table()? }.only(&[&keys])?;
            for (key, field) in table.fields() {
                material.set_number(key, field.real(&(f32::MIN.into()..=f32::MAX.into()))?);
                material.check().map_err(|cause| field.fault(cause))?;
            }
            self.materials.define(name, Material::of(&material)).map_err(|cause| table.fault(cause))?;
            self.add(&table, Input::Material(name.to_owned(), Material::of(&material)))?;
        }
        Ok(())
    }

    /// The known material that a table names under `key`, if it has that key.
    pub(super) fn material(&self, table: &Table<'_>, key: &'static str) -> Read<Option<String>> {
        let Some(field) = table.get(key) else { return Ok(None) };
        self.materials.named(Some(field.text()?)).map_err(|cause| field.fault(cause))?;
        Ok(Some(field.text()?.to_owned()))
    }
}
