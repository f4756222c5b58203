//! Connects to the tool's Tracy client on loopback, as Tracy would, and reads all that a run sends.

use std::io::{ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// Tracy 0.15's. If this is refused, the version in docs/profiling.md is out of date too.
const PROTOCOL: u32 = 83;
const WELCOMED: u8 = 1;
/// The welcome message, and then the one that an on-demand client adds.
const GREETING_BYTES: usize = 1170 + 16;
const FRAME_BYTES: usize = 256 * 1024;
const WINDOW_BYTES: usize = 64 * 1024;
/// Types of item in the stream.
const TERMINATE: u8 = 73;
const FRAME_MARK: u8 = 83;
const PATIENCE: Duration = Duration::from_secs(120);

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

/// Unpacks the stream of LZ4 blocks, each of which may refer to those before it, up to the client's farewell.
fn receive(mut stream: TcpStream) -> Vec<u8> {
    let mut all = Vec::new();
    loop {
        let mut length = [0; 4];
        stream.read_exact(&mut length).expect("the client says farewell");
        let mut packed = vec![0; u32::from_le_bytes(length) as usize];
        stream.read_exact(&mut packed).unwrap();
        let window = &all[all.len().saturating_sub(WINDOW_BYTES)..];
        match &lz4_flex::block::decompress_with_dict(&packed, FRAME_BYTES, window).unwrap()[..] {
            [TERMINATE] => return all,
            frame => all.extend(frame),
        }
    }
}

struct Capture(Vec<u8>);

impl Capture {
    fn of(arguments: &[&str]) -> Self {
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port();
        let mut tool = Command::new(env!("CARGO_BIN_EXE_rubble"));
        tool.args(["run", "--wait-for-tracy", "--threads", "2"]).args(arguments).env("TRACY_PORT", port.to_string());
        let tool = tool.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        // Long enough for a short scene to be over, if the tool did not wait.
        std::thread::sleep(Duration::from_millis(300));
        let (mut stream, mut greeting) = (connect(port), [0; 1 + GREETING_BYTES]);
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(&[&b"TracyPrf"[..], &PROTOCOL.to_le_bytes()].concat()).unwrap();
        stream.read_exact(&mut greeting).unwrap();
        assert_eq!(greeting[0], WELCOMED);
        let (all, output) = (receive(stream), tool.wait_with_output().unwrap());
        assert!(
            output.status.success() && String::from_utf8_lossy(&output.stderr).contains(&port.to_string()),
            "{output:?}"
        );
        Self(all)
    }

    fn places<'a>(&'a self, text: &'a str) -> impl Iterator<Item = usize> + 'a {
        self.0.windows(text.len()).enumerate().filter(|(_, bytes)| *bytes == text.as_bytes()).map(|(at, _)| at)
    }

    fn count(&self, text: &str) -> usize {
        self.places(text).count()
    }

    /// The line of source that the first zone of this name in this file points to.
    fn source(&self, zone: &str, file: &str) -> String {
        let at = self.places(&format!("{zone}\0{file}\0")).next().unwrap_or_else(|| panic!("no {zone} in {file}"));
        let line = u32::from_le_bytes(self.0[at - 4..at].try_into().unwrap());
        let text = std::fs::read_to_string(format!("{}/../../{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        text.lines().skip(line as usize - 1).take(2).collect()
    }

    /// A mark is its type, a time, and the address of its set's name, which for the main set is null.
    fn main_frames(&self) -> usize {
        let is_timed = |time: &[u8]| time[2..5] != [0; 3];
        self.0.windows(17).filter(|item| item[0] == FRAME_MARK && is_timed(&item[1..9]) && item[9..] == [0; 8]).count()
    }
}

#[test]
fn every_capture_of_a_short_scene_is_whole() {
    for _ in 0..10 {
        let capture = Capture::of(&["two-bay-office", "--seconds", "1"]);
        assert_eq!([capture.count("build world\0"), capture.count("step\0runtime/src/world/builder.rs")], [1, 60]);
        assert!(capture.main_frames() >= 60);
    }
}

#[test]
fn zones_point_at_their_source() {
    let capture = Capture::of(&["house", "--seconds", "0.1"]);
    for (zone, file) in [
        ("fracture", "runtime/src/step/mod.rs"),
        ("physx", "runtime/src/step/mod.rs"),
        ("cook model", "runtime/src/spec/model.rs"),
        ("prepare building", "runtime/src/prepare/mod.rs"),
    ] {
        assert!(capture.source(zone, file).contains(&format!("\"{zone}\"")), "{zone}");
    }
}

#[test]
fn allocations_and_physxs_finest_zones_are_sent_only_when_asked_for() {
    let [plain, zones, memory] = [&[][..], &["--tracy-detail", "physx"], &["--tracy-detail", "allocations"]]
        .map(|more| Capture::of(&[&["deep-heap", "--seconds", "3.5"], more].concat()));
    assert!(plain.count("contactManagerDiscreteUpdate") > 100 && plain.count("eruption: ") > 0);
    assert_eq!([&plain, &zones].map(|capture| capture.count("Sim.narrowPhase\0") > 100), [false, true]);
    assert!(memory.0.len() > plain.0.len() + 500_000, "{} and {}", memory.0.len(), plain.0.len());
}
