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
