//! Reads a scene's buildings.

use glam::{UVec2, Vec2};
use rubble_sim::MemberId;
use rubble_sim::structure::{Frame, Role, Walls};

use super::fields::{Field, Read, Table};
use super::read::{BOX, Reader, cuboid};
use super::{BuildingSpec, MemberSpec, Target};
use crate::limits::{self, POSITION_M};

const FRAME: &[&str] =
    &["bays", "bay_m", "storeys", "storey_m", "slab_panels", "walls", "wall_height_m", "wall_material", "gas_lines"];

impl Reader {
    pub(super) fn buildings(&mut self, top: &Table<'_>) -> Read<()> {
        let mut room = limits::MEMBERS;
        for (index, table) in (0..)
            .zip(top.tables("building", &[&["name", "origin", "design_utilization", "breakable", "frame", "member"]])?)
        {
            let name = self.names.claim(&table, None)?;
            if name.is_none() {
                self.names.add(format!("building{index}"), None, &table)?;
            }
            let mut building = BuildingSpec {
                name: name.unwrap_or_else(|| format!("building{index}")),
                origin: table.vector("origin", &POSITION_M)?,
                design_utilization: table.real("design_utilization", &(0.001..=10.0))?.map(|share| share as f32),
                breakable: table.flag("breakable", true)?,
                members: Vec::new(),
            };
            if let Some(frame) = table.get("frame") {
                self.frame(&frame.table(&[FRAME])?, index, room, &mut building)?;
            }
            for table in table.tables("member", &[BOX, &["gas_line"]])? {
                let id = MemberId { building: index, index: building.members.len() as u32 };
                self.scene
                    .named_members
                    .extend(self.names.claim(&table, Some(Target::Member(id)))?.map(|name| (name, id)));
                let gas_share = f32::from(table.flag("gas_line", false)?);
                building.members.push(MemberSpec {
                    shape: cuboid(&table)?,
                    material: self.materials.of(&table)?,
                    gas_share,
                });
            }
            if building.members.is_empty() {
                return Err(table.fault("a building needs a `frame` or at least one `member`".to_owned()));
            }
            let too_many =
                || table.fault(format!("this building takes the scene past the limit of {} members", limits::MEMBERS));
            room = room.checked_sub(building.members.len()).ok_or_else(too_many)?;
            self.scene.buildings.push(building);
        }
        Ok(())
    }

    /// Generates a frame's members, if there is `room` for so many.
    fn frame(&mut self, table: &Table<'_>, index: u32, room: usize, building: &mut BuildingSpec) -> Read<()> {
        let counts = |field: Field<'_>, most: u64| {
            field.array(|item| item.whole(1, most).map(|count| count as u32)).map(UVec2::from)
        };
        let walls = Walls {
            height_m: table.real("wall_height_m", &(0.1..=100.0))?.unwrap_or(100.0) as f32,
            material: self.materials.under(table, "wall_material", "brick")?,
        };
        let frame = Frame {
            bays: counts(table.need("bays")?, 1000)?,
            bay_m: Vec2::from(table.need("bay_m")?.reals(&(1.0..=50.0))?),
            storeys: table.need("storeys")?.whole(1, 1000)? as u32,
            storey_m: table.need("storey_m")?.real(&(1.0..=30.0))? as f32,
            panels: table.get("slab_panels").map_or(Ok(UVec2::ONE), |panels| counts(panels, 8))?,
            walls: table.flag("walls", false)?.then_some(walls),
        };
        if frame.member_count() > room as f64 {
            let count = frame.member_count();
            return Err(table
                .fault(format!("this frame's {count} members take the scene past the limit of {}", limits::MEMBERS)));
        }
        let far_corner = (frame.bays.as_vec2() * frame.bay_m).extend(frame.storeys as f32 * frame.storey_m);
        limits::check_vector("frame", far_corner, &POSITION_M)
            .map_err(|cause| table.fault(format!("the extent of this {cause}")))?;

        let gas_lines = table.real("gas_lines", &(0.0..=1.0))?.unwrap_or(0.0) as f32;
        for part in frame.parts() {
            let id = MemberId { building: index, index: building.members.len() as u32 };
            self.names.add(part.name(&building.name), Some(Target::Member(id)), table)?;
            let gas_share = if matches!(part.role, Role::BeamX | Role::BeamZ) { gas_lines } else { 0.0 };
            building.members.push(MemberSpec { shape: part.shape, material: part.material, gas_share });
        }
        Ok(())
    }
}
