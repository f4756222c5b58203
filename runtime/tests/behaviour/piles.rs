//! The piles that collapses leave, most of whose pieces are light.

use rubble::{Body, Kind, Object, Scene, State, Tier, Vec3, World};

use crate::support::*;

fn fallen(name: &str, tier: Tier, seconds: f64) -> World {
    let mut world = World::builder().tier(tier).build(&Scene::builtin(name).unwrap()).unwrap();
    hurry(&mut world, seconds);
    world
}

fn pieces(world: &World) -> Vec<Object> {
    world.objects().into_iter().filter(|object| object.kind == Kind::Piece).collect()
}

/// Whether anything is within 10 cm of a piece.
fn touches(world: &World, piece: &Object) -> bool {
    let corners: Vec<Vec3> = world.mesh(piece.id).unwrap().concat().iter().map(|&at| piece.rotation * at).collect();
    let swollen = corners.iter().flat_map(|&at| (0..6).map(move |way| at + Vec3::AXES[way / 2] * [0.1, -0.1][way % 2]));
    corners.iter().any(|corner| piece.position.y + corner.y < 0.1)
        || world.overlap(&Body::hull(swollen).at(piece.position)).unwrap().len() > 1
}

/// The share of the pieces that rays from all round meet first, whose centres are inside something else.
fn share_seen_inside(world: &World) -> f64 {
    let (random, mut seen) = (&mut fastrand::Rng::with_seed(1), std::collections::BTreeSet::new());
    let all = pieces(world);
    for _ in 0..20_000 {
        let way = Vec3::new(between(random, -1.0, 1.0), between(random, 0.3, 1.0), between(random, -1.0, 1.0));
        let origin = random.choice(&all).unwrap().position + way.normalize() * 200.0;
        seen.extend(world.raycast(origin, -way, 200.0, |_| true).unwrap().and_then(|hit| hit.object));
    }
    let is_inside = |&&id: &&rubble::ObjectId| {
        let hit = world.raycast(world.object(id).unwrap().position, Vec3::Y, 1e-3, |other| other.id != id).unwrap();
        hit.is_some_and(|hit| hit.distance_m == 0.0)
    };
    assert!(seen.len() > 500, "{}", seen.len());
    seen.iter().filter(is_inside).count() as f64 / seen.len() as f64
}

#[track_caller]
pub fn assert_is_a_pile(world: &World) {
    let all = pieces(world);
    assert!(all.iter().all(|piece| piece.state == State::Frozen), "{:?}", world.report().pieces);
    let floating: Vec<_> = all.iter().filter(|piece| !touches(world, piece)).collect();
    assert!(floating.is_empty(), "{} float, such as {:?}", floating.len(), floating[0]);
    let share = share_seen_inside(world);
    assert!(share <= 0.02, "{share}");
}

/// The height of the centre of mass, and the mass's root mean square distance from it in the ground plan.
fn height_and_spread_m(world: &World) -> [f32; 2] {
    let all = pieces(world);
    let kg: f32 = all.iter().map(|piece| piece.mass_kg).sum();
    let center = all.iter().map(|piece| piece.position * piece.mass_kg).sum::<Vec3>() / kg;
    let moment: f32 =
        all.iter().map(|piece| (piece.position - center).with_y(0.0).length_squared() * piece.mass_kg).sum();
    [center.y, (moment / kg).sqrt()]
}

#[test]
fn the_office_leaves_as_many_pieces_as_its_tier_asks_in_the_pile_that_physx_alone_leaves() {
    let mut unbudgeted = Tier::HIGH;
    unbudgeted.awake_pieces = 1_000_000;
    let bodies = fallen("office-collapse", unbudgeted, 7.0);
    assert!(bodies.objects().iter().all(|object| !object.light));
    for (tier, fewest) in Tier::ALL.into_iter().zip([5_000, 7_500, 12_000]) {
        let world = fallen("office-collapse", tier, 25.0);
        let report = world.report();
        assert!(report.ledger.live >= fewest && report.mass_kg.live > 0.9 * report.mass_kg.created, "{report:?}");
        assert_is_a_pile(&world);
        for (own, expected) in height_and_spread_m(&world).into_iter().zip(height_and_spread_m(&bodies)) {
            assert_near(own, expected, 0.25);
        }
    }
}

#[test]
fn the_tower_leaves_a_pile_with_no_spire() {
    let world = fallen("tower-80", Tier::LOW, 35.0);
    let report = world.report();
    assert!(report.ledger.live >= 10_000 && report.mass_kg.live > 0.8 * report.mass_kg.created, "{report:?}");
    assert_is_a_pile(&world);
    // A cone at 35 degrees is 1.28 times as high as its spread.
    let [_, spread_m] = height_and_spread_m(&world);
    assert!(report.pieces.top_m < 1.28 * spread_m, "{:?}, {spread_m}", report.pieces);
}
