//! Connects to the real Tracy client on loopback, as its viewer would, and reads what a world sends.

use std::io::{ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rubble::{Scene, World};

/// Tracy 0.15's. If this is refused, the version in docs/profiling.md is out of date too.
const PROTOCOL: u32 = 83;
const WELCOMED: u8 = 1;
/// The welcome message, and then the one that an on-demand client adds.
const GREETING_BYTES: usize = 1170 + 16;
const FRAME_BYTES: usize = 256 * 1024;
const WINDOW_BYTES: usize = 64 * 1024;
const PATIENCE: Duration = Duration::from_secs(60);

fn connect(port: u16) -> TcpStream {
    let start = Instant::now();
    loop {
        match TcpStream::connect((Ipv4Addr::LOCALHOST, port)) {
            Err(error) if error.kind() == ErrorKind::ConnectionRefused && start.elapsed() < PATIENCE => {
                std::thread::sleep(Duration::from_millis(20));
            }
            outcome => return outcome.unwrap(),
        }
    }
}

/// Unpacks the stream of LZ4 blocks, each of which may refer to those before it.
fn receive(mut stream: TcpStream, received: &Mutex<Vec<u8>>) -> std::io::Result<()> {
    loop {
        let mut length = [0; 4];
        stream.read_exact(&mut length)?;
        let mut packed = vec![0; u32::from_le_bytes(length) as usize];
        stream.read_exact(&mut packed)?;
        let mut all = received.lock().unwrap();
        let window = &all[all.len().saturating_sub(WINDOW_BYTES)..];
        let frame = lz4_flex::block::decompress_with_dict(&packed, FRAME_BYTES, window).unwrap();
        all.extend(frame);
    }
}

#[test]
fn a_viewer_on_loopback_receives_our_zones_physxs_zones_and_eruptions() {
    let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port();
    // The client reads its port from the environment, so the test runs again in a process that has a free one.
    let Ok(port) = std::env::var("RUBBLE_TEST_TRACY_PORT").map(|port| port.parse::<u16>().unwrap()) else {
        let names = ["TRACY_PORT", "RUBBLE_TEST_TRACY_PORT"].map(|name| (name, port.to_string()));
        return assert!(
            std::process::Command::new(std::env::current_exe().unwrap()).envs(names).status().unwrap().success()
        );
    };

    let mut world = World::builder().threads(2).build(&Scene::builtin("deep-heap").unwrap()).unwrap();
    let mut stream = connect(port);
    stream.write_all(&[&b"TracyPrf"[..], &PROTOCOL.to_le_bytes()].concat()).unwrap();
    let mut greeting = [0; 1 + GREETING_BYTES];
    stream.read_exact(&mut greeting).unwrap();
    assert_eq!(greeting[0], WELCOMED);
    let received = Arc::new(Mutex::new(Vec::new()));
    let shared = received.clone();
    std::thread::spawn(move || receive(stream, &shared));

    (0..210).for_each(|_| world.step().unwrap());
    let mut missing: Vec<&str> =
        world.report().jobs_ms.into_keys().chain(["step", "Sim.narrowPhase", "eruption: "]).collect();
    let start = Instant::now();
    while !missing.is_empty() && start.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(50));
        let all = received.lock().unwrap();
        missing.retain(|name| !all.windows(name.len()).any(|bytes| bytes == name.as_bytes()));
    }
    assert_eq!(missing, [""; 0]);
}
