//! Baked animations.

use std::collections::BTreeMap;

use rubble::{Bake, Quat, Scene, Vec3};
use serde_json::Value;

use crate::support::*;

struct File(Value, Vec<u8>);

impl File {
    fn floats(&self, accessor: &Value) -> Vec<f32> {
        let at = |list: &str, index: &Value| &self.0[list][index.as_u64().unwrap() as usize];
        let view = at("bufferViews", &at("accessors", accessor)["bufferView"]);
        let [start, length] = ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap() as usize);
        self.1[start..][..length].as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
    }

    /// The position and the rotation of each node that is shown at a time, by name.
    fn shown(&self, time_s: f32) -> BTreeMap<String, (Vec3, Quat)> {
        let (mut nodes, animation) = (self.0["nodes"].clone(), &self.0["animations"][0]);
        for channel in animation["channels"].as_array().unwrap() {
            let sampler = &animation["samplers"][channel["sampler"].as_u64().unwrap() as usize];
            let (times, values) = (self.floats(&sampler["input"]), self.floats(&sampler["output"]));
            assert!(times.is_sorted_by(|a, b| a < b));
            let keys: Vec<&[f32]> = values.chunks(values.len() / times.len()).collect();
            let last = times.partition_point(|&own| own <= time_s).saturating_sub(1);
            let next = if sampler["interpolation"] == "STEP" { last } else { (last + 1).min(times.len() - 1) };
            let share =
                if next == last { 0.0 } else { ((time_s - times[last]) / (times[next] - times[last])).max(0.0) };
            let (node, path) = (channel["target"]["node"].as_u64().unwrap() as usize, &channel["target"]["path"]);
            nodes[node][path.as_str().unwrap()] =
                keys[last].iter().zip(keys[next]).map(|(a, b)| a + (b - a) * share).collect();
        }
        let pose = |node: &Value| serde_json::from_value(serde_json::json!([node["translation"], node["rotation"]]));
        let shown = nodes.as_array().unwrap().iter().filter(|node| node["scale"][0] == 1.0);
        shown.map(|node| (node["name"].as_str().unwrap().to_owned(), pose(node).unwrap())).collect()
    }
}

#[test]
fn a_baked_collapse_shows_what_the_world_had_at_each_key_with_the_models_textures() {
    let (mut world, mut bake, mut seen) =
        (one_thread().build(&Scene::builtin("house").unwrap()).unwrap(), Bake::new(), Vec::new());
    for key in 0..=120 {
        bake.key(&world).unwrap();
        if key % 20 == 0 && key >= 40 {
            let name = |id| world.name(id).unwrap_or_else(|| format!("{id:?}"));
            let poses = world.objects().into_iter().map(|own| (name(own.id), (own.position, own.rotation)));
            seen.push((world.seconds() as f32, poses.collect::<BTreeMap<_, _>>()));
        }
        assert!(bake.key(&world).unwrap_err().to_string().contains("later"));
        world.step().and(world.step()).unwrap();
    }
    let bytes = bake.into_bytes().unwrap();
    let checked = gltf::Gltf::from_slice(&bytes).unwrap();
    let textured = checked.materials().filter(|own| own.pbr_metallic_roughness().base_color_texture().is_some());
    assert_eq!((textured.count(), checked.images().count()), (2, 2));
    let file =
        File(serde_json::from_slice(&gltf::Glb::from_slice(&bytes).unwrap().json).unwrap(), checked.blob.unwrap());
    assert!(file.0["materials"].as_array().unwrap().iter().any(|material| material["name"] == "brick.inner"));
    assert_eq!(file.shown(0.9).into_keys().collect::<Vec<_>>(), ["house"]);
    for (time_s, poses) in seen {
        let shown = file.shown(time_s);
        assert!(shown.len() > 100 && shown.len() + 10 > poses.len());
        for (name, (position, rotation)) in shown {
            assert!(position.distance(poses[&name].0) < 1e-4 && rotation.dot(poses[&name].1).abs() > 0.9999, "{name}");
        }
    }
}

#[test]
fn a_world_in_which_nothing_happens_bakes_to_a_sound_file() {
    for body in ["", TABLE] {
        let (world, mut bake) = (Run::new(body).0, Bake::new());
        bake.key(&world).unwrap();
        let file = gltf::Gltf::from_slice(&bake.into_bytes().unwrap()).unwrap();
        assert_eq!((file.nodes().count(), file.animations().count()), (world.objects().len(), 0));
    }
}
