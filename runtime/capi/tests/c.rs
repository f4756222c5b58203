//! The header, the shared library's symbols, and programs in C. `RUBBLE_WRITE_HEADER=1` has the header written anew.
#![cfg(unix)]

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

const LINKED: &[&str] = &["-lrubble_c", "-lm"];

fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn library_folder() -> PathBuf {
    std::env::current_exe().unwrap().parent().unwrap().to_owned()
}

fn output(command: &mut Command) -> String {
    let output = command.current_dir(env!("CARGO_TARGET_TMPDIR")).output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// For another processor, `RUBBLE_TEST_CC` names the compiler and `RUBBLE_TEST_RUNNER` an emulator.
fn compile_and_run(file: &str, name: &str, libraries: &[&str]) -> String {
    let (program, folder) = (Path::new(env!("CARGO_TARGET_TMPDIR")).join(name), library_folder());
    output(
        Command::new(std::env::var("RUBBLE_TEST_CC").unwrap_or("cc".to_owned()))
            .args(["-std=c99", "-Wall", "-Wextra", "-Werror", "-pedantic", "-pthread", "-I"])
            .args([source("include"), source(file), "-o".into(), program.clone(), "-L".into(), folder.clone()])
            .args(libraries)
            .arg(format!("-Wl,-rpath,{}", folder.display())),
    );
    let mut command = Command::new("env");
    command.args(std::env::var_os("RUBBLE_TEST_RUNNER")).arg(program).env("LIBRARY", folder.join("librubble_c.so"));
    // Cargo's own search path may lead to an older copy.
    output(command.env("HOUSE", source("../scenes/house.glb")).env_remove("LD_LIBRARY_PATH"))
}

fn functions(text: &str) -> BTreeSet<String> {
    let calls = text.split(|letter: char| !letter.is_alphanumeric() && !"_(".contains(letter));
    let names = calls.flat_map(|run| run.split_inclusive('(')).filter_map(|word| word.strip_suffix('('));
    names.filter(|name| name.starts_with("rubble_")).map(str::to_owned).collect()
}

fn read(path: &str) -> String {
    std::fs::read_to_string(source(path)).unwrap()
}

#[test]
fn the_header_is_current_and_is_also_c_plus_plus() {
    let (config, mut made) = (cbindgen::Config::from_file(source("cbindgen.toml")).unwrap(), Vec::new());
    cbindgen::Builder::new().with_config(config).with_src(source("src/lib.rs")).generate().unwrap().write(&mut made);
    if std::env::var_os("RUBBLE_WRITE_HEADER").is_some() {
        std::fs::write(source("include/rubble.h"), &made).unwrap();
    }
    assert!(read("include/rubble.h").as_bytes() == made, "run this test with RUBBLE_WRITE_HEADER=1");
    output(
        Command::new("c++").args(["-fsyntax-only", "-Wall", "-Werror", "-x", "c++"]).arg(source("include/rubble.h")),
    );
}

#[test]
#[cfg(target_os = "linux")]
fn the_library_exports_the_headers_functions_and_nothing_of_physx() {
    let listed =
        output(Command::new("nm").args(["-D", "--defined-only", "-j"]).arg(library_folder().join("librubble_c.so")));
    assert_eq!(listed.lines().map(str::to_owned).collect::<BTreeSet<_>>(), functions(&read("include/rubble.h")));
}

#[test]
fn the_example_brings_a_building_down() {
    let printed = compile_and_run("examples/collapse.c", "collapse", LINKED);
    let down: u32 = printed.split(' ').next().unwrap().parse().unwrap();
    assert!(down > 40 && printed.contains("the replay is the same"), "{printed}");
}

#[test]
fn every_function_works_and_refuses_bad_input() {
    let called = functions(&(read("tests/calls.c") + &read("examples/collapse.c")));
    assert_eq!(called, functions(&read("include/rubble.h")));
    assert_eq!(compile_and_run("tests/calls.c", "calls", LINKED), "done\n");
}

#[test]
#[cfg(target_os = "linux")]
fn the_library_needs_no_static_thread_local_storage() {
    let listed = output(
        Command::new("readelf").args(["--dynamic", "--relocs", "-W"]).arg(library_folder().join("librubble_c.so")),
    );
    assert!(listed.contains("NEEDED") && !["STATIC_TLS", "_TPOFF", "_TPREL"].iter().any(|mark| listed.contains(mark)));
}

#[test]
#[cfg(target_os = "linux")]
fn the_library_can_be_loaded_run_and_unloaded_a_hundred_times() {
    let pages: i64 = compile_and_run("tests/unload.c", "unload", &["-ldl"]).trim().parse().unwrap();
    // qemu keeps 60 pages for every thread that has ended.
    assert!(pages < 5_000 || std::env::var_os("RUBBLE_TEST_RUNNER").is_some(), "the last 80 times took {pages} pages");
}
