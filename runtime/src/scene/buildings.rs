//! Reads a scene's buildings.

use glam::{UVec2, Vec2};

use super::fields::{Field, Read, Table};
use super::names::Target;
use super::read::{BOX, Reader, rotation};
use crate::limits::{self, BAY_M, DESIGN_UTILIZATION, POSITION_M, SHARE, STOREY_M, WALL_M};
use crate::spec::{Building, FrameSpec, Input};

const BUILDING: &[&str] =
    &["name", "origin", "rotation_deg", "design_utilization", "breakable", "material", "frame", "model", "member"];
const FRAME: &[&str] =
    &["bays", "bay_m", "storeys", "storey_m", "slab_panels", "walls", "wall_height_m", "wall_material", "gas_lines"];

impl Reader<'_> {
    pub(super) fn buildings(&mut self, top: &Table<'_>) -> Read<()> {
        let mut members = 0;
        for (index, table) in top.tables("building", &[BUILDING])?.iter().enumerate() {
            let own = self.names.claim(table, Target::Building)?;
            let name = own.clone().unwrap_or_else(|| format!("building{index}"));
            if own.is_none() {
                self.names.add(name.clone(), Target::Building, table)?;
            }
            let mut building = Building {
                name: Some(name.clone()),
                origin: table.vector("origin", &POSITION_M)?,
                rotation: rotation(table)?,
                design_utilization: table.real("design_utilization", &DESIGN_UTILIZATION)?.map(|share| share as f32),
                breakable: table.flag("breakable", true)?,
                material: self.material(table, "material")?,
                frame: table.get("frame").map(|frame| self.frame(&frame.table(&[FRAME])?)).transpose()?,
                ..Building::new()
            };
            if let Some(model) = table.get("model") {
                let file = model.text()?;
                building.nodes = (self.models)(file).map_err(|cause| model.fault(format!("{file}: {cause}")))?;
            }
            members += building.member_count();
            limits::check_count("members", members, limits::MEMBERS).map_err(|cause| table.fault(cause))?;
            let generated = building.parts(&name, &self.materials).map_err(|cause| table.fault(cause))?;
            for name in generated.into_iter().filter_map(|part| part.name) {
                self.names.add(name, Target::Member, table)?;
            }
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
