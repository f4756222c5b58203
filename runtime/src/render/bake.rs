//! Records a world as it runs, and writes that as a glTF animation.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use glam::{Quat, Vec3};
use serde_json::json;

use super::glb::Glb;
use crate::{BuildingId, Error, ObjectId, RenderMesh, World, file};

/// The bytes of a key's time, position and rotation.
const KEY_BYTES: usize = 32;

/// A world's motion, for an editor such as Blender: a node for each object, with its mesh and its materials.
///
/// Call [`Self::key`] as often as the animation is to have keys, and then [`Self::save`].
#[derive(Default)]
pub struct Bake {
    glb: Glb,
    tracks: Vec<Track>,
    /// The track of each thing that is shown now.
    shown: HashMap<Shown, usize>,
    /// The world's time at the first key, and the time since then of the last.
    times_s: Option<(f64, f32)>,
    keys: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Shown {
    /// The model of an untouched building.
    Original(BuildingId),
    Object(ObjectId),
}

struct Track {
    name: String,
    mesh: Option<usize>,
    /// There are none while it is at rest. It is shown from the first.
    keys: Vec<(f32, Vec3, Quat)>,
    gone_s: Option<f32>,
}

impl std::fmt::Debug for Bake {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Bake").field("nodes", &self.tracks.len()).finish_non_exhaustive()
    }
}

impl Bake {
    /// An animation with nothing in it yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Records how a world is now. It must be the same world each time, and later than the time before.
    pub fn key(&mut self, world: &World) -> Result<(), Error> {
        let (start_s, last_s) = self.times_s.unwrap_or((world.seconds(), f32::MIN));
        let now_s = (world.seconds() - start_s) as f32;
        if now_s <= last_s {
            return Err(Error::Input("each key of an animation must be later than the one before".to_owned()));
        }
        self.glb.check_size(self.keys * KEY_BYTES)?;
        self.times_s = Some((start_s, now_s));
        let poses = world
            .objects()
            .into_iter()
            .map(|object| (Shown::Object(object.id), (object.position, unit(object.rotation))));
        let (mut poses, mut originals): (BTreeMap<_, _>, _) = (poses.collect(), HashMap::new());
        for (id, name) in world.buildings() {
            let Some(original) = world.original(id)? else { continue };
            world.members(id)?[original.members].iter().for_each(|&member| _ = poses.remove(&Shown::Object(member)));
            poses.insert(Shown::Original(id), (original.position, unit(original.rotation)));
            originals.insert(id, (name, original.job));
        }
        for (_, track) in self.shown.extract_if(|shown, _| !poses.contains_key(shown)) {
            self.tracks[track].gone_s = Some(now_s);
        }
        let materials: Vec<_> = world.materials().into_iter().zip(world.material_colors()).collect();
        for (shown, (position, rotation)) in poses {
            if let Some(&track) = self.shown.get(&shown) {
                self.keys += self.tracks[track].follow([last_s, now_s], position, rotation);
                continue;
            }
            let (name, mesh): (String, RenderMesh) = match shown {
                Shown::Original(id) => (originals[&id].0.clone(), originals[&id].1.run()?),
                Shown::Object(id) => (world.name(id).unwrap_or_else(|| format!("{id:?}")), world.render_mesh(id)?),
            };
            self.shown.insert(shown, self.tracks.len());
            let mesh = self.glb.mesh(&mesh, &materials);
            self.tracks.push(Track { name, mesh, keys: vec![(now_s, position, rotation)], gone_s: None });
        }
        Ok(())
    }

    /// Writes a `.glb` file, whole or not at all.
    pub fn save(self, path: impl AsRef<Path>) -> Result<(), Error> {
        file::write(path.as_ref(), &self.into_bytes()?)
    }

    /// What [`Self::save`] writes. glTF cannot hide a node, so one has a scale of zero while its object does not exist.
    pub fn into_bytes(self) -> Result<Vec<u8>, Error> {
        let Self { mut glb, tracks, .. } = self;
        let (mut samplers, mut channels) = (Vec::new(), Vec::new());
        for Track { name, mesh, keys, gone_s } in tracks {
            let (Some(mesh), (born_s, position, rotation)) = (mesh, keys[0]) else { continue };
            let scale = [f32::from(born_s == 0.0); 3];
            let node =
                json!({ "name": name, "mesh": mesh, "translation": position, "rotation": rotation, "scale": scale });
            let node = glb.push("nodes", node);
            let mut animate = |path: &str, times: usize, values: usize, interpolation: &str| {
                channels
                    .push(json!({ "sampler": samplers.len(), "target": { "node": node, "path": path } }).to_string());
                samplers.push(json!({ "input": times, "output": values, "interpolation": interpolation }).to_string());
            };
            if keys.len() > 1 {
                let times = glb.times(&keys.iter().map(|key| [key.0]).collect::<Vec<_>>());
                let (positions, rotations): (Vec<[f32; 3]>, Vec<[f32; 4]>) =
                    keys.iter().map(|key| (key.1.to_array(), key.2.to_array())).unzip();
                animate("translation", times, glb.values(&positions), "LINEAR");
                animate("rotation", times, glb.values(&rotations), "LINEAR");
            }
            let scales = [(born_s > 0.0).then_some((0.0, 0.0)), Some((born_s, 1.0)), gone_s.map(|at_s| (at_s, 0.0))];
            let (times, scales): (Vec<_>, Vec<_>) =
                scales.into_iter().flatten().map(|(at_s, to)| ([at_s], [to; 3])).unzip();
            if times.len() > 1 {
                animate("scale", glb.times(&times), glb.values(&scales), "STEP");
            }
        }
        if !channels.is_empty() {
            let (samplers, channels) = (samplers.join(","), channels.join(","));
            glb.push(
                "animations",
                format_args!(r#"{{"name":"Rubble","samplers":[{samplers}],"channels":[{channels}]}}"#),
            );
        }
        glb.finish()
    }
}

/// glTF allows no part of a rotation to pass one, even by rounding.
fn unit(rotation: Quat) -> Quat {
    Quat::from_array(rotation.to_array().map(|part| part.clamp(-1.0, 1.0)))
}

impl Track {
    /// Has it be at a pose at the second of two successive times. Returns how many keys that took.
    fn follow(&mut self, [last_s, now_s]: [f32; 2], position: Vec3, rotation: Quat) -> usize {
        let (before, (keyed_s, last_position, last_rotation)) = (self.keys.len(), self.keys[self.keys.len() - 1]);
        // Editors blend a rotation's four numbers one by one, so it keeps the sign that is nearer.
        let rotation = if rotation.dot(last_rotation) < 0.0 { -rotation } else { rotation };
        if (position, rotation) != (last_position, last_rotation) {
            self.keys.extend((keyed_s < last_s).then_some((last_s, last_position, last_rotation)));
            self.keys.push((now_s, position, rotation));
        }
        self.keys.len() - before
    }
}
