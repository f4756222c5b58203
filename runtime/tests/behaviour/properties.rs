//! What holds for any pile and any frame, over seeded random ones.

use std::collections::BTreeSet;

use fastrand::Rng;
use rubble::{Event, ObjectId, State, Tier};

use crate::support::*;

#[test]
fn a_random_pile_in_a_random_bin_presses_with_exactly_its_weight() {
    for seed in 0..10 {
        let random = &mut Rng::with_seed(seed);
        let (side, tilt) = (between(random, 2.5, 5.0), between(random, -20.0, 20.0));
        let wall = |x: f32, z: f32| {
            format!(
                "{{ center = [{}, 6.5, {}], size = {:?} }},",
                x * (side / 2.0 + 0.25),
                z * (side / 2.0 + 0.25),
                if x == 0.0 { [side, 13.0, 0.5] } else { [0.5, 13.0, side + 1.0] }
            )
        };
        let floor =
            format!("{{ center = [0, 1.5, 0], size = [{0}, 0.5, {0}], rotation_deg = [0, 0, {tilt}] }},", side + 0.6);
        let bin = format!(
            "[[building]]\nname = \"bin\"\nbreakable = false\nmember = [{floor}{}{}{}{}]",
            wall(1.0, 0.0),
            wall(-1.0, 0.0),
            wall(0.0, 1.0),
            wall(0.0, -1.0)
        );
        let heap = |random: &mut Rng, material: &str| {
            let (count, longest, at_s) = (random.u32(10..70), between(random, 0.4, 1.2), between(random, 0.0, 5.0));
            format!(
                "{{ count = {count}, center = [0, 7, 0], size = [{0}, 3, {0}], piece_m = [0.3, {longest}], at_s = {at_s}, over_s = 2, material = \"{material}\" }},",
                side - 1.5
            )
        };
        let heaps = ["concrete", "timber", "steel"].map(|material| heap(random, material)).concat();
        let report =
            Run::with(&format!("heap = [{heaps}]\n{bin}"), one_thread().seed(seed).tier(Tier::ALL[seed as usize % 3]))
                .to(30.0);
        assert_eq!(report.pieces.loose, 0, "seed {seed}");
        assert_near(report.buildings["bin"].outside_load_n, report.mass_kg.live * f64::from(G), 1e-3);
        assert_in_balance(&report);
    }
}

#[test]
fn a_random_frame_under_random_abuse_keeps_its_books_and_leaves_nothing_floating() {
    let mut detached = 0;
    for seed in 0..16 {
        let random = &mut Rng::with_seed(seed);
        let (bays, storeys, bay_m) =
            ([random.u32(1..=3), random.u32(1..=2)], random.u32(1..=4), between(random, 4.0, 7.0));
        let place = |random: &mut Rng| {
            [
                random.f32() * bays[0] as f32 * bay_m,
                random.f32() * storeys as f32 * 3.0,
                random.f32() * bays[1] as f32 * bay_m,
            ]
        };
        let mut explosives = |count: usize| -> String {
            (0..count)
                .map(|_| {
                    format!(
                        "{{ at_s = {}, center = {:?}, reach_m = {} }},",
                        between(random, 0.0, 9.0),
                        place(random),
                        between(random, 1.0, 4.0)
                    )
                })
                .collect()
        };
        let (charges, blasts, [x, _, z]) = (explosives(2), explosives(3), place(random));
        let body = format!(
            "charge = [{charges}]\nblast = [{blasts}]\npiece = [{}]
            heap = [{{ count = 40, center = [{x}, 16, {z}], size = [5, 2, 5], piece_m = [0.2, 0.5], over_s = 4 }}]
            mover = [{{ center = [-9, 0.6, -1.5], size = [1, 1.1, 2], velocity = [5, 0, 0], at_s = 7, until_s = 11 }}]
            remove = [{{ at_s = {}, name = \"b.column.0.1.1\" }}]
            [[building]]\nname = \"b\"\ndesign_utilization = {}
            frame = {{ bays = {bays:?}, bay_m = [{bay_m}, {bay_m}], storeys = {storeys}, storey_m = 3, walls = {}, slab_panels = [{}, 1], gas_lines = 0.1 }}",
            block("block", [x, 22.0, z], [1.0; 3], between(random, 100.0, 20_000.0), "at_s = 6"),
            between(random, 0.0, 10.0),
            between(random, 0.03, 0.4),
            random.bool(),
            random.u32(1..=2),
        );
        let mut run = Run::with(&body, one_thread().seed(seed).tier(Tier::ALL[seed as usize % 3]));
        let standing = |run: &Run| -> BTreeSet<ObjectId> {
            run.0.objects().iter().filter(|object| object.state == State::Standing).map(|object| object.id).collect()
        };
        let mut left = standing(&run);
        let mut known = left.len();
        while run.0.seconds() < 45.0 {
            run.0.step().and_then(|()| run.0.validate()).unwrap();
            // Holes make members. Those of a standing one stand, if only for a part of the step.
            let members = run.0.members(run.0.buildings()[0].0).unwrap();
            let has_stood = |&&id: &&ObjectId| {
                run.0.object(id).is_ok_and(|object| object.state == State::Standing)
                    || run.0.events().iter().any(|event| matches!(*event, Event::Detach { member, .. } if member == id))
            };
            left.extend(members[std::mem::replace(&mut known, members.len())..].iter().filter(has_stood));
            for event in run.0.events() {
                if let Event::Detach { member, .. } = event {
                    assert!(left.remove(member), "seed {seed}: {member:?} detached twice");
                }
            }
        }
        let report = run.to(45.0);
        // Each member that ever stood still does, or was reported to have detached.
        assert_eq!(left, standing(&run), "seed {seed}");
        let loose: Vec<_> = run.0.objects().into_iter().filter(|object| object.state == State::Loose).collect();
        assert_eq!(report.pieces.loose, 0, "seed {seed}: {loose:?}");
        assert!(report.buildings["b"].max_utilization <= 1.0, "seed {seed}");
        assert!(report.buildings["b"].outside_load_n <= report.mass_kg.live * f64::from(G) * 1.001, "seed {seed}");
        assert_eq!(report.members.standing, left.len() as u64);
        assert_in_balance(&report);
        detached += report.members.detached;
    }
    assert!(detached > 300, "{detached}");
}
