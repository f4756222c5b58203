//! Buildings that are prepared on other threads, or cooked ahead.

use rubble::{Body, Building, Error, Material, Replay, Scene, Terrain, World};

use crate::meshes::file;
use crate::support::*;

fn house() -> Building {
    Building::from_gltf_bytes(include_bytes!("../../scenes/house.glb")).unwrap().named("house")
}

fn hash_after_a_fall(world: &mut World) -> u64 {
    world.demolish(world.buildings()[0].0, 0.0).unwrap();
    assert_eq!(hurry(world, world.seconds() + 1.5).members.standing, 0);
    world.state_hash()
}

#[test]
fn a_house_falls_alike_whether_it_is_added_prepared_elsewhere_cooked_or_replayed() {
    let world = |threads: usize| {
        let mut world = World::builder().threads(threads).record(true).empty().unwrap();
        world.add_terrain(&Terrain::heightfield(2, [2.0; 4], [80.0; 2]).at([-40.0, 0.0, -40.0])).unwrap();
        hurry(&mut world, 0.5);
        world
    };
    let (mut plain, mut prepared, mut cooked, placed) =
        (world(3), world(1), world(2), |house: Building| house.at([0.0, 2.0, 0.0]));
    plain.add_building(&placed(house())).unwrap();

    let (site, mut shares) = (prepared.site(), Vec::new());
    let ready =
        std::thread::scope(|scope| scope.spawn(|| site.prepare(&placed(house()), |share| shares.push(share))).join());
    assert!(shares.is_sorted() && shares.len() > 10 && shares[0] < 0.1 && shares.last() == Some(&1.0), "{shares:?}");
    prepared.add_prepared(ready.unwrap().unwrap()).unwrap();

    let bytes = site.cook(&house(), |_| {}).unwrap();
    assert_eq!(bytes, site.cook(&house(), |_| {}).unwrap());
    cooked.add_building(&placed(Building::from_cooked_bytes(&bytes).unwrap())).unwrap();

    let hashes = [&mut plain, &mut prepared, &mut cooked].map(hash_after_a_fall);
    assert_eq!(hashes, [hashes[0]; 3]);
    let mut playback =
        one_thread().play(&Replay::from_bytes(&prepared.replay().unwrap().to_bytes().unwrap()).unwrap()).unwrap();
    while playback.step().unwrap() {}
    assert_eq!((playback.first_difference(), playback.world().state_hash()), (None, hashes[0]));
}

#[test]
fn a_building_whose_site_has_changed_is_prepared_again() {
    let hut = Building::new().member(Body::cuboid([1.0; 3]).at([0.0, 2.5, 0.0]).material("brick"));
    let mut world = one_thread().empty().unwrap();
    let site = world.site();
    let [first, second] = [(); 2].map(|()| site.prepare(&hut, |_| {}).unwrap());
    let mut light = Material::default();
    light.density_kg_m3 = 100.0;
    world.define_material("brick", light).unwrap();
    world.add_prepared(first).unwrap();
    assert_eq!((world.report().mass_kg.created, world.report().members.standing), (100.0, 0));
    let mut world = one_thread().empty().unwrap();
    world.add_terrain(&Terrain::heightfield(2, [2.0; 4], [8.0; 2]).at([-4.0, 0.0, -4.0])).unwrap();
    world.add_prepared(second).unwrap();
    assert_eq!(world.report().members.standing, 1);
}

#[test]
fn a_prepared_building_whose_names_are_taken_is_refused_and_changes_nothing() {
    let (mut world, frame) = (one_thread().empty().unwrap(), Building::frame([1, 1], [4.0; 2], 1, 3.0));
    world.add_obstacle(&Body::cuboid([1.0; 3]).at([50.0, 0.0, 0.0]).named("a.slab.0.0.0")).unwrap();
    world.add_building(&frame.clone().named("b").at([20.0, 0.0, 0.0])).unwrap();
    let (site, before) = (world.site(), world.objects());
    let twice = frame.clone().named("c").member(Body::cuboid([1.0; 3]).named("c.slab.0.0.0"));
    for building in [frame.clone().named("a"), frame.clone().named("b"), frame.clone().named("b.slab.0.0.0"), twice] {
        let refusal = world.add_prepared(site.prepare(&building, |_| {}).unwrap());
        assert!(matches!(&refusal, Err(Error::Input(cause)) if cause.contains("the name")), "{refusal:?}");
    }
    assert!(world.add_prop(&Body::cuboid([1.0; 3]).named("b.column.0.1.1")).is_err());
    assert_eq!(world.objects(), before);
    world.remove_building(world.buildings()[0].0).unwrap();
    assert_eq!(world.find("b.column.0.1.1"), None);
}

#[test]
fn a_cooked_file_is_checked_and_serves_as_a_scenes_model() {
    let bytes = one_thread().empty().unwrap().site().cook(&house().scale(0.5).material("brick"), |_| {}).unwrap();
    let with = |at: usize, byte: u8| [&bytes[..at], &[byte], &bytes[at + 1..]].concat();
    let save = one_thread().empty().unwrap().save_bytes().unwrap();
    for (bytes, cause) in [
        (bytes[..99].to_vec(), "cut short"),
        (with(99, !bytes[99]), "checksum"),
        (with(8, 9), "has format 9"),
        (save, "is a save"),
    ] {
        assert!(
            matches!(Building::from_cooked_bytes(&bytes), Err(Error::Read(said)) if said.contains(cause)),
            "{cause}"
        );
    }
    file("house.rubble", &bytes);
    let scene = |more: &str| {
        Scene::load(file(
            "cooked.toml",
            format!("format = 1\nseconds = 1\nbuilding = [{{ model = 'house.rubble', {more} }}]").as_bytes(),
        ))
    };
    let (whole, small) = (Scene::builtin("house").unwrap(), scene("origin = [9, 0, 9]").unwrap());
    let [whole_kg, small_kg] =
        [whole, small].map(|scene| one_thread().build(&scene).unwrap().report().mass_kg.standing);
    assert_near(small_kg, whole_kg / 8.0, 0.03);
    assert!(scene("scale = 2").unwrap_err().cause.contains("not cooked yet"));
}

#[test]
fn a_load_graph_that_is_too_large_is_refused_before_any_member_is_made() {
    let (site, mut progress) = (one_thread().empty().unwrap().site(), 0.0);
    let error = site.prepare(&Building::frame([60, 60], [6.0; 2], 20, 3.5), |share| progress = share).unwrap_err();
    assert!(error.to_string().contains("its load graph would take") && progress == 0.0, "{error}");
    // As many members that do not hang together are no trouble.
    let post = |at: u32| Body::cuboid([0.3, 9.0, 0.3]).at([(at % 100) as f32, 4.5, (at / 100) as f32]);
    site.prepare(&(0..10_000).map(post).fold(Building::new(), Building::member), |_| {}).unwrap();
}
