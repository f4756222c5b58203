//! Reads a scene's buildings.

use glam::{UVec2, Vec2};

use super::fields::{Field, Read, Table};
use super::level::Level;
use super::names::Target;
use super::read::{BOX, Reader, rotation};
use crate::limits::{self, BAY_M, DESIGN_UTILIZATION, HOLLOW_M, POSITION_M, SCALE, SHARE, STOREY_M, WALL_M};
use crate::prepare::member_names;
use crate::spec::{Building, FixtureSpec, FrameSpec, Input, prefixed};

/// The keys that a level has too.
const MODEL: &[&str] =
    &["origin", "design_utilization", "breakable", "material", "model", "materials", "scale", "hollow_m", "reinforce"];
const BUILDING: &[&str] = &["name", "rotation_deg", "frame", "node", "member"];
const FRAME: &[&str] =
    &["bays", "bay_m", "storeys", "storey_m", "slab_panels", "walls", "wall_height_m", "wall_material", "gas_lines"];

impl Reader<'_> {
    /// A building with the model that a table names, if any, and the settings that a level has too.
    fn modelled(&mut self, table: &Table<'_>) -> Read<Building> {
        let read = |model: Field<'_>| {
            let file = model.text()?;
            if !self.known_models.contains_key(file) {
                let read = (self.models)(file).map_err(|cause| model.fault(prefixed(file, &cause)))?;
                self.known_models.insert(file.to_owned(), read);
            }
            Ok(self.known_models[file].clone())
        };
        let mut building = table.get("model").map(read).transpose()?.unwrap_or_default();
        building.origin = table.vector("origin", &POSITION_M)?;
        let design_utilization = table.real("design_utilization", &DESIGN_UTILIZATION)?.map(|share| share as f32);
        building.design_utilization = design_utilization.or(building.design_utilization);
        building.breakable = table.flag("breakable", building.breakable)?;
        building.reinforce = table.flag("reinforce", building.reinforce)?;
        building.material = self.material(table, "material")?.or(building.material);
        building.import.scale = table.real("scale", &SCALE)?.map(|scale| scale as f32);
        building.import.hollow_m = table.real("hollow_m", &HOLLOW_M)?.map(|wall_m| wall_m as f32);
        for (name, ours) in
            table.get("materials").map(|field| field.any_table()).transpose()?.iter().flat_map(Table::fields)
        {
            self.materials.named(Some(ours.text()?)).map_err(|cause| ours.fault(cause))?;
            building = building.map_material(name, ours.text()?);
        }
        Ok(building)
    }

    /// Enters the names of the members of a checked building's frame and model.
    fn name_members(&mut self, building: &Building, table: &Table<'_>) -> Read<()> {
        let names = member_names(building).map_err(|cause| table.fault(cause))?;
        names
            .within(building.name.as_deref().unwrap_or_default())
            .try_for_each(|name| self.names.add(name, Target::Member, table))
    }

    /// Says whether the ground of any goes below the flat ground.
    pub(super) fn levels(&mut self, top: &Table<'_>) -> Read<bool> {
        let mut has_valleys = false;
        for table in top.tables("level", &[MODEL])? {
            let (model, settings) = (table.need("model")?, self.modelled(&table)?);
            let level = Level::of(&settings, model.text()?, &self.materials);
            let level = level.map_err(|cause| model.fault(prefixed(model.text().unwrap_or_default(), &cause)))?;
            for input in level.inputs {
                let (name, target) = match &input {
                    Input::Building(building) => {
                        self.name_members(building, &table).map(|()| (&building.name, Target::Building))?
                    }
                    Input::Fixture(FixtureSpec::Terrain(terrain)) => (&terrain.name, Target::Terrain),
                    Input::Prop(body) => (&body.name, Target::Piece(0)),
                    _ => (&None, Target::Fixture),
                };
                name.iter().try_for_each(|name| self.names.add(name.clone(), target, &table))?;
                self.add(&table, input)?;
            }
            self.notes.extend(level.notes);
            has_valleys |= level.has_valleys;
        }
        Ok(has_valleys)
    }

    pub(super) fn buildings(&mut self, top: &Table<'_>) -> Read<()> {
        let mut members = 0;
        for (index, table) in top.tables("building", &[BUILDING, MODEL])?.iter().enumerate() {
            let own = self.names.claim(table, Target::Building)?;
            let name = own.clone().unwrap_or_else(|| format!("building{index}"));
            if own.is_none() {
                self.names.add(name.clone(), Target::Building, table)?;
            }
            let mut building = self.modelled(table)?.named(name).rotated(rotation(table)?);
            building.frame =
                table.get("frame").map(|frame| self.frame(&frame.table(&[FRAME])?)).transpose()?.or(building.frame);
            building.import.node = table.get("node").map(|node| node.text().map(str::to_owned)).transpose()?;
            if building.model.is_some() || building.frame.is_some() {
                let file = table.get("model").and_then(|model| model.text().ok());
                let blame = |cause: String| table.fault(file.map(|file| prefixed(file, &cause)).unwrap_or(cause));
                building = building.cooked(&self.materials, &mut |_| {}).map_err(blame)?;
            }
            members += building.member_count();
            limits::check_count("members", members, limits::MEMBERS).map_err(|cause| table.fault(cause))?;
            self.name_members(&building, table)?;
            for table in table.tables("member", &[BOX, &["gas_line"]])? {
                let mut member = self.body(&table, Target::Member)?;
                member.gas_line = table.flag("gas_line", false)?;
                building.members.push(member);
                members += 1;
            }
            self.add(table, Input::Building(Box::new(building)))?;
        }
        Ok(())
    }

    fn frame(&self, table: &Table<'_>) -> Read<FrameSpec> {
        let counts = |field: Field<'_>, most: u32| {
            field.array(|item| item.whole(1, most.into()).map(|count| count as u32)).map(UVec2::from)
        };
        let walls = (
            self.material(table, "wall_material")?.unwrap_or_else(|| "brick".to_owned()),
            table.real("wall_height_m", &WALL_M)?.unwrap_or(*WALL_M.end()) as f32,
        );
        let frame = FrameSpec {
            bays: counts(table.need("bays")?, limits::BAYS)?,
            bay_m: Vec2::from(table.need("bay_m")?.reals(&BAY_M)?),
            storeys: table.need("storeys")?.whole(1, limits::BAYS.into())? as u32,
            storey_m: table.need("storey_m")?.real(&STOREY_M)? as f32,
            panels: table.get("slab_panels").map_or(Ok(UVec2::ONE), |panels| counts(panels, limits::PANELS))?,
            walls: table.flag("walls", false)?.then_some(walls),
            gas_lines: table.real("gas_lines", &SHARE)?.unwrap_or(0.0) as f32,
        };
        frame.check().map(|()| frame).map_err(|cause| table.fault(cause))
    }
}
