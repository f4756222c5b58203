//! Reads a scene's terrain, obstacles, movers and characters.

use glam::Vec3;
use rubble_sim::ShapeKey;

use super::fields::{Field, Read, Table};
use super::names::Target;
use super::read::{BOX, Reader, at, step};
use crate::limits::{CELL_M, POSITION_M, SLOPE_DEG, STEP_M, STRENGTH};
use crate::spec::{Course, FixtureSpec, Input, Terrain};
use crate::{Gait, Layers, ObjectId};

const TERRAIN: &[&str] = &["name", "origin", "material", "heights", "cell_m", "vertices", "triangles"];

const MOVER: &[&str] = &["velocity", "at_s", "until_s", "mass_kg", "strength_n", "layers"];
const CHARACTER: &[&str] = &["name", "center", "radius_m", "height_m", "step_m", "slope_deg", "ignored_layers"];

/// A list of the numbers of layers.
fn layers(table: &Table<'_>, key: &'static str) -> Read<Option<Layers>> {
    let bits = |list: Field<'_>| list.list()?.iter().try_fold(0, |bits, layer| Ok(bits | 1 << layer.whole(0, 31)?));
    table.get(key).map(|list| bits(list).map(Layers)).transpose()
}

fn heightfield(heights: Field<'_>, table: &Table<'_>) -> Read<Terrain> {
    let (mut all, mut columns) = (Vec::new(), None);
    for row in heights.list()? {
        let items = row.list()?;
        let wanted = *columns.get_or_insert(items.len());
        if items.len() != wanted {
            return Err(row.fault(format!("this row of `heights` has {}, and the first has {wanted}", items.len())));
        }
        items.iter().try_for_each(|item| item.real(&POSITION_M).map(|height| all.push(height as f32)))?;
    }
    Ok(Terrain::heightfield(columns.unwrap_or(0), all, table.need("cell_m")?.reals(&CELL_M)?))
}

fn mesh(vertices: Field<'_>, table: &Table<'_>) -> Read<Terrain> {
    let vertex = |field: &Field<'_>| field.reals(&POSITION_M).map(Vec3::from);
    let triangle = |field: &Field<'_>| field.array(|corner| corner.whole(0, u32::MAX.into()).map(|index| index as u32));
    Ok(Terrain::mesh(
        vertices.list()?.iter().map(vertex).collect::<Read<Vec<_>>>()?,
        table.need("triangles")?.list()?.iter().map(triangle).collect::<Read<Vec<_>>>()?,
    ))
}

impl Reader<'_> {
    /// Says whether there is any.
    pub(super) fn terrain(&mut self, top: &Table<'_>) -> Read<bool> {
        let tables = top.tables("terrain", &[TERRAIN])?;
        for table in &tables {
            let mut terrain = match (table.get("heights"), table.get("vertices")) {
                (Some(heights), None) => heightfield(heights, table),
                (None, Some(vertices)) => mesh(vertices, table),
                _ => Err(table.fault("a terrain needs either `heights` or `vertices`".to_owned())),
            }?;
            terrain.position = table.vector("origin", &POSITION_M)?;
            terrain.material = self.material(table, "material")?;
            terrain.name = self.names.claim(table, Target::Terrain)?;
            self.add(table, Input::Fixture(FixtureSpec::Terrain(terrain)))?;
        }
        Ok(!tables.is_empty())
    }

    pub(super) fn fixtures(&mut self, top: &Table<'_>) -> Read<()> {
        for table in top.tables("obstacle", &[BOX, &["layers"]])? {
            let body = self.body(&table, Target::Fixture)?;
            self.fixture(&table, FixtureSpec::Obstacle(body))?;
        }
        for table in top.tables("mover", &[BOX, MOVER])? {
            self.mover(&table)?;
        }
        for table in top.tables("character", &[CHARACTER, MOVER])? {
            table.need("radius_m").and(table.need("height_m"))?;
            let (id, mut gait) = (self.mover(&table)?, Gait::default());
            gait.step_m = table.real("step_m", &STEP_M)?.map_or(gait.step_m, |own| own as f32);
            gait.slope_deg = table.real("slope_deg", &SLOPE_DEG)?.map_or(gait.slope_deg, |own| own as f32);
            gait.layers = layers(&table, "ignored_layers")?.map_or(gait.layers, |ignored| !ignored);
            self.add(&table, Input::Gait(id, gait))?;
        }
        Ok(())
    }

    /// Returns the id that it will have.
    fn fixture(&mut self, table: &Table<'_>, spec: FixtureSpec) -> Read<ObjectId> {
        let id = ObjectId::of(ShapeKey::Fixture(self.fixtures));
        self.add(table, Input::Fixture(spec))?;
        layers(table, "layers")?.into_iter().try_for_each(|layers| self.add(table, Input::Layers(id, layers)))?;
        Ok(id)
    }

    fn mover(&mut self, table: &Table<'_>) -> Read<ObjectId> {
        let course = Course { from: at(table)?, until: step(table, "until_s")?.unwrap_or(u64::MAX) };
        if course.until < course.from {
            return Err(table.fault("a mover's `until_s` must not come before its `at_s`".to_owned()));
        }
        let body = self.body(table, Target::Fixture)?;
        let id = self.fixture(table, FixtureSpec::Mover(body, course))?;
        if let Some(strength_n) = table.real("strength_n", &STRENGTH)? {
            self.add(table, Input::Strength(id, strength_n as f32))?;
        }
        Ok(id)
    }
}
