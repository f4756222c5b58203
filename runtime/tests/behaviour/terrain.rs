//! Buildings and rubble on ground that is not flat.

use rubble::{Body, Building, Error, Kind, State, Terrain, Vec3, World};

use crate::support::*;

/// Both forms of the plane y = 0.2 x + 0.1 z - 30, over 40 m square.
fn slopes() -> [Terrain; 2] {
    let point = |at: u32| {
        let (x, z) = ((at % 11) as f32 * 4.0, (at / 11) as f32 * 4.0);
        Vec3::new(x, 0.2 * (x - 20.0) + 0.1 * (z - 20.0), z)
    };
    let cells = (0..110).filter(|at| at % 11 < 10).flat_map(|at| [[at, at + 11, at + 1], [at + 1, at + 11, at + 12]]);
    let heights: Vec<f32> = (0..121).map(|at| point(at).y).collect();
    let mesh = Terrain::mesh((0..121).map(point).collect::<Vec<_>>(), cells.collect::<Vec<_>>());
    [Terrain::heightfield(11, heights, [4.0, 4.0]), mesh].map(|terrain| terrain.at([-20.0, -30.0, -20.0]))
}

fn height(at: Vec3) -> f32 {
    0.2 * at.x + 0.1 * at.z - 30.0
}

fn on(terrain: &Terrain) -> Run {
    let mut world = one_thread().flat_ground(false).empty().unwrap();
    world.add_terrain(terrain).unwrap();
    Run(world)
}

fn frame() -> Building {
    Building::frame([2, 1], [5.0, 5.0], 2, 4.0).design_utilization(0.5)
}

#[test]
fn a_building_is_anchored_where_it_reaches_into_terrain_and_its_rubble_stays_on_it() {
    for terrain in slopes() {
        let mut run = on(&terrain);
        let id = run.0.add_building(&frame().at([0.0, -30.2, 0.0])).unwrap();
        assert!(run.0.check(id).unwrap().stands());
        let report = run.to(0.5);
        assert!(report.members.detached == 0 && report.buildings["building0"].weight_n > 0.0);
        assert_in_balance(&report);

        run.0.charge([5.0, -27.5, 2.5], 6.0, 3.0, 0.0).unwrap();
        let report = run.to(20.0);
        assert!(report.members.detached > 20 && report.pieces.loose == 0, "{:?}", report.pieces);
        // The feet of the uphill columns stay in the earth, and the rest lies on top.
        let frozen = run.0.objects().into_iter().filter(|object| object.state == State::Frozen);
        let depths: Vec<f32> = frozen.map(|piece| height(piece.position) - piece.position.y).collect();
        assert!(
            depths.iter().all(|&depth| depth < 3.0)
                && depths.iter().filter(|&&depth| depth > 0.0).count() < depths.len() / 8
        );
    }
}

#[test]
fn a_piece_under_terrain_stays_there_but_one_under_a_roof_of_it_falls() {
    let mut run = on(&slopes()[1]);
    run.0.add_terrain(&Terrain::heightfield(2, [-20.0; 4], [5.0; 2])).unwrap();
    let pieces = [-35.0, -24.0].map(|y| run.0.add_piece(&Body::cuboid([0.5; 3]).at([2.0, y, 2.0])).unwrap());
    run.to(5.0);
    run.0.blast([2.0, -34.0, 2.0], 2.0, 20.0).unwrap();
    assert_eq!(run.to(6.0).pieces.frozen, 2);
    let [buried, fallen] = pieces.map(|id| run.0.object(id).unwrap().position);
    assert!((buried.y + 35.0).abs() < 0.3 && (fallen.y - height(fallen) - 0.25).abs() < 0.05, "{buried} {fallen}");
}

#[test]
fn a_building_above_terrain_floats_and_falls() {
    for terrain in slopes() {
        let mut run = on(&terrain);
        let id = run.0.add_building(&frame().at([0.0, -26.0, 0.0])).unwrap();
        assert_eq!((run.0.check(id).unwrap().floating.len(), run.to(0.1).members.standing), (30, 0));
    }
}

#[test]
fn terrain_is_drawn_and_met_where_it_is() {
    for terrain in slopes() {
        let world = on(&terrain).0;
        let [object] = world.objects()[..] else { panic!() };
        let triangles = world.mesh(object.id).unwrap();
        assert!(object.kind == Kind::Terrain && triangles.len() == 200);
        for [a, b, c] in triangles.into_iter().map(|triangle| triangle.map(|corner| object.position + corner)) {
            assert!((b - a).cross(c - a).y > 0.0 && (a.y - height(a)).abs() < 1e-3);
        }
        let hit = world.raycast([7.0, 0.0, -13.0], Vec3::NEG_Y, 99.0, |_| true).unwrap().unwrap();
        assert_within(hit.point.y, height(hit.point), 1e-3);
        let crate_ = Body::cuboid([2.0; 3]).at([7.0, 0.0, -13.0]);
        let landing = world.sweep(&crate_, Vec3::NEG_Y, 99.0, |_| true).unwrap().unwrap();
        assert_within(landing.distance_m, hit.distance_m - 1.3, 0.01);
        assert!(hit.normal.abs_diff_eq(Vec3::new(-0.2, 1.0, -0.1).normalize(), 1e-3));
    }
}

#[test]
fn terrain_stays_while_a_building_stands_on_it_and_its_rubble_falls_when_it_goes() {
    let mut run = on(&slopes()[0]);
    let terrain = run.0.objects()[0].id;
    let building = run.0.add_building(&frame().at([0.0, -30.2, 0.0]).named("inn")).unwrap();
    let piece = run.0.add_piece(&Body::cuboid([1.0; 3]).at([-9.0, -31.0, 0.0])).unwrap();
    assert_eq!(run.to(5.0).pieces.frozen, 1);
    assert!(matches!(run.0.remove(terrain), Err(Error::Input(cause)) if cause.contains("`inn`")));
    run.0.remove_building(building).and(run.0.remove(terrain)).unwrap();
    run.to(7.0);
    assert!(run.0.object(piece).unwrap().position.y < -45.0);
}

#[test]
fn a_scenes_heap_appears_above_its_terrain() {
    let text = "terrain = [{ origin = [-10, 0, -10], cell_m = [10, 10], heights = [[3, 3, 3], [3, -2, 3], [3, 3, 3]] }]
        heap = [{ count = 60, piece_m = [0.3, 0.5], center = [0, -1, 0], size = [6, 4, 6] }]";
    let mut run = Run::new(text);
    let over = |world: &World, at: Vec3| {
        world.raycast(at, Vec3::NEG_Y, 20.0, |object| object.kind == Kind::Terrain).unwrap().is_some()
    };
    for seconds in [0.0, 6.0] {
        let report = run.to(seconds);
        assert!(
            run.0
                .objects()
                .iter()
                .filter(|object| object.kind == Kind::Piece)
                .all(|piece| over(&run.0, piece.position))
        );
        assert!(!run.0.has_flat_ground() && report.ledger.live == 60);
    }
    assert!(run.to(6.0).pieces.center_of_mass[1] < 0.0);
}
