//! Movers that ram and can be crushed.

use rubble::{Body, Event, Quat, Vec3};

use crate::support::*;

fn column(side_m: f32) -> String {
    format!(
        "[[building]]\nmember = [{{ name = \"column\", center = [0, 1.75, 0], size = [{side_m}, 3.5, {side_m}] }}]\n"
    )
}

fn lorry(table: &str, kg: f32, m_s: f32, more: &str) -> String {
    format!(
        "[[{table}]]\nname = \"lorry\"\ncenter = [-3.5, 1.3, 0]\nsize = [5, 2, 2]\nmass_kg = {kg}\nvelocity = [{m_s}, 0, 0]\n{more}\n"
    )
}

fn recoil(told: &[Event]) -> Vec3 {
    told.iter().map(|event| if let Event::Recoil { impulse_n_s, .. } = event { *impulse_n_s } else { Vec3::ZERO }).sum()
}

#[test]
fn a_mover_with_a_strength_breaks_a_column_as_a_piece_does_and_learns_what_it_lost() {
    let ram = |table: &str, more: &str| {
        let mut run = Run::with(&(column(0.4) + &lorry(table, 12_000.0, 20.0, more)), one_thread().record(true));
        let told = events(&mut run.0, 0.2);
        assert_replays(&run.0);
        (run.0.report().members.standing, run.0.object(run.0.find("lorry").unwrap()).unwrap().velocity.x, told)
    };
    let (standing, m_s, told) = ram("mover", "strength_n = 5e6");
    let (piece_standing, piece_m_s, _) = ram("piece", "breakable = false");
    assert_eq!((standing, piece_standing, ram("mover", "").0), (0, 0, 1));
    assert!(told.iter().any(|event| matches!(event, Event::Impact { speed_m_s: 19.0.., .. })));
    assert_near(recoil(&told).x, 12_000.0 * (m_s - 20.0), 0.05);
    assert_near(20.0 - m_s, 20.0 - piece_m_s, 0.35);
}

#[test]
fn a_strong_column_stops_a_car_in_the_length_that_the_car_crumples() {
    let mut run = Run::new(&(column(0.8) + &lorry("mover", 1_200.0, 10.0, "strength_n = 1e5")));
    assert_near(recoil(&events(&mut run.0, 1.0)).x, -12_000.0, 0.001);
    let car = run.0.object(run.0.find("lorry").unwrap()).unwrap();
    assert_eq!((run.0.report().members.standing, car.velocity), (1, Vec3::ZERO));
    assert_within(car.position.x + 2.5 + 0.4, 0.5 * 1_200.0 * 100.0 / 1e5, 0.2);
}

#[test]
fn a_driven_mover_rams_nothing_by_running_over_floors_or_along_walls() {
    let mut run = Run::new(OFFICE);
    let top_m = run.0.raycast([2.0, 20.0, 3.0], Vec3::NEG_Y, 20.0, |_| true).unwrap().unwrap().point.y;
    let cart = run.0.add_mover(&Body::cuboid([1.0; 3]).at([1.0, top_m + 0.499, 3.0]).mass_kg(300.0)).unwrap();
    run.0.set_strength(cart, 1e6).unwrap();
    for step in 0..100_u8 {
        run.0.drive(cart, [1.0 + 0.1 * f32::from(step), top_m + 0.499, 3.0], Quat::IDENTITY).unwrap();
        run.0.step().unwrap();
        assert_eq!(recoil(run.0.events()), Vec3::ZERO);
    }
}

#[test]
fn a_mover_is_told_once_that_too_much_lies_on_it() {
    let crushes = |kg: f32| {
        let mut world = one_thread().empty().unwrap();
        let player = world.add_mover(&Body::cuboid([0.6, 1.8, 0.6]).at([0.0, 0.9, 0.0]).mass_kg(80.0)).unwrap();
        world.set_strength(player, 5_000.0).unwrap();
        world.add_piece(&Body::cuboid([0.5; 3]).at([0.0, 2.05, 0.0]).mass_kg(kg)).unwrap();
        events(&mut world, 5.0)
            .iter()
            .filter(|event| matches!(event, Event::MoverCrush { mover, .. } if *mover == player))
            .count()
    };
    assert_eq!([100.0, 600.0, 11_500.0].map(crushes), [0, 1, 1]);
    let mut world = one_thread().empty().unwrap();
    let ghost = world.add_mover(&Body::cuboid([1.0; 3])).unwrap();
    assert!(world.set_strength(ghost, 1.0).unwrap_err().to_string().contains("mass_kg"));
}
