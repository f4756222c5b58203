//! A bulldozer crosses rolling terrain, and ploughs through a heap that has frozen.
//!
//! Give it a file name, and it saves the world there at the end, for `rubble-view --load`.

use rubble::{Body, Error, Event, Kind, Quat, STEP_S, State, Terrain, Vec3, World};

const POINTS: usize = 41;
const SIZE: Vec3 = Vec3::new(4.0, 2.0, 3.0);
const SPEED_M_S: f32 = 3.0;

fn hills() -> Terrain {
    let height = |at: usize| ((at % POINTS) as f32 / 5.0).sin() * 0.8 + ((at / POINTS) as f32 / 7.0).cos() * 0.5;
    let heights: Vec<f32> = (0..POINTS * POINTS).map(height).collect();
    Terrain::heightfield(POINTS, heights, [1.0, 1.0]).at([-20.0, 0.0, -20.0])
}

/// The point of the terrain at `x`, on the vehicle's line.
fn ground(world: &World, x: f32) -> Result<Vec3, Error> {
    let above = Vec3::new(x, 50.0, 0.0);
    let hit = world.raycast(above, Vec3::NEG_Y, 100.0, |object| object.kind == Kind::Terrain)?;
    Ok(hit.map_or(above, |hit| hit.point))
}

/// Where the vehicle is when it stands on the terrain at `x`, and how it leans.
fn stance(world: &World, x: f32) -> Result<(Vec3, Quat), Error> {
    let (rear, front) = (ground(world, x - SIZE.x / 2.0)?, ground(world, x + SIZE.x / 2.0)?);
    let lean = Quat::from_rotation_arc(Vec3::X, (front - rear).normalize());
    Ok(((rear + front) / 2.0 + lean * Vec3::Y * (SIZE.y / 2.0 + 0.05), lean))
}

fn main() -> Result<(), Error> {
    let mut world = World::builder().flat_ground(false).empty()?;
    world.add_terrain(&hills())?;
    for block in 0..360 {
        let place = Vec3::new((block % 6) as f32, (block / 90) as f32, (block / 6 % 15) as f32) * 0.9;
        let turn = Quat::from_scaled_axis(Vec3::new(1.0, 2.0, 3.0) * block as f32);
        world.add_piece(
            &Body::cuboid([0.6, 0.3, 0.45]).at(place + Vec3::new(-2.0, 1.5, -6.3)).rotated(turn).material("brick"),
        )?;
    }
    while world.loose_pieces() > 0 && world.seconds() < 30.0 {
        world.step()?;
    }
    let frozen = |world: &World| world.objects().iter().filter(|object| object.state == State::Frozen).count();
    println!("{} pieces lie frozen after {:.1} s", frozen(&world), world.seconds());

    let (position, lean) = stance(&world, -10.0)?;
    let vehicle =
        world.add_mover(&Body::cuboid(SIZE).at(position).rotated(lean).mass_kg(18_000.0).material("steel"))?;
    let (mut x, mut thaws) = (-10.0, 0);
    while x < 9.0 {
        x += SPEED_M_S * STEP_S;
        let (position, lean) = stance(&world, x)?;
        world.drive(vehicle, position, lean)?;
        world.step()?;
        thaws += world.events().iter().filter(|event| matches!(event, Event::Thaw { .. })).count();
    }
    let lane = Body::cuboid([8.0, 6.0, 2.0]).at(ground(&world, 0.0)?);
    let left =
        world.overlap(&lane)?.into_iter().filter(|&id| world.object(id).is_ok_and(|object| object.kind == Kind::Piece));
    println!(
        "the vehicle caused {thaws} thaws, and left {} pieces in its lane; {} are frozen",
        left.count(),
        frozen(&world)
    );
    std::env::args_os().nth(1).map_or(Ok(()), |path| world.save(path))
}
