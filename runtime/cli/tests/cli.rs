//! The command line, as a user runs it.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

/// `RUBBLE_TEST_RUNNER` names an emulator, for a tool that is built for another processor.
fn tool() -> Command {
    let mut command =
        Command::new(std::env::var("RUBBLE_TEST_RUNNER").unwrap_or(env!("CARGO_BIN_EXE_rubble").to_owned()));
    command.args(std::env::var_os("RUBBLE_TEST_RUNNER").map(|_| env!("CARGO_BIN_EXE_rubble")));
    command
}

fn rubble(arguments: &[&str], eruptions: &str) -> (Option<i32>, String, String) {
    let Output { status, stdout, stderr } = tool().args(arguments).env("ERUPTIONS", eruptions).output().unwrap();
    (status.code(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
}

fn file(name: &str, text: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&path, text).unwrap();
    path
}

#[test]
fn scenes_lists_the_built_in_ones() {
    let (status, listed, _) = rubble(&["scenes"], "");
    assert_eq!(status, Some(0));
    for name in ["two-bay-office", "office-collapse", "deep-heap", "tower-80"] {
        assert!(listed.lines().any(|line| line.starts_with(name)), "{listed}");
    }
}

#[test]
fn the_summary_gives_the_damage_and_each_jobs_percentiles() {
    let (status, summary, _) = rubble(&["run", "two-bay-office", "--seconds", "1"], "");
    assert_eq!(status, Some(0));
    for part in
        ["0 of 30 down", "0 created = 0 live", "eruptions", "p50", "p95", "physx", "scan", "buckets", "loads", "settle"]
    {
        assert!(summary.contains(part), "no `{part}` in:\n{summary}");
    }
}

#[test]
fn the_json_report_has_every_key_and_nothing_else_is_printed() {
    let scene = "format = 1\nseconds = 9\npiece = [{ name = \"p\", center = [5, 1, 0], size = [1, 1, 1] }]\nblast = [{ center = [9, 9, 9], reach_m = 1 }]
        [[building]]\nname = \"b\"\nmember = [{ name = \"m\", center = [0, 1, 0], size = [1, 2, 1] }]";
    let path = file("every key.toml", scene);
    let (status, json, errors) =
        rubble(&["run", path.to_str().unwrap(), "--json", "--tier", "Low", "--threads", "3", "--seconds", "0.5"], "");
    let report: Value = serde_json::from_str(&json).unwrap();
    assert_eq!((status, &errors[..]), (Some(0), ""));
    assert_eq!([&report["format"], &report["threads"], &report["steps"]], [1, 3, 30]);
    assert_eq!(
        [
            &report["tier"],
            &report["named"]["m"]["state"],
            &report["named"]["p"]["state"],
            &report["explosions"][0]["cause"]
        ],
        ["low", "standing", "loose", "blast"]
    );
    let keys = [
        ("", "state_hash"),
        ("/ledger", "created live chipped consumed retired lost"),
        ("/mass_kg", "created standing live chipped dust removed retired lost"),
        ("/pieces", "loose frozen peak_awake awake_steps thawed top_m center_of_mass"),
        ("/members", "total standing detached first_detach_s last_detach_s"),
        ("/explosions/0", "time_s center"),
        ("/step_ms", "p50 p95 p99 max total"),
        ("/jobs_ms/physx", "p50 p95 p99 max total"),
        ("/buildings/b", "weight_n outside_load_n ground_reaction_n max_utilization"),
        ("/named/m", "center utilization outside_load_n peak_outside_load_n ground_reaction_n ground_moment_nm"),
        ("/named/p", "center peak_speed_m_s"),
    ];
    for (place, keys) in keys {
        keys.split(' ').for_each(|key| assert!(report.pointer(&format!("{place}/{key}")).is_some(), "{place}/{key}"));
    }
}

#[test]
fn the_eruptions_variable_turns_them_off_or_lists_them() {
    let run = |setting: &str| {
        let (_, json, errors) = rubble(&["run", "deep-heap", "--seconds", "3.2", "--json"], setting);
        let report: Value = serde_json::from_str(&json).unwrap();
        (
            report["explosions"].as_array().unwrap().len(),
            errors.lines().filter(|line| line.starts_with("eruption at")).count(),
            report["state_hash"].clone(),
        )
    };
    let (count, lines, hash) = run("");
    assert!(count > 0 && lines == 0);
    assert_eq!((run("log"), run("0")), ((count, count, hash.clone()), (0, 0, hash)));
}

#[test]
fn bad_input_is_status_2_with_its_place_and_cause() {
    let bad = file("bad.toml", "format = 1\nseconds = 1\nsead = 3\n");
    let cases = [
        (vec![bad.to_str().unwrap()], "", "bad.toml:3: unknown key `sead` in a scene; did you mean `seed`?"),
        (vec!["no-such-scene"], "", "office-collapse"),
        (vec!["deep-heap", "--threads", "0"], "", "threads"),
        (vec!["deep-heap", "--seconds", "nan"], "", "--seconds"),
        (vec!["deep-heap", "--tier", "ultra"], "", "low, medium or high"),
        (vec!["deep-heap"], "maybe", "ERUPTIONS"),
    ];
    for (arguments, eruptions, cause) in cases {
        let (status, printed, message) = rubble(&[&["run"], &arguments[..]].concat(), eruptions);
        assert!(status == Some(2) && printed.is_empty() && message.contains(cause), "{status:?}: {message}");
    }
}

#[test]
fn a_trace_has_every_job_physxs_zones_the_plots_and_the_eruptions_and_changes_nothing() {
    let (trace, plot) = (file("trace.json", ""), file("plot <&>.svg", ""));
    let plain = ["run", "deep-heap", "--seconds", "3.5", "--threads", "2", "--json"];
    let (status, report, _) =
        rubble(&[&plain[..], &["--trace", trace.to_str().unwrap(), "--plot", plot.to_str().unwrap()]].concat(), "");
    assert_eq!(status, Some(0));
    let [report, unwatched] = [report, rubble(&plain, "").1].map(|json| serde_json::from_str::<Value>(&json).unwrap());
    assert_eq!(report["state_hash"], unwatched["state_hash"]);

    let trace: Value = serde_json::from_slice(&std::fs::read(trace).unwrap()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let count =
        |phase: &str, name: &str| events.iter().filter(|event| event["ph"] == phase && event["name"] == name).count();
    assert!(report["jobs_ms"].as_object().unwrap().keys().all(|job| count("X", job) == 210));
    assert!(["awake pieces", "frozen pieces", "budget: awake pieces, %"].iter().all(|plot| count("C", plot) == 210));
    assert!(count("X", "Sim.narrowPhase") >= 210);
    // PhysX's racy task is run at once by the one that submits it, and never queued.
    let spans = |name: &'static str| {
        let named = events.iter().filter(move |event| event["name"] == name);
        named.map(|event| (&event["tid"], event["ts"].as_f64().unwrap(), event["dur"].as_f64().unwrap()))
    };
    let is_nested = |(thread, start, _): &(&Value, f64, f64)| {
        spans("ScScene.islandGen").any(|outer| outer.0 == *thread && (outer.1..=outer.1 + outer.2).contains(start))
    };
    assert_eq!(spans("InteractionNewTouchTask").filter(is_nested).count(), 210);
    assert!(events.iter().any(|event| event["ph"] == "M" && event["args"]["name"] == "rubble-1"));
    assert!(events.iter().any(|event| event["ph"] == "i" && event["name"].as_str().unwrap().starts_with("eruption")));

    let plot = std::fs::read_to_string(plot).unwrap();
    assert!(
        plot.starts_with("<svg")
            && ["deep-heap", "loose", "frozen", "<polyline"].iter().all(|part| plot.contains(part))
    );
}

#[test]
fn a_file_that_cannot_be_written_is_named() {
    for (flag, path, expected) in
        [("--trace", "no/such/trace.json", 1), ("--plot", "no/such/plot.svg", 1), ("--plot", "plot.png", 2)]
    {
        let (status, _, error) = rubble(&["run", "two-bay-office", flag, path], "");
        assert!(status == Some(expected) && error.contains(path), "{error}");
    }
}

fn json(arguments: &[&str], eruptions: &str) -> Value {
    let (status, json, errors) = rubble(&[arguments, &["--json"]].concat(), eruptions);
    assert_eq!(status, Some(0), "{errors}");
    serde_json::from_str(&json).unwrap()
}

#[test]
fn a_model_is_checked_cooked_and_demolished_in_place_of_a_scene() {
    let model = concat!(env!("CARGO_MANIFEST_DIR"), "/../scenes/house.glb");
    let (status, said, _) = rubble(&["check", model, "--scale", "2", "--hollow"], "");
    assert_eq!(status, Some(0));
    for part in
        ["house: stands", "reinforced   house.Walls", "M_Wood_Oak is timber", "node         Walls: ", "became sheets"]
    {
        assert!(said.contains(part), "no `{part}` in:\n{said}");
    }
    let cooked = Path::new(env!("CARGO_TARGET_TMPDIR")).join("my house.rubble");
    let (status, said, notes) = rubble(&["cook", model, "-o", cooked.to_str().unwrap()], "");
    assert!(status == Some(0) && said.contains(" members, ") && notes.contains("became sheets"), "{said}{notes}");
    let [plain, again] =
        [model, cooked.to_str().unwrap()].map(|file| json(&["run", file, "--demolish", "--seconds", "2"], ""));
    assert!(plain["members"]["first_detach_s"] == 1.0 && plain["members"]["standing"] == 0);
    assert_eq!(plain["state_hash"], again["state_hash"]);

    let faulty =
        file("faulty.gltf", r#"{"asset":{"version":"2.0"},"nodes":[{"name":"a","mesh":1},{"name":"b","mesh":2}]}"#);
    let (status, _, faults) = rubble(&["check", faulty.to_str().unwrap()], "");
    assert!(
        status == Some(2) && faults.lines().filter(|line| line.contains("there is no mesh")).count() == 2,
        "{faults}"
    );
    for (arguments, cause) in [
        (["cook", model, "-o", model], "written over"),
        (["run", model, "--scale", "0"], "`scale` must be from"),
        (["run", model, "--material", "stel"], "`steel`"),
        (["run", "house", "--scale", "2"], "are for a model"),
    ] {
        let (status, _, said) = rubble(&arguments, "");
        assert!(status == Some(2) && said.contains(cause), "{said}");
    }
}

#[test]
fn check_says_whether_each_building_stands_and_keeps_names_as_text() {
    let (status, said, _) = rubble(&["check", "arch-bridge"], "");
    assert!(status == Some(0) && said.starts_with("bridge: stands; 128 members"), "{said}");
    let scene = r#"format = 1
seconds = 1
        building = [{ name = "é\u001b[2J\n", member = [
            { name = "post", center = [0, 2, 0], size = [1, 4, 1] },
            { name = "arm", center = [10.4, 3.9, 0], size = [20, 0.2, 0.2] },
            { center = [0, 9, 0], size = [1, 1, 1] },
        ] }]"#;
    let path = file("unsound.toml", scene);
    let (status, said, _) = rubble(&["check", path.to_str().unwrap()], "");
    assert_eq!(status, Some(1));
    for part in
        [r"é\u{1b}[2J\n: does not stand", "floating     member 2", "overlapping  post and arm", "overloaded   arm"]
    {
        assert!(said.contains(part), "{said}");
    }
    assert!(json(&["run", path.to_str().unwrap()], "")["buildings"]["é\u{1b}[2J\n"].is_object());
    let path = file("steering.toml", "format = 1\nseconds = 1\n\"\\u001b]0;x\" = 1");
    assert!(rubble(&["run", path.to_str().unwrap()], "").2.contains(r"`\u{1b}]0;x`"));
}

#[test]
fn a_recording_replays_with_eruptions_off_on_other_threads() {
    let path = file("a run.replay", "");
    let path = path.to_str().unwrap();
    let recorded =
        json(&["run", "deep-heap", "--seconds", "3.2", "--threads", "2", "--tier", "medium", "--record", path], "");
    let replayed = json(&["replay", path, "--threads", "1"], "0");
    assert!(recorded["explosions"] != replayed["explosions"] && recorded["state_hash"] == replayed["state_hash"]);

    let mut bytes = std::fs::read(path).unwrap();
    bytes[40] ^= 1;
    std::fs::write(path, bytes).unwrap();
    let (status, _, error) = rubble(&["replay", path], "");
    assert!(status == Some(2) && error.contains("a run.replay is damaged: its checksum"), "{error}");
}

#[test]
fn a_save_goes_on_to_the_scenes_end_or_for_the_time_that_is_asked() {
    let scene = file("short.toml", "format = 1\nseconds = 1\npiece = [{ center = [0, 9, 0], size = [1, 1, 1] }]");
    let (scene, save) = (scene.to_str().unwrap(), file("short.save", ""));
    let save = save.to_str().unwrap();
    let saved = json(&["run", scene, "--seconds", "0.5", "--tier", "low", "--save", save], "");
    let loaded = json(&["run", "--load", save, "--seconds", "0"], "");
    assert_eq!([&loaded["state_hash"], &loaded["tier"]], [&saved["state_hash"], &saved["tier"]]);
    assert_eq!(json(&["run", scene, "--load", save], "")["steps"], 60);
    assert_eq!(json(&["run", "--load", save, "--save", save, "--seconds", "2", "--tier", "high"], "")["steps"], 150);
    for arguments in [
        &["--load", scene, "--seconds", "1"][..],
        &["--load", save],
        &[scene, "--save", scene],
        &[scene, "--load", save, "--record", save],
    ] {
        assert_eq!(rubble(&[&["run"], arguments].concat(), "").0, Some(2), "{arguments:?}");
    }
}

#[cfg(unix)]
mod endings {
    use std::process::Stdio;

    use super::*;

    /// Runs a line of shell in a folder that has only an old `save`, which must be as it was afterwards.
    fn spares_the_save(name: &str, line: &str) -> (Option<i32>, String) {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir(&folder).and_then(|()| std::fs::write(folder.join("save"), "old")).unwrap();
        let output =
            Command::new("sh").args(["-c", line, env!("CARGO_BIN_EXE_rubble")]).current_dir(&folder).output().unwrap();
        assert_eq!(
            (folder.read_dir().unwrap().count(), std::fs::read(folder.join("save")).unwrap()),
            (1, b"old".into())
        );
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    }

    #[test]
    fn a_disk_that_fills_up_in_the_middle_of_a_save_leaves_the_old_one() {
        let (status, error) = spares_the_save(
            "full",
            r#"trap '' XFSZ; ulimit -f 2; $RUBBLE_TEST_RUNNER "$0" run two-bay-office --seconds 0 --save save"#,
        );
        assert!(status == Some(1) && error.starts_with("error: could not write save"), "{error}");
    }

    #[test]
    fn ctrl_c_ends_a_run_with_a_whole_trace_and_no_save() {
        let trace = file("interrupted.json", "");
        let line = format!(
            r#"(until [ -s '{0}' ]; do sleep 0.05; done; kill -INT $$) & exec $RUBBLE_TEST_RUNNER "$0" run deep-heap --seconds 9999 --save save --trace '{0}'"#,
            trace.display()
        );
        let (status, error) = spares_the_save("interrupted", &line);
        assert!(status == Some(130) && error.starts_with("interrupted at"), "{status:?}: {error}");
        assert!(serde_json::from_slice::<Value>(&std::fs::read(trace).unwrap()).is_ok());
    }

    #[test]
    fn a_closed_pipe_is_no_error_and_a_full_output_is() {
        let run = |out: Stdio| {
            let output = tool().args(["run", "two-bay-office"]).stdout(out).output().unwrap();
            (output.status.code(), String::from_utf8(output.stderr).unwrap())
        };
        assert_eq!(run(std::io::pipe().map(|(_, writer)| writer).unwrap().into()), (Some(0), String::new()));
        if let Ok(full) = std::fs::File::options().write(true).open("/dev/full") {
            assert!(matches!(run(full.into()), (Some(1), error) if error.contains("could not write the output")));
        }
    }
}

#[test]
fn an_export_is_an_animated_glb_and_changes_nothing() {
    let (export, plain) = (file("fall.glb", ""), ["run", "house", "--seconds", "1.25", "--json"]);
    let reports = [rubble(&[&plain[..], &["--export", export.to_str().unwrap()]].concat(), ""), rubble(&plain, "")];
    let [report, unbaked] = reports.map(|(_, json, _)| serde_json::from_str::<Value>(&json).unwrap());
    assert_eq!(report["state_hash"], unbaked["state_hash"]);
    let bytes = std::fs::read(export).unwrap();
    let root = serde_json::Deserializer::from_slice(&bytes[20..]).into_iter::<Value>().next().unwrap().unwrap();
    let ends_s = root["accessors"].as_array().unwrap().iter().filter(|own| own["type"] == "SCALAR");
    assert_eq!(ends_s.filter_map(|own| own["max"][0].as_f64()).reduce(f64::max), Some(1.25));
    assert!(root["nodes"].as_array().unwrap().len() > 100 && root["images"].as_array().unwrap().len() == 2);

    let (status, _, errors) = rubble(&["run", "house", "--export", "fall.gltf"], "");
    assert!(status == Some(2) && errors.contains("should end in .glb"), "{errors}");
}

#[test]
fn a_realtime_run_takes_as_long_as_it_simulates() {
    let start = std::time::Instant::now();
    assert_eq!(rubble(&["run", "two-bay-office", "--seconds", "1", "--realtime"], "").0, Some(0));
    assert!(start.elapsed().as_secs_f64() > 0.98);
}

#[test]
#[cfg(target_os = "linux")]
fn the_tool_runs_without_huge_pages() {
    let arguments = ["run", "two-bay-office", "--seconds", "1", "--realtime"];
    let mut child = tool().args(arguments).stdout(std::process::Stdio::null()).spawn().unwrap();
    let mut refuses = false;
    while child.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        refuses |= status.contains("THP_enabled:\t0");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    let has_them = std::fs::read_to_string("/proc/self/status").unwrap().contains("THP_enabled:\t1");
    // qemu does not pass the request on.
    assert!(refuses || !has_them || std::env::var_os("RUBBLE_TEST_RUNNER").is_some());
}

#[test]
#[cfg(not(feature = "tracy"))]
fn a_build_without_tracy_does_not_wait_for_it() {
    let (status, _, errors) = rubble(&["run", "two-bay-office", "--wait-for-tracy"], "");
    assert!(status == Some(2) && errors.contains("--features tracy"), "{errors}");
}

#[test]
fn a_trace_has_the_building_of_the_world_and_bad_input_spares_an_old_one() {
    let trace = file("building.json", "old");
    let run = |scene: &str| rubble(&["run", scene, "--seconds", "0", "--trace", trace.to_str().unwrap()], "").0;
    assert_eq!((run("no-such-scene"), std::fs::read_to_string(&trace).unwrap()), (Some(2), "old".to_owned()));
    assert_eq!(run("house"), Some(0));
    let written: Value = serde_json::from_slice(&std::fs::read(&trace).unwrap()).unwrap();
    for zone in ["read model", "cook model", "build world", "prepare building", "prepare: loads", "add building"] {
        assert!(written["traceEvents"].as_array().unwrap().iter().any(|event| event["name"] == zone), "{zone}");
    }
}

mod bench {
    use super::*;

    fn bench(more: &[&str]) -> (Option<i32>, String, String) {
        let scene = "format = 1\nseconds = 0.5\npiece = [{ center = [0, 2, 0], size = [1, 1, 1] }]";
        let scene = file(&format!("bench-{}.toml", std::thread::current().name().unwrap().replace("::", "-")), scene);
        rubble(&[&["bench", scene.to_str().unwrap()], more].concat(), "")
    }

    #[test]
    fn the_verdict_follows_the_budget() {
        let (status, text, _) = bench(&["--budget-ms", "100000"]);
        assert_eq!(status, Some(0));
        for part in ["high holds 60 Hz", "0 of 30", "  physx", "  fracture", "thermal state"] {
            assert!(text.contains(part), "{part}: {text}");
        }
        assert!(bench(&["--budget-ms", "0.00001"]).1.contains("no tier holds"));
    }

    #[test]
    fn a_sustained_run_repeats_the_same_work_and_is_charted() {
        let plot = file("sustained.svg", "");
        let (_, json, _) = bench(&["--sustained", "--seconds", "4", "--json", "--plot", plot.to_str().unwrap()]);
        let findings: Value = serde_json::from_str(&json).unwrap();
        let rounds = findings["rounds"].as_array().unwrap();
        assert!(
            rounds.last().unwrap()["ended_s"].as_f64().unwrap() > 3.9 && findings["slowdown"].as_f64().unwrap() > 0.0
        );
        assert!(rounds.iter().all(|round| round["tiers"][2]["busy_steps"] == 30));
        assert!(std::fs::read_to_string(plot).unwrap().contains("time for the same work"));
    }

    #[test]
    fn what_cannot_be_timed_is_refused() {
        let refusals = [
            (rubble(&["bench", "two-bay-office", "--seconds", "0.3"], ""), "--demolish"),
            (bench(&["--set", "awake_peices=600"]), "awake_pieces"),
            (bench(&["--budget-ms", "0"]), "above zero"),
            (bench(&["--sustained", "--plot", "no/such/folder.svg"]), "no such folder"),
        ];
        for ((status, _, errors), hint) in refusals {
            assert!(status != Some(0) && errors.contains(hint), "{errors}");
        }
    }
}
