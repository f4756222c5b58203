//! The names that a scene gives to things.

use std::collections::HashMap;

use super::fields::{Field, Read, Table};
use crate::limits;
use crate::names::suggestion;

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Target {
    Building,
    Member,
    /// With the step in which it appears.
    Piece(u64),
    Fixture,
    Terrain,
}

#[derive(Default)]
pub(super) struct Names(HashMap<String, Target>);

impl Names {
    pub(super) fn add(&mut self, name: String, target: Target, table: &Table<'_>) -> Read<()> {
        if self.0.contains_key(&name) {
            return Err(table.fault(format!("the name `{name}` is used twice")));
        }
        self.0.insert(name, target);
        Ok(())
    }

    /// Enters a table's `name`, if it has one.
    pub(super) fn claim(&mut self, table: &Table<'_>, target: Target) -> Read<Option<String>> {
        let Some(field) = table.get("name") else { return Ok(None) };
        limits::check_name(field.text()?).map_err(|cause| field.fault(cause))?;
        self.add(field.text()?.to_owned(), target, table)?;
        Ok(Some(field.text()?.to_owned()))
    }

    pub(super) fn find(&self, field: &Field<'_>) -> Read<Target> {
        let name = field.text()?;
        match self.0.get(name) {
            Some(Target::Building) => Err(field.fault(format!("`{name}` is a building: name one of its members"))),
            Some(Target::Terrain) => {
                Err(field.fault(format!("`{name}` is terrain, which a scene cannot remove, watch or join")))
            }
            Some(target) => Ok(*target),
            None => {
                let hint = suggestion(name, self.0.keys().map(String::as_str)).unwrap_or_default();
                Err(field.fault(format!("nothing is named `{name}`{hint}")))
            }
        }
    }
}
