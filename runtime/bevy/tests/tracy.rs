//! Connects to an app's one Tracy client on loopback, as Tracy would.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use bevy::prelude::*;
use rubble_bevy::prelude::*;

/// Tracy 0.14's. If this is refused, the version in docs/bevy.md is out of date too.
const PROTOCOL: u32 = 82;
const WELCOME_BYTES: usize = 1170;
const FRAME_BYTES: usize = 256 * 1024;
const WINDOW_BYTES: usize = 64 * 1024;
const PATIENCE: Duration = Duration::from_secs(60);

/// The client reads its port as a program starts, so the app is a process of its own.
#[test]
#[ignore = "the other test runs it"]
fn app() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, bevy::log::LogPlugin::default(), AssetPlugin::default(), RubblePlugin::default()));
    let mut simulation = app.world_mut().resource_mut::<Simulation>();
    let hut = simulation.add_building(&Building::frame([1, 1], [5.0; 2], 2, 3.0)).unwrap();
    simulation.demolish(hut, 0.0).unwrap();
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        app.update();
        std::thread::sleep(Duration::from_millis(10));
    }
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn rubbles_zones_are_in_the_same_capture_as_bevys() {
    let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port();
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--ignored", "--exact", "app"]).env("TRACY_PORT", port.to_string()).stdout(Stdio::null());
    let (_app, start) = (Running(command.spawn().unwrap()), Instant::now());
    let mut stream = loop {
        match TcpStream::connect((Ipv4Addr::LOCALHOST, port)) {
            Err(_) if start.elapsed() < PATIENCE => std::thread::sleep(Duration::from_millis(20)),
            outcome => break outcome.unwrap(),
        }
    };
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.write_all(&[&b"TracyPrf"[..], &PROTOCOL.to_le_bytes()].concat()).unwrap();
    stream.read_exact(&mut [0; 1 + WELCOME_BYTES]).unwrap();

    // A zone is sent with its name and its file.
    let bevys = ["rubble_bevy::simulation::step", "FixedPostUpdate"];
    let mut missing =
        [&bevys[..], &["fracture\0", "runtime/src/step/mod.rs\0", "prepare building\0", "ScScene."]].concat();
    let mut all = Vec::new();
    while !missing.is_empty() {
        let mut length = [0; 4];
        stream.read_exact(&mut length).unwrap_or_else(|error| panic!("{error}: no {missing:?}"));
        let mut packed = vec![0; u32::from_le_bytes(length) as usize];
        stream.read_exact(&mut packed).unwrap();
        let frame =
            lz4_flex::block::decompress_with_dict(&packed, FRAME_BYTES, &all[all.len().saturating_sub(WINDOW_BYTES)..])
                .unwrap();
        missing.retain(|text| !frame.windows(text.len()).any(|bytes| bytes == text.as_bytes()));
        all.extend(frame);
    }
}
