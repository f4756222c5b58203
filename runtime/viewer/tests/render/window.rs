//! The real window, on an X server of its own.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::*;

const SIZE: (u32, u32) = (960, 600);

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        // Asked politely, Xvfb clears its socket away.
        _ = Command::new("kill").arg(self.0.id().to_string()).status();
        _ = self.0.wait();
    }
}

struct Desktop {
    display: String,
    screen: PathBuf,
    _server: Running,
}

impl Desktop {
    fn start() -> Option<Self> {
        let folder = scratch("xvfb");
        std::fs::create_dir_all(&folder).unwrap();
        let screen = format!("{}x{}x24", SIZE.0, SIZE.1);
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", &screen, "-fbdir"])
            .arg(&folder)
            .stdout(Stdio::piped());
        let Ok(mut server) = Command::new("xdotool").arg("version").output().and_then(|_| xvfb.spawn()).map(Running)
        else {
            return skip("Xvfb or xdotool is not installed");
        };
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Some(Self { display: format!(":{number}"), screen: folder.join("Xvfb_screen0"), _server: server })
    }

    fn click(&self, x: u32, y: u32) {
        let arguments = format!("mousemove {x} {y} sleep 0.5 click 1");
        assert!(
            Command::new("xdotool")
                .env("DISPLAY", &self.display)
                .args(arguments.split(' '))
                .status()
                .unwrap()
                .success()
        );
    }

    /// The server keeps its screen in a file: a header, then blue, green, red and a spare byte for each pixel.
    fn screenshot(&self) -> Picture {
        let bytes = std::fs::read(&self.screen).unwrap();
        let pixels = bytes[bytes.len() - (SIZE.0 * SIZE.1 * 4) as usize..].as_chunks().0;
        Picture { size: SIZE, pixels: pixels.iter().map(|&[b, g, r, _]| [r, g, b, 255]).collect() }
    }

    /// Waits until the screen shows `what`, and keeps it as a picture of that name.
    fn wait_for(&self, what: &str, shows: impl Fn(&Picture) -> bool) {
        let start = Instant::now();
        loop {
            let picture = self.screenshot();
            let (shown, late) = (shows(&picture), start.elapsed() > Duration::from_secs(90));
            if shown || late {
                let path = scratch(&format!("window-{what}.png"));
                let mut encoder = png::Encoder::new(std::fs::File::create(&path).unwrap(), SIZE.0, SIZE.1);
                encoder.set_color(png::ColorType::Rgba);
                encoder.write_header().unwrap().write_image_data(picture.pixels.as_flattened()).unwrap();
                return assert!(shown, "the window never showed the {what}: see {}", path.display());
            }
            std::thread::sleep(Duration::from_millis(40));
        }
    }
}

#[test]
fn a_click_sets_off_a_blast_and_the_screen_shows_it() {
    let Some(desktop) = Picture::render("probe.png", &["two-bay-office", "--at", "0"]).and_then(|_| Desktop::start())
    else {
        return;
    };
    let mut command = viewer();
    command
        .args(["two-bay-office", "--size", "960x600"])
        .env("DISPLAY", &desktop.display)
        .env_remove("WAYLAND_DISPLAY");
    let _viewer = Running(command.spawn().unwrap());
    desktop.wait_for("office", |screen| {
        screen.count(|r, g, b| r > 150 && r >= g && g >= b) > 10_000 && screen.orange() == 0
    });
    desktop.click(645, 340);
    desktop.wait_for("fireball", |screen| screen.orange() > 3_000);
}
