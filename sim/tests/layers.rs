//! Holds the modules of this crate to the order of the table in `docs/architecture.md`.

use std::path::{Path, PathBuf};

fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The Rust files at or under `path`, each with its text.
fn files(path: &Path) -> Vec<(PathBuf, String)> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => vec![(path.to_owned(), std::fs::read_to_string(path).unwrap())],
    }
}

#[test]
fn a_module_uses_only_those_above_it_in_the_manual() {
    let manual = std::fs::read_to_string(source("../docs/architecture.md")).unwrap();
    let rows = manual.lines().filter_map(|line| line.strip_prefix("| `sim/src/")?.split_once('`'));
    let layers: Vec<&str> = rows.map(|(path, _)| path.trim_end_matches('/')).collect();
    for entry in source("src").read_dir().unwrap().map(Result::unwrap).filter(|entry| entry.path().is_dir()) {
        assert!(layers.contains(&entry.file_name().to_str().unwrap()), "the manual lacks {entry:?}");
    }
    for (level, layer) in layers.iter().enumerate() {
        for (file, text) in files(&source("src").join(layer)) {
            for later in &layers[level + 1..] {
                let used = format!("crate::{}::", later.trim_end_matches(".rs"));
                assert!(!text.contains(&used), "{} uses {later}", file.display());
            }
        }
    }
}

#[test]
fn the_factorisation_knows_no_buildings() {
    for (file, text) in files(&source("src/statics/sparse")) {
        assert!(!text.contains("crate::") && !text.contains("super::super"), "{}", file.display());
    }
}

#[test]
fn only_cooking_names_physx() {
    let naming = files(&source("src")).into_iter().filter(|(_, text)| text.contains("rubble_physx"));
    assert_eq!(naming.map(|(file, _)| file).collect::<Vec<_>>(), [source("src/geometry/cooked.rs")]);
}
