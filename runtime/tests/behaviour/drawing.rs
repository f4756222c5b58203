//! The meshes that a renderer is given.

use std::collections::{BTreeMap, HashMap};

use glam::{Mat3, Vec2};
use rubble::{Body, Building, ObjectId, Projectile, Quat, RenderMesh, Replay, Scene, Vec3, World};
use serde_json::json;

use crate::meshes::*;
use crate::support::*;

const HOUSE: &[u8] = include_bytes!("../../scenes/house.glb");

#[derive(Clone, Copy, Debug, PartialEq)]
struct Triangle {
    corners: [Vec3; 3],
    uvs: [Vec2; 3],
    slot: Option<usize>,
    is_cut: bool,
}

impl Triangle {
    fn facing(&self) -> Vec3 {
        (self.corners[1] - self.corners[0]).cross(self.corners[2] - self.corners[0]) / 2.0
    }

    /// Its UV at a point, if that is on it.
    fn uv_at(&self, point: Vec3) -> Option<Vec2> {
        let [a, b, c] = self.corners;
        let own = Mat3::from_cols(b - a, c - a, self.facing().normalize()).inverse() * (point - a);
        let is_on = own.z.abs() < 2e-4 && own.x.min(own.y) > -1e-3 && own.x + own.y < 1.001;
        is_on.then(|| self.uvs[0] + (self.uvs[1] - self.uvs[0]) * own.x + (self.uvs[2] - self.uvs[0]) * own.y)
    }
}

fn triangles(mesh: &RenderMesh) -> Vec<Triangle> {
    let of_part = |part: &rubble::Submesh| {
        let triangle = |corners: &[u32; 3]| Triangle {
            corners: corners.map(|at| mesh.positions[at as usize].into()),
            uvs: corners.map(|at| mesh.uvs[at as usize].into()),
            slot: part.look.as_ref().map(rubble::Look::slot),
            is_cut: part.is_cut,
        };
        mesh.indices[part.indices.clone()].as_chunks().0.iter().map(triangle).collect::<Vec<_>>()
    };
    mesh.submeshes.iter().flat_map(of_part).collect()
}

fn drawn(world: &World, id: ObjectId) -> Vec<Triangle> {
    triangles(&world.render_mesh(id).unwrap())
}

fn area_m2<'a>(triangles: impl IntoIterator<Item = &'a Triangle>) -> f32 {
    triangles.into_iter().map(|triangle| triangle.facing().length()).sum()
}

fn volume_m3(triangles: &[Triangle]) -> f32 {
    triangles.iter().map(|triangle| triangle.facing().dot(triangle.corners[0]) / 3.0).sum()
}

/// The share of a surface that would have to be added to close it, at least.
fn openness(triangles: &[Triangle]) -> f32 {
    triangles.iter().map(Triangle::facing).sum::<Vec3>().length() / area_m2(triangles)
}

fn run(world: &mut World, seconds: f32) {
    (0..(seconds * 60.0) as u32).for_each(|_| world.step().unwrap());
}

fn all_meshes(world: &World) -> BTreeMap<ObjectId, Vec<Triangle>> {
    world.objects().iter().map(|object| (object.id, drawn(world, object.id))).collect()
}

#[test]
fn a_fragments_outer_uvs_are_its_parents_at_the_same_points() {
    let mut world = one_thread().empty().unwrap();
    let (turn, origin) = (Quat::from_rotation_y(0.7), Vec3::new(300.0, 0.0, -40.0));
    world.add_building(&Building::from_gltf_bytes(HOUSE).unwrap().rotated(turn).at(origin)).unwrap();
    let at = |point: [f32; 3]| origin + turn * Vec3::from(point);
    world.blast(at([0.0, 4.2, -3.5]), 0.8, 40.0).unwrap();
    world.fire(&Projectile::new(at([2.0, 1.5, 9.0]), turn * Vec3::NEG_Z * 840.0)).unwrap();
    world.charge(at([5.0, 0.5, -3.5]), 6.5, 12.0, 0.3).unwrap();
    let (mut known, mut compared, mut beyond, mut generations) = (HashMap::new(), 0, 0, HashMap::new());
    world.objects().iter().for_each(|object| _ = known.insert(object.id, drawn(&world, object.id)));
    while world.seconds() < 4.0 {
        world.step().unwrap();
        for object in world.added() {
            let (lineage, own) = (world.lineage(object.id).unwrap(), drawn(&world, object.id));
            let parent = lineage.parent.filter(|parent| known.contains_key(&parent.object)).unwrap_or(lineage.source);
            for triangle in own.iter().filter(|own| !own.is_cut && own.facing().length() > 1e-3) {
                for weights in [[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]] {
                    let point: Vec3 = (0..3).map(|at| triangle.corners[at] * weights[at]).sum();
                    let uv: Vec2 = (0..3).map(|at| triangle.uvs[at] * weights[at]).sum();
                    let alike =
                        known[&parent.object].iter().filter(|other| other.slot == triangle.slot && !other.is_cut);
                    let mut found = alike.filter_map(|other| other.uv_at(parent.position + parent.rotation * point));
                    match found.next() {
                        Some(first) => assert!(
                            found.chain([first]).any(|found| found.distance(uv) < 5e-4),
                            "{lineage:?}: {triangle:?}"
                        ),
                        None => beyond += 1,
                    }
                    compared += 1;
                }
            }
            generations.insert(object.id, generations.get(&parent.object).map_or(1, |own| own + 1));
            known.insert(object.id, own);
        }
    }
    // A fragment is cut by its own faces. Where the mesh stands out from the hull, it can regain what its parent had lost.
    assert!(beyond * 1_000 < compared, "{beyond} of {compared} points are not on the parent");
    assert!(compared > 5_000 && generations.values().max() >= Some(&3), "{compared}");
}

#[test]
fn the_members_share_out_all_of_the_artists_triangles_and_the_untouched_building_has_them_uncut() {
    let mut world = one_thread().empty().unwrap();
    let house = Building::from_gltf_bytes(HOUSE).unwrap().scale(0.5).rotated(Quat::from_rotation_y(2.0));
    let id = world.add_building(&house.at([7.0, 0.0, 9.0])).unwrap();
    let original = world.original(id).unwrap().unwrap();
    let whole = triangles(&original.job.run().unwrap());
    let file = gltf::Glb::from_slice(HOUSE).unwrap();
    let file: serde_json::Value = serde_json::from_slice(&file.json).unwrap();
    let indices = file["meshes"].as_array().unwrap().iter().map(|mesh| &mesh["primitives"][0]["indices"]);
    let corners: u64 =
        indices.map(|at| file["accessors"][at.as_u64().unwrap() as usize]["count"].as_u64().unwrap()).sum();
    assert_eq!((3 * whole.len() as u64, original.nodes, original.scale), (corners, (0..18).collect(), 0.5));

    let mut shared_m2 = [0.0; 3];
    for member in world.objects() {
        for own in drawn(&world, member.id).into_iter().filter(|own| !own.is_cut) {
            shared_m2[own.slot.unwrap()] += own.facing().length();
            let middle = member.position + member.rotation * (own.corners.iter().sum::<Vec3>() / 3.0);
            let middle = original.rotation.inverse() * (middle - original.position);
            let uv = own.uvs.iter().sum::<Vec2>() / 3.0;
            assert!(whole.iter().filter_map(|other| other.uv_at(middle)).any(|found| found.distance(uv) < 1e-3));
        }
    }
    for (slot, shared_m2) in shared_m2.into_iter().enumerate() {
        assert_near(shared_m2, area_m2(whole.iter().filter(|own| own.slot == Some(slot))), 1e-4);
    }
    world.damage(world.objects()[0].position, 0.1, 1.0).and(world.step()).unwrap();
    assert!(world.original(id).unwrap().is_none());
}

#[test]
fn members_and_fragments_are_closed_and_have_the_volume_of_the_artists_shape() {
    let tube = |outer: f32, inner: f32, height: f32| {
        lathe(&[[inner, 0.0], [outer, 0.0], [outer, height], [inner, height], [inner, 0.0]], 32)
    };
    let xs = [0.0, 1.0, 2.0, 4.0, 5.0, 9.0];
    let wall = cells([&xs, &[0.0, 1.0, 2.1, 3.0], &[0.0, 0.3]], |[x, y, _]| !matches!((x, y), (1, 0 | 1) | (3, 1)));
    let topless = without(&cuboid([0.0; 3], [0.5, 3.0, 0.5]), |corner| corner.y == 0.0);
    let sheet = quad([[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [4.0, 3.0, 0.0], [0.0, 3.0, 0.0]].map(Vec3::from));
    let ring_m2 = |outer: f32, inner: f32| 0.99359 * std::f32::consts::PI * (outer * outer - inner * inner);
    for (name, mesh, hollow_m, true_m3) in [
        ("wall", wall, None, 7.14),
        ("chimney", tube(2.0, 1.5, 9.0), None, 9.0 * ring_m2(2.0, 1.5)),
        ("pipe", tube(0.06, 0.045, 3.0), None, 3.0 * ring_m2(0.06, 0.045)),
        ("post with no underside", topless, None, 0.75),
        ("sheet", sheet, None, 2.4),
        ("hollowed block", cuboid([0.0; 3], [4.0; 3]), Some(0.25), 64.0 - 3.5_f32.powi(3)),
    ] {
        let building = hollow_m.into_iter().fold(modelled(&[node("Part", "concrete", mesh)]), Building::hollow);
        let (mut world, _) = raised(&building);
        let (mut kg, mut whole_m3) = (0.0, 0.0);
        for member in world.objects() {
            let own = drawn(&world, member.id);
            assert!(openness(&own) < 0.005, "{name}: {}", openness(&own));
            (kg, whole_m3) = (kg + member.mass_kg, whole_m3 + volume_m3(&own));
        }
        assert!((whole_m3 / true_m3 - 1.0).abs() < 0.02, "{name}: {whole_m3} against {true_m3}");

        world.charge([0.0, 1.0, 0.0], 20.0, 5.0, 0.0).and(world.step()).unwrap();
        let fragments: Vec<_> = world.objects().iter().map(|piece| drawn(&world, piece.id)).collect();
        let (open_m2, all_m2) = (fragments.iter().filter(|own| !own.is_empty()))
            .fold((0.0, 0.0), |(open, all), own| (open + openness(own) * area_m2(own), all + area_m2(own)));
        let left = world.objects().iter().map(|piece| piece.mass_kg).sum::<f32>() / kg;
        let drawn_m3: f32 = fragments.iter().map(|own| volume_m3(own)).sum();
        assert!(fragments.len() > 1 && open_m2 < 0.005 * all_m2, "{name}: {open_m2} of {all_m2}");
        assert!((drawn_m3 / true_m3 - left).abs() < 0.04, "{name}: {drawn_m3} of {true_m3}, with {left} left");
    }
}

#[test]
fn cut_faces_are_marked_and_have_uvs_in_metres_with_or_without_a_model() {
    let (low, high) = ([-2.0, 0.0, -0.25], [2.0, 3.0, 0.25]);
    let block = Body::cuboid([4.0, 3.0, 0.5]).at([0.0, 1.5, 0.0]).material("brick");
    let mut prop = one_thread().empty().unwrap();
    prop.add_piece(&block).unwrap();
    let model = raised(&modelled(&[node("Wall", "brick", cuboid(low, high))])).0;
    for mut world in [raised(&Building::new().member(block)).0, model, prop] {
        let whole = world.objects()[0];
        assert!(drawn(&world, whole.id).iter().all(|own| !own.is_cut));
        world.damage([0.0, 1.5, 0.0], 9.0, 1.0).and(world.step()).unwrap();
        let (mut outer_m2, mut cut_m2) = (0.0, 0.0);
        for piece in world.objects() {
            let (source, mesh) = (world.lineage(piece.id).unwrap().source, world.render_mesh(piece.id).unwrap());
            assert!(
                mesh.submeshes
                    .iter()
                    .all(|part| part.material == whole.material && !(part.is_cut && part.look.is_some()))
            );
            for own in triangles(&mesh).into_iter().filter(|own| own.facing().length() > 1e-3) {
                let middle = source.position + source.rotation * (own.corners.iter().sum::<Vec3>() / 3.0);
                let middle = whole.position + whole.rotation * middle;
                let depth_m = (middle - Vec3::from(low)).min(Vec3::from(high) - middle).min_element();
                assert_eq!(own.is_cut, depth_m > 1e-3, "{depth_m}");
                *(if own.is_cut { &mut cut_m2 } else { &mut outer_m2 }) += own.facing().length();
                if own.slot.is_none() {
                    assert_near(own.uvs[0].distance(own.uvs[1]), own.corners[0].distance(own.corners[1]), 2e-3);
                }
            }
        }
        let left = world.objects().iter().map(|piece| piece.mass_kg).sum::<f32>() / whole.mass_kg;
        assert!((outer_m2 / 31.0 - left).abs() < 0.08 && cut_m2 > 3.0, "{outer_m2} with {left} left, {cut_m2}");
    }
}

#[track_caller]
fn assert_tangent_frames(mesh: &RenderMesh) {
    let timber = mesh.submeshes.iter().find(|part| part.look.as_ref().is_some_and(|look| look.name() == "M_Wood_Oak"));
    let is_timber =
        |vertex: usize| timber.is_some_and(|part| mesh.indices[part.indices.clone()].contains(&(vertex as u32)));
    for corners in mesh.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|at| at as usize)) {
        let ([a, b, c], uvs) =
            (corners.map(|at| Vec3::from(mesh.positions[at])), corners.map(|at| Vec2::from(mesh.uvs[at])));
        let Some(normal) = (b - a).cross(c - a).try_normalize().filter(|_| (b - a).cross(c - a).length() > 1e-3) else {
            continue;
        };
        let (first, second) = (uvs[1] - uvs[0], uvs[2] - uvs[0]);
        let along_u = ((b - a) * second.y - (c - a) * first.y) / first.perp_dot(second);
        let along_v = ((c - a) * first.x - (b - a) * second.x) / first.perp_dot(second);
        let [x, y, z, sign] = mesh.tangents[corners[0]];
        assert!(normal.dot(mesh.normals[corners[0]].into()) > 0.999);
        // MikkTSpace bends the tangents beside triangles with no area, which the stairs have.
        assert!(along_u.normalize().dot(Vec3::new(x, y, z)) > if is_timber(corners[0]) { 0.0 } else { 0.99 });
        // A normal map's y points up the image, and v runs down it.
        assert!((normal.cross(Vec3::new(x, y, z)) * sign).dot(along_v) < 0.0);
    }
}

#[test]
fn normals_and_tangents_follow_the_faces_of_a_mirrored_and_stretched_model_and_its_cuts() {
    let file = gltf::Glb::from_slice(HOUSE).unwrap();
    let mut root: serde_json::Value = serde_json::from_slice(&file.json).unwrap();
    root["nodes"].as_array_mut().unwrap().iter_mut().for_each(|node| node["scale"] = json!([-0.8, 1.0, 0.5]));
    for bytes in [HOUSE.to_vec(), binary((root, file.bin.unwrap().into()))] {
        let (mut world, _) = raised(&Building::from_gltf_bytes(&bytes).unwrap());
        assert_tangent_frames(&world.original(world.buildings()[0].0).unwrap().unwrap().job.run().unwrap());
        world.charge([0.0, 1.0, 0.0], 4.0, 5.0, 0.0).and(world.step()).unwrap();
        world.objects().iter().for_each(|object| assert_tangent_frames(&world.render_mesh(object.id).unwrap()));
    }
}

#[test]
fn saves_replays_and_cooked_files_give_the_same_meshes_even_once_the_building_is_removed() {
    let mut world = one_thread().record(true).build(&Scene::builtin("house").unwrap()).unwrap();
    let (house, image) = (world.buildings()[0].0, |world: &World| {
        let mut looks = world.objects().into_iter().flat_map(|object| world.render_mesh(object.id).unwrap().submeshes);
        looks.find_map(|part| Some(part.look.filter(|look| look.name() == "M_Brick_Red")?.image()?.to_vec()))
    });
    assert!(image(&world).unwrap().starts_with(b"\x89PNG"));
    let loaded = one_thread().load_bytes(&world.save_bytes().unwrap()).unwrap();
    assert_eq!(loaded.original(house).unwrap().unwrap().members, 0..92);
    run(&mut world, 1.3);
    for _ in 0..2 {
        let loaded = one_thread().load_bytes(&world.save_bytes().unwrap()).unwrap();
        let replay = Replay::from_bytes(&world.replay().unwrap().to_bytes().unwrap()).unwrap();
        let mut playback = one_thread().play(&replay).unwrap();
        while playback.step().unwrap() {}
        assert!(all_meshes(playback.world()) == all_meshes(&world));
        // Loading rounds shapes and rotations anew.
        for object in world.objects() {
            let [before, after] = [&world, &loaded].map(|world| {
                let weighed = |own: &Triangle| {
                    (own.uvs.iter().sum::<Vec2>() / 3.0).extend(own.is_cut.into()) * own.facing().length()
                };
                drawn(world, object.id).iter().map(weighed).sum::<Vec3>()
            });
            assert!(before.distance(after) < 2e-3 * (1.0 + before.length()), "{object:?}: {before}, {after}");
        }
        assert!(image(&world).is_some() && image(&loaded) == image(&world));
        _ = world.remove_building(house);
        run(&mut world, 0.5);
    }

    let building = Building::from_gltf_bytes(HOUSE).unwrap();
    let cooked = Building::from_cooked_bytes(&world.site().cook(&building, |_| {}).unwrap()).unwrap();
    assert!(
        all_meshes(&raised(&cooked).0) == all_meshes(&raised(&building).0) && image(&raised(&building).0).is_none()
    );
}

#[test]
fn a_model_is_stored_once_and_a_server_can_do_without_its_meshes() {
    let sizes = |houses: u32, keep: bool| {
        let mut world = one_thread().record(true).empty().unwrap();
        for index in 0..houses {
            let house = Building::from_gltf_bytes(HOUSE).unwrap().keep_meshes(keep).at([20.0 * index as f32, 0.0, 0.0]);
            let id = world.add_building(&house).unwrap();
            assert_eq!(world.original(id).unwrap().is_some(), keep);
        }
        assert!(drawn(&world, world.objects()[0].id).iter().any(|own| own.slot.is_some() == keep));
        [world.save_bytes().unwrap().len(), world.replay().unwrap().to_bytes().unwrap().len()]
    };
    let meshes = |houses: u32| [0, 1].map(|file| sizes(houses, true)[file] - sizes(houses, false)[file]);
    let (one, four) = (meshes(1), meshes(4));
    assert!((0..2).all(|file| one[file] > 20_000 && four[file] < one[file] + 100), "{one:?}, {four:?}");
}

#[test]
fn a_job_outlives_its_object_and_its_world_and_changes_no_result() {
    let [mut asked, mut server] = [(); 2].map(|()| one_thread().build(&Scene::builtin("house").unwrap()).unwrap());
    let mut jobs = Vec::new();
    while asked.seconds() < 1.5 {
        asked.step().and(server.step()).unwrap();
        jobs.extend(asked.added().map(|new| (asked.mesh_job(new.id).unwrap(), asked.render_mesh(new.id).unwrap())));
    }
    assert_eq!(asked.state_hash(), server.state_hash());
    assert!(matches!(asked.mesh_job(asked.members(asked.buildings()[0].0).unwrap()[0]), Err(rubble::Error::Stale(_))));
    drop(asked);
    assert!(std::thread::spawn(move || jobs.iter().all(|(job, mesh)| job.run().unwrap() == *mesh)).join().unwrap());
}

#[test]
fn what_is_too_small_to_be_a_member_is_drawn_on_the_nearest() {
    let handles = [cuboid([0.5, 1.0, 0.3], [0.52, 1.02, 0.32]), cuboid([8.5, 1.0, 0.3], [8.52, 1.02, 0.32])].concat();
    let (world, done) = raised(&modelled(&[
        node("Left", "brick", cuboid([0.0; 3], [4.0, 3.0, 0.3])),
        node("Right", "brick", cuboid([5.0, 0.0, 0.0], [9.0, 3.0, 0.3])),
        node("Handles", "steel", handles),
    ]));
    assert_eq!(done.nodes.len(), 2);
    for wall in world.objects() {
        assert_eq!(drawn(&world, wall.id).iter().filter(|own| own.slot == Some(2)).count(), 12);
    }
}

#[test]
fn packed_files_keep_their_uvs_and_normals() {
    let original = |bytes: &[u8]| {
        let (world, done) = raised(&Building::from_gltf_bytes(bytes).unwrap());
        assert!(!done.notes.iter().any(|note| note.contains("passed over")), "{:?}", done.notes);
        world.original(world.buildings()[0].0).unwrap().unwrap().job.run().unwrap()
    };
    let plain = original(HOUSE);
    for packed in [&include_bytes!("../fixtures/house-meshopt.glb")[..], include_bytes!("../fixtures/house-draco.glb")]
    {
        let mesh = original(packed);
        for (part, at) in mesh
            .submeshes
            .iter()
            .flat_map(|part| mesh.indices[part.indices.clone()].iter().map(move |&at| (part, at as usize)))
        {
            let look = part.look.as_ref().unwrap();
            let uv = Vec2::from(look.image_uv(mesh.uvs[at], [0.0; 2]));
            let is_same = |other: usize| {
                Vec3::from(plain.positions[other]).distance(mesh.positions[at].into()) < 0.002
                    && Vec3::from(plain.normals[other]).dot(mesh.normals[at].into()) > 0.99
                    && (uv.distance(plain.uvs[other].into()) < 0.01 || look.name() == "M_Glass")
            };
            assert!((0..plain.positions.len()).any(is_same), "{look:?} at {:?}", mesh.positions[at]);
        }
    }
}

#[test]
fn an_attribute_or_an_image_that_cannot_be_read_is_noted_and_refuses_nothing() {
    let glb = gltf::Glb::from_slice(HOUSE).unwrap();
    let mut root: serde_json::Value = serde_json::from_slice(&glb.json).unwrap();
    root["meshes"][0]["primitives"][0]["attributes"]["NORMAL"] = 9999.into();
    root["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = "red".into();
    (root["images"][0], root["materials"][1]["pbrMetallicRoughness"]) = (json!({ "uri": "gone.png" }), json!(7));
    let path = file("faded.glb", &binary((root, glb.bin.unwrap().into())));
    let world = one_thread().build(&Scene::find(path).unwrap()).unwrap();
    let id = world.buildings()[0].0;
    let notes = world.preparation(id).unwrap().notes.join("\n");
    assert!(notes.contains("its NORMAL is passed over") && notes.contains("`gone.png` cannot be read"), "{notes}");
    assert_tangent_frames(&world.original(id).unwrap().unwrap().job.run().unwrap());
}
