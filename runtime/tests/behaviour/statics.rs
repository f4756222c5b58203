//! Forces in standing buildings.

use rubble::report::NamedState::{Detached, Standing};
use rubble::{Scene, World};

use crate::support::*;

#[test]
fn reactions_and_moments_agree_with_pynite_on_every_frame() {
    let fixture: serde_json::Value = serde_json::from_str(include_str!("../fixtures/frames.json")).unwrap();
    let frames = fixture["frames"].as_array().unwrap();
    assert!(frames.len() >= 20 && frames.iter().filter(|frame| frame["lost_columns"] != 0).count() >= 10);
    let mut worst = [0.0_f64; 2];
    for (index, frame) in frames.iter().enumerate() {
        let scene = Scene::parse(frame["scene"].as_str().unwrap(), "frame").unwrap();
        let report = Run(one_thread().build(&scene).unwrap()).to(1.0);
        assert_in_balance(&report);
        for (kind, key) in ["reactions_n", "moments_nm"].into_iter().enumerate() {
            let expected = frame[key].as_object().unwrap();
            let largest = expected.values().map(|value| value.as_f64().unwrap().abs()).fold(0.0, f64::max);
            for (name, value) in expected {
                let got = [report.loads(name).ground_reaction_n, report.loads(name).moment_nm][kind];
                let error = (f64::from(got) - value.as_f64().unwrap()).abs() / largest;
                assert!(error <= 0.05, "frame {index}, {key} of {name}: {got} against {value}, of at most {largest}");
                worst[kind] = worst[kind].max(error);
            }
        }
    }
    println!("worst error: {:.1}% in a reaction, {:.1}% in a moment", worst[0] * 100.0, worst[1] * 100.0);
}

#[test]
fn walls_and_two_way_slabs_agree_with_pynites_plates() {
    let fixture: serde_json::Value = serde_json::from_str(include_str!("../fixtures/plates.json")).unwrap();
    let mut worst = [0.0_f64; 3];
    for case in fixture["cases"].as_array().unwrap() {
        let scene = Scene::parse(case["scene"].as_str().unwrap(), "plates").unwrap();
        let mut run = Run(one_thread().build(&scene).unwrap());
        let report = run.to(0.1);
        assert_in_balance(&report);
        for (kind, key) in ["reactions_n", "utilization", "foot_stress_pa"].into_iter().enumerate() {
            for (name, expected) in case[key].as_object().into_iter().flatten() {
                let (loads, size) = (report.loads(name), extents(&run.0, run.0.find(name).unwrap()));
                let foot_pa = (loads.ground_reaction_n + 6.0 * loads.ground_moment_nm / size.x) / (size.x * size.z);
                let got = [loads.ground_reaction_n, loads.utilization, foot_pa][kind];
                let error = (f64::from(got) / expected.as_f64().unwrap() - 1.0).abs();
                assert!(error <= 0.15, "{}, {key} of {name}: {got} against {expected}", case["name"]);
                worst[kind] = worst[kind].max(error);
            }
        }
    }
    assert!(worst.iter().all(|&error| error > 0.0));
    println!("worst errors in a reaction, a slab's stress and a pier's: {worst:.3?}");
}

#[test]
fn walls_on_a_ground_slab_carry_only_themselves_wherever_they_stand() {
    for (x, z, heading) in [(0.0, 0.0, 0), (1.3, -3.1, 0), (-2.0, 2.2, 35), (0.4, 0.6, 90)] {
        let wall = |along: f32| {
            let (sin, cos) = (heading as f32).to_radians().sin_cos();
            let center = [x + along * cos, 1.9, z - along * sin];
            format!(
                "{{ center = {center:?}, size = [2, 2.8, 0.3], rotation_deg = [0, {heading}, 0], material = 'brick' }}"
            )
        };
        let slab = "{ center = [0, 0.25, 0], size = [10, 0.5, 10] }";
        let report =
            Run::new(&format!("[[building]]\nname = 'b'\nmember = [{slab}, {}, {}]", wall(0.0), wall(2.0))).to(0.1);
        // Their own weight is 52 kPa of the 7 MPa that brick bears.
        assert!((0.007..0.05).contains(&report.buildings["b"].max_utilization), "{:?}", report.buildings);
        assert_in_balance(&report);
    }
}

#[test]
fn a_sliver_of_a_joint_attracts_no_load() {
    // A block stands on a plinth, and reaches a little way over a second.
    let share = |overlap_m: f32| {
        let plinth = |name: &str, x: f32| format!("{{ name = '{name}', center = [{x}, 0.5, 0], size = [1, 1, 1] }}");
        let block = format!("{{ center = [{}, 2, 0], size = [{}, 2, 1] }}", overlap_m / 2.0 + 0.025, 1.05 + overlap_m);
        let report =
            Run::new(&format!("[[building]]\nmember = [{}, {}, {block}]", plinth("a", 0.0), plinth("b", 1.05))).to(0.1);
        let [first_n, second_n] = ["a", "b"].map(|name| report.loads(name).ground_reaction_n - 2400.0 * G);
        second_n / (first_n + second_n)
    };
    assert_near(share(1.0), 0.5, 0.01);
    // Less than its share of the area, and nothing through what is only a part out of place.
    assert!((0.0..0.04).contains(&share(0.04)) && share(0.01).abs() < 1e-4, "{} and {}", share(0.04), share(0.01));
}

#[test]
fn glass_carries_none_of_the_building() {
    let window = |pane: &str, more: &str| {
        Run::new(&format!(
            r#"{more}
            [[building]]
            name = "b"
            material = "brick"
            member = [
              {{ name = "left", center = [-1.5, 1.4, 0], size = [2, 2.8, 0.3] }},
              {{ name = "right", center = [1.5, 1.4, 0], size = [2, 2.8, 0.3] }},
              {{ name = "sill", center = [0, 0.45, 0], size = [1, 0.9, 0.3] }},
              {{ name = "lintel", center = [0, 2.5, 0], size = [1, 0.6, 0.3] }},
              {pane}
            ]"#
        ))
        .to(0.8)
    };
    let pane = "{ name = 'pane', center = [0, 1.55, 0], size = [1, 1.3, 0.01], material = 'glass' }";
    let (bare, glazed) = (window("", ""), window(pane, ""));
    assert_near(glazed.buildings["b"].max_utilization, bare.buildings["b"].max_utilization, 0.05);
    assert_near(glazed.loads("lintel").shear_n, bare.loads("lintel").shear_n, 0.05);
    let unpropped = window(pane, "remove = [{ at_s = 0.2, name = 'left' }, { at_s = 0.2, name = 'right' }]");
    assert_eq!(
        [unpropped.state("lintel"), unpropped.state("pane"), unpropped.state("sill")],
        [Detached, Detached, Standing]
    );
}

#[test]
fn the_two_bay_office_runs_its_slabs_at_35_percent_for_ten_minutes() {
    let mut world = World::builder().build(&Scene::builtin("two-bay-office").unwrap()).unwrap();
    let report = hurry(&mut world, 600.0);
    assert_eq!((report.members.detached, report.named.len()), (0, 4));
    report.named.keys().for_each(|slab| assert_near(report.loads(slab).utilization, 0.35, 1e-4));
    assert_near(report.buildings["office"].max_utilization, 0.35, 1e-4);
    assert_in_balance(&report);
}

#[test]
fn frames_with_panels_and_walls_stand_at_their_design_utilization() {
    for extras in [
        "slab_panels = [3, 2]",
        "walls = true",
        "walls = true, wall_height_m = 1, wall_material = \"glass\", slab_panels = [2, 2]",
    ] {
        let frame = format!("frame = {{ bays = [3, 2], bay_m = [7, 4.5], storeys = 3, storey_m = 3, {extras} }}");
        let report = Run::new(&format!(
            "[[building]]\nname = \"b\"\norigin = [-300, 0, 41.7]\ndesign_utilization = 0.6\n{frame}"
        ))
        .to(0.5);
        assert_eq!(report.members.detached, 0, "{extras}");
        assert_near(report.buildings["b"].max_utilization, 0.6, 1e-3);
        assert_in_balance(&report);
    }
}

fn bracket(length: f32) -> String {
    format!(
        r#"[[building]]
        member = [
          {{ name = "post", center = [0, 1.5, 0], size = [1, 3, 1] }},
          {{ name = "arm", center = [{}, 2.85, 0], size = [{length}, 0.3, 0.3] }},
        ]"#,
        0.5 + length / 2.0
    )
}

#[test]
fn a_cantilever_holds_or_snaps_by_its_root_moment() {
    let report = Run::new(&bracket(7.9)).to(1.0);
    assert_near(report.loads("arm").utilization, 2400.0 * G * 0.09 * 7.9 * 7.9 / 2.0 / 0.0045 / 15e6, 0.002);
    assert_eq!(report.state("arm"), Standing);
    let report = Run::new(&bracket(8.1)).to(1.0);
    assert_eq!((report.state("arm"), report.state("post")), (Detached, Standing));
}

#[test]
fn a_sloping_cantilever_bends_by_its_reach_in_plan() {
    let report = Run::new(
        r#"[[building]]
        member = [{ name = "strut", center = [0, 1.9, 0], size = [8, 0.4, 0.4], rotation_deg = [0, 0, 30] }]"#,
    )
    .to(0.2);
    let weight_n = 2400.0 * G * 8.0 * 0.16;
    assert_near(report.loads("strut").ground_reaction_n, weight_n, 0.001);
    // Its foot is the part that is in the ground, which centres a little way up from its end.
    assert_near(report.loads("strut").ground_moment_nm, weight_n * 3.65 * 30_f32.to_radians().cos(), 0.05);
}

#[test]
fn a_slab_on_thin_walls_spans_as_a_simple_beam() {
    let report = Run::new(
        r#"[[building]]
        breakable = false
        member = [
          { center = [-3, 1.5, 0], size = [0.04, 3, 9] },
          { center = [3, 1.5, 0], size = [0.04, 3, 9] },
          { name = "slab", center = [0, 3.1, 0], size = [6.04, 0.2, 9] },
        ]"#,
    )
    .to(0.2);
    assert_near(report.loads("slab").utilization, 2400.0 * G * 0.2 * 36.0 / 8.0 / (0.04 / 6.0) / 15e6, 0.03);
}

#[test]
fn a_brick_wall_overturns_when_its_ledge_pulls_its_foot_apart() {
    let wall = |ledge: f32| {
        let ledge = format!("{{ center = [{}, 2.9, 0], size = [{ledge}, 0.2, 2] }}", 0.2 + ledge / 2.0);
        Run::new(&format!("[[building]]\nmember = [{{ name = \"wall\", center = [0, 1.5, 0], size = [0.4, 3, 2], material = \"brick\" }}, {ledge}]")).to(4.0)
    };
    assert_eq!(wall(0.8).members.detached, 0);
    let fallen = wall(3.0);
    assert!(fallen.members.detached > 0 && fallen.pieces.center_of_mass[0] > 0.8, "{:?}", fallen.pieces);
}

#[test]
fn a_frame_bridges_a_lost_column_if_it_is_strong_enough() {
    let office = |design: &str| {
        let lost = "watch = [\"office.column.0.0.0\"]\nremove = [{ at_s = 0.5, name = \"office.column.0.1.0\" }]";
        let mut run = Run::new(&format!("{lost}{}", OFFICE.replace("0.35", design)));
        (run.to(0.4), run.to(3.0))
    };
    let (before, after) = office("0.05");
    assert_eq!(after.members.detached, 1);
    assert!(
        after.loads("office.column.0.0.0").ground_reaction_n
            > 1.4 * before.loads("office.column.0.0.0").ground_reaction_n
    );
    assert_in_balance(&after);
    assert!(office("0.7").1.members.detached > 5);
}

#[test]
fn a_member_that_was_built_in_the_air_falls() {
    let report =
        Run::new("[[building]]\nmember = [{ name = \"stray\", center = [0, 2, 0], size = [1, 1, 1] }]").to(2.0);
    assert_eq!((report.state("stray"), report.members.first_detach_s), (Detached, Some(0.0)));
    assert_within(report.center("stray").y, 0.5, 0.01);
}
