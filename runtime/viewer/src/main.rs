//! `rubble-view`: shows a scene in a window, or renders it to a picture or a GIF.
#![forbid(unsafe_code)]

mod bench;
mod camera;
mod canvas;
mod effects;
mod export;
mod overlay;
mod palette;
mod panel;
mod render;
mod rods;
mod show;
mod sound;
mod window;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use rubble::{Eruptions, SceneOptions, Tier, World};

use crate::palette::View;
use crate::show::Setup;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const BAD_INPUT: u8 = 2;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// Shows a Rubble scene in a window, or renders it without one.
#[derive(Parser)]
#[command(name = "rubble-view", version)]
#[command(after_help = "ERUPTIONS=0 turns eruptions off, and ERUPTIONS=log lists each on standard error.")]
struct Options {
    /// A scene file, a .gltf, .glb or .rubble model, or the name of a built-in scene.
    #[arg(default_value = "office-collapse")]
    scene: PathBuf,
    /// For a model: metres to one of its units [default: 1].
    #[arg(long, value_name = "FACTOR")]
    scale: Option<f32>,
    /// For a model: make shells of its solid blocks, with walls of this many metres [0.25 if left out].
    #[arg(long, value_name = "M", num_args = 0..=1, default_missing_value = "0.25")]
    hollow: Option<f32>,
    /// For a model: what its parts are made of where their materials' names do not say [default: concrete].
    #[arg(long, value_name = "NAME")]
    material: Option<String>,
    /// Have charges cut the foot of every building after a second.
    #[arg(long)]
    demolish: bool,
    /// Go on from a save instead.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["scene", "no_weight", "scale", "hollow", "material", "demolish"])]
    load: Option<PathBuf>,
    /// low, medium or high.
    #[arg(long, default_value = "high")]
    tier: Tier,
    /// Threads that simulate [default: one a core, up to 8].
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Keep rubble's weight and impacts off the structure, for comparison.
    #[arg(long)]
    no_weight: bool,
    /// What the colours mean.
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    view: View,
    /// Draw no fire, dust or chips.
    #[arg(long)]
    no_effects: bool,
    /// Write a picture instead of opening a window. Several times make a contact sheet.
    #[arg(long, value_name = "FILE", group = "output")]
    png: Option<PathBuf>,
    /// The times of the pictures, with commas between [default: nine, over the scene's length].
    #[arg(long, value_name = "SECONDS", value_delimiter = ',', requires = "png", value_parser = within(0.0, 1e6))]
    at: Vec<f32>,
    /// Write an animation instead of opening a window.
    #[arg(long, value_name = "FILE", group = "output")]
    gif: Option<PathBuf>,
    /// Print the draw calls and the bytes uploaded per frame instead of opening a window.
    #[arg(long, group = "output")]
    bench: bool,
    /// The length of the animation, the sheet or the benchmark [default: the scene's].
    #[arg(long, value_name = "S", value_parser = within(0.0, 1e6))]
    seconds: Option<f32>,
    /// Frames a second in the animation.
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=50))]
    fps: u32,
    /// The size of the window or of each picture [default: 1280x720, and 640x400 in a sheet or an animation].
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,
    /// The camera's heading round the scene, in degrees.
    #[arg(long, default_value_t = 32.0, allow_negative_numbers = true, value_parser = within(-360.0, 360.0))]
    yaw: f32,
    /// The camera's height above the horizon, in degrees.
    #[arg(long, default_value_t = 18.0, value_parser = within(0.0, 89.0))]
    pitch: f32,
    /// How much closer the camera is than it needs to be to show everything.
    #[arg(long, default_value_t = 1.0, value_parser = within(0.01, 100.0))]
    zoom: f32,
    /// Frame each picture on what is there at its time, not on what was there at the start.
    #[arg(long)]
    reframe: bool,
}

fn within(least: f32, most: f32) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        let value = text.trim().parse().ok().filter(|value| (least..=most).contains(value));
        value.ok_or_else(|| format!("expected a number from {least} to {most}"))
    }
}

fn parse_size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.parse().ok().filter(|side| (16..=4096).contains(side));
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| "expected a width and a height from 16 to 4096, such as 1280x720".to_owned())
}

fn run(options: &Options) -> Outcome<()> {
    let mut builder = World::builder().weight(!options.no_weight).eruptions(Eruptions::from_env()?);
    if let Some(threads) = options.threads {
        builder = builder.threads(threads);
    }
    let mut taken = SceneOptions::default();
    (taken.scale, taken.hollow_m, taken.demolish) = (options.scale, options.hollow, options.demolish);
    taken.material.clone_from(&options.material);
    let setup = Setup {
        options: (options.scene.clone(), taken),
        scene: options.load.as_ref().unwrap_or(&options.scene).clone(),
        save: options.load.clone(),
        tier: options.tier,
        builder,
    };
    let mut show = show::Show::new(setup, options.view, !options.no_effects)?;
    show.camera.aim(options.yaw, options.pitch, options.zoom);
    match options {
        Options { png: Some(file), .. } => export::png(show, file, options),
        Options { gif: Some(file), .. } => export::gif(show, file, options),
        Options { bench: true, .. } => bench::run(show, options),
        _ => window::run(show, options.size.unwrap_or([1280, 720])),
    }
}

fn main() -> ExitCode {
    rubble_host::refuse_huge_pages();
    let Err(error) = run(&Options::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    if error.downcast_ref().is_some_and(rubble::Error::is_bad_input) { BAD_INPUT.into() } else { ExitCode::FAILURE }
}
