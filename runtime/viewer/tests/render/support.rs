use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const NO_ADAPTER: &str = "no usable graphics adapter";

pub fn viewer() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rubble-view"));
    command.env_remove("ERUPTIONS").args(["--threads", "1"]);
    command
}

pub fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

pub fn scene(name: &str, body: &str) -> String {
    let path = scratch(name);
    std::fs::write(&path, format!("format = 1\nseconds = 6\n{body}")).unwrap();
    path.to_str().unwrap().to_owned()
}

pub fn skip<T>(why: &str) -> Option<T> {
    assert!(std::env::var_os("RUBBLE_REQUIRE_RENDERING").is_none(), "rendering is required, but {why}");
    // Written past the test harness, which hides what a passing test prints.
    let line = format!("SKIPPED {}: {why}\n", std::thread::current().name().unwrap());
    std::io::stderr().write_all(line.as_bytes()).unwrap();
    None
}

/// What the viewer prints, or none if it cannot render here.
pub fn render(arguments: &[&str]) -> Option<String> {
    let output = viewer().args(arguments).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    if errors.contains(NO_ADAPTER) {
        return skip("there is no graphics adapter");
    }
    assert!(output.status.success(), "{errors}");
    Some(String::from_utf8(output.stdout).unwrap())
}

#[derive(PartialEq)]
pub struct Picture {
    pub size: (u32, u32),
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    pub fn render(name: &str, arguments: &[&str]) -> Option<Self> {
        let path = scratch(name);
        render(&[arguments, &["--png", path.to_str().unwrap(), "--size", "400x250"]].concat())?;
        let mut reader = png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap())).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut bytes).unwrap();
        Some(Self { size: (info.width, info.height), pixels: bytes.as_chunks().0.to_vec() })
    }

    pub fn count(&self, test: impl Fn(i32, i32, i32) -> bool) -> usize {
        self.pixels.iter().filter(|[r, g, b, _]| test((*r).into(), (*g).into(), (*b).into())).count()
    }

    pub fn orange(&self) -> usize {
        self.count(|r, g, b| r > b + 70 && r > g + 25)
    }

    pub fn blue(&self) -> usize {
        self.count(|r, _, b| b > r + 55)
    }
}
