//! Reads the tables of a scene file.

use glam::{Quat, Vec2, Vec3};
use rubble_physx::Pose;
use rubble_sim::geometry::Cuboid;
use toml::de::DeTable;

use super::fields::{Fault, Read, Table};
use super::names::{Materials, Names};
use super::{FixtureSpec, Heap, PieceSpec, Scene, Target};
use crate::Cause;
use crate::entities::{Drive, Explosive};
use crate::limits::{self, LUMP_M, MASS_KG, POSITION_M, REACH_M, REGION_M, SIZE_M, SPEED_M_S, TIME_S, VELOCITY_M_S};

/// The newest version of the scene format.
const FORMAT: u64 = 1;
pub(super) const BOX: &[&str] = &["name", "center", "size", "rotation_deg", "material"];
const TOP: &[&str] = &[
    "format", "seconds", "seed", "watch", "building", "piece", "heap", "charge", "blast", "obstacle", "mover",
    "remove", "material",
];

pub(super) struct Reader {
    pub(super) scene: Scene,
    pub(super) names: Names,
    pub(super) materials: Materials,
}

pub(super) fn scene(text: &str) -> Read<Scene> {
    let document = DeTable::parse(text).map_err(|error| Fault {
        offset: error.span().map_or(0, |span| span.start),
        cause: error.message().to_owned(),
    })?;
    let top = Table { what: "scene", offset: 0, entries: document.get_ref() };
    // The version comes first: a newer file's keys are not mistakes.
    let format = top.need("format")?;
    if let version @ 2.. = format.whole(1, u32::MAX.into())? {
        return Err(
            format.fault(format!("format {version} is newer than this release of Rubble, which reads format {FORMAT}"))
        );
    }
    let top = top.only(&[TOP])?;
    let scene = Scene {
        seconds: top.need("seconds")?.real(&TIME_S)?,
        seed: top.get("seed").map_or(Ok(0), |seed| seed.whole(0, u64::MAX))?,
        ..Scene::default()
    };
    let mut reader = Reader { scene, names: Names::default(), materials: Materials::read(&top)? };
    reader.buildings(&top)?;
    reader.pieces(&top)?;
    reader.fixtures(&top)?;
    reader.explosives(&top)?;
    reader.references(&top)?;
    Ok(Scene { material_names: reader.materials.0.into_iter().map(|(name, _)| name).collect(), ..reader.scene })
}

pub(super) fn cuboid(table: &Table<'_>) -> Read<Cuboid> {
    let [x, y, z] = table.vector("rotation_deg", &(-36_000.0..=36_000.0))?.to_array().map(f32::to_radians);
    let rotation = Quat::from_rotation_z(z) * Quat::from_rotation_y(y) * Quat::from_rotation_x(x);
    let position = table.need("center")?.reals(&POSITION_M)?.into();
    Ok(Cuboid { pose: Pose { position, rotation }, half: Vec3::from(table.need("size")?.reals(&SIZE_M)?) / 2.0 })
}

fn step(table: &Table<'_>, key: &'static str) -> Read<Option<u64>> {
    Ok(table.real(key, &TIME_S)?.map(|seconds| (seconds * 60.0).round() as u64))
}

fn at(table: &Table<'_>) -> Read<u64> {
    step(table, "at_s").map(Option::unwrap_or_default)
}

impl Reader {
    fn pieces(&mut self, top: &Table<'_>) -> Read<()> {
        for table in top.tables("piece", &[BOX, &["mass_kg", "velocity", "at_s", "breakable"]])? {
            let (shape, material) = (cuboid(&table)?, self.materials.of(&table)?);
            let piece = PieceSpec {
                shape,
                material,
                kg: table.real("mass_kg", &MASS_KG)?.unwrap_or(shape.volume() * f64::from(material.density_kg_m3)),
                velocity: table.vector("velocity", &VELOCITY_M_S)?,
                breakable: table.flag("breakable", true)?,
            };
            let name = self.names.claim(&table, Some(Target::Piece(self.scene.pieces.len())))?;
            self.scene.pieces.push((at(&table)?, name, piece));
        }
        let mut total = self.scene.pieces.len();
        for table in top.tables(
            "heap",
            &[&["count", "piece_m", "center", "size", "at_s", "over_s", "material", "breakable", "overlap"]],
        )? {
            let (count, lengths) = (table.need("count")?, table.need("piece_m")?);
            let heap = Heap {
                count: count.whole(0, limits::PIECES as u64)? as u32,
                piece_m: Vec2::from(lengths.reals(&LUMP_M)?),
                region: Cuboid::upright(
                    table.need("center")?.reals(&POSITION_M)?.into(),
                    table.need("size")?.reals(&REGION_M)?.into(),
                ),
                step: at(&table)?,
                over_s: table.real("over_s", &TIME_S)?.unwrap_or(0.0) as f32,
                material: self.materials.of(&table)?,
                breakable: table.flag("breakable", true)?,
                overlap: table.flag("overlap", false)?,
            };
            total += heap.count as usize;
            if total > limits::PIECES {
                return Err(
                    count.fault(format!("this `count` takes the scene past the limit of {} pieces", limits::PIECES))
                );
            }
            if heap.piece_m.x > heap.piece_m.y {
                return Err(lengths.fault("`piece_m` must be [min, max], the smaller first".to_owned()));
            }
            self.scene.heaps.push(heap);
        }
        Ok(())
    }

    fn fixtures(&mut self, top: &Table<'_>) -> Read<()> {
        let obstacles = top.tables("obstacle", &[BOX])?.into_iter().map(|table| (table, false));
        let movers =
            top.tables("mover", &[BOX, &["velocity", "at_s", "until_s"]])?.into_iter().map(|table| (table, true));
        for (table, moves) in obstacles.chain(movers) {
            let steps = at(&table)?..step(&table, "until_s")?.unwrap_or(u64::MAX);
            if steps.end < steps.start {
                return Err(table.fault("a mover's `until_s` must not come before its `at_s`".to_owned()));
            }
            let drive = moves.then_some(Drive { velocity: table.vector("velocity", &VELOCITY_M_S)?, steps });
            self.names.claim(&table, Some(Target::Fixture(self.scene.fixtures.len() as u32)))?;
            self.scene.fixtures.push(FixtureSpec {
                shape: cuboid(&table)?,
                material: self.materials.of(&table)?,
                drive,
            });
        }
        Ok(())
    }

    fn explosives(&mut self, top: &Table<'_>) -> Read<()> {
        for (key, cause) in [("charge", Cause::Charge), ("blast", Cause::Blast)] {
            for table in top.tables(key, &[&["at_s", "center", "reach_m", "speed_m_s"]])? {
                let explosive = Explosive {
                    cause,
                    center: table.need("center")?.reals(&POSITION_M)?.into(),
                    reach_m: table.need("reach_m")?.real(&REACH_M)? as f32,
                    speed_m_s: table.real("speed_m_s", &SPEED_M_S)?.unwrap_or(20.0) as f32,
                };
                self.scene.explosives.push((at(&table)?, explosive));
            }
        }
        Ok(())
    }

    /// Reads what refers to things by name.
    fn references(&mut self, top: &Table<'_>) -> Read<()> {
        for table in top.tables("remove", &[&["at_s", "name"]])? {
            let (name, step) = (table.need("name")?, at(&table)?);
            let target = self.names.find(&name)?;
            if matches!(target, Target::Piece(index) if self.scene.pieces[index].0 > step) {
                return Err(name.fault(format!("`{}` is removed before it appears", name.text()?)));
            }
            self.scene.removals.push((step, target));
        }
        for name in top.get("watch").map_or(Ok(Vec::new()), |watch| watch.list())? {
            match self.names.find(&name)? {
                Target::Member(id) => self.scene.named_members.push((name.text()?.to_owned(), id)),
                Target::Piece(_) => {}
                Target::Fixture(_) => {
                    return Err(
                        name.fault(format!("`{}` is not a member or a piece, so it cannot be watched", name.text()?))
                    );
                }
            }
        }
        Ok(())
    }
}
