//! Makes buildings, terrain and props of a level's file.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use glam::Vec3;
use rubble_import::{Cooked, Model};
use rubble_sim::geometry::Polytope;

use super::{Scene, SceneError, SceneOptions};
use crate::error::guarded;
use crate::limits::{Checked, MASS_KG};
use crate::spec::{FixtureSpec, Import, Input, Materials, Source};
use crate::{Body, Building, Terrain};

/// How long a model is run for when nothing is to happen to it.
const STANDING_S: f64 = 5.0;
/// What is this near to the flat ground is on it.
const LEVEL_M: f32 = 0.02;

#[derive(Default)]
pub(super) struct Level {
    pub(super) inputs: Vec<Input>,
    pub(super) notes: Vec<String>,
    /// Whether its terrain goes below the flat ground.
    pub(super) has_valleys: bool,
    names: HashSet<String>,
}

fn corners(cooked: &Cooked) -> impl Iterator<Item = Vec3> {
    cooked.nodes.iter().flat_map(|node| &node.members).flat_map(|member| member.vertices.iter().copied())
}

impl Level {
    /// All that is in the model of a building whose `settings` each of its buildings takes.
    pub(super) fn of(settings: &Building, file: &str, materials: &Materials) -> Checked<Self> {
        settings.check()?;
        let (mut level, stem) = (Self::default(), Path::new(file).file_stem().unwrap_or_default().to_string_lossy());
        let Some(Source::Meshes(model)) = &settings.model else {
            let name = level.name(settings.name.as_deref().unwrap_or(&stem));
            return Ok(Self { inputs: vec![Input::Building(Box::new(settings.clone().named(name)))], ..level });
        };
        let (layout, mut faults) = (model.level(settings.import.scale.unwrap_or(1.0))?, Vec::new());
        layout.ground.iter().for_each(|&node| level.add_terrain(model, node, settings));
        let is_alone = layout.buildings.len() == 1 && layout.ground.is_empty();
        for (group, is_prop) in
            layout.buildings.iter().map(|group| (group, false)).chain(layout.props.iter().map(|group| (group, true)))
        {
            let name = level.name(group.name.as_deref().filter(|_| is_prop || !is_alone).unwrap_or(&stem));
            match settings.cook_nodes(model, &group.nodes, materials, &mut |_| {}) {
                Ok(cooked) if is_prop => level.add_prop(name, &cooked, settings, materials)?,
                Ok(cooked) => level.inputs.push(Input::Building(Box::new(settings.with_cooked(cooked).named(name)))),
                Err(cause) if is_prop => {
                    level.notes.push(format!("`{name}` is left out: {}", cause.lines().next().unwrap_or_default()))
                }
                Err(cause) => faults.push(cause),
            }
        }
        faults.extend((faults.is_empty() && level.inputs.is_empty()).then(|| "nothing in it has a shape".to_owned()));
        if faults.is_empty() { Ok(level) } else { Err(faults.join("\n")) }
    }

    /// A name that nothing else in the level has.
    fn name(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while name.is_empty() || !self.names.insert(name.clone()) {
            name = format!("{name}#{}", self.names.len());
        }
        name
    }

    fn add_terrain(&mut self, model: &Model, node: usize, settings: &Building) {
        let (mut vertices, mut known) = (Vec::new(), HashMap::new());
        let mut index = |corner: Vec3| {
            *known.entry(corner.to_array().map(f32::to_bits)).or_insert_with(|| {
                vertices.push(corner);
                vertices.len() as u32 - 1
            })
        };
        let triangles =
            model.triangles(node, settings.import.scale.unwrap_or(1.0)).map(|corners| corners.map(&mut index));
        let (triangles, name): (Vec<_>, _) = (triangles.collect(), self.name(&model.nodes[node].name));
        self.has_valleys |= vertices.iter().any(|vertex| vertex.y + settings.origin.y < -LEVEL_M);
        self.notes.push(format!("`{name}` is terrain"));
        self.inputs.push(Input::Fixture(FixtureSpec::Terrain(
            Terrain::mesh(vertices, triangles).at(settings.origin).named(name),
        )));
    }

    /// Adds the hull of a loose thing, with the mass of the thing itself.
    fn add_prop(&mut self, name: String, cooked: &Cooked, settings: &Building, materials: &Materials) -> Checked {
        let (fallback, mut kg, mut heaviest) = (materials.named(settings.material.as_deref())?, 0.0, (0.0, 0));
        for member in cooked.nodes.iter().flat_map(|node| &node.members) {
            let material = member
                .material
                .as_ref()
                .and_then(|name| settings.material_in_model(name, materials))
                .unwrap_or(fallback);
            let volume_m3 = Polytope::from_parts(member.vertices.clone(), member.faces.clone())
                .map_or(0.0, |hull| hull.mass_properties().volume);
            let own_kg = member.mass_kg.unwrap_or((volume_m3 * member.fill * material.density_kg_m3).into());
            kg += own_kg;
            heaviest = if own_kg > heaviest.0 { (own_kg, material.index) } else { heaviest };
        }
        let material = &materials.names[usize::from(heaviest.1)];
        let mut body = Body::hull(corners(cooked)).at(settings.origin + cooked.origin).material(material).named(&name);
        body.mass_kg = Some(kg.clamp(*MASS_KG.start(), *MASS_KG.end()));
        match body.check().and_then(|()| body.form()) {
            Ok(_) => {
                self.notes.push(format!("`{name}` is a prop: its hull in {material}, of {kg:.1} kg"));
                self.inputs.push(Input::Prop(body));
            }
            Err(cause) => self.notes.push(format!("`{name}` is left out: {cause}")),
        }
        Ok(())
    }

    /// Puts a level that has no ground of its own on the flat ground.
    fn set_down(&mut self) {
        let lowest = self.inputs.iter().map(|input| match input {
            Input::Building(building) => building
                .cooked_model()
                .filter(|_| building.frame.is_none() && building.members.is_empty())
                .map_or(0.0, |cooked| {
                    corners(cooked)
                        .map(|corner| (building.origin + building.rotation * (cooked.origin + corner)).y)
                        .fold(f32::MAX, f32::min)
                }),
            Input::Prop(_) => f32::MAX,
            _ => 0.0,
        });
        let has_terrain = self.inputs.iter().any(|input| matches!(input, Input::Fixture(_)));
        let Some(lowest_m) =
            lowest.reduce(f32::min).filter(|&y| !has_terrain && (LEVEL_M..f32::MAX).contains(&y.abs()))
        else {
            return;
        };
        self.notes.push(format!("its lowest point is at y = {lowest_m:.2} m, and it was moved to stand on the ground"));
        for input in &mut self.inputs {
            match input {
                Input::Building(building) => building.origin.y -= lowest_m,
                Input::Prop(body) => body.position.y -= lowest_m,
                _ => {}
            }
        }
    }
}

impl Scene {
    /// The scene that has only the level in a model's file, or a cooked building.
    pub(super) fn of_model(path: &Path, options: &SceneOptions) -> Result<Self, SceneError> {
        let file = path.display().to_string();
        let read = || {
            let mut settings = Building::load_model(path, true)?.reinforce(true);
            settings.import = Import { scale: options.scale, hollow_m: options.hollow_m, node: None };
            settings.material = options.material.clone().or(settings.material);
            Level::of(&settings, &file, &Materials::default())
        };
        let level = guarded("reading it", || Ok(read())).unwrap_or_else(|error| Err(error.to_string()));
        let mut level = level.map_err(|cause| SceneError { file: file.clone(), line: None, cause })?;
        level.set_down();
        let inputs = level.inputs.into_iter().map(|input| (0, input)).collect();
        Ok(Self {
            seconds: STANDING_S,
            flat_ground: !level.has_valleys,
            inputs,
            notes: level.notes,
            file,
            ..Self::default()
        })
    }
}
