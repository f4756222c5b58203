//! Scenes and settings that must be refused, and ordinary ones that must not.

use rubble::{Error, Rules, Scene, Tier, World};

use crate::support::*;

#[test]
fn a_bad_scene_is_refused_with_its_line_and_cause() {
    let piece = "[[piece]]\ncenter = [0, 1, 0]\nsize = [1, 1, 1]";
    let heap = "[[heap]]\ncenter = [0, 5, 0]\nsize = [9, 9, 9]";
    let frame = "[[building]]\nname = \"b\"\nframe = { bay_m = [6, 6], storey_m = 3";
    let cases = [
        (format!("{piece}\nvelocty = [0, 1, 0]"), 6, "did you mean `velocity`"),
        (format!("{piece}\nvelocity = [0, nan, 0]"), 6, "`velocity` must be a finite number"),
        (format!("{piece}\nvelocity = [0, 1]"), 6, "must have 3 numbers"),
        (format!("{piece}\nmass_kg = \"5\""), 6, "`mass_kg` must be a number"),
        (format!("{piece}\nmaterial = \"concret\""), 6, "did you mean `concrete`"),
        (format!("{piece}\nat_s = -1"), 6, "`at_s` must be from 0"),
        (format!("{piece}\nname = \"a\"\n{piece}\nname = \"a\""), 7, "`a` is used twice"),
        (format!("{piece}\nname = \"a\"\nat_s = 2\n[[remove]]\nname = \"a\""), 9, "before it appears"),
        (piece.replace("[1, 1, 1]", "[1, 0, 1]"), 5, "`size` must be from 0.01"),
        (piece.replace("size = [1, 1, 1]", ""), 3, "a piece needs `size`"),
        (piece.replace("[[piece]]", "[piece]"), 3, "write `[[piece]]`"),
        (format!("{heap}\npiece_m = [1, 2]\ncount = 2000000000"), 7, "`count` must be from 0 to the limit"),
        (format!("{heap}\npiece_m = [2, 1]\ncount = 2"), 6, "the smaller first"),
        (format!("{frame}, bays = [900, 900], storeys = 900 }}"), 5, "past the limit"),
        (format!("{frame}, bays = [1, 1.5], storeys = 1 }}"), 5, "`bays` must be a whole number"),
        (
            format!("watch = [\"b.slab.0.0.1\"]\n{frame}, bays = [1, 1], storeys = 1 }}"),
            3,
            "did you mean `b.slab.0.0.0`",
        ),
        ("[[remove]]\nname = \"ghost\"".to_owned(), 4, "nothing is named `ghost`"),
        ("[[building]]\nname = \"empty\"".to_owned(), 3, "needs a `frame`"),
        ("[material.mud]\nfriction = 7".to_owned(), 4, "`friction` must be from 0 to 2"),
        ("\nseed = = 3".to_owned(), 4, ""),
    ];
    for (body, line, cause) in cases {
        let error = Scene::parse(&format!("format = 1\nseconds = 1\n{body}"), "bad.toml").unwrap_err().to_string();
        assert!(error.starts_with(&format!("bad.toml:{line}: ")) && error.contains(cause), "{error}");
    }
}

#[test]
fn a_newer_format_is_named_before_its_unknown_keys() {
    let error = Scene::parse("seconds = 1\nformat = 2\nwind = 3", "new.toml").unwrap_err();
    assert!(error.line == Some(2) && error.cause.contains("format 2 is newer"), "{error}");
}

#[test]
fn files_as_editors_save_them_read_alike() {
    let text = "format = 1\nseconds = 1\n[[piece]]\nname = \"Träger\"\ncenter = [0, 1, 0]\nsize = [1, 1, 1]\nmaterial = \"Steel\"\n";
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("as saved é.toml");
    for bytes in
        [text.into(), windows.clone().into_bytes(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        std::fs::write(&path, bytes).unwrap();
        let report = one_thread().build(&Scene::load(&path).unwrap()).unwrap().report();
        assert_eq!((report.mass_kg.created, report.center("Träger").y), (7850.0, 1.0));
    }
    std::fs::write(&path, text.chars().map(|letter| letter as u8).collect::<Vec<_>>()).unwrap();
    let error = Scene::load(&path).unwrap_err();
    assert!(error.line == Some(4) && error.cause.contains("UTF-8"), "{error}");
}

#[test]
fn a_scenes_own_material_sets_weight_and_strength() {
    let report = Run::new(&format!(
        "{}\n[material.foam]\ndensity_kg_m3 = 240\ntensile_pa = 1.5e6",
        TABLE.replace("4] }", "4], material = \"foam\" }")
    ))
    .to(0.1);
    let concrete = Run::new(TABLE).to(0.1);
    assert_near(report.mass_kg.created, concrete.mass_kg.created / 10.0, 1e-6);
    assert_near(report.loads("slab").utilization, concrete.loads("slab").utilization, 1e-3);
}

#[test]
fn bad_settings_are_refused_by_name() {
    let (mut tier, mut rules) = (Tier::LOW, Rules::default());
    (tier.solver_iterations, rules.still_m) = (0, f32::NAN);
    for (builder, name) in [
        (World::builder().tier(tier), "solver_iterations"),
        (World::builder().rules(rules), "still_m"),
        (World::builder().threads(0), "threads"),
    ] {
        assert!(matches!(builder.build(&scene("")), Err(Error::Input(cause)) if cause.contains(name)));
    }
}
