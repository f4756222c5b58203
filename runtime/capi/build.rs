//! Keeps the library mapped once it has been loaded.

fn main() {
    // PhysX and its heap are made once for a process, so each real unloading would leak them. macOS never unloads a
    // library that has thread-local variables.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
