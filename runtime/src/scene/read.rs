//! Reads the tables of a scene file.

use std::collections::HashMap;

use glam::{Quat, Vec2, Vec3};
use toml::de::DeTable;

use super::Scene;
use super::fields::{Fault, Read, Table};
use super::names::{Names, Target};
use crate::limits::{
    self, Checked, LUMP_M, MASS_KG, POSITION_M, REACH_M, REGION_M, SIZE_M, SPEED_M_S, TIME_S, VELOCITY_M_S,
};
use crate::spec::{Body, Building, Command, Explosive, Heap, Input, Materials};

/// The newest version of the scene format.
const FORMAT: u64 = 1;
pub(super) const BOX: &[&str] = &["name", "center", "size", "rotation_deg", "material"];
const SETTINGS: &[&str] = &["format", "seconds", "seed", "watch", "flat_ground"];
const TABLES: &[&str] = &[
    "building",
    "level",
    "piece",
    "heap",
    "charge",
    "blast",
    "damage",
    "projectile",
    "terrain",
    "obstacle",
    "mover",
    "character",
    "rope",
    "hinge",
    "fixed_joint",
    "remove",
    "material",
];
const HEAP: &[&str] = &["count", "piece_m", "center", "size", "at_s", "over_s", "material", "breakable", "overlap"];

/// Reads the model that a scene names.
pub(super) type Models<'a> = &'a dyn Fn(&str) -> Checked<Building>;

pub(super) struct Reader<'a> {
    pub(super) names: Names,
    pub(super) materials: Materials,
    pub(super) models: Models<'a>,
    /// The models that have been read, whose buildings share their meshes and textures.
    pub(super) known_models: HashMap<String, Building>,
    pub(super) notes: Vec<String>,
    /// How many fixtures it has so far, which is the index that the next will have.
    pub(super) fixtures: u32,
    inputs: Vec<(usize, Input)>,
    spins: Vec<(String, Vec3)>,
    line_ends: Vec<usize>,
}

pub(super) fn scene(text: &str, models: Models<'_>) -> Read<Scene> {
    let document = DeTable::parse(text).map_err(|error| syntax_fault(text, &error))?;
    let top = Table { what: "scene", offset: 0, entries: document.get_ref() };
    // The version comes first: a newer file's keys are not mistakes.
    let format = top.need("format")?;
    if let version @ 2.. = format.whole(1, u32::MAX.into())? {
        return Err(
            format.fault(format!("format {version} is newer than this release of Rubble, which reads format {FORMAT}"))
        );
    }
    let top = top.only(&[SETTINGS, TABLES])?;
    let seconds = top.need("seconds")?.real(&TIME_S)?;
    let seed = top.get("seed").map_or(Ok(0), |seed| seed.whole(0, u64::MAX))?;
    let line_ends = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let mut reader = Reader {
        names: Names::default(),
        materials: Materials::default(),
        models,
        known_models: HashMap::new(),
        notes: Vec::new(),
        fixtures: 0,
        spins: Vec::new(),
        inputs: Vec::new(),
        line_ends,
    };
    reader.own_materials(&top)?;
    let (has_terrain, has_valleys) = (reader.terrain(&top)?, reader.levels(&top)?);
    let flat_ground = top.flag("flat_ground", !has_terrain && !has_valleys)?;
    reader.buildings(&top)?;
    reader.fixtures(&top)?;
    reader.pieces(&top)?;
    reader.joints(&top)?;
    reader.references(&top)?;
    reader.explosives(&top)?;
    reader.weapons(&top)?;
    Ok(Scene {
        seconds,
        seed,
        flat_ground,
        inputs: reader.inputs,
        spins: reader.spins,
        notes: reader.notes,
        ..Scene::default()
    })
}

/// Names a letter that was pasted from a document, and that looks like the plain one which TOML wants.
fn syntax_fault(text: &str, error: &toml::de::Error) -> Fault {
    let offset = error.span().map_or(0, |span| span.start);
    let start = text.get(..offset).and_then(|before| before.rfind('\n')).map_or(0, |end| end + 1);
    let mut line = text[start..].chars().take_while(|&letter| letter != '\n' && letter != '#');
    let odd = line.find(|&letter| !letter.is_ascii() && (letter.is_whitespace() || "“”‘’−–\u{200b}".contains(letter)));
    let hint =
        odd.map(|letter| format!("; this line has U+{:04X} for a plain space, quote or minus", u32::from(letter)));
    Fault { offset, cause: error.message().to_owned() + &hint.unwrap_or_default() }
}

pub(super) fn rotation(table: &Table<'_>) -> Read<Quat> {
    let [x, y, z] = table.vector("rotation_deg", &(-36_000.0..=36_000.0))?.to_array().map(f32::to_radians);
    Ok(Quat::from_rotation_z(z) * Quat::from_rotation_y(y) * Quat::from_rotation_x(x))
}

pub(super) fn step(table: &Table<'_>, key: &'static str) -> Read<Option<u64>> {
    Ok(table.real(key, &TIME_S)?.map(|seconds| (seconds * 60.0).round() as u64))
}

pub(super) fn at(table: &Table<'_>) -> Read<u64> {
    step(table, "at_s").map(Option::unwrap_or_default)
}

impl Reader<'_> {
    pub(super) fn add(&mut self, table: &Table<'_>, input: Input) -> Read<()> {
        input.check().map_err(|cause| table.fault(cause))?;
        self.fixtures += u32::from(matches!(input, Input::Fixture(_)));
        self.inputs.push((1 + self.line_ends.partition_point(|&end| end < table.offset), input));
        Ok(())
    }

    /// A box, or a ball or a capsule, and its mass and velocity, if the table may have those.
    pub(super) fn body(&mut self, table: &Table<'_>, target: Target) -> Read<Body> {
        let center = table.need("center")?.reals(&POSITION_M)?;
        let shape =
            match (table.real("radius_m", &SIZE_M)?.map(|own| own as f32), table.get("size").or(table.get("height_m")))
            {
                (None, _) => Body::cuboid(table.need("size")?.reals(&SIZE_M)?),
                (Some(radius_m), None) => Body::capsule(radius_m, 2.0 * radius_m),
                (Some(radius_m), Some(height)) if table.get("size").is_none() => {
                    Body::capsule(radius_m, height.real(&SIZE_M)? as f32)
                }
                (Some(_), Some(size)) => {
                    return Err(size.fault("give either `size` or `radius_m`, and not both".to_owned()));
                }
            };
        let mut body = shape.at(center).rotated(rotation(table)?);
        body.material = self.material(table, "material")?;
        body.mass_kg = table.real("mass_kg", &MASS_KG)?;
        body.velocity = table.vector("velocity", &VELOCITY_M_S)?;
        body.name = self.names.claim(table, target)?;
        Ok(body)
    }

    fn pieces(&mut self, top: &Table<'_>) -> Read<()> {
        let tables =
            top.tables("piece", &[BOX, &["radius_m", "mass_kg", "velocity", "spin_rad_s", "at_s", "breakable"]])?;
        for table in &tables {
            let body = self.body(table, Target::Piece(at(table)?))?.breakable(table.flag("breakable", true)?);
            if let Some(spin) = table.get("spin_rad_s") {
                let (Some(name), 0) = (&body.name, at(table)?) else {
                    return Err(spin.fault(
                        "a piece with `spin_rad_s` needs a `name`, and must be there from the start".to_owned(),
                    ));
                };
                self.spins.push((name.clone(), spin.reals(&limits::SPIN_RAD_S)?.into()));
            }
            self.add(table, Input::Plan(at(table)?, Command::Piece(Box::new(body))))?;
        }
        let mut total = tables.len();
        for (index, table) in (0..).zip(top.tables("heap", &[HEAP])?) {
            let (count, lengths) = (table.need("count")?, table.need("piece_m")?);
            let heap = Heap {
                index,
                count: count.whole(0, limits::PIECES as u64)? as u32,
                piece_m: Vec2::from(lengths.reals(&LUMP_M)?),
                center: table.need("center")?.reals(&POSITION_M)?.into(),
                size: table.need("size")?.reals(&REGION_M)?.into(),
                over_s: table.real("over_s", &TIME_S)?.unwrap_or(0.0) as f32,
                material: self.material(&table, "material")?,
                breakable: table.flag("breakable", true)?,
                overlap: table.flag("overlap", false)?,
                steps: 0,
                arrived: 0,
                random: None,
            };
            total += heap.count as usize;
            limits::check_count("pieces", total, limits::PIECES)
                .map_err(|cause| count.fault(format!("with this `count`, {cause}")))?;
            let command = Command::Pour(Box::new(heap));
            command.check().map_err(|cause| lengths.fault(cause))?;
            self.add(&table, Input::Plan(at(&table)?, command))?;
        }
        Ok(())
    }

    fn explosives(&mut self, top: &Table<'_>) -> Read<()> {
        for (key, command) in [("charge", Command::Charge as fn(_) -> _), ("blast", Command::Blast)] {
            for table in top.tables(key, &[&["at_s", "center", "reach_m", "speed_m_s"]])? {
                let explosive = Explosive {
                    center: table.need("center")?.reals(&POSITION_M)?.into(),
                    reach_m: table.need("reach_m")?.real(&REACH_M)? as f32,
                    speed_m_s: table.real("speed_m_s", &SPEED_M_S)?.unwrap_or(20.0) as f32,
                };
                self.add(&table, Input::Plan(at(&table)?, command(explosive)))?;
            }
        }
        Ok(())
    }

    /// Reads what refers to things by name.
    fn references(&mut self, top: &Table<'_>) -> Read<()> {
        for table in top.tables("remove", &[&["at_s", "name"]])? {
            let (name, step) = (table.need("name")?, at(&table)?);
            if matches!(self.names.find(&name)?, Target::Piece(appears) if appears > step) {
                return Err(name.fault(format!("`{}` is removed before it appears", name.text()?)));
            }
            self.add(&table, Input::Plan(step, Command::Remove(name.text()?.to_owned())))?;
        }
        for name in top.get("watch").map_or(Ok(Vec::new()), |watch| watch.list())? {
            match self.names.find(&name)? {
                Target::Member => self.add(top, Input::Watch(name.text()?.to_owned()))?,
                Target::Piece(_) => {}
                _ => {
                    let cause = format!("`{}` is not a member or a piece, so it cannot be watched", name.text()?);
                    return Err(name.fault(cause));
                }
            }
        }
        Ok(())
    }
}
