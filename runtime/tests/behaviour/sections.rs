//! Members that fall still bonded.

use rubble::Tier;

use crate::support::*;

fn tower(bay_m: f32, storeys: u32, lost: &[(u32, u32, u32)]) -> String {
    let lost: String =
        lost.iter().map(|(storey, x, z)| format!("{{ at_s = 0.5, name = \"t.column.{storey}.{x}.{z}\" }},")).collect();
    let frame = format!("frame = {{ bays = [1, 1], bay_m = [{bay_m}, {bay_m}], storeys = {storeys}, storey_m = 3.5 }}");
    format!("remove = [{lost}]\n[[building]]\nname = \"t\"\ndesign_utilization = 0.35\n{frame}")
}

const ALL_ROUND: [(u32, u32, u32); 4] = [(0, 0, 0), (0, 0, 1), (0, 1, 0), (0, 1, 1)];

#[test]
fn what_is_cut_off_falls_freely_as_one_body() {
    let mut run = Run::new(
        &tower(6.0, 6, &ALL_ROUND.map(|(_, x, z)| (2, x, z))).replace("design_utilization = 0.35", "breakable = false"),
    );
    let (start, later) = (run.to(0.6), run.to(1.1));
    // The beams and slab of the storey that lost its columns are cut off too.
    assert_eq!((later.ledger.live, later.members.standing), (2, 18));
    assert_near(start.pieces.top_m - later.pieces.top_m, 0.5 * G * (0.6 * 0.6 - 0.1 * 0.1), 0.04);
}

#[test]
fn a_tower_cut_on_one_side_topples_that_way() {
    let sides = [
        ([(0, 0), (0, 1)], 0, -1.0),
        ([(1, 0), (1, 1)], 0, 1.0),
        ([(0, 0), (1, 0)], 2, -1.0),
        ([(0, 1), (1, 1)], 2, 1.0),
    ];
    for ((columns, axis, sign), (bay_m, storeys, tier)) in sides.into_iter().zip([
        (6.0, 12, Tier::HIGH),
        (4.0, 8, Tier::HIGH),
        (5.0, 15, Tier::MEDIUM),
        (7.0, 10, Tier::LOW),
    ]) {
        let lost: Vec<_> = (0..2).flat_map(|storey| columns.map(|(x, z)| (storey, x, z))).collect();
        let report = Run::with(&tower(bay_m, storeys, &lost), one_thread().tier(tier)).to(12.0);
        let shift = sign * (report.pieces.center_of_mass[axis] - bay_m / 2.0);
        // A tall one crushes its hinge and comes down leaning, so its rubble need only be centred outside its plan.
        assert!(
            shift > bay_m / 2.0 && report.pieces.top_m < 6.0,
            "{storeys} storeys moved {shift} m: {:?}",
            report.pieces
        );
        assert!(report.ledger.live > report.members.total, "{:?}", report.ledger);
    }
}

#[test]
fn a_tower_cut_all_round_pancakes_and_no_storey_survives() {
    let mut run = Run::new(&tower(6.0, 10, &ALL_ROUND));
    let report = run.to(20.0);
    let [x, _, z] = report.pieces.center_of_mass;
    assert!(
        (x - 3.0).hypot(z - 3.0) < 6.0 && report.pieces.top_m < 6.0 && report.pieces.loose == 0,
        "{:?}",
        report.pieces
    );
    let unbroken = run.0.objects().iter().filter(|object| run.0.member_loads(object.id).is_ok()).count();
    assert!(unbroken < 9, "{unbroken} members are still in sections");
}

#[test]
fn a_section_at_rest_breaks_where_it_cannot_carry_itself() {
    // Two beams end to end, let down a centimetre onto two supports.
    let bridge = |span: f32| {
        let beam = |x: f32| format!("{{ center = [{x}, 2.16, 0], size = [{}, 0.3, 0.5] }},", span / 2.0);
        let pier = |x: f32| format!("{{ center = [{x}, 1, 0], size = [0.4, 2, 2] }},");
        let piers = format!("obstacle = [{}{}]", pier(0.2 - span / 2.0), pier(span / 2.0 - 0.2));
        Run::new(
            &format!("{piers}\n[[building]]\nmember = [{}{}]", beam(-span / 4.0), beam(span / 4.0))
                .replace("2.16", "2.151"),
        )
        .to(9.0)
    };
    let (short, long) = (bridge(12.0), bridge(20.0));
    assert!(short.ledger.created == 1 && short.pieces.frozen == 1 && short.pieces.top_m > 2.1, "{:?}", short.ledger);
    assert!(long.ledger.live > 1 && long.pieces.center_of_mass[1] < 1.8, "{:?}", long.pieces);
}

#[test]
fn more_members_than_physx_can_count_land_on_the_ground() {
    let mut world = rubble::World::builder().empty().unwrap();
    let tile = |at: u32| {
        rubble::Body::cuboid([0.5, 0.2, 0.5]).at([(at % 8400) as f32 * 0.5 - 2100.0, 0.2, (at / 8400) as f32 * 0.5])
    };
    let road = (0..67_200).map(tile).fold(rubble::Building::new().breakable(false), rubble::Building::member);
    world.add_building(&road).unwrap();
    (0..20).for_each(|_| world.step().unwrap());
    world.validate().unwrap();
    let heights: Vec<f32> = world.objects().iter().map(|tile| tile.position.y).collect();
    assert_eq!(heights.len(), 67_200);
    assert_eq!(heights.iter().find(|y| (*y - 0.1).abs() > 0.03), None);
}
